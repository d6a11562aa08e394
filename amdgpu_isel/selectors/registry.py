"""The built-in selection rules, and the modules that declare them."""

from __future__ import annotations

from amdgpu_isel.match.rules import RuleSet


class SelectionRules(RuleSet):
    """A set of selection rules. Make one to add rules of your own."""


def _group(*families: str) -> list[str]:
    return [f"amdgpu_isel.selectors.rules.{family}" for family in families]


# The commonest opcodes come first, so that most runs never import the later groups.
RULES = SelectionRules(
    _group(
        "moves",
        "aggregates",
        "bit_ranges",
        "extensions",
        "integer",
        "bitwise",
        "short_integers",
        "packing",
        "truth_tables",
        "compares",
        "control",
        "memory",
    ),
    _group(
        "float_arithmetic",
        "float_functions",
        "float_min_max",
        "float_signs",
        "float_compares",
        "conversions",
        "scalar_floats",
    ),
    _group("barriers", "lane_masks", "integer_intrinsics", "indexing"),
    _group("atomics"),
    _group("lanes", "hardware", "stack", "dot_products"),
    _group("mfma", "wmma"),
    _group("tiny_floats"),
    _group("buffers", "data_share", "caches", "partial_loads"),
)
rule = RULES.rule
