"""Conversions to and from floats of 8, 6 and 4 bits, and those that round stochastically.

Such values lie several to a register. An intrinsic names the byte or half that it means with an
immediate, whose bits the instructions take as op_sel bits among their sources' modifiers.
"""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.match.terms import Term, Var
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.selectors.modifiers import OP_SEL, mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, vop3

rules = SelectionRules()
rule = rules.rule

a, b, old, seed, scale, byte, half = variables("a b old seed scale byte half")
(selection,) = variables("selection")

_DST_OP_SEL = 8  # in the first source's modifiers: write the high half
_SDWA_WORD_1 = 5

_NOTHING: dict[str, Term] = {}
_FROM_HALF = {"src0_modifiers": (half & 1) * OP_SEL}
_FROM_BYTE = {"src0_modifiers": (byte & 1) * OP_SEL, "src1_modifiers": (byte >> 1 & 1) * OP_SEL}
_TO_HALF = {"src0_modifiers": (half & 1) * _DST_OP_SEL}
_TO_BYTE = {"src0_modifiers": (byte >> 1 & 1) * _DST_OP_SEL, "src2_modifiers": (byte & 1) * OP_SEL}
_FROM_BYTE_TO_HALF = _FROM_BYTE | {"src0_modifiers": (byte & 1) * OP_SEL | (half & 1) * _DST_OP_SEL}

# Without a scale.

for kind in ("fp8", "bf8"):
    name = kind.upper()

    single = amdgcn(f"cvt.f32.{kind}")[VGPR]
    rule(single(a, byte), M[f"V_CVT_F32_{name}_OP_SEL_e64"](a, byte_sel=byte))
    rule(single(a, 0), M[f"V_CVT_F32_{name}_e32"](a), unless="cvt-fp8-vop1-bug")
    rule(single(a, byte), M[f"V_CVT_F32_{name}_sdwa"](a, src0_sel=byte))

    pair, widen = amdgcn(f"cvt.pk.f32.{kind}")[VGPR], f"V_CVT_PK_F32_{name}"
    rule(pair(a, 0), M[f"{widen}_fake16_e32"](a))
    rule(pair(a, half), M[f"{widen}_fake16_e64"](a, src0_modifiers=OP_SEL), requires=half != 0)
    rule(pair(a, 0), M[f"{widen}_e32"](a))
    rule(pair(a, half), M[f"{widen}_sdwa"](a, src0_sel=_SDWA_WORD_1), requires=half != 0)

    pair = amdgcn(f"cvt.pk.{kind}.f32")[VGPR](a, b, old, half)
    rule(pair, M[f"V_CVT_PK_{name}_F32_fake16_e64"](a, b, old, **_TO_HALF))
    rule(pair, M[f"V_CVT_PK_{name}_F32_e64"](a, b, old, **_TO_HALF))

    rounded, narrow = amdgcn(f"cvt.sr.{kind}.f32")[VGPR], f"V_CVT_SR_{name}_F32"
    rule(rounded(mods(a), seed, old, byte), M[f"{narrow}_gfx12_e64"](a, seed, old, byte_sel=byte))
    rule(rounded(a, seed, old, byte), M[f"{narrow}_e64"](a, seed, old, **_TO_BYTE))

    rule(amdgcn(f"cvt.f16.{kind}")(a, byte), vop3(f"V_CVT_F16_{name}")(a, byte_sel=byte))
    rule(amdgcn(f"cvt.pk.f16.{kind}")(a), vop3(f"V_CVT_PK_F16_{name}")(a))
    rule(amdgcn(f"cvt.pk.{kind}.f16")(a), vop3(f"V_CVT_PK_{name}_F16_gfx1250")(a))
    rule(
        amdgcn(f"cvt.sr.{kind}.f16")(a, seed, old, byte),
        vop3(f"V_CVT_SR_{name}_F16")(a, seed, old, byte_sel=byte),
    )

# The clamp bit chooses the format E5M3.
rule(amdgcn("cvt.f32.fp8.e5m3")(a, byte), M.V_CVT_F32_FP8_gfx1250_e64(a, clamp=1, byte_sel=byte))
rule(
    amdgcn("cvt.pk.fp8.f32.e5m3")(a, b, old, half),
    M.V_CVT_PK_FP8_F32_gfx1250_fake16_e64(a, b, old, clamp=1, **_TO_HALF),
)
rule(
    amdgcn("cvt.sr.fp8.f32.e5m3")(a, seed, old, byte),
    M.V_CVT_SR_FP8_F32_gfx1250_e64(a, seed, old, clamp=1, byte_sel=byte),
)


def _convert(name: str, operands: tuple[Var, ...], selects: dict[str, Term] = _NOTHING) -> None:
    """An instruction named as its intrinsic is, and which takes the value to update last."""
    sources = [source for source in operands if source.name not in ("old", "byte", "half")]
    if any(source is old for source in operands):
        sources.append(old)
    convert = M[f"V_CVT_{name.upper().replace('.', '_')}_e64"]
    rule(amdgcn(f"cvt.{name}")[VGPR](*operands), convert(*sources, **selects))


for wide in ("f16", "bf16"):
    _convert(f"sr.{wide}.f32", (old, a, seed, half), _TO_HALF)
    _convert(f"sr.pk.{wide}.f32", (a, b, seed))

# With a scale.

for kind in ("fp8", "bf8"):
    _convert(f"scalef32.f32.{kind}", (a, scale, byte), _FROM_BYTE)
    _convert(f"scalef32.f16.{kind}", (old, a, scale, byte, half), _FROM_BYTE_TO_HALF)
    for wide, values in (("f32", (a, b)), ("f16", (a,)), ("bf16", (a,))):
        _convert(f"scalef32.pk.{wide}.{kind}", (a, scale, half), _FROM_HALF)
        _convert(f"scalef32.pk.{kind}.{wide}", (old, *values, scale, half), _TO_HALF)
        _convert(f"scalef32.sr.{kind}.{wide}", (old, a, seed, scale, byte), _TO_BYTE)

for wide, values in (("f32", (a, b)), ("f16", (a,)), ("bf16", (a,))):
    _convert(f"scalef32.pk.{wide}.fp4", (a, scale, byte), _FROM_BYTE)
    _convert(f"scalef32.pk.fp4.{wide}", (old, *values, scale, byte), _TO_BYTE)
    _convert(f"scalef32.sr.pk.fp4.{wide}", (old, a, seed, scale, byte), _TO_BYTE)

for kind in ("fp6", "bf6"):
    _convert(f"scalef32.2xpk16.{kind}.f32", (a, b, scale))
    for wide in ("f32", "f16", "bf16"):
        _convert(f"scalef32.pk32.{wide}.{kind}", (a, scale))
        _convert(f"scalef32.sr.pk32.{kind}.{wide}", (a, seed, scale))
    for wide in ("f16", "bf16"):
        _convert(f"scalef32.pk32.{kind}.{wide}", (a, scale))

for count, kind in ((8, "fp4"), (8, "fp8"), (8, "bf8"), (16, "fp6"), (16, "bf6")):
    for wide in ("f32", "f16", "bf16"):
        _convert(f"scale.pk{count}.{wide}.{kind}", (a, scale, selection))
        _convert(f"scalef32.pk{count}.{kind}.{wide}", (a, scale))
        _convert(f"scalef32.sr.pk{count}.{kind}.{wide}", (a, seed, scale))
