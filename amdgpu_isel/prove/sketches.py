"""The code that a pattern matches, as instructions whose types and constants are still open."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from amdgpu_isel.match.patterns import (
    Bind,
    Constraint,
    Exactly,
    Extract,
    Named,
    Op,
    Pattern,
    as_pattern,
)
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.opcode import OPCODES, Opcode, intrinsic
from amdgpu_isel.mir.registers import SGPR, Bank
from amdgpu_isel.prove.shapes import FOR_PRODUCTS, PAIRS_ONLY, SHAPES, TRANSPARENT
from amdgpu_isel.prove.signatures import CHOICES, kinds_of
from amdgpu_isel.semantics import UnsupportedError

_PARTS = 2  # of an instruction that takes or gives any number
IMMEDIATE_KINDS = ("i", "int", "float", "frame", *CHOICES)
_REGISTER_KINDS = ("r", "v", "ptr", "rsrc", "pair", "halves")


class Slot:
    """A register. `kinds` are what the signatures of its instructions say of it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.constraints: list[Constraint] = []
        self.kinds: list[tuple[Step, str]] = []
        self.maker: Step | None = None
        self.bank: Bank | None = None  # that an instruction calls for

    def serve(self, step: Step, kind: str) -> None:
        kind, _, bank = kind.partition(":")
        self.kinds.append((step, kind))
        self.bank = SGPR if kind == "rsrc" else bank or self.bank


class Open(NamedTuple):
    """An operand that is no register, and may have any value."""

    kind: str
    name: str


class Step:
    """An instruction. Its `uses` are slots, open operands and literal ones."""

    def __init__(self, opcode: Opcode, flags: Any = 0) -> None:
        self.opcode = opcode
        self.flags = flags
        self.defs: list[Slot] = []
        self.uses: list[Any] = []


class Sketch:
    """The last of `steps` is the root. Each extractor sees its shape of the number `turn`.

    `blind` names the extractors of which no shapes are known, and so were given plain registers.
    """

    def __init__(self, form: Op, turn: int) -> None:
        self.form = form
        self.turn = turn
        self.turns = 1
        self.steps: list[Step] = []
        self.slots: list[Slot] = []
        self.blind: list[str] = []
        self._named: dict[str, Slot] = {}
        self._numbers = count()
        self._is_word = False  # the operand at hand
        self._instruction(form, None, "")

    def _slot(self, name: str = "") -> Slot:
        if name in self._named:
            return self._named[name]
        self.slots.append(slot := Slot(name or f"t{next(self._numbers)}"))
        self._named[slot.name] = slot
        return slot

    def _instruction(self, pattern: Op, result: Slot | None, scope: str) -> None:
        step = Step(_opcode(pattern.name), pattern.flags)
        def_kinds, use_kinds = _signature(step.opcode, pattern)
        for position, kind in enumerate(def_kinds):
            step.defs.append(slot := result if result and not position else self._slot())
            slot.serve(step, kind)
            slot.maker = step
        patterns: list[Pattern | None] = [*pattern.children] or [None] * len(use_kinds)
        for kind, child in zip(use_kinds, patterns, strict=True):
            if kind in IMMEDIATE_KINDS:
                step.uses.append(self._immediate(kind, child))
            elif (plain := kind.partition(":")[0]) in _REGISTER_KINDS or plain[-1].isdigit():
                self._is_word = plain == "s32"
                step.uses.append(slot := self._register(child, scope))
                slot.serve(step, kind)
            else:
                raise UnsupportedError(f"an operand of {pattern.name} is no value")
        constrained = next(iter(step.defs or step.uses), None)
        if pattern.constraint and isinstance(constrained, Slot):
            constrained.constraints.append(pattern.constraint)
        self.steps.append(step)

    def _immediate(self, kind: str, pattern: Pattern | None) -> Any:
        if isinstance(pattern, Exactly):
            return pattern.value
        names = sorted(pattern.names) if pattern else []
        return Open(kind, names[0] if names else f"i{next(self._numbers)}")

    def _register(self, pattern: Pattern | None, scope: str, name: str = "") -> Slot:
        if isinstance(pattern, Named):
            return self._register(pattern.inner, scope, name or scope + pattern.name)
        if isinstance(pattern, Extract):
            return self._extracted(pattern, scope, name)
        if isinstance(pattern, Bind):
            slot = self._slot(scope + pattern.name)
            slot.constraints += [pattern.constraint] if pattern.constraint else []
            return slot
        slot = self._slot(name)
        if isinstance(pattern, Op):
            self._instruction(pattern, slot, scope)
        elif isinstance(pattern, Exactly):
            self._constant(slot, isinstance(pattern.value, float), pattern.value)
        return slot

    def _constant(self, slot: Slot, is_float: bool, value: Any) -> None:
        slot.maker = step = Step(op.G_FCONSTANT if is_float else op.G_CONSTANT)
        step.defs, step.uses = [slot], [value]
        self.steps.insert(0, step)

    def _extracted(self, pattern: Extract, scope: str, name: str) -> Slot:
        extractor, inner = pattern.extractor.name, pattern.inner
        if extractor in TRANSPARENT:
            return self._register(inner, scope, name)
        if extractor in ("const", "float_const"):
            slot, is_float = self._slot(name), extractor != "const"
            label = f"{min(inner.names, default='k')}'{len(self.slots)}"
            self._constant(slot, is_float, Open("float" if is_float else "int", label))
            return slot
        if extractor not in SHAPES or not isinstance(inner, Bind):
            self.blind.append(extractor)
            return self._register(inner, scope, name) if isinstance(inner, Op) else self._slot(name)
        if scope + inner.name in self._named:  # a repeated variable must be the same operand
            return self._named[scope + inner.name]
        shapes, place = SHAPES[extractor], sorted({*self.form.names, inner.name}).index(inner.name)
        shapes += FOR_PRODUCTS.get(extractor, ()) if self.form.name == op.G_FMUL.name else ()
        shapes = tuple(s for s in shapes if not (self._is_word and any(s is p for p in PAIRS_ONLY)))
        self.turns = max(self.turns, len(shapes))
        shape = as_pattern(shapes[(self.turn + place) % len(shapes)])
        slot = self._register(shape, f"{scope}{inner.name}.", name)
        self._named[scope + inner.name] = slot
        slot.constraints += [inner.constraint] if inner.constraint else []
        return slot


def sketches(pattern: Op) -> Iterator[Sketch]:
    """Every commuted form. In the first, each extractor sees each of its shapes at least once."""
    written, *commuted = pattern.variants()
    yield (first := Sketch(written, 0))
    yield from (Sketch(written, turn) for turn in range(1, first.turns))
    yield from (Sketch(form, 0) for form in commuted)


def _opcode(name: str) -> Opcode:
    return OPCODES.get(name) or intrinsic(name)


def _signature(opcode: Opcode, pattern: Op) -> tuple[list[str], list[str]]:
    defs, uses = kinds_of(opcode)
    if "..." in (*defs, *uses):
        raise UnsupportedError(f"{opcode.name} takes operands of any kind")
    if defs and defs[0].endswith("..."):
        defs = [defs[0][0]] * _PARTS
    if uses and uses[0].endswith("..."):
        uses = [uses[0][0]] * (len(pattern.children) or _PARTS)
    if pattern.children and len(pattern.children) != len(uses):
        raise UnsupportedError(f"{opcode.name} does not take {len(pattern.children)} operands")
    return defs, uses
