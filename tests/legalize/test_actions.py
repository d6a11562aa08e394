"""Each generic action keeps the meaning of an instruction, at odd widths too."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from amdgpu_isel.legalize import CannotLegalize, Legalizer, RuleSet
from amdgpu_isel.mir import flags, parse
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.operands import ShuffleMask, int_const, int_predicate
from amdgpu_isel.mir.types import p1, s1, s8, s16, s32, s64, scalar, vector
from support.one_instruction import Subject

WIDTHS = (1, 8, 24, 32, 33, 65, 96)
quick = settings(max_examples=5, derandomize=True, deadline=None, database=None)
thorough = settings(quick, max_examples=20)


def opcodes(names):
    return [opcode("G_" + name) for name in names.split()]


BITWISE = opcodes("AND OR XOR FREEZE SELECT")
COUNTS = opcodes("CTLZ CTTZ CTPOP CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF")
CARRYING = opcodes("UADDO USUBO SADDO SSUBO UADDE USUBE SADDE SSUBE")
MULTIPLIES = opcodes("UMULO SMULO UMULH SMULH")
SHIFTS = opcodes("SHL LSHR ASHR")
SATURATING = opcodes("UADDSAT USUBSAT SADDSAT SSUBSAT USHLSAT SSHLSAT")
EXTREMES = opcodes("SMIN SMAX UMIN UMAX ABS ABDS ABDU")
DIVISIONS = opcodes("SREM UREM SDIVREM UDIVREM")
TURNS = opcodes("ROTL ROTR FSHL FSHR")
RESIZABLE = [
    *(*BITWISE, *COUNTS, *CARRYING, *MULTIPLIES, *SHIFTS),
    *opcodes("ADD SUB MUL SEXT_INREG BITREVERSE BSWAP ICMP"),
]


def types(widths=WIDTHS, lanes=(1,)):
    return st.builds(vector, st.sampled_from(lanes), st.sampled_from(widths).map(scalar))


def value_index(what):
    return int(what in COUNTS or what is op.G_ICMP)


def subject_of(data, what, ty):
    """An instruction on values of type `ty`, with whatever else its opcode takes."""
    subject, bits, flag = Subject(), ty.element.bits, ty.with_element(s1)
    assume(what is not op.G_BSWAP or bits % 16 == 0)
    if what is op.G_SEXT_INREG:
        assume(bits > 1)
        return subject.finish(what, [ty], ty, data.draw(st.integers(1, bits - 1)))
    if what is op.G_ICMP:
        predicate = int_predicate(data.draw(st.sampled_from(["eq", "ne", "ult", "sge", "sgt"])))
        left = subject.input(ty)
        # Sparse differences let the lower parts decide.
        difference = subject.b.constant(ty, 1 << data.draw(st.integers(0, bits - 1)))
        difference = subject.b.build(op.G_AND, ty, difference, subject.input(ty))
        right = subject.b.build(op.G_XOR, ty, left, difference)
        return subject.finish(what, [flag], predicate, left, right)
    if what in COUNTS:
        result = ty.with_element(s16)
        shift = op.G_SHL if "TTZ" in what.name else op.G_LSHR
        value = subject.b.build(shift, ty, subject.input(ty), subject.below(ty, bits))
        return subject.finish(what, [result], value)
    if what in SHIFTS or what.name.endswith("SHLSAT"):
        if what in SHIFTS and data.draw(st.booleans()):
            amount = subject.b.constant(ty.with_element(s8), data.draw(st.integers(0, bits - 1)))
        else:
            amount = subject.below(ty, bits)
        return subject.finish(what, [ty], ty, amount)
    if what in TURNS:
        constant = data.draw(st.none() | st.integers(0, 2 * bits))
        amount = ty if constant is None else subject.b.constant(ty, constant)
        return subject.finish(what, [ty], *[ty] * (len(what.use_kinds) - 1), amount)
    if what is op.G_SELECT and data.draw(st.booleans()):
        flag = s1
    by_digit = {"0": ty, "1": flag}
    results, sources = ([by_digit[k] for k in kinds] for kinds in (what.def_kinds, what.use_kinds))
    if what in DIVISIONS:  # a positive divisor
        assume(bits > 2)
        divisor = subject.below(ty, (1 << bits - 1) - 1)
        sources[1] = subject.b.build(op.G_ADD, ty, divisor, subject.b.constant(ty, 1))
    return subject.finish(what, results, *sources)


def act(subject, action, *arguments, rules=None):
    getattr(Legalizer(subject.function, rules or RuleSet()), action)(subject.instr, *arguments)
    assert str(subject.function) != str(subject.original)
    subject.assert_same_meaning()


def widths_for(what):
    return (16, 48, 96) if what is op.G_BSWAP else WIDTHS


@pytest.mark.parametrize("what", [*RESIZABLE, *SATURATING, *EXTREMES, *DIVISIONS], ids=str)
@quick
@given(st.data())
def test_widen(what, data):
    ty = data.draw(types(widths_for(what), (1, 3)))
    growth = data.draw(st.sampled_from([16, 32] if what is op.G_BSWAP else [1, 7, 32, 100]))
    wide = ty.with_element(scalar(ty.element.bits + growth))
    act(subject_of(data, what, ty), "widen_scalar", value_index(what), wide)


@pytest.mark.parametrize("what", RESIZABLE, ids=str)
@quick
@given(st.data())
def test_narrow(what, data):
    ty = data.draw(types((48, 96) if what is op.G_BSWAP else (24, 33, 64, 65, 96)))
    narrow = data.draw(types([bits for bits in (16, 32, 64) if bits < ty.bits]))
    act(subject_of(data, what, ty), "narrow_scalar", value_index(what), narrow)


@pytest.mark.parametrize("what", [*BITWISE, op.G_UADDE, op.G_ICMP, op.G_SEXT_INREG], ids=str)
@quick
@given(st.data())
def test_fewer_and_more_elements(what, data):
    ty = data.draw(types((1, 24, 33), (3, 4, 5)))
    fewer = ty.with_lanes(data.draw(st.integers(1, ty.lanes - 1)))
    act(subject_of(data, what, ty), "fewer_elements", 0, fewer)
    act(subject_of(data, what, ty), "more_elements", 0, ty.with_lanes(6))


@pytest.mark.parametrize("what", [op.G_AND, op.G_OR, op.G_XOR, op.G_SELECT], ids=str)
@pytest.mark.parametrize("new", [scalar(24), vector(2, scalar(12))], ids=str)
def test_bitcast(what, new):
    ty = vector(3, s8)
    act(Subject().finish(what, [ty], *[s1] * (what is op.G_SELECT), ty, ty), "bitcast", 0, new)


HELPFUL = opcodes("UMIN CTLZ CTPOP CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF ROTL ROTR FSHL FSHR")


@pytest.mark.parametrize(
    "what",
    [
        *(*COUNTS, *CARRYING, *MULTIPLIES, *SATURATING, *EXTREMES, *DIVISIONS, *TURNS),
        *opcodes("SELECT SEXT_INREG BSWAP BITREVERSE"),
    ],
    ids=str,
)
@settings(quick, max_examples=8)
@given(st.data())
def test_lower_whichever_opcodes_are_legal(what, data):
    rules = RuleSet()
    rules.on(*data.draw(st.lists(st.sampled_from(HELPFUL), max_size=4))).legal()
    rules.on(what).lower()
    ty = data.draw(types(widths_for(what), (1, 3)))
    act(subject_of(data, what, ty), "lower", rules=rules)


@thorough
@given(st.sampled_from(opcodes("ZEXT SEXT ANYEXT")), types((1, 24, 33)), types((64, 65, 96)))
def test_narrow_extension(what, source, result):
    act(Subject().finish(what, [result], source), "narrow_scalar", 0, s32)


@thorough
@given(types((33, 65, 96)), st.integers(), st.sampled_from([s8, s32]))
def test_resize_constant(ty, value, narrow):
    for action, new in (("narrow_scalar", narrow), ("widen_scalar", scalar(128))):
        act(Subject().finish(op.G_CONSTANT, [ty], int_const(ty.bits, value)), action, 0, new)


@pytest.mark.parametrize("bits", [33, 65, 96])
@pytest.mark.parametrize(("action", "new"), [("narrow_scalar", 32), ("widen_scalar", 128)])
def test_resize_undef(bits, action, new):
    subject = Subject().finish(op.G_IMPLICIT_DEF, [scalar(bits)])
    getattr(Legalizer(subject.function, RuleSet()), action)(subject.instr, 0, scalar(new))
    undefined = [i for i in subject.function.instructions() if i.opcode is op.G_IMPLICIT_DEF]
    assert {instr.defs[0].type.bits for instr in undefined} == {new}


@thorough
@given(types((1, 8, 24, 33)), st.integers(2, 4), types((4, 16, 32, 64, 160)))
def test_resize_and_lower_merge_and_unmerge(part, count, new):
    whole = scalar(part.bits * count)
    action = "widen_scalar" if new.bits > part.bits else "narrow_scalar"
    for arguments, index in (
        ((op.G_MERGE_VALUES, [whole], *[part] * count), 1),
        ((op.G_UNMERGE_VALUES, [part] * count, whole), 0),
    ):
        act(Subject().finish(*arguments), action, index, new)
        act(Subject().finish(*arguments), "lower")


@pytest.mark.parametrize(
    ("action", "index", "new"),
    [
        ("widen_scalar", 0, vector(6, s32)),
        ("widen_scalar", 1, s32),
        ("narrow_scalar", 1, s8),
        ("fewer_elements", 0, vector(3, scalar(24))),
        ("more_elements", 0, vector(7, scalar(24))),
    ],
)
def test_build_vector(action, index, new):
    ty = vector(6, scalar(24))
    act(Subject().finish(op.G_BUILD_VECTOR, [ty], *[ty.element] * 6), action, index, new)


@thorough
@given(st.data())
def test_insert_and_extract(data):
    whole = data.draw(types((65, 96)) | types((24,), (3, 4)) | st.just(p1))
    part = data.draw(types((1, 24, 33, 48)) | types((8, 24), (2,)))
    offset = data.draw(st.integers(0, whole.bits - part.bits) | st.sampled_from([0, 24]))
    assume(offset + part.bits <= whole.bits)
    extract, insert = (op.G_EXTRACT, [part], whole, offset), (op.G_INSERT, [whole], whole, part)
    act(Subject().finish(*extract), "lower")
    act(Subject().finish(*extract), "narrow_scalar", 1, s32)
    act(Subject().finish(*insert, offset), "lower")
    if whole.is_scalar:
        act(Subject().finish(*insert, offset), "narrow_scalar", 0, s32)
        act(Subject().finish(*insert, offset), "widen_scalar", 0, scalar(128))
        act(Subject().finish(*extract), "widen_scalar", 1, scalar(128))
        if part.is_scalar:
            act(Subject().finish(*extract), "widen_scalar", 0, s64)


@pytest.mark.parametrize("is_insert", [False, True])
@thorough
@given(st.data())
def test_element_access(is_insert, data):
    ty = data.draw(types((1, 16, 24), (3, 4, 6)))
    subject, lane = Subject(), data.draw(st.none() | st.integers(0, ty.lanes - 1))
    number = subject.below(s32, ty.lanes) if lane is None else subject.b.constant(s32, lane)
    if is_insert:
        subject.finish(op.G_INSERT_VECTOR_ELT, [ty], ty, ty.element, number)
    else:
        subject.finish(op.G_EXTRACT_VECTOR_ELT, [ty.element], ty, number)
    index = int(not is_insert)
    choices = [
        ("lower",),
        ("fewer_elements", index, ty.with_lanes(2)),
        ("more_elements", index, ty.with_lanes(8)),
        ("widen_scalar", 1 - index, s32),
    ]
    for element in (s8, s32):
        if ty.element is s16 and ty.bits % element.bits == 0:
            choices.insert(0, ("bitcast", index, vector(ty.bits // element.bits, element)))
    act(subject, *data.draw(st.sampled_from(choices)))


@thorough
@given(st.data())
def test_shuffle(data):
    ty = data.draw(types((1, 24), (3, 4)))
    mask = data.draw(st.lists(st.integers(-1, 2 * ty.lanes - 1), min_size=3, max_size=4))
    assume(max(mask) >= 0)
    arguments = op.G_SHUFFLE_VECTOR, [ty.with_lanes(len(mask))], ty, ty, ShuffleMask(tuple(mask))
    act(Subject().finish(*arguments), "lower")
    act(Subject().finish(*arguments), "fewer_elements", 0, ty.with_lanes(2))
    act(Subject().finish(*arguments), "more_elements", 0, ty.with_lanes(6))


LOOP = """
---
name: loop
body: |
  bb.0:
    %0:_(s96) = COPY $vgpr0_vgpr1_vgpr2
    %1:_(s72) = G_TRUNC %0
    %2:_({ty}) = {cast} %1
    %3:_(s32) = G_CONSTANT i32 1
  bb.1:
    %4:_({ty}) = G_PHI %2, %bb.0, %6, %bb.1
    %5:_(s32) = G_PHI %3, %bb.0, %7, %bb.1
    %6:_({ty}) = G_MUL %4, %2
    %7:_(s32) = G_SUB %5, %3
    %9:_(s1) = G_ICMP intpred(eq), %5, %3
    G_BRCOND %9, %bb.1
    G_BR %bb.2
  bb.2:
    S_ENDPGM 0, implicit %6
