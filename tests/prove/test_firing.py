"""The real pass fires each rule that is a term, and the interpreter finds the meaning kept.

`unfired.txt` lists the rules for which no case is found, or none that can be judged.
`UPDATE_UNJUDGED=1 pytest tests/prove/test_firing.py` rewrites it; read the change.
"""

import os
from pathlib import Path

import pytest

from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.selectors.rules import RULES
from support.witnesses import UNFIRED, label, outcome

FAMILIES = {
    f"{kind}/{name}": library.family(name)
    for kind, library in (("combine", COMBINES), ("select", RULES))
    for name in library.families
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_rule_fires_and_keeps_the_meaning(family):
    lines, updates = set(UNFIRED.read_text().splitlines()), os.environ.get("UPDATE_UNJUDGED")
    listed = {line for line in lines if line.startswith(f"{family} ")}
    found, differences = set(), []
    for rule in (rule for rule in FAMILIES[family] if rule.is_term):
        name = f"{family} {label(rule)}"
        # To look in vain is slow. A rule that is off the list has draws to spare.
        draws = 250 if updates else 0 if f"{name}: unfired" in listed else 2000
        verdict = outcome(rule, draws)
        if verdict in ("unfired", "unjudged"):
            found.add(f"{name}: {verdict}")
        elif verdict != "equal":
            differences.append(f"{Path(rule.file).name}:{rule.line} {rule} {verdict}")
    assert not differences, "\n".join(differences)
    if updates:
        UNFIRED.write_text("".join(f"{line}\n" for line in sorted(lines - listed | found)))
    else:
        assert found <= listed, "\n".join(found - listed)
