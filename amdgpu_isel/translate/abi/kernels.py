"""A kernel's arguments: loaded from their segment, or preloaded from it into SGPRs."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.analysis.inputs import Place, first_argument_offset, hidden_arguments_alignment
from amdgpu_isel.ir.types import aligned
from amdgpu_isel.ir.values import Argument
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.registers import phys_reg, sgpr_tuple
from amdgpu_isel.mir.types import CONSTANT, Type, p4, s32, s64, scalar
from amdgpu_isel.translate.frame import known_alignment
from amdgpu_isel.translate.translator import Translator, as_bits, leaves, low_level_type

_SEGMENT = intrinsic("llvm.amdgcn.kernarg.segment.ptr")
_SEGMENT_ALIGNMENT = 16
_READ_ONLY = ("dereferenceable", "invariant")
# llc's passes give a kernel such an argument for a hidden one that is worth preloading.
_HIDDEN = "amdgpu-hidden-argument"


class _Placed(NamedTuple):
    argument: Argument
    offset: int


def _lay_out(t: Translator, arguments: list[Argument]) -> list[_Placed]:
    placed, start, end = [], first_argument_offset(t.subtarget), 0
    explicit_size, widest = 0, hidden_arguments_alignment(t.subtarget)
    for argument in arguments:
        attributes = argument.attributes
        ty = t.module.type(attributes["byref"]) if "byref" in attributes else argument.type
        alignment = int(attributes.get("align", 0)) if "byref" in attributes else 0
        alignment = alignment or ty.alignment
        if _HIDDEN in attributes:
            end = max(end, aligned(explicit_size, hidden_arguments_alignment(t.subtarget)))
        placed.append(_Placed(argument, start + aligned(end, alignment)))
        end = aligned(end, alignment) + ty.size
        if _HIDDEN not in attributes:
            explicit_size, widest = end, max(widest, alignment)
    t.frame.info |= {"explicitKernArgSize": explicit_size, "maxKernArgAlign": widest}
    return placed


def _preloaded_words(t: Translator, placed: list[_Placed], room: int) -> int:
    """The hardware copies the segment's first words. They span the leading `inreg` arguments."""
    words = 0
    for argument, start in placed if t.subtarget.has("kernarg-preload") else ():
        if "inreg" not in argument.attributes or "byref" in argument.attributes:
            break
        for leaf, offset in leaves(argument.type):
            needed = -(-(8 * (start + offset) + leaf.bits) // 32)
            if needed > room:
                return words
            words = needed
    return words


def receive_kernel_arguments(t: Translator, arguments: list[Argument], first_sgpr: int) -> int:
    """`first_sgpr` is the first user SGPR that no input has. Gives the number of all of them."""
    placed = _lay_out(t, arguments)
    most = 32 if t.subtarget.has("32-user-sgprs") else 16
    preloaded = _preloaded_words(t, placed, most - first_sgpr)
    if preloaded:
        t.frame.places["firstKernArgPreloadReg"] = Place(f"sgpr{first_sgpr}")
        t.frame.info["numKernargPreloadSGPRs"] = preloaded
        t.frame.info["numWaveDispatchSGPRs"] = first_sgpr + preloaded

    def value_at(ty: Type, offset: int) -> VReg:
        if 8 * offset + ty.bits <= 32 * preloaded:
            return _from_sgprs(t, ty, 4 * first_sgpr + offset)
        alignment = known_alignment(_SEGMENT_ALIGNMENT, offset)
        access = MemOperand(
            True, False, as_bits(ty), CONSTANT, alignment, _READ_ONLY, "constant-pool"
        )
        return t.load(ty, _address(t, offset), access)

    for argument, start in placed:
        if not argument.uses:
            continue
        if "byref" in argument.attributes:
            address, ty = _address(t, start), low_level_type(argument.type)
            t.values[argument] = [
                address if ty is p4 else t.build(op.G_ADDRSPACE_CAST, ty, address)
            ]
        else:
            t.values[argument] = [
                value_at(low_level_type(leaf), start + offset)
                for leaf, offset in leaves(argument.type)
            ]
    return first_sgpr + preloaded


def _address(t: Translator, offset: int) -> VReg:
    segment = t.build(_SEGMENT, p4)
    return t.build(op.G_PTR_ADD, p4, segment, t.constant(s64, offset)) if offset else segment


def _from_sgprs(t: Translator, ty: Type, offset: int) -> VReg:
    """The value that starts `offset` bytes into the SGPRs."""
    first, shift = offset // 4, 8 * (offset % 4)
    count = -(-(shift + ty.bits) // 32)

    def copy(of: Type, number: int) -> VReg:
        register = phys_reg(sgpr_tuple(number, of.bits // 32))
        if register not in t.block.live_ins:
            t.block.live_ins.append(register)
        return t.copy(of, register)

    if not shift and (ty.bits == 32 or (ty.bits == 64 and not first % 2)):
        return copy(ty, first)
    bits = t.assemble(scalar(32 * count), [copy(s32, first + word) for word in range(count)])
    if shift:
        bits = t.build(op.G_LSHR, bits.type, bits, t.constant(s32, shift))
    if ty.is_vector:
        lanes = t.unmerge(scalar(ty.element.bits), t.fit(op.G_ANYEXT, scalar(ty.bits), bits))
        return t.merge(ty, [t.reinterpret(ty.element, lane) for lane in lanes])
    return t.reinterpret(ty, t.fit(op.G_ANYEXT, scalar(ty.bits), bits))
