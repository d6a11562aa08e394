"""For a rule that is a term, a function on which the real pass fires it.

The prover's instances give the code. Its constants, and what is known of its inputs, are drawn at
random until the rule's conditions hold.
"""

import random
from functools import cache
from itertools import islice
from pathlib import Path
from unittest import mock
from zlib import crc32

from amdgpu_isel import CompileError, Options, pipeline
from amdgpu_isel.combine import passes
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.stages import PASS_NAMES
from amdgpu_isel.interpret import check
from amdgpu_isel.match.dispatch import Candidate, Dispatch
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import phys_reg, types
from amdgpu_isel.mir.flags import NNAN
from amdgpu_isel.mir.operands import FloatConst, int_const
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s32, scalar
from amdgpu_isel.prove.chips import every_chip
from amdgpu_isel.prove.instances import flaggings
from amdgpu_isel.prove.scope import instances_of, is_legal
from amdgpu_isel.prove.specimens import MODES, Setting, Specimen
from amdgpu_isel.selectors.driver import Driver
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules import RULES
from amdgpu_isel.semantics import UnsupportedError

UNFIRED = Path(__file__).parents[1] / "prove" / "unfired.txt"
MOST_INSTANCES, MOST_CHECKS = 200, 4
# What may be known of an input.
KINDS = ("any", "constant", "float", "twin", "masked", "set", "signs", "canonical", "frozen")
MASKS = (0, 1, 1, 4, 15, 255, 0xFFFF, -1, -16, -256)
FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 0.5, 4.0, 3.0, 256.0, -256.0, float("nan"))
# Chips of every kind come first, so that few of them serve most rules.
FAVOURITES = ("gfx1200", "gfx950", "tahiti", "gfx1030", "fiji", "gfx1100", "gfx908", "hawaii")


