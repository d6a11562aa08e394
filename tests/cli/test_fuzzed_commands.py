"""Mutated inputs end in valid output or in an error that says where, through both commands."""

import gc

import pytest

from support import fuzz, fuzz_commands, fuzz_ir, llvm


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    threshold = gc.get_threshold()
    yield
    gc.enable()
    gc.set_threshold(*threshold)


def outcomes_of(mutator, command_for, count):
    outcomes = {}
    for number in range(count):
        text, chip, detail = mutator.case(number)
        kind, details = fuzz_commands.outcome(*command_for(number, chip, detail), text, chip)
        outcomes[kind] = details
    assert {kind: outcomes[kind] for kind in outcomes if kind not in fuzz_commands.OUTCOMES} == {}
    return outcomes.keys()


def test_mir():
    mutator = fuzz.Mutator(fuzz.seeds_in([fuzz.ROOT / "tests/golden/regbankselect"]))
    assert outcomes_of(mutator, fuzz_commands.mir_command, 200) >= {"result", "located error"}


@llvm.needs_llvm
def test_llvm_ir():
    mutator = fuzz_ir.Mutator([fuzz.ROOT / "examples"])
    assert outcomes_of(mutator, fuzz_commands.ir_command, 16) >= {"result", "refused by LLVM"}
