"""Float sums, products and multiply-adds on the vector unit."""

from __future__ import annotations

import math

from amdgpu_isel.match import G, amdgcn, extractor, variables
from amdgpu_isel.match.patterns import Pattern
from amdgpu_isel.mir.generic import G_FCONSTANT
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.modifiers import ABS, NEG, fits_the_bus, mods, no_mods, uncopied_mods
from amdgpu_isel.selectors.packed_modifiers import packed
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import NARROW_FORMATS, with_mods
from amdgpu_isel.selectors.rules.mixed_precision import (
    FLAVOURS,
    FUSED,
    flushes_denormals,
    mixed,
    reads_a_half,
)
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import M, sequence, undefined, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, d, e, f, exponent = variables("a b c d e f exponent")

_SUMS, _PRODUCTS = (G.FADD, G.STRICT_FADD), (G.FMUL, G.STRICT_FMUL)

for generics, name in ((_SUMS, "ADD"), ((G.FSUB, G.STRICT_FSUB), "SUB"), (_PRODUCTS, "MUL")):
    for ty, kind, needs in NARROW_FORMATS:
        singles = [generic[ty, VGPR](with_mods(a, ty), with_mods(b, ty)) for generic in generics]
        rule(singles, vop3(f"V_{name}_{kind}")(a, b), needs=needs)
for generics, name in ((_SUMS, "ADD"), (_PRODUCTS, "MUL")):
    doubles = [generic[s64, VGPR](mods(a), mods(b)) for generic in generics]
    rule(doubles, M[f"V_{name}_F64_pseudo_e64"](a, b), needs="vop2-64-bit")
    rule(doubles, M[f"V_{name}_F64_e64"](a, b))
    for ty, kind, needs in ((v2s16, "F16", "vop3p"), (v2s32, "F32", "packed-fp32-ops")):
        pairs = [generic[ty, VGPR](packed(a), packed(b)) for generic in generics]
        rule(pairs, M[f"V_PK_{name}_{kind}"](a, b), needs=needs)

# Scaling by a power of two saves building a 64-bit constant.


def _power_of_two(sign: int) -> Pattern:
    @extractor(size=4)
    def logarithm(_: Selector, reg: VReg) -> int | None:
        """The exponent of a power of two that is not an inline constant."""
        instr = reg.definition
        if instr is None or instr.opcode is not G_FCONSTANT:
            return None
        fraction, power = math.frexp(instr.uses[0].value * sign)
        return power - 1 if fraction == 0.5 and not -1 <= power - 1 <= 2 else None

    return logarithm(exponent)


for source, sign, modifiers in ((mods(a), 1, 0), (a, -1, NEG), (G.FABS(a), -1, NEG | ABS)):
    rule(
        [generic[s64, VGPR](source, _power_of_two(sign)) for generic in _PRODUCTS],
        M.V_LDEXP_F64_e64(a, M.S_MOV_B32(exponent), src0_modifiers=modifiers),
        bonus=3,
    )

# Multiply-adds. Those that accumulate in place are shorter, but only without modifiers.

plain = no_mods(a), no_mods(b), no_mods(c)
modified = mods(a), mods(b), mods(c)

for ty, kind, needs in (
    (s16, "F16", "fmac-f16"),
    (s32, "F32", "dl-insts"),
    (s64, "F64", "fmacf64-inst"),
):
    rule(G.FMA[ty, VGPR](*plain), vop3(f"V_FMAC_{kind}")(a, b, c), needs=needs)
