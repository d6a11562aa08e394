"""Integer intrinsics that name one VALU instruction."""

from __future__ import annotations

from itertools import product

from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.selectors.packed_modifiers import packed_integers
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, copy, sequence, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, table, clamp = variables("a b c table clamp")

for sign in "UI":
    low = M[f"V_MUL_{sign}32_{sign}24_e64"](a, b)
    high = M[f"V_MUL_HI_{sign}32_{sign}24_e64"](a, b)
    rule(amdgcn(f"mul.{sign.lower()}24")[s32](a, b), low)
    rule(amdgcn(f"mul.{sign.lower()}24")[s64](a, b), sequence("vreg_64", low, high))
    rule(amdgcn(f"mulhi.{sign.lower()}24")(a, b), high)

rule(amdgcn("sffbh")[s32, SGPR](a), M.S_FLBIT_I32(a))
rule(amdgcn("sffbh")[s32, VGPR](a), M.V_FFBH_I32_e64(a))
rule(amdgcn("prng.b32")(a), M.V_PRNG_B32_e64(a))

for name, instruction in (
    ("ubfe", "V_BFE_U32"),
    ("sbfe", "V_BFE_I32"),
    ("perm", "V_PERM_B32"),
    ("lerp", "V_LERP_U8"),
    ("sad.u8", "V_SAD_U8"),
    ("sad.hi.u8", "V_SAD_HI_U8"),
    ("sad.u16", "V_SAD_U16"),
    ("msad.u8", "V_MSAD_U8"),
):
    rule(amdgcn(name)[s32, VGPR](a, b, c), M[f"{instruction}_e64"](a, b, c))
rule(amdgcn("qsad.pk.u16.u8")(a, b, c), M.V_QSAD_PK_U16_U8_e64(a, b, c))
rule(amdgcn("mqsad.pk.u16.u8")(a, b, c), M.V_MQSAD_PK_U16_U8_e64(a, b, c))
rule(amdgcn("mqsad.u32.u8")(a, b, c), M.V_MQSAD_U32_U8_e64(a, b, c))

alignbyte = amdgcn("alignbyte")(a, b, c)
rule(alignbyte, M.V_ALIGNBYTE_B32_t16_e64(a, b, copy(c, part="lo16")))
rule(alignbyte, M.V_ALIGNBYTE_B32_fake16_e64(a, b, c), needs="use-fake-true16")
rule(alignbyte, M.V_ALIGNBYTE_B32_opsel_e64(a, b, c), needs="vop3-op-sel", unless="true16")
rule(alignbyte, M.V_ALIGNBYTE_B32_e64(a, b, c), unless="vop3-op-sel")

rule(amdgcn("bitop3")[s32](a, b, c, table), M.V_BITOP3_B32_e64(a, b, c, table))
for stem in ("V_BITOP3_B16", "V_BITOP3_B16_gfx1250"):
    rule(amdgcn("bitop3")[s16](a, b, c, table), vop3(stem)(a, b, c, table))

for bound, sign in product(("max", "min"), "iu"):
    name = f"ADD_{bound}_{sign}".upper()
    rule(
        amdgcn(f"add.{bound}.{sign}32")(a, b, c, clamp),
        M[f"V_{name}32_e64"](a, b, c, clamp=clamp),
    )
    rule(
        amdgcn(f"pk.add.{bound}.{sign}16")(*map(packed_integers, (a, b, c)), clamp),
        M[f"V_PK_{name}16"](a, b, c, clamp=clamp),
    )

rule(amdgcn("sat.pk4.i4.i8")(a), vop3("V_SAT_PK4_I4_I8")(a))
rule(amdgcn("sat.pk4.u4.u8")(a), vop3("V_SAT_PK4_U4_U8")(a))
for bits in (4, 6, 8):
    rule(amdgcn(f"perm.pk16.b{bits}.u4")(a, b, c), M[f"V_PERM_PK16_B{bits}_U4_e64"](a, b, c))
