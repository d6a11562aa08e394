"""Undefined values, which may be whatever suits best, and the freezes that pin them down."""

from __future__ import annotations

from amdgpu_isel.analysis.folding import constant_elements
from amdgpu_isel.analysis.values import defined_by
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.vocabulary import (
    SHIFTS,
    UNDEF,
    amount,
    as_unsigned,
    each,
    element_bits,
    k,
    maker,
    opcode_of,
    x,
    y,
)
from amdgpu_isel.match import G, named, one_use, root, through_copies
from amdgpu_isel.match.facts import element_count, width
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import POISON_GENERATING
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import OPCODES

rules = Combines()
combine = rules.combine

_TO_UNDEF = [
    *each((G.ADD, G.SUB, G.XOR), x, UNDEF),
    G.SUB(UNDEF, x),
    *each((*SHIFTS, G.EXTRACT_VECTOR_ELT), x, UNDEF),
    *each((G.TRUNC, G.BITCAST, G.ANYEXT, G.FPTOSI, G.FPTOUI), UNDEF),
    G.EXTRACT_VECTOR_ELT(UNDEF, x),
    G.INSERT_VECTOR_ELT(x, y, UNDEF),
]
_TO_ZERO = [
    *each((G.AND, G.MUL), x, UNDEF),
    *each((G.SHL, G.UDIV, G.UREM), UNDEF, x),
    G.ABS(UNDEF),
]
combine(_TO_UNDEF, G.IMPLICIT_DEF(), name="propagate_undef")
combine(  # a wider result has zeros on top
    each((G.PTRTOINT, G.INTTOPTR), named(x, UNDEF)),
    G.IMPLICIT_DEF(),
    requires=width(root) <= width(x),
    name="propagate_undef",
)
combine(_TO_ZERO, 0, name="undef_to_constant")
combine(G.OR(x, UNDEF), -1, name="undef_to_constant")
combine(each((G.SITOFP, G.UITOFP), UNDEF), 0.0, name="undef_to_constant")
combine(G.SELECT(UNDEF, x, y), y, name="select_on_undef")


def all_parts_undefined(_: Combiner, instr: Instr) -> bool:
    return all(defined_by(op.G_IMPLICIT_DEF, part) for part in instr.uses)


combine(
    [G.BUILD_VECTOR, G.CONCAT_VECTORS],
    G.IMPLICIT_DEF(),
    when=all_parts_undefined,
    name="propagate_undef",
)
combine(
    [G.EXTRACT_VECTOR_ELT(x, amount(k)), G.INSERT_VECTOR_ELT(x, y, amount(k))],
    G.IMPLICIT_DEF(),
    requires=k >= element_count(x),
    name="lane_out_of_range",
)
combine(
    each(SHIFTS, x, amount(k)), G.IMPLICIT_DEF(), requires=k >= width(x), name="shift_out_of_range"
)


def past_last_bit(_: Combiner, instr: Instr, y: VReg) -> bool:
    amounts = constant_elements(y)
    return amounts is not None and all(as_unsigned(n, y) >= element_bits(instr) for n in amounts)


combine(
    each(SHIFTS, x, named(y, through_copies(G.BUILD_VECTOR))),
    G.IMPLICIT_DEF(),
    when=past_last_bit,
    name="shift_out_of_range",
)


@question(Basis.STATIC)
def is_plain_access(_: Combiner, instr: Instr) -> bool:
    return all(access.is_unordered for access in instr.memory)


# What the memory already holds will do for an undefined value.
combine(G.STORE(UNDEF, x), (), requires=is_plain_access(root), name="store_of_undef")

# These give a well-defined result for well-defined operands, unless a flag promises too much.
_TOTAL = {
    OPCODES[f"G_{name}"]
    for name in """ADD SUB MUL AND OR XOR SDIV UDIV SREM UREM SMIN SMAX UMIN UMAX ABS SELECT ICMP
    FCMP UADDO SADDO USUBO SSUBO UMULO SMULO UADDSAT SADDSAT USUBSAT SSUBSAT CTLZ CTTZ CTPOP BSWAP
    BITREVERSE FSHL FSHR ROTL ROTR FNEG FADD FSUB FMUL FDIV FPOW FMINNUM FMAXNUM FMINNUM_IEEE
    FMAXNUM_IEEE FMINIMUM FMAXIMUM TRUNC ZEXT SEXT FPEXT FPTRUNC SITOFP UITOFP PTRTOINT INTTOPTR
    ADDRSPACE_CAST BUILD_VECTOR CONSTANT FCONSTANT""".split()  # noqa: SIM905
}
_MAX_DEPTH = 6


def _is_total(instr: Instr) -> bool:
    if instr.opcode in (op.G_SHL, op.G_LSHR, op.G_ASHR):
        places, limit = constant_elements(instr.uses[1]), element_bits(instr)
    elif instr.opcode in (op.G_EXTRACT_VECTOR_ELT, op.G_INSERT_VECTOR_ELT):
        places, limit = constant_elements(instr.uses[-1]), instr.uses[0].type.lanes
    else:
        return instr.opcode in _TOTAL
    return places is not None and all(0 <= place < limit for place in places)


def _is_well_defined(c: Combiner, reg: VReg) -> bool:
    layer = {reg}
    for _ in range(_MAX_DEPTH):
        sources = [reg.definition for reg in layer - c.frozen if opcode_of(reg) is not op.G_FREEZE]
        if not all(i and _is_total(i) and not i.flags & POISON_GENERATING for i in sources):
            return False
        layer = {reg for instr in sources if instr for reg in instr.read_registers()}
        if not layer:
            return True
    return False


@question(Basis.ANALYSIS)
def well_defined(c: Combiner, value: VReg) -> bool:
    """Neither poison nor undefined, in any bit."""
    return _is_well_defined(c, value)


combine(G.FREEZE(x), x, requires=well_defined(x), name="redundant_freeze")
combine(G.INSERT_VECTOR_ELT(x, UNDEF, y), x, requires=well_defined(x), name="insert_of_undef")


def doubtful_operands(c: Combiner, _: Instr, x: VReg) -> list[VReg] | None:
    """The operands of `x`'s instruction that may be poison, if there is at most one."""
    inner = x.definition
    if inner is None or not _is_total(inner) or any(type(use) is not VReg for use in inner.uses):
        return None
    doubtful = [operand for operand in inner.uses if not _is_well_defined(c, operand)]
    return doubtful if len(doubtful) <= 1 and len(inner.defs) == 1 else None


@combine(G.FREEZE(one_use(x)), when=doubtful_operands)
def freeze_operand(c: Combiner, freeze: Instr, x: VReg, doubtful_operands: list[VReg]) -> VReg:
    """Freeze the one operand that may be poison, so that patterns can see the operation."""
    inner = maker(x)
    inner.flags &= ~POISON_GENERATING
    frozen = {reg: c.before(inner).build(op.G_FREEZE, reg.type, reg) for reg in doubtful_operands}
    inner.update(uses=[frozen.get(operand, operand) for operand in inner.uses])
    c.frozen.add(x)
    c.before(freeze)  # a result with a class gets a copy of `x` here
    return x
