"""A pixel shader's attributes: P0 + i * P10 + j * P20, in two steps.

M0 says where in LDS the three parameters are. A parameter may be a pair of halves, of which `high`
chooses one.
"""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, choose, sized, variables
from amdgpu_isel.selectors.modifiers import OP_SEL, mods, negation
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, copy
from amdgpu_isel.selectors.wrappers import M0, setting

rules = SelectionRules()
rule = rules.rule

weight, addend, parameter, high, place = variables("weight addend parameter high place")
attribute, channel = variables("attribute channel")
named = {"attr": attribute, "attrchan": channel}

# Straight from LDS.

_P0 = 2  # as V_INTERP_MOV_F32 numbers it

for name, sources, result in (
    ("mov", [parameter, channel, attribute], M.V_INTERP_MOV_F32(parameter, **named)),
    ("p1", [weight, channel, attribute], M.V_INTERP_P1_F32(weight, **named)),
    ("p1", [weight, channel, attribute], M.V_INTERP_P1_F32_16bank(weight, **named)),
    ("p2", [addend, weight, channel, attribute], M.V_INTERP_P2_F32(addend, weight, **named)),
):
    rule(amdgcn(f"interp.{name}")(*sources, place), setting(M0, place, result))

rule(
    amdgcn("interp.p1.f16")(mods(weight), channel, attribute, high, place),
    setting(M0, place, M.V_INTERP_P1LL_F16(weight, high=high, **named)),
)
# With 16 banks, one instruction cannot fetch both parameters.
origin = M.V_INTERP_MOV_F32(_P0, **named)
rule(
    amdgcn("interp.p1.f16")(mods(weight), channel, attribute, high, place),
    setting(M0, place, M.V_INTERP_P1LV_F16(weight, origin, high=high, **named)),
    needs="ldsbankcount16",
)
rule(
    amdgcn("interp.p2.f16")(mods(addend), mods(weight), channel, attribute, high, place),
    setting(M0, place, M.V_INTERP_P2_F16(weight, addend, high=high, **named)),
)

# Through registers. The waits are those that llc's later passes start from.

for unit, waits in (("LDS", {"waitvdst": 0}), ("DS", {"waitvdst": 0, "waitvsrc": 1})):
    rule(
        amdgcn("lds.param.load")(channel, attribute, place),
        setting(M0, place, M[f"{unit}_PARAM_LOAD"](**named, **waits)),
    )
    rule(
        amdgcn("lds.direct.load")[sized(32)](place),
        setting(M0, place, M[f"{unit}_DIRECT_LOAD"](**waits)),
    )

_NO_WAIT = 7

for step in ("p10", "p2"):
    rule(
        amdgcn(f"interp.inreg.{step}")(negation(parameter), negation(weight), negation(addend)),
        M[f"V_INTERP_{step.upper()}_F32_inreg"](parameter, weight, addend, waitexp=_NO_WAIT),
    )

# A pair of halves is typed as a float, whose sign is not that of the low half: it keeps its `fneg`.
for name, stem, adds_a_half in (
    ("inreg.p10", "P10", True),
    ("p10.rtz", "P10_RTZ", True),
    ("inreg.p2", "P2", False),
    ("p2.rtz", "P2_RTZ", False),
):
    step_of, opcode = amdgcn(f"interp.{name}.f16"), f"V_INTERP_{stem}_F16_F32_inreg"
    operands = parameter, negation(weight), addend if adds_a_half else negation(addend)
    for chooses, part in ((high == 0, "lo16"), (high != 0, "hi16")):
        halves = [copy(pair, "vgpr_16", part=part) for pair in (parameter, addend)]
        last = halves[1] if adds_a_half else addend
        rule(
            step_of(*operands, high),
            M[f"{opcode}_t16"](halves[0], weight, last, waitexp=_NO_WAIT),
            requires=chooses,
        )
    half = choose(high != 0, OP_SEL, 0)
    chosen = {"src0_modifiers": half, "src2_modifiers": half if adds_a_half else 0}
    rule(
        step_of(*operands, high),
        M[f"{opcode}_fake16"](parameter, weight, addend, waitexp=_NO_WAIT, **chosen),
        unless="use-real-true16",
    )
