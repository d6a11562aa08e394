"""Calling conventions: where arguments, results and the hardware's inputs travel."""
