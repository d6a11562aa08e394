"""The bank mappings of opcodes and intrinsics, a module to a family."""