for generic in (G.FMA, G.STRICT_FMA):
    rule(
        generic[s16, VGPR](*map(uncopied_mods, (a, b, c))),
        vop3("V_FMA_F16_gfx9")(a, b, c),
        needs="vop3-op-sel",
        when=fits_the_bus,
    )
    for ty, kind, needs in (
        (s16, "F16_gfx9", "vop3-op-sel"),
        (s16, "F16", "16-bit-insts"),
        (s32, "F32", ()),
        (s64, "F64", ()),
    ):
        rule(generic[ty, VGPR](*modified), vop3(f"V_FMA_{kind}")(a, b, c), needs=needs)
    for ty, kind, needs in ((v2s16, "F16", "vop3p"), (v2s32, "F32", "packed-fp32-ops")):
        of_pairs = generic[ty, VGPR](packed(a), packed(b), packed(c))
        rule(of_pairs, M[f"V_PK_FMA_{kind}"](a, b, c), needs=needs)
for ty, kind, needs in ((s16, "F16", "mad-f16"), (s32, "F32", "mad-mac-f32-insts")):
    for generic in (G.FMAD, amdgcn("fmad.ftz")):
        rule(generic[ty, VGPR](*plain), M[f"V_MAC_{kind}_e64"](a, b, c), needs=needs)
        rule(generic[ty, VGPR](*modified), M[f"V_MAD_{kind}_e64"](a, b, c), needs=needs)

# The legacy multiply, in which zero times anything is zero.

legacy_product, legacy_fma = amdgcn("fmul.legacy"), amdgcn("fma.legacy")[s32, VGPR]
rule(legacy_product[s32, VGPR](mods(a), mods(b)), M.V_MUL_LEGACY_F32_e64(a, b))
rule(legacy_fma(*plain), M.V_FMAC_LEGACY_F32_e64(a, b, c), needs="fmac-legacy")
rule(legacy_fma(*modified), M.V_FMA_LEGACY_F32_e64(a, b, c), needs="fma-legacy")
for (x, y, z), name, needs in (
    (plain, "MAC", "mac-legacy"),
    (modified, "MAD", "mad-mac-f32-insts"),
):
    rule(
        G.FADD[s32, VGPR](z, legacy_product(x, y)),
        M[f"V_{name}_LEGACY_F32_e64"](a, b, c),
        needs=needs,
        when=flushes_denormals,
    )

# Mixed precision.


def high_half_fits_the_bus(
    selector: Selector, instr: Instr, d: Modified, e: Modified, f: Modified
) -> bool:
    return fits_the_bus(selector, instr, a=d, b=e, c=f)


for flavour in FLAVOURS:
    needs, when = flavour.needs, flavour.when
    rule(
        flavour.generic[s32, VGPR](mixed(a), mixed(b), mixed(c)),
        M[f"{flavour.prefix}_MIX_F32"](a, b, c),
        needs=needs,
        when=(reads_a_half, *when),
        bonus=1,
    )
    into_low, into_high = M[f"{flavour.prefix}_MIXLO_F16"], M[f"{flavour.prefix}_MIXHI_F16"]
    nothing = undefined("vgpr_32")
    elements = (G.FPTRUNC(flavour.multiply_add(*sources)) for sources in ((a, b, c), (d, e, f)))
    clamped_pair = G.AMDGPU_CLAMP[v2s16, VGPR](G.BUILD_VECTOR(*elements))
    for_pair = (*when, high_half_fits_the_bus)
    if flavour is FUSED:
        into_half, halves = M.V_FMA_MIX_F16_t16, (needs, "use-real-true16")
        for pattern, result in flavour.narrowed(into_half):
            rule(pattern, result, needs=halves, when=when)
        clamped = G.AMDGPU_CLAMP[s16, VGPR](G.FPTRUNC(flavour.multiply_add(a, b, c)))
        first, second = into_half(a, b, c, clamp=1), into_half(d, e, f, clamp=1)
        rule(clamped, first, needs=halves, when=when)
        rule(clamped_pair, sequence("vgpr_32", first, second), needs=halves, when=for_pair)
    for pattern, result in flavour.narrowed(into_low, nothing):
        rule(pattern, result, needs=needs, when=when)
    first = into_low(a, b, c, nothing, clamp=1)
    rule(clamped_pair, into_high(d, e, f, first, clamp=1), needs=needs, when=for_pair)
