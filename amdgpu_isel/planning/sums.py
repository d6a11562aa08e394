"""An address as a pointer, plus multiples of registers, plus a constant.

The sum wraps at the pointer's width, as the program's does. Behind an extension nothing may wrap,
so there an operation is taken apart only if its flags or the ranges of its sources rule that out.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Final, NamedTuple

from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DISJOINT, NNEG, NSW, NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode

# How a register's bits are read: as a signed number, as an unsigned one, or modulo their width.
SIGNED, UNSIGNED, WRAPPING = op.G_SEXT, op.G_ZEXT, op.G_ANYEXT

_EXACT_WITH: Final = {SIGNED: NSW, UNSIGNED: NUW}
_DEEPEST, _MOST_TERMS = 10, 8
_SMALL: Final = 1 << 24  # an index below this fits a 32-bit offset at any usual scale


class Term(NamedTuple):
    reg: VReg
    reading: Opcode


class Sum(NamedTuple):
    """Each term has a factor."""

    terms: dict[Term, int]
    constant: int = 0

    def plus(self, other: Sum) -> Sum:
        terms = self.terms | {t: self.terms.get(t, 0) + k for t, k in other.terms.items()}
        return Sum({term: k for term, k in terms.items() if k}, self.constant + other.constant)

    def times(self, factor: int) -> Sum:
        terms = {term: k * factor for term, k in self.terms.items() if factor}
        return Sum(terms, self.constant * factor)


class Expander:
    """Takes addresses apart as far as it takes to find their constants.

    Given the registers that are `varying`, it also parts those from the uniform ones.
    """

    def __init__(self, values: ValueTracker, varying: Container[VReg] | None = None) -> None:
        self._values = values
        self._varying = varying
        self._sums: dict[Term, Sum] = {}
        self._ranges: dict[Term, tuple[int, int]] = {}

    def address(self, pointer: VReg, depth: int = 0) -> tuple[VReg, Sum]:
        add = pointer.definition
        if add is None or add.opcode is not op.G_PTR_ADD or depth == _DEEPEST:
            return pointer, Sum({})
        base, offset = add.uses
        if offset.type.bits != pointer.type.bits:
            return pointer, Sum({})
        root, inner = self.address(base, depth + 1)
        if not inner.constant and not (self._varying and base in self._varying):
            root, inner = base, Sum({})
        return root, inner.plus(self.offset(offset))

    def offset(self, value: VReg) -> Sum:
        return self._expanded(Term(value, WRAPPING), 0)

    def bounds(self, total: Sum) -> tuple[int, int]:
        """The least and the greatest value. A term that wraps counts as signed."""
        least = greatest = total.constant
        for term, factor in total.terms.items():
            ends = [end * factor for end in self._range(term)]
            least, greatest = least + min(ends), greatest + max(ends)
        return least, greatest

    def _range(self, term: Term) -> tuple[int, int]:
        if term not in self._ranges:
            known = self._values.remembered_bits(term.reg)
            if term.reading is UNSIGNED:
                self._ranges[term] = known.min_value, known.max_value
            else:
                half = 1 << known.bits - self._values.sign_bits(term.reg)
                self._ranges[term] = max(known.signed_min, -half), min(known.signed_max, half - 1)
        return self._ranges[term]

    def _expanded(self, term: Term, depth: int) -> Sum:
        if term not in self._sums:
            instr = term.reg.definition
            found = instr and depth < _DEEPEST and self._of_result(instr, term, depth + 1)
            if found and not self._is_worth_keeping(term, found):
                if term.reading is not WRAPPING:
                    (low, high), (least, greatest) = self._range(term), self.bounds(found)
                    self._ranges[term] = max(low, least), min(high, greatest)
                found = None
            self._sums[term] = found or Sum({term: 1})
        return self._sums[term]

    def _is_worth_keeping(self, term: Term, parts: Sum) -> bool:
        if len(parts.terms) > _MOST_TERMS:
            return False
        if parts.constant or not parts.terms:
            return True
        if self._varying is None:
            # Its siblings with a constant come down to the same register only past its scale.
            return len(parts.terms) == 1 and term.reading is WRAPPING
        if term.reading is WRAPPING:
            return term.reg in self._varying or len(parts.terms) == 1
        if len({each.reg in self._varying for each in parts.terms}) == 1:
            return False
        least, greatest = self.bounds(parts)
        return greatest - least >= _SMALL

    def _of_result(self, instr: Instr, term: Term, depth: int) -> Sum | None:
        opcode, reading, bits = instr.opcode, term.reading, term.reg.type.bits
        if opcode is op.G_CONSTANT:
            value = instr.uses[0].value
            return Sum({}, value % (1 << bits) if reading is UNSIGNED else value)
        if opcode is op.G_ZEXT:
            source = instr.uses[0]
            maker = source.definition
            is_signed = instr.flags & NNEG and maker and maker.flags & (NSW | NUW) == NSW
            return self._expanded(Term(source, SIGNED if is_signed else UNSIGNED), depth)
        if opcode is op.G_SEXT and reading is not UNSIGNED:
            return self._expanded(Term(instr.uses[0], SIGNED), depth)
        total = self._operation(instr, reading, depth)
        if total is None or reading is WRAPPING or instr.flags & _EXACT_WITH[reading]:
            return total
        least, greatest = self.bounds(total)
        lowest = -1 << bits - 1 if reading is SIGNED else 0
        is_in_range = lowest <= least and greatest < lowest + (1 << bits)
        return total if is_in_range or self._has_no_carries(instr) else None

    def _operation(self, instr: Instr, reading: Opcode, depth: int) -> Sum | None:
        """What the instruction would give if its result had no end."""
        opcode = instr.opcode

        def source(index: int) -> Sum:
            return self._expanded(Term(instr.uses[index], reading), depth)

        if opcode is op.G_ADD or (opcode is op.G_OR and self._has_no_carries(instr)):
            return source(0).plus(source(1))
        if opcode is op.G_SUB:
            return source(0).plus(source(1).times(-1))
        if opcode is op.G_MUL and direct_constant(instr.uses[1]) is not None:
            return source(0).times(source(1).constant) if not source(1).terms else None
        if opcode is op.G_SHL:
            count = direct_constant(instr.uses[1])
            if count is not None and 0 <= count < instr.defs[0].type.bits:
                return source(0).times(1 << count)
        return None

    def _has_no_carries(self, instr: Instr) -> bool:
        """A sum of values that share no bit is exact, signed or not."""
        if instr.opcode is not op.G_ADD and instr.opcode is not op.G_OR:
            return False
        if instr.flags & DISJOINT:
            return True
        left, right = map(self._values.remembered_bits, instr.uses)
        return not left.max_value & right.max_value
