"""Keeps a variable with several definitions in SSA form, by adding phis where they meet."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from amdgpu_isel.analysis.cycles import representative
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, VReg


class Variable:
    """Fill in `at_end` for the blocks that define it, then ask for it `at_start` of any block.

    `rank` numbers the blocks in reverse post-order.
    """

    def __init__(
        self,
        predecessors: Mapping[Block, list[Block]],
        rank: Mapping[Block, int],
        new_register: Callable[[], VReg],
    ) -> None:
        self.at_end: dict[Block, VReg] = {}
        self.new_register = new_register
        self._at_start: dict[Block, VReg] = {}
        self._predecessors = predecessors
        self._rank = rank

    def undefine(self, block: Block, before: Instr | None) -> VReg:
        """Let the variable hold nothing in particular at the end of a block."""
        self.at_end[block] = value = self.new_register()
        block.insert(Instr(op.IMPLICIT_DEF, [value], []), before)
        return value

    def at_start(self, block: Block) -> VReg:
        if block not in self.at_end:
            self._at_start[block] = self._flow_through(block)
        elif block not in self._at_start:
            values = {self._flow_through(source) for source in self._predecessors[block]}
            if len(values) == 1:
                self._at_start[block] = values.pop()
            else:
                self._at_start[block] = value = self.new_register()
                self._add_phi(block, value)
        return self._at_start[block]

    def _flow_through(self, block: Block) -> VReg:
        """The value at the end of a block."""
        if block in self.at_end:
            return self.at_end[block]
        between = self._between_definitions_and(block)
        if not between:
            return self.undefine(block, block.first_non_phi())
        inside = set(between)
        for member in between:
            for source in self._predecessors[member]:
                if source not in inside and source not in self.at_end:
                    self.undefine(source, source.first_non_phi())
        # Every block starts out with a phi. One that merges a single value gives way to it.
        same_as: dict[Block, Block] = {}
        phis = between
        while True:
            for member in phis:
                sources = {representative(same_as, source) for source in self._predecessors[member]}
                sources.discard(member)
                if len(sources) == 1:
                    same_as[member] = sources.pop()
            needed = [member for member in phis if member not in same_as]
            if len(needed) == len(phis):
                break
            phis = needed
        self.at_end |= {member: self.new_register() for member in phis}
        self.at_end |= {member: self.at_end[representative(same_as, member)] for member in same_as}
        for member in phis:
            self._add_phi(member, self.at_end[member])
        self._at_start |= {member: self.at_end[member] for member in between}
        return self.at_end[block]

    def _between_definitions_and(self, block: Block) -> list[Block]:
        """The blocks on paths from a definition to `block`, in reverse post-order."""
        above, defining = {block}, set()
        successors: dict[Block, list[Block]] = {}
        pending = [block]
        while pending:
            member = pending.pop()
            for source in self._predecessors[member]:
                successors.setdefault(source, []).append(member)
                if source in self.at_end:
                    defining.add(source)
                elif source not in above:
                    above.add(source)
                    pending.append(source)
        between = []
        pending = list(defining)
        while pending:
            for successor in successors.get(pending.pop(), ()):
                if successor in above:
                    above.remove(successor)
                    between.append(successor)
                    pending.append(successor)
        return sorted(between, key=self._rank.__getitem__)

    def _add_phi(self, block: Block, value: VReg) -> None:
        sources = self._predecessors[block]
        uses = [operand for source in sources for operand in (self.at_end[source], source)]
        if sources:
            block.insert(Instr(op.PHI, [value], uses), block.first)
        else:
            block.insert(Instr(op.IMPLICIT_DEF, [value], []), block.first_terminator())
