"""llc's command-line syntax: one dash or two, and `=` or a space before a value."""

from __future__ import annotations

import re
from collections.abc import Sequence

from amdgpu_isel import pipeline
from amdgpu_isel.errors import Error, suggest

# Flags with a value, and the values allowed where there are only a few.
_VALUED: dict[str, tuple[str, ...]] = {
    "mtriple": (),
    "march": ("amdgcn",),
    "mcpu": (),
    "mattr": (),
    "O": ("0", "1", "2", "3"),
    "run-pass": (),
    "start-after": (),
    "start-before": (),
    "stop-after": (),
    "stop-before": (),
    "global-isel-abort": ("0", "1", "2"),
    "pass-remarks-missed": (),
    "load": (),
    "x": ("ir", "mir"),
    "o": (),
}
_SWITCHES = (
    "global-isel",
    "verify-machineinstrs",
    "simplify-mir",
    "amdgpu-global-isel-new-legality",
    "amdgpu-vgpr-index-mode",
    "regbankselect-fast",
    "new-reg-bank-select",
    "disable-gisel-legality-check",
    "version",
    "help",
    "h",
)
# Under -new-reg-bank-select, llc has two passes for the job of our one.
_NEW_BANK_PASSES = "amdgpu-regbankselect", "amdgpu-regbanklegalize"
_TRUTH = {"1": True, "true": True, "0": False, "false": False}

USAGE = f"""usage: amdgpu-llc [flags] [input.mir | input.ll | -]

Runs GlobalISel passes on MIR or LLVM IR as llc does, and prints MIR.

flags with a value: {" ".join(f"-{name}" for name in _VALUED)}
switches: {" ".join(f"-{name}" for name in _SWITCHES)}
passes: {" ".join(pipeline.ALL_PASSES)}"""


class Flags:
    """A parsed command line. A flag that is not modelled is refused by name."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._values: dict[str, list[str]] = {}
        inputs = []
        rest = iter(arguments)
        for argument in rest:
            if argument == "-" or not argument.startswith("-"):
                inputs.append(argument)
                continue
            name, equals, value = argument[1:].removeprefix("-").partition("=")
            if name[:1] == "O" and name[1:].isdigit():
                name, equals, value = "O", "=", name[1:]
            if name in _SWITCHES:
                value, allowed = value.lower() if equals else "1", tuple(_TRUTH)
            elif name not in _VALUED:
                hint = suggest(name, [*_VALUED, *_SWITCHES])
                raise Error(f"the flag '{argument}' is not supported{hint}")
            else:
                allowed = _VALUED[name]
                if not equals and not (value := next(rest, "")):
                    raise Error(f"-{name} needs a value")
            if allowed and value not in allowed:
                raise Error(f"-{name} takes {' or '.join(allowed)}, not '{value}'")
            self._values.setdefault(name, []).append(value)
        if len(inputs) > 1:
            raise Error(f"expected one input file, not {len(inputs)}")
        self.input = inputs[0] if inputs else "-"

    def value(self, name: str, default: str = "") -> str:
        return self._values.get(name, [default])[-1]

    def values(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def switch(self, name: str) -> bool:
        return _TRUTH[self.value(name, "0")]

    def features(self) -> str:
        index_mode = ["+prefer-vgpr-index-mode"] * self.switch("amdgpu-vgpr-index-mode")
        return ",".join(self.values("mattr") + index_mode)

    def wants_remarks(self) -> bool:
        pattern = self.value("pass-remarks-missed")
        try:
            return bool(pattern and re.search(pattern, "gisel-select gisel-legalize"))
        except re.error as error:
            raise Error(f"-pass-remarks-missed: {error}") from None

    def passes(self, is_ir: bool = False) -> Sequence[str]:
        """The passes to run: those of -run-pass, or a stretch of the pipeline."""
        bounds = [name for name in self._values if name.startswith(("start-", "stop-"))]
        if "run-pass" in self._values:
            if bounds:
                raise Error(f"-run-pass cannot be used with -{bounds[0]}")
            if is_ir:
                raise Error("-run-pass is for MIR: give LLVM IR a -stop-after")
            names = [n for n in ",".join(self._values["run-pass"]).split(",") if n != "none"]
            pairs = zip(["", *names], names, strict=False)
            return [_our_pass(name) for last, name in pairs if (last, name) != _NEW_BANK_PASSES]
        if not any(name.startswith("stop-") for name in bounds):
            raise Error("only MIR is written: give -run-pass, or -stop-after=instruction-select")
        if "global-isel" in self._values and not self.switch("global-isel"):
            raise Error("only GlobalISel is implemented")
        start = self._position("start")
        if is_ir and start:
            raise Error(f"LLVM IR must go through {pipeline.TRANSLATOR}, so it cannot start later")
        if start is None:
            start = 0 if is_ir else 1
        return pipeline.ALL_PASSES[start : self._position("stop")]

    def _position(self, bound: str) -> int | None:
        before, after = self.value(f"{bound}-before"), self.value(f"{bound}-after")
        if before and after:
            raise Error(f"-{bound}-before cannot be used with -{bound}-after")
        if not (before or after):
            return None
        return pipeline.ALL_PASSES.index(_our_pass(before or after)) + bool(after)


def _our_pass(name: str) -> str:
    if name in _NEW_BANK_PASSES:
        return "regbankselect"
    pipeline.check_pass_name(name)
    return name
