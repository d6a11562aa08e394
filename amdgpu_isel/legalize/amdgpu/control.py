"""Structured control flow and traps, which become machine instructions this early."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.inputs import load_hidden_argument, read_input
from amdgpu_isel.legalize.query import CannotLegalize, require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, VReg, implicit_use
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.mir.types import p4, s64
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.constrain import classes_of
from amdgpu_isel.targets import Subtarget

_TRAP_ID, _DEBUG_TRAP_ID = 2, 3
_HIDDEN_QUEUE_POINTER = 200
_GET_DOORBELL, _INTERRUPT = 128, 1  # messages
_DOORBELL_BITS, _ABORT_WAVE = 0x3FF, 0x400
_FATAL_HALT = 5


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    rules.intrinsic_handlers(branch=_branch)
    rules.on(op.G_TRAP, op.G_UBSANTRAP).custom(_trap)
    rules.on(op.G_DEBUGTRAP).custom(_debug_trap)


def _only_user(reg: VReg) -> Instr:
    require(reg.has_one_use, "its condition must have exactly one use")
    return next(iter(reg.users))


def _fall_through(block: Block, taken: Block) -> Block:
    others = [successor for successor in block.successors if successor is not taken]
    if len(others) == 1:
        return others[0]
    blocks = block.function.blocks
    if block is blocks[-1]:
        raise CannotLegalize("its branch has no block to fall through to")
    return blocks[blocks.index(block) + 1]


def _branch(b: AMDGPUBuilder, instr: Instr, pseudo: str) -> None:
    """Fuse the intrinsic with its G_BRCOND. The pseudo branches when the condition is false."""
    condition, *mask = instr.defs
    user = _only_user(condition)
    is_negated = user.opcode is op.G_XOR and direct_constant(user.uses[1]) == -1
    branch = _only_user(user.defs[0]) if is_negated else user
    is_branch = branch.opcode is op.G_BRCOND and branch.block is instr.block
    require(is_branch, "its condition must feed a G_BRCOND in the same block")
    jump = branch.next
    require(jump is None or jump.opcode is op.G_BR, "only a G_BR may follow its G_BRCOND")
    taken = branch.uses[1]
    skipped = jump.uses[0] if jump else _fall_through(instr.parent, taken)
    if is_negated:
        taken, skipped = skipped, taken

    mask_class = classes_of(b.subtarget).lane_mask.name
    for reg in (*mask, instr.uses[0]):
        b.in_class(reg, mask_class)
    b.at(instr.parent, branch).machine(pseudo, mask, (instr.uses[0], skipped))
    if jump:
        jump.set_use(0, taken)
    else:
        b.emit(op.G_BR, (), (taken,))
    for fused in dict.fromkeys((branch, user, instr)):
        fused.erase()
    b.erase_unused(user.uses)


def _has_trap_handler(subtarget: Subtarget) -> bool:
    return subtarget.os == "amdhsa" and subtarget.has("trap-handler")


def _debug_trap(b: AMDGPUBuilder, instr: Instr) -> None:
    if _has_trap_handler(b.subtarget):
        b.machine("S_TRAP", (), (_DEBUG_TRAP_ID,))
    else:
        b.warn("debugtrap handler not supported")
    instr.erase()


def _trap(b: AMDGPUBuilder, instr: Instr) -> None:
    if not _has_trap_handler(b.subtarget):
        _leave_for_good(b, instr)
        b.machine("S_ENDPGM", (), (0,))
    elif not b.subtarget.has("doorbell-id"):
        _trap_with_queue_pointer(b)
    elif b.subtarget.has("priv-enabled-trap2-nop-bug"):
        _leave_for_good(b, instr)
        _abort_without_handler(b)
    else:
        b.machine("S_TRAP", (), (_TRAP_ID,))
    instr.erase()


def _trap_with_queue_pointer(b: AMDGPUBuilder) -> None:
    if b.function.ir_module.code_object_version >= 5:
        queue = load_hidden_argument(b, s64, _HIDDEN_QUEUE_POINTER)
    else:
        queue = read_input(b, p4, "queuePtr")
    argument = phys_reg("sgpr0_sgpr1")
    b.emit(op.COPY, (argument,), (queue,))
    b.machine("S_TRAP", (), (_TRAP_ID,), implicit_use(argument))


def _abort_without_handler(b: AMDGPUBuilder) -> None:
    """In privileged mode S_TRAP does nothing, so do what the handler would, and halt."""

    def scalar_op(name: str, *uses: VReg | int) -> VReg:
        result = b.in_class(UNTYPED, "sreg_32")
        b.machine(name, (result,), uses)
        return result

    m0, saved_m0 = phys_reg("m0"), phys_reg("ttmp2")
    b.machine("S_TRAP", (), (_TRAP_ID,))
    doorbell = scalar_op("S_SENDMSG_RTN_B32", _GET_DOORBELL)
    b.machine("S_MOV_B32", (saved_m0,), (m0,))
    message = scalar_op("S_OR_B32", scalar_op("S_AND_B32", doorbell, _DOORBELL_BITS), _ABORT_WAVE)
    b.machine("S_MOV_B32", (m0,), (message,))
    b.machine("S_SENDMSG", (), (_INTERRUPT,))
    b.machine("S_MOV_B32", (m0,), (saved_m0,))

    halt = b.function.new_block()
    b.machine("S_BRANCH", (), (halt,))
    b.block.successors, halt.successors = {halt: Block.CERTAIN}, {halt: Block.CERTAIN}
    b.at(halt).machine("S_SETHALT", (), (_FATAL_HALT,))
    b.machine("S_BRANCH", (), (halt,))


def _leave_for_good(b: AMDGPUBuilder, instr: Instr) -> None:
    """Move the builder to the end of a block without successors, which active lanes reach."""
    block = instr.parent
    if instr.next is None and not block.successors:
        return
    if instr.next is not None:
        block.successors = {_split_behind(instr): Block.CERTAIN // 2}
    dead_end = b.function.new_block()
    block.successors[dead_end] = max(Block.CERTAIN - sum(block.successors.values()), 0)
    b.before(instr).machine("S_CBRANCH_EXECNZ", (), (dead_end,))
    b.at(dead_end)


def _split_behind(instr: Instr) -> Block:
    """Move the rest of its block, with the block's successors, to a new one."""
    block = instr.parent
    rest = block.function.new_block(after=block)
    rest.name = block.name
    rest.attributes = [text for text in block.attributes if text.startswith("%ir-block.")]
    while (moved := instr.next) is not None:
        moved.erase()
        rest.insert(moved)
    rest.successors = block.successors
    for successor in rest.successors:
        for phi in successor.phis():
            phi.update(uses=[rest if operand is block else operand for operand in phi.uses])
    return rest
