"""Operations of which only the operands are known, from LLVM: no manual describes their results.

An intrinsic and its instruction give the same hash of the same operands. See `opaque`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import cast

from amdgpu_isel.interpret.instructions.opaque import hashed
from amdgpu_isel.interpret.instructions.registry import WAVE, Handler, register
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.semantics import PURE
from amdgpu_isel.semantics.domain import V, join
from amdgpu_isel.semantics.operands import (
    DST_OP_SEL,
    NEG,
    NEG_HI,
    OP_SEL,
    OP_SEL_HI,
    Uses,
    modified,
    named_uses,
)
from amdgpu_isel.semantics.state import State

_FORMS = "e32 e64 t16 fake16 gfx1250 w32 twoaddr threeaddr f4 f6 f8"
_EIGHT_BIT_FLOATS = ("fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8")
_FLAGS = ("clamp", "matrix_a_reuse", "matrix_b_reuse", "negates0", "negates1")


# An operation's operands are those of its intrinsic, by the instruction's names for them, and each
# with its width. One without a width is as wide as its register.


def _arithmetic() -> Iterator[tuple[str, str]]:
    for bound, sign in product(("max", "min"), "iu"):
        yield f"add.{bound}.{sign}32", "src0:32 src1:32 src2:32 clamp"
        yield f"pk.add.{bound}.{sign}16", "pair0:32 pair1:32 pair2:32 clamp"
    yield from ((f"sat.pk4.{sign}4.{sign}8", "src0:32") for sign in "iu")
    for bits, first, second in (4, 32, 32), (6, 32, 64), (8, 64, 64):
        yield f"perm.pk16.b{bits}.u4", f"src0:{first} src1:{second} src2:64"
    for name in "bcast", "up", "down", "xor":
        yield f"permlane.{name}", "src0:32 src1:32 src2:32"
    yield "permlane.idx.gen", "src0:32 src1:32"


def _conversions() -> Iterator[tuple[str, str]]:
    for tiny in "fp8", "bf8":
        yield f"cvt.sr.{tiny}.f16", "src0:16 src1:32 vdst_in:32 byte_sel:2"
    for wide in "f16", "bf16":
        yield f"cvt.sr.pk.{wide}.f32", "src0:32 src1:32 src2:32"
    shapes = (8, "fp4"), (8, "fp8"), (8, "bf8"), (16, "fp6"), (16, "bf6")
    for (count, tiny), wide in product(shapes, ("f32", "f16", "bf16")):
        yield f"cvt.scale.pk{count}.{wide}.{tiny}", "src0 src1:32 scale_sel:4"
        yield f"cvt.scalef32.sr.pk{count}.{tiny}.{wide}", "src0 src1:32 src2:32"


def _matrices() -> Iterator[tuple[str, str]]:
    reuse, factors = "matrix_a_reuse matrix_b_reuse", "negates0 src0 negates1 src1"
    addend = "src2_modifiers:2 addend"
    yield "wmma.bf16f32.16x16x32.bf16", f"{factors} {addend}:256 {reuse}"
    for prefix, bits in ("", 0), ("scale.", 32), ("scale16.", 64):
        scales = (
            f"matrix_{x}_scale:8 matrix_{x}_scale_fmt:8 scale_src{n}:{bits}"
            for n, x in enumerate("ab")
        )
        rest = f"{' '.join(scales)} {reuse}" if bits else ""
        mixed = "matrix_a_fmt:8 src0 matrix_b_fmt:8 src1"
        yield f"wmma.{prefix}f32.16x16x128.f8f6f4", f"{mixed} {addend}:256 {rest}"
        yield f"wmma.{prefix}f32.32x16x128.f4", f"src0 src1 {addend}:512 {rest}"
    for kinds in "f32.f16", "f32.bf16", "f16.f16", "bf16.bf16", "bf16f32.bf16":
        yield f"swmmac.{kinds.replace('.', '.16x16x64.')}", f"{factors} src_tied index:16 {reuse}"
    for result, kinds in product(("f32", "f16"), _EIGHT_BIT_FLOATS):
        yield f"swmmac.{result}.16x16x128.{kinds}", f"src0 src1 src_tied index:32 {reuse}"
    yield "swmmac.i32.16x16x128.iu8", f"{factors} src_tied index:32 {reuse} clamp"


_MATRICES = dict(_matrices())


def is_only_compared(product: str) -> bool:
    """For the name of an intrinsic or an instruction, in lower case."""
    return product.removeprefix("v_").replace("_", ".").startswith(tuple(_MATRICES))


def _logical_uses(state: State[V], instr: Instr, name: str) -> Uses:
    """An instruction's operands, with what its modifiers stand for."""
    uses = named_uses(state.subtarget, instr)
    modifiers = [uses.get(f"src{at}_modifiers", 0) for at in range(3)]
    if name in _MATRICES:
        whole = NEG if name.endswith("iu8") else NEG | NEG_HI
        negations = [each & (NEG | NEG_HI) for each in modifiers[:2]]
        uses |= {f"negates{at}": int(each == whole) for at, each in enumerate(negations)}
        if "index_key" in uses:  # it chooses a half of the index
            index = state.source(uses["src2"], state.bits(uses["src2"]))
            uses["index"] = index.split(index.bits // 2)[uses["index_key"] & 1]
        return uses | {"addend": uses["src2"], "others": int(not set(negations) <= {0, whole})}
    for at, each in enumerate(modifiers):
        if f"src{at}" not in uses or not (each or name.startswith("pk.")):
            continue
        value = state.source(uses[f"src{at}"], 32)
        if name.startswith("pk."):
            halves = [value.field(16 * bool(each & bit), 16) for bit in (OP_SEL, OP_SEL_HI)]
            uses[f"pair{at}"] = join(halves)
        else:
            is_half = at == 0 and name.endswith(".f16")
            value = value.field(16 * bool(each & OP_SEL), 16) if is_half else value
            uses[f"src{at}"] = modified(value, each)
    return uses | {"high": int(bool(modifiers[0] & DST_OP_SEL)), "others": uses.get("omod", 0)}


def _value(state: State[V], uses: Uses, word: str) -> V:
    name, _, width = word.partition(":")
    operand = uses.get(name, 0)
    if name in _FLAGS:
        return state.constant(32, int(bool(operand)))
    if name == "addend" and type(operand) is int:  # an inline constant fills every element
        return join([state.source(operand, 32)] * (int(width) // 32))
    bits = int(width or state.bits(operand))
    return state.source(operand, bits).zext(max(bits, 32))


def _decoded(name: str, operands: str, state: State[V], instr: Instr) -> list[V]:
    words = operands.split()
    if instr.opcode.is_intrinsic:
        uses = dict(zip((word.partition(":")[0] for word in words), instr.uses, strict=True))
    else:
        uses = _logical_uses(state, instr, name)
    return [_value(state, uses, word) for word in (*words, "others:32")]


def _compare(name: str, operands: str, bits: int, wave: Wave, instr: Instr) -> None:
    """`bits` is the width of the result, if that is less than its register's."""
    values = _decoded(name, operands, wave, instr)
    wave.write(instr.defs[0], hashed(wave, name, values, bits or wave.bits(instr.defs[0])))


def compared_operands(state: State[V], instr: Instr) -> tuple[str, list[V]] | None:
    """The name and the operands of such an operation."""
    handler = WAVE.get(instr.opcode.name)
    if isinstance(handler, partial) and handler.func is _unless_clamped:
        handler = handler.args[0] if named_uses(state.subtarget, instr).get("clamp") else None
    if not isinstance(handler, partial) or handler.func is not _compare:
        return None
    name, operands, _ = handler.args
    return name, _decoded(name, operands, state, instr)


for _name, _operands in (*_arithmetic(), *_conversions(), *_MATRICES.items()):
    _stem = f"V_{_name.upper().replace('.', '_')}" + "_B32" * _name.startswith("permlane")
    _bits = 16 * _name.startswith("sat.")
    register(f"{_name} {_stem}", partial(_compare, _name, _operands, _bits), _FORMS)


def _unless_clamped(compared: Handler, wave: Wave, instr: Instr) -> None:
    """The clamp bit chooses the format E5M3."""
    modelled = cast(Handler, PURE.get(instr.opcode.name))
    (compared if named_uses(wave.subtarget, instr).get("clamp") else modelled)(wave, instr)


for _name, _operands in (
    ("cvt.f32.fp8", "src0:32 byte_sel:2"),
    ("cvt.pk.fp8.f32", "src0:32 src1:32 vdst_in:32 high:1"),
    ("cvt.sr.fp8.f32", "src0:32 src1:32 vdst_in:32 byte_sel:2"),
):
    _handler = partial(_compare, f"{_name}.e5m3", _operands, 0)
    register(f"{_name}.e5m3", _handler)
    _stem = f"V_{_name.upper().replace('.', '_')}_gfx1250"
    register(_stem, partial(_unless_clamped, _handler), _FORMS)
