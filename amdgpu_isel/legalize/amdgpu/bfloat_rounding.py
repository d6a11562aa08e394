"""Rounding to the nearest bfloat, ties to even, and only once.

A float rounds when 0x7FFF is added to its bits, and one more if a tie is to go away from zero. A
value that had to be rounded to become a float may only seem a tie, and then its error decides.
"""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.targets import Subtarget

_QUIET_BIT = 1 << 22
_FLOAT_DIGITS = 24


class Bfloat(NamedTuple):
    """One value in both of the forms that its users may want."""

    bits: VReg
    as_float: VReg


class BfloatRounder(Builder):
    """`wide_nan` says that a value may be a NaN with a payload in the bits that are dropped."""

    def __init__(self, function: Function, subtarget: Subtarget) -> None:
        super().__init__(function)
        self._is_native = subtarget.has_instruction("V_CVT_PK_BF16_F32_e64")

    def word(self, opcode: Opcode, value: VReg, constant: int) -> VReg:
        return self.build(opcode, s32, value, self.constant(s32, constant))

    def high_half(self, word: VReg) -> VReg:
        return self.word(op.G_AND, word, 0xFFFF0000)

    def exactly(self, x: VReg) -> Bfloat:
        """A float whose low half is zero."""
        return Bfloat(self.build(op.G_TRUNC, s16, self.word(op.G_LSHR, x, 16)), x)

    def nearest(self, x: VReg, *, wide_nan: bool) -> Bfloat:
        if not self._is_native:
            return self._carried(x, self._is_odd(x), wide_nan)
        zero = self.constant(s32, 0)
        low = self.build(op.G_AMDGPU_CVT_PK_BF16_F32, s32, x, zero)
        high = self.build(op.G_AMDGPU_CVT_PK_BF16_F32, s32, zero, x)
        return Bfloat(self.build(op.G_TRUNC, s16, low), high)

    def from_double(self, x: VReg, *, wide_nan: bool) -> Bfloat:
        near = self.build(op.G_FPTRUNC, s32, x)
        error = self.build(op.G_FSUB, x.type, x, self.build(op.G_FPEXT, x.type, near))
        return self._carried(near, self._tie_goes_out(near, error), wide_nan)

    def fused(self, x: VReg, y: VReg, addend: VReg) -> Bfloat:
        """A product has 16 digits, too few to come within a float's rounding of a tie from afar.

        So a false tie is the product plus a far smaller addend, whose error is found exactly.
        """
        near = self.build(op.G_FMA, s32, x, y, addend)
        rest = self.build(op.G_FMA, s32, x, y, self.build(op.G_FNEG, s32, near))
        error = self.build(op.G_FADD, s32, rest, addend)
        return self._carried(near, self._tie_goes_out(near, error), wide_nan=False)

    def shortened_for_float(self, n: VReg, *, is_signed: bool) -> VReg:
        """An integer that a float holds exactly, and that has the same nearest bfloat as `n`.

        The last digit that is kept stands for all those after it: it is set if any of them is.
        """
        ty = n.type
        magnitude = n
        if is_signed:
            signs = self.build(op.G_ASHR, ty, n, self.constant(s32, ty.bits - 1))
            magnitude = self.build(op.G_XOR, ty, n, signs)
        nonzero = self.build(op.G_OR, ty, magnitude, self.constant(ty, 1))
        most = self.constant(ty, (1 << ty.bits - _FLOAT_DIGITS) - 1)
        excess = self.build(op.G_LSHR, ty, most, self.build(op.G_CTLZ_ZERO_UNDEF, s32, nonzero))
        carry = self.build(op.G_ADD, ty, self.build(op.G_AND, ty, n, excess), excess)
        return self.build(op.G_AND, ty, self.build(op.G_OR, ty, n, carry), self.invert(excess))

    def _is_odd(self, x: VReg) -> VReg:
        return self.word(op.G_AND, self.word(op.G_LSHR, x, 16), 1)

    def _tie_goes_out(self, near: VReg, error: VReg) -> VReg:
        """1 if the error leads away from zero; without an error, if `near` is odd."""
        sign = error if error.type is s32 else self.unmerge(s32, error)[-1]
        agrees = self.word(op.G_LSHR, self.invert(self.build(op.G_XOR, s32, sign, near)), 31)
        is_exact = self.fcmp("oeq", error, self.float_constant(error.type, 0.0))
        return self.build(op.G_SELECT, s32, is_exact, self._is_odd(near), agrees)

    def _carried(self, x: VReg, tie_goes_out: VReg, wide_nan: bool) -> Bfloat:
        word = self.word(op.G_ADD, self.build(op.G_ADD, s32, x, tie_goes_out), 0x7FFF)
        if wide_nan:  # it could carry into the sign, or lose its whole payload
            quieted = self.word(op.G_OR, x, _QUIET_BIT)
            word = self.build(op.G_SELECT, s32, self.fcmp("uno", x, x), quieted, word)
        return Bfloat(self.exactly(word).bits, self.high_half(word))
