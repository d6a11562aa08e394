"""Every error that the package raises on purpose."""

from __future__ import annotations

from collections.abc import Iterable


class Error(Exception):
    """Base class: bad input, or a function that cannot be compiled."""


class TargetError(Error):
    """An unknown chip, feature or triple, or a bad subtarget table."""


class ParseError(Error):
    """Malformed MIR. Prints as a compiler diagnostic, with the line and a caret."""

    def __init__(self, reason: str, filename: str, line: int, column: int, text: str) -> None:
        super().__init__(reason, filename, line, column, text)
        self.reason = reason
        self.filename = filename
        self.line = line
        self.column = column
        self.text = text

    def __str__(self) -> str:
        start = max(0, self.column - 120)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + 240])
        caret = " " * (self.column - 1 - start) + "^"
        return f"{self.filename}:{self.line}:{self.column}: error: {self.reason}\n{shown}\n{caret}"


class CompileError(Error):
    """An instruction that a pass cannot handle."""

    def __init__(self, action: str, function: str, instruction: str, reason: str) -> None:
        super().__init__(action, function, instruction, reason)
        self.action = action
        self.function = function
        self.instruction = instruction
        self.reason = reason

    def __str__(self) -> str:
        where = f"(in function: {self.function})"
        return f"cannot {self.action}: {self.instruction} {where}: {self.reason}"


class UnavailableError(TargetError):
    """An instruction or an address mode that the chip lacks. A pass reports a `CompileError`."""


class UnknownIntrinsicError(Error):
    """An intrinsic that has no row in the table."""


class InvalidMIRError(Error):
    """A function that parses but breaks a rule of MIR, such as SSA form."""


class RuleError(Error):
    """A rule that names a variable, an instruction, an operand or a feature that does not exist."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The tail of an "unknown name" message: the nearest known names, if any is near."""
    import difflib

    nearest = difflib.get_close_matches(name[:100], list(known), n=3)
    return f"; did you mean {', '.join(nearest)}?" if nearest else ""
