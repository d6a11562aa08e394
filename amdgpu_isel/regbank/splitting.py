"""Cuts blocks in two, with new blocks between the parts, in time linear in the function."""

from __future__ import annotations

from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr


class BlockSplitter:
    """Notes the cuts, in each block's order, and makes them all in `finish`."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._next_number = len(function.blocks)
        self._added: dict[Block, list[Block]] = {}
        self._rest_after: dict[Instr, Block] = {}

    def cut(self, last: Instr, count: int) -> list[Block]:
        """The block that will end with `last`, then `count` empty ones, then that of the rest.

        Each leads to the next.
        """
        added = self._added.setdefault(last.parent, [])
        head = added[-1] if added else last.parent
        made = [Block(self._function, self._next_number + step) for step in range(count + 1)]
        self._next_number += len(made)
        made[-1].successors = head.successors
        for block, following in zip([head, *made], made, strict=False):
            block.successors = {following: Block.CERTAIN}
        added += made
        self._rest_after[last] = made[-1]
        return [head, *made]

    def finish(self) -> None:
        if not self._added:
            return
        for block in self._added:
            home = block
            for instr in block:
                if home is not block:
                    instr.erase()
                    home.insert(instr)
                home = self._rest_after.get(instr, home)
        tails = {block: added[-1] for block, added in self._added.items()}
        for successor in {to: None for tail in tails.values() for to in tail.successors}:
            for phi in successor.phis():
                phi.uses[1::2] = [tails.get(source, source) for source in phi.uses[1::2]]
        self._function.blocks = [
            part for block in self._function.blocks for part in (block, *self._added.get(block, ()))
        ]
