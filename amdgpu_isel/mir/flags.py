"""Bit flags of instructions and of register operands, in the order that llc prints them."""

from __future__ import annotations

from functools import cache
from typing import Final

FRAME_SETUP: Final = 1 << 0
FRAME_DESTROY: Final = 1 << 1
NNAN: Final = 1 << 2
NINF: Final = 1 << 3
NSZ: Final = 1 << 4
ARCP: Final = 1 << 5
CONTRACT: Final = 1 << 6
AFN: Final = 1 << 7
REASSOC: Final = 1 << 8
NUW: Final = 1 << 9
NSW: Final = 1 << 10
EXACT: Final = 1 << 11
NOFPEXCEPT: Final = 1 << 12
NOMERGE: Final = 1 << 13
UNPREDICTABLE: Final = 1 << 14
NOCONVERGENT: Final = 1 << 15
NNEG: Final = 1 << 16
DISJOINT: Final = 1 << 17
NUSW: Final = 1 << 18
SAMESIGN: Final = 1 << 19
INBOUNDS: Final = 1 << 20

FAST_MATH: Final = NNAN | NINF | NSZ | ARCP | CONTRACT | AFN | REASSOC
POISON_GENERATING: Final = (
    NNAN | NINF | NUW | NSW | EXACT | NNEG | DISJOINT | NUSW | SAMESIGN | INBOUNDS
)

# Freedoms that llc's IR passes use up. An instruction of IR as given has them for its metadata.
MAY_SPLIT: Final = "fmuladd"
MAY_ERR: Final = "fpmath "  # and the error in ulp

INSTRUCTION_FLAGS: Final = {
    "frame-setup": FRAME_SETUP,
    "frame-destroy": FRAME_DESTROY,
    "nnan": NNAN,
    "ninf": NINF,
    "nsz": NSZ,
    "arcp": ARCP,
    "contract": CONTRACT,
    "afn": AFN,
    "reassoc": REASSOC,
    "nuw": NUW,
    "nsw": NSW,
    "exact": EXACT,
    "nofpexcept": NOFPEXCEPT,
    "nomerge": NOMERGE,
    "unpredictable": UNPREDICTABLE,
    "noconvergent": NOCONVERGENT,
    "nneg": NNEG,
    "disjoint": DISJOINT,
    "nusw": NUSW,
    "samesign": SAMESIGN,
    "inbounds": INBOUNDS,
}

IMPLICIT: Final = 1 << 0
DEF: Final = 1 << 1
INTERNAL: Final = 1 << 2
DEAD: Final = 1 << 3
KILLED: Final = 1 << 4
UNDEF: Final = 1 << 5
EARLY_CLOBBER: Final = 1 << 6
RENAMABLE: Final = 1 << 7
DEBUG: Final = 1 << 8  # a use by a debug instruction: it keeps nothing alive, and is not printed

_STATES: Final = {
    "internal": INTERNAL,
    "dead": DEAD,
    "killed": KILLED,
    "undef": UNDEF,
    "early-clobber": EARLY_CLOBBER,
    "renamable": RENAMABLE,
}
REGISTER_FLAGS: Final = {
    "implicit": IMPLICIT,
    "implicit-def": IMPLICIT | DEF,
    "def": DEF,
    "debug-use": DEBUG,
    **_STATES,
}
_ROLES: Final = {0: "", IMPLICIT: "implicit ", DEF: "def ", IMPLICIT | DEF: "implicit-def "}


@cache
def instruction_prefix(flags: int) -> str:
    return "".join(f"{word} " for word, bit in INSTRUCTION_FLAGS.items() if flags & bit)


@cache
def register_prefix(flags: int) -> str:
    states = "".join(f"{word} " for word, bit in _STATES.items() if flags & bit)
    return _ROLES[flags & (IMPLICIT | DEF)] + states
