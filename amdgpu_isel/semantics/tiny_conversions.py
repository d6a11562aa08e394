"""The instructions and intrinsics that convert, scale and multiply floats of 8, 6 and 4 bits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from itertools import product
from typing import NamedTuple

from amdgpu_isel.mir import Instr
from amdgpu_isel.semantics.domain import Bits, UnsupportedError, join, select
from amdgpu_isel.semantics.floats import biased_exponent, default_nan, float_format, is_finite
from amdgpu_isel.semantics.operands import DST_OP_SEL, OP_SEL, Uses, modified, named_uses
from amdgpu_isel.semantics.registry import AnyState, executes, register
from amdgpu_isel.semantics.tiny_floats import decode, encode, tiny_format

_SDWA_WORDS = 4  # SDWA numbers the four bytes of a register, and then its two words
_PRNG_TAPS = 197


class Conversion(NamedTuple):
    """`length` elements from one format to another. `operands` names those of the intrinsic.

    `a` and `b` hold the elements, in part `from` of their register. The results replace part `to`
    of `old`. An instruction has the same registers in the same order, but `old` last.
    """

    to: str
    origin: str
    length: int
    operands: str


def _bits(kind: str) -> int:
    return int(kind.lstrip("bfp"))


def _conversions() -> Iterator[tuple[str, Conversion]]:
    for wide in "f16", "bf16":
        yield f"sr.{wide}.f32", Conversion(wide, "f32", 1, "old a seed to")
    for tiny in "fp8", "bf8":
        yield f"f32.{tiny}", Conversion("f32", tiny, 1, "a from")
        yield f"pk.f32.{tiny}", Conversion("f32", tiny, 2, "a from")
        yield f"pk.{tiny}.f32", Conversion(tiny, "f32", 2, "a b old to")
        yield f"sr.{tiny}.f32", Conversion(tiny, "f32", 1, "a seed old to")
        yield f"f16.{tiny}", Conversion("f16", tiny, 1, "a from")
        yield f"pk.f16.{tiny}", Conversion("f16", tiny, 2, "a")
        yield f"pk.{tiny}.f16", Conversion(tiny, "f16", 2, "a")
        yield f"scalef32.f32.{tiny}", Conversion("f32", tiny, 1, "a scale from")
        yield f"scalef32.f16.{tiny}", Conversion("f16", tiny, 1, "old a scale from to")
    for wide in "f32", "f16", "bf16":
        pair = "a b" if wide == "f32" else "a"
        for tiny in "fp8", "bf8", "fp4":
            yield f"scalef32.pk.{wide}.{tiny}", Conversion(wide, tiny, 2, "a scale from")
            yield f"scalef32.pk.{tiny}.{wide}", Conversion(tiny, wide, 2, f"old {pair} scale to")
            name, count = ("sr.pk", 2) if tiny == "fp4" else ("sr", 1)
            stochastic = Conversion(tiny, wide, count, "old a seed scale to")
            yield f"scalef32.{name}.{tiny}.{wide}", stochastic
            yield f"scalef32.pk8.{tiny}.{wide}", Conversion(tiny, wide, 8, "a scale")
        for tiny in "fp6", "bf6":
            yield f"scalef32.pk16.{tiny}.{wide}", Conversion(tiny, wide, 16, "a scale")
            name = "2xpk16" if wide == "f32" else "pk32"
            yield f"scalef32.pk32.{wide}.{tiny}", Conversion(wide, tiny, 32, "a scale")
            yield f"scalef32.{name}.{tiny}.{wide}", Conversion(tiny, wide, 32, f"{pair} scale")
            yield f"scalef32.sr.pk32.{tiny}.{wide}", Conversion(tiny, wide, 32, "a seed scale")


def next_random(seed: Bits) -> Bits:
    return seed << 1 ^ seed.sign.sext(32) & _PRNG_TAPS


def as_single(state: AnyState, kind: str, value: Bits) -> Bits:
    arithmetic = state.floats.arithmetic
    if kind in ("f16", "f32"):
        return arithmetic.convert(value, 32)
    return decode(arithmetic, tiny_format(kind, state.subtarget), value)


def _convert(state: AnyState, how: Conversion, given: dict[str, Bits]) -> Bits:
    """Only the exponent of a scale counts. It multiplies a tiny float, and divides a wide one."""
    arithmetic, seed, results = state.floats.arithmetic, given.get("seed"), []
    columns = [given[name].split(_bits(how.origin)) for name in "ab" if name in given]
    for element in (element for row in zip(*columns, strict=True) for element in row):
        real = arithmetic.convert(as_single(state, how.origin, element), 64)
        if (scale := given.get("scale")) is not None:
            power = biased_exponent(scale) - float_format(32).bias
            real = arithmetic.scale(real, power if _bits(how.origin) < 16 else -power)
            real = select(is_finite(scale), real, default_nan(real))
        if how.to in ("f16", "f32") and seed is None:
            results.append(arithmetic.convert(real, _bits(how.to)))
        else:
            results.append(encode(arithmetic, tiny_format(how.to, state.subtarget), real, seed))
        seed = None if seed is None else next_random(seed)
    return join(results)


def _execute(state: AnyState, instr: Instr, how: Conversion, uses: Uses) -> None:
    size = how.length * _bits(how.origin) // (1 + ("b" in uses))
    given: dict[str, Bits] = {}
    for name in ("a", "b", "seed", "scale"):
        if name in uses:
            bits = size if name in "ab" else 32
            start = uses.get("from", 0) * bits % 32 if bits < 32 else 0
            value = state.source(uses[name], max(bits, 32)).field(start, bits)
            given[name] = modified(value, uses.get(f"{name}_modifiers", 0))
    result = _convert(state, how, given)
    if "old" in uses and state.bits(instr.defs[0]) > result.bits:
        result = state.source(uses["old"], 32).with_field(uses["to"] * result.bits % 32, result)
    state.write(instr.defs[0], result)


def _intrinsic(how: Conversion, state: AnyState, instr: Instr) -> None:
    _execute(state, instr, how, dict(zip(how.operands.split(), instr.uses, strict=True)))


def _instruction(how: Conversion, state: AnyState, instr: Instr) -> None:
    """The low bits of op_sel choose a part of the source, and the high ones of the result."""
    uses, names = named_uses(state.subtarget, instr), how.operands.split()
    if uses.get("clamp") or uses.get("omod"):
        raise UnsupportedError("its output modifiers are not modelled")
    modifiers = [uses.get(f"src{at}_modifiers", 0) for at in range(3)]
    op_sel = [bool(each & OP_SEL) for each in modifiers] + [bool(modifiers[0] & DST_OP_SEL)]
    operands: Uses = {}
    for at, name in enumerate(name for name in names if name not in ("old", "from", "to")):
        operands |= {name: uses[f"src{at}"], f"{name}_modifiers": modifiers[at]}
    if "old" in names:
        operands["old"] = uses.get("vdst_in", uses.get("src2"))
        is_byte = how.length * _bits(how.to) == 8
        operands["to"] = uses.get("byte_sel", op_sel[2] + 2 * op_sel[3] if is_byte else op_sel[3])
    if "src0_sel" in uses:
        operands["from"] = uses["src0_sel"] % _SDWA_WORDS if uses["src0_sel"] < 6 else 0
    elif "from" in names:
        operands["from"] = uses.get("byte_sel", op_sel[0] + 2 * op_sel[1])
    else:
        operands["from"] = int(op_sel[0])
    _execute(state, instr, how, operands)


for _name, _how in _conversions():
    register(f"cvt.{_name}", partial(_intrinsic, _how))
    _stem = f"V_CVT_{_name.upper().replace('.', '_')}"
    register(_stem, partial(_instruction, _how), "OP SEL e32 e64 sdwa t16 fake16 gfx12 gfx1250")


@executes("prng.b32 V_PRNG_B32", "e32 e64")
def _random(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], next_random(state.source(instr.uses[0], 32)))


def _dot(kinds: tuple[str, str], state: AnyState, instr: Instr) -> None:
    if instr.opcode.is_intrinsic:
        uses = dict(zip(("src0", "src1", "src2"), instr.uses, strict=True))
    else:
        uses = named_uses(state.subtarget, instr)
    a, b = (
        [as_single(state, kind, byte) for byte in state.source(uses[name], 32).split(8)]
        for kind, name in zip(kinds, ("src0", "src1"), strict=True)
    )
    addend = modified(state.source(uses["src2"], 32), uses.get("src2_modifiers", 0))
    fma, pairs = partial(state.floats.arithmetic.compute, "fma"), zip(a, b, strict=True)
    state.write(instr.defs[0], reduce(lambda total, pair: fma(*pair, total), pairs, addend))


for _a, _b in product(("fp8", "bf8"), repeat=2):
    register(f"dot4.f32.{_a}.{_b} V_DOT4_F32_{_a.upper()}_{_b.upper()}", partial(_dot, (_a, _b)))
