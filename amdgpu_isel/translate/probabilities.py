"""How likely each way of a branch is. Block placement and register allocation go by it.

The weights are those of LLVM's estimates, to which its later passes are tuned.
"""

from __future__ import annotations

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.ir import types as ir_types
from amdgpu_isel.ir.values import BasicBlock, Instruction, Number, Value
from amdgpu_isel.mir.instr import Block
from amdgpu_isel.mir.successors import normalized
from amdgpu_isel.translate.translator import Translator

# How often a block runs: never, as a trap does, as a call of a cold function does, and otherwise.
_NEVER, _AT_MOST_ONCE, _SELDOM, _USUALLY = 0, 1, 0xFFFF, 0xFFFFF
_TRIPS = 31  # round a loop for each exit from it

_LIKELY, _UNLIKELY, _EVEN = (20, 12), (12, 20), (1, 1)
_EQUALITIES = {"eq": _UNLIKELY, "ne": _LIKELY}
_AGAINST_CONSTANT = {
    0: {**_EQUALITIES, "slt": _UNLIKELY, "sgt": _LIKELY},
    1: {"slt": _UNLIKELY},
    -1: {**_EQUALITIES, "sgt": _LIKELY},
}
_OF_FLOATS = {
    **dict.fromkeys(("oeq", "ueq"), _UNLIKELY),
    **dict.fromkeys(("one", "une"), _LIKELY),
    "ord": (_USUALLY, 1),
    "uno": (1, _USUALLY),
}


def weigh_branches(t: Translator, post_order: list[BasicBlock]) -> None:
    forks = [block for block in t.function.blocks if len(block.successors) > 1]
    for block in forks:
        block.successors = normalized(dict.fromkeys(block.successors, 1))
    if not forks or not t.optimize:
        return
    cycles = Cycles(t.function, Dominators(t.function))
    frequencies: dict[Block, int] = {}
    for source in post_order:
        block, last = t.blocks[source], source.instructions[-1]
        ahead = [frequencies.get(t.blocks[target], _USUALLY) for target in last.targets]
        frequencies[block] = min(max(ahead, default=_USUALLY), _own_frequency(t, source))
        if last.opcode == "br" and len(block.successors) == 2:
            stated = t.module.integers(last.metadata.get("!prof", ""))
            weights = (
                [weight & 0xFFFFFFFF for weight in stated]
                if len(stated) == 2
                else _by_destination(block, ahead, cycles) or _by_condition(last.operands[0])
            )
            block.successors = normalized(dict(zip(block.successors, weights, strict=True)))


def _own_frequency(t: Translator, source: BasicBlock) -> int:
    callees = [t.declaration(instr.call.callee) for instr in source.instructions if instr.call]
    attributes = [callee.attributes for callee in callees if callee]
    if source.instructions[-1].opcode == "unreachable":
        return _AT_MOST_ONCE if any("noreturn" in each for each in attributes) else _NEVER
    return _SELDOM if any("cold" in each for each in attributes) else _USUALLY


def _by_destination(block: Block, frequencies: list[int], cycles: Cycles) -> list[int] | None:
    loop = cycles.innermost.get(block)
    weights = [
        max(frequency // _TRIPS, 1) if frequency and loop and target not in loop else frequency
        for target, frequency in zip(block.successors, frequencies, strict=True)
    ]
    return None if weights == [_USUALLY, _USUALLY] else weights


def _by_condition(condition: Value) -> tuple[int, int]:
    """Values are seldom equal, negative or NaN."""
    if not isinstance(condition, Instruction) or condition.opcode not in ("icmp", "fcmp"):
        return _EVEN
    predicate, (left, right) = [*condition.keywords][-1], condition.operands
    if condition.opcode == "fcmp":
        return _OF_FLOATS.get(predicate, _EVEN)
    if left.type.kind == ir_types.POINTER:
        return _EQUALITIES.get(predicate, _EVEN)
    if not isinstance(right, Number) or _is_one_bit(left):
        return _EVEN
    return _AGAINST_CONSTANT.get(right.value, {}).get(predicate, _EVEN)


def _is_one_bit(value: Value) -> bool:
    mask = value.operands[1] if isinstance(value, Instruction) and value.opcode == "and" else None
    return isinstance(mask, Number) and (mask.value & (1 << mask.type.bits) - 1).bit_count() == 1
