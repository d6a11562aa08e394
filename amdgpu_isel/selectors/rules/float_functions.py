"""Rounding, scaling, transcendentals and the steps of a division, on the vector unit."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, choose, variables
from amdgpu_isel.match.facts import width
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.selectors.conditions import bus_can_share
from amdgpu_isel.selectors.modifiers import mods, uncopied_mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import FORMATS, NARROW_FORMATS, with_mods
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import M, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, condition, scales_numerator = variables("a b c condition scales_numerator")

_HALF, _SINGLE, _DOUBLE = FORMATS

for generic, name, formats in (
    (G.FCEIL, "CEIL", FORMATS),
    (G.FFLOOR, "FLOOR", FORMATS),
    (G.INTRINSIC_TRUNC, "TRUNC", FORMATS),
    (G.INTRINSIC_ROUNDEVEN, "RNDNE", FORMATS),
    (amdgcn("fract"), "FRACT", FORMATS),
    (amdgcn("frexp.mant"), "FREXP_MANT", FORMATS),
    (amdgcn("rcp"), "RCP", FORMATS),
    (amdgcn("rsq"), "RSQ", FORMATS),
    (amdgcn("sqrt"), "SQRT", FORMATS),
    (amdgcn("sin"), "SIN", NARROW_FORMATS),
    (amdgcn("cos"), "COS", NARROW_FORMATS),
    (amdgcn("tanh"), "TANH", NARROW_FORMATS),
    (amdgcn("exp2"), "EXP", NARROW_FORMATS),
    (amdgcn("log"), "LOG", NARROW_FORMATS),
    # Only in half precision are the instructions accurate enough for the generic operations.
    (G.FSQRT, "SQRT", [_HALF]),
    (G.FEXP2, "EXP", [_HALF]),
    (G.FLOG2, "LOG", [_HALF]),
    (G.AMDGPU_RCP_IFLAG, "RCP_IFLAG", [_SINGLE]),
    (amdgcn("rcp.legacy"), "RCP_LEGACY", [_SINGLE]),
    (amdgcn("rsq.legacy"), "RSQ_LEGACY", [_SINGLE]),
    (amdgcn("log.clamp"), "LOG_CLAMP", [_SINGLE]),
    (amdgcn("rsq.clamp"), "RSQ_CLAMP", [_SINGLE, _DOUBLE]),
):
    for ty, kind in formats:
        rule(generic[ty, VGPR](with_mods(a, ty)), vop3(f"V_{name}_{kind}")(a))

for ty, kind in FORMATS:
    exponent = s16 if ty is s16 else s32
    scalings = [op[ty, VGPR](mods(a), mods(b[exponent])) for op in (G.FLDEXP, G.STRICT_FLDEXP)]
    rule(scalings, vop3(f"V_LDEXP_{kind}")(a, b))
    rule(
        amdgcn("frexp.exp")[exponent, VGPR](with_mods(a[ty], ty)),
        vop3(f"V_FREXP_EXP_I{exponent.bits}_{kind}")(a),
    )
rule(amdgcn("trig.preop")[s64, VGPR](mods(a), mods(b)), M.V_TRIG_PREOP_F64_e64(a, b))

modified = mods(a), mods(b), mods(c)

for name in ("cubeid", "cubema", "cubesc", "cubetc"):
    cube = M[f"V_{name.upper()}_F32_e64"]
    rule(amdgcn(name)[s32, VGPR](*modified), cube(a, b, c))

# Division.

rule(
    amdgcn("div.fixup")[s16, VGPR](*map(uncopied_mods, (a, b, c))),
    vop3("V_DIV_FIXUP_F16_gfx9")(a, b, c),
    requires=bus_can_share(a, b, c),
)
for ty, kind in ((s16, "F16_gfx9"), *FORMATS):
    fix_up = vop3(f"V_DIV_FIXUP_{kind}")
    rule(amdgcn("div.fixup")[ty, VGPR](*modified), fix_up(a, b, c))


@rule(amdgcn("div.fmas")[s32, s64, VGPR](*modified, condition))
def div_fmas(
    selector: Selector, instr: Instr, a: Modified, b: Modified, c: Modified, condition: VReg
) -> None:
    selector.insert(COPY, [selector.vcc], [condition]).flags = instr.flags
    selector.replace(f"V_DIV_FMAS_F{instr.defs[0].type.bits}_e64", a, b, c)


rule(
    amdgcn("div.scale")[s32, s64, VGPR](a, b, scales_numerator),
    M["V_DIV_SCALE_F", width(a), "_e64"](choose(scales_numerator != 0, a, b), b, a, flags=0),
)
