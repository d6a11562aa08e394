"""Rewrites a function without the type `bf16`, in which few chips compute, and only in pairs.

A bfloat is the high half of a float. Its arithmetic becomes that of floats, with each result
rounded, and whatever only moves it moves an `s16`. This comes before any combine or rule looks at
the function, so none can take a bfloat for a half.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.floats import is_never_nan
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.errors import CompileError
from amdgpu_isel.legalize.amdgpu.bfloat_rounding import Bfloat, BfloatRounder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN, NNAN
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, Operand, VReg, register_of
from amdgpu_isel.mir.opcode import ATOMIC, Kind, Opcode, amdgcn_intrinsics, intrinsic
from amdgpu_isel.mir.operands import FloatConst, int_const
from amdgpu_isel.mir.types import bf16, s16, s32, scalar, v2s16, vector
from amdgpu_isel.targets import Subtarget

_SIGN = 0x8000
_FEW_ELEMENTS = 32  # to extend them all for the sake of one


def lower_bfloats(function: Function, subtarget: Subtarget) -> None:
    bfloats = {reg for reg in function.registers if reg.type.element is bf16}
    if not bfloats:
        return
    for reg in bfloats:
        reg.type = reg.type.with_element(s16)
    lowering = _Lowering(function, subtarget, bfloats)
    for block in function.top_down_order():
        for instr in block:
            if not bfloats.isdisjoint(map(register_of, (*instr.defs, *instr.uses))):
                lowering.lower(instr)


class _Lowering(BfloatRounder):
    def __init__(self, function: Function, subtarget: Subtarget, bfloats: set[VReg]) -> None:
        super().__init__(function, subtarget)
        self.bfloats = bfloats
        keeps_denormals = FloatMode(function, subtarget).keeps_denormals(32)
        self.has_packed_forms = subtarget.has("bf16-pk-insts") and keeps_denormals
        self.has_functions = subtarget.has("bf16-trans-insts")
        self.tracker = ValueTracker(function, subtarget)
        # The elements of each result of arithmetic, as floats. Those that nothing reads are dead.
        self.computed: dict[VReg, list[VReg]] = {}
        self.extended: dict[tuple[VReg, Block], list[VReg]] = {}

    def lower(self, instr: Instr) -> None:
        self.before(instr)
        if instr.opcode in _PACKED and self.has_packed_forms:
            self.compute_in_pairs(instr)
        elif instr.opcode in _FUNCTIONS and self.has_functions:
            instr.update(_FUNCTIONS[instr.opcode])
        elif instr.opcode in _ARITHMETIC:
            self.compute(instr, _ARITHMETIC[instr.opcode])
        elif instr.opcode is op.G_FCONSTANT:
            instr.update(op.G_CONSTANT, uses=[int_const(16, instr.uses[0].pattern)])
        elif instr.opcode is op.G_BITCAST and len(_types(instr)) == 1:
            instr.update(op.COPY)
        elif instr.opcode.kind is Kind.FLOATING or instr.opcode in _UNSUPPORTED:
            raise self.refusal(instr, "it is not supported for bfloat: extend to float first")
        elif instr.memory:
            self.retype_access(instr)
        elif instr.opcode.traits & ATOMIC == ATOMIC:
            raise self.refusal(instr, "it needs a memory operand, to say that these are bfloats")

    def refusal(self, instr: Instr, reason: str) -> CompileError:
        return CompileError("legalize", self.function.name, str(instr), reason)

    def retype_access(self, instr: Instr) -> None:
        """An atomic operation's access is the one place where `bf16` stays, to choose its adder."""
        (access,) = instr.memory
        if access.loads and access.stores and instr.opcode not in _EXCHANGES and instr.defs:
            instr.memory = (access.replace(type=instr.defs[0].type.with_element(bf16)),)
        elif access.type and access.type.element is bf16:
            instr.memory = (access.replace(type=access.type.with_element(s16)),)

    def compute(self, instr: Instr, operation: _Operation) -> None:
        """Define the results anew, an element at a time."""
        results, sources = list(map(register_of, instr.defs)), list(map(register_of, instr.uses))
        count = results[0].type.lanes
        columns = [self.elements(source, count) for source in sources]
        rows = [operation(self, instr, operands) for operands in zip(*columns, strict=True)]
        self.after(instr)
        instr.erase()
        for result, elements in zip(results, zip(*rows, strict=True), strict=True):
            if result not in self.bfloats:
                self.join(result, elements)
                continue
            self.computed[result] = [element.as_float for element in elements]
            if instr.opcode in (op.G_FNEG, op.G_FABS):  # two at a time, on the bits
                is_negation = instr.opcode is op.G_FNEG
                mask = self.constant(result.type, _SIGN if is_negation else _SIGN - 1)
                self.build(op.G_XOR if is_negation else op.G_AND, result, sources[0], mask)
            else:
                self.join(result, [element.bits for element in elements])

    def compute_in_pairs(self, instr: Instr) -> None:
        result, columns = register_of(instr.defs[0]), map(self.pairs, map(register_of, instr.uses))
        pairs = []
        for first, *rest in zip(*columns, strict=True):
            if instr.opcode is op.G_FSUB:  # the sign is where a half has it
                rest = [self.build(op.G_FNEG, v2s16, *rest)]
            pairs.append(self.build(_PACKED[instr.opcode], v2s16, first, *rest))
        self.after(instr)
        instr.erase()
        if result.type is v2s16:
            self.copy(result, pairs[0])
        elif result.type.lanes % 2:
            self.join(result, [half for pair in pairs for half in self.unmerge(s16, pair)][:-1])
        else:
            self.merge(result, pairs)

    def pairs(self, reg: VReg) -> list[VReg]:
        if reg.type.lanes % 2 == 0:
            return [reg] if reg.type is v2s16 else self.unmerge(v2s16, reg)
        halves = [*(self.unmerge(s16, reg) if reg.type.is_vector else [reg]), self.undef(s16)]
        return [self.merge(v2s16, halves[at : at + 2]) for at in range(0, len(halves), 2)]

    def join(self, result: VReg, elements: Sequence[VReg]) -> None:
        if result.type.is_vector:
            self.merge(result, elements)
        else:
            self.copy(result, elements[0])

    def elements(self, source: Operand, count: int) -> list[Operand]:
        """An operand for each of `count` operations, with floats for bfloats."""
        if source in self.bfloats:
            return self.as_floats(source)
        if isinstance(source, VReg) and source.type.is_vector:
            return self.unmerge(source.type.element, source)
        return [source] * count

    def as_floats(self, reg: VReg) -> list[VReg]:
        if reg in self.computed:
            return self.computed[reg]
        if (reg, self.block) not in self.extended:
            self.extended[reg, self.block] = self.extend(reg)
        return self.extended[reg, self.block]

    def extend(self, reg: VReg) -> list[VReg]:
        made, count = reg.definition, reg.type.lanes
        if made and made.opcode is op.G_EXTRACT_VECTOR_ELT and made.uses[0] in self.bfloats:
            whole, index = made.uses[0], constant_of(made.uses[1])
            if index is not None and 0 <= index < whole.type.lanes <= _FEW_ELEMENTS:
                return [self.as_floats(whole)[index]]
        if made and made.opcode is op.G_CONSTANT:
            return [self.float_constant(s32, FloatConst("float", made.uses[0].unsigned << 16))]
        if made and made.opcode is op.G_BUILD_VECTOR:
            return [self.part_as_float(register_of(element)) for element in made.uses]
        if count % 2:
            halves = self.unmerge(s16, reg) if count > 1 else [reg]
            return [self.shifted_up(half) for half in halves]
        whole = self.cast(vector(count // 2, s32), reg)
        return [
            element
            for pair in (self.unmerge(s32, whole) if count > 2 else [whole])
            for element in (self.word(op.G_SHL, pair, 16), self.high_half(pair))
        ]

    def part_as_float(self, element: VReg) -> VReg:
        """It looks no further up a chain of extracts and builds, which may be of any length."""
        made = element.definition
        if made and made.opcode is op.G_EXTRACT_VECTOR_ELT:
            return self.shifted_up(element)
        return self.as_floats(element)[0]

    def shifted_up(self, half: VReg) -> VReg:
        return self.word(op.G_SHL, self.build(op.G_ANYEXT, s32, half), 16)

    def as_float_operation(self, instr: Instr, operands: Sequence[Operand]) -> list[VReg]:
        results = map(register_of, instr.defs)
        types = [s32 if result in self.bfloats else result.type.element for result in results]
        return self.emit(instr.opcode, types, operands, instr.flags).defs


def _types(instr: Instr) -> set[object]:
    return {register_of(operand).type for operand in (*instr.defs, *instr.uses)}


# Each takes the operands for one element, and gives that element of each result.
_Operation = Callable[[_Lowering, Instr, Sequence[Operand]], Sequence[Operand]]


def _exact(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> list[Bfloat | VReg]:
    """For results that are bfloats already, or are no bfloats at all."""
    results = zip(map(register_of, instr.defs), b.as_float_operation(instr, operands), strict=True)
    return [b.exactly(new) if old in b.bfloats else new for old, new in results]


def _rounded(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> list[Bfloat]:
    """A float has over twice the digits, so a sum, product, quotient or root may round twice.

    The NaN of a sum or product is an operand's or the default one, and so already a bfloat.
    """
    is_safe = bool(instr.flags & NNAN) or instr.opcode in (op.G_FADD, op.G_FSUB, op.G_FMUL)
    return [b.nearest(x, wide_nan=not is_safe) for x in b.as_float_operation(instr, operands)]


def _fused(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> list[Bfloat]:
    return _rounded(b, instr, operands) if instr.flags & AFN else [b.fused(*operands)]


def _unfused(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> list[Bfloat]:
    x, y, addend = operands
    product = b.nearest(b.build(op.G_FMUL, s32, x, y, flags=instr.flags), wide_nan=False)
    total = b.build(op.G_FADD, s32, product.as_float, addend, flags=instr.flags)
    return [b.nearest(total, wide_nan=False)]


def _extended(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> Sequence[VReg]:
    is_float = register_of(instr.defs[0]).type.element is s32
    return operands if is_float else b.as_float_operation(instr, operands)


def _truncated(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> list[Bfloat]:
    (x,) = operands
    wide_nan = not (instr.flags & NNAN or is_never_nan(x))
    if x.type is not s32:
        return [b.from_double(x, wide_nan=wide_nan)]
    if b.tracker.masked_is_zero(x, 0xFFFF):
        return [b.exactly(x)]
    return [b.nearest(x, wide_nan=wide_nan)]


def _from_integer(b: _Lowering, instr: Instr, operands: Sequence[Operand]) -> list[Bfloat]:
    (n,) = operands
    is_signed = instr.opcode is op.G_SITOFP
    spare = b.tracker.sign_bits(n) if is_signed else b.tracker.known_bits(n).leading_zeros
    digits = n.type.bits - spare
    if digits > 24:
        whole_words = scalar(32 * n.type.dwords)
        n = b.resize(op.G_SEXT if is_signed else op.G_ZEXT, whole_words, n)
        n = b.shortened_for_float(n, is_signed=is_signed)
    x = b.build(instr.opcode, s32, n)
    return [b.exactly(x) if digits <= 8 else b.nearest(x, wide_nan=False)]


_EXACT = (
    *(op.G_FNEG, op.G_FABS, op.G_FCOPYSIGN, op.G_FCANONICALIZE, op.G_FREM, op.G_FFREXP, op.G_FMODF),
    *(op.G_FMINNUM, op.G_FMINNUM_IEEE, op.G_FMINIMUM, op.G_FMINIMUMNUM),
    *(op.G_FMAXNUM, op.G_FMAXNUM_IEEE, op.G_FMAXIMUM, op.G_FMAXIMUMNUM),
    *(op.G_FCEIL, op.G_FFLOOR, op.G_FRINT, op.G_FNEARBYINT),
    *(op.G_INTRINSIC_TRUNC, op.G_INTRINSIC_ROUND, op.G_INTRINSIC_ROUNDEVEN),
    *(op.G_FCMP, op.G_IS_FPCLASS, op.G_FPTOSI, op.G_FPTOUI, op.G_FPTOSI_SAT, op.G_FPTOUI_SAT),
    *(op.G_LROUND, op.G_LLROUND, op.G_INTRINSIC_LRINT, op.G_INTRINSIC_LLRINT),
    *amdgcn_intrinsics("class", "fcmp", "fmed3", "frexp.mant", "frexp.exp"),
)
_ROUNDED = (
    *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FSQRT, op.G_FLDEXP, op.G_FPOW, op.G_FPOWI),
    *(op.G_FEXP, op.G_FEXP2, op.G_FEXP10, op.G_FLOG, op.G_FLOG2, op.G_FLOG10),
    *(op.G_FSIN, op.G_FCOS, op.G_FSINCOS, op.G_FTAN, op.G_FSINH, op.G_FCOSH, op.G_FTANH),
    *(op.G_FASIN, op.G_FACOS, op.G_FATAN, op.G_FATAN2),
    *amdgcn_intrinsics("rcp", "rsq", "sqrt", "exp2", "log", "sin", "cos", "tanh"),
)
_ARITHMETIC: dict[Opcode, _Operation] = {
    **dict.fromkeys(_EXACT, _exact),
    **dict.fromkeys(_ROUNDED, _rounded),
    op.G_FMA: _fused,
    op.G_FMAD: _unfused,
    op.G_FPEXT: _extended,
    op.G_FPTRUNC: _truncated,
    op.G_SITOFP: _from_integer,
    op.G_UITOFP: _from_integer,
}
_FUNCTIONS = {
    intrinsic("llvm.amdgcn.rcp"): op.G_AMDGPU_RCP_BF16,
    intrinsic("llvm.amdgcn.rsq"): op.G_AMDGPU_RSQ_BF16,
    intrinsic("llvm.amdgcn.sqrt"): op.G_AMDGPU_SQRT_BF16,
    intrinsic("llvm.amdgcn.exp2"): op.G_AMDGPU_EXP_BF16,
    intrinsic("llvm.amdgcn.log"): op.G_AMDGPU_LOG_BF16,
    intrinsic("llvm.amdgcn.sin"): op.G_AMDGPU_SIN_BF16,
    intrinsic("llvm.amdgcn.cos"): op.G_AMDGPU_COS_BF16,
    intrinsic("llvm.amdgcn.tanh"): op.G_AMDGPU_TANH_BF16,
}
_PACKED = {
    op.G_FADD: op.G_AMDGPU_PK_ADD_BF16,
    op.G_FSUB: op.G_AMDGPU_PK_ADD_BF16,
    op.G_FMUL: op.G_AMDGPU_PK_MUL_BF16,
    op.G_FMA: op.G_AMDGPU_PK_FMA_BF16,
}
_UNSUPPORTED = {
    op.G_INTRINSIC_FPTRUNC_ROUND,
    *(op.G_VECREDUCE_FADD, op.G_VECREDUCE_FMUL, op.G_VECREDUCE_SEQ_FADD, op.G_VECREDUCE_SEQ_FMUL),
    *(op.G_VECREDUCE_FMIN, op.G_VECREDUCE_FMAX, op.G_VECREDUCE_FMINIMUM, op.G_VECREDUCE_FMAXIMUM),
    *amdgcn_intrinsics("fract", "div.scale", "div.fmas", "div.fixup", "trig.preop", "fmad.ftz"),
    *amdgcn_intrinsics("rsq.clamp", "log.clamp"),
}
_EXCHANGES = (op.G_ATOMICRMW_XCHG, op.G_ATOMIC_CMPXCHG, op.G_ATOMIC_CMPXCHG_WITH_SUCCESS)
