"""How many planted faults the equivalence check catches.

Compiles each function in a folder of MIR, changes one instruction of the result, and checks the
function against that. A fault that changes nothing observable counts as missed, so each miss is
tried again with more trials: those that then show were missed for want of inputs.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import amdgpu_isel
from amdgpu_isel import Function, Subtarget, TargetChoice
from amdgpu_isel.interpret import check
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.targets.instructions import InstrInfo, instruction_info

Fault = Callable[[], None]

_MORE_TRIALS = 2048
_CONFUSED = [
    *[("ADD", "SUB"), ("AND", "OR"), ("XOR", "OR"), ("MIN", "MAX"), ("MUL", "ADD")],
    *[("LSHL", "LSHR"), ("LSHLREV", "LSHRREV"), ("ASHRREV", "LSHRREV"), ("FLOOR", "CEIL")],
    *[("LT", "GE"), ("GT", "LE"), ("EQ", "NE"), ("EQ", "LG"), ("UBYTE", "SBYTE")],
]
_ASYMMETRIC = re.compile(r"_(SUB|LSH[LR]|ASHR|CNDMASK|CSELECT|CMP_[LG][TE]|BFE|BFI|LDEXP|ANDN2)")


def _info(name: str, subtarget: Subtarget) -> InstrInfo | None:
    return instruction_info(name, subtarget.wave_size, subtarget.aligned_vgprs)


def _swap(instr: Instr, first: int, second: int) -> None:
    uses = instr.uses.copy()
    uses[first], uses[second] = uses[second], uses[first]
    instr.update(uses=uses)


def possible_faults(instr: Instr, subtarget: Subtarget) -> Iterator[tuple[str, Fault]]:
    name = instr.opcode.name
    if (info := _info(name, subtarget)) is None:
        return
    places = {use.name: index for index, use in enumerate(info.uses)}
    for pair in _CONFUSED:
        for old, new in pair, pair[::-1]:
            other = _info(re.sub(f"_{old}(?=_|$)", f"_{new}", name), subtarget)
            if other and other is not info and [use.name for use in other.uses] == list(places):
                yield "another opcode", partial(instr.update, opcode(other.name))
    if _ASYMMETRIC.search(name) and "src1" in places:
        first, second = places["src0"], places["src1"]
        if instr.uses[first] != instr.uses[second]:
            yield "swapped operands", partial(_swap, instr, first, second)
    for operand, index in places.items():
        value = instr.uses[index]
        if operand == "offset":
            yield "an offset off by 4", partial(instr.set_use, index, value + 4)
        elif (operand == "clamp" or operand.endswith("_modifiers")) and value & 3:
            yield "a dropped modifier", partial(instr.set_use, index, value & ~3)


def plant(
    function: Function, subtarget: Subtarget, chooser: random.Random, only: str
) -> tuple[str, Instr] | None:
    """Choose a kind of fault that the function has room for, then a place for it."""
    by_kind: dict[str, list[tuple[Instr, Fault]]] = {}
    for instr in function.instructions():
        for kind, fault in possible_faults(instr, subtarget):
            if only in kind:
                by_kind.setdefault(kind, []).append((instr, fault))
    if not by_kind:
        return None
    kind = chooser.choice(list(by_kind))
    instr, fault = chooser.choice(by_kind[kind])
    fault()
    return kind, instr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=1, metavar="N", help="use every Nth file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", default="", metavar="WORD", help="only faults named with it")
    parser.add_argument("--show", action="store_true", help="print each fault that stays hidden")
    arguments = parser.parse_args()

    planted: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    caught_later: Counter[str] = Counter()
    for path in sorted(arguments.folder.rglob("*.mir"))[:: arguments.sample]:
        for before in amdgpu_isel.read(path):
            subtarget = TargetChoice().for_function(before)
            after = amdgpu_isel.select(before, subtarget)
            chooser = random.Random(f"{arguments.seed} {path.name} {before.name}")
            if (fault := plant(after, subtarget, chooser, arguments.kind)) is None:
                continue
            groups = [
                "all functions",
                fault[0],
                *["one-block functions"] * (len(after.blocks) == 1),
            ]
            planted.update(groups)
            if check(before, after, subtarget).verdict == "different":
                caught.update(groups)
            elif check(before, after, subtarget, trials=_MORE_TRIALS).verdict == "different":
                caught_later.update(groups)
            elif arguments.show:
                print(
                    f"{path.name} {before.name}, {len(after.blocks)} blocks: {fault[0]}: {fault[1]}"
                )
    for group, count in sorted(planted.items(), key=lambda item: "functions" in item[0]):
        later = f"{caught_later[group]} more with {_MORE_TRIALS} trials"
        print(f"{group:22}{caught[group]:5} of {count:<5} {caught[group] / count:6.1%}, {later}")


if __name__ == "__main__":
    main()
