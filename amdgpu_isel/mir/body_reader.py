"""Reads a function's body, line by line."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from amdgpu_isel import limits
from amdgpu_isel.errors import suggest
from amdgpu_isel.mir import generic
from amdgpu_isel.mir.flags import DEBUG, IMPLICIT, INSTRUCTION_FLAGS
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.header import unquote
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.memory import MemOperand, parse_memory_operands
from amdgpu_isel.mir.opcode import (
    DEBUG_INFO,
    INTRINSIC_CARRIERS,
    OPCODES,
    Opcode,
    carried_intrinsic,
    opcode,
)
from amdgpu_isel.mir.operand_reader import Fault, OperandReader, annotate, physical_register
from amdgpu_isel.mir.operands import FrameIndex, Symbol
from amdgpu_isel.mir.successors import implied_successors, normalized
from amdgpu_isel.mir.types import PRIVATE

T = TypeVar("T")

_LABEL = re.compile(r"\s*bb\.([0-9]+)(?:\.(.*?))??\s*(?:\((.*)\))?\s*:\s*(?:;.*)?")
# Commas and other separators count only outside quotes, comments and brackets.
_PUNCTUATION = re.compile(r'"[^"]*+"|`[^`]*+`|/\*.*?\*/|::|[(),=;{}]')
_METADATA_KEYS = (
    *("pre-instr-symbol ", "post-instr-symbol ", "heap-alloc-marker ", "pcsections ", "mmra "),
    *("cfi-type ", "deactivation-symbol ", "debug-instr-number ", "debug-location "),
)
# An overloaded intrinsic may be spelled with its type, as the exports often are.
_EXPORT_TYPE = re.compile(r"(\.exp(?:\.compr|\.row)?)\.(?:v2)?[fi](?:16|32)$")


class BodyReader(OperandReader):
    """Fills a function, whose header is already read, from the lines of its body."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._has_successor_list: set[Block] = set()
        self._accesses: dict[str, tuple[MemOperand, ...]] = {}

    def read(self, lines: list[str]) -> None:
        self._in_field("stack", self._read_stack_objects)
        self._in_field("fixedStack", self._read_stack_objects)
        labels = [n for n, line in enumerate(lines) if "bb." in line and line.lstrip()[:3] == "bb."]
        self._read_lines(None, lines, 0, labels[0] if labels else len(lines))
        blocks = self.function.blocks
        for number in labels:
            blocks.append(self._on_line(number, self._read_label, lines[number]))
        for block, start, end in zip(blocks, labels, [*labels[1:], len(lines)], strict=False):
            self._read_lines(block, lines, start + 1, end)
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block not in self._has_successor_list:
                block.successors = dict.fromkeys(implied_successors(block, following), 0)
            block.successors = normalized(block.successors)
        self._in_field("liveins", self._read_live_ins)
        self._in_field("registers", self._read_register_list)
        self.function.registers = list(self.registers.values())
        for reg in self.function.registers:
            if reg.type is UNTYPED and reg.reg_class is None and (reg.definition or reg.users):
                fault = Fault(f"{reg.text} needs a type or a register class", reg.text)
                mention = re.compile(re.escape(reg.text) + r"\b")
                fault.line = next((n for n, line in enumerate(lines) if mention.search(line)), 0)
                raise fault

    @staticmethod
    def _in_field(field: str, read: Callable[[str], None]) -> None:
        try:
            read(field)
        except Fault as fault:
            fault.field = field
            raise

    @staticmethod
    def _on_line(number: int, read: Callable[[str], T], line: str) -> T:
        try:
            if len(line) > limits.LINE_LENGTH:
                raise Fault(f"the line is past the limit of {limits.LINE_LENGTH} characters", "")
            return read(line)
        except Fault as fault:
            fault.line = number
            raise

    def _read_stack_objects(self, field: str) -> None:
        """Number the objects as llc does: in order, but the fixed ones from the last."""
        header = self.function.header
        entries = header.entries(field)
        is_fixed = field == "fixedStack"
        for position, entry in enumerate(entries):
            numbers = [entry.get("id", ""), entry.get("size", "0"), entry.get("alignment", "1")]
            if not all(re.fullmatch(r"[0-9]{1,19}", number) for number in numbers):
                raise Fault("a stack object needs a numeric id, size and alignment", "-")
            given, size, alignment = map(int, numbers)
            index = len(entries) - 1 - position if is_fixed else position
            name = f"%{'fixed-' * is_fixed}stack.{given}"
            if name in self.frame_objects:
                raise Fault(f"{name} is defined twice", f"id: {given}")
            self.frame_objects[name] = FrameIndex(
                index, is_fixed, size, alignment or 1, unquote(entry.get("name", ""))
            )
            entry["id"] = str(index)
        if entries:
            header.set_entries(field, entries)
            header.raise_max_alignment(max(obj.alignment for obj in self.frame_objects.values()))

    def _read_live_ins(self, field: str) -> None:
        for entry in self.function.header.entries(field):
            name = unquote(entry.get("virtual-reg", ""))
            physical = physical_register(unquote(entry.get("reg", "")))
            self.function.live_ins[physical] = self.register(name) if name else None

    def _read_register_list(self, field: str) -> None:
        """Take from `registers:` what the body does not say. In llc's output that is little."""
        header = self.function.header
        text = header.fields.get(field, "")
        wanted = [reg for reg in self.registers.values() if reg.bank is None]
        is_plain = text.count("id:") == text.count("preferred-register: ''") == text.count("[  ]")
        if is_plain and len(wanted) < 64:
            for reg in wanted:
                key = f"id: {reg.text[1:]}, class: "
                if (start := text.find(key)) >= 0:
                    annotate(reg, text[start + len(key) : text.find(",", start + len(key))], "")
        else:
            for entry in header.entries(field):
                reg = self.register("%" + entry.pop("id", ""))
                annotate(reg, unquote(entry.pop("class", "")), "")
                if notes := {key: value for key, value in entry.items() if value.strip("'[ ]")}:
                    self.function.register_notes[reg] = notes
        header.fields[field] = ""

    def _read_label(self, line: str) -> Block:
        found = _LABEL.fullmatch(line)
        if not found:
            raise Fault("expected a block label such as 'bb.0:'", line.strip())
        name = f"%bb.{found[1]}"
        if name in self.blocks:
            raise Fault(f"{name} is defined twice", name[1:])
        block = self.blocks[name] = Block(self.function, len(self.blocks), found[2] or "")
        for attribute in _split(found[3] or "")[1]:
            if named := re.fullmatch(r'%ir-block\.(?:"(.*)"|(\D.*))', attribute):
                block.name = named[1] or named[2] or ""
            else:
                block.attributes.append(attribute)
        return block

    def _read_lines(self, block: Block | None, lines: list[str], start: int, end: int) -> None:
        for number in range(start, end):
            self._block = block
            self._on_line(number, self._read_line, lines[number])

    def _read_line(self, line: str) -> None:
        block = self._block
        stripped = line.strip()
        if not stripped or stripped[0] == ";" or line[0] == "#":
            return
        if block is None:
            raise Fault("expected a block label such as 'bb.0:' before instructions", stripped)
        key, colon, items = stripped.partition(":")
        if colon and key.rstrip() == "successors":
            self._read_successors(block, _split(items)[1])
        elif colon and key.rstrip() == "liveins":
            for item in _split(items)[1]:
                name, has_mask, _ = item.partition(":")
                reg = physical_register(name)
                block.live_ins.append(Symbol(item) if has_mask else reg)
        else:
            block.insert(self._instruction(stripped))

    def _read_successors(self, block: Block, items: list[str]) -> None:
        self._has_successor_list.add(block)
        for item in items:
            found = re.fullmatch(
                r"(%bb\.[^\s(]+)\s*(?:\(\s*(0x[0-9a-fA-F]{1,8}|0|[1-9][0-9]{0,9})\s*\))?", item
            )
            if not found:
                raise Fault("expected a successor such as %bb.1(0x40000000)", item)
            to = self.operand(found[1])
            block.successors[to] = block.successors.get(to, 0) + int(found[2] or "0", 0)

    def _instruction(self, line: str) -> Instr:
        results, tokens, accesses = _split(line)
        if not tokens:
            raise Fault("expected a machine instruction", line)
        flags = 0
        words = tokens[0].split(None, 1)
        while len(words) == 2 and words[0] in INSTRUCTION_FLAGS:
            flags |= INSTRUCTION_FLAGS[words[0]]
            words = words[1].split(None, 1)
        tokens[:1] = words[1:]
        code = self._opcode(words[0] if words else "", tokens)

        metadata: list[str] = []
        while tokens and tokens[-1].startswith(_METADATA_KEYS):
            metadata.insert(0, tokens.pop())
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
        if (
            code.is_generic
        ):  # liveness hints mean nothing this early, and passes want bare registers
            defs, uses = [*map(_bare, defs)], [*map(_bare, uses)]
        memory = () if accesses is None else self._memory(accesses)
        return Instr(code, defs, uses, flags, memory, implicit, ", ".join(metadata))

    @staticmethod
    def _opcode(name: str, tokens: list[str]) -> Opcode:
        """The opcode `name`. For an intrinsic, this takes its name off `tokens`."""
        if name in INTRINSIC_CARRIERS:
            found = tokens and re.fullmatch(r"intrinsic\s*\(\s*@(llvm\.[\w.]+)\s*\)", tokens.pop(0))
            if not found:
                raise Fault(f"expected intrinsic(@llvm...) after {name}", name)
            return carried_intrinsic(name, _EXPORT_TYPE.sub(r"\1", found[1]))
        try:
            return opcode(name)
        except KeyError:
            hint = suggest(name, [*OPCODES, *INTRINSIC_CARRIERS, *INSTRUCTION_FLAGS])
            raise Fault(f"unknown machine instruction name '{name}'{hint}", name) from None

    def _memory(self, text: str) -> tuple[MemOperand, ...]:
        accesses = self._accesses.get(text)
        if accesses is None:
            try:
                accesses = parse_memory_operands(text)
            except ValueError as error:
                raise Fault(str(error), text.strip()) from None
            if "stack" in text or "addrspace" not in text:
                accesses = tuple(map(self._resolve_pointer, accesses))
            self._accesses[text] = accesses
        return accesses

    def _resolve_pointer(self, access: MemOperand) -> MemOperand:
        """Fill in what follows from the thing accessed: its number, and its address space."""
        base = access.pointer
        if base.startswith(("%stack.", "%fixed-stack.")):
            return access.replace(pointer=self.operand(base).text, address_space=PRIVATE)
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


def _split(line: str) -> tuple[list[str], list[str], str | None]:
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
                    raise Fault("unexpected '='", line[mark.start() :])
                results, items = items, []
    if depth:
        is_bundle = line[:end].rstrip().endswith(("{", "}"))
        reason = "instruction bundles are not supported" if is_bundle else "unbalanced brackets"
        raise Fault(reason, line[start:end].strip())
    if accesses_start is not None:
        return results, items, line[accesses_start:end]
    if last := line[start:end].strip():
        items.append(last)
    return results, items, None
