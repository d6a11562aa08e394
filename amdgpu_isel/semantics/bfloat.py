"""Generic float instructions on `bf16`: those on floats, with each result rounded to 8 digits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from amdgpu_isel.mir import Instr, flags, generic
from amdgpu_isel.mir.instr import Operand, VReg, register_of
from amdgpu_isel.mir.operands import Symbol
from amdgpu_isel.mir.types import bf16
from amdgpu_isel.semantics import floats, integers
from amdgpu_isel.semantics.domain import Bits, join, select
from amdgpu_isel.semantics.hardware_floats import OPERATIONS, Unit
from amdgpu_isel.semantics.operands import Results, listed, map_elements
from amdgpu_isel.semantics.registry import AnyState
from amdgpu_isel.semantics.rounding import fused_to_odd

_DOUBLE = floats.float_format(64)
_LEAST_POWER, _PAST_LARGEST_POWER, _FRACTION_BITS = -126, 128, 7
_FUNCTIONS = {
    f"llvm.amdgcn.{name}": name.upper().removesuffix("2")
    for name in ("rcp", "rsq", "sqrt", "exp2", "log", "sin", "cos", "tanh")
}
_SIGN_OPERATIONS = (generic.G_FNEG, generic.G_FABS, generic.G_FCOPYSIGN)


def is_bfloat(operand: Operand) -> bool:
    register = register_of(operand)
    return type(register) is VReg and register.type.element is bf16


def widened(value: Bits) -> Bits:
    return join([value.like(0), value])


def rounded(unit: Unit, value: Bits) -> Bits:
    """The nearest bfloat to a float or a double.

    Adding a power of two whose last place is the bfloat's makes IEEE 754 do the rounding.
    """
    arithmetic = unit.arithmetic
    value = arithmetic.convert(value, 64)
    size = floats.magnitude(value)
    power = floats.biased_exponent(size)
    power = integers.umax(power, power.like(_DOUBLE.bias + _LEAST_POWER))
    power = integers.umin(power, power.like(_DOUBLE.bias + _PAST_LARGEST_POWER))
    large = (power + (_DOUBLE.fraction - _FRACTION_BITS)).zext(64) << _DOUBLE.fraction
    short = arithmetic.compute("subtract", arithmetic.compute("add", size, large), large)
    single = arithmetic.convert(short, 32)
    sign = select(arithmetic.compare("ord", value, value), value.sign, single.sign)
    return join([single.field(16, 15), sign])


def hardware_rounded(unit: Unit, a: Bits) -> Bits:
    rounded = a + 0x7FFF + a.field(16, 1).zext(32)
    return select(unit.compare("ord", a, a), rounded.field(16, 16), 0x7FC0)


def in_bfloats(operation: Callable[..., Bits], unit: Unit, *operands: Bits) -> Bits:
    return rounded(unit, operation(unit, *map(widened, operands)))


def _in_doubles(name: str, unit: Unit, *operands: Bits) -> Bits:
    """Whatever the mode, with denormals and rounded once."""
    arithmetic = unit.arithmetic
    wide = [arithmetic.convert(widened(operand), 64) for operand in operands]
    result = fused_to_odd(arithmetic, *wide) if name == "fma" else arithmetic.compute(name, *wide)
    return rounded(unit, result)


def _with_denormals(function: Callable[..., Bits], unit: Unit, a: Bits) -> Bits:
    """The hardware's functions of floats know no denormals; llc takes it that these do."""
    return rounded(unit, function(unit, unit.arithmetic.convert(widened(a), 64)))


# What the instructions on bfloats compute, by mnemonic, with the number of their sources.
BFLOAT_OPERATIONS: dict[str, tuple[Callable[..., Bits], int]] = {
    "ADD": (partial(_in_doubles, "add"), 2),
    "MUL": (partial(_in_doubles, "multiply"), 2),
    "FMA": (partial(_in_doubles, "fma"), 3),
    **{name: (partial(_with_denormals, OPERATIONS[name]), 1) for name in _FUNCTIONS.values()},
    **{f"{name}_NUM": (partial(in_bfloats, OPERATIONS[name]), 2) for name in ("MIN", "MAX")},
}


def _from_integer(unit: Unit, value: Bits, *, signed: bool) -> Bits:
    """In a double, with a sticky bit for the digits that it cannot hold."""
    is_negative = value.sign if signed else value.constant(1, 0)
    size = select(is_negative, -value, value).zext(max(value.bits, 64))
    digits = size.constant(32, size.bits) - integers.leading_zeros(size)
    excess = integers.usubsat(digits, digits.like(_DOUBLE.fraction))
    kept = size >> excess
    sticky = integers.compare("ne", kept << excess, size).zext(size.bits)
    real = unit.arithmetic.from_integer((kept | sticky) << excess, 64, signed=False)
    return select(is_negative, floats.negate(real), real)


def map_floats(state: AnyState, instr: Instr, compute: Callable[..., Results]) -> None:
    """`map_elements`, for a `compute` that knows halves, floats and doubles."""
    narrow = [is_bfloat(use) for use in instr.uses if not isinstance(use, Symbol)]
    if not (any(narrow) or is_bfloat(instr.defs[0])):
        map_elements(state, instr, compute)
        return
    unit, opcode = state.floats, instr.opcode
    if opcode.name in _FUNCTIONS and state.subtarget.has("bf16-trans-insts"):
        map_elements(state, instr, partial(BFLOAT_OPERATIONS[_FUNCTIONS[opcode.name]][0], unit))
        return

    def unrounded(operands: list[Bits]) -> Results:
        if opcode is generic.G_FPTRUNC:
            return unit.convert(operands[0], 64)
        if opcode in (generic.G_SITOFP, generic.G_UITOFP):
            return _from_integer(unit, operands[0], signed=opcode is generic.G_SITOFP)
        if opcode is generic.G_FMA and not instr.flags & flags.AFN:
            return fused_to_odd(unit.arithmetic, *(unit.convert(x, 64) for x in operands))
        if opcode is generic.G_FMAD:
            product = widened(rounded(unit, unit.compute("multiply", *operands[:2])))
            return unit.compute("add", product, operands[2])
        # A float has over twice the digits, so a sum, product, quotient or root may round twice.
        return compute(*operands)

    def narrowed(result: Bits) -> Bits:
        if opcode in _SIGN_OPERATIONS:  # which keep even a NaN's bits
            return result.field(16, 16)
        return unit.result(widened(rounded(unit, result))).field(16, 16)

    def computed(*elements: Bits) -> Results:
        operands = [widened(x) if narrow[at] else x for at, x in enumerate(elements)]
        results = zip(instr.defs, listed(unrounded(operands)), strict=False)
        return [narrowed(result) if is_bfloat(target) else result for target, result in results]

    map_elements(state, instr, computed)
