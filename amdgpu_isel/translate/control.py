"""Branches, switches and phis."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.ir.values import BasicBlock, Instruction
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, VReg
from amdgpu_isel.translate.translator import Handler, Translator, leaf_types


def _edge_to(t: Translator, target: BasicBlock) -> Block:
    block = t.blocks[target]
    if block not in t.block.successors:
        t.block.successors[block] = Block.CERTAIN
        t.edges.setdefault((t.source, target), []).append(t.block)
    return block


def jump(t: Translator, target: BasicBlock) -> None:
    block = _edge_to(t, target)
    if block is not t.following or not t.optimize:
        t.emit(op.G_BR, (), (block,))


def fork(t: Translator, condition: VReg, taken: Block, skipped: Block) -> None:
    t.block.successors |= dict.fromkeys((taken, skipped), Block.CERTAIN)
    t.emit(op.G_BRCOND, (), (condition, taken))
    t.emit(op.G_BR, (), (skipped,))


def continue_in(t: Translator, block: Block) -> None:
    """Translate the rest of an IR block into a new one, from which nothing falls through."""
    if block not in t.block.successors:
        t.block.successors[block] = Block.CERTAIN
        t.emit(op.G_BR, (), (block,))
    t.enter(block)
    t.following = None


def _branch(t: Translator, instr: Instruction) -> Sequence[VReg]:
    if instr.operands:
        fork(t, t.register(instr.operands[0]), *(_edge_to(t, target) for target in instr.targets))
    else:
        jump(t, instr.targets[0])
    return ()


def _switch(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """A chain of comparisons. Only IR as it was given has one: llc's passes make a tree of it."""
    (value, *cases), (default, *targets) = map(t.register, instr.operands), instr.targets
    for case, target in zip(cases, targets, strict=True):
        rest = t.function.new_block()
        fork(t, t.icmp("eq", value, case), _edge_to(t, target), rest)
        continue_in(t, rest)
    jump(t, default)
    return ()


def _phi(t: Translator, instr: Instruction) -> Sequence[VReg]:
    return [t.emit(op.G_PHI, (ty,), ()).defs[0] for ty in leaf_types(instr.type)]


def finish_phi(t: Translator, phi: Instruction, block: BasicBlock) -> None:
    """Once every block is translated, all that flows into it is known."""
    incoming = [
        (t.registers(value), predecessor)
        for source, value in dict(zip(phi.targets, phi.operands, strict=True)).items()
        for predecessor in t.edges.get((source, block), ())
    ]
    for leaf, result in enumerate(t.values[phi]):
        assert result.definition is not None
        pairs = [(regs[leaf], predecessor) for regs, predecessor in incoming]
        result.definition.update(uses=[operand for pair in pairs for operand in pair])


def _unreachable(t: Translator, instr: Instruction) -> Sequence[VReg]:
    return ()


HANDLERS: dict[str, Handler] = {
    "br": _branch,
    "switch": _switch,
    "phi": _phi,
    "unreachable": _unreachable,
}
