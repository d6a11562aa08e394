"""Instructions that do the work of two, or do it faster, and that llc's GlobalISel passes over."""

from __future__ import annotations

from amdgpu_isel.match import G, const, float_const, one_use, root, through_copies, variables
from amdgpu_isel.match.facts import fits, fits_signed
from amdgpu_isel.match.numbers import bit_pattern, is_power_of_two, log2, signed
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s1, s16, s32, s64, v2s16
from amdgpu_isel.selectors.conditions import bits_of, fits_constant_bus, is_inline
from amdgpu_isel.selectors.modifiers import mods, no_mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, sequence, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, j, k = variables("a b c j k")

# Minima and maxima of three.

for generic, name, sign in (
    (G.SMIN, "MIN", "I"),
    (G.SMAX, "MAX", "I"),
    (G.UMIN, "MIN", "U"),
    (G.UMAX, "MAX", "U"),
):
    for ty in (s16, s32):
        of_three = vop3(f"V_{name}3_{sign}{ty.bits}")(a, b, c)
        rule(generic[ty, VGPR](one_use(generic(a, b)), c), of_three, requires=fits_constant_bus)
for generic, name in (
    *((each, "MIN") for each in (G.FMINNUM, G.FMINNUM_IEEE)),
    *((each, "MAX") for each in (G.FMAXNUM, G.FMAXNUM_IEEE)),
    (G.FMINIMUM, "MINIMUM"),
    (G.FMAXIMUM, "MAXIMUM"),
):
    for ty in (s16, s32):
        of_three = vop3(f"V_{name}3_F{ty.bits}")(a, b, c)
        rule(generic[ty, VGPR](one_use(generic(mods(a), mods(b))), mods(c)), of_three)

# A 24-bit multiply runs at the full rate.

for sign, is_short in (("U", fits), ("I", fits_signed)):
    are_short = is_short(b, 24) & is_short(a, 24)
    rule(
        G.MUL[s32, VGPR](a, b),
        M[f"V_MUL_{sign}32_{sign}24_e64"](a, b),
        requires=are_short,
    )
    rule(
        G.ADD[s32, VGPR](one_use(G.MUL(a, b)), c),
        M[f"V_MAD_{sign}32_{sign}24_e64"](a, b, c),
        requires=are_short & fits_constant_bus,
        bonus=1,
    )
    rule(
        (G.UMULH if sign == "U" else G.SMULH)[s32, VGPR](a, b),
        M[f"V_MUL_HI_{sign}32_{sign}24_e64"](a, b),
        requires=are_short,
    )

# Found by tools/rule_miner, for a factor of three.
rule(
    G.MUL[s32, VGPR](a, const(k)),
    M.V_LSHL_ADD_U32_e64(a, log2(k - 1), a),
    requires=is_power_of_two(k - 1),
)

# Two masks that leave out each other's bits, as in copying a sign.

rule(
    G.OR[s32, VGPR](one_use(G.AND(a, const(j))), one_use(G.AND(b, const(k)))),
    M.V_BFI_B32_e64(M.S_MOV_B32(j), a, b),
    requires=j == ~k,
)

# A multiply-add that carries its constant needs no register for it.

literal = through_copies(float_const(k))
needs_literal = ~is_inline(bit_pattern(k), 32)
for generic, name in ((G.FMA, "FMA"), (G.FMAD, "MAD")):
    rule(
        generic[s32, VGPR](no_mods(a), no_mods(b), literal),
        M[f"V_{name}AK_F32"](a, b, signed(bit_pattern(k), 32)),
        worth=needs_literal,
        bonus=1,
    )

rule(G.FPTOSI[s32, VGPR](one_use(G.FFLOOR[s32](mods(a)))), M.V_CVT_FLR_I32_F32_e64(a))


@question(Basis.STATIC)
def fits_a_half_register(_: Selector, instr: Instr) -> bool:
    """A reader may have put a narrow result in a whole VGPR."""
    home = instr.defs[0].reg_class
    return home is None or (home.bits == 16 and home.bank == VGPR)


# Where an operand can name the high half of a register, no shift has to bring it down.

rule(
    G.TRUNC[s16, VGPR](G.LSHR(a[s32, VGPR], 16)),
    copy(a, "vgpr_16", part="hi16"),
    requires=fits_a_half_register(root),
    needs="use-real-true16",
)

# A word whose high half is clear is already the pair of its low half and zero.

rule(
    G.BUILD_VECTOR[v2s16, VGPR](G.TRUNC(a[s32, VGPR]), 0), copy(a, "vgpr_32"), requires=fits(a, 16)
)

# A constant goes straight into its half of a register.

half = M.V_MOV_B16_t16_e64(bits_of(k))
for constant in (G.CONSTANT, G.FCONSTANT):
    other, fixed = a[s16, VGPR], through_copies(constant[s16](k))
    for pair, halves in (((other, fixed), (a, half)), ((fixed, other), (half, a))):
        rule(
            G.BUILD_VECTOR[v2s16, VGPR](*pair),
            sequence("vgpr_32", *halves),
            needs="use-real-true16",
        )

# Negations that the instruction beside them can take.

for ty in (s32, s64):
    xnor = M[f"S_XNOR_B{ty.bits}"](a, b)
    rule(G.XOR[ty, SGPR](one_use(G.XOR(a, -1)), b), xnor, bonus=-1)
rule(
    G.XOR[s1, VCC](one_use(G[op.COPY](G.TRUNC[s1, VGPR](a[s32]))), -1),
    M.V_CMP_EQ_U32_e64(0, M.V_AND_B32_e32(1, a)),
)
