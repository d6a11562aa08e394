"""Ask which of a million offsets fold into a memory instruction, on every chip."""

from collections import defaultdict

import numpy as np

from amdgpu_isel.targets import builtin_catalog

MODES = ("global", "scratch", "mubuf", "smem", "ds")

# Dword offsets as programs have them: mostly small, and one in ten negative.
random = np.random.default_rng(0)
signs = random.choice([1, -1], 1_000_000, p=[0.9, 0.1])
offsets = 4 * signs * (2 ** random.uniform(0, 22, len(signs))).astype(np.int64)


def share_that_folds(chip, mode):
    if mode not in chip.address_modes:
        return "-"
    return f"{chip.legal_offsets(mode, offsets).mean():.1%}"


catalog = builtin_catalog()
chips_by_answer = defaultdict(list)
for name in catalog.names():
    if name.startswith("gfx"):  # the other names are aliases
        chip = catalog.subtarget(name)
        chips_by_answer[tuple(share_that_folds(chip, mode) for mode in MODES)].append(name)

print(*(f"{mode:>7}" for mode in MODES), " chips")
for shares, names in chips_by_answer.items():
    print(*(f"{share:>7}" for share in shares), "", *names)

# An offset that does not fold is split: a part that does, and a rest to add to the address.
chip = catalog.subtarget("gfx1010")
immediates, remainders = chip.split_offsets("global", offsets)
assert chip.legal_offsets("global", immediates).all()
assert (immediates + remainders == offsets).all()
print(f"\ngfx1010 needs an add for {np.count_nonzero(remainders):,} of {len(offsets):,} offsets")
