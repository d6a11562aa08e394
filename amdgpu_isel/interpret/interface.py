"""What two functions have in common when many passes lie between them.

Across one of our passes nearly everything stays: registers, stack objects, fences. From IR to
machine code only the calling convention does, with the memory that others can see.
"""

from __future__ import annotations

import re

from attrs import frozen

from amdgpu_isel.interpret.abi import has_frame
from amdgpu_isel.interpret.shared_variables import SharedVariables, shared_variables
from amdgpu_isel.mir import Function, Instr, PhysReg, VReg, generic, phys_reg
from amdgpu_isel.mir.flags import DEF
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.mir.machine_rows import machine_row
from amdgpu_isel.mir.opcode import LOADS, TERMINATOR
from amdgpu_isel.mir.operands import FrameIndex

# Fences and atomic accesses become waits, loops and cache operations, and llc adds hints.
_HIDDEN_EFFECT = re.compile(r"fence|use|s\.(waitcnt|setprio|sleep)|.* scope")
# From register 32 on, the C convention preserves eight registers of every sixteen.
_PRESERVED = [
    *(f"sgpr{n}" for n in range(30, 106) if n < 32 or n % 16 < 8),
    *(f"vgpr{n}" for n in range(32, 256) if n % 16 >= 8),
]
_LAST_ARGUMENT_SGPR = "sgpr29"
_KEEP_A_POINTER = (
    *(generic.G_PTR_ADD, generic.G_PTRMASK, generic.G_PHI, generic.G_SELECT, generic.COPY),
    *(generic.G_ADDRSPACE_CAST, generic.G_FREEZE),
)
_ONLY_USE_A_POINTER = (
    *(generic.G_ICMP, generic.G_MEMCPY, generic.G_MEMCPY_INLINE, generic.G_MEMMOVE),
    *(generic.G_MEMSET, generic.LIFETIME_START, generic.LIFETIME_END),
)


@frozen
class Interface:
    """`returned` and `passed` are the registers that BEFORE gives its caller and its callees."""

    before: Function
    returned: list[PhysReg]
    passed: list[PhysReg]
    variables: SharedVariables

    def shows(self, effect: str) -> bool:
        is_void = effect == "return" and self.before.ir.is_entry and not self.returned
        return not is_void and not _HIDDEN_EFFECT.fullmatch(effect)

    def has_uniform_arguments_in_lanes(self) -> bool:
        """Whether one that is `inreg` may have gone to the stack or, for want of room, a VGPR."""
        function, ir = self.before, self.before.ir
        if ir.is_entry or not any("inreg" in each.split() for each in ir.arguments):
            return False
        is_full = phys_reg(_LAST_ARGUMENT_SGPR) in function.blocks[0].live_ins
        return is_full or bool(function.header.entries("fixedStack"))

    def may_call_in_whole_wave(self) -> bool:
        opcodes = {instr.opcode for instr in self.before.instructions()}
        return generic.G_SI_CALL in opcodes and any(op.name.endswith(".wwm") for op in opcodes)

    def leaked_address(self) -> Instr | None:
        """One that shows the address of a stack object, which is the compiler's to choose."""
        pending = [
            instr.defs[0]
            for instr in self.before.instructions()
            if instr.opcode is generic.G_FRAME_INDEX
            and type(slot := instr.uses[0]) is FrameIndex
            and not slot.is_fixed
        ]
        seen = set(pending)
        for pointer in pending:
            for user in pointer.users:
                if user.opcode in _KEEP_A_POINTER and type(result := user.defs[0]) is VReg:
                    pending += {result} - seen
                    seen.add(result)
                elif user.opcode is generic.G_STORE:
                    if user.uses[0] is pointer:
                        return user  # type: ignore[no-any-return]
                elif not user.opcode.traits & LOADS and user.opcode not in _ONLY_USE_A_POINTER:
                    return user  # type: ignore[no-any-return]
        return None


def interface_between(before: Function, after: Function) -> Interface | None:
    """None if they are close enough to be compared in full."""
    is_allocated = before.header.flag("isSSA", True) and not after.header.flag("isSSA", True)
    if not before.ir_module.is_as_given and not (is_allocated and before.ir.has_code):
        return None
    returned: dict[PhysReg, None] = {}
    passed: dict[PhysReg, None] = {}
    for instr in before.instructions():
        read = (register_of(ref) for ref in instr.implicit if not ref.flags & DEF)
        general = [r for r in read if type(r) is PhysReg and r.name[1:4] == "gpr"]
        row = machine_row(instr.opcode.name)
        if instr.opcode is generic.G_SI_CALL or (row and "call" in row["flags"]):
            passed |= dict.fromkeys(general)
        elif instr.opcode.traits & TERMINATOR:
            returned |= dict.fromkeys(general)
    returned |= dict.fromkeys(_borrowed_registers(after))
    return Interface(before, [*returned], [*passed], shared_variables(before, after))


def _borrowed_registers(function: Function) -> list[PhysReg]:
    """Those that it writes, and must restore for a caller that knows only its convention."""
    ir = function.ir
    is_public = ir.calling_convention in ("ccc", "fastcc") and ir.linkage == "external"
    if not is_public or not has_frame(function):
        return []
    results = (register_of(result) for instr in function.instructions() for result in instr.defs)
    written = {unit for result in results for unit in getattr(result, "units", ())}
    return [phys_reg(name) for name in _PRESERVED if name in written]
