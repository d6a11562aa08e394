"""Loads that take over the extension, the mask or the extraction that follows them."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SCALAR, amount, element_bits, inner, k, some_users, y
from amdgpu_isel.legalize import Access, Action, Query
from amdgpu_isel.match import G, named, one_use
from amdgpu_isel.match.numbers import is_low_mask
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import PHI_LIKE, Opcode
from amdgpu_isel.mir.types import CONSTANT, Type, s32, scalar

rules = Combines()
combine = rules.combine


_LOADS = (G.LOAD, G.ZEXTLOAD, G.SEXTLOAD)
_EXTENDING_LOAD = {op.G_ANYEXT: op.G_LOAD, op.G_ZEXT: op.G_ZEXTLOAD, op.G_SEXT: op.G_SEXTLOAD}


def _can_load(c: Combiner, opcode: Opcode, ty: Type, load: Instr, bits: int) -> bool:
    if c.before_legalizer:
        return True
    access = Access(scalar(bits), load.memory[0].align, load.memory[0].ordering)
    query = Query(opcode, (ty, load.uses[0].type), access)
    return c.legality.decide(query).action is Action.LEGAL


def _is_whole_unit(bits: int) -> bool:
    return bits >= 8 and bits.bit_count() == 1


def _is_simple(load: Instr) -> bool:
    return len(load.memory) == 1 and not load.memory[0].is_atomic and not load.memory[0].is_volatile


def _worth(extension: Instr) -> tuple[bool, int, bool]:
    """A defined extension saves more than an undefined one, and a sign costs more than zeros."""
    return (
        extension.opcode is not op.G_ANYEXT,
        element_bits(extension),
        extension.opcode is op.G_SEXT,
    )


def best_extension(c: Combiner, instr: Instr) -> Instr | None:
    if (
        len(instr.memory) != 1
        or instr.memory[0].is_atomic
        or not _is_whole_unit(element_bits(instr))
    ):
        return None
    candidates = [
        user
        for user in some_users(instr.defs[0])
        if (load := _EXTENDING_LOAD.get(user.opcode))
        and instr.opcode in (op.G_LOAD, load)
        and _can_load(c, load, user.defs[0].type, instr, instr.memory[0].bits)
    ]
    return max(candidates, key=_worth, default=None)


@combine([load[SCALAR] for load in _LOADS], when=best_extension)
def extending_load(c: Combiner, instr: Instr, best_extension: Instr) -> None:
    """A load does the best of its users' extensions; the other users get a truncation."""
    narrow, wide, extend = instr.defs[0], best_extension.defs[0], best_extension.opcode
    best_extension.erase()
    truncated: dict[Block, VReg] = {}

    def truncated_in(block: Block) -> VReg:
        if block not in truncated:
            c.at(block, instr.next if block is instr.block else block.first_non_phi())
            truncated[block] = c.emit_fresh(op.G_TRUNC, [narrow.type], [wide]).defs[0]
        return truncated[block]

    for user in list(narrow.users):
        agrees = user.opcode in (extend, op.G_ANYEXT)
        if agrees and user.defs[0].type is wide.type:
            c.before(user).replace(user.defs[0], wide)
            user.erase()
        elif agrees and element_bits(user) > wide.type.bits:
            user.set_use(0, wide)
        elif user.opcode.is_generic and not user.opcode.traits & PHI_LIKE:
            user.update(uses=[truncated_in(user.parent) if u is narrow else u for u in user.uses])
    if narrow.users or narrow in c.function.debug_uses:
        c.function.replace_uses(narrow, truncated_in(instr.parent))
    instr.update(_EXTENDING_LOAD[extend], defs=[wide])


def _can_narrow(c: Combiner, load: Instr, opcode: Opcode, bits: int) -> bool:
    if len(load.memory) != 1 or not _is_whole_unit(bits) or bits >= element_bits(load):
        return False
    loaded = load.memory[0].bits
    is_allowed = bits == loaded or (bits < loaded and _is_simple(load))
    return is_allowed and _can_load(c, opcode, load.defs[0].type, load, bits)


def _reload(c: Combiner, load: Instr, dest: VReg, opcode: Opcode, bits: int) -> None:
    access = load.memory[0].replace(type=scalar(bits), metadata=())
    c.before(load).load(dest, load.uses[0], access, opcode)
    load.erase()


def masks_whole_bytes(c: Combiner, _: Instr, inner: Instr, k: int) -> bool:
    return _can_narrow(c, inner, op.G_ZEXTLOAD, k.bit_length())


