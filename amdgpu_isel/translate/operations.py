"""Instructions that only compute: arithmetic, casts, vectors, aggregates and addresses."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.ir import types as ir_types
from amdgpu_isel.ir.address_spaces import index_bits
from amdgpu_isel.ir.values import Composite, Instruction, Number, Undefined, Value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSW, NUSW, NUW
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.opcode import OPCODES
from amdgpu_isel.mir.operands import ShuffleMask, float_predicate, int_predicate, to_signed
from amdgpu_isel.mir.types import Type, s32, scalar
from amdgpu_isel.translate.translator import (
    Handler,
    Translator,
    constant_integer,
    flags_of,
    low_level_type,
    require,
)

_SAME_NAME = """add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem
    fneg trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr"""
_OPCODES = {name: OPCODES[f"G_{name.upper()}"] for name in _SAME_NAME.split()}
_OPCODES["ptrtoaddr"] = op.G_PTRTOINT
_CONSTANT_COMPARES = {"false": 0, "true": -1}


def _plain(t: Translator, instr: Instruction) -> Sequence[VReg]:
    sources = map(t.register, instr.operands)
    ty = low_level_type(instr.type)
    return (t.build(_OPCODES[instr.opcode], ty, *sources, flags=flags_of(instr)),)


def _compare(t: Translator, instr: Instruction) -> Sequence[VReg]:
    ty, name = low_level_type(instr.type), [*instr.keywords][-1]
    if name in _CONSTANT_COMPARES:
        return (t.constant(ty, _CONSTANT_COMPARES[name]),)
    is_float = instr.opcode == "fcmp"
    predicate = float_predicate(name) if is_float else int_predicate(name)
    left, right = map(t.register, instr.operands)
    opcode = op.G_FCMP if is_float else op.G_ICMP
    return (t.build(opcode, ty, predicate, left, right, flags=flags_of(instr)),)


def _bitcast(t: Translator, instr: Instruction) -> Sequence[VReg]:
    (source,) = instr.operands
    reg, ty = t.register(source), low_level_type(instr.type)
    if ty.is_pointer:
        t.origins[instr] = t.origins.get(source, (source, 0))
    if reg.type is not ty:
        return (t.build(op.G_BITCAST, ty, reg),)
    if isinstance(source, Number) and source.type is instr.type:
        # LLVM's constant hoisting wants this one in a register, to be shared.
        return (t.build(op.G_CONSTANT_FOLD_BARRIER, ty, reg),)
    return (reg,)


def _address_space_cast(t: Translator, instr: Instruction) -> Sequence[VReg]:
    (source,) = instr.operands
    result = t.build(op.G_ADDRSPACE_CAST, low_level_type(instr.type), t.register(source))
    t.origins[instr] = t.origins.get(source, (source, 0))
    return (result,)


def _freeze(t: Translator, instr: Instruction) -> Sequence[VReg]:
    return [t.build(op.G_FREEZE, reg.type, reg) for reg in t.registers(instr.operands[0])]


def _select(t: Translator, instr: Instruction) -> Sequence[VReg]:
    (condition,), chosen, others = map(t.registers, instr.operands)
    return [
        t.build(op.G_SELECT, one.type, condition, one, other, flags=flags_of(instr))
        for one, other in zip(chosen, others, strict=True)
    ]


def _lane_index(t: Translator, index: Value) -> VReg:
    if isinstance(index, Number) and index.type.bits != 32:
        lane = index.value & (1 << index.type.bits) - 1
        return t.register(Number(ir_types.integer(32), str(lane), lane))
    return t.fit(op.G_ZEXT, s32, t.register(index))


def _extract_element(t: Translator, instr: Instruction) -> Sequence[VReg]:
    whole = t.register(instr.operands[0])
    if not whole.type.is_vector:
        return (whole,)
    index = _lane_index(t, instr.operands[1])
    return (t.build(op.G_EXTRACT_VECTOR_ELT, whole.type.element, whole, index),)


def _insert_element(t: Translator, instr: Instruction) -> Sequence[VReg]:
    if instr.type.count == 1:
        return t.registers(instr.operands[1])
    whole, element = map(t.register, instr.operands[:2])
    index = _lane_index(t, instr.operands[2])
    return (t.build(op.G_INSERT_VECTOR_ELT, whole.type, whole, element, index),)


def _shuffle(t: Translator, instr: Instruction) -> Sequence[VReg]:
    ty, mask = low_level_type(instr.type), instr.operands[2]
    members = mask.members if isinstance(mask, Composite) else [mask] * ty.lanes
    lanes = [-1 if isinstance(each, Undefined) else constant_integer(each) or 0 for each in members]
    sources = [*map(t.register, instr.operands[:2])]
    width = sources[0].type.lanes
    if ty.is_vector and width > 1:
        return (t.build(op.G_SHUFFLE_VECTOR, ty, *sources, ShuffleMask(tuple(lanes))),)

    def picked(lane: int) -> VReg:
        if lane < 0:
            return t.undef(ty.element)
        if width == 1:
            return sources[lane]
        index = t.constant(s32, lane % width)
        return t.build(op.G_EXTRACT_VECTOR_ELT, ty.element, sources[lane // width], index)

    return (t.assemble(ty, [*map(picked, lanes)]),)


def _first_leaf(instr: Instruction) -> int:
    """Where the member that the indices name starts, among the leaves of the aggregate."""
    ty, start = instr.operands[0].type, 0
    for index in map(int, instr.words):
        start += ty.first_leaf(index)
        ty = ty.member(index)[0]
    return start


def _extract_value(t: Translator, instr: Instruction) -> Sequence[VReg]:
    start = _first_leaf(instr)
    return t.registers(instr.operands[0])[start : start + instr.type.leaves]


def _insert_value(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """A chain of these fills one list, or building a large aggregate would be quadratic."""
    source, start = instr.operands[0], _first_leaf(instr)
    whole, member = map(t.registers, instr.operands)
    is_link = isinstance(source, Instruction) and source.opcode == "insertvalue"
    if is_link and source.uses == 1 and isinstance(whole, list):
        del t.values[source]
    else:
        whole = [*whole]
    whole[start : start + len(member)] = member
    return whole


def _in_every_lane(t: Translator, reg: VReg, lanes: int) -> VReg:
    return reg if reg.type.lanes == lanes else t.merge(reg.type.with_lanes(lanes), [reg] * lanes)


def _element_address(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """A run of constant indices makes one addition, and so does each other index."""
    base, *indices = instr.operands
    ty, flags = low_level_type(instr.type), flags_of(instr)
    bits = index_bits(instr.type.scalar.address_space)
    offset_type = ty.with_element(scalar(bits))
    address = _in_every_lane(t, t.register(base), ty.lanes)
    origin, distance = t.origins.get(base, (base, 0))
    stepped, pending = ir_types.array(0, instr.element), 0
    for index in indices:
        number = constant_integer(index)
        if number is not None:
            stepped, offset = stepped.member(number)
            pending = to_signed(pending + offset, bits)
            continue
        require(stepped.kind != ir_types.STRUCT, "the index of a structure's member varies")
        address = _add_constant(t, address, offset_type, pending, flags)
        stepped, stride = stepped.member(1)
        amount = t.fit(op.G_SEXT, offset_type, _in_every_lane(t, t.register(index), ty.lanes))
        if stride != 1:
            wraps = flags & NUW | (NSW if flags & NUSW else 0)
            factor = t.constant(offset_type, stride)
            amount = t.build(op.G_MUL, offset_type, amount, factor, flags=wraps)
        address = t.build(op.G_PTR_ADD, ty, address, amount, flags=flags)
        pending, distance = 0, None
    t.origins[instr] = origin, None if distance is None else distance + pending
    return (_add_constant(t, address, offset_type, pending, flags),)


def _add_constant(t: Translator, address: VReg, ty: Type, offset: int, flags: int) -> VReg:
    if not offset:
        return address
    if flags & NUSW and offset > 0:
        flags |= NUW
    return t.build(op.G_PTR_ADD, address.type, address, t.constant(ty, offset), flags=flags)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_OPCODES, _plain),
    "icmp": _compare,
    "fcmp": _compare,
    "bitcast": _bitcast,
    "addrspacecast": _address_space_cast,
    "freeze": _freeze,
    "select": _select,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
    "getelementptr": _element_address,
}
