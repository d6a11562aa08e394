"""What code does beside computing: its accesses, and the operations that involve other lanes.

The two sides must have the same effects, with the same operands. What an effect gives is unknown,
and the same for both.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from amdgpu_isel.mir import Instr, types
from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.values import Value
from amdgpu_isel.semantics.addresses import Place
from amdgpu_isel.semantics.domain import join, select
from amdgpu_isel.semantics.memory import Memory
from amdgpu_isel.semantics.state import State

_ADDRESS_BITS = 48
_DWORD = 4
_GLOBAL_SPACES = (types.GLOBAL, types.CONSTANT, types.CONSTANT_32BIT)


class Effect(NamedTuple):
    """It is undefined behaviour if one of its `controls` is poison."""

    kind: tuple[object, ...]
    controls: list[Value]
    data: list[Value]


def outcome(name: str, offset: int, bits: int) -> Value:
    """Some bits of all that an effect gives."""
    first, end = offset // 32, -(-(offset + bits) // 32)
    words = [Value(formulas.variable(f"{name} word {at}", 32)) for at in range(first, end)]
    return join(words).field(offset % 32, bits)


class Journal(Memory[Value]):
    """Notes each instruction's access. Those that it makes in parts must follow one another."""

    def __init__(self, state: State[Value]) -> None:
        super().__init__(state)
        self.effects: list[Effect] = []
        self.parts: list[_Part] = []

    def at(self, place: Place[Value]) -> _Part:
        self.parts.append(_Part(self, place))
        return self.parts[-1]

    def close(self, instr: Instr) -> None:
        """After the handler of `instr` has run."""
        parts, self.parts = self.parts, []
        space, start, in_range, is_global, _ = parts[0].place
        controls = [
            start.zext(_ADDRESS_BITS),
            start.constant(1, 1) if in_range is None else in_range,
        ]
        offsets = [0]
        for part in parts:
            offsets.append(offsets[-1] + part.size)
        gap = start.like(0)
        for part, offset in zip(parts[1:], offsets[1:], strict=False):
            gap |= part.place.address ^ start + offset
        stored = [part.stored for part in parts if part.stored is not None]
        size = offsets[-1]
        if not stored and any(access.align >= _DWORD for access in instr.memory):
            size = max(size, _DWORD)  # to read the rest of an aligned dword does no harm
        is_global |= space in _GLOBAL_SPACES
        # A flat instruction may reach global memory, but not the other way round.
        reach = start.constant(1, is_global)
        data = [self.state.domain.poison(reach, reach) if self.state.domain.is_reference else reach]
        space = types.FLAT if is_global else space
        order = [(each.ordering, each.sync_scope, each.is_volatile) for each in instr.memory]
        kind = ("store" if stored else "load", space, size, *order)
        self.effects.append(
            Effect(kind, [*controls, gap], [*data, join(stored)] if stored else data)
        )


class _Part:
    def __init__(self, journal: Journal, place: Place[Value]) -> None:
        self.journal = journal
        self.place = place
        self.size = 0
        self.stored: Value | None = None

    def load(self, size: int) -> Value:
        earlier = self.journal.parts[: self.journal.parts.index(self)]
        name, self.size = f"effect {len(self.journal.effects)}", size
        value = outcome(name, 8 * sum(part.size for part in earlier), 8 * size)
        return value if self.place.in_range is None else select(self.place.in_range, value, 0)

    def store(self, value: Value) -> None:
        self.size, self.stored = value.bits // 8, value

    def atomic(self, update: Callable[..., Value], operands: list[Value]) -> Value:
        old = self.load(operands[0].bits // 8)
        self.store(update(old, *operands))
        return old
