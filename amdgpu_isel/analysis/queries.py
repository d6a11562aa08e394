"""A question about a result of an instruction, as the rules for known bits and sign bits see it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final, TypeAlias

from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.targets import Subtarget

# A register, and the mask of its elements that matter.
Elements: TypeAlias = tuple[VReg, int]


class Tracker:
    """Whoever answers the questions that a rule asks about the operands."""

    __slots__ = ("function", "subtarget")

    def __init__(self, function: Function, subtarget: Subtarget) -> None:
        self.function = function
        self.subtarget = subtarget

    def bits_at(self, reg: VReg, elements: int, depth: int) -> KnownBits:
        raise NotImplementedError

    def sign_bits_at(self, reg: VReg, elements: int, depth: int) -> int:
        raise NotImplementedError


def _copied_register(reg: VReg) -> VReg:
    while (instr := reg.definition) is not None and instr.opcode is op.COPY:
        source = instr.uses[0]
        if type(source) is not VReg or source.type.element.bits != reg.type.element.bits:
            break
        reg = source
    return reg


def past_copies(reg: VReg) -> Instr | None:
    return _copied_register(reg).definition


@mypyc_attr(acyclic=True)
class Query:
    """A question about some elements of one result of `instr`."""

    __slots__ = ("tracker", "reg", "instr", "uses", "elements", "depth", "bits")

    def __init__(self, tracker: Tracker, reg: VReg, instr: Instr, elements: int, depth: int):
        self.tracker = tracker
        self.reg = reg
        self.instr = instr
        self.uses = instr.uses
        self.elements = elements
        self.depth = depth + 1
        self.bits = reg.type.element.bits

    @property
    def result_index(self) -> int:
        return self.instr.defs.index(_copied_register(self.reg))

    def known(self, index: int) -> KnownBits:
        source: VReg = self.uses[index]
        elements = self.elements if source.type.is_vector else 1
        return self.tracker.bits_at(source, elements, self.depth)

    def sign_bits(self, index: int) -> int:
        return self.tracker.sign_bits_at(self.uses[index], self.elements, self.depth)

    def is_alike(self, source: Operand) -> bool:
        return type(source) is VReg and source.type.element.bits == self.bits

    def known_of_any(self, choices: Iterable[Elements]) -> KnownBits | None:
        shared = None
        for source, elements in choices:
            if not self.is_alike(source):
                return None
            known = self.tracker.bits_at(source, elements, self.depth)
            shared = shared.either(known) if shared else known
            if shared.is_unknown:
                break
        return shared

    def sign_bits_of_any(self, choices: Iterable[Elements]) -> int:
        counts = []
        for source, elements in choices:
            counts.append(self.tracker.sign_bits_at(source, elements, self.depth))
            if counts[-1] == 1:
                break
        return min(counts, default=1)


def loaded_ranges(query: Query) -> list[tuple[int, int]]:
    """The signed first and last values of each interval in a load's `!range`."""
    for entry in query.instr.memory[0].metadata if query.instr.memory else ():
        if entry.startswith("!range "):
            bounds = query.tracker.function.ir_module.integers(entry.removeprefix("!range "))
            return [(first, end - 1) for first, end in zip(bounds[::2], bounds[1::2], strict=False)]
    return []


# Instructions whose every element is an element of an operand: each lists the candidates.


def any_operand(query: Query) -> list[Elements]:
    return [(source, query.elements) for source in query.uses]


def _selected(query: Query) -> list[Elements]:
    return any_operand(query)[1:]


def incoming(query: Query) -> list[Elements]:
    return any_operand(query)[::2]


def _joined(query: Query) -> list[Elements]:
    step = query.uses[0].type.lanes
    parts = (
        (part, query.elements >> n * step & low_mask(step)) for n, part in enumerate(query.uses)
    )
    return [(part, elements) for part, elements in parts if elements]


def _shuffled(query: Query) -> list[Elements]:
    left, right, mask = query.uses
    picked = {position for n, position in enumerate(mask.picks) if query.elements >> n & 1}
    if -1 in picked:
        return []
    right_elements, left_elements = divmod(
        sum(1 << position for position in picked), 1 << left.type.lanes
    )
    return [
        (side, elements)
        for side, elements in ((left, left_elements), (right, right_elements))
        if elements
    ]


def extracted(query: Query) -> list[Elements]:
    source, index = query.uses[0], constant_of(query.uses[1])
    if index is not None and 0 <= index < source.type.lanes:
        return [(source, 1 << index)]
    return [(source, low_mask(source.type.lanes))]


Chooser: TypeAlias = Callable[[Query], list[Elements]]
CHOICES: Final[dict[Opcode, Chooser]] = {
    op.G_SELECT: _selected,
    op.G_BUILD_VECTOR: _joined,
    op.G_CONCAT_VECTORS: _joined,
    op.G_SHUFFLE_VECTOR: _shuffled,
    op.G_AMDGPU_SMED3: any_operand,
    op.G_AMDGPU_UMED3: any_operand,
}
