"""What a combine works with: a builder, the analyses, and the legalizer's answers."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from amdgpu_isel.analysis.cse import CSEBuilder
from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.legalize import Action, RuleSet
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s16, s32
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


class Combiner(CSEBuilder):
    """The first argument of every condition, and of every result that is a function.

    Such a result finds the builder in front of its instruction. It may edit the instruction; or
    define its results anew, or return a register or an integer to stand for its one result, and
    then the instruction is erased for it.
    """

    def __init__(
        self, function: Function, subtarget: Subtarget, options: Options, stage: Stage
    ) -> None:
        super().__init__(function)
        self.subtarget = subtarget
        self.options = options
        self.before_legalizer = stage is Stage.BEFORE_LEGALIZER
        self.after_banks = stage is Stage.AFTER_BANKS
        if not self.before_legalizer:
            self._wanted = frozenset()
        self.frozen: set[VReg] = set()  # values that a freeze has been moved up through
        self.values = ValueTracker(function, subtarget, like_llc=options.like_llc)
        self.known_bits = self.values.known_bits
        self._mode: FloatMode | None = None
        self._next_blocks: dict[Block, Block] | None = None
        self._legality: RuleSet | None = None

    @property
    def mode(self) -> FloatMode:
        if self._mode is None:
            self._mode = FloatMode(self.function, self.subtarget)
        return self._mode

    @property
    def next_blocks(self) -> dict[Block, Block]:
        if self._next_blocks is None:
            self._next_blocks = dict(pairwise(self.function.blocks))
        return self._next_blocks

    @property
    def legality(self) -> RuleSet:
        if self._legality is None:
            from amdgpu_isel.legalize.amdgpu import shared_rules

            options = self.options
            self._legality = shared_rules(
                self.subtarget, new_legality=options.new_legality, like_llc=options.like_llc
            )
        return self._legality

    def can_build(self, opcode: Opcode, *types: Type) -> bool:
        """Whether such an instruction is legal, or the legalizer is still to come."""
        if self.before_legalizer or not self.legality.covers(opcode):
            return True
        return self.legality.is_legal(opcode, *types)

    def is_amid_legal_code(self, instr: Instr) -> bool:
        """A test of one pass may give it what the legalizer would not have left."""
        if self.function.header.flag("legalized") and not self.options.like_llc:
            return True
        makers = (reg.definition for reg in instr.read_registers() if reg.definition)
        covered = (each for each in (instr, *makers) if self.legality.covers(each.opcode))
        actions = (self.legality.decide_for(each).action for each in covered)
        return all(action in (Action.LEGAL, Action.CUSTOM) for action in actions)

    def shift_amount_type(self, shifted: Type) -> Type:
        is_short = shifted.element.bits <= 16 and self.subtarget.has("16-bit-insts")
        return shifted.with_element(s16 if is_short else s32)

    def emit(
        self,
        opcode: Opcode,
        defs: Iterable[Operand],
        uses: Iterable[Operand],
        flags: int = 0,
        memory: tuple[MemOperand, ...] = (),
        implicit: tuple[RegRef, ...] = (),
    ) -> Instr:
        """As in llc, only the first combiner folds and reuses as it builds."""
        if self.before_legalizer:
            return CSEBuilder.emit(self, opcode, defs, uses, flags, memory, implicit)
        return Builder.emit(self, opcode, defs, uses, flags, memory, implicit)

    def replace(self, old: VReg, new: VReg) -> None:
        """Make the users of `old` read `new`; through a copy, if their class or bank differs."""
        if can_replace(old, new):
            self.function.replace_uses(old, new)
        else:
            self.copy(old, new)


def can_replace(old: Operand, new: Operand) -> bool:
    if type(old) is not VReg or type(new) is not VReg or old.type is not new.type:
        return False
    if old.reg_class is not None:
        return old.reg_class is new.reg_class
    return old.bank is None or old.bank == new.bank
