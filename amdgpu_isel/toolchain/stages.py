"""A module's code after any pass on its way through a compiler: ours with llc's, or llc alone."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple

from amdgpu_isel import pipeline
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir import Module
from amdgpu_isel.mir.text.reader import ModuleReader
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain import backend, faults, frontend, ir_passes
from amdgpu_isel.toolchain.llvm import run_tool, run_tool_with_log, target_flags

# The last of llc's passes that changes an instruction.
LAST_PASS = "amdgpu-preload-kern-arg-prolog"
_SELECTORS = (pipeline.TRANSLATOR, "amdgpu-isel")
_EMPTY_KERNEL = b"define amdgpu_kernel void @k() {\n  ret void\n}\n"


class Stage(NamedTuple):
    """The point after a pass. `earlier` counts the runs of the same pass before this one."""

    name: str
    kind: Literal["ir", "ours", "machine"]
    earlier: int = 0

    @property
    def stop(self) -> str:
        return f"-stop-after={self.name},{self.earlier}"

    def __str__(self) -> str:
        owner = "our pass" if self.kind == "ours" else "LLVM's pass"
        return f"{owner} {self.name}" + f" (run {self.earlier + 1})" * bool(self.earlier)


FINAL = Stage(LAST_PASS, "machine")


class PlainLlc:
    """llc by itself, with `flags` such as `-global-isel`."""

    def __init__(
        self,
        ir: str,
        choice: TargetChoice,
        options: Options,
        flags: tuple[str, ...] = (),
        *,
        run_opt: bool = False,
    ) -> None:
        self.choice = choice
        self.options = options
        self.text, self.subtarget = frontend.retargeted(ir, choice, run_opt=run_opt)
        self._own_flags = flags

    def for_input(self, ir: str) -> PlainLlc:
        return type(self)(ir, self.choice, self.options, self._own_flags)

    def _llc_flags(self) -> list[str]:
        return [*target_flags(self.subtarget), f"-O{2 * self.options.optimize}", *self._own_flags]

    @cached_property
    def source(self) -> Module:
        """The IR as given, translated."""
        return self._translated(ir_passes.as_given(self.text, self.subtarget))

    def stages(self) -> list[Stage]:
        _, log = run_tool_with_log("llc", [*self._llc_flags(), "-print-after-all"], _EMPTY_KERNEL)
        names = re.findall(r"\*\*\* IR Dump After .*\(([-\w]+)\) \*\*\*", log)
        runs, stages = Counter[str](), []
        kind: Literal["ir", "machine"] = "ir"
        for name in names[: names.index(LAST_PASS) + 1]:
            kind = "machine" if name in _SELECTORS else kind
            stages.append(Stage(name, kind, runs[name]))
            runs[name] += 1
        return stages

    def code_after(self, stage: Stage) -> Module:
        mir = run_tool(
            "llc", [*self._llc_flags(), stage.stop, "-o", "-"], self.text.encode()
        ).decode()
        if stage.kind == "ir":
            return self._translated(ir_passes.embedded_module(mir, self.subtarget))
        return _read(mir)

    def _translated(self, ir: IRModule) -> Module:
        ir.is_as_given = ir.is_halfway = True
        return frontend.translated(ir, self.choice, self.options.optimize)


class OurCompiler(PlainLlc):
    """What `compile` does."""

    def _llc_flags(self) -> list[str]:
        return [*super()._llc_flags(), "-global-isel", *faults.flags()]

    def stages(self) -> list[Stage]:
        stages = super().stages()
        names = [stage.name for stage in stages]
        first, last = (names.index(pipeline.ALL_PASSES[end]) for end in (0, -1))
        ours = [Stage(name, "ours") for name in pipeline.ALL_PASSES]
        return [*stages[:first], *ours, *stages[last + 1 :]]

    @cached_property
    def selected(self) -> Module:
        return self._run(pipeline.PASSES)

    def code_after(self, stage: Stage) -> Module:
        optimize = self.options.optimize
        if stage.kind == "ours":
            return self._run(pipeline.PASSES[: pipeline.ALL_PASSES.index(stage.name)])
        if stage.kind == "machine":
            return finished(self.selected, self.choice, optimize, stage)
        stages = self.stages()
        passed = [each.name for each in stages[: stages.index(stage)]]
        ir = ir_passes.prepared(self.text, self.subtarget, optimize, stage.stop, passed)
        return self._translated(ir)

    def _run(self, passes: tuple[str, ...]) -> Module:
        ir = ir_passes.prepared(self.text, self.subtarget, self.options.optimize)
        module = frontend.translated(ir, self.choice, self.options.optimize)
        for function in module:
            pipeline.run(function, self.choice.for_function(function), self.options, passes)
        return module


def finished(
    selected: Module, choice: TargetChoice, optimize: bool, stage: Stage = FINAL
) -> Module:
    """What llc's machine passes make of a selected module."""
    return _read(backend.resume(selected, choice, optimize, stage.stop).decode())


def _read(mir: str) -> Module:
    # The registers that a callee was found to preserve are listed by the megabyte.
    mir = re.sub(r"CustomRegMask\([^)]*\)", "CustomRegMask()", mir)
    reader = ModuleReader(mir, "llc's output")
    return Module(list(reader), reader.ir_module)
