"""A wave's dealings with the rest of the chip: registers, clocks, messages and exports."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, sized, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, phys_reg
from amdgpu_isel.mir.types import s32, s64
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, sequence

rules = SelectionRules()
rule = rules.rule

field, value, message = variables("field value message")


def names_a_field(_: Selector, instr: Instr, field: int) -> bool:
    return -0x8000 <= field <= 0xFFFF


rule(amdgcn("endpgm"), M.S_ENDPGM(0))
rule(amdgcn("unreachable"), M.SI_MASKED_UNREACHABLE())
rule(amdgcn("s.getpc")[s64], M.S_GETPC_B64_pseudo())
rule(amdgcn("s.getreg")[s32](field), M.S_GETREG_B32(field), when=names_a_field)
rule(amdgcn("s.setreg")(field, value), M.S_SETREG_B32(value, field), when=names_a_field)
rule(amdgcn("s.get.waveid.in.workgroup"), M.S_GET_WAVEID_IN_WORKGROUP(), needs="get-wave-id-inst")
rule(
    amdgcn("pops.exiting.wave.id"),
    M.S_MOV_B32_sideeffects(phys_reg("src_pops_exiting_wave_id")),
    needs="pops-wave-id",
)

# Clocks.

_SHADER_CYCLES = 29 | (20 - 1) << 11  # the 20 bits of hardware register 29
_GET_REALTIME = 0x83

short_count = sequence("sreg_64", M.S_GETREG_B32(_SHADER_CYCLES), M.S_MOV_B32(0))
rule(G.READCYCLECOUNTER, M.GET_SHADERCYCLESHILO(), needs="shader-cycles-hi-lo-registers")
rule([G.READCYCLECOUNTER, amdgcn("s.memtime")], M.S_MEMTIME(), needs="s-memtime-inst")
rule(G.READCYCLECOUNTER, short_count, needs="shader-cycles-register")
rule([G.READSTEADYCOUNTER, amdgcn("s.memrealtime")], M.S_MEMREALTIME(), needs="s-memrealtime")
rule(G.READSTEADYCOUNTER, M.S_SENDMSG_RTN_B64(_GET_REALTIME), needs="sendmsg-rtn")

# Messages.

for bits in (32, 64):
    request = amdgcn("s.sendmsg.rtn")[sized(bits)](message)
    rule(request, M[f"S_SENDMSG_RTN_B{bits}"](message), needs="sendmsg-rtn")


@rule([amdgcn("s.sendmsg"), amdgcn("s.sendmsghalt"), amdgcn("s.ttracedata")])
def send_m0(selector: Selector, instr: Instr) -> None:
    *immediates, payload = instr.uses
    selector.copy(phys_reg("m0"), selector.constrain(payload, "sreg_32"))
    selector.replace(f"S_{instr.opcode.name.rpartition('.')[2].upper()}", *immediates)


# Exports.

target, enabled, x, y, z, w, done, valid, row = variables("target enabled x y z w done valid row")

for is_done, name in ((0, "EXP"), (-1, "EXP_DONE")):
    rule(
        amdgcn("exp")(target, enabled, x[sized(32)], y, z, w, is_done, valid),
        M[name](target, x, y, z, w, vm=valid, compr=0, en=enabled),
        needs="export-insts",
    )


@rule(
    amdgcn("exp.compr")(target, enabled, x, y, done, valid),
    needs=("export-insts", "compressed-export"),
)
def export_packed(
    selector: Selector, _: Instr, target: int, enabled: int, x: VReg, y: VReg, done: int, valid: int
) -> None:
    w, z = selector.undefined("vgpr_32"), selector.undefined("vgpr_32")
    selector.replace("EXP_DONE" if done else "EXP", target, x, y, z, w, valid, 1, enabled)


@rule(amdgcn("exp.row")(target, enabled, x, y, z, w, done, row[SGPR]), needs="row-exports")
def export_row(
    selector: Selector, instr: Instr, target: int, enabled: int, done: int, row: VReg
) -> None:
    selector.copy(phys_reg("m0"), selector.constrain(row, "sreg_32"))
    selector.replace("EXP_ROW_DONE" if done else "EXP_ROW", target, *instr.uses[2:6], 0, 0, enabled)
