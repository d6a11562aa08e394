"""What each built-in extractor looks for in the code behind an operand, by the extractor's name.

The prover gives it code of each shape, and proves the rule with whatever it then extracts.
"""

from __future__ import annotations

from typing import Any

from amdgpu_isel.match import G, const, variables
from amdgpu_isel.mir.flags import NSZ
from amdgpu_isel.mir.types import s16, s32

x, y, k = variables("x y k")

# These give the operand itself, or a copy of it.
TRANSPARENT = ("one_use", "through_copies")

_SIGNS = (x, G.FNEG(x), G.FABS(x), G.FNEG(G.FABS(x)), G.FSUB(-0.0, x))
# Whether these count as `-0 - x` does not depend on their reader, so only a product is given them.
FOR_PRODUCTS = {"mods": (G.FSUB(0.0, x), G.FSUB(0.0, x, flags=NSZ))}
_LOW_HALF = G.TRUNC[s16](x[s32])
_HIGH_HALF = G.TRUNC[s16](G.LSHR[s32](x, 16))
PAIRS_ONLY = (
    G.BUILD_VECTOR(y, y),
    G.BUILD_VECTOR(_HIGH_HALF, _LOW_HALF),
    G.BUILD_VECTOR(G.FNEG(_LOW_HALF), _HIGH_HALF),
    G.FNEG(G.BUILD_VECTOR(_LOW_HALF, G.FNEG(_LOW_HALF))),
)
_PAIRS = (x, G.FNEG(x), *PAIRS_ONLY)
_MIXED = (
    *_SIGNS[:4],
    G.FPEXT(y[s16]),
    G.FNEG(G.FPEXT(G.FABS(y[s16]))),
    G.FABS(G.FPEXT(G.FNEG(_HIGH_HALF))),
    G.FPEXT(_LOW_HALF),
)

SHAPES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("mods", "half_mods", "uncopied_mods", "sign_mods"), _SIGNS),
    **dict.fromkeys(("packed", "packed_integers", "packed_dot"), _PAIRS),
    "negation": _SIGNS,
    "element_bits": (const(k), const(k), G.ANYEXT(G.CONSTANT[s16])),  # neighbours take turns
    "undefined_element": (G.IMPLICIT_DEF,),
    "from_high_half": (_HIGH_HALF,),
    "no_mods": (x,),
    "mixed": _MIXED,
    "unmasked": (x, G.AND(x, const(k))),
    "masked_amount": (G.AND(x, const(k)),),
}
