"""Reads a function's body: finds its blocks, joins it to the header, and checks the whole."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Final

from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.header import unquote
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, VReg, register_of
from amdgpu_isel.mir.meaning import meaning_problem
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operands import FrameIndex
from amdgpu_isel.mir.signatures import operand_problem
from amdgpu_isel.mir.successors import implied_successors, normalized
from amdgpu_isel.mir.text.block_reader import BlockReader
from amdgpu_isel.mir.text.instruction_reader import split_line
from amdgpu_isel.mir.text.operand_reader import Malformed, annotate, physical_register
from amdgpu_isel.mir.text.shapes import HOLE, MENTION

# A label, and the successors if they follow as llc prints them: checking a phi needs those first.
_BLOCK_HEAD: Final = re.compile(
    r'\n *+[^\S\n]*+(bb\..*+)(?:\n +successors: (%[^\n;"/]++)(?<=\))(?=\n))?'
)
_LABEL: Final = re.compile(r"bb\.([0-9]++)(?:\.([^(:;]*+))?\s*+(?:\((.*)\))?\s*+:\s*+(?:;.*)?")
# llc prints a block's name bare, whatever is in it. Only a known word starts the attributes.
_PRINTED_LABEL: Final = re.compile(
    r"bb\.([0-9]++)\.(.+?)(?: ?\(((?:%ir-block\.|align |(?:\w+-)*address-taken|landing-pad"
    r"|inlineasm-br-|ehfunclet-entry|ehscope-entry|bbsections |bb_id |call-frame-size ).*)\))?:\s*+"
)
_NAMED_IR_BLOCK: Final = re.compile(r'%ir-block\.(?:"(.*)"|(\D.*))')


class BodyReader(BlockReader):
    """Fills a function, whose header is already read, from a body that starts with a newline."""

    def __init__(self, function: Function, body: str, has_plain_registers: bool) -> None:
        super().__init__(function, body)
        self._has_plain_registers = has_plain_registers
        self._described_in_header: list[VReg] = []
        self._bankless: list[VReg] = []  # although the header says that banks are assigned

    def read(self) -> None:
        if HOLE in self.body:
            raise self._malformed_at(HOLE, "unexpected NUL character")
        self._in_field("stack", self._read_stack_objects)
        self._in_field("fixedStack", self._read_stack_objects)
        self._read_blocks()
        self._in_field("liveins", self._read_live_ins)
        self.function.registers = list(self.registers.values())
        self._in_field("registers", self._read_register_list)
        numbers = [int(name[1:]) for name in self.registers if name[1].isdigit()]
        self.function.next_register = max(numbers, default=-1) + 1
        self._check_the_rest()

    def _read_blocks(self) -> None:
        heads, blocks = list(_BLOCK_HEAD.finditer(self.body)), self.function.blocks
        starts = [*(head.start() for head in heads), len(self.body)]
        try:
            for head in heads:
                place = head.start(), 1
                blocks.append(self._read_label(head[1]))
            for head, block in zip(heads, blocks, strict=True):
                if head[2]:
                    place = head.start(), 2
                    self.read_successors(block, head[2].split(","))
        except Malformed as error:
            raise self.placed(error, place) from None
        for number, line in enumerate(self.body[: starts[0]].split("\n")):
            if line.strip()[:1] not in ("", ";", "#"):
                reason = "expected a block label such as 'bb.0:' before instructions"
                raise Malformed(reason, line.strip(), number)
        for head, block, end in zip(heads, blocks, starts[1:], strict=True):
            self.read_lines(block, head.end() + 1, end)
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block not in self.has_successor_list:
                block.successors = dict.fromkeys(implied_successors(block, following), 0)
            block.successors = normalized(block.successors)

    def _check_the_rest(self) -> None:
        for reg in self.function.registers:
            if reg.type is UNTYPED and reg.reg_class is None and (reg.definition or reg.users):
                raise self._malformed_at(reg.text, f"{reg.text} needs a type or a register class")
        if self.function.header.flag("failedISel"):
            return  # it was left half done, and no pass will touch it
        self._check_phi_edges()
        for reg in self._described_in_header:
            if reg.definition and reg.definition not in self.unchecked:
                self._check_meaning(reg.definition)
        for reg in self._bankless:
            claim = "the header says 'regBankSelected: true'"
            raise self._malformed_at(reg.text, f"{reg.text} has no bank, but {claim}")
        live_ins = set(self.function.live_ins.values())
        for reg in self.awaited:
            if reg.definition is None and reg not in live_ins:
                raise self._malformed_at(reg.text, f"{reg.text} is never defined")
        finite: set[Instr] = set()
        for instr, (place, ahead) in self.unchecked.items():
            if reason := operand_problem(instr):
                raise self.placed(Malformed(reason, instr.opcode.text.partition(" ")[0]), place)
            self._check_meaning(instr, ahead)
            for use in instr.uses:
                if type(use) is VReg and use.definition is None and use not in live_ins:
                    raise self.placed(Malformed(f"{use.text} is never defined", use.text), place)
            if not _leads_somewhere(instr, finite):
                source = instr.read_registers()[0]
                error = Malformed("the value is defined in terms of itself", source.text)
                raise self.placed(error, place)

    def _check_phi_edges(self) -> None:
        """A remembered shape vouches for a phi's types, but not for the blocks that it names."""
        for block in self.function.blocks:
            for phi in block.phis():
                sources = () if phi in self.unchecked else phi.uses[1::2]
                for source in sources:
                    if block not in source.successors:
                        result = register_of(phi.defs[0]).text
                        raise self._malformed_at(result, f"{source} is not a predecessor")
                if len({*sources}) < len(sources):
                    self._check_meaning(phi)

    def _check_meaning(self, instr: Instr, ahead: Iterable[VReg] = ()) -> None:
        if reason := meaning_problem(instr):
            self.note_meaningless(instr, reason)
        for reg in ahead:
            is_below = reg.definition is not None and reg.definition.block is instr.block
            if is_below and self._must_be_ssa(reg):
                self.note_meaningless(instr, f"{reg.text} is used before its definition")

    def _must_be_ssa(self, reg: VReg) -> bool:
        return reg.type is not UNTYPED or self.function.header.flag("isSSA", True)

    def _malformed_at(self, token: str, reason: str) -> Malformed:
        found = re.search(re.escape(token) + r"(?![\w-])|\0", self.body)
        return Malformed(reason, token, self.body.count("\n", 0, found.start() if found else 0))

    @staticmethod
    def _in_field(field: str, read: Callable[[str], None]) -> None:
        try:
            read(field)
        except Malformed as error:
            error.field = field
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
                raise Malformed("a stack object needs a numeric id, size and alignment", "-")
            given, size, alignment = map(int, numbers)
            if alignment.bit_count() > 1:
                raise Malformed("expected a power of two after 'alignment'", "alignment")
            index = len(entries) - 1 - position if is_fixed else position
            name = f"%{'fixed-' * is_fixed}stack.{given}"
            if name in self.frame_objects:
                raise Malformed(f"{name} is defined twice", f"id: {given}")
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
        if self._has_plain_registers:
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
        if not found or (found[2] and found[3] is not None):
            found = _PRINTED_LABEL.fullmatch(line) or found
        if not found or MENTION.search(found[3] or ""):
            raise Malformed("expected a block label such as 'bb.0:'", line.strip())
        name = f"%bb.{found[1]}"
        if name in self.blocks:
            raise Malformed(f"{name} is defined twice", name[1:])
        ir_name = (found[2] or "").rstrip().replace("\\", "\\5C").replace('"', "\\22")
        block = self.blocks[name] = Block(self.function, len(self.blocks), ir_name)
        for attribute in split_line(found[3])[1] if found[3] else ():
            if named := _NAMED_IR_BLOCK.fullmatch(attribute):
                block.name = named[1] or named[2] or ""
            else:
                block.attributes.append(attribute)
        return block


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
        sources = instr.read_registers()
        if len(sources) != 1 or instr.opcode.traits & PHI_LIKE:
            break
        if instr in chain:
            return False
        chain.add(instr)
        instr = sources[0].definition
    finite |= chain
    return True
