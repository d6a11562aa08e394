"""Finds instructions that are well formed but mean nothing, such as a product of pointers.

llc reads most of them, and its tests have a few, so they fail a function only when a pass is run.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Final

from amdgpu_isel.errors import UnknownIntrinsicError
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg, register_of
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.opcode import Kind, Opcode
from amdgpu_isel.mir.operands import FLOAT_BITS, Global, Symbol
from amdgpu_isel.mir.registers import SGPR, VCC, PhysReg, SubReg
from amdgpu_isel.mir.signatures import shape_problem, signature_problem
from amdgpu_isel.mir.types import s1


def meaning_problem(instr: Instr) -> str | None:
    """Why an instruction without an `operand_problem` cannot be compiled, whatever the chip."""
    for result in instr.defs:
        if type(result) is VReg:
            bits = result.type.bits
            if result.bank == VCC and bits > 1:
                return "the vcc bank holds only s1"
            # A lane mask is an s1 in any class.
            if result.reg_class and bits > 1 and not 0 <= result.reg_class.bits - bits < 32:
                return f"a {result.type} does not fit the class {result.reg_class.name}"
        elif type(register_of(result)) is PhysReg and _needs_virtual_results(instr.opcode):
            return "a generic instruction's result must be a virtual register"
    opcode = instr.opcode
    if opcode.is_intrinsic:
        try:
            return signature_problem(instr, _intrinsic_form(opcode))
        except UnknownIntrinsicError as error:
            return str(error)
    check = _CHECKS.get(
        opcode, _arithmetic if opcode.kind in (Kind.NUMERIC, Kind.FLOATING) else None
    )
    return check(instr) if check else None


def _needs_virtual_results(opcode: Opcode) -> bool:
    return opcode.is_generic and opcode is not op.G_SI_CALL


@cache
def _intrinsic_form(intrinsic: Opcode) -> Opcode:
    """An opcode with the intrinsic's signature."""
    return Opcode(Kind.INTRINSIC, intrinsic.name, intrinsic_info(intrinsic.name).operands, 0)


def _arithmetic(instr: Instr) -> str | None:
    """Elements go with elements, and pointers are only moved, compared and offset."""
    if any(type(o) is VReg and o.type.element.is_pointer for o in (*instr.defs, *instr.uses)):
        return "expected numbers, not pointers"
    if instr.opcode.kind is Kind.FLOATING:
        bits = instr.defs[0].type.element.bits
        if bits not in FLOAT_BITS.values():
            return f"no floating-point format has {bits} bits"
    return None if instr.opcode is op.G_FPOWI else shape_problem(instr)


def _physical_copy(instr: Instr) -> str | None:
    for physical, virtual in (instr.defs + instr.uses, instr.uses + instr.defs):
        if type(physical) is PhysReg and type(virtual) is VReg and physical.units:
            ty = virtual.type
            is_mask = ty is s1 and physical.bank == SGPR and physical.bits <= 64
            is_half = {ty.bits, physical.bits} == {16, 32}
            if ty.bits not in (0, physical.bits) and not is_mask and not is_half:
                return f"{physical} has {physical.bits} bits, and {virtual} has {ty.bits}"
    return None


def _register_sequence(instr: Instr) -> str | None:
    parts, places = instr.uses[::2], instr.uses[1::2]
    if (
        parts
        and len(parts) == len(places)
        and all(type(register_of(part)) in (VReg, PhysReg) for part in parts)
        and all(type(place) in (SubReg, int) for place in places)
    ):
        return None
    return "expected pairs of a register and a subregister index"


def _vector_element(instr: Instr) -> str | None:
    element = instr.uses[1] if instr.opcode is op.G_INSERT_VECTOR_ELT else instr.defs[0]
    expected = instr.uses[0].type.element
    return None if element.type is expected else f"the element must have the type {expected}"


def _extension_hint(instr: Instr) -> str | None:
    width = instr.uses[1]
    fits = type(width) is int and 0 < width <= instr.defs[0].type.element.bits
    return None if fits else "the width must be at most that of the type"


def _class_mask(instr: Instr) -> str | None:
    is_mask = type(instr.uses[1]) is int and 0 <= instr.uses[1] < 1 << 10
    return None if is_mask else "the mask has a bit for each of ten classes"


def _alignment_hint(instr: Instr) -> str | None:
    alignment = instr.uses[1]
    return None if type(alignment) is int and alignment > 0 else "expected a positive alignment"


def _global_value(instr: Instr) -> str | None:
    is_named = type(instr.uses[0]) in (Global, Symbol)
    return None if is_named and instr.defs[0].type.is_pointer else "expected a pointer to a global"


def _comparison(instr: Instr) -> str | None:
    return "the result cannot be a pointer" if instr.defs[0].type.element.is_pointer else None


def _stack_pointer(instr: Instr) -> str | None:
    return _scalar_register(instr.uses[0], 32)


def _call(instr: Instr) -> str | None:
    callee = instr.uses[0]
    if type(callee) is VReg and callee.type.bits not in (0, 64):
        return "the callee's address must have 64 bits"
    return _scalar_register(instr.defs[0], 64)


def _bulk_memory(instr: Instr) -> str | None:
    addresses = instr.uses[: 1 if instr.opcode is op.G_MEMSET else 2]
    fits = all(reg.type.is_pointer for reg in addresses) and instr.uses[2].type.is_scalar
    return None if fits else "the addresses must be pointers, and the length a scalar"


def _scalar_register(operand: Operand, bits: int) -> str | None:
    reg = register_of(operand)
    if type(reg) is PhysReg and reg.units and (reg.bank, reg.bits) != (SGPR, bits):
        return f"expected a scalar register of {bits} bits, not {reg}"
    return None


def _phi(instr: Instr) -> str | None:
    edges = set(zip(instr.uses[1::2], map(register_of, instr.uses[::2]), strict=True))
    return None if len(edges) == len(dict(edges)) else "two values come from one block"


def _partial_access(instr: Instr) -> str | None:
    ty = (instr.defs or instr.uses)[0].type
    is_partial = ty.element.is_pointer and instr.memory[0].bits < ty.bits
    return "a pointer must be accessed whole" if is_partial else None


_CHECKS: Final[dict[Opcode, Callable[[Instr], str | None]]] = {
    op.COPY: _physical_copy,
    op.G_PHI: _phi,
    op.G_SI_CALL: _call,
    **dict.fromkeys((op.G_MEMCPY, op.G_MEMCPY_INLINE, op.G_MEMMOVE, op.G_MEMSET), _bulk_memory),
    op.G_AMDGPU_WAVE_ADDRESS: _stack_pointer,
    op.G_ICMP: _comparison,
    op.G_IS_FPCLASS: _class_mask,
    op.G_GLOBAL_VALUE: _global_value,
    op.G_ASSERT_SEXT: _extension_hint,
    op.G_ASSERT_ZEXT: _extension_hint,
    op.G_ASSERT_ALIGN: _alignment_hint,
    op.REG_SEQUENCE: _register_sequence,
    op.G_INSERT_VECTOR_ELT: _vector_element,
    op.G_EXTRACT_VECTOR_ELT: _vector_element,
    **dict.fromkeys((*op.PLAIN_LOADS, op.G_STORE), _partial_access),
}
