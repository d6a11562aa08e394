"""Shows that reading and translating LLVM IR is linear, and times it against llc 22.

    python benchmarks/translator.py

For each shape it takes a function of 10,000 instructions and one of 100,000. Ratios of 10 are
linear. The last column is `amdgpu-llc` over llc, as whole processes on the larger one. Ours
includes the run of llc that parses the IR.
"""

import gc
import os
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path

from amdgpu_isel import Options, subtarget
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.toolchain import ir_passes
from amdgpu_isel.toolchain.llvm import find_tool, target_flags
from amdgpu_isel.translate.driver import translate, untranslated

CHIP = subtarget("gfx1100", triple="amdgcn-amd-amdhsa")
SIZES = 10_000, 100_000


def straight(size):
    for n in range(size // 4):
        yield f"%a{n} = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %v{n}"
        yield f"%l{n} = load i32, ptr addrspace(1) %a{n}"
        yield f"%v{n + 1} = add nsw i32 %l{n}, {n}"
        yield f"store i32 %v{n + 1}, ptr addrspace(1) %a{n}"


def loops(size):
    yield "br label %b0\nb0:"
    for n in range(size // 5):
        yield f"br label %l{n}\nl{n}: %i{n} = phi i32 [ %v{n}, %b{n} ], [ %v{n + 1}, %l{n} ]"
        yield f"%v{n + 1} = add i32 %i{n}, 3\n%c{n} = icmp slt i32 %v{n + 1}, {n}"
        yield f"br i1 %c{n}, label %l{n}, label %b{n + 1}\nb{n + 1}:"


def switch(size):
    cases = range(size // 2)
    yield f"switch i32 %v0, label %c0 [ {' '.join(f'i32 {n}, label %c{n}' for n in cases)} ]"
    yield from (f"c{n}: %r{n} = add i32 %v0, {n}\nbr label %end" for n in cases)
    yield f"end: %r = phi i32 {', '.join(f'[ %r{n}, %c{n} ]' for n in cases)}"


def aggregate(size):
    ty = f"[{size // 2} x i32]"
    for n in range(size // 2):
        yield f"%v{n + 1} = add i32 %v{n}, 1"
        yield f"%s{n + 1} = insertvalue {ty} {f'%s{n}' if n else 'poison'}, i32 %v{n}, {n}"


def source(shape, size):
    head = "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %v0) {"
    return "\n".join([head, *shape(size), "ret void }"])


def translate_once(text):
    start = time.process_time()
    (function,) = untranslated(IRModule(text))
    translate(function, CHIP, Options())
    return time.process_time() - start


def seconds_and_bytes(text):
    seconds = []
    for _ in range(3):
        gc.collect()
        seconds.append(translate_once(text))
    tracemalloc.start()
    translate_once(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak


def process_seconds(tool, path):
    bounds = ["-global-isel", "-start-before=irtranslator", "-stop-after=irtranslator"]
    start = os.times()
    subprocess.run([tool, *target_flags(CHIP), *bounds, path, "-o", os.devnull], check=True)
    return sum(os.times()[2:4]) - sum(start[2:4])


def main():
    gc.disable()  # as the commands do
    print("shape       10,000   100,000   time  memory  to llc")
    for shape in straight, loops, switch, aggregate:
        texts = [ir_passes.as_given(source(shape, size), CHIP).text for size in SIZES]
        (small, least), (large, most) = map(seconds_and_bytes, texts)
        row = f"{shape.__name__:<10}{small:6.2f} s{large:8.2f} s"
        row += f"{large / small:7.1f}{most / least:8.1f}"
        if shape is straight:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "large.ll")
                path.write_text(source(shape, SIZES[-1]))
                ours, theirs = (process_seconds(t, path) for t in ("amdgpu-llc", find_tool("llc")))
            row += f"{ours / theirs:8.1f}"
        print(row)


if __name__ == "__main__":
    main()
