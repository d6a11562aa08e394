"""What a check finds."""

from __future__ import annotations

from typing import Literal

from attrs import field, frozen


@frozen
class Difference:
    """One run on which the functions disagree. Values are hexadecimal; `?` is undefined."""

    what: str
    expected: str
    actual: str
    lane: int | None = None
    inputs: dict[str, str] = field(factory=dict)
    expected_from: str = ""
    actual_from: str = ""

    def __str__(self) -> str:
        lines = [self.what + ("" if self.lane is None else f", lane {self.lane}")]
        for side, value, maker in (
            ("before", self.expected, self.expected_from),
            ("after", self.actual, self.actual_from),
        ):
            lines.append(f"  {side + ':':8}{value}{maker and '  from  '}{maker}")
        if self.inputs:
            lines.append("  inputs: " + ", ".join(f"{k} = {v}" for k, v in self.inputs.items()))
        return "\n".join(lines)


@frozen
class Report:
    """The result of `check`. It is true when the verdict is `equal`.

    `executed` of the two functions' `instructions` ran in the `trials` that counted. In those,
    BEFORE gave `outputs` bytes, of which `compared` were defined and were compared. Of the
    `uninterpreted` operations, only the operands were.
    """

    function: str
    verdict: Literal["equal", "different", "unsupported"]
    reason: str = ""
    difference: Difference | None = None
    trials: int = 0
    compared: int = 0
    executed: int = 0
    instructions: int = 0
    outputs: int = 0
    uninterpreted: tuple[str, ...] = ()
    first_pass: str = ""  # after which a difference shows, if passes were searched
    is_proved: bool = False

    def __bool__(self) -> bool:
        return self.verdict == "equal"

    def __str__(self) -> str:
        detail = str(self.difference or self.reason)
        if self.is_proved:
            detail = "proved"
        elif self:
            detail = f"{self.executed / self.instructions:.0%} executed, {self.trials} trials"
            detail += f", {self.compared / self.outputs:.0%} of the outputs compared"
        if self and self.uninterpreted:
            detail += f"; by operands only: {', '.join(self.uninterpreted)}"
        if self.first_pass:
            detail += f"\n  first seen after {self.first_pass}"
        return f"{self.function}: {self.verdict}: {detail}"
