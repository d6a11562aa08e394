"""Actions that treat every element, or every bit, of an operation alike."""

from __future__ import annotations

from amdgpu_isel.legalize.actions.tables import bitcasts, narrows, pads, splits, widens
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.parts import part_types, put_together, split_vector, take_apart
from amdgpu_isel.legalize.query import CannotLegalize, require
from amdgpu_isel.mir import flags
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type

_BITWISE = (op.G_AND, op.G_OR, op.G_XOR)
_SIGNED_DIVISIONS = (op.G_SDIV, op.G_SREM, op.G_SDIVREM)
_UNSIGNED_DIVISIONS = (op.G_UDIV, op.G_UREM, op.G_UDIVREM)
_BARRIERS = (op.G_FREEZE, op.G_CONSTANT_FOLD_BARRIER)
_FLOAT_ARITHMETIC = (
    *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FMA, op.G_FMAD, op.G_FPOW),
    *(op.G_FNEG, op.G_FABS, op.G_FCANONICALIZE, op.G_FSQRT, op.G_FSINCOS, op.G_FMODF),
    *(op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE),
    *(op.G_FMINIMUM, op.G_FMAXIMUM, op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM),
    *(op.G_FEXP, op.G_FEXP2, op.G_FEXP10, op.G_FLOG, op.G_FLOG2, op.G_FLOG10),
    *(op.G_FSIN, op.G_FCOS, op.G_FTAN, op.G_FASIN, op.G_FACOS, op.G_FATAN, op.G_FATAN2),
    *(op.G_FSINH, op.G_FCOSH, op.G_FTANH, op.G_FCEIL, op.G_FFLOOR, op.G_FRINT, op.G_FNEARBYINT),
    *(op.G_INTRINSIC_TRUNC, op.G_INTRINSIC_ROUND, op.G_INTRINSIC_ROUNDEVEN),
    *(op.G_STRICT_FADD, op.G_STRICT_FSUB, op.G_STRICT_FMUL, op.G_STRICT_FDIV),
    *(op.G_STRICT_FREM, op.G_STRICT_FMA, op.G_STRICT_FSQRT),
)
_TO_INTEGER = (
    *(op.G_FPTOSI, op.G_FPTOUI, op.G_LROUND, op.G_LLROUND),
    *(op.G_INTRINSIC_LRINT, op.G_INTRINSIC_LLRINT),
)

# For each type of an opcode, the extension of its sources that keeps the result right.
# None where widening takes more than that.
_ANY, _ZERO, _SIGN, _FLOAT = op.G_ANYEXT, op.G_ZEXT, op.G_SEXT, op.G_FPEXT
_EXTENSIONS: dict[Opcode, tuple[Opcode | None, ...]] = {
    **dict.fromkeys((op.G_ADD, op.G_SUB, op.G_MUL, *_BITWISE, *_BARRIERS), (_ANY,)),
    **dict.fromkeys((op.G_IMPLICIT_DEF, op.G_SEXT_INREG), (_ANY,)),
    **dict.fromkeys((op.G_SMIN, op.G_SMAX, op.G_ABS, op.G_ABDS, *_SIGNED_DIVISIONS), (_SIGN,)),
    **dict.fromkeys((op.G_UMIN, op.G_UMAX, op.G_ABDU, *_UNSIGNED_DIVISIONS), (_ZERO,)),
    **dict.fromkeys((op.G_SHL, op.G_SBFX, op.G_UBFX, op.G_SELECT), (_ANY, _ZERO)),
    op.G_LSHR: (_ZERO, _ZERO),
    op.G_ASHR: (_SIGN, _ZERO),
    **dict.fromkeys((op.G_ROTL, op.G_ROTR, op.G_FSHL, op.G_FSHR), (None, _ZERO)),
    **dict.fromkeys((op.G_PTRMASK, op.G_INTTOPTR), (None, _ZERO)),
    op.G_PTR_ADD: (None, _SIGN),
    op.G_PTRTOINT: (_ANY, None),
    op.G_BRCOND: (_ZERO,),
    op.G_SCMP: (_ANY, _SIGN),
    op.G_UCMP: (_ANY, _ZERO),
    **dict.fromkeys(_FLOAT_ARITHMETIC, (_FLOAT,)),
    **dict.fromkeys((op.G_FPOWI, op.G_FLDEXP, op.G_STRICT_FLDEXP, op.G_FFREXP), (_FLOAT, _SIGN)),
    op.G_FCOPYSIGN: (_FLOAT, _FLOAT),
    op.G_SITOFP: (_FLOAT, _SIGN),
    op.G_UITOFP: (_FLOAT, _ZERO),
    **dict.fromkeys((op.G_FCMP, *_TO_INTEGER), (_ANY, _FLOAT)),
    **dict.fromkeys((op.G_IS_FPCLASS, op.G_ANYEXT, op.G_ZEXT, op.G_SEXT), (_ANY, None)),
}

