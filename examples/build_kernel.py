"""Build a kernel in Python, test it against numpy, and take it to a code object.

Usage: build_kernel.py [OUT.hsaco]
"""

import sys
from pathlib import Path

import numpy as np

import amdgpu_isel
from amdgpu_isel import interpret, toolchain
from amdgpu_isel.interpret import Buffer
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.types import p1, s32

# y = matrix @ x, with one work-item for each row. p1 is a pointer to global memory, and s32 is
# any 32 bits: the operation says whether they are an integer or a float.
signature = {"y": p1, "matrix": p1, "x": p1, "rows": s32, "columns": s32}
k = amdgpu_isel.KernelBuilder("matvec", "gfx1100", signature, workgroup_size=32)
y, matrix, x, rows, columns = k.arguments

row = k.global_id()
with k.when(k.icmp("ult", row, rows)):
    start = k.element(matrix, k.build(op.G_MUL, s32, row, columns), s32)
    total = k.variable(k.float_constant(s32, 0.0))
    with k.loop(0, columns) as column:
        left = k.load(s32, k.element(start, column, s32))
        right = k.load(s32, k.element(x, column, s32))
        total.value = k.build(op.G_FMA, s32, left, right, total.value)
    k.store(total.value, k.element(y, row, s32))

selected = amdgpu_isel.select(k.finish())
count = len(list(selected["matvec"].instructions()))
print(f"selected {count} machine instructions for {k.subtarget.name}")

# No GPU is needed to try it: the interpreter runs the selected code.
random = np.random.default_rng(0)
values, vector = random.random((50, 7), np.float32), random.random(7, np.float32)
product = np.zeros(50, np.float32)
arguments = [Buffer(product), Buffer(values), Buffer(vector), np.uint32(50), np.uint32(7)]
interpret.run(selected["matvec"], k.subtarget, arguments=arguments, workgroups=2)
np.testing.assert_allclose(product, values @ vector, rtol=1e-6)
print(f"all {len(product)} rows agree with numpy")

# Register allocation, assembling and linking are LLVM's.
try:
    code = toolchain.code_object(selected)
except toolchain.MissingToolError as error:
    print(f"stopping after selection: {error}")
else:
    assert code.startswith(b"\x7fELF") and b"matvec.kd" in code
    print(f"linked a code object of {len(code)} bytes")
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_bytes(code)
