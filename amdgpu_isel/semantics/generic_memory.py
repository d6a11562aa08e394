"""Generic loads, stores and atomics, through pointers and through buffer descriptors."""

from __future__ import annotations

import operator
from functools import partial, reduce
from itertools import product

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.mir import Instr, MemOperand, Type, generic
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.addresses import Place, in_buffer
from amdgpu_isel.semantics.atomics import ATOMICS, atomic_update, for_operands_of
from amdgpu_isel.semantics.domain import Bits, UnsupportedError, join
from amdgpu_isel.semantics.integers import compare, nonzero, sext, zext
from amdgpu_isel.semantics.memory import AnyMemory, Handler, executes, register
from amdgpu_isel.semantics.operands import element_bits
from amdgpu_isel.semantics.registry import PURE, AnyState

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


def _memory_type(instr: Instr) -> Type:
    if not instr.memory or instr.memory[0].type is None:
        raise UnsupportedError("the size of the access is not given")
    return instr.memory[0].type


def _out_of_range(state: AnyState, access: MemOperand, value: Bits) -> list[Bits]:
    """The condition that a loaded value is outside its `!range`, if it has one."""
    node = next((entry.split()[1] for entry in access.metadata if entry.startswith("!range")), None)
    if node is None or not (bounds := state.function.ir_module.integers(node)):
        return []
    spans = zip(bounds[::2], bounds[1::2], strict=False)
    return [reduce(operator.and_, (compare("uge", value - low, high - low) for low, high in spans))]


