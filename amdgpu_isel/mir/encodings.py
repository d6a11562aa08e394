"""Makes the rows of short, SDWA, DPP, CMPX and dual instructions from those of the plain forms.

`data/instructions/encodings.yaml` says how each differs. A row that is made here names its
`encoding`, and in `parts` the opcodes that do the arithmetic.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from amdgpu_isel import tables

Row = dict[str, Any]
Lookup = Callable[[str], Row | None]

_DUAL = r"V_DUAL_(\w+)_X_(\w+?)(_e96)?_gfx(?:11|12|1250)"
_COMPARE_TO_EXEC = r"V_CMPX_(\w+)_nosdst(_e32|_e64)"
_SUFFIX = r"(V_\w+?)_(e32|sdwa|e64_dpp|e32_dpp|dpp)"


def encoded_row(name: str, row_of: Lookup) -> Row | None:
    """The row of an opcode that the tables do not list, if it is such a form of one they do."""
    if found := re.fullmatch(_DUAL, name):
        parts = [f"V_{part}" for part in found.groups()[:2]]
        if found[3]:
            parts = [part.replace("_e32", "_e64").replace("BITOP2", "BITOP3") for part in parts]
        x, y = map(row_of, parts)
        if x and y and found[3]:
            x, y = _wide_half(x), _wide_half(y)
        return _dual(x, y, parts) if x and y else None
    if found := re.fullmatch(_COMPARE_TO_EXEC, name):
        plain = f"V_CMP_{found[1]}{found[2]}"
        row = row_of(plain)
        return row and _encoded(row, "nosdst", plain, [], _operands(row)[1]) | {"writes": "exec"}
    if found := re.fullmatch(_SUFFIX, name):
        plain = f"{found[1]}_e64"
        row = row_of(plain)
        return row and _reshaped(row, found[2].removeprefix("e32_"), plain)
    if "_threeaddr" in name and (row := row_of(name.replace("_threeaddr", "_twoaddr"))):
        untied = row["operands"].replace("src2@vdst", f"src2:{row['kinds']['vdst']}")
        return row | {"operands": untied}
    return None


def _facts(encoding: str) -> dict[str, str]:
    facts: dict[str, str] = tables.load("instructions/encodings.yaml")[encoding]
    return facts


def _operands(row: Row) -> tuple[list[str], list[str]]:
    defs, _, uses = row["operands"].rpartition("=")
    return defs.split(), uses.split()


def _encoded(row: Row, encoding: str, plain: str, defs: list[str], uses: list[str]) -> Row:
    facts = _facts(encoding)
    return row | {
        "encoding": encoding,
        "parts": (plain,),
        "operands": " ".join([*defs, "=", *uses]),
        "needs": (*row["needs"], *facts.get("needs", "").split()),
    }


def _reshaped(row: Row, encoding: str, plain: str) -> Row:
    facts, (defs, uses) = _facts(encoding), _operands(row)
    dropped, added = facts.get("drops", "").split(), facts.get("adds", "").split()
    is_compare, changes = defs == ["sdst"], Row()
    if encoding != "e64_dpp":
        changes["flags"] = tuple(flag for flag in row["flags"] if flag != "vop3")
        if row["kinds"].get("src2") == "mask_xexec":
            dropped.append("src2")
            changes["reads"] = f"vcc {row['reads']}"
        if "sdst" in defs and not (is_compare and encoding == "sdwa"):
            defs.remove("sdst")
            changes["writes"] = "vcc"
    has_omod = "omod" in uses
    uses = [use for use in uses if use not in dropped]
    if encoding == "sdwa":
        sources = [use for use in uses if use.startswith("src") and "modifiers" not in use]
        uses = [word for at, use in enumerate(sources) for word in (f"src{at}_modifiers", use)]
        uses = [use for use in uses if use != "src2_modifiers"]
        is_float = has_omod and plain[:-4] not in tables.expand(facts["integer_results"])
        absent = {"omod": not is_float, "src1_sel": len(sources) < 2}
        absent |= dict.fromkeys(("dst_sel", "dst_unused"), is_compare)
        added = [use for use in added if not absent.get(use)]
    elif "dpp" in encoding and not is_compare and not (encoding == "dpp" and "@" in "".join(uses)):
        uses.insert(0, "old@vdst")
    return _encoded(row, encoding, plain, defs, uses + added) | changes


def _wide_half(row: Row) -> Row:
    defs, uses = _operands(row)
    dropped = _facts("dual")["wide_drops"].split()
    dropped += ["src2_modifiers"] * ("src2@vdst" in uses) + ["src2"] * ("bitop3" in uses)
    return row | {"operands": " ".join([*defs, "=", *(use for use in uses if use not in dropped)])}


def _dual(x: Row, y: Row, parts: list[str]) -> Row:
    """The operands of each half carry its letter, as in `src0X`."""
    defs, uses, kinds = [], [], Row()
    for letter, row in ("X", x), ("Y", y):
        own_defs, own_uses = _operands(row)
        defs += [word + letter for word in own_defs]
        uses += [re.sub(r"(?<![:\w])\w+", rf"\g<0>{letter}", word) for word in own_uses]
        kinds |= {operand + letter: kind for operand, kind in row["kinds"].items()}
    reads = " ".join(dict.fromkeys(f"{x['reads']} {y['reads']}".split()))
    made = _encoded(x, "dual", parts[0], defs, uses)
    return made | {"parts": tuple(parts), "kinds": kinds, "reads": reads}
