"""Conditions that several families of rules share."""

from __future__ import annotations

from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.selectors.selector import Selector


def fits_constant_bus(selector: Selector, _: Instr, a: VReg, b: VReg, c: VReg) -> bool:
    """Whether one VALU instruction may read all three."""
    scalars = (a.bank == SGPR) + (b.bank == SGPR) + (c.bank == SGPR)
    return scalars <= selector.subtarget.constant_bus_limit
