"""Conversions between float formats, and between floats and integers, on the vector unit."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir.registers import VCC, VGPR
from amdgpu_isel.mir.types import s1, s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.modifiers import half_mods, mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import FORMATS, ONE, negated, with_mods
from amdgpu_isel.selectors.templates import M, copy, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c = variables("a b c")

widen, narrow = vop3("V_CVT_F32_F16"), vop3("V_CVT_F16_F32")

rule(G.FPEXT[s32, VGPR](half_mods(a[s16])), widen(a))
rule(G.FPEXT[s64, VGPR](mods(a[s32])), M.V_CVT_F64_F32_e64(a))
rule(G.FPEXT[s64, VGPR](a[s16]), M.V_CVT_F64_F32_e32(widen(a)))
rule(G.FPTRUNC[s16, VGPR](half_mods(a[s32])), narrow(a))
rule(G.FPTRUNC[s32, VGPR](mods(a[s64])), M.V_CVT_F32_F64_e64(a))

for to_integer, to_float, sign in ((G.FPTOSI, G.SITOFP, "I"), (G.FPTOUI, G.UITOFP, "U")):
    for ty, kind in FORMATS:
        integer = s16 if ty is s16 else s32
        name = f"{sign}{integer.bits}"
        rule(to_integer[integer, VGPR](with_mods(a[ty], ty)), vop3(f"V_CVT_{name}_{kind}")(a))
        rule(to_float[ty, VGPR](a[integer]), vop3(f"V_CVT_{kind}_{name}")(a))
    rule(to_integer[s32, VGPR](a[s16]), M[f"V_CVT_{sign}32_F32_e32"](widen(a)))
    to_short, to_word = to_integer[s16, VGPR](mods(a[s32])), M[f"V_CVT_{sign}32_F32_e64"](a)
    rule(to_short, copy(to_word, part="lo16"), needs="use-real-true16")
    rule(to_short, to_word, needs="use-fake-true16")
    rule(to_float[s16, VGPR](a[s32]), narrow(M[f"V_CVT_F32_{sign}32_e32"](a)))

    # As a number, a true boolean is 1, or -1 if it is signed.
    true = {ty: negated(one, ty) if sign == "I" else one for ty, one in ONE.items()}
    reaches = "GE" if sign == "I" else "LE"  # llc asks for equality, and so makes 1.5 false
    for ty, kind in FORMATS:
        compare = vop3(f"V_CMP_{reaches}_{kind}")
        rule(to_integer[VCC](mods(a[ty])), compare(true[ty], a))
    single = M.V_CNDMASK_B32_e64(0, true[s32], a)
    rule(to_float[s32, VGPR](a[s1]), single)
    rule(to_float[s16, VGPR](a[s1]), M.V_CVT_F16_F32_e32(single))
    rule(to_float[s16, VGPR](a[s1]), narrow(single), needs="true16")
    rule(
        to_float[s64, VGPR](a[s1]),
        M[f"V_CVT_F64_{sign}32_e32"](M.V_CNDMASK_B32_e64(0, -1 if sign == "I" else 1, a)),
    )

# The instructions saturate, and make zero of a NaN.
for saturating, sign in ((G.FPTOSI_SAT, "I"), (G.FPTOUI_SAT, "U")):
    for ty, kind in FORMATS:
        integer = s16 if ty is s16 else s32
        convert = vop3(f"V_CVT_{sign}{integer.bits}_{kind}")
        rule(saturating[integer, VGPR](with_mods(a[ty], ty)), convert(a))

for byte in range(4):
    convert = getattr(G, f"AMDGPU_CVT_F32_UBYTE{byte}")
    rule(convert[s32, VGPR](a), M[f"V_CVT_F32_UBYTE{byte}_e64"](a))

# LLVM's rounding modes (towards zero, to even, up, down), as the mode register numbers them.
_HARDWARE_ROUNDING = (3, 0, 1, 2)

for mode, hardware in enumerate(_HARDWARE_ROUNDING):
    to_half = G.INTRINSIC_FPTRUNC_ROUND[s16, VGPR]
    pseudo = "FPTRUNC_ROUND_F16_F32_PSEUDO"
    rule(to_half(half_mods(a[s32]), mode), M[f"{pseudo}_t16_e64"](a, hardware))
    rule(to_half(a[s32], mode), M[f"{pseudo}_fake16_e32"](a, hardware), needs="use-fake-true16")
    rule(to_half(a[s32], mode), M[pseudo](a, hardware))
    rule(
        G.INTRINSIC_FPTRUNC_ROUND[s32, VGPR](a[s64], mode),
        M.FPTRUNC_ROUND_F32_F64_PSEUDO(a, hardware),
    )

rule(amdgcn("cvt.off.f32.i4")[s32, VGPR](a), M.V_CVT_OFF_F32_I4_e64(a))

# Into the elements of one register.

rule(
    G.FPTRUNC[v2s16, VGPR](a[v2s32]),
    M.V_CVT_PK_F16_F32_e64(copy(a, part="sub0"), copy(a, part="sub1")),
)
rule(amdgcn("cvt.pkrtz")[v2s16, VGPR](mods(a), mods(b)), M.V_CVT_PKRTZ_F16_F32_e64(a, b))
for sign in "IU":
    normalize, saturate = (amdgcn(f"cvt.{name}.{sign.lower()}16") for name in ("pknorm", "pk"))
    rule(normalize[v2s16, VGPR](mods(a), mods(b)), M[f"V_CVT_PKNORM_{sign}16_F32_e64"](a, b))
    rule(saturate[v2s16, VGPR](a, b), M[f"V_CVT_PK_{sign}16_{sign}32_e64"](a, b))
    rule(
        amdgcn(f"ashr.pk.{sign.lower()}8.i32")[s16, VGPR](a, b, c),
        M[f"V_ASHR_PK_{sign}8_I32_e64"](a, b, c),
    )
rule(amdgcn("cvt.pk.u8.f32")[s32, VGPR](mods(a), mods(b), mods(c)), M.V_CVT_PK_U8_F32_e64(a, b, c))
