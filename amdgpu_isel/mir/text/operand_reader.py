"""Reads single operands, and keeps a function's names for registers, blocks and stack objects."""

from __future__ import annotations

import math
import re
import struct
from functools import lru_cache
from typing import Final

from amdgpu_isel import limits
from amdgpu_isel.errors import suggest
from amdgpu_isel.mir import operands
from amdgpu_isel.mir.flags import DEF, IMPLICIT, REGISTER_FLAGS
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import UNTYPED, Block, Operand, RegRef, VReg
from amdgpu_isel.mir.operands import FloatConst, FrameIndex, IntConst, Symbol
from amdgpu_isel.mir.registers import (
    BANKS,
    SGPR,
    VCC,
    Bank,
    PhysReg,
    RegClass,
    SubReg,
    phys_reg,
    reg_class,
    reg_class_names,
    subreg,
)
from amdgpu_isel.mir.types import Type, parse_type, s1


class Malformed(Exception):
    """Malformed text at `token`. The caller adds the body `line` or header `field` it is in."""

    def __init__(self, reason: str, token: str, line: int = 0) -> None:
        self.reason = reason
        self.token = token
        self.line = line
        self.field = ""


_NAME: Final = r'[-\w.$]++|"[^"]*+"'
_REGISTER: Final = re.compile(
    r"((?:[a-z-]++\s++)*+)([%$][-\w$]++|_)(?:\.(\w++))?\s*+(?::\s*+(\w++)\s*+)?"
    r"(?:\(tied-def ([0-9]{1,4})\)\s*+)?(?:\(([^()]*+)\))?",
    re.ASCII,
)
_FRAME_OR_BLOCK: Final = rf"(%(?:bb|stack|fixed-stack)\.[0-9]+)(?:\.(?:{_NAME}))?"
_TARGET_FLAGS: Final = r"(?:target-flags\(([^)]*)\)\s*)?"
_OFFSET: Final = r"(?:\s*([-+])\s*([0-9]{1,19}))?"
# Operands that only need to survive: symbols, register masks, metadata and the like.
_OPAQUE: Final = (
    rf"{_TARGET_FLAGS}(?:&(?:{_NAME})|%(?:const|jump-table|ir-block)\.(?:{_NAME})"
    rf"|(?:blockaddress|target-index)\(.*\)|<mcsymbol .*>){_OFFSET}"
    r"|(?:csr_|amdgpu_all)\w+|(?:CustomRegMask|liveout|dbg-instr-ref|lanemask|intrinsic)\(.*\)"
    r"|![0-9]+|!\w+\(.*\)|!\{.*\}|<0x[0-9a-f]+>|\.\w+"
)


@lru_cache(maxsize=4096)
def parse_annotation(constraint: str, type_text: str) -> tuple[Type, Bank | None, RegClass | None]:
    """What `%0:constraint(type_text)` says about a register. Either part may be empty."""
    try:
        ty = parse_type(type_text) if type_text else UNTYPED
    except ValueError as error:
        raise Malformed(str(error), type_text) from None
    if constraint in ("", "_"):
        return ty, None, None
    if constraint in BANKS:
        return ty, BANKS[BANKS.index(constraint)], None
    try:
        found = reg_class(constraint)
    except KeyError:
        hint = suggest(constraint, [*BANKS, *reg_class_names()])
        raise Malformed(
            f"unknown register class or bank '{constraint}'{hint}", constraint
        ) from None
    return ty, found.bank, found


def annotate(reg: VReg, constraint: str, type_text: str) -> None:
    """Add what one mention says about a register to what is known of it."""
    ty, bank, found = parse_annotation(constraint, type_text)
    if ty is not UNTYPED:
        if reg.type is not UNTYPED and reg.type is not ty:
            raise Malformed(f"{reg.text} already has the type {reg.type}", type_text)
        reg.type = ty
    if bank is not None:
        known = reg.reg_class.name if reg.reg_class else reg.bank
        if known is not None and known != constraint:
            raise Malformed(f"{reg.text} already has the class or bank {known}", constraint)
        reg.bank, reg.reg_class = bank, found
    if reg.reg_class and reg.type is s1 and reg.bank == SGPR:
        reg.bank = VCC  # a boolean that was given a scalar class is a lane mask


