"""The time of `explain` as a ratio to that of `compile`, on a kernel of 11,000 instructions.

    python benchmarks/explaining.py

Needs LLVM 22. Times are of the CPU, with llc's included, and the least of three runs.
"""

import os
import subprocess
import tempfile
from pathlib import Path

BLOCKS, ELEMENTS = 20, 55
HEAD = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @big(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, float %z0) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr half, ptr addrspace(1) %in, i32 %id
  %q = getelementptr half, ptr addrspace(1) %out, i32 %id
  br label %b0
"""
ELEMENT = """  %a{n} = getelementptr [64 x half], ptr addrspace(1) %p, i64 {n}
  %h{n} = load half, ptr addrspace(1) %a{n}
  %f{n} = fpext half %h{n} to float
  %m{n} = fmul float %f{n}, %z{last}
  %x{n} = fadd float %m{n}, %z0
  %e{n} = call float @llvm.maxnum.f32(float %x{n}, float %f{n})
  %y{n} = fsub float %e{n}, %m{n}
  %z{n} = fmul float %y{n}, %x{n}
  %t{n} = fptrunc float %z{n} to half
  %o{n} = getelementptr [64 x half], ptr addrspace(1) %q, i64 {n}
  store half %t{n}, ptr addrspace(1) %o{n}
"""


def kernel():
    parts = [HEAD]
    for block in range(BLOCKS):
        numbers = range(block * ELEMENTS, (block + 1) * ELEMENTS)
        parts += f"b{block}:\n", *(ELEMENT.format(n=n + 1, last=n) for n in numbers)
        parts.append(f"  %c{block} = icmp eq i32 %n, {block}\n")
        parts.append(f"  br i1 %c{block}, label %b{BLOCKS}, label %b{block + 1}\n")
    return "".join(parts) + f"b{BLOCKS}:\n  ret void\n}}\n"


def seconds(*words):
    before = os.times()
    subprocess.run(["amdgpu-isel", *words, "--cpu=gfx942"], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "big.ll")
        path.write_text(kernel())
        commands = [("compile",), ("explain", "--summary"), ("explain", "--html", "-")]
        runs = [[seconds(*command, path) for command in commands] for _ in range(3)]
    least = [min(times) for times in zip(*runs, strict=True)]
    for command, time in zip(commands, least, strict=True):
        print(f"{' '.join(command):20}{time:6.2f} s{time / least[0]:6.2f}")


if __name__ == "__main__":
    main()
