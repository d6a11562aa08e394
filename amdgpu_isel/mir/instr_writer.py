"""Prints instructions as llc does."""

from __future__ import annotations

import sys
from collections.abc import Container
from functools import cache
from typing import TYPE_CHECKING, Final

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import instruction_prefix
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import PhysReg
from amdgpu_isel.mir.virtual_registers import UNTYPED, RegRef, VReg, operand_text

if TYPE_CHECKING:
    from amdgpu_isel.mir.instr import Instr

# llc declares their last sources with the result's type, and prints the types of only these.
_LOOSELY_TYPED: Final = {
    op.G_AMDGPU_ATOMIC_CMPXCHG: {0},
    op.G_AMDGPU_MAD_U64_U32: {0},
    op.G_AMDGPU_MAD_I64_I32: {0},
    op.G_AMDGPU_CVT_PK_I16_I32: set(),
}
_IMPLICIT_TEXTS: Final[dict[tuple[RegRef, ...], str]] = {}


def instruction_text(instr: Instr) -> str:
    words: list[str] = []
    write_lines(instr, 1, "", words)
    return "".join(words)


def write_lines(instr: Instr, count: int, indent: str, words: list[str]) -> Instr | None:
    """Add up to `count` lines to `words`, and give the instruction that is next.

    This is the writer's inner loop, so the commonest operands are spelled in place.
    """
    for _ in range(count):
        opcode = instr.opcode
        name = instruction_prefix(instr.flags) + opcode.text if instr.flags else opcode.text
        result = instr.defs[0] if len(instr.defs) == 1 else None
        if type(result) is VReg and result.type is UNTYPED and result.reg_class is not None:
            words.append(f"{indent}{result.text}:{result.reg_class.name} = {name}")
        elif type(result) is PhysReg:
            words.append(f"{indent}{result.text} = {name}")
        else:
            words.append(f"{indent}{_results(instr)} = {name}" if instr.defs else indent + name)

        separator, first = ", " if opcode.is_intrinsic else " ", len(words)
        for operand in instr.uses:
            words.append(separator)
            separator = ", "
            kind = type(operand)
            if kind is VReg and operand.definition is not None:
                if operand.type is UNTYPED or (len(words) - first) // 2 not in _typed_uses(opcode):
                    words.append(operand.text)
                else:
                    words.append(f"{operand.text}({operand.type.text})")
            elif kind is int:
                words.append(str(operand))
            elif kind is VReg or kind is RegRef:
                index = (len(words) - first) // 2
                words.append(operand_text(operand, index in _typed_uses(opcode)))
            else:
                words.append(operand.text)
        if instr.implicit:
            words.append(separator)
            words.append(_IMPLICIT_TEXTS.get(instr.implicit) or _implicit_text(instr.implicit))
            separator = ", "
        if instr.metadata:
            words += separator, instr.metadata
        if instr.memory:
            words += " :: ", ", ".join([access.text for access in instr.memory])
        if opcode is op.BUNDLE:
            words.append(" {")
        if instr.next is None:
            return None
        instr = instr.next
    return instr


def _results(instr: Instr) -> str:
    first = operand_text(instr.defs[0], True, True)
    if len(instr.defs) == 1:
        return first
    with_type = instr.opcode.def_kinds != ["0", "0"]  # which is said once
    return ", ".join([first, *[operand_text(reg, with_type, True) for reg in instr.defs[1:]]])


def _implicit_text(implicit: tuple[RegRef, ...]) -> str:
    """Instructions share their lists of implicit physical registers, so the text is kept."""
    text = ", ".join(map(operand_text, implicit))
    if "%" not in text:
        if len(_IMPLICIT_TEXTS) > 4096:
            _IMPLICIT_TEXTS.clear()
        _IMPLICIT_TEXTS[implicit] = text
    return text


@cache
def _typed_uses(opcode: Opcode) -> Container[int]:
    """The sources that print their type: a generic opcode states each of its types once."""
    if opcode.is_variadic:
        return range(sys.maxsize)
    stated, typed = set(opcode.def_kinds), set()
    if opcode in _LOOSELY_TYPED:
        return _LOOSELY_TYPED[opcode]
    for index, kind in enumerate(opcode.use_kinds):
        if not kind.isdigit() or kind not in stated:
            typed.add(index)
        stated.add(kind)
    return typed
