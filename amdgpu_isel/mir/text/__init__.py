"""Reads the text of MIR."""
