"""The built-in selection rules, a module to a family."""
