"""Generic loads, stores and atomics, through pointers and through buffer descriptors."""

from __future__ import annotations

from functools import partial, reduce
from itertools import product

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.accesses import Access, access_at, scalar_buffer_load
from amdgpu_isel.interpret.instructions.preloads import widen_constant_pointer
from amdgpu_isel.interpret.instructions.registry import Handler, executes, register
from amdgpu_isel.interpret.memory import APERTURES
from amdgpu_isel.interpret.values import Array, Value, truth, union
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, MemOperand, Type, generic, types
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.addresses import in_buffer
from amdgpu_isel.semantics.atomics import ATOMICS, atomic_update, for_operands_of
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.integers import compare
from amdgpu_isel.semantics.operands import element_bits

_LONGEST_COPY = 1024
_ATOMIC_NAMES = {
    **{name: name for name in ATOMICS},
    "XCHG": "SWAP",
    "MIN": "SMIN",
    "MAX": "SMAX",
    "UINC_WRAP": "INC",
    "UDEC_WRAP": "DEC",
    "USUB_COND": "COND_SUB",
    "COND_SUB_U32": "COND_SUB",
    "USUB_SAT": "SUB_CLAMP",
    "SUB_CLAMP_U32": "SUB_CLAMP",
}


def _pointer(wave: Wave, operand: Operand) -> tuple[int, Value]:
    ty = register_of(operand).type
    if not ty.is_pointer or ty.bits > 64:
        raise UnsupportedError(f"memory is not reached through {ty}")
    address = wave.read(operand)
    return ty.address_space, widen_constant_pointer(wave, address) if ty is types.p6 else address


def _extent(wave: Wave, operand: Operand, size: int) -> tuple[int, Value]:
    """A pointer to an object of that size.

    No object wraps around its address space, and no global one lies in the private aperture.
    """
    space, address = _pointer(wave, operand)
    invalid = (~wave.read(operand)).data < size
    if space in (types.GLOBAL, types.CONSTANT):
        invalid |= (address + size).field(32, 16).data - APERTURES[types.PRIVATE] <= 1
    return space, wave.domain.assume(address, truth(invalid))


def _memory_type(instr: Instr) -> Type:
    if not instr.memory or instr.memory[0].type is None:
        raise UnsupportedError("the size of the access is not given")
    return instr.memory[0].type


def _out_of_range(wave: Wave, access: MemOperand, value: Value) -> Array | None:
    """The lanes in which a loaded value is outside its `!range`."""
    node = next((entry.split()[1] for entry in access.metadata if entry.startswith("!range")), None)
    if node is None or not (bounds := wave.function.ir_module.integers(node)):
        return None
    spans = zip(bounds[::2], bounds[1::2], strict=False)
    outside = (compare("uge", value - low, high - low).data != 0 for low, high in spans)
    return np.asarray(reduce(np.logical_and, outside))


