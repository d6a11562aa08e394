"""The operands and types that each generic opcode takes. The reader refuses any others."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.opcode import LOADS, READ_MODIFY_WRITE, STORES, ByOpcode, Kind, Opcode
from amdgpu_isel.mir.operands import (
    FLOAT_PREDICATES,
    INT_PREDICATES,
    FloatConst,
    FrameIndex,
    IntConst,
    Predicate,
    ShuffleMask,
    Symbol,
)
from amdgpu_isel.mir.registers import PhysReg, SubReg
from amdgpu_isel.mir.types import Type

_KINDS: Final[dict[str, tuple[str, type | tuple[type, ...]]]] = {
    "r": ("a register", (VReg, PhysReg, RegRef)),
    "i": ("an immediate", (int, SubReg)),
    "int": ("an integer constant", IntConst),
    "float": ("a floating-point constant", FloatConst),
    "intpred": ("an integer predicate", Predicate),
    "floatpred": ("a floating-point predicate", Predicate),
    "frame": ("a stack object", FrameIndex),
    "global": ("a global", Symbol),
    "mask": ("a shuffle mask", ShuffleMask),
    "block": ("a block", Block),
    "any": ("an operand", object),
}
_PREDICATES: Final = {"intpred": INT_PREDICATES, "floatpred": FLOAT_PREDICATES}


def operand_problem(instr: Instr) -> str | None:
    """What is wrong with the number, kinds or types of a generic instruction's operands."""
    opcode = instr.opcode
    check = _TYPE_RULES.get(opcode)
    if check is None and opcode.traits & READ_MODIFY_WRITE and opcode.kind is Kind.GENERIC:
        check = _memory_access
    return signature_problem(instr, opcode) or (check(instr) if check else None)


class _Slot:
    """What an opcode's signature asks of one operand."""

    def __init__(self, kind: str, form: Opcode) -> None:
        self.kind = kind
        self.description, self.classes = _KINDS.get(kind, ("", ()))
        # Operands with equal digits have the type of the first of them.
        self.follows_result = any(each[0] == kind for each in form.def_kinds)
        kinds = form.def_kinds if self.follows_result else form.use_kinds
        self.leader = [each[0] for each in kinds].index(kind) if kind.isdigit() else -1

    def problem(self, instr: Instr, operand: Operand) -> str | None:
        kind = self.kind
        if kind == "r" and type(operand) is VReg:
            return None
        if self.description:
            is_fit = isinstance(operand, self.classes) and (
                type(operand) is not Predicate or operand.name in _PREDICATES.get(kind, ())
            )
            return None if is_fit else f"be {self.description}"
        if type(operand) is not VReg or not operand.type.bits:
            return "be a virtual register with a type"
        ty = operand.type
        if self.leader >= 0:
            wanted = _type((instr.defs if self.follows_result else instr.uses)[self.leader])
            return None if wanted is ty else f"have the type {wanted}"
        if kind[0] == "b":
            return None if ty.bits == int(kind[1:]) else f"have {kind[1:]} bits"
        return None if kind in ("v", ty.text) else f"have the type {kind}"


class _Slots:
    """The results of a signature, or its sources."""

    def __init__(self, role: str, kinds: list[str], form: Opcode) -> None:
        self.role = role
        self.are_free = kinds == ["..."]
        self.repeats = bool(kinds) and kinds[-1].endswith("...")
        self.slots = [_Slot(kind, form) for kind in ([kinds[-1][0]] if self.repeats else kinds)]

    def problem(self, instr: Instr, operands: list[Operand]) -> str | None:
        if self.are_free:
            return None
        if len(operands) != len(self.slots) and not (self.repeats and operands):
            return f"expected {len(self.slots)} {self.role} operands, not {len(operands)}"
        for place, operand in enumerate(operands):
            demand = self.slots[0 if self.repeats else place].problem(instr, operand)
            if demand is not None and not _is_spare_carry(instr, operand):
                return f"{self.role} {place + 1} must {demand}"
        return None


def _slots_of(form: Opcode) -> tuple[_Slots, _Slots]:
    is_free = form.use_kinds == ["..."] and not form.def_kinds
    results = _Slots("result", ["..."] if is_free else form.def_kinds, form)
    return results, _Slots("source", form.use_kinds, form)


