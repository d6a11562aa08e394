"""Compile a Triton kernel with amdgpu-isel in place of LLVM's instruction selector.

    python with_triton.py [CHIP]

Needs `pip install triton` and LLVM 22, but neither a GPU nor torch.
"""

import re
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import amdgpu_isel
from amdgpu_isel.toolchain import compile_ir


def use_amdgpu_isel(backend, stages, options, language, capability):
    """Triton's stage hook. Our assembly goes on to Triton's own assembler and linker."""

    def make_amdgcn(ir, metadata):
        metadata["name"] = re.search(r"define amdgpu_kernel void @(\w+)", ir)[1]
        return compile_ir(ir, options.arch, emit="asm").decode()

    stages["amdgcn"] = make_amdgcn


triton.knobs.runtime.add_stages_inspection_hook = use_amdgpu_isel
# Triton's cache does not know of the hook, and would mix its own code with ours.
triton.knobs.cache.dir += f"-amdgpu-isel-{amdgpu_isel.__version__}"


@triton.jit
def softmax(out, rows, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * columns + column
    row = tl.load(rows + offsets, mask=column < columns, other=-float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + offsets, powers / tl.sum(powers, axis=0), mask=column < columns)


chip = amdgpu_isel.subtarget(sys.argv[1] if len(sys.argv) > 1 else "gfx942")
signature = {"out": "*bf16", "rows": "*bf16", "columns": "i32", "BLOCK": "constexpr"}
kernel = triton.compile(
    triton.compiler.ASTSource(softmax, signature, constexprs={"BLOCK": 512}),
    target=GPUTarget("hip", chip.name, chip.wave_size),
)
print(kernel.asm["amdgcn"])
print(f"{kernel.name}: a code object of {len(kernel.asm['hsaco'])} bytes for {chip.name}")
