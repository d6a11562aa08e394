"""The builder that actions and custom handlers work with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from amdgpu_isel.analysis.cse import CSEBuilder
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.legalize.query import CannotLegalize
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest, type_of
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import UNTYPED, Instr, Operand, VReg
from amdgpu_isel.mir.opcode import HINT, Opcode
from amdgpu_isel.mir.operands import FrameIndex
from amdgpu_isel.mir.types import Type, scalar
from amdgpu_isel.native import mypyc_attr

_LONG_CHAIN: Final = 8
_OWN_SLOTS: Final = 32


@mypyc_attr(allow_interpreted_subclasses=True)
class ActionBuilder(CSEBuilder):
    """With `values`, actions leave out extensions that known bits show to be needless."""

    def __init__(
        self,
        function: Function,
        rules: RuleSet,
        *,
        optimize: bool = True,
        values: ValueTracker | None = None,
    ) -> None:
        super().__init__(function, optimize=optimize)
        self.rules = rules
        self.optimize = optimize
        self.values = values
        self.like_llc = True
        self._shortcuts: dict[VReg, VReg] = {}
        self._slots: dict[tuple[int, int], list[FrameIndex]] = {}

    def revisit(self, instr: Instr) -> None:
        """Have the driver look at an instruction again, as if it had changed."""
        self.changing(instr)
        self.changed(instr)

    def origin(self, reg: VReg) -> VReg:
        """Like `source_of`, to any length: it remembers where a long chain of copies leads.

        It comes before divergence lowering, whose copies must not be looked through.
        """
        passed = []
        while (instr := reg.definition) and (instr.opcode is op.COPY or instr.opcode.traits & HINT):
            source: Operand = self._shortcuts.get(reg)
            if source is None or source.definition is None:
                source = instr.uses[0]
                if type(source) is not VReg or source.type is UNTYPED:
                    break
            passed.append(reg)
            reg = source
        if len(passed) > _LONG_CHAIN:
            self._shortcuts.update(dict.fromkeys(passed, reg))
        return reg

    def erase_unused(self, operands: Iterable[Operand]) -> None:
        """Erase what defines these operands if it is dead, and then what only it kept alive."""
        stack = list(operands)
        while stack:
            operand = stack.pop()
            if type(operand) is VReg and not operand.users:
                instr = operand.definition
                if instr is not None and instr.is_dead:
                    instr.erase()
                    stack += instr.uses

    # Hooks for a target's subclass.

    def call_routine(self, name: str, dest: VReg, arguments: Sequence[VReg]) -> None:
        """Define `dest` by calling a library routine, under the target's calling convention."""
        raise CannotLegalize(f"the target has no way to call {name}")

    def allows_misaligned(self, bits: int, address_space: int, align: int) -> bool:
        """Whether one access can move that many bits at an alignment below their size."""
        return False

    # Shorthands.

    def temporary_slot(self, size: int, align: int) -> FrameIndex:
        """Stack space for one action. The first few get their own, as in llc; the rest share."""
        slots = self._slots.setdefault((size, align), [])
        if len(slots) < _OWN_SLOTS:
            slots.append(self.function.new_stack_object(size, align))
        return slots[-1]

    def merge_bits(self, dest: VReg, parts: Sequence[VReg]) -> VReg:
        """Like `merge`, for any number of parts, whose elements need not be those of `dest`."""
        ty, part = dest.type, parts[0].type
        if len(parts) == 1:
            return self.cast(dest, parts[0])
        if part.element is ty.element or not (ty.is_vector or part.is_vector):
            return self.merge(dest, parts)
        whole = part.with_lanes(part.lanes * len(parts)) if part.is_vector else scalar(ty.bits)
        return self.cast(dest, self.merge(whole, parts))

    def apply(self, opcode: Opcode, first: VReg, *others: Operand, flags: int = 0) -> VReg:
        """Build an operation whose result has the type of its first operand."""
        result: VReg = self.emit(opcode, (first.type,), (first, *others), flags).defs[0]
        return result

    def apply_constant(self, opcode: Opcode, first: VReg, value: int) -> VReg:
        """Like `apply`, with a constant of the same type for the second operand."""
        return self.apply(opcode, first, self.constant(first.type, value))

    def select(
        self, test: VReg, chosen: VReg, other: VReg, dest: Dest | None = None, flags: int = 0
    ) -> VReg:
        return self.build(op.G_SELECT, dest or chosen.type, test, chosen, other, flags=flags)

    def extract(self, dest: Dest, source: VReg, offset: int) -> VReg:
        if type_of(dest).bits == source.type.bits:
            return self.cast(dest, source)
        return self.build(op.G_EXTRACT, dest, source, offset)

    def insert(self, dest: Dest, whole: VReg, part: VReg, offset: int) -> VReg:
        if type_of(dest).bits == part.type.bits:
            return self.cast(dest, part)
        return self.build(op.G_INSERT, dest, whole, part, offset)

    def split(self, part: Type, source: VReg) -> list[VReg]:
        """Like `unmerge`, but always with an instruction of its own."""
        count = source.type.bits // part.bits
        if count == 1 and part is source.type:
            return [source]
        parts = [self.function.new_register(part) for _ in range(count)]
        self.emit(op.G_UNMERGE_VALUES, parts, (source,))
        return parts

    def pad_vector(self, dest: Dest, source: VReg) -> VReg:
        """`source`, with undefined elements added."""
        ty = source.type
        elements = self.unmerge(ty.element, source) if ty.is_vector else [source]
        padding = [self.undef(ty.element)] * (type_of(dest).lanes - ty.lanes)
        return self.merge(dest, elements + padding)

    def trim_vector(self, dest: Dest, source: VReg) -> VReg:
        """The first elements of `source`."""
        elements = self.unmerge(source.type.element, source)[: type_of(dest).lanes]
        return self.merge(dest, elements) if len(elements) > 1 else self.copy(dest, elements[0])

    # Changing the type of one operand in place. Sources come first: a result moves the builder.

    def convert_use(self, instr: Instr, position: int, opcode: Opcode, ty: Type) -> None:
        """Pass a source through an extension, a truncation or a bitcast to `ty`."""
        instr.set_use(position, self.build(opcode, ty, instr.uses[position]))

    def convert_def(self, instr: Instr, position: int, opcode: Opcode, ty: Type) -> None:
        """Give a result the type `ty`, and recover the old one with `opcode`."""
        old, new = self.retype_def(instr, position, ty)
        self.build(opcode, old, new)

    def pad_use(self, instr: Instr, position: int, ty: Type) -> None:
        instr.set_use(position, self.pad_vector(ty, instr.uses[position]))

    def pad_def(self, instr: Instr, position: int, ty: Type) -> None:
        self.trim_vector(*self.retype_def(instr, position, ty))

    def retype_def(self, instr: Instr, position: int, ty: Type) -> tuple[VReg, VReg]:
        """Swap a result for a new register. Returns both, with the builder behind `instr`."""
        old, new = instr.defs[position], self.function.new_register(ty)
        instr.set_def(position, new)
        self.behind(instr)
        return old, new
