"""Reads the operands of instructions: local values by name, and constants of every kind."""

from __future__ import annotations

import re
import struct
from typing import Final

from amdgpu_isel import limits
from amdgpu_isel.ir import types
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.tokens import CONSTANT_OPERATIONS, Malformed, Tokens
from amdgpu_isel.ir.types import IRType
from amdgpu_isel.ir.values import (
    Address,
    Composite,
    InlineAssembly,
    Instruction,
    Metadata,
    Number,
    Undefined,
    Value,
    Zero,
)

_CLOSERS: Final = {"<": ">", "[": "]", "{": "}"}
_TRUTH: Final = {"true": -1, "false": 0}
_DIGITS_AT_ONCE: Final = 4000  # Python refuses to convert many more


class OperandReader(Tokens):
    """A local value that is used above its definition is made at once, and filled in there."""

    def __init__(self, module: IRModule) -> None:
        super().__init__(module.named_type)
        self.locals: dict[str, Value] = {}
        self._constants: dict[tuple[str, str], Value] = {}

    def typed_value(self, depth: int = 0) -> Value:
        return self.value(self.type(), depth)

    def value(self, ty: IRType, depth: int = 0) -> Value:
        token = self.take()
        if token[0] == "%":
            found = self.locals.get(token)
            if found is None:
                found = self.locals[token] = Instruction(ty, token)
            found.uses += 1
            return found
        found = self._constants.get((ty.text, token))
        if found is None:
            if depth > limits.IR_NESTING:
                reason = f"the constant is nested past the limit of {limits.IR_NESTING}"
                raise Malformed(reason, token)
            made = self._constant(ty, token, depth + 1)
            found = self._constants.setdefault((ty.text, made.text), made)
        return found

    def metadata(self) -> Value:
        """A node or a string, or a value that is wrapped as metadata."""
        if self.token[:1] != "!":
            value = self.typed_value()
            value.uses -= value.text[0] == "%"
            return value
        text = self.take()
        if text == "!":
            self.expect("{")
            self.expect("}")
            text = "!{}"
        return Metadata(types.KEYWORD_TYPES["metadata"], text)

    def inline_assembly(self) -> Value:
        keywords = {}
        while self.token[:1] != '"':
            keywords[self.take()] = ""
        return InlineAssembly(types.pointer(0), self.take(), keywords, self.take()[1:-1])

    def _constant(self, ty: IRType, token: str, depth: int) -> Value:
        if token[0] == "@":
            return Address(ty, token)
        if token in ("undef", "poison"):
            return Undefined(ty, token)
        if token in ("null", "none", "zeroinitializer"):
            return Zero(ty, token)
        if token in CONSTANT_OPERATIONS:
            return self._expression(ty, token, depth)
        if token in ("dso_local_equivalent", "no_cfi"):
            return self.value(ty, depth)
        if token == "blockaddress":
            return Value(ty, f"{token}({self.parenthesized()})")
        if ty.kind == types.INTEGER:
            return Number(ty, token, _integer(token))
        if ty.kind == types.FLOAT:
            return Number(ty, token, _float_pattern(ty, token))
        if ty.members or ty.kind == types.STRUCT:
            return self._composite(ty, token, depth)
        raise Malformed(f"expected a constant of type {ty.text} that AMDGPU supports", token)

    def _composite(self, ty: IRType, token: str, depth: int) -> Value:
        members: list[Value] = []
        if token == "splat" and ty.count <= limits.VECTOR_ELEMENTS:
            self.expect("(")
            members = [self.typed_value(depth)] * ty.count
            self.expect(")")
            text = f"splat ({members[0]})"
        elif token.startswith('c"'):
            spellings = re.findall(r"\\[0-9A-Fa-f]{2}|\\?.", token[2:-1])
            codes = (int(each[1:], 16) if len(each) == 3 else ord(each[-1]) for each in spellings)
            members, text = [Number(types.integer(8), str(code), code) for code in codes], token
        elif token in _CLOSERS:
            is_packed = token == "<" and self.skip("{")
            closer = "}" if is_packed else _CLOSERS[token]
            while not self.skip(closer):
                members.append(self.typed_value(depth))
            if is_packed:
                self.expect(">")
            text = f"{token}{', '.join(map(repr, members))}{_CLOSERS[token]}"
        else:
            text = ""
        if not text or len(members) != ty.count:
            raise Malformed(f"expected a constant of type {ty.text}", token)
        return Composite(ty, text, members)

    def _expression(self, ty: IRType, opcode: str, depth: int) -> Value:
        made = Instruction(ty, "")
        made.opcode, made.keywords = opcode, {}
        while self.token != "(":
            if (word := self.take()) == "inrange":
                self.parenthesized()
            else:
                made.keywords[word] = ""
        self.expect("(")
        items = []
        if opcode == "getelementptr":
            made.element = self.type()
            items.append(made.element.text)
        while self.token not in (")", "to"):
            made.operands.append(self.typed_value(depth))
        inside = ", ".join([*items, *map(repr, made.operands)])
        if self.skip("to"):
            inside += f" to {self.type().text}"
        self.expect(")")
        made.text = f"{' '.join([opcode, *made.keywords])} ({inside})"
        return made


def _integer(token: str) -> int:
    if token in _TRUTH:
        return _TRUTH[token]
    digits = token.removeprefix("-")
    if not (digits.isascii() and digits.isdigit()) or len(digits) > limits.TYPE_BITS // 3:
        raise Malformed(f"expected an integer of at most {limits.TYPE_BITS} bits", token)
    value = 0
    for start in range(0, len(digits), _DIGITS_AT_ONCE):
        chunk = digits[start : start + _DIGITS_AT_ONCE]
        value = value * 10 ** len(chunk) + int(chunk)
    return -value if token[0] == "-" else value


def _float_pattern(ty: IRType, token: str) -> int:
    """A float or a double is written as the double of the same value, and the others in hex."""
    if ty.bits not in (32, 64):
        if not re.fullmatch(rf"0x[HRKL][0-9A-F]{{{ty.bits // 4}}}", token):
            raise Malformed(f"expected a constant of type {ty.text}", token)
        return int(token[3:], 16)
    if re.fullmatch(r"0x[0-9A-F]{1,16}", token):
        double = int(token, 16)
    elif re.fullmatch(r"-?[0-9]\.[0-9]{1,20}e[-+][0-9]{1,3}", token):
        double = int.from_bytes(struct.pack(">d", float(token)))
    else:
        raise Malformed(f"expected a constant of type {ty.text}", token)
    if ty.bits == 64:
        return double
    sign, exponent, fraction = double >> 63, double >> 52 & 0x7FF, double >> 29 & 0x7FFFFF
    if exponent > 1023 + 127:  # by hand, since a conversion would quiet a NaN
        return sign << 31 | 0x7F800000 | fraction
    return int.from_bytes(struct.pack(">f", *struct.unpack(">d", (double >> 29 << 29).to_bytes(8))))
