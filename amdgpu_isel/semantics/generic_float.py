"""Generic float instructions, as IEEE 754 defines them, and the intrinsics that name hardware's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from itertools import count

from amdgpu_isel.mir import Instr, flags, generic
from amdgpu_isel.semantics import division, floats, hardware_floats, rounding
from amdgpu_isel.semantics.bfloat import BFLOAT_OPERATIONS, hardware_rounded, map_floats
from amdgpu_isel.semantics.domain import Bits, join, select
from amdgpu_isel.semantics.floats import FloatUnit, copy_sign, is_signaling, magnitude, negate
from amdgpu_isel.semantics.freedoms import Freedoms
from amdgpu_isel.semantics.hardware_floats import Operation, Unit, exact
from amdgpu_isel.semantics.operands import Results, element_bits, listed, map_elements
from amdgpu_isel.semantics.registry import AnyState, Handler, executes, register


def _function(name: str) -> Operation:
    return lambda unit, *operands: unit.function(name, *operands)


def _unless_signaling(name: str) -> Operation:
    """The minNum and maxNum of IEEE 754-2008, for which a signaling NaN gives a NaN."""

    def extreme(unit: Unit, a: Bits, b: Bits) -> Bits:
        chosen = unit.compute(name, a, b)
        if unit.arithmetic.lenient:  # which leaves the result open
            return chosen
        return select(is_signaling(a) | is_signaling(b), floats.default_nan(a), chosen)

    return extreme


def _over_any_nan(name: str) -> Operation:
    return lambda unit, *pair: unit.compute(name, *map(unit.canonicalize, pair))


def _unfused(unit: Unit, a: Bits, b: Bits, c: Bits) -> Bits:
    """A product and a sum, each rounded. It may flush denormals, whatever the mode."""
    apart = unit.compute("add", unit.compute("multiply", a, b), c)
    if not unit.arithmetic.lenient:
        return apart
    return unit.arithmetic.either(apart, hardware_floats.mad(unit, a, b, c))


def _integer_power(unit: Unit, a: Bits, power: Bits) -> Bits:
    arithmetic = unit.arithmetic
    exponent = arithmetic.from_integer(power, 64, signed=True)

    def raised(x: Bits) -> Bits:
        wide = arithmetic.function("pow", arithmetic.convert(x, 64), exponent)
        return arithmetic.convert(wide, a.bits)

    return unit.apply(raised, a)


def _whole_and_fraction(unit: Unit, a: Bits) -> Results:
    whole = unit.compute("trunc", a)
    fraction = select(~floats.is_infinite(a), unit.compute("subtract", a, whole), 0)
    return unit.canonicalize(copy_sign(fraction, a)), whole


def _frexp(unit: Unit, a: Bits) -> Results:
    fraction, power = unit.frexp(a)
    return fraction, power.sext(64)


_FUNCTIONS = "exp exp2 exp10 log log2 log10 pow atan2 sin cos tan asin acos atan sinh cosh tanh"

_IEEE: dict[str, Callable[..., Results]] = {
    "G_FADD G_STRICT_FADD": exact("add"),
    "G_FSUB G_STRICT_FSUB": exact("subtract"),
    "G_FMUL G_STRICT_FMUL": exact("multiply"),
    "G_FDIV G_STRICT_FDIV fdiv.fast": exact("divide"),
    "G_FREM G_STRICT_FREM": exact("remainder"),
    "G_FSQRT G_STRICT_FSQRT": exact("sqrt"),
    "G_FMA G_STRICT_FMA": exact("fma"),
    "G_FMAD": _unfused,
    "G_FMINNUM": exact("minimum_number"),
    "G_FMAXNUM": exact("maximum_number"),
    "G_FMINNUM_IEEE": _unless_signaling("minimum_number"),
    "G_FMAXNUM_IEEE": _unless_signaling("maximum_number"),
    "G_FMINIMUMNUM": _over_any_nan("minimum_number"),
    "G_FMAXIMUMNUM": _over_any_nan("maximum_number"),
    "G_FMINIMUM": exact("minimum"),
    "G_FMAXIMUM": exact("maximum"),
    "G_INTRINSIC_TRUNC": exact("trunc"),
    "G_FCEIL": exact("ceil"),
    "G_FFLOOR": exact("floor"),
    "G_FRINT G_FNEARBYINT G_INTRINSIC_ROUNDEVEN": exact("roundeven"),
    "G_INTRINSIC_ROUND": exact("round"),
    "G_FNEG": lambda _, a: negate(a),
    "G_FABS": lambda _, a: magnitude(a),
    "G_FCOPYSIGN": lambda _, a, b: copy_sign(a, b),
    "G_FCANONICALIZE": FloatUnit.canonicalize,
    "G_FLDEXP G_STRICT_FLDEXP": FloatUnit.ldexp,
    "G_FFREXP": _frexp,
    "G_FMODF": _whole_and_fraction,
    "G_FPOWI": _integer_power,
    "G_FSINCOS": lambda unit, a: (unit.function("sin", a), unit.function("cos", a)),
    **{f"G_F{name.upper()}": _function(name) for name in _FUNCTIONS.split()},
}

# The target's own opcodes and intrinsics, each of which means an operation of the hardware.
_MNEMONICS = {
    "fmad.ftz": "MAD",
    "fmul.legacy": "MUL_LEGACY",
    "G_AMDGPU_FMIN_LEGACY": "MIN_LEGACY",
    "G_AMDGPU_FMAX_LEGACY": "MAX_LEGACY",
    "G_AMDGPU_FMED3 fmed3": "MED3",
    "G_AMDGPU_RCP_IFLAG": "RCP",
    "exp2": "EXP",
    **{
        name: name.upper().replace(".", "_")
        for name in (
            *("fma.legacy", "fract", "frexp.mant", "rcp", "rcp.legacy", "rsq", "rsq.legacy"),
            *("rsq.clamp", "sqrt", "log", "log.clamp", "sin", "cos", "div.fixup", "div.fmas"),
            *("cubeid", "cubesc", "cubetc", "cubema", "tanh"),
        )
    },
}
_HARDWARE: dict[str, Callable[..., Results]] = {
    **{names: hardware_floats.OPERATIONS[mnemonic] for names, mnemonic in _MNEMONICS.items()},
    **{f"G_AMDGPU_CVT_F32_UBYTE{n}": partial(hardware_floats.byte_to_float, n) for n in range(4)},
    "G_AMDGPU_CLAMP": hardware_floats.clamp,
    "div.scale": lambda unit, above, below, first: division.scale(
        unit, select(first, above, below), below, above
    ),
}

_INTEGER_OPERAND = ("G_FLDEXP", "G_STRICT_FLDEXP", "G_FPOWI", "llvm.amdgcn.div.fmas")


def _promised(state: AnyState, instr: Instr, result: Bits, *values: Bits) -> Bits:
    """`result`, or poison where one of the values breaks `nnan` or `ninf`."""
    for flag, test in (flags.NNAN, floats.is_nan), (flags.NINF, floats.is_infinite):
        for value in values if instr.flags & flag else ():
            result = state.domain.assume(result, test(value))
    return result


def _handler(operation: Callable[..., Results]) -> Handler:
    def execute(state: AnyState, instr: Instr) -> None:
        unit, indices = state.floats, count()
        freedoms = Freedoms(state, instr) if unit.arithmetic.lenient else None

        def compute(*operands: Bits) -> Results:
            results = listed(operation(unit, *operands))
            reals = operands[:-1] if instr.opcode.name in _INTEGER_OPERAND else operands
            checked = [results[0], *(x for x in reals if x.bits == results[0].bits)]
            if freedoms:
                results = freedoms.grant(next(indices), operands, results)
            return [_promised(state, instr, result, *checked) for result in results]

        map_floats(state, instr, compute)

    return execute


for _names, _operation in (_IEEE | _HARDWARE).items():
    register(_names, _handler(_operation))


@executes("G_FCMP")
def _compare(state: AnyState, instr: Instr) -> None:
    def compared(a: Bits, b: Bits) -> Bits:
        return _promised(state, instr, state.floats.compare(instr.uses[0].name, a, b), a, b)

    map_floats(state, instr, compared)


@executes("G_IS_FPCLASS class")
def _classify(state: AnyState, instr: Instr) -> None:
    map_floats(state, instr, floats.in_class)


@executes("frexp.exp")
def _exponent(state: AnyState, instr: Instr) -> None:
    map_floats(state, instr, lambda a: state.floats.frexp(a)[1])


@executes("G_FPEXT G_FPTRUNC")
def _resize(state: AnyState, instr: Instr) -> None:
    def converted(a: Bits) -> Bits:
        nearest = result = state.floats.convert(a, element_bits(instr))
        if instr.flags & flags.AFN and a.bits == 4 * result.bits:  # it may be rounded twice
            result = state.floats.arithmetic.near(result, 1)
        return _promised(state, instr, result, a, nearest)

    map_floats(state, instr, converted)


@executes("G_AMDGPU_CVT_PK_BF16_F32")
def _to_bfloats(state: AnyState, instr: Instr) -> None:
    map_floats(state, instr, lambda *pair: join([hardware_rounded(state.floats, x) for x in pair]))


def _on_bfloats(compute: Callable[..., Bits], state: AnyState, instr: Instr) -> None:
    map_elements(state, instr, partial(compute, state.floats))


for _mnemonic, (_compute, _count) in BFLOAT_OPERATIONS.items():
    register(f"G_AMDGPU_{'PK_' * (_count > 1)}{_mnemonic}_BF16", partial(_on_bfloats, _compute))


@executes("G_INTRINSIC_FPTRUNC_ROUND")
def _narrow_in_direction(state: AnyState, instr: Instr) -> None:
    direction = (rounding.TOWARDS_ZERO, rounding.NEAREST, rounding.UP, rounding.DOWN)[instr.uses[1]]
    map_floats(state, instr, lambda a, _: state.floats.convert(a, element_bits(instr), direction))


@executes("G_SITOFP G_UITOFP")
def _from_integer(state: AnyState, instr: Instr) -> None:
    def converted(a: Bits) -> Bits:
        signed = instr.opcode is generic.G_SITOFP
        result = state.floats.arithmetic.from_integer(a, element_bits(instr), signed=signed)
        return state.domain.assume(result, a.sign) if instr.flags & flags.NNEG else result

    map_floats(state, instr, converted)


def _to_integer(rounding: str | None, *, signed: bool, saturates: bool = False) -> Handler:
    def execute(state: AnyState, instr: Instr) -> None:
        def converted(a: Bits) -> Bits:
            unit, bits = state.floats, element_bits(instr)
            whole = unit.compute(rounding, a) if rounding else a
            result, misfits = unit.arithmetic.to_integer(whole, bits, signed=signed)
            return result if saturates else state.domain.poison(result, misfits)

        map_floats(state, instr, converted)

    return execute


register("G_FPTOSI", _to_integer(None, signed=True))
register("G_FPTOUI", _to_integer(None, signed=False))
register("G_FPTOSI_SAT", _to_integer(None, signed=True, saturates=True))
register("G_FPTOUI_SAT", _to_integer(None, signed=False, saturates=True))
register("G_LROUND G_LLROUND", _to_integer("round", signed=True))
register("G_INTRINSIC_LRINT G_INTRINSIC_LLRINT", _to_integer("roundeven", signed=True))


def _reduction(name: str, *, any_order: bool = False) -> Handler:
    def execute(state: AnyState, instr: Instr) -> None:
        parts = [part for operand in instr.uses for part in state.elements(operand)]
        combine, arithmetic = partial(state.floats.compute, name), state.floats.arithmetic
        total = reduce(combine, parts)
        if any_order and arithmetic.lenient:
            # In any order, each step errs by at most half a unit of the total of the magnitudes.
            total = arithmetic.near(total, 2 * len(parts), reduce(combine, map(magnitude, parts)))
        state.write(instr.defs[0], total)

    return execute


for _stem, _name in ("ADD", "add"), ("MUL", "multiply"):
    register(f"G_VECREDUCE_F{_stem}", _reduction(_name, any_order=True))
    register(f"G_VECREDUCE_SEQ_F{_stem}", _reduction(_name))
for _name in "minimum", "maximum":
    register(f"G_VECREDUCE_F{_name[:3].upper()}", _reduction(f"{_name}_number"))
    register(f"G_VECREDUCE_F{_name.upper()}", _reduction(_name))
