"""Intrinsics that read what the hardware, or the caller, leaves in registers at the start."""

from __future__ import annotations

from amdgpu_isel.analysis.inputs import (
    ARCHITECTED_GROUP_IDS,
    CALLEE_PLACES,
    IDS_IN_CLUSTER,
    LAST_IN_CLUSTER,
    Place,
    first_argument_offset,
    hidden_arguments_alignment,
    stated_places,
)
from amdgpu_isel.analysis.workgroup import cluster_of, is_grid_flat, max_workitem_id
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder, hardware_field
from amdgpu_isel.legalize.amdgpu.calls import READ_ONLY
from amdgpu_isel.legalize.mutations import round_up
from amdgpu_isel.legalize.query import CannotLegalize, require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest, type_of
from amdgpu_isel.mir.flags import INBOUNDS, NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.registers import VGPR, PhysReg, phys_reg
from amdgpu_isel.mir.types import CONSTANT, Type, p4, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_AXES = "XYZ"
_CLUSTER_NUMBER = hardware_field("ib_sts2", 6, 4)
_FLAT_ID_IN_CLUSTER = hardware_field("ib_sts2", 21, 4)
_KERNEL_ARGUMENTS = "kernargSegmentPtr"
_HIDDEN_ARGUMENTS = "implicitArgPtr"


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    rules.intrinsic_handlers(
        input=_plain_input,
        workitem_id=_workitem_id,
        workgroup_id=_workgroup_id,
        cluster_id=_cluster_id,
        id_in_cluster=_id_in_cluster,
        last_in_cluster=_last_in_cluster,
        flat_id_in_cluster=_flat_id_in_cluster,
        grid_field=_grid_field,
        kernel_arguments=_kernel_arguments,
        hidden_arguments=_hidden_arguments,
        wave_id=_wave_id,
        wave_size=_wave_size,
    )


def _stated_place(b: AMDGPUBuilder, name: str) -> Place | None:
    place = stated_places(b.function).get(name)
    if place and not place.register:
        raise CannotLegalize(f"{name} is passed on the stack")
    return place


def _place_of(b: AMDGPUBuilder, name: str) -> Place | None:
    ir = b.function.ir
    is_plain_callee = not ir.is_entry and not ir.calling_convention.startswith("amdgpu_")
    return _stated_place(b, name) or (CALLEE_PLACES.get(name) if is_plain_callee else None)


def _live_in(b: AMDGPUBuilder, register: PhysReg, ty: Type) -> VReg:
    """The virtual register that takes over from `register` at the start of the function."""
    function = b.function
    reg = function.live_ins.get(register)
    if reg is None:
        kind = "vgpr" if register.bank == VGPR else "sreg" if "ttmp" in register.name else "sgpr"
        reg = b.in_class(ty, f"{kind}_{register.bits}")
    if reg.definition is None and reg.reg_class is None:
        reg.type = ty
    return function.enter_live_in(register, reg)


def _read(b: AMDGPUBuilder, dest: Dest, place: Place) -> VReg:
    try:
        value = _live_in(b, phys_reg(place.register), type_of(dest))
    except KeyError:
        raise CannotLegalize(f"there is no register ${place.register}") from None
    if not place.mask:
        return b.copy(dest, value)
    if not value.type.bits:
        value = b.copy(s32, value)
    if place.shift:
        value = b.apply_constant(op.G_LSHR, value, place.shift)
    return b.build(op.G_AND, dest, value, b.constant(s32, place.mask >> place.shift))


def read_input(b: AMDGPUBuilder, dest: Dest, name: str) -> VReg:
    """One of the header's `argumentInfo`. One that the function does not ask for is undefined."""
    if place := _place_of(b, name):
        return _read(b, dest, place)
    # A kernel with no arguments gets no pointer to them.
    return b.constant(dest, 0) if name == _KERNEL_ARGUMENTS else b.undef(dest)


def _offset_from(b: AMDGPUBuilder, dest: Dest, name: str, offset: int) -> VReg:
    base = read_input(b, type_of(dest), name)
    return b.build(op.G_PTR_ADD, dest, base, b.constant(s64, offset), flags=NUW | INBOUNDS)


def load_from_input(b: AMDGPUBuilder, dest: Dest, name: str, offset: int) -> VReg:
    """A field of the read-only structure that an input points to."""
    ty, address = type_of(dest), _offset_from(b, b.function.new_register(p4), name, offset)
    align = min(offset & -offset or 64, 8 if name == _HIDDEN_ARGUMENTS else 64)
    if name not in (_KERNEL_ARGUMENTS, _HIDDEN_ARGUMENTS):
        return b.load(dest, address, MemOperand(True, False, ty, CONSTANT, align, READ_ONLY))
    # A load that names no pointer is not known to be uniform.
    access = MemOperand(True, False, ty, CONSTANT, align, READ_ONLY, "constant-pool", offset)
    return b.load(dest, address, access)


def _hidden_arguments_offset(b: AMDGPUBuilder) -> int:
    explicit = b.function.header.number("machineFunctionInfo.explicitKernArgSize")
    padded = round_up(explicit, hidden_arguments_alignment(b.subtarget))
    return first_argument_offset(b.subtarget) + padded


def load_hidden_argument(b: AMDGPUBuilder, dest: Dest, offset: int) -> VReg:
    if _stated_place(b, _HIDDEN_ARGUMENTS):  # a callee: llc would load through a null pointer
        return load_from_input(b, dest, _HIDDEN_ARGUMENTS, offset)
    is_declined = "amdgpu-no-implicitarg-ptr" in b.function.ir.attributes and not b.options.like_llc
    require(not is_declined, "this chip needs a hidden argument, which the function declines")
    return load_from_input(b, dest, _KERNEL_ARGUMENTS, _hidden_arguments_offset(b) + offset)


