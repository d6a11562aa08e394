"""The order in which blocks run, chosen so that trials that part meet again soon."""

from __future__ import annotations

from attrs import field, frozen

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.mir import Block, Function


@frozen(order=True)
class Stop:
    """Where trials wait to enter `block`. Those of the lowest rank go first."""

    rank: tuple[int, int]
    block: Block = field(eq=False)
    is_back: bool = field(eq=False, default=False)


def schedule(function: Function) -> dict[tuple[Block | None, Block], Stop]:
    """The stop at the end of each edge. The edge into the function comes from None.

    A loop's entry ranks before its blocks, they before its back edges, and those before its exits.
    """
    cycles = Cycles(function, Dominators(function))
    finished = {block: index for index, block in enumerate(function.post_order())}

    def stop(block: Block, *, is_back: bool) -> Stop:
        position, cycle = cycles.positions[block], cycles.innermost.get(block)
        if cycle is None or cycle.header is not block:
            # An edge back to such a block closes a cycle that has several entries.
            return Stop((len(finished), position) if is_back else (position, 0), block, is_back)
        # Of the loops that start at one position, the outermost has the last header.
        return Stop((position, 0) if is_back else (cycle.start, -1 - position), block, is_back)

    entry = function.blocks[0]
    stops: dict[tuple[Block | None, Block], Stop] = {(None, entry): stop(entry, is_back=False)}
    for source in finished:
        for target in source.successors:
            stops[source, target] = stop(target, is_back=finished[target] >= finished[source])
    return stops
