"""Moving values between the lanes of a wave."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import G, amdgcn, choose, const, named, sized, variables
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.mir.types import s32
from amdgpu_isel.selectors.modifiers import OP_SEL
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, undefined

rules = SelectionRules()
rule = rules.rule

a, b, old, lane, control, k = variables("a b old lane control k")
one_register = sized(16, 32)

# One lane.

rule(amdgcn("readfirstlane")[one_register](a), M.V_READFIRSTLANE_B32(a))
rule(G.AMDGPU_READANYLANE[one_register](a), M.V_READFIRSTLANE_B32(a))
rule(amdgcn("readlane")[one_register](a, lane), M.V_READLANE_B32(a, lane))
rule(amdgcn("readfirstlane")[s32](named(a, const(k, direct=True))), M.S_MOV_B32(a))


@rule(amdgcn("writelane")[one_register](a, lane, old))
def write_lane(selector: Selector, _: Instr, a: VReg, lane: VReg, old: VReg) -> None:
    sources: tuple[Operand, Operand] = a, lane
    if selector.subtarget.constant_bus_limit == 1:
        # Only one of the two may be an SGPR. Here, M0 does not count as one.
        if (number := constant_of(lane)) is not None:
            sources = a, number % selector.wave_size
        elif (value := constant_of(a)) is not None and selector.answers.is_inline(value, 32):
            sources = value, lane
        else:
            sources = a, selector.copy(phys_reg("m0"), selector.constrain(lane, "sreg_32_xm0"))
    selector.replace("V_WRITELANE_B32", *sources, old)


rule(amdgcn("mbcnt.lo")(a, b), M.V_MBCNT_LO_U32_B32_e64(a, b))
rule(amdgcn("mbcnt.hi")(a, b), M.V_MBCNT_HI_U32_B32_e64(a, b))

# Fixed patterns: DPP and the PERMLANE family.

dpp = variables("control rows banks bound")
for size, move in ((one_register, M.V_MOV_B32_dpp), (sized(64), M.V_MOV_B64_DPP_PSEUDO)):
    rule(amdgcn("mov.dpp")[size](a, *dpp), move(a, a, *dpp))
    rule(amdgcn("update.dpp")[size](old, a, *dpp), move(old, a, *dpp))

_DPP8_SKIPS_INACTIVE = 0xE9
for encoding in ("gfx12", "gfx11", "gfx10"):
    rule(
        amdgcn("mov.dpp8")[one_register](a, control),
        M[f"V_MOV_B32_dpp8_{encoding}"](a, a, control, fi=_DPP8_SKIPS_INACTIVE),
    )

low, high, fetch_inactive, bound = variables("low high fetch_inactive bound")
flags = {
    "src0_modifiers": choose(fetch_inactive != 0, OP_SEL, 0),
    "src1_modifiers": choose(bound != 0, OP_SEL, 0),
}
for name in ("permlane16", "permlanex16"):
    rule(
        amdgcn(name)[one_register](old, a, low, high, fetch_inactive, bound),
        M[f"V_{name.upper()}_B32_e64"](a, low, high, old, **flags),
    )
    rule(
        amdgcn(f"{name}.var")(old, a, lane, fetch_inactive, bound),
        M[f"V_{name.upper()}_VAR_B32_e64"](a, lane, old, **flags),
    )
for name in ("permlane16", "permlane32"):
    rule(
        amdgcn(f"{name}.swap")(a, b, fetch_inactive, bound),
        M[f"V_{name.upper()}_SWAP_B32_e64"](a, b, bound, fi=fetch_inactive & 1),
    )
rule(amdgcn("permlane64")[one_register](a), M.V_PERMLANE64_B32(a))

# Any pattern, through the LDS crossbar.

rule(amdgcn("ds.swizzle")(a, control), M.DS_SWIZZLE_B32(a, control))
rule(amdgcn("ds.permute")(lane, a), M.DS_PERMUTE_B32(lane, a, 0))
rule(amdgcn("ds.bpermute")(lane, a), M.DS_BPERMUTE_B32(lane, a, 0))
rule(amdgcn("ds.bpermute.fi.b32")(lane, a), M.DS_BPERMUTE_FI_B32(lane, a, 0))

rule(
    amdgcn("wave.shuffle")[sized(32)](a, lane),
    M.DS_BPERMUTE_B32(M.V_LSHLREV_B32_e64(2, lane), a, 0),
    unless="bpermute-within-halves",
)


@rule(amdgcn("wave.shuffle")[sized(32)](a, lane), needs=("bpermute-within-halves", "permlane-64"))
def shuffle_each_half(selector: Selector, instr: Instr, a: VReg, lane: VReg) -> None:
    """Fetch from this half of the wave and from the other, and keep the one that was asked for."""
    value = selector.value
    unset = selector.undefined("sreg_32"), selector.undefined(selector.classes.lane_mask)
    source = value("V_SET_INACTIVE_B32", a, *unset)
    address = value("V_SET_INACTIVE_B32", value("V_LSHLREV_B32_e64", 2, lane), *unset)
    near = value("DS_BPERMUTE_B32", address, source, 0)
    fetched = value("DS_BPERMUTE_B32", address, value("V_PERMLANE64_B32", source), 0)
    far = selector.new("vgpr_32")
    selector.emit("STRICT_WWM", far, fetched)
    own_half = value("V_MBCNT_LO_U32_B32_e64", -1, 0)
    # llc takes this bit from the byte address, where it means something else.
    crosses = value("V_AND_B32_e64", value("V_XOR_B32_e64", own_half, lane), 32)
    stays = selector.new(selector.classes.lane_mask)
    selector.emit("V_CMP_EQ_U32_e64", stays, crosses, 0)
    selector.emit("V_CNDMASK_B32_e64", instr.defs, far, near, stays)


# Reductions, which a later pass expands.

for operation, formats in {
    "add": "I32 U64",
    "sub": "I32 U64",
    **dict.fromkeys(("min", "max"), "I32 I64"),
    **dict.fromkeys(("umin", "umax"), "U32 U64"),
    **dict.fromkeys(("and", "or", "xor"), "B32 B64"),
    **dict.fromkeys(("fadd", "fsub", "fmin", "fmax"), "F32"),
}.items():
    for kind in formats.split():
        reduction = amdgcn(f"wave.reduce.{operation}")[sized(int(kind[1:]))](a, control)
        rule(reduction, M[f"WAVE_REDUCE_{operation.upper()}_PSEUDO_{kind}"](a, control))

# Computing in inactive lanes too.

set_inactive = [amdgcn(f"set.inactive{end}")[one_register](a, b) for end in ("", ".chain.arg")]
for wave, mask in (("wavefrontsize32", "sreg_32_xm0_xexec"), ("wavefrontsize64", "sreg_64_xexec")):
    rule(set_inactive, M.V_SET_INACTIVE_B32(a, b, undefined(mask)), needs=wave)

_MODE_MARKERS = {
    "wqm": "WQM",
    "softwqm": "SOFT_WQM",
    "strict.wqm": "STRICT_WQM",
    "strict.wwm": "STRICT_WWM",
    "wwm": "STRICT_WWM",
}
_MARKER_OF = {intrinsic(f"llvm.amdgcn.{name}"): marker for name, marker in _MODE_MARKERS.items()}


def is_not_boolean(_: Selector, instr: Instr, a: VReg) -> bool:
    return a.type.bits > 1


@rule([amdgcn(name)(a) for name in _MODE_MARKERS], when=is_not_boolean)
def mark_mode(selector: Selector, instr: Instr, a: VReg) -> None:
    """A copy that tells a later pass in which lanes its source must be computed."""
    name = _MARKER_OF[instr.opcode]
    selector.constrain(instr.defs[0])
    selector.replace(name, selector.constrain(a))


value, lane, width = variables("value lane width")
for name in ("bcast", "up", "down", "xor"):
    within_groups = M[f"V_PERMLANE_{name.upper()}_B32_e64"](value, lane, width)
    rule(amdgcn(f"permlane.{name}")(value, lane, width), within_groups)
rule(amdgcn("permlane.idx.gen")(value, width), M.V_PERMLANE_IDX_GEN_B32_e64(value, width))
