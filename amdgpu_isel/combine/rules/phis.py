"""Phis that carry whole vectors, and the constants that flow into phis of VGPRs."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import opcode_of, some_users
from amdgpu_isel.match import G
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import MANY_SOURCES
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import Type, s32, s64, vector

rules = Combines()
combine = rules.combine

_MADE_FROM_NOTHING = (op.G_CONSTANT, op.G_FCONSTANT, op.G_IMPLICIT_DEF)
_JOINS = (op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS, op.G_MERGE_VALUES)


class Lanes(NamedTuple):
    """A phi for each lane of a vector of that type."""

    phis: list[Instr]
    type: Type


def phis_of_lanes(c: Combiner, instr: Instr) -> Lanes | None:
    """The phis that take the lanes of one vector, if this has the first and all edges suit."""
    if len(instr.uses) > MANY_SOURCES:
        return None
    for place in range(0, len(instr.uses), 2):
        split = instr.uses[place].definition
        if split is None or split.opcode is not op.G_UNMERGE_VALUES:
            continue
        whole = split.uses[0].type
        if split.defs[0] is instr.uses[place] and whole.is_vector and whole.element is s32:
            phis = [phi for lane in split.defs if (phi := _twin(instr, place, lane))]
            if len(phis) == whole.lanes and phis[0] is instr and c.can_build(op.G_PHI, whole):
                edges = zip(*(phi.uses[::2] for phi in phis), strict=True)
                return Lanes(phis, whole) if all(map(_join_for_free, edges)) else None
    return None


def _twin(phi: Instr, place: int, lane: VReg) -> Instr | None:
    """The phi with the same edges that takes `lane` at that place."""
    for user in some_users(lane):
        is_beside = user.opcode is op.G_PHI and user.block is phi.block
        if is_beside and user.uses[1::2] == phi.uses[1::2] and user.uses[place] is lane:
            return user
    return None


def _join_for_free(lanes: tuple[VReg, ...]) -> bool:
    if all(opcode_of(lane) in _MADE_FROM_NOTHING for lane in lanes):
        return True
    first = lanes[0].definition
    if first is not None and first.opcode is op.G_UNMERGE_VALUES:
        return tuple(first.defs) == lanes
    return all(opcode_of(lane) is op.G_PHI for lane in lanes) and len(set(lanes)) == len(lanes)


@combine(G.PHI[s32], when=phis_of_lanes, stages=Stage.AFTER_LEGALIZER)
def phi_of_vector(c: Combiner, instr: Instr, phis_of_lanes: Lanes) -> None:
    """An accumulator that a loop keeps as single lanes is one vector, and is cleared as one."""
    phis, whole = phis_of_lanes
    edges = {instr.uses[at + 1]: at for at in range(0, len(instr.uses), 2)}
    uses: list[Operand] = []
    for source, place in edges.items():
        lanes = [phi.uses[place] for phi in phis]
        uses += c.at(source, source.first_terminator()).merge(whole, lanes), source
    joined = c.before(instr).build(op.G_PHI, whole, *uses)
    c.after_phis(instr.parent).emit(op.G_UNMERGE_VALUES, [phi.defs[0] for phi in phis], [joined])
    for phi in phis:
        phi.erase()


def _bits_of(value: VReg) -> int | None:
    """All the bits of a constant, be it a vector."""
    instr = source_of(value).definition
    if instr is not None and instr.opcode is op.G_BITCAST:
        return _bits_of(instr.uses[0])
    if instr is None or instr.opcode not in _JOINS:
        bits = constant_of(value, floats=True)
        return None if bits is None else bits % (1 << value.type.bits)
    total = 0
    for part in reversed(instr.uses):
        if (bits := _bits_of(part)) is None:
            return None
        total = total << part.type.bits | bits
    return total


def scalar_constants(_: Combiner, instr: Instr) -> dict[int, int] | None:
    """The constants that come to a phi in SGPRs, by their places."""
    ty = instr.defs[0].type
    if ty.bits % 32 or ty.element.is_pointer or len(instr.uses) > MANY_SOURCES:
        return None
    if len(set(instr.uses[1::2])) < len(instr.uses) // 2:  # a block must bring one register
        return None
    scalars = (place for place in range(0, len(instr.uses), 2) if instr.uses[place].bank == SGPR)
    found = {at: bits for at in scalars if (bits := _bits_of(instr.uses[at])) is not None}
    return found or None


@combine(G.PHI[VGPR], when=scalar_constants, stages=Stage.AFTER_BANKS)
def constant_into_phi(c: Combiner, instr: Instr, scalar_constants: dict[int, int]) -> None:
    """A constant is moved straight into VGPRs, by pairs where the chip can."""
    ty, uses = instr.defs[0].type, instr.uses.copy()
    for place, bits in scalar_constants.items():
        c.at(uses[place + 1], uses[place + 1].first_terminator())
        in_pairs = not bits and not ty.bits % 64 and c.subtarget.has_instruction("V_MOV_B64_e32")
        part = s64 if in_pairs else s32
        values = [to_signed(bits >> at, part.bits) for at in range(0, ty.bits, part.bits)]
        made = {value: c.constant(part, value) for value in dict.fromkeys(values)}
        parts = [made[value] for value in values]
        joined = c.merge(vector(len(parts), part), parts) if parts[1:] else parts[0]
        uses[place] = joined if joined.type is ty else c.build(op.G_BITCAST, ty, joined)
    instr.update(uses=uses)
