"""The `amdgpu-global-isel-divergence-lowering` pass.

A boolean that varies is one bit for each lane in an SGPR, and a scalar instruction writes the bits
of inactive lanes too. So where lanes arrive by different paths, or in different iterations of a
loop, each must merge its own bits into the mask and leave the others' alone.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, cached_property, partial
from typing import NamedTuple

from amdgpu_isel.analysis.cycles import Cycle, Cycles
from amdgpu_isel.analysis.dominators import Dominators, PostDominators
from amdgpu_isel.analysis.uniformity import (
    MASKING_BRANCHES,
    Uniformity,
    masks_lanes,
    rejoins_lanes,
)
from amdgpu_isel.errors import CompileError
from amdgpu_isel.lowering.ssa import Variable
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, VReg, implicit_use
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.registers import VCC, RegClass
from amdgpu_isel.mir.types import s1
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.constrain import classes_of
from amdgpu_isel.regbank.forms import emit_machine
from amdgpu_isel.targets import Subtarget

_IF_BREAK = "llvm.amdgcn.if.break"


def lower_divergence(function: Function, subtarget: Subtarget, options: Options) -> None:
    if not any(block.successors for block in function.blocks):
        return
    dominators = Dominators(function)
    cycles = Cycles(function, dominators)
    phis = [
        phi
        for block in function.blocks
        for phi in block.phis()
        if phi.opcode is op.G_PHI and phi.defs[0].type is s1 and block in cycles.positions
    ]
    if not phis and not cycles.innermost:
        return
    uniformity = Uniformity(function, dominators, cycles)
    lowering = _Lowering(function, subtarget, dominators, cycles)
    for value, (_, users) in uniformity.escapes.items():
        if value.type is not s1 and value not in uniformity.divergent and not _steers_lanes(value):
            function.replace_uses(value, lowering.keep_for_each_lane(value), users)
    for value, (cycle, users) in uniformity.escapes.items():
        if value.type is s1:
            function.replace_uses(value, lowering.merge_over_iterations(value, cycle), users)
    joins = set(filter(rejoins_lanes, {phi.parent for phi in phis}))
    for phi in phis:
        # Even an undefined value on one path would overwrite the bits of lanes on the other.
        is_mixed = phi.parent in joins and len(set(phi.uses[::2])) > 1
        if is_mixed or phi.defs[0] in uniformity.divergent:
            lowering.lower_phi(phi)


class _Loop(NamedTuple):
    """The blocks by which a wave comes round, and the nearest that dominates them all."""

    blocks: set[Block]
    top: Block


class _Lowering:
    def __init__(
        self, function: Function, subtarget: Subtarget, dominators: Dominators, cycles: Cycles
    ) -> None:
        self._function, self._subtarget = function, subtarget
        self._dominators, self._cycles = dominators, cycles
        self._builder = Builder(function)
        self._boolean = classes_of(subtarget).boolean
        self._predecessors = dominators.predecessors
        self._rank = {block: index for index, block in enumerate(function.top_down_order())}
        # The phis of one block share these answers.
        self._first_visited = cache(self._find_first_visited)
        self._loop_before = cache(self._find_loop_before)

    @cached_property
    def _post_dominators(self) -> PostDominators:
        return PostDominators(self._function)

    def keep_for_each_lane(self, value: VReg) -> VReg:
        """A copy that depends on EXEC, and so holds what each lane last saw of a uniform value."""
        masked = (implicit_use(self._subtarget.exec),)
        copy = self._behind(value).emit(op.COPY, [value.type], [value], implicit=masked)
        kept: VReg = copy.defs[0]
        return kept

    def merge_over_iterations(self, value: VReg, cycle: Cycle) -> VReg:
        """A mask of what a boolean was when each lane left the loop."""
        assert value.definition is not None
        block, mask = value.definition.parent, self._mask(value, self._boolean)
        mask.at_end[block] = mask.new_register()
        for source in self._predecessors[cycle.header]:
            if source not in cycle:
                mask.undefine(source, source.first_terminator())
        self._merge(mask, block, value)
        return mask.at_end[block]

    def lower_phi(self, phi: Instr) -> None:
        block, result = phi.parent, phi.defs[0]
        narrowed = result.reg_class and result.reg_class.common_subclass(self._boolean)
        result.bank, result.reg_class = VCC, narrowed or self._boolean
        mask = self._mask(result, result.reg_class)
        edges = sorted(zip(phi.uses[1::2], phi.uses[::2], strict=True), key=self._rank_of_edge)
        incoming = dict(edges)

        if loop := self._loop_before_uses(phi):
            first: set[Block] = set()
            undefined = self._entrances(loop, incoming)
        else:
            first, undefined = self._first_visited(block, tuple(incoming))
        for source in undefined:
            mask.undefine(source, source.first_terminator())
        for source, value in incoming.items():
            if source in first:
                whole = self._function.new_register(s1, VCC, self._boolean)
                mask.at_end[source] = self._at_end(source).copy(whole, value)
            else:
                mask.at_end[source] = mask.new_register()
        for source, value in incoming.items():
            if source not in first:
                self._merge(mask, source, value)
        merged = mask.at_start(block)
        phi.erase()
        self._builder.after_phis(block).copy(result, merged)

    def _rank_of_edge(self, edge: tuple[Block, VReg]) -> int:
        return self._rank[edge[0]]

    def _loop_before_uses(self, phi: Instr) -> _Loop | None:
        """How a wave can come round to a phi again before all its uses, if it can."""
        block = phi.parent
        cycle = self._cycles.innermost.get(block)
        if cycle is None:
            return None
        readers = [block, *(user.parent for user in phi.defs[0].users)]
        last = self._post_dominators.nearest_common(readers)
        if last is None or last not in cycle:  # one answer serves the whole loop
            return self._loop_before(cycle.header, None)
        return self._loop_before(block, last)

    def _find_loop_before(self, block: Block, last: Block | None) -> _Loop | None:
        tree = self._post_dominators
        reached = {block}
        bound: Block | None = block
        # Go from one post-dominator to the next, since every path has to pass them all.
        while bound is not last and bound is not None:
            pending, bound, is_loop = [bound], tree.parent(bound), False
            while pending:
                for successor in pending.pop().successors:
                    is_loop |= successor is block
                    if successor not in reached:
                        reached.add(successor)
                        if successor is not bound:
                            pending.append(successor)
            if is_loop:
                top = self._dominators.nearest_common(reached)
                assert top is not None
                return _Loop(reached, top)
        return None

    def _entrances(self, loop: _Loop, sources: Collection[Block]) -> list[Block]:
        """Blocks outside a loop and `sources`, one of which comes before these on every path."""
        top = self._dominators.nearest_common([loop.top, *sources])
        assert top is not None
        if top not in loop.blocks and top not in sources:
            return [top]
        return [
            block
            for block in self._predecessors[top]
            if block not in loop.blocks and not self._dominators.block_dominates(top, block)
        ]

    def _find_first_visited(
        self, join: Block, sources: tuple[Block, ...]
    ) -> tuple[set[Block], list[Block]]:
        """Of the blocks that a wave may pass on its way to a join, those that no other precedes.

        Also the blocks outside these from which the rest can be entered.
        """
        dominators = self._dominators
        pending = [
            successor
            for source in sources
            if source is not join
            and masks_lanes(source)
            and self._post_dominators.block_dominates(join, source)
            for successor in source.successors
        ]
        passed = {join: None}
        wholes = []  # each stands for all that it dominates, which keeps the time linear
        while pending:
            if (block := pending.pop()) not in passed:
                passed[block] = None
                if dominators.block_dominates(block, join):
                    pending += block.successors
                else:
                    wholes.append(block)
                    pending += dominators.frontiers[block]
        region, covering = passed | dict.fromkeys(sources), dominators.among(wholes)
        first = {join} & set(sources)
        entrances: dict[Block, None] = {}
        for block in region:
            predecessors = self._predecessors[block]
            outside = [each for each in predecessors if not (each in region or covering.of(each))]
            if len(outside) == len(predecessors):
                first.add(block)
            else:
                entrances |= dict.fromkeys(outside)
        return first, list(entrances)

    def _mask(self, value: VReg, mask_class: RegClass) -> Variable:
        if self._predecessors[self._function.blocks[0]]:
            reason = "a lane mask cannot be carried round a loop that starts at the entry block"
            raise CompileError("lower", self._function.name, str(value.definition), reason)
        new_register = partial(self._function.new_register, s1, VCC, mask_class)
        return Variable(self._dominators, new_register)

    def _merge(self, mask: Variable, block: Block, value: VReg) -> None:
        """Define the mask at the end of a block: `value` for active lanes, as it was for others."""
        earlier = mask.at_start(block)
        old, new = (self._copy_as_mask(mask, reg, block) for reg in (earlier, value))
        kept, written = mask.new_register(), mask.new_register()
        active, lanes = self._subtarget.exec, self._subtarget.wave_size
        emit = partial(emit_machine, self._at_end(block), self._subtarget)
        emit(f"S_ANDN2_B{lanes}", [kept], [old, active])
        emit(f"S_AND_B{lanes}", [written], [active, new])
        emit(f"S_OR_B{lanes}", [mask.at_end[block]], [kept, written])

    def _copy_as_mask(self, mask: Variable, value: VReg, block: Block) -> VReg:
        builder = self._behind(value) if value.definition else self._at_end(block)
        return builder.copy(mask.new_register(), value)

    def _at_end(self, block: Block) -> Builder:
        return self._builder.at(block, block.first_terminator())

    def _behind(self, value: VReg) -> Builder:
        definition = value.definition
        assert definition is not None
        if definition.opcode.traits & PHI_LIKE:
            return self._builder.after_phis(definition.parent)
        return self._builder.at(definition.parent, definition.next)


def _steers_lanes(value: VReg) -> bool:
    """Whether it is one of the masks of structured control flow, which are for the whole wave."""

    def is_mask(instr: Instr | None) -> bool:
        return instr is not None and instr.opcode.name in (*MASKING_BRANCHES, _IF_BREAK)

    definition = value.definition
    sources = [value]
    if definition is not None and definition.opcode.traits & PHI_LIKE:
        sources += definition.read_registers()
    return any(is_mask(source.definition) for source in sources) or any(
        user.opcode.name == _IF_BREAK for user in value.users
    )