def _plain_input(b: AMDGPUBuilder, instr: Instr, name: str) -> None:
    require(name != "implicitBufferPtr" or b.subtarget.os != "amdhsa", "HSA has no such buffer")
    read_input(b, instr.defs[0], name)


def _kernel_arguments(b: AMDGPUBuilder, instr: Instr) -> None:
    if b.function.ir.is_kernel:
        read_input(b, instr.defs[0], _KERNEL_ARGUMENTS)
    else:
        b.constant(instr.defs[0], 0)


def _hidden_arguments(b: AMDGPUBuilder, instr: Instr) -> None:
    if b.function.header.flag("machineFunctionInfo.isEntryFunction", b.function.ir.is_entry):
        _offset_from(b, instr.defs[0], _KERNEL_ARGUMENTS, _hidden_arguments_offset(b))
    else:
        read_input(b, instr.defs[0], _HIDDEN_ARGUMENTS)


def _grid_field(b: AMDGPUBuilder, instr: Instr, offset: int) -> None:
    require(b.subtarget.os != "amdhsa", "HSA passes no such field")
    load_from_input(b, instr.defs[0], _KERNEL_ARGUMENTS, offset)


def _workitem_id(b: AMDGPUBuilder, instr: Instr, axis: int) -> None:
    dest, largest = instr.defs[0], max_workitem_id(b.function, b.subtarget, axis)
    place = _place_of(b, f"workItemID{_AXES[axis]}")
    if not largest:
        b.constant(dest, 0)
    elif place is None:
        b.undef(dest)
    elif place.mask:
        _read(b, dest, place)
    else:
        b.build(op.G_ASSERT_ZEXT, dest, _read(b, s32, place), largest.bit_length())


def _workgroup_id(b: AMDGPUBuilder, instr: Instr, axis: int) -> None:
    dest, exists = instr.defs[0], cluster_of(b.function).exists
    if b.function.ir.is_graphics or not b.subtarget.has("architected-sgprs"):
        read_input(b, dest, f"workGroupID{_AXES[axis]}")
    elif not b.subtarget.has("clusters") or exists is False:
        _architected_id(b, dest, axis)
    else:
        outer = _architected_id(b, s32, axis)
        size = b.apply_constant(op.G_ADD, _last_place(b, s32, axis), 1)
        whole = b.apply(op.G_ADD, b.apply(op.G_MUL, outer, size), _own_place(b, s32, axis))
        if exists:
            b.copy(dest, whole)
        else:  # outside a cluster, the hardware leaves TTMP6 as it was
            cluster = _read_hardware(b, s32, _CLUSTER_NUMBER)
            b.select(b.icmp("eq", cluster, b.constant(s32, 0)), outer, whole, dest)


def _architected_id(b: AMDGPUBuilder, dest: Dest, axis: int) -> VReg:
    place = ARCHITECTED_GROUP_IDS[axis]
    if axis == 1 and is_grid_flat(b.function):  # the bits of z are zero
        place = Place(place.register)
    return _read(b, dest, place)


def _read_hardware(b: AMDGPUBuilder, dest: Dest, field: int) -> VReg:
    """A field that does not change while the wave runs."""
    value = b.in_class(s32, "sreg_32")
    b.machine("S_GETREG_B32_const", (value,), (field,))
    return b.copy(dest, value)


def _own_place(b: AMDGPUBuilder, dest: Dest, axis: int) -> VReg:
    sizes = cluster_of(b.function).sizes
    is_alone = sizes and sizes[axis] == 1
    return b.constant(dest, 0) if is_alone else _read(b, dest, IDS_IN_CLUSTER[axis])


def _last_place(b: AMDGPUBuilder, dest: Dest, axis: int) -> VReg:
    sizes = cluster_of(b.function).sizes or ()
    is_known = axis < len(sizes)
    return b.constant(dest, sizes[axis] - 1) if is_known else _read(b, dest, LAST_IN_CLUSTER[axis])


def _cluster_id(b: AMDGPUBuilder, instr: Instr, axis: int) -> None:
    b.need("clusters", ["clusters"])
    _architected_id(b, instr.defs[0], axis)


def _id_in_cluster(b: AMDGPUBuilder, instr: Instr, axis: int) -> None:
    b.need("clusters", ["clusters"])
    _own_place(b, instr.defs[0], axis)


def _last_in_cluster(b: AMDGPUBuilder, instr: Instr, axis: int) -> None:
    b.need("clusters", ["clusters"])
    _last_place(b, instr.defs[0], axis)


def _flat_id_in_cluster(b: AMDGPUBuilder, instr: Instr) -> None:
    b.need("clusters", ["clusters"])
    _read_hardware(b, instr.defs[0], _FLAT_ID_IN_CLUSTER)


def _wave_id(b: AMDGPUBuilder, instr: Instr) -> None:
    require(b.subtarget.has("architected-sgprs"), "the chip does not number a work-group's waves")
    word = b.copy(s32, phys_reg("ttmp8"))
    b.build(op.G_UBFX, instr.defs[0], word, b.constant(s32, 25), b.constant(s32, 5))


def _wave_size(b: AMDGPUBuilder, instr: Instr) -> None:
    b.constant(instr.defs[0], b.subtarget.wave_size)
