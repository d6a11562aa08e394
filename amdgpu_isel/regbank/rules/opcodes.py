"""The mapping of each generic opcode."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import ByOpcode, Opcode, opcode
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s64
from amdgpu_isel.regbank import waterfall
from amdgpu_isel.regbank.mapper import Mapper, Mapping, salu, valu
from amdgpu_isel.regbank.rules import (
    booleans,
    buffers,
    copies,
    halves,
    integers,
    memory,
    products,
    vectors,
)
from amdgpu_isel.regbank.rules.intrinsics import image, intrinsic_mapping
from amdgpu_isel.regbank.vocabulary import (
    EACH_VALUE,
    FIRST_LANE,
    banks,
    either_unit,
    is_32_bit,
    is_half_or_float,
    like_source,
    one_bank,
    vgprs_then,
)
from amdgpu_isel.tables import expand

# A buffer access ends with its descriptor, index, vector offset and scalar offset.
_BUFFER = (EACH_VALUE, VGPR, VGPR, EACH_VALUE)

# Names are separated by spaces, and braces expand as in a shell.
OPCODE_MAPPINGS: dict[str, Mapping] = {
    # Values.
    "COPY": copies.copy,
    "PHI": copies.machine_phi,
    "REG_SEQUENCE": copies.register_sequence,
    "G_PHI": copies.phi,
    "G_FREEZE": copies.freeze,
    "G_CONSTANT G_IMPLICIT_DEF": booleans.constant,
    """G_FCONSTANT G_GLOBAL_VALUE G_FRAME_INDEX G_BLOCK_ADDR G_AMDGPU_WAVE_ADDRESS
    G_READCYCLECOUNTER G_READSTEADYCOUNTER""": salu,
    """G_ASSERT_{SEXT,ZEXT,ALIGN} G_CONSTANT_FOLD_BARRIER G_BITCAST G_INTTOPTR G_PTRTOINT G_TRUNC
    G_EXTRACT G_FABS G_FNEG""": like_source,
    # Conditions.
    "G_ICMP G_FCMP": booleans.compare,
    "G_SELECT": booleans.select,
    "G_BRCOND": booleans.branch,
    "G_UADDO G_USUBO G_UADDE G_USUBE G_SADDE G_SSUBE": booleans.carry,
    "G_AMDGPU_COPY_SCC_VCC": banks(VCC, to=SGPR),
    "G_AMDGPU_COPY_VCC_SCC": banks(FIRST_LANE, to=VCC),
    "G_AMDGPU_READANYLANE": banks(VGPR, to=SGPR),
    # Integers.
    "G_ADD G_SUB G_SHL G_LSHR G_ASHR": integers.arithmetic,
    "G_SMIN G_SMAX G_UMIN G_UMAX": integers.extreme,
    "G_AND G_OR G_XOR": integers.logic,
    "G_MUL": integers.multiply,
    "G_ABS": integers.absolute,
    "G_ANYEXT G_ZEXT G_SEXT": integers.extend,
    "G_SEXT_INREG": integers.unary(halves.extend_in_register, s64),
    "G_CTPOP": integers.unary(halves.count_ones),
    "G_BITREVERSE": integers.unary(halves.reverse_bits, s64),
    "G_CTLZ_ZERO_UNDEF G_CTTZ_ZERO_UNDEF G_AMDGPU_FFBH_U32 G_AMDGPU_FFBL_B32": integers.unary(
        halves.count_zeros
    ),
    "G_SBFX": integers.bit_field(signed=True),
    "G_UBFX": integers.bit_field(signed=False),
    "G_PTR_ADD G_PTRMASK G_SHUFFLE_VECTOR": either_unit(),
    "G_UMULH G_SMULH": either_unit("scalar-mul-hi"),
    "G_AMDGPU_MAD_U64_U32 G_AMDGPU_MAD_I64_I32": products.multiply_add,
    "G_AMDGPU_S_MUL_U64_U32 G_AMDGPU_S_MUL_I64_I32": products.extended_multiply,
    """G_SADDSAT G_SSUBSAT G_UADDSAT G_USUBSAT G_BSWAP G_FSHR G_AMDGPU_SMED3 G_AMDGPU_UMED3
    G_AMDGPU_CVT_PK_I16_I32 G_AMDGPU_CVT_PK_BF16_F32 G_AMDGPU_PK_{ADD,MUL,FMA}_BF16
    G_AMDGPU_{RCP,RSQ,SQRT,EXP,LOG,SIN,COS,TANH}_BF16""": valu,
    # Floating point.
    """G_FADD G_FSUB G_FMUL G_FMA G_STRICT_FADD G_STRICT_FSUB G_STRICT_FMUL G_STRICT_FMA
    G_FFLOOR G_FCEIL G_INTRINSIC_ROUNDEVEN G_INTRINSIC_TRUNC G_FPTRUNC G_FPEXT
    G_FMINNUM G_FMAXNUM G_FMINIMUM G_FMAXIMUM G_FMINIMUMNUM G_FMAXIMUMNUM""": either_unit(
        "salu-float", is_half_or_float
    ),
    "G_FPTOSI G_FPTOUI G_SITOFP G_UITOFP": either_unit("salu-float", is_32_bit),
    "G_FSQRT G_FEXP2 G_FLOG2": either_unit("pseudo-scalar-trans", is_half_or_float),
    """G_FMAD G_FLDEXP G_STRICT_FLDEXP G_FMINNUM_IEEE G_FMAXNUM_IEEE G_FCANONICALIZE G_IS_FPCLASS
    G_INTRINSIC_FPTRUNC_ROUND G_AMDGPU_FMIN_LEGACY G_AMDGPU_FMAX_LEGACY G_AMDGPU_FMED3
    G_FPTO{S,U}I_SAT G_AMDGPU_CLAMP G_AMDGPU_RCP_IFLAG G_AMDGPU_CVT_F32_UBYTE{0,1,2,3}""": valu,
    # Vectors.
    "G_MERGE_VALUES G_UNMERGE_VALUES G_CONCAT_VECTORS G_INSERT": one_bank,
    "G_BUILD_VECTOR G_BUILD_VECTOR_TRUNC": vectors.build,
    "G_EXTRACT_VECTOR_ELT": vectors.extract_element,
    "G_INSERT_VECTOR_ELT": vectors.insert_element,
    # Memory.
    "G_LOAD G_ZEXTLOAD G_SEXTLOAD": memory.load,
    "G_STORE": memory.store,
    """G_ATOMICRMW_{XCHG,ADD,SUB,AND,NAND,OR,XOR,MAX,MIN,UMAX,UMIN,UINC_WRAP,UDEC_WRAP}
    G_ATOMICRMW_{USUB_COND,USUB_SAT,FADD,FSUB,FMAX,FMIN,FMAXIMUM,FMINIMUM}
    G_ATOMIC_CMPXCHG G_AMDGPU_ATOMIC_CMPXCHG""": memory.atomic,
    "G_PREFETCH": memory.prefetch,
    "G_DYN_STACKALLOC": memory.allocate_on_stack,
    "G_STACKRESTORE G_AMDGPU_S_BUFFER_PREFETCH": banks(FIRST_LANE),
    "G_AMDGPU_S_BUFFER_LOAD{,_SBYTE,_UBYTE,_SSHORT,_USHORT}": buffers.scalar_load,
    """G_AMDGPU_BUFFER_LOAD{,_SBYTE,_UBYTE,_SSHORT,_USHORT,_FORMAT,_FORMAT_D16}{,_TFE}
    G_AMDGPU_TBUFFER_LOAD_FORMAT{,_D16}""": banks(*_BUFFER),
    """G_AMDGPU_BUFFER_STORE{,_BYTE,_SHORT} G_AMDGPU_{BUFFER,TBUFFER}_STORE_FORMAT{,_D16}
    G_AMDGPU_BUFFER_ATOMIC_{SWAP,ADD,SUB,SMIN,UMIN,SMAX,UMAX,AND,OR,XOR,INC,DEC,FADD,FMIN,FMAX}
    G_AMDGPU_BUFFER_ATOMIC_{COND_SUB,SUB_CLAMP}_U32""": banks(VGPR, *_BUFFER),
    "G_AMDGPU_BUFFER_ATOMIC_CMPSWAP": banks(VGPR, VGPR, *_BUFFER),
    "G_AMDGPU_INTRIN_IMAGE_{LOAD,LOAD_D16,LOAD_NORET,STORE,STORE_D16}": image,
    "G_AMDGPU_{BVH,BVH8,BVH_DUAL}_INTERSECT_RAY": vgprs_then(EACH_VALUE),
    # Calls.
    "G_SI_CALL": waterfall.call,
    "SI_TCRETURN SI_TCRETURN_GFX SI_CS_CHAIN_TC_W32 SI_CS_CHAIN_TC_W64": copies.tail_call,
    "CONVERGENCECTRL_ENTRY CONVERGENCECTRL_ANCHOR CONVERGENCECTRL_LOOP": copies.convergence_token,
    "G_AMDGPU_WHOLE_WAVE_FUNC_{SETUP,RETURN}": banks(VCC, to=VCC),
}
_BY_NAME = {name: mapping for names, mapping in OPCODE_MAPPINGS.items() for name in expand(names)}

# Whatever the chip and the types, these give SGPRs from SGPRs.
ON_BOTH_UNITS = frozenset(
    opcode(name)
    for name in expand(
        """COPY G_PHI G_FREEZE G_{,F}CONSTANT G_IMPLICIT_DEF G_GLOBAL_VALUE G_FRAME_INDEX
        G_ASSERT_{SEXT,ZEXT,ALIGN} G_BITCAST G_INTTOPTR G_PTRTOINT G_TRUNC G_EXTRACT G_FABS G_FNEG
        G_SELECT G_U{ADD,SUB}{O,E} G_ADD G_SUB G_MUL G_SHL G_{L,A}SHR G_{S,U}{MIN,MAX} G_ABS
        G_AND G_OR G_XOR G_{ANY,Z,S}EXT G_SEXT_INREG G_{S,U}BFX G_CTPOP G_BITREVERSE
        G_CT{L,T}Z_ZERO_UNDEF G_AMDGPU_FFB{H_U32,L_B32} G_AMDGPU_{MAD,S_MUL}_{U64_U32,I64_I32}
        G_{,UN}MERGE_VALUES G_CONCAT_VECTORS G_INSERT G_BUILD_VECTOR{,_TRUNC}
        G_{EXTRACT,INSERT}_VECTOR_ELT G_AMDGPU_S_BUFFER_LOAD"""
    )
)


def _mapping_of(opcode: Opcode) -> Mapping:
    find = intrinsic_mapping if opcode.is_intrinsic else _BY_NAME.get
    return find(opcode.name) or _unlisted


MAPPINGS: Final = ByOpcode(_mapping_of)


def _unlisted(mapper: Mapper, instr: Instr) -> None:
    """Machine instructions, and generic ones without registers, have nothing to be assigned."""
    if instr.opcode.is_generic and VReg in map(type, instr.defs + instr.uses):
        raise mapper.refusal(instr, "no unit executes it; the legalizer should have replaced it")
    if any(type(result) is VReg and result.bank is None for result in instr.defs):
        raise mapper.refusal(instr, "a machine instruction's result needs a register class")
