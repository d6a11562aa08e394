"""Uniform float arithmetic: the scalar float unit, and transcendentals that write an SGPR."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, extractor, root, variables
from amdgpu_isel.match.facts import flagged
from amdgpu_isel.mir.flags import AFN
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.mir.types import s16, s32, v2s16
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.packed_modifiers import high_half_of
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import NARROW_FORMATS
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c = variables("a b c")

for ty, kind in NARROW_FORMATS:
    for generic, name, sources in (
        (G.FCEIL, "CEIL", (a,)),
        (G.FFLOOR, "FLOOR", (a,)),
        (G.INTRINSIC_TRUNC, "TRUNC", (a,)),
        (G.INTRINSIC_ROUNDEVEN, "RNDNE", (a,)),
        (G.FADD, "ADD", (a, b)),
        (G.FSUB, "SUB", (a, b)),
        (G.FMUL, "MUL", (a, b)),
        (G.STRICT_FADD, "ADD", (a, b)),
        (G.STRICT_FSUB, "SUB", (a, b)),
        (G.STRICT_FMUL, "MUL", (a, b)),
        (G.FMINNUM, "MIN", (a, b)),
        (G.FMAXNUM, "MAX", (a, b)),
        (G.FMINNUM_IEEE, "MIN", (a, b)),
        (G.FMAXNUM_IEEE, "MAX", (a, b)),
        (G.FMA, "FMAC", (a, b, c)),
        (G.STRICT_FMA, "FMAC", (a, b, c)),
    ):
        rule(generic[ty, SGPR](*sources), M[f"S_{name}_{kind}"](*sources))
    for generic, name in ((G.FMINIMUM, "MINIMUM"), (G.FMAXIMUM, "MAXIMUM")):
        rule(generic[ty, SGPR](a, b), M[f"S_{name}_{kind}"](a, b))
    for generic, name in (
        (amdgcn("exp2"), "EXP"),
        (amdgcn("log"), "LOG"),
        (amdgcn("rcp"), "RCP"),
        (amdgcn("rsq"), "RSQ"),
        (amdgcn("sqrt"), "SQRT"),
    ):
        rule(generic[ty, SGPR](mods(a)), M[f"V_S_{name}_{kind}_e64"](a))

for generic, result, source, name in (
    (G.SITOFP, s32, s32, "F32_I32"),
    (G.UITOFP, s32, s32, "F32_U32"),
    (G.FPTOSI, s32, s32, "I32_F32"),
    (G.FPTOUI, s32, s32, "U32_F32"),
    (G.FPTOSI, s16, s32, "I32_F32"),
    (G.FPTOUI, s16, s32, "U32_F32"),
    (G.FPEXT, s32, s16, "F32_F16"),
    (G.FPTRUNC, s16, s32, "F16_F32"),
):
    rule(generic[result, SGPR](a[source]), M[f"S_CVT_{name}"](a))
rule(amdgcn("cvt.pkrtz")[v2s16, SGPR](a, b), M.S_CVT_PK_RTZ_F16_F32(a, b))


@extractor(size=1)
def from_high_half(_: Selector, reg: VReg) -> VReg | None:
    return high_half_of(reg)


rule(G.FPEXT[s32, SGPR](from_high_half(a)), M.S_CVT_HI_F32_F16(a, flags=0))

for generic, name in ((G.FEXP2, "EXP"), (G.FLOG2, "LOG"), (G.FSQRT, "SQRT")):
    rule(generic[s16, SGPR](mods(a)), M[f"V_S_{name}_F16_e64"](a))

# The hardware's root of a float can be off by one place, and takes a denormal for zero.
rule(G.FSQRT[s32, SGPR](mods(a)), M.V_S_SQRT_F32_e64(a), requires=flagged(root, AFN))
