"""Reads a function's body: its blocks, and their lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from amdgpu_isel.mir.flaws import flaw
from amdgpu_isel.mir.function import Flaw, Function
from amdgpu_isel.mir.generic import G_INSERT
from amdgpu_isel.mir.header import unquote
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, VReg, register_of
from amdgpu_isel.mir.instruction_reader import InstructionReader, split_line
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operand_reader import Fault, annotate, physical_register
from amdgpu_isel.mir.operands import FrameIndex, Symbol
from amdgpu_isel.mir.shapes import HOLE, MENTION, SHAPES, remember_shape
from amdgpu_isel.mir.successors import implied_successors, normalized
from amdgpu_isel.mir.verifier import operand_fault

T = TypeVar("T")

_LABEL = re.compile(r"\s*+bb\.([0-9]++)(?:\.([^(:;]*+))?\s*+(?:\((.*)\))?\s*+:\s*+(?:;.*)?")


class BodyReader(InstructionReader):
    """Fills a function, whose header is already read, from the text of its body.

    Operands and types of generic instructions are checked on the way, so that passes can rely on
    them.
    """

    def __init__(self, function: Function, body: str) -> None:
        super().__init__(function)
        self._body = body
        # The lines, with a hole for each numbered register and block, and what fills each hole.
        pieces = MENTION.split(body)
        self._lines = HOLE.join(pieces[::2]).split("\n")
        self._names = pieces[1::2]
        self._mentions: list[Operand] = []
        self._position = 0
        self._described_in_header: list[VReg] = []
        self._bankless: list[VReg] = []  # although the header says that banks are assigned
        self._has_successor_list: set[Block] = set()
        # Instructions that can be checked only once all is read, with their line numbers and the
        # registers that they read ahead of any definition.
        self._unchecked: dict[Instr, tuple[int, list[VReg]]] = {}

    def read(self) -> None:
        if HOLE in self._body:
            raise self._fault_at(HOLE, "unexpected NUL character")
        self._in_field("stack", self._read_stack_objects)
        self._in_field("fixedStack", self._read_stack_objects)
        lines, blocks = self._lines, self.function.blocks
        labels = [n for n, line in enumerate(lines) if "bb." in line and line.lstrip()[:3] == "bb."]
        for number in labels:
            blocks.append(self._on_line(number, self._read_label, lines[number]))
        self._resolve_mentions()
        for number in range(labels[0] if labels else len(lines)):
            self._read_carefully(None, number)
        for block, start, end in zip(blocks, labels, [*labels[1:], len(lines)], strict=False):
            self._position += lines[start].count(HOLE)
            self._read_block(block, start + 1, end)
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block not in self._has_successor_list:
                block.successors = dict.fromkeys(implied_successors(block, following), 0)
            block.successors = normalized(block.successors)
        self._in_field("liveins", self._read_live_ins)
        self.function.registers = list(self.registers.values())
        self._in_field("registers", self._read_register_list)
        self._check_the_rest()

    def _resolve_mentions(self) -> None:
        """Make all the numbered registers at once. Names that are amiss are left for their line."""
        distinct = dict.fromkeys(self._names)
        numbered = [n for n in distinct if ("0" < n[1] <= "9" and len(n) < 11) or n == "%0"]
        self.registers = {name: VReg(name) for name in numbered}
        _, highest = max(zip(map(len, numbered), numbered, strict=True), default=(0, "%-1"))
        self.function.next_register = int(highest[1:]) + 1
        self._mentions = list(map((self.registers | self.blocks).get, self._names))

    def _read_block(self, block: Block, start: int, end: int) -> None:
        """The reader's inner loop. Nearly every line has the shape of one that was read before."""
        lines, mentions = self._lines, self._mentions
        for number in range(start, end):
            line = lines[number]
            shape = SHAPES.get(line)
            memory: tuple[MemOperand, ...] = ()
            if shape is None and " :: " in line and HOLE not in line[line.index(" :: ") :]:
                head, _, accesses = line.partition(" :: ")
                memory = self._on_line(number, self.memory, accesses.partition(";")[0])
                shape = SHAPES.get((head, len(memory), memory[0].kind))
            if shape is None:
                if HOLE in line or line.lstrip()[:1] not in ("", ";"):
                    self._read_carefully(block, number)
                continue

            opcode, flags, implicit, defs, results, uses, sources, holes = shape
            instr = Instr(opcode, defs.copy(), uses := uses.copy(), flags, memory, implicit)
            position = self._position
            for hole, index, ty in sources:
                reg = uses[index] = mentions[position + hole]
                if type(reg) is VReg and reg.type is ty and reg.definition is not None:
                    reg.users[instr] = None
                elif type(reg) is not ty:  # a block is expected by its class
                    break
            else:
                for hole, ty, bank, reg_class in results:
                    reg = mentions[position + hole]
                    if type(reg) is not VReg or reg.definition is not None or reg.bank:
                        break
                    if reg.type is not UNTYPED and reg.type is not ty:  # a phi gave it one
                        break
                    reg.type, reg.bank, reg.reg_class, reg.definition = ty, bank, reg_class, instr
                    instr.defs.append(reg)
                else:
                    self._position = position + holes
                    last = instr.prev = block.last
                    if last is None:
                        block.first = instr
                    else:
                        last.next = instr
                    instr.block, block.last = block, instr
                    continue
            instr.unlink()
            self._read_carefully(block, number)

    def _read_carefully(self, block: Block | None, number: int) -> None:
        skeleton = self._lines[number]
        start = self._position
        self._position = end = start + skeleton.count(HOLE)
        weights = _successor_weights(skeleton)
        targets = self._mentions[start:end]
        if weights and block and not block.successors and {*map(type, targets)} == {Block}:
            self._has_successor_list.add(block)
            block.successors = dict(zip(targets, weights, strict=True))
            return
        line = skeleton.replace("%", "%%").replace(HOLE, "%s") % tuple(self._names[start:end])
        instr = self._on_line(number, lambda text: self._read_line(block, text), line)
        if instr is None or block is None:
            return
        written: set[VReg] = set()
        for reg in instr.written_registers():
            if (reg.definition or reg in written) and reg.type is not UNTYPED:
                raise Fault(f"{reg.text} is defined twice", reg.text, number)
            written.add(reg)
        ahead = [reg for reg in instr.read_registers() if reg.definition is None]
        block.insert(instr)
        is_phi = instr.opcode.traits & PHI_LIKE
        if ahead or operand_fault(instr) or flaw(instr):
            self._unchecked[instr] = number, [] if is_phi else ahead
        else:
            remember_shape(skeleton, instr, targets)

    def _check_the_rest(self) -> None:
        for reg in self.function.registers:
            if reg.type is UNTYPED and reg.reg_class is None and (reg.definition or reg.users):
                raise self._fault_at(reg.text, f"{reg.text} needs a type or a register class")
        if self.function.header.flag("failedISel"):
            return  # it was left half done, and no pass will touch it
        self._check_phi_edges()
        for reg in self._described_in_header:
            if reg.definition and reg.definition not in self._unchecked:
                self._note_flaw(reg.definition)
        for reg in self._bankless:
            claim = "the header says 'regBankSelected: true'"
            raise self._fault_at(reg.text, f"{reg.text} has no bank, but {claim}")
        live_ins = set(self.function.live_ins.values())
        finite: set[Instr] = set()
        for instr, (number, ahead) in self._unchecked.items():
            if reason := operand_fault(instr):
                raise Fault(reason, instr.opcode.text.partition(" ")[0], number)
            self._note_flaw(instr, ahead)
            for reg in instr.uses:
                if type(reg) is VReg and reg.definition is None and reg not in live_ins:
                    raise Fault(f"{reg.text} is never defined", reg.text, number)
            if not _leads_somewhere(instr, finite):
                source = next(instr.read_registers())
                raise Fault("the value is defined in terms of itself", source.text, number)

    def _check_phi_edges(self) -> None:
        """A remembered shape vouches for a phi's types, but not for the blocks that it names."""
        for block in self.function.blocks:
            for phi in block.phis():
                for source in () if phi in self._unchecked else phi.uses[1::2]:
                    if block not in source.successors:
                        result = register_of(phi.defs[0]).text
                        raise self._fault_at(result, f"{source} is not a predecessor")

    def _note_flaw(self, instr: Instr, ahead: Iterable[VReg] = ()) -> None:
        function = self.function
        if not function.flaw and (reason := flaw(instr)):
            function.flaw = Flaw(instr, reason, "regbankselect")
        for reg in ahead:
            is_below = reg.definition is not None and reg.definition.block is instr.block
            if is_below and reg.type.bits and not function.flaw:
                reason = f"{reg.text} is used before its definition"
                # The legalizer would follow a ring of merges and extracts for ever.
                is_harmless = reg.definition is instr and instr.opcode is not G_INSERT
                function.flaw = Flaw(instr, reason, "regbankselect", *["legalizer"] * is_harmless)

    def _fault_at(self, token: str, reason: str) -> Fault:
        found = re.search(re.escape(token) + r"(?![\w-])|\0", self._body)
        return Fault(reason, token, self._body.count("\n", 0, found.start() if found else 0))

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
            numbers = [*map(unquote, numbers)]
            if not all(re.fullmatch(r"[0-9]{1,19}", number) for number in numbers):
                raise Fault("a stack object needs a numeric id, size and alignment", "-")
            given, size, alignment = map(int, numbers)
            if alignment.bit_count() > 1:
                raise Fault("expected a power of two after 'alignment'", "alignment")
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
        wanted = [reg for reg in self.function.registers if reg.bank is None]
        if is_plain_list(text):
            if len(wanted) < 16:  # a search each is quicker than reading the list
                entries = (_plain_entry(text, reg.text[1:]) for reg in wanted)
                text = "".join(entries)
            for number, constraint in re.findall(r"id: ([0-9]+), class: ([a-z]\w*)", text):
                if reg := self.registers.get(f"%{number}"):
                    annotate(reg, constraint, "")
        else:
            for entry in header.entries(field):
                reg = self.register("%" + unquote(entry.pop("id", "")))
                annotate(reg, unquote(entry.pop("class", "")), "")
                if notes := {key: value for key, value in entry.items() if value.strip("'[ ]")}:
                    self.function.register_notes[reg] = notes
            self.function.registers = list(self.registers.values())
        header.fields[field] = ""
        self._described_in_header = [reg for reg in wanted if reg.bank and reg.type.bits]
        if wanted and header.flag("regBankSelected") and not header.flag("failedISel"):
            self._bankless = [reg for reg in wanted if reg.bank is None and reg.definition]

    def _read_label(self, line: str) -> Block:
        found = _LABEL.fullmatch(line)
        if not found or HOLE in f"{found[2]}{found[3]}":
            raise Fault("expected a block label such as 'bb.0:'", line.strip())
        name = f"%bb.{found[1]}"
        if name in self.blocks:
            raise Fault(f"{name} is defined twice", name[1:])
        block = self.blocks[name] = Block(
            self.function, len(self.blocks), (found[2] or "").rstrip()
        )
        for attribute in split_line(found[3] or "")[1]:
            if named := re.fullmatch(r'%ir-block\.(?:"(.*)"|(\D.*))', attribute):
                block.name = named[1] or named[2] or ""
            else:
                block.attributes.append(attribute)
        return block

    def _read_line(self, block: Block | None, line: str) -> Instr | None:
        stripped = line.strip()
        if not stripped or stripped[0] in ";#":
            return None
        if block is None:
            raise Fault("expected a block label such as 'bb.0:' before instructions", stripped)
        key, colon, items = stripped.partition(":")
        if colon and key.rstrip() == "successors":
            self._read_successors(block, split_line(items)[1])
        elif colon and key.rstrip() == "liveins":
            for item in split_line(items)[1]:
                name, has_mask, _ = item.partition(":")
                reg = physical_register(name)
                block.live_ins.append(Symbol(item) if has_mask else reg)
        else:
            return self.instruction(stripped)
        return None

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


