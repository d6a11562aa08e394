"""The offset and inline-constant kernels: one value and a batch must agree, to the int64 edges."""

import math
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.targets import subtarget
from amdgpu_isel.targets.answers import Answers

CHIPS = [subtarget(cpu) for cpu in ("tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1200")]
MODES = [(chip, name) for chip in CHIPS for name in chip.address_modes]
INT64 = range(-(2**63), 2**63)
EDGES = sorted(
    value
    for value in {s * 2**n + d for s in (1, -1) for n in range(64) for d in (-4, -1, 0, 1, 63, 64)}
    if value in INT64
)
OPERANDS = [
    *((kind, bits) for kind in ("int", "float") for bits in (16, 32, 64)),
    ("bf16", 16),
    *((kind, 32) for kind in ("v2i16", "v2f16", "v2bf16")),
]

quick = settings(max_examples=100, derandomize=True, deadline=None)
offset_lists = st.lists(st.integers(-10_000, 10_000) | st.integers(INT64[0], INT64[-1]))


def check_offsets(chip, name, offsets):
    mode = chip.address_modes[name]
    assert chip.legal_offsets(name, offsets).tolist() == [mode.folds(each) for each in offsets]
    assert mode.encodes(offsets).tolist() == [mode.encodes(each) for each in offsets]

    immediates, remainders = (part.tolist() for part in chip.split_offsets(name, offsets))
    for offset, immediate, remainder in zip(offsets, immediates, remainders, strict=True):
        assert mode.split(offset) == (immediate, remainder)
        assert immediate + remainder == offset
        assert mode.folds(immediate) and mode.encodes(immediate)
        if not mode.remainder_in_soffset:
            assert (remainder == 0) == mode.folds(offset)
            assert immediate * remainder >= 0
    assert (chip.encode_offsets(name, immediates) * mode.scale).tolist() == immediates


def test_offsets_around_every_power_of_two():
    for chip, name in MODES:
        check_offsets(chip, name, EDGES)


@quick
@given(st.sampled_from(MODES), offset_lists)
def test_any_offsets(chip_and_mode, offsets):
    check_offsets(*chip_and_mode, offsets)


@pytest.mark.parametrize(
    ("cpu", "mode", "offset", "parts"),
    [
        ("gfx900", "global", 8191, (4095, 4096)),
        ("gfx900", "global", -8191, (-4095, -4096)),
        ("gfx900", "flat", -8, (0, -8)),
        ("gfx1010", "flat", 8, (0, 8)),
        ("gfx1010", "scratch", -2055, (-4, -2051)),
        ("gfx900", "mubuf", 4096, (4092, 4)),
        ("gfx900", "mubuf", 8192, (4, 8188)),
        ("gfx900", "mubuf_offen", 8196, (4, 8192)),
    ],
)
def test_splits(cpu, mode, offset, parts):
    assert subtarget(cpu).split_offsets(mode, offset) == parts


def test_any_integer_array_serves():
    chip = subtarget("gfx900")
    for dtype in (np.int8, np.uint8, np.int16, np.uint32, np.uint64, ">i4", object):
        assert chip.split_offsets("global", np.array([127], dtype))[0].tolist() == [127]
    grid = np.arange(-60_000, 60_000).reshape(300, 400).T
    assert (chip.legal_offsets("global", grid) == ((grid >= -4096) & (grid < 4096))).all()
    assert chip.legal_offsets("flat", range(-1, 1)).tolist() == [False, True]
    assert chip.encode_offsets("ds2_b32", np.int32(8)) == 2


@pytest.mark.parametrize(
    ("offsets", "error"),
    [
        (np.array([2**64 - 1], np.uint64), OverflowError),
        ([-1, 2**63], OverflowError),
        ([2**70], OverflowError),
        ([1.5], TypeError),
        (["4"], TypeError),
    ],
)
def test_offsets_that_int64_cannot_hold_are_refused(offsets, error):
    with pytest.raises(error):
        subtarget("gfx900").legal_offsets("global", offsets)


@pytest.mark.parametrize("offsets", [6, [4, 6], np.int64(6)])
def test_an_offset_that_the_field_cannot_hold_is_not_encoded(offsets):
    with pytest.raises(ValueError, match=r"6 is outside the smem range 0\.\.1020 in steps of 4"):
        subtarget("tahiti").encode_offsets("smem", offsets)


@pytest.mark.parametrize(("bits", "code"), [(16, "e"), (32, "f"), (64, "d")])
def test_inline_floats(bits, code):
    inverse_two_pi = 0.15915494309189532
    inline = [0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, inverse_two_pi]
    values = [*inline, -0.0, 3.0, -inverse_two_pi, math.inf, math.nan]
    expected = [True] * len(inline) + [False] * 5
    chip = subtarget("fiji")
    assert chip.inline_constants(values, bits, "float").tolist() == expected
    for signed in (False, True):
        patterns = [int.from_bytes(struct.pack(f">{code}", each), signed=signed) for each in values]
        assert chip.inline_constants(patterns, bits, "float").tolist() == expected
        assert [chip.inline_constants(each, bits, "float") for each in patterns] == expected
    assert subtarget("hawaii").inline_constants(inverse_two_pi, bits, "float") is False


def test_inline_bfloats():
    found = subtarget("gfx950").inline_constants([1.0, -4.0, 1.001, 1.01, math.nan], 16, "bf16")
    assert found.tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(("kind", "bits"), OPERANDS)
def test_inline_integers(kind, bits):
    values = [value for value in EDGES if -(2 ** (bits - 1)) <= value < 2**bits]
    values += [2**bits - 17, 2**bits - 16]
    chip = subtarget("gfx950")
    found = chip.inline_constants(values, bits, kind).tolist()
    assert found == [chip.inline_constants(value, bits, kind) for value in values]
    assert found[-2:] == [False, True]
    small = chip.inline_constants([-17, -16, 64, 65], bits, kind)
    assert small.tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((2**32, 32), OverflowError),
        (([-(2**15) - 1], 16), OverflowError),
        (([1e10], 16, "float"), OverflowError),
        (([1.0], 32), TypeError),
        ((1, 8), ValueError),
        ((1, 32, "floats"), ValueError),
    ],
)
def test_bad_inline_questions(arguments, error):
    with pytest.raises(error):
        subtarget("gfx900").inline_constants(*arguments)


@quick
@given(st.sampled_from(MODES), offset_lists, offset_lists)
def test_priming_changes_no_answer(chip_and_mode, first, second):
    chip, name = chip_and_mode
    mode = chip.address_modes[name]
    answers = Answers(chip)
    for batch in (first, [*second, 2**64 - 1, 2**100]):
        answers.prime(batch)
        for value in (*batch, 12):
            encoded = mode.encode(value) if mode.folds(value) else None
            assert answers.encoded_offset(name, value) == encoded
            assert answers.split(name, value) == mode.split(value)
            inline = value < 2**64 and chip.inline_constants(value, 64)
            assert answers.is_inline(value, 64) is inline


def test_nothing_folds_into_a_mode_that_the_chip_lacks():
    assert Answers(subtarget("tahiti")).encoded_offset("global", 0) is None
