"""Prints MIR. Bodies come out as llc prints them."""

from __future__ import annotations

import re
from functools import cache

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEF, instruction_prefix, register_prefix
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.header import entries_text, quote
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.successors import are_predictable

# llc declares their last source with the result's type, but does not insist on it.
_LOOSELY_TYPED = (op.G_AMDGPU_ATOMIC_CMPXCHG, op.G_AMDGPU_MAD_U64_U32, op.G_AMDGPU_MAD_I64_I32)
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
        _append_instructions(lines, block)
        lines.append("  " if following else "")
    lines.append("...\n")
    return "\n".join(lines)


def _register_list(function: Function) -> str:
    """The registers that the body does not describe in full."""
    listed = [reg for reg in function.live_ins.values() if reg]
    listed += function.register_notes
    for reg in function.registers:
        definition = reg.definition
        if (definition is None and reg.users) or (definition and not definition.defs):
            listed.append(reg)
    numbered = {int(reg.text[1:]): reg for reg in listed if reg.text[1:].isdigit()}
    return entries_text(
        [
            {"id": str(number), "class": _constraint(reg)}
            | _PLAIN_NOTES
            | function.register_notes.get(reg, {})
            for number, reg in sorted(numbered.items())
        ]
    )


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


def _append_instructions(lines: list[str], block: Block) -> None:
    instr = block.first
    while instr is not None:
        lines.append("    " + instruction_text(instr))
        instr = instr.next


def instruction_text(instr: Instr) -> str:
    opcode = instr.opcode
    typed = _typed_uses(opcode)
    operands = [
        operand_text(operand, typed is None or index in typed)
        for index, operand in enumerate(instr.uses)
    ]
    operands += map(operand_text, instr.implicit)
    if instr.metadata:
        operands.append(instr.metadata)
    text = instruction_prefix(instr.flags) + opcode.text
    if operands:
        text += (", " if opcode.is_intrinsic else " ") + ", ".join(operands)
    if instr.defs:
        text = f"{', '.join([operand_text(result, True, True) for result in instr.defs])} = {text}"
    if instr.memory:
        text += f" :: {', '.join([access.text for access in instr.memory])}"
    return text


@cache
def _typed_uses(opcode: Opcode) -> set[int] | None:
    """The sources that print their type, None for all: a generic opcode states each type once."""
    if opcode.is_variadic:
        return None
    stated, typed = set(opcode.def_kinds), set()
    if opcode in _LOOSELY_TYPED:
        return {0}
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
