"""The whole way from LLVM IR to a code object, for other compilers to call."""

from __future__ import annotations

from amdgpu_isel.api.passes import select
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import Target
from amdgpu_isel.toolchain.backend import assembly, code_object, object_file
from amdgpu_isel.toolchain.frontend import translate_ir

_KINDS = ("hsaco", "obj", "asm")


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
    if emit not in _KINDS:
        raise ValueError(f"emit must be one of {', '.join(_KINDS)}, not {emit!r}")
    optimize = options is None or options.optimize
    generic = translate_ir(text, target, optimize=optimize, run_opt=run_opt)
    module = select(generic, target, options)
    if emit == "asm":
        return assembly(module, target, optimize=optimize).encode()
    return (object_file if emit == "obj" else code_object)(module, target, optimize=optimize)
