"""Parts of a value that no subregister names. They are moved a dword at a time, with shifts."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.match import G, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR, reg_class, subreg
from amdgpu_isel.mir.types import s16
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

whole, part, offset = variables("whole part offset")

_AFTER_SUBREGISTERS = -1


class Dwords:
    """Emits operations on dwords, in the unit that writes `bank`."""

    def __init__(self, selector: Selector, bank: str | None) -> None:
        self.selector = selector
        self.is_scalar = bank == SGPR
        self.kind = "sreg_32" if self.is_scalar else "vgpr_32"

    def of(self, value: VReg, index: int) -> VReg:
        selector, dword = self.selector, self.selector.new(self.kind)
        held = selector.class_of(selector.constrain(value)).bits
        if held == 16:
            return selector.sequence(dword, [value, selector.undefined("vgpr_16")], 16)
        if held == 32:
            selector.copy(dword, value)
        else:
            selector.copy(dword, selector.part(value, selector.subregister(32 * index, 32)))
        return dword

    def field(self, value: VReg, start: int, bits: int) -> VReg:
        """A dword that begins with up to 32 `bits` of `value`. Those above them are undefined."""
        index, shift = divmod(start, 32)
        low = self._shifted("LSHR", self.of(value, index), shift)
        if shift + min(bits, 32) <= 32:
            return low
        high = self._shifted("LSHL", self.of(value, index + 1), 32 - shift)
        name = "S_OR_B32" if self.is_scalar else "V_OR_B32_e64"
        return self.selector.value(name, low, high, dead=True)

    def with_field(self, dword: VReg, field: VReg, start: int, bits: int) -> VReg:
        """`dword`, with the low `bits` of `field` in place of its own from `start`."""
        value, mask = self.selector.value, to_signed((1 << bits) - 1 << start, 32)
        placed = self._shifted("LSHL", field, start)
        if not self.is_scalar:
            return value("V_BFI_B32_e64", value("S_MOV_B32", mask), placed, dword)
        kept = value("S_AND_B32", dword, ~mask, dead=True)
        return value("S_OR_B32", kept, value("S_AND_B32", placed, mask, dead=True), dead=True)

    def pair(self, low: VReg, high: VReg) -> VReg:
        """Two 16-bit values in one dword, on a chip with 16-bit registers."""
        selector = self.selector
        if self.is_scalar:
            return selector.value("S_PACK_LL_B32_B16", low, high)
        fit = selector.classes.fit(reg_class("vgpr_16"))
        halves = [selector.fitted(selector.constrain(half), fit) for half in (low, high)]
        return selector.sequence(selector.new(self.kind), halves, 16)

    def define(self, dest: VReg, dwords: Sequence[VReg]) -> None:
        selector = self.selector
        held = selector.class_of(selector.constrain(dest)).bits
        if held > 32:
            selector.sequence(dest, dwords)
        else:
            selector.copy(
                dest, selector.part(dwords[0], subreg("lo16")) if held == 16 else dwords[0]
            )

    def _shifted(self, direction: str, dword: VReg, amount: int) -> VReg:
        if not amount:
            return dword
        if self.is_scalar:
            return self.selector.value(f"S_{direction}_B32", dword, amount, dead=True)
        return self.selector.value(f"V_{direction}REV_B32_e64", amount, dword)


def _extract(selector: Selector, dest: VReg, source: VReg, start: int) -> None:
    dwords, bits = Dwords(selector, dest.bank), dest.type.bits
    fields = [dwords.field(source, start + done, bits - done) for done in range(0, bits, 32)]
    dwords.define(dest, fields)


@rule(G.EXTRACT(whole, offset), bonus=_AFTER_SUBREGISTERS)
def extract_bits(selector: Selector, instr: Instr, whole: VReg, offset: int) -> None:
    _extract(selector, instr.defs[0], whole, offset)


@rule(G.UNMERGE_VALUES(whole), bonus=_AFTER_SUBREGISTERS)
def extract_each_part(selector: Selector, instr: Instr, whole: VReg) -> None:
    for position, dest in enumerate(instr.defs):
        if dest.users:
            _extract(selector, dest, whole, position * dest.type.bits)


@rule(G.INSERT(whole, part, offset), bonus=_AFTER_SUBREGISTERS)
def insert_bits(selector: Selector, instr: Instr, whole: VReg, part: VReg, offset: int) -> None:
    dest = instr.defs[0]
    dwords, results = Dwords(selector, dest.bank), []
    for base in range(0, whole.type.bits, 32):
        start = max(base, offset)
        bits = min(base + 32, offset + part.type.bits) - start
        if bits <= 0:
            results.append(dwords.of(whole, base // 32))
            continue
        field = dwords.field(part, start - offset, bits)
        if bits < 32:
            field = dwords.with_field(dwords.of(whole, base // 32), field, start - base, bits)
        results.append(field)
    dwords.define(dest, results)


def pairs_up_halves(_: Selector, instr: Instr) -> bool:
    return instr.uses[0].type is s16 and len(instr.uses) % 2 == 0


@rule(G.MERGE_VALUES, needs="use-real-true16", when=pairs_up_halves)
def merge_halves(selector: Selector, instr: Instr) -> None:
    dest, halves = instr.defs[0], instr.uses
    dwords = Dwords(selector, dest.bank)
    dwords.define(dest, [*map(dwords.pair, halves[::2], halves[1::2])])
