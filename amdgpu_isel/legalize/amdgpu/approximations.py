"""Where the hardware's 32-bit approximations, which flush denormals, can be used as they are."""

from __future__ import annotations

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.float_math import FloatMath
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s16, s32

_NEVER_DENORMAL = {
    "G_FSQRT",
    *(f"llvm.amdgcn.{name}" for name in ("frexp.mant", "log", "log.clamp", "exp2", "sqrt")),
}
_BASE_2_INTRINSICS = {op.G_FLOG2: "amdgcn.log", op.G_FEXP2: "amdgcn.exp2"}


def _denormal_modes(b: AMDGPUBuilder) -> list[str]:
    """For results first and inputs last. The attributes decide, as in llc, and not the header."""
    attributes = b.function.ir.attributes
    modes = attributes.get("denormal-fp-math-f32") or attributes.get("denormal-fp-math", "")
    return modes.split(",")


def may_be_denormal(b: AMDGPUBuilder, x: VReg) -> bool:
    if _denormal_modes(b)[-1] == "preserve-sign":
        return False
    source = x.definition
    if source is None:
        return True
    is_from_half = source.opcode is op.G_FPEXT and source.uses[0].type is s16
    return not (
        is_from_half or source.opcode is op.G_FFREXP or source.opcode.name in _NEVER_DENORMAL
    )


def keeps_denormal_results(b: AMDGPUBuilder, x: VReg) -> bool:
    return x.type is s32 and _denormal_modes(b)[0] != "preserve-sign"


def half_by_way_of_float(b: AMDGPUBuilder, instr: Instr) -> None:
    """No half is a denormal float, and the approximation has digits to spare."""
    f = FloatMath(b, s32, instr.flags)
    result = f.call(_BASE_2_INTRINSICS.get(instr.opcode, "amdgcn.sqrt"), f.convert(instr.uses[0]))
    f.of_type(s16).convert(result, instr.defs[0])
