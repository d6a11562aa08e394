"""Chips as data: subtargets, the instruction table and immediate legality."""
