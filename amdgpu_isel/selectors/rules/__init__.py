"""The built-in selection rules, a module to a family."""

from amdgpu_isel.match.library import Library

# Among rules of equal priority, that of the earlier family wins.
_FAMILIES = (
    *("moves", "aggregates", "bit_ranges", "extensions", "compares", "control", "indexing"),
    *("integer", "bitwise", "short_integers", "packing", "truth_tables", "integer_intrinsics"),
    *("float_arithmetic", "float_functions", "float_min_max", "float_signs", "float_compares"),
    *("conversions", "scalar_floats", "tiny_floats", "bfloat", "dot_products", "mfma", "wmma"),
    *("memory", "atomics", "buffers", "data_share", "caches", "partial_loads", "images"),
    *("barriers", "lane_masks", "lanes", "hardware", "interpolation", "shaders", "stack"),
    *("scalar_conditions", "address_sums", "permutes", "shortcuts"),
    *("deep_wmma", "transfers"),
)
_BEYOND_LLC = ("scalar_conditions", "address_sums", "permutes", "shortcuts")
RULES = Library(__name__, __path__[0], _FAMILIES, _BEYOND_LLC)
