"""What an address mode decides."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.selectors.selector import Selector

# Why a constant offset is not, or not wholly, in the instruction's offset field.
OUT_OF_RANGE = "out of range"
NO_FIELD = "the chip has no offset field in this mode"
ERRATUM = "ruled out by an erratum"
NOT_INBOUNDS = "the add is not inbounds"
SIGN_UNKNOWN = "the base may be negative"
MAY_WRAP = "the add may wrap"
SPLIT = "split between a register and the immediate"
IN_SOFFSET = "out of range, so it goes in soffset"


class Deferred:
    """An operand that takes code to make: `emit(selector, *arguments)`, once a rule is chosen."""

    __slots__ = ("emit", "arguments")

    def __init__(self, emit: Callable[..., Operand], *arguments: object) -> None:
        self.emit = emit
        self.arguments = arguments


class Address:
    """How one instruction reaches memory.

    `mode` names the address mode, and `suffix` is what it adds to an opcode. `operands` go by the
    instruction's names for them. Of the constant `offset` that the pointer adds, `folded` bytes are
    in the instruction, by the subtarget's range `limits`; `reason` says why the rest are not.
    """

    __slots__ = ("mode", "suffix", "operands", "limits", "offset", "folded", "reason")

    def __init__(
        self,
        mode: str,
        suffix: str,
        operands: dict[str, Operand],
        limits: str,
        offset: int = 0,
        reason: str = "",
        folded: int = 0,
    ) -> None:
        self.mode = mode
        self.suffix = suffix
        self.operands = operands
        self.limits = limits
        self.offset = offset
        self.reason = reason
        self.folded = folded if reason else offset

    def emit(self, selector: Selector) -> dict[str, Operand]:
        """The operands, after emitting what they need."""
        return {
            name: part.emit(selector, *part.arguments) if type(part) is Deferred else part
            for name, part in self.operands.items()
        }

    def __repr__(self) -> str:
        outcome = f"{self.folded} folded" + (f" ({self.reason})" if self.reason else "")
        return f"<{self.mode}: offset {self.offset}, {outcome}>"


def fits_32_bits(offset: int) -> bool:
    return 0 <= offset < 1 << 32


def in_sgpr(selector: Selector, value: int) -> VReg:
    return selector.value("S_MOV_B32", value)


def in_vgpr(selector: Selector, value: int) -> VReg:
    return selector.value("V_MOV_B32_e32", value)
