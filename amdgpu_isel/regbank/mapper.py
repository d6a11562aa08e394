"""The builder that mappings work with: it hands out banks, and copies where they disagree."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import Final, TypeAlias

from amdgpu_isel.analysis.uniformity import rejoins_lanes
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.errors import CompileError
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, Bank
from amdgpu_isel.mir.types import Type, s1, s32, scalar
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.splitting import BlockSplitter
from amdgpu_isel.targets import Subtarget

_Types: TypeAlias = tuple[Type | None, ...]
_INVERSE_BALLOT: Final = intrinsic("llvm.amdgcn.inverse.ballot")


class Mapper(Builder):
    """Builds for one function. `pending` holds what is left of the current block."""

    def __init__(self, function: Function, subtarget: Subtarget, options: Options) -> None:
        super().__init__(function)
        self.subtarget = subtarget
        self.options = options
        self.splitter = BlockSplitter(function)
        self.pending: deque[Instr] = deque()
        self.only_values: dict[VReg, VReg] = {}  # of phis whose other values are undefined
        self.partly_undefined: set[VReg] = set()  # those of them that have such values
        self.scalar_phis: set[Instr] = set()  # uniform ones, to which only SGPRs should come
        self._masks: dict[VReg, VReg] = {}
        self._divergent_joins: set[Block] | None = None

    @property
    def divergent_joins(self) -> set[Block]:
        if self._divergent_joins is None:
            self._divergent_joins = set(filter(rejoins_lanes, self.function.blocks))
        return self._divergent_joins

    def new(self, type: Type, bank: Bank) -> VReg:
        return self.function.new_register(type, bank)

    def moved(self, operand: Operand, bank: Bank) -> Operand:
        """The operand in that bank: itself, or a copy made at the insertion point."""
        if type(operand) is not VReg or operand.bank == bank or operand.type is UNTYPED:
            return operand
        if operand.bank is None:
            operand.bank = bank
            return operand
        if bank == VCC and (mask := self.as_lane_mask(operand)):
            return mask
        # This is most of what the pass builds, so it goes the shortest way.
        copy = self.function.new_register(operand.type, bank)
        self.block.insert(Instr(op.COPY, [copy], [operand], 0, (), (), self.metadata), self.point)
        return copy

    def as_lane_mask(self, bit: VReg) -> VReg | None:
        """A uniform boolean as all ones or zeros: one scalar select, beside what computes it."""
        maker = bit.definition
        if not self.options.beyond_llc or bit.bank != SGPR or bit.type is not s1 or maker is None:
            return None
        if bit not in self._masks and bit.reg_class is None and constant_of(bit) is None:
            builder, lanes = Builder(self.function, SGPR), scalar(self.subtarget.wave_size)
            condition = builder.behind(maker).build(op.G_ZEXT, s32, bit)
            ends = builder.constant(lanes, -1), builder.constant(lanes, 0)
            chosen = builder.build(op.G_SELECT, lanes, condition, *ends)
            self._masks[bit] = builder.build(_INVERSE_BALLOT, self.new(s1, VCC), chosen)
        return self._masks.get(bit)

    def define(self, instr: Instr, bank: Bank, index: int = 0) -> VReg:
        """Make a result come out in `bank`, and return it. One bound elsewhere is copied there."""
        result: VReg = instr.defs[index]
        if result.bank is None:
            result.bank = bank
        elif result.bank != bank and result.type is not UNTYPED:
            bound, result = result, self.new(result.type, bank)
            instr.set_def(index, result)
            self.behind(instr).copy(bound, result)
        return result

    def read(self, instr: Instr, banks: Iterable[Bank | None]) -> None:
        """Make each source come from its bank. None accepts any."""
        self.before(instr)
        sources = zip(instr.uses, banks, strict=False)
        uses = [self.moved(source, bank) if bank else source for source, bank in sources]
        uses += instr.uses[len(uses) :]
        if uses != instr.uses:
            instr.update(uses=uses)

    def place(self, instr: Instr, bank: Bank, booleans: Bank | None = None) -> None:
        """Put every register of an instruction in `bank`, or those of one bit in `booleans`."""
        booleans = booleans or bank
        for result in instr.defs:
            wanted = booleans if result.type is s1 else bank
            if result.bank is None:
                result.bank = wanted
            elif result.bank != wanted:
                self.define(instr, wanted, instr.defs.index(result))
        uses = instr.uses
        for index, source in enumerate(uses):
            if type(source) is VReg:
                wanted = booleans if source.type is s1 else bank
                if source.bank != wanted:
                    if uses is instr.uses:
                        uses = uses.copy()
                        self.before(instr)
                    uses[index] = self.moved(source, wanted)
        if uses is not instr.uses:
            instr.update(uses=uses)

    def replacing(self, instr: Instr, bank: Bank) -> VReg:
        """Erase an instruction, and build in `bank` where it was. Returns the result to define."""
        result = self.define(instr, bank)
        self.after(instr).bank = bank
        instr.erase()
        return result

    def widen_result(self, instr: Instr, wide: Type, index: int = 0) -> None:
        """Make an instruction compute a wider result, which is then truncated."""
        narrow = instr.defs[index]
        instr.set_def(index, self.new(wide, narrow.bank))
        self.behind(instr).build(op.G_TRUNC, narrow, instr.defs[index])

    def expect(self, instr: Instr, results: _Types, sources: _Types) -> None:
        """Refuse unless the results and the first sources have these types. None is any type."""
        operands, types = [*instr.defs, *instr.uses[: len(sources)]], [*results, *sources]
        if (
            len(instr.defs) != len(results)
            or len(operands) != len(types)
            or not all(
                type(operand) is VReg and wanted in (None, operand.type)
                for operand, wanted in zip(operands, types, strict=True)
            )
        ):
            shown = ", ".join(wanted.text if wanted else "a register" for wanted in types)
            raise self.refusal(instr, f"its operands must be {shown}")

    def refusal(self, instr: Instr, reason: str) -> CompileError:
        return CompileError("map", self.function.name, str(instr), reason)


# What the tables hold for each opcode: it gives one instruction its banks, rewriting it if need be.
Mapping: TypeAlias = Callable[[Mapper, Instr], None]


def is_scalar(instr: Instr) -> bool:
    """Whether every register that has a bank so far is an SGPR."""
    for operand in instr.uses:
        if type(operand) is VReg and operand.bank != SGPR and operand.bank is not None:
            return False
    return all(result.bank in (None, SGPR) for result in instr.defs)


def common_bank(operands: Iterable[Operand]) -> Bank:
    """The bank that the registers share, or else the VGPRs, which can hold anything."""
    banks = {operand.bank for operand in operands if type(operand) is VReg and operand.bank}
    return banks.pop() if len(banks) == 1 else VGPR


def salu(mapper: Mapper, instr: Instr) -> None:
    mapper.place(instr, SGPR)


def valu(mapper: Mapper, instr: Instr) -> None:
    """Scalar sources are copied too: a selector that knows the constant bus folds them back."""
    mapper.place(instr, VGPR, VCC)
