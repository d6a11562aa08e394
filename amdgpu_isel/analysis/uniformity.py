"""Which values may differ between the lanes of a wave.

A value diverges if a source does; if it is a phi where the paths from a divergent branch meet; or
if it is read outside a loop that lanes leave in different iterations (temporal divergence).
"""

from __future__ import annotations

from collections.abc import Iterable
from heapq import heappop, heappush
from typing import Final

from amdgpu_isel.analysis.cycles import Cycle, Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.errors import CompileError
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, VReg, register_of
from amdgpu_isel.mir.opcode import DIVERGENCE, TERMINATOR
from amdgpu_isel.mir.registers import AGPR, SGPR, VGPR, PhysReg
from amdgpu_isel.mir.types import FLAT, PRIVATE

MASKING_BRANCHES: Final = ("SI_IF", "SI_ELSE", "SI_LOOP")
_RECONVERGING: Final = ("llvm.amdgcn.end.cf", "SI_END_CF", "SI_ELSE")

_UNDEFINED: Final = (op.G_IMPLICIT_DEF, op.IMPLICIT_DEF)


class Uniformity:
    """`divergent` holds the registers that may differ between lanes.

    `escapes` has those that are read outside a loop with a divergent exit, each with the largest
    such loop and the instructions that read it there. The registers in `known` are taken to vary.
    """

    def __init__(
        self, function: Function, dominators: Dominators, cycles: Cycles, known: Iterable[VReg] = ()
    ) -> None:
        self._values = list(known)
        self.divergent = set(self._values)
        self.escapes: dict[VReg, tuple[Cycle, dict[Instr, None]]] = {}
        self._function, self._dominators, self._cycles = function, dominators, cycles
        self._branches: list[int] = []  # a heap that gives the latest first
        self._outside_readers: dict[Cycle, dict[tuple[VReg, Block], list[Instr]]] | None = None
        self._seen: set[Block | Cycle] = set()
        self._joins: set[Block] = set()
        self._reconvergence: dict[Block, Block] = {}
        for instr in function.instructions():
            if is_source_of_divergence(instr):
                self._taint(instr)
        while self._values or self._branches:
            if self._values:
                for user in self._values.pop().users:
                    self._taint(user)
            else:
                self._follow_branch(cycles.order[-heappop(self._branches)])

    def _taint(self, instr: Instr) -> None:
        if instr.opcode.traits & TERMINATOR:
            block = instr.parent
            if block not in self._seen and block in self._cycles.positions:
                self._seen.add(block)
                heappush(self._branches, -self._cycles.positions[block])
        elif DIVERGENCE.of(instr.opcode) != "uniform":
            for result in instr.defs if instr.opcode.is_generic else instr.written_registers():
                if type(result) is VReg and result.bank != SGPR and result not in self.divergent:
                    self.divergent.add(result)
                    self._values.append(result)

    def _follow_branch(self, branch: Block) -> None:
        """Label each block with the path that reaches it, until all paths have become one."""
        if len(branch.successors) < 2:
            return
        cycles = self._cycles
        if not cycles.is_reducible:
            reason = "lanes can diverge in a function with a loop that has several entries"
            raise CompileError(
                "lower", branch.function.name, str(branch.first_terminator()), reason
            )
        labels: dict[Block, Block] = {}
        front: list[int] = []

        def meets_another(block: Block, label: Block) -> bool:
            if block not in labels:
                labels[block] = label
                heappush(front, cycles.positions[block])
            elif labels[block] is not label:
                labels[block] = block
                return True
            return False

        for successor in branch.successors:
            meets_another(successor, successor)
            self._leave_loops(branch, successor)
        while len(front) > 1:
            block = cycles.order[heappop(front)]
            cycle, beyond = cycles.innermost.get(block), self._reconvergence.get(block)
            loop = cycle if cycle and cycle.header is block else None
            if loop:
                targets = loop.exits
            elif beyond and cycles.positions[beyond] <= front[0]:
                targets = [beyond]  # no other path enters what lies between
            else:
                targets = list(block.successors)
            for target in targets:
                if not meets_another(target, labels[block]):
                    continue
                if loop and branch in loop:
                    self._leave_loops(branch, target)
                else:
                    self._join(target)
            is_alike = not loop and cycle is cycles.innermost.get(branch)
            if (
                beyond
                and is_alike
                and all(cycles.order[place] in block.successors for place in front)
            ):
                front = [cycles.positions[beyond]]  # the rest was followed from that branch
        if front:
            self._reconvergence[branch] = cycles.order[front[0]]

    def _join(self, block: Block) -> None:
        if block not in self._joins:
            self._joins.add(block)
            for phi in block.phis():
                if not _has_one_value(phi):
                    self._taint(phi)

    def _leave_loops(self, branch: Block, target: Block) -> None:
        """Some lanes, but not all, go from `branch` to `target`, perhaps out of some loops."""
        loops = list(self._cycles.left(branch, target))
        if not loops or (left := loops[-1]) in self._seen:
            return
        self._seen.add(left)
        exits = dict.fromkeys(left.exits)
        for exit in exits:
            for phi in exit.phis():
                if any(
                    reg.definition and reg.definition.parent in left for reg in phi.read_registers()
                ):
                    self._taint(phi)
        dominates = self._dominators.block_dominates
        for (value, block), users in self._read_outside.get(left, {}).items():
            # A value that only some of the ways out carry to a phi is merged by that phi.
            if any(user.parent not in exits or dominates(block, user.parent) for user in users):
                self._escape(value, left, users)

    @property
    def _read_outside(self) -> dict[Cycle, dict[tuple[VReg, Block], list[Instr]]]:
        """For each loop: the values that leave it, each with its block, and their readers."""
        if self._outside_readers is None:
            found: dict[Cycle, dict[tuple[VReg, Block], list[Instr]]] = {}
            for block in self._function.top_down_order():
                for instr in block if block in self._cycles.innermost else ():
                    for value in instr.written_registers():
                        for user in value.users:
                            for cycle in self._cycles.left(block, user.parent):
                                found.setdefault(cycle, {}).setdefault((value, block), []).append(
                                    user
                                )
            self._outside_readers = found
        return self._outside_readers

    def _escape(self, value: VReg, cycle: Cycle, users: list[Instr]) -> None:
        known, readers = self.escapes.get(value, (cycle, {}))
        self.escapes[value] = (cycle if known.header in cycle else known, readers)
        for user in users:
            readers[user] = None
            self._taint(user)


