"""The built-in combines, a module to a family."""
