"""The target-independent and generic opcodes. `Opcode` explains how operands are written."""

from functools import partial
from typing import Final

from amdgpu_isel.mir.opcode import (
    ATOMIC,
    BARRIER,
    COMMUTATIVE,
    CONVERGENT,
    DEBUG_INFO,
    HINT,
    LOADS,
    MAY_RAISE,
    PHI_LIKE,
    SIDE_EFFECTS,
    STORES,
    TERMINATOR,
    Kind,
    define,
)

standard = partial(define, Kind.STANDARD)
generic = partial(define, Kind.GENERIC)
numeric = partial(define, Kind.NUMERIC)
floating = partial(define, Kind.FLOATING)
target = partial(define, Kind.TARGET)

# Target-independent instructions that survive selection.
COPY: Final = standard("COPY", "r = r")
PHI: Final = standard("PHI", "r = ...", PHI_LIKE)
IMPLICIT_DEF: Final = standard("IMPLICIT_DEF", "r =")
REG_SEQUENCE: Final = standard("REG_SEQUENCE", "r = ...")
INSERT_SUBREG: Final = standard("INSERT_SUBREG", "r = r r i")
EXTRACT_SUBREG: Final = standard("EXTRACT_SUBREG", "r = r i")
SUBREG_TO_REG: Final = standard("SUBREG_TO_REG", "r = i r i")
KILL: Final = standard("KILL", "...")
# The instructions between these two stay together. MIR puts braces around them.
BUNDLE: Final = standard("BUNDLE", "...", SIDE_EFFECTS)
BUNDLE_END: Final = standard("}", "", SIDE_EFFECTS)
INLINEASM: Final = standard("INLINEASM", "...", SIDE_EFFECTS)
INLINEASM_BR: Final = standard("INLINEASM_BR", "...", SIDE_EFFECTS)
FAKE_USE: Final = standard("FAKE_USE", "...", SIDE_EFFECTS)
LIFETIME_START: Final = standard("LIFETIME_START", "...", SIDE_EFFECTS)
LIFETIME_END: Final = standard("LIFETIME_END", "...", SIDE_EFFECTS)
EH_LABEL: Final = standard("EH_LABEL", "...", SIDE_EFFECTS)
CFI_INSTRUCTION: Final = standard("CFI_INSTRUCTION", "...", SIDE_EFFECTS)
DBG_VALUE: Final = standard("DBG_VALUE", "...", SIDE_EFFECTS | DEBUG_INFO)
DBG_VALUE_LIST: Final = standard("DBG_VALUE_LIST", "...", SIDE_EFFECTS | DEBUG_INFO)
DBG_INSTR_REF: Final = standard("DBG_INSTR_REF", "...", SIDE_EFFECTS | DEBUG_INFO)
DBG_PHI: Final = standard("DBG_PHI", "...", SIDE_EFFECTS | DEBUG_INFO)
DBG_LABEL: Final = standard("DBG_LABEL", "...", SIDE_EFFECTS | DEBUG_INFO)
CONVERGENCECTRL_ENTRY: Final = standard("CONVERGENCECTRL_ENTRY", "...", CONVERGENT)
CONVERGENCECTRL_ANCHOR: Final = standard("CONVERGENCECTRL_ANCHOR", "...", CONVERGENT)
CONVERGENCECTRL_LOOP: Final = standard("CONVERGENCECTRL_LOOP", "...", CONVERGENT)
CONVERGENCECTRL_GLUE: Final = standard("CONVERGENCECTRL_GLUE", "...", CONVERGENT)

# Values.
G_IMPLICIT_DEF: Final = generic("G_IMPLICIT_DEF", "0 =")
G_CONSTANT: Final = generic("G_CONSTANT", "0 = int")
G_FCONSTANT: Final = floating("G_FCONSTANT", "0 = float")
G_FRAME_INDEX: Final = generic("G_FRAME_INDEX", "0 = frame")
G_GLOBAL_VALUE: Final = generic("G_GLOBAL_VALUE", "0 = global")
G_BLOCK_ADDR: Final = generic("G_BLOCK_ADDR", "0 = any")
G_CONSTANT_POOL: Final = generic("G_CONSTANT_POOL", "0 = any")
G_JUMP_TABLE: Final = generic("G_JUMP_TABLE", "0 = any")
G_FREEZE: Final = generic("G_FREEZE", "0 = 0")
G_CONSTANT_FOLD_BARRIER: Final = generic("G_CONSTANT_FOLD_BARRIER", "0 = 0")
G_ASSERT_SEXT: Final = generic("G_ASSERT_SEXT", "0 = 0 i", HINT)
G_ASSERT_ZEXT: Final = generic("G_ASSERT_ZEXT", "0 = 0 i", HINT)
G_ASSERT_ALIGN: Final = generic("G_ASSERT_ALIGN", "0 = 0 i", HINT)
G_SELECT: Final = generic("G_SELECT", "0 = 1 0 0")

