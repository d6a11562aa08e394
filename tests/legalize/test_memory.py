"""Actions and AMDGPU's rules keep what an access reads and writes, at odd sizes too."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from amdgpu_isel import select
from amdgpu_isel.errors import CompileError
from amdgpu_isel.interpret import check
from amdgpu_isel.legalize import CannotLegalize, Legalizer, RuleSet
from amdgpu_isel.legalize.amdgpu import legalize
from amdgpu_isel.mir import MemOperand, intrinsic
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.types import p0, p1, p3, p4, p5, s1, s8, s16, s32, s64, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.one_instruction import Subject

quick = settings(max_examples=12, derandomize=True, deadline=None, database=None)
ACCESSES = [op.G_LOAD, op.G_STORE]
EXTENDING = [op.G_SEXTLOAD, op.G_ZEXTLOAD]
CPUS = st.sampled_from(["tahiti", "hawaii", "gfx900", "gfx1010", "gfx1200"])
ALIGNMENTS = st.sampled_from([1, 2, 4, 16])


def scalars(*widths):
    return st.sampled_from(widths).map(scalar)


def vectors(*widths):
    return st.builds(vector, st.sampled_from([3, 4, 5]), scalars(*widths))


def dwords_of(b, value):
    lanes = b.unmerge(value.type.element, value) if value.type.is_vector else [value]
    wide = scalar(lanes[0].type.bits + -lanes[0].type.bits % 32)
    lanes = [b.resize(op.G_ZEXT, wide, lane) for lane in lanes]
    return [word for lane in lanes for word in (b.unmerge(s32, lane) if wide.bits > 32 else [lane])]


def own_address(b, pointer, offset):
    """An address that no other lane uses."""
    lane, everyone = b.constant(s32, 0), b.constant(s32, -1)
    for half in ("lo", "hi"):
        lane = b.build(intrinsic(f"llvm.amdgcn.mbcnt.{half}"), s32, everyone, lane)
    start = b.build(op.G_SHL, s32, lane, b.constant(s32, 8))
    return b.offset_pointer(
        b.cast(pointer, b.resize(op.G_ZEXT, scalar(pointer.bits), start)), offset
    )


def access(what, ty, in_memory=None, align=1, pointer=p1, ordering=""):
    """A store, or a load of what another store has just put there."""
    subject, in_memory = Subject(), in_memory or ty
    b, address = subject.b, own_address(subject.b, pointer, 0x1000 + align)
    written = MemOperand(False, True, in_memory, pointer.address_space, align, ordering=ordering)
    if what is op.G_STORE:
        subject.instr = b.store(subject.input(ty), address, written)
        return subject.observe([])
    if pointer is not p4:
        whole = scalar(8 * in_memory.bytes)  # the bits that fill the last byte are zero
        value = b.resize(op.G_ZEXT, whole, subject.input(scalar(in_memory.bits)))
        b.store(value, address, written.replace(type=whole))
    loaded = b.load(ty, address, written.replace(loads=True, stores=False), what)
    subject.instr = loaded.definition
    return subject.observe(dwords_of(b, loaded))


def act(subject, action, *arguments):
    getattr(Legalizer(subject.function, RuleSet()), action)(subject.instr, *arguments)
    assert str(subject.function) != str(subject.original)
    subject.assert_same_meaning()


@pytest.mark.parametrize("what", ACCESSES + EXTENDING, ids=str)
@quick
@given(scalars(1, 8, 24, 33, 65, 96), st.sampled_from([7, 32, 100]))
def test_widen(what, in_memory, growth):
    ty = scalar(in_memory.bits + (what in EXTENDING))
    act(access(what, ty, in_memory), "widen_scalar", 0, scalar(ty.bits + growth))


@pytest.mark.parametrize("what", ACCESSES + EXTENDING, ids=str)
@quick
@given(scalars(24, 33, 65, 96), scalars(8, 24, 33, 65, 96), scalars(8, 16, 32, 64))
def test_narrow(what, ty, in_memory, narrow):
    assume(narrow.bits < ty.bits and in_memory.bits + (what in EXTENDING) <= ty.bits)
    act(access(what, ty, in_memory), "narrow_scalar", 0, narrow)


@pytest.mark.parametrize("what", ACCESSES, ids=str)
@quick
@given(vectors(8, 24, 32, 96), st.integers(1, 2))
def test_fewer_and_more_elements(what, ty, lanes):
    act(access(what, ty), "fewer_elements", 0, ty.with_lanes(lanes))
    act(access(what, ty), "more_elements", 0, ty.with_lanes(6))


@pytest.mark.parametrize("what", ACCESSES, ids=str)
@pytest.mark.parametrize("new", [scalar(96), vector(4, scalar(24))], ids=str)
def test_bitcast(what, new):
    act(access(what, vector(3, s32)), "bitcast", 0, new)


@pytest.mark.parametrize("what", ACCESSES + EXTENDING, ids=str)
@quick
@given(scalars(1, 16, 24, 33, 65, 96), st.sampled_from([0, 1, 40]))
def test_lower(what, in_memory, growth):
    act(access(what, scalar(in_memory.bits + growth + (what in EXTENDING)), in_memory), "lower")


@pytest.mark.parametrize("what", ACCESSES, ids=str)
@quick
@given(vectors(1, 8, 24, 33), ALIGNMENTS)
def test_lower_vectors(what, ty, align):
    act(access(what, ty, align=align), "lower")


@pytest.mark.parametrize("what", ACCESSES, ids=str)
def test_an_atomic_access_is_never_split(what):
    subject = access(what, s64, align=8, ordering="seq_cst")
    legalizer = Legalizer(subject.function, RuleSet())
    with pytest.raises(CannotLegalize, match="atomic"):
        legalizer.narrow_scalar(subject.instr, 0, s32)
    with pytest.raises(CannotLegalize, match="atomic"):
        legalizer.lower(subject.instr)
    assert str(subject.function) == str(subject.original)


@pytest.mark.parametrize(
    ("what", "action"),
    [
        (op.G_ATOMICRMW_ADD, ("widen_scalar", 0, s32)),
        (op.G_ATOMICRMW_MIN, ("widen_scalar", 0, s32)),
        (op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, ("widen_scalar", 0, s32)),
        (op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, ("lower",)),
    ],
    ids=str,
)
def test_atomics(what, action):
    subject = Subject()
    uses = [own_address(subject.b, p1, 0x1000), *(subject.input(s8) for _ in what.use_kinds[1:])]
    memory = (MemOperand(True, True, s8, 1, ordering="monotonic"),)
    subject.instr = subject.b.emit(what, [s8, s1][: len(what.def_kinds)], uses, memory=memory)
    act(subject.observe(subject.instr.defs), *action)


def bulk(what, length, align, distance=64):
    subject = Subject()
    b, written = subject.b, MemOperand(False, True, s8, 1, align)
    is_fill = what is op.G_MEMSET
    source = subject.input(s8) if is_fill else own_address(b, p1, 0x1000 + distance)
    memory = (written,) if is_fill else (written, written.replace(loads=True, stores=False))
    size = subject.input(s64) if length is None else b.constant(s64, length)
    uses = [own_address(b, p1, 0x1000), source, size, 0][: len(what.use_kinds)]
    subject.instr = b.emit(what, (), uses, memory=memory)
    return subject.observe([subject.input(s32)])


@pytest.mark.parametrize(
    "what", [op.G_MEMCPY, op.G_MEMCPY_INLINE, op.G_MEMMOVE, op.G_MEMSET], ids=str
)
@quick
@given(st.integers(0, 40), ALIGNMENTS, CPUS, st.sampled_from([-16, 16]))
def test_memcpy_and_kin(what, length, align, cpu, overlap):
    subject = bulk(what, length, align, overlap if what is op.G_MEMMOVE else 64)
    legalize(subject.function, subtarget(cpu), Options())
    assert subject.instr.block is None
    subject.assert_same_meaning(cpu)


@pytest.mark.parametrize(("length", "reason"), [(None, "not a constant"), (-1, "need a loop")])
def test_a_copy_that_needs_a_loop_is_refused(length, reason):
    with pytest.raises(CompileError, match=reason):
        legalize(bulk(op.G_MEMCPY, length, 4).function, subtarget("gfx900"), Options())


@pytest.mark.parametrize("pointer", [p0, p1, p3, p4, p5], ids=str)
@settings(quick, max_examples=20)
@given(
    st.sampled_from(ACCESSES + EXTENDING),
    scalars(1, 8, 16, 24, 33, 64, 65, 96, 160) | vectors(8, 16, 32, 64),
    ALIGNMENTS,
    CPUS,
)
def test_amdgpu_rules(pointer, what, in_memory, align, cpu):
    assume(not (what is op.G_STORE and pointer is p4))
    assume(not (what in EXTENDING and in_memory.is_vector))
    ty = scalar(64 + 64 * (in_memory.bits // 64)) if what in EXTENDING else in_memory
    subject = access(what, ty, in_memory, align, pointer)
    legalize(subject.function, subtarget(cpu), Options())
    subject.assert_same_meaning(cpu)


@pytest.mark.parametrize("cpu", ["hawaii", "gfx900"])
def test_an_underaligned_access_is_made_of_aligned_ones(cpu):
    subject = access(op.G_LOAD, vector(3, s16), align=2, pointer=p3)
    legalize(subject.function, subtarget(cpu), Options())
    accesses = [memory for instr in subject.function.instructions() for memory in instr.memory]
    assert [memory.size for memory in accesses if memory.loads] == [2, 2, 2]


@pytest.mark.parametrize("what", ACCESSES, ids=str)
@pytest.mark.parametrize("ty", [s64, vector(2, s32), vector(4, s32)], ids=str)
def test_gfx6_reaches_lds_that_is_only_aligned_to_dwords(what, ty):
    before = access(what, ty, align=4, pointer=p3).function
    assert check(before, select(before, "tahiti"), "tahiti", trials=2)


@pytest.mark.parametrize("what", ACCESSES, ids=str)
@pytest.mark.parametrize("bits", [176, 208, 1025, 1100])
def test_a_wide_scalar_may_have_any_odd_size(what, bits):
    subject = access(what, scalar(bits), align=4)
    legalize(subject.function, subtarget("gfx900"), Options())
    subject.assert_same_meaning("gfx900")


def test_an_odd_scalar_that_nothing_takes_apart_is_refused_for_that():
    subject = Subject()
    opaque = subject.b.build(op.IMPLICIT_DEF, scalar(999))
    subject.b.store(subject.b.build(op.G_ADD, opaque.type, opaque, opaque), subject.input(p1))
    with pytest.raises(CompileError, match="no instruction takes s999 apart"):
        legalize(subject.function, subtarget("gfx900"), Options())
