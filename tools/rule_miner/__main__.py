"""Counts the small expression trees of real kernels, and prints proved rules that shorten them."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import amdgpu_isel
from amdgpu_isel import Options, Subtarget, TargetChoice, pipeline, rules
from amdgpu_isel.mir.operands import int_predicate
from amdgpu_isel.mir.types import s32
from amdgpu_isel.prove import prove
from amdgpu_isel.toolchain.frontend import read_source, translate_ir
from rule_miner.search import cheaper_forms
from rule_miner.trees import VARIABLES, Node, Tree, present_cost, trees_in

_TRIES = 4  # forms that are given to the solver, for each tree


def census(paths: list[Path], chip: Subtarget, size: int) -> Counter[Node]:
    """How many functions have each tree, so that one unrolled loop cannot decide the order."""
    counts, choice = Counter[Node](), TargetChoice.of(chip)
    for path in paths:
        try:
            for function in translate_ir(read_source(path, chip), chip):
                pipeline.run(
                    function, choice.for_function(function), Options(), pipeline.PASSES[:-1]
                )
                counts.update(set(trees_in(function, size)))
        except amdgpu_isel.Error as error:
            print(f"{path}: {error}", file=sys.stderr)
    return counts


def spelled(tree: Tree, *, is_root: bool = False) -> str:
    """In the vocabulary of rules."""
    if isinstance(tree, Node):
        operands = ", ".join(map(spelled, tree.operands))
        if not tree.opcode.startswith("G_"):
            return f"M.{tree.opcode}({operands})"
        name = tree.opcode.replace("_", ".", 1)
        return f"{name}[s32, VGPR]({operands})" if is_root else f"one_use({name}({operands}))"
    if isinstance(tree, int):
        return str(tree) if -256 < tree < 256 else hex(tree)
    return tree if isinstance(tree, str) else f'int_predicate("{tree.name}")'


def proved_rule(tree: Node, chip: Subtarget, cost: int) -> str | None:
    """The solver is given the very text that is printed."""
    for form in islice(cheaper_forms(tree, chip, cost), _TRIES):
        text, candidates = (
            f"rule({spelled(tree, is_root=True)}, {spelled(form)})",
            rules.SelectionRules(),
        )
        words = dict(zip(VARIABLES, rules.variables(" ".join(VARIABLES)), strict=True))
        words |= {"rule": candidates.rule, "s32": s32, "int_predicate": int_predicate}
        eval(text, {**vars(rules), **words})
        if all(prove(candidates)):
            return text
    return None


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("rule_miner", description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help=".ll, .bc, .cl or .hip files")
    parser.add_argument("--cpu", default="gfx1030")
    parser.add_argument("--size", type=int, default=3, help="the most instructions in a tree")
    parser.add_argument("--top", type=int, default=200, help="how many trees to search for")
    options = parser.parse_args(arguments)
    chip = amdgpu_isel.subtarget(options.cpu)
    for tree, count in census(options.paths, chip, options.size).most_common(options.top):
        cost = present_cost(tree, chip)
        if cost > 1 and (text := proved_rule(tree, chip, cost)):
            print(f"# In {count} of the functions, at a cost of {cost}.\n{text}", flush=True)


if __name__ == "__main__":
    main()
