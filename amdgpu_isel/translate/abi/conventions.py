"""The calling conventions, and the register or stack slot that each gives to a part of a value."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from amdgpu_isel.ir.module import CHAIN_CONVENTIONS, KERNEL_CONVENTIONS, SHADER_CONVENTIONS
from amdgpu_isel.ir.types import aligned
from amdgpu_isel.mir.registers import PhysReg, phys_reg
from amdgpu_isel.translate.translator import CannotTranslate

_SLOT_BYTES = 4


class Registers(NamedTuple):
    """Those that values may take, in order. `inreg` values take the SGPRs."""

    sgprs: range = range(0)
    vgprs: range = range(0)


class Convention(NamedTuple):
    arguments: Registers = Registers()
    results: Registers = Registers()
    is_entry: bool = False  # the hardware starts it, and nothing calls it
    is_kernel: bool = False
    is_shader: bool = False  # it has no caller to return to; integers are left in SGPRs
    takes_inputs: bool = False  # the ids and the pointers to the launch come with the arguments
    has_stack_arguments: bool = False
    inreg_overflows_to_vgprs: bool = False
    booleans_on_stack: bool = False
    scratch_descriptor: str = "sgpr0_sgpr1_sgpr2_sgpr3"
    preserved: str = ""  # the mask of the registers that a call keeps
    tail_call: str = ""  # its opcode
    tail_call_class: str = ""  # the registers that may hold the target of one


_FUNCTION = Convention(
    arguments=Registers(range(30), range(32)),
    results=Registers(vgprs=range(32)),
    takes_inputs=True,
    has_stack_arguments=True,
    inreg_overflows_to_vgprs=True,
    preserved="csr_amdgpu",
    tail_call="SI_TCRETURN",
    tail_call_class="ccr_sgpr_64",
)
_GRAPHICS_FUNCTION = Convention(
    arguments=Registers(range(4, 30), range(32)),
    results=Registers(vgprs=range(136)),
    has_stack_arguments=True,
    booleans_on_stack=True,
    preserved="csr_amdgpu_si_gfx",
    tail_call="SI_TCRETURN_GFX",
    tail_call_class="gfx_ccr_sgpr_64",
)
_KERNEL = Convention(is_entry=True, is_kernel=True, takes_inputs=True)
_SHADER = Convention(
    arguments=Registers(range(44), range(136)),
    results=Registers(range(44), range(136)),
    is_entry=True,
    is_shader=True,
)
CHAIN = Convention(
    arguments=Registers(range(105), range(8, 255)),
    is_shader=True,
    scratch_descriptor="sgpr48_sgpr49_sgpr50_sgpr51",
)
# It runs with every lane on, and its first argument says which lanes were on in the caller.
WHOLE_WAVE = _GRAPHICS_FUNCTION._replace(tail_call="", tail_call_class="")

_CONVENTIONS = {
    **dict.fromkeys(("ccc", "fastcc", "coldcc"), _FUNCTION),
    **dict.fromkeys(KERNEL_CONVENTIONS, _KERNEL),
    **dict.fromkeys(SHADER_CONVENTIONS, _SHADER),
    **dict.fromkeys(CHAIN_CONVENTIONS, CHAIN),
    "amdgpu_gfx": _GRAPHICS_FUNCTION,
    "amdgpu_gfx_whole_wave": WHOLE_WAVE,
}


def convention_named(name: str) -> Convention:
    if name not in _CONVENTIONS:
        raise CannotTranslate(f"AMDGPU has no calling convention {name}")
    return _CONVENTIONS[name]


class Allocator:
    """Hands out registers, other than the `reserved` ones, and room on the stack."""

    def __init__(self, registers: Registers, reserved: Collection[str] = ()) -> None:
        self._registers = registers
        self._taken = {unit for name in reserved for unit in name.split("_")}
        self._next = {"sgpr": registers.sgprs.start, "vgpr": registers.vgprs.start}
        self.stack_size = 0

    def register(self, is_scalar: bool) -> PhysReg | None:
        file = "sgpr" if is_scalar else "vgpr"
        number = self.first_free(file)
        if number not in (self._registers.sgprs if is_scalar else self._registers.vgprs):
            return None
        self._next[file] = number + 1
        return phys_reg(f"{file}{number}")

    def first_free(self, file: str) -> int:
        number = self._next[file]
        while f"{file}{number}" in self._taken:
            number += 1
        return number

    def stack_slot(self, size: int = _SLOT_BYTES, alignment: int = _SLOT_BYTES) -> int:
        offset = aligned(self.stack_size, max(alignment, _SLOT_BYTES))
        self.stack_size = offset + max(size, _SLOT_BYTES)
        return offset

    def argument(self, convention: Convention, in_sgpr: bool, is_boolean: bool) -> PhysReg | int:
        """A register, or an offset on the stack."""
        register = None
        if not (is_boolean and convention.booleans_on_stack):
            register = self.register(in_sgpr)
            if register is None and convention.inreg_overflows_to_vgprs:
                register = self.register(is_scalar=False)
        if register is not None:
            return register
        if not convention.has_stack_arguments:
            raise CannotTranslate("its arguments do not fit the registers of the convention")
        return self.stack_slot()
