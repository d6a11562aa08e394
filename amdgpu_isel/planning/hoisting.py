"""Works out once an address that several guarded accesses each work out for themselves.

A masked load is a branch around a load, and LLVM sinks the sum of its pointer into that branch.
"""

from __future__ import annotations

from collections import Counter
from typing import Final

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, Operand, VReg

_STEPS: Final = (op.G_PTR_ADD, op.G_SEXT, op.G_ZEXT, op.G_SHL, op.G_MUL, op.G_ADDRSPACE_CAST)
_MOST_STEPS: Final = 4
# A hoisted pointer holds a pair of registers from there on, so it has to be worth them.
_LEAST_BLOCKS: Final = 3
_MOST_IN_A_BLOCK: Final = 4


def hoist_repeated(
    function: Function, pointers: list[VReg], dominators: Dominators, cycles: Cycles
) -> None:
    alike: dict[object, list[Instr]] = {}
    for pointer in pointers:
        if (add := pointer.definition) is not None:
            key = cycles.innermost.get(add.parent), _formula(pointer, add.parent, 0)
            alike.setdefault(key, []).append(add)
    builder, hoisted = Builder(function), Counter[Block]()
    shared: dict[Instr, VReg] = {}
    for adds in alike.values():
        first, blocks = adds[0], {add.parent for add in adds}
        home = dominators.nearest_common(blocks) if len(blocks) >= _LEAST_BLOCKS else None
        if home is None or home in blocks or hoisted[home] == _MOST_IN_A_BLOCK:
            continue
        if cycles.innermost.get(home) is cycles.innermost.get(first.parent):
            hoisted[home] += 1
            builder.before(first).at(home, home.first_terminator())
            rebuilt: VReg = _rebuilt(builder, first.defs[0], first.parent, 0)
            shared |= dict.fromkeys(adds, rebuilt)
    for add, pointer in shared.items():  # only now, as one sum may be a step of another
        function.replace_uses(add.defs[0], pointer)


def _step(operand: Operand, block: Block, depth: int) -> Instr | None:
    """The instruction that makes an operand, if it goes along with the sum."""
    made = operand.definition if type(operand) is VReg else None
    if made is None or made.opcode is op.G_CONSTANT:
        return made
    return made if made.block is block and made.opcode in _STEPS and depth < _MOST_STEPS else None


def _formula(operand: Operand, block: Block, depth: int) -> object:
    """What is equal for sums that have one value. Its leaves dominate each of them."""
    made = _step(operand, block, depth)
    if made is None:
        return operand
    sources = [_formula(source, block, depth + 1) for source in made.uses]
    return made.opcode, made.flags, operand.type, *sources


def _rebuilt(builder: Builder, operand: Operand, block: Block, depth: int) -> Operand:
    made = _step(operand, block, depth)
    if made is None:
        return operand
    sources = [_rebuilt(builder, source, block, depth + 1) for source in made.uses]
    return builder.build(made.opcode, operand.type, *sources, flags=made.flags)
