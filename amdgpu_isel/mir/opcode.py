"""Opcodes: interned names, with what every pass needs to know about them."""

from __future__ import annotations

import re
from functools import cache

from amdgpu_isel.mir.machine_rows import file_of, machine_row

COMMUTATIVE = 1 << 0  # in its first two register operands
LOADS = 1 << 1
STORES = 1 << 2
SIDE_EFFECTS = 1 << 3
MAY_RAISE = 1 << 4
CONVERGENT = 1 << 5
TERMINATOR = 1 << 6
BARRIER = 1 << 7  # control never falls through it
PHI_LIKE = 1 << 8
HINT = 1 << 9  # a copy that states a fact about its operand
DEBUG_INFO = 1 << 10
ATOMIC = LOADS | STORES

INTRINSIC_CARRIERS = {
    "G_INTRINSIC": 0,
    "G_INTRINSIC_W_SIDE_EFFECTS": SIDE_EFFECTS | LOADS | STORES,
    "G_INTRINSIC_CONVERGENT": CONVERGENT,
    "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS": CONVERGENT | SIDE_EFFECTS | LOADS | STORES,
}

_MACHINE_TRAITS = {"terminator": TERMINATOR, "barrier": BARRIER, "convergent": CONVERGENT}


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
        "text",
        "traits",
        "def_kinds",
        "use_kinds",
        "is_variadic",
        "is_generic",
        "is_intrinsic",
    )

    def __init__(self, name: str, signature: str, traits: int, text: str = "") -> None:
        self.name = name
        self.text = text or name
        self.traits = traits
        defs, _, uses = signature.rpartition("=")
        self.def_kinds = defs.split()
        self.use_kinds = uses.split()
        self.is_variadic = "..." in signature
        self.is_generic = self.text.startswith("G_")
        self.is_intrinsic = bool(text)

    def __repr__(self) -> str:
        return self.name


OPCODES: dict[str, Opcode] = {}


def define(name: str, signature: str, traits: int = 0) -> Opcode:
    OPCODES[name] = made = Opcode(name, signature, traits)
    return made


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
    return define(name, "...", traits)


def intrinsic(name: str, *, side_effects: bool = False, convergent: bool = False) -> Opcode:
    """The opcode of an intrinsic, named in full: `intrinsic("llvm.amdgcn.rcp")`."""
    carrier = "G_INTRINSIC" + "_CONVERGENT" * convergent + "_W_SIDE_EFFECTS" * side_effects
    return carried_intrinsic(carrier, name)


@cache
def carried_intrinsic(carrier: str, name: str) -> Opcode:
    return Opcode(name, "...", INTRINSIC_CARRIERS[carrier], f"{carrier} intrinsic(@{name})")
