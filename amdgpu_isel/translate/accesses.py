"""Memory operands: what an access touches, and what the IR lets us know about it."""

from __future__ import annotations

from amdgpu_isel.ir.address_spaces import CONSTANT, CONSTANT_32BIT, index_bits
from amdgpu_isel.ir.tokens import Attributes
from amdgpu_isel.ir.values import Address, Argument, Instruction, Number, Value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import INBOUNDS, NUW
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.types import Type, scalar
from amdgpu_isel.translate.translator import Translator, as_bits

_ALIAS_FACTS = ("!tbaa", "!alias.scope", "!noalias", "!noalias.addrspace")
# Metadata of an instruction, and the word for it in a memory operand.
_HINTS = {
    "!nontemporal": "non-temporal",
    "!amdgpu.noclobber": '"amdgpu-noclobber"',
    "!amdgpu.last.use": '"amdgpu-last-use"',
}
_READ_ONLY_SPACES = (CONSTANT, CONSTANT_32BIT)


def pointer_text(pointer: Value) -> str:
    """How a memory operand names it."""
    if pointer.text[0] == "%":
        return f"%ir.{pointer.text[1:]}"
    return pointer.text if isinstance(pointer, Address) else f"`{pointer!r}`"


def alias_facts(instr: Instruction) -> tuple[str, ...]:
    metadata = instr.metadata
    return tuple(f"{kind} {metadata[kind]}" for kind in _ALIAS_FACTS if kind in metadata)


def qualifiers(instr: Instruction) -> tuple[str, ...]:
    """Those that the instruction itself states."""
    hints = [word for kind, word in _HINTS.items() if kind in instr.metadata]
    return ("volatile", *hints) if "volatile" in instr.keywords else tuple(hints)


def memory_operand(
    instr: Instruction,
    pointer: Value,
    ty: Type,
    *,
    loads: bool = False,
    stores: bool = False,
    known: tuple[str, ...] = (),
    offset: int = 0,
    facts: tuple[str, ...] = (),
) -> MemOperand:
    """That of a load, a store or an atomic instruction, `offset` bytes behind its pointer."""
    success, failure, *_ = *instr.words, "", ""
    return MemOperand(
        loads,
        stores,
        as_bits(ty),
        pointer.type.address_space,
        int(instr.keywords["align"]),
        qualifiers(instr) + known,
        pointer_text(pointer),
        offset,
        success,
        failure,
        instr.keywords.get("syncscope", ""),
        alias_facts(instr) + facts,
    )


def member_address(t: Translator, base: VReg, offset: int) -> VReg:
    """An address within the same object."""
    if not offset:
        return base
    amount = t.constant(scalar(index_bits(base.type.address_space or 0)), offset)
    return t.build(op.G_PTR_ADD, base.type, base, amount, flags=NUW | INBOUNDS)


def is_read_only(t: Translator, pointer: Value) -> bool:
    """Whether it points to memory that never changes."""
    origin = t.origins.get(pointer, (pointer, 0))[0]
    if any(each.type.address_space in _READ_ONLY_SPACES for each in (pointer, origin)):
        return True
    variable = t.module.global_value(origin.text[1:]) if isinstance(origin, Address) else None
    return variable is not None and variable.is_constant


def is_dereferenceable(t: Translator, pointer: Value, size: int, alignment: int) -> bool:
    """Whether such an access cannot fault, so that it may be moved above a branch."""
    origin, offset = t.origins.get(pointer, (pointer, 0))
    if offset is None or offset < 0 or offset % alignment:
        return False
    extent, origin_alignment = _extent(t, origin)
    return offset + size <= extent and origin_alignment >= alignment


def _extent(t: Translator, origin: Value) -> tuple[int, int]:
    """How many bytes are known to lie behind a pointer, and how it is aligned."""
    if isinstance(origin, Argument):
        return _stated_extent(t, origin.attributes)
    if isinstance(origin, Address):
        variable = t.module.global_value(origin.text[1:])
        if variable and variable.linkage != "extern_weak":
            return variable.size or 0, variable.alignment
    elif isinstance(origin, Instruction):
        if origin.opcode == "alloca":
            return allocated_size(origin) or 0, int(origin.keywords["align"])
        if origin.call and (callee := t.declaration(origin.call.callee)):
            return _stated_extent(t, callee.signature().result_attributes | origin.keywords)
        if "!dereferenceable" in origin.metadata:
            (extent,) = t.module.integers(origin.metadata["!dereferenceable"])
            return extent, max(t.module.integers(origin.metadata.get("!align", "")), default=1)
    return 0, 1


def _stated_extent(t: Translator, attributes: Attributes) -> tuple[int, int]:
    pointee = attributes.get("byval") or attributes.get("byref") or attributes.get("sret")
    extent = t.module.type(pointee).size if pointee else 0
    return int(attributes.get("dereferenceable", extent)), int(attributes.get("align", 1))


def allocated_size(alloca: Instruction) -> int | None:
    """None if it varies."""
    if not alloca.operands:
        return alloca.element.size
    (count,) = alloca.operands
    if isinstance(count, Number):
        return (count.value & (1 << count.type.bits) - 1) * alloca.element.size
    return None
