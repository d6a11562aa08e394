"""Remembers how lines of MIR were read, so that each distinct one is tokenised only once.

A line's shape is its text with a hole for each numbered register and block. A large kernel has a
few hundred shapes, and a whole library has few more. Lines that differ beyond that only in a
constant, or in their memory operands, are a family, and their shapes follow from the first.
"""

from __future__ import annotations

import re
from typing import Final, TypeAlias

from amdgpu_isel import limits
from amdgpu_isel.mir.generic import G_CONSTANT, G_FCONSTANT
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, VReg, register_of
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operands import FrameIndex
from amdgpu_isel.mir.registers import Bank, RegClass
from amdgpu_isel.mir.text.operand_reader import constant_operand
from amdgpu_isel.mir.types import Type

MENTION: Final = re.compile(
    r"(%[b.]*+[0-9]++)"
)  # %7 or %bb.7; an optional group would be much slower
HOLE: Final = "\0"

# The hole that a source fills, its place among the sources, and its type. A block has none.
Source: TypeAlias = tuple[int, int, Type | None]
# The hole that a result fills, and its annotation.
Result: TypeAlias = tuple[int, Type, Bank | None, RegClass | None]


class Holes:
    """What fills each hole of a line."""

    __slots__ = ("results", "sources", "edges", "count")

    def __init__(self, results: list[Result], sources: list[Source], edges: list[Source]) -> None:
        self.results = results
        self.sources = sources  # registers that must have been defined
        self.edges = edges  # blocks, and a phi's values, which may be defined further down
        self.count = len(results) + len(sources) + len(edges)


# An instruction that has None for the sources in its holes, and no virtual results.
Shape: TypeAlias = tuple[Instr, Holes]

SHAPES: Final[dict[str, Shape]] = {}
FAMILIES: Final[dict[object, Shape]] = {}
_MOST_SHAPES: Final = 1 << 12


def remember_shape(line: str, instr: Instr, mentions: list[Operand]) -> None:
    """Record that the valid `instr` was read from a line, if another like it would read alike."""
    head, has_memory, _ = line.partition(" :: ")
    uses = instr.uses
    results = [reg for reg in instr.defs if type(reg) is VReg]
    places = [index for index, use in enumerate(uses) if type(use) in (VReg, Block)]
    others = map(type, map(register_of, (*instr.defs, *uses, *instr.implicit)))
    if (
        mentions != results + [uses[index] for index in places]
        or sum(map((VReg, Block, FrameIndex).__contains__, others)) != len(mentions)
        or len(results) not in (0, len(instr.defs))
        or bool(has_memory) != bool(instr.memory)
        or instr.metadata
        or len(line) > limits.LINE_LENGTH >> 8
        # The line itself must say all that is known of its results, and no bank of its sources.
        or not head.lstrip().startswith(
            ", ".join(map(_annotated_hole, results)) + " =" * bool(results)
        )
        or head.count(f"{HOLE}:") != len(results)
    ):
        return
    defined: list[Source] = []
    edges: list[Source] = []
    after_holes = head.split(HOLE)[1:]
    for hole, index in enumerate(places, len(results)):
        ty = None if type(uses[index]) is Block else uses[index].type
        states_type = ty is UNTYPED or after_holes[hole].startswith("(")
        is_edge = ty is None or (instr.opcode.traits & PHI_LIKE and states_type)
        (edges if is_edge else defined).append((hole, index, ty))
    annotations = [(hole, reg.type, reg.bank, reg.reg_class) for hole, reg in enumerate(results)]
    blanks = [None if type(use) in (VReg, Block) else use for use in uses]
    defs = [] if results else instr.defs.copy()
    model = Instr(instr.opcode, defs, blanks, instr.flags, instr.memory, instr.implicit)
    shape = model, Holes(annotations, defined, edges)
    if has_memory:
        _keep(FAMILIES, _access_family(head, instr.memory), shape)
        return
    _keep(SHAPES, line, shape)
    if instr.opcode in (G_CONSTANT, G_FCONSTANT) and line.endswith(f" {uses[0].text}"):
        _keep(FAMILIES, line.rpartition(" ")[0], shape)


def shape_of_access(head: str, memory: tuple[MemOperand, ...]) -> Shape | None:
    """The shape of the line that has `head` in front of its `::`, if its family is known."""
    shape = FAMILIES.get(_access_family(head, memory))
    return shape and _relative(shape, shape[0].uses, memory)


def shape_of_constant(line: str) -> Shape | None:
    """The shape of a constant, if one of its type has been read. May raise `Malformed`."""
    head, _, digits = line.rpartition(" ")
    shape = FAMILIES.get(head)
    if shape is not None:
        shape = _relative(shape, [constant_operand(f"{head.rpartition(' ')[2]} {digits}")], ())
        _keep(SHAPES, line, shape)
    return shape


def _relative(shape: Shape, uses: list[Operand], memory: tuple[MemOperand, ...]) -> Shape:
    model, holes = shape
    return Instr(model.opcode, model.defs, uses, model.flags, memory, model.implicit), holes


def _access_family(head: str, memory: tuple[MemOperand, ...]) -> object:
    return head, len(memory), memory[0].kind


def _keep(shapes: dict[Operand, Shape], key: object, shape: Shape) -> None:
    if len(shapes) >= _MOST_SHAPES:
        shapes.clear()
    shapes[key] = shape


def _annotated_hole(reg: VReg) -> str:
    typed = f"({reg.type.text})" if reg.type.text else ""
    return f"{HOLE}:{reg.reg_class.name if reg.reg_class else reg.bank or '_'}{typed}"
