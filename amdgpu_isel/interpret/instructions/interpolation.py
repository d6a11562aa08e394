"""A pixel shader's attributes. The parameters in LDS are arbitrary, and the same on both sides."""

from __future__ import annotations

from functools import partial

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER, executes, register
from amdgpu_isel.interpret.values import Value, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, phys_reg
from amdgpu_isel.semantics.operands import OP_SEL, Uses, modified, named_uses
from amdgpu_isel.semantics.rounding import TOWARDS_ZERO

_P10, _P20, _P0 = range(3)  # as V_INTERP_MOV_F32 numbers them
_LANE_OF_PARAMETER = {_P0: 0, _P10: 1, _P20: 2}  # within a quad

# The operands of each intrinsic, under the names that the instructions have for them.
_OPERANDS = {
    "interp.mov": "param attrchan attr m0",
    "interp.p1": "src0 attrchan attr m0",
    "interp.p2": "src2 src0 attrchan attr m0",
    "interp.p1.f16": "src0 attrchan attr high m0",
    "interp.p2.f16": "src2 src0 attrchan attr high m0",
    "lds.param.load": "attrchan attr m0",
    "lds.direct.load": "m0",
}


def _uses(wave: Wave, instr: Instr) -> Uses:
    if not instr.opcode.is_intrinsic:
        uses = named_uses(wave.subtarget, instr)
        if uses.get("clamp") or uses.get("omod"):
            raise UnsupportedError("output modifiers of an interpolation are not modelled")
        return uses | {"m0": phys_reg("m0")}
    names = _OPERANDS.get(instr.opcode.name.removeprefix("llvm.amdgcn."), "src0 src1 src2 high")
    return dict(zip(names.split(), instr.uses, strict=False))


def _from_lds(wave: Wave, uses: Uses, what: str) -> Value:
    if not wave.inputs.is_arbitrary:
        raise UnsupportedError("attributes can be compared, but not run")
    place = wave.first_lane(wave.source(uses["m0"], 32))
    label = f"{what} of attribute {uses.get('attr')}.{uses.get('attrchan')}"
    found = wave.inputs.arbitrary(label, varies=True, salt=place.data)
    return found.undefined_in(place.undefined_lanes)


def _parameter(wave: Wave, uses: Uses, which: int) -> Value:
    return _from_lds(wave, uses, f"parameter {which}")


def _source(wave: Wave, uses: Uses, name: str, *, is_half: bool = False) -> Value:
    value, modifiers = wave.source(uses[name], 32), uses.get(f"{name}_modifiers", 0)
    if is_half:
        value = value.split(16)[bool(uses.get("high") or modifiers & OP_SEL)]
    return modified(value, modifiers)


def _write_sum(wave: Wave, instr: Instr, *terms: Value, bits: int, truncates: bool = False) -> None:
    """A product and an addend, of mixed precision. A double holds the product exactly."""
    total = wave.floats.compute("fma", *(wave.floats.convert(term, 64) for term in terms))
    wave.write(instr.defs[0], wave.floats.convert(total, bits, TOWARDS_ZERO if truncates else None))


@executes("interp.mov V_INTERP_MOV_F32")
def _move(wave: Wave, instr: Instr) -> None:
    uses = _uses(wave, instr)
    wave.write(instr.defs[0], _parameter(wave, uses, uses["param"]))


def _load(what: str, wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], _from_lds(wave, _uses(wave, instr), what))


register("lds.param.load LDS_PARAM_LOAD DS_PARAM_LOAD", partial(_load, "the parameters"))
register("lds.direct.load LDS_DIRECT_LOAD DS_DIRECT_LOAD", partial(_load, "a word"))


def _step_from_lds(slope: int, bits: int, wave: Wave, instr: Instr) -> None:
    """`bits` is the width of a parameter. The first step starts from P0, and gives a float."""
    uses = _uses(wave, instr)

    def chosen(pair: Value) -> Value:
        return pair.split(bits)[bool(uses.get("high"))]

    if "src2" in uses:
        addend = _source(wave, uses, "src2", is_half=slope == _P10 and bits == 16)
    else:
        addend = chosen(_parameter(wave, uses, _P0))
    factors = chosen(_parameter(wave, uses, slope)), _source(wave, uses, "src0")
    _write_sum(wave, instr, *factors, addend, bits=32 if slope == _P10 else bits)


register("interp.p1 V_INTERP_P1_F32", partial(_step_from_lds, _P10, 32), "16bank")
register("interp.p2 V_INTERP_P2_F32", partial(_step_from_lds, _P20, 32))
register("interp.p1.f16 V_INTERP_P1LL_F16 V_INTERP_P1LV_F16", partial(_step_from_lds, _P10, 16))
register("interp.p2.f16 V_INTERP_P2_F16", partial(_step_from_lds, _P20, 16))


def _in_quad(wave: Wave, value: Value, parameter: int) -> Value:
    """Whole-quad mode is not modelled, so a lane that is off holds nothing."""
    lanes = wave.lane_ids.astype(np.intp) & ~3 | _LANE_OF_PARAMETER[parameter]
    rows = np.broadcast_to(lanes, wave.exec.shape)
    is_off = ~np.take_along_axis(wave.exec, rows, axis=0)
    return wave.domain.poison(wave.from_lanes(value, rows), truth(is_off))


def _step_in_registers(slope: int, bits: int, truncates: bool, wave: Wave, instr: Instr) -> None:
    uses = _uses(wave, instr)
    parameter = _in_quad(wave, _source(wave, uses, "src0", is_half=bits == 16), slope)
    addend = _source(wave, uses, "src2", is_half=slope == _P10 and bits == 16)
    if slope == _P10:
        addend, bits = _in_quad(wave, addend, _P0), 32
    weight = _source(wave, uses, "src1")
    _write_sum(wave, instr, parameter, weight, addend, bits=bits, truncates=truncates)


for _step, _slope in ("p10", _P10), ("p2", _P20):
    for _intrinsic, _kind, _bits in (
        (f"inreg.{_step}", "F32", 32),
        (f"inreg.{_step}.f16", "F16_F32", 16),
        (f"{_step}.rtz.f16", "RTZ_F16_F32", 16),
    ):
        BY_LANE_NUMBER.register(
            f"interp.{_intrinsic} V_INTERP_{_step.upper()}_{_kind}_inreg",
            partial(_step_in_registers, _slope, _bits, "RTZ" in _kind),
            "t16 fake16",
        )