# Integer arithmetic.
G_ADD: Final = numeric("G_ADD", "0 = 0 0", COMMUTATIVE)
G_MUL: Final = numeric("G_MUL", "0 = 0 0", COMMUTATIVE)
G_AND: Final = numeric("G_AND", "0 = 0 0", COMMUTATIVE)
G_OR: Final = numeric("G_OR", "0 = 0 0", COMMUTATIVE)
G_XOR: Final = numeric("G_XOR", "0 = 0 0", COMMUTATIVE)
G_UMULH: Final = numeric("G_UMULH", "0 = 0 0", COMMUTATIVE)
G_SMULH: Final = numeric("G_SMULH", "0 = 0 0", COMMUTATIVE)
G_SMIN: Final = numeric("G_SMIN", "0 = 0 0", COMMUTATIVE)
G_SMAX: Final = numeric("G_SMAX", "0 = 0 0", COMMUTATIVE)
G_UMIN: Final = numeric("G_UMIN", "0 = 0 0", COMMUTATIVE)
G_UMAX: Final = numeric("G_UMAX", "0 = 0 0", COMMUTATIVE)
G_UADDSAT: Final = numeric("G_UADDSAT", "0 = 0 0", COMMUTATIVE)
G_SADDSAT: Final = numeric("G_SADDSAT", "0 = 0 0", COMMUTATIVE)
G_ABDS: Final = numeric("G_ABDS", "0 = 0 0", COMMUTATIVE)
G_ABDU: Final = numeric("G_ABDU", "0 = 0 0", COMMUTATIVE)
G_SAVGCEIL: Final = numeric("G_SAVGCEIL", "0 = 0 0", COMMUTATIVE)
G_SAVGFLOOR: Final = numeric("G_SAVGFLOOR", "0 = 0 0", COMMUTATIVE)
G_UAVGCEIL: Final = numeric("G_UAVGCEIL", "0 = 0 0", COMMUTATIVE)
G_UAVGFLOOR: Final = numeric("G_UAVGFLOOR", "0 = 0 0", COMMUTATIVE)
G_SUB: Final = numeric("G_SUB", "0 = 0 0")
G_SDIV: Final = numeric("G_SDIV", "0 = 0 0")
G_UDIV: Final = numeric("G_UDIV", "0 = 0 0")
G_SREM: Final = numeric("G_SREM", "0 = 0 0")
G_UREM: Final = numeric("G_UREM", "0 = 0 0")
G_USUBSAT: Final = numeric("G_USUBSAT", "0 = 0 0")
G_SSUBSAT: Final = numeric("G_SSUBSAT", "0 = 0 0")
G_SDIVREM: Final = numeric("G_SDIVREM", "0 0 = 0 0")
G_UDIVREM: Final = numeric("G_UDIVREM", "0 0 = 0 0")
G_UADDO: Final = numeric("G_UADDO", "0 1 = 0 0", COMMUTATIVE)
G_SADDO: Final = numeric("G_SADDO", "0 1 = 0 0", COMMUTATIVE)
G_UMULO: Final = numeric("G_UMULO", "0 1 = 0 0", COMMUTATIVE)
G_SMULO: Final = numeric("G_SMULO", "0 1 = 0 0", COMMUTATIVE)
G_USUBO: Final = numeric("G_USUBO", "0 1 = 0 0")
G_SSUBO: Final = numeric("G_SSUBO", "0 1 = 0 0")
G_UADDE: Final = numeric("G_UADDE", "0 1 = 0 0 1")
G_SADDE: Final = numeric("G_SADDE", "0 1 = 0 0 1")
G_USUBE: Final = numeric("G_USUBE", "0 1 = 0 0 1")
G_SSUBE: Final = numeric("G_SSUBE", "0 1 = 0 0 1")
G_SHL: Final = numeric("G_SHL", "0 = 0 1")
G_LSHR: Final = numeric("G_LSHR", "0 = 0 1")
G_ASHR: Final = numeric("G_ASHR", "0 = 0 1")
G_ROTL: Final = numeric("G_ROTL", "0 = 0 1")
G_ROTR: Final = numeric("G_ROTR", "0 = 0 1")
G_USHLSAT: Final = numeric("G_USHLSAT", "0 = 0 1")
G_SSHLSAT: Final = numeric("G_SSHLSAT", "0 = 0 1")
G_FSHL: Final = numeric("G_FSHL", "0 = 0 0 1")
G_FSHR: Final = numeric("G_FSHR", "0 = 0 0 1")
G_SBFX: Final = numeric("G_SBFX", "0 = 0 1 1")
G_UBFX: Final = numeric("G_UBFX", "0 = 0 1 1")
G_SMULFIX: Final = numeric("G_SMULFIX", "0 = 0 0 i")
G_UMULFIX: Final = numeric("G_UMULFIX", "0 = 0 0 i")
G_SMULFIXSAT: Final = numeric("G_SMULFIXSAT", "0 = 0 0 i")
G_UMULFIXSAT: Final = numeric("G_UMULFIXSAT", "0 = 0 0 i")
G_SDIVFIX: Final = numeric("G_SDIVFIX", "0 = 0 0 i")
G_UDIVFIX: Final = numeric("G_UDIVFIX", "0 = 0 0 i")
G_SDIVFIXSAT: Final = numeric("G_SDIVFIXSAT", "0 = 0 0 i")
G_UDIVFIXSAT: Final = numeric("G_UDIVFIXSAT", "0 = 0 0 i")
G_ABS: Final = numeric("G_ABS", "0 = 0")
G_BSWAP: Final = numeric("G_BSWAP", "0 = 0")
G_BITREVERSE: Final = numeric("G_BITREVERSE", "0 = 0")
G_CTLZ: Final = numeric("G_CTLZ", "0 = 1")
G_CTLZ_ZERO_UNDEF: Final = numeric("G_CTLZ_ZERO_UNDEF", "0 = 1")
G_CTTZ: Final = numeric("G_CTTZ", "0 = 1")
G_CTTZ_ZERO_UNDEF: Final = numeric("G_CTTZ_ZERO_UNDEF", "0 = 1")
G_CTPOP: Final = numeric("G_CTPOP", "0 = 1")
G_SEXT_INREG: Final = numeric("G_SEXT_INREG", "0 = 0 i")
G_ICMP: Final = generic("G_ICMP", "0 = intpred 1 1")
G_SCMP: Final = numeric("G_SCMP", "0 = 1 1")
G_UCMP: Final = numeric("G_UCMP", "0 = 1 1")
G_PTR_ADD: Final = generic("G_PTR_ADD", "0 = 0 1")
G_PTRMASK: Final = generic("G_PTRMASK", "0 = 0 1")

