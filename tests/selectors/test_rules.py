"""Every selection rule must be reachable. A golden test reaches each that has no generated case."""

from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from amdgpu_isel import subtarget
from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.match import G, one_use, variables
from amdgpu_isel.match.patterns import Bind, Extract, Op
from amdgpu_isel.mir import types
from amdgpu_isel.mir.registers import BANKS, VGPR
from amdgpu_isel.selectors.driver import Driver
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules import RULES
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.targets import builtin_catalog
from support import golden
from support.witnesses import needs_a_written_case

SCALARS = [types.scalar(bits) for bits in (1, 8, 16, 24, 32, 48, 64, 96, 128, 256)]
ELEMENTS = [types.s16, types.s32, types.s64, types.p1, types.p3]
VECTORS = [types.vector(lanes, element) for lanes in (2, 3, 4, 8, 16, 32) for element in ELEMENTS]
VALUES = [
    (ty, bank) for ty in [*SCALARS, *map(types.pointer, range(10)), *VECTORS] for bank in BANKS
]
TARGETS = [
    subtarget(name, features)
    for name in builtin_catalog().names()
    for features in (
        "",
        "+wavefrontsize64",
        "-real-true16",
        "+real-true16",
        "+enable-flat-scratch",
        "-flat-for-global",
    )
]


def place(rule):
    return f"{Path(rule.file).name}:{rule.line}"


def test_a_golden_input_fires_every_other_rule(monkeypatch):
    fired = set()
    select = Driver.select

    def recording(driver, instr):
        rule, outcome = select(driver, instr)
        fired.add(place(rule))
        return rule, outcome

    monkeypatch.setattr(Driver, "select", recording)
    for path in golden.INPUTS:
        if path.parent.name == "instruction-select":
            golden.expected_text(path)
    assert not " ".join(
        sorted({place(rule) for rule in RULES if needs_a_written_case(rule)} - fired)
    )


@cache
def admitted(constraint):
    return frozenset(value for value in VALUES if not constraint or constraint.admits(*value))


def covers(general, special, seen):
    """Whether `general` matches whatever `special` does. Where that is not plain, no."""
    if type(general) is Bind:
        is_new = seen.setdefault(general.name, repr(special)) == repr(special)
        inner = getattr(special, "constraint", None)
        return is_new and admitted(inner) <= admitted(general.constraint)
    if (
        type(general) is Extract
        and type(special) is Extract
        and general.extractor is special.extractor
    ):
        return covers(general.inner, special.inner, seen)
    if type(general) is Op and type(special) is Op and general.name == special.name:
        if not admitted(special.constraint) <= admitted(general.constraint):
            return False
        pairs = zip(general.children, special.children, strict=False)
        return general.operands is None or (
            len(general.children) == len(special.children) and all(covers(*p, seen) for p in pairs)
        )
    return repr(general) == repr(special) and type(general) not in (Op, Extract)


@cache
def asks(rule):
    return set(map(str, rule.guards()))


def goes_first(earlier, rule, target):
    if earlier.unavailable(target):
        return False
    costs = earlier.result.cost(target), rule.result.cost(target)
    return earlier.priority() > rule.priority() or None in costs or costs[0] <= costs[1]


def shadowed(rules):
    """The rules that, wherever they are available, come after one that takes all they match."""
    by_opcode = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: -rule.priority()):
        by_opcode[rule.pattern.name].append(rule)
    found = []
    for ranked in by_opcode.values():
        for position, rule in enumerate(ranked):
            rivals = [
                earlier
                for earlier in ranked[:position]
                if asks(earlier) <= asks(rule) and covers(earlier.pattern, rule.pattern, {})
            ]
            homes = (target for target in TARGETS if not rule.unavailable(target))
            if rivals and all(any(goes_first(r, rule, home) for r in rivals) for home in homes):
                found.append(f"{place(rule)} {rule}, by {place(rivals[0])}")
    return found


def test_an_opcode_is_always_the_same_pattern():
    assert G.SHL is G.SHL


def test_no_rule_is_shadowed():
    assert shadowed(RULES) == []


def test_a_shadowed_rule_would_be_noticed():
    a, b, c = variables("a b c")
    rules = SelectionRules()
    rules.rule(G.ADD[VGPR](a, b), M.V_ADD_U32_e64(a, b), bonus=10)
    rules.rule(G.ADD[types.s32, VGPR](one_use(G.SHL(a, b)), c), M.V_LSHL_ADD_U32_e64(a, b, c))
    rules.rule(G.ADD[types.s32](a, b), M.S_ADD_I32(a, b))
    (finding,) = shadowed(rules)
    assert "V_LSHL_ADD_U32" in finding


def test_every_module_with_rules_is_in_its_library():
    for library in RULES, COMBINES:
        names = [module.name for module in iter_modules([library.folder])]
        with_rules = [n for n in names if hasattr(import_module(f"{library.package}.{n}"), "rules")]
        assert sorted(library.families) == with_rules
