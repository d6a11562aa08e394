"""Calls of intrinsics. LLVM's own become generic opcodes, and AMDGPU's stay intrinsics."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from amdgpu_isel.ir.module import IRFunction
from amdgpu_isel.ir.values import Instruction, Metadata, Undefined
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import CONTRACT, MAY_SPLIT, NOFPEXCEPT
from amdgpu_isel.mir.instr import Operand, VReg, implicit_use
from amdgpu_isel.mir.intrinsics import intrinsic_rows, without_types
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import MAY_RAISE, OPCODES, Opcode, intrinsic
from amdgpu_isel.mir.operands import Symbol, float_predicate
from amdgpu_isel.mir.types import bf16, s8, s32, scalar
from amdgpu_isel.translate import bit_intrinsics, vector_intrinsics
from amdgpu_isel.translate.abi.calls import call_chain, call_whole_wave
from amdgpu_isel.translate.abi.entry import Entry
from amdgpu_isel.translate.accesses import alias_facts, is_read_only, pointer_text
from amdgpu_isel.translate.debug import stack_object
from amdgpu_isel.translate.intrinsic_accesses import intrinsic_accesses
from amdgpu_isel.translate.translator import (
    Handler,
    Translator,
    constant_integer,
    flags_of,
    immediate,
    leaf_types,
    low_level_type,
    require,
)


def _named(prefix: str, names: str) -> dict[str, Opcode]:
    """Those whose opcode is their name in capitals, behind a prefix."""
    spelled = {name: re.sub(r"\.(?=sat|fix)", "", name).replace(".", "_") for name in names.split()}
    return {name: OPCODES[prefix + rest.upper()] for name, rest in spelled.items()}


# Each takes the intrinsic's operands as they are, with an immediate for each `immarg`.
_OPCODES = {
    **_named("G_", "bswap bitreverse ctpop fshl fshr smin smax umin umax scmp ucmp"),
    **_named("G_", "uadd.sat sadd.sat usub.sat ssub.sat ushl.sat sshl.sat"),
    **_named("G_", "smul.fix umul.fix sdiv.fix udiv.fix"),
    **_named("G_", "smul.fix.sat umul.fix.sat sdiv.fix.sat udiv.fix.sat"),
    **_named("G_", "fabs fma lround llround is.fpclass trap debugtrap ubsantrap"),
    **_named("G_", "readcyclecounter readsteadycounter stacksave stackrestore"),
    **_named("G_", "get.fpenv set.fpenv reset.fpenv get.fpmode set.fpmode reset.fpmode"),
    **_named("G_", "get.rounding set.rounding read_register write_register"),
    **_named("G_F", "sqrt exp exp2 exp10 log log2 log10 pow powi ldexp frexp modf canonicalize"),
    **_named("G_F", "sin cos tan asin acos atan atan2 sinh cosh tanh sincos copysign"),
    **_named("G_F", "ceil floor rint nearbyint"),
    **_named("G_F", "minnum maxnum minimum maximum minimumnum maximumnum"),
    **_named("G_INTRINSIC_", "trunc round roundeven lrint llrint"),
    **{
        f"{sign}{verb}.with.overflow": OPCODES[f"G_{sign}{verb}O".upper()]
        for sign in "su"
        for verb in ("add", "sub", "mul")
    },
    "fptosi.sat": op.G_FPTOSI_SAT,
    "fptoui.sat": op.G_FPTOUI_SAT,
    "stackaddress": op.G_STACKSAVE,
    "read_volatile_register": op.G_READ_REGISTER,
    "arithmetic.fence": op.G_CONSTANT_FOLD_BARRIER,
}
# The constrained forms. As in SelectionDAG, those without a strict opcode become the plain one.
_CONSTRAINED = {
    **_OPCODES,
    **_named("G_", "fptrunc fpext fptosi fptoui sitofp uitofp fcmp"),
    "fcmps": op.G_FCMP,
    **_named("G_STRICT_", "fadd fsub fmul fdiv frem fma"),
    **_named("G_STRICT_F", "sqrt ldexp"),
    "fmuladd": op.G_STRICT_FMA,
}
_BULK = {"memcpy": op.G_MEMCPY, "memmove": op.G_MEMMOVE, "memcpy.inline": op.G_MEMCPY_INLINE}
_BULK |= {"memset": op.G_MEMSET, "memset.inline": op.G_MEMSET}
_ROUNDINGS = ("towardzero", "tonearest", "upward", "downward", "tonearestaway")
_NO_CODE = """assume donothing sideeffect experimental.noalias.scope.decl var.annotation
    invariant.end codeview.annotation pseudoprobe"""
_FIRST_OPERAND = """expect expect.with.probability annotation ptr.annotation ssa.copy
    launder.invariant.group strip.invariant.group threadlocal.address"""


def _operands(t: Translator, instr: Instruction, declaration: IRFunction) -> list[Operand]:
    operands: list[Operand] = []
    parameters = declaration.signature().parameters
    for place, value in enumerate(instr.operands):
        if isinstance(value, Metadata):
            operands.append(Symbol(value.text))
        elif place < len(parameters) and "immarg" in parameters[place][1]:
            operands.append(immediate(value))
        else:
            require(value.type.leaves == 1, "an operand is an aggregate")
            operands.append(t.register(value))
    return operands


def _unary(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    return (t.build(opcode, low_level_type(instr.type), t.register(instr.operands[0])),)


def _convert_half(resize: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    """The other type may have 16 bits too. A float holds every value of both."""
    ty, value = low_level_type(instr.type), t.register(instr.operands[0])
    if ty.bits != value.type.bits:
        return (t.build(resize, ty, value),)
    return (t.build(op.G_FPTRUNC, ty, t.build(op.G_FPEXT, s32, value)),)


def _count_zeros(
    plain: Opcode, of_nonzero: Opcode, t: Translator, instr: Instruction
) -> Sequence[VReg]:
    return _unary(of_nonzero if immediate(instr.operands[1]) else plain, t, instr)


def _multiply_add(t: Translator, instr: Instruction) -> Sequence[VReg]:
    ty, flags, (a, b, c) = (
        low_level_type(instr.type),
        flags_of(instr),
        map(t.register, instr.operands),
    )
    if t.module.is_as_given:  # the choice is still open
        t.metadata, flags = MAY_SPLIT, flags | CONTRACT
    if ty.element is not bf16 and t.frame.mode.has_fast_fma(ty.element.bits):
        return (t.build(op.G_FMA, ty, a, b, c, flags=flags),)
    return (t.build(op.G_FADD, ty, t.build(op.G_FMUL, ty, a, b, flags=flags), c, flags=flags),)


def _constrained(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    """A rounding mode among the operands only says what the mode register is known to hold."""
    words = [value.text.strip('!"') for value in instr.operands if isinstance(value, Metadata)]
    sources: list[Operand] = [t.register(v) for v in instr.operands if not isinstance(v, Metadata)]
    flags = flags_of(instr)
    if opcode.traits & MAY_RAISE:
        flags |= NOFPEXCEPT if "fpexcept.ignore" in words else 0
    elif opcode is op.G_FCMP:
        sources.insert(0, float_predicate(words[0]))
    elif words[0].startswith("round.") and words[0] != "round.tonearest":
        # It must be neither worked out now nor shared with one that runs in another mode.
        sources[0] = t.emit(op.G_CONSTANT_FOLD_BARRIER, (sources[0].type,), sources[:1]).defs[0]
    return (t.build(opcode, low_level_type(instr.type), *sources, flags=flags),)


def _truncate_rounding(t: Translator, instr: Instruction) -> Sequence[VReg]:
    value, mode = instr.operands
    number = _ROUNDINGS.index(mode.text.strip('!"').removeprefix("round."))
    ty, flags = low_level_type(instr.type), flags_of(instr)
    return (t.build(op.G_INTRINSIC_FPTRUNC_ROUND, ty, t.register(value), number, flags=flags),)


def _bulk(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    assert instr.call is not None
    if isinstance(instr.operands[1], Undefined) and not immediate(instr.operands[3]):
        return ()
    pointers = instr.operands[: 1 if opcode is op.G_MEMSET else 2]
    to, source, size = map(t.register, instr.operands[:3])
    accesses: list[MemOperand] = []
    for pointer, attributes in zip(pointers, instr.call.argument_attributes, strict=False):
        is_read = bool(accesses)
        known = ("volatile",) if immediate(instr.operands[3]) else ()
        is_fixed = is_read and t.optimize and constant_integer(instr.operands[2]) is not None
        unchanging = (
            ("dereferenceable", "invariant") if is_fixed and is_read_only(t, pointer) else ()
        )
        space, alignment = pointer.type.address_space, int(attributes.get("align", 1))
        text, facts = pointer_text(pointer), alias_facts(instr)
        accesses.append(
            MemOperand(
                is_read, not is_read, s8, space, alignment, known + unchanging, text, metadata=facts
            )
        )
    size = t.fit(op.G_ZEXT, scalar(min(pointer.type.bits for pointer in pointers)), size)
    is_tail = [] if opcode is op.G_MEMCPY_INLINE else [int("tail" in instr.keywords)]
    t.emit(opcode, (), (to, source, size, *is_tail), memory=tuple(accesses))
    return ()


def _prefetch(t: Translator, instr: Instruction) -> Sequence[VReg]:
    pointer, *hints = instr.operands
    writes, locality, cache = map(immediate, hints)
    space, text = pointer.type.address_space, pointer_text(pointer)
    access = MemOperand(not writes, bool(writes), None, space, 1, (), text)
    t.emit(op.G_PREFETCH, (), (t.register(pointer), writes, locality, cache), memory=(access,))
    return ()


def _clamped_subtraction(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """Now spelled `atomicrmw usub_sat`. llc takes the old name for an external function."""
    pointer, amount = instr.operands
    ty, space, text = t.register(amount).type, pointer.type.address_space, pointer_text(pointer)
    access = MemOperand(True, True, ty, space, ty.bytes, ("volatile",), text)
    sources = map(t.register, instr.operands)
    return t.emit(op.G_ATOMICRMW_USUB_SAT, (ty,), sources, memory=(access,)).defs


def _lifetime(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    if t.optimize and (slot := stack_object(t, instr.operands[-1])):
        t.emit(opcode, (), (slot,))
    return ()


def _token(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    assert instr.call is not None
    parents = map(t.register, instr.call.bundles.get("convergencectrl", ()))
    return t.emit(opcode, leaf_types(instr.type), parents).defs


def _fake_use(t: Translator, instr: Instruction) -> Sequence[VReg]:
    t.emit(op.FAKE_USE, (), [reg for value in instr.operands for reg in t.registers(value)])
    return ()


def _constant(value: int, t: Translator, instr: Instruction) -> Sequence[VReg]:
    return (t.constant(low_level_type(instr.type), value),)


def _object_size(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """Unknown, which is 0 for a lower bound and all ones for an upper."""
    return _constant(0 if immediate(instr.operands[1]) else -1, t, instr)


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_NO_CODE.split(), lambda t, instr: ()),
    **dict.fromkeys(_FIRST_OPERAND.split(), lambda t, instr: t.registers(instr.operands[0])),
    **{
        f"experimental.constrained.{name}": partial(_constrained, opcode)
        for name, opcode in _CONSTRAINED.items()
    },
    **bit_intrinsics.HANDLERS,
    **vector_intrinsics.HANDLERS,
    **{name: partial(_bulk, opcode) for name, opcode in _BULK.items()},
    **{
        f"experimental.convergence.{name}": partial(_token, opcode)
        for name, opcode in _named("CONVERGENCECTRL_", "entry anchor loop").items()
    },
    "abs": partial(_unary, op.G_ABS),
    "ctlz": partial(_count_zeros, op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF),
    "cttz": partial(_count_zeros, op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF),
    "convert.from.fp16": partial(_convert_half, op.G_FPEXT),
    "convert.to.fp16": partial(_convert_half, op.G_FPTRUNC),
    "fmuladd": _multiply_add,
    "fptrunc.round": _truncate_rounding,
    "prefetch": _prefetch,
    "lifetime.start": partial(_lifetime, op.LIFETIME_START),
    "lifetime.end": partial(_lifetime, op.LIFETIME_END),
    "invariant.start": lambda t, instr: (t.undef(low_level_type(instr.type)),),
    "fake.use": _fake_use,
    "is.constant": partial(_constant, 0),
    "get.dynamic.area.offset": partial(_constant, 0),
    "amdgcn.global.atomic.csub": _clamped_subtraction,
    "objectsize": _object_size,
    "allow.runtime.check": partial(_constant, -1),
    "allow.ubsan.check": partial(_constant, -1),
}
_CALLS: dict[str, Callable[[Entry, Instruction], Sequence[VReg]]] = {
    "amdgcn.cs.chain": call_chain,
    "amdgcn.call.whole.wave": call_whole_wave,
}


def call_intrinsic(entry: Entry, instr: Instruction, full_name: str) -> Sequence[VReg]:
    assert instr.call is not None
    t, name = entry.translator, without_types(full_name)
    short = name.removeprefix("llvm.")
    if short in _HANDLERS:
        return _HANDLERS[short](t, instr)
    if short in _CALLS:
        return _CALLS[short](entry, instr)
    require(short in _OPCODES or name in intrinsic_rows(), f"AMDGPU has no intrinsic {name}")
    declaration = t.module.function(full_name)
    operands, results = _operands(t, instr, declaration), leaf_types(instr.type)
    if short in _OPCODES:
        if len(results) == 1:
            return (t.build(_OPCODES[short], results[0], *operands, flags=flags_of(instr)),)
        return t.emit(_OPCODES[short], results, operands, flags_of(instr)).defs
    if short == "amdgcn.init.whole.wave":
        t.frame.info["hasInitWholeWave"] = True
    tokens = instr.call.bundles.get("convergencectrl", ())
    implicit = tuple(implicit_use(t.register(token)) for token in tokens)
    accesses = intrinsic_accesses(t, instr, name)
    return t.emit(intrinsic(name), results, operands, flags_of(instr), accesses, implicit).defs
