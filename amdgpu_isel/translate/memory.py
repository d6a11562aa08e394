"""Loads, stores, atomic instructions, fences and stack allocations."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.ir.values import Instruction
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.opcode import OPCODES
from amdgpu_isel.mir.types import s1, scalar
from amdgpu_isel.translate.accesses import (
    allocated_size,
    is_dereferenceable,
    is_read_only,
    member_address,
    memory_operand,
)
from amdgpu_isel.translate.frame import STACK_ALIGNMENT
from amdgpu_isel.translate.translator import Handler, Translator, leaves, low_level_type

# LLVM's numbers for the orderings, as a G_FENCE takes them.
ORDERINGS = {"acquire": 4, "release": 5, "acq_rel": 6, "seq_cst": 7}


def _load(t: Translator, instr: Instruction) -> Sequence[VReg]:
    (pointer,) = instr.operands
    base, metadata = t.register(pointer), instr.metadata
    known: tuple[str, ...] = ()
    size = (instr.type.bits + 7) // 8
    if t.optimize and is_dereferenceable(t, pointer, size, int(instr.keywords["align"])):
        known += ("dereferenceable",)
    if "!invariant.load" in metadata or (t.optimize and is_read_only(t, pointer)):
        known += ("invariant",)
    facts = (f"!range {metadata['!range']}",) if "!range" in metadata else ()
    results = []
    for leaf, offset in leaves(instr.type):
        ty = low_level_type(leaf)
        access = memory_operand(
            instr, pointer, ty, loads=True, known=known, offset=offset, facts=facts
        )
        results.append(t.load(ty, member_address(t, base, offset), access))
    return results


def _store(t: Translator, instr: Instruction) -> Sequence[VReg]:
    value, pointer = instr.operands
    regs, base = t.registers(value), t.register(pointer)
    for reg, (_, offset) in zip(regs, leaves(value.type), strict=True):
        access = memory_operand(instr, pointer, reg.type, stores=True, offset=offset)
        t.store(reg, member_address(t, base, offset), access)
    return ()


def _atomic(t: Translator, instr: Instruction) -> Sequence[VReg]:
    sources = [*map(t.register, instr.operands)]
    ty = sources[1].type
    access = memory_operand(instr, instr.operands[0], ty, loads=True, stores=True)
    if instr.opcode == "cmpxchg":
        return t.emit(op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, (ty, s1), sources, 0, (access,)).defs
    operation = next(word for word in instr.keywords if word != "volatile")
    return t.emit(OPCODES[f"G_ATOMICRMW_{operation.upper()}"], (ty,), sources, 0, (access,)).defs


def _fence(t: Translator, instr: Instruction) -> Sequence[VReg]:
    scope = t.module.sync_scope_number(instr.keywords.get("syncscope", ""))
    t.emit(op.G_FENCE, (), (ORDERINGS[instr.words[0]], scope))
    return ()


def _alloca(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """One of a fixed size in the entry block is a stack object, and any other moves the stack."""
    ty, size = low_level_type(instr.type), allocated_size(instr)
    alignment = int(instr.keywords["align"])
    if size is not None and t.blocks[t.source] is t.function.blocks[0]:
        slot = t.frame.new_object(max(size, 1), alignment, instr.text[1:])
        return (t.build(op.G_FRAME_INDEX, ty, slot),)
    t.require_stack_pointer()
    word = scalar(ty.bits)
    if size is None:
        count = t.fit(op.G_ZEXT, word, t.register(instr.operands[0]))
        total = t.build(op.G_MUL, word, count, t.constant(word, instr.element.size))
    else:
        total = t.constant(word, size)
    total = t.build(op.G_ADD, word, total, t.constant(word, STACK_ALIGNMENT - 1), flags=NUW)
    total = t.build(op.G_AND, word, total, t.constant(word, -STACK_ALIGNMENT))
    alignment = alignment if alignment > STACK_ALIGNMENT else 1
    t.frame.new_object(None, alignment, instr.text[1:])
    return (t.build(op.G_DYN_STACKALLOC, ty, total, alignment),)


HANDLERS: dict[str, Handler] = {
    "load": _load,
    "store": _store,
    "atomicrmw": _atomic,
    "cmpxchg": _atomic,
    "fence": _fence,
    "alloca": _alloca,
}
