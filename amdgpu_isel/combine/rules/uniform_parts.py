"""After bank selection: the uniform terms of a varying value, and copies to VGPRs."""

from __future__ import annotations

from amdgpu_isel.analysis.values import defined_by
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import LOGIC, a, b, inner, some_users, x
from amdgpu_isel.match import G, named, one_use, root
from amdgpu_isel.match.facts import flags_of, is_constant, same_block
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s32

rules = Combines()
combine = rules.combine

COPY = G[op.COPY]


@question(Basis.HEURISTIC)
def reads_one_scalar(c: Combiner) -> bool:
    """With room for two on the constant bus, one instruction takes all three operands."""
    return c.subtarget.constant_bus_limit == 1


for join in (G.ADD, *LOGIC):
    no_wrap = flags_of(root) & flags_of(inner) & NUW
    combine(
        join[s32, VGPR](one_use(named(inner, join(x, COPY(a[SGPR])))), COPY(b[SGPR])),
        join(x, COPY[s32, VGPR](join[s32, SGPR](a, b, flags=no_wrap)), flags=no_wrap),
        requires=same_block(inner, root),
        worth=reads_one_scalar() & ~is_constant(a) & ~is_constant(b),
        stages=Stage.AFTER_BANKS,
        name="gather_uniform_terms",
    )

_TAKE_ONLY_VGPRS = (op.G_STORE, op.G_PHI, op.COPY, op.G_MERGE_VALUES, op.G_BUILD_VECTOR)


def is_better_by_parts(c: Combiner, instr: Instr, inner: Instr) -> bool:
    """Arithmetic can read a pair of SGPRs where it is, and some chips move a pair at once."""
    if instr.implicit or inner.uses[0].type.bits % 32:
        return False
    users = some_users(instr.defs[0])
    if instr.defs[0].type.bits == 64 and any(u.opcode not in _TAKE_ONLY_VGPRS for u in users):
        return False
    if inner.uses[0].type is not s32 or not c.subtarget.has_instruction("V_MOV_B64_e32"):
        return True
    return not all(defined_by(op.G_UNMERGE_VALUES, part) for part in inner.uses)


@combine(
    [
        COPY[VGPR](one_use(named(inner, join[SGPR])))
        for join in (G.MERGE_VALUES, G.BUILD_VECTOR, G.CONCAT_VECTORS)
    ],
    requires=same_block(inner, root),
    when=is_better_by_parts,
    stages=Stage.AFTER_BANKS,
)
def copy_by_parts(c: Combiner, instr: Instr, inner: Instr) -> None:
    """The parts need not be lined up in SGPRs on their way."""
    copies = {part: c.copy(part.type, part) for part in dict.fromkeys(inner.uses)}
    c.build(inner.opcode, instr.defs[0], *(copies[part] for part in inner.uses))
