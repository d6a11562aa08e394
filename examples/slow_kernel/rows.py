"""A slow Triton kernel and its fix, for the walk in docs/explain.md.

Running it writes `slow.ll` and `fixed.ll`. That needs `pip install triton`, but no GPU.
"""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def slow(out, rows, starts, scales, BLOCK: tl.constexpr):
    start = tl.load(starts + tl.program_id(0))
    scale = tl.load(scales + tl.program_id(0))
    offsets = start + tl.arange(0, BLOCK)
    row = tl.load(rows + offsets).to(tl.float32)
    row = row / scale
    tl.store(out + offsets, row.to(tl.float16))


@triton.jit
def fixed(out, rows, starts, scales, BLOCK: tl.constexpr):
    start = tl.multiple_of(tl.load(starts + tl.program_id(0)), 8)
    scale = tl.load(scales + tl.program_id(0))
    offsets = start + tl.arange(0, BLOCK)
    row = tl.load(rows + offsets).to(tl.float32)
    row = row * (1 / scale)
    tl.store(out + offsets, row.to(tl.float16))


types = {"out": "*fp16", "rows": "*fp16", "starts": "*i32", "scales": "*fp32", "BLOCK": "constexpr"}
aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}  # as a launch would find
here = Path(__file__).resolve().parent
for kernel in slow, fixed:
    source = triton.compiler.ASTSource(kernel, types, {"BLOCK": 2048}, aligned)
    ir = triton.compile(source, target=GPUTarget("hip", "gfx942", 64)).asm["llir"]
    (here / f"{kernel.__name__}.ll").write_text(ir.replace(f'directory: "{here}"', 'directory: ""'))