# Conversions.
G_ANYEXT: Final = numeric("G_ANYEXT", "0 = 1")
G_SEXT: Final = numeric("G_SEXT", "0 = 1")
G_ZEXT: Final = numeric("G_ZEXT", "0 = 1")
G_TRUNC: Final = numeric("G_TRUNC", "0 = 1")
G_TRUNC_SSAT_S: Final = numeric("G_TRUNC_SSAT_S", "0 = 1")
G_TRUNC_SSAT_U: Final = numeric("G_TRUNC_SSAT_U", "0 = 1")
G_TRUNC_USAT_U: Final = numeric("G_TRUNC_USAT_U", "0 = 1")
G_BITCAST: Final = generic("G_BITCAST", "0 = 1")
G_PTRTOINT: Final = generic("G_PTRTOINT", "0 = 1")
G_INTTOPTR: Final = generic("G_INTTOPTR", "0 = 1")
G_ADDRSPACE_CAST: Final = generic("G_ADDRSPACE_CAST", "0 = 1")
G_FPEXT: Final = floating("G_FPEXT", "0 = 1")
G_FPTRUNC: Final = floating("G_FPTRUNC", "0 = 1")
G_FPTOSI: Final = numeric("G_FPTOSI", "0 = 1")
G_FPTOUI: Final = numeric("G_FPTOUI", "0 = 1")
G_FPTOSI_SAT: Final = numeric("G_FPTOSI_SAT", "0 = 1")
G_FPTOUI_SAT: Final = numeric("G_FPTOUI_SAT", "0 = 1")
G_SITOFP: Final = floating("G_SITOFP", "0 = 1")
G_UITOFP: Final = floating("G_UITOFP", "0 = 1")
G_LROUND: Final = numeric("G_LROUND", "0 = 1")
G_LLROUND: Final = numeric("G_LLROUND", "0 = 1")
G_INTRINSIC_LRINT: Final = numeric("G_INTRINSIC_LRINT", "0 = 1")
G_INTRINSIC_LLRINT: Final = numeric("G_INTRINSIC_LLRINT", "0 = 1")
G_INTRINSIC_FPTRUNC_ROUND: Final = numeric("G_INTRINSIC_FPTRUNC_ROUND", "0 = 1 i")

