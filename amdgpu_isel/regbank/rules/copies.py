"""Copies and phis, whose results follow their sources."""

from __future__ import annotations

from amdgpu_isel.analysis.uniformity import masks_lanes
from amdgpu_isel.analysis.values import defined_by, direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, VReg, register_of
from amdgpu_isel.mir.opcode import COMMUTATIVE, intrinsic
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, PhysReg
from amdgpu_isel.mir.types import s1, s32
from amdgpu_isel.regbank.constrain import narrowed
from amdgpu_isel.regbank.forms import forms_of
from amdgpu_isel.regbank.mapper import Mapper, common_bank
from amdgpu_isel.regbank.rules.booleans import extend_boolean
from amdgpu_isel.regbank.waterfall import first_lane

_IF_BREAK = intrinsic("llvm.amdgcn.if.break")


def copy(mapper: Mapper, instr: Instr) -> None:
    result, source = register_of(instr.defs[0]), register_of(instr.uses[0])
    if result.bank is None and type(result) is VReg:
        is_mask = type(source) is PhysReg and result.type is s1
        # Divergence lowering makes a copy read EXEC so that each lane keeps a value of its own.
        is_per_lane = instr.implicit and instr.implicit[0].reg is mapper.subtarget.exec
        result.bank = VCC if is_mask else VGPR if is_per_lane else source.bank or SGPR
    elif result.bank == VCC and type(source) is VReg and (mask := mapper.as_lane_mask(source)):
        instr.set_use(0, mask)
    elif result.bank == SGPR and source.bank not in (SGPR, None):
        is_mask = type(result) is PhysReg and type(source) is VReg and source.type is s1
        if _is_uniform_assembly_input(result, source):
            instr.set_use(0, first_lane(mapper.before(instr), source))
        elif not is_mask:
            raise mapper.refusal(instr, f"a copy cannot move a {source.bank} value to SGPRs")


def _is_uniform_assembly_input(result: Operand, source: Operand) -> bool:
    """An `s` operand of inline assembly may be a value that only the vector unit can compute."""
    return (
        type(result) is type(source) is VReg
        and source.bank == VGPR
        and any(user.opcode is op.INLINEASM for user in result.users)
        and _follows_from_scalars(source)
    )


def _follows_from_scalars(value: VReg) -> bool:
    """Whether plain arithmetic on SGPRs gives it, so that every lane has the same."""
    pending, seen = [value], {value}
    while pending:
        maker = pending.pop().definition
        if maker is None or maker.implicit or maker.opcode.is_intrinsic:
            return False
        is_pure = maker.opcode.is_generic and not maker.opcode.traits & ~COMMUTATIVE
        if not is_pure and not (maker.opcode is op.COPY and type(maker.uses[0]) is VReg):
            return False
        sources = {reg for reg in maker.read_registers() if reg.bank != SGPR} - seen
        seen |= sources
        pending += sources
    return True


def convergence_token(mapper: Mapper, instr: Instr) -> None:
    """A token only restrains changes to the control flow, which has its final shape by now."""
    for token in instr.defs:
        for user in list(token.users):
            user.unlink()
            user.implicit = tuple(ref for ref in user.implicit if ref.reg is not token)
            user.uses = [use for use in user.uses if use is not token]
            user.link()
    instr.erase()


def freeze(mapper: Mapper, instr: Instr) -> None:
    mapper.place(instr, instr.defs[0].bank or instr.uses[0].bank or VGPR)


def register_sequence(mapper: Mapper, instr: Instr) -> None:
    if type(instr.defs[0]) is VReg:
        is_scalar = all(register_of(part).bank == SGPR for part in instr.uses[::2])
        mapper.define(instr, SGPR if is_scalar else VGPR)


def tail_call(mapper: Mapper, instr: Instr) -> None:
    """The callee's address must be in registers that the epilogue does not restore."""
    address = instr.uses[0] if instr.uses else None  # its operands are checked once it is selected
    if type(address) is not VReg:
        return
    wanted = forms_of(mapper.subtarget)[instr.opcode.name].info.uses[0].reg_class
    assert wanted is not None
    address.reg_class = narrowed(address.reg_class, address.bank, wanted)
    if address.reg_class is None:
        raise mapper.refusal(instr, "a tail call needs a scalar address, the same for every lane")


