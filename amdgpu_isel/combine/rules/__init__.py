"""The built-in combines, a module to a family."""

from importlib import import_module

# The order in which they are tried: those that remove an instruction come before those that only
# trade it for others.
_FAMILIES = (
    "undefined",
    "constants",
    "identities",
    "known_bits",
    "casts",
    "loads",
    "vectors",
    "merges",
    "arithmetic",
    "pointers",
    "logic",
    "compares",
    "selects",
    "shifts",
    "fields",
    "division",
    "floats",
    "negation",
    "fusion",
    "medians",
    "lane_masks",
    "products",
)

for _family in _FAMILIES:
    import_module(f"{__name__}.{_family}")