@combine(
    [G.AND[SCALAR](one_use(named(inner, load)), amount(k)) for load in _LOADS],
    requires=is_low_mask(k),
    when=masks_whole_bytes,
    bonus=1,
)
def masked_load(c: Combiner, instr: Instr, inner: Instr, k: int) -> None:
    """Load only the low bytes that a mask keeps."""
    _reload(c, inner, instr.defs[0], op.G_ZEXTLOAD, k.bit_length())


def extended_bits(c: Combiner, _: Instr, inner: Instr, k: int) -> int | None:
    bits = min(k, inner.memory[0].bits) if inner.memory else 0
    return bits if _can_narrow(c, inner, op.G_SEXTLOAD, bits) else None


@combine(G.SEXT_INREG[SCALAR](one_use(named(inner, G.LOAD)), k), when=extended_bits)
def sign_extended_load(c: Combiner, instr: Instr, inner: Instr, extended_bits: int) -> None:
    """Load only the low bytes that a sign extension keeps."""
    _reload(c, inner, instr.defs[0], op.G_SEXTLOAD, extended_bits)


_SIGNED_BUFFER_LOADS = {
    op.G_AMDGPU_BUFFER_LOAD_UBYTE: (op.G_AMDGPU_BUFFER_LOAD_SBYTE, 8),
    op.G_AMDGPU_BUFFER_LOAD_USHORT: (op.G_AMDGPU_BUFFER_LOAD_SSHORT, 16),
    op.G_AMDGPU_S_BUFFER_LOAD_UBYTE: (op.G_AMDGPU_S_BUFFER_LOAD_SBYTE, 8),
    op.G_AMDGPU_S_BUFFER_LOAD_USHORT: (op.G_AMDGPU_S_BUFFER_LOAD_SSHORT, 16),
}


@combine(
    [
        G.SEXT_INREG(one_use(named(inner, G[load])), bits)
        for load, (_, bits) in _SIGNED_BUFFER_LOADS.items()
    ],
    stages=Stage.AFTER_LEGALIZER,
)
def sign_extended_buffer_load(_: Combiner, instr: Instr, inner: Instr) -> None:
    """A buffer load of a byte or a short can extend the sign by itself."""
    inner.update(_SIGNED_BUFFER_LOADS[inner.opcode][0], defs=instr.defs)


_MAX_DISTANCE = 20


def _can_sink(load: Instr, point: Instr) -> bool:
    """Whether `point` follows soon, with nothing between them that may write to memory."""
    between = load.next
    for _ in range(_MAX_DISTANCE):
        if between is None or between is point or between.has_effects:
            break
        between = between.next
    return between is point


def _suits_scalar_loads(c: Combiner, access: MemOperand) -> bool:
    """Most chips have those only for whole words."""
    is_short = access.address_space == CONSTANT and access.bits <= 128
    return c.options.beyond_llc and is_short and access.align >= 4


def element_access(c: Combiner, instr: Instr, inner: Instr) -> MemOperand | None:
    """The access to the one element, if that is aligned and may take the whole load's place."""
    ty = instr.defs[0].type
    if not _is_simple(inner) or not _is_whole_unit(ty.bits) or not _can_sink(inner, instr):
        return None
    whole = inner.memory[0]
    if whole.bits != inner.defs[0].type.bits or not _can_load(c, op.G_LOAD, ty, inner, ty.bits):
        return None
    if (
        ty.bits < 32
        and direct_constant(instr.uses[1]) is not None
        and _suits_scalar_loads(c, whole)
    ):
        return None
    align = min(whole.align, ty.bytes)
    access = MemOperand(True, False, ty, whole.address_space, align, whole.qualifiers)
    return access if align >= min(ty.bytes, 4) else None


@combine(
    G.EXTRACT_VECTOR_ELT(one_use(named(inner, G.LOAD)), y),
    when=element_access,
    stages=Stage.BEFORE_LEGALIZER,
)
def load_one_lane(
    c: Combiner, instr: Instr, inner: Instr, y: VReg, element_access: MemOperand
) -> None:
    """Load only the element of a vector that is wanted."""
    base, count = inner.uses[0], inner.defs[0].type.lanes
    if y.type.bits < 32:  # it is unsigned, and may not hold the last element's number
        y = c.build(op.G_ZEXT, s32, y)
    if direct_constant(y) is None:  # an index out of range must not make the load fault
        clamp = op.G_AND if count.bit_count() == 1 else op.G_UMIN
        y = c.build(clamp, y.type, y, c.constant(y.type, count - 1))
    ty = scalar(base.type.bits if base.type.bits <= 64 else 32)
    index = y if y.type is ty else c.resize(op.G_SEXT, ty, y)
    offset = c.build(op.G_MUL, ty, index, c.constant(ty, element_access.size))
    (address,) = c.emit_fresh(op.G_PTR_ADD, [base.type], [base, offset]).defs
    c.load(instr.defs[0], address, element_access)