def machine_phi(mapper: Mapper, instr: Instr) -> None:
    result = register_of(instr.defs[0])
    result.bank = result.bank or common_bank(map(register_of, instr.uses))


def phi(mapper: Mapper, instr: Instr) -> None:
    """A value that comes round a loop has no bank yet. Unless forecast, it needs VGPRs."""
    incoming = {value.bank for value in instr.uses[::2]}
    is_forecast = instr in mapper.scalar_phis
    if None in incoming and VGPR not in incoming and (is_forecast or _collects_exits(instr)):
        bank = SGPR
    elif None in incoming or VGPR in incoming:
        bank = VGPR
    elif VCC in incoming or instr.defs[0].bank == VCC:
        bank = VCC
    else:
        bank = common_bank(instr.defs + instr.uses)
        if bank == SGPR and _differs_by_path(mapper, instr):
            bank = VGPR
    if mapper.define(instr, bank).type is not s1:
        return
    uses = instr.uses.copy()
    for index in range(0, len(uses), 2):
        value = uses[index]
        if bank != VCC:
            uses[index] = _widen_incoming(mapper, instr, value, uses[index + 1])
        elif value.type is not UNTYPED:
            uses[index] = _at_end(mapper, uses[index + 1]).moved(value, VCC)
    instr.update(uses=uses)
    if bank != VCC:
        mapper.widen_result(instr, s32)


def _collects_exits(phi: Instr) -> bool:
    """Whether it is the mask of the lanes that have left a loop, which is one for the wave."""
    mask = phi.defs[0]
    return any(user.opcode is _IF_BREAK and user.uses[1] is mask for user in mask.users)


def _differs_by_path(mapper: Mapper, phi: Instr) -> bool:
    """Whether lanes that took different paths meet at a phi of scalars, with different values."""
    result = phi.defs[0]
    if result.type is s1 or result.reg_class:  # a lane mask, which is merged by other means
        return False
    values = {mapper.only_values.get(value, value) for value in phi.read_registers()}
    defined = {value for value in values if not _is_undefined(value)}
    if len(set(map(_expression, defined))) > 1:
        return phi.parent in mapper.divergent_joins
    edges = list(zip(map(register_of, phi.uses[::2]), phi.uses[1::2], strict=True))
    gaps = [at for value, at in edges if _is_undefined(value) or value in mapper.partly_undefined]
    if gaps:
        # Lanes that leave a masking branch for the join wait there while the wave runs the other
        # path. An SGPR then holds what that path gives it, which must be their value too.
        waits = any(masks_lanes(at) and not _is_undefined(value) for value, at in edges)
        if waits and not all(map(masks_lanes, gaps)) and phi.parent in mapper.divergent_joins:
            return True
        mapper.partly_undefined.add(result)
    mapper.only_values[result] = next(iter(defined or values), result)
    return False


def _is_undefined(value: VReg) -> bool:
    return type(value) is VReg and defined_by(op.G_IMPLICIT_DEF, value) is not None


def _expression(value: VReg) -> object:
    """A key that is equal for one operation on the same operands, repeated on several paths."""
    maker = value.definition
    if maker is None or not maker.opcode.is_generic:
        return value
    if maker.opcode.traits & ~COMMUTATIVE or len(maker.defs) > 1:
        return value
    constants = [direct_constant(use) if type(use) is VReg else None for use in maker.uses]
    pairs = zip(maker.uses, constants, strict=True)
    return maker.opcode, maker.flags, *(use if known is None else known for use, known in pairs)


def _widen_incoming(mapper: Mapper, phi: Instr, value: VReg, source: Block) -> VReg:
    _at_end(mapper, source).bank = phi.defs[0].bank
    wide = extend_boolean(mapper, op.G_ANYEXT, value)
    if value.bank is None and source is phi.block and wide.definition:
        # Its block is being mapped already, and it may yet turn out to extend a lane mask.
        mapper.pending.append(wide.definition)
    return wide


def _at_end(mapper: Mapper, block: Block) -> Mapper:
    return mapper.at(block, block.first_terminator())
