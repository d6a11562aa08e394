"""The regular mappings, from which the tables of opcodes and intrinsics are written."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import AGPR, SGPR, VCC, VGPR, Bank
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.regbank.mapper import Mapper, Mapping, common_bank, is_scalar, salu, valu
from amdgpu_isel.regbank.waterfall import first_lane, run_in_waterfall

# Besides a bank, a source may ask for one of these.
ANY = "any"
FIRST_LANE = "first lane"  # scalar, and the lanes are bound to agree
EACH_VALUE = "each value"  # scalar, though the lanes may differ: a waterfall loop


def banks(*sources: str, to: Bank = VGPR) -> Mapping:
    """What each register source needs, in order, and the bank of the results.

    The last need goes for any further sources.
    """

    def mapping(mapper: Mapper, instr: Instr) -> None:
        for index in range(len(instr.defs)):
            mapper.define(instr, to, index)
        registers = [index for index, use in enumerate(instr.uses) if type(use) is VReg]
        needs = [ANY] * len(instr.uses)
        for count, index in enumerate(registers if sources else ()):
            needs[index] = sources[min(count, len(sources) - 1)]
        _satisfy(mapper, instr, needs)

    return mapping


def vgprs_then(*last: str) -> Mapping:
    """Like `banks`, for any number of VGPRs in front of the last sources."""

    def mapping(mapper: Mapper, instr: Instr) -> None:
        registers = [index for index, use in enumerate(instr.uses) if type(use) is VReg]
        leading = registers[: -len(last)]
        for index in leading if mapper.options.optimize else ():
            instr.set_use(index, _built_in_vgprs(mapper.before(instr), instr.uses[index]))
        banks(*[VGPR] * len(leading), *last)(mapper, instr)

    return mapping


def _built_in_vgprs(mapper: Mapper, value: VReg) -> VReg:
    """A uniform tuple need not be put together in SGPRs, only to be copied."""
    maker = value.definition
    if value.bank != SGPR or maker is None or maker.opcode is not op.G_BUILD_VECTOR:
        return value
    if value.type.element is not s32:
        return value
    parts = [mapper.moved(part, VGPR) for part in maker.uses]
    return mapper.merge(mapper.new(value.type, VGPR), parts)


def _satisfy(mapper: Mapper, instr: Instr, needs: list[str]) -> None:
    """Give each source what it needs."""
    mapper.read(instr, [None if need in (ANY, FIRST_LANE, EACH_VALUE) else need for need in needs])
    for index, need in enumerate(needs):
        if need == FIRST_LANE:
            instr.set_use(index, first_lane(mapper, instr.uses[index]))
    if EACH_VALUE in needs:
        looped = [use for use, need in zip(instr.uses, needs, strict=True) if need == EACH_VALUE]
        run_in_waterfall(mapper, [instr], looped)


class either_unit:
    """The scalar unit if the sources are scalar, the chip has `feature` and `when` holds."""

    def __init__(self, feature: str = "", when: Callable[[Instr], bool] | None = None) -> None:
        self.feature = feature
        self.when = when

    def has_scalar_form(self, mapper: Mapper, instr: Instr) -> bool:
        has_feature = not self.feature or mapper.subtarget.has(self.feature)
        return has_feature and (not self.when or self.when(instr))

    def __call__(self, mapper: Mapper, instr: Instr) -> None:
        (salu if is_scalar(instr) and self.has_scalar_form(mapper, instr) else valu)(mapper, instr)


def is_half_or_float(instr: Instr) -> bool:
    return all(type(reg) is not VReg or reg.type in (s16, s32) for reg in instr.defs + instr.uses)


def is_32_bit(instr: Instr) -> bool:
    return bool(instr.defs[0].type.bits == instr.uses[0].type.bits == 32)


def vgprs(mapper: Mapper, instr: Instr) -> None:
    """Booleans too are data here, and no lane masks."""
    mapper.place(instr, VGPR)


def like_source(mapper: Mapper, instr: Instr) -> None:
    mapper.define(instr, instr.uses[0].bank or VGPR)


def one_bank(mapper: Mapper, instr: Instr) -> None:
    mapper.place(instr, common_bank(instr.defs + instr.uses))


def matrix_product(mapper: Mapper, instr: Instr) -> None:
    """The accumulator, which is the third source, is in AGPRs if the function has enough."""
    mapper.expect(instr, (None,), (None, None, None))
    allowed = mapper.function.ir.attributes.get("amdgpu-agpr-alloc", "").partition(",")[0].strip()
    bank = AGPR
    if mapper.subtarget.has("vgpr-accumulators") and allowed.isdecimal():
        bank = AGPR if int(allowed) * 32 >= instr.defs[0].type.bits else VGPR
    mapper.define(instr, bank)
    mapper.read(instr, [bank if index == 2 else VGPR for index in range(len(instr.uses))])


def wave_reduction(mapper: Mapper, instr: Instr) -> None:
    mapper.expect(instr, (None,), (None,))
    mapper.read(instr, [SGPR if is_scalar(instr) else VGPR])
    mapper.define(instr, SGPR)


def lane_mask_then_scalars(mapper: Mapper, instr: Instr) -> None:
    mapper.place(instr, SGPR, VCC)
