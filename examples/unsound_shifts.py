"""A file of rules: a combine that llc 22 applies, and that gives wrong results.

It distributes a saturating shift over logic, which is right only for G_USHLSAT over G_OR. At
x = 0x10000000, `ushlsat(ushlsat(x, 2) & 0x3ffffffc, 2)` is 0, and the rewrite gives 0xfffffff0.

    cd examples
    amdgpu-llc -load=unsound_shifts.py -run-pass=amdgpu-prelegalizer-combiner shifts.mir
    amdgpu-isel verify shifts.mir --cpu gfx900 --rules unsound_shifts.py    # says `different`
    amdgpu-isel prove --rules unsound_shifts.py                             # says `refuted`
"""

from pathlib import Path

import amdgpu_isel
from amdgpu_isel.rules import Combines, G, const, named, one_use, variables, width

x, y, j, k, amount = variables("x y j k amount")
unsound = Combines()

in_range = (j >= 0) & (k >= 0) & (j + k < width(x)) & (j + k >> width(amount) == 0)

for shift in (G.USHLSAT, G.SSHLSAT):
    for logic in (G.AND, G.OR, G.XOR):
        if shift is G.USHLSAT and logic is G.OR:
            continue  # sound, and built in
        unsound.combine(
            shift(one_use(logic(one_use(shift(x, const(j))), y)), named(amount, const(k))),
            logic(shift(x, j + k), shift(y, amount)),
            requires=in_range,
            name="unsound_shlsat_of_shifted_logic",
        )

if __name__ == "__main__":
    from amdgpu_isel.interpret import check

    before = amdgpu_isel.read(Path(__file__).with_name("shifts.mir"))["shifts"]
    after = amdgpu_isel.select(before, "gfx900", amdgpu_isel.Options(rules=[unsound]))
    print(check(before, after, "gfx900"))
