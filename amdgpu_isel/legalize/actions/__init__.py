"""The generic actions, by family of opcodes. Importing a module enters its actions in `registry`."""

from amdgpu_isel.legalize.actions import memory  # noqa: F401
