"""Gets a value from VGPRs into an operand that must be scalar.

Where the program promises that all lanes agree, the first lane speaks for them. Elsewhere a
waterfall loop runs the instruction once for each distinct value, with just those lanes enabled.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEF, KILLED
from amdgpu_isel.mir.instr import Block, Instr, RegRef, VReg, register_of
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, PhysReg, reg_class
from amdgpu_isel.mir.types import s1, s32, s64, scalar
from amdgpu_isel.regbank.constrain import classes_of
from amdgpu_isel.regbank.forms import emit_machine
from amdgpu_isel.regbank.mapper import Mapper

_BALLOT = intrinsic("llvm.amdgcn.ballot")


def first_lane(mapper: Mapper, value: VReg) -> VReg:
    """What the first active lane holds, in SGPRs."""
    if value.bank == SGPR:
        return value
    if value.type.bits % 32:
        assert mapper.point is not None
        raise mapper.refusal(mapper.point, "a scalar operand must fill whole registers")
    value = mapper.moved(value, VGPR)
    mapper.bank = VGPR
    words, vector_word = [], reg_class("vgpr_32")
    for word in [value] if value.type.bits == 32 else mapper.unmerge(s32, value):
        word.reg_class = word.reg_class or vector_word
        if not word.reg_class.is_subclass_of(vector_word):
            word = mapper.copy(mapper.function.new_register(word.type, VGPR, vector_word), word)
        words.append(mapper.function.new_register(word.type, SGPR, reg_class("sreg_32_xm0")))
        emit_machine(mapper, mapper.subtarget, "V_READFIRSTLANE_B32", words[-1:], [word])
    if len(words) == 1:
        return words[0]
    mapper.bank = SGPR
    if value.type.is_vector and value.type.element is not s32:
        return mapper.cast(value.type, mapper.merge(scalar(value.type.bits), words))
    return mapper.merge(value.type, words)


def run_in_waterfall(mapper: Mapper, instrs: Sequence[Instr], operands: Iterable[VReg]) -> None:
    """Loop over consecutive instructions, so that they see `operands` in SGPRs.

    Building goes on behind the loop.
    """
    varying = [operand for operand in dict.fromkeys(operands) if operand.bank != SGPR]
    if not varying:
        return
    for type in (operand.type for operand in varying):
        if type.bits % 32 or (type.is_vector and type.bits <= 64):
            raise mapper.refusal(instrs[0], f"an operand of type {type} cannot be made scalar")
    function, subtarget = mapper.function, mapper.subtarget
    lanes, exec_mask = subtarget.wave_size, subtarget.exec
    mask_class = classes_of(subtarget).lane_mask
    saved, unset, carried, remaining = (
        function.new_register(reg_class=mask_class) for _ in range(4)
    )

    mapper.before(instrs[0]).build(op.IMPLICIT_DEF, unset)
    in_vgprs = [mapper.moved(operand, VGPR) for operand in varying]
    save = emit_machine(mapper, subtarget, f"S_MOV_B{lanes}", [saved], [exec_mask])
    head, loop, body, restore, _ = mapper.splitter.cut(save, 3)
    body.successors = dict.fromkeys((restore, loop), Block.CERTAIN // 2)

    mapper.at(loop).build(op.PHI, carried, unset, head, remaining, body)
    current, matches = _pick_lanes(mapper, in_vgprs)
    ballot = mapper.build(_BALLOT, function.new_register(scalar(lanes), SGPR, mask_class), matches)
    emit_machine(
        mapper, subtarget, f"S_AND_SAVEEXEC_B{lanes}", [remaining], [RegRef(ballot, KILLED)]
    )

    replacements = dict(zip(varying, current, strict=True))
    for instr in instrs:
        instr.erase()
        instr.uses = [replacements.get(use, use) for use in instr.uses]
        body.insert(instr)
    mapper.at(body)
    emit_machine(mapper, subtarget, f"S_XOR_B{lanes}_term", [exec_mask], [exec_mask, remaining])
    emit_machine(mapper, subtarget, "SI_WATERFALL_LOOP", [], [loop])
    emit_machine(mapper.at(restore), subtarget, f"S_MOV_B{lanes}_term", [exec_mask], [saved])
    mapper.after(save)


def _pick_lanes(mapper: Mapper, values: list[VReg]) -> tuple[list[VReg], VReg]:
    """The first lane's values, and which lanes hold the very same."""
    firsts: list[VReg] = []
    matches = None
    for value in values:
        firsts.append(first := first_lane(mapper, value))
        part = s32 if value.type.bits % 64 else s64
        own, wanted = [value], [first]
        if value.type.bits > part.bits:
            mapper.bank = VGPR
            own = mapper.unmerge(part, value)
            mapper.bank = SGPR
            wanted = mapper.unmerge(part, first)
        mapper.bank = VCC
        for pair in zip(wanted, own, strict=True):
            equal = mapper.icmp("eq", *pair, s1)
            matches = mapper.build(op.G_AND, s1, matches, equal) if matches else equal
    assert matches is not None
    return firsts, matches


def call(mapper: Mapper, instr: Instr) -> None:
    """A call through a pointer that varies loops, with the copies of its arguments and results."""
    callee = instr.uses[0]
    if type(callee) is not VReg or callee.bank == SGPR:
        return
    passed = {ref.reg for ref in instr.implicit if not ref.flags & DEF}
    returned = {ref.reg for ref in instr.implicit if ref.flags & DEF}
    scratch = mapper.function.frame_register("scratchRSrcReg")
    before = _frame_side(mapper, instr, "ADJCALLSTACKUP")
    after = _frame_side(mapper, instr, "ADJCALLSTACKDOWN")
    arguments = [
        copy
        for copy in reversed(before)
        if copy.opcode is op.COPY
        and (_is_among(copy.defs[0], passed) or register_of(copy.uses[0]) is scratch)
    ]
    results = [c for c in after if c.opcode is op.COPY and _is_among(c.uses[0], returned)]
    # The loop takes these from where they are. It goes in front of the call, so what else lies
    # among the arguments stays before it, and what lies among the results stays behind.
    for copy in arguments:
        copy.erase()
        instr.parent.insert(copy, instr)
    run_in_waterfall(mapper, [*arguments, instr, *results], [callee])


def _is_among(operand: PhysReg | VReg | RegRef, registers: set[PhysReg]) -> bool:
    return register_of(operand) in registers


def _frame_side(mapper: Mapper, call: Instr, end: str) -> list[Instr]:
    """The instructions between a call and one end of its frame, nearest first."""
    backwards = end == "ADJCALLSTACKUP"
    found = []
    instr = call.prev if backwards else call.next
    while instr is not None and instr.opcode.name != end:
        found.append(instr)
        instr = instr.prev if backwards else instr.next
    if instr is None:
        raise mapper.refusal(call, f"the call has no {end} in its block")
    return found
