"""What the prover says of a rule."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

from attrs import frozen

from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.match.rules import Rule

Verdict: TypeAlias = Literal["proved", "refuted", "unknown", "unsupported"]
VERDICTS = ("proved", "refuted", "unknown", "unsupported")


@frozen
class Refutation:
    """Inputs on which the code `before` gives `expected`, and the code `after` gives `actual`."""

    chip: str
    inputs: dict[str, str]
    expected: list[str]
    actual: list[str]
    before: list[str]
    after: list[str]

    def __str__(self) -> str:
        inputs = ", ".join(
            f"{name if name[0] == '$' else '%' + name} = {value}"
            for name, value in self.inputs.items()
        )
        lines = [f"on {self.chip}, with {inputs}" if inputs else f"on {self.chip}"]
        for code, results in (self.before, self.expected), (self.after, self.actual):
            lines += [*(f"    {line}" for line in code), f"  gives {', '.join(results)}"]
        return "\n".join(lines)


@frozen
class Proof:
    """`assumes` names the functions that a proof takes for the same on both sides, and no more.

    `is_error` marks a rule that is at fault without being refuted: one that can never apply.
    """

    rule: str
    verdict: Verdict
    kind: Literal["combine", "selection", "address mode", "analysis"]
    pattern: str
    place: str
    reason: str = ""
    cases: int = 0
    assumes: Sequence[str] = ()
    refutation: Refutation | None = None
    is_error: bool = False

    @staticmethod
    def of(rule: Rule, verdict: Any, reason: str = "", **details: Any) -> Proof:
        place = f"{Path(rule.file).name}:{rule.line}"
        kind: Any = "combine" if isinstance(rule, Combine) else "selection"
        return Proof(rule.name, verdict, kind, str(rule.pattern), place, reason, **details)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        line = f"{self.verdict}: {self.rule}, for {self.pattern}"
        line += f" ({self.place})" if self.place else ""
        if self.assumes:
            line += f", for any function {', '.join(self.assumes)}"
        detail = self.refutation or self.reason
        return f"{line}\n  {detail}" if detail else line