# The opcodes whose elements are independent.
_ELEMENTWISE = (
    *_EXTENSIONS.keys() - {op.G_BRCOND},
    *(op.G_TRUNC, op.G_ADDRSPACE_CAST, op.G_ICMP),
    *(op.G_UMULH, op.G_SMULH, op.G_UMULO, op.G_SMULO, op.G_BSWAP, op.G_BITREVERSE),
    *(op.G_UADDO, op.G_USUBO, op.G_SADDO, op.G_SSUBO),
    *(op.G_UADDE, op.G_USUBE, op.G_SADDE, op.G_SSUBE),
    *(op.G_UADDSAT, op.G_USUBSAT, op.G_SADDSAT, op.G_SSUBSAT, op.G_USHLSAT, op.G_SSHLSAT),
    *(op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF, op.G_CTPOP),
    *(op.G_FPEXT, op.G_FPTRUNC, op.G_INTRINSIC_FPTRUNC_ROUND, op.G_FPTOSI_SAT, op.G_FPTOUI_SAT),
)


def widen_operands(b: ActionBuilder, instr: Instr, index: int, ty: Type, extend: Opcode) -> None:
    """Extend the sources that have type `index`, and truncate the results that have it."""
    digit, old_defs = str(index), instr.defs
    uses, defs = instr.uses.copy(), old_defs.copy()
    for position, kind in enumerate(instr.opcode.use_kinds):
        if kind == digit:
            uses[position] = b.build(extend, ty, uses[position])
    for position, kind in enumerate(instr.opcode.def_kinds):
        if kind == digit:
            defs[position] = b.function.new_register(ty)
    instr.update(defs=defs, uses=uses)
    b.point = instr.next
    for old, new in zip(old_defs, defs, strict=True):
        if old is not new:
            b.build(op.G_FPTRUNC if extend is op.G_FPEXT else op.G_TRUNC, old, new)


@widens(*_EXTENSIONS)
def widen_by_extending(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    extend = _EXTENSIONS[instr.opcode][index]
    if extend is None:
        raise CannotLegalize(f"there is no way to widen type {index} of {instr.opcode.name}")
    if extend is op.G_ANYEXT:  # the new high bits may be anything
        instr.flags &= ~(flags.NUW | flags.NSW | flags.DISJOINT)
    widen_operands(b, instr, index, ty, extend)


@widens(op.G_ICMP)
def widen_compare(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    widen_operands(b, instr, index, ty, op.G_SEXT if instr.uses[0].is_signed else op.G_ZEXT)


def _is_vector(operand: Operand) -> bool:
    return type(operand) is VReg and operand.type.is_vector


@splits(*_ELEMENTWISE)
def split_elements(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """Scalar operands, such as the condition of a select, serve every part."""
    lengths = {each.type.lanes for each in (*instr.defs, *filter(_is_vector, instr.uses))}
    require(len(lengths) == 1, "its vectors differ in length")
    require(instr.defs[0].type.lanes > ty.lanes)
    result_types = [part_types(dest.type, dest.type.with_lanes(ty.lanes)) for dest in instr.defs]
    count = len(result_types[0])
    sources = [
        split_vector(b, ty.lanes, use) if _is_vector(use) else [use] * count for use in instr.uses
    ]
    results = [
        b.emit(instr.opcode, part[: len(instr.defs)], part[len(instr.defs) :], instr.flags).defs
        for part in zip(*result_types, *sources, strict=True)
    ]
    for dest, parts in zip(instr.defs, zip(*results, strict=True), strict=True):
        put_together(b, dest, parts)


# A division is left out, since an undefined element could be a zero divisor.
@pads(*set(_ELEMENTWISE) - {*_SIGNED_DIVISIONS, *_UNSIGNED_DIVISIONS})
def pad_elements(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    if instr.opcode is op.G_SELECT and index == 1 and not _is_vector(instr.uses[0]):
        require(ty.lanes == instr.defs[0].type.lanes)
        instr.set_use(0, b.merge(ty, [instr.uses[0]] * ty.lanes))
        return
    require(instr.defs[0].type.lanes < ty.lanes)
    is_scalar = not instr.defs[0].type.is_vector
    for position, use in enumerate(instr.uses):
        if _is_vector(use) or (is_scalar and type(use) is VReg):
            b.pad_use(instr, position, use.type.with_lanes(ty.lanes))
    for position, dest in enumerate(instr.defs):
        b.pad_def(instr, position, dest.type.with_lanes(ty.lanes))


@narrows(*_BITWISE, *_BARRIERS, op.G_SELECT)
def narrow_bitwise(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,) = instr.defs
    require(index == 0 and dest.type.is_scalar)
    condition = instr.uses[:1] if instr.opcode is op.G_SELECT else []
    sources = [take_apart(b, ty, use) for use in instr.uses[len(condition) :]]
    parts = [
        b.build(instr.opcode, operands[0].type, *condition, *operands)
        for operands in zip(*sources, strict=True)
    ]
    put_together(b, dest, parts)


@bitcasts(*_BITWISE, op.G_SELECT)
def bitcast_bitwise(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 0 and ty.bits == instr.defs[0].type.bits)
    if instr.opcode is op.G_SELECT:
        require(not _is_vector(instr.uses[0]), "the condition would no longer match the elements")
    for position in (-2, -1):
        instr.set_use(position, b.cast(ty, instr.uses[position]))
    b.cast(*b.retype_def(instr, 0, ty))
