"""What a file states of a chip holds, whatever the chip inherits."""

import pytest

from amdgpu_isel import TargetError, load_subtargets


@pytest.fixture
def catalog(tmp_path):
    def load(text):
        (tmp_path / "chips.yaml").write_text(f"format: 1\n{text}\n")
        return load_subtargets(tmp_path / "chips.yaml")

    return load


def test_a_limit_outranks_an_inherited_feature_but_not_the_command_line(catalog):
    chips = catalog("chips: {x: {extends: gfx900, limits: {lds_size: 1024, wave_size: 32}}}")
    chip = chips.subtarget("x")
    assert (chip.lds_size, chip.wave_size, chip.has("wavefrontsize64")) == (1024, 32, False)
    assert chips.subtarget("x", "+wavefrontsize64").wave_size == 64


def test_a_default_can_be_removed(catalog):
    chips = catalog("chips: {x: {extends: gfx900, remove: [flat-for-global]}}")
    found = [chips.subtarget(name, "", "amdgcn-amd-amdhsa") for name in ("gfx900", "x")]
    assert [chip.has("flat-for-global") for chip in found] == [True, False]


@pytest.mark.parametrize("stated", ["tahiti", "gfx600"])
@pytest.mark.parametrize("asked", ["tahiti", "gfx600"])
def test_a_chip_is_unsupported_under_all_its_names(catalog, stated, asked):
    with pytest.raises(TargetError, match="is not supported: broken"):
        catalog(f"unsupported: {{{stated}: broken}}").subtarget(asked)