class Witness(Specimen):
    """A specimen with real constants, whose inputs come from registers."""

    def __init__(self, instance, setting, draw, kinds):
        self.draw, self.kinds = draw, kinds
        self.next_unit = {SGPR: 4, VGPR: 0}
        self.last = 1
        super().__init__(instance, setting)

    def number(self, step, use, ty):
        if use.kind == "float":
            return FloatConst.of(ty.bits, self.draw.choice(FLOATS))
        if use.kind == "i":
            is_width = step.opcode in (op.G_SEXT_INREG, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT)
            widths = [n for n in (1, 4, 8, 16, 32) if is_width and n < ty.bits]
            return self.draw.choice(widths or (1, 2, 4))
        last, bits = self.last, ty.bits
        related = (last, -last, ~last, bits - last, last - 1, last + 1, (1 << last % bits) - 1)
        special = (0, -1, bits - 1, bits, bits // 2, 255, 0xFFFF, -256, 1 << bits - 1, -20, 100)
        self.last = self.draw.choice(self.draw.choice((related, special, (1, 2, 3, 4, 8, 16))))
        return int_const(bits, self.last)

    def define(self, slot, reg):
        builder, ty, draw = self.builder, reg.type, self.draw
        builder.bank = reg.bank and (SGPR if reg.bank == SGPR else VGPR)
        kind = draw.choice(self.kinds)
        is_number = not ty.element.is_pointer and ty.bits <= 64
        twins = [r for r in self.inputs.values() if r.definition and r.type is ty]
        if ty is types.s1 and reg.bank in (None, VCC):
            builder.icmp("ult", self._words(1), self._words(1), reg)
        elif slot in self.instance.booleans and ty is s32:
            builder.build(op.G_AND, reg, self._words(1), builder.constant(s32, 1))
        elif kind == "twin" and twins and twins[-1].bank == reg.bank:
            builder.copy(reg, twins[-1])
        elif kind == "float" and is_number and ty.element.bits in (16, 32, 64):
            builder.float_constant(reg, draw.choice(FLOATS))
        elif kind == "constant" and is_number:
            builder.constant(reg, draw.choice(MASKS))
        else:
            value = self._words(-(-ty.bits // 32))
            if ty.bits % 32:
                value = builder.build(op.G_TRUNC, scalar(ty.bits), value)
            value = builder.cast(ty, value)
            builder.copy(reg, self._narrowed(value, kind) if is_number else value)

    def _words(self, count):
        bank = self.builder.bank or VGPR
        first = self.next_unit[bank]
        self.next_unit[bank] += count
        registers = [phys_reg(f"{bank}{first + at}") for at in range(count)]
        self.builder.block.live_ins += registers
        words = [self.builder.copy(s32, register) for register in registers]
        whole = scalar(32 * count) if count <= 2 else types.vector(count, s32)
        return words[0] if count == 1 else self.builder.merge(whole, words)

    def _narrowed(self, value, kind):
        """Something of which an analysis knows more."""
        builder, ty, draw = self.builder, value.type, self.draw
        bits = ty.element.bits
        if kind in ("masked", "set"):
            mask = builder.constant(ty, draw.choice(MASKS))
            return builder.build(op.G_AND if kind == "masked" else op.G_OR, ty, value, mask)
        if kind == "signs" and bits > 1:
            places = builder.constant(ty.with_element(s32), draw.choice((bits - 1, bits // 2)))
            return builder.build(op.G_ASHR, ty, value, places)
        if kind == "canonical" and bits in (16, 32, 64):
            return builder.build(op.G_FCANONICALIZE, ty, value, flags=draw.choice((0, NNAN)))
        return builder.build(op.G_FREEZE, ty, value) if kind == "frozen" else value


@cache
def chips():
    rank = {name: at for at, name in enumerate(FAVOURITES)}
    return sorted(every_chip(), key=lambda chip: rank.get(chip.name, len(rank)))


def witnesses(rule, draws):
    """Functions before and after the pass, each pair with its chip."""
    draw = random.Random(str(rule))
    own = [] if rule in RULES.for_opcode(rule.pattern.name) else [_only(rule)]
    homes = [chip for chip in chips() if not rule.unavailable(chip)]
    try:
        found = list(islice(instances_of(rule), MOST_INSTANCES))
    except UnsupportedError:
        return
    found.sort(key=lambda pair: sum(ty is not s32 for ty in pair[1].types.values()))
    for attempt in range(draws if found and homes else 0):
        # The plainest come first: 32 bits, a common chip, no flags, and nothing known.
        stage, instance = draw.choice(found[: 1 + attempt * attempt // 4])
        chip = draw.choice(homes[: 1 + attempt * attempt // 4])
        if stage is None and not is_legal(instance, chip):
            continue
        setting, kinds = Setting(), ["any"]
        if attempt > 2:
            flags = draw.choice(([{}], [{}, *flaggings(instance.sketch)]))
            unread = draw.choice((None, None, None, len(instance.sketch.steps[-1].defs) - 1))
            setting = Setting(draw.choice(flags), draw.choice([*MODES]), unread)
            kinds = draw.choices(KINDS, k=draw.choice((1, 2, 3)))
        specimen = Witness(instance, setting, draw, kinds)
        case = (
            rule,
            specimen,
            chip,
            stage,
            Options(batch=False, like_llc=attempt % 4 == 3, rules=own),
        )
        if _matches(*case) and (after := _fired(*case)):
            yield specimen.function, after, chip


def outcome(rule, draws):
    """`equal`, `unfired`, `unjudged`, or the report of a difference."""
    verdict = "unfired"
    for before, after, chip in islice(witnesses(rule, draws), MOST_CHECKS):
        report, verdict = check(before, after, chip, trials=16), "unjudged"
        if report.verdict != "unsupported":
            return "equal" if report else f"on {chip.name}, {report}"
    return verdict


def _only(rule):
    rules = SelectionRules()
    rules.by_opcode[rule.pattern.name] = [rule]
    return rules


def _matches(rule, specimen, chip, stage, options):
    function, root = specimen.function, specimen.root
    if stage is None:
        driver = Driver(function, chip, options)
        driver.instr = root
        found = driver.dispatch.find(root, driver)
        return found is not None and found[0].rule is rule
    candidate = Candidate(rule, specimen.instance.sketch.form, chip)
    return candidate.match(root, Combiner(function, chip, options, stage)) is not None


def _fired(rule, specimen, chip, stage, options):
    """A combine runs alone, as others would rewrite its pattern first."""
    if stage is None:
        for flag in "legalized", "regBankSelected":
            specimen.function.header.set(flag, True)
    after, fired, apply = specimen.function.copy(), [], Candidate.apply

    def noting(candidate, *arguments):
        fired.append(candidate.rule)
        return apply(candidate, *arguments)

    alone = Dispatch([_only(rule)], chip)
    with (
        mock.patch.object(Candidate, "apply", noting),
        mock.patch.object(passes, "_dispatch", lambda *_: alone),
    ):
        try:
            pipeline.run_pass(PASS_NAMES.get(stage, "instruction-select"), after, chip, options)
        except CompileError:
            return None
    return after if rule in fired else None


def label(rule):
    """It tells apart the rules of one family, and outlasts an edit above them."""
    return f"{rule} #{crc32(repr((rule.result, rule.needs, rule.unless)).encode()) % 0x1000:03x}"


def needs_a_written_case(rule):
    return not rule.is_term or f" {label(rule)}: unfired" in _listed()


@cache
def _listed():
    return UNFIRED.read_text()
