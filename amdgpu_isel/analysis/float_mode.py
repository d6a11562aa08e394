"""The floating-point mode that a function runs in."""

from __future__ import annotations

from amdgpu_isel.mir.function import Function
from amdgpu_isel.targets import Subtarget


class FloatMode:
    """The mode register as the function's header gives it."""

    __slots__ = ("ieee", "dx10_clamp", "_denormals", "_subtarget")

    def __init__(self, function: Function, subtarget: Subtarget) -> None:
        def setting(name: str) -> bool:
            return function.header.flag(f"machineFunctionInfo.mode.{name}", True)

        self._subtarget = subtarget
        self.ieee = setting("ieee") if subtarget.has("ieee-mode") else not function.ir.is_shader
        self.dx10_clamp = setting("dx10-clamp") or not subtarget.has("dx10-clamp-mode")
        self._denormals = {
            group: (setting(f"{group}-input-denormals"), setting(f"{group}-output-denormals"))
            for group in ("fp32", "fp64-fp16")
        }

    def denormals(self, bits: int) -> tuple[bool, bool]:
        """Whether denormal inputs, and denormal results, of that width are kept."""
        return self._denormals["fp32" if bits == 32 else "fp64-fp16"]

    def flushes_denormals(self, bits: int) -> bool:
        return not any(self.denormals(bits))

    def keeps_denormals(self, bits: int) -> bool:
        return all(self.denormals(bits))

    def has_fast_fma(self, bits: int) -> bool:
        """Whether a fused multiply-add beats a multiplication and an addition."""
        has = self._subtarget.has
        if bits == 16:
            return has("16-bit-insts") and not self.flushes_denormals(16)
        if bits != 32:
            return bits == 64
        if not has("mad-mac-f32-insts"):
            return has("fast-fmaf")
        if self.flushes_denormals(32):  # a mad will come, and only V_FMAC is as short
            return has("fast-fmaf") and has("dl-insts")
        return has("fast-fmaf") or has("dl-insts")
