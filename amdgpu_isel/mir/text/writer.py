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
_INDENT = "\n    "
_LINES_A_PIECE = 512
_BARE_NAME = re.compile(r"[-\w.$]+", re.ASCII)
_PLAIN_NOTES = {"preferred-register": "''", "flags": "[  ]"}


def function_text(function: Function, simplify: bool = False) -> str:
    """One YAML document. `simplify` leaves out the successors that a reader would infer."""
    return "".join(function_pieces(function, simplify))


def function_pieces(function: Function, simplify: bool = False) -> list[str]:
    """The text of `function_text`, in pieces small enough for their memory to be used again."""
    fields = function.header.fields | {"registers": _register_list(function)}
    if function.live_ins or "liveins" in fields:
        fields["liveins"] = entries_text(
            [
                {"reg": quote(physical.text), "virtual-reg": quote(reg.text if reg else "")}
                for physical, reg in function.live_ins.items()
            ]
        )
    pieces = ["---", *(f"\n{key}:{text}" for key, text in fields.items()), "\nbody:             |"]
    blocks = function.blocks
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        pieces.append(_block_head(block, following, simplify))
        instr = block.first
        while instr is not None:
            words: list[str] = []
            instr = _write(instr, _LINES_A_PIECE, _INDENT, words)
            pieces.append("".join(words))
        pieces.append("\n  " if following else "\n")
    return [*pieces, "\n...\n"]


def without_bfloat(text: str) -> str:
    """A function's text with `s16` for each `bf16`, which llc 22 does not read.

    That keeps its meaning only once the legalizer has lowered the arithmetic on bfloat.
    """
    if "bf16" not in text:
        return text
    return re.sub(
        r'("[^"\n]*+")|(?<=\()bf16(?=\))|(?<= x )bf16(?=>)', lambda m: m[1] or "s16", text
    )


def _register_list(function: Function) -> str:
    """The registers that the body does not describe in full."""
    listed = [reg for reg in function.live_ins.values() if reg]
    notes = _current_notes(function)
    listed += notes
    for reg in function.registers:
        if reg.users if reg.definition is None else not reg.definition.defs:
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


def _block_head(block: Block, following: Block | None, simplify: bool) -> str:
    label, attributes = block.text[1:], block.attributes
    if block.name and _BARE_NAME.fullmatch(block.name):
        label += f".{block.name}"
    elif block.name:  # llc prints such a name bare, and then cannot read it
        attributes = [f'%ir-block."{block.name}"', *attributes]
    lists = ""
    if (block.successors and not simplify) or not are_predictable(block, following):
        edges = [f" {to.text}(0x{odds:08x})" for to, odds in block.successors.items()]
        lists = f"{_INDENT}successors:{','.join(edges)}"
    if block.live_ins:
        lists += f"{_INDENT}liveins: {', '.join([reg.text for reg in block.live_ins])}"
    if attributes:
        label += f" ({', '.join(attributes)})"
    return f"\n  {label}:{lists}\n  " if lists and block.first else f"\n  {label}:{lists}"


def instruction_text(instr: Instr) -> str:
    words: list[str] = []
    _write(instr, 1, "", words)
    return "".join(words)


def _write(instr: Instr, count: int, indent: str, words: list[str]) -> Instr | None:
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
                words.append(f"{operand}" if operand else "0")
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


def operand_text(operand: Operand, with_type: bool = True, is_result: bool = False) -> str:
    if type(operand) is int:
        return str(operand)
    reg, tie = operand, ""
    if type(operand) is RegRef:
        reg, flags = operand.reg, operand.flags & ~DEF if is_result else operand.flags
        text = f"{register_prefix(flags)}{reg.text}" if flags else f"{reg.text}"
        if operand.subreg:
            text += f".{operand.subreg.name}"
        if operand.tied_def is not None:
            tie = f"(tied-def {operand.tied_def})"
    else:
        text = f"{operand.text}"
    if type(reg) is not VReg:
        return text + tie
    if is_result or reg.definition is None:
        text += f":{_constraint(reg)}"
    if with_type and reg.type is not UNTYPED:
        return f"{text}{tie}({reg.type.text})"
    return text + tie


def _constraint(reg: VReg) -> str:
    return reg.reg_class.name if reg.reg_class else reg.bank or "_"
