"""V_BITOP3: any logic over three values, as one instruction with a truth table."""

from __future__ import annotations

import operator

from amdgpu_isel.analysis.values import direct_constant, source_of
from amdgpu_isel.match import G
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s16, s32, v2s16
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

_LOGIC = {op.G_AND: operator.and_, op.G_OR: operator.or_, op.G_XOR: operator.xor}
_COLUMNS = (0xF0, 0xCC, 0xAA)  # each source's column of the table
_MOST_OPERATIONS = 64  # keeps a long chain of logic from costing more than linear time
# (outer, inner) pairs that have an instruction of their own.
_DEDICATED = ((op.G_XOR, op.G_XOR), (op.G_OR, op.G_OR), (op.G_OR, op.G_AND))


def _operands(reg: VReg) -> list[VReg]:
    """What a logic instruction combines to make `reg`; nothing if it is made another way."""
    instr = reg.definition
    return [*map(source_of, instr.uses)] if instr and instr.opcode in _LOGIC else []


def _is_uniform_bits(reg: VReg) -> bool:
    return direct_constant(reg) in (0, -1)


class _Cone:
    """Logic that grows back from a result for as long as it reads at most three values."""

    def __init__(self, result: VReg) -> None:
        self.sources: list[VReg] = []
        self.operations = 0
        self._absorbed: set[VReg] = set()
        pending = [result]
        while pending and self.operations < _MOST_OPERATIONS:
            reg = pending.pop()
            if self._absorb(reg):
                self.operations += 1
                self._absorbed.add(reg)
                pending += reversed(_operands(reg))
        self._tables: dict[VReg, int | None] = {}
        self.table = self._evaluate(result)

    def _absorb(self, reg: VReg) -> bool:
        """Read the operands of `reg` in its place, if there is room for them."""
        sources = self.sources.copy()
        operands = _operands(reg)
        for operand in operands:
            if _is_uniform_bits(operand):
                continue
            slot = next((i for i, known in enumerate(sources) if known in (operand, reg)), None)
            if slot is not None:
                sources[slot] = operand
            elif len(sources) < 3:
                sources.append(operand)
            elif _negated(operand) not in sources:
                return False
        self.sources = sources
        return bool(operands)

    def _evaluate(self, reg: VReg) -> int | None:
        """Worked out once the sources are final, so that a shared value has one column."""
        if reg not in self._tables:
            self._tables[reg] = self._from_operands(reg) if reg in self._absorbed else None
        if self._tables[reg] is not None:
            return self._tables[reg]
        if reg in self.sources:
            return _COLUMNS[self.sources.index(reg)]
        if _is_uniform_bits(reg):
            return 0xFF if direct_constant(reg) else 0
        return self._from_operands(reg) if _negated(reg) in self.sources else None

    def _from_operands(self, reg: VReg) -> int | None:
        left, right = map(self._evaluate, _operands(reg))
        if left is None or right is None or reg.definition is None:
            return None
        return int(_LOGIC[reg.definition.opcode](left, right))


def _negated(reg: VReg) -> VReg | None:
    if reg.definition is None or reg.definition.opcode is not op.G_XOR:
        return None
    left, right = reg.definition.uses
    if direct_constant(left) == -1:
        left, right = right, left
    return source_of(left) if direct_constant(right) == -1 else None


def profitable_cone(_: Selector, instr: Instr) -> _Cone | None:
    cone = _Cone(instr.defs[0])
    if cone.operations == 2 and instr.defs[0].type is s32:
        inner = (source.definition for source in instr.uses)
        pays = not any(made and (instr.opcode, made.opcode) in _DEDICATED for made in inner)
    else:
        pays = cone.operations >= 4
    return cone if pays and cone.sources and cone.table is not None else None


@rule(
    [G[opcode][s16, s32, v2s16, VGPR] for opcode in _LOGIC],
    needs="bitop3-insts",
    when=profitable_cone,
    bonus=100,
)
def truth_table(selector: Selector, instr: Instr, profitable_cone: _Cone) -> None:
    dest = instr.defs[0]
    sources, scalars_left = [], selector.subtarget.constant_bus_limit
    for source in profitable_cone.sources:
        scalars_left -= source.bank == SGPR
        over_the_limit = source.bank == SGPR and scalars_left < 0
        sources.append(selector.copy("vgpr_32", source) if over_the_limit else source)
    sources += sources[:1] * (3 - len(sources))
    name = "V_BITOP3_B16_e64" if dest.type is s16 else "V_BITOP3_B32_e64"
    selector.emit(name, dest, *sources, bitop3=profitable_cone.table)
