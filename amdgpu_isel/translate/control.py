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


def _branch(t: Translator, instr: Instruction) -> Sequence[VReg]:
    if instr.operands:
        taken, skipped = (_edge_to(t, target) for target in instr.targets)
        t.emit(op.G_BRCOND, (), (t.register(instr.operands[0]), taken))
        t.emit(op.G_BR, (), (skipped,))
    else:
        jump(t, instr.targets[0])
    return ()


def blocks_needed(source: BasicBlock) -> int:
    """A switch becomes a chain of comparisons, each in a block of its own."""
    last = source.instructions[-1]
    return max(len(last.targets) - 1, 1) if last.opcode == "switch" else 1


def _switch(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """Only IR that has not been through llc's passes has one: they make a tree of branches."""
    (value, *cases), (default, *targets) = map(t.register, instr.operands), instr.targets
    first = int(t.block.text.removeprefix("%bb."))
    for number, (case, target) in enumerate(zip(cases, targets, strict=True), 1):
        t.emit(op.G_BRCOND, (), (t.icmp("eq", value, case), _edge_to(t, target)))
        if number < len(cases):
            following = t.function.blocks[first + number]
            t.block.successors[following] = Block.CERTAIN
            t.emit(op.G_BR, (), (following,))
            t.enter(following)
    t.emit(op.G_BR, (), (_edge_to(t, default),))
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
