"""The opcodes with which a chip intersects a ray."""

from __future__ import annotations

from amdgpu_isel.targets.instructions import instruction_info
from amdgpu_isel.targets.subtarget import Subtarget

_ENCODINGS = ("_gfx12", "_nsa_gfx11", "_nsa_gfx10", "_sa_gfx11", "_sa_gfx10")


def ray_opcodes(subtarget: Subtarget, is_wide: bool, is_a16: bool) -> dict[tuple[int, ...], str]:
    """By the dwords in each operand of the ray, the best first. A wide node has 64 bits."""
    stem = f"IMAGE_BVH{'64' * is_wide}_INTERSECT_RAY{'_a16' * is_a16}"
    found = {}
    for name in filter(subtarget.has_instruction, (stem + suffix for suffix in _ENCODINGS)):
        info = instruction_info(name, subtarget.wave_size, subtarget.aligned_vgprs)
        assert info is not None
        found[tuple(use.reg_class.bits // 32 for use in info.uses[:-2] if use.reg_class)] = name
    return found
