"""FLAT and GLOBAL addresses.

Both units compute `vaddr + offset` from a pair of VGPRs. GLOBAL can also compute
`saddr + zext(vaddr) + offset` from a pair of SGPRs and one VGPR. All of these sums wrap at 64
bits, as the program's do, so any way to deal a pointer's terms out to the operands is right if it
leaves `vaddr` 32 bits. The choice among them is only one of cost.

With `flat-gvs-mode` FLAT has the second sum too. `indices` has what other chips do to `vaddr`.
"""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset, sum_behind
from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import INBOUNDS
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.selectors.addressing.address import (
    SPLIT,
    Address,
    Deferred,
    fits_32_bits,
    in_vgpr,
)
from amdgpu_isel.selectors.addressing.folding import Folded, fold
from amdgpu_isel.selectors.addressing.indices import base_and_index
from amdgpu_isel.selectors.selector import Selector

# These cost no more to make in VGPRs than in SGPRs.
_FREE_IN_ANY_BANK = (op.G_IMPLICIT_DEF, op.G_CONSTANT)


def flat(selector: Selector, pointer: VReg) -> Address:
    folded = fold(selector, pointer, "flat")
    # llc spells the loads into a VGPR's half with this mode in another order.
    if not selector.has("flat-gvs-mode") or selector.has("use-real-true16"):
        return _per_lane(folded)
    add = sum_behind(folded.register)
    # As for an immediate, the base must lie in the memory that is meant.
    return _by_bank(selector, folded, may_split=bool(add and add.flags & INBOUNDS))


def global_address(selector: Selector, pointer: VReg) -> Address:
    folded = fold(selector, pointer, "global")
    if folded.reason:
        base = base_and_offset(pointer).base
        if source_of(base).bank == SGPR:
            return _far_from_uniform(selector, base, folded)
    return _by_bank(selector, folded)


def global_with_given_offset(selector: Selector, pointer: VReg, offset: int) -> Address:
    """For a load into LDS, whose offset moves the LDS address too, so that no more may fold."""
    folded, source = Folded(pointer, offset, "global", offset, ""), source_of(pointer)
    if source.bank == SGPR:
        return _uniform(folded, source)
    return _by_bank(selector, folded, may_scale=False)


def _by_bank(
    selector: Selector, folded: Folded, *, may_split: bool = True, may_scale: bool = True
) -> Address:
    """Leave in SGPRs what is there: the register's base, or all of it."""
    source = source_of(folded.register)
    signed = selector.has("signed-vector-offsets")
    terms = may_split and base_and_index(selector, source, signed=signed, may_scale=may_scale)
    if terms and (base := source_of(terms[0])).bank == SGPR:
        return _from_sgprs(folded, base, **terms[1].operands("vaddr"))
    maker = source.definition
    if source.bank == SGPR and maker is not None and maker.opcode not in _FREE_IN_ANY_BANK:
        return _uniform(folded, source)
    return _per_lane(folded)


def _uniform(folded: Folded, pointer: VReg) -> Address:
    """One move, of the zero, where `_per_lane` would take two."""
    return _from_sgprs(folded, pointer, vaddr=Deferred(in_vgpr, 0))


def _from_sgprs(folded: Folded, base: VReg, **operands: Operand) -> Address:
    return folded.address(f"{folded.limits} saddr", "_SADDR", saddr=base, **operands)


def _per_lane(folded: Folded) -> Address:
    return folded.address(
        "flat" if folded.limits == "flat" else "global vaddr", "", vaddr=folded.register
    )


def _far_from_uniform(selector: Selector, base: VReg, folded: Folded) -> Address:
    """The VGPR must be given some value, so it can carry what the field cannot, for nothing."""
    offset = folded.offset
    immediate, rest = selector.answers.split("global", offset)
    is_signed = selector.has("signed-vector-offsets")
    if to_signed(rest, 32) == rest if is_signed else offset > 0 and fits_32_bits(rest):
        operands = {"saddr": base, "vaddr": Deferred(in_vgpr, rest), "offset": immediate}
        return Address("global saddr", "_SADDR", operands, "global", offset, SPLIT, immediate)
    # The add stays. Two vector adds leave the sum where it is wanted, if the constant bus has room
    # for the base beside the halves of the constant that are literals.
    halves = to_signed(offset, 32), offset >> 32
    bus_reads = 1 + sum(not selector.answers.is_inline(half, 32) for half in halves)
    is_direct = bus_reads <= selector.subtarget.constant_bus_limit
    return _per_lane(folded) if is_direct else _by_bank(selector, folded)
