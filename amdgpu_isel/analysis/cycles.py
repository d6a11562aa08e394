"""A function's loops, and an order of its blocks in which each loop is one stretch."""

from __future__ import annotations

from collections.abc import Iterator

from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block


class Cycle:
    """A natural loop: the blocks that its header dominates and that can get back to it."""

    def __init__(self, cycles: Cycles, header: Block) -> None:
        self._cycles = cycles
        self.header = header
        self.parent: Cycle | None = None
        self.start = 0  # of its stretch of `Cycles.order`

    def __contains__(self, block: Block) -> bool:
        positions = self._cycles.positions
        return self.start <= positions.get(block, -1) <= positions[self.header]

    @property
    def exits(self) -> list[Block]:
        """The blocks outside it that it branches to."""
        return list(self._cycles.exits.get(self, ()))


class Cycles:
    """The loops among the blocks that the entry reaches.

    In `order`, a block comes before its successors, except that a header comes last in its loop,
    where the edges back to it lead. `is_reducible` is False if some cycle has several entries;
    such a cycle is not among the loops.
    """

    def __init__(self, function: Function, dominators: Dominators) -> None:
        self.innermost: dict[Block, Cycle] = {}
        self.is_reducible = True
        post_order = function.post_order()
        finished = {block: index for index, block in enumerate(post_order)}
        predecessors = dominators.predecessors
        outermost: dict[Block, Block] = {}  # union-find: a loop stands for the blocks in it
        for header in post_order:
            latches = [
                source
                for source in predecessors[header]
                if finished.get(source, len(finished)) <= finished[header]
            ]
            pending = [latch for latch in latches if dominators.block_dominates(header, latch)]
            self.is_reducible &= len(pending) == len(latches)
            if pending:
                self.innermost[header] = cycle = Cycle(self, header)
            while pending:
                block = _representative(outermost, pending.pop())
                if block is header or block not in finished:
                    continue
                outermost[block] = header
                if block in self.innermost:
                    self.innermost[block].parent = cycle
                else:
                    self.innermost[block] = cycle
                pending += predecessors[block]
        self.order = self._flatten(post_order)
        self.positions = {block: index for index, block in enumerate(self.order)}
        self._exits: dict[Cycle, dict[Block, None]] | None = None

    def left(self, source: Block, target: Block) -> Iterator[Cycle]:
        """The loops that hold `source` but not `target`, innermost first."""
        cycle = self.innermost.get(source)
        while cycle and target not in cycle:
            yield cycle
            cycle = cycle.parent

    @property
    def exits(self) -> dict[Cycle, dict[Block, None]]:
        if self._exits is None:
            found: dict[Cycle, dict[Block, None]] = {}
            for block in self.order:
                for target in block.successors:
                    for cycle in self.left(block, target):
                        found.setdefault(cycle, {})[target] = None
            self._exits = found
        return self._exits

    def _flatten(self, post_order: list[Block]) -> list[Block]:
        members: dict[Cycle | None, list[Block | Cycle]] = {None: []}
        members |= {cycle: [cycle.header] for cycle in self.innermost.values()}
        for block in post_order:
            cycle = self.innermost.get(block)
            if cycle and cycle.header is block:
                members[cycle.parent].append(cycle)
            else:
                members[cycle].append(block)
        order: list[Block] = []
        pending = members[None]
        while pending:
            member = pending.pop()
            if isinstance(member, Cycle):
                member.start = len(order)
                pending += members[member]
            else:
                order.append(member)
        return order


def _representative(merged: dict[Block, Block], block: Block) -> Block:
    """Where `merged` leads from a block in the end. It shortens the path for the next time."""
    found = block
    while found in merged:
        found = merged[found]
    while block is not found:
        merged[block], block = found, merged[block]
    return found