# Floating point.
G_FADD: Final = floating("G_FADD", "0 = 0 0", COMMUTATIVE)
G_FMUL: Final = floating("G_FMUL", "0 = 0 0", COMMUTATIVE)
G_FMINNUM: Final = floating("G_FMINNUM", "0 = 0 0", COMMUTATIVE)
G_FMAXNUM: Final = floating("G_FMAXNUM", "0 = 0 0", COMMUTATIVE)
G_FMINNUM_IEEE: Final = floating("G_FMINNUM_IEEE", "0 = 0 0", COMMUTATIVE)
G_FMAXNUM_IEEE: Final = floating("G_FMAXNUM_IEEE", "0 = 0 0", COMMUTATIVE)
G_FMINIMUM: Final = floating("G_FMINIMUM", "0 = 0 0", COMMUTATIVE)
G_FMAXIMUM: Final = floating("G_FMAXIMUM", "0 = 0 0", COMMUTATIVE)
G_FMINIMUMNUM: Final = floating("G_FMINIMUMNUM", "0 = 0 0", COMMUTATIVE)
G_FMAXIMUMNUM: Final = floating("G_FMAXIMUMNUM", "0 = 0 0", COMMUTATIVE)
G_FSUB: Final = floating("G_FSUB", "0 = 0 0")
G_FDIV: Final = floating("G_FDIV", "0 = 0 0")
G_FREM: Final = floating("G_FREM", "0 = 0 0")
G_FPOW: Final = floating("G_FPOW", "0 = 0 0")
G_FATAN2: Final = floating("G_FATAN2", "0 = 0 0")
G_FMA: Final = floating("G_FMA", "0 = 0 0 0", COMMUTATIVE)
G_FMAD: Final = floating("G_FMAD", "0 = 0 0 0", COMMUTATIVE)
G_FPOWI: Final = floating("G_FPOWI", "0 = 0 1")
G_FLDEXP: Final = floating("G_FLDEXP", "0 = 0 1")
G_FCOPYSIGN: Final = floating("G_FCOPYSIGN", "0 = 0 1")
G_FNEG: Final = floating("G_FNEG", "0 = 0")
G_FABS: Final = floating("G_FABS", "0 = 0")
G_FCANONICALIZE: Final = floating("G_FCANONICALIZE", "0 = 0")
G_FSQRT: Final = floating("G_FSQRT", "0 = 0")
G_FEXP: Final = floating("G_FEXP", "0 = 0")
G_FEXP2: Final = floating("G_FEXP2", "0 = 0")
G_FEXP10: Final = floating("G_FEXP10", "0 = 0")
G_FLOG: Final = floating("G_FLOG", "0 = 0")
G_FLOG2: Final = floating("G_FLOG2", "0 = 0")
G_FLOG10: Final = floating("G_FLOG10", "0 = 0")
G_FSIN: Final = floating("G_FSIN", "0 = 0")
G_FCOS: Final = floating("G_FCOS", "0 = 0")
G_FTAN: Final = floating("G_FTAN", "0 = 0")
G_FASIN: Final = floating("G_FASIN", "0 = 0")
G_FACOS: Final = floating("G_FACOS", "0 = 0")
G_FATAN: Final = floating("G_FATAN", "0 = 0")
G_FSINH: Final = floating("G_FSINH", "0 = 0")
G_FCOSH: Final = floating("G_FCOSH", "0 = 0")
G_FTANH: Final = floating("G_FTANH", "0 = 0")
G_FCEIL: Final = floating("G_FCEIL", "0 = 0")
G_FFLOOR: Final = floating("G_FFLOOR", "0 = 0")
G_FRINT: Final = floating("G_FRINT", "0 = 0")
G_FNEARBYINT: Final = floating("G_FNEARBYINT", "0 = 0")
G_INTRINSIC_TRUNC: Final = numeric("G_INTRINSIC_TRUNC", "0 = 0")
G_INTRINSIC_ROUND: Final = floating("G_INTRINSIC_ROUND", "0 = 0")
G_INTRINSIC_ROUNDEVEN: Final = floating("G_INTRINSIC_ROUNDEVEN", "0 = 0")
G_FSINCOS: Final = floating("G_FSINCOS", "0 0 = 0")
G_FMODF: Final = floating("G_FMODF", "0 0 = 0")
G_FFREXP: Final = floating("G_FFREXP", "0 1 = 0")
G_FCMP: Final = numeric("G_FCMP", "0 = floatpred 1 1")
G_IS_FPCLASS: Final = numeric("G_IS_FPCLASS", "0 = 1 i")
G_STRICT_FADD: Final = floating("G_STRICT_FADD", "0 = 0 0", COMMUTATIVE | MAY_RAISE)
G_STRICT_FMUL: Final = floating("G_STRICT_FMUL", "0 = 0 0", COMMUTATIVE | MAY_RAISE)
G_STRICT_FSUB: Final = floating("G_STRICT_FSUB", "0 = 0 0", MAY_RAISE)
G_STRICT_FDIV: Final = floating("G_STRICT_FDIV", "0 = 0 0", MAY_RAISE)
G_STRICT_FREM: Final = floating("G_STRICT_FREM", "0 = 0 0", MAY_RAISE)
G_STRICT_FMA: Final = floating("G_STRICT_FMA", "0 = 0 0 0", MAY_RAISE)
G_STRICT_FSQRT: Final = floating("G_STRICT_FSQRT", "0 = 0", MAY_RAISE)
G_STRICT_FLDEXP: Final = floating("G_STRICT_FLDEXP", "0 = 0 1", MAY_RAISE)
G_GET_FPENV: Final = generic("G_GET_FPENV", "0 =", SIDE_EFFECTS)
G_GET_FPMODE: Final = generic("G_GET_FPMODE", "0 =", SIDE_EFFECTS)
G_GET_ROUNDING: Final = generic("G_GET_ROUNDING", "0 =", SIDE_EFFECTS)
G_SET_FPENV: Final = generic("G_SET_FPENV", "= 0", SIDE_EFFECTS)
G_SET_FPMODE: Final = generic("G_SET_FPMODE", "= 0", SIDE_EFFECTS)
G_SET_ROUNDING: Final = generic("G_SET_ROUNDING", "= 0", SIDE_EFFECTS)
G_RESET_FPENV: Final = generic("G_RESET_FPENV", "=", SIDE_EFFECTS)
G_RESET_FPMODE: Final = generic("G_RESET_FPMODE", "=", SIDE_EFFECTS)

