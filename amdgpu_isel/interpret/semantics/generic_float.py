"""Generic float instructions and intrinsics, and the freedom that LLVM leaves in their results.

That freedom (fast-math flags, approximate functions) only counts when the float unit is lenient.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from itertools import count

import numpy as np

from amdgpu_isel.interpret import division, floats
from amdgpu_isel.interpret.float_operations import BYTE_CONVERSIONS, OPERATIONS, Operation, of_reals
from amdgpu_isel.interpret.floats import FloatUnit, larger, magnitude, negate, smaller
from amdgpu_isel.interpret.integers import nonzero
from amdgpu_isel.interpret.semantics.registry import (
    Handler,
    Results,
    element_bits,
    elements,
    executes,
    listed,
    makers,
    map_elements,
    register,
)
from amdgpu_isel.interpret.values import Array, Value, select
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, flags, generic

# The generic opcodes and intrinsics that are hardware operations under another name.
_HARDWARE = {
    "G_FADD G_STRICT_FADD": "ADD",
    "G_FSUB G_STRICT_FSUB": "SUB",
    "G_FMUL G_STRICT_FMUL": "MUL",
    "G_FMA G_STRICT_FMA": "FMA",
    "fmad.ftz": "MAD",
    "fmul.legacy": "MUL_LEGACY",
    "fma.legacy": "FMA_LEGACY",
    "G_FMINNUM G_FMINNUM_IEEE": "MIN",
    "G_FMAXNUM G_FMAXNUM_IEEE": "MAX",
    "G_FMINIMUM": "MINIMUM",
    "G_FMAXIMUM": "MAXIMUM",
    "G_AMDGPU_FMIN_LEGACY": "MIN_LEGACY",
    "G_AMDGPU_FMAX_LEGACY": "MAX_LEGACY",
    "G_AMDGPU_FMED3 fmed3": "MED3",
    "G_INTRINSIC_TRUNC": "TRUNC",
    "G_FCEIL": "CEIL",
    "G_FFLOOR": "FLOOR",
    "G_FRINT G_FNEARBYINT G_INTRINSIC_ROUNDEVEN": "RNDNE",
    "G_FLDEXP G_STRICT_FLDEXP": "LDEXP",
    "G_AMDGPU_RCP_IFLAG rcp": "RCP",
    "exp2": "EXP",
    **{
        name: name.upper().replace(".", "_")
        for name in (
            *("fract", "frexp.mant", "rcp.legacy", "rsq", "rsq.legacy", "rsq.clamp", "sqrt"),
            *("log", "log.clamp", "sin", "cos", "div.fixup", "div.fmas"),
            *("cubeid", "cubesc", "cubetc", "cubema"),
        )
    },
}


def _round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    rounded: Array = whole + np.copysign(np.abs(x - whole) >= 0.5, x)
    return rounded


def _unfused(unit: FloatUnit, a: Value, b: Value, c: Value) -> Value:
    """It may become the hardware's instruction, which flushes, or a product and a sum."""
    flushed = unit.mad(a, b, c)
    return flushed.doubting(flushed.data != unit.add(unit.multiply(a, b), c).data)


def _number(choose: Callable[[Array, Array], Array]) -> Operation:
    """A minimum or maximum that passes over any NaN, even a signaling one."""
    return lambda unit, a, b: unit.extreme(
        choose, unit.canonicalize(a), unit.canonicalize(b), ieee=False
    )


def _frexp(unit: FloatUnit, a: Value) -> Results:
    return unit.frexp_mantissa(a), unit.frexp_exponent(a).sext(64)


def _div_scale(unit: FloatUnit, numerator: Value, denominator: Value, first: Value) -> Results:
    return division.scale(unit, select(first, numerator, denominator), denominator, numerator)


