"""Whether the prover refutes each mutant of a proved rule that the interpreter finds different."""

import argparse
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from amdgpu_isel.match.record import is_proved
from amdgpu_isel.prove.proofs import prove_rule
from amdgpu_isel.prove.runs import chosen_rules
from amdgpu_isel.prove.solver import DEFAULT_SECONDS
from support.mutations import sample


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rules = [rule for rule in chosen_rules(None, ()) if rule.is_term and is_proved(rule)]
    counts, misses = Counter[tuple[str, str]](), 0
    for kind, mutant, differs in islice(sample(rules, arguments.seed), arguments.count):
        proof = prove_rule(mutant, DEFAULT_SECONDS)
        counts["different" if differs else "no difference seen", proof.verdict] += 1
        if differs and proof.verdict != "refuted":
            misses += 1
            print(f"missed {kind}, {mutant.result}: {proof}", flush=True)
    for (seen, verdict), count in sorted(counts.items()):
        print(f"{count:4} {seen}, {verdict}")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
