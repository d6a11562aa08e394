"""CDNA's matrix instructions: MFMA, its scaled form, and the sparse SMFMAC."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, root, variables
from amdgpu_isel.match.facts import bank_of, size
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.mir.registers import AGPR, VGPR
from amdgpu_isel.selectors.conditions import entry, only_if, spell
from amdgpu_isel.selectors.modifiers import OP_SEL, OP_SEL_HI
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, index, cbsz, abid, blgp = variables("a b c index cbsz abid blgp")


def _eight_bit_floats(*shapes: str) -> str:
    pairs = ("fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8")
    return " ".join(f"f32.{shape}.{pair}" for shape in shapes for pair in pairs)


# Intrinsics, less `mfma.` or `smfmac.`.
_DENSE = f"""
    f32.4x4x1f32 f32.16x16x1f32 f32.16x16x4f32 f32.32x32x1f32 f32.32x32x2f32
    f32.4x4x4f16 f32.16x16x4f16 f32.16x16x16f16 f32.32x32x4f16 f32.32x32x8f16
    i32.4x4x4i8 i32.16x16x4i8 i32.16x16x16i8 i32.32x32x4i8 i32.32x32x8i8
    f32.4x4x2bf16 f32.16x16x2bf16 f32.16x16x8bf16 f32.32x32x2bf16 f32.32x32x4bf16
    f32.4x4x4bf16.1k f32.16x16x4bf16.1k f32.16x16x16bf16.1k f32.32x32x4bf16.1k f32.32x32x8bf16.1k
    f64.4x4x4f64 f64.16x16x4f64 f32.16x16x8.xf32 f32.32x32x4.xf32
    i32.16x16x32.i8 i32.32x32x16.i8 i32.16x16x64.i8 i32.32x32x32.i8
    f32.16x16x32.f16 f32.32x32x16.f16 f32.16x16x32.bf16 f32.32x32x16.bf16
    {_eight_bit_floats("16x16x32", "32x32x16")}
"""
_SPARSE = f"""
    f32.16x16x32.f16 f32.32x32x16.f16 f32.16x16x32.bf16 f32.32x32x16.bf16
    f32.16x16x64.f16 f32.32x32x32.f16 f32.16x16x64.bf16 f32.32x32x32.bf16
    i32.16x16x64.i8 i32.32x32x32.i8 i32.16x16x128.i8 i32.32x32x64.i8
    {_eight_bit_floats("16x16x64", "32x32x32", "16x16x128", "32x32x64")}
"""
_IRREGULAR_NAMES = {
    "i32.16x16x32.i8": "I32_16X16X32I8",
    "i32.32x32x16.i8": "I32_32X32X16I8",
    "f32.16x16x8.xf32": "F32_16X16X8XF32",
    "f32.32x32x4.xf32": "F32_32X32X4XF32",
}


def _spelled(name: str) -> str:
    return name.upper().replace(".", "_")


@abbreviation
def accumulating(result: Term) -> Term:
    """The form for a result's bank. One of over four registers overwrites its accumulator."""
    in_bank = entry({AGPR: "", VGPR: "_vgprcd"}, bank_of(result))
    return spell(only_if(size(result) > 128, "_mac"), in_bank, "_e64")


form = accumulating(root)

for name in _DENSE.split():
    product = M[f"V_MFMA_{_IRREGULAR_NAMES.get(name) or _spelled(name)}", form]
    rule(amdgcn(f"mfma.{name}")(a, b, c, cbsz, abid, blgp), product(a, b, c, cbsz, abid, blgp))

for name in _SPARSE.split():
    rule(
        amdgcn(f"smfmac.{name}")(a, b, c, index, cbsz, abid),
        M[f"V_SMFMAC_{_spelled(name)}_e64"](a, b, index, cbsz, abid, c),
    )

# Scaled products take 8-, 6- or 4-bit floats, and one byte of each scale register.

_FORMAT_BY_BITS = {256: "_f8", 192: "_f6", 128: "_f4"}


@abbreviation
def byte_select(byte: Term) -> Term:
    return (byte & 1) * OP_SEL | (byte >> 1 & 1) * OP_SEL_HI


a_byte, a_scale, b_byte, b_scale = variables("a_byte a_scale b_byte b_scale")
sources, formats = (a, b, c, cbsz, blgp), [entry(_FORMAT_BY_BITS, size(each)) for each in (a, b)]
selects = {"src0_modifiers": byte_select(a_byte), "src1_modifiers": byte_select(b_byte)}

for name in ("f32.16x16x128.f8f6f4", "f32.32x32x64.f8f6f4"):
    scaled = amdgcn(f"mfma.scale.{name}")
    rule(
        scaled(*sources, a_byte, 0, b_byte, 0),
        M[f"V_MFMA_{_spelled(name)}", *formats, form](*sources),
    )
    rule(
        scaled(*sources, a_byte, a_scale, b_byte, b_scale),
        M[f"V_MFMA_SCALE_{_spelled(name)}", *formats, form](*sources, a_scale, b_scale, **selects),
    )
