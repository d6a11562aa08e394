"""Names, switches, users' own combines, and the driver's bounds."""

import re
from pathlib import Path

import pytest

from amdgpu_isel import pipeline
from amdgpu_isel.cli.llc import main
from amdgpu_isel.combine import Combines, Stage, combine_names
from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.errors import Error
from amdgpu_isel.match import G, const, variables
from amdgpu_isel.mir import Builder, types
from amdgpu_isel.mir import generic as op
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.combine_notation import function_of
from support.combine_runs import PASSES, Run, Tally, body

a, b, k = variables("a b k")


def test_names_are_described():
    names = combine_names()
    assert all(info.description and "\n" not in info.description for info in names.values())
    assert names["times_minus_one"].description == "G_MUL(x, -1) -> G_SUB(0, x)"
    assert names["form_median"].passes == (PASSES["banks"],)
    assert names["offset_chain"].passes == tuple(PASSES.values())


def test_the_manual_lists_every_name():
    manual = (Path(__file__).parents[2] / "docs" / "combines.md").read_text()
    assert not combine_names().keys() - set(re.findall(r"`(\w+)`", manual))


def test_a_combine_can_be_disabled():
    assert Run("mul(a, 4)").names == {"mul_to_shl"}
    assert not Run("mul(a, 4)", Options(disable=["mul_to_shl"])).names


def test_an_optional_combine_waits_to_be_enabled():
    case = "banks gfx942 s32: ptr_add(ptr, shl(merge[s64](a, 0), s32(2)))"
    assert combine_names()["scaled_index"].optional
    assert not Run(case).names
    assert Run(case, Options(enable=["scaled_index"])).names == {"scaled_index"}


@pytest.mark.parametrize("switch", ["enable", "disable"])
def test_an_unknown_name_is_refused(switch):
    with pytest.raises(Error, match="unknown combine 'mul_to_shift'; did you mean mul_to_shl"):
        Run("a", Options(**{switch: ["mul_to_shift"]}))


def test_nothing_is_combined_without_optimizing():
    assert not Run("mul(a, 4)", Options(optimize=False)).names


@pytest.mark.parametrize(
    ("flags", "opcode"),
    [
        (["-run-pass=amdgpu-prelegalizer-combiner"], "G_SHL"),
        (["-start-after=irtranslator", "-stop-before=localizer"], "G_MUL"),
    ],
)
def test_at_level_zero_a_combiner_runs_only_when_named(flags, opcode, tmp_path):
    source, output = tmp_path / "in.mir", tmp_path / "out.mir"
    source.write_text(str(function_of("mul(a, 4)", types.s32)))
    assert main(["-mcpu=gfx900", "-O0", *flags, str(source), "-o", str(output)]) == 0
    assert opcode in output.read_text()


def test_a_user_adds_combines():
    mine = Combines()
    mine.combine(G.ADD(a, a), G.SHL(a, 1), name="doubling")

    def is_three(_combiner, _instr, k):
        return k == 3

    @mine.combine(G.MUL(a, const(k)), when=is_three, stages=Stage.BEFORE_LEGALIZER)
    def tripling(c, _instr, a):
        """Three times is twice and once more."""
        return c.build(op.G_ADD, a.type, c.build(op.G_ADD, a.type, a, a), a)

    run = Run("mul(a, 3)", Options(rules=[mine]))
    assert [rule.name for rule in run.fired] == ["tripling", "doubling"]
    run.assert_sound()
    assert Run("mul(a, 3)", Options(rules=[mine], disable=["doubling"])).names == {"tripling"}
    assert combine_names([mine])["tripling"].description == "Three times is twice and once more"
    assert "tripling" not in combine_names()


def test_combines_that_undo_each_other_stop_with_a_warning():
    mine, warnings = Combines(), []
    mine.combine(G.SMIN(a, b), G.SMIN(b, a), name="exchange")
    run = Run("smin(a, b)", Options(rules=[mine], warn=warnings.append))
    assert warnings == ["the combines do not settle; the last was exchange (in function: f)"]
    run.assert_sound()


def chain(step, length):
    function = function_of("a, b", types.s32)
    end = function.blocks[0].last
    value, other = (ref.reg for ref in end.implicit)
    builder = Builder(function).before(end)
    for _ in range(length):
        value = step(builder, value, other)
    end.update(implicit=[end.implicit[0].with_reg(value)])
    return function


def applying(*opcodes):
    """A step that applies the first opcode with a constant, and the next with another input."""

    def step(builder, value, other):
        for opcode, operand in zip(opcodes, (builder.constant(types.s32, 1), other), strict=False):
            value = builder.build(opcode, types.s32, *[value, operand][: len(opcode.use_kinds)])
        return value

    return step


@pytest.mark.parametrize(
    "opcodes",
    [
        (op.COPY,),
        (op.G_ADD,),
        (op.G_ADD, op.G_ADD),
        (op.G_SHL, op.G_XOR),
        (op.G_ADD, op.G_SHL),
        (op.G_FNEG, op.G_FMUL),
        (op.G_XOR, op.G_FREEZE),
        (op.G_OR, op.G_UDIV),
    ],
    ids=str,
)
def test_work_on_a_long_chain_is_linear(opcodes):
    def visits(length):
        function, warnings = chain(applying(*opcodes), length), []
        function.observer = tally = Tally()
        options = Options(warn=warnings.append)
        pipeline.run_pass(PASSES["pre"], function, subtarget("gfx900"), options)
        assert not warnings, body(function)[:500]
        return len(tally.answers)

    assert visits(400) <= 4.5 * visits(100)


def test_a_combine_knows_where_it_is_declared():
    rule = next(iter(COMBINES))
    assert "combine(" in Path(rule.file).read_text().splitlines()[rule.line - 1]
