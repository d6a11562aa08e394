"""The generic actions, by family. Importing a module enters its actions in `registry`."""

from amdgpu_isel.legalize.actions import (  # noqa: F401
    aggregates,
    arithmetic,
    bits,
    bulk_memory,
    elementwise,
    float_arithmetic,
    float_conversions,
    libcalls,
    memory,
    shifts,
    values,
    vectors,
)