_SLOTS: Final = ByOpcode(_slots_of)


def signature_problem(instr: Instr, form: Opcode) -> str | None:
    results, sources = _SLOTS.of(form)
    return results.problem(instr, instr.defs) or sources.problem(instr, instr.uses)


def _is_spare_carry(instr: Instr, operand: Operand) -> bool:
    """Bank assignment gives a multiply-add whose carry nothing reads a class there, and no type."""
    return (
        instr.opcode in (op.G_AMDGPU_MAD_U64_U32, op.G_AMDGPU_MAD_I64_I32)
        and instr.defs[1:] == [operand]
        and type(operand) is VReg
        and operand.reg_class is not None
        and not operand.users
    )


def _cast(expected: str, holds: Callable[[Type, Type], bool]) -> Callable[[Instr], str | None]:
    def check(instr: Instr) -> str | None:
        return None if holds(_type(instr.defs[0]), _type(instr.uses[0])) else f"expected {expected}"

    return check


def _widens(to: Type, source: Type) -> bool:
    integers = to.element.is_scalar and source.element.is_scalar
    return integers and to.lanes == source.lanes and to.bits > source.bits


def _from_pointer(to: Type, source: Type) -> bool:
    return to.lanes == source.lanes and source.element.is_pointer and to.element.is_scalar


def _constant(instr: Instr) -> str | None:
    ty = _type(instr.defs[0])
    fits = not ty.is_vector and ty.bits == instr.uses[0].bits
    return None if fits else "the constant must have the size of its scalar result"


def _memory_access(instr: Instr) -> str | None:
    is_store = instr.opcode is op.G_STORE
    value, address = instr.uses if is_store else (instr.defs[0], instr.uses[0])
    if not address.type.is_pointer:
        return "the address must be a pointer"
    if len(instr.memory) != 1 or not instr.memory[0].bits:
        return "expected one memory operand, with a size"
    (access,) = instr.memory
    traits = instr.opcode.traits
    if (traits == LOADS and not access.loads) or (traits == STORES and not access.stores):
        return "the memory operand accesses memory the other way"
    if instr.opcode in (op.G_SEXTLOAD, op.G_ZEXTLOAD) and access.bits >= value.type.bits:
        return "an extending load must read less than its result holds"
    overruns = access.size > value.type.bytes and traits in (LOADS, STORES)
    return "the access is larger than the value" if overruns else None


def _parts(instr: Instr) -> str | None:
    is_unmerge = instr.opcode is op.G_UNMERGE_VALUES
    parts = instr.defs if is_unmerge else instr.uses
    whole, part = _type((instr.uses if is_unmerge else instr.defs)[0]), _type(parts[0])
    if instr.opcode is op.G_MERGE_VALUES:
        shaped = not whole.is_vector and not part.is_vector
    elif instr.opcode is op.G_BUILD_VECTOR:
        shaped = whole.is_vector and part is whole.element
    elif instr.opcode is op.G_BUILD_VECTOR_TRUNC:
        shaped = part.is_scalar and part.bits > whole.element.bits
    else:
        shaped = is_unmerge or (part.is_vector and part.element is whole.element)
    size = whole.element.bits if instr.opcode is op.G_BUILD_VECTOR_TRUNC else part.bits
    if len(parts) < 2 or not shaped or size * len(parts) != whole.bits:
        return f"{len(parts)} parts of type {part} do not make a {whole} this way"
    return None


def _bit_range(instr: Instr) -> str | None:
    is_insert = instr.opcode is op.G_INSERT
    part = instr.uses[1] if is_insert else instr.defs[0]
    room = instr.uses[0].type.bits - part.type.bits
    fits = room > 0 and type(instr.uses[-1]) is int and 0 <= instr.uses[-1] <= room
    return None if fits else "the part must be smaller than the whole, and lie within it"


def _sign_extension_width(instr: Instr) -> str | None:
    width = instr.uses[1]
    fits = type(width) is int and 0 < width < instr.defs[0].type.element.bits
    return None if fits else "the width must be less than that of the type"


def shape_problem(instr: Instr) -> str | None:
    lengths = {o.type.lanes for o in instr.defs + instr.uses if type(o) is VReg}
    return None if len(lengths) == 1 else "all operands must have the same number of elements"


