"""Takes a line of LLVM IR apart: its tokens, its types and its lists of attributes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, TypeAlias

from amdgpu_isel import limits
from amdgpu_isel.ir import types
from amdgpu_isel.ir.types import IRType

NAME: Final = r'[-\w.$]++|"[^"\n]*+"'

# A pointer or vector type is one token, to be looked up. Commas say nothing, and are left out.
_TOKEN: Final = re.compile(
    r'[%@!c]?"[^"]*+"|ptr addrspace\(\d++\)|<\d++ x (?:ptr addrspace\(\d++\)|\w++)>'
    r"|!DI\w++\((?:[^()]++|\([^()]*+\))*+\)|[%@!#]?[-+\w.$\\]++|[^\s,]"
)
_TYPE_START: Final = re.compile(r"i\d|ptr\b|[<\[{%]|target$")
_ATTRIBUTE: Final = re.compile(r'[a-z][a-z_\d]*+$|"')
CONSTANT_OPERATIONS: Final = frozenset(
    (
        *("getelementptr", "add", "sub", "xor", "extractelement", "insertelement", "shufflevector"),
        *("trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"),
    )
)
_VALUE_WORDS: Final = CONSTANT_OPERATIONS | {
    *("true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat", "asm"),
    *("blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth"),
}
_OF_ONE_TOKEN: Final = types.KEYWORD_TYPES.copy()
# What lies behind the one target type that AMDGPU has.
_TARGET_TYPES: Final = {'"amdgcn.named.barrier"': types.vector(4, types.integer(32))}

# Keywords and strings, each with what follows it: `{"noundef": "", "align": "4"}`.
Attributes: TypeAlias = dict[str, str]
NO_ATTRIBUTES: Final[Attributes] = {}


class Malformed(Exception):
    """Text that LLVM 22 would not print, at `token`. The caller says in which line."""

    def __init__(self, reason: str, token: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.token = token


def unescape(name: str) -> str:
    """A name or a string as it is spelled, less its quotes and escapes."""
    if not name.startswith('"'):
        return name
    escape = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
    raw = escape.sub(
        lambda e: e[1] if e[1] == b"\\" else bytes([int(e[1], 16)]), name[1:-1].encode()
    )
    return raw.decode(errors="replace")


def split_list(text: str, start: int) -> tuple[list[str], str]:
    """The comma-separated items from `start` to the bracket that closes them, and the rest."""
    items, depth = [], 0
    for mark in re.compile(r'"[^"]*+"|[][(){}<>,]').finditer(text, start):
        if mark[0] in "([{<":
            depth += 1
        elif depth and mark[0] in ")]}>":
            depth -= 1
        elif not depth and mark[0] in ",)]}>":
            items.append(text[start : mark.start()].strip())
            start = mark.end()
            if mark[0] != ",":
                break
    return [item for item in items if item], text[start:]


class Tokens:
    """A place in a line. `token` is the next one, and is empty at the end.

    `named_type` gives the type that a name such as `%struct.node` stands for, at some depth.
    """

    def __init__(self, named_type: Callable[[str, int], IRType], text: str = "") -> None:
        self._named_type = named_type
        self._rest: list[str] = []
        self.token = ""
        self.start(text)

    def start(self, text: str) -> None:
        self._rest = rest = _TOKEN.findall(text)
        rest.append("")
        rest.reverse()
        self.token = rest.pop()

    def take(self) -> str:
        token = self.token
        if not token:
            raise Malformed("the line ends too soon", "")
        self.token = self._rest.pop()
        return token

    def skip(self, token: str) -> bool:
        """Pass over the next token if it is this one."""
        if self.token != token:
            return False
        self.token = self._rest.pop()
        return True

    def expect(self, token: str) -> None:
        if not self.skip(token):
            raise Malformed(f"expected '{token}'", self.token)

    def number(self) -> int:
        return _number(self.take())

    def at_type(self) -> bool:
        return self.token in _OF_ONE_TOKEN or _TYPE_START.match(self.token) is not None

    def type(self, depth: int = 0) -> IRType:
        token = self.take()
        found = _OF_ONE_TOKEN.get(token)
        if found is not None:
            return found
        if depth <= limits.IR_NESTING:
            found = self._compound_type(token, depth + 1)
        if found is None or found.depth > limits.IR_NESTING:
            raise Malformed(f"the type is nested past the limit of {limits.IR_NESTING}", token)
        return found

    def _compound_type(self, token: str, depth: int) -> IRType:
        if token[0] == "%":
            return self._named_type(token, depth)
        if token == "{" or (token == "<" and self.skip("{")):
            members = []
            while not self.skip("}"):
                members.append(self.type(depth))
            if token == "<":
                self.expect(">")
            return types.structure(members, is_packed=token == "<")
        if token in ("[", "<"):
            count = self.number()
            self.expect("x")
            element = self.type(depth)
            self.expect("]" if token == "[" else ">")
            return types.array(count, element) if token == "[" else _vector(count, element)
        if token == "target":
            name = self.parenthesized().partition(" ")[0]
            return _TARGET_TYPES.get(name) or types.KEYWORD_TYPES["opaque"]
        made = _OF_ONE_TOKEN[token] = _type_of_one_token(token)
        return made

    def parenthesized(self) -> str:
        """The tokens between the next parentheses."""
        self.expect("(")
        inside, depth = [], 1
        while depth:
            inside.append(token := self.take())
            depth += (token == "(") - (token == ")")
        return " ".join(inside[:-1])

    def keywords(self) -> Attributes:
        """All that stands in front of the next type."""
        if self.token in _OF_ONE_TOKEN:
            return NO_ATTRIBUTES
        found: Attributes = {}
        while _ATTRIBUTE.match(self.token) and not self.at_type():
            self._attribute(found)
        return found

    def attributes(self) -> Attributes:
        """All that stands in front of the next value."""
        found: Attributes = {}
        while _ATTRIBUTE.match(self.token) and self.token not in _VALUE_WORDS:
            self._attribute(found)
        return found

    def _attribute(self, found: Attributes) -> None:
        word = self.take()
        if self.token == "(":
            found[word] = self.parenthesized()
        elif word in ("align", "cc") or self.skip("="):
            found[word.strip('"')] = self.take().strip('"')
        else:
            found[word.strip('"')] = ""


def _number(digits: str) -> int:
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 20):
        raise Malformed("expected a number", digits)
    return int(digits)


def _vector(count: int, element: IRType) -> IRType:
    if not count or element.kind not in (types.INTEGER, types.FLOAT, types.POINTER):
        raise Malformed("expected a vector of integers, floats or pointers", element.text)
    return types.vector(count, element)


def _type_of_one_token(token: str) -> IRType:
    if token[0] == "<":
        count, _, name = token[1:-1].partition(" x ")
        return _vector(_number(count), _OF_ONE_TOKEN.get(name) or _type_of_one_token(name))
    if token.startswith("ptr addrspace("):
        return types.pointer(_number(token[14:-1]))
    if re.fullmatch(r"i[1-9][0-9]{0,6}", token):
        return types.integer(int(token[1:]))
    raise Malformed("expected a type", token)
