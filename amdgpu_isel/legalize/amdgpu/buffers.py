"""Buffer intrinsics, which all become G_AMDGPU_*BUFFER_* instructions with the same operands.

Those are the resource, an index, a vector offset, a scalar offset, an immediate offset, the
format of a typed access, the cache policy, and whether the index counts.
"""

from __future__ import annotations

from functools import partial

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.values import direct_constant, source_of
from amdgpu_isel.legalize.actions.memory import access_of
from amdgpu_isel.legalize.amdgpu import shapes
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.calls import READ_ONLY
from amdgpu_isel.legalize.amdgpu.dwords import unpack
from amdgpu_isel.legalize.amdgpu.memory import (
    AccessRules,
    define_resource_from_dwords,
    resource_as_dwords,
)
from amdgpu_isel.legalize.mutations import next_power_of_two
from amdgpu_isel.legalize.predicates import is_power_of_two
from amdgpu_isel.legalize.query import require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import Type, p8, s16, s32, s64, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_SMALL_SIZES = {8: "BYTE", 16: "SHORT"}


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    accesses = AccessRules(subtarget, options)
    rules.intrinsic_handlers(
        buffer_load=partial(_load, rules=accesses),
        buffer_store=partial(_store, rules=accesses),
        buffer_atomic=_atomic,
        scalar_buffer_load=partial(_scalar_load, rules=accesses),
        buffer_prefetch=_prefetch,
        make_resource=_make_resource,
    )


def _split_offset(b: AMDGPUBuilder, offset: VReg) -> tuple[VReg, int]:
    """The register keeps a round part of a large constant, which neighbours can share."""
    base, constant, flags = base_and_offset(offset)
    whole = direct_constant(source_of(offset))
    if whole is not None:
        constant = whole
    elif b.subtarget.has("wide-buffer-offsets") and not flags & NUW:
        return offset, 0
    elif base.type.is_pointer:
        base = b.cast(s32, base)
    # A negative register is out of bounds even if the immediate would bring it back.
    largest = b.subtarget.address_mode("mubuf").folded.highest
    immediate = 0 if constant < 0 else constant & largest
    if whole is not None:
        return b.constant(s32, constant - immediate), immediate
    if constant != immediate:
        base = b.apply_constant(op.G_ADD, base, constant - immediate)
    return base, immediate


def _address(b: AMDGPUBuilder, instr: Instr, start: int) -> list[Operand]:
    """The common operands, from those of the intrinsic that begin with its resource."""
    resource, *rest = instr.uses[start:]
    registers = sum(type(operand) is VReg for operand in rest)
    require(registers in (2, 3) and len(rest) > registers, "its operands are malformed")
    has_index = registers == 3  # in front of the two offsets
    resource = resource_as_dwords(b, resource)
    index = rest.pop(0) if has_index else b.constant(s32, 0)
    offset, scalar_offset, *immediates = rest
    offset, immediate = _split_offset(b, offset)
    return [resource, index, offset, scalar_offset, immediate, *immediates, -has_index]


def _memory_type(instr: Instr) -> Type:
    access = access_of(instr)
    return access.type or scalar(access.bits)


def _give_register_type(
    b: AMDGPUBuilder, instr: Instr, in_memory: Type, rules: AccessRules
) -> None:
    """Change the result to a type that selection knows."""
    if instr.defs[0].type.element is p8:
        define_resource_from_dwords(b, instr)
    elif rules.is_better_as_dwords(instr.defs[0].type, in_memory):
        b.convert_def(instr, 0, op.G_BITCAST, shapes.as_dwords(instr.defs[0].type))
    b.before(instr)


def _stem(direction: str, access: str) -> tuple[str, bool]:
    """The opcode for a "plain", "formatted" or "typed" access, and whether it converts data."""
    stem = {"plain": "BUFFER_{}", "formatted": "BUFFER_{}_FORMAT", "typed": "TBUFFER_{}_FORMAT"}
    return stem[access].format(direction), access != "plain"


