"""Reads and edits functions of LLVM IR as llc prints them: one instruction to a line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

NAME = r'(?:[-\w.$]++|"[^"\n]*+")'
LOCAL = f"%{NAME}"
FLAGS = r"(?:(?:nnan|ninf|nsz|arcp|contract|afn|reassoc|fast) )*+"

_FUNCTION = re.compile(r"(?m)^define .*+\n(?:(?!}$).*+\n)*+}$")
_LABEL = re.compile(rf"({NAME}):")
_RESULT = re.compile(rf"  ({LOCAL}) = (?:tail |notail |musttail )?(\w+) (.*)")


class Definition(NamedTuple):
    """An instruction with a result. `operands` is all that follows the opcode."""

    line: int
    block: str
    opcode: str
    operands: str


class FunctionText:
    """A function's lines. An edit changes an item of `lines`, which may then hold several."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.definitions: dict[str, Definition] = {}
        self.successors: dict[str, list[str]] = {}
        self.predecessors: dict[str, list[str]] = {}
        self._in_front = Counter[int]()  # how many were inserted before each line
        self._taken = set(re.findall(r"isel\.\d+", text))
        self._names: Iterator[str] = (f"isel.{number}" for number in count())
        # An entry block without a name takes the number after those of the arguments.
        block = f"%{len(re.findall(r' %[0-9]+[,)]', self.lines[0]))}"
        for number, line in enumerate(self.lines):
            if result := _RESULT.match(line):
                self.definitions[result[1]] = Definition(number, block, result[2], result[3])
            elif label := _LABEL.match(line):
                block = f"%{label[1]}"
            for successor in re.findall(rf"\blabel ({LOCAL})", line) if "label" in line else ():
                self.successors.setdefault(block, []).append(successor)
                self.predecessors.setdefault(successor, []).append(block)

    def having(self, opcode: str) -> list[tuple[str, Definition]]:
        return [(name, made) for name, made in self.definitions.items() if made.opcode == opcode]

    def new_name(self) -> str:
        return "%" + next(name for name in self._names if name not in self._taken)

    def insert(self, line: int, instruction: str, *, after: bool = False) -> str:
        """Put an instruction next to a line. Gives the name of its result."""
        name = self.new_name()
        pieces = self.lines[line].split("\n")
        pieces.insert(len(pieces) if after else self._in_front[line], f"  {name} = {instruction}")
        self._in_front[line] += not after
        self.lines[line] = "\n".join(pieces)
        return name

    def replace(self, line: int, old: str, new: str) -> None:
        """Replace text in a line's own instruction, and not in any inserted before it."""
        before, found, after = self.lines[line].rpartition(old)
        assert found
        self.lines[line] = before + new + after


def edit_functions(ir: str, edit: Callable[[FunctionText], None]) -> str:
    """`edit` sees a number for whatever stands in quotes, which could look like any syntax."""

    def edited(found: re.Match[str]) -> str:
        pieces = found[0].split('"')
        quoted = list(dict.fromkeys(pieces[1::2]))
        numbers = {text: str(number) for number, text in enumerate(quoted)}
        pieces[1::2] = [numbers[text] for text in pieces[1::2]]
        function = FunctionText('"'.join(pieces))
        edit(function)
        pieces = "\n".join(function.lines).split('"')
        pieces[1::2] = [quoted[int(number)] for number in pieces[1::2]]
        return '"'.join(pieces)

    return _FUNCTION.sub(edited, ir)


def renamed(text: str, names: dict[str, str]) -> str:
    """`text` with other names for values, which are given with their `%` or `@`."""
    return re.sub(rf'[%@]{NAME}|"[^"\n]*+"', lambda found: names.get(found[0], found[0]), text)
