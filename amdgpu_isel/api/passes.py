"""Runs passes on functions and modules, leaving the caller's own as they were."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TypeVar

from amdgpu_isel import pipeline
from amdgpu_isel.check import ensure_fit
from amdgpu_isel.mir import Function, Module, parse
from amdgpu_isel.mir.text.reader import read_text
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import Target, TargetChoice

Code = TypeVar("Code", Function, Module)


def read(path: str | os.PathLike[str]) -> Module:
    """Read a `.mir` file."""
    return parse(read_text(path), os.fspath(path))


def select(code: Code, target: Target = None, options: Options | None = None) -> Code:
    """A copy of `code`, taken through every pass that it still needs, up to selection.

    `target` is a subtarget or a chip's name; without one, the file must name it. Raises
    `CompileError` for an instruction that cannot be handled.
    """
    return _compiled(code, None, target, options)


def run_passes(
    code: Code, passes: str | Sequence[str], target: Target = None, options: Options | None = None
) -> Code:
    """A copy of `code` after the named passes, such as `["legalizer", "regbankselect"]`."""
    names = [passes] if isinstance(passes, str) else passes
    for name in names:
        pipeline.check_pass_name(name)
    return _compiled(code, names, target, options)


def _compiled(
    code: Code, passes: Sequence[str] | None, target: Target, options: Options | None
) -> Code:
    if not isinstance(code, Function | Module):
        raise TypeError(f"expected a Module or a Function, not {type(code).__name__}: see `read`")
    choice = TargetChoice.of(target)
    ir_module = choice.retargeted(code.ir_module).copy()  # a pass may declare a symbol in it

    def compiled(original: Function) -> Function:
        function = pipeline.checked_copy(original)
        function.ir_module = ir_module
        chip = choice.for_function(function)
        ensure_fit(function, chip, original.ir_module)
        pipeline.run(function, chip, options or Options(), passes)
        return function

    if isinstance(code, Function):
        return compiled(code)
    return Module([compiled(function) for function in code], ir_module)
