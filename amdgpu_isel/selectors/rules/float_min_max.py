"""Float minima, maxima and medians, and what they implement: clamping and canonicalizing."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, named, one_use, root, variables
from amdgpu_isel.match.facts import (
    flagged,
    flushes_denormals,
    has,
    keeps_denormals,
    never_nan,
    source,
    width,
)
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.mir.flags import NNAN
from amdgpu_isel.mir.generic import G_AMDGPU_CLAMP
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.conditions import bus_can_share
from amdgpu_isel.selectors.modifiers import mods, sign_mods, uncopied_mods
from amdgpu_isel.selectors.packed_modifiers import packed
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import (
    FORMATS,
    NARROW_FORMATS,
    ONE,
    negated,
    with_mods,
)
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import M, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, first, second, third, last = variables("a b c first second third last")

# The mode register decides what a signaling NaN does, so both pairs are the same instructions.
_NUMBERS = ((G.FMINNUM_IEEE, G.FMAXNUM_IEEE), (G.FMINNUM, G.FMAXNUM))
# As FORMATS, and first the newer name of the double-precision instructions.
_SPELLINGS = ((s64, "NUM_F64"), *FORMATS)

for low, high in _NUMBERS:
    for generic, name in ((low, "MIN"), (high, "MAX")):
        for ty, kind in _SPELLINGS:
            rule(
                generic[ty, VGPR](with_mods(a, ty), with_mods(b, ty)),
                vop3(f"V_{name}_{kind}")(a, b),
            )
        rule(generic[v2s16, VGPR](packed(a), packed(b)), M[f"V_PK_{name}_F16"](a, b))

for generic, name in ((G.FMINIMUM, "MINIMUM"), (G.FMAXIMUM, "MAXIMUM")):
    for ty, kind in FORMATS:
        folded_off = uncopied_mods if ty is s16 else mods
        single = generic[ty, VGPR](folded_off(a), folded_off(b))
        rule(single, vop3(f"V_{name}_{kind}")(a, b))
    single, pair = generic[s32, VGPR](mods(a), mods(b)), generic[v2s16, VGPR](packed(a), packed(b))
    rule(single, M[f"V_{name}3_F32_e64"](a, b, b))
    rule(pair, M[f"V_PK_{name}_F16"](a, b))
    rule(pair, M[f"V_PK_{name}3_F16"](a, b, b))

for generic, name in ((G.AMDGPU_FMIN_LEGACY, "MIN"), (G.AMDGPU_FMAX_LEGACY, "MAX")):
    single = generic[s32, VGPR](mods(a), mods(b))
    rule(single, M[f"V_{name}_LEGACY_F32_e64"](a, b))

# Three sources.


@abbreviation
def sees_no_nan(first: Term, second: Term, third: Term, last: Term) -> Term:
    """A minimum or maximum hides a NaN from its readers, so their `nnan` says nothing of it.

    llc asks only about the last result. `first` and `second` read the same two values, and
    `third` reads the `last`.
    """
    are_numbers = never_nan(source(first, 0)) & never_nan(source(first, 1))
    pair = flagged(first, NNAN) | flagged(second, NNAN) | are_numbers
    return pair & (flagged(third, NNAN) | never_nan(last))


_MEDIANS = (G.AMDGPU_FMED3, amdgcn("fmed3"))

rule(
    [op[s16, VGPR](*map(uncopied_mods, (a, b, c))) for op in _MEDIANS],
    vop3("V_MED3_F16")(a, b, c),
    requires=bus_can_share(a, b, c),
)
for ty, kind in ((s16, "F16"), (s32, "F32")):
    median = vop3(f"V_MED3_{kind}")(a, b, c)
    x, y, z = mods(a), mods(b), mods(c)
    # An older median takes a denormal for the zero that it equals, and then does not flush it.
    tells_apart = has("min-max-denorm-modes") | keeps_denormals(ty.bits)
    rule([op[ty, VGPR](x, y, z) for op in _MEDIANS], median, requires=tells_apart)
    rule([op[ty, VGPR](*map(sign_mods, (a, b, c))) for op in _MEDIANS], median)
    for low, high in _NUMBERS:
        spellings = [
            outer[ty, VGPR](
                named(first, inner(x, y)),
                named(third, inner(named(second, outer(x, y)), named(last, z))),
            )
            for outer, inner in ((high, low), (low, high))
        ]
        rule(spellings, median, requires=[sees_no_nan(first, second, third, last), tells_apart])

    for low, high, minimum, maximum in (
        *((*pair, "MIN", "MAX") for pair in _NUMBERS),
        (G.FMINIMUM, G.FMAXIMUM, "MINIMUM", "MAXIMUM"),
    ):
        for inner, outer, name in ((low, high, minimum + maximum), (high, low, maximum + minimum)):
            folded = one_use(inner(x, y))
            spellings = [outer[ty, VGPR](z, folded), outer[ty, VGPR](z, G.FCANONICALIZE(folded))]
            rule(spellings, vop3(f"V_{name}_{kind}")(a, b, c))

# The maximum of a value and itself is canonical, and can be clamped.


@abbreviation
def max_is_canonical() -> Term:
    """An older maximum never flushes. Single-precision code may be called in either mode."""
    return has("min-max-denorm-modes") | (width(root) != 32) & ~flushes_denormals(width(root))


canonicalize = G.FCANONICALIZE

for ty, kind in _SPELLINGS:
    larger = vop3(f"V_MAX_{kind}")
    rule(G.AMDGPU_CLAMP[ty, VGPR](mods(a)), larger(a, a, clamp=1))
    rule(canonicalize[ty, VGPR](mods(a)), larger(a, a), requires=max_is_canonical())


@rule(G.AMDGPU_CLAMP[v2s16, VGPR](packed(a)), needs="vop3p")
@rule(canonicalize[v2s16, VGPR](packed(a)), needs="vop3p", requires=max_is_canonical())
def packed_max_with_itself(selector: Selector, instr: Instr, a: Modified) -> None:
    source = selector.off_the_bus(a, early=True)
    selector.replace("V_PK_MAX_F16", source, source, clamp=int(instr.opcode is G_AMDGPU_CLAMP))


# So is its product with one, in any mode.

for ty, kind in FORMATS:
    product = M[f"V_MUL_{kind}_e64"]
    rule(canonicalize[ty, VGPR](mods(a)), product(ONE[ty], a), bonus=-5)
for ty, kind in NARROW_FORMATS:
    product = M[f"V_MUL_{kind}_e64"](negated(ONE[ty], ty), a)
    rule(canonicalize[ty, VGPR](G.FNEG(mods(a))), product, bonus=-5)
rule(canonicalize[v2s32, VGPR](packed(a)), M.V_PK_MUL_F32(ONE[s32], a))
