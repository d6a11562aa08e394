"""Code that was translated for one chip, and is asked for on another."""

import re

import pytest

import amdgpu_isel
from amdgpu_isel import KernelBuilder, TargetError
from amdgpu_isel.cli.main import main
from amdgpu_isel.mir.types import p1


def translated_for(cpu):
    k = KernelBuilder("f", cpu, {"out": p1}, workgroup_size=(8, 8))
    k.store(k.global_id(1), k.arguments[0])
    return str(k.finish())


@pytest.fixture
def kernel(tmp_path):
    (tmp_path / "k.mir").write_text(translated_for("gfx900"))
    return str(tmp_path / "k.mir")


@pytest.mark.parametrize("command", ["select", "compile", "verify", "diff"])
@pytest.mark.parametrize(("cpu", "cause"), [("gfx90a", "packed-tid"), ("gfx1201", "lane mask")])
def test_no_command_makes_code_of_it(kernel, capfd, command, cpu, cause):
    assert main([command, kernel, "--cpu", cpu]) == 2
    out, errors = capfd.readouterr()
    assert not out
    assert cause in errors


def test_compare_shows_it_on_any_chip(kernel, capfd):
    assert main(["compare", kernel, "--cpus", "gfx900,gfx90a,gfx1201"]) == 0
    assert "gfx1201" in capfd.readouterr().out


def test_a_chip_that_agrees_takes_it(kernel):
    assert amdgpu_isel.select(amdgpu_isel.read(kernel), "gfx906")["f"].header.flag("selected")


@pytest.mark.parametrize(("origin", "other"), [("gfx900", "gfx90a"), ("gfx90a", "gfx900")])
def test_the_places_of_its_inputs_tell_where_no_chip_is_named(origin, other):
    module = amdgpu_isel.parse(re.sub(r' "target-cpu"="\w+"', "", translated_for(origin)))
    assert amdgpu_isel.select(module, origin)["f"].header.flag("selected")
    with pytest.raises(TargetError, match="packed-tid"):
        amdgpu_isel.select(module, other)


def test_selected_code_is_not_relabelled():
    selected = amdgpu_isel.select(amdgpu_isel.parse(translated_for("gfx900")), "gfx900")
    with pytest.raises(TargetError, match="selected already"):
        amdgpu_isel.select(selected, "gfx906")
