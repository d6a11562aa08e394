"""Reads one instruction, however it is spaced, and says exactly what is wrong with a bad one."""

from __future__ import annotations

import re
from typing import Final

from amdgpu_isel.errors import suggest
from amdgpu_isel.mir import generic
from amdgpu_isel.mir.flags import DEBUG, IMPLICIT, INSTRUCTION_FLAGS
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.intrinsics import intrinsic_rows, without_types
from amdgpu_isel.mir.memory import MemOperand, parse_memory_operands
from amdgpu_isel.mir.opcode import (
    DEBUG_INFO,
    INTRINSIC_CARRIERS,
    OPCODES,
    Opcode,
    carried_intrinsic,
    intrinsic,
    opcode,
)
from amdgpu_isel.mir.operands import FrameIndex, Symbol
from amdgpu_isel.mir.text.operand_reader import Malformed, OperandReader
from amdgpu_isel.mir.types import PRIVATE

# Commas and other separators count only outside quotes, comments and brackets.
_PUNCTUATION: Final = re.compile(r'"[^"]*+"|`[^`]*+`|/\*.*?(?:\*/|$)|::|[(),=;{}]')
_METADATA_KEYS: Final = (
    *("pre-instr-symbol ", "post-instr-symbol ", "heap-alloc-marker ", "pcsections ", "mmra "),
    *("cfi-type ", "deactivation-symbol ", "debug-instr-number ", "debug-location "),
)


class InstructionReader(OperandReader):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._accesses: dict[str, tuple[MemOperand, ...]] = {}

    def instruction(self, line: str) -> Instr:
        if re.fullmatch(r"}\s*+(;.*)?", line):
            return Instr(generic.BUNDLE_END, [], [])
        if "BUNDLE" in line:
            line = re.sub(r"(\bBUNDLE\b[^;]*)\{\s*+(;.*)?$", r"\1", line)
        results, tokens, accesses = split_line(line)
        if not tokens:
            raise Malformed("expected a machine instruction", line)
        flags = 0
        words = tokens[0].split(None, 1)
        while len(words) == 2 and words[0] in INSTRUCTION_FLAGS:
            if flags & INSTRUCTION_FLAGS[words[0]]:
                raise Malformed(f"the flag '{words[0]}' is given twice", words[0])
            flags |= INSTRUCTION_FLAGS[words[0]]
            words = words[1].split(None, 1)
        tokens[:1] = words[1:]
        code = self._opcode(words[0] if words else "", tokens)

        metadata: list[str] = []
        while tokens and tokens[-1].startswith(_METADATA_KEYS):
            metadata.append(tokens.pop())
        defs = [self.result(token) for token in results]
        if code is generic.CFI_INSTRUCTION:
            uses: list[Operand] = [Symbol(", ".join(tokens))]
        else:
            uses = [self.operand(token) for token in tokens]
        if code.traits & DEBUG_INFO:
            uses = [_as_debug_use(operand) for operand in uses]
        count = len(uses)
        while count and type(uses[count - 1]) is RegRef and uses[count - 1].flags & IMPLICIT:
            count -= 1
        uses, implicit = uses[:count], tuple(uses[count:])
        if code.is_generic:
            # Liveness hints mean nothing this early, and passes want bare registers.
            defs, uses = [*map(_bare, defs)], [*map(_bare, uses)]
        memory = () if accesses is None else self.memory(accesses)
        return Instr(code, defs, uses, flags, memory, implicit, ", ".join(reversed(metadata)))

    @staticmethod
    def _opcode(name: str, tokens: list[str]) -> Opcode:
        """The opcode `name`. For an intrinsic, this takes its name off `tokens`."""
        if name in INTRINSIC_CARRIERS:
            found = tokens and re.fullmatch(
                r"intrinsic\s*\(\s*@(llvm\.[\w.]{1,99})\s*\)", tokens.pop(0)
            )
            if not found:
                raise Malformed(f"expected intrinsic(@llvm...) after {name}", name)
            # Its row says what it does: under too weak a carrier it would be moved or dropped.
            called = without_types(found[1])
            return (
                intrinsic(called) if called in intrinsic_rows() else carried_intrinsic(name, called)
            )
        try:
            return opcode(name)
        except KeyError:
            hint = suggest(name, [*OPCODES, *INTRINSIC_CARRIERS, *INSTRUCTION_FLAGS])
            raise Malformed(f"unknown machine instruction name '{name}'{hint}", name) from None

    def memory(self, text: str) -> tuple[MemOperand, ...]:
        accesses = self._accesses.get(text)
        if accesses is None:
            try:
                accesses = parse_memory_operands(text)
            except ValueError as error:
                raise Malformed(str(error), text.strip()) from None
            if "stack" in text or "addrspace" not in text:
                accesses = tuple(map(self._resolve_pointer, accesses))
            self._accesses[text] = accesses
        return accesses

    def _resolve_pointer(self, access: MemOperand) -> MemOperand:
        """Fill in what follows from the thing accessed: its number, and its address space."""
        base = access.pointer
        if base.startswith(("%stack.", "%fixed-stack.")):
            if type(slot := self.operand(base)) is not FrameIndex:
                raise Malformed("expected a stack object such as %stack.0", base)
            return access.replace(pointer=slot.text, address_space=PRIVATE)
        if base and not access.address_space:
            return access.replace(address_space=self.function.ir.address_space_of(base))
        return access


def _bare(operand: Operand) -> Operand:
    if type(operand) is RegRef and not operand.subreg and not operand.flags & IMPLICIT:
        return operand.reg
    return operand


def _as_debug_use(operand: Operand) -> Operand:
    if type(register_of(operand)) is not VReg:
        return operand
    return RegRef(register_of(operand), DEBUG, operand.subreg if type(operand) is RegRef else None)


def split_line(line: str) -> tuple[list[str], list[str], str | None]:
    """The comma-separated items before and after the `=`, and the text behind the `::`."""
    results: list[str] = []
    items: list[str] = []
    accesses_start = None
    start = depth = 0
    end = len(line)
    for mark in _PUNCTUATION.finditer(line):
        symbol = mark[0]
        if symbol == ";":
            end = mark.start()
            break
        if symbol in "({":
            depth += 1
        elif symbol in ")}":
            depth -= 1
        elif not depth and accesses_start is None and symbol in (",", "=", "::"):
            items.append(line[start : mark.start()].strip())
            start = mark.end()
            if symbol == "::":
                accesses_start = start
            elif symbol == "=":
                if results:
                    raise Malformed("unexpected '='", line[mark.start() :])
                results, items = items, []
    if depth:
        is_bundle = line[:end].rstrip().endswith(("{", "}"))
        reason = "a bundle must start with BUNDLE" if is_bundle else "unbalanced brackets"
        raise Malformed(reason, line[start:end].strip())
    if accesses_start is not None:
        return results, items, line[accesses_start:end]
    if last := line[start:end].strip():
        items.append(last)
    return results, items, None
