"""What the instructions that are not pure do. Importing a module registers its opcodes."""

from amdgpu_isel.interpret.instructions import (  # noqa: F401
    allocated,
    control,
    encodings,
    formatted_buffers,
    generic_memory,
    hardware_registers,
    images,
    interpolation,
    lanes,
    machine_memory,
    matrices,
    opaque,
    permutes,
    preloads,
    rays,
    shaders,
    wave_loads,
    whole_wave,
)
