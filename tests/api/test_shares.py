"""Sharing a module's functions among processes changes nothing that comes out."""

import os
import signal
import sys

import pytest

from amdgpu_isel import Options, select_files
from amdgpu_isel.api import shares
from amdgpu_isel.mir.text.reader import ModuleReader

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def module(*names):
    body = "\n    %0:_(s32) = COPY $vgpr0\n    %1:_(s32) = G_ADD %0, %0\n    $vgpr0 = COPY %1"
    return "".join(f"---\nname: {name}\nbody: |\n  bb.0:{body}\n...\n" for name in names)


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(shares, "_SMALLEST_SHARE", 10)


def test_functions_come_back_in_order_from_other_processes():
    reader = ModuleReader(module(*"abcde"), "f")
    texts = shares.in_shares(reader, lambda function: f"{function.name} {os.getpid()}", 2)
    names, workers = zip(*map(str.split, texts), strict=True)
    assert names == tuple("abcde") and len(set(workers) - {str(os.getpid())}) == 2


@pytest.mark.parametrize(
    "trouble",
    [
        lambda function: 1 / 0,
        lambda function: print("warning", file=sys.stderr),
        lambda function: function.ir_module.declare_variable("x", "i32"),
        lambda function: os._exit(1),
    ],
)
def test_any_trouble_leaves_the_work_to_the_caller(trouble):
    def work(function):
        if function.name == "b":
            trouble(function)
        return function.name

    assert shares.in_shares(ModuleReader(module(*"abc"), "f"), work, 2) is None


@pytest.mark.parametrize("text", [module(*"abc"), module(*"aba"), module(*"ab") + "name: c\nx"])
def test_results_and_errors_are_those_of_one_process(text):
    def result(jobs):
        (found,) = select_files(["f"], "gfx900", Options(), load=lambda _: text, jobs=jobs)
        return found.text, [*map(str, found.errors)]

    assert result(3) == result(1)


def test_the_caller_hears_the_warnings_of_shared_work():
    text = module(*"abc").replace("    $vgpr0 = COPY", "    G_DEBUGTRAP\n    $vgpr0 = COPY")
    heard = []
    (result,) = select_files(
        ["f"], "gfx900", Options(warn=heard.append), load=lambda _: text, jobs=2
    )
    assert result.text and len(heard) == 3


def test_a_program_may_leave_its_children_to_the_system():
    previous = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert shares.in_shares(ModuleReader(module(*"ab"), "f"), lambda f: f.name, 2) == ["a", "b"]
    finally:
        signal.signal(signal.SIGCHLD, previous)
