"""Floating-point formats, and a short way to write arithmetic in them."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.operands import FLOAT_KINDS, FRACTION_BITS
from amdgpu_isel.mir.types import Type

# The bits of a G_IS_FPCLASS mask.
SIGNALING_NAN, QUIET_NAN = 1 << 0, 1 << 1
NEGATIVE_INFINITY, NEGATIVE_NORMAL, NEGATIVE_SUBNORMAL, NEGATIVE_ZERO = 4, 8, 16, 32
POSITIVE_ZERO, POSITIVE_SUBNORMAL, POSITIVE_NORMAL, POSITIVE_INFINITY = 64, 128, 256, 512
ZERO = NEGATIVE_ZERO | POSITIVE_ZERO


class FloatFormat(NamedTuple):
    """An IEEE binary format. The properties other than `bias` and `largest` are bit patterns."""

    bits: int
    fraction_bits: int

    @property
    def bias(self) -> int:
        return (1 << self.bits - self.fraction_bits - 2) - 1

    @property
    def largest(self) -> float:
        return float((2 - 2.0**-self.fraction_bits) * 2.0**self.bias)

    @property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @property
    def smallest_normal(self) -> int:
        return 1 << self.fraction_bits

    @property
    def infinity(self) -> int:
        return self.sign - self.smallest_normal


_FORMATS = {bits: FloatFormat(bits, FRACTION_BITS[kind]) for bits, kind in FLOAT_KINDS.items()}


def format_of(ty: Type) -> FloatFormat:
    require(ty.element.bits in _FORMATS, f"{ty} is not made of halves, floats or doubles")
    return _FORMATS[ty.element.bits]


# A register, or a number to make a constant of.
Real: TypeAlias = VReg | float


class FloatMath:
    """Builds operations of one type, all with the same flags. `into` names the result."""

    def __init__(self, b: ActionBuilder, ty: Type, flags: int = 0) -> None:
        format_of(ty)
        self._builder = b
        self.type = ty
        self.flags = flags

    @staticmethod
    def like(b: ActionBuilder, instr: Instr) -> FloatMath:
        """With the type and the flags of `instr`."""
        return FloatMath(b, instr.defs[0].type, instr.flags)

    @property
    def plain(self) -> FloatMath:
        return self.without(self.flags)

    def without(self, flags: int) -> FloatMath:
        return FloatMath(self._builder, self.type, self.flags & ~flags)

    def of_type(self, ty: Type) -> FloatMath:
        return FloatMath(self._builder, ty, self.flags)

    def value(self, real: Real) -> VReg:
        return real if isinstance(real, VReg) else self._builder.float_constant(self.type, real)

    def apply(self, opcode: Opcode, *sources: Real, into: VReg | None = None) -> VReg:
        uses = [self.value(source) for source in sources]
        return self._builder.build(opcode, into or self.type, *uses, flags=self.flags)

    def call(self, name: str, *sources: Real, into: VReg | None = None) -> VReg:
        """A pure intrinsic, named without its `llvm.`."""
        return self.apply(intrinsic(f"llvm.{name}"), *sources, into=into)

    def neg(self, x: Real) -> VReg:
        return self.apply(op.G_FNEG, x)

    def abs(self, x: Real) -> VReg:
        return self.apply(op.G_FABS, x)

    def trunc(self, x: Real) -> VReg:
        return self.apply(op.G_INTRINSIC_TRUNC, x)

    def add(self, x: Real, y: Real, into: VReg | None = None) -> VReg:
        return self.apply(op.G_FADD, x, y, into=into)

    def sub(self, x: Real, y: Real, into: VReg | None = None) -> VReg:
        return self.apply(op.G_FSUB, x, y, into=into)

    def mul(self, x: Real, y: Real, into: VReg | None = None) -> VReg:
        return self.apply(op.G_FMUL, x, y, into=into)

    def fma(self, x: Real, y: Real, z: Real, into: VReg | None = None) -> VReg:
        return self.apply(op.G_FMA, x, y, z, into=into)

    def mul_add(self, x: Real, y: Real, z: Real, into: VReg | None = None) -> VReg:
        """`x * y + z`, rounded twice."""
        return self.add(self.mul(x, y), z, into)

    def convert(self, x: VReg, into: VReg | None = None) -> VReg:
        """A float of any width as one of this type."""
        if x.type is self.type:
            return self._builder.copy(into, x) if into else x
        return self.apply(
            op.G_FPEXT if x.type.bits < self.type.bits else op.G_FPTRUNC, x, into=into
        )

    def compare(self, predicate: str, x: Real, y: Real) -> VReg:
        return self._builder.fcmp(predicate, self.value(x), self.value(y), flags=self.flags)

    def select(self, test: VReg, chosen: Real, other: Real, into: VReg | None = None) -> VReg:
        return self.apply(op.G_SELECT, test, chosen, other, into=into)
