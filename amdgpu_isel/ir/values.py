"""What a function's body consists of: constants, arguments, instructions and blocks."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.ir.tokens import NO_ATTRIBUTES, Attributes
from amdgpu_isel.ir.types import IRType


class Value:
    """`text` is how an operand spells it, less its type: `%x`, `@table`, `-1`, `null`."""

    __slots__ = ("type", "text", "uses")

    def __init__(self, type: IRType, text: str) -> None:
        self.type = type
        self.text = text
        self.uses = 0  # counted for arguments and instructions, and not in debug records

    def __repr__(self) -> str:
        return f"{self.type.text} {self.text}"


class Number(Value):
    """An integer, or the bits of a float."""

    __slots__ = ("value",)

    def __init__(self, type: IRType, text: str, value: int) -> None:
        super().__init__(type, text)
        self.value = value


class Zero(Value):
    """`null`, `none` or `zeroinitializer`."""

    __slots__ = ()


class Undefined(Value):
    """`undef` or `poison`."""

    __slots__ = ()


class Composite(Value):
    """A constant vector, array or structure."""

    __slots__ = ("members",)

    def __init__(self, type: IRType, text: str, members: Sequence[Value]) -> None:
        super().__init__(type, text)
        self.members = members


class Address(Value):
    """That of a global variable or a function."""

    __slots__ = ()


class Metadata(Value):
    """An operand such as `!7` or `!"round.upward"`."""

    __slots__ = ()


class InlineAssembly(Value):
    """What a call may have for a callee. `text` is the template, with its quotes."""

    __slots__ = ("keywords", "constraints")

    def __init__(self, type: IRType, text: str, keywords: Attributes, constraints: str) -> None:
        super().__init__(type, text)
        self.keywords = keywords
        self.constraints = constraints


class Argument(Value):
    __slots__ = ("attributes",)

    def __init__(self, type: IRType, text: str, attributes: Attributes) -> None:
        super().__init__(type, text)
        self.attributes = attributes


class Instruction(Value):
    """An instruction, a debug record, or a constant expression, which has no `line`.

    `keywords` are the words around its operands, such as `nsw`, `slt`, `volatile` and `align`.
    `element` is the type that it allocates or steps through. `words` are, in their order, its
    indices or its memory orderings. `targets` are the blocks that it names.
    """

    __slots__ = (
        "opcode",
        "line",
        "operands",
        "keywords",
        "element",
        "words",
        "targets",
        "metadata",
        "call",
    )

    def __init__(self, type: IRType, text: str) -> None:
        self.type = type
        self.text = text
        self.uses = 0
        self.opcode = ""
        self.line = ""
        self.operands: list[Value] = []
        self.keywords = NO_ATTRIBUTES
        self.element = type
        self.words: Sequence[str] = ()
        self.targets: Sequence[BasicBlock] = ()
        self.metadata = NO_ATTRIBUTES
        self.call: Call | None = None


class Call:
    """What a call has beyond its arguments, which are the instruction's operands.

    The attributes of its result and its convention are among the instruction's keywords.
    """

    __slots__ = ("callee", "is_variadic", "argument_attributes", "attributes", "bundles")

    def __init__(self, callee: Value, is_variadic: bool) -> None:
        self.callee = callee
        self.is_variadic = is_variadic
        self.argument_attributes: list[Attributes] = []
        self.attributes = NO_ATTRIBUTES
        self.bundles: dict[str, list[Value]] = {}


class BasicBlock:
    """`name` is spelled as in its label. The last instruction is its terminator."""

    __slots__ = ("name", "instructions")

    def __init__(self, name: str) -> None:
        self.name = name
        self.instructions: list[Instruction] = []


class Body:
    __slots__ = ("arguments", "blocks")

    def __init__(self, arguments: list[Argument], blocks: list[BasicBlock]) -> None:
        self.arguments = arguments
        self.blocks = blocks
