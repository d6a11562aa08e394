"""Why the interpreter may decline to run a function."""

from amdgpu_isel.errors import Error


class UnsupportedError(Error):
    """A function uses something that the interpreter does not model."""


class ExecutionError(Error):
    """A run did something undefined, or did not end."""
