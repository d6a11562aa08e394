"""Passes that plan the addresses of several accesses together."""
