"""LLVM's AMDGPU GlobalISel back end in Python."""

__version__ = "0.1.0"
