"""A wave's dealings with the rest of the chip: registers, clocks and messages."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, sized, variables
from amdgpu_isel.match.numbers import signed, unsigned, within
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.mir.types import s32, s64
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, sequence
from amdgpu_isel.selectors.wrappers import M0, setting

rules = SelectionRules()
rule = rules.rule

field, value, message = variables("field value message")
names_a_field = within(field, -0x8000, 0xFFFF)

rule(amdgcn("endpgm"), M.S_ENDPGM(0))
rule(amdgcn("unreachable"), M.SI_MASKED_UNREACHABLE())
rule(amdgcn("s.getpc")[s64], M.S_GETPC_B64_pseudo())
# llc takes the 16 bits of the one as unsigned, and those of the other as signed.
rule(amdgcn("s.getreg")[s32](field), M.S_GETREG_B32(unsigned(field, 16)), requires=names_a_field)
rule(
    amdgcn("s.setreg")(field, value),
    M.S_SETREG_B32(value, signed(field, 16)),
    requires=names_a_field,
)
rule(amdgcn("s.get.waveid.in.workgroup"), M.S_GET_WAVEID_IN_WORKGROUP())
rule(
    amdgcn("pops.exiting.wave.id"),
    M.S_MOV_B32_sideeffects(phys_reg("src_pops_exiting_wave_id")),
    needs="pops-wave-id",
)

# Clocks.

_SHADER_CYCLES = 29 | (20 - 1) << 11  # the 20 bits of hardware register 29
_GET_REALTIME = 0x83

short_count = sequence("sreg_64", M.S_GETREG_B32(_SHADER_CYCLES), M.S_MOV_B32(0))
rule(G.READCYCLECOUNTER, M.S_GET_SHADER_CYCLES_U64())
rule(G.READCYCLECOUNTER, M.GET_SHADERCYCLESHILO())
rule([G.READCYCLECOUNTER, amdgcn("s.memtime")], M.S_MEMTIME())
rule(G.READCYCLECOUNTER, short_count, needs="shader-cycles-register")
rule([G.READSTEADYCOUNTER, amdgcn("s.memrealtime")], M.S_MEMREALTIME())
rule(G.READSTEADYCOUNTER, M.S_SENDMSG_RTN_B64(_GET_REALTIME))

# Messages.

for bits in (32, 64):
    request = amdgcn("s.sendmsg.rtn")[sized(bits)](message)
    rule(request, M[f"S_SENDMSG_RTN_B{bits}"](message))
rule(amdgcn("s.sendmsg")(message, value), setting(M0, value, M.S_SENDMSG(message)))
rule(amdgcn("s.sendmsghalt")(message, value), setting(M0, value, M.S_SENDMSGHALT(message)))
rule(amdgcn("s.ttracedata")(value), setting(M0, value, M.S_TTRACEDATA()))
