"""Conditions and extractors that several families of rules share."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.match import extractor, variables
from amdgpu_isel.match.facts import register_in
from amdgpu_isel.match.patterns import Pattern, Source
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.selectors.selector import Selector


@question(Basis.STATIC)
def bus_can_carry(selector: Selector, *sources: Operand) -> bool:
    """Whether one VALU instruction may read all of these."""
    registers = (register_in(source) for source in sources)
    scalars = [reg for reg in registers if type(reg) is VReg and reg.bank == SGPR]
    return len(scalars) <= selector.subtarget.constant_bus_limit


fits_constant_bus = bus_can_carry(*variables("a b c"))


def takes(*signatures: str) -> Callable[[Selector, Instr], bool]:
    """The condition that an intrinsic's operands are registers and immediates, as in `rri`."""

    def has_its_operands(_: Selector, instr: Instr) -> bool:
        kinds = ({VReg: "r", int: "i"}.get(type(use), "?") for use in instr.uses)
        return "".join(kinds) in signatures

    return has_its_operands


def _under_needless_mask(selector: Selector, amount: VReg, bits: int) -> VReg | None:
    """What an AND masks, if the AND keeps all the bits that a shift of that width reads."""
    instr = amount.definition
    if instr is None or instr.opcode is not op.G_AND:
        return None
    source: VReg = instr.uses[0]
    mask = direct_constant(instr.uses[1])
    if mask is None:
        return None
    cleared = (bits - 1) & ~mask
    return source if not cleared or selector.values.masked_is_zero(source, cleared) else None


def shift_amount(bits: int) -> Callable[[Source], Pattern]:
    @extractor()
    def unmasked(selector: Selector, amount: VReg) -> VReg:
        """Any shift amount, less a needless mask."""
        return _under_needless_mask(selector, amount, bits) or amount

    return unmasked


@extractor(size=7)
def masked_amount(selector: Selector, amount: VReg) -> VReg | None:
    """A 32-bit shift's amount that has a needless mask, which makes for a larger pattern."""
    return _under_needless_mask(selector, amount, 32)
