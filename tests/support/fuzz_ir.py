"""Mutates LLVM IR and gives it to the reader, which must read it or raise a ParseError.

python tests/support/fuzz_ir.py COUNT [SEED] [FILE.ll ...]

The files are further seeds, and must be as LLVM 22 prints them.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from amdgpu_isel import ParseError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.reader import read_body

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
