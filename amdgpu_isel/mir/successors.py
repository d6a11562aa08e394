"""The control-flow edges that a block's instructions imply, and their probabilities."""

from __future__ import annotations

from amdgpu_isel.mir.instr import Block
from amdgpu_isel.mir.opcode import BARRIER, DEBUG_INFO, TERMINATOR


def implied_successors(block: Block, following: Block | None) -> list[Block]:
    """The blocks that it branches to, then the next one if control can fall through."""
    branches = [instr for instr in block if instr.opcode.traits & TERMINATOR]
    targets = [use for instr in branches for use in instr.uses if type(use) is Block]
    last = next((instr for instr in reversed(block) if not instr.opcode.traits & DEBUG_INFO), None)
    if following is not None and not (last and last.opcode.traits & BARRIER):
        targets.append(following)
    return list(dict.fromkeys(targets))


def normalized(weights: dict[Block, int]) -> dict[Block, int]:
    """Weights scaled to sum to `Block.CERTAIN`; all zero means evenly."""
    total = sum(weights.values())
    if total == Block.CERTAIN:
        return weights
    if not total:
        weights, total = dict.fromkeys(weights, 1), len(weights)
    return {to: (weight * Block.CERTAIN + total // 2) // total for to, weight in weights.items()}


def are_predictable(block: Block, following: Block | None) -> bool:
    """Whether a reader would infer exactly the successors that the block has."""
    last = block.last
    if not block.successors and last is not None and last.opcode.traits & BARRIER:
        return Block not in map(type, last.uses)  # an exit, which spares a walk through it
    implied = normalized(dict.fromkeys(implied_successors(block, following), 0))
    return list(implied.items()) == list(block.successors.items())
