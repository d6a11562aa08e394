"""Whether a floating-point value can be a NaN, and whether it is in canonical form."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.values import float_constant_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NNAN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.operands import FRACTION_BITS, FloatConst
from amdgpu_isel.targets import Subtarget

_MAX_NAN_DEPTH: Final = 32
_MAX_CANONICAL_DEPTH: Final = 5


# Operations that never give a signaling NaN.
_QUIETING: Final = {
    *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FMA, op.G_FMAD),
    *(op.G_FSIN, op.G_FCOS, op.G_FTAN, op.G_FASIN, op.G_FACOS, op.G_FATAN, op.G_FATAN2),
    *(op.G_FSINH, op.G_FCOSH, op.G_FTANH, op.G_FPEXT, op.G_FPTRUNC, op.G_FCANONICALIZE),
}
_IEEE_MIN_MAX: Final = (op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE)
_MIN_MAX: Final = (op.G_FMINNUM, op.G_FMAXNUM)
_NEWER_MIN_MAX: Final = (op.G_FMINIMUM, op.G_FMAXIMUM, op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM)
WITH_KNOWN_NANS: Final = (*_MIN_MAX, *_IEEE_MIN_MAX, *sorted(_QUIETING, key=str))

# Operations that also flush a denormal result where the mode says so.
_CANONICALIZING: Final = frozenset(
    {
        *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FMA, op.G_FMAD),
        *(op.G_FCEIL, op.G_FFLOOR, op.G_FRINT, op.G_FNEARBYINT, op.G_INTRINSIC_FPTRUNC_ROUND),
        *(op.G_INTRINSIC_TRUNC, op.G_INTRINSIC_ROUNDEVEN, op.G_FSQRT, op.G_FPOW, op.G_FPEXT),
        *(op.G_FLOG, op.G_FLOG2, op.G_FLOG10, op.G_FPTRUNC, op.G_FCANONICALIZE),
        *(op.G_AMDGPU_RCP_IFLAG, op.G_AMDGPU_CVT_F32_UBYTE0, op.G_AMDGPU_CVT_F32_UBYTE1),
        *(op.G_AMDGPU_CVT_F32_UBYTE2, op.G_AMDGPU_CVT_F32_UBYTE3),
    }
)


def is_signaling_nan(number: FloatConst) -> bool:
    quiet_bit = 1 << FRACTION_BITS[number.kind] - 1
    return math.isnan(number.value) and not number.pattern & quiet_bit


def is_denormal(number: FloatConst) -> bool:
    magnitude = number.pattern & (1 << number.bits - 1) - 1
    return 0 < magnitude < 1 << FRACTION_BITS[number.kind]


def is_never_nan(reg: VReg, signaling_only: bool = False) -> bool:
    """Whether no element can be a NaN; or, with `signaling_only`, a signaling one."""
    return _is_never_nan(reg, signaling_only, 0, {})


def _is_never_nan(reg: VReg, signaling_only: bool, depth: int, known: dict[object, bool]) -> bool:
    instr, key = reg.definition, (reg, signaling_only, depth)
    if instr is None or depth > _MAX_NAN_DEPTH:
        return False
    if key not in known:
        known[key] = makes_no_nan(
            instr,
            signaling_only,
            lambda source, only: _is_never_nan(source, only, depth + 1, known),
        )
    return known[key]


def makes_no_nan(instr: Instr, signaling_only: bool, never: Callable[[VReg, bool], bool]) -> bool:
    """`is_never_nan` of its result, given that of its operands."""
    opcode, uses = instr.opcode, instr.uses
    if instr.flags & NNAN:
        return True
    if opcode is op.G_FCONSTANT and uses[0].kind in FRACTION_BITS:
        return not (is_signaling_nan(uses[0]) if signaling_only else math.isnan(uses[0].value))
    if opcode is op.G_BUILD_VECTOR:
        return all(never(element, signaling_only) for element in uses)
    if opcode in _MIN_MAX:
        return any(never(source, signaling_only) for source in uses)
    if opcode in _IEEE_MIN_MAX:  # a NaN takes one signaling operand, or two of any kind
        return signaling_only or (
            all(never(source, True) for source in uses)
            and any(never(source, False) for source in uses)
        )
    return signaling_only and opcode in _QUIETING


def is_canonicalized(reg: VReg, mode: FloatMode, subtarget: Subtarget, depth: int = 0) -> bool:
    """Whether G_FCANONICALIZE would leave the value as it is."""
    instr = reg.definition
    if instr is None:
        return False
    opcode = instr.opcode
    if opcode is op.G_FCANONICALIZE:
        return True
    if (number := float_constant_of(reg)) and number.kind in FRACTION_BITS:
        keeps_value = not is_denormal(number) or mode.keeps_denormals(number.bits)
        return keeps_value and not is_signaling_nan(number)
    if depth >= _MAX_CANONICAL_DEPTH:
        return False
    if opcode in (op.G_FNEG, op.G_FABS, op.G_FCOPYSIGN):
        return is_canonicalized(instr.uses[0], mode, subtarget, depth + 1)
    if opcode in _MIN_MAX + _IEEE_MIN_MAX + _NEWER_MIN_MAX:
        bits = reg.type.element.bits
        if subtarget.has("min-max-denorm-modes") or not mode.flushes_denormals(bits):
            return True
    elif opcode is not op.G_BUILD_VECTOR:
        if opcode.is_intrinsic:
            return intrinsic_info(opcode.name).is_canonical
        return opcode in _CANONICALIZING
    return all(is_canonicalized(source, mode, subtarget, depth + 1) for source in instr.uses)
