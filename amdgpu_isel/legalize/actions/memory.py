"""Actions on loads, stores and atomics."""
