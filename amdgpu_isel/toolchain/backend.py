"""From selected MIR to assembly, an object or a code object, with llc and ld.lld."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from amdgpu_isel.errors import Error, TargetError
from amdgpu_isel.legalize.amdgpu.bfloat import lower_bfloats
from amdgpu_isel.mir import Function, Module
from amdgpu_isel.mir.function_writer import without_bfloat
from amdgpu_isel.mir.types import bf16
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.catalog import builtin_catalog
from amdgpu_isel.targets.choice import Target, TargetChoice, function_subtarget
from amdgpu_isel.toolchain import faults
from amdgpu_isel.toolchain.descriptor import ensure_inputs_arrive
from amdgpu_isel.toolchain.frontend import module_subtarget
from amdgpu_isel.toolchain.llvm import ToolchainError, run_tool, target_flags
from amdgpu_isel.toolchain.named_barriers import has_named_barriers, with_barrier_counts

KINDS = ("hsaco", "obj", "asm")
_IS_ENTRY = "machineFunctionInfo.isEntryFunction"


def assembly(module: Module, target: Target = None, *, optimize: bool = True) -> str:
    """Have llc allocate registers for a selected module, and print it."""
    return finish(_copy(module), "asm", target, optimize).decode()


def object_file(module: Module, target: Target = None, *, optimize: bool = True) -> bytes:
    """A relocatable ELF object for a selected module."""
    return finish(_copy(module), "obj", target, optimize)


def code_object(module: Module, target: Target = None, *, optimize: bool = True) -> bytes:
    """A linked code object (`.hsaco`) for a selected module."""
    return finish(_copy(module), "hsaco", target, optimize)


def for_llc(module: Module) -> str:
    """A module's text, in a form that llc reads, and from which it resumes without loss."""
    return _mended_text(_copy(module))


def resume(module: Module, target: Target, optimize: bool, goal: str) -> bytes:
    """llc's output for a selected module. The flag `goal` names a file type or a last pass."""
    return _resume(_copy(module), target, optimize, goal)


def finish(module: Module, kind: str, target: Target, optimize: bool) -> bytes:
    """One of `KINDS` for a selected module, which is changed on the way."""
    if kind == "hsaco":
        return _linked(finish(module, "obj", target, optimize))
    ir, subtarget = module.ir_module, _module_subtarget(module, target)
    for function in module:
        if function.ir.is_kernel:
            ensure_inputs_arrive(function, function_subtarget(function, subtarget))
    if kind == "asm":
        text = _resume(module, target, optimize, "-filetype=asm").decode(errors="replace")
        return (with_barrier_counts(text, ir) if has_named_barriers(ir) else text).encode()
    if not (has_named_barriers(ir) or faults.crashes_as_object(module, subtarget)):
        return _resume(module, target, optimize, "-filetype=obj")
    flags = [flag.replace("-mtriple", "-triple") for flag in target_flags(subtarget)]
    listing = finish(module, "asm", target, optimize)
    return run_tool("llvm-mc", [*flags, "-filetype=obj", "-o", "-"], listing)


def _resume(module: Module, target: Target, optimize: bool, goal: str) -> bytes:
    arguments = [*resume_flags(module, target, optimize), goal, "-o", "-"]
    return run_tool("llc", arguments, _mended_text(module).encode())


def resume_flags(module: Module, target: Target, optimize: bool) -> list[str]:
    """What makes llc take up a selected module where we left it."""
    subtarget = _module_subtarget(module, target)
    if subtarget.name and subtarget.name not in builtin_catalog().names():
        raise Error(
            f"llc cannot finish code for {subtarget.name}, a chip of your own: use `select`"
        )
    start = ["-x", "mir", "-global-isel", "-start-after=instruction-select", f"-O{2 * optimize}"]
    return [*target_flags(subtarget), *start]


def _copy(module: Module) -> Module:
    if isinstance(module, Function):
        raise TypeError("expected a Module, and not one of its functions")
    return Module([function.copy() for function in module], module.ir_module)


def _mended_text(module: Module) -> str:
    for function in module:
        if any(reg.type.element is bf16 for reg in function.registers):  # llc 22 has no such type
            lower_bfloats(function, TargetChoice().for_function(function))
        faults.mend_selected(function)
    return module.ir_module.document + "".join(without_bfloat(str(each)) for each in module)


def _linked(relocatable: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        unlinked, linked = Path(folder, "kernel.o"), Path(folder, "kernel.hsaco")
        unlinked.write_bytes(relocatable)
        try:
            run_tool("ld.lld", ["-shared", "--no-undefined", str(unlinked), "-o", str(linked)])
        except ToolchainError as error:
            if missing := re.findall(r"undefined (?:\w+ )?symbol: (.*)", str(error)):
                raise ToolchainError(
                    f"cannot link: nothing defines {', '.join(missing)}. OpenCL's built-ins come "
                    "from libclc, which must be installed, and has no image functions or printf"
                ) from None
            raise
        return linked.read_bytes()


def _module_subtarget(module: Module, target: Target) -> Subtarget:
    if not (module.functions or module.ir_module.text):
        raise Error("the module has no functions and no data")
    for function in module:
        if not function.header.flag("selected"):
            raise Error(f"function {function.name} is not selected yet")
    if not module.ir_module.text and any(f.header.flag(_IS_ENTRY) for f in module):
        raise Error("a kernel needs an LLVM IR module that defines it, for its descriptor")
    choice = TargetChoice.of(target)
    for function in module if choice.cpu else ():
        if not choice.is_chosen_chip(made_for := choice.for_function(function).name):
            raise TargetError(f"{function.name} was built for {made_for}, not for {choice.cpu}")
    # llc imposes its flags on every function, so they must hold nothing of one's attributes.
    # Those that name no chip of their own come first, as only the flags tell llc theirs.
    first = min(module, key=lambda function: "target-cpu" in function.ir.attributes, default=None)
    cpu = choice.cpu if first is None else choice.for_function(first).name
    return module_subtarget(choice, module.ir_module, cpu)
