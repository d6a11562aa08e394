"""The `amdgpu-global-isel-divergence-lowering` pass.

A boolean that varies is one bit for each lane in an SGPR, and a scalar instruction writes the bits
of inactive lanes too. So where lanes arrive by different paths, or in different iterations of a
loop, each must merge its own bits into the mask and leave the others' alone.
"""

from __future__ import annotations

from collections.abc import Container
from functools import partial
from typing import Final

from amdgpu_isel.analysis.cycles import Cycle, Cycles
from amdgpu_isel.analysis.dominators import Dominators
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

_IF_BREAK: Final = "llvm.amdgcn.if.break"
_MASK_MAKERS: Final = (*MASKING_BRANCHES, _IF_BREAK)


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
    branches = [] if options.like_llc else _unvouched_branches(function)
    if not phis and not cycles.innermost and not branches:
        return
    uniformity = Uniformity(function, dominators, cycles)
    for branch in branches:
        if branch.uses[0] in uniformity.divergent:
            reason = "lanes may disagree on it, so it needs llvm.amdgcn.if or llvm.amdgcn.loop"
            raise CompileError("lower", function.name, str(branch), reason)
    lowering = _Lowering(function, subtarget, dominators, cycles)
    for value, (_, users) in uniformity.escapes.items():
        # One that varies may be made from SGPRs, which nothing past the loop may read in its place.
        is_kept = options.beyond_llc or value not in uniformity.divergent
        if value.type is not s1 and is_kept and not _steers_lanes(value):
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


def _unvouched_branches(function: Function) -> list[Instr]:
    """Those that take the whole wave one way, unless something says that all lanes agree.

    llc's passes say so in the IR. Without any, a function may be given uniform values in VGPRs.
    """
    ends = [block.first_terminator() for block in function.blocks]
    branches = [end for end in ends if end is not None and end.opcode is op.G_BRCOND]
    ir = function.ir
    return branches if branches and ir.has_code and not ir.may_have_masked_branches() else []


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
        self._begin_before(mask, cycle)
        self._merge(mask, block, value)
        return mask.at_end[block]

    def lower_phi(self, phi: Instr) -> None:
        """Make the phi a variable, which each source writes for the lanes that leave it."""
        join, result = phi.parent, phi.defs[0]
        narrowed = result.reg_class and result.reg_class.common_subclass(self._boolean)
        result.bank, result.reg_class = VCC, narrowed or self._boolean
        mask = self._mask(result, result.reg_class)
        incoming = dict(zip(phi.uses[1::2], phi.uses[::2], strict=True))
        sources = sorted(incoming, key=self._rank.__getitem__)

        merging, loop = self._sources_that_merge(phi, sources)
        if loop:
            self._begin_before(mask, loop, unless=incoming)
        for source in (source for source in sources if source not in merging):
            whole = self._function.new_register(s1, VCC, self._boolean)
            mask.at_end[source] = self._at_end(source).copy(whole, incoming[source])
        mask.at_end |= {source: mask.new_register() for source in merging}
        for source in merging:
            self._merge(mask, source, incoming[source])
        merged = mask.at_start(join)
        phi.erase()
        self._builder.after_phis(join).copy(result, merged)

    def _sources_that_merge(
        self, phi: Instr, sources: list[Block]
    ) -> tuple[dict[Block, None], Cycle | None]:
        """The sources that keep the bits of idle lanes, and the loop that carries those round.

        Merging is always right. It is needed where lanes may be waiting at the join, and they wait
        only behind a branch that parts them from the rest. The wave then goes forwards, or round a
        loop that the join is not in, so a source that comes before both may write the whole mask.
        """
        join, rank = phi.parent, self._rank
        readers = (user.parent for user in phi.defs[0].users)
        if loops := [loop for reader in readers for loop in self._cycles.left(join, reader)]:
            # The mask outlives the loop, so it holds the bits of the lanes that have left.
            return dict.fromkeys(sources), min(loops, key=lambda loop: rank[loop.header])

        start, loop = len(rank), None
        for parting in (source for source in sources if _leaves_waiting(source, join)):
            widest = [None, *self._cycles.left(parting, join)][-1]
            earliest = rank[widest.header] if widest else rank[parting] + 1
            if earliest < start:
                start, loop = earliest, widest
        # A source straight behind another, or behind the join, merges too, which keeps llc's code.
        holders = {join, *sources}
        merging = dict.fromkeys(
            source
            for source in sources
            if rank[source] >= start
            or (source is not join and not holders.isdisjoint(self._predecessors[source]))
        )
        around = self._cycles.innermost.get(join)
        return merging, loop or (around if around and around.header in merging else None)

    def _begin_before(self, mask: Variable, cycle: Cycle, unless: Container[Block] = ()) -> None:
        """No lane has a bit in the mask on entering the loop, so its life starts there."""
        for source in self._predecessors[cycle.header]:
            if source not in cycle and source not in unless:
                mask.undefine(source, source.first_terminator())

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


def _leaves_waiting(source: Block, join: Block) -> bool:
    """Whether some lanes go from `source` to wait at `join`, while the others run on."""
    branch = source.first_terminator()
    if branch is None or not masks_lanes(source):
        return False
    # SI_LOOP names where the others go; SI_IF and SI_ELSE name where lanes wait.
    return (join in branch.uses) != (branch.opcode.name == "SI_LOOP")


def _steers_lanes(value: VReg) -> bool:
    """Whether it is one of the masks of structured control flow, which are for the whole wave."""

    def is_mask(instr: Instr | None) -> bool:
        return instr is not None and instr.opcode.name in _MASK_MAKERS

    definition = value.definition
    sources = [value]
    if definition is not None and definition.opcode.traits & PHI_LIKE:
        sources += definition.read_registers()
    return any(is_mask(source.definition) for source in sources) or any(
        user.opcode.name == _IF_BREAK for user in value.users
    )
