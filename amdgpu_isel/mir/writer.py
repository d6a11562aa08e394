"""Prints MIR. Bodies come out as llc prints them."""

from __future__ import annotations

import re
import sys
from collections.abc import Container
from functools import cache

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEF, instruction_prefix, register_prefix
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.header import entries_text, quote
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import PhysReg
from amdgpu_isel.mir.successors import are_predictable

# llc declares their last sources with the result's type, and prints the types of only these.
_LOOSELY_TYPED = {
    op.G_AMDGPU_ATOMIC_CMPXCHG: {0},
    op.G_AMDGPU_MAD_U64_U32: {0},
    op.G_AMDGPU_MAD_I64_I32: {0},
    op.G_AMDGPU_CVT_PK_I16_I32: set(),
}
_IMPLICIT_TEXTS: dict[tuple[RegRef, ...], str] = {}
_PLAIN_NOTES = {"preferred-register": "''", "flags": "[  ]"}


def function_text(function: Function, simplify: bool = False) -> str:
    """One YAML document. `simplify` leaves out the successors that a reader would infer."""
    fields = function.header.fields | {"registers": _register_list(function)}
    if function.live_ins or "liveins" in fields:
        fields["liveins"] = entries_text(
            [
                {"reg": quote(physical.text), "virtual-reg": quote(reg.text if reg else "")}
                for physical, reg in function.live_ins.items()
            ]
        )
    lines = ["---", *(f"{key}:{text}" for key, text in fields.items()), "body:             |"]
    blocks = function.blocks
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        lines += _block_head(block, following, simplify)
        if block.first:
            lines.append("    " + "\n    ".join(map(instruction_text, block)))
        lines.append("  " if following else "")
    lines.append("...\n")
    return "\n".join(lines)


def _register_list(function: Function) -> str:
    """The registers that the body does not describe in full."""
    listed = [reg for reg in function.live_ins.values() if reg]
    notes = _current_notes(function)
    listed += notes
    for reg in function.registers:
        definition = reg.definition
        if (definition is None and reg.users) or (definition and not definition.defs):
            listed.append(reg)
    numbered = {int(reg.text[1:]): reg for reg in listed if reg.text[1:].isdigit()}
    return entries_text(
        [
            {"id": str(number), "class": _constraint(reg)} | _PLAIN_NOTES | notes.get(reg, {})
            for number, reg in sorted(numbered.items())
        ]
    )


def _current_notes(function: Function) -> dict[VReg, dict[str, str]]:
    """The notes, less any preference for a register that is gone, which llc would refuse."""
    if not function.register_notes:
        return {}
    gone = {quote(reg.text) for reg in function.registers if not (reg.definition or reg.users)}
    return {
        reg: {key: value for key, value in notes.items() if value not in gone}
        for reg, notes in function.register_notes.items()
    }


def _block_head(block: Block, following: Block | None, simplify: bool) -> list[str]:
    label, attributes = block.text[1:], block.attributes
    if re.fullmatch(r"[-\w.$]+", block.name, re.ASCII):
        label += f".{block.name}"
    elif block.name:  # llc prints such a name bare, and then cannot read it
        attributes = [f'%ir-block."{block.name}"', *attributes]
    lines = [f"  {label} ({', '.join(attributes)}):" if attributes else f"  {label}:"]
    if (block.successors and not simplify) or not are_predictable(block, following):
        edges = (f" {to.text}(0x{odds:08x})" for to, odds in block.successors.items())
        lines.append(f"    successors:{','.join(edges)}")
    if block.live_ins:
        lines.append(f"    liveins: {', '.join(reg.text for reg in block.live_ins)}")
    if len(lines) > 1 and block.first:
        lines.append("  ")
    return lines


def instruction_text(instr: Instr) -> str:
    """The writer's inner loop, so the commonest operands are spelled in place."""
    opcode = instr.opcode
    operands: list[str] = []
    for operand in instr.uses:
        kind = type(operand)
        if kind is VReg and operand.definition is not None:
            typed = None if operand.type is UNTYPED else _typed_uses(opcode)
            if typed is not None and len(operands) in typed:
                operands.append(f"{operand.text}({operand.type.text})")
            else:
                operands.append(operand.text)
        elif kind is int:
            operands.append(str(operand))
        elif kind is VReg or kind is RegRef:
            operands.append(operand_text(operand, len(operands) in _typed_uses(opcode)))
        else:
            operands.append(operand.text)
    if instr.implicit:
        operands.append(_IMPLICIT_TEXTS.get(instr.implicit) or _implicit_text(instr.implicit))
    if instr.metadata:
        operands.append(instr.metadata)

    text = instruction_prefix(instr.flags) + opcode.text if instr.flags else opcode.text
    if operands:
        text = f"{text}{', ' if opcode.is_intrinsic else ' '}{', '.join(operands)}"
    if instr.memory:
        text += f" :: {', '.join([access.text for access in instr.memory])}"
    if len(instr.defs) != 1:
        shares_type = opcode.def_kinds == ["0", "0"]
        results = ", ".join(
            [operand_text(reg, not (at and shares_type), True) for at, reg in enumerate(instr.defs)]
        )
        return f"{results} = {text}" if results else text
    result = instr.defs[0]
    if type(result) is VReg and result.type is UNTYPED and result.reg_class is not None:
        return f"{result.text}:{result.reg_class.name} = {text}"
    return (
        f"{result.text if type(result) is PhysReg else operand_text(result, True, True)} = {text}"
    )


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


def operand_text(operand: Operand, with_type: bool = True, is_result: bool = False) -> str:
    if type(operand) is int:
        return str(operand)
    prefix = part = tie = ""
    if type(operand) is RegRef:
        prefix = register_prefix(operand.flags & ~DEF if is_result else operand.flags)
        part = f".{operand.subreg.name}" if operand.subreg else ""
        tie = "" if operand.tied_def is None else f"(tied-def {operand.tied_def})"
        operand = operand.reg
    text = f"{prefix}{operand.text}{part}"
    if type(operand) is not VReg:
        return text + tie
    if is_result or operand.definition is None:
        text += f":{_constraint(operand)}"
    if with_type and operand.type is not UNTYPED:
        return f"{text}{tie}({operand.type.text})"
    return text + tie


def _constraint(reg: VReg) -> str:
    return reg.reg_class.name if reg.reg_class else reg.bank or "_"
