"""The mappings that an intrinsic's row can ask for, under `banks`."""

from __future__ import annotations

from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.intrinsics import intrinsic_info, intrinsic_rows
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.regbank.mapper import Mapper, Mapping, salu, valu
from amdgpu_isel.regbank.rules import integers, memory
from amdgpu_isel.regbank.vocabulary import (
    EACH_VALUE,
    FIRST_LANE,
    banks,
    either_unit,
    is_half_or_float,
    lane_mask_then_scalars,
    matrix_product,
    vgprs,
    vgprs_then,
    wave_reduction,
)

_BANKS = {"sgpr": SGPR, "vgpr": VGPR, "vcc": VCC, "first": FIRST_LANE}
_MAPPINGS: dict[str, Mapping | None] = {
    "none": None,
    "salu": salu,
    "valu": valu,
    "vgprs": vgprs,
    "float_unit": either_unit("salu-float"),
    "transcendental": either_unit("pseudo-scalar-trans", is_half_or_float),
    "signed_field": integers.bit_field(signed=True),
    "unsigned_field": integers.bit_field(signed=False),
    "matrix_product": matrix_product,
    "wave_reduction": wave_reduction,
    "lane_mask_then_scalars": lane_mask_then_scalars,
    "scalar_prefetch": memory.scalar_prefetch,
    # The last register is the image's descriptor, or the last two are that and a sampler's.
    "image": vgprs_then(EACH_VALUE),
    "sampled_image": vgprs_then(EACH_VALUE, EACH_VALUE),
}


def intrinsic_mapping(name: str) -> Mapping | None:
    stated = intrinsic_info(name).banks
    results, is_spelled_out, sources = stated.partition("=")
    if not is_spelled_out:
        return _MAPPINGS[stated]
    return banks(*(_BANKS[word] for word in sources.split()), to=_BANKS[results.strip() or "vgpr"])


def image(mapper: Mapper, instr: Instr) -> None:
    """A legalized image instruction names its intrinsic first, and takes that one's banks."""
    name = str(instr.uses[0]).removeprefix("intrinsic(@").removesuffix(")") if instr.uses else ""
    mapping = intrinsic_mapping(name) if name in intrinsic_rows() else None
    if mapping is None:
        raise mapper.refusal(instr, "its first operand must be an image intrinsic")
    mapping(mapper, instr)
