"""Every check of MIR."""

from amdgpu_isel.check.fit import ensure_fit

__all__ = ["ensure_fit"]
