"""Replaces operations with calls to the C library or the compiler's runtime, named by type."""

from __future__ import annotations

from amdgpu_isel.legalize.actions.tables import libcalls
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import Type, s32

# The runtime spells a type as GCC's machine mode; the C library, as a suffix.
_INTEGER_MODES = {32: "si", 64: "di", 128: "ti"}
_FLOAT_MODES = {16: "hf", 32: "sf", 64: "df", 80: "xf", 128: "tf"}
_C_SUFFIXES = {32: "f", 64: "", 80: "l", 128: "l"}

# For each opcode: its routine, and how to spell the result's type and the first source's.
_Spellings = tuple[dict[int, str], ...]
_INTEGER: _Spellings = (_INTEGER_MODES, _INTEGER_MODES)
_FLOAT: _Spellings = (_FLOAT_MODES, _FLOAT_MODES)
_RUNTIME_ROUTINES = {
    op.G_MUL: ("__mul{source}3", _INTEGER),
    op.G_SDIV: ("__div{source}3", _INTEGER),
    op.G_UDIV: ("__udiv{source}3", _INTEGER),
    op.G_SREM: ("__mod{source}3", _INTEGER),
    op.G_UREM: ("__umod{source}3", _INTEGER),
    op.G_FADD: ("__add{source}3", _FLOAT),
    op.G_FSUB: ("__sub{source}3", _FLOAT),
    op.G_FMUL: ("__mul{source}3", _FLOAT),
    op.G_FDIV: ("__div{source}3", _FLOAT),
    op.G_FPOWI: ("__powi{source}2", _FLOAT),
    op.G_FPEXT: ("__extend{source}{result}2", _FLOAT),
    op.G_FPTRUNC: ("__trunc{source}{result}2", _FLOAT),
    op.G_FPTOSI: ("__fix{source}{result}", (_INTEGER_MODES, _FLOAT_MODES)),
    op.G_FPTOUI: ("__fixuns{source}{result}", (_INTEGER_MODES, _FLOAT_MODES)),
    op.G_SITOFP: ("__float{source}{result}", (_FLOAT_MODES, _INTEGER_MODES)),
    op.G_UITOFP: ("__floatun{source}{result}", (_FLOAT_MODES, _INTEGER_MODES)),
}
_BIT_COUNTS = {op.G_CTLZ: "clz", op.G_CTLZ_ZERO_UNDEF: "clz", op.G_CTPOP: "popcount"}
_C_ROUTINES = {
    op.G_FREM: "fmod",
    op.G_FMA: "fma",
    op.G_FPOW: "pow",
    op.G_FSQRT: "sqrt",
    op.G_FLDEXP: "ldexp",
    op.G_FMINNUM: "fmin",
    op.G_FMAXNUM: "fmax",
    op.G_FMINIMUMNUM: "fminimum_num",
    op.G_FMAXIMUMNUM: "fmaximum_num",
    op.G_FEXP: "exp",
    op.G_FEXP2: "exp2",
    op.G_FEXP10: "exp10",
    op.G_FLOG: "log",
    op.G_FLOG2: "log2",
    op.G_FLOG10: "log10",
    op.G_FSIN: "sin",
    op.G_FCOS: "cos",
    op.G_FTAN: "tan",
    op.G_FASIN: "asin",
    op.G_FACOS: "acos",
    op.G_FATAN: "atan",
    op.G_FATAN2: "atan2",
    op.G_FSINH: "sinh",
    op.G_FCOSH: "cosh",
    op.G_FTANH: "tanh",
    op.G_FCEIL: "ceil",
    op.G_FFLOOR: "floor",
    op.G_FRINT: "rint",
    op.G_FNEARBYINT: "nearbyint",
    op.G_INTRINSIC_TRUNC: "trunc",
    op.G_INTRINSIC_ROUND: "round",
    op.G_INTRINSIC_ROUNDEVEN: "roundeven",
}


def _spell(ty: Type, spellings: dict[int, str]) -> str:
    require(ty.is_scalar and ty.bits in spellings, f"no library routine works on {ty}")
    return spellings[ty.bits]


def _call(b: ActionBuilder, name: str, instr: Instr) -> None:
    takes_int = instr.opcode in (op.G_FPOWI, op.G_FLDEXP)
    require(not takes_int or instr.uses[1].type is s32, f"the exponent of {name} is an s32")
    b.call_routine(name, instr.defs[0], instr.uses)


@libcalls(*_RUNTIME_ROUTINES)
def _call_runtime(b: ActionBuilder, instr: Instr) -> None:
    template, (results, sources) = _RUNTIME_ROUTINES[instr.opcode]
    result, source = _spell(instr.defs[0].type, results), _spell(instr.uses[0].type, sources)
    _call(b, template.format(result=result, source=source), instr)


@libcalls(*_C_ROUTINES)
def _call_c_library(b: ActionBuilder, instr: Instr) -> None:
    _call(b, _C_ROUTINES[instr.opcode] + _spell(instr.defs[0].type, _C_SUFFIXES), instr)


@libcalls(*_BIT_COUNTS)
def _call_bit_count(b: ActionBuilder, instr: Instr) -> None:
    """These routines return an `int`, and the leading zeros of zero are undefined."""
    source = instr.uses[0]
    name = f"__{_BIT_COUNTS[instr.opcode]}{_spell(source.type, _INTEGER_MODES)}2"
    count = b.function.new_register(s32)
    b.call_routine(name, count, [source])
    if instr.opcode is op.G_CTLZ:
        is_zero = b.icmp("eq", source, b.constant(source.type, 0))
        count = b.select(is_zero, b.constant(s32, source.type.bits), count)
    b.resize(op.G_ZEXT, instr.defs[0], count)
