"""Generic integer instructions and intrinsics, at any width, and when their results are poison."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce

from amdgpu_isel.mir import Instr, flags, generic
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.semantics import integers
from amdgpu_isel.semantics.domain import Bits, join, ones, select
from amdgpu_isel.semantics.floats import FORMATS, is_infinite, is_nan
from amdgpu_isel.semantics.integers import Binary, Extension, compare, nonzero, sext, zext
from amdgpu_isel.semantics.operands import (
    Results,
    element_bits,
    listed,
    map_elements,
)
from amdgpu_isel.semantics.registry import AnyState, Handler, executes, register

Condition = Callable[..., Bits]


def _with_flag(overflows: Binary, compute: Binary) -> Callable[[Bits, Bits], Results]:
    return lambda a, b: (compute(a, b), overflows(a, b))


def _distance(lower: Binary, upper: Binary, a: Bits, b: Bits) -> Bits:
    return upper(a, b) - lower(a, b)


def _average(extend: Extension, rounding: int, a: Bits, b: Bits) -> Bits:
    return (extend(a, a.bits + 1) + extend(b, a.bits + 1) + rounding) >> 1


def _loses_bits(a: Bits, amount: Bits) -> Bits:
    return compare("ne", a << amount >> amount, a)


def _changes_sign(a: Bits, amount: Bits) -> Bits:
    return compare("ne", (a << amount).ashr(amount), a)


def _drops_low_bits(a: Bits, amount: Bits) -> Bits:
    return compare("ne", a >> amount << amount, a)


def _three_way(kind: str, a: Bits, b: Bits) -> Bits:
    return compare(f"{kind}gt", a, b).zext(64) - compare(f"{kind}lt", a, b).zext(64)


def _extend_in_register(a: Bits, width: Bits) -> Bits:
    if (bits := width.known) is not None:
        return a.field(0, bits).sext(a.bits)
    return integers.signed_field(a, width.like(0), width)


def _hardware_field(extract: Callable[..., Bits], a: Bits, offset: Bits, width: Bits) -> Bits:
    return extract(a, offset & a.bits - 1, width & a.bits - 1)


def _fixed_point(is_quotient: bool, a: Bits, b: Bits, scale: Bits, *, signed: bool) -> Bits:
    """Exactly, at twice the width, and rounded down."""
    a, b = ((sext if signed else zext)(each, 2 * each.bits) for each in (a, b))
    scale = scale.zext(a.bits)
    if not is_quotient:
        return (a * b).ashr(scale) if signed else a * b >> scale
    if not signed:
        return integers.udivrem(a << scale, b)[0]
    quotient, remainder = integers.sdivrem(a << scale, b)
    return quotient - (nonzero(remainder) & (a ^ b).sign).zext(a.bits)


def _clamped_fixed_point(is_quotient: bool, a: Bits, *others: Bits, signed: bool) -> Bits:
    exact = _fixed_point(is_quotient, a, *others, signed=signed)
    if signed:
        return integers.saturate(exact, a.bits, signed=True)
    return integers.umin(exact, exact.like(ones(a.bits)))


OPERATIONS: dict[str, Callable[..., Results]] = {
    **{
        f"G_{sign}{verb}FIX{clamp}": partial(compute, verb == "DIV", signed=sign == "S")
        for sign in "SU"
        for verb in ("MUL", "DIV")
        for clamp, compute in (("", _fixed_point), ("SAT", _clamped_fixed_point))
    },
    "G_ADD": operator.add,
    "G_SUB": operator.sub,
    "G_MUL": operator.mul,
    "G_AND": operator.and_,
    "G_OR": operator.or_,
    "G_XOR": operator.xor,
    "G_SHL": operator.lshift,
    "G_LSHR": operator.rshift,
    "G_ASHR": lambda a, amount: a.ashr(amount),
    "G_ROTL": lambda a, amount: integers.funnel_left(a, a, amount),
    "G_ROTR": lambda a, amount: integers.funnel_right(a, a, amount),
    "G_FSHL": integers.funnel_left,
    "G_FSHR": integers.funnel_right,
    "G_USHLSAT": lambda a, amount: select(~_loses_bits(a, amount), a << amount, -1),
    "G_SSHLSAT": lambda a, amount: select(
        _changes_sign(a, amount), integers.signed_limit(a), a << amount
    ),
    "G_UBFX": integers.unsigned_field,
    "G_SBFX": integers.signed_field,
    "G_UMULH": partial(integers.high_product, zext),
    "G_SMULH": partial(integers.high_product, sext),
    "G_UMIN": integers.umin,
    "G_UMAX": integers.umax,
    "G_SMIN": integers.smin,
    "G_SMAX": integers.smax,
    "G_ABS": integers.absolute,
    "G_ABDU": partial(_distance, integers.umin, integers.umax),
    "G_ABDS": partial(_distance, integers.smin, integers.smax),
    "G_UAVGFLOOR": partial(_average, zext, 0),
    "G_UAVGCEIL": partial(_average, zext, 1),
    "G_SAVGFLOOR": partial(_average, sext, 0),
    "G_SAVGCEIL": partial(_average, sext, 1),
    "G_UADDSAT": integers.uaddsat,
    "G_SADDSAT": integers.saddsat,
    "G_USUBSAT": integers.usubsat,
    "G_SSUBSAT": integers.ssubsat,
    "G_UDIV G_UDIVREM": integers.udivrem,
    "G_SDIV G_SDIVREM": integers.sdivrem,
    "G_UREM": lambda a, b: integers.udivrem(a, b)[1],
    "G_SREM": lambda a, b: integers.sdivrem(a, b)[1],
    "G_UADDO G_UADDE": integers.add_carry,
    "G_USUBO G_USUBE": integers.subtract_borrow,
    "G_SADDO G_SADDE": integers.add_overflow,
    "G_SSUBO G_SSUBE": integers.subtract_overflow,
    "G_UMULO": _with_flag(partial(integers.product_overflows, zext), operator.mul),
    "G_SMULO": _with_flag(partial(integers.product_overflows, sext), operator.mul),
    "G_BSWAP": lambda a: integers.reverse(a, 8),
    "G_BITREVERSE": integers.reverse,
    "G_CTLZ G_CTLZ_ZERO_UNDEF": integers.leading_zeros,
    "G_CTTZ G_CTTZ_ZERO_UNDEF": integers.trailing_zeros,
    "G_CTPOP": integers.population,
    "G_SEXT_INREG": _extend_in_register,
    "G_ZEXT G_TRUNC G_PTRTOINT G_INTTOPTR G_ASSERT_ZEXT G_ASSERT_SEXT": lambda a, *_: a,
    "G_ASSERT_ALIGN": lambda a, _: a,
    "G_PTR_ADD": lambda base, offset: base + offset.sext(base.bits),
    "G_PTRMASK": lambda base, mask: base & mask.zext(base.bits),
    "G_SELECT": select,
    "G_AMDGPU_FFBH_U32": integers.first_bit_high,
    "G_AMDGPU_FFBL_B32": integers.first_bit_low,
    "G_AMDGPU_SMED3": partial(integers.median, integers.smin, integers.smax),
    "G_AMDGPU_UMED3": partial(integers.median, integers.umin, integers.umax),
    "G_AMDGPU_MAD_U64_U32": partial(integers.wide_multiply_add, zext),
    "G_AMDGPU_MAD_I64_I32": partial(integers.wide_multiply_add, sext),
    "G_AMDGPU_S_MUL_U64_U32": lambda a, b: integers.full_product(zext, a.zext(32), b.zext(32)),
    "G_AMDGPU_S_MUL_I64_I32": lambda a, b: integers.full_product(sext, a.zext(32), b.zext(32)),
    "G_AMDGPU_CVT_PK_I16_I32": lambda *pair: join(
        [integers.saturate(half, 16, signed=True) for half in pair]
    ),
    "G_AMDGPU_COPY_VCC_SCC": nonzero,
    "sffbh": integers.first_bit_unlike_sign,
    "ubfe": partial(_hardware_field, integers.unsigned_field),
    "sbfe": partial(_hardware_field, integers.signed_field),
    "mul.u24": partial(integers.product24, zext),
    "mul.i24": partial(integers.product24, sext),
    "mulhi.u24": lambda a, b: integers.product24(zext, a, b).field(32, 32),
    "mulhi.i24": lambda a, b: integers.product24(sext, a, b).field(32, 32),
}


def _oversized(a: Bits, amount: Bits) -> Bits:
    return compare("uge", amount.zext(max(amount.bits, 32)), a.bits)


def _field_misfits(a: Bits, offset: Bits, width: Bits) -> Bits:
    """The hardware reads the width modulo the size, so LLVM gives no meaning to the full one."""
    empty_or_past_end = ~nonzero(width) | compare("ugt", offset.zext(32) + width.zext(32), a.bits)
    return empty_or_past_end | _oversized(a, offset) | _oversized(a, width)


def _signed_division_fails(a: Bits, b: Bits) -> Bits:
    return ~nonzero(b) | compare("eq", a, 1 << a.bits - 1) & compare("eq", b, -1)


def _offset_wraps(base: Bits, offset: Bits) -> Bits:
    """Whether an unsigned address plus a signed offset leaves the address space."""
    offset = offset.sext(base.bits)
    return integers.add_carry(base, offset)[1] ^ offset.sign


# When a result is poison: always (0), or under an instruction flag.
_POISON: dict[str, dict[int, Condition]] = {
    "G_ADD": {
        flags.NUW: lambda a, b: integers.add_carry(a, b)[1],
        flags.NSW: lambda a, b: integers.add_overflow(a, b)[1],
    },
    "G_SUB": {
        flags.NUW: partial(compare, "ult"),
        flags.NSW: lambda a, b: integers.subtract_overflow(a, b)[1],
    },
    "G_MUL": {
        flags.NUW: partial(integers.product_overflows, zext),
        flags.NSW: partial(integers.product_overflows, sext),
    },
    "G_OR": {flags.DISJOINT: lambda a, b: nonzero(a & b)},
    "G_SHL": {0: _oversized, flags.NUW: _loses_bits, flags.NSW: _changes_sign},
    "G_LSHR G_ASHR": {0: _oversized, flags.EXACT: _drops_low_bits},
    "G_USHLSAT G_SSHLSAT": {0: _oversized},
    "G_UBFX G_SBFX": {0: _field_misfits},
    "G_UDIV G_UREM G_UDIVREM": {
        0: lambda _, b: ~nonzero(b),
        flags.EXACT: lambda a, b: nonzero(integers.udivrem(a, b)[1]),
    },
    "G_SDIV G_SREM G_SDIVREM": {
        0: _signed_division_fails,
        flags.EXACT: lambda a, b: nonzero(integers.sdivrem(a, b)[1]),
    },
    "G_CTLZ_ZERO_UNDEF G_CTTZ_ZERO_UNDEF": {0: lambda a: ~nonzero(a)},
    "G_ZEXT": {flags.NNEG: lambda a: a.sign},
    "G_ASSERT_ZEXT": {0: lambda a, width: nonzero(a >> width)},
    "G_ASSERT_SEXT": {0: lambda a, width: compare("ne", _extend_in_register(a, width), a)},
    "G_ASSERT_ALIGN": {0: lambda a, alignment: nonzero(a & (alignment - 1).zext(a.bits))},
    "G_PTR_ADD": {
        flags.NUW: lambda base, offset: integers.add_carry(base, offset.sext(base.bits))[1],
        flags.NUSW | flags.INBOUNDS: _offset_wraps,
    },
    "G_SELECT": {
        flags.NNAN: lambda *operands: _selects(is_nan, *operands),
        flags.NINF: lambda *operands: _selects(is_infinite, *operands),
    },
}
_POISON_BY_OPCODE = {name: rules for names, rules in _POISON.items() for name in names.split()}


def _misfits(extend: Extension, bits: int, a: Bits) -> Bits:
    return compare("ne", extend(a.zext(bits), a.bits), a)


def _selects(test: Callable[[Bits], Bits], condition: Bits, a: Bits, b: Bits) -> Bits:
    if a.bits not in (16, 32, 64):
        return a.constant(1, 0)
    return test(select(condition, a, b))


def _conditions(instr: Instr) -> list[tuple[int, Condition]]:
    rules = _POISON_BY_OPCODE.get(instr.opcode.name, {})
    if instr.opcode is generic.G_TRUNC and instr.flags:
        bits = element_bits(instr)
        rules = {flags.NUW: partial(_misfits, zext, bits), flags.NSW: partial(_misfits, sext, bits)}
    return [(flag, holds) for flag, holds in rules.items() if not flag or flag & instr.flags]


def _handler(compute: Callable[..., Results]) -> Handler:
    def execute(state: AnyState, instr: Instr) -> None:
        domain, conditions = state.domain, _conditions(instr)
        # llc's bank assignment leaves other bits above the amount of a scalar shift.
        is_scalar_shift = instr.opcode is generic.G_SHL and register_of(instr.defs[0]).bank == SGPR

        def guarded(*operands: Bits) -> Results:
            if is_scalar_shift and not domain.is_reference:
                return compute(operands[0], operands[1] & ones((operands[0].bits - 1).bit_length()))
            results = compute(*operands)
            if instr.flags & flags.NSZ and element_bits(instr) in FORMATS:  # a select of floats
                results = domain.arithmetic.either_zero(listed(results)[0])
            causes = [(flag, holds(*operands)) for flag, holds in conditions]
            if instr.opcode is not generic.G_SELECT:  # even masking or extending keeps poison
                causes += [(0, when) for when in state.poison_among(instr, operands)]
            for flag, when in causes:
                spoil, bits = domain.assume if flag else domain.poison, element_bits(instr)
                results = [spoil(part.zext(max(bits, part.bits)), when) for part in listed(results)]
            return results

        map_elements(state, instr, guarded)

    return execute


for _names, _compute in OPERATIONS.items():
    register(_names, _handler(_compute))


@executes("G_ICMP")
def _compare(state: AnyState, instr: Instr) -> None:
    def compared(a: Bits, b: Bits) -> Bits:
        result = compare(instr.uses[0].name, a, b)
        if instr.flags & flags.SAMESIGN:
            return state.domain.assume(result, (a ^ b).sign)
        return result

    map_elements(state, instr, compared)


# Those that need the width of their result.
_RESIZING: dict[str, Callable[..., Bits]] = {
    "G_SEXT": lambda bits, a: a.sext(bits),
    "G_UCMP": lambda bits, a, b: _three_way("u", a, b).sext(bits),
    "G_SCMP": lambda bits, a, b: _three_way("s", a, b).sext(bits),
    "G_TRUNC_SSAT_S": lambda bits, a: integers.saturate(a, bits, signed=True),
    "G_TRUNC_SSAT_U": lambda bits, a: integers.saturate(a, bits, signed=False),
    "G_TRUNC_USAT_U": lambda bits, a: integers.umin(a, a.like(ones(bits))),
}


@executes(" ".join(_RESIZING))
def _resize(state: AnyState, instr: Instr) -> None:
    map_elements(state, instr, partial(_RESIZING[instr.opcode.name], element_bits(instr)))


@executes("G_ANYEXT")
def _any_extend(state: AnyState, instr: Instr) -> None:
    map_elements(state, instr, lambda a: state.anyext(a, element_bits(instr)))


@executes("G_AMDGPU_COPY_SCC_VCC")
def _any_lane(state: AnyState, instr: Instr) -> None:
    mask = state.pack(state.read_mask(instr.uses[0]) & state.is_enabled())
    state.write(instr.defs[0], nonzero(mask).zext(32))


def _reduction(combine: Callable[..., Results]) -> Handler:
    def execute(state: AnyState, instr: Instr) -> None:
        total = reduce(combine, state.elements(instr.uses[0]))  # type: ignore[arg-type]
        state.write(instr.defs[0], total)

    return execute


for _name in ("ADD", "MUL", "AND", "OR", "XOR", "SMAX", "SMIN", "UMAX", "UMIN"):
    register(f"G_VECREDUCE_{_name}", _reduction(OPERATIONS[f"G_{_name}"]))
