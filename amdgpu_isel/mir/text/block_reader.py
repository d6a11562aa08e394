"""Reads the lines of a block: by their shapes where those are known, and else token by token."""

from __future__ import annotations

import re
from typing import Final, TypeAlias

from amdgpu_isel.mir import generic
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, VReg
from amdgpu_isel.mir.meaning import meaning_problem
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operands import Symbol
from amdgpu_isel.mir.signatures import operand_problem
from amdgpu_isel.mir.text.instruction_reader import InstructionReader, split_line
from amdgpu_isel.mir.text.operand_reader import Malformed, physical_register
from amdgpu_isel.mir.text.shapes import (
    HOLE,
    MENTION,
    SHAPES,
    Shape,
    Source,
    remember_shape,
    shape_of_access,
    shape_of_constant,
)
from amdgpu_isel.mir.types import Type, s32

# An offset in the body, and a number of lines from there. Lines are counted only for an error.
Place: TypeAlias = tuple[int, int]

_SUCCESSOR: Final = re.compile(
    r"\s*+(%bb\.[^\s(]++)\s*+(?:\(\s*+(0x[0-9a-fA-F]{1,8}|0|[1-9][0-9]{0,9})\s*+\)\s*+)?"
)
# So many characters are cut up at a time, so that the pieces stay in the processor's cache.
_PASSAGE: Final = 1 << 14


