"""Integer intrinsics that name one VALU instruction."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, copy, sequence

rules = SelectionRules()
rule = rules.rule

a, b, c, table = variables("a b c table")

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

for ty in (s16, s32):
    bitop3 = M[f"V_BITOP3_B{ty.bits}_e64"](a, b, c, table)
    rule(amdgcn("bitop3")[ty](a, b, c, table), bitop3)
