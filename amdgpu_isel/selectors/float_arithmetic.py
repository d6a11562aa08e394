"""Float arithmetic on the vector unit: sums, products, multiply-adds, rounding and scaling."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.selectors.float_formats import FORMATS, NARROW_FORMATS
from amdgpu_isel.selectors.modifiers import mods, no_mods
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, vop3

a, b, c, condition, numerator = variables("a b c condition numerator")

# Sums and products.

for ty, kind, needs in NARROW_FORMATS:
    for generic, name in (
        (G.FADD, "ADD"),
        (G.FSUB, "SUB"),
        (G.FMUL, "MUL"),
        (G.STRICT_FADD, "ADD"),
        (G.STRICT_FSUB, "SUB"),
        (G.STRICT_FMUL, "MUL"),
    ):
        rule(generic[ty, VGPR](mods(a), mods(b)), vop3(f"V_{name}_{kind}")(a, b), needs=needs)
for generic, name in (
    (G.FADD, "ADD"),
    (G.FMUL, "MUL"),
    (G.STRICT_FADD, "ADD"),
    (G.STRICT_FMUL, "MUL"),
):
    doubles = generic[s64, VGPR](mods(a), mods(b))
    rule(doubles, M[f"V_{name}_F64_e64"](a, b), unless="gfx12-insts")
    rule(doubles, M[f"V_{name}_F64_pseudo_e64"](a, b), needs="gfx12-insts")

# Multiply-adds. Those that accumulate in place are shorter, but only without modifiers.

plain = no_mods(a), no_mods(b), no_mods(c)
modified = mods(a), mods(b), mods(c)

rule(G.FMA[s32, VGPR](*plain), M.V_FMAC_F32_e64(a, b, c), needs="dl-insts")
rule(G.FMA[s64, VGPR](*plain), M.V_FMAC_F64_e64(a, b, c), needs="fmacf64-inst")
rule(G.FMA[s16, VGPR](*plain), vop3("V_FMAC_F16")(a, b, c), needs="gfx10-insts")
for generic in (G.FMA, G.STRICT_FMA):
    rule(generic[s32, VGPR](*modified), M.V_FMA_F32_e64(a, b, c))
    rule(generic[s64, VGPR](*modified), M.V_FMA_F64_e64(a, b, c))
    rule(generic[s16, VGPR](*modified), vop3("V_FMA_F16_gfx9")(a, b, c), needs="gfx9-insts")
    rule(generic[s16, VGPR](*modified), M.V_FMA_F16_e64(a, b, c), needs="16-bit-insts")
for generic in (G.FMAD, amdgcn("fmad.ftz")):
    rule(generic[s32, VGPR](*plain), M.V_MAC_F32_e64(a, b, c), needs="mad-mac-f32-insts")
    rule(generic[s32, VGPR](*modified), M.V_MAD_F32_e64(a, b, c), needs="mad-mac-f32-insts")
    rule(generic[s16, VGPR](*plain), M.V_MAC_F16_e64(a, b, c), needs="mad-f16")
    rule(generic[s16, VGPR](*modified), M.V_MAD_F16_e64(a, b, c), needs="mad-f16")

# Rounding and scaling.

for generic, name in (
    (G.FCEIL, "CEIL"),
    (G.FFLOOR, "FLOOR"),
    (G.INTRINSIC_TRUNC, "TRUNC"),
    (G.INTRINSIC_ROUNDEVEN, "RNDNE"),
):
    for ty, kind, needs in (*NARROW_FORMATS, (s64, "F64", "round-f64")):
        rule(generic[ty, VGPR](mods(a)), vop3(f"V_{name}_{kind}")(a), needs=needs)

for ty, kind, needs in FORMATS:
    exponent = s16 if ty is s16 else s32
    for generic in (G.FLDEXP, G.STRICT_FLDEXP):
        scaled = generic[ty, VGPR](mods(a), mods(b[exponent]))
        rule(scaled, vop3(f"V_LDEXP_{kind}")(a, b), needs=needs)
    rule(
        amdgcn("frexp.exp")[exponent, VGPR](mods(a[ty])),
        vop3(f"V_FREXP_EXP_I{exponent.bits}_{kind}")(a),
        needs=needs,
    )
    for intrinsic, name in (
        ("frexp.mant", "FREXP_MANT"),
        ("fract", "FRACT"),
        ("rcp", "RCP"),
        ("rsq", "RSQ"),
        ("sqrt", "SQRT"),
    ):
        rule(amdgcn(intrinsic)[ty, VGPR](mods(a)), vop3(f"V_{name}_{kind}")(a), needs=needs)

for ty, kind, needs in NARROW_FORMATS:
    for intrinsic, name in (("sin", "SIN"), ("cos", "COS"), ("exp2", "EXP"), ("log", "LOG")):
        rule(amdgcn(intrinsic)[ty, VGPR](mods(a)), vop3(f"V_{name}_{kind}")(a), needs=needs)
rule(G.AMDGPU_RCP_IFLAG[s32, VGPR](mods(a)), M.V_RCP_IFLAG_F32_e64(a))

for ty, kind in ((s32, "F32"), (s64, "F64")):
    rule(amdgcn("div.fixup")[ty, VGPR](*modified), vop3(f"V_DIV_FIXUP_{kind}")(a, b, c))


@rule(amdgcn("div.fmas")[s32, s64, VGPR](*modified, condition))
def div_fmas(selector: Selector, instr: Instr, a: VReg, b: VReg, c: VReg, condition: VReg) -> None:
    selector.copy(selector.vcc, selector.constrain(condition))
    selector.replace(f"V_DIV_FMAS_F{instr.defs[0].type.bits}_e64", a, b, c)


@rule(amdgcn("div.scale")[s32, s64, VGPR](a, b, numerator))
def div_scale(selector: Selector, instr: Instr, a: VReg, b: VReg, numerator: int) -> None:
    selector.emit(f"V_DIV_SCALE_F{a.type.bits}_e64", instr.defs, a if numerator else b, b, a)