@executes("G_LOAD G_ZEXTLOAD G_SEXTLOAD")
def _load(memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    stored, result = _memory_type(instr), register_of(instr.defs[0]).type
    value = memory.at(memory.object_at(instr.uses[0], stored.bytes)).load(stored.bytes)
    # The rest of the last byte is zero, if a store of this type wrote it.
    misfits = [nonzero(value.field(stored.bits, -stored.bits % 8))] if stored.bits % 8 else []
    value = value.zext(stored.bits)
    extensions = {generic.G_ZEXTLOAD: zext, generic.G_SEXTLOAD: sext}
    extend = extensions.get(instr.opcode, state.anyext)
    users = register_of(instr.defs[0]).users
    if stored.bits == 8 and users and all(u.opcode is generic.G_ASSERT_ZEXT for u in users):
        extend = zext  # llc's way to load fewer than 8 bits, which relies on the hardware
    parts = value.split(stored.element.bits) if stored.lanes == result.lanes else [value]
    loaded = [extend(part, result.bits // len(parts)) for part in parts]
    for at, part in enumerate(parts):
        for broken in misfits + _out_of_range(state, instr.memory[0], part):
            loaded[at] = state.domain.assume(loaded[at], broken)
    state.write(instr.defs[0], join(loaded))


def _load_half(place: int, bits: int, signed: bool, memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    value = memory.at(memory.object_at(instr.uses[0], bits // 8)).load(bits // 8)
    half = value.sext(16) if signed else value.zext(16)
    state.write(instr.defs[0], state.read(instr.uses[1]).with_field(place, half))


for (_half, _place), _end in product((("LO", 0), ("HI", 16)), ("", "_U8", "_I8")):
    _loader = partial(_load_half, _place, 8 if _end else 16, _end == "_I8")
    register(f"G_AMDGPU_LOAD_D16_{_half}{_end}", _loader)


@executes("G_STORE")
def _store(memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    stored, parts = _memory_type(instr), state.elements(instr.uses[0])
    if stored.lanes == len(parts):
        parts = [part.zext(stored.element.bits) for part in parts]
    value = join(parts).zext(stored.bits)
    place = memory.object_at(instr.uses[1], stored.bytes)
    memory.at(place).store(state.anyext(value, 8 * stored.bytes))


def _read_modify_write(name: str) -> Handler:
    def execute(memory: AnyMemory, instr: Instr) -> None:
        state = memory.state
        update = atomic_update(state, for_operands_of(instr, name), element_bits(instr))
        value = state.read(instr.uses[1]).zext(_memory_type(instr).bits)
        access = memory.at(memory.pointed_at(instr.uses[0]))
        state.write(instr.defs[0], access.atomic(update, [value]))

    return execute


for _spelled, _name in _ATOMIC_NAMES.items():
    register(f"G_ATOMICRMW_{_spelled}", _read_modify_write(_name))
for _space, _name in product(("flat", "global"), ("FMIN", "FMAX")):
    register(f"{_space}.atomic.{_name.lower()}.num", _read_modify_write(_name))


@executes("G_ATOMIC_CMPXCHG G_ATOMIC_CMPXCHG_WITH_SUCCESS G_AMDGPU_ATOMIC_CMPXCHG")
def _compare_and_swap(memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    if instr.opcode is generic.G_AMDGPU_ATOMIC_CMPXCHG:
        new, expected = state.read(instr.uses[1]).split(state.bits(instr.defs[0]))
    else:
        expected, new = (state.read(use).zext(_memory_type(instr).bits) for use in instr.uses[1:])
    update = atomic_update(state, "CMPSWAP", new.bits)
    old = memory.at(memory.pointed_at(instr.uses[0])).atomic(update, [new, expected])
    for target, result in zip(instr.defs, (old, compare("eq", old, expected)), strict=False):
        state.write(target, result)


# Buffers.


def _access_buffer(
    memory: AnyMemory, instr: Instr, action: str, place: Place[Bits], data: list[Operand]
) -> None:
    """`action` is the end of a generic buffer opcode, such as `LOAD_SBYTE` or `ATOMIC_ADD`."""
    state, access = memory.state, memory.at(place)
    kind, _, detail = action.partition("_")
    narrow = 8 if detail.endswith("BYTE") else 16 if detail.endswith("SHORT") else None
    if kind == "LOAD":
        bits = state.bits(instr.defs[0])
        value = access.load((narrow or bits) // 8)
        state.write(instr.defs[0], value.sext(bits) if detail[:1] == "S" else value.zext(bits))
    elif kind == "STORE":
        value = state.read(data[0])
        access.store(value.zext(narrow or value.bits))
    else:
        width = register_of(data[0]).type.element.bits
        update = atomic_update(state, for_operands_of(instr, _ATOMIC_NAMES[detail]), width)
        old = access.atomic(update, [state.read(operand) for operand in data])
        for target in instr.defs:
            state.write(target, old)


def _buffer_instruction(action: str, memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    *data, descriptor, index, offset, soffset, immediate, _, indexed = instr.uses
    place = in_buffer(
        state,
        state.read(descriptor),
        state.read(index) if indexed or constant_of(index) != 0 else None,
        state.read(offset),
        state.read(soffset),
        immediate,
    )
    _access_buffer(memory, instr, action, place, data)


def _buffer_intrinsic(action: str, is_indexed: bool, memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    *head, offset, soffset, _ = instr.uses
    index = state.read(head.pop()) if is_indexed else None
    place = in_buffer(state, state.read(head.pop()), index, state.read(offset), state.read(soffset))
    _access_buffer(memory, instr, action, place, head)


_NARROW_LOADS = {"UBYTE": 1, "SBYTE": 1, "USHORT": 2, "SSHORT": 2}
_ACTIONS = ["LOAD", "STORE", *(f"ATOMIC_{name}" for name in _ATOMIC_NAMES)]
for _action in (*_ACTIONS, "STORE_BYTE", "STORE_SHORT", *(f"LOAD_{end}" for end in _NARROW_LOADS)):
    register(f"G_AMDGPU_BUFFER_{_action}", partial(_buffer_instruction, _action))
for _kind, _form, _action in product(("raw", "struct"), ("", ".ptr"), _ACTIONS):
    _handler = partial(_buffer_intrinsic, _action, _kind == "struct")
    register(f"{_kind}{_form}.buffer.{_action.lower().replace('_', '.')}", _handler)
    if _action == "LOAD":
        register(f"{_kind}{_form}.atomic.buffer.load", _handler)


def _scalar_buffer_load(size: int | None, signed: bool, memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    descriptor, offset = map(state.read, instr.uses[:2])
    bits = state.bits(instr.defs[0])
    value = memory.scalar_buffer_load(descriptor, offset.zext(64), size or bits // 8)
    state.write(instr.defs[0], value.sext(bits) if signed else value.zext(bits))


register("s.buffer.load G_AMDGPU_S_BUFFER_LOAD", partial(_scalar_buffer_load, None, False))
for _end, _size in _NARROW_LOADS.items():
    register(f"G_AMDGPU_S_BUFFER_LOAD_{_end}", partial(_scalar_buffer_load, _size, _end[0] == "S"))


@PURE.executes("make.buffer.rsrc")
def _make_descriptor(state: AnyState, instr: Instr) -> None:
    base, stride, records, settings = map(state.read, instr.uses)
    fields = [base.zext(48), stride.zext(16), records.zext(32), settings]
    if state.subtarget.has("45-bit-num-records-buffer-resource"):
        fields = [base.zext(57), records.zext(45).zext(51), stride.zext(16), settings.zext(4)]
        is_too_wide = nonzero(base.zext(64) >> 57 | records.zext(64) >> 45)
        fields = [state.domain.assume(field, is_too_wide) for field in fields]
    state.write(instr.defs[0], join(fields))


def _load_intrinsic(memory: AnyMemory, instr: Instr) -> None:
    state, size = memory.state, memory.state.bits(instr.defs[0]) // 8
    state.write(instr.defs[0], memory.at(memory.object_at(instr.uses[0], size)).load(size))


def _store_intrinsic(memory: AnyMemory, instr: Instr) -> None:
    value = memory.state.read(instr.uses[1])
    memory.at(memory.object_at(instr.uses[0], value.bits // 8)).store(value)


for _bits, _shape in (32, "32x4B"), (64, "16x8B"), (128, "8x16B"):
    register(f"flat.load.monitor.b{_bits} global.load.monitor.b{_bits}", _load_intrinsic)
    register(f"cooperative.atomic.load.{_shape}", _load_intrinsic)
    register(f"cooperative.atomic.store.{_shape}", _store_intrinsic)
