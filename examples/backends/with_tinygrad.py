"""Compile tinygrad's kernels with amdgpu-isel in place of LLVM's instruction selector.

    python with_tinygrad.py [CHIP]

Needs `pip install tinygrad` and LLVM 22, but no GPU: tinygrad's NULL device runs nothing.
"""

import sys

from tinygrad import Context, Device, Tensor, dtypes
from tinygrad.device import Compiler

import amdgpu_isel
from amdgpu_isel.toolchain import compile_ir


class IselCompiler(Compiler):
    def __init__(self, arch):
        super().__init__()
        self.target = amdgpu_isel.subtarget(arch, "+cumode")  # as tinygrad launches its kernels

    def compile(self, src):
        # tinygrad writes raw IR, with its accumulators in memory, and loads unlinked objects.
        code = compile_ir(src, self.target, run_opt=True, emit="obj")
        print(f"{len(src.splitlines())} lines of IR: {len(code)} bytes for {self.target.name}")
        return code


if __name__ == "__main__":
    chip = sys.argv[1] if len(sys.argv) > 1 else "gfx1100"
    with Context(DEV=f"NULL:AMDLLVM:{chip}"):
        Device[Device.DEFAULT].renderer.compiler = IselCompiler(chip)
        a, b = (Tensor.empty(64, 64, dtype=dtypes.bfloat16) for _ in range(2))
        (a @ b).relu().realize()
