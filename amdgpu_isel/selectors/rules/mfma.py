"""CDNA's matrix instructions: MFMA, its scaled form, and the sparse SMFMAC."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import AGPR, VGPR
from amdgpu_isel.selectors.modifiers import OP_SEL, OP_SEL_HI
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, index, cbsz, abid, blgp = variables("a b c index cbsz abid blgp")


def _eight_bit_floats(*shapes: str) -> str:
    pairs = ("fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8")
    return " ".join(f"f32.{shape}.{pair}" for shape in shapes for pair in pairs)


# Intrinsics, less `mfma.`, with the feature that brings them and the one that takes them away.
_DENSE = (
    ("f32.4x4x1f32 f32.16x16x1f32 f32.16x16x4f32 f32.32x32x1f32 f32.32x32x2f32", "mai-insts", ()),
    ("f32.4x4x4f16 f32.16x16x4f16 f32.16x16x16f16 f32.32x32x4f16 f32.32x32x8f16", "mai-insts", ()),
    ("i32.4x4x4i8 i32.16x16x4i8 i32.32x32x4i8", "mai-insts", ()),
    ("i32.16x16x16i8 i32.32x32x8i8 f32.4x4x2bf16 f32.16x16x2bf16", "mai-insts", "gfx940-insts"),
    ("f32.16x16x8bf16 f32.32x32x2bf16 f32.32x32x4bf16", "mai-insts", "gfx940-insts"),
    ("f32.4x4x4bf16.1k f32.16x16x4bf16.1k f32.16x16x16bf16.1k", "gfx90a-insts", ()),
    ("f32.32x32x4bf16.1k f32.32x32x8bf16.1k f64.4x4x4f64 f64.16x16x4f64", "gfx90a-insts", ()),
    ("i32.16x16x32.i8 i32.32x32x16.i8", "gfx940-insts", ()),
    ("f32.16x16x8.xf32 f32.32x32x4.xf32", "xf32-insts", ()),
    (_eight_bit_floats("16x16x32", "32x32x16"), "fp8-insts", ()),
    ("f32.16x16x32.f16 f32.32x32x16.f16 f32.16x16x32.bf16 f32.32x32x16.bf16", "gfx950-insts", ()),
    ("i32.16x16x64.i8 i32.32x32x32.i8", "gfx950-insts", ()),
)
_SPARSE = (
    ("f32.16x16x32.f16 f32.32x32x16.f16 f32.16x16x32.bf16 f32.32x32x16.bf16", "gfx940-insts"),
    ("i32.16x16x64.i8 i32.32x32x32.i8", "gfx940-insts"),
    (_eight_bit_floats("16x16x64", "32x32x32"), "fp8-insts"),
    ("f32.16x16x64.f16 f32.32x32x32.f16 f32.16x16x64.bf16 f32.32x32x32.bf16", "gfx950-insts"),
    ("i32.16x16x128.i8 i32.32x32x64.i8", "gfx950-insts"),
    (_eight_bit_floats("16x16x128", "32x32x64"), "gfx950-insts"),
)
_IRREGULAR_NAMES = {
    "mfma.i32.16x16x32.i8": "V_MFMA_I32_16X16X32I8",
    "mfma.i32.32x32x16.i8": "V_MFMA_I32_32X32X16I8",
    "mfma.f32.16x16x8.xf32": "V_MFMA_F32_16X16X8XF32",
    "mfma.f32.32x32x4.xf32": "V_MFMA_F32_32X32X4XF32",
}


def _spelled(name: str) -> str:
    return name.upper().replace(".", "_")


def _accumulating(stem: str, result: VReg) -> str:
    """The form for a result's bank. One of over four registers overwrites its accumulator."""
    in_place = "_mac" if result.type.bits > 128 else ""
    return f"{stem}{in_place}{'_vgprcd' if result.bank == VGPR else ''}_e64"


def multiply_accumulate(selector: Selector, instr: Instr) -> None:
    name = instr.opcode.name.removeprefix("llvm.amdgcn.")
    stem = _IRREGULAR_NAMES.get(name) or f"V_{_spelled(name)}"
    selector.replace(_accumulating(stem, instr.defs[0]), *instr.uses)


def has_accumulator_bank(selector: Selector, instr: Instr) -> bool:
    bank = instr.defs[0].bank
    return bool(bank == AGPR or (bank == VGPR and selector.has("vgpr-accumulators")))


for names, needs, unless in _DENSE:
    products = [amdgcn(f"mfma.{name}")(a, b, c, cbsz, abid, blgp) for name in names.split()]
    rule(products, multiply_accumulate, needs=needs, unless=unless, when=has_accumulator_bank)

for names, needs in _SPARSE:
    for name in names.split():
        rule(
            amdgcn(f"smfmac.{name}")(a, b, c, index, cbsz, abid),
            M[f"V_SMFMAC_{_spelled(name)}_e64"](a, b, index, cbsz, abid, c),
            needs=needs,
        )

# Scaled products take 8-, 6- or 4-bit floats, and one byte of each scale register.

_FORMAT_BY_BITS = {256: "f8", 192: "f6", 128: "f4"}


def operand_formats(_: Selector, instr: Instr, a: VReg, b: VReg) -> str | None:
    first, second = (_FORMAT_BY_BITS.get(source.type.bits) for source in (a, b))
    return f"{first}_{second}" if first and second else None


def _byte_select(byte: int) -> int:
    return (OP_SEL if byte & 1 else 0) | (OP_SEL_HI if byte & 2 else 0)


a_byte, a_scale, b_byte, b_scale = variables("a_byte a_scale b_byte b_scale")
scaled = [
    amdgcn(f"mfma.scale.f32.{shape}.f8f6f4")(a, b, c, cbsz, blgp, a_byte, a_scale, b_byte, b_scale)
    for shape in ("16x16x128", "32x32x64")
]


@rule(scaled, needs="gfx950-insts", when=(has_accumulator_bank, operand_formats))
def scaled_multiply_accumulate(selector: Selector, instr: Instr, operand_formats: str) -> None:
    *sources, a_byte, a_scale, b_byte, b_scale = instr.uses
    shape = _spelled(instr.opcode.name.removeprefix("llvm.amdgcn.mfma.scale."))
    if constant_of(a_scale) == 0 and constant_of(b_scale) == 0:
        selector.replace(
            _accumulating(f"V_MFMA_{shape}_{operand_formats}", instr.defs[0]), *sources
        )
    else:
        selector.replace(
            _accumulating(f"V_MFMA_SCALE_{shape}_{operand_formats}", instr.defs[0]),
            *sources,
            a_scale,
            b_scale,
            src0_modifiers=_byte_select(a_byte),
            src1_modifiers=_byte_select(b_byte),
        )
