"""Legalizes a whole function: takes actions and combines artifacts in turn, bottom-up."""

from __future__ import annotations

from typing import Final

from amdgpu_isel import limits
from amdgpu_isel.errors import CompileError
from amdgpu_isel.legalize.actions import perform
from amdgpu_isel.legalize.artifacts import ARTIFACTS, ArtifactCombiner
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.query import Action, CannotLegalize, Decision
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Listener
from amdgpu_isel.mir.instr import Instr, RegRef, VReg, register_of
from amdgpu_isel.mir.opcode import Opcode

# Rules that undo each other are stopped by the first limit, or failing that by the budget, which
# the first few actions on an instruction do not draw on: a long G_MEMCPY takes many of those.
_MAX_DEPTH: Final = 500
_FREE_DEPTH: Final = 4
_MAX_REWRITES: Final = 20_000
_MAX_REWRITES_PER_INSTRUCTION: Final = 2_000
# Folding a chain of artifacts from the bottom hands all its users up, link by link. An artifact
# with more users than this waits for those above it, which keeps the time linear.
_MANY_USERS: Final = 64

# A stack without repeats. Each instruction has its depth: how many actions led to it.
_Worklist = dict[Instr, int]


class Driver(Listener):
    def __init__(self, legalizer: ActionBuilder) -> None:
        self._legalizer = legalizer
        self._combiner = ArtifactCombiner(legalizer)
        self._instructions: _Worklist = {}
        self._artifacts: _Worklist = {}
        self._postponed: _Worklist = {}
        self._worklists: dict[Opcode, _Worklist | None] = dict.fromkeys(ARTIFACTS, self._artifacts)
        self._reprieved: set[Instr] = set()
        self._depth = 0
        self._budget = _MAX_REWRITES
        self._current: Instr | None = None
        self._current_changed = False

    def run(self) -> None:
        legalizer = self._legalizer
        for block in reversed(legalizer.function.post_order()):
            for instr in block:
                if instr.opcode.is_generic:
                    _drop_operand_flags(instr)
                    self.inserted(instr)
        count = len(self._instructions) + len(self._artifacts)
        self._budget += _MAX_REWRITES_PER_INSTRUCTION * count
        legalizer.next_listener = self
        with legalizer:
            while self._instructions or self._artifacts:
                self._take_actions()
                self._combine_artifacts()

    def _take_actions(self) -> None:
        legalizer, worklist = self._legalizer, self._instructions
        stuck: list[tuple[Instr, int, str]] = []
        while worklist:
            instr, depth = worklist.popitem()
            if instr.is_dead:
                self._erase(instr)
                continue
            legalizer.function.at_hand = instr
            try:
                decision = legalizer.rules.decide_for(instr)
                if decision.action is Action.LEGAL:
                    continue
                if not depth:
                    _expect_bounded(instr)
                self._spend(instr, depth + 1)
                self._current, self._current_changed = instr, False
                if observer := legalizer.function.observer:
                    observer.legalizing(instr, decision)
                perform(legalizer, instr, decision)
            except CannotLegalize as reason:
                if instr.opcode not in ARTIFACTS:
                    raise self._failure(instr, str(reason)) from None
                stuck.append((instr, depth + 1, str(reason)))
            self._current = None
            if self._current_changed and instr.block is not None:
                self.inserted(instr)

        self._retry([entry for entry in stuck if entry[0].block is not None])

    def _retry(self, stuck: list[tuple[Instr, int, str]]) -> None:
        """An artifact that no action helps may yet combine with one that was just made."""
        for instr, _, _ in stuck:
            if instr not in self._reprieved:  # its users may have been passed as legal
                self._reprieved.add(instr)
                self._combiner.revisit_users(instr.defs)
        if stuck and not self._artifacts:
            # As a last resort, a legal extract becomes a shift and a truncation, which may fold.
            for instr, _, _ in stuck:
                source = self._legalizer.origin(instr.uses[0]).definition
                if source is not None and source.opcode is op.G_EXTRACT:
                    perform(self._legalizer, source, Decision(Action.LOWER))
        if stuck and not self._artifacts:
            raise self._failure(stuck[0][0], stuck[0][2])
        for instr, depth, _ in reversed(stuck):
            self._artifacts.setdefault(instr, depth)

    def _combine_artifacts(self) -> None:
        worklist, postponed = self._artifacts, self._postponed
        while worklist or postponed:
            can_wait = bool(worklist)
            instr, depth = (worklist or postponed).popitem()
            users = 0
            for result in instr.defs:
                if len(result.users) > users:
                    users = len(result.users)
            if not users:
                self._erase(instr)
                continue
            if users > _MANY_USERS and can_wait:
                postponed[instr] = depth
                continue
            self._spend(instr, depth)
            if self._combiner.combine(instr):
                self._erase(instr)
            else:
                self._instructions.setdefault(instr, depth)

    def _erase(self, instr: Instr) -> None:
        instr.erase()
        self._legalizer.erase_unused(instr.uses)

    def _spend(self, instr: Instr, depth: int) -> None:
        self._depth = depth
        self._budget -= depth > _FREE_DEPTH
        if depth > _MAX_DEPTH or self._budget < 0:
            raise self._failure(instr, "the rules keep rewriting it without making it legal")

    def _failure(self, instr: Instr, reason: str) -> CompileError:
        return CompileError("legalize", self._legalizer.function.name, str(instr), reason)

    def inserted(self, instr: Instr) -> None:
        try:
            worklist = self._worklists[instr.opcode]
        except KeyError:
            is_covered = self._legalizer.rules.covers(instr.opcode)
            worklist = self._worklists[instr.opcode] = self._instructions if is_covered else None
        if worklist is not None and instr not in worklist:
            worklist[instr] = self._depth

    def changed(self, instr: Instr) -> None:
        if instr is self._current:  # it is queued once its action is over
            self._current_changed = True
        else:
            self.inserted(instr)

    def erasing(self, instr: Instr) -> None:
        for worklist in (self._instructions, self._artifacts, self._postponed):
            if instr in worklist:
                del worklist[instr]


def _expect_bounded(instr: Instr) -> None:
    """A product or a shift grows with the square of its width."""
    for operand in instr.defs + instr.uses:
        if type(operand) is VReg and operand.type.element.bits > limits.LEGALIZED_SCALAR_BITS:
            raise CannotLegalize(f"it is past the limit of {limits.LEGALIZED_SCALAR_BITS} bits")


def _drop_operand_flags(instr: Instr) -> None:
    """`killed` and `dead` are only hints, which rewriting would not keep true."""
    for operand in instr.uses + instr.defs:
        if type(operand) is RegRef:
            instr.update(defs=map(register_of, instr.defs), uses=map(register_of, instr.uses))
            return
