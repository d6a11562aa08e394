"""Operands, implicit registers, costs and effects of the target's instructions, from their rows."""

from __future__ import annotations

from functools import cache

from amdgpu_isel.mir.machine_rows import Row, index, machine_row, opcodes_in
from amdgpu_isel.mir.registers import RegClass, phys_reg, reg_class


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
        kind: Row,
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
        self.optional = name in index()["optional"]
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
        "cost",
        "needs",
        "unless",
        "variadic",
        "may_load",
        "may_store",
        "has_side_effects",
        "may_raise_fp_exception",
        "is_terminator",
        "is_call",
        "is_convergent",
        "is_vop3",
        "is_expanded",
        "has_narrow_bus",
    )

    def __init__(
        self, name: str, defs: tuple[OperandInfo, ...], uses: tuple[OperandInfo, ...], entry: Row
    ) -> None:
        self.name = name
        self.defs = defs
        self.uses = uses
        self.implicit_defs = tuple(map(phys_reg, entry.get("writes", "").split()))
        self.implicit_uses = tuple(map(phys_reg, entry.get("reads", "").split()))
        self.unit: str = entry["unit"]
        self.cost: int = entry["cost"]  # issue cycles: 1 at full rate
        self.needs: tuple[str, ...] = entry["needs"]
        self.unless: tuple[str, ...] = entry["unless"]
        flags = entry["flags"]
        self.variadic = "variadic" in flags
        self.may_load = "load" in flags
        self.may_store = "store" in flags
        self.has_side_effects = "side_effects" in flags
        self.may_raise_fp_exception = "fp_exception" in flags
        self.is_terminator = "terminator" in flags
        self.is_call = "call" in flags
        self.is_convergent = "convergent" in flags
        # Packed and mixed-precision opcodes have no `_e64`, but only VOP3 has room for modifiers.
        self.is_vop3 = "vop3" in flags or any(use.name == "src0_modifiers" for use in uses)
        self.is_expanded = "expands" in flags
        self.has_narrow_bus = "narrow_bus" in flags  # it reads one scalar value on every chip

    def __repr__(self) -> str:
        return f"<{self.name} {list(self.defs)} = {list(self.uses)}>"


@cache
def instruction_info(name: str, wave_size: int, aligned_vgprs: bool) -> InstrInfo | None:
    """The description of a target opcode, or None if the table has no such opcode."""
    entry = machine_row(name)
    if entry is None:
        return None
    is_wave32 = wave_size == 32
    modes = {
        "aligned32": aligned_vgprs and is_wave32,
        "aligned": aligned_vgprs,
        "wave32": is_wave32,
        "class": True,
    }
    def_words, _, use_words = entry["operands"].rpartition("=")
    def_count = len(def_words.split())
    kind_names = dict(entry["kinds"])
    operands: list[OperandInfo] = []
    for word in (def_words + use_words).split():
        word, _, tied_def = word.partition("@")
        operand, _, own_kind = word.partition(":")
        kind_name = own_kind or kind_names.get(operand) or kind_names.get(tied_def, "imm")
        kind_names[operand] = kind_name
        kind = _kind(kind_name, entry["suffix"])
        class_name = next(
            (kind[key] for key, holds in modes.items() if holds and key in kind), None
        )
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
    files = set(index()["files"].values())
    return sorted(name for file in files for name in opcodes_in(file))


def _kind(name: str, suffix: str) -> Row:
    """The kind `name`, or the one that replaces it in a form such as `_t16_e64`."""
    kinds: dict[str, Row] = index()["kinds"]
    for key, replacement in kinds[name].items():
        if key.startswith("_") and key in suffix:
            return kinds[replacement]
    return kinds[name]
