"""Times whole processes against llc 22 on one core, in turn, and prints ours/llc.

    python benchmarks/speed.py [FOLDER]

FOLDER holds `.mir` files that start with a `# RUN: llc` line, such as those that
`amdgpu-isel conformance` builds; those that llc fails on are left out. Without it the inputs are
generated. Linux only.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import workloads

import amdgpu_isel
from amdgpu_isel import pipeline
from amdgpu_isel.cli.garbage import collect_rarely
from amdgpu_isel.toolchain.llvm import find_tool

LLC = find_tool("llc")
_LARGE = 7_000  # steps of a generated kernel, which make about 20,000 instructions


def size(path):
    return path.stat().st_size


def flags(path):
    with path.open() as file:
        return shlex.split(file.readline().partition("llc")[2])


def llc_selects(path):
    command = [LLC, *flags(path), path, "-o", os.devnull]
    quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(command, capture_output=True, env=quiet).returncode == 0


def measure(commands):
    """The seconds that the commands take in all, and the most KiB that any of them holds."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        # Through GNU time, as a child of this process would inherit its peak.
        done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
        peak = max(peak, int(done.stderr.split()[-1]))
    return time.perf_counter() - start, peak


def ratios(ours, theirs, rounds):
    pairs = [(measure(ours), measure(theirs)) for _ in range(rounds)]
    return [statistics.median(mine[n] / other[n] for mine, other in pairs) for n in (0, 1)]


def each(tool, paths, out):
    return [[tool, *flags(path), path, "-o", out / "one.mir"] for path in paths]


def by_chip(paths, out):
    groups = defaultdict(list)
    for path in paths:
        groups[*flags(path)].append(path)
    return [
        ["amdgpu-isel", "select", "-j", "1", "--out-dir", out, *files] for files in groups.values()
    ]


def against_llc(paths, out, rounds):
    return ratios(each("amdgpu-llc", paths, out), each(LLC, paths, out), rounds)


def phases(path):
    """Microseconds an instruction spent reading, selecting and writing one file."""
    marks = [time.perf_counter()]
    module = amdgpu_isel.read(path)
    marks.append(time.perf_counter())
    count = sum(1 for function in module for _ in function.instructions())
    marks.append(time.perf_counter())
    for function in module:
        target = amdgpu_isel.TargetChoice().for_function(function)
        pipeline.run(function, target, amdgpu_isel.Options(batch=False))
    marks.append(time.perf_counter())
    str(module)
    marks.append(time.perf_counter())
    return [1e6 * (marks[n + 1] - marks[n]) / count for n in (0, 2, 3)], count


def llc_selection_seconds(path):
    timed = [LLC, *flags(path), "-time-passes", path, "-o", os.devnull]
    report = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    line = next(line for line in report.splitlines() if line.endswith("InstructionSelect"))
    return float(line.rpartition("(")[0].split()[-1])


def batch_speedup():
    chip = amdgpu_isel.subtarget("gfx1010")
    offsets = np.random.default_rng(0).integers(-8192, 8192, 1_000_000)
    singles = offsets.tolist()
    chip.legal_offsets("global", offsets[:8])
    start = time.perf_counter()
    batched = chip.legal_offsets("global", offsets)
    middle = time.perf_counter()
    looped = [chip.legal_offsets("global", offset) for offset in singles]
    end = time.perf_counter()
    assert batched.tolist() == looped
    return (end - middle) / (middle - start)


def on_two_cores(corpus, out):
    everything = ["amdgpu-isel", "select", "--out-dir", out / "all", *corpus, "-j"]
    speedup = ratios([[*everything, "1"]], [[*everything, "2"]], 3)[0]
    print(f"-j 2 against -j 1: {speedup:.2f}x as fast")


def on_corpus(corpus, large, out):
    many = ratios(by_chip(corpus, out), each(LLC, corpus, out), 3)[0]
    print(f"{len(corpus)} files, one process a chip, against llc a file: {many:.2f}x")
    print("large files: {:.2f}x the time, {:.2f}x the memory".format(*against_llc(large, out, 5)))
    print(f"the smallest file: {against_llc([min(corpus, key=size)], out, 21)[0]:.2f}x")
    spent, count = phases(large[-1])
    print("µs an instruction: {:.1f} reading, {:.1f} selecting, {:.1f} writing".format(*spent))
    print(f"llc's selection pass alone: {1e6 * llc_selection_seconds(large[-1]) / count:.1f} µs")


def on_single_functions(inputs, out):
    long, short = (workloads.chain(inputs / f"{n}.mir", n) for n in (200_000, 20_000))
    growth = ratios(each("amdgpu-llc", [long], out), each("amdgpu-llc", [short], out), 5)[0]
    print(f"ten times the instructions: {growth:.1f}x the time")
    print(f"bare MIR, 20,000 instructions: {against_llc([short], out, 5)[0]:.2f}x")
    for stage in ("legalizer", "regbankselect"):
        path = workloads.write(inputs / f"{stage}.mir", [_LARGE], stage=stage)
        print(f"{stage} on a large file: {against_llc([path], out, 5)[0]:.2f}x")
    print(f"a million offsets in one batch: {batch_speedup():.0f}x as fast as a Python loop")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    collect_rarely()
    with tempfile.TemporaryDirectory() as scratch:
        inputs, out = Path(scratch, "in"), Path(scratch, "out")
        inputs.mkdir()
        out.mkdir()
        if folder:
            corpus = [path for path in sorted(folder.rglob("*.mir")) if llc_selects(path)]
            large = sorted(corpus, key=size)[-5:]
        else:
            corpus = workloads.corpus(inputs)
            large = [workloads.write(inputs / f"large{n}.mir", [_LARGE]) for n in range(5)]
        on_two_cores(corpus, out)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        on_corpus(corpus, large, out)
        if not folder:
            on_single_functions(inputs, out)


if __name__ == "__main__":
    main()
