"""Which bits of a register are known, from the few instructions that lead to it."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.analysis.bit_rules import KNOWN_BITS, MORE_KNOWN_BITS
from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.queries import Query, Tracker, past_copies
from amdgpu_isel.analysis.sign_rules import SIGN_BITS, SIGN_BITS_ARE_FINAL
from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.targets import Subtarget

__all__ = ["KnownBits", "ValueTracker"]

_DEPTH: Final = 6
_UNOPTIMIZED_DEPTH: Final = 2


class ValueTracker(Tracker):
    """Answers questions about registers. The IR may change between them.

    For a vector, an answer is about an element, and holds for each.
    """

    __slots__ = ("max_depth", "_rules", "_cache", "_remembered")

    def __init__(
        self,
        function: Function,
        subtarget: Subtarget,
        *,
        optimize: bool = True,
        like_llc: bool = True,
    ) -> None:
        super().__init__(function, subtarget)
        self.max_depth = _DEPTH if optimize else _UNOPTIMIZED_DEPTH
        self._rules = KNOWN_BITS if like_llc else MORE_KNOWN_BITS
        self._cache: dict[tuple[VReg, int, int], KnownBits] = {}
        self._remembered: dict[VReg, KnownBits] = {}

    def remembered_bits(self, reg: VReg) -> KnownBits:
        """`known_bits`, kept until `forget`, which is due when any register changes its value."""
        known = self._remembered.get(reg)
        if known is None:
            known = self._remembered[reg] = self.known_bits(reg)
        return known

    def forget(self) -> None:
        self._remembered.clear()

    def known_bits(self, reg: VReg) -> KnownBits:
        self._cache.clear()
        return self.bits_at(reg, low_mask(reg.type.lanes), 0)

    def sign_bits(self, reg: VReg) -> int:
        """How many of the top bits are known to be equal: at least one."""
        self._cache.clear()
        return self.sign_bits_at(reg, low_mask(reg.type.lanes), 0)

    def sign_bit_is_zero(self, reg: VReg) -> bool:
        return self.known_bits(reg).is_non_negative

    def masked_is_zero(self, reg: VReg, mask: int) -> bool:
        known = self.known_bits(reg)
        return known.bits > 0 and not mask & known.max_value

    def is_power_of_two(self, reg: VReg) -> bool:
        """Whether exactly one bit is set, in every element."""
        instr = source_of(reg).definition
        if instr is None:
            return False
        bits = reg.type.element.bits
        if instr.opcode is op.G_BUILD_VECTOR:
            return all(map(self.is_power_of_two, instr.uses))
        # Shifting the only bit out at the far end would take an amount out of range.
        if instr.opcode in (op.G_SHL, op.G_LSHR):
            only_bit = 1 if instr.opcode is op.G_SHL else -1 << bits - 1
            if constant_of(instr.uses[0]) == only_bit:
                return True
        known = self.known_bits(reg)
        return known.is_constant and known.ones.bit_count() == 1

    def bits_at(self, reg: VReg, elements: int, depth: int) -> KnownBits:
        instr = past_copies(reg)
        bits = reg.type.element.bits
        rule = self._rules.get(instr.opcode) if instr else None
        if instr is None or rule is None or depth >= self.max_depth or not elements or not bits:
            return KnownBits(bits)
        if instr.opcode is op.G_CONSTANT:
            return KnownBits.constant(bits, instr.uses[0].value)
        if len(reg.users) < 2:  # only one path leads here
            return rule(Query(self, reg, instr, elements, depth)) or KnownBits(bits)
        key = (reg, elements, depth)
        known = self._cache.get(key)
        if known is None:
            known = rule(Query(self, reg, instr, elements, depth)) or KnownBits(bits)
            self._cache[key] = known
        return known

    def sign_bits_at(self, reg: VReg, elements: int, depth: int) -> int:
        instr = past_copies(reg)
        if instr is None or not reg.type.bits:
            return 1
        if instr.opcode is op.G_CONSTANT:
            return KnownBits.constant(reg.type.bits, instr.uses[0].value).sign_bits
        if depth >= self.max_depth or not elements:
            return 1
        rule = SIGN_BITS.get(instr.opcode)
        found = rule(Query(self, reg, instr, elements, depth)) if rule else 1
        if instr.opcode in SIGN_BITS_ARE_FINAL:
            return found
        return max(found, self.bits_at(reg, elements, depth).sign_bits)
