"""Checks the rule of SSA form that needs dominators: every path to a use passes its definition."""

from __future__ import annotations

from collections.abc import Iterator

from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.check.problem import Problem
from amdgpu_isel.mir.flags import UNDEF
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Operand, RegRef
from amdgpu_isel.mir.opcode import PHI_LIKE


def undominated_uses(function: Function) -> Iterator[Problem]:
    """Instructions that some path reaches without passing the block of one of their sources."""
    if len(function.blocks) < 2 or not function.header.flag("isSSA", True):
        return
    tree, entry = Dominators(function), function.blocks[0]
    for reg in function.registers:
        if reg.users and (made := reg.definition) and (home := made.block) is not entry:
            for user in reg.users:
                if (
                    user.block is not home
                    and not tree.block_dominates(made.parent, user.parent)
                    and not user.opcode.traits & PHI_LIKE
                    and reg in map(_read, user.inputs)
                ):
                    yield Problem(user, f"{reg} is used before its definition", reg)
    for block in function.blocks:
        for phi in block.phis():
            for reg, source in zip(map(_read, phi.uses[::2]), phi.uses[1::2], strict=True):
                made = reg.definition if reg else None
                if made and not tree.block_dominates(made.parent, source):
                    yield Problem(phi, f"{reg} is not defined at the end of {source}", reg)


def _read(operand: Operand) -> Operand:
    """The register whose value matters."""
    if type(operand) is RegRef:
        return None if operand.flags & UNDEF else operand.reg
    return operand
