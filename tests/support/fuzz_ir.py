"""Mutates LLVM IR: wildly, for the reader, or so that it often stays valid, for the commands.

python tests/support/fuzz_ir.py COUNT [SEED] [FILE.ll ...]

gives the wild kind to the reader, which must read it or raise a ParseError. The files are further
seeds, and must be as LLVM 22 prints them.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from amdgpu_isel import ParseError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.reader import read_body
from support.fuzz import CHIPS

EVERY_FORM = Path(__file__).parents[1] / "ir" / "every_form.ll"
_TOKEN = re.compile(r'"[^"\n]*"|[-%@!#\w.]+|\n|[^\s\w]')
_ODDITIES = [
    *("0", "-1", "9" * 30, "9" * 5000, "0x", "0xH", "1e999", "i0", "i99999999", "<0 x i8>", "é"),
    *('"', 'c"\\', "\\", "²", "\0", "%", "!", "#", "<{", "[4294967296 x", "splat (", "addrspace("),
]


def mutated(text, dice):
    tokens = list(_TOKEN.finditer(text))
    edits = sorted(dice.sample(tokens, dice.choice([1, 1, 2, 4])), key=re.Match.start)
    for token in reversed(edits):
        other = dice.choice(tokens)[0]
        spelled = dice.choice(
            ["", other, other, f"{token[0]} {other}", token[0][:-1], dice.choice(_ODDITIES)]
        )
        text = text[: token.start()] + spelled + text[token.end() :]
    return text


# Words that may stand for each other.
_KINDS = [
    kind.split(", ")
    for kind in (
        "i1, i2, i7, i8, i16, i24, i32, i33, i48, i64, i65, i96, i128, i256",
        "half, bfloat, float, double",
        "<1 x, <2 x, <3 x, <4 x, <5 x, <7 x, <8 x, <12 x, <16 x, <33 x",
        "addrspace(0), addrspace(1), addrspace(3), addrspace(4), addrspace(5), addrspace(6)",
        "add, sub, mul, and, or, xor, shl, lshr, ashr, udiv, sdiv, urem, srem",
        "fadd, fsub, fmul, fdiv, frem",
        "eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge",
        "oeq, one, olt, ole, ogt, oge, ord, uno, ueq, une",
        "zext, sext",
        "sitofp, uitofp",
        "fptosi, fptoui",
        "align 1, align 2, align 4, align 8, align 16",
        "monotonic, seq_cst",
        "0, 1, -1, 2, 3, 7, 16, 31, 32, 63, 64, 255, 256, 4095, 4096, 65535, 65536, -2147483648",
        "amdgpu_kernel, amdgpu_ps, amdgpu_cs, amdgpu_gfx, fastcc",
    )
]
_LONGEST_SEED = 4000  # characters in a function


def _word(choices):
    return rf"(?<![-\w%@#!.\"])(?:{'|'.join(map(re.escape, choices))})(?![-\w.:])"


def _seeds_of(path):
    """Each short function that calls no other, with all of the module that is no function."""
    text = re.sub(r"(?m)^\s*;.*\n", "", source := path.read_text())
    triple, chip = (re.search(rf"-m{flag}=(\S+)", source) for flag in ("triple", "cpu"))
    definition = r"(?ms)^define .*?^}\n"
    rest = re.sub(definition, "", text)
    for function in re.findall(definition, text):
        if len(function) < _LONGEST_SEED and len(rest) < _LONGEST_SEED:
            yield function, rest, triple[1] if triple else "amdgcn-amd-amdhsa", chip and chip[1]


class Mutator:
    """Swaps a word for another of its kind: a type everywhere, and others in one place."""

    def __init__(self, places):
        paths = sorted(path for place in places for path in Path(place).rglob("*.ll"))
        self.files = [seeds for path in paths if (seeds := list(_seeds_of(path)))]

    def case(self, number):
        """The text, chip and triple of input `number`."""
        dice = random.Random(number)
        function, rest, triple, chip = dice.choice(dice.choice(self.files))
        text = function + rest
        for _ in range(dice.choice((1, 1, 2, 3))):
            present = [kind for kind in _KINDS if re.search(_word(kind), function)]
            kind = dice.choice(present or _KINDS)
            found = list(re.finditer(_word(kind), text[: len(function)]))
            if not found:
                continue
            old, new = dice.choice(found), dice.choice(kind)
            if kind in _KINDS[:4]:
                text = re.sub(_word([old[0]]), new, text)
            else:
                text = text[: old.start()] + new + text[old.end() :]
        text = mutated(text, dice) if dice.random() < 0.02 else text
        return text, chip if chip and dice.random() < 0.5 else dice.choice(CHIPS), triple


def outcome(text):
    module = IRModule(f"\n{text}")
    try:
        for function in module.functions():
            if function.has_code:
                read_body(function)
        for name in re.findall(r"\n@(\w+)", text):
            module.global_value(name)
    except ParseError as error:
        return "refused" if error.line > 0 and error.column > 0 else f"not located: {error}"
    except Exception as error:
        return f"{error!r} at line {error.__traceback__.tb_next.tb_lineno}"
    return "read"


def run(count, seed, paths=()):
    dice, seeds = random.Random(seed), [Path(path).read_text() for path in (EVERY_FORM, *paths)]
    return Counter(outcome(mutated(dice.choice(seeds), dice)) for _ in range(count))


if __name__ == "__main__":
    outcomes = run(int(sys.argv[1]), int("".join(sys.argv[2:3]) or 0), sys.argv[3:])
    print(*(f"{count:8} {name}" for name, count in outcomes.most_common()), sep="\n")
    sys.exit(bool(set(outcomes) - {"read", "refused"}))
