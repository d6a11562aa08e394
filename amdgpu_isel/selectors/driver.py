"""Walks a function bottom-up, so that an instruction is seen before those that it may fold."""

from __future__ import annotations

from functools import lru_cache

from amdgpu_isel import check
from amdgpu_isel.check.machine import machine_problem, overruns_bus
from amdgpu_isel.errors import CompileError
from amdgpu_isel.match.dispatch import Dispatch
from amdgpu_isel.match.rules import Rule, RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, RegRef, VReg, register_of
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.opcode import Kind
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.options import Options
from amdgpu_isel.selectors.constant_bus import keep_literals_in_sgprs, relieve_bus
from amdgpu_isel.selectors.debug import DebugValues
from amdgpu_isel.selectors.frame import finish_frame
from amdgpu_isel.selectors.lane_merges import shorten_lane_merges
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules import RULES
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info


def select_instructions(function: Function, subtarget: Subtarget, options: Options) -> None:
    Driver(function, subtarget, options).run()


@lru_cache(maxsize=256)
def _dispatch(
    subtarget: Subtarget, like_llc: bool, own: tuple[RuleSet, ...], _size: int
) -> Dispatch:
    """`_size` only keeps a table from outliving an addition to the user's `own` rules."""
    return Dispatch([*own, RULES.chosen(like_llc=like_llc)], subtarget, by_cost=not like_llc)


@mypyc_attr(allow_interpreted_subclasses=True)
class Driver(Selector):
    """Selects one function. If it raises, the function is left as far as it got."""

    def __init__(self, function: Function, subtarget: Subtarget, options: Options) -> None:
        super().__init__(function, subtarget, options)
        own = tuple(rules for rules in options.rules if isinstance(rules, SelectionRules))
        self.dispatch = _dispatch(
            subtarget, options.like_llc, own, sum(rules.count for rules in own)
        )
        self._has_own_rules = bool(own)
        self._debug: DebugValues | None = None

    def run(self) -> None:
        function = self.function
        if self.options.batch:
            self.answers.prime(
                [
                    instr.uses[0].value
                    for reg in function.registers
                    if (instr := reg.definition) is not None and instr.opcode is op.G_CONSTANT
                ]
            )
        reached = function.post_order()
        for block in reached:
            self._select_block(block)
        if len(reached) < len(function.blocks):
            self._empty_unreached(set(reached))
        self._remove_redundant_copies()
        if self.options.beyond_llc:
            shorten_lane_merges(self)
        self._drop_types()
        finish_frame(self)
        self._mend_or_refuse()
        if self.options.beyond_llc:
            keep_literals_in_sgprs(self)

    def _mend_or_refuse(self) -> None:
        for problem in check.problems(self.function, self.subtarget, unvouched=self.unvouched):
            self.instr = instr = problem.instr
            if problem.undefined or not overruns_bus(instr, self.subtarget):
                raise self.cannot(problem.reason)
            relieve_bus(self, instr)
            if reason := machine_problem(instr, self.subtarget):
                raise self.cannot(reason)

    def _empty_unreached(self, reached: set[Block]) -> None:
        """A phi may still name a value from such a block, so that stays, undefined."""
        code = [instr for block in self.function.blocks if block not in reached for instr in block]
        for self.instr in code:
            for reg in self.instr.written_registers():
                if any(user.block in reached for user in reg.users):
                    self.insert(op.IMPLICIT_DEF, [reg], [])
            self.instr.erase()

    def _select_block(self, block: Block) -> None:
        preceding = block.last
        while preceding is not None:
            self.function.at_hand = self.instr = instr = preceding
            preceding = instr.prev
            result = instr.defs[0] if instr.defs else None
            if not (type(result) is VReg and result.users) and self._is_dead(instr):
                if self.function.debug_uses:
                    self._debug_values.salvage(instr)
                instr.erase()
            elif instr.opcode.is_intrinsic or instr.opcode.kind is Kind.TARGET:
                self._select_unvouched(instr)
            elif instr.opcode.is_generic or instr.opcode is op.COPY:
                if self._has_own_rules:
                    self._select_unvouched(instr)
                else:
                    self.select(instr)
            else:
                self.unvouched.append(instr)

    def _select_unvouched(self, instr: Instr) -> None:
        """An intrinsic's rule, or a user's, may put constants in fields that cannot hold them."""
        block, above, below = instr.parent, instr.prev, instr.next
        self.select(instr)
        made = block.first if above is None else above.next
        while made is not None and made is not below:
            self.unvouched.append(made)
            made = made.next

    @property
    def _debug_values(self) -> DebugValues:
        if self._debug is None:
            self._debug = DebugValues(self.function)
        return self._debug

    def _is_dead(self, instr: Instr) -> bool:
        if instr.opcode.is_generic:
            return instr.is_dead
        for result in instr.defs:
            reg = register_of(result)
            if type(reg) is not VReg or reg.users:
                return False
        if instr.is_dead:
            return True
        info = instruction_info(instr.opcode.name, self.wave_size, False)
        return info is not None and not (
            info.has_side_effects
            or info.may_load
            or info.may_store
            or info.may_raise_fp_exception
            or info.is_terminator
            or info.is_call
            or info.implicit_defs
            or info.variadic
        )

    def select(self, instr: Instr) -> tuple[Rule, object]:
        """Apply the best rule to one instruction. Gives the rule, and what it returned."""
        found = self.dispatch.find(instr, self)
        if found is None:
            raise self._no_rule(instr)
        candidate, bindings = found
        outcome = candidate.apply(self, instr, bindings)
        if instr.opcode.is_generic and instr.block is not None:
            instr.erase()
        return candidate.rule, outcome

    def _no_rule(self, instr: Instr) -> CompileError:
        if instr.opcode.is_intrinsic:
            name, info = instr.opcode.name, intrinsic_info(instr.opcode.name)
            if reason := self.subtarget.unmet(info.needs, info.unless):
                return self.cannot(f"{self.subtarget.name} lacks {name}, which {reason}")
        nearest = self.dispatch.nearest(instr, self, 1)
        if not nearest:
            return self.cannot(f"there is no rule for {instr.opcode.name}")
        rule, reason = nearest[0]
        return self.cannot(f"no rule matches; the nearest is {rule.name}, but {reason}")

    def _remove_redundant_copies(self) -> None:
        """Top-down, so that each use is rewritten once however long a chain of copies is.

        Only those that name a physical register are of further interest, and stay in `copies`.
        """
        copies, self.copies = self.copies, []
        for copy in reversed(copies):
            dest = copy.defs[0]
            source = copy.uses[0]
            if type(source) is RegRef and source.subreg and type(dest) is VReg:
                # An SGPR's low half is as good as the register, and an unread part is of no use.
                if source.subreg.name != "lo16" and dest.users:
                    continue
                source = source.reg
            if (
                type(dest) is not VReg
                or type(source) is not VReg
                or (copy.implicit and self.options.beyond_llc)
            ):
                self.copies.append(copy)
            elif dest.reg_class is source.reg_class and copy.block is not None:
                copy.erase()
                self.function.replace_uses(dest, source)
            elif copy.implicit:
                self.copies.append(copy)

    def _drop_types(self) -> None:
        for reg in self.function.registers:
            if reg.reg_class is None and (reg.definition or reg.users):
                self.instr = reg.definition or next(iter(reg.users))
                self.constrain(reg)
        for reg in self.function.registers:
            reg.type = UNTYPED
