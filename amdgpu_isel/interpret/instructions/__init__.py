"""What the instructions that are not pure do. Importing a module registers its opcodes."""

from amdgpu_isel.interpret.instructions import (  # noqa: F401
    control,
    formatted_buffers,
    generic_memory,
    images,
    lanes,
    machine_memory,
    matrices,
    opaque,
    preloads,
    rays,
)
