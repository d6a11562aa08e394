"""Reads and prints the text of MIR."""
