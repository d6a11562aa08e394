"""Operands, implicit registers and effects of the target's instructions.

The facts are in `data/instructions/`, whose `index.yaml` explains the notation. A file is read
when one of its opcodes is first asked for, and only that opcode's description is built.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from amdgpu_isel import tables
from amdgpu_isel.mir.registers import RegClass, phys_reg, reg_class

_Entry = dict[str, Any]


class OperandInfo:
    """What one explicit operand of an instruction takes."""

    __slots__ = (
        "name",
        "reg_class",
        "accepts_register",
        "accepts_immediate",
        "inline_only",
        "value_type",
        "optional",
        "tied_to",
        "early_clobber",
    )

    def __init__(
        self,
        name: str,
        kind: _Entry,
        register_class: RegClass | None,
        tied_to: int | None,
        early_clobber: bool,
    ) -> None:
        self.name = name
        self.reg_class = register_class
        self.value_type: str | None = kind.get("type")
        self.accepts_register = register_class is not None or "register" in kind
        self.accepts_immediate = self.value_type is not None or "immediate" in kind
        self.inline_only = "inline_only" in kind
        self.optional = name in _index()["optional"]
        self.tied_to = tied_to
        self.early_clobber = early_clobber

    def __repr__(self) -> str:
        return f"{self.name}:{self.reg_class}" if self.reg_class else self.name


class InstrInfo:
    """One opcode, with its register classes resolved for a wave size and VGPR alignment."""

    __slots__ = (
        "name",
        "defs",
        "uses",
        "implicit_defs",
        "implicit_uses",
        "unit",
        "variadic",
        "may_load",
        "may_store",
        "has_side_effects",
        "may_raise_fp_exception",
        "is_terminator",
        "is_call",
        "has_narrow_bus",
    )

    def __init__(
        self, name: str, defs: tuple[OperandInfo, ...], uses: tuple[OperandInfo, ...], entry: _Entry
    ) -> None:
        self.name = name
        self.defs = defs
        self.uses = uses
        self.implicit_defs = tuple(map(phys_reg, entry.get("writes", "").split()))
        self.implicit_uses = tuple(map(phys_reg, entry.get("reads", "").split()))
        self.unit: str = entry["unit"]
        flags = entry.get("flags", "").split()
        self.variadic = "variadic" in flags
        self.may_load = "load" in flags
        self.may_store = "store" in flags
        self.has_side_effects = "side_effects" in flags
        self.may_raise_fp_exception = "fp_exception" in flags
        self.is_terminator = "terminator" in flags
        self.is_call = "call" in flags
        self.has_narrow_bus = "narrow_bus" in flags  # it reads one scalar value on every chip

    def __repr__(self) -> str:
        return f"<{self.name} {list(self.defs)} = {list(self.uses)}>"


@cache
def instruction_info(name: str, wave_size: int, aligned_vgprs: bool) -> InstrInfo | None:
    """The description of a target opcode, or None if the table has no such opcode."""
    found = _find(name)
    if found is None:
        return None
    entry, suffix = found
    mode = "aligned" if aligned_vgprs else "wave32" if wave_size == 32 else "class"
    def_words, _, use_words = entry["operands"].rpartition("=")
    def_count = len(def_words.split())
    kind_names = dict(entry["kinds"])
    operands: list[OperandInfo] = []
    for word in (def_words + use_words).split():
        word, _, tied_def = word.partition("@")
        operand, _, own_kind = word.partition(":")
        kind_name = own_kind or kind_names.get(operand) or kind_names.get(tied_def, "imm")
        kind_names[operand] = kind_name
        kind = _kind(kind_name, suffix)
        class_name = kind.get(mode, kind.get("class"))
        operands.append(
            OperandInfo(
                operand,
                kind,
                reg_class(class_name) if class_name else None,
                [known.name for known in operands].index(tied_def) if tied_def else None,
                operand in entry.get("early_clobber", "").split(),
            )
        )
    return InstrInfo(name, tuple(operands[:def_count]), tuple(operands[def_count:]), entry)


def instruction_names() -> list[str]:
    """Every opcode in the table."""
    return sorted(
        stem + suffix
        for file in set(_index()["files"].values())
        for stem, (_, profile, _) in _stems(file).items()
        for suffix in _forms(profile)
    )


@cache
def _index() -> _Entry:
    index: _Entry = tables.load("instructions/index.yaml")
    return index


def _kind(name: str, suffix: str) -> _Entry:
    """The kind `name`, or the one that replaces it in a form such as `_t16_e64`."""
    kinds: dict[str, _Entry] = _index()["kinds"]
    for key, replacement in kinds[name].items():
        if key.startswith("_") and key in suffix:
            return kinds[replacement]
    return kinds[name]


def _find(name: str) -> tuple[_Entry, str] | None:
    """All that the table says about an opcode, merged into one entry, and its form's suffix."""
    file = next(file for prefix, file in _index()["files"].items() if name.startswith(prefix))
    stems = _stems(file)
    stem = name
    while stem:
        if stem in stems:
            defaults, profile, family = stems[stem]
            suffix = name[len(stem) :]
            form = _forms(profile).get(suffix)
            if form is not None:
                kinds = profile.get("kinds", {})
                if "by_family" in profile:
                    names = profile["by_family"].split()
                    kinds = kinds | dict(zip(names, family["kinds"].split(), strict=True))
                return {**defaults, **profile, **family, **form, "kinds": kinds}, suffix
        stem = stem.rpartition("_")[0]
    return None


@cache
def _stems(file: str) -> dict[str, tuple[_Entry, _Entry, _Entry]]:
    """For each opcode of a file, less its suffix: the file's defaults, its profile and family."""
    table = tables.load(f"instructions/{file}.yaml")
    stems: dict[str, tuple[_Entry, _Entry, _Entry]] = {}
    for profile in table["profiles"].values():
        for family in profile.get("families", (profile,)):
            layers = table["defaults"], profile, family
            stems.update(dict.fromkeys(_expand(family["opcodes"]), layers))
    return stems


def _forms(profile: _Entry) -> dict[str, _Entry]:
    """A profile's forms by suffix. They are expanded on first use and kept in the profile."""
    if "forms_by_suffix" not in profile:
        profile["forms_by_suffix"] = {
            suffix: {"operands": form} if isinstance(form, str) else form
            for patterns, form in profile.get("forms", {"": {}}).items()
            for suffix in _expand(patterns) or [""]
        }
    forms: dict[str, _Entry] = profile["forms_by_suffix"]
    return forms


def _expand(patterns: str) -> list[str]:
    """Shell-style brace expansion, without nesting: `A_{B,C} D` gives A_B, A_C and D."""
    expanded = []
    for pattern in patterns.split():
        head, *groups = pattern.split("{")
        names = [head]
        for group in groups:
            choices, _, tail = group.partition("}")
            names = [name + choice + tail for name in names for choice in choices.split(",")]
        expanded += names
    return expanded
