"""A selector that takes notes. It is a subclass, so that ordinary selection pays nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.values import constant_of, defined_by, source_of
from amdgpu_isel.errors import CompileError
from amdgpu_isel.explain.findings import NotScalar
from amdgpu_isel.explain.history import History
from amdgpu_isel.explain.places import without_location
from amdgpu_isel.explain.rule_use import WatchedDispatch
from amdgpu_isel.explain.scalars import why_not_scalar
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function, Listener
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.options import Options
from amdgpu_isel.selectors.addressing.address import (
    IN_SOFFSET,
    OUT_OF_RANGE,
    SPLIT,
    Address,
)
from amdgpu_isel.selectors.addressing.folding import range_obstacle
from amdgpu_isel.selectors.driver import Driver
from amdgpu_isel.targets import Subtarget

SHARED_BASE = "out of range, so it shares a base"
# Deeper than any pattern or address mode looks.
_FOLDING_DEPTH = 8


@attrs.define(eq=False)
class Note:
    """What happened to one instruction of the input."""

    index: int
    block: str
    text: str
    opcode: str
    place: str
    origin: int | None
    not_scalar: NotScalar | None
    rule: Rule | None = None
    folded: list[Note] = attrs.Factory(list)
    address: Address | None = None
    address_space: int | None = None
    # For an offset that did not fold: the input that adds it, and a move that the rule emitted.
    adders: list[Note] = attrs.Factory(list)
    move: Instr | None = None

    @property
    def description(self) -> tuple[str, str]:
        return without_location(self.text), self.place


class _Insertions(Listener):
    def __init__(self, tell: Callable[[Instr], None]) -> None:
        self._tell = tell

    def inserted(self, instr: Instr) -> None:
        self._tell(instr)


class Recorder(Driver):
    """After `run`, `origins` leads from each instruction to the note of the one that it came of."""

    def __init__(
        self, function: Function, subtarget: Subtarget, options: Options, history: History
    ) -> None:
        super().__init__(function, subtarget, options)
        origins, watch, self._bases = history.end(), history.watch, history.bases
        places, causes = history.places, why_not_scalar(function, subtarget, options)
        self.origins: dict[Instr, Note] = {}
        for index, instr in enumerate(function.instructions()):
            place = "".join(places.of(instr.metadata)[:1])
            heading = index, instr.parent.text[1:], str(instr), instr.opcode.name
            self.origins[instr] = Note(*heading, place, origins[index], causes.get(instr))
        self._watch = watch
        if watch.rules:
            self.dispatch = WatchedDispatch(self.dispatch, watch, None, self._describe)
        self.notes = list(self.origins.values())
        self.near_misses: list[tuple[Rule, str]] = []
        self._emitted: list[Instr] = []
        function.listener = _Insertions(self.inserted)

    def _describe(self, instr: Instr) -> tuple[str, str]:
        return self.origins[instr].description

    def inserted(self, instr: Instr) -> None:
        self.origins.setdefault(instr, self.origins[self.instr])
        self._emitted.append(instr)

    def _no_rule(self, instr: Instr) -> CompileError:
        self.near_misses = self.dispatch.nearest(instr, self)
        return super()._no_rule(instr)

    def select(self, instr: Instr) -> tuple[Rule, object]:
        operands = instr.read_registers()
        self._emitted = [instr]
        rule, outcome = super().select(instr)
        note = self.origins[instr]
        if note.rule is None:  # else this is a copy that a rule left further up
            note.rule = rule
            code = [each for each in self._emitted if each.block is not None]
            note.folded = self._folded(operands, code)
            for folded in note.folded if self._watch.rules else ():
                self._watch.note_folded(folded.opcode, rule, *folded.description)
            if isinstance(outcome, Address):
                note.address = address = self._whole(outcome)
                note.address_space = instr.memory[0].address_space if instr.memory else None
                if instr in self._bases:
                    self._note_shared_base(note, address, *self._bases[instr])
                elif address.reason:
                    self._note_price(note, address, operands, code)
        return rule, outcome

    def _note_shared_base(self, note: Note, address: Address, base: VReg, anchor: int) -> None:
        """Selection saw only what was left of the offset, so the rest is put back."""
        reason = SHARED_BASE if address.folded else OUT_OF_RANGE
        offset = anchor + address.offset
        note.address = Address(address.mode, "", {}, address.limits, offset, reason, address.folded)
        add = base.definition
        if add and constant_of(add.uses[1]) is None:  # the scalar unit adds it, before the index
            add = source_of(add.uses[0]).definition
        if add:
            adders = _makers(add.defs[0], constant_of(add.uses[1]) or anchor)
            note.adders = [self.origins[instr] for instr in adders]

    def _whole(self, address: Address) -> Address:
        """Of a buffer's offset, the legalizer has moved what did not fit into a register."""
        voffset: Operand = address.operands.get("vaddr")
        if not address.mode.startswith("buffer") or address.mode.endswith("idxen") or not voffset:
            return address
        if address.mode.endswith("bothen"):  # paired with the index
            voffset = voffset.arguments[-1]
        parts = base_and_offset(voffset, self.values.masked_is_zero)
        rest = constant_of(voffset) or parts.offset % (1 << 32)
        offset = to_signed(address.offset + rest, 32)
        if not range_obstacle(self, address.limits, offset):
            return address
        reason = SPLIT if address.offset else OUT_OF_RANGE
        return Address(address.mode, "", {}, address.limits, offset, reason, address.offset)

    def _folded(self, operands: list[VReg], code: list[Instr]) -> list[Note]:
        """The instructions between the operands and the registers that `code` reads instead."""
        read = {reg for instr in code for reg in instr.read_registers()}
        if not code or read.issuperset(operands):
            return []
        behind: dict[VReg, set[Instr] | None] = {reg: set() for reg in read}

        def absorbed(reg: VReg, depth: int) -> set[Instr] | None:
            """None if the value leads neither to one that is read, nor only to constants."""
            if reg not in behind:
                behind[reg] = None
                instr = reg.definition
                if instr and depth and not instr.opcode.traits & PHI_LIKE:
                    sources = [absorbed(source, depth - 1) for source in instr.read_registers()]
                    traced = [each for each in sources if each is not None]
                    if traced or (not sources and instr.opcode.is_generic):
                        behind[reg] = {instr}.union(*traced)
            return behind[reg]

        found = {instr for reg in operands for instr in absorbed(reg, _FOLDING_DEPTH) or ()}
        notes = {self.origins[instr] for instr in found} - {self.origins[self.instr]}
        return sorted(notes, key=lambda note: note.index)

    def _note_price(
        self, note: Note, address: Address, operands: list[VReg], code: list[Instr]
    ) -> None:
        rest = address.offset - address.folded
        if address.reason in (SPLIT, IN_SOFFSET):
            moves = (each for each in code if len(each.uses) == 1 and _equal(each.uses[0], rest))
            note.move = next(moves, None)
        if note.move is None:
            # An address follows the data of a store, which may be a sum too.
            sums = (list(_makers(reg, rest)) for reg in reversed(operands))
            note.adders = [self.origins[instr] for instr in next(filter(None, sums), [])]


def _makers(reg: VReg, offset: int) -> Iterator[Instr]:
    """If `reg` is `offset` or a sum with it: the add, and the constant."""
    cast = defined_by(op.G_PTRTOINT, reg)
    instr = source_of(cast.uses[0] if cast else reg).definition
    if instr is not None and instr.opcode in (op.G_PTR_ADD, op.G_ADD, op.G_OR):
        reg = instr.uses[1]
        if _equal(constant_of(reg), offset):
            yield instr
    constant = source_of(reg).definition
    if constant is not None and _equal(constant_of(reg), offset):
        yield constant


def _equal(value: object, offset: int) -> bool:
    """Compares 32 bits, as an offset may be signed in one place and unsigned in another."""
    return type(value) is int and (value - offset) % (1 << 32) == 0