def _select(instr: Instr) -> str | None:
    return shape_problem(instr) if instr.uses[0].type.is_vector else None


def _pointer_arithmetic(instr: Instr) -> str | None:
    base, amount = (operand.type.element for operand in instr.uses)
    fits = base.is_pointer and amount.is_scalar
    return shape_problem(instr) if fits else "expected a pointer and an integer"


def _vector_element(instr: Instr) -> str | None:
    is_insert = instr.opcode is op.G_INSERT_VECTOR_ELT
    whole, element = instr.uses[0].type, (instr.uses[1] if is_insert else instr.defs[0]).type
    fits = whole.is_vector and not element.is_vector and instr.uses[-1].type.is_scalar
    return None if fits else "expected a vector, an element and a scalar index"


def _shuffle(instr: Instr) -> str | None:
    result, source, picks = instr.defs[0].type, instr.uses[0].type, instr.uses[2].picks
    fits = result.element is source.element and len(picks) == result.lanes
    return None if fits and max(picks) < 2 * source.lanes else "the mask does not fit the types"


def _phi(instr: Instr) -> str | None:
    values, blocks = instr.uses[::2], instr.uses[1::2]
    if len(values) != len(blocks) or not all(
        type(register_of(value)) is VReg and type(block) is Block
        for value, block in zip(values, blocks, strict=True)
    ):
        return "expected pairs of a virtual register and a block"
    if instr.opcode is op.G_PHI and any(_type(v) is not instr.defs[0].type for v in values):
        return "every incoming value must have the result's type"
    if stray := [block for block in blocks if instr.block not in block.successors]:
        return f"{stray[0]} is not a predecessor"
    return None


def _copy(instr: Instr) -> str | None:
    to, source = _type(instr.defs[0]), _type(instr.uses[0])
    return None if UNTYPED in (to, source) or to is source else "a copy cannot change the type"


def _type(operand: Operand) -> Type:
    return operand.type if type(operand) is VReg else UNTYPED


_TYPE_RULES: Final[dict[Opcode, Callable[[Instr], str | None]]] = {
    opcode: check
    for opcodes, check in (
        ((op.G_ANYEXT, op.G_SEXT, op.G_ZEXT, op.G_FPEXT), _cast("a wider result", _widens)),
        ((op.G_TRUNC, op.G_FPTRUNC), _cast("a narrower result", lambda to, of: _widens(of, to))),
        ((op.G_PTRTOINT,), _cast("an integer from a pointer", _from_pointer)),
        (
            (op.G_INTTOPTR,),
            _cast("a pointer from an integer", lambda to, of: _from_pointer(of, to)),
        ),
        ((op.G_BITCAST,), _cast("types of one size", lambda to, of: to.bits == of.bits)),
        (
            (op.G_ADDRSPACE_CAST,),
            _cast("two pointers", lambda to, of: to.element.is_pointer and of.element.is_pointer),
        ),
        ((op.G_CONSTANT, op.G_FCONSTANT), _constant),
        ((*op.PLAIN_LOADS, op.G_STORE), _memory_access),
        ((op.G_AMDGPU_ATOMIC_CMPXCHG,), _memory_access),
        ((op.G_MERGE_VALUES, op.G_UNMERGE_VALUES, op.G_CONCAT_VECTORS), _parts),
        ((op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC), _parts),
        ((op.G_INSERT, op.G_EXTRACT), _bit_range),
        ((op.G_SEXT_INREG,), _sign_extension_width),
        (
            (op.G_ICMP, op.G_FCMP, op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_ROTL, op.G_ROTR),
            shape_problem,
        ),
        ((op.G_FPTOSI, op.G_FPTOUI, op.G_SITOFP, op.G_UITOFP, op.G_IS_FPCLASS), shape_problem),
        ((op.G_SELECT,), _select),
        ((op.G_PTR_ADD, op.G_PTRMASK), _pointer_arithmetic),
        ((op.G_INSERT_VECTOR_ELT, op.G_EXTRACT_VECTOR_ELT), _vector_element),
        ((op.G_SHUFFLE_VECTOR,), _shuffle),
        ((op.G_PHI, op.PHI), _phi),
        ((op.COPY,), _copy),
    )
    for opcode in opcodes
}