class OperandReader:
    """Turns the text of an operand into its value, within one function."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.registers: dict[str, VReg] = {}
        self.blocks: dict[str, Block] = {}
        self.frame_objects: dict[str, FrameIndex] = {}

    def register(self, name: str) -> VReg:
        reg = self.registers.get(name)
        if reg is None:
            if name[1:2].isdigit():
                if (
                    not re.fullmatch(r"%[0-9]{1,10}", name)
                    or int(name[1:]) > limits.REGISTER_NUMBER
                ):
                    raise Malformed(
                        f"expected a register number up to {limits.REGISTER_NUMBER}", name
                    )
                if name != (plain := f"%{int(name[1:])}"):
                    return self.register(plain)
            elif not re.fullmatch(r"%[-\w$]+", name, re.ASCII):
                raise Malformed("expected a virtual register", name)
            reg = self.registers[name] = VReg(name)
        return reg

    def operand(self, token: str) -> Operand:
        kind, _, rest = token.partition(".")
        # With a name after the dot, `%const.sub0` and `%stack.sub0` are parts of registers.
        is_numbered = rest[:1].isdigit()
        if kind == "%bb" or (is_numbered and kind in ("%stack", "%fixed-stack")):
            found = re.fullmatch(_FRAME_OR_BLOCK, token)
            value = found and (self.blocks.get(found[1]) or self.frame_objects.get(found[1]))
            if not value:
                raise Malformed(f"use of undefined block or stack object '{token}'", token)
            return value
        if not (is_numbered or (rest and kind in ("%subreg", "%ir-block"))):
            found = _REGISTER.fullmatch(token)
            if found:
                return self._register_operand(*found.groups(""))
        return constant_operand(token)

    def result(self, token: str) -> Operand:
        """An operand in front of the `=`."""
        found = _REGISTER.fullmatch(token)
        if not found:
            raise Malformed("expected a register", token)
        operand = self._register_operand(*found.groups(""))
        if type(operand) is RegRef:
            operand.flags &= ~(DEF | IMPLICIT)
        return operand

    def _register_operand(
        self, words: str, name: str, part: str, constraint: str, tie: str, type_text: str
    ) -> Operand:
        reg: VReg | PhysReg
        if name[0] == "%":
            reg = self.register(name)
            if constraint or type_text:
                annotate(reg, constraint, type_text)
        elif constraint or type_text or part:
            raise Malformed("a physical register has no class, type or subregister index", name)
        else:
            reg = physical_register(name)
        if not (words or part or tie):
            return reg
        flags = 0
        for word in words.split():
            if word not in REGISTER_FLAGS:
                raise Malformed(
                    f"unknown register flag '{word}'{suggest(word, REGISTER_FLAGS)}", word
                )
            flags |= REGISTER_FLAGS[word]
        return RegRef(reg, flags, _subregister(part) if part else None, int(tie) if tie else None)


def physical_register(text: str) -> PhysReg:
    try:
        return phys_reg("noreg" if text == "_" else text[1:] if text[:1] == "$" else "")
    except KeyError:
        raise Malformed(f"unknown register name '{text}'", text) from None


def _subregister(name: str) -> SubReg:
    try:
        return subreg(name)
    except KeyError:
        raise Malformed(f"unknown subregister index '{name}'", name) from None


@lru_cache(maxsize=1 << 14)
def constant_operand(token: str) -> Operand:
    """An operand that means the same in every function."""
    if found := re.fullmatch(
        r"i([0-9]{1,9})\s+(-?[0-9]{1,4000}|true|false|u0x[0-9a-fA-F]+)", token
    ):
        bits, digits = int(found[1]), {"true": "1", "false": "0"}.get(found[2], found[2])
        if not 0 < bits <= limits.TYPE_BITS:
            raise Malformed(f"an integer has 1 to {limits.TYPE_BITS} bits", token)
        return IntConst(bits, int(digits[1:], 16) if digits[0] == "u" else int(digits))
    if found := re.fullmatch(r"(-?[0-9]{1,40})(?:\s*/\*(.*)\*/)?", token):
        if not -(1 << 63) <= int(found[1]) < 1 << 64:
            raise Malformed("integer literal is too large to be an immediate operand", token)
        value = operands.to_signed(int(found[1]), 64)
        return operands.CommentedImmediate(value, found[2].strip()) if found[2] else value
    if token.startswith("%subreg."):
        return _subregister(token.removeprefix("%subreg."))
    kind, _, digits = " ".join(token.split()).partition(" ")
    if kind in operands.FLOAT_BITS:
        return _float_constant(kind, digits)
    if found := re.fullmatch(r"(int|float)pred\s*\(\s*(\w+)\s*\)", token):
        lookup = operands.int_predicate if found[1] == "int" else operands.float_predicate
        try:
            return lookup(found[2])
        except KeyError:
            raise Malformed(f"unknown {found[1]} predicate '{found[2]}'", token) from None
    if found := re.fullmatch(rf"{_TARGET_FLAGS}@({_NAME}){_OFFSET}", token):
        return operands.Global(
            found[2], int(found[3] + found[4]) if found[3] else 0, found[1] or ""
        )
    if found := re.fullmatch(r"shufflemask\s*\(((?:\s*(?:[0-9]{1,9}|undef)\s*(?:,|\)$))+)", token):
        elements = found[1][:-1].replace("undef", "-1").split(",")
        return operands.ShuffleMask(tuple(map(int, elements)))
    if re.fullmatch(_OPAQUE, token):
        return Symbol(token)
    raise Malformed("expected a machine operand", token)


def _float_constant(kind: str, digits: str) -> FloatConst:
    bits = operands.FLOAT_BITS[kind]
    letter = operands.HEX_FLOAT_LETTERS.get(kind)
    if letter and re.fullmatch(rf"0x{letter}[0-9a-fA-F]{{1,{bits // 4}}}", digits):
        return FloatConst(kind, int(digits[3:], 16))
    if re.fullmatch(r"0x[0-9a-fA-F]{1,16}", digits):
        pattern = int(digits, 16)
    elif re.fullmatch(r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?", digits):
        pattern = int.from_bytes(struct.pack(">d", float(digits)))
    else:
        raise Malformed("expected a floating-point literal such as 1.0", digits or kind)
    # Narrower kinds are written as the double of the same value.
    double = FloatConst("double", pattern)
    if kind == "double":
        return double
    if kind == "float" and math.isnan(double.value):
        return FloatConst(kind, pattern >> 63 << 31 | 0x7F800000 | pattern >> 29 & 0x7FFFFF)
    if bits <= 32:
        narrow = FloatConst.of(16 if kind == "half" else 32, double.value)
        narrow = FloatConst(kind, narrow.pattern >> 16) if kind == "bfloat" else narrow
        if narrow.value == double.value or math.isnan(double.value):
            return narrow
    raise Malformed(f"the constant is not exactly a {kind}", digits)