...
"""


@pytest.mark.parametrize(
    ("ty", "action", "new"),
    [
        ("s65", "widen_scalar", scalar(96)),
        ("s65", "narrow_scalar", s32),
        ("<3 x s24>", "fewer_elements", vector(2, scalar(24))),
        ("<3 x s24>", "more_elements", vector(4, scalar(24))),
    ],
)
def test_phi(ty, action, new):
    subject = Subject()
    text = LOOP.format(ty=ty, cast="G_TRUNC" if ty == "s65" else "G_BITCAST")
    subject.original, subject.function = parse(text)["loop"], parse(text)["loop"]
    subject.instr = subject.function.blocks[1].first
    act(subject, action, 0, new)


def test_widening_drops_the_flags_that_high_bits_could_break():
    subject = Subject().finish(op.G_ADD, [s8], s8, s8, flags=flags.NUW | flags.NSW)
    act(subject, "widen_scalar", 0, s32)
    assert not subject.instr.flags


def test_an_action_that_does_not_apply_changes_nothing():
    subject = Subject().finish(op.G_ROTL, [s8], s8, s8)
    legalizer = Legalizer(subject.function, RuleSet())
    with pytest.raises(CannotLegalize):
        legalizer.widen_scalar(subject.instr, 0, s32)
    with pytest.raises(CannotLegalize, match="no way to narrow G_ROTL"):
        legalizer.narrow_scalar(subject.instr, 0, s1)
    assert str(subject.function) == str(subject.original)
