"""From banks to register classes: which class a value gets, and how operands narrow it."""

from __future__ import annotations

from functools import cache
from typing import Any

from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, Bank, RegClass, class_for, reg_class
from amdgpu_isel.targets import Subtarget


class Classes:
    """The register classes of one subtarget."""

    def __init__(self, subtarget: Subtarget) -> None:
        wave32 = subtarget.wave_size == 32
        self.lane_mask = reg_class("sreg_32_xm0_xexec" if wave32 else "sreg_64_xexec")
        # Any register of a lane mask's size, EXEC and M0 included.
        self.boolean = reg_class("sreg_32" if wave32 else "sreg_64")
        self._aligned = subtarget.aligned_vgprs
        self._narrowest_vgpr = 16 if subtarget.has("use-real-true16") else 32
        self.for_bank = cache(self._for_bank)
        self._fits: dict[RegClass, Fit] = {}

    def _for_bank(self, bank: Bank | None, bits: int) -> RegClass | None:
        """The class for a value of that size in that bank, if there is one."""
        if bank == VCC:
            return self.lane_mask
        if bank is None:
            return None
        return class_for(
            bank, max(bits, self._narrowest_vgpr if bank == VGPR else 32), self._aligned
        )

    def of(self, reg: VReg) -> RegClass | None:
        """The class that a register has, or that its bank and type call for."""
        if reg.reg_class is not None:
            return reg.reg_class.allocatable_class()
        return self.for_bank(reg.bank, reg.type.bits)

    def fit(self, wanted: RegClass) -> Fit:
        if wanted not in self._fits:
            self._fits[wanted] = Fit(self, wanted)
        return self._fits[wanted]


classes_of = cache(Classes)


def narrowed(current: RegClass | None, bank: Bank | None, wanted: RegClass) -> RegClass | None:
    """The class of a register that must also lie in `wanted`; None if it cannot."""
    if current is not None:
        return current.common_subclass(wanted)
    banks = wanted.has_sgprs + wanted.has_vgprs + wanted.has_agprs
    covered = bank is None or (banks == 1 and wanted.bank == (SGPR if bank == VCC else bank))
    return wanted if covered else None


class Fit(dict[Any, RegClass | None]):
    """What an operand of class `wanted` does to a register, by its class or else its (bank, type).

    The answer is the register's new class, or None if it must go through a copy.
    """

    def __init__(self, classes: Classes, wanted: RegClass) -> None:
        self._classes = classes
        self.wanted = wanted

    def __missing__(self, state: Any) -> RegClass | None:
        current, bank = (state, None) if type(state) is RegClass else (None, state[0])
        own = (
            current.allocatable_class() if current else self._classes.for_bank(bank, state[1].bits)
        )
        found = self[state] = narrowed(current, bank, self._preferred(own))
        return found

    def _preferred(self, own: RegClass | None) -> RegClass:
        """An operand that takes several banks keeps a register in the one that it is in."""
        shared = (own and self.wanted.common_subclass(own)) or self.wanted
        return shared.allocatable_class() or shared

    def class_of_copy(self, reg: VReg) -> RegClass:
        return self._preferred(self._classes.of(reg))
