"""Remembers how lines of MIR were read, so that each distinct one is tokenised only once.

A line's shape is its text with a hole for each numbered register and block. A large kernel has a
few hundred shapes, and a whole library has few more.
"""

from __future__ import annotations

import re
from typing import Any, TypeAlias

from amdgpu_isel import limits
from amdgpu_isel.mir.instr import Block, Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import FrameIndex
from amdgpu_isel.mir.registers import Bank, RegClass
from amdgpu_isel.mir.types import Type

MENTION = re.compile(r"(%(?:bb\.)?[0-9]++)")
HOLE = "\0"

# A tuple, since unpacking one is the quickest way to get at eight fields.
Shape: TypeAlias = tuple[
    Opcode,
    int,  # flags
    tuple[RegRef, ...],  # implicit operands
    list[Operand],  # results, if they are physical registers
    list[tuple[int, Type, Bank | None, RegClass | None]],  # else each one's hole and annotation
    list[Operand],  # sources, with None in the holes
    list[tuple[int, int, Any]],  # for each of those: its hole, its index, and its type or Block
    int,  # the number of holes
]

# By line; or, with memory operands, by the rest of the line and by what is checked of those.
SHAPES: dict[object, Shape] = {}
_MOST_SHAPES = 1 << 12


def remember_shape(skeleton: str, instr: Instr, mentions: list[Operand]) -> None:
    """Record that the valid `instr` was read from a line, if another like it would read alike."""
    head, has_memory, _ = skeleton.partition(" :: ")
    results = [reg for reg in instr.defs if type(reg) is VReg]
    holes = [index for index, use in enumerate(instr.uses) if type(use) in (VReg, Block)]
    others = [*instr.defs, *instr.uses, *instr.implicit]
    if (
        mentions != [*results, *(instr.uses[index] for index in holes)]
        or sum(type(register_of(o)) in (VReg, Block, FrameIndex) for o in others) != len(mentions)
        or len(results) not in (0, len(instr.defs))
        or bool(has_memory) != bool(instr.memory)
        or instr.metadata
        or len(skeleton) > limits.LINE_LENGTH >> 8
        # The line itself must say all that is known of its results, and no bank of its sources.
        or not head.lstrip().startswith(
            ", ".join(map(_annotated_hole, results)) + " =" * bool(results)
        )
        or head.count(f"{HOLE}:") != len(results)
    ):
        return
    sources = [
        (hole, index, Block if type(instr.uses[index]) is Block else instr.uses[index].type)
        for hole, index in enumerate(holes, len(results))
    ]
    if len(SHAPES) >= _MOST_SHAPES:
        SHAPES.clear()
    SHAPES[(head, len(instr.memory), instr.memory[0].kind) if has_memory else head] = (
        instr.opcode,
        instr.flags,
        instr.implicit,
        [] if results else instr.defs.copy(),
        [(hole, reg.type, reg.bank, reg.reg_class) for hole, reg in enumerate(results)],
        [None if type(use) in (VReg, Block) else use for use in instr.uses],
        sources,
        len(mentions),
    )


def _annotated_hole(reg: VReg) -> str:
    typed = f"({reg.type.text})" if reg.type.text else ""
    return f"{HOLE}:{reg.reg_class.name if reg.reg_class else reg.bank or '_'}{typed}"