@executes("G_LOAD G_ZEXTLOAD G_SEXTLOAD")
def _load(wave: Wave, instr: Instr) -> None:
    stored, result = _memory_type(instr), register_of(instr.defs[0]).type
    value = wave.load(*_extent(wave, instr.uses[0], stored.bytes), stored.bytes)
    # The rest of the last byte is zero, if a store of this type wrote it.
    misfits = value.field(stored.bits, -stored.bits % 8).data != 0 if stored.bits % 8 else None
    value = value.zext(stored.bits)
    extensions = {generic.G_ZEXTLOAD: Value.zext, generic.G_SEXTLOAD: Value.sext}
    extend = extensions.get(instr.opcode, wave.anyext)
    users = register_of(instr.defs[0]).users
    if stored.bits == 8 and users and all(u.opcode is generic.G_ASSERT_ZEXT for u in users):
        extend = Value.zext  # llc's way to load fewer than 8 bits, which relies on the hardware
    parts = value.split(stored.element.bits) if stored.lanes == result.lanes else [value]
    loaded = [extend(part, result.bits // len(parts)) for part in parts]
    for at, part in enumerate(parts):
        if (broken := union(misfits, _out_of_range(wave, instr.memory[0], part))) is not None:
            loaded[at] = wave.domain.assume(loaded[at], truth(broken))
    wave.write(instr.defs[0], join(loaded))


@executes("G_STORE")
def _store(wave: Wave, instr: Instr) -> None:
    stored, parts = _memory_type(instr), wave.elements(instr.uses[0])
    if stored.lanes == len(parts):
        parts = [part.zext(stored.element.bits) for part in parts]
    value = join(parts).zext(stored.bits)
    wave.store(*_extent(wave, instr.uses[1], stored.bytes), wave.anyext(value, 8 * stored.bytes))


def _read_modify_write(name: str) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        update = atomic_update(wave, for_operands_of(instr, name), element_bits(instr))
        value = wave.read(instr.uses[1]).zext(_memory_type(instr).bits)
        access = Access(wave, *_pointer(wave, instr.uses[0]))
        wave.write(instr.defs[0], access.atomic(update, [value]))

    return execute


for _spelled, _name in _ATOMIC_NAMES.items():
    register(f"G_ATOMICRMW_{_spelled}", _read_modify_write(_name))


@executes("G_ATOMIC_CMPXCHG G_ATOMIC_CMPXCHG_WITH_SUCCESS G_AMDGPU_ATOMIC_CMPXCHG")
def _compare_and_swap(wave: Wave, instr: Instr) -> None:
    if instr.opcode is generic.G_AMDGPU_ATOMIC_CMPXCHG:
        new, expected = wave.read(instr.uses[1]).split(wave.bits(instr.defs[0]))
    else:
        expected, new = (wave.read(use).zext(_memory_type(instr).bits) for use in instr.uses[1:])
    update = atomic_update(wave, "CMPSWAP", new.bits)
    old = Access(wave, *_pointer(wave, instr.uses[0])).atomic(update, [new, expected])
    for target, result in zip(instr.defs, (old, compare("eq", old, expected)), strict=False):
        wave.write(target, result)


@executes("G_MEMCPY G_MEMCPY_INLINE G_MEMMOVE G_MEMSET")
def _copy_bytes(wave: Wave, instr: Instr) -> None:
    space, target = _pointer(wave, instr.uses[0])
    length = wave.read(instr.uses[2])
    if length.data.size > 1 or length.undefined is not None or length.data.item() > _LONGEST_COPY:
        raise UnsupportedError(f"the length is not a constant of at most {_LONGEST_COPY}")
    if not (size := int(length.data.item())):
        wave.note_store(wave.active)
        return
    if instr.opcode is generic.G_MEMSET:
        wave.store(space, target, join([wave.read(instr.uses[1]).zext(8)] * size))
        return
    origin_space, origin = _pointer(wave, instr.uses[1])
    contents = wave.load(origin_space, origin, size)
    wave.store(space, target, contents)
    if wave.domain.is_reference and instr.opcode is not generic.G_MEMMOVE:
        # Any lane's target may overlap any lane's source, and then the order of the parts counts.
        afterwards = wave.load(origin_space, origin, size)
        for old, new in zip(contents.split(32), afterwards.split(32), strict=True):
            wave.abandon((old.data != new.data) & wave.active, "a copy onto its own source")


# Buffers.


def _access_buffer(
    wave: Wave, instr: Instr, action: str, access: Access, data: list[Operand]
) -> None:
    """`action` is the end of a generic buffer opcode, such as `LOAD_SBYTE` or `ATOMIC_ADD`."""
    kind, _, detail = action.partition("_")
    narrow = 8 if detail.endswith("BYTE") else 16 if detail.endswith("SHORT") else None
    if kind == "LOAD":
        bits = wave.bits(instr.defs[0])
        value = access.load((narrow or bits) // 8)
        wave.write(instr.defs[0], value.sext(bits) if detail[:1] == "S" else value.zext(bits))
    elif kind == "STORE":
        value = wave.read(data[0])
        access.store(value.zext(narrow or value.bits))
    else:
        width = register_of(data[0]).type.element.bits
        update = atomic_update(wave, for_operands_of(instr, _ATOMIC_NAMES[detail]), width)
        old = access.atomic(update, [wave.read(operand) for operand in data])
        for target in instr.defs:
            wave.write(target, old)


def _buffer_instruction(action: str, wave: Wave, instr: Instr) -> None:
    *data, descriptor, index, offset, soffset, immediate, _, indexed = instr.uses
    place = in_buffer(
        wave.read(descriptor),
        wave.read(index) if indexed else None,
        wave.read(offset) + immediate,
        wave.read(soffset),
    )
    _access_buffer(wave, instr, action, access_at(wave, place), data)


def _buffer_intrinsic(action: str, is_indexed: bool, wave: Wave, instr: Instr) -> None:
    *head, offset, soffset, _ = instr.uses
    index = wave.read(head.pop()) if is_indexed else None
    place = in_buffer(wave.read(head.pop()), index, wave.read(offset), wave.read(soffset))
    _access_buffer(wave, instr, action, access_at(wave, place), head)


_NARROW_LOADS = {"UBYTE": 1, "SBYTE": 1, "USHORT": 2, "SSHORT": 2}
_ACTIONS = ["LOAD", "STORE", *(f"ATOMIC_{name}" for name in _ATOMIC_NAMES)]
for _action in (*_ACTIONS, "STORE_BYTE", "STORE_SHORT", *(f"LOAD_{end}" for end in _NARROW_LOADS)):
    register(f"G_AMDGPU_BUFFER_{_action}", partial(_buffer_instruction, _action))
for _kind, _form, _action in product(("raw", "struct"), ("", ".ptr"), _ACTIONS):
    _handler = partial(_buffer_intrinsic, _action, _kind == "struct")
    register(f"{_kind}{_form}.buffer.{_action.lower().replace('_', '.')}", _handler)
    if _action == "LOAD":
        register(f"{_kind}{_form}.atomic.buffer.load", _handler)


def _scalar_buffer_load(size: int | None, signed: bool, wave: Wave, instr: Instr) -> None:
    descriptor, offset = map(wave.read, instr.uses[:2])
    bits = wave.bits(instr.defs[0])
    value = scalar_buffer_load(wave, descriptor, offset.zext(64), size or bits // 8)
    wave.write(instr.defs[0], value.sext(bits) if signed else value.zext(bits))


register("s.buffer.load G_AMDGPU_S_BUFFER_LOAD", partial(_scalar_buffer_load, None, False))
for _end, _size in _NARROW_LOADS.items():
    register(f"G_AMDGPU_S_BUFFER_LOAD_{_end}", partial(_scalar_buffer_load, _size, _end[0] == "S"))


@executes("make.buffer.rsrc")
def _make_descriptor(wave: Wave, instr: Instr) -> None:
    base, stride, records, settings = map(wave.read, instr.uses)
    descriptor = join([base.zext(48), stride.zext(16), records.zext(32), settings])
    wave.write(instr.defs[0], descriptor)
