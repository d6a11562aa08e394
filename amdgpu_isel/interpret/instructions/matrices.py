"""The matrix instructions and their intrinsics: MFMA, SMFMAC, WMMA and SWMMAC."""

from __future__ import annotations

import re
from functools import partial

import numpy as np
from attrs import define, frozen

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.compared import is_only_compared
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER
from amdgpu_isel.interpret.matrix_arithmetic import (
    float_product,
    integer_product,
    moved,
    stacked,
    unstacked,
)
from amdgpu_isel.interpret.matrix_layouts import LAYOUTS, Layout, Shape, places
from amdgpu_isel.interpret.values import Array, Value, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.intrinsics import intrinsic_rows
from amdgpu_isel.semantics import integers
from amdgpu_isel.semantics.domain import join, select
from amdgpu_isel.semantics.floats import default_nan, negate
from amdgpu_isel.semantics.operands import ABS, NEG, NEG_HI, OP_SEL, Uses, modified, named_uses
from amdgpu_isel.semantics.tiny_floats import decode, encode, tiny_format
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_names

_MNEMONIC = re.compile(
    r"(?:v_)?(mfma|smfmac|wmma|swmmac)[._](?:scale[._])?(b?[fi]\d+)[._](\d+)x\3x(\d+)[._]?"
    r"(f8f6f4|[a-z]+\d+)(?:[._]([fb][pf]8))?(?:[._]1k)?([._]tied)?"
)
_FORMS = "mac vgprcd e64 f4 f6 f8 w32 w64 twoaddr threeaddr"
_SELECTABLE_FORMATS = ("fp8", "bf8", "fp6", "bf6", "fp4")  # by the number in `cbsz` or `blgp`
_SCALED_RUN = 32  # the elements that share a scale
_SCALE_BIAS, _SCALE_NAN = 127, 255
_XF32_DROPPED_BITS = 13


@frozen
class _Product:
    """What a mnemonic says. `a` and `b` are the formats of the factors."""

    family: str
    result: str
    side: int
    depth: int
    a: str
    b: str
    keeps_other_half: bool

    @property
    def is_sparse(self) -> bool:
        return self.family in ("smfmac", "swmmac")

    @property
    def is_integer(self) -> bool:
        return self.result == "i32"


@define
class _Factor:
    """A or B. `modifiers` are those of a packed source; for integers, NEG means signed."""

    operand: Operand
    kind: str
    modifiers: int
    lanes: Array | None = None  # the lane that each lane reads instead of its own
    scale: Value | None = None


def _bits(kind: str) -> int:
    return int(kind.lstrip("bfpiux"))


def _operands(subtarget: Subtarget, instr: Instr, product: _Product) -> Uses:
    """By the names that the instruction table gives them, which an intrinsic's get too."""
    if not instr.opcode.is_intrinsic:
        uses = named_uses(subtarget, instr)
        if product.family == "swmmac":
            uses["src2"], uses["idx"] = uses["src_tied"], uses["src2"]
        for side in "01" if product.a == "f8f6f4" else ():
            uses[f"byte{side}"] = uses.pop(f"src{side}_modifiers", 0) // OP_SEL & 3
        return uses
    if product.a == "f8f6f4":
        names = "src0 src1 src2 cbsz blgp byte0 scale_src0 byte1 scale_src1"
    elif product.family in ("mfma", "smfmac"):
        names = "src0 src1 src2 " + ("idx cbsz abid" if product.is_sparse else "cbsz abid blgp")
    elif subtarget.has("wmma-deep"):
        return _deep_operands(instr, product)
    elif product.is_integer:
        names = f"src0_modifiers src0 src1_modifiers src1 src2 {'idx' * product.is_sparse} clamp"
    else:
        names = "src0 src1 src2 " + ("idx" if product.is_sparse else "high")
    return dict(zip(names.split(), instr.uses, strict=False))


def _deep_operands(instr: Instr, product: _Product) -> Uses:
    if product.is_integer:
        names = "src0_modifiers src0 src1_modifiers src1 src2 _ _ clamp"
    elif _bits(product.a) == 8:
        names = "src0 src1 src2_modifiers src2"
    else:
        names = "src0_modifiers src0 src1_modifiers src1 src2_modifiers src2"
    uses = dict(zip(names.split(), instr.uses, strict=False))
    for name in uses.keys() & {"src0_modifiers", "src1_modifiers"}:
        uses[name] = (NEG | NEG_HI) * bool(uses[name])
    return uses | {"src2_modifiers": uses.get("src2_modifiers", 0) & (NEG | ABS)}


