"""A builder that folds constants, and reuses what the block already computes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, Self

from amdgpu_isel.analysis.folding import FOLDABLE, fold
from amdgpu_isel.analysis.order import InstrOrder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function, Listener
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.types import Type
from amdgpu_isel.native import mypyc_attr

_CONSTANTS: Final = frozenset((op.G_CONSTANT, op.G_FCONSTANT, op.G_IMPLICIT_DEF))
_EXPRESSIONS: Final = _CONSTANTS | {
    *(op.G_ADD, op.G_SUB, op.G_MUL, op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM, op.G_PTR_ADD),
    *(op.G_AND, op.G_OR, op.G_XOR, op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_SELECT),
    *(op.G_ANYEXT, op.G_SEXT, op.G_ZEXT, op.G_TRUNC, op.G_SEXT_INREG),
    *(op.G_UNMERGE_VALUES, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC),
    *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FABS),
    *(op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE),
}

_Key = tuple[object, ...]


@mypyc_attr(allow_interpreted_subclasses=True)
class CSEBuilder(Builder):
    """Inside `with`, it listens to the function, and passes each edit on to `next_listener`.

    A result that is already there is copied when the caller names the register to define.
    Without `optimize`, only constants are reused, as at llc's -O0.
    """

    def __init__(
        self, function: Function, *, optimize: bool = True, next_listener: Listener | None = None
    ) -> None:
        super().__init__(function)
        self.next_listener = next_listener or Listener()
        self._wanted = _EXPRESSIONS if optimize else _CONSTANTS
        self._reusable: frozenset[Opcode] = frozenset()
        self._table: dict[_Key, Instr] = {}
        self._keys: dict[Instr, _Key] = {}
        self._pending: dict[Instr, None] = {}  # entered in the table at the next look-up
        # The function's own instructions, entered when the first of their opcode matters.
        self._original: dict[Opcode, list[Instr]] = {}
        self._order = InstrOrder()

    def __enter__(self) -> Self:
        self.function.listener = self
        self._reusable = wanted = self._wanted
        for instr in self.function.instructions() if wanted else ():
            if instr.opcode in wanted:
                self._original.setdefault(instr.opcode, []).append(instr)
        return self

    def __exit__(self, *exception: object) -> None:
        self.function.listener = None
        self._reusable = frozenset()
        self._table, self._keys, self._pending, self._order = {}, {}, {}, InstrOrder()
        self._original = {}

    def emit(
        self,
        opcode: Opcode,
        defs: Iterable[Operand],
        uses: Iterable[Operand],
        flags: int = 0,
        memory: tuple[MemOperand, ...] = (),
        implicit: tuple[RegRef, ...] = (),
    ) -> Instr:
        if opcode not in self._reusable and opcode not in FOLDABLE:
            return Builder.emit(self, opcode, defs, uses, flags, memory, implicit)
        defs, uses = list(defs), list(uses)
        dest = defs[0]
        is_new = type(dest) is Type
        ty = dest if is_new else dest.type
        if opcode in FOLDABLE:
            folded = fold(opcode, ty, uses)
            if folded is not None:
                return self._emit_constant(dest, ty, folded)
            if opcode not in self._reusable:
                return Builder.emit(self, opcode, defs, uses, flags)
        if len(defs) > 1 and VReg in map(type, defs):  # it would take a copy for each result
            instr = Builder.emit(self, opcode, defs, uses, flags)
            del self._pending[instr]
            return instr

        if opcode in self._original:
            self._enter(self._original.pop(opcode))
        if self._pending:
            self._enter_pending()
        home = self.bank if is_new else dest.reg_class or dest.bank
        key = (self.block, opcode, flags, ty, home, *uses)
        twin = self._table.get(key)
        if twin is None or twin.defs[0] is dest:
            instr = Builder.emit(self, opcode, defs, uses, flags)
            del self._pending[instr]
            if twin is not None:
                del self._keys[twin]
            self._table[key], self._keys[instr] = instr, key
            return instr
        self._make_available(twin)
        return twin if is_new else Builder.emit(self, op.COPY, defs, twin.defs)

    def emit_fresh(self, opcode: Opcode, defs: Iterable[Operand], uses: Iterable[Operand]) -> Instr:
        """Insert this very instruction, with no folding or reuse."""
        return Builder.emit(self, opcode, defs, uses)

    def precedes(self, first: Instr, second: Instr) -> bool:
        """Inside `with`: whether one instruction comes before another of the same block."""
        return self._order.precedes(first, second)

    def _emit_constant(self, dest: Operand, ty: Type, value: list[int] | FloatConst) -> Instr:
        if isinstance(value, FloatConst):
            return self.emit(op.G_FCONSTANT, (dest,), (value,))
        if ty.is_vector:
            elements = [self.constant(ty.element, int(element)) for element in value]
            return self.emit(op.G_BUILD_VECTOR, (dest,), elements)
        instr = self.constant(dest, int(value[0])).definition
        assert instr is not None
        return instr

    def _make_available(self, instr: Instr) -> None:
        """See that `instr` lies in front of the insertion point."""
        point = self.point
        if instr is point:
            self.point = instr.next
        elif point is not None and self._order.precedes(point, instr):
            self._order.forget(instr)
            instr.move_before(point)

    def _enter_pending(self) -> None:
        for instr in self._pending:
            if instr.opcode in self._original:
                self._enter(self._original.pop(instr.opcode))
        self._enter(list(self._pending)[::-1])
        self._pending.clear()

    def _enter(self, instrs: list[Instr]) -> None:
        table = self._table
        for instr in instrs:
            dest = instr.defs[0]
            if type(dest) is VReg:
                home = dest.reg_class or dest.bank
                key = (instr.block, instr.opcode, instr.flags, dest.type, home, *instr.uses)
                if table.setdefault(key, instr) is instr:
                    self._keys[instr] = key

    def _forget(self, instr: Instr) -> None:
        if instr.opcode in self._original:
            self._enter(self._original.pop(instr.opcode))
        if instr in self._keys:
            del self._table[self._keys[instr]], self._keys[instr]
        elif instr in self._pending:
            del self._pending[instr]

    def inserted(self, instr: Instr) -> None:
        if instr.opcode in self._reusable:
            self._pending[instr] = None
        self.next_listener.inserted(instr)

    def erasing(self, instr: Instr) -> None:
        self._forget(instr)
        self._order.forget(instr)
        if instr is self.point:
            self.point = instr.next
        self.next_listener.erasing(instr)

    def changing(self, instr: Instr) -> None:
        self._forget(instr)
        self.next_listener.changing(instr)

    def changed(self, instr: Instr) -> None:
        if instr.opcode in self._reusable:
            self._pending[instr] = None
        self.next_listener.changed(instr)
