"""When the constant of `base + offset` may move from the program's add to an instruction's field.

The program's add wraps at the width of the pointer, and only its result matters. The hardware may
add in more bits, or judge the register before it adds the field. So besides a range, which is the
subtarget's data, a field may have a condition under which the two agree. Each is a row here.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from amdgpu_isel.analysis.addresses import Displaced, base_and_offset
from amdgpu_isel.mir.flags import INBOUNDS, NUW
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.selectors.addressing.address import (
    ERRATUM,
    MAY_WRAP,
    NO_FIELD,
    NOT_INBOUNDS,
    OUT_OF_RANGE,
    SIGN_UNKNOWN,
    Address,
)
from amdgpu_isel.selectors.selector import Selector


class Condition(NamedTuple):
    """It binds chips that have the feature `only_with`, if any, and none of `waived_by`.

    Any one of these meets it: a flag of `flags` on the add, an offset among `offsets`, or, with
    `nonnegative_base`, a base whose sign bit is 0. Otherwise `reason` says what is wrong.
    """

    reason: str
    only_with: str = ""
    waived_by: tuple[str, ...] = ()
    flags: int = 0
    offsets: range = range(0)
    nonnegative_base: bool = False

    def binds(self, has: Callable[[str], bool]) -> bool:
        return (not self.only_with or has(self.only_with)) and not any(map(has, self.waived_by))

    def is_met_by_add(self, offset: int, flags: int) -> bool:
        return bool(flags & self.flags) or self.offsets.start <= offset < self.offsets.stop


# A lane's private memory is smaller than this. So the base from which a step back of less than
# this reaches it lies below 2^31.
_PRIVATE_LIMIT = 1 << 30

# The bounds check sees the register alone, so a negative one fails though the sum is in bounds.
_LDS = Condition(
    SIGN_UNKNOWN, waived_by=("usable-ds-offset", "unsafe-ds-offset-folding"), nonnegative_base=True
)

# The register is taken as unsigned, so a negative one is far out and no offset brings it back.
SCRATCH = Condition(
    SIGN_UNKNOWN,
    waived_by=("signed-scratch-offsets",),
    flags=NUW,
    offsets=range(1 - _PRIVATE_LIMIT, 0),
    nonnegative_base=True,
)

# By the name of the field's range. None stands for a field that is added just as the program adds.
CONDITIONS: dict[str, Condition | None] = {
    "global": None,
    # The register alone says which memory is meant, so it must point into the object accessed.
    "flat": Condition(NOT_INBOUNDS, flags=INBOUNDS),
    "ds": _LDS,
    "ds2_b32": _LDS,
    "ds2_b64": _LDS,
    "mubuf_offen": Condition(SIGN_UNKNOWN, "private-range-checked", nonnegative_base=True),
    "scratch": SCRATCH,
    # The program adds in 32 bits, and the hardware in more.
    "smem_buffer": Condition(MAY_WRAP, flags=NUW),
}


def range_obstacle(selector: Selector, limits: str, offset: int) -> str:
    """Why the range `limits` does not take `offset`; empty if it does."""
    if not offset or selector.answers.encoded_offset(limits, offset) is not None:
        return ""
    mode = selector.subtarget.address_modes.get(limits)
    if mode is None or not mode.encodable.highest:
        return NO_FIELD
    return ERRATUM if mode.errata and mode.encodes(offset) else OUT_OF_RANGE


def condition_obstacle(selector: Selector, limits: str, parts: Displaced) -> str:
    """Why the field `limits` might not give the program's sum; empty if it does."""
    condition = CONDITIONS[limits]
    if (
        condition is None
        or not parts.offset
        or not condition.binds(selector.has)
        or condition.is_met_by_add(parts.offset, parts.flags)
        or (condition.nonnegative_base and selector.values.sign_bit_is_zero(parts.base))
    ):
        return ""
    return condition.reason


class Folded(NamedTuple):
    """A pointer as `register + immediate`. If its `offset` did not fold, `reason` says why."""

    register: VReg
    immediate: int
    limits: str
    offset: int
    reason: str

    def address(self, mode: str, suffix: str, **operands: Operand) -> Address:
        """The immediate is the operand `offset`."""
        operands["offset"] = self.immediate
        return Address(mode, suffix, operands, self.limits, self.offset, self.reason)


def fold(selector: Selector, pointer: VReg, limits: str) -> Folded:
    """Put the whole of the pointer's constant in the field `limits`, or none of it."""
    parts = base_and_offset(pointer)
    offset = parts.offset
    reason = range_obstacle(selector, limits, offset) or condition_obstacle(selector, limits, parts)
    if reason or not offset:
        return Folded(pointer, 0, limits, offset, reason)
    return Folded(parts.base, offset, limits, offset, "")
