"""LLVM's intrinsics on whole vectors. AMDGPU has none of them, so they go element by element.

llc's passes expand the reductions and the masked accesses, which only IR as it was given still has.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from amdgpu_isel.ir.values import Instruction, Value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import OPCODES, Opcode
from amdgpu_isel.mir.types import s1, s32
from amdgpu_isel.translate.accesses import member_address
from amdgpu_isel.translate.control import continue_in, fork
from amdgpu_isel.translate.frame import known_alignment
from amdgpu_isel.translate.translator import (
    Handler,
    Translator,
    as_bits,
    flags_of,
    immediate,
    leaf_types,
    require,
)

_SAME_NAME = "add mul and or xor smin smax umin umax fadd fmul fminimum fmaximum"
_REDUCTIONS = {name: OPCODES[f"G_{name.upper()}"] for name in _SAME_NAME.split()}
_REDUCTIONS |= {"fmin": op.G_FMINNUM, "fmax": op.G_FMAXNUM}
_FACTORS = range(2, 9)


def _elements(t: Translator, *values: Value) -> list[VReg]:
    return [element for value in values for element in t.elements(t.register(value))]


def _reduce(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    """From the first element on, behind the starting value that a sum or product of floats has."""
    elements = _elements(t, *instr.operands)
    return (reduce(partial(t.build, opcode, elements[0].type, flags=flags_of(instr)), elements),)


def _rearranged(
    pick: Callable[[Translator, Instruction], list[VReg]], t: Translator, instr: Instruction
) -> Sequence[VReg]:
    """`pick` gives the elements of the results, which are dealt out to them in turn."""
    elements, types = pick(t, instr), leaf_types(instr.type)
    return [t.assemble(ty, elements[n :: len(types)][: ty.lanes]) for n, ty in enumerate(types)]


def _inserted(t: Translator, instr: Instruction) -> list[VReg]:
    whole, part = (_elements(t, value) for value in instr.operands[:2])
    start = immediate(instr.operands[2])
    return [*whole[:start], *part, *whole[start + len(part) :]]


def _from_index(t: Translator, instr: Instruction) -> list[VReg]:
    return _elements(t, *instr.operands[:-1])[immediate(instr.operands[-1]) :]


def _spliced_right(t: Translator, instr: Instruction) -> list[VReg]:
    return _elements(t, *instr.operands[:2])[instr.type.count - immediate(instr.operands[2]) :]


def _interleaved(t: Translator, instr: Instruction) -> list[VReg]:
    columns = zip(*(_elements(t, value) for value in instr.operands), strict=True)
    return [element for column in columns for element in column]


def _steps(t: Translator, instr: Instruction) -> list[VReg]:
    (ty,) = leaf_types(instr.type)
    return [t.constant(ty.element, step) for step in range(ty.lanes)]


_REARRANGEMENTS: dict[str, Callable[[Translator, Instruction], list[VReg]]] = {
    "vector.insert": _inserted,
    "vector.extract": _from_index,
    "vector.splice.left": _from_index,
    "vector.splice.right": _spliced_right,
    "vector.reverse": lambda t, instr: _elements(t, *instr.operands)[::-1],
    "stepvector": _steps,
    **{f"vector.interleave{n}": _interleaved for n in _FACTORS},
    **{f"vector.deinterleave{n}": lambda t, instr: _elements(t, *instr.operands) for n in _FACTORS},
}


def _masked(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """A load or a store, through one pointer or a vector of them. Each element gets a branch."""
    assert instr.call is not None
    is_load = bool(instr.type.leaves)
    first, second, third = instr.operands
    pointer, mask, data = (first, second, third) if is_load else (second, third, first)
    alignment = int(instr.call.argument_attributes[not is_load].get("align", 1))
    pointers, values = _elements(t, pointer), _elements(t, data)
    ty, space = values[0].type, pointer.type.scalar.address_space
    require(ty.bits % 8 == 0, "the elements are not whole bytes")
    for index, is_wanted in enumerate(_elements(t, mask)):
        offset = 0 if len(pointers) > 1 else index * ty.bytes
        skipping, rest = t.block, t.function.new_block()
        fork(t, is_wanted, accessing := t.function.new_block(), rest)
        t.enter(accessing)
        address = member_address(t, pointers[index % len(pointers)], offset)
        access = MemOperand(
            is_load, not is_load, as_bits(ty), space, known_alignment(alignment, offset)
        )
        if is_load:
            loaded = t.load(ty, address, access)
            continue_in(t, rest)
            incoming = loaded, accessing, values[index], skipping
            values[index] = t.build(op.G_PHI, ty, *incoming)
        else:
            t.store(values[index], address, access)
            continue_in(t, rest)
    return [t.assemble(whole, values) for whole in leaf_types(instr.type)]


def _active_lanes(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """Whether each of the indices from `first` on is below `end`. None wraps."""
    first, end = map(t.register, instr.operands)
    left = t.build(op.G_USUBSAT, first.type, end, first)
    (ty,), limit = leaf_types(instr.type), (1 << first.type.bits) - 1
    steps = (t.constant(first.type, min(step, limit)) for step in range(ty.lanes))
    return (t.assemble(ty, [t.icmp("ult", step, left) for step in steps]),)


def _leading_zero_elements(t: Translator, instr: Instruction) -> Sequence[VReg]:
    (ty,), elements = leaf_types(instr.type), _elements(t, instr.operands[0])
    found = t.constant(ty, len(elements))
    for index, element in reversed(list(enumerate(elements))):
        is_set = t.icmp("ne", element, t.constant(element.type, 0))
        found = t.build(op.G_SELECT, ty, is_set, t.constant(ty, index), found)
    return (found,)


def _partial_sums(opcode: Opcode, t: Translator, instr: Instruction) -> Sequence[VReg]:
    """Which element of the result takes which addends is ours to choose."""
    (ty,), elements = leaf_types(instr.type), _elements(t, *instr.operands)
    add = partial(t.build, opcode, ty.element, flags=flags_of(instr))
    return (t.assemble(ty, [reduce(add, elements[n :: ty.lanes]) for n in range(ty.lanes)]),)


def _compressed(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """From the last on, each chosen element pushes the others up. The third operand fills in."""
    (ty,) = leaf_types(instr.type)
    values, chosen, filling = (_elements(t, value) for value in instr.operands)
    packed, count = filling, t.constant(s32, 0)
    for value, is_chosen in reversed(list(zip(values, chosen, strict=True))):
        pairs = zip([value, *packed], packed, strict=False)
        packed = [t.build(op.G_SELECT, ty.element, is_chosen, *pair) for pair in pairs]
        count = t.build(op.G_ADD, s32, count, t.build(op.G_ZEXT, s32, is_chosen))
    result = [
        t.build(op.G_SELECT, ty.element, t.icmp("ugt", count, t.constant(s32, index)), *pair)
        for index, pair in enumerate(zip(packed, filling, strict=True))
    ]
    return (t.assemble(ty, result),)


def _matches(t: Translator, instr: Instruction) -> Sequence[VReg]:
    values, wanted, enabled = (_elements(t, value) for value in instr.operands)
    either = partial(t.build, op.G_OR, s1)
    found = [reduce(either, [t.icmp("eq", value, each) for each in wanted]) for value in values]
    result = [t.build(op.G_AND, s1, *pair) for pair in zip(found, enabled, strict=True)]
    return (t.assemble(leaf_types(instr.type)[0], result),)


HANDLERS: dict[str, Handler] = {
    **{f"vector.reduce.{name}": partial(_reduce, opcode) for name, opcode in _REDUCTIONS.items()},
    **{name: partial(_rearranged, pick) for name, pick in _REARRANGEMENTS.items()},
    **{f"masked.{name}": _masked for name in ("load", "store", "gather", "scatter")},
    "get.active.lane.mask": _active_lanes,
    "experimental.cttz.elts": _leading_zero_elements,
    "experimental.vector.compress": _compressed,
    "experimental.vector.match": _matches,
    "vector.partial.reduce.add": partial(_partial_sums, op.G_ADD),
    "vector.partial.reduce.fadd": partial(_partial_sums, op.G_FADD),
}
