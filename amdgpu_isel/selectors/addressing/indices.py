"""The 32-bit register that the hardware adds to a base, once it has extended and scaled it.

With `scaled-offsets`, a bit of the cache policy multiplies the extended register by the size of
the access. With `signed-vector-offsets`, a VGPR is extended by its sign.
"""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.analysis.addresses import sign_extended, sum_behind, zero_extended
from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSW, NUW
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.selectors.selector import Selector

_SCALE_OFFSET = 1 << 11


class Index(NamedTuple):
    register: VReg
    is_scaled: bool = False

    def operands(self, name: str) -> dict[str, Operand]:
        return {name: self.register} | ({"cpol": _SCALE_OFFSET} if self.is_scaled else {})


def base_and_index(
    selector: Selector, pointer: VReg, *, signed: bool = False, may_scale: bool = True
) -> tuple[VReg, Index] | None:
    """A 64-bit pointer as a base and an index that the hardware takes as `signed`, or not."""
    add = sum_behind(pointer)
    if add is None:
        return None
    base, distance = add.uses
    if register := _extended(selector, distance, signed):
        return base, scaled_index(selector, register, signed) if may_scale else Index(register)
    product = _times_size(selector, distance) if may_scale else None
    register = _extended(selector, product.uses[0], signed) if product else None
    return (base, Index(register, True)) if register else None


def scaled_index(selector: Selector, distance: VReg, signed: bool) -> Index:
    """A 32-bit distance. The hardware's product does not wrap, so the program's must not."""
    product = _times_size(selector, distance)
    if product is None:
        return Index(distance)
    factor, growth = product.uses[0], (selector.instr.memory[0].size - 1).bit_length()
    if signed:
        is_exact = product.flags & NSW or selector.values.sign_bits(factor) > growth
    else:
        is_exact = product.flags & NUW or selector.values.known_bits(factor).leading_zeros >= growth
    return Index(factor, True) if is_exact else Index(distance)


def _extended(selector: Selector, value: VReg, signed: bool) -> VReg | None:
    """The 32-bit register that the hardware would extend to `value`."""
    if not signed:
        return zero_extended(value)
    low = zero_extended(value)
    return low if low and selector.values.sign_bit_is_zero(low) else sign_extended(value)


def _times_size(selector: Selector, value: VReg) -> Instr | None:
    """The instruction that makes `value` by multiplying with the size of the access."""
    instr = source_of(value).definition if selector.has("scaled-offsets") else None
    if instr is None or len(selector.instr.memory) != 1:
        return None
    size = selector.instr.memory[0].size
    if instr.opcode is op.G_SHL and size.bit_count() == 1:
        return instr if constant_of(instr.uses[1]) == size.bit_length() - 1 else None
    return instr if instr.opcode is op.G_MUL and constant_of(instr.uses[1]) == size else None
