"""Times all the passes, and `compile`, against llc 22 on one core, in turn, and prints ours/llc.

    python benchmarks/whole_pipeline.py [--mir FOLDER] [--ir FOLDER]

Files start with a `RUN: llc` line: MIR that runs from behind the translator to selection, and LLVM
IR with only a triple and a chip. Without a folder the inputs are generated. Linux only.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import workloads
from speed import LLC, against_llc, by_chip, each, flags, llc_selects, ratios, size

from amdgpu_isel.native import BUILD
from amdgpu_isel.toolchain import compile_ir


def show(workload, measured):
    print("{}: {:.2f}x the time, {:.2f}x the memory".format(workload, *measured))


def on_mir(corpus, large, out, rounds):
    many = ratios(by_chip(corpus, out), each(LLC, corpus, out), rounds)
    show(f"{len(corpus)} files, one process a chip, against llc a file", many)
    show("large files", against_llc(large, out, rounds))
    middling = sorted(corpus, key=size)[len(corpus) // 2 :][:10]
    show("middling files", against_llc(middling, out, rounds))


def on_ir(sources, out, rounds):
    ours = [["amdgpu-isel", "compile", path, "-o", out / "k.o"] for path in sources]
    theirs = [[LLC, *flags(path), "-filetype=obj", path, "-o", out / "k.o"] for path in sources]
    show(f"compile, on {len(sources)} files", ratios(ours, theirs, rounds))

    def warm_ratio():
        start = time.perf_counter()
        for path in sources:
            compile_ir(path.read_text(), emit="obj")
        middle = time.perf_counter()
        for command in theirs:
            subprocess.run(command, check=True)
        return (middle - start) / (time.perf_counter() - middle)

    warm_ratio()
    warm = statistics.median(warm_ratio() for _ in range(rounds))
    print(f"compile_ir in a warm process: {warm:.2f}x the time")


def generated_ir(path, chip, steps):
    run_line = f"; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu={chip}\n"
    path.write_text(run_line + workloads.kernels(path.name, [steps]))
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mir", type=Path, metavar="FOLDER")
    parser.add_argument("--ir", type=Path, metavar="FOLDER")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(BUILD)
    with tempfile.TemporaryDirectory() as scratch:
        inputs, out = Path(scratch, "in"), Path(scratch, "out")
        inputs.mkdir()
        out.mkdir()
        if arguments.mir:
            corpus = [path for path in sorted(arguments.mir.rglob("*.mir")) if llc_selects(path)]
            large = sorted(corpus, key=size)[-5:]
        else:
            corpus = workloads.corpus(inputs, 90, workloads.PIPELINE)
            paths = [inputs / f"large{n}.mir" for n in range(5)]
            large = [workloads.write(path, [5_000], stage=workloads.PIPELINE) for path in paths]
        if arguments.ir:
            sources = sorted(arguments.ir.rglob("*.ll"))
        else:
            sources = [generated_ir(inputs / f"{c}.ll", c, 300) for c in workloads.CHIPS[3:]]
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        on_mir(corpus, large, out, arguments.rounds)
        on_ir(sources, out, arguments.rounds)


if __name__ == "__main__":
    main()
