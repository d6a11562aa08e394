"""The whole way from LLVM IR to a code object, for other compilers to call."""

from __future__ import annotations

from amdgpu_isel import pipeline
from amdgpu_isel.mir import Module
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import Target, TargetChoice
from amdgpu_isel.toolchain.backend import KINDS, finish
from amdgpu_isel.toolchain.frontend import translate_ir


def compile_ir(
    text: str,
    target: Target = None,
    options: Options | None = None,
    *,
    run_opt: bool = False,
    emit: str = "hsaco",
) -> bytes:
    """A linked code object for a module of LLVM IR; or with `emit`, an "obj" or "asm".

    `run_opt` puts the IR through LLVM's optimizer first, as IR straight from a generator needs.
    """
    if not isinstance(text, str):
        raise TypeError(f"expected the text of LLVM IR, not {type(text).__name__}")
    if emit not in KINDS:
        raise ValueError(f"emit must be one of {', '.join(KINDS)}, not {emit!r}")
    choice, options = TargetChoice.of(target), options or Options()
    module = translate_ir(text, choice, optimize=options.optimize, run_opt=run_opt)
    select_in_place(module, choice, options)
    return finish(module, emit, choice, options.optimize)


def select_in_place(module: Module, choice: TargetChoice, options: Options) -> None:
    """For a module that is the caller's own, and is made for this target."""
    for function in module:
        pipeline.run(function, choice.for_function(function), options)
