"""Reads a function's body, as LLVM 22 prints it: an instruction a line, and nothing implied.

LLVM has verified what it prints, so this checks the syntax and leaves the types on trust.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Final

from amdgpu_isel.errors import ParseError
from amdgpu_isel.ir import types
from amdgpu_isel.ir.module import IRFunction
from amdgpu_isel.ir.operands import OperandReader
from amdgpu_isel.ir.tokens import NAME, NO_ATTRIBUTES, Malformed
from amdgpu_isel.ir.types import VOID, IRType
from amdgpu_isel.ir.values import Argument, BasicBlock, Body, Call, Instruction, Value

_LABEL: Final = re.compile(rf" *+({NAME}):")
_TERMINATORS: Final = (
    *("ret", "br", "switch", "unreachable", "invoke", "callbr"),
    *("resume", "indirectbr", "catchswitch", "catchret", "cleanupret"),
)
_TAIL_MARKERS: Final = ("tail", "musttail", "notail")
_CONTINUATIONS: Final = ("to ", "cleanup", "catch ", "filter ")
_BOOLEAN: Final = types.integer(1)


def read_body(function: IRFunction) -> Body:
    """Raises `ParseError`, with the line of the module, where the text is not as LLVM prints it."""
    return _BodyReader(function).read()


class _BodyReader(OperandReader):
    def __init__(self, function: IRFunction) -> None:
        super().__init__(function.module)
        self._function = function
        self._blocks: dict[str, BasicBlock] = {}
        self._number, self._line = 0, function.line  # counted from the `define`

    def read(self) -> Body:
        try:
            return self._body()
        except Malformed as fault:
            number = self._function.line_number + self._number
            column = 1 + max(self._line.find(fault.token), 0) if fault.token else len(self._line)
            reason = f"{fault.reason} (in function: {self._function.name})"
            raise ParseError(reason, "<LLVM IR>", number, column, self._line) from None

    def _body(self) -> Body:
        arguments = self._function.signature().arguments()
        self.locals.update({argument.text: argument for argument in arguments})
        blocks: list[BasicBlock] = []
        for line in self._lines():
            label = _LABEL.match(line) if ":" in line else None
            if label or not blocks:
                self._expect_terminated(blocks)
                blocks.append(self._block(label[1] if label else _entry_name(arguments)))
                if blocks[-1].instructions:
                    raise Malformed("the block is defined twice", blocks[-1].name)
            if not label:
                blocks[-1].instructions.append(self._instruction(line))
        self._expect_terminated(blocks or [BasicBlock("")])
        self._number, self._line = 0, self._function.line
        for name, value in self.locals.items():
            if isinstance(value, Instruction) and not value.opcode:
                raise Malformed(f"{name} is never defined", name)
        for name, block in self._blocks.items():
            if not block.instructions:
                raise Malformed(f"the block %{name} is never defined", name)
        return Body(arguments, blocks)

    def _lines(self) -> Iterator[str]:
        """Each label and instruction. The few that LLVM spreads over lines are joined."""
        lines = [line.strip() for line in self._function.body_text().split("\n")]
        start = 0
        while start < len(lines):
            line, end = lines[start], start + 1
            if line.endswith(" ["):
                while end < len(lines) and not lines[end - 1].startswith("]"):
                    end += 1
            while (
                end < len(lines) and lines[end].startswith(_CONTINUATIONS) and ":" not in lines[end]
            ):
                end += 1
            if line and line[0] != ";":
                self._number, self._line = start, " ".join(lines[start:end])
                yield self._line
            start = end

    @staticmethod
    def _expect_terminated(blocks: list[BasicBlock]) -> None:
        for block in blocks[-1:]:
            if not block.instructions or block.instructions[-1].opcode not in _TERMINATORS:
                raise Malformed("expected a branch or a return at the end of the block", "")

    def _block(self, name: str) -> BasicBlock:
        block = self._blocks.get(name)
        if block is None:
            block = self._blocks[name] = BasicBlock(name)
        return block

    def _target(self) -> BasicBlock:
        self.skip("label")
        if self.token[:1] != "%":
            raise Malformed("expected a block", self.token)
        return self._block(self.take()[1:])

    def _instruction(self, line: str) -> Instruction:
        self.start(line)
        if self.token[:1] == "%":
            name = self.take()
            self.expect("=")
            made = self.locals.get(name)
            if made is None:
                made = self.locals[name] = Instruction(VOID, name)
            if not isinstance(made, Instruction) or made.opcode:
                raise Malformed(f"{name} is defined twice", name)
        else:
            made = Instruction(VOID, "")
        made.opcode, made.line = self.take(), line
        form = _FORMS.get(made.opcode)
        if form is None:
            raise Malformed(f"unknown instruction '{made.opcode}'", made.opcode)
        form(self, made)
        if self.token:
            self._ending(made)
        return made

    def _ending(self, made: Instruction) -> None:
        """Orderings, indices, the alignment and the like, and then the metadata."""
        if self.token and self.token[0] != "!":
            keywords, words = made.keywords.copy(), []
            while self.token and self.token[0] != "!":
                word = self.take()
                if word == "align":
                    keywords[word] = str(self.number())
                elif self.token == "(":
                    keywords[word] = self.parenthesized().strip('"')
                else:
                    words.append(word)
            made.keywords, made.words = keywords, words
        if self.token:
            made.metadata = {}
            while self.token:
                kind = self.take()
                made.metadata[kind] = self.metadata().text

    def _binary(self, made: Instruction) -> None:
        made.keywords = self.keywords()
        made.type = ty = self.type()
        made.operands = [self.value(ty), self.value(ty)]

    def _compare(self, made: Instruction) -> None:
        self._binary(made)
        is_vector = made.type.kind == types.VECTOR
        made.type = types.vector(made.type.count, _BOOLEAN) if is_vector else _BOOLEAN

    def _cast(self, made: Instruction) -> None:
        self._operands(made, 1)
        self.expect("to")
        made.type = self.type()

    def _operands(self, made: Instruction, count: int) -> IRType:
        """Gives the type of the first."""
        made.keywords = self.keywords()
        made.operands = [self.typed_value() for _ in range(count)]
        return made.operands[0].type

    def _unary(self, made: Instruction) -> None:
        made.type = self._operands(made, 1)

    def _select(self, made: Instruction) -> None:
        self._operands(made, 3)
        made.type = made.operands[1].type

    def _extract_element(self, made: Instruction) -> None:
        made.type = self._operands(made, 2).scalar

    def _insert_element(self, made: Instruction) -> None:
        made.type = self._operands(made, 3)

    def _shuffle(self, made: Instruction) -> None:
        element = self._operands(made, 3).scalar
        made.type = types.vector(made.operands[2].type.count, element)

    def _extract_value(self, made: Instruction) -> None:
        ty = self._operands(made, 1)
        self._ending(made)
        for word in made.words:
            if not (ty.is_aggregate and re.fullmatch("[0-9]{1,19}", word) and int(word) < ty.count):
                raise Malformed(f"expected an index into {ty.text}", word)
            ty = ty.member(int(word))[0]
        made.type = ty

    def _insert_value(self, made: Instruction) -> None:
        made.type = self._operands(made, 2)

    def _address(self, made: Instruction) -> None:
        made.keywords = self.keywords()
        made.element = self.type()
        made.operands = [self.typed_value()]
        while self.token and self.token[0] != "!":
            made.operands.append(self.typed_value())
        made.type = made.operands[0].type
        for index in made.operands:
            if index.type.kind == types.VECTOR:
                made.type = types.vector(index.type.count, made.type.scalar)

    def _alloca(self, made: Instruction) -> None:
        made.keywords = self.keywords()
        made.element = self.type()
        made.operands = [self.typed_value()] if self.at_type() else []
        self._ending(made)
        space = made.keywords.get("addrspace", "0")
        if not re.fullmatch("[0-9]{1,8}", space):
            raise Malformed("expected an address space", space)
        made.type = types.pointer(int(space))

    def _load(self, made: Instruction) -> None:
        made.keywords = self.keywords()
        made.type = self.type()
        made.operands = [self.typed_value()]

    def _store(self, made: Instruction) -> None:
        self._operands(made, 2)

    def _read_modify_write(self, made: Instruction) -> None:
        self._operands(made, 2)
        made.type = made.operands[1].type

    def _compare_exchange(self, made: Instruction) -> None:
        self._operands(made, 3)
        made.type = types.structure([made.operands[1].type, _BOOLEAN], is_packed=False)

    def _bare(self, made: Instruction) -> None:
        pass

    def _opaque(self, made: Instruction) -> None:
        """One that AMDGPU cannot run. Only its metadata is read, for the message that says so."""
        while self.token and self.token[0] != "!":
            self.take()

    def _phi(self, made: Instruction) -> None:
        made.keywords = self.keywords()
        made.type = ty = self.type()
        sources = []
        while self.skip("["):
            made.operands.append(self.value(ty))
            sources.append(self._target())
            self.expect("]")
        made.targets = sources

    def _return(self, made: Instruction) -> None:
        if not self.skip("void"):
            made.operands = [self.typed_value()]

    def _branch(self, made: Instruction) -> None:
        if self.token == "label":
            made.targets = [self._target()]
        else:
            made.operands = [self.typed_value()]
            made.targets = [self._target(), self._target()]

    def _switch(self, made: Instruction) -> None:
        """The value goes with the default target, and each case with its own."""
        made.operands = [self.typed_value()]
        targets = [self._target()]
        self.expect("[")
        while not self.skip("]"):
            made.operands.append(self.typed_value())
            targets.append(self._target())
        made.targets = targets

    def _call(self, made: Instruction) -> None:
        made.keywords = self.keywords()
        if made.opcode in _TAIL_MARKERS:
            made.keywords = {**made.keywords, made.opcode: ""}
            made.opcode = "call"
        made.type = self.type()
        is_variadic = self.token == "(" and self.parenthesized().endswith("...")
        callee = self.inline_assembly() if self.skip("asm") else self.value(types.pointer(0))
        made.call = call = Call(callee, is_variadic)
        self.expect("(")
        while not self.skip(")"):
            ty = self.type()
            is_plain = self.token[:1] == "%"
            is_metadata = ty.text == "metadata"
            attributes = NO_ATTRIBUTES if is_plain or is_metadata else self.attributes()
            call.argument_attributes.append(attributes)
            made.operands.append(self.metadata() if is_metadata else self.value(ty))
        if self.token[:1] == "#":
            call.attributes = self._function.module.attribute_group(self.take())
        if self.skip("["):
            while not self.skip("]"):
                tag = self.take().strip('"')
                call.bundles[tag] = self._list(self.typed_value)

    def _invoke(self, made: Instruction) -> None:
        """Of the ways to go on, only the first, normal one is kept."""
        self._call(made)
        self.expect("to")
        made.targets = [self._target()]
        self._opaque(made)

    def _debug_record(self, made: Instruction) -> None:
        made.operands = self._list(self.metadata)

    def _list(self, item: Callable[[], Value]) -> list[Value]:
        self.expect("(")
        items = []
        while not self.skip(")"):
            items.append(item())
        return items


def _entry_name(arguments: list[Argument]) -> str:
    """An entry block without a label takes the first number that no argument has."""
    return str(sum(argument.text[1:].isdigit() for argument in arguments))


_FORMS: Final[dict[str, Callable[[_BodyReader, Instruction], None]]] = {
    opcode: form
    for opcodes, form in (
        ("add sub mul udiv sdiv urem srem shl lshr ashr and or xor", _BodyReader._binary),
        ("fadd fsub fmul fdiv frem", _BodyReader._binary),
        ("icmp fcmp", _BodyReader._compare),
        ("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp", _BodyReader._cast),
        ("ptrtoint ptrtoaddr inttoptr bitcast addrspacecast", _BodyReader._cast),
        ("fneg freeze", _BodyReader._unary),
        ("select", _BodyReader._select),
        ("extractelement", _BodyReader._extract_element),
        ("insertelement", _BodyReader._insert_element),
        ("shufflevector", _BodyReader._shuffle),
        ("extractvalue", _BodyReader._extract_value),
        ("insertvalue", _BodyReader._insert_value),
        ("getelementptr", _BodyReader._address),
        ("alloca", _BodyReader._alloca),
        ("load", _BodyReader._load),
        ("store", _BodyReader._store),
        ("atomicrmw", _BodyReader._read_modify_write),
        ("cmpxchg", _BodyReader._compare_exchange),
        ("fence unreachable", _BodyReader._bare),
        ("va_arg indirectbr landingpad resume catchswitch catchpad", _BodyReader._opaque),
        ("catchret cleanuppad cleanupret", _BodyReader._opaque),
        ("phi", _BodyReader._phi),
        ("ret", _BodyReader._return),
        ("br", _BodyReader._branch),
        ("switch", _BodyReader._switch),
        ("call tail musttail notail", _BodyReader._call),
        ("invoke callbr", _BodyReader._invoke),
        ("#dbg_value #dbg_declare #dbg_declare_value", _BodyReader._debug_record),
        ("#dbg_assign #dbg_label", _BodyReader._debug_record),
    )
    for opcode in opcodes.split()
}
