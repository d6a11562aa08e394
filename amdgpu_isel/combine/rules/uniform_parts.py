"""After bank selection: the uniform terms of a varying value, and copies to VGPRs."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, defined_by
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    LOGIC,
    SHIFTS,
    a,
    b,
    inner,
    j,
    k,
    opcode_of,
    predicate,
    some_users,
    x,
    z,
)
from amdgpu_isel.match import G, const, named, one_use, root
from amdgpu_isel.match.facts import flags_of, is_constant, same_block
from amdgpu_isel.match.numbers import signed, within
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, PhysReg, phys_reg
from amdgpu_isel.mir.types import s1, s32, s64

rules = Combines()
combine = rules.combine

COPY = G[op.COPY]


@question(Basis.HEURISTIC)
def reads_one_scalar(c: Combiner) -> bool:
    """With room for two on the constant bus, one instruction takes all three operands."""
    return c.subtarget.constant_bus_limit == 1


for join in (G.ADD, *LOGIC):
    no_wrap = flags_of(root) & flags_of(inner) & NUW
    combine(
        join[s32, VGPR](one_use(named(inner, join(x, COPY(a[SGPR])))), COPY(b[SGPR])),
        join(x, COPY[s32, VGPR](join[s32, SGPR](a, b, flags=no_wrap)), flags=no_wrap),
        requires=same_block(inner, root),
        worth=reads_one_scalar() & ~is_constant(a) & ~is_constant(b),
        stages=Stage.AFTER_BANKS,
        name="gather_uniform_terms",
    )

_TAKE_ONLY_VGPRS = (op.G_STORE, op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.COPY)
_CONSTANTS = (op.G_CONSTANT, op.G_FCONSTANT)


@question(Basis.HEURISTIC)
def stays_in_vgprs(_: Combiner, copy: Instr) -> bool:
    """Arithmetic, and an address, can read the SGPRs and spare the copy."""
    value = copy.defs[0]
    return not copy.implicit and all(
        user.opcode in _TAKE_ONLY_VGPRS and not (user.memory and user.uses[1] is value)
        for user in some_users(value)
    )


@question(Basis.HEURISTIC)
def moves_pairs(c: Combiner) -> bool:
    return c.subtarget.has_instruction("V_MOV_B64_e32")


def copies_whole_words(_: Combiner, instr: Instr, inner: Instr) -> bool:
    is_plain = not instr.implicit and instr.defs[0].type is inner.defs[0].type
    return is_plain and not inner.uses[0].type.bits % 32


@question(Basis.HEURISTIC)
def is_better_by_parts(c: Combiner, instr: Instr, inner: Instr) -> bool:
    """Some chips move a pair at once, and constants cost nothing to make again."""
    users = some_users(instr.defs[0])
    if any(user.memory and user.uses[-1] is instr.defs[0] for user in users):
        return False  # an address mode may leave it in SGPRs
    if instr.defs[0].type.bits == 64 and any(u.opcode not in _TAKE_ONLY_VGPRS for u in users):
        return False
    if all(opcode_of(part) in _CONSTANTS for part in inner.uses):
        return True
    if inner.block is not instr.block or not inner.defs[0].has_one_use:
        return False
    if inner.uses[0].type is not s32 or not c.subtarget.has_instruction("V_MOV_B64_e32"):
        return True
    return not all(defined_by(op.G_UNMERGE_VALUES, part) for part in inner.uses)


@combine(
    [
        COPY[VGPR](named(inner, join[SGPR]))
        for join in (G.MERGE_VALUES, G.BUILD_VECTOR, G.CONCAT_VECTORS)
    ],
    when=copies_whole_words,
    worth=is_better_by_parts(root, inner),
    stages=Stage.AFTER_BANKS,
)
def copy_by_parts(c: Combiner, instr: Instr, inner: Instr) -> None:
    """The parts need not be lined up in SGPRs on their way."""
    copies = {part: c.copy(part.type, part) for part in dict.fromkeys(inner.uses)}
    c.build(inner.opcode, instr.defs[0], *(copies[part] for part in inner.uses))


def _sgpr_number(word: VReg) -> int | None:
    """That of the physical register which it is copied from, for its one user."""
    copy = word.definition
    if copy is None or copy.opcode is not op.COPY or copy.implicit or not word.has_one_use:
        return None
    name = copy.uses[0].name if type(copy.uses[0]) is PhysReg else ""
    return int(name[4:]) if name.startswith("sgpr") and name[4:].isdigit() else None


def passed_pairs(_: Combiner, instr: Instr) -> list[tuple[VReg, VReg, int]] | None:
    """Neighbouring words that arrive in an aligned pair of SGPRs, with the number of the first."""
    if instr.uses[0].type is not s32:
        return None
    return [
        (low, high, first)
        for low, high in zip(instr.uses[::2], instr.uses[1::2], strict=False)
        if (first := _sgpr_number(low)) is not None
        and (first % 2, _sgpr_number(high)) == (0, first + 1)
        and low.definition.next is high.definition
    ] or None


@combine([G.MERGE_VALUES[SGPR], G.BUILD_VECTOR[SGPR]], when=passed_pairs, stages=Stage.AFTER_BANKS)
def receive_by_pairs(c: Combiner, _: Instr, passed_pairs: list[tuple[VReg, VReg, int]]) -> None:
    """If an argument must go to other SGPRs, one move takes two of its words."""
    for low, high, first in passed_pairs:
        copies = [copy for copy in (low.definition, high.definition) if copy]
        pair = c.before(copies[0]).copy(s64, phys_reg(f"sgpr{first}_sgpr{first + 1}"))
        c.emit_fresh(op.G_UNMERGE_VALUES, [low, high], [pair])
        for copy in copies:
            copy.erase()


_WORD_PARTS = [
    (G.ZEXT[s64, SGPR](x[s32]), (COPY[s32](x), 0)),
    (G.ANYEXT[s64, SGPR](x[s32]), (COPY[s32](x), G.IMPLICIT_DEF[s32]())),
]
for wide, halves in _WORD_PARTS:
    combine(
        COPY[s64, VGPR](one_use(named(inner, wide))),
        G.MERGE_VALUES(*halves),
        requires=same_block(inner, root),
        worth=stays_in_vgprs(root),
        stages=Stage.AFTER_BANKS,
        name="copy_by_parts",
    )
combine(
    COPY[s64, VGPR](const(k, direct=True)),
    G.MERGE_VALUES(signed(k, 32), k >> 32),
    worth=stays_in_vgprs(root) & ~moves_pairs(),
    stages=Stage.AFTER_BANKS,
    name="copy_by_parts",
)


@question(Basis.HEURISTIC)
def bus_has_room(c: Combiner, *sources: VReg) -> bool:
    """For these SGPRs and constants, in one instruction."""
    numbers = {source: constant_of(source, floats=True) for source in sources}
    reads = [n for n in numbers.values() if n is None or not c.subtarget.inline_constants(n, 32)]
    return len(reads) <= c.subtarget.constant_bus_limit and (
        c.subtarget.constant_bus_limit > 1 or reads in ([], [None])
    )


# The vector unit does these as fast as it would copy their results.
_WORDS = a[s32, SGPR], b[s32, SGPR]
_A, _B = COPY[s32](a), COPY[s32](b)
_QUICK = (G.ADD, G.SUB, *LOGIC, *SHIFTS, G.SMIN, G.SMAX, G.UMIN, G.UMAX, G.FADD, G.FSUB, G.FMUL)
_UNARY = (G.BITREVERSE, G.CTPOP, G.FFLOOR, G.FCEIL, G.INTRINSIC_TRUNC, G.SITOFP, G.UITOFP)
_COMPARE = named(z, G.ICMP[s32, SGPR](predicate, a[s32], b))
_MASK = G.ICMP[s1, VCC](predicate, _A, _B)
_FLAGS = flags_of(inner)
for scalar, vector, has_room in (
    *((each[SGPR](*_WORDS), each(_A, _B, flags=_FLAGS), bus_has_room(a, b)) for each in _QUICK),
    *((each[SGPR](_WORDS[0]), each(_A, flags=_FLAGS), bus_has_room(a)) for each in _UNARY),
    (G.SEXT_INREG[SGPR](_WORDS[0], k), G.SEXT_INREG(_A, k), bus_has_room(a)),
    (G.ICMP[SGPR](predicate, *_WORDS), G.SELECT(_MASK, 1, 0), bus_has_room(a, b)),
    (
        G.SELECT[SGPR](one_use(_COMPARE), const(j), const(k)),
        G.SELECT(_MASK, j, k),
        within(j, -16, 64) & within(k, -16, 64) & same_block(z, root) & bus_has_room(a, b),
    ),
):
    combine(
        COPY[s32, VGPR](one_use(named(inner, scalar))),
        vector,
        requires=same_block(inner, root),
        worth=stays_in_vgprs(root) & has_room,
        stages=Stage.AFTER_BANKS,
        name="compute_in_place_of_copy",
    )