_OTHERS: dict[str, Callable[..., Results]] = {
    "G_FNEG": lambda _, a: negate(a),
    "G_FABS": lambda _, a: magnitude(a),
    "G_FCOPYSIGN": lambda _, a, b: a.with_field(a.bits - 1, b.sign),
    "G_FCANONICALIZE": FloatUnit.canonicalize,
    "G_FMAD": lambda unit, *abc: _unfused(unit, *abc) if unit.lenient else unit.mad(*abc),
    "G_FMINIMUMNUM": _number(smaller),
    "G_FMAXIMUMNUM": _number(larger),
    "G_INTRINSIC_ROUND": of_reals(_round_half_away),
    "G_FDIV G_STRICT_FDIV fdiv.fast": of_reals(np.divide),
    "G_FREM G_STRICT_FREM": of_reals(np.fmod),
    "G_FSQRT G_STRICT_FSQRT": of_reals(np.sqrt),
    "G_FEXP": of_reals(np.exp),
    "G_FEXP2": of_reals(np.exp2),
    "G_FEXP10": of_reals(lambda x: np.power(10, x)),
    "G_FLOG": of_reals(np.log),
    "G_FLOG2": of_reals(np.log2),
    "G_FLOG10": of_reals(np.log10),
    "G_FPOW": of_reals(np.power),
    "G_FPOWI": lambda unit, a, n: unit.apply(lambda x: x**n.signed, a).doubting(n.doubtful),
    "G_FATAN2": of_reals(np.arctan2),
    **{
        f"G_F{name.upper()}": of_reals(getattr(np, name))
        for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
    },
    "G_FSINCOS": lambda unit, a: (unit.apply(np.sin, a), unit.apply(np.cos, a)),
    "G_FMODF": lambda unit, a: (unit.apply(lambda x: np.modf(x)[0], a), unit.apply(np.trunc, a)),
    "G_FFREXP": _frexp,
    "G_AMDGPU_CLAMP": FloatUnit.clamp,
    "div.scale": _div_scale,
    **{f"G_AMDGPU_{name}": convert for name, convert in BYTE_CONVERSIONS.items()},
}

# How many units in the last place an expansion may be off by; None for no bound at all. Those of
# sin, pow and their kin lose all accuracy for some operands.
_ERROR_BOUNDS: dict[str, int | None] = {
    **dict.fromkeys(("G_FEXP", "G_FEXP2", "G_FEXP10", "G_FLOG", "G_FLOG2", "G_FLOG10"), 4),
    **dict.fromkeys(("G_FSIN", "G_FCOS", "G_FSINCOS", "G_FPOW", "G_FPOWI", "G_FREM"), None),
    "llvm.amdgcn.fdiv.fast": None,
}
_ZERO_ORDER_IS_FREE = ("G_FMINNUM", "G_FMAXNUM", "G_FMINNUM_IEEE", "G_FMAXNUM_IEEE")
_INTEGER_OPERAND = ("G_FLDEXP", "G_STRICT_FLDEXP", "G_FPOWI", "llvm.amdgcn.div.fmas")


def _within(wave: Wave, value: Value, ulps: int) -> Value:
    """Only the bits that all values within that distance share stay defined."""
    changing = (value - ulps ^ value + ulps).data
    for step in range(6):
        changing = changing | changing >> (1 << step)
    return wave.blur(value, changing)


def _contracted(wave: Wave, instr: Instr, index: int, operands: tuple[Value, ...]) -> list[Value]:
    """What a sum would be if one of the products that feed it were not rounded."""
    results = []
    for side, operand in enumerate(instr.uses):
        flip = instr.opcode is generic.G_FSUB and side == 1
        producer = None
        for producer in makers(operand, (generic.G_FNEG, generic.G_FPEXT, generic.COPY)):
            flip ^= producer.opcode is generic.G_FNEG
        if producer and producer.opcode is generic.G_FMUL and _may_contract(wave, producer):
            other = operands[1 - side]
            x, y = (
                wave.floats.convert(elements(wave, factor)[index], other.bits)
                for factor in producer.uses
            )
            addend = negate(other) if instr.opcode is generic.G_FSUB and side == 0 else other
            results.append(wave.floats.fma(negate(x) if flip else x, y, addend))
    return results


def _may_contract(wave: Wave, instr: Instr) -> bool:
    unsafe = wave.program.function.ir.attributes.get("unsafe-fp-math") == "true"
    return unsafe or bool(instr.flags & flags.CONTRACT)


def _loosen(
    wave: Wave, instr: Instr, index: int, operands: tuple[Value, ...], result: Value
) -> Value:
    """Mark the bits of a result that a correct compiler may change."""
    name = instr.opcode.name
    if name in ("G_FADD", "G_FSUB") and _may_contract(wave, instr):
        for fused in _contracted(wave, instr, index, operands):
            result = result.doubting(fused.data != result.data)
    if name == "llvm.amdgcn.rsq.clamp":  # a minimum and a maximum stand in for it on newer chips
        result = result.doubting(floats.is_nan(result))
    bound = _ERROR_BOUNDS.get(name, 0)
    if name in ("G_FDIV", "G_FSQRT"):
        # Even the exact expansions round a denormal quotient twice.
        bound = 2 if result.bits != 32 else 0
        if instr.flags & (flags.ARCP | flags.CONTRACT):
            bound = None
    if bound is None or (instr.flags & flags.AFN and (bound or name in ("G_FDIV", "G_FSQRT"))):
        return wave.undefined(result.bits)
    if bound:
        result = _within(wave, result, bound)
    no_signed_zeros = wave.program.function.header.flag("machineFunctionInfo.noSignedZerosFPMath")
    if instr.flags & flags.NSZ or no_signed_zeros or name in _ZERO_ORDER_IS_FREE:
        zero = ~nonzero(magnitude(result))
        result = wave.blur(result, zero.data << result.bits - 1)
    return result


