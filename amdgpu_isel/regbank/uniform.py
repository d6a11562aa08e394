"""Keeps uniform values on the scalar unit, where a walk from the top alone would lose them.

Such a walk reaches a loop's phi before the value that comes round, and it never leaves the vector
unit once a step has needed it. Both are settled here beforehand. A wrong forecast costs only
speed, as any lane can speak for a uniform value.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Final

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.analysis.uniformity import Uniformity
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import DIVERGENCE
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.mir.types import s32
from amdgpu_isel.regbank.mapper import Mapper
from amdgpu_isel.regbank.rules import booleans, memory
from amdgpu_isel.regbank.rules.opcodes import MAPPINGS, ON_BOTH_UNITS
from amdgpu_isel.regbank.vocabulary import either_unit
from amdgpu_isel.regbank.waterfall import first_lane

# What the vector unit is spared, in cycles, by an integer operation that leaves it.
_SPARED: Final = {
    **dict.fromkeys((op.G_ADD, op.G_SUB, op.G_PTR_ADD, op.G_AND, op.G_OR, op.G_XOR), 1),
    **dict.fromkeys((op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_ICMP, op.G_SELECT), 1),
    **dict.fromkeys((op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX, op.G_UADDO, op.G_USUBO), 1),
    **dict.fromkeys((op.G_MUL, op.G_UMULH, op.G_SMULH), 4),
    **dict.fromkeys((op.G_AMDGPU_MAD_U64_U32, op.G_AMDGPU_MAD_I64_I32), 4),
}
_WORTH_A_READ: Final = 6
_LOOK_AHEAD: Final = 16


def keep_uniform_values_scalar(mapper: Mapper) -> None:
    """Send uniform values back to SGPRs where that pays, and fill `mapper.scalar_phis`."""
    varying = _varying(mapper)
    if varying is None:
        return
    in_vgprs = set(varying)
    for instr in list(mapper.function.instructions()):
        if instr.defs and instr.defs[0] not in varying and not has_scalar_form(mapper, instr):
            in_vgprs.update(instr.written_registers())
            if is_worth_reading_back(mapper, instr, varying):
                _read_back(mapper, instr.defs[0], varying)
    pending = list(in_vgprs - varying)
    while pending:
        for user in pending.pop().users:
            if not _is_always_scalar(user):
                fresh = set(user.written_registers()) - in_vgprs
                in_vgprs |= fresh
                pending += fresh
    for block in mapper.function.blocks:
        for phi in block.phis():
            result = phi.defs[0]
            if phi.opcode is op.G_PHI and result not in in_vgprs and result.type.bits % 32 == 0:
                mapper.scalar_phis.add(phi)


def settle_scalar_phis(mapper: Mapper) -> None:
    """Mend the forecast, where what comes round a loop has landed in VGPRs after all."""
    for block in mapper.function.blocks if mapper.scalar_phis else ():
        for phi in block.phis():
            if phi in mapper.scalar_phis and phi.defs[0].bank == SGPR:
                for index in range(0, len(phi.uses), 2):
                    value, source = phi.uses[index : index + 2]
                    if value.bank not in (SGPR, None):
                        mapper.at(source, source.first_terminator())
                        phi.set_use(index, first_lane(mapper, value))


def _varying(mapper: Mapper) -> set[VReg] | None:
    """The registers that may differ between lanes, now that divergence has been lowered."""
    function = mapper.function
    dominators = Dominators(function)
    cycles = Cycles(function, dominators)
    if not cycles.is_reducible:
        return None
    known = [reg for reg in function.registers if reg.bank not in (SGPR, None)]
    known += (phi.defs[0] for block in mapper.divergent_joins for phi in block.phis())
    return Uniformity(function, dominators, cycles, known).divergent


def _is_always_scalar(instr: Instr) -> bool:
    return instr.opcode is op.G_AMDGPU_READANYLANE or (
        instr.opcode.is_intrinsic and DIVERGENCE.of(instr.opcode) == "uniform"
    )


def has_scalar_form(mapper: Mapper, instr: Instr) -> bool:
    """Whether its results are in SGPRs if its sources are."""
    opcode = instr.opcode
    if opcode in ON_BOTH_UNITS:
        return True
    mapping = MAPPINGS.of(opcode)
    if isinstance(mapping, either_unit):
        return mapping.has_scalar_form(mapper, instr)
    if mapping is booleans.compare:
        return booleans.has_scalar_compare(mapper, instr)
    if mapping is memory.load:
        return not memory.scalar_load_obstacle(mapper, instr)
    return _is_always_scalar(instr)


def is_worth_reading_back(mapper: Mapper, instr: Instr, varying: set[VReg]) -> bool:
    """Whether enough integer work follows a uniform word that only the vector unit can make."""
    result = instr.defs[0] if len(instr.defs) == 1 and instr.opcode.is_generic else None
    if type(result) is not VReg or result.type is not s32:
        return False
    followers = list(islice(_scalar_users(mapper, instr.defs[0], varying), _LOOK_AHEAD))
    spared = 0
    for follower in followers:  # it grows meanwhile
        spared += _SPARED.get(follower.opcode, 0)
        for result in follower.defs if len(followers) < _LOOK_AHEAD else ():
            users = islice(_scalar_users(mapper, result, varying), _LOOK_AHEAD)
            followers += [user for user in users if user not in followers]
    return spared >= _WORTH_A_READ


def _scalar_users(mapper: Mapper, value: VReg, varying: set[VReg]) -> Iterator[Instr]:
    for user in islice(value.users, 4 * _LOOK_AHEAD):
        if (
            user.opcode.is_generic
            and user.opcode is not op.G_PHI
            and user.defs
            and user.defs[0] not in varying
            and has_scalar_form(mapper, user)
        ):
            yield user


def _read_back(mapper: Mapper, value: VReg, varying: set[VReg]) -> None:
    assert value.definition is not None
    users = list(_scalar_users(mapper, value, varying))
    scalar = mapper.behind(value.definition).build(op.G_AMDGPU_READANYLANE, s32, value)
    mapper.function.replace_uses(value, scalar, users)
