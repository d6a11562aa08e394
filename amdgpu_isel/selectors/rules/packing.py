"""Building a pair of 16-bit values in one register, and splitting one in an SGPR."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, defined_by
from amdgpu_isel.match import G, extractor, one_use, root, sized, variables
from amdgpu_isel.match.facts import source
from amdgpu_isel.match.numbers import unsigned
from amdgpu_isel.match.patterns import Op, Source
from amdgpu_isel.mir.generic import G_IMPLICIT_DEF
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s16, s32, v2s16
from amdgpu_isel.selectors.conditions import is_canonical
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.mixed_precision import FLAVOURS
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, sequence, undefined, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, low, high = variables("a b c low high")

scalar_pair, vector_pair = G.BUILD_VECTOR[v2s16, SGPR], G.BUILD_VECTOR[v2s16, VGPR]
# The sources of these are 32 bits wide, and their high halves are ignored.
scalar_trunc, vector_trunc = G.BUILD_VECTOR_TRUNC[v2s16, SGPR], G.BUILD_VECTOR_TRUNC[v2s16, VGPR]

# Two constants come before every pattern, and the forms that take any sources after them all.
_FIRST, _LAST = 100, -100


@extractor()
def element_bits(_: Selector, reg: VReg) -> int | None:
    """Unlike `const`, this sees through an extension that leaves the high bits undefined."""
    return constant_of(reg, floats=True, any_extend=True)


for pair, trunc, move in (
    (scalar_pair, scalar_trunc, M.S_MOV_B32),
    (vector_pair, vector_trunc, M.V_MOV_B32_e32),
):
    both = move(unsigned(high, 16) << 16 | unsigned(low, 16))
    rule([op(element_bits(low), element_bits(high)) for op in (pair, trunc)], both, bonus=_FIRST)


def high_half(whole: Source) -> Op:
    return G.TRUNC[s16](G.LSHR[s32](whole, 16))


def only_high_half(whole: Source) -> Op:
    return G.TRUNC[s16](one_use(G.LSHR[s32](whole, 16)))


# In an SGPR.

x, y = low[SGPR], high[SGPR]
rule(scalar_pair(0, y), M.S_LSHL_B32(high, 16), bonus=1)
rule(scalar_pair(x, 0), M.S_AND_B32(M.S_MOV_B32(0xFFFF), low), bonus=1)
rule(scalar_pair(G.IMPLICIT_DEF, y), M.S_LSHL_B32(high, 16), unless="use-real-true16", bonus=1)
rule(scalar_pair(x, G.IMPLICIT_DEF), copy(low, "sreg_32"), bonus=1)
rule(
    scalar_pair(only_high_half(x), only_high_half(y)), M.S_PACK_HH_B32_B16(low, high), needs="vop3p"
)
rule(scalar_pair(x, only_high_half(y)), M.S_PACK_LH_B32_B16(low, high), needs="vop3p")
rule(scalar_pair(only_high_half(x), y), M.S_PACK_HL_B32_B16(low, high))
rule(scalar_pair(x, y), M.S_PACK_LL_B32_B16(low, high), needs="vop3p")

# In a VGPR.

x, y = low[VGPR], high[VGPR]
low_only = M.V_AND_B32_e64(M.V_MOV_B32_e32(0xFFFF), low)
for pattern, result in (
    (vector_pair(0, y), M.V_LSHLREV_B32_e64(16, high)),
    (vector_pair(x, 0), low_only),
    (vector_pair(G.IMPLICIT_DEF, y), M.V_LSHLREV_B32_e64(16, high)),
    (vector_pair(x, G.IMPLICIT_DEF), copy(low, "vgpr_32")),
):
    rule(pattern, result, unless="use-real-true16", bonus=1)
for pattern, result in (
    (vector_pair(high_half(x), high_half(y)), M.V_PERM_B32_e64(high, low, M.S_MOV_B32(0x07060302))),
    (vector_pair(x, high_half(y)), M.V_BFI_B32_e64(M.S_MOV_B32(0xFFFF), low, high)),
    (vector_pair(x, y), M.V_LSHL_OR_B32_e64(high, 16, low_only)),
):
    rule(pattern, result, needs="vop3p", unless="use-real-true16")
straddling = vector_pair(high_half(x), y)
rule(straddling, M.V_ALIGNBIT_B32_fake16_e64(high, low, 16), needs="use-fake-true16")
rule(straddling, M.V_ALIGNBIT_B32_opsel_e64(high, low, 16), needs="vop3p", unless="true16")

no_half = undefined("vgpr_16")
for pattern, halves in (
    (
        vector_pair(G.IMPLICIT_DEF, G.TRUNC(high[s32])),
        sequence("vgpr_32", no_half, copy(high, part="lo16")),
    ),
    (vector_pair(G.IMPLICIT_DEF, y), sequence("vgpr_32", no_half, high)),
    (vector_pair(x, G.IMPLICIT_DEF), sequence("vgpr_32", low, no_half)),
    (vector_pair(x, y), sequence("vgpr_32", low, high)),
):
    rule(pattern, halves, needs="use-real-true16")
rule(
    G.OR[s32, VGPR](G.ZEXT(low[s16]), G.BITCAST(G.BUILD_VECTOR[v2s16](0, y))),
    sequence("vgpr_32", low, high),
    needs="use-real-true16",
)

# V_PACK is float arithmetic, so it would quiet or flush any other value.
rule(
    vector_pair(mods(low), mods(high)),
    vop3("V_PACK_B32_F16")(low, high),
    needs="vop3-op-sel",
    unless="use-real-true16",
    requires=is_canonical(source(root, 0)) & is_canonical(source(root, 1)),
    bonus=7,
)

for flavour in FLAVOURS:
    into_high_half = M[f"{flavour.prefix}_MIXHI_F16"]
    clamped = G.AMDGPU_CLAMP(G.FPTRUNC(flavour.multiply_add(a, b, c)))
    for element, result, requires in (
        (clamped, into_high_half(a, b, c, low, clamp=1), flavour.requires(a, b, c)),
        *flavour.narrowed(into_high_half, low),
    ):
        rule(vector_pair(low[s16], element), result, requires=requires, unless="use-real-true16")

# Whatever the sources' widths and banks.


@extractor(size=_FIRST // 2)  # the first of the last
def undefined_element(_: Selector, reg: VReg) -> Instr | None:
    return defined_by(G_IMPLICIT_DEF, reg)


for pair, trunc, kind in (
    (scalar_pair, scalar_trunc, "sreg_32"),
    (vector_pair, vector_trunc, "vgpr_32"),
):
    rule([op(low, undefined_element(high)) for op in (pair, trunc)], copy(low, kind), bonus=_LAST)

rule(
    [vector_pair(low, high), vector_trunc(low, high)],
    M.V_LSHL_OR_B32_e64(high, 16, M.V_AND_B32_e32(0xFFFF, low)),
    bonus=_LAST,
)

shifted_low, shifted_high = one_use(G.LSHR(low, 16)), one_use(G.LSHR(high, 16))
for first, second, result in (
    (shifted_low, shifted_high, M.S_PACK_HH_B32_B16(low, high)),
    (low, shifted_high, M.S_PACK_LH_B32_B16(low, high)),
    (shifted_low, 0, M.S_LSHR_B32(low, 16)),
    (shifted_low, high, M.S_PACK_HL_B32_B16(low, high)),
    (low, high, M.S_PACK_LL_B32_B16(low, high)),
):
    rule([scalar_pair(first, second), scalar_trunc(first, second)], result, bonus=_LAST)


def high_half_is_read(_: Selector, instr: Instr) -> bool:
    return bool(instr.defs[1].users)


@rule(G.UNMERGE_VALUES[s16, SGPR](a[sized(32), SGPR]), when=high_half_is_read, bonus=1)
def split_scalar_pair(selector: Selector, instr: Instr, a: VReg) -> None:
    """No instruction reads the high half of an SGPR by itself, so it must be shifted down."""
    low, high = instr.defs
    selector.copy(selector.constrain(low), selector.constrain(a))
    selector.emit("S_LSHR_B32", high, a, 16, dead=True)
