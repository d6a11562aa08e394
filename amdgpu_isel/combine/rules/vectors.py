"""Elements that are put into vectors, taken out of them and shuffled."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.analysis.values import constant_of, direct_constant
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    a,
    amount,
    as_unsigned,
    can_build_vector,
    inner,
    j,
    k,
    maker,
    opcode_of,
    x,
    y,
)
from amdgpu_isel.match import G, named
from amdgpu_isel.match.facts import element_count, source
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import ShuffleMask

rules = Combines()
combine = rules.combine

combine(G.EXTRACT_VECTOR_ELT(G.INSERT_VECTOR_ELT(a, x, y), y), x, name="extract_of_insert")
combine(G.INSERT_VECTOR_ELT(x, G.EXTRACT_VECTOR_ELT(x, y), y), x, name="insert_of_extract")


def holder(_: Combiner, instr: Instr, k: int) -> VReg | None:
    """What was inserted at `k`, or else the vector from before the inserts at other places."""
    vector: VReg = instr.uses[0]
    # A longer run repeats itself, and to search it for each of its readers would be quadratic.
    for _step in range(max(2 * vector.type.lanes, 64)):
        insert = vector.definition
        if insert is None or insert.opcode is not op.G_INSERT_VECTOR_ELT:
            return vector
        operands: list[VReg] = insert.uses
        earlier, element, place = operands
        index = constant_of(place)
        if index is None:
            return vector
        if as_unsigned(index, place) == k:
            return element
        vector = earlier
    return None


@combine(G.EXTRACT_VECTOR_ELT(G.INSERT_VECTOR_ELT(a, x, amount(j)), amount(k)), when=holder)
def extract_of_insert(c: Combiner, instr: Instr, holder: VReg) -> VReg:
    """An element is what was inserted there, and is untouched by what was inserted elsewhere."""
    if not holder.type.is_vector:
        return holder
    return c.build(op.G_EXTRACT_VECTOR_ELT, instr.defs[0], holder, instr.uses[1])


_BUILT = [named(inner, build) for build in (G.BUILD_VECTOR, G.BUILD_VECTOR_TRUNC)]
combine(
    [G.EXTRACT_VECTOR_ELT(built, amount(k)) for built in (*_BUILT, *map(G.TRUNC, _BUILT))],
    resize(G.ANYEXT, source(inner, k)),
    requires=k < element_count(inner),
    name="extract_of_build",
)


def inserted_elements(c: Combiner, instr: Instr) -> list[VReg | None] | None:
    """Every element after a run of inserts at constant places; None for an undefined one."""
    value = instr.defs[0]
    if value.has_one_use and next(iter(value.users)).opcode is op.G_INSERT_VECTOR_ELT:
        return None
    elements: list[VReg | None] = [None] * value.type.lanes
    for _ in range(2 * len(elements)):
        if opcode_of(value) is not op.G_INSERT_VECTOR_ELT:
            break
        value, element, place = value.definition.uses
        index = direct_constant(place)
        if index is None or not 0 <= index < len(elements):
            return None
        elements[index] = elements[index] or element
    if opcode_of(value) is op.G_BUILD_VECTOR:
        return [new or old for new, old in zip(elements, value.definition.uses, strict=True)]
    return elements if opcode_of(value) is op.G_IMPLICIT_DEF or all(elements) else None


def _build_vector(c: Combiner, dest: VReg, elements: Sequence[VReg | None]) -> VReg:
    undefined = None if all(elements) else c.undef(dest.type.element)
    return c.build(op.G_BUILD_VECTOR, dest, *(element or undefined for element in elements))


@combine(G.INSERT_VECTOR_ELT, when=[inserted_elements, can_build_vector])
def inserts_to_build(c: Combiner, instr: Instr, inserted_elements: list[VReg | None]) -> None:
    """Inserts that settle every element build the vector at once."""
    _build_vector(c, instr.defs[0], inserted_elements)


def parts_are_built(_: Combiner, instr: Instr) -> bool:
    opcodes = (op.G_BUILD_VECTOR, op.G_IMPLICIT_DEF)
    return all(part.has_one_use and opcode_of(part) in opcodes for part in instr.uses)


@combine(G.CONCAT_VECTORS, when=[parts_are_built, can_build_vector])
def concat_of_builds(c: Combiner, instr: Instr) -> None:
    """Vectors that are built only to be joined are built as one."""
    elements = [
        element for part in instr.uses for element in maker(part).uses or [None] * part.type.lanes
    ]
    _build_vector(c, instr.defs[0], elements)


@combine(G.SHUFFLE_VECTOR(x, y, k), stages=Stage.BEFORE_LEGALIZER)
def shuffle_to_build(c: Combiner, instr: Instr, x: VReg, y: VReg, k: ShuffleMask) -> VReg:
    """Every element is a register of its own, so a shuffle is only a choice among registers."""
    dest, ty = instr.defs[0], x.type.element
    choices = [
        element
        for whole in (x, y)
        for element in (c.unmerge(ty, whole) if x.type.is_vector else [whole])
    ]
    elements = [c.undef(ty) if index < 0 else choices[index] for index in k.picks]
    return c.merge(dest, elements) if dest.type.is_vector else elements[0]


def _split_source(elements: Sequence[VReg]) -> VReg | None:
    """The vector of which these are all the elements, in order."""
    split = elements[0].definition if elements else None
    if split is None or split.opcode is not op.G_UNMERGE_VALUES or split.defs != elements:
        return None
    whole: VReg = split.uses[0]
    return whole if whole.type.element is elements[0].type else None


def _defined_elements(build: Instr) -> list[VReg]:
    elements = build.uses.copy()
    while elements and opcode_of(elements[-1]) is op.G_IMPLICIT_DEF:
        elements.pop()
    return elements


def _can_pad(c: Combiner, part: VReg, count: int) -> bool:
    if count == part.type.lanes:
        return True
    padded = part.type.with_lanes(count)
    return count % part.type.lanes == 0 and c.can_build(op.G_CONCAT_VECTORS, padded, part.type)


def _padded(c: Combiner, part: VReg, count: int) -> VReg:
    spare = count // part.type.lanes - 1
    if not spare:
        return part
    return c.merge(part.type.with_lanes(count), [part, *[c.undef(part.type)] * spare])


def whole(c: Combiner, instr: Instr) -> VReg | None:
    found = _split_source(_defined_elements(instr))
    return found if found and _can_pad(c, found, len(instr.uses)) else None


@combine(G.BUILD_VECTOR, when=whole)
def build_of_unmerge(c: Combiner, instr: Instr, whole: VReg) -> VReg:
    """A vector that is taken apart and put together again is the same vector."""
    return _padded(c, whole, len(instr.uses))


def untruncated(c: Combiner, instr: Instr) -> VReg | None:
    elements, ty = _defined_elements(instr), instr.defs[0].type
    if not all(opcode_of(element) is op.G_TRUNC and element.has_one_use for element in elements):
        return None
    found = _split_source([maker(element).uses[0] for element in elements])
    if found is None or not _can_pad(c, found, ty.lanes):
        return None
    return found if c.can_build(op.G_TRUNC, ty, found.type.with_lanes(ty.lanes)) else None


@combine(G.BUILD_VECTOR, when=untruncated, stages=Stage.BEFORE_LEGALIZER)
def build_of_truncated_lanes(c: Combiner, instr: Instr, untruncated: VReg) -> None:
    """Truncating every element is truncating the vector."""
    c.build(op.G_TRUNC, instr.defs[0], _padded(c, untruncated, len(instr.uses)))
