"""Finds selection rules that real kernels would gain by. See docs/mining.md."""