def _broken_promises(instr: Instr, values: list[Value]) -> Array:
    lanes = np.zeros((1, 1), bool)
    for flag, test in (flags.NNAN, floats.is_nan), (flags.NINF, floats.is_infinite):
        if instr.flags & flag:
            lanes = reduce(np.logical_or, map(test, values), lanes)
    return lanes


def _handler(operation: Callable[..., Results]) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        unit = wave.floats
        if not unit.lenient and not instr.flags & (flags.NNAN | flags.NINF):
            map_elements(wave, instr, partial(operation, unit))
            return
        indices = count()

        def compute(*operands: Value) -> Results:
            first, *others = listed(operation(unit, *operands))
            reals = operands[:-1] if instr.opcode.name in _INTEGER_OPERAND else operands
            broken = _broken_promises(instr, [first, *(x for x in reals if x.bits == first.bits)])
            if unit.lenient:
                first = _loosen(wave, instr, next(indices), operands, first)
            return [wave.assume(result, broken) for result in (first, *others)]

        map_elements(wave, instr, compute)

    return execute


for _names, _name in _HARDWARE.items():
    register(_names, _handler(OPERATIONS[_name]))
for _names, _operation in _OTHERS.items():
    register(_names, _handler(_operation))


@executes("G_FCMP")
def _compare(wave: Wave, instr: Instr) -> None:
    def compared(a: Value, b: Value) -> Value:
        result = wave.floats.compare(instr.uses[0].name, a, b)
        return wave.assume(result, _broken_promises(instr, [a, b]))

    map_elements(wave, instr, compared)


@executes("G_IS_FPCLASS class")
def _classify(wave: Wave, instr: Instr) -> None:
    map_elements(wave, instr, floats.in_class)


@executes("frexp.exp")
def _exponent(wave: Wave, instr: Instr) -> None:
    map_elements(wave, instr, wave.floats.frexp_exponent)


@executes("G_FPEXT G_FPTRUNC")
def _resize(wave: Wave, instr: Instr) -> None:
    def converted(a: Value) -> Value:
        result = wave.floats.convert(a, element_bits(instr))
        if wave.floats.lenient and instr.flags & flags.AFN:  # it may be rounded twice
            result = _within(wave, result, 1)
        return wave.assume(result, _broken_promises(instr, [a, result]))

    map_elements(wave, instr, converted)


@executes("G_SITOFP G_UITOFP")
def _from_integer(wave: Wave, instr: Instr) -> None:
    def converted(a: Value) -> Value:
        signed = instr.opcode is generic.G_SITOFP
        result = wave.floats.from_integer(a, element_bits(instr), signed=signed)
        return wave.assume(result, a.sign.data != 0) if instr.flags & flags.NNEG else result

    map_elements(wave, instr, converted)


def _to_integer(rounding: Callable[[Array], Array] | None, *, signed: bool) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        def converted(a: Value) -> Value:
            whole = wave.floats.apply(rounding, a) if rounding else a
            result, misfits = wave.floats.to_integer(whole, element_bits(instr), signed=signed)
            return result if instr.opcode.name.endswith("_SAT") else wave.poison(result, misfits)

        map_elements(wave, instr, converted)

    return execute


register("G_FPTOSI G_FPTOSI_SAT", _to_integer(None, signed=True))
register("G_FPTOUI G_FPTOUI_SAT", _to_integer(None, signed=False))
register("G_LROUND G_LLROUND", _to_integer(_round_half_away, signed=True))
register("G_INTRINSIC_LRINT G_INTRINSIC_LLRINT", _to_integer(np.rint, signed=True))


def _reduction(operation: Operation, *, any_order: bool = False) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        parts = [part for operand in instr.uses for part in elements(wave, operand)]
        total = reduce(partial(operation, wave.floats), parts)
        is_free = any_order and wave.floats.lenient
        wave.write(instr.defs[0], wave.undefined(total.bits) if is_free else total)

    return execute


for _name in ("ADD", "MUL"):
    register(f"G_VECREDUCE_F{_name}", _reduction(OPERATIONS[_name], any_order=True))
    register(f"G_VECREDUCE_SEQ_F{_name}", _reduction(OPERATIONS[_name]))
for _name in ("MIN", "MAX", "MINIMUM", "MAXIMUM"):
    register(f"G_VECREDUCE_F{_name}", _reduction(OPERATIONS[_name]))
