"""Finds the instruction that may write what an access touches.

llc's passes on LLVM IR decide whether there is one, and leave only their verdict. The search goes
by what they go by: address spaces and `noalias` arguments.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property

from amdgpu_isel.ir.tokens import NAME
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.types import BUFFER_RESOURCE, CONSTANT, FLAT, GLOBAL

_DERIVED = re.compile(
    r"(?:(?:getelementptr|addrspacecast|bitcast|.*make\.buffer\.rsrc).*?\bptr\b|inttoptr)"
    rf"[^,%]*%({NAME})"
)
_CALLS = ("G_SI_CALL", "SI_CALL")
_LONGEST_CHAIN = 64
# Beyond these, the search ends without naming one, which keeps the time linear.
_MOST_WRITERS = 256


def may_write(instr: Instr) -> bool:
    return instr.opcode.name in _CALLS or any(access.stores for access in instr.memory)


class Aliases:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._roots: dict[str, str] = {}

    def root(self, access: MemOperand) -> str:
        """The IR value that its pointer is derived from, such as `%out`."""
        pointer = access.pointer
        if pointer not in self._roots:
            name = pointer.removeprefix("%ir.")
            for _ in range(_LONGEST_CHAIN):
                if not (source := _DERIVED.match(self._function.ir.value(name) or "")):
                    break
                name = source[1]
            name = re.sub(r"\.load\d*$", "", name)  # as llc names the load of an argument
            self._roots[pointer] = f"%{name}" if pointer.startswith("%ir.") else pointer
        return self._roots[pointer]

    def argument(self, access: MemOperand) -> str:
        """The declaration of the argument that it goes through, if that is known."""
        ending = f" {self.root(access)}"
        return next((text for text in self._function.ir.arguments if text.endswith(ending)), "")

    def may_overlap(self, access: MemOperand, other: Instr) -> bool:
        return not other.memory or any(self._may_alias(access, each) for each in other.memory)

    def _may_alias(self, one: MemOperand, other: MemOperand) -> bool:
        spaces = {
            GLOBAL if each.address_space in (CONSTANT, BUFFER_RESOURCE) else each.address_space
            for each in (one, other)
        }
        if len(spaces) > 1 and FLAT not in spaces:
            return False
        is_restricted = any(" noalias " in self.argument(each) for each in (one, other))
        return not is_restricted or self.root(one) == self.root(other)

    def remedy(self, access: MemOperand, writer: Instr) -> str:
        """What would tell llc that the two are apart."""
        if not writer.memory or self.root(access) == self.root(writer.memory[0]):
            return ""
        name = self.root(access) if self.argument(access) else "the pointer"
        return f"mark {name} noalias (restrict)"

    def writer_before(self, load: Instr) -> Instr | None:
        """The nearest on any path to `load`."""
        writers = zip(range(_MOST_WRITERS), self._writers_before(load), strict=False)
        return next((each for _, each in writers if self.may_overlap(load.memory[0], each)), None)

    def _writers_before(self, load: Instr) -> Iterator[Instr]:
        writers, earlier = self._writers
        yield from (writers[load.parent][index] for index in reversed(range(earlier[load])))
        pending, seen = deque([load.parent]), set()
        while pending:
            for block in self._predecessors[pending.popleft()]:
                if block not in seen:
                    seen.add(block)
                    pending.append(block)
                    yield from reversed(writers[block])

    @cached_property
    def _predecessors(self) -> dict[Block, list[Block]]:
        return self._function.predecessors()

    @cached_property
    def _writers(self) -> tuple[dict[Block, list[Instr]], dict[Instr, int]]:
        """Those of each block, and how many of them precede each instruction."""
        writers: dict[Block, list[Instr]] = {block: [] for block in self._function.blocks}
        earlier = {}
        for instr in self._function.instructions():
            earlier[instr] = len(writers[instr.parent])
            if may_write(instr):
                writers[instr.parent].append(instr)
        return writers, earlier