def masks_lanes(block: Block) -> bool:
    """Whether the block ends by switching off the lanes that go the other way."""
    branch = block.first_terminator()
    return branch is not None and branch.opcode.name in MASKING_BRANCHES


def rejoins_lanes(block: Block) -> bool:
    """Whether lanes that took different paths meet again in the block."""
    return any(instr.opcode.name in _RECONVERGING for instr in block)


def is_source_of_divergence(instr: Instr) -> bool:
    """Whether it diverges whatever its operands do."""
    opcode = instr.opcode
    if opcode in op.PLAIN_LOADS:
        # Each lane has its own private memory, which a flat address may name.
        return not instr.memory or any(m.address_space in (PRIVATE, FLAT) for m in instr.memory)
    if opcode is op.G_AMDGPU_INTRIN_IMAGE_LOAD:  # it stands for the atomics too
        return any(access.stores for access in instr.memory)
    if opcode is op.COPY:
        source = register_of(instr.uses[0])
        is_kept_for_each_lane = bool(instr.implicit)  # by divergence lowering
        return is_kept_for_each_lane or (type(source) is PhysReg and source.bank in (VGPR, AGPR))
    return opcode is op.INLINEASM or DIVERGENCE.of(opcode) == "varies"


def _has_one_value(phi: Instr) -> bool:
    """Whether it gives the same whichever way control comes, undefined values aside."""
    values = {
        value
        for value in phi.read_registers()
        if value is not phi.defs[0]
        and value.definition
        and value.definition.opcode not in _UNDEFINED
    }
    return len(values) <= 1
