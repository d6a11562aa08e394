"""Prints a function. Its body comes out as llc prints it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from amdgpu_isel.mir.header import entries_text, quote
from amdgpu_isel.mir.instr import Block, VReg
from amdgpu_isel.mir.instr_writer import write_lines
from amdgpu_isel.mir.successors import are_predictable
from amdgpu_isel.mir.virtual_registers import constraint_text

if TYPE_CHECKING:
    from amdgpu_isel.mir.function import Function

_INDENT: Final = "\n    "
_LINES_A_PIECE: Final = 512
_BARE_NAME: Final = re.compile(r"[-\w.$]+", re.ASCII)
_PLAIN_NOTES: Final = {"preferred-register": "''", "flags": "[  ]"}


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
    pieces = ["---", *(f"\n{key}:{text}" for key, text in fields.items()), "\nbody:             |"]
    blocks = function.blocks
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        pieces.append(_block_head(block, following, simplify))
        instr = block.first
        while instr is not None:
            words: list[str] = []
            instr = write_lines(instr, _LINES_A_PIECE, _INDENT, words)
            pieces.append("".join(words))
        pieces.append("\n  " if following else "\n")
    return "".join([*pieces, "\n...\n"])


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
            {"id": str(number), "class": constraint_text(reg)} | _PLAIN_NOTES | notes.get(reg, {})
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
