"""Loads that do the packing which follows them, and addresses that are known or cheap."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.analysis.values import defined_by
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import nth
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.rules.products import INDEXED_SUMS, has_narrow_twin
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import UNDEF, amount, inner, k, x, y
from amdgpu_isel.match import G, amdgcn, named, root
from amdgpu_isel.match.facts import has_one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, s16, s32, s64, v2s16

rules = Combines()
combine = rules.combine


def has_final_layout(c: Combiner, _: Instr) -> bool:
    return c.subtarget.os in ("amdhsa", "amdpal")  # elsewhere the linker lays it out


@combine(amdgcn("groupstaticsize"), when=has_final_layout, stages=Stage.AFTER_LEGALIZER)
def known_lds_size(c: Combiner, _: Instr) -> int:
    """Once the legalizer has placed every variable, dynamic LDS has a constant address."""
    return c.function.header.number("machineFunctionInfo.ldsSize")


combine(G.PTR_ADD(UNDEF, x), G.IMPLICIT_DEF(), stages=Stage.ALWAYS, name="offset_from_undef")

for pattern, product, extends in INDEXED_SUMS:
    combine(
        pattern,
        product,
        requires=[k < 31, *extends],
        worth=has_one_use(inner),  # a shift and two additions take no less than the multiplier
        needs="mad-u64-u32",
        unless=["addr64", "lshl-add-u64-inst"],
        stages=Stage.AFTER_BANKS,
        name="lone_scaled_index",
    )

for high, multiply_add in ((G.UMULH, G.AMDGPU_MAD_U64_U32), (G.SMULH, G.AMDGPU_MAD_I64_I32)):
    combine(
        high[s32, VGPR](x, y),
        nth(1, G.UNMERGE_VALUES[s32](multiply_add[s64](x, y, G.CONSTANT[s64](0)))),
        worth=has_narrow_twin(root, x, y),  # which then takes the low half
        needs="mad-u64-u32",
        stages=Stage.AFTER_BANKS,
        name="both_halves_of_product",
    )


def loads_what_is_kept(_: Combiner, __: Instr, inner: Instr, k: int) -> bool:
    bits = inner.memory[0].bits if len(inner.memory) == 1 and not inner.memory[0].is_atomic else 0
    return bits in (8, 16) and k == (1 << bits) - 1 and inner.defs[0].type is s32


_LOAD = named(inner, G.LOAD)


@combine(
    [G.AND[s16, s32](source, amount(k)) for source in (_LOAD, G.TRUNC(_LOAD))],
    when=loads_what_is_kept,
    stages=Stage.AFTER_LEGALIZER,
)
def load_clears_the_rest(_: Combiner, instr: Instr, inner: Instr) -> VReg:
    """A narrow load fills its register with zeros anyway, whoever else reads it."""
    inner.update(op.G_ZEXTLOAD)
    kept: VReg = instr.uses[0]
    return kept


# For each load and size, the loads into the low half of a register and into the high half.
_INTO_HALVES = {
    (op.G_LOAD, 16): (op.G_AMDGPU_LOAD_D16_LO, op.G_AMDGPU_LOAD_D16_HI),
    (op.G_ZEXTLOAD, 16): (op.G_AMDGPU_LOAD_D16_LO, op.G_AMDGPU_LOAD_D16_HI),
    (op.G_LOAD, 8): (op.G_AMDGPU_LOAD_D16_LO_U8, op.G_AMDGPU_LOAD_D16_HI_U8),
    (op.G_ZEXTLOAD, 8): (op.G_AMDGPU_LOAD_D16_LO_U8, op.G_AMDGPU_LOAD_D16_HI_U8),
    (op.G_SEXTLOAD, 8): (op.G_AMDGPU_LOAD_D16_LO_I8, op.G_AMDGPU_LOAD_D16_HI_I8),
}
_SPACES = (FLAT, GLOBAL, LOCAL, CONSTANT, PRIVATE)


class HalfLoad(NamedTuple):
    """`load` can become `opcode`, and put its half beside that of `word`."""

    load: Instr
    opcode: Opcode
    word: VReg | None
    is_low: bool = False


def _load_behind(half: VReg, pair: Instr) -> Instr | None:
    """The load in the pair's block that gives this half, and nothing else."""
    cut = half.definition
    if cut is None or cut.opcode is not op.G_TRUNC or not half.has_one_use:
        return None
    load = cut.uses[0].definition
    if load is None or load.block is not pair.block or len(load.memory) != 1:
        return None
    result, access = load.defs[0], load.memory[0]
    is_plain = result.type is s32 and result.bank == VGPR and not access.is_atomic
    is_known = (load.opcode, access.bits) in _INTO_HALVES and access.address_space in _SPACES
    return load if is_plain and is_known and result.has_one_use else None


def half_load(c: Combiner, instr: Instr, x: VReg, y: VReg) -> HalfLoad | None:
    """The load of one half, if the other half is in its place in a VGPR by then."""
    for side, (half, other) in enumerate(((x, y), (y, x))):
        load = _load_behind(half, instr)
        if load is None:
            continue
        opcode = _INTO_HALVES[load.opcode, load.memory[0].bits][side]
        if defined_by(op.G_IMPLICIT_DEF, other):
            if side:
                return HalfLoad(load, opcode, None)
        elif word := _holder(c, other, load, instr, is_high=not side):
            return HalfLoad(load, opcode, word, not side)
    return None


def _holder(c: Combiner, half: VReg, load: Instr, pair: Instr, *, is_high: bool) -> VReg | None:
    """A register that is there before `load`, and has `half` low or can be made to have it high."""
    maker = half.definition
    if maker is None or half.bank != VGPR or (is_high and not _load_behind(half, pair)):
        return None
    if maker.opcode is op.G_TRUNC and maker.uses[0].type is s32:
        half, maker = maker.uses[0], maker.uses[0].definition
    is_ready = (
        maker and maker is not load and (maker.block is not load.block or c.precedes(maker, load))
    )
    return half if is_ready else None


@combine(
    G.BUILD_VECTOR[v2s16, VGPR](x, y),
    when=half_load,
    needs="d16-preserves-unused-bits",
    unless="use-real-true16",
    stages=Stage.AFTER_BANKS,
    bonus=1,
)
def load_into_half(c: Combiner, _: Instr, half_load: HalfLoad) -> VReg:
    """A load writes one half of a register, and keeps the other."""
    load, opcode, word, is_low = half_load
    if word is None:
        rest = c.before(load).undef(v2s16)
    elif is_low:  # the high half is loaded first
        first = word.definition
        assert first is not None
        into_high = _INTO_HALVES[first.opcode, first.memory[0].bits][1]
        rest = _reloaded(c, first, into_high, c.before(first).undef(v2s16))
    else:
        c.before(load)
        rest = c.build(
            op.G_BITCAST, v2s16, word if word.type is s32 else c.build(op.G_ANYEXT, s32, word)
        )
    return _reloaded(c, load, opcode, rest)


def _reloaded(c: Combiner, load: Instr, opcode: Opcode, rest: VReg) -> VReg:
    result: VReg = (
        c.before(load).emit(opcode, [v2s16], [load.uses[0], rest], memory=load.memory).defs[0]
    )
    c.undef(load.defs[0])
    load.erase()
    return result
