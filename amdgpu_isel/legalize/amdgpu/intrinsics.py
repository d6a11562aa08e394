"""Lane operations, hardware registers, and intrinsics with no family of their own."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from amdgpu_isel.legalize.amdgpu import rounding
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder, hardware_field
from amdgpu_isel.legalize.parts import as_integer
from amdgpu_isel.legalize.query import require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import PhysReg, phys_reg
from amdgpu_isel.mir.types import Type, s32, s64, scalar
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_ROW_BROADCASTS = range(0x150, 0x160)  # the only DPP controls that move 64 bits at once
_ENVIRONMENT_FIELDS = (hardware_field("mode", 0, 23), hardware_field("trapsts", 0, 5))
_FLOAT_MODE_BITS = 0x7F3FF  # rounding, denormals, clamp, IEEE, and the exceptions that trap
_HALF_OVERFLOW_BIT = 1 << 23
_NAMED_REGISTERS = {
    **{name: name for name in ("m0", "exec", "exec_lo", "exec_hi")},
    **{f"flat_scratch{half}": f"flat_scr{half}" for half in ("", "_lo", "_hi")},
}


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    rules.intrinsic_handlers(
        move_by_dwords=_move_by_dwords,
        move_by_dpp=_move_by_dpp,
        widen_for_all_lanes=_widen_for_all_lanes,
        cut_to_wave=_cut_to_wave,
        widen_index=_widen_index,
        fill_index=_fill_index,
        widen_comparands=_widen_comparands,
        widen_halves=_widen_halves,
        median=_median,
        undefined=_undefined,
        image=_on_first_use("images", "legalize_image"),
        intersect_ray=_on_first_use("rays", "intersect_ray"),
        intersect_instances=_on_first_use("rays", "intersect_instances"),
    )

    rules.on(op.G_READCYCLECOUNTER, op.G_READSTEADYCOUNTER).legal_for([s64])
    rounding.declare(rules)
    rules.on(op.G_GET_FPENV).custom_for([s64], _get_environment)
    rules.on(op.G_SET_FPENV).custom_for([s64], _set_environment)
    rules.on(op.G_GET_FPMODE).custom_for([s32], _get_mode)
    rules.on(op.G_READ_REGISTER).custom(_read_register)
    rules.on(op.G_WRITE_REGISTER).custom(_write_register)


def _move_by_dpp(b: AMDGPUBuilder, instr: Instr) -> None:
    can_be_wide = b.subtarget.has("dpp-64bit") and instr.uses[2] in _ROW_BROADCASTS
    _move_by_dwords(
        b, instr, 0, 1, step=64 if can_be_wide and instr.defs[0].type.bits % 64 == 0 else 32
    )


def _move_by_dwords(b: AMDGPUBuilder, instr: Instr, *positions: int, step: int = 32) -> None:
    """The sources at `positions` carry data, and so have the type of the result."""
    dest = instr.defs[0]
    ty = dest.type
    is_odd = ty.bits % step or ty.element.bits < 16
    if ty.bits == step and not is_odd:
        return

    def move(part: Type, values: tuple[VReg, ...]) -> VReg:
        replaced = dict(zip(positions, values, strict=True))
        uses = (replaced.get(position, use) for position, use in enumerate(instr.uses))
        return b.build(instr.opcode, part, *uses)

    sources = [instr.uses[position] for position in positions]
    if is_odd:
        bits, wide = scalar(ty.bits), scalar(ty.bits + -ty.bits % step)
        padded = tuple(b.resize(op.G_ANYEXT, wide, as_integer(b, source)) for source in sources)
        if ty is bits:
            b.build(op.G_TRUNC, dest, move(wide, padded))
        else:
            b.cast(dest, b.resize(op.G_ANYEXT, bits, move(wide, padded)))
        return
    keeps_elements = ty.is_vector and ty.element.bits in (16, 32, step)
    part = ty.with_lanes(step // ty.element.bits) if keeps_elements else scalar(step)
    pieces = [b.unmerge(part, source) for source in sources]
    moved = [move(part, values) for values in zip(*pieces, strict=True)]
    if keeps_elements or not ty.is_vector:
        b.merge(dest, moved)
    else:
        b.build(op.G_BITCAST, dest, b.merge(scalar(ty.bits), moved))


def _widen_for_all_lanes(b: AMDGPUBuilder, instr: Instr) -> None:
    """A boolean has a value in inactive lanes only as data, and llc cannot copy half a VGPR so."""
    ty = instr.defs[0].type
    is_whole = ty.bits % 32 == 0 or (ty.bits == 16 and not b.subtarget.has("use-real-true16"))
    if not is_whole or ty.element.bits < 16:
        _move_by_dwords(b, instr, 0)


def _cut_to_wave(b: AMDGPUBuilder, instr: Instr) -> None:
    if instr.uses[0].type.bits > b.subtarget.wave_size:
        b.convert_use(instr, 0, op.G_TRUNC, scalar(b.subtarget.wave_size))


def _widen_index(b: AMDGPUBuilder, instr: Instr, position: int) -> None:
    """The sparsity index of a sparse matrix product fills a register."""
    if instr.uses[position].type.bits < 32:
        b.convert_use(instr, position, op.G_ANYEXT, s32)


def _fill_index(b: AMDGPUBuilder, instr: Instr, position: int, bits: int) -> None:
    """The index of a deep sparse product is in the low half of a register of that many `bits`."""
    index = instr.uses[position]
    if index.type is not scalar(bits):
        whole = b.cast(scalar(index.type.bits), index)
        instr.set_use(position, b.resize(op.G_ANYEXT, scalar(bits), whole))


def _widen_comparands(b: AMDGPUBuilder, instr: Instr) -> None:
    """Extending the sign keeps the unsigned order too."""
    bits = instr.uses[0].type.bits
    if bits < 64 and bits != 32 and not (bits == 16 and b.subtarget.has("16-bit-insts")):
        for position in (0, 1):
            b.convert_use(instr, position, op.G_SEXT, s32 if bits < 32 else s64)


def _widen_halves(b: AMDGPUBuilder, instr: Instr) -> None:
    if instr.uses[0].type.bits == 16 and not b.subtarget.has("16-bit-insts"):
        for position in (0, 1):
            b.convert_use(instr, position, op.G_FPEXT, s32)


def _median(b: AMDGPUBuilder, instr: Instr) -> None:
    instr.update(op.G_AMDGPU_FMED3)


def _undefined(b: AMDGPUBuilder, instr: Instr) -> None:
    for dest in instr.defs:
        b.undef(dest)


def _on_first_use(module: str, handler: str) -> Callable[..., None]:
    """A handler that most programs never need, and whose module they need not import."""
    return lambda *arguments: getattr(import_module(f"{__package__}.{module}"), handler)(*arguments)


def _get_environment(b: AMDGPUBuilder, instr: Instr) -> None:
    read = intrinsic("llvm.amdgcn.s.getreg")
    b.merge(instr.defs[0], [b.build(read, s32, field) for field in _ENVIRONMENT_FIELDS])


def _get_mode(b: AMDGPUBuilder, instr: Instr) -> None:
    mask = _FLOAT_MODE_BITS | _HALF_OVERFLOW_BIT * b.subtarget.has("half-overflow-mode")
    field = hardware_field("mode", 0, mask.bit_length())
    mode = b.build(intrinsic("llvm.amdgcn.s.getreg"), s32, field)
    b.build(op.G_AND, instr.defs[0], mode, b.constant(s32, mask))


def _set_environment(b: AMDGPUBuilder, instr: Instr) -> None:
    write = intrinsic("llvm.amdgcn.s.setreg")
    for field, word in zip(_ENVIRONMENT_FIELDS, b.unmerge(s32, instr.uses[0]), strict=True):
        b.emit(write, (), (to_signed(field, 16), word))
    instr.erase()


def _named_register(b: AMDGPUBuilder, instr: Instr, value: VReg) -> PhysReg:
    name = "".join(b.function.ir_module.strings(instr.uses[0].text))
    require(name in _NAMED_REGISTERS, f"it can name only {', '.join(_NAMED_REGISTERS)}")
    is_there = b.subtarget.has("flat-address-space") or not name.startswith("flat_scratch")
    require(is_there, f"{b.subtarget.name} has no {name}")
    register = phys_reg(_NAMED_REGISTERS[name])
    require(register.bits == value.type.bits, f"{name} has {register.bits} bits")
    return register


def _read_register(b: AMDGPUBuilder, instr: Instr) -> None:
    b.copy(instr.defs[0], _named_register(b, instr, instr.defs[0]))


def _write_register(b: AMDGPUBuilder, instr: Instr) -> None:
    b.emit(op.COPY, (_named_register(b, instr, instr.uses[1]),), (instr.uses[1],))
    instr.erase()
