"""What the instructions that are not pure do. Importing a module registers its opcodes."""

from amdgpu_isel.interpret.instructions import (  # noqa: F401
    allocated,
    bulk_memory,
    clusters,
    compared,
    control,
    encodings,
    formatted_buffers,
    hardware_registers,
    images,
    interpolation,
    lanes,
    matrices,
    opaque,
    permutes,
    preloads,
    rays,
    shaders,
    transfers,
    wave_loads,
    whole_wave,
)
