"""Generic loads, stores and atomics, through pointers and through buffer descriptors."""

from __future__ import annotations

import re
from functools import reduce

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.integers import compare
from amdgpu_isel.interpret.memory import APERTURES
from amdgpu_isel.interpret.semantics.accesses import (
    ATOMICS,
    Access,
    atomic_update,
    buffer_access,
    scalar_buffer_load,
)
from amdgpu_isel.interpret.semantics.moves import widen_constant_pointer
from amdgpu_isel.interpret.semantics.registry import (
    Handler,
    element_bits,
    elements,
    executes,
    family,
)
from amdgpu_isel.interpret.values import Array, Value, either, join
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, MemOperand, Type, generic, types
from amdgpu_isel.mir.instr import Operand, register_of

_LONGEST_COPY = 1024
_ATOMIC_NAMES = {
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
    return space, wave.assume(address, invalid)


def _memory_type(instr: Instr) -> Type:
    if not instr.memory or instr.memory[0].type is None:
        raise UnsupportedError("the size of the access is not given")
    return instr.memory[0].type


def _out_of_range(wave: Wave, access: MemOperand, value: Value) -> Array | None:
    """The lanes in which a loaded value is outside its `!range`."""
    node = next((entry.split()[1] for entry in access.metadata if entry.startswith("!range")), None)
    if node is None or not (bounds := wave.program.function.ir_module.integers(node)):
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
    loaded = [
        wave.assume(
            extend(part, result.bits // len(parts)),
            either(misfits, _out_of_range(wave, instr.memory[0], part)),
        )
        for part in parts
    ]
    wave.write(instr.defs[0], join(loaded))


@executes("G_STORE")
def _store(wave: Wave, instr: Instr) -> None:
    stored, parts = _memory_type(instr), elements(wave, instr.uses[0])
    if stored.lanes == len(parts):
        parts = [part.zext(stored.element.bits) for part in parts]
    value = join(parts).zext(stored.bits)
    wave.store(*_extent(wave, instr.uses[1], stored.bytes), wave.anyext(value, 8 * stored.bytes))


def _atomic_name(spelled: str) -> str | None:
    name = _ATOMIC_NAMES.get(spelled, spelled)
    return name if name in ATOMICS else None


@family(r"G_ATOMICRMW_(\w+)")
def _read_modify_write(parts: re.Match[str]) -> Handler | None:
    if (name := _atomic_name(parts[1])) is None:
        return None

    def execute(wave: Wave, instr: Instr) -> None:
        update = atomic_update(wave, name, element_bits(instr))
        value = wave.read(instr.uses[1]).zext(_memory_type(instr).bits)
        access = Access(wave, *_pointer(wave, instr.uses[0]))
        wave.write(instr.defs[0], access.atomic(update, [value]))

    return execute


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
        return
    if instr.opcode is generic.G_MEMSET:
        wave.store(space, target, join([wave.read(instr.uses[1]).zext(8)] * size))
        return
    origin_space, origin = _pointer(wave, instr.uses[1])
    contents = wave.load(origin_space, origin, size)
    wave.store(space, target, contents)
    if wave.tracks and instr.opcode is not generic.G_MEMMOVE:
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
        update = atomic_update(wave, _atomic_name(detail) or detail, width)
        old = access.atomic(update, [wave.read(operand) for operand in data])
        for target in instr.defs:
            wave.write(target, old)


def _is_modelled(action: str) -> bool:
    kind, _, detail = action.partition("_")
    if kind == "ATOMIC":
        return _atomic_name(detail) is not None
    return re.fullmatch(r"(LOAD|STORE)(_[US]?(BYTE|SHORT))?", action) is not None


@family(r"G_AMDGPU_BUFFER_(\w+)")
def _buffer_instruction(parts: re.Match[str]) -> Handler | None:
    def execute(wave: Wave, instr: Instr) -> None:
        *data, descriptor, index, offset, soffset, immediate, _, indexed = instr.uses
        access = buffer_access(
            wave,
            wave.read(descriptor),
            wave.read(index) if indexed else None,
            wave.read(offset) + immediate,
            wave.read(soffset),
        )
        _access_buffer(wave, instr, parts[1], access, data)

    return execute if _is_modelled(parts[1]) else None


@family(r"llvm\.amdgcn\.(raw|struct)\.(?:ptr\.)?(?:atomic\.)?buffer\.([\w.]+)")
def _buffer_intrinsic(parts: re.Match[str]) -> Handler | None:
    action = parts[2].upper().replace(".", "_")

    def execute(wave: Wave, instr: Instr) -> None:
        *head, offset, soffset, _ = instr.uses
        index = wave.read(head.pop()) if parts[1] == "struct" else None
        descriptor = wave.read(head.pop())
        access = buffer_access(wave, descriptor, index, wave.read(offset), wave.read(soffset))
        _access_buffer(wave, instr, action, access, head)

    return execute if _is_modelled(action) else None


@family(r"llvm\.amdgcn\.s\.buffer\.load|G_AMDGPU_S_BUFFER_LOAD(?:_([US])(BYTE|SHORT))?")
def _scalar_buffer_load(parts: re.Match[str]) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        descriptor, offset = map(wave.read, instr.uses[:2])
        bits = wave.bits(instr.defs[0])
        size = {"BYTE": 1, "SHORT": 2}.get(parts[2], bits // 8)
        value = scalar_buffer_load(wave, descriptor, offset.zext(64), size)
        wave.write(instr.defs[0], value.sext(bits) if parts[1] == "S" else value.zext(bits))

    return execute


@executes("make.buffer.rsrc")
def _make_descriptor(wave: Wave, instr: Instr) -> None:
    base, stride, records, settings = map(wave.read, instr.uses)
    descriptor = join([base.zext(48), stride.zext(16), records.zext(32), settings])
    wave.write(instr.defs[0], descriptor)
