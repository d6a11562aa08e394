"""Which registers are live along the final code, and who made those that are live at the peak."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from amdgpu_isel.explain.findings import LiveValues, Pressure, mnemonic
from amdgpu_isel.explain.places import split_place
from amdgpu_isel.toolchain.listing import FILE_BITS, FILES, BasicBlock, Listing, Statement

_LOW_HALVES = int("01" * (len(FILES) * FILE_BITS // 2), 2)
_VECTOR = (1 << 2 * FILE_BITS) - 1
_MASKS: dict[Literal["VGPR", "SGPR"], int] = {"VGPR": _VECTOR, "SGPR": ~_VECTOR}
_MOVES = ("V_MOV_B32_e32", "S_MOV_B32", "V_ACCVGPR_WRITE_B32_e64", "V_ACCVGPR_READ_B32_e64")
_MOST_MAKERS, _MOST_LINES, _FEW_REGISTERS = 2, 20, 4

# A block's number, and a statement's index in it.
Point = tuple[int, int]


def _whole(registers: int) -> int:
    """One bit for each register of which either half is in the set."""
    return (registers | registers >> 1) & _LOW_HALVES


def _bits(registers: int) -> Iterator[int]:
    while registers:
        lowest = registers & -registers
        yield lowest
        registers ^= lowest


class Liveness:
    """`live` has, for each statement that makes code, its results and what is read later."""

    def __init__(self, listing: Listing, place_of: Callable[[Statement], str]) -> None:
        self._blocks, self._place_of = listing.blocks, place_of
        self._predecessors: dict[int, list[int]] = defaultdict(list)
        for number, block in self._blocks.items():
            for successor in block.successors:
                self._predecessors[successor].append(number)
        self.live: dict[Point, int] = {}
        for number, block in self._blocks.items():
            after = 0
            for successor in block.successors:
                after |= self._blocks[successor].live_ins
            found = []
            for index, statement in reversed(list(enumerate(block.statements))):
                if statement.text:
                    found.append(((number, index), _whole(after | statement.writes)))
                after = after & ~statement.writes | statement.reads
            self.live.update(reversed(found))

    def counts(self, point: Point) -> tuple[int, int]:
        """VGPRs with AGPRs, and SGPRs."""
        live = self.live[point]
        return (live & _VECTOR).bit_count(), (live & ~_VECTOR).bit_count()

    def peaks(self) -> tuple[Pressure, ...]:
        return tuple(map(self._peak, _MASKS)) if self.live else ()

    def _peak(self, file: Literal["VGPR", "SGPR"]) -> Pressure:
        points = list(self.live)
        at = max(
            range(len(points)), key=lambda i: (self.live[points[i]] & _MASKS[file]).bit_count()
        )
        point = points[at]
        live, idle = self.live[point] & _MASKS[file], self._unused_in_loop(self._blocks[point[0]])
        makers, readers = self._makers(point, live), self._readers(point, live)
        groups: dict[str, list[int]] = defaultdict(list)
        for register in _bits(live):
            # llc drops the line of what it hoists out of a loop, and has none for its copies.
            ends = filter(None, (makers.get(register), readers.get(register)))
            groups[next(filter(None, map(self._place_of, ends)), "")].append(register)

        def names(registers: list[int]) -> tuple[str, ...]:
            made = Counter(_name(makers.get(each)) for each in registers)
            return tuple(name for name, _ in made.most_common(_MOST_MAKERS))

        # Where each line holds a value or two, as in unrolled code, those made alike go together.
        alike: dict[object, list[str]] = defaultdict(list)
        for place, registers in groups.items():
            is_small = len(groups) > _MOST_LINES and len(registers) <= _FEW_REGISTERS
            alike[names(registers) if place and is_small else place].append(place)
        values = []
        for places in alike.values():
            held = sorted(register for place in places for register in groups[place])
            figures = len(places), len(held), (sum(held) & idle).bit_count()
            values.append(
                LiveValues(min(places, key=split_place), *figures, _spelled(held), names(held))
            )
        return Pressure(file, at, live.bit_count(), tuple(sorted(values, key=lambda v: -v.count)))

    def _unused_in_loop(self, home: BasicBlock) -> int:
        if home.loop is None:
            return 0
        used = 0
        for block in self._blocks.values():
            if block.loop == home.loop or block.depth > home.depth:
                for statement in block.statements:
                    used |= statement.reads | statement.writes
        return ~_whole(used)

    def _makers(self, point: Point, live: int) -> dict[int, Statement]:
        """For each register, the last statement to write its value, past plain moves."""
        found: dict[int, Statement] = {}
        holders = {register: [register] for register in _bits(live)}
        for statement in self._walk(point, back=True):
            for register in _bits(_whole(statement.writes) & live):
                owners = holders.pop(register)
                found |= dict.fromkeys(owners, statement)
                live ^= register
                source = _whole(statement.reads)
                if statement.opcode in _MOVES and source.bit_count() == 1:
                    holders.setdefault(source, []).extend(owners)
                    live |= source
            if not live:
                break
        return found

    def _readers(self, point: Point, live: int) -> dict[int, Statement]:
        found: dict[int, Statement] = {}
        for statement in self._walk(point, back=False):
            read = _whole(statement.reads) & live
            found |= dict.fromkeys(_bits(read), statement)
            if not (live := live ^ read):
                break
        return found

    def _walk(self, point: Point, *, back: bool) -> Iterator[Statement]:
        """Back from the statement at `point`, or on from the next, the nearest blocks first."""
        number, index = point
        own = self._blocks[number].statements
        pending = deque([(number, own[: index + 1] if back else own[index + 1 :])])
        seen: set[int] = set()
        while pending:
            number, statements = pending.popleft()
            yield from (each for each in statements[:: -1 if back else 1] if each.text)
            # From a loop's header, the way round comes before the way in.
            ways = self._predecessors[number] if back else self._blocks[number].successors
            for other in sorted(set(ways) - seen, key=lambda way: -self._blocks[way].depth):
                seen.add(other)
                pending.append((other, self._blocks[other].statements))


def _name(maker: Statement | None) -> str:
    return mnemonic(maker.text) if maker else "an input"


def _spelled(registers: Sequence[int]) -> str:
    """As in assembly: `v[0:15] v20`."""
    numbers = [(register.bit_length() - 1) // 2 for register in registers]
    parts = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        file, start = divmod(first, FILE_BITS // 2)
        parts.append(FILES[file][0] + (f"[{start}:{start + len(rest)}]" if rest else str(start)))
    return " ".join(parts)
