"""Which blocks lie on every path to which others."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias

from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block

# The numbers of a subtree's blocks: the first, and the one past the last.
_Span: TypeAlias = tuple[int, int]


class Dominators:
    """A function's dominator tree, under a root of None.

    Instructions may come and go; the edges must stay as they are.
    """

    def __init__(self, function: Function) -> None:
        self.predecessors = function.predecessors()
        blocks, walk_parents, sources = _depth_first(function.blocks[:1])
        parents = _immediate_dominators(walk_parents, sources)
        # Numbered so that a subtree is a range. A parent comes before its children in `blocks`.
        sizes = [1] * len(blocks)
        for node in range(len(blocks) - 1, 0, -1):
            sizes[parents[node]] += sizes[node]
        free = [1] * len(blocks)
        self._parents: dict[Block | None, Block | None] = {}
        self._subtrees: dict[Block | None, _Span] = {}
        for node in range(1, len(blocks)):
            first = free[parents[node]]
            free[parents[node]] += sizes[node]
            free[node] = first + 1
            self._parents[blocks[node]] = blocks[parents[node]]
            self._subtrees[blocks[node]] = first, first + sizes[node]
        self._far: dict[Block | None, Block | None] | None = None
        self._frontiers: dict[Block, list[Block]] | None = None

    def parent(self, block: Block) -> Block | None:
        """The immediate dominator, if there is one."""
        return self._parents.get(block)

    def block_dominates(self, above: Block, below: Block) -> bool:
        """A block dominates itself, and every block that nothing reaches."""
        subtree = self._subtrees.get(below)
        if subtree is None:
            return True
        first, end = self._subtrees.get(above, (0, 0))
        return first <= subtree[0] < end

    def nearest_common(self, blocks: Collection[Block]) -> Block | None:
        found: Block | None = next(iter(blocks))
        for block in blocks:
            while found is not None and not self.block_dominates(found, block):
                far = self._far_ancestors.get(found)
                is_too_far = far is None or self.block_dominates(far, block)
                found = self.parent(found) if is_too_far else far
        return found

    @property
    def _far_ancestors(self) -> dict[Block | None, Block | None]:
        """Skew-binary jumps, by which any ancestor is a logarithmic number of steps away."""
        if self._far is None:
            far: dict[Block | None, Block | None] = {None: None}
            lengths: dict[Block | None, int] = {None: 0}
            for block, parent in self._parents.items():
                if lengths[parent] == lengths[far[parent]]:
                    far[block], lengths[block] = far[far[parent]], 2 * lengths[parent] + 1
                else:
                    far[block], lengths[block] = parent, 1
            self._far = far
        return self._far

    @property
    def frontiers(self) -> dict[Block, list[Block]]:
        """For each block, the joins at which a path first leaves what it strictly dominates."""
        if self._frontiers is None:
            found: dict[Block, list[Block]] = {block: [] for block in self.predecessors}
            for join, sources in self.predecessors.items():
                top = self.parent(join)
                for source in sources:
                    block = source if source in self._subtrees else None
                    while block is not None and block is not top and join not in found[block][-1:]:
                        found[block].append(join)
                        block = self.parent(block)
            self._frontiers = found
        return self._frontiers

    def among(self, blocks: Iterable[Block]) -> NearestDominator:
        return NearestDominator(self._subtrees, blocks)


class NearestDominator:
    """Finds the nearest of a few blocks that dominates another, without climbing the tree."""

    def __init__(self, subtrees: Mapping[Block | None, _Span], blocks: Iterable[Block]) -> None:
        self._subtrees = subtrees
        # From each of `_starts` to the next, the tree's numbers have one answer.
        self._starts = [0]
        self._answers: list[Block | None] = [None]
        by_start = {subtrees[block][0]: block for block in blocks if block in subtrees}
        enclosing: list[Block] = []
        for start in (*sorted(by_start), len(subtrees) + 1):
            while enclosing and subtrees[enclosing[-1]][1] <= start:
                self._starts.append(subtrees[enclosing.pop()][1])
                self._answers.append(enclosing[-1] if enclosing else None)
            if start in by_start:
                enclosing.append(by_start[start])
                self._starts.append(start)
                self._answers.append(by_start[start])

    def of(self, block: Block) -> Block | None:
        subtree = self._subtrees.get(block)
        return self._answers[bisect_right(self._starts, subtree[0]) - 1] if subtree else None


def _depth_first(starts: list[Block]) -> tuple[list[Block | None], list[int], list[list[int]]]:
    """The blocks in preorder; by number, where the walk came from and where edges come from."""
    blocks: list[Block | None] = [None]
    parents = [0]
    sources: list[list[int]] = [[]]
    numbers: dict[Block, int] = {}
    pending = [(block, 0) for block in starts]
    while pending:
        block, source = pending.pop()
        if block in numbers:
            sources[numbers[block]].append(source)
            continue
        numbers[block] = number = len(blocks)
        blocks.append(block)
        parents.append(source)
        sources.append([source])
        pending += [(target, number) for target in block.successors]
    return blocks, parents, sources


def _immediate_dominators(parents: list[int], sources: list[list[int]]) -> list[int]:
    """Lengauer and Tarjan's algorithm, on nodes that are numbered in preorder."""
    count = len(parents)
    semi, best, ancestors = list(range(count)), list(range(count)), parents.copy()
    dominators = [0] * count
    waiting: list[list[int]] = [[] for _ in parents]

    def lowest_above(node: int, done: int) -> int:
        """The node of least semidominator on the path up from `node`, among those past `done`."""
        path = []
        top = node
        while ancestors[top] > done:
            path.append(top)
            top = ancestors[top]
        for step in reversed(path):
            above = ancestors[step]
            if semi[best[above]] < semi[best[step]]:
                best[step] = best[above]
            ancestors[step] = ancestors[above]
        return best[node]

    for node in range(count - 1, -1, -1):
        for other in waiting[node]:
            lowest = lowest_above(other, node)
            dominators[other] = lowest if semi[lowest] < node else node
        for source in sources[node]:
            candidate = source if source <= node else semi[lowest_above(source, node)]
            semi[node] = min(semi[node], candidate)
        waiting[semi[node]].append(node)
    for node in range(1, count):
        if dominators[node] != semi[node]:
            dominators[node] = dominators[dominators[node]]
    return dominators
