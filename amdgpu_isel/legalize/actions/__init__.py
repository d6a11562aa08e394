"""The generic actions, by family. Importing a module enters its actions in `registry`."""

from amdgpu_isel.legalize.actions import (  # noqa: F401
    aggregates,
    arithmetic,
    bits,
    elementwise,
    memory,
    shifts,
    values,
    vectors,
)