# Vectors and aggregates.
G_MERGE_VALUES: Final = generic("G_MERGE_VALUES", "0 = 1...")
G_BUILD_VECTOR: Final = generic("G_BUILD_VECTOR", "0 = 1...")
G_BUILD_VECTOR_TRUNC: Final = generic("G_BUILD_VECTOR_TRUNC", "0 = 1...")
G_CONCAT_VECTORS: Final = generic("G_CONCAT_VECTORS", "0 = 1...")
G_UNMERGE_VALUES: Final = generic("G_UNMERGE_VALUES", "0... = 1")
G_EXTRACT: Final = generic("G_EXTRACT", "0 = 1 i")
G_EXTRACT_SUBVECTOR: Final = generic("G_EXTRACT_SUBVECTOR", "0 = 1 i")
G_INSERT: Final = generic("G_INSERT", "0 = 0 1 i")
G_INSERT_SUBVECTOR: Final = generic("G_INSERT_SUBVECTOR", "0 = 0 1 i")
G_EXTRACT_VECTOR_ELT: Final = generic("G_EXTRACT_VECTOR_ELT", "0 = 1 2")
G_INSERT_VECTOR_ELT: Final = generic("G_INSERT_VECTOR_ELT", "0 = 0 1 2")
G_SHUFFLE_VECTOR: Final = generic("G_SHUFFLE_VECTOR", "0 = 1 1 mask")
G_VECTOR_COMPRESS: Final = generic("G_VECTOR_COMPRESS", "0 = 0 1 0")
G_SPLAT_VECTOR: Final = generic("G_SPLAT_VECTOR", "0 = 1")
G_VECREDUCE_ADD: Final = generic("G_VECREDUCE_ADD", "0 = 1")
G_VECREDUCE_MUL: Final = generic("G_VECREDUCE_MUL", "0 = 1")
G_VECREDUCE_AND: Final = generic("G_VECREDUCE_AND", "0 = 1")
G_VECREDUCE_OR: Final = generic("G_VECREDUCE_OR", "0 = 1")
G_VECREDUCE_XOR: Final = generic("G_VECREDUCE_XOR", "0 = 1")
G_VECREDUCE_SMAX: Final = generic("G_VECREDUCE_SMAX", "0 = 1")
G_VECREDUCE_SMIN: Final = generic("G_VECREDUCE_SMIN", "0 = 1")
G_VECREDUCE_UMAX: Final = generic("G_VECREDUCE_UMAX", "0 = 1")
G_VECREDUCE_UMIN: Final = generic("G_VECREDUCE_UMIN", "0 = 1")
G_VECREDUCE_FADD: Final = generic("G_VECREDUCE_FADD", "0 = 1")
G_VECREDUCE_FMUL: Final = generic("G_VECREDUCE_FMUL", "0 = 1")
G_VECREDUCE_FMAX: Final = generic("G_VECREDUCE_FMAX", "0 = 1")
G_VECREDUCE_FMIN: Final = generic("G_VECREDUCE_FMIN", "0 = 1")
G_VECREDUCE_FMAXIMUM: Final = generic("G_VECREDUCE_FMAXIMUM", "0 = 1")
G_VECREDUCE_FMINIMUM: Final = generic("G_VECREDUCE_FMINIMUM", "0 = 1")
G_VECREDUCE_SEQ_FADD: Final = generic("G_VECREDUCE_SEQ_FADD", "0 = 1 2")
G_VECREDUCE_SEQ_FMUL: Final = generic("G_VECREDUCE_SEQ_FMUL", "0 = 1 2")

# Memory.
G_LOAD: Final = generic("G_LOAD", "0 = 1", LOADS)
G_SEXTLOAD: Final = generic("G_SEXTLOAD", "0 = 1", LOADS)
G_ZEXTLOAD: Final = generic("G_ZEXTLOAD", "0 = 1", LOADS)
G_STORE: Final = generic("G_STORE", "= 0 1", STORES)
G_ATOMIC_CMPXCHG: Final = generic("G_ATOMIC_CMPXCHG", "0 = 1 0 0", ATOMIC)
G_ATOMIC_CMPXCHG_WITH_SUCCESS: Final = generic(
    "G_ATOMIC_CMPXCHG_WITH_SUCCESS", "0 1 = 2 0 0", ATOMIC
)
G_ATOMICRMW_XCHG: Final = generic("G_ATOMICRMW_XCHG", "0 = 1 0", ATOMIC)
G_ATOMICRMW_ADD: Final = generic("G_ATOMICRMW_ADD", "0 = 1 0", ATOMIC)
G_ATOMICRMW_SUB: Final = generic("G_ATOMICRMW_SUB", "0 = 1 0", ATOMIC)
G_ATOMICRMW_AND: Final = generic("G_ATOMICRMW_AND", "0 = 1 0", ATOMIC)
G_ATOMICRMW_NAND: Final = generic("G_ATOMICRMW_NAND", "0 = 1 0", ATOMIC)
G_ATOMICRMW_OR: Final = generic("G_ATOMICRMW_OR", "0 = 1 0", ATOMIC)
G_ATOMICRMW_XOR: Final = generic("G_ATOMICRMW_XOR", "0 = 1 0", ATOMIC)
G_ATOMICRMW_MAX: Final = generic("G_ATOMICRMW_MAX", "0 = 1 0", ATOMIC)
G_ATOMICRMW_MIN: Final = generic("G_ATOMICRMW_MIN", "0 = 1 0", ATOMIC)
G_ATOMICRMW_UMAX: Final = generic("G_ATOMICRMW_UMAX", "0 = 1 0", ATOMIC)
G_ATOMICRMW_UMIN: Final = generic("G_ATOMICRMW_UMIN", "0 = 1 0", ATOMIC)
G_ATOMICRMW_FADD: Final = generic("G_ATOMICRMW_FADD", "0 = 1 0", ATOMIC)
G_ATOMICRMW_FSUB: Final = generic("G_ATOMICRMW_FSUB", "0 = 1 0", ATOMIC)
G_ATOMICRMW_FMAX: Final = generic("G_ATOMICRMW_FMAX", "0 = 1 0", ATOMIC)
G_ATOMICRMW_FMIN: Final = generic("G_ATOMICRMW_FMIN", "0 = 1 0", ATOMIC)
G_ATOMICRMW_FMAXIMUM: Final = generic("G_ATOMICRMW_FMAXIMUM", "0 = 1 0", ATOMIC)
G_ATOMICRMW_FMINIMUM: Final = generic("G_ATOMICRMW_FMINIMUM", "0 = 1 0", ATOMIC)
G_ATOMICRMW_UINC_WRAP: Final = generic("G_ATOMICRMW_UINC_WRAP", "0 = 1 0", ATOMIC)
G_ATOMICRMW_UDEC_WRAP: Final = generic("G_ATOMICRMW_UDEC_WRAP", "0 = 1 0", ATOMIC)
G_ATOMICRMW_USUB_COND: Final = generic("G_ATOMICRMW_USUB_COND", "0 = 1 0", ATOMIC)
G_ATOMICRMW_USUB_SAT: Final = generic("G_ATOMICRMW_USUB_SAT", "0 = 1 0", ATOMIC)
G_FENCE: Final = generic("G_FENCE", "= i i", SIDE_EFFECTS)
G_PREFETCH: Final = generic("G_PREFETCH", "= 0 i i i", SIDE_EFFECTS | LOADS | STORES)
G_MEMCPY: Final = generic("G_MEMCPY", "= 0 1 2 i", LOADS | STORES)
G_MEMMOVE: Final = generic("G_MEMMOVE", "= 0 1 2 i", LOADS | STORES)
G_MEMCPY_INLINE: Final = generic("G_MEMCPY_INLINE", "= 0 1 2", LOADS | STORES)
G_MEMSET: Final = generic("G_MEMSET", "= 0 1 2 i", STORES)
G_DYN_STACKALLOC: Final = generic("G_DYN_STACKALLOC", "0 = 1 i", SIDE_EFFECTS)
G_STACKSAVE: Final = generic("G_STACKSAVE", "0 =", SIDE_EFFECTS)
G_READCYCLECOUNTER: Final = generic("G_READCYCLECOUNTER", "0 =", SIDE_EFFECTS)
G_READSTEADYCOUNTER: Final = generic("G_READSTEADYCOUNTER", "0 =", SIDE_EFFECTS)
G_STACKRESTORE: Final = generic("G_STACKRESTORE", "= 0", SIDE_EFFECTS)
G_READ_REGISTER: Final = generic("G_READ_REGISTER", "0 = any", SIDE_EFFECTS | CONVERGENT)
G_WRITE_REGISTER: Final = generic("G_WRITE_REGISTER", "= any 0", SIDE_EFFECTS | CONVERGENT)

