"""An image load fetches only the channels that are read."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.match import G
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.image_operands import image_access
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import s32

rules = Combines()
combine = rules.combine


def words_read(combiner: Combiner, instr: Instr) -> list[int] | None:
    """The dwords of the result that must stay, if there are others. A status always does."""
    access = image_access(instr)
    if access is None or access.operation.gathers or not access.dmask or len(instr.defs) != 1:
        return None
    result, channels = instr.defs[0], access.dmask.bit_count()
    if result.type is not s32.with_lanes(channels + bool(access.texfail)) or not result.users:
        return None
    if any(u.opcode is not op.G_UNMERGE_VALUES or u.defs[0].type is not s32 for u in result.users):
        return None
    if any(memory.is_volatile for memory in instr.memory):
        return None
    read = [at for at in range(channels) if any(user.defs[at].users for user in result.users)]
    read = read or [0]
    return [*read, *range(channels, result.type.lanes)] if len(read) < channels else None


@combine(G.AMDGPU_INTRIN_IMAGE_LOAD, when=words_read, stages=Stage.AFTER_LEGALIZER)
def narrow_image_load(combiner: Combiner, instr: Instr, words_read: list[int]) -> None:
    """Drop from an image load's DMASK the channels that nothing reads."""
    access = image_access(instr)
    assert access is not None
    channels = [1 << bit for bit in range(4) if access.dmask >> bit & 1]
    dmask = sum(channel for at, channel in enumerate(channels) if at in words_read)
    uses = access._replace(dmask=dmask).legalized_uses(has_result=True)
    ty = s32.with_lanes(len(words_read))
    result = combiner.emit(instr.opcode, (ty,), uses, memory=instr.memory).defs[0]
    words = combiner.unmerge(s32, result) if ty.is_vector else [result]
    for user in list(instr.defs[0].users):
        for at, word in zip(words_read, words, strict=True):
            combiner.replace(user.defs[at], word)
        user.erase()
    instr.erase()
