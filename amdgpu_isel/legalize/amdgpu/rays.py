"""Ray intersections become G_AMDGPU_BVH*_INTERSECT_RAY, with the operands of the chip's opcode.

In llc, the first operand is its own number for that opcode. Here it is 0, and nothing reads it.
"""

from __future__ import annotations

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.dwords import as_tuples, elements, joined, pack
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import s16, s32, s64, vector
from amdgpu_isel.targets.rays import ray_opcodes


def intersect_ray(b: AMDGPUBuilder, instr: Instr) -> None:
    b.need("ray tracing", intrinsic_info(instr.opcode.name).needs)
    node, extent, origin, direction, inverse, resource = instr.uses
    is_a16 = direction.type.element.bits == 16
    require(node.type in (s32, s64), "a node has 32 or 64 bits")
    is_ray = origin.type is vector(3, s32) and direction.type in (vector(3, s32), vector(3, s16))
    require(is_ray, "its origin must be three floats, and its direction three floats or halves")
    forms = ray_opcodes(b.subtarget, node.type is s64, is_a16)
    require(bool(forms), f"{b.subtarget.name} has no encoding for it")
    sizes = next(iter(forms))
    ways = elements(b, direction) + elements(b, inverse)
    if is_a16 and sizes[-1] == 3:  # in an operand of their own, each lies beside its inverse
        ways = [ways[axis + start] for axis in range(3) for start in (0, 3)]
    words = b.unmerge(s32, node) if node.type is s64 else [node]
    words += [extent, *elements(b, origin), *pack(b, ways)]
    uses = (0, *as_tuples(b, words, sizes), resource, int(is_a16))
    b.emit(op.G_AMDGPU_BVH_INTERSECT_RAY, instr.defs, uses, memory=instr.memory)


def intersect_instances(b: AMDGPUBuilder, instr: Instr, kind: str) -> None:
    """These also give the ray back, in the space of an instance that it enters."""
    b.need(f"a {kind} intersection", intrinsic_info(instr.opcode.name).needs)
    node, extent, mask, *rest = instr.uses
    uses = (0, node, joined(b, [extent, b.build(op.G_ANYEXT, s32, mask)]), *rest)
    b.emit(opcode(f"G_AMDGPU_{kind}_INTERSECT_RAY"), instr.defs, uses, memory=instr.memory)
