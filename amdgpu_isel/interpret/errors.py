"""Why the interpreter may decline to run a function."""

from amdgpu_isel.errors import Error
from amdgpu_isel.semantics.domain import UnsupportedError

__all__ = ["UnsupportedError", "ExecutionError"]


class ExecutionError(Error):
    """A run did something undefined, or did not end."""
