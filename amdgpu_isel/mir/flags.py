"""Bit flags of instructions and of register operands, in the order that llc prints them."""

from __future__ import annotations

from functools import cache

FRAME_SETUP = 1 << 0
FRAME_DESTROY = 1 << 1
NNAN = 1 << 2
NINF = 1 << 3
NSZ = 1 << 4
ARCP = 1 << 5
CONTRACT = 1 << 6
AFN = 1 << 7
REASSOC = 1 << 8
NUW = 1 << 9
NSW = 1 << 10
EXACT = 1 << 11
NOFPEXCEPT = 1 << 12
NOMERGE = 1 << 13
UNPREDICTABLE = 1 << 14
NOCONVERGENT = 1 << 15
NNEG = 1 << 16
DISJOINT = 1 << 17
NUSW = 1 << 18
SAMESIGN = 1 << 19
INBOUNDS = 1 << 20

FAST_MATH = NNAN | NINF | NSZ | ARCP | CONTRACT | AFN | REASSOC
POISON_GENERATING = NNAN | NINF | NUW | NSW | EXACT | NNEG | DISJOINT | NUSW | SAMESIGN | INBOUNDS

# Freedoms that llc's IR passes use up. An instruction of IR as given has them for its metadata.
MAY_SPLIT = "fmuladd"
MAY_ERR = "fpmath "  # and the error in ulp

INSTRUCTION_FLAGS = {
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

IMPLICIT = 1 << 0
DEF = 1 << 1
INTERNAL = 1 << 2
DEAD = 1 << 3
KILLED = 1 << 4
UNDEF = 1 << 5
EARLY_CLOBBER = 1 << 6
RENAMABLE = 1 << 7
DEBUG = 1 << 8  # a use by a debug instruction: it keeps nothing alive, and is not printed

_STATES = {
    "internal": INTERNAL,
    "dead": DEAD,
    "killed": KILLED,
    "undef": UNDEF,
    "early-clobber": EARLY_CLOBBER,
    "renamable": RENAMABLE,
}
REGISTER_FLAGS = {
    "implicit": IMPLICIT,
    "implicit-def": IMPLICIT | DEF,
    "def": DEF,
    "debug-use": DEBUG,
    **_STATES,
}
_ROLES = {0: "", IMPLICIT: "implicit ", DEF: "def ", IMPLICIT | DEF: "implicit-def "}


@cache
def instruction_prefix(flags: int) -> str:
    return "".join(f"{word} " for word, bit in INSTRUCTION_FLAGS.items() if flags & bit)


@cache
def register_prefix(flags: int) -> str:
    states = "".join(f"{word} " for word, bit in _STATES.items() if flags & bit)
    return _ROLES[flags & (IMPLICIT | DEF)] + states
