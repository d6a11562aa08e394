"""What an address mode decides, and the parts of a pointer that the modes look for."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.analysis.values import constant_of, defined_by, direct_constant, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.types import s32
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


def base_and_offset(pointer: VReg) -> tuple[VReg, int]:
    """`pointer` as a register plus a constant, which may be 0."""
    add = source_of(pointer).definition
    if add is not None and add.opcode is op.G_PTR_ADD:
        offset = constant_of(add.uses[1])
        if offset is not None:
            return add.uses[0], offset
    return pointer, 0


def range_fault(selector: Selector, limits: str, offset: int) -> str:
    """Why the range `limits` does not take `offset`; empty if it does."""
    if not offset or selector.answers.encoded_offset(limits, offset) is not None:
        return ""
    mode = selector.subtarget.address_modes.get(limits)
    if mode is None or not mode.encodable.highest:
        return NO_FIELD
    return ERRATUM if mode.errata and mode.encodes(offset) else OUT_OF_RANGE


def flags_of(pointer: VReg) -> int:
    """The flags of the add that makes `pointer`."""
    add = source_of(pointer).definition
    return add.flags if add else 0


def frame_index(reg: VReg) -> Operand | None:
    """The stack object whose address `reg` itself is defined to be."""
    instr = reg.definition
    return instr.uses[0] if instr is not None and instr.opcode is op.G_FRAME_INDEX else None


def unsigned_32(reg: VReg) -> VReg | None:
    """The 32-bit value that `reg` is, or is the zero extension of."""
    if reg.type is s32:
        return reg
    instr = reg.definition
    if instr is not None and instr.opcode is op.G_ZEXT:
        return instr.uses[0] if instr.uses[0].type is s32 else None
    halves = defined_by(op.G_MERGE_VALUES, reg)
    if halves and halves.uses[0].type is s32 and direct_constant(halves.uses[1]) == 0:
        low: VReg = halves.uses[0]
        return low
    return None


def fits_32_bits(offset: int) -> bool:
    return 0 <= offset < 1 << 32


def in_sgpr(selector: Selector, value: int) -> VReg:
    return selector.value("S_MOV_B32", value)


def in_vgpr(selector: Selector, value: int) -> VReg:
    return selector.value("V_MOV_B32_e32", value)
