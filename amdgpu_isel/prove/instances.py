"""The types, banks, predicates and flags with which a sketch can be real code."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

from amdgpu_isel.mir import flags, types
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.meaning import meaning_problem
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import Kind, Opcode
from amdgpu_isel.mir.operands import FLOAT_KINDS, FrameIndex
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, Bank
from amdgpu_isel.mir.signatures import operand_problem
from amdgpu_isel.mir.types import Type, s1, s32
from amdgpu_isel.prove.accesses import POINTERS, VALUES, plain_accesses, variants
from amdgpu_isel.prove.signatures import CHOICES
from amdgpu_isel.prove.sketches import Open, Sketch, Slot, Step

# What a register may be where nothing says which.
COMBINE_TYPES = tuple(
    map(types.parse_type, ("s1", "s8", "s13", "s16", "s32", "s64", "<2 x s16>", "p1", "p3"))
)
# For a combine that matches at none of those.
RARE_TYPES = tuple(
    types.parse_type(text)
    for text in (
        *("s1", "s2", "s16", "s24", "s32", "s128"),
        *("<2 x s1>", "<2 x s16>", "<4 x s16>", "<2 x s32>", "<2 x s64>"),
    )
)
SELECTION_TYPES = tuple(
    types.parse_type(text)
    for text in (
        *("s1", "s16", "s32", "s64", "<2 x s16>", "<4 x s16>", "<2 x s32>", "p1", "p3"),
        *("<3 x s32>", "<4 x s32>"),
    )
)

_SHIFTS = (op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_ROTL, op.G_ROTR, op.G_USHLSAT, op.G_SSHLSAT)
_CARRIES: tuple[Opcode, ...] = (
    op.G_UADDO,
    op.G_SADDO,
    op.G_USUBO,
    op.G_SSUBO,
    op.G_UMULO,
    op.G_SMULO,
)
_CARRIES += (op.G_UADDE, op.G_SADDE, op.G_USUBE, op.G_SSUBE)
# The types of a signature that do not vary by themselves, each as its opcode and digit.
_COUNTS = {(opcode, "1") for opcode in (*_SHIFTS, op.G_FSHL, op.G_FSHR, op.G_UBFX, op.G_SBFX)}
_COUNTS |= {(op.G_EXTRACT_VECTOR_ELT, "2"), (op.G_INSERT_VECTOR_ELT, "2"), (op.G_PTR_ADD, "1")}
_BOOLEANS = {(opcode, "1") for opcode in (*_CARRIES, op.G_SELECT)}
_BOOLEANS |= {(op.G_AMDGPU_MAD_U64_U32, "1"), (op.G_AMDGPU_MAD_I64_I32, "1")}
_BOOLEANS |= {(op.G_ICMP, "0"), (op.G_FCMP, "0"), (op.G_IS_FPCLASS, "0")}
_WIDE_TYPES = tuple(types.vector(n, types.s32) for n in (1, 2, 4, 6, 8, 12, 16))  # of matrices

_STACK_OBJECT = FrameIndex(0, False, 64, 4)

_WRAPS = (flags.NUW, flags.NSW)
_INTEGER_FLAGS = {
    **dict.fromkeys((op.G_ADD, op.G_SUB, op.G_MUL, op.G_SHL, op.G_TRUNC), _WRAPS),
    **dict.fromkeys((op.G_LSHR, op.G_ASHR, op.G_UDIV, op.G_SDIV), (flags.EXACT,)),
    **dict.fromkeys((op.G_ZEXT, op.G_UITOFP), (flags.NNEG,)),
    op.G_OR: (flags.DISJOINT,),
    op.G_ICMP: (flags.SAMESIGN,),
    op.G_PTR_ADD: (flags.NUW, flags.NUSW, flags.NUSW | flags.INBOUNDS),
}
_TAKE_FLOATS = (op.G_FCMP, op.G_SELECT, op.G_AMDGPU_FMED3, op.G_AMDGPU_CLAMP)
_FLOAT_FLAGS = (flags.NNAN, flags.NINF, flags.NSZ, flags.CONTRACT, flags.AFN | flags.ARCP)


class Instance(NamedTuple):
    """`booleans` are the registers that hold only 0 or 1.

    `is_free` are those whose type no bracket gives.
    """

    sketch: Sketch
    types: dict[Slot, Type]
    banks: dict[Slot, Bank | None]
    choices: dict[str, Any]
    accesses: dict[Step, MemOperand]
    booleans: set[Slot]
    is_free: set[Slot]


def instances(
    sketch: Sketch, universe: Sequence[Type], units: Sequence[Any], words: Collection[str]
) -> Iterator[Instance]:
    """`units` are banks, or None for code without them: where the root may run.

    `words` are those of the rule, which say what it can tell apart.
    """
    groups = _groups(sketch)
    booleans = {slot for group in groups if _is_boolean(group) for slot in group}
    is_free = {slot for group in groups if not _named_types(group) for slot in group}
    opens = {use for step in sketch.steps for use in step.uses if isinstance(use, Open)}
    choices = [[(name, each) for each in CHOICES[k]] for k, name in sorted(opens) if k in CHOICES]
    for unit in units:
        for chosen in _typings(sketch, groups, universe, unit):
            accesses = [
                [
                    (step, each)
                    for plain in _accesses(step, chosen)
                    for each in variants(plain, words)
                ]
                for step in sketch.steps
                if _reaches_memory(step)
            ]
            for banks in _bankings(sketch, chosen, booleans, unit):
                for pairs, memory in product(product(*choices), product(*accesses)):
                    yield Instance(
                        sketch, chosen, banks, dict(pairs), dict(memory), booleans, is_free
                    )


def _serving(step: Step, kind: str) -> Slot | None:
    return next((use for use in step.uses if (step, kind) in getattr(use, "kinds", ())), None)


def _reaches_memory(step: Step) -> bool:
    return bool(_serving(step, "ptr") or _serving(step, "rsrc"))


def _accesses(step: Step, chosen: dict[Slot, Type]) -> tuple[MemOperand, ...]:
    pointer = _serving(step, "ptr")
    value = chosen[(step.defs or step.uses)[0]]
    return plain_accesses(step.opcode, value, chosen[pointer] if pointer else None)


def _is_boolean(group: list[Slot]) -> bool:
    return _plays(group, _BOOLEANS) or any(k == "b1" for slot in group for _, k in slot.kinds)


def _groups(sketch: Sketch) -> list[list[Slot]]:
    """The registers that must have one type. Counts and booleans, which follow others, are last."""
    group_of = {slot: [slot] for slot in sketch.slots}
    first: dict[tuple[Step, str], Slot] = {}
    for slot in sketch.slots:
        for kind in slot.kinds:
            if kind[1].isdigit() or kind[0].opcode is op.COPY:
                ours, theirs = group_of[slot], group_of[first.setdefault(kind, slot)]
                if ours is not theirs:
                    theirs += ours
                    group_of.update(dict.fromkeys(ours, theirs))
    groups = list({id(group): group for group in group_of.values()}.values())
    return sorted(groups, key=lambda group: _follows(group))


def _plays(group: list[Slot], roles: Any) -> bool:
    return any((step.opcode, kind) in roles for slot in group for step, kind in slot.kinds)


def _follows(group: list[Slot]) -> bool:
    return _plays(group, _COUNTS) or _plays(group, _BOOLEANS)


def _named_types(group: list[Slot]) -> list[Type]:
    named = [
        choice
        for slot in group
        for constraint in slot.constraints
        for choice in constraint.choices
        if isinstance(choice, Type)
    ]
    if any(constraint.choices == (VCC,) for slot in group for constraint in slot.constraints):
        named.append(s1)
    kinds = [each for slot in group for _, kind in slot.kinds for each in kind.split("|")]
    for kind in kinds:
        if kind == "rsrc":
            named.append(types.vector(4, s32))
        elif kind == "halves":
            named.append(types.v2s16)
        elif kind[0] in "sbp" and kind[1:].isdigit() and not (kind[0] == "b" and named):
            bits = int(kind[1:])
            plain = types.vector(bits // 32, s32) if bits > 64 else None
            named.append(plain or types.parse_type(kind.replace("b", "s")))
    return list(dict.fromkeys(named))


def _candidates(
    group: list[Slot], universe: Sequence[Type], chosen: dict[Slot, Type], unit: Any, narrow: bool
) -> list[Type]:
    found, served = _named_types(group), [each for slot in group for each in slot.kinds]
    kinds = [kind for _, kind in served]
    if universe is SELECTION_TYPES and any(_reaches_memory(step) for step, _ in served):
        universe = VALUES
    elif any(_is_matrix_product(step) for step, _ in served):
        universe = _WIDE_TYPES
    if "ptr" in kinds:
        found = found or list(POINTERS)
    elif "pair" in kinds:
        element = chosen[served[0][0].defs[0]]
        found = [] if element.is_vector else [types.vector(2, element)]
    elif not found and _follows(group):
        step = next(
            s for slot in group for s, k in slot.kinds if (s.opcode, k) in _COUNTS | _BOOLEANS
        )
        peer = next(
            (chosen[s] for s in (*step.defs, *step.uses) if isinstance(s, Slot) and s in chosen),
            s32,
        )
        if _plays(group, _BOOLEANS):
            found = [s32] if unit == SGPR else [peer.with_element(s1), s1]
        else:
            found = [
                peer.with_element(s32)
                if narrow and step.opcode is not op.G_PTR_ADD
                else peer.with_element(types.scalar(peer.element.bits)),
                s32,
            ]
            found = found[:1] if step.opcode in _SHIFTS or not peer.is_vector else found
    elif not found or any(
        type(c) is not Type and type(c) is not str
        for s in group
        for k in s.constraints
        for c in k.choices
    ):
        found = [*found, *universe]
    constraints = [constraint for slot in group for constraint in slot.constraints]
    return [ty for ty in dict.fromkeys(found) if all(c.admits_type(ty) for c in constraints)]


def _is_matrix_product(step: Step) -> bool:
    return step.opcode.is_intrinsic and any(word in step.opcode.name for word in ("mma", "mfma"))


def _typings(
    sketch: Sketch, groups: list[list[Slot]], universe: Sequence[Type], unit: Any
) -> list[dict[Slot, Type]]:
    found: dict[tuple[Type, ...], dict[Slot, Type]] = {}

    def extend(chosen: dict[Slot, Type], position: int, narrow: bool) -> None:
        if position == len(groups):
            found.setdefault(tuple(chosen[slot] for slot in sketch.slots), chosen)
            return
        for ty in _candidates(groups[position], universe, chosen, unit, narrow):
            more = chosen | dict.fromkeys(groups[position], ty)
            if all(_is_well_typed(step, more) for step in sketch.steps):
                extend(more, position + 1, narrow)

    for narrow in (True, False):  # counts have 32 bits, or are as wide as the values
        extend({}, 0, narrow)
    return list(found.values())


def _is_well_typed(step: Step, chosen: dict[Slot, Type]) -> bool:
    if any(isinstance(slot, Slot) and slot not in chosen for slot in (*step.defs, *step.uses)):
        return True
    result = chosen[step.defs[0]] if step.defs else s32
    if step.opcode is op.G_FCONSTANT:
        return result.element.is_scalar and result.element.bits in FLOAT_KINDS
    if step.opcode is op.G_CONSTANT:
        return True
    uses = tuple(chosen[use] if isinstance(use, Slot) else _sample(use) for use in step.uses)
    defs = tuple(chosen[slot] for slot in step.defs)
    if _reaches_memory(step):
        return any(_fits(step.opcode, defs, uses, each) for each in _accesses(step, chosen))
    return _fits(step.opcode, defs, uses)


def _sample(operand: Any) -> Any:
    if not isinstance(operand, Open):
        return operand
    return _STACK_OBJECT if operand.kind == "frame" else CHOICES.get(operand.kind, (1,))[0]


@cache
def _fits(
    opcode: Opcode, defs: tuple[Type, ...], uses: tuple[Any, ...], *memory: MemOperand
) -> bool:
    results, sources = (
        [VReg("%0", each, None, None) if isinstance(each, Type) else each for each in side]
        for side in (defs, uses)
    )
    instr = Instr(opcode, results, sources, 0, memory)
    return not operand_problem(instr) and not meaning_problem(instr)


def _bankings(
    sketch: Sketch, chosen: dict[Slot, Type], booleans: set[Slot], unit: Any
) -> Iterator[dict[Slot, Bank | None]]:
    """A vector access may have a scalar pointer. Only global memory has scalar loads."""
    if (banks := _banks(sketch, chosen, booleans, unit)) is None:
        return
    root = sketch.steps[-1]
    pointer = _serving(root, "ptr")
    if pointer and unit == SGPR and root.defs and chosen[pointer] not in (types.p1, types.p4):
        return
    yield banks
    is_open = pointer and not pointer.maker and banks[pointer] == VGPR
    if pointer and is_open and all(c.admits(chosen[pointer], SGPR) for c in pointer.constraints):
        yield banks | {pointer: SGPR}


def _banks(
    sketch: Sketch, chosen: dict[Slot, Type], booleans: set[Slot], unit: Any
) -> dict[Slot, Bank | None] | None:
    """Each register is with its unit, unless brackets say otherwise. None if the root is not."""
    if unit is None:
        return dict.fromkeys(sketch.slots)
    root = sketch.steps[-1]
    first = next((slot for slot in (*root.defs, *root.uses) if isinstance(slot, Slot)), None)
    root_is_mask = first is not None and chosen[first] is s1 and root.opcode is not op.G_TRUNC
    root_is_mask |= root.opcode in (op.G_SITOFP, op.G_UITOFP)
    banks: dict[Slot, Bank | None] = {}
    for slot in sketch.slots:
        is_mask = chosen[slot] is s1 and unit == VGPR and (slot in booleans or root_is_mask)
        wishes = [VCC, VGPR, SGPR] if is_mask else [unit, SGPR, VGPR, "agpr", VCC]
        if slot is first:
            wishes = wishes[:2] if is_mask else [unit, *["agpr"] * (unit == VGPR)]
        if slot.bank:
            wishes = [slot.bank]
        admitted = (b for b in wishes if all(c.admits(chosen[slot], b) for c in slot.constraints))
        bank = banks[slot] = next(admitted, None)
        if bank is None or (bank == VCC and chosen[slot] is not s1):
            return None
    return banks


def flaggings(sketch: Sketch) -> Iterator[dict[Step, int]]:
    """Each flag on one instruction, on all, and on all but that flag; and every flag."""
    options = {
        step: _FLOAT_FLAGS if _is_float(step) else _INTEGER_FLAGS.get(step.opcode, ())
        for step in sketch.steps
    }
    everything = {step: reduce(or_, each) for step, each in options.items() if each}
    found = [{step: flag} for step, each in options.items() for flag in each]
    for flag in dict.fromkeys(flag for each in options.values() for flag in each):
        found.append({step: flag for step, each in options.items() if flag in each})
        found.append({step: rest & ~flag for step, rest in everything.items()})
    found.append(everything)
    yield from {tuple(each.items()): each for each in found if any(each.values())}.values()


def mode_flaggings(sketch: Sketch) -> Iterator[dict[Step, int]]:
    """The flags that address modes ask for, on any of the adds."""
    adds = [step for step in sketch.steps if step.opcode in (op.G_PTR_ADD, op.G_ADD)]
    for chosen in product((0, flags.NUW), repeat=len(adds)):
        if any(chosen):
            yield dict(zip(adds, chosen, strict=True))
    if adds and adds[-1].opcode is op.G_PTR_ADD:
        yield {adds[-1]: flags.NUSW | flags.INBOUNDS}


def _is_float(step: Step) -> bool:
    return step.opcode.kind in (Kind.FLOATING, Kind.INTRINSIC) or step.opcode in _TAKE_FLOATS