# Control.
G_PHI: Final = generic("G_PHI", "0 = ...", PHI_LIKE)
G_BR: Final = generic("G_BR", "= block", TERMINATOR | BARRIER)
G_BRCOND: Final = generic("G_BRCOND", "= 0 block", TERMINATOR)
G_BRINDIRECT: Final = generic("G_BRINDIRECT", "= 0", TERMINATOR | BARRIER)
G_BRJT: Final = generic("G_BRJT", "= 0 any 1", TERMINATOR | BARRIER)
G_TRAP: Final = generic("G_TRAP", "=", SIDE_EFFECTS)
G_DEBUGTRAP: Final = generic("G_DEBUGTRAP", "=", SIDE_EFFECTS)
G_UBSANTRAP: Final = generic("G_UBSANTRAP", "= i", SIDE_EFFECTS)
G_SI_CALL: Final = target("G_SI_CALL", "r = r any any", SIDE_EFFECTS | CONVERGENT)

# AMDGPU's own generic instructions.
G_AMDGPU_FFBH_U32: Final = target("G_AMDGPU_FFBH_U32", "0 = 1")
G_AMDGPU_FFBL_B32: Final = target("G_AMDGPU_FFBL_B32", "0 = 1")
G_AMDGPU_RCP_IFLAG: Final = target("G_AMDGPU_RCP_IFLAG", "0 = 1")
G_AMDGPU_CLAMP: Final = target("G_AMDGPU_CLAMP", "0 = 0")
G_AMDGPU_CVT_F32_UBYTE0: Final = target("G_AMDGPU_CVT_F32_UBYTE0", "0 = 0")
G_AMDGPU_CVT_F32_UBYTE1: Final = target("G_AMDGPU_CVT_F32_UBYTE1", "0 = 0")
G_AMDGPU_CVT_F32_UBYTE2: Final = target("G_AMDGPU_CVT_F32_UBYTE2", "0 = 0")
G_AMDGPU_CVT_F32_UBYTE3: Final = target("G_AMDGPU_CVT_F32_UBYTE3", "0 = 0")
G_AMDGPU_WAVE_ADDRESS: Final = target("G_AMDGPU_WAVE_ADDRESS", "0 = r")
G_AMDGPU_WHOLE_WAVE_FUNC_SETUP: Final = target(
    "G_AMDGPU_WHOLE_WAVE_FUNC_SETUP", "0 =", SIDE_EFFECTS | CONVERGENT
)
G_AMDGPU_WHOLE_WAVE_FUNC_RETURN: Final = target(
    "G_AMDGPU_WHOLE_WAVE_FUNC_RETURN", "= 0", SIDE_EFFECTS | TERMINATOR | BARRIER
)
G_AMDGPU_FMIN_LEGACY: Final = target("G_AMDGPU_FMIN_LEGACY", "0 = 0 0")
G_AMDGPU_FMAX_LEGACY: Final = target("G_AMDGPU_FMAX_LEGACY", "0 = 0 0")
G_AMDGPU_CVT_PK_I16_I32: Final = target("G_AMDGPU_CVT_PK_I16_I32", "0 = 1 1")
# Ours, not llc's: two floats, rounded to bfloats, in the halves of a word.
G_AMDGPU_CVT_PK_BF16_F32: Final = target("G_AMDGPU_CVT_PK_BF16_F32", "0 = 0 0")
G_AMDGPU_RCP_BF16: Final = target("G_AMDGPU_RCP_BF16", "0 = 0")
G_AMDGPU_RSQ_BF16: Final = target("G_AMDGPU_RSQ_BF16", "0 = 0")
G_AMDGPU_SQRT_BF16: Final = target("G_AMDGPU_SQRT_BF16", "0 = 0")
G_AMDGPU_EXP_BF16: Final = target("G_AMDGPU_EXP_BF16", "0 = 0")
G_AMDGPU_LOG_BF16: Final = target("G_AMDGPU_LOG_BF16", "0 = 0")
G_AMDGPU_SIN_BF16: Final = target("G_AMDGPU_SIN_BF16", "0 = 0")
G_AMDGPU_COS_BF16: Final = target("G_AMDGPU_COS_BF16", "0 = 0")
G_AMDGPU_TANH_BF16: Final = target("G_AMDGPU_TANH_BF16", "0 = 0")
G_AMDGPU_PK_ADD_BF16: Final = target("G_AMDGPU_PK_ADD_BF16", "0 = 0 0")
G_AMDGPU_PK_MUL_BF16: Final = target("G_AMDGPU_PK_MUL_BF16", "0 = 0 0")
G_AMDGPU_PK_FMA_BF16: Final = target("G_AMDGPU_PK_FMA_BF16", "0 = 0 0 0")
G_AMDGPU_S_MUL_I64_I32: Final = target("G_AMDGPU_S_MUL_I64_I32", "0 = 0 0")
G_AMDGPU_S_MUL_U64_U32: Final = target("G_AMDGPU_S_MUL_U64_U32", "0 = 0 0")
G_AMDGPU_SMED3: Final = target("G_AMDGPU_SMED3", "0 = 0 0 0")
G_AMDGPU_UMED3: Final = target("G_AMDGPU_UMED3", "0 = 0 0 0")
G_AMDGPU_FMED3: Final = target("G_AMDGPU_FMED3", "0 = 0 0 0")
G_AMDGPU_MAD_U64_U32: Final = target("G_AMDGPU_MAD_U64_U32", "0 1 = 2 2 3")
G_AMDGPU_MAD_I64_I32: Final = target("G_AMDGPU_MAD_I64_I32", "0 1 = 2 2 3")
G_AMDGPU_ATOMIC_CMPXCHG: Final = target("G_AMDGPU_ATOMIC_CMPXCHG", "0 = 1 2", ATOMIC)
G_AMDGPU_LOAD_D16_LO: Final = target("G_AMDGPU_LOAD_D16_LO", "0 = 1 2", LOADS)
G_AMDGPU_LOAD_D16_LO_I8: Final = target("G_AMDGPU_LOAD_D16_LO_I8", "0 = 1 2", LOADS)
G_AMDGPU_LOAD_D16_LO_U8: Final = target("G_AMDGPU_LOAD_D16_LO_U8", "0 = 1 2", LOADS)
G_AMDGPU_LOAD_D16_HI: Final = target("G_AMDGPU_LOAD_D16_HI", "0 = 1 2", LOADS)
G_AMDGPU_LOAD_D16_HI_I8: Final = target("G_AMDGPU_LOAD_D16_HI_I8", "0 = 1 2", LOADS)
G_AMDGPU_LOAD_D16_HI_U8: Final = target("G_AMDGPU_LOAD_D16_HI_U8", "0 = 1 2", LOADS)
G_AMDGPU_COPY_SCC_VCC: Final = target("G_AMDGPU_COPY_SCC_VCC", "0 = 1")
G_AMDGPU_COPY_VCC_SCC: Final = target("G_AMDGPU_COPY_VCC_SCC", "0 = 1")
G_AMDGPU_READANYLANE: Final = target("G_AMDGPU_READANYLANE", "0 = 0")
G_AMDGPU_INTRIN_IMAGE_LOAD: Final = target("G_AMDGPU_INTRIN_IMAGE_LOAD", "...", SIDE_EFFECTS)
G_AMDGPU_INTRIN_IMAGE_LOAD_D16: Final = target(
    "G_AMDGPU_INTRIN_IMAGE_LOAD_D16", "...", SIDE_EFFECTS
)
G_AMDGPU_INTRIN_IMAGE_LOAD_NORET: Final = target(
    "G_AMDGPU_INTRIN_IMAGE_LOAD_NORET", "...", SIDE_EFFECTS
)
G_AMDGPU_INTRIN_IMAGE_STORE: Final = target("G_AMDGPU_INTRIN_IMAGE_STORE", "...", SIDE_EFFECTS)
G_AMDGPU_INTRIN_IMAGE_STORE_D16: Final = target(
    "G_AMDGPU_INTRIN_IMAGE_STORE_D16", "...", SIDE_EFFECTS
)
G_AMDGPU_BVH_INTERSECT_RAY: Final = target("G_AMDGPU_BVH_INTERSECT_RAY", "...", SIDE_EFFECTS)
G_AMDGPU_BVH8_INTERSECT_RAY: Final = target("G_AMDGPU_BVH8_INTERSECT_RAY", "...", SIDE_EFFECTS)
G_AMDGPU_BVH_DUAL_INTERSECT_RAY: Final = target(
    "G_AMDGPU_BVH_DUAL_INTERSECT_RAY", "...", SIDE_EFFECTS
)
G_AMDGPU_S_BUFFER_LOAD: Final = target("G_AMDGPU_S_BUFFER_LOAD", "0 = 1 2 i", LOADS)
G_AMDGPU_S_BUFFER_LOAD_SBYTE: Final = target("G_AMDGPU_S_BUFFER_LOAD_SBYTE", "0 = 1 2 i", LOADS)
G_AMDGPU_S_BUFFER_LOAD_UBYTE: Final = target("G_AMDGPU_S_BUFFER_LOAD_UBYTE", "0 = 1 2 i", LOADS)
G_AMDGPU_S_BUFFER_LOAD_SSHORT: Final = target("G_AMDGPU_S_BUFFER_LOAD_SSHORT", "0 = 1 2 i", LOADS)
G_AMDGPU_S_BUFFER_LOAD_USHORT: Final = target("G_AMDGPU_S_BUFFER_LOAD_USHORT", "0 = 1 2 i", LOADS)
G_AMDGPU_S_BUFFER_PREFETCH: Final = target("G_AMDGPU_S_BUFFER_PREFETCH", "= 0 i 1", SIDE_EFFECTS)
G_AMDGPU_BUFFER_LOAD: Final = target("G_AMDGPU_BUFFER_LOAD", "0 = 1 2 2 2 i i i", LOADS)
G_AMDGPU_BUFFER_LOAD_TFE: Final = target("G_AMDGPU_BUFFER_LOAD_TFE", "0 = 1 2 2 2 i i i", LOADS)
G_AMDGPU_BUFFER_LOAD_UBYTE: Final = target("G_AMDGPU_BUFFER_LOAD_UBYTE", "0 = 1 2 2 2 i i i", LOADS)
G_AMDGPU_BUFFER_LOAD_UBYTE_TFE: Final = target(
    "G_AMDGPU_BUFFER_LOAD_UBYTE_TFE", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_SBYTE: Final = target("G_AMDGPU_BUFFER_LOAD_SBYTE", "0 = 1 2 2 2 i i i", LOADS)
G_AMDGPU_BUFFER_LOAD_SBYTE_TFE: Final = target(
    "G_AMDGPU_BUFFER_LOAD_SBYTE_TFE", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_USHORT: Final = target(
    "G_AMDGPU_BUFFER_LOAD_USHORT", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_USHORT_TFE: Final = target(
    "G_AMDGPU_BUFFER_LOAD_USHORT_TFE", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_SSHORT: Final = target(
    "G_AMDGPU_BUFFER_LOAD_SSHORT", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_SSHORT_TFE: Final = target(
    "G_AMDGPU_BUFFER_LOAD_SSHORT_TFE", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_FORMAT: Final = target(
    "G_AMDGPU_BUFFER_LOAD_FORMAT", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_FORMAT_TFE: Final = target(
    "G_AMDGPU_BUFFER_LOAD_FORMAT_TFE", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_FORMAT_D16: Final = target(
    "G_AMDGPU_BUFFER_LOAD_FORMAT_D16", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_BUFFER_LOAD_FORMAT_D16_TFE: Final = target(  # ours: llc 22 cannot compile such a load
    "G_AMDGPU_BUFFER_LOAD_FORMAT_D16_TFE", "0 = 1 2 2 2 i i i", LOADS
)
G_AMDGPU_TBUFFER_LOAD_FORMAT: Final = target(
    "G_AMDGPU_TBUFFER_LOAD_FORMAT", "0 = 1 2 2 2 i i i i", LOADS
)
G_AMDGPU_TBUFFER_LOAD_FORMAT_D16: Final = target(
    "G_AMDGPU_TBUFFER_LOAD_FORMAT_D16", "0 = 1 2 2 2 i i i i", LOADS
)
G_AMDGPU_BUFFER_STORE: Final = target("G_AMDGPU_BUFFER_STORE", "= 0 1 2 2 2 i i i", STORES)
G_AMDGPU_BUFFER_STORE_BYTE: Final = target(
    "G_AMDGPU_BUFFER_STORE_BYTE", "= 0 1 2 2 2 i i i", STORES
)
G_AMDGPU_BUFFER_STORE_SHORT: Final = target(
    "G_AMDGPU_BUFFER_STORE_SHORT", "= 0 1 2 2 2 i i i", STORES
)
G_AMDGPU_BUFFER_STORE_FORMAT: Final = target(
    "G_AMDGPU_BUFFER_STORE_FORMAT", "= 0 1 2 2 2 i i i", STORES
)
G_AMDGPU_BUFFER_STORE_FORMAT_D16: Final = target(
    "G_AMDGPU_BUFFER_STORE_FORMAT_D16", "= 0 1 2 2 2 i i i", STORES
)
G_AMDGPU_TBUFFER_STORE_FORMAT: Final = target(
    "G_AMDGPU_TBUFFER_STORE_FORMAT", "= 0 1 2 2 2 i i i i", STORES
)
G_AMDGPU_TBUFFER_STORE_FORMAT_D16: Final = target(
    "G_AMDGPU_TBUFFER_STORE_FORMAT_D16", "= 0 1 2 2 2 i i i i", STORES
)
G_AMDGPU_BUFFER_ATOMIC_SWAP: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_SWAP", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_ADD: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_ADD", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_SUB: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_SUB", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_SMIN: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_SMIN", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_UMIN: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_UMIN", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_SMAX: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_SMAX", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_UMAX: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_UMAX", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_AND: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_AND", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_OR: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_OR", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_XOR: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_XOR", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_INC: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_INC", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_DEC: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_DEC", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_COND_SUB_U32: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_COND_SUB_U32", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_SUB_CLAMP_U32: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_SUB_CLAMP_U32", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_FADD: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_FADD", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_FMIN: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_FMIN", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_FMAX: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_FMAX", "0 = 0 1 2 2 2 i i i", ATOMIC
)
G_AMDGPU_BUFFER_ATOMIC_CMPSWAP: Final = target(
    "G_AMDGPU_BUFFER_ATOMIC_CMPSWAP", "0 = 0 0 1 2 2 2 i i i", ATOMIC
)

PLAIN_LOADS: Final = (G_LOAD, G_ZEXTLOAD, G_SEXTLOAD)  # no intrinsic, and no read-modify-write
