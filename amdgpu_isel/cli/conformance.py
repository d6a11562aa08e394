"""`amdgpu-isel conformance`."""

from __future__ import annotations

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path

from amdgpu_isel import pipeline
from amdgpu_isel.api.passes import read
from amdgpu_isel.cli import inputs
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget, subtarget
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain import ToolchainError, corpus
from amdgpu_isel.toolchain.agreement import compare_with_llc
from amdgpu_isel.toolchain.frontend import default_triple
from amdgpu_isel.toolchain.llvm import find_tool

_TARGETS = (
    "tahiti hawaii fiji gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 "
    "gfx1030:+wavefrontsize64 gfx1100 gfx1151 gfx1200 gfx1201:+wavefrontsize64"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--sets", nargs="+", choices=corpus.SETS, default=list(corpus.SETS), help="of programs")
    add("--cpus", nargs="+", default=_TARGETS.split(), metavar="CPU[:FEATURES]")
    add("--each", type=int, default=2, metavar="N", help="chips a program, taken in turn")
    add("--draw", type=int, default=0, metavar="N", help="another number picks other functions")
    add("--run-pass", choices=pipeline.PASSES, default=pipeline.PASSES[-1], metavar="PASS")
    inputs.add_rules_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    options = Options(rules=inputs.user_rules(arguments))
    for tool in ("clang", "llc", "opt"):
        find_tool(tool)
    targets = cycle([_subtarget(name) for name in arguments.cpus])
    each = range(min(arguments.each, len(arguments.cpus)))
    root = corpus.cache_folder() / arguments.run_pass / f"draw{arguments.draw}"
    print(f"{arguments.run_pass} against llc, on the files in {root}", flush=True)
    total: Counter[str] = Counter()
    for name in arguments.sets:
        jobs = [
            (program, next(targets)) for program in corpus.SETS[name](arguments.draw) for _ in each
        ]
        build = partial(corpus.build, first_pass=arguments.run_pass, folder=root / name)
        with ThreadPoolExecutor(4) as threads:
            paths = [path for path in threads.map(build, *zip(*jobs, strict=True)) if path]
        tally: Counter[str] = Counter()
        with ProcessPoolExecutor() as processes:
            judged = processes.map(
                partial(_verdicts, name=arguments.run_pass, options=options), paths
            )
            for path, verdicts in zip(paths, judged, strict=True):
                tally.update(verdicts.values())
                for function, verdict in verdicts.items():
                    if verdict in ("differs", "failed"):
                        print(f"  {verdict}: {function} in {path.relative_to(root)}")
        print(_summary(f"{name} ({len(paths)} of {len(jobs)} files built)", tally), flush=True)
        total += tally
    print(_summary("in all", total))
    return 1 if total["differs"] or total["failed"] or not total["same"] else 0


def _subtarget(name: str) -> Subtarget:
    cpu, _, features = name.rpartition(":")
    if not cpu or features.endswith(("+", "-")):  # the end of a target id
        cpu, features = name, ""
    return subtarget(cpu, features, default_triple(subtarget(cpu)))


def _verdicts(path: Path, name: str, options: Options) -> dict[str, str]:
    try:
        results = compare_with_llc(read(path), TargetChoice(), options, [name])
        return {result.function: result.verdict for result in results}
    except ToolchainError:  # llc cannot read back a few of the files that it wrote
        return {function.name: "llc failed" for function in read(path)}


def _summary(title: str, tally: Counter[str]) -> str:
    count = tally["same"] + tally["differs"] + tally["failed"]
    share = f"{tally['same']}/{count} the same ({tally['same'] / max(count, 1):.1%})"
    unjudged = f"llc failed on {tally['llc failed']} more, and both on {tally['both failed']}"
    return f"{title}: {share}, {tally['differs']} differ, {tally['failed']} failed; {unjudged}"
