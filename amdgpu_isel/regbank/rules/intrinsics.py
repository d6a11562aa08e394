"""The mapping of each intrinsic that outlives the legalizer. One without registers needs none."""

from __future__ import annotations

from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.regbank.mapper import Mapping, salu, valu
from amdgpu_isel.regbank.rules import integers, memory
from amdgpu_isel.regbank.vocabulary import (
    FIRST_LANE,
    banks,
    either_unit,
    image,
    is_half_or_float,
    lane_mask_then_scalars,
    matrix_product,
    vgprs,
    vgprs_then,
    wave_reduction,
)

# Written as in `opcodes`, without the `llvm.` or `llvm.amdgcn.` in front.
INTRINSIC_MAPPINGS: dict[str, Mapping] = {
    # Arithmetic.
    """div.scale div.fmas div.fixup trig.preop sin cos log.clamp rcp.legacy rsq.legacy
    rsq.clamp fmul.legacy fma.legacy fmad.ftz frexp.* fract fmed3 class cube* cvt.*
    sffbh mbcnt.* mul.* mulhi.* lerp sad.* msad.* qsad.* mqsad.* alignbyte perm
    bitop3 prng.b32 ashr.pk.*
    fdot2* sdot* udot* sudot* dot4.* wmma.* swmmac.*""": valu,
    "log exp2 rcp rsq sqrt": either_unit("pseudo-scalar-trans", is_half_or_float),
    "cvt.pkrtz": either_unit("salu-float"),
    "sbfe": integers.bit_field(signed=True),
    "ubfe": integers.bit_field(signed=False),
    "mfma.* smfmac.*": matrix_product,
    # Across lanes.
    """ds.swizzle ds.permute ds.bpermute* update.dpp mov.dpp mov.dpp8 wave.shuffle permlane64
    permlane16.* permlanex16.var permlane32.swap wwm wqm softwqm strict.* set.inactive*""": vgprs,
    "permlane16 permlanex16": banks(VGPR, VGPR, FIRST_LANE),
    "readfirstlane icmp fcmp": banks(VGPR, to=SGPR),
    "readlane": banks(VGPR, FIRST_LANE, to=SGPR),
    "writelane": banks(FIRST_LANE, FIRST_LANE, VGPR),
    "wave.reduce.*": wave_reduction,
    # Lane masks and control flow.
    "ballot": banks(VCC, to=SGPR),
    "inverse.ballot": banks(FIRST_LANE, to=VCC),
    "wqm.vote wqm.demote kill ps.live live.mask init.whole.wave": banks(VCC, to=VCC),
    "if.break": banks(VCC, SGPR, to=SGPR),
    "else": lane_mask_then_scalars,
    # The scalar unit.
    """end.cf init.exec.from.input kernarg.segment.ptr groupstaticsize reloc.constant returnaddress
    pops.exiting.wave.id s.getpc s.getreg s.memtime s.memrealtime s.get.waveid.in.workgroup
    s.sendmsg.rtn""": salu,
    """s.bitreplicate s.quadmask s.wqm s.sendmsg s.sendmsghalt s.setreg s.ttracedata s.sleep.var
    s.barrier.* s.wakeup.barrier s.get.barrier.state s.get.named.barrier.state""": banks(
        FIRST_LANE, to=SGPR
    ),
    "s.prefetch.data": memory.scalar_prefetch,
    # Memory. A scalar operand of a DS or LDS instruction goes through M0.
    """global.atomic.* flat.atomic.* global.load.tr.* ds.read.* ds.bvh.*
    ds.add.gs.reg.rtn ds.sub.gs.reg.rtn""": vgprs,
    "ds.append ds.consume ds.gws.sema.* lds.direct.load lds.param.load": banks(FIRST_LANE),
    "ds.ordered.*": banks(FIRST_LANE, VGPR),
    "ds.gws.init ds.gws.barrier ds.gws.sema.br": banks(VGPR, FIRST_LANE),
    "global.load.lds load.to.lds": banks(VGPR, FIRST_LANE),
    "raw.buffer.load.lds raw.ptr.buffer.load.lds": banks(FIRST_LANE, FIRST_LANE, VGPR, FIRST_LANE),
    "struct.buffer.load.lds struct.ptr.buffer.load.lds": banks(
        FIRST_LANE, FIRST_LANE, VGPR, VGPR, FIRST_LANE
    ),
    # Graphics.
    "exp exp.* interp.inreg.* interp.p10.rtz.f16 interp.p2.rtz.f16": vgprs,
    "exp.row": vgprs_then(FIRST_LANE),
    "interp.mov interp.p1 interp.p1.f16 interp.p2 interp.p2.f16": vgprs_then(FIRST_LANE),
    "image.*": image,
}
