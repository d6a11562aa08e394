"""Address arithmetic, arranged so that a constant comes last, where an access can absorb it."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import a, inner, j, k, scalar_const, some_users, width, x
from amdgpu_isel.match import G, named, one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import INBOUNDS, NUSW, NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.types import (
    NON_INTEGRAL_SPACES,
)

rules = Combines()
combine = rules.combine


def is_integral(_: Combiner, instr: Instr) -> bool:
    return instr.defs[0].type.element.address_space not in NON_INTEGRAL_SPACES


combine(G.PTR_ADD(0, x), G.INTTOPTR(x), when=is_integral, name="offset_from_null", bonus=1)


def keeps_size(_: Combiner, instr: Instr, a: VReg) -> bool:
    return a.type.element.bits == width(instr)


@combine(G.ADD(G.PTRTOINT(a), x), when=keeps_size, bonus=1)
def add_to_ptr_add(c: Combiner, instr: Instr, a: VReg, x: VReg) -> None:
    """Add to a pointer before it is made an integer."""
    c.build(op.G_PTRTOINT, instr.defs[0], c.build(op.G_PTR_ADD, a.type, a, x))


def _folds(c: Combiner, space: int, offset: int) -> bool:
    return any(c.subtarget.legal_offsets(mode, offset) for mode in c.subtarget.modes_for(space))


def keeps_offsets_foldable(c: Combiner, instr: Instr, j: int, k: int) -> bool:
    """False if accesses that share one base would each need a base of their own."""
    address = instr.defs[0]
    space = address.type.address_space
    if space is None or instr.uses[0].has_one_use:
        return True
    is_accessed = any(user.memory and user.uses[-1] is address for user in some_users(address))
    total = to_signed(j + k, address.type.bits)
    return not (is_accessed and _folds(c, space, k) and not _folds(c, space, total))


@combine(
    G.PTR_ADD(named(inner, G.PTR_ADD(a, scalar_const(j))), scalar_const(k)),
    when=keeps_offsets_foldable,
    stages=Stage.ALWAYS,
)
def offset_chain(c: Combiner, instr: Instr, inner: Instr, a: VReg, j: int, k: int) -> None:
    """Two constant offsets are one."""
    shared = instr.flags & inner.flags
    instr.flags = shared & NUW | (INBOUNDS | NUSW if shared & INBOUNDS else 0)
    c.bank = instr.uses[1].bank
    instr.update(uses=[a, c.constant(instr.uses[1].type, j + k)])


def offset_is_variable(_: Combiner, instr: Instr, x: VReg) -> bool:
    return constant_of(x) is None


@combine(
    G.PTR_ADD(one_use(named(inner, G.PTR_ADD(a, scalar_const(k)))), x), when=offset_is_variable
)
def offset_constant_last(c: Combiner, instr: Instr, inner: Instr, a: VReg, x: VReg, k: int) -> None:
    """(a + k) + x is (a + x) + k."""
    shared = instr.flags & inner.flags
    instr.flags = shared if shared & NUW else 0  # only then does a + x lie between the two ends
    base = c.build(op.G_PTR_ADD, a.type, a, x, flags=instr.flags)
    instr.update(uses=[base, c.constant(x.type, k)])


@combine(G.PTR_ADD(a, named(inner, G.ADD(x, scalar_const(k)))))
def offset_out_of_index(c: Combiner, instr: Instr, inner: Instr, a: VReg, x: VReg) -> None:
    """a + (x + k) is (a + x) + k."""
    if not instr.flags & inner.flags & NUW:
        instr.flags = 0
    instr.update(uses=[c.build(op.G_PTR_ADD, a.type, a, x, flags=instr.flags), inner.uses[1]])
