"""Opcodes: interned names, with what every pass needs to know about them."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import Final, Generic, TypeVar

from amdgpu_isel.mir.interning import interned
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.machine_rows import file_of, machine_row

COMMUTATIVE: Final = 1 << 0  # in its first two register operands
LOADS: Final = 1 << 1
STORES: Final = 1 << 2
SIDE_EFFECTS: Final = 1 << 3
MAY_RAISE: Final = 1 << 4
CONVERGENT: Final = 1 << 5
TERMINATOR: Final = 1 << 6
BARRIER: Final = 1 << 7  # control never falls through it
PHI_LIKE: Final = 1 << 8
HINT: Final = 1 << 9  # a copy that states a fact about its operand
DEBUG_INFO: Final = 1 << 10
READ_MODIFY_WRITE: Final = 1 << 11  # each lane in turn, so each may get another result
ATOMIC: Final = LOADS | STORES | READ_MODIFY_WRITE

INTRINSIC_CARRIERS: Final = {
    "G_INTRINSIC": 0,
    "G_INTRINSIC_W_SIDE_EFFECTS": SIDE_EFFECTS | LOADS | STORES,
    "G_INTRINSIC_CONVERGENT": CONVERGENT,
    "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS": CONVERGENT | SIDE_EFFECTS | LOADS | STORES,
}

_MACHINE_TRAITS: Final = {"terminator": TERMINATOR, "barrier": BARRIER, "convergent": CONVERGENT}


class Kind(Enum):
    MACHINE = auto()
    STANDARD = auto()  # target-independent, and left as it is by selection
    GENERIC = auto()
    NUMERIC = auto()  # generic; it works on numbers, element by element
    FLOATING = auto()  # numeric, and its first result is a float
    TARGET = auto()  # generic, but AMDGPU's own, and legal as it is made
    INTRINSIC = auto()


class Opcode:
    """What an instruction does. Interned, so compare with `is`.

    An intrinsic is an opcode of its own, named like `llvm.amdgcn.rcp`, and has no operand for its
    name. `text` is what MIR prints in front of the operands.

    `signature` lists the operands as `results = sources`. A digit is a register, and equal digits
    have equal types; `r` is any register, `i` an immediate, `...` any number more; the other words
    name an operand kind. Machine opcodes have theirs in the instruction table instead.
    """

    __slots__ = (
        "name",
        "kind",
        "text",
        "traits",
        "def_kinds",
        "use_kinds",
        "is_variadic",
        "is_generic",
        "is_intrinsic",
    )

    def __init__(self, kind: Kind, name: str, signature: str, traits: int, text: str = "") -> None:
        self.name = name
        self.kind = kind
        self.text = text or name
        self.traits = traits
        defs, _, uses = signature.rpartition("=")
        self.def_kinds = defs.split()
        self.use_kinds = uses.split()
        self.is_variadic = "..." in signature
        self.is_generic = kind not in (Kind.MACHINE, Kind.STANDARD)
        self.is_intrinsic = kind is Kind.INTRINSIC

    def __repr__(self) -> str:
        return self.name


_Fact = TypeVar("_Fact")


class ByOpcode(Generic[_Fact]):
    """A function of opcodes that remembers its answers. Compiled code is slow to call a `cache`."""

    def __init__(self, find: Callable[[Opcode], _Fact]) -> None:
        self._find = find
        self._found: dict[Opcode, _Fact] = {}

    def of(self, opcode: Opcode) -> _Fact:
        found = self._found.get(opcode)
        if found is None:
            found = self._found[opcode] = self._find(opcode)
        return found


OPCODES: Final[dict[str, Opcode]] = {}


def define(kind: Kind, name: str, signature: str, traits: int = 0) -> Opcode:
    return OPCODES.setdefault(name, Opcode(kind, name, signature, traits))


def opcode(name: str) -> Opcode:
    """The generic or machine opcode of that name; else a KeyError.

    A machine opcode without a row can be read and passed on, and is taken to do anything.
    """
    if name in OPCODES:
        return OPCODES[name]
    if file_of(name) is None or not re.fullmatch(r"\w{1,99}", name, re.ASCII):
        raise KeyError(name)
    flags = row["flags"] if (row := machine_row(name)) else ()
    # Machine instructions stay where they are, as they may read and write physical registers.
    traits = SIDE_EFFECTS | sum(_MACHINE_TRAITS.get(flag, 0) for flag in flags)
    return define(Kind.MACHINE, name, "...", traits)


@cache
def intrinsic(name: str) -> Opcode:
    """The opcode of an intrinsic, named in full: `intrinsic("llvm.amdgcn.rcp")`."""
    info = intrinsic_info(name)
    suffix = "_CONVERGENT" * info.is_convergent + "_W_SIDE_EFFECTS" * info.has_side_effects
    return carried_intrinsic(f"G_INTRINSIC{suffix}", name)


def amdgcn_intrinsics(*names: str) -> list[Opcode]:
    return [intrinsic(f"llvm.amdgcn.{name}") for name in names]


@interned
def carried_intrinsic(carrier: str, name: str) -> Opcode:
    """An intrinsic's opcode as MIR spells it. The name need not have a row."""
    text = f"{carrier} intrinsic(@{name})"
    return Opcode(Kind.INTRINSIC, name, "...", INTRINSIC_CARRIERS[carrier], text)


def _divergence(opcode: Opcode) -> str:
    """Whether its results are "uniform", whether it "follows" its sources, or "varies" anyway."""
    if opcode.is_intrinsic:
        return intrinsic_info(opcode.name).divergence
    if opcode.kind is Kind.MACHINE:
        return row["divergence"] if (row := machine_row(opcode.name)) else "varies"
    return "varies" if opcode.traits & READ_MODIFY_WRITE else "follows"


DIVERGENCE: Final = ByOpcode(_divergence)
