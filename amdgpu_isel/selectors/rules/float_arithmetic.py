"""Float sums, products and multiply-adds on the vector unit."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, choose, variables
from amdgpu_isel.match.facts import flushes_denormals
from amdgpu_isel.match.numbers import is_power_of_two, log2, unsigned, within
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.conditions import bits_of, bus_can_share
from amdgpu_isel.selectors.modifiers import ABS, NEG, mods, no_mods, uncopied_mods
from amdgpu_isel.selectors.packed_modifiers import packed
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import NARROW_FORMATS, with_mods
from amdgpu_isel.selectors.rules.mixed_precision import (
    FLAVOURS,
    FUSED,
    mixed,
    reads_a_half,
)
from amdgpu_isel.selectors.templates import M, sequence, undefined, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, d, e, f, factor = variables("a b c d e f factor")

_SUMS, _PRODUCTS = (G.FADD, G.STRICT_FADD), (G.FMUL, G.STRICT_FMUL)

for generics, name in ((_SUMS, "ADD"), ((G.FSUB, G.STRICT_FSUB), "SUB"), (_PRODUCTS, "MUL")):
    for ty, kind in NARROW_FORMATS:
        singles = [generic[ty, VGPR](with_mods(a, ty), with_mods(b, ty)) for generic in generics]
        rule(singles, vop3(f"V_{name}_{kind}")(a, b))
for generics, name in ((_SUMS, "ADD"), (_PRODUCTS, "MUL")):
    doubles = [generic[s64, VGPR](mods(a), mods(b)) for generic in generics]
    rule(doubles, M[f"V_{name}_F64_pseudo_e64"](a, b))
    rule(doubles, M[f"V_{name}_F64_e64"](a, b))
    for ty, kind in ((v2s16, "F16"), (v2s32, "F32")):
        pairs = [generic[ty, VGPR](packed(a), packed(b)) for generic in generics]
        rule(pairs, M[f"V_PK_{name}_{kind}"](a, b))

# Scaling by a power of two saves building a 64-bit constant.


@abbreviation
def is_double_power_of_two(magnitude: Term) -> Term:
    is_normal = (unsigned(magnitude, 52) == 0) & within(magnitude >> 52, 1, 2046)
    return choose(magnitude >> 52 == 0, is_power_of_two(magnitude), is_normal)


@abbreviation
def double_log2(magnitude: Term) -> Term:
    return choose(magnitude >> 52 == 0, log2(magnitude) - 1074, (magnitude >> 52) - 1023)


sign, magnitude = bits_of(factor) >> 63, unsigned(bits_of(factor), 63)
exponent = double_log2(magnitude)
for source, is_negative, modifiers in ((mods(a), 0, 0), (a, 1, NEG), (G.FABS(a), 1, NEG | ABS)):
    rule(
        [generic[s64, VGPR](source, G.FCONSTANT(factor)) for generic in _PRODUCTS],
        M.V_LDEXP_F64_e64(a, M.S_MOV_B32(exponent), src0_modifiers=modifiers),
        requires=(sign == is_negative) & is_double_power_of_two(magnitude),
        worth=~within(exponent, -1, 2),  # those are inline constants
        bonus=4,
    )

# Multiply-adds. Those that accumulate in place are shorter, but only without modifiers.

plain = no_mods(a), no_mods(b), no_mods(c)
modified = mods(a), mods(b), mods(c)

for ty, kind in ((s16, "F16"), (s32, "F32"), (s64, "F64")):
    rule(G.FMA[ty, VGPR](*plain), vop3(f"V_FMAC_{kind}")(a, b, c))
for generic in (G.FMA, G.STRICT_FMA):
    rule(
        generic[s16, VGPR](*map(uncopied_mods, (a, b, c))),
        vop3("V_FMA_F16_gfx9")(a, b, c),
        requires=bus_can_share(a, b, c),
    )
    for ty, kind in ((s16, "F16_gfx9"), (s16, "F16"), (s32, "F32"), (s64, "F64")):
        rule(generic[ty, VGPR](*modified), vop3(f"V_FMA_{kind}")(a, b, c))
    for ty, kind in ((v2s16, "F16"), (v2s32, "F32")):
        of_pairs = generic[ty, VGPR](packed(a), packed(b), packed(c))
        rule(of_pairs, M[f"V_PK_FMA_{kind}"](a, b, c))
for ty, kind in ((s16, "F16"), (s32, "F32")):
    for generic in (G.FMAD, amdgcn("fmad.ftz")):
        rule(generic[ty, VGPR](*plain), M[f"V_MAC_{kind}_e64"](a, b, c))
        rule(generic[ty, VGPR](*modified), M[f"V_MAD_{kind}_e64"](a, b, c))

# The legacy multiply, in which zero times anything is zero.

legacy_product, legacy_fma = amdgcn("fmul.legacy"), amdgcn("fma.legacy")[s32, VGPR]
rule(legacy_product[s32, VGPR](mods(a), mods(b)), M.V_MUL_LEGACY_F32_e64(a, b))
rule(legacy_fma(*plain), M.V_FMAC_LEGACY_F32_e64(a, b, c))
rule(legacy_fma(*modified), M.V_FMA_LEGACY_F32_e64(a, b, c))
for (x, y, z), name in ((plain, "MAC"), (modified, "MAD")):
    rule(
        G.FADD[s32, VGPR](z, legacy_product(x, y)),
        M[f"V_{name}_LEGACY_F32_e64"](a, b, c),
        requires=flushes_denormals(32),
    )

# Mixed precision.

for flavour in FLAVOURS:
    for_one = flavour.requires(a, b, c)
    rule(
        flavour.generic[s32, VGPR](mixed(a), mixed(b), mixed(c)),
        M[f"{flavour.prefix}_MIX_F32"](a, b, c),
        requires=for_one,
        worth=reads_a_half(a, b, c),
        bonus=1,
    )
    into_low, into_high = M[f"{flavour.prefix}_MIXLO_F16"], M[f"{flavour.prefix}_MIXHI_F16"]
    nothing = undefined("vgpr_32")
    elements = (G.FPTRUNC(flavour.multiply_add(*sources)) for sources in ((a, b, c), (d, e, f)))
    clamped_pair = G.AMDGPU_CLAMP[v2s16, VGPR](G.BUILD_VECTOR(*elements))
    for_pair = (*for_one, bus_can_share(d, e, f))
    if flavour is FUSED:
        into_half = M.V_FMA_MIX_F16_t16
        for pattern, result, requires in flavour.narrowed(into_half):
            rule(pattern, result, requires=requires)
        clamped = G.AMDGPU_CLAMP[s16, VGPR](G.FPTRUNC(flavour.multiply_add(a, b, c)))
        first, second = into_half(a, b, c, clamp=1), into_half(d, e, f, clamp=1)
        rule(clamped, first, requires=for_one)
        rule(clamped_pair, sequence("vgpr_32", first, second), requires=for_pair)
    for pattern, result, requires in flavour.narrowed(into_low, nothing):
        rule(pattern, result, requires=requires)
    first = into_low(a, b, c, nothing, clamp=1)
    rule(clamped_pair, into_high(d, e, f, first, clamp=1), requires=for_pair)
