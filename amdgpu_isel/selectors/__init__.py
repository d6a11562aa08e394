"""Instruction selection: the driver, address modes, and the rules by family."""
