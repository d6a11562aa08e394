"""Source modifiers: negations and absolute values that fold into a VOP3 instruction."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.match import extractor
from amdgpu_isel.match.terms import Basis, quantity
from amdgpu_isel.mir.flags import NSZ
from amdgpu_isel.mir.generic import COPY, G_FABS, G_FCONSTANT, G_FNEG, G_FSUB
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.selectors.selector import Modified, Selector

NEG: Final = 1
ABS: Final = 2
OP_SEL: Final = 4  # read the high half
OP_SEL_HI: Final = (
    8  # packed: the high element reads the high half; mixed precision: the source is a half
)
NEG_HI: Final = ABS  # packed sources have no absolute value

_MAY_HIDE_MODIFIERS: Final = frozenset((G_FNEG, G_FABS, G_FSUB, COPY))


def _subtracts_from_zero(instr: Instr) -> bool:
    """`0 - 0` is not `-0`, so a positive zero counts only where its sign does not matter."""
    minuend = instr.uses[0].definition
    if minuend is None or minuend.opcode is not G_FCONSTANT or minuend.uses[0].value != 0:
        return False
    return bool(minuend.uses[0].pattern or instr.flags & NSZ)


def peel(reg: VReg, *, arithmetic: bool = True, absolute: bool = True) -> tuple[VReg, int]:
    """The value under a negation and an absolute value, and the modifiers that restore them.

    Only an `arithmetic` reader may take `-0 - x` for a negation, as the subtraction also quiets.
    """
    instr = source_of(reg).definition
    if instr is None:
        return reg, 0
    modifiers = 0
    if instr.opcode is G_FNEG:
        reg, modifiers = instr.uses[0], NEG
        instr = source_of(reg).definition
    elif instr.opcode is G_FSUB and arithmetic and _subtracts_from_zero(instr):
        return instr.uses[1], NEG
    if instr is not None and instr.opcode is G_FABS and absolute:
        return instr.uses[0], modifiers | ABS
    return reg, modifiers


@extractor(size=3)
def mods(_: Selector, operand: VReg) -> VReg | Modified:
    """Any source of float arithmetic, less the `fneg` and `fabs` around it."""
    instr = operand.definition
    if instr is None or instr.opcode not in _MAY_HIDE_MODIFIERS:
        return operand
    reg, modifiers = peel(operand)
    return Modified(reg, modifiers, operand) if modifiers else operand


@extractor(size=3)
def negation(_: Selector, operand: VReg) -> VReg | Modified:
    """Like `mods`, for an instruction that cannot take an absolute value."""
    reg, modifiers = peel(operand, absolute=False)
    return Modified(reg, modifiers, operand) if modifiers else operand


@extractor(size=3)
def half_mods(selector: Selector, operand: VReg) -> VReg | Modified:
    """Like `mods`, for one or two sources of an instruction on halves.

    A true 16-bit one reads them where they are, as its constant bus carries two values.
    """
    reg, modifiers = peel(operand)
    original = None if selector.has("use-real-true16") else operand
    return Modified(reg, modifiers, original) if modifiers else operand


@extractor(size=3)
def uncopied_mods(_: Selector, operand: VReg) -> Modified:
    """Like `mods`, but a source stays in its SGPR. Three of them need `bus_can_share`."""
    return Modified(*peel(operand))


@quantity(Basis.STATIC)
def modifiers_of(_: Selector, source: VReg | Modified) -> int:
    return source.modifiers if isinstance(source, Modified) else 0


@extractor(size=3)
def sign_mods(_: Selector, operand: VReg) -> VReg | Modified:
    """Like `mods`, for an instruction that moves or inspects the bits as they are."""
    reg, modifiers = peel(operand, arithmetic=False)
    return Modified(reg, modifiers, operand) if modifiers else operand


@extractor(size=3)
def no_mods(_: Selector, operand: VReg) -> VReg | None:
    """A source with no `fneg` or `fabs` to fold."""
    instr = source_of(operand).definition
    return None if instr is not None and instr.opcode in (G_FNEG, G_FABS) else operand
