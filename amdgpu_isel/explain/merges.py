"""Finds accesses that stay apart in the final code, and what stands between them.

llc merges accesses, before our passes and after them, and gives no reasons. So the reason here is
the first of its conditions that a pair fails. An access that our legalizer splits has its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.explain.aliasing import Aliases, may_write
from amdgpu_isel.explain.findings import NotMerged, Origin
from amdgpu_isel.explain.places import brief
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DISJOINT, NSW, NUW
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import BUFFER_RESOURCE, CONSTANT, FLAT, LOCAL, PRIVATE
from amdgpu_isel.targets import Subtarget

_WIDEST = 16
_DEEPEST, _FARTHEST = 12, 512
_PLAIN = {"G_LOAD", "G_STORE"} | {
    f"llvm.amdgcn.raw.{kind}.{verb}"
    for kind in ("buffer", "ptr.buffer")
    for verb in ("load", "store")
}
_SPACES = {FLAT: "flat", LOCAL: "LDS", PRIVATE: "private", BUFFER_RESOURCE: "buffer"}
_TRITON_ALIGNMENT = "Triton needs to know that offsets are aligned and contiguous: tl.multiple_of"
_TRITON_LDS = "Triton transposes through LDS here: try another layout, block size or num_warps"
_ONE_MASK = "give them one condition: in Triton, tl.multiple_of on the bound and the offsets"


class Sum(NamedTuple):
    """Registers, each times a factor, plus a constant. It holds where the `masks` do."""

    terms: frozenset[tuple[VReg, int]] = frozenset()
    constant: int = 0
    masks: frozenset[VReg] = frozenset()
    is_unguarded: bool = False  # the constant is added without a promise not to wrap
    may_wrap: bool = False  # and the sum is then extended

    def plus(self, other: Sum, is_guarded: bool = True) -> Sum:
        factors = Counter(dict(self.terms))
        factors.update(dict(other.terms))
        constant = self.constant + other.constant
        return Sum(
            frozenset(factors.items()),
            constant,
            self.masks | other.masks,
            self.is_unguarded or other.is_unguarded or (bool(constant) and not is_guarded),
            self.may_wrap or other.may_wrap,
        )

    def times(self, factor: int) -> Sum:
        terms = frozenset((reg, each * factor) for reg, each in self.terms)
        return self._replace(terms=terms, constant=self.constant * factor)


class Apart(NamedTuple):
    """Origins of one kind and size. `culprit` is the origin for the `{}` in the reason."""

    origins: tuple[int, ...]
    what: str
    size: int
    reason: str
    remedy: str
    culprit: int | None = None
    stride: int = 0


class Neighbours:
    """Looks at a function before the passes, whose instructions are then its origins."""

    def __init__(self, function: Function, chip: Subtarget) -> None:
        self._code = list(function.instructions())
        self._aliases = Aliases(function)
        self._is_triton = 'producer: "triton"' in function.ir_module.text
        self._values = ValueTracker(function, chip)
        self._sums: dict[VReg, Sum] = {}
        self._addresses = {
            index: self._address(instr)
            for index, instr in enumerate(self._code)
            if instr.opcode.name in _PLAIN and len(instr.memory) == 1 and not _is_argument(instr)
        }
        self._accesses = {index: self._code[index].memory[0] for index in self._addresses}
        groups: dict[object, dict[int, int]] = defaultdict(dict)
        for index, address in self._addresses.items():
            groups[self._what(index), address.terms].setdefault(address.constant, index)
        self._apart = [
            apart
            for group in groups.values()
            for (_, first), (_, second) in pairwise(sorted(group.items()))
            if (apart := self._pair(first, second))
        ]

    def not_merged(self, origins: Sequence[Origin], made: Mapping[int, int]) -> list[NotMerged]:
        """`made` counts each origin's accesses in the final code: none, if it was merged."""
        kept = [each for each in self._apart if all(made.get(i) == 1 for i in each.origins)]
        groups: dict[tuple[str, str, int, str, str], dict[int, int]] = defaultdict(dict)
        taken: set[int] = set()
        for each in [*self._split(made), *sorted(kept, key=lambda each: each.stride)]:
            culprit = "" if each.culprit is None else origins[each.culprit].place
            reason = each.reason.format(f" at {brief(culprit)}" * bool(culprit))
            for index in (index for index in each.origins if index not in taken):
                taken.add(index)
                key = origins[index].place, each.what, each.size, reason, each.remedy
                groups[key][index] = each.stride
        found = []
        for (place, what, size, reason, remedy), strides in groups.items():
            stride, count = mode(strides.values()), sum(made[index] for index in strides)
            reason = reason or f"they lie {stride} bytes apart"
            found.append(NotMerged(place, what, size, count, (*strides,), reason, remedy, stride))
        return found

    def _split(self, made: Mapping[int, int]) -> Iterator[Apart]:
        for index, access in self._accesses.items():
            count = made.get(index, 0)
            if count > -(-access.size // _WIDEST) and access.align * count <= access.size:
                reason = f"one of {access.size} bytes is split, as it is aligned to {access.align}"
                remedy = f"align it to {min(access.size, _WIDEST)} bytes, and say so"
                yield Apart((index,), self._what(index), access.size // count, reason, remedy)

    def _what(self, index: int) -> str:
        access = self._accesses[index]
        return (
            f"{_SPACES.get(access.address_space, 'global')} {'load' if access.loads else 'store'}"
        )

    def _pair(self, first: int, second: int) -> Apart | None:
        access, other = self._accesses[first], self._accesses[second]
        distance = self._addresses[second].constant - self._addresses[first].constant
        if access.size + other.size > _WIDEST or distance < access.size:
            return None
        heading = (first, second), self._what(first), access.size
        if distance > access.size:
            remedy = "lay the data out so that a lane's elements adjoin"
            if self._is_triton and access.size <= 4:  # a wider one is a vector already
                remedy = _TRITON_LDS if access.address_space == LOCAL else _TRITON_ALIGNMENT
            return Apart(*heading, "", remedy, stride=distance)
        return Apart(*heading, *self._obstacle(first, second))

    def _obstacle(self, first: int, second: int) -> tuple[str, str, int | None]:
        access, other = self._accesses[first], self._accesses[second]
        low, high = self._addresses[first], self._addresses[second]
        if any(each.is_volatile or each.is_atomic for each in (access, other)):
            return "they are volatile or atomic", "use plain accesses, or one of a vector", None
        if self._code[first].block is not self._code[second].block:
            return "they adjoin, but a branch lies between them", _ONE_MASK, None
        if low.masks != high.masks:
            return "they adjoin, but each has a mask of its own", _ONE_MASK, None
        start, end = sorted((first, second))
        for index in range(start + 1, min(end, start + _FARTHEST)):
            between = self._code[index]
            if between.opcode is op.G_FENCE:
                return "a fence{} lies between them", "move them to one side of it", index
            if self._conflicts(index, first):
                kind = "call" if not between.memory else "store" if may_write(between) else "load"
                remedy = self._aliases.remedy(access, between) or f"move the {kind} away"
                return f"a {kind}{{}} between them may alias them", remedy, index
        if low.may_wrap or high.may_wrap:
            reason = "they adjoin unless their narrow index wraps"
            return reason, "add the constant to the pointer, or use a signed index", None
        if access.address_space == BUFFER_RESOURCE:
            reason = "llc merges only buffer accesses of whole words that share their registers"
            return reason, "access them as one vector", None
        if access.align < access.size + other.size:
            remedy = f"align the first to {access.size + other.size} bytes, and say so"
            return f"they adjoin, but are aligned to {access.align} only", remedy, None
        return "they adjoin, and llc's vectorizer left them", "access them as one vector", None

    def _conflicts(self, index: int, first: int) -> bool:
        between, access = self._code[index], self._accesses[first]
        if not (may_write(between) or (access.stores and between.memory)):
            return False
        if (
            index in self._addresses
            and self._addresses[index].terms == self._addresses[first].terms
        ):
            distance = self._addresses[index].constant - self._addresses[first].constant
            return -self._accesses[index].size < distance < 2 * access.size
        return self._aliases.may_overlap(access, between)

    def _address(self, instr: Instr) -> Sum:
        total = Sum()
        for reg in instr.read_registers()[instr.memory[0].stores :]:
            total = total.plus(self._sum(reg, _DEEPEST))
        return total

    def _sum(self, reg: VReg, depth: int) -> Sum:
        reg = source_of(reg)
        if reg not in self._sums:
            if (value := constant_of(reg)) is not None:
                return Sum(constant=value)
            parts = self._expanded(reg.definition, depth - 1) if reg.definition and depth else None
            self._sums[reg] = parts or Sum(frozenset([(reg, 1)]))
        return self._sums[reg]

    def _expanded(self, instr: Instr, depth: int) -> Sum | None:
        opcode, uses = instr.opcode, instr.uses
        mask = constant_of(uses[1]) if opcode in (op.G_OR, op.G_AND) else None
        ones = instr.defs[0].type.mask
        if opcode is op.G_AND and mask and self._values.masked_is_zero(uses[0], ~mask & ones):
            return self._sum(uses[0], depth)
        is_disjoint = opcode is op.G_OR and bool(
            instr.flags & DISJOINT or (mask and self._values.masked_is_zero(uses[0], mask & ones))
        )
        if opcode in (op.G_PTR_ADD, op.G_ADD) or is_disjoint:
            is_guarded = is_disjoint or bool(instr.flags & (NSW | NUW))
            return self._sum(uses[0], depth).plus(self._sum(uses[1], depth), is_guarded)
        if opcode in (op.G_SEXT, op.G_ZEXT):
            narrow = self._sum(uses[0], depth)
            return narrow._replace(may_wrap=narrow.is_unguarded)
        if opcode in (op.G_MUL, op.G_SHL) and (amount := constant_of(uses[1])) is not None:
            return self._sum(uses[0], depth).times(
                amount if opcode is op.G_MUL else 1 << amount % 64
            )
        if opcode is op.G_SELECT and constant_of(uses[2]) is not None:  # a buffer's way to mask
            return self._sum(uses[1], depth).plus(Sum(masks=frozenset([uses[0]])))
        return None


def _is_argument(instr: Instr) -> bool:
    access = instr.memory[0]
    return access.address_space == CONSTANT and (not access.pointer or "kernarg" in access.pointer)


def alike(found: Iterable[NotMerged]) -> list[list[NotMerged]]:
    """Those that differ only in their place."""
    groups: dict[object, list[NotMerged]] = defaultdict(list)
    for each in found:
        groups[each.what, each.size, each.reason, each.remedy].append(each)
    return list(groups.values())
