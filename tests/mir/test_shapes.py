"""A line that is read by its remembered shape gives what reading it token by token gives."""

import pytest

from amdgpu_isel import ParseError, parse
from amdgpu_isel.mir.text import shapes
from support import fuzz

LOOP = """\
name: f
body: |
  bb.0:
    successors: %bb.1(0x80000000)
    %1:_(s32) = G_CONSTANT i32 1
    %2:_(s32) = G_CONSTANT i32 2
  bb.1:
    successors: %bb.1(0x80000000)
    %3:_(s32) = G_PHI %1(s32), %bb.0, %5(s32), %bb.1
    %4:_(s32) = G_PHI %2(s32), %bb.0, %6(s32), %bb.1
    %5:_(s32) = G_ADD %3, %4
    %6:_(s32) = G_ADD %5, %4
    G_BR %bb.1
"""


def reading(text):
    try:
        module = parse(text)
    except ParseError:
        return None
    return str(module), [(f.next_register, f.meaningless) for f in module]


def forget_shapes(monkeypatch):
    shapes.SHAPES.clear()
    shapes.FAMILIES.clear()
    monkeypatch.setattr("amdgpu_isel.mir.text.block_reader.remember_shape", lambda *_: None)


def test_mutated_functions_read_alike_with_and_without_shapes(monkeypatch):
    mutator = fuzz.Mutator(fuzz.seeds_in([fuzz.ROOT / "tests/golden/regbankselect"]))
    texts = [mutator.case(number)[0] for number in range(1500)]
    remembered = [*map(reading, texts)]
    assert 300 < remembered.count(None) < 1200
    forget_shapes(monkeypatch)
    assert [*map(reading, texts)] == remembered


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("%6(s32), %bb.1", "%7(s32), %bb.1", "%7 is never defined"),
        ("%6(s32), %bb.1", "%6(s32), %bb.7", "undefined block"),
        ("%2(s32), %bb.0", "%bb.0(s32), %bb.0", "undefined block"),
        ("%6:_(s32) = G_ADD %5, %4", "%6:_(s64) = G_ZEXT %5", "already has the type s32"),
        ("%6:_(s32) = G_ADD %5", "%05:_(s32) = G_ADD %5", "%5 is defined twice"),
        ("%6:_(s32) = G_ADD %5", "%bb.6:_(s32) = G_ADD %5", "unknown subregister"),
        ("i32 2", "i32 two", "expected a machine operand"),
    ],
)
def test_a_known_shape_excuses_no_error(old, new, reason):
    parse(LOOP)
    with pytest.raises(ParseError, match=reason):
        parse(LOOP.replace(old, new))


def test_a_known_shape_excuses_no_phi_with_two_values_from_one_block():
    assert parse(LOOP)["f"].meaningless is None
    _, reason = parse(LOOP.replace("%2(s32), %bb.0", "%2(s32), %bb.1"))["f"].meaningless
    assert reason == "two values come from one block"


def test_a_block_of_many_passages_reads_whole_and_locates_its_last_line():
    lines = [f"    %{n}:_(s32) = G_CONSTANT i32 {-n}\n" for n in range(3000)]
    text = "name: f\nbody: |\n  bb.0:\n" + "".join(lines)
    function = parse(text)["f"]
    assert "".join(lines) in str(function)
    assert function.next_register == 3000
    with pytest.raises(ParseError, match="defined twice") as caught:
        parse(text + lines[7])
    assert caught.value.line == 3004
