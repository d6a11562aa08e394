"""Fires one rule on a specimen, with the passes' own matcher and builders."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.passes import apply_combine
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.match.dispatch import Candidate
from amdgpu_isel.match.functions import as_guard
from amdgpu_isel.match.patterns import signature
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.match.terms import Bindings
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder, Dest, type_of
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type
from amdgpu_isel.options import Options
from amdgpu_isel.prove import integers
from amdgpu_isel.prove.address_modes import MODE_WORDS
from amdgpu_isel.prove.chips import Interview
from amdgpu_isel.prove.formulas import FALSE, unknown_function
from amdgpu_isel.prove.guards import Oracle, Reader
from amdgpu_isel.prove.integers import Unknown, formula_of, holds, signed
from amdgpu_isel.prove.paths import current_path
from amdgpu_isel.prove.specimens import Specimen, UnknownInteger
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets.offsets import OffsetRange

_OPTIONS = Options(batch=False)


class _Combiner(Combiner):
    """It builds just what it is told, legal or not, and takes unknown constants."""

    def can_build(self, opcode: Opcode, *types: Type) -> bool:
        return True

    def emit(self, opcode: Opcode, defs: Iterable[Operand], *rest: Any, **named: Any) -> Instr:
        return Builder.emit(self, opcode, defs, *rest, **named)

    def constant(self, dest: Dest, value: Any) -> VReg:
        if not isinstance(value, Unknown):
            return super().constant(dest, value)
        bits = type_of(dest).element.bits
        return self._splat(
            dest, op.G_CONSTANT, UnknownInteger(bits, signed(formula_of(value, bits)))
        )


class _Answers:
    """Stands in for the selector's `Answers`, which remembers each value that it is asked about."""

    def __init__(self, chip: Any) -> None:
        self.chip = chip

    def encoded_offset(self, mode_name: str, offset: Any) -> Any:
        mode = self.chip.address_modes.get(mode_name)
        return offset // mode.scale if mode and _lies_in(mode.folded, offset) else None

    def split(self, mode_name: str, offset: Any) -> Any:
        return self.chip.address_mode(mode_name).split(offset)

    def is_inline(self, value: Any, bits: int, kind: str = "int") -> bool:
        """That is a matter of encoding, so the rule must be right whatever the answer."""
        if not isinstance(value, Unknown):
            return bool(self.chip.inline_constants(value, bits, kind))
        return current_path().decide(unknown_function(f"inline {kind}", 1, formula_of(value, bits)))


def _lies_in(offsets: OffsetRange, offset: Any) -> bool:
    """`holds`, on two paths."""
    step = integers.choose(holds("lt", offset, 0), offsets.negative_step, offsets.step)
    inside = holds("ge", offset, offsets.lowest) & holds("le", offset, offsets.highest)
    return current_path().decide(inside & holds("eq", offset & step - 1, 0))


class Firing:
    """A combine fires at a `stage`, and a selection rule without. `worth` is not asked."""

    def __init__(
        self, rule: Rule, specimen: Specimen, chip: Interview, stage: Stage | None
    ) -> None:
        self.rule = rule
        self.specimen = specimen
        self.chip = chip
        self.oracle = Oracle(specimen.function.registers)
        self.bindings: Bindings = {}
        self.has_matched = False  # the pattern, if not the guards
        self.context: Any
        if stage is None:
            self.context = Selector(specimen.function, chip.chip, _OPTIONS)
            self.context.instr, self.context.has = specimen.root, chip.has
            self.context.answers = _Answers(chip)
        else:
            self.context = _Combiner(specimen.function, chip.chip, _OPTIONS, stage)
            self.context.before(specimen.root).bank = signature(specimen.root)[1]
            self.context.known_bits = self.oracle.known_bits
        self.context.subtarget, self.context.values = chip, self.oracle

    def matches(self) -> bool:
        """Whether it may, on this path. What else it takes is added to what the path assumes."""
        root, path, sketch = self.specimen.root, current_path(), self.specimen.instance.sketch
        if not sketch.form.readied(set()).match_operands(root, self.bindings, self.context):
            return False
        self.has_matched = True
        for origin in self.specimen.origins:
            origin.was_asked &= bool(sketch.blind)
        reader = Reader(self.context, root, self.bindings)
        for term in self.rule.requires:
            path.assumed.append(reader.truth(term))
            if path.assumed[-1] is FALSE:
                return False
        for guard in (*map(as_guard, self.rule.when), *self.rule.result.guards()):
            asked = [origin.was_asked for origin in self.specimen.origins]
            passes = guard.evaluate(self.context, root, self.bindings)
            if getattr(guard.words, "name", "") in MODE_WORDS:  # which are proved on every shape
                for origin, before in zip(self.specimen.origins, asked, strict=True):
                    origin.was_asked = before
            if not passes:
                return False
        return True

    def apply(self) -> None:
        root = self.specimen.root
        candidate = Candidate(self.rule, self.specimen.instance.sketch.form, self.chip.chip)
        if isinstance(self.context, Combiner):
            apply_combine(self.context, root, candidate, self.bindings)
            return
        candidate.apply(self.context, root, self.bindings)
        if root.opcode.is_generic and root.block is not None:
            root.erase()

    @property
    def asked_for_mode(self) -> bool:
        return self.context._mode is not None