def _b_lanes(lane: Array, pattern: int) -> Array:
    """BLGP: one half or one quarter of the wave serves all of it, or it turns by a quarter."""
    if pattern >= 4:
        return np.asarray(lane % 16 + 16 * (pattern - 4))
    return np.asarray((lane, lane % 32, lane % 32 + 32, (lane + 16) % 64)[pattern])


def _factors(wave: Wave, product: _Product, uses: Uses) -> tuple[_Factor, _Factor]:
    """CDNA's `cbsz` and `blgp` mean something else for each kind of product."""
    a = _Factor(uses["src0"], product.a, uses.get("src0_modifiers", 0))
    b = _Factor(uses["src1"], product.b, uses.get("src1_modifiers", 0))
    if product.family != "mfma":
        if product.family == "smfmac" and product.is_integer:
            a.modifiers = b.modifiers = NEG
        return a, b
    cbsz, blgp, lane = uses["cbsz"] & 7, uses["blgp"] & 7, np.arange(wave.size)
    if product.a == "f8f6f4":
        for side, (factor, number) in enumerate(((a, cbsz), (b, blgp))):
            factor.kind = _SELECTABLE_FORMATS[number]
            if f"scale_src{side}" in uses:
                factor.scale = _scale(wave, uses, side)
    elif product.a == "f64":
        if wave.subtarget.has("gfx940-insts"):
            a.modifiers, b.modifiers, uses["src2_modifiers"] = (blgp >> n & NEG for n in range(3))
    else:
        blocks = wave.bits(wave.instr.defs[0]) // 32 * wave.size // product.side**2
        sharing = (min(1 << cbsz, blocks) - 1) * product.side  # these blocks all read one's A
        a.lanes, b.lanes = (
            lane & ~sharing | uses["abid"] * product.side & sharing,
            _b_lanes(lane, blgp),
        )
        a.modifiers = b.modifiers = NEG * product.is_integer
    return a, b


def _scale(wave: Wave, uses: Uses, side: int) -> Value | None:
    """To the intrinsic, two constant zeros mean that there is no scale."""
    scales = [wave.source(uses[f"scale_src{each}"], 32) for each in (0, 1)]
    if wave.instr.opcode.is_intrinsic and all(scale.known == 0 for scale in scales):
        return None
    return scales[side].field(8 * (uses[f"byte{side}"] & 3), 8)


def _matrix(wave: Wave, elements: Value, found: Array, lanes: Array | None = None) -> Value:
    """From the axes (element, lane, trial) to a trial's and those of `found`.

    These instructions read inactive lanes too, where a register holds whatever was left in it.
    """
    if not wave.exec.all():
        elements = wave.domain.poison(elements, truth(~wave.exec))
    if lanes is not None:
        found = found - found % wave.size + lanes[found % wave.size]
    return moved(elements, lambda array: array.reshape(-1, array.shape[-1]).T[:, found])


def _real(wave: Wave, kind: str, elements: Value) -> Value:
    if kind == "xf32":
        return elements >> _XF32_DROPPED_BITS << _XF32_DROPPED_BITS
    if kind in ("f16", "f32", "f64"):
        return elements
    single = decode(wave.floats.arithmetic, tiny_format(kind, wave.subtarget), elements)
    return Value(32, single.data, single.undefined)


def _factor_matrix(wave: Wave, factor: _Factor, layout: Layout, axes: str) -> Value:
    bits, count = _bits(factor.kind), (1 << len(layout)) // wave.size
    parts = wave.source(factor.operand, count * bits).split(bits)
    if is_float := "f" in factor.kind:
        negated = [
            factor.modifiers & (NEG_HI if at % 2 and bits < 32 else NEG) for at in range(count)
        ]
        parts = [
            negate(x) if is_negated else x for x, is_negated in zip(parts, negated, strict=True)
        ]
    elements = stacked(parts, wave.exec.shape)
    if is_float:
        elements = _real(wave, factor.kind, elements)
    else:
        elements = elements.sext(32) if factor.modifiers & NEG else elements.zext(32)
    matrix = _matrix(wave, elements, places(layout, axes), factor.lanes)
    if factor.scale is None:
        return matrix
    _, outer, depth = np.indices(matrix.data.shape[1:])
    outer, depth = (outer, depth) if axes[-1] == "k" else (depth, outer)
    holders = outer + depth // _SCALED_RUN * (outer.max() + 1)
    scale = _matrix(wave, stacked([factor.scale], wave.exec.shape), holders)
    arithmetic = wave.floats.arithmetic
    scaled = arithmetic.scale(arithmetic.convert(matrix, 64), scale.zext(32) - _SCALE_BIAS)
    return select(integers.compare("ne", scale, _SCALE_NAN), scaled, default_nan(scaled))


