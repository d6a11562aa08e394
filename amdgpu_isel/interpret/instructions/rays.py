"""Ray tracing, which is not modelled: each result is a hash of the unpacked operands."""

from __future__ import annotations

from functools import partial

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.opaque import write_hashes
from amdgpu_isel.interpret.instructions.registry import executes, register
from amdgpu_isel.interpret.instructions.texels import Texel
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.semantics.domain import join


def _registers(wave: Wave, uses: list[Operand]) -> list[Value]:
    return [wave.read(use) for use in uses if type(use) is not int]


@executes("image.bvh.intersect.ray")
def _intersect(wave: Wave, instr: Instr) -> None:
    write_hashes(wave, instr, "image.bvh", [join(_registers(wave, instr.uses))])


@executes(
    "G_AMDGPU_BVH_INTERSECT_RAY IMAGE_BVH_INTERSECT_RAY IMAGE_BVH64_INTERSECT_RAY",
    "a16 sa nsa gfx10 gfx11 gfx12",
)
def _intersect_packed(wave: Wave, instr: Instr) -> None:
    """Where halves have an operand of their own, each direction lies beside its inverse."""
    *ray, resource = _registers(wave, instr.uses)
    if instr.uses[-1] and ray[-1].bits == 96:
        halves = ray[-1].split(16)
        ray[-1] = join(halves[::2] + halves[1::2])
    write_hashes(wave, instr, "image.bvh", [join([*ray, resource])])


def _intersect_instances(name: str, wave: Wave, instr: Instr) -> None:
    node, *rest = _registers(wave, instr.uses)
    if not instr.opcode.is_intrinsic:
        rest[:1] = rest[0].field(0, 32), rest[0].field(32, 8)
    write_hashes(wave, instr, name, [node, *rest])


def _push_and_pop(name: str, wave: Wave, instr: Instr) -> None:
    if len(instr.uses) != 4:
        raise UnsupportedError("its operands are malformed")
    operands = [*_registers(wave, instr.uses), wave.source(instr.uses[3], 16)]
    Texel(wave, instr, name, operands, is_d16=False).leave_trace()  # it changes the stack too
    write_hashes(wave, instr, name, operands)


for _name, _kind in ("image.bvh8", "BVH8"), ("image.bvh.dual", "BVH_DUAL"):
    register(
        f"{_name}.intersect.ray G_AMDGPU_{_kind}_INTERSECT_RAY IMAGE_{_kind}_INTERSECT_RAY_gfx12",
        partial(_intersect_instances, _name),
    )
for _names in (
    "ds.bvh.stack.rtn ds.bvh.stack.push4.pop1.rtn DS_BVH_STACK_RTN_B32",
    "ds.bvh.stack.push8.pop1.rtn DS_BVH_STACK_PUSH8_POP1_RTN_B32",
    "ds.bvh.stack.push8.pop2.rtn DS_BVH_STACK_PUSH8_POP2_RTN_B64",
):
    register(_names, partial(_push_and_pop, _names.split()[0]))