class BlockReader(InstructionReader):
    """Operands and types of generic instructions are checked on the way, for passes to rely on."""

    def __init__(self, function: Function, body: str) -> None:
        super().__init__(function)
        self.body = body
        self.has_successor_list: set[Block] = set()
        # Registers that a phi named before any other line did.
        self.awaited: list[VReg] = []
        # Instructions that can be checked only once all is read, with the registers that they read
        # ahead of any definition.
        self.unchecked: dict[Instr, tuple[Place, list[VReg]]] = {}

    def placed(self, error: Malformed, place: Place) -> Malformed:
        error.line = self.body.count("\n", 0, place[0]) + place[1]
        return error

    def note_meaningless(self, instr: Instr, reason: str) -> None:
        self.function.meaningless = self.function.meaningless or (str(instr), reason)

    def read_lines(self, block: Block, start: int, end: int) -> None:
        while start < end:
            cut = self.body.find("\n", start + _PASSAGE, end)
            self._read_passage(block, start, end if cut < 0 else cut)
            start = end if cut < 0 else cut + 1

    def _read_passage(self, block: Block, start: int, end: int) -> None:
        """One split takes every line apart, into its shape and the names that fill the holes."""
        pieces = MENTION.split(self.body[start:end])
        names, first = pieces[1::2], 0
        for number, line in enumerate(HOLE.join(pieces[::2]).split("\n")):
            shape = SHAPES.get(line) or self._shape_in_family(line)
            if shape is not None and self._append_by_shape(block, shape, names, first):
                first += shape[1].count
                continue
            own = names[first : first + line.count(HOLE)]
            first += len(own)
            if line.lstrip()[:1] not in ";#":  # a comment, or nothing
                self._read_by_tokens(block, line, own, (start, number))

    def _append_by_shape(self, block: Block, shape: Shape, names: list[str], first: int) -> bool:
        """False if the names from `first` on do not suit the shape, and the line needs reading.

        This runs for nearly every line, so it links each register as it looks it up.
        """
        model, holes = shape
        registers, defs, uses = self.registers, model.defs.copy(), model.uses.copy()
        instr = Instr(model.opcode, defs, uses, model.flags, model.memory, model.implicit)
        for hole, index, stated in holes.sources:
            reg = uses[index] = registers.get(names[first + hole])
            if reg is None or reg.type is not stated or reg.definition is None:
                return _abandon(instr)
            reg.users[instr] = None
        if holes.edges and not self._read_edges(instr, holes.edges, names, first):
            return _abandon(instr)
        for hole, ty, bank, reg_class in holes.results:
            name = names[first + hole]
            # The usual case: a new number, with no leading zero and well below the limit.
            if name not in registers and "%1" <= name < "%:" and len(name) < 11:
                reg = registers[name] = VReg(name)
            elif (reg := self._undefined(name, ty)) is None or reg.bank:
                return _abandon(instr)
            reg.type, reg.bank, reg.reg_class = ty, bank, reg_class
            reg.definition = instr
            defs.append(reg)
        instr.block, instr.prev = block, block.last
        if block.last is None:
            block.first = instr
        else:
            block.last.next = instr
        block.last = instr
        return True

    def _shape_in_family(self, line: str) -> Shape | None:
        if line.lstrip()[:1] in ";#":
            return None
        head, has_memory, accesses = line.partition(" :: ")
        try:
            if not has_memory:
                return shape_of_constant(line)
            if HOLE in accesses:
                return None
            return shape_of_access(head, self.memory(accesses.partition(";")[0]))
        except Malformed:
            return None  # reading it by tokens will say what is wrong, if anything is

    def _read_edges(self, instr: Instr, edges: list[Source], names: list[str], first: int) -> bool:
        for hole, index, ty in edges:
            name = names[first + hole]
            if ty is None:
                operand = instr.uses[index] = self.blocks.get(name)
                if operand is None:
                    return False
                continue
            reg = self.registers.get(name)
            if reg is None and (reg := self._undefined(name, ty)):
                reg.type = ty
                self.awaited.append(reg)
            if reg is None or reg.type is not ty:
                return False
            instr.uses[index] = reg
            reg.users[instr] = None
        return True

    def _undefined(self, name: str, ty: Type) -> VReg | None:
        """The register `name`, if nothing has defined it or given it another type."""
        try:
            reg = self.register(name)
        except Malformed:
            return None
        return reg if reg.definition is None and reg.type in (ty, UNTYPED) else None

    def _read_by_tokens(self, block: Block, line: str, own: list[str], place: Place) -> None:
        """Read a line whose holes hold the names `own`, and remember its shape if it is valid."""
        try:
            instr = self._read_line(block, line.replace("%", "%%").replace(HOLE, "%s") % (*own,))
            is_valid = instr is not None and self._append(block, instr, place)
        except Malformed as error:
            raise self.placed(error, place) from None
        if instr and is_valid:
            mentions = [self.registers.get(name) or self.blocks.get(name) for name in own]
            remember_shape(line, instr, mentions)

    def _append(self, block: Block, instr: Instr, place: Place) -> bool:
        """Gives whether the instruction is already known to be valid."""
        written: set[VReg] = set()
        for reg in instr.written_registers():
            if reg.definition or reg in written:
                reason = f"{reg.text} is defined twice"
                if reg.type is not UNTYPED:
                    raise Malformed(reason, reg.text)
                if self.function.header.flag("isSSA", True):
                    self.note_meaningless(instr, reason)
            written.add(reg)
        ahead = [reg for reg in instr.read_registers() if reg.definition is None]
        block.insert(instr)
        if instr.memory:
            _fit_stack_argument(instr)
        is_phi = instr.opcode.traits & PHI_LIKE
        is_suspect = (ahead and not is_phi) or operand_problem(instr) or meaning_problem(instr)
        if ahead or is_suspect:
            self.unchecked[instr] = place, [] if is_phi else ahead
        return not is_suspect

    def _read_line(self, block: Block, line: str) -> Instr | None:
        stripped = line.strip()
        key, colon, items = stripped.partition(":")
        if colon and key.rstrip() == "successors":
            self.read_successors(block, split_line(items)[1])
        elif colon and key.rstrip() == "liveins":
            for item in split_line(items)[1]:
                name, has_mask, _ = item.partition(":")
                reg = physical_register(name)
                block.live_ins.append(Symbol(item) if has_mask else reg)
        else:
            return self.instruction(stripped)
        return None

    def read_successors(self, block: Block, items: list[str]) -> None:
        self.has_successor_list.add(block)
        for item in items:
            found = _SUCCESSOR.fullmatch(item)
            if not found:
                raise Malformed("expected a successor such as %bb.1(0x40000000)", item.strip())
            to = self.blocks.get(found[1]) or self.operand(found[1])
            block.successors[to] = block.successors.get(to, 0) + int(found[2] or "0", 0)


def _fit_stack_argument(instr: Instr) -> None:
    """llc passes a pointer on the stack in dwords, but gives each access the whole one's type."""
    access = instr.memory[0]
    is_argument = access.pointer == "stack" or access.pointer.startswith("%fixed-stack.")
    if is_argument and instr.opcode in (generic.G_LOAD, generic.G_STORE):
        value = next(iter(instr.defs + instr.uses), None)
        is_long_pointer = access.type and access.type.is_pointer and access.bits > 32
        if is_long_pointer and type(value) is VReg and value.type is s32:
            # It also leaves out an alignment of 4, which has been read as the pointer's size.
            align = 4 if access.base_align == access.size else access.base_align
            instr.memory = (access.replace(type=s32, base_align=align), *instr.memory[1:])


def _abandon(instr: Instr) -> bool:
    instr.unlink()
    return False
