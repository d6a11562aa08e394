"""From an instruction to the best rule that matches it, or to the reasons why none does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

from amdgpu_isel.match.patterns import Exactly, Op, Pattern, signature
from amdgpu_isel.match.rules import LACK, Rule, Rules
from amdgpu_isel.match.terms import Bindings, Context, Evaluator, Term
from amdgpu_isel.mir.generic import G_STORE
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import Predicate
from amdgpu_isel.mir.registers import Bank
from amdgpu_isel.mir.types import Type
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.targets import Subtarget

# How far a rule got: the stage that stopped it, its progress there, and whether the chip has it.
Reach: TypeAlias = tuple[int, int, bool]
# What is sifted of an operand: the opcode that makes a register, or a predicate itself.
_Kind: TypeAlias = Opcode | Predicate | None
_SIGNATURE, _OPERANDS, _GUARDS, _FEATURES = range(4)
_SIFTED_OPERANDS: Final = 3


class Candidate:
    """One commuted form of a rule, for one subtarget. Each step is made ready when first taken."""

    __slots__ = ("rule", "form", "_subtarget", "_ready", "_guards", "_build")

    def __init__(self, rule: Rule, form: Op, subtarget: Subtarget) -> None:
        self.rule = rule
        self.form = form
        self._subtarget = subtarget
        self._ready: Op | None = None
        self._guards: list[Term] | None = None
        self._build: Evaluator | None = None

    def match(self, instr: Instr, context: Context) -> Bindings | None:
        bindings: Bindings = {}
        if self.form.operands is not None:
            if self._ready is None:
                self._ready = self.form.readied(set())
            if not self._ready.match_operands(instr, bindings, context):
                return None
        if self._guards is None:
            self._guards = self.rule.guards()
        for guard in self._guards:
            if not guard.evaluate(context, instr, bindings):
                return None
        return bindings

    def apply(self, context: Context, instr: Instr, bindings: Bindings) -> object:
        if self._build is None:
            self._build = self.rule.result.prepare(self._subtarget)
        return self._build(context, instr, bindings)


class _Sieve:
    """Which candidates may match, as a mask, by what one of the operands is."""

    __slots__ = ("place", "_ranked", "_masks")

    def __init__(self, place: int, ranked: list[Candidate]) -> None:
        self.place = place
        self._ranked = ranked
        self._masks: dict[_Kind, int] = {}

    def passing(self, kind: _Kind) -> int:
        mask = self._masks.get(kind)
        if mask is None:
            mask = 0
            for bit, candidate in enumerate(self._ranked):
                operands = candidate.form.children
                if self.place >= len(operands) or _may_match(operands[self.place], kind):
                    mask |= 1 << bit
            self._masks[kind] = mask
        return mask


def _kind_of(operand: Operand) -> _Kind:
    if type(operand) is VReg:
        return None if operand.definition is None else operand.definition.opcode
    return operand if type(operand) is Predicate else None


def _may_match(pattern: Pattern, kind: _Kind) -> bool:
    if not isinstance(kind, Predicate):
        return pattern.may_match(kind)
    return pattern.value == kind if type(pattern) is Exactly else pattern.may_match(None)


class _Choices:
    """The candidates for some instructions, best first.

    Most patterns ask for a constant or for some opcode behind an operand, and fail on it. So they
    are sifted by the opcodes that make the first operands.
    """

    __slots__ = ("_ranked", "_sieves", "_by_mask")

    def __init__(self, ranked: list[Candidate]) -> None:
        self._ranked = ranked
        everyone = (1 << len(ranked)) - 1
        sieves = [_Sieve(place, ranked) for place in range(_SIFTED_OPERANDS)]
        # A store makes no register, so it passes only the patterns that take any.
        self._sieves = [sieve for sieve in sieves if sieve.passing(G_STORE) != everyone]
        self._by_mask: dict[int, list[Candidate]] = {}

    def sifted(self, uses: list[Operand]) -> list[Candidate]:
        if not self._sieves:
            return self._ranked
        mask = -1
        for sieve in self._sieves:
            mask &= sieve.passing(_kind_of(uses[sieve.place]) if sieve.place < len(uses) else None)
        found = self._by_mask.get(mask)
        if found is None:
            found = [each for bit, each in enumerate(self._ranked) if mask >> bit & 1]
            self._by_mask[mask] = found
        return found


class _Menu:
    """The rules for one opcode. Types and banks that admit the same ones share their choices."""

    __slots__ = ("rules", "_rank", "_is_open", "_by_signature", "_by_rules")

    def __init__(self, rules: list[Rule], rank: Callable[[list[Rule]], list[Candidate]]) -> None:
        self.rules = rules
        self._rank = rank
        self._is_open = all(rule.pattern.constraint is None for rule in rules)
        self._by_signature: dict[Type | None, dict[Bank | None, _Choices]] = {}
        self._by_rules: dict[tuple[Rule, ...], _Choices] = {}

    def choices(self, instr: Instr) -> _Choices:
        ty, bank = (None, None) if self._is_open else signature(instr)
        by_bank = self._by_signature.get(ty)
        if by_bank is None:
            by_bank = self._by_signature[ty] = {}
        found = by_bank.get(bank)
        if found is None:
            found = by_bank[bank] = self._admitting(ty, bank)
        return found

    def _admitting(self, ty: Type | None, bank: Bank | None) -> _Choices:
        rules = [rule for rule in self.rules if rule.pattern.admits(ty, bank)]
        key = tuple(rules)
        if key not in self._by_rules:
            self._by_rules[key] = _Choices(self._rank(rules))
        return self._by_rules[key]


@mypyc_attr(allow_interpreted_subclasses=True)
class Dispatch:
    """One subtarget's rules, best first, by opcode, type, bank and the opcodes behind operands.

    Where rules of equal priority tie, the earlier of `sources` wins. With `by_cost`, a source's
    rule goes in front of those of its equals that cost more.
    """

    def __init__(
        self,
        sources: Sequence[Rules],
        subtarget: Subtarget,
        is_enabled: Callable[[Rule], bool] = bool,
        *,
        by_cost: bool = False,
    ) -> None:
        self._by_cost = by_cost
        self._source_of: dict[Rule, Rules] = {}
        self.sources = sources
        self.subtarget = subtarget
        self._is_enabled = is_enabled
        self._menus: dict[Opcode, _Menu] = {}
        self._forms: dict[Rule, list[Candidate]] = {}

    def find(self, instr: Instr, context: Context) -> tuple[Candidate, Bindings] | None:
        """The best rule that matches, with the values of its variables."""
        menu = self._menu(instr.opcode)
        if menu.rules:
            for candidate in menu.choices(instr).sifted(instr.uses):
                bindings = candidate.match(instr, context)
                if bindings is not None:
                    return candidate, bindings
        return None

    def rules_for(self, opcode: Opcode) -> list[Rule]:
        return self._menu(opcode).rules

    def _menu(self, opcode: Opcode) -> _Menu:
        menu = self._menus.get(opcode)
        if menu is None:
            declared = {
                rule: rules for rules in self.sources for rule in rules.for_opcode(opcode.name)
            }
            self._source_of |= declared
            menu = self._menus[opcode] = _Menu([*filter(self._is_enabled, declared)], self._rank)
        return menu

    def _rank(self, rules: list[Rule]) -> list[Candidate]:
        ranks: dict[Candidate, tuple[int, bool]] = {}
        for rule in rules:
            # As in llc, patterns of one size are all tried as written before any commuted.
            for position, form in enumerate(self._forms_of(rule)):
                ranks[form] = -rule.priority(), position > 0
        ranked = sorted(ranks, key=ranks.__getitem__)
        return self._cheapest_first(ranked) if self._by_cost else ranked

    def _cheapest_first(self, ranked: list[Candidate]) -> list[Candidate]:
        """Those of unknown cost keep their places."""
        equals: dict[tuple[int, Rules], list[tuple[int, int]]] = {}
        for place, candidate in enumerate(ranked):
            rule = candidate.rule
            if (cost := rule.result.cost(self.subtarget)) is not None:
                equals.setdefault((rule.priority(), self._source_of[rule]), []).append(
                    (cost, place)
                )
        ordered = ranked.copy()
        for members in equals.values():
            for (_, place), (_, taken_from) in zip(members, sorted(members), strict=True):
                ordered[place] = ranked[taken_from]
        return ordered

    def _forms_of(self, rule: Rule) -> list[Candidate]:
        if rule not in self._forms:
            forms = [] if rule.unavailable(self.subtarget) else rule.pattern.variants()
            self._forms[rule] = [Candidate(rule, form, self.subtarget) for form in forms]
        return self._forms[rule]

    def nearest(self, instr: Instr, context: Context, count: int = 3) -> list[tuple[Rule, str]]:
        """The rules that came closest to matching, each with what stopped it."""
        misses = [
            (obstacle(rule, instr, context, self.subtarget), rule)
            for rule in self.rules_for(instr.opcode)
        ]
        misses.sort(key=lambda miss: (miss[0][0], -miss[1].priority()), reverse=True)
        nearest: dict[tuple[str, str, int], tuple[Rule, str]] = {}
        for (_, reason), rule in misses:  # a rule declared for several patterns counts once
            if len(nearest) < count:
                nearest.setdefault((rule.name, rule.file, rule.line), (rule, reason))
        return list(nearest.values())


def obstacle(rule: Rule, instr: Instr, context: Context, subtarget: Subtarget) -> tuple[Reach, str]:
    """How far matching gets (more is nearer), and what stops it, if anything."""
    missing = rule.unavailable(subtarget)
    return max(_obstacle(rule, form, instr, context, missing) for form in rule.pattern.variants())


def _obstacle(
    rule: Rule, form: Op, instr: Instr, context: Context, missing: str | None
) -> tuple[Reach, str]:
    bindings: Bindings = {}
    if mismatch := form.readied(set()).instruction_mismatch(instr, bindings, context):
        ty, bank = signature(instr)
        if form.constraint is None or form.constraint.admits(ty, bank):
            return (_OPERANDS, 0, not missing), mismatch
        return (_SIGNATURE, form.constraint.admits_type(ty), not missing), mismatch
    for passed, guard in enumerate(rule.guards()):
        if not guard.evaluate(context, instr, bindings):
            if lack := bindings.get(LACK):
                return (_FEATURES, 0, False), missing or lack
            return (_GUARDS, passed, not missing), f"{guard} does not hold"
    return (_FEATURES, 0, not missing), missing or ""