@lru_cache(maxsize=1024)
def _successor_weights(skeleton: str) -> list[int]:
    """The weights in a list of successors as llc prints it; none for any other line."""
    if not re.fullmatch(rf" *successors:(?:,? {HOLE}\(0x[0-9a-f]{{8}}\))+", skeleton):
        return []
    return [int(edge[1:11], 16) for edge in skeleton.split(HOLE)[1:]]


def is_plain_list(registers: str) -> bool:
    """Whether a `registers:` field is as llc prints it, with nothing to say but classes."""
    entries = registers.count("\n")
    if not entries:
        return not registers.strip(" []")
    return entries == registers.count(", preferred-register: '', flags: [  ] }")


def _plain_entry(text: str, number: str) -> str:
    start = text.find(f"id: {number}, class: ")
    return text[start : text.find("}", start)] if start >= 0 else ""


def _leads_somewhere(instr: Instr | None, finite: set[Instr]) -> bool:
    """Whether the chain of copies and casts behind `instr` ends. Passes follow such chains."""
    chain: set[Instr] = set()
    while instr is not None and instr not in finite:
        sources = list(instr.read_registers())
        if len(sources) != 1 or instr.opcode.traits & PHI_LIKE:
            break
        if instr in chain:
            return False
        chain.add(instr)
        instr = sources[0].definition
    finite |= chain
    return True
