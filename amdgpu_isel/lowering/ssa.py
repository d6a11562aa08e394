"""Keeps a variable with several definitions in SSA form, by adding phis where they meet."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.analysis.dominators import Dominators, NearestDominator
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, VReg


class Variable:
    """Fill in `at_end` for the blocks that define it, then ask for it `at_start` of any block.

    Only the blocks that define it or may need a phi are visited, however many lie between them.
    """

    def __init__(self, dominators: Dominators, new_register: Callable[[], VReg]) -> None:
        self.at_end: dict[Block, VReg] = {}
        self.new_register = new_register
        self._at_start: dict[Block, VReg] = {}
        self._dominators = dominators
        self._predecessors = dominators.predecessors
        self._nearest: NearestDominator | None = None
        self._top: Block | None = None

    def undefine(self, block: Block, before: Instr | None) -> VReg:
        """Let the variable hold nothing in particular at the end of a block."""
        self.at_end[block] = value = self.new_register()
        block.insert(Instr(op.IMPLICIT_DEF, [value], []), before)
        return value

    def at_start(self, block: Block) -> VReg:
        if block not in self._at_start:
            if block not in self.at_end:
                return self._flow_through(block)
            values = [self._flow_through(source) for source in self._predecessors[block]]
            if len(set(values)) == 1:
                self._at_start[block] = values[0]
            else:
                self._add_phi(block, self.new_register(), values)
        return self._at_start[block]

    def _flow_through(self, block: Block) -> VReg:
        """The value at the end of a block."""
        origin = self._origin(block)
        joins: dict[Block, list[Block]] = {}
        pending = [origin]
        while pending:
            join = pending.pop()
            if join not in self.at_end and join not in joins:
                joins[join] = [self._origin(source) for source in self._predecessors[join]]
                pending += joins[join]
        self.at_end |= {join: self.new_register() for join in joins}
        for join, origins in joins.items():
            self._add_phi(join, self.at_end[join], [self.at_end[each] for each in origins])
        return self.at_end[origin]

    def _origin(self, block: Block) -> Block:
        """The block whose definition, or phi, holds at the end of `block`."""
        if block in self.at_end:
            return block
        if self._nearest is None:
            # Phis outside what dominates the definitions are seldom asked for, and can be many.
            self._top = self._dominators.nearest_common(self.at_end)
            self._nearest = self._place_phis()
        origin = self._nearest.of(block)
        if origin is None and self._top is not None:
            self._top = None
            self._nearest = self._place_phis()
            origin = self._nearest.of(block)
        if origin is None:
            self.undefine(block, block.first_non_phi())
        return origin or block

    def _place_phis(self) -> NearestDominator:
        """The definitions, and their iterated dominance frontier as far as it is below `_top`."""
        dominators, top = self._dominators, self._top
        origins, pending = set(self.at_end), list(self.at_end)
        while pending:
            for join in dominators.frontiers[pending.pop()]:
                is_below = top is None or (
                    join is not top and dominators.block_dominates(top, join)
                )
                if is_below and join not in origins:
                    origins.add(join)
                    pending.append(join)
        return dominators.among(origins)

    def _add_phi(self, block: Block, result: VReg, values: list[VReg]) -> None:
        self._at_start[block] = result
        edges = zip(values, self._predecessors[block], strict=True)
        if uses := [operand for edge in edges for operand in edge]:
            block.insert(Instr(op.PHI, [result], uses), block.first)
        else:
            block.insert(Instr(op.IMPLICIT_DEF, [result], []), block.first_terminator())
