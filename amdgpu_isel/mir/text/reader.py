"""Reads a `.mir` file: its YAML documents, and each function's header."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Final

from amdgpu_isel import limits
from amdgpu_isel.errors import Error, ParseError, suggest
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir.function import Function, Module
from amdgpu_isel.mir.header import Header
from amdgpu_isel.mir.text.body_reader import BodyReader, is_plain_list
from amdgpu_isel.mir.text.header_reader import FIELDS, READ_FIELDS, read_field
from amdgpu_isel.mir.text.operand_reader import Malformed

# A line that starts in the first column: a field, a document marker or a comment.
_OUTDENTED: Final = re.compile(
    r"""\n(?! )(?!\n|- )(?:['"]?(\w++)['"]? *+:|(---|\.\.\.)(?=\s)|(#|%YAML )|(?![ \t]*+\n|\Z))"""
)


def parse(text: str, filename: str = "<string>") -> Module:
    """Read MIR text. Raises `ParseError`, with the line and column, where it is malformed."""
    reader = ModuleReader(text, filename)
    return Module(list(reader), reader.ir_module)


def read_text(path: str | os.PathLike[str] | int) -> str:
    """The text of a file, or of an open file descriptor."""
    name = "<stdin>" if path == 0 else path
    try:
        with open(path, "rb", closefd=not isinstance(path, int)) as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = file.read(size or limits.FILE_BYTES + 1) if size <= limits.FILE_BYTES else b""
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(name)) from None
    if max(size, len(data)) > limits.FILE_BYTES:
        raise Error(f"{name}: larger than the limit of {limits.FILE_BYTES >> 20} MiB")
    if not data or data.isspace():
        raise Error(f"{name}: the file is empty")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise Error(f"{name}: not UTF-8 text ({error.reason}); save it as UTF-8") from None


class ModuleReader:
    """Yields a file's functions one at a time, so that a caller need not hold them all."""

    def __init__(self, text: str, filename: str) -> None:
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._text = f"\n{text.removeprefix(chr(0xFEFF))}\n"
        self._filename = filename
        self.ir_module = IRModule("")
        self._documents = self._split()

    def __iter__(self) -> Iterator[Function]:
        names = set()
        for spans in self._documents:
            function = self._function(spans)
            if function.name in names:
                raise self._error(f"function '{function.name}' is defined twice", spans["name"][0])
            names.add(function.name)
            yield function

    def sizes(self) -> list[int]:
        """The characters in each function."""
        return [max(spans.values())[1] - min(spans.values())[0] for spans in self._documents]

    def function(self, index: int) -> Function:
        return self._function(self._documents[index])

    def _split(self) -> list[dict[str, tuple[int, int]]]:
        """For each function, where the text of each of its fields starts and ends."""
        text = self._text
        documents: list[dict[str, tuple[int, int]]] = [{}]
        marks = [mark for mark in _OUTDENTED.finditer(text) if not mark[3]]
        if run := re.search(r"\n#+ *RUN:(.*)", text[: marks[0].start()] if marks else ""):
            self.ir_module.run_line = run[1].strip()
        self._expect_blank(0, marks[0].start() if marks else len(text))
        for mark, end in zip(marks, [*(m.start() for m in marks[1:]), len(text)], strict=False):
            key, start = mark[1], mark.end()
            if key:
                if key not in FIELDS:
                    reason = f"unknown key '{key}'{suggest(key, FIELDS)}"
                    raise self._error(reason, mark.start() + 1)
                if key in documents[-1]:
                    raise self._error(f"duplicated key '{key}'", mark.start() + 1)
                documents[-1][key] = start, end
            elif not mark[2]:
                raise self._error("expected a field such as 'name:', or an indented line", start)
            elif bar := re.compile(r" *\|.*").match(text, start):
                if self.ir_module.text or any(documents):
                    raise self._error("the LLVM IR module must be the first document", start)
                self.ir_module.text = _without_comments(text[bar.end() : end]).rstrip()
            else:
                self._expect_blank(start, end)
                documents.append({})
        return [spans for spans in documents if spans]

    def _expect_blank(self, start: int, end: int) -> None:
        if stray := re.compile(r"(?:\s++|(?:#|%YAML ).*+)*+(\S)").match(self._text, start, end):
            raise self._error(
                "expected a field such as 'name:' in the first column", stray.start(1)
            )

    def _function(self, spans: dict[str, tuple[int, int]]) -> Function:
        text = self._text
        self._expect_short_lines(min(spans.values())[0], max(spans.values())[1])
        fields = {
            key: _without_comments(text[start:end]).rstrip()
            for key, (start, end) in spans.items()
            if key != "body"
        }
        has_plain_registers = is_plain_list(fields.get("registers", ""))
        for key in fields:
            if key in READ_FIELDS and not (key == "registers" and has_plain_registers):
                try:
                    fields[key] = read_field(key, fields[key])
                except Malformed as error:
                    raise self._located(error, *spans[key]) from None
        header = Header(fields)
        name = header.get("name")
        where = spans.get("name", next(iter(spans.values())))[0]
        if not name:
            raise self._error("missing required key 'name'", where)
        if self.ir_module.text and not self.ir_module.defines(name):
            raise self._error(f"function '{name}' is not defined in the LLVM IR module", where)

        function = Function(name, self.ir_module, header)
        start, end = spans.get("body", (where, where))
        first_line = text.find("\n", start, end)
        if text[start : first_line if first_line >= 0 else end].strip()[:1] not in ("", "|"):
            raise self._error("expected '|' and then the body, indented", start + 1)
        start = first_line if first_line >= 0 else end
        body = text[start:end]
        try:
            BodyReader(function, body, has_plain_registers).read()
        except Malformed as error:
            if error.field:
                start, end = spans[error.field]
            else:
                start += sum(len(line) + 1 for line in body.split("\n")[: error.line])
                end = text.find("\n", start)
            raise self._located(error, start, end) from None
        return function

    def _expect_short_lines(self, start: int, end: int) -> None:
        while end - start > limits.LINE_LENGTH:
            newline = self._text.rfind("\n", start, start + limits.LINE_LENGTH + 1)
            if newline < 0:
                reason = f"the line is past the limit of {limits.LINE_LENGTH} characters"
                raise self._error(reason, start)
            start = newline + 1

    def _located(self, error: Malformed, start: int, end: int) -> ParseError:
        return self._error(error.reason, max(self._text.find(error.token, start, end), start))

    def _error(self, reason: str, position: int) -> ParseError:
        text = self._text
        start = text.rfind("\n", 0, position) + 1
        line = text[start : text.find("\n", position)]
        number = text.count("\n", 0, position)
        return ParseError(
            reason + _unseen(line), self._filename, number, position - start + 1, line
        )


def _unseen(line: str) -> str:
    """The tail of a message, naming a character that the user may not see or may mistake."""
    if "\0" in line[:4]:
        return " (is the file UTF-16? Save it as UTF-8)"
    if line.startswith("\t"):
        return " (indent with spaces, not tabs)"
    found = re.search(r"[^\t -~]", line[:1000])
    return f" (the line has the character U+{ord(found[0]):04X})" if found else ""


def _without_comments(text: str) -> str:
    return re.sub(r"\n#.*", "", text) if "#" in text and "\n#" in text else text
