"""Proves the code that one integer instruction becomes, at each width and in either bank."""

import argparse
import sys
from collections import Counter
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.expansions import OPERATIONS, proof_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", nargs="+", default=["tahiti", "gfx1100"])
    parser.add_argument("--bits", nargs="+", type=int, default=[5, 8, 16, 24, 32, 64, 128])
    parser.add_argument("--seconds", type=float, default=2)
    arguments = parser.parse_args()
    counts = Counter[str]()
    for name, chip, bank in product(OPERATIONS, arguments.cpu, ("vgpr", "sgpr")):
        proved = []
        for bits in arguments.bits:
            report = proof_of(name, bits, bank, chip, arguments.seconds)
            counts[report.verdict] += 1
            if not report:
                proved.append(f"but not {bits}: {report}")
                break
            proved.append(str(bits))
        print(name, chip, bank, *proved, flush=True)
    print(dict(counts))
    return int(counts["different"] > 0)


if __name__ == "__main__":
    sys.exit(main())
