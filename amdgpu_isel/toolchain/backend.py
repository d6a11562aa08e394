"""From selected MIR to assembly, an object or a code object, with llc, llvm-mc and ld.lld."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from amdgpu_isel.analysis.inputs import stated_places
from amdgpu_isel.errors import Error
from amdgpu_isel.mir import Function, Module, generic, phys_reg
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import Target, TargetChoice
from amdgpu_isel.toolchain.llvm import ToolchainError, run_tool, target_flags

_GROUP_IDS = ("workGroupIDX", "workGroupIDY", "workGroupIDZ")
_IS_ENTRY = "machineFunctionInfo.isEntryFunction"


def for_llc(module: Module) -> str:
    """A module's text, less what llc prints but cannot read."""
    return module.ir_module.document + "".join(str(_readable(function)) for function in module)


def _readable(original: Function) -> Function:
    function = original.copy()
    half, whole = phys_reg("vcc_lo"), phys_reg("vcc")
    for instr in function.instructions():
        if instr.implicit and instr.opcode is not generic.INLINEASM:
            instr.implicit = tuple(
                r.with_reg(whole) if r.reg is half else r for r in instr.implicit
            )
        if "mmra " in instr.metadata:  # it only relaxes an ordering, so it is safe to drop
            instr.metadata = re.sub(r", mmra !\d+|mmra !\d+(, )?", "", instr.metadata)
    for physical, reg in function.live_ins.items():
        if reg is not None and reg.definition is None and reg.reg_class is None:
            function.live_ins[physical] = None  # MIR has no way to give it a type
    return function


def assembly(module: Module, target: Target = None, *, optimize: bool = True) -> str:
    """Have llc allocate registers for a selected module, and print it."""
    subtarget = _module_subtarget(module, target)
    resume = ["-x", "mir", "-global-isel", "-start-after=instruction-select", f"-O{2 * optimize}"]
    arguments = [*target_flags(subtarget), *resume, "-o", "-"]
    text = run_tool("llc", arguments, for_llc(module).encode()).decode()
    return _restore_user_sgpr_counts(text, module)


def _restore_user_sgpr_counts(text: str, module: Module) -> str:
    """Some chips need padding after the user SGPRs, and llc forgets it when it resumes from MIR.

    The hardware puts the work-group's id right behind them, so its register tells the count.
    """
    counts = {}
    for function in module:
        places = stated_places(function)
        ids = [places[name].register for name in _GROUP_IDS if name in places]
        if ids and ids[0].startswith("sgpr") and function.ir.is_kernel:
            counts[function.name] = ids[0].removeprefix("sgpr")

    def restored(descriptor: re.Match[str]) -> str:
        name = descriptor[2].strip('"')
        return f"{descriptor[1]} {counts[name]}" if name in counts else descriptor[0]

    return re.sub(r"(\.amdhsa_kernel (.*)\n(?:.*\n)*?.*user_sgpr_count) \d+", restored, text)


def object_file(module: Module, target: Target = None, *, optimize: bool = True) -> bytes:
    """A relocatable ELF object for a selected module."""
    flags = [
        flag.replace("-mtriple", "-triple")
        for flag in target_flags(_module_subtarget(module, target))
    ]
    text = assembly(module, target, optimize=optimize)
    return run_tool("llvm-mc", [*flags, "-filetype=obj", "-o", "-"], text.encode())


def code_object(module: Module, target: Target = None, *, optimize: bool = True) -> bytes:
    """A linked code object (`.hsaco`) for a selected module."""
    with tempfile.TemporaryDirectory() as folder:
        unlinked, linked = Path(folder, "kernel.o"), Path(folder, "kernel.hsaco")
        unlinked.write_bytes(object_file(module, target, optimize=optimize))
        try:
            run_tool("ld.lld", ["-shared", "--no-undefined", str(unlinked), "-o", str(linked)])
        except ToolchainError as error:
            if missing := re.findall(r"undefined (?:\w+ )?symbol: (.*)", str(error)):
                raise ToolchainError(
                    f"cannot link: nothing defines {', '.join(missing)}. OpenCL's built-ins come "
                    "from libclc, which must be installed and which has no image functions"
                ) from None
            raise
        return linked.read_bytes()


def _module_subtarget(module: Module, target: Target) -> Subtarget:
    if isinstance(module, Function):
        raise TypeError("expected a Module, and not one of its functions")
    if not module.functions:
        raise Error("the module has no functions")
    for function in module:
        if not function.header.flag("selected"):
            raise Error(f"function {function.name} is not selected yet")
    if not module.ir_module.text and any(f.header.flag(_IS_ENTRY) for f in module):
        raise Error("a kernel needs an LLVM IR module that defines it, for its descriptor")
    return TargetChoice.of(target).for_function(module.functions[0])
