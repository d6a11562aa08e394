import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import amdgpu_isel
from amdgpu_isel import rules
from amdgpu_isel.targets import arrays

SAXPY = Path(__file__).parents[2] / "examples/saxpy.mir"


def opcodes(function):
    return [instr.opcode.name for instr in function.instructions()]


def test_select_gives_a_copy():
    module = amdgpu_isel.read(SAXPY)
    before = str(module)
    selected = amdgpu_isel.select(module, amdgpu_isel.subtarget("gfx1200"))
    assert "GLOBAL_STORE_DWORD_SADDR" in opcodes(selected["saxpy"])
    assert str(module) == before


def test_a_failure_leaves_the_callers_function_intact():
    function = amdgpu_isel.run_passes(amdgpu_isel.read(SAXPY)["saxpy"], "regbankselect", "tahiti")
    (function,) = amdgpu_isel.parse(str(function).replace("G_SHL", "G_SDIV"))
    text = str(function)
    with pytest.raises(amdgpu_isel.CompileError) as caught:
        amdgpu_isel.select(function, "tahiti")
    assert caught.value.function == "saxpy"
    assert "G_SDIV" in caught.value.instruction
    assert str(function) == text


def test_the_selector_asks_about_offsets_in_numpy_batches(monkeypatch):
    batches = []
    offsets = arrays.offsets
    monkeypatch.setattr(arrays, "offsets", lambda values: batches.append(values) or offsets(values))
    module = amdgpu_isel.parse(SAXPY.read_text().replace("i64 4096", "i64 3332"))
    batched = amdgpu_isel.select(module, "gfx906")
    assert any(isinstance(batch, list) and 3332 in batch for batch in batches)
    assert str(batched) == str(
        amdgpu_isel.select(module, "gfx906", amdgpu_isel.Options(batch=False))
    )


def test_files_are_selected_in_order_on_any_executor(tmp_path):
    paths = [SAXPY, tmp_path / "missing.mir", SAXPY]
    with ThreadPoolExecutor(2) as executor:
        first, missing, last = amdgpu_isel.select_files(paths, "gfx900", executor=executor)
    assert first.text == last.text == str(amdgpu_isel.select(amdgpu_isel.read(SAXPY), "gfx900"))
    assert missing.text is None
    assert isinstance(missing.errors[0], FileNotFoundError)


@pytest.mark.parametrize("option", ["rules", "enable", "disable"])
def test_one_item_is_not_taken_for_a_list(option):
    a, b = rules.variables("a b")
    mine = rules.SelectionRules()
    mine.rule(rules.G.ADD(a, b), rules.M.S_ADD_I32(a, b))
    with pytest.raises(TypeError, match=option):
        amdgpu_isel.Options(**{option: mine if option == "rules" else "fuse_multiply_add"})


def test_a_path_is_not_taken_for_code():
    with pytest.raises(TypeError, match="expected a Module or a Function"):
        amdgpu_isel.select(SAXPY, "gfx900")


def test_a_copy_stands_alone_and_a_pickle_is_refused():
    module = amdgpu_isel.read(SAXPY)
    expected = str(amdgpu_isel.select(module, "gfx900"))
    twin = copy.deepcopy(module)
    copy.copy(module["saxpy"]).blocks[0].last.erase()
    assert str(amdgpu_isel.select(module, "gfx900")) == expected
    module["saxpy"].blocks[0].last.erase()
    assert str(amdgpu_isel.select(twin, "gfx900", amdgpu_isel.Options(optimize=1))) == expected
    with pytest.raises(TypeError, match="pickle"):
        pickle.dumps(twin)