def _load(b: AMDGPUBuilder, instr: Instr, access: str, rules: AccessRules) -> None:
    stem, is_formatted = _stem("LOAD", access)
    require(len(instr.defs) <= 2, "it gives at most a value and a status")
    in_memory, has_status = _memory_type(instr), len(instr.defs) == 2
    is_d16 = is_formatted and instr.defs[0].type.element.bits == 16
    require(not has_status or access != "typed", "no typed load has TFE, to give a status")
    is_unpacked = is_d16 and b.subtarget.has("unpacked-d16-vmem")
    if is_d16:
        stem += "_D16"
    elif not is_formatted and in_memory.bits in _SMALL_SIZES:
        stem += f"_U{_SMALL_SIZES[in_memory.bits]}"
    address = _address(b, instr, 0)
    if not is_d16:
        _give_register_type(b, instr, in_memory, rules)
    dest = instr.defs[0]
    ty = dest.type

    def load(into: Type | VReg) -> VReg:
        chosen = opcode(f"G_AMDGPU_{stem}{'_TFE' * has_status}")
        result: VReg = b.emit(chosen, (into,), address, memory=instr.memory).defs[0]
        return result

    require(not has_status or instr.defs[1].type is s32, "the status must be an s32")
    if has_status and is_d16:
        count = ty.lanes if is_unpacked else -(-ty.lanes // 2)
        *words, status = b.unmerge(s32, load(vector(count + 1, s32)))
        b.copy(instr.defs[1], status)
        unpack(b, dest, words, is_unpacked=is_unpacked)
    elif has_status:
        count = ty.dwords
        words = [dest] if ty.bits == 32 else [b.function.new_register(s32) for _ in range(count)]
        b.emit(op.G_UNMERGE_VALUES, (*words, instr.defs[1]), (load(vector(count + 1, s32)),))
        if ty.bits < 32:
            b.build(op.G_TRUNC, dest, words[0])
        elif ty.bits > 32:
            require(ty.bits % 32 == 0, "a value with a status must fill whole registers")
            b.merge_bits(dest, words)
    elif ty.bits < 32:
        b.build(op.G_TRUNC, dest, load(s32))
    elif is_unpacked:
        unpack(b, dest, b.unmerge(s32, load(ty.with_element(s32))), is_unpacked=True)
    elif is_d16 and ty.lanes % 2:
        # No register class has an odd number of halves. The memory operand says how many are read.
        b.trim_vector(dest, load(ty.with_lanes(ty.lanes + 1)))
    else:
        load(dest)


def _store(b: AMDGPUBuilder, instr: Instr, access: str, rules: AccessRules) -> None:
    stem, is_formatted = _stem("STORE", access)
    value, in_memory = instr.uses[0], _memory_type(instr)
    is_d16 = is_formatted and value.type.element.bits == 16
    if is_d16:
        stem += "_D16"
    elif not is_formatted and in_memory.bits in _SMALL_SIZES:
        stem += f"_{_SMALL_SIZES[in_memory.bits]}"

    if value.type.element is p8:
        value = resource_as_dwords(b, value)
    elif not is_d16 and rules.is_better_as_dwords(value.type, in_memory):
        value = b.build(op.G_BITCAST, shapes.as_dwords(value.type), value)
    if value.type.bits < 32:
        value = b.build(op.G_ANYEXT, s32, value)
    elif is_d16 and b.subtarget.has("unpacked-d16-vmem"):
        words = [b.build(op.G_ANYEXT, s32, half) for half in b.unmerge(s16, value)]
        value = b.merge(value.type.with_element(s32), words)
    elif is_d16 and value.type.lanes == 3:
        value = b.pad_vector(value.type.with_lanes(4), value)
    b.emit(opcode(f"G_AMDGPU_{stem}"), (), (value, *_address(b, instr, 1)), memory=instr.memory)
    instr.erase()


def _atomic(b: AMDGPUBuilder, instr: Instr, operation: str) -> None:
    values = 2 if operation == "CMPSWAP" else 1
    uses = (*instr.uses[:values], *_address(b, instr, values))
    b.emit(opcode(f"G_AMDGPU_BUFFER_ATOMIC_{operation}"), instr.defs, uses, memory=instr.memory)


def _scalar_load(b: AMDGPUBuilder, instr: Instr, rules: AccessRules) -> None:
    bits = instr.defs[0].type.bits
    _give_register_type(b, instr, scalar(bits), rules)
    ty = instr.defs[0].type
    align = next_power_of_two(ty.bytes) if ty.is_vector else min(next_power_of_two(ty.bytes), 8)
    instr.memory = (MemOperand(True, False, scalar(8 * ty.bytes), 0, align, READ_ONLY),)
    if bits in _SMALL_SIZES and b.subtarget.has("scalar-subword-loads"):
        instr.update(opcode(f"G_AMDGPU_S_BUFFER_LOAD_U{_SMALL_SIZES[bits]}"))
        b.convert_def(instr, 0, op.G_TRUNC, s32)
        return
    instr.update(op.G_AMDGPU_S_BUFFER_LOAD)
    # A buffer load is bounds-checked, so it is always safe to read more.
    if is_power_of_two(bits) or (bits == 96 and b.subtarget.has("scalar-dwordx3-loads")):
        return
    if ty.is_vector:
        b.pad_def(instr, 0, ty.with_lanes(next_power_of_two(ty.lanes)))
    else:
        b.convert_def(instr, 0, op.G_TRUNC, scalar(next_power_of_two(bits)))


def _prefetch(b: AMDGPUBuilder, instr: Instr) -> None:
    resource, *rest = instr.uses
    instr.update(op.G_AMDGPU_S_BUFFER_PREFETCH, uses=(resource_as_dwords(b, resource), *rest))


def _make_resource(b: AMDGPUBuilder, instr: Instr) -> None:
    """The stride takes the top 16 bits of the address."""
    address, stride, size, flags = instr.uses
    if b.subtarget.has("45-bit-num-records-buffer-resource"):
        _make_wide_resource(b, instr)
        return
    stride = b.build(op.G_ANYEXT, s32, stride)
    size = b.resize(op.G_ZEXT, s32, size)
    low, high = b.unmerge(s32, address)
    high = b.apply_constant(op.G_AND, high, 0xFFFF)
    high = b.apply(op.G_OR, high, b.apply_constant(op.G_SHL, stride, 16))
    b.merge(instr.defs[0], [low, high, size, flags])


def _make_wide_resource(b: AMDGPUBuilder, instr: Instr) -> None:
    """57 bits of address, 45 of size, a gap of 6, 16 bits of stride and 4 of flags."""
    address, stride, size, flags = instr.uses
    low, high = b.unmerge(s32, address)
    size = b.resize(op.G_ZEXT, s64, size)
    size_rest = b.build(op.G_LSHR, s64, size, b.constant(s32, 7))
    middle, top = b.unmerge(s32, size_rest)
    size_start = b.apply_constant(op.G_SHL, b.build(op.G_TRUNC, s32, size), 25)
    high = b.apply(op.G_OR, b.apply_constant(op.G_AND, high, (1 << 25) - 1), size_start)
    top = b.apply_constant(op.G_AND, top, (1 << 6) - 1)
    for field, start in (b.build(op.G_ZEXT, s32, stride), 12), (flags, 28):
        top = b.apply(op.G_OR, top, b.apply_constant(op.G_SHL, field, start))
    b.merge(instr.defs[0], [low, high, middle, top])
