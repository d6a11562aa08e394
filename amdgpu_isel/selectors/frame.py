"""Settles the registers of the stack frame, and records them in the header."""

from __future__ import annotations

import re
from collections.abc import Iterable

from amdgpu_isel.analysis.workgroup import min_waves
from amdgpu_isel.mir.function import FRAME_PLACEHOLDERS, Function
from amdgpu_isel.mir.generic import COPY, INLINEASM
from amdgpu_isel.mir.instr import Instr, RegRef, register_of
from amdgpu_isel.mir.registers import PhysReg, phys_reg, sgpr_tuple
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets import Subtarget

_ALIGNS_STACK = 2  # a flag of inline assembly


def finish_frame(selector: Selector) -> None:
    function, subtarget, kept = selector.function, selector.subtarget, selector.unvouched
    header = function.header
    if any(map(_is_call, kept)):
        header.set("frameInfo.hasCalls", True)
    sgprs = _usable_sgprs(function, subtarget)
    is_entry = header.flag("machineFunctionInfo.isEntryFunction")
    if is_entry:
        for field, name in _entry_registers(function, subtarget, sgprs).items():
            header.set(f"machineFunctionInfo.{field}", f"${name}")
    uses_scratch = selector.uses_scratch
    if uses_scratch and not is_entry:
        _take_callers_descriptor(selector)
    spare = (
        sgpr_tuple(sgprs - 1, 1) if selector.wave_size == 32 else sgpr_tuple(sgprs // 2 * 2 - 2, 2)
    )
    header.set("machineFunctionInfo.sgprForEXECCopy", f"${spare}")

    settled = {
        phys_reg(name): function.frame_register(field) for field, name in FRAME_PLACEHOLDERS.items()
    }
    settled = {old: new for old, new in settled.items() if old is not new}
    # The only placeholder that a rule writes is the scratch descriptor.
    is_anywhere = uses_scratch and phys_reg(FRAME_PLACEHOLDERS["scratchRSrcReg"]) in settled
    accesses = [instr for instr in function.instructions() if instr.memory] if is_anywhere else []
    _rename(kept + selector.copies + accesses, settled, selector.vcc)


def _take_callers_descriptor(selector: Selector) -> None:
    """Unless the header says otherwise, it is where the calling convention puts it."""
    if selector.scratch_resource.name != FRAME_PLACEHOLDERS["scratchRSrcReg"]:
        return
    descriptor = phys_reg(sgpr_tuple(0, 4))
    for copy in selector.copies:
        for reg in map(register_of, copy.defs + copy.uses):
            is_other = type(reg) is PhysReg and reg is not descriptor
            if is_other and not set(reg.units).isdisjoint(descriptor.units):
                selector.instr = copy
                raise selector.cannot(
                    f"{reg} is part of the scratch descriptor, unless"
                    " machineFunctionInfo.scratchRSrcReg names other registers"
                )
    selector.function.header.set("machineFunctionInfo.scratchRSrcReg", descriptor.text)


def _is_call(instr: Instr) -> bool:
    if instr.opcode is INLINEASM and len(instr.uses) > 1:
        flags = instr.uses[1]
        return bool((flags if type(flags) is int else flags.value) & _ALIGNS_STACK)
    return instr.opcode.name in ("SI_CALL", "SI_CALL_ISEL")


def _usable_sgprs(function: Function, subtarget: Subtarget) -> int:
    """How many SGPRs the function may use, at the occupancy that its attributes ask for."""
    ir = function.ir
    flat_scratch_init = (
        subtarget.has("flat-address-space")
        and ir.is_entry
        and (subtarget.os in ("amdhsa", "mesa3d") or subtarget.has("flat-scratch-enabled"))
        and (
            subtarget.has("flat-scratch-enabled")
            or not (ir.is_shader or "amdgpu-no-flat-scratch-init" in ir.attributes)
        )
    )
    return subtarget.max_sgprs(min_waves(function, subtarget), flat_scratch_init=flat_scratch_init)


def _entry_registers(function: Function, subtarget: Subtarget, sgprs: int) -> dict[str, str]:
    """A kernel has no caller to hand it a stack, so it picks the registers itself."""
    header = function.header
    chosen = {"stackPtrOffsetReg": "sgpr32"}
    has_stack = header.flag("frameInfo.hasCalls") or bool(
        header.entries("stack") or header.entries("fixedStack")
    )
    if not subtarget.has("flat-scratch-enabled"):
        preloaded = re.search(
            r"privateSegmentBuffer\W+reg\W+(\w+)", header.fields["machineFunctionInfo"]
        )
        if has_stack and preloaded:
            chosen["scratchRSrcReg"] = preloaded[1]
        else:
            chosen["scratchRSrcReg"] = sgpr_tuple(sgprs // 4 * 4 - 4, 4)
    stack = header.entries("stack")
    if any(entry.get("type") == "variable-sized" for entry in stack) or (
        header.flag("frameInfo.isFrameAddressTaken")
        or function.ir.attributes.get("frame-pointer") == "all"
    ):
        chosen["frameOffsetReg"] = "sgpr33"
    return chosen


def _rename(instrs: Iterable[Instr], settled: dict[PhysReg, PhysReg], vcc: PhysReg) -> None:
    """Put the settled registers for the placeholders, and this wave's VCC for an implicit one."""

    names = settled | {phys_reg("vcc"): vcc}
    renamed: dict[tuple[RegRef, ...], tuple[RegRef, ...]] = {}  # calls share their long lists
    for instr in instrs:
        refs = instr.implicit
        if refs and instr.opcode is not INLINEASM:
            if refs not in renamed:
                new = [ref.with_reg(names[ref.reg]) if ref.reg in names else ref for ref in refs]
                renamed[refs] = refs if new == [*refs] else tuple(new)
            instr.implicit = renamed[refs]
        for operand in instr.uses:
            if type(operand) is PhysReg and operand in settled:
                instr.uses = [settled.get(each, each) for each in instr.uses]
        if instr.opcode is COPY and instr.defs[0] in settled:
            instr.defs = [settled[instr.defs[0]]]
