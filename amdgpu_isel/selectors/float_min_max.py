"""Float minima, maxima and medians, and what they implement: clamping and canonicalizing."""

from __future__ import annotations

from amdgpu_isel.analysis.floats import is_canonicalized
from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.selectors.float_formats import FORMATS, ONE
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, vop3

a, b, c = variables("a b c")

# The mode register decides what a signaling NaN does, so both flavours are one instruction.
MINIMA = (G.FMINNUM_IEEE, G.FMINNUM)
MAXIMA = (G.FMAXNUM_IEEE, G.FMAXNUM)

for ty, kind, needs in (*FORMATS, (s64, "NUM_F64", "gfx12-insts")):
    choice = {"needs": needs, "unless": "gfx12-insts" if kind == "F64" else ()}
    minimum, maximum = vop3(f"V_MIN_{kind}"), vop3(f"V_MAX_{kind}")
    rule([op[ty, VGPR](mods(a), mods(b)) for op in MINIMA], minimum(a, b), **choice)
    rule([op[ty, VGPR](mods(a), mods(b)) for op in MAXIMA], maximum(a, b), **choice)
    rule(G.AMDGPU_CLAMP[ty, VGPR](mods(a)), maximum(a, a, clamp=1), **choice)
    rule(G.FCANONICALIZE[ty, VGPR](mods(a)), maximum(a, a), **choice)

for generic, name in ((G.FMINIMUM, "MINIMUM"), (G.FMAXIMUM, "MAXIMUM")):
    for ty, kind, _ in FORMATS:
        rule(
            generic[ty, VGPR](mods(a), mods(b)),
            vop3(f"V_{name}_{kind}")(a, b),
            needs="ieee-min-max",
        )
for generic, name in ((G.AMDGPU_FMIN_LEGACY, "MIN"), (G.AMDGPU_FMAX_LEGACY, "MAX")):
    rule(
        generic[s32, VGPR](mods(a), mods(b)),
        M[f"V_{name}_LEGACY_F32_e64"](a, b),
        needs="fmin-fmax-legacy",
    )
for generic in (G.AMDGPU_FMED3, amdgcn("fmed3")):
    rule(generic[s32, VGPR](mods(a), mods(b), mods(c)), M.V_MED3_F32_e64(a, b, c))


def is_canonical(selector: Selector, _: Instr, a: VReg) -> bool:
    return is_canonicalized(a, selector.mode, selector.subtarget)


rule(G.FCANONICALIZE[s16, s32, s64, VGPR](a), copy(a), when=is_canonical, bonus=9)
rule(
    G.FCANONICALIZE[s32, VGPR](mods(a)),
    M.V_MUL_F32_e64(ONE[s32], a),
    unless="min-max-denorm-modes",
    bonus=1,
)
