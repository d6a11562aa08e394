"""Uniform float arithmetic: the scalar float unit, and transcendentals that write an SGPR."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.selectors.float_formats import NARROW_FORMATS
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.templates import M

a, b, c = variables("a b c")

for ty, kind, _ in NARROW_FORMATS:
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
        rule(generic[ty, SGPR](*sources), M[f"S_{name}_{kind}"](*sources), needs="salu-float")
    for generic, name in ((G.FMINIMUM, "MINIMUM"), (G.FMAXIMUM, "MAXIMUM")):
        rule(generic[ty, SGPR](a, b), M[f"S_{name}_{kind}"](a, b), needs="gfx12-insts")
    for generic, name in (
        (amdgcn("exp2"), "EXP"),
        (amdgcn("log"), "LOG"),
        (amdgcn("rcp"), "RCP"),
        (amdgcn("rsq"), "RSQ"),
        (amdgcn("sqrt"), "SQRT"),
    ):
        rule(
            generic[ty, SGPR](mods(a)),
            M[f"V_S_{name}_{kind}_e64"](a),
            needs="pseudo-scalar-trans",
        )

for generic, result, source, name in (
    (G.SITOFP, s32, s32, "F32_I32"),
    (G.UITOFP, s32, s32, "F32_U32"),
    (G.FPTOSI, s32, s32, "I32_F32"),
    (G.FPTOUI, s32, s32, "U32_F32"),
    (G.FPEXT, s32, s16, "F32_F16"),
    (G.FPTRUNC, s16, s32, "F16_F32"),
):
    rule(generic[result, SGPR](a[source]), M[f"S_CVT_{name}"](a), needs="salu-float")
