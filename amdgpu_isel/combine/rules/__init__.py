"""The built-in combines, a module to a family."""

from amdgpu_isel.match.library import Library

_BEYOND_LLC = (
    *("ranges", "saturation", "roundings", "elements", "conditions", "neighbours"),
    *("dot_products", "uniform_parts", "accesses", "phis"),
)
# The order in which they are tried: those that remove an instruction come before those that only
# trade it for others.
_FAMILIES = (
    "undefined",
    "constants",
    "identities",
    "known_bits",
    "casts",
    "loads",
    "images",
    "vectors",
    "merges",
    "arithmetic",
    "pointers",
    "logic",
    "compares",
    "selects",
    "high_halves",
    "shifts",
    "fields",
    "division",
    "floats",
    "negation",
    "fusion",
    "medians",
    "lane_masks",
    "products",
    *_BEYOND_LLC,
)

COMBINES = Library(__name__, __path__[0], _FAMILIES, _BEYOND_LLC)