def _paired(wave: Wave, uses: Uses, layout: Layout, b: Value) -> Value:
    """For each row of a sparse A, the rows of B that its elements multiply.

    Two neighbours stand for four columns, and each has a 2-bit index that says for which.
    """
    count = (1 << len(layout)) // wave.size
    key: Operand = uses.get("index_key", 0 if uses.get("cbsz") else uses.get("abid", 0))
    indices = wave.source(uses["idx"], 32).field(key * 2 * count % 32, 2 * count).split(2)
    index = _matrix(wave, stacked(indices, wave.exec.shape), places(layout, "bik"))
    rows = (index.data.astype(np.intp) + np.arange(index.data.shape[-1]) // 2 * 4)[..., None]
    paired = moved(b, lambda array: np.take_along_axis(array[:, :, None], rows, axis=-2))
    unknown = index.undefined_lanes
    return paired.undefined_in(None if unknown is None else unknown[..., None])


def _accumulate(wave: Wave, product: _Product, uses: Uses, a: Value, b: Value, c: Value) -> Value:
    if product.is_integer:
        total = integer_product(a, b, c)
        return integers.saturate(total, 32, signed=True) if uses.get("clamp") else total.zext(32)
    is_stepwise, lenient = product.a in ("f32", "f64"), wave.floats.arithmetic.lenient
    c = _real(wave, product.result, c)
    total = float_product(a, b, c, stepwise=is_stepwise, lenient=lenient)
    if product.result != "bf16":
        return total
    return encode(wave.floats.arithmetic, tiny_format("bf16", wave.subtarget), total)


def _multiply(product: _Product, wave: Wave, instr: Instr) -> None:
    feature = next(filter(wave.subtarget.has, LAYOUTS), None)
    uses, bits = _operands(wave.subtarget, instr, product), _bits(product.result)
    # GFX11 gives each 16-bit result a register, and uses the half that is asked for.
    slot = max(bits, 32) if feature == "wmma-replicated" else bits
    count = wave.bits(instr.defs[0]) // slot
    if feature is None or count * wave.size % product.side**2:
        raise UnsupportedError("the chip has no matrix product of this shape")
    a, b = _factors(wave, product, uses)
    shape = Shape(product.side, product.depth, count, wave.size, product.is_sparse)
    layouts = LAYOUTS[feature](shape, _bits(a.kind), _bits(b.kind), bits)

    modifiers = uses.get("src2_modifiers", 0)
    start = slot - bits if uses.get("high") or modifiers & OP_SEL else 0
    if type(uses["src2"]) is int:  # an inline constant fills every element
        slots = [wave.source(uses["src2"], slot)] * count
    else:
        slots = wave.source(uses["src2"], count * slot).split(slot)
    addends = [
        modified(each.field(start, bits), modifiers * (not product.is_integer)) for each in slots
    ]
    found = places(layouts.result, "bij")
    z = _matrix(wave, stacked(addends, wave.exec.shape), found)
    x, y = _factor_matrix(wave, a, layouts.a, "bik"), _factor_matrix(wave, b, layouts.b, "bkj")
    if product.is_sparse:  # each row is a product of its own
        x, z = (moved(matrix, lambda array: array[..., None, :]) for matrix in (x, z))
        y = _paired(wave, uses, layouts.a, y)
    total = _accumulate(wave, product, uses, x, y, z)

    order = np.argsort(found, axis=None).reshape(count, wave.size)
    results = unstacked(moved(total, lambda array: array.reshape(len(array), -1).T[order]))
    if slot > bits:
        rest = slots if product.keeps_other_half else [wave.undefined(slot)] * count
        results = [old.with_field(start, new) for old, new in zip(rest, results, strict=True)]
    wave.write(instr.defs[0], join(results))


def product_of(subtarget: Subtarget, instr: Instr) -> tuple[_Product, Uses] | None:
    """What a matrix instruction computes, and its operands."""
    handler = BY_LANE_NUMBER.get(instr.opcode.name)
    if not isinstance(handler, partial) or handler.func is not _multiply:
        return None
    return handler.args[0], _operands(subtarget, instr, handler.args[0])


def _register_all() -> None:
    intrinsics = (name.removeprefix("llvm.amdgcn.") for name in intrinsic_rows())
    found = filter(
        None, (_MNEMONIC.match(name.lower()) for name in (*intrinsics, *instruction_names()))
    )
    for match in {match[0]: match for match in found}.values():
        family, result, side, depth, a, b, tied = match.groups()
        product = _Product(family, result, int(side), int(depth), a, b or a, bool(tied))
        if family in ("wmma", "swmmac") and is_only_compared(match.string):
            continue
        name = match[0].upper() if match[0].startswith("v_") else match[0]
        BY_LANE_NUMBER.register(name, partial(_multiply, product), _FORMS)


_register_all()
