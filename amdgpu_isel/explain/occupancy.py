"""Which resource holds a kernel's occupancy where llc says that it is."""

from __future__ import annotations

import re

from amdgpu_isel.analysis.workgroup import max_workgroup_size
from amdgpu_isel.explain.findings import Occupancy, Resources, counted
from amdgpu_isel.mir.function import Function
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.toolchain.listing import OCCUPANCY_BEFORE_REGISTERS, Listing

_DYNAMIC_LDS = re.compile(r"@(\S+) = external [^\n]*addrspace\(3\) global \[0 x")


def resources_of(listing: Listing, chip: Subtarget) -> Resources | None:
    """None where llc leaves them to the assembler, as for a function with a later callee."""
    figures = listing.figures
    vgprs = figures.get("TotalNumVgprs", figures.get("NumVgprs"))
    if vgprs is None or not {"TotalNumSgprs", "ScratchSize"} <= figures.keys():
        return None
    sgprs, most = figures["TotalNumSgprs"], figures.get(OCCUPANCY_BEFORE_REGISTERS, 0)
    fitting = (
        waves
        for waves in range(most, 0, -1)
        if vgprs <= chip.vgpr_share(waves) and _sgprs_fit(chip, sgprs, waves)
    )
    return Resources(
        vgprs=vgprs,
        agprs=figures.get("NumAgprs", 0),
        sgprs=sgprs,
        lds=figures.get("LDSByteSize", 0),
        scratch=figures["ScratchSize"],
        code_size=figures.get("codeLenInByte", 0),
        occupancy=figures.get("Occupancy") or next(fitting, None),
    )


def _sgprs_fit(chip: Subtarget, sgprs: int, waves: int) -> bool:
    return not chip.has("sgprs-limit-occupancy") or sgprs * waves <= chip.sgpr_file_size


def occupancy_of(function: Function, chip: Subtarget, used: Resources) -> Occupancy | None:
    waves, most = used.occupancy, chip.max_waves_per_eu
    if not waves:
        return None
    group = -(-max_workgroup_size(function, chip) // chip.wave_size)
    has_processors = chip.has("workgroup-processors")
    simds = 2 if has_processors and not chip.has("wgp-mode") else 4
    lds = chip.lds_size * (simds // 2 if has_processors else 1)

    def lds_share(waves: int) -> int:
        """What a work-group may have, if some SIMD is to hold that many waves."""
        return min(chip.lds_size, lds // ((waves - 1) * simds // group + 1))

    body = function.ir.body_text()
    is_dynamic = any(f"@{name}" in body for name in _DYNAMIC_LDS.findall(function.ir_module.text))
    spare = max(0, lds_share(waves) - used.lds) if is_dynamic else None
    if waves >= most:
        return Occupancy(waves, most, (), dynamic_lds=spare)
    vgprs, shared = chip.vgpr_share(waves + 1), lds_share(waves + 1)
    limits = {
        "VGPRs": used.vgprs > vgprs,
        "SGPRs": not _sgprs_fit(chip, used.sgprs, waves + 1),
        "LDS": used.lds > shared,
    }
    is_asked = "," in function.ir.attributes.get("amdgpu-waves-per-eu", "")
    otherwise = "its amdgpu-waves-per-eu" if is_asked else "the size of its work-groups"
    return Occupancy(
        waves,
        most,
        tuple(name for name, binds in limits.items() if binds) or (otherwise,),
        vgprs if limits["VGPRs"] else None,
        shared if limits["LDS"] else None,
        spare,
    )


def occupancy_in_words(occupancy: Occupancy, used: Resources) -> list[str]:
    text = f"Occupancy {occupancy.waves} of {occupancy.most} waves a SIMD"
    if occupancy.limited_by:
        text += f", limited by {' and '.join(occupancy.limited_by)}"
    cuts = []
    if most := occupancy.vgprs_for_next:
        cuts.append(f"{counted(used.vgprs - most, 'VGPR')} must go ({most} at most)")
    if most := occupancy.lds_for_next:
        cuts.append(f"{used.lds - most} bytes of LDS must go ({most} at most)")
    sentences = [f"{text}: for {occupancy.waves + 1}, {' and '.join(cuts)}" if cuts else text]
    if occupancy.dynamic_lds is not None:
        sentences.append(
            f"Dynamic LDS lowers that if a launch asks for over {occupancy.dynamic_lds} bytes"
        )
    return sentences
