"""Conditions that several families of rules share."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.selectors.selector import Selector


def fits_constant_bus(selector: Selector, _: Instr, a: VReg, b: VReg, c: VReg) -> bool:
    """Whether one VALU instruction may read all three."""
    scalars = (a.bank == SGPR) + (b.bank == SGPR) + (c.bank == SGPR)
    return scalars <= selector.subtarget.constant_bus_limit


def takes(*signatures: str) -> Callable[[Selector, Instr], bool]:
    """The condition that an intrinsic's operands are registers and immediates, as in `rri`."""

    def has_its_operands(_: Selector, instr: Instr) -> bool:
        kinds = ({VReg: "r", int: "i"}.get(type(use), "?") for use in instr.uses)
        return "".join(kinds) in signatures

    return has_its_operands
