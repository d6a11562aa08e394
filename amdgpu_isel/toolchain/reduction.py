"""Shrinks LLVM IR for as long as one of its functions is still miscompiled."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from amdgpu_isel.errors import Error
from amdgpu_isel.ir import types
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.reader import read_body
from amdgpu_isel.ir.values import Instruction
from amdgpu_isel.toolchain.ir_text import renamed
from amdgpu_isel.toolchain.llvm import run_tool

Fails = Callable[[str], bool]
# A line that goes, what takes its place, and the value that stands in for its result.
_Edit = tuple[str, str, dict[str, str]]

_MOST_ATTEMPTS = 400


def reduced(ir: str, name: str, fails: Fails) -> str:
    """`fails` says whether a smaller module still shows the fault."""
    return _Reduction(ir, name, fails).run()


class _Reduction:
    def __init__(self, ir: str, name: str, fails: Fails) -> None:
        self.ir = ir
        self.name = name
        self._fails = fails
        self._tried: set[str] = set()

    def run(self) -> str:
        self._attempt(self.ir, "internalize", "-strip-debug")
        while True:
            start = self.ir
            for kind in _decided_branches, _dropped_effects, _bypassed_values, _constant_values:
                self._apply_all(kind)
            self._attempt(self.ir, "function(simplifycfg,adce)")
            if len(self.ir) >= len(start):
                return self.ir

    def _attempt(self, ir: str, passes: str, *flags: str) -> bool:
        passes += ",globaldce,strip-dead-prototypes"
        keep = f"-internalize-public-api-list={self.name}"
        if len(self._tried) >= _MOST_ATTEMPTS:
            return False
        try:
            ir = run_tool("opt", ["-S", f"-passes={passes}", keep, *flags], ir.encode()).decode()
            ir = re.sub(r"(?m)^(; ModuleID|source_filename|target datalayout) .*\n", "", ir)
            if ir in self._tried:
                return False
            self._tried.add(ir)
            is_kept = self._fails(ir)
        except Error:
            return False
        self.ir = ir if is_kept else self.ir
        return is_kept

    def _edits(self, kind: Callable[[Instruction], Iterator[_Edit]]) -> tuple[str, list[_Edit]]:
        function = IRModule(f"\n{self.ir}").function(self.name)
        instructions = (each for block in read_body(function).blocks for each in block.instructions)
        return function.body_text(), [edit for each in instructions for edit in kind(each)][::-1]

    def _apply_all(self, kind: Callable[[Instruction], Iterator[_Edit]]) -> None:
        """Many edits at once, then half as many, down to one."""
        body, edits = self._edits(kind)
        count, start = len(edits), 0
        while count and len(self._tried) < _MOST_ATTEMPTS:
            edited = self.ir.replace(body, _edited(body, edits[start : start + count]))
            if self._attempt(edited, "function(unreachableblockelim,adce)"):
                body, edits = self._edits(kind)
            else:
                start += count
            if start >= len(edits):
                count, start = min(count, len(edits)) // 2, 0


def _edited(body: str, edits: list[_Edit]) -> str:
    names: dict[str, str] = {}
    for line, replacement, stand_ins in reversed(edits):
        body = re.sub(rf"(?m)^ *{re.escape(line.strip())}$", lambda _: replacement, body, count=1)  # noqa: B023
        names |= {name: names.get(value, value) for name, value in stand_ins.items()}
    return renamed(body, names)


def _decided_branches(instr: Instruction) -> Iterator[_Edit]:
    if instr.opcode == "br" and instr.operands and instr.operands[0].text[0] == "%":
        for way in "true", "false":
            yield instr.line, instr.line.replace(instr.operands[0].text, way, 1), {}


def _dropped_effects(instr: Instruction) -> Iterator[_Edit]:
    if instr.opcode in ("store", "fence", "call", "atomicrmw") and not instr.uses:
        yield instr.line, "", {}


def _bypassed_values(instr: Instruction) -> Iterator[_Edit]:
    for operand in instr.operands if instr.uses else ():
        if operand.type.text == instr.type.text and operand.text[0] == "%":
            yield instr.line, "", {instr.text: operand.text}


def _constant_values(instr: Instruction) -> Iterator[_Edit]:
    if instr.uses and instr.type.kind != types.POINTER:
        yield instr.line, "", {instr.text: "zeroinitializer"}
