"""Wide multiplies, as chains of 32 x 32 + 64-bit multiply-adds.

A product lands in two neighbouring dwords of the result. Each column of products is one chain,
which accumulates into its pair of dwords; carries out of a pair are added two dwords higher.
"""

from __future__ import annotations

from functools import cached_property

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s1, s32, s64


def multiply_with_mads(b: AMDGPUBuilder, instr: Instr) -> None:
    left, right = (b.split(s32, source) for source in instr.uses)
    b.merge(instr.defs[0], _Multiplier(b, left, right).product())


class _Multiplier:
    def __init__(self, b: AMDGPUBuilder, left: list[VReg], right: list[VReg]) -> None:
        self.b = b
        self.size = len(left)
        self.left, self.right = left, right
        self.zeros = {dword for dword in (*left, *right) if self._is_zero(dword)}
        self.dwords: dict[int, VReg] = {}  # the sums so far
        # By dword: the carries that are still to be added to it.
        self.carries: list[list[VReg]] = [[] for _ in range(self.size + 2)]
        self.mad_for_top = not b.subtarget.has("mad-64-false-dependency")
        # Where register pairs must be even-aligned, odd columns are summed on their own.
        self.separate_odd = b.subtarget.has("full-rate-64-ops")
        self.odd_carry: list[VReg] = []

    def product(self) -> list[VReg]:
        for even in range(0, self.size + 1, 2):
            odd = even - 1
            if even < self.size:
                self._sum_column(even, self.dwords)
            if even:
                if self.separate_odd:
                    self._add_separately(odd)
                else:
                    self._sum_column(odd, self.dwords)
                self._absorb_carries(odd)
                if even < self.size:
                    self._absorb_carries(even)
        return [self.dwords[place] for place in range(self.size)]

    def _is_zero(self, reg: VReg) -> bool:
        return self.b.values is not None and self.b.values.known_bits(reg).is_zero

    @cached_property
    def zero32(self) -> VReg:
        return self.b.constant(s32, 0)

    @cached_property
    def zero64(self) -> VReg:
        return self.b.constant(s64, 0)

    def _add(self, first: VReg, second: VReg, *carry: VReg) -> list[VReg]:
        opcode = op.G_UADDE if carry else op.G_UADDO
        return self.b.emit(opcode, (s32, s1), (first, second, *carry)).defs

    def _sum_column(self, column: int, sums: dict[int, VReg]) -> None:
        """Add to `sums` the products whose low half belongs in dword `column`."""
        b, is_top, carries = self.b, column == self.size - 1, self.carries[column]
        pairs = [(self.left[row], self.right[column - row]) for row in range(column + 1)]
        # At the top, a 32-bit add can take in a carry for free.
        while is_top and pairs and (carries or not self.mad_for_top):
            pair = pairs.pop(0)
            if self.zeros.isdisjoint(pair):
                product = b.apply(op.G_MUL, *pair)
                if column not in sums or self._is_zero(sums[column]):
                    sums[column] = product
                elif carries:
                    sums[column] = self._add(sums[column], product, carries.pop())[0]
                else:
                    sums[column] = b.apply(op.G_ADD, sums[column], product)
        if not pairs:
            if column not in sums:
                sums[column] = self.zero32
            return

        can_carry = column + 1 in sums
        if can_carry:
            total = b.merge(s64, [sums[column], sums[column + 1]])
        elif column in sums:
            total = b.build(op.G_ANYEXT if is_top else op.G_ZEXT, s64, sums[column])
        else:
            total = self.zero64
        for pair in filter(self.zeros.isdisjoint, pairs):
            total, carry = b.emit(op.G_AMDGPU_MAD_U64_U32, (s64, s1), (*pair, total)).defs
            if can_carry:
                self.carries[column + 2].append(carry)
            can_carry = True
        sums[column], high = b.unmerge(s32, total)
        if not is_top:
            sums[column + 1] = high

    def _add_separately(self, column: int) -> None:
        sums: dict[int, VReg] = {}
        self._sum_column(column, sums)
        for place, term in sums.items():
            if self.size == 2:
                self.dwords[place] = self.b.apply(op.G_ADD, self.dwords[place], term)
            else:
                total, *self.odd_carry = self._add(self.dwords[place], term, *self.odd_carry)
                self.dwords[place] = total

    def _absorb_carries(self, place: int) -> None:
        if not self.carries[place]:
            return
        *others, last = self.carries[place]
        count = self.b.build(op.G_ZEXT, s32, others[0]) if others else self.zero32
        for carry in others[1:]:
            count = self._add(count, self.zero32, carry)[0]
        self.dwords[place], carry = self._add(count, self.dwords[place], last)
        self.carries[place + 1].append(carry)
