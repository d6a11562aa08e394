"""The `localizer` pass: constants move from the entry block to just before their uses.

Selection sees one block at a time, and a constant is cheaper to make again than to keep alive.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import Final

from amdgpu_isel.analysis.order import InstrOrder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import debug_location
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_CHEAP: Final = (op.G_CONSTANT, op.G_FCONSTANT, op.G_FRAME_INDEX, op.G_GLOBAL_VALUE, op.G_INTTOPTR)
# A phi that takes one value along more edges than this keeps the original.
_MOST_EDGES: Final = 2


def localize(function: Function, subtarget: Subtarget, options: Options) -> None:
    if not function.blocks:
        return
    entry, order = function.blocks[0], InstrOrder()
    edges_of = cache(_edges_by_value)
    local: dict[tuple[Operand, Block], Operand] = {}
    changed: dict[Instr, None] = {}
    # Last first, so that the constant under a G_INTTOPTR follows it.
    for instr in [instr for instr in reversed(entry) if instr.opcode in _CHEAP]:
        value = instr.defs[0]
        readers: dict[Block, list[Instr]] = defaultdict(list)
        for user in value.users:
            if not user.opcode.traits & PHI_LIKE:
                readers[user.parent].append(user)
                continue
            edges = edges_of(user)[value]
            for block in edges:
                if len(edges) <= _MOST_EDGES or block is entry:
                    readers.setdefault(block, [])
        for block, users in readers.items():
            if block is entry:
                placed = instr
                instr.erase()
                order.forget(instr)
            else:
                local[value, block] = function.new_register(value.type, value.bank, value.reg_class)
                placed = Instr(instr.opcode, [local[value, block]], [*instr.uses], instr.flags)
                placed.metadata = instr.metadata
                changed |= dict.fromkeys(users)
            if len(users) == 1 and not placed.metadata:
                placed.metadata = debug_location(users[0])
            block.insert(placed, order.earliest(users) if users else block.first_terminator())
        changed |= {user: None for user in value.users if user.opcode.traits & PHI_LIKE}

    def localized(operand: Operand, block: Block) -> Operand:
        if type(operand) is RegRef:
            return operand.with_reg(localized(operand.reg, block))
        return local.get((operand, block), operand)

    for user in changed:
        if user.opcode.traits & PHI_LIKE:
            uses = user.uses.copy()
            for index in range(0, len(uses), 2):
                if len(edges_of(user)[uses[index]]) <= _MOST_EDGES:
                    uses[index] = localized(uses[index], uses[index + 1])
            user.update(uses=uses)
        else:
            user.update(
                uses=[localized(use, user.parent) for use in user.uses],
                implicit=[localized(use, user.parent) for use in user.implicit],
            )


def _edges_by_value(phi: Instr) -> dict[VReg, list[Block]]:
    edges = defaultdict(list)
    for value, block in zip(phi.uses[::2], phi.uses[1::2], strict=True):
        edges[value].append(block)
    return edges
