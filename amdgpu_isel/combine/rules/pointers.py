"""Address arithmetic, arranged so that a constant comes last, where an access can absorb it."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SINGLE, a, b, inner, j, k, some_users, x
from amdgpu_isel.match import G, choose, const, named, one_use, root
from amdgpu_isel.match.facts import bank_of, flags_of, is_constant, same_type, type_of, width
from amdgpu_isel.match.numbers import signed
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir.flags import INBOUNDS, NUSW, NUW
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.types import NON_INTEGRAL_SPACES

rules = Combines()
combine = rules.combine


@question(Basis.STATIC)
def is_integral(_: Combiner, instr: Instr) -> bool:
    return instr.defs[0].type.element.address_space not in NON_INTEGRAL_SPACES


combine(
    G.PTR_ADD(0, x),
    G.INTTOPTR(x),
    requires=is_integral(root) & (width(x) >= width(root)),
    bonus=1,
    name="offset_from_null",
)
combine(
    G.ADD(G.PTRTOINT(a), x),
    G.PTRTOINT(G.PTR_ADD(a, x)),
    requires=width(a) == width(x),
    bonus=1,
    name="add_to_ptr_add",
)


def _folds(c: Combiner, space: int, offset: int) -> bool:
    return any(c.subtarget.legal_offsets(mode, offset) for mode in c.subtarget.modes_for(space))


@question(Basis.HEURISTIC)
def keeps_offsets_foldable(c: Combiner, instr: Instr, j: int, k: int) -> bool:
    """False if accesses that share one base would each need a base of their own."""
    address = instr.defs[0]
    space = address.type.address_space
    if space is None or instr.uses[0].has_one_use:
        return True
    is_accessed = any(user.memory and user.uses[-1] is address for user in some_users(address))
    total = to_signed(j + k, address.type.bits)
    return not (is_accessed and _folds(c, space, k) and not _folds(c, space, total))


_SHARED = flags_of(root) & flags_of(inner)
_WRAPS_ALIKE = width(b) >= width(a)  # a narrower sum of offsets may wrap where the address does not
_STAYS_INBOUNDS = (_SHARED & INBOUNDS != 0) & (signed(j + k, width(a)) == j + k)
_BOTH_NUW = _SHARED & NUW != 0

combine(
    G.PTR_ADD[SINGLE](named(inner, G.PTR_ADD(a, const(j))), named(b, const(k))),
    G.PTR_ADD(
        a,
        G.CONSTANT[type_of(b), bank_of(b)](j + k),
        flags=_SHARED & NUW | choose(_STAYS_INBOUNDS, INBOUNDS | NUSW, 0),
    ),
    requires=_WRAPS_ALIKE,
    worth=keeps_offsets_foldable(root, j, k),
    stages=Stage.ALWAYS,
    name="offset_chain",
)

# Only if neither step wraps does `a + x` lie between the two ends.
_KEPT = choose(_BOTH_NUW, _SHARED, 0)
combine(
    G.PTR_ADD[SINGLE](one_use(named(inner, G.PTR_ADD(a, named(b, const(k))))), x),
    G.PTR_ADD(G.PTR_ADD(a, x, flags=_KEPT), k, flags=_KEPT),
    requires=same_type(b, x),
    worth=~is_constant(x),
    name="offset_constant_last",
)
_KEPT = choose(_BOTH_NUW, flags_of(root), 0)
combine(
    G.PTR_ADD[SINGLE](a, named(inner, G.ADD(x, named(b, const(k))))),
    G.PTR_ADD(G.PTR_ADD(a, x, flags=_KEPT), b, flags=_KEPT),
    requires=_WRAPS_ALIKE,
    name="offset_out_of_index",
)
