"""Reading and writing MIR."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel import Error, ParseError, parse, read
from amdgpu_isel.mir import Builder, Function, generic, types
from amdgpu_isel.mir.flags import INSTRUCTION_FLAGS
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.text import shapes
from support import golden
from support.llvm import needs_llvm, run

EVERY_FORM = Path(__file__).with_name("every_form.mir")


def function(*lines):
    return "name: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)


def llc_bodies(text):
    printed = run("llc", "-x", "mir", "-mcpu=gfx900", "-run-pass=none", "-o", "-", stdin=text)
    return without_node_numbers(printed)


def without_node_numbers(mir):
    return golden.bodies(re.sub(r"!\d+", "!", mir))


@needs_llvm
def test_bodies_print_as_llc_prints_them():
    assert without_node_numbers(str(read(EVERY_FORM))) == llc_bodies(EVERY_FORM.read_text())


@needs_llvm
def test_llc_reads_our_output_as_it_reads_the_input():
    assert llc_bodies(str(read(EVERY_FORM))) == llc_bodies(EVERY_FORM.read_text())


def test_the_header_survives():
    again = parse(str(read(EVERY_FORM)))["operands"]
    assert again.header.get("alignment") == "4"
    assert again.header.flag("machineFunctionInfo.mode.ieee", True) is False
    assert again.header.number("frameInfo.maxAlignment") == 16
    assert "preferred-register: '$vgpr7'" in str(again)
    assert {str(reg): str(live) for reg, live in again.live_ins.items()} == {"$vgpr0": "%0"}


@pytest.mark.parametrize("path", [EVERY_FORM, *golden.INPUTS], ids=lambda path: path.stem)
def test_reading_then_writing_is_stable_with_or_without_remembered_shapes(path, monkeypatch):
    once = str(read(path))
    assert str(parse(once)) == once
    shapes.SHAPES.clear()
    shapes.FAMILIES.clear()
    monkeypatch.setattr("amdgpu_isel.mir.text.block_reader.remember_shape", lambda *_: None)
    assert str(read(path)) == once


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.data())
def test_built_functions_read_back_the_same(data):
    made = Function(data.draw(st.sampled_from(["f", "a b", "it's", "x: #y"])))
    builder = Builder(made)
    ty = types.vector(data.draw(st.integers(1, 5)), types.scalar(data.draw(st.integers(1, 130))))
    values = [builder.constant(ty, data.draw(st.integers()))]
    for opcode in data.draw(st.lists(st.sampled_from([generic.G_ADD, generic.G_SHL]), max_size=8)):
        sources = [data.draw(st.sampled_from(values)) for _ in range(2)]
        flags = sum(data.draw(st.sets(st.sampled_from(list(INSTRUCTION_FLAGS.values())))))
        values.append(builder.build(opcode, ty, *sources, flags=flags))
    for kind, bits in (("half", 16), ("float", 32), ("double", 64)):
        constant = FloatConst(kind, data.draw(st.integers(0, 2**bits - 1)))
        builder.build(generic.G_FCONSTANT, types.scalar(bits), constant)
    (again,) = parse(str(made))
    assert again.name == made.name
    assert [i.uses for i in again.instructions()][-3:] == [i.uses for i in made.instructions()][-3:]
    assert str(again) == str(made)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.removesuffix("...\n"),
        lambda text: text.replace("\n    %", "\n    ; a comment, with = and ::\n\n      %"),
        lambda text: re.sub(
            r"(\n    %.*)", lambda line: line[0].replace(", %", " ,%") + " ; end", text
        ),
        lambda text: text.replace("\nbody:", "\n# between fields\nbody:"),
    ],
)
def test_a_file_saved_another_way_reads_the_same(respell, tmp_path):
    clean = EVERY_FORM.read_text().replace("\n    %slot =", "\n   %slot =")
    (tmp_path / "saved.mir").write_bytes(respell(clean).encode())
    assert str(read(tmp_path / "saved.mir")) == str(parse(clean))


@pytest.mark.parametrize(
    ("line", "column", "reason"),
    [
        ("%1:_(s32) = G_ADDD %0, %0", 17, "did you mean G_ADD"),
        ("%1:vgrp(s32) = COPY %0", 8, "unknown register class or bank 'vgrp'"),
        ("%1:_(q32) = COPY %0", 10, "expected a type"),
        ("%1:_(s32) = COPY $vgpr9999", 22, "unknown register name"),
        ("%1:_(s32) = G_ADD %0", 17, "expected 2 source operands"),
        ("%1:_(s64) = G_ADD %0, %0", 17, "must have the type s64"),
        ("%1:_(s32) = G_ADD %0, 5", 17, "must be a virtual register"),
        ("%1:_(s32) = G_ADD %0, %7(s32)", 27, "%7 is never defined"),
        ("%0:_(s32) = COPY $vgpr1", 5, "%0 is defined twice"),
        ("%1:_(s32) = COPY %1", 5, "in terms of itself"),
        ("%1:_(s32) = G_FCONSTANT float 0.1", 35, "not exactly a float"),
        ("G_BR %bb.4", 10, "undefined block"),
        ("G_STORE %0, %0 :: (stor (s32))", 23, "expected a memory operand"),
    ],
)
def test_malformed_mir_is_located(line, column, reason):
    with pytest.raises(ParseError) as caught:
        parse(function("%0:_(s32) = COPY $vgpr0", line), "k.mir")
    head, shown, caret = str(caught.value).split("\n")
    assert head.startswith(f"k.mir:5:{column}: error: ")
    assert reason in head
    assert shown == f"    {line}"
    assert caret == " " * (column - 1) + "^"


def test_a_remembered_shape_does_not_hide_a_type_error():
    lines = ["%0:_(s32) = COPY $vgpr0", "%1:_(s32) = G_ADD %0, %0", "%2:_(s16) = G_TRUNC %0"]
    with pytest.raises(ParseError, match=r"7:17: error: source 2 must have the type s32"):
        parse(function(*lines, "%3:_(s32) = G_ADD %0, %2"))


def test_a_remembered_shape_does_not_hide_a_wrong_edge():
    first = function("successors: %bb.1", "%0:_(s32) = COPY $vgpr0")
    phi = "  bb.{0}:\n    %{0}:_(s32) = G_PHI %0(s32), %bb.0\n"
    with pytest.raises(ParseError, match=r"9:5: error: %bb\.0 is not a predecessor"):
        parse(first + phi.format(1) + phi.format(2))


def test_a_half_selected_function_is_read_as_it_is():
    lines = "%0:sgpr(s32) = COPY $sgpr0", "%1:sreg_32(s16) = COPY %0(s32)"
    assert lines[1] in str(parse("failedISel: true\n" + function(*lines)))
    with pytest.raises(ParseError, match="cannot change the type"):
        parse(function(*lines))


def test_a_misspelled_field_or_function_gets_the_nearest_name():
    with pytest.raises(ParseError, match="did you mean legalized"):
        parse("name: f\nlegalised: true\n")
    with pytest.raises(Error, match="did you mean operands"):
        read(EVERY_FORM)["operand"]


def test_a_block_name_with_a_comma_is_quoted():
    assert 'bb.0 (%ir-block."a, b"):' in str(parse("name: f\nbody: |\n  bb.0.a, b:\n    S_NOP 0\n"))


def test_memory_model_relaxations_are_read():
    assert "G_FENCE 4, 2, mmra !3" in str(parse(function("G_FENCE 4, 2, mmra !3")))
