"""Seeded expressions, in the notation of combine_notation.py, of which only some bits are read.

python tests/support/random_expressions.py FIRST_SEED COUNT  checks that many, through all passes.
"""

import random
import sys

from amdgpu_isel import pipeline
from amdgpu_isel.interpret import check
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import phys_reg
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.combine_notation import function_of
from support.combine_runs import body

CHIPS = ("tahiti", "fiji", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200")
_WIDTHS = (8, 16, 32, 32, 64)
_BINARY = "add sub mul and_ and_ or_ or_ xor smin smax umin umax uaddsat ssubsat".split()  # noqa: SIM905
_TESTS = ("eq", "ne", "slt", "sgt", "sle", "ult", "ugt", "uge")


def _number(dice, bits):
    edge = 1 << dice.choice([*range(0, bits, 8), dice.randrange(bits), bits - 1])
    bytes_ = int.from_bytes(bytes(dice.choice([0, 255]) for _ in range(bits // 8)))
    return f"s{bits}({dice.choice([0, edge, edge - 1, edge - 1, -edge, bytes_, bytes_])})"


def _expression(dice, bits, depth, made):
    def inner(width=bits):
        return _expression(dice, width, depth - 1, made)

    def other(width=bits):
        return _number(dice, width) if dice.random() < 0.5 else inner(width)

    if depth <= 0:
        return dice.choice([*made.get(bits, ()), *(f"{name}{bits}" for name in "ab")])
    width, kind = dice.choice([each for each in _WIDTHS if each != bits]), dice.randrange(12)
    if kind < 4:
        text = f"{dice.choice(_BINARY)}({inner()}, {other()})"
    elif kind < 6:
        shifted, places = inner(), dice.choice([dice.randrange(bits), dice.randrange(0, bits, 8)])
        amount = places if dice.random() < 0.8 else f"and_({inner()}, {places})"
        text = f"{dice.choice(['shl', 'lshr', 'ashr'])}({shifted}, {amount})"
    elif kind < 9:
        cast = "trunc" if width > bits else dice.choice(["zext", "sext"])
        text = f"{cast}[s{bits}]({inner(width)})"
    elif kind == 9 or bits == 8:
        test = f"icmp('{dice.choice(_TESTS)}', {inner(width)}, {other(width)})"
        text = f"select({test}, {inner()}, {other()})"
    else:
        part = dice.choice([each for each in (8, 16, 32) if bits // 4 <= each < bits])
        lanes = bits // part
        parts = ", ".join(_expression(dice, part, depth - lanes // 2, made) for _ in range(lanes))
        text = f"bitcast[s{bits}](build[v{lanes}s{part}]({parts}))"
    name = f"t{sum(map(len, made.values()))}"
    made.setdefault(bits, []).append(name)
    return f"({name} := {text})"


def function_for(seed):
    """Each `b` is uniform. The results are words."""
    dice, made = random.Random(seed), {}
    results = ", ".join(_expression(dice, 32, dice.randint(2, 5), made) for _ in range(4))
    function = function_of(f"(b8, b16, b32, b64, a8, a16, a32, a64, {results})[8:]")
    block = function.blocks[0]
    for instr in [each for each in block if each.opcode is op.COPY][:4]:
        index = block.live_ins.index(instr.uses[0])
        block.live_ins[index] = phys_reg("sgpr4_sgpr5" if index == 3 else f"sgpr{index}")
        instr.set_use(0, block.live_ins[index])
    return function


def assert_keeps_its_value(seed):
    before, chip, warnings = function_for(seed), subtarget(CHIPS[seed % len(CHIPS)]), []
    after = before.copy()
    pipeline.run(after, chip, Options(warn=warnings.append))
    report = check(before, after, chip, trials=8)
    assert report and not warnings, f"{seed} {warnings} {report}\n{body(before)}\n\n{body(after)}"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for number in range(first, first + count):
        try:
            assert_keeps_its_value(number)
        except Exception as error:
            print(number, str(error)[:300])
