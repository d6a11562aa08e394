import copy
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.mir.registers import (
    AGPR,
    SGPR,
    VCC,
    VGPR,
    class_for,
    phys_reg,
    reg_class,
    reg_class_names,
    subreg,
    subreg_at,
)
from support.llvm import needs_llvm, run

classes = st.sampled_from(reg_class_names()).map(reg_class)


def name_of(found):
    return found and found.name


@pytest.mark.parametrize(
    ("first", "second", "common"),
    [
        ("sreg_32_xexec_hi", "sreg_32_xm0", "sreg_32_xexec_hi_and_sreg_32_xm0"),
        ("sreg_32_xexec", "sreg_32_xm0", "sreg_32_xm0_xexec"),
        ("vs_32", "av_32", "vgpr_32"),
        ("vs_16", "sreg_32", "sreg_32"),
        ("vs_16", "vgpr_32", None),
        ("av_64_align2", "vreg_64", "vreg_64_align2"),
        ("sreg_128_xnull", "sgpr_128", "sgpr_128"),
        ("ccr_sgpr_64", "gfx_ccr_sgpr_64", None),
        ("sreg_64", "vreg_64", None),
        ("vreg_64", "vreg_96", None),
        ("vreg_1", "vgpr_32", None),
    ],
)
def test_common_subclass(first, second, common):
    assert name_of(reg_class(first).common_subclass(reg_class(second))) == common


@settings(derandomize=True, max_examples=200, deadline=None)
@given(classes, st.data())
def test_common_subclass_is_the_greatest_lower_bound(first, data):
    peers = [other for other in map(reg_class, reg_class_names()) if other.bits == first.bits]
    second = data.draw(st.sampled_from(peers))
    common = first.common_subclass(second)
    within_both = [c for c in peers if c.is_subclass_of(first) and c.is_subclass_of(second)]
    if common is None:
        assert not within_both
    else:
        assert common.is_subclass_of(first) and common.is_subclass_of(second)
        assert all(other.is_subclass_of(common) for other in within_both)


@pytest.mark.parametrize(
    ("name", "allocatable"),
    [("vs_32", "vgpr_32"), ("sreg_256", "sgpr_256"), ("sreg_64", "sreg_64"), ("ttmp_32", None)],
)
def test_allocatable_class(name, allocatable):
    assert name_of(reg_class(name).allocatable_class()) == allocatable


@pytest.mark.parametrize(
    ("whole", "index", "with_part", "part"),
    [
        ("sreg_64", "sub0", "sreg_64", "sreg_32_xexec_hi_and_sreg_32_xm0"),
        ("sreg_64", "sub1", "sreg_64", "sreg_32_xm0"),
        ("sgpr_128", "sub2_sub3", "sgpr_128", "sgpr_64"),
        ("sgpr_128", "sub1_sub2", None, None),
        ("sreg_128", "sub0", "sreg_128_xnull", "sreg_32_xm0_xexec"),
        ("vreg_96_align2", "sub0_sub1", "vreg_96_align2", "vreg_64_align2"),
        ("vreg_96_align2", "sub1_sub2", "vreg_96_align2", "vreg_64"),
        ("vgpr_32", "hi16", "vgpr_32", "vgpr_16"),
        ("vgpr_32", "sub0", None, None),
        ("vreg_64", "sub2", None, None),
    ],
)
def test_subregisters_of_a_class(whole, index, with_part, part):
    assert name_of(reg_class(whole).with_subreg(subreg(index))) == with_part
    assert name_of(reg_class(whole).subreg_class(subreg(index))) == part


@pytest.mark.parametrize(
    ("bank", "bits", "aligned", "name"),
    [
        (SGPR, 16, False, "sreg_32"),
        (SGPR, 64, True, "sreg_64"),
        (SGPR, 96, True, "sgpr_96"),
        (VGPR, 16, False, "vgpr_16"),
        (VGPR, 32, True, "vgpr_32"),
        (VGPR, 128, True, "vreg_128_align2"),
        (AGPR, 1024, False, "areg_1024"),
        (VGPR, 48, False, None),
        (VGPR, 416, False, None),
        (VCC, 1, False, None),
    ],
)
def test_class_for(bank, bits, aligned, name):
    assert name_of(class_for(bank, bits, aligned)) == name


@pytest.mark.parametrize(
    ("name", "bank", "bits", "units", "base"),
    [
        ("vgpr1_vgpr2", VGPR, 64, ("vgpr1", "vgpr2"), "vreg_64"),
        ("agpr2_agpr3", AGPR, 64, ("agpr2", "agpr3"), "areg_64_align2"),
        ("vgpr200_hi16", VGPR, 16, ("vgpr200",), "vgpr_16"),
        ("vcc", SGPR, 64, ("vcc_lo", "vcc_hi"), "sreg_64"),
        ("m0", SGPR, 32, ("m0",), "sreg_32"),
        ("mode", None, 0, (), None),
    ],
)
def test_physical_register(name, bank, bits, units, base):
    register = phys_reg(name)
    assert (register.bank, register.bits, register.units) == (bank, bits, units)
    assert name_of(register.base_class) == base
    assert str(register) == f"${name}"


@pytest.mark.parametrize(
    "name", ["", "vgpr", "vgpr01", "sgpr106", "sgpr1_sgpr2", "vgpr0_vgpr2", "vgpr0_sgpr1", "eax"]
)
def test_unknown_physical_register(name):
    with pytest.raises(KeyError):
        phys_reg(name)


@pytest.mark.parametrize("name", ["", "sub", "sub32", "sub01", "sub0_sub2", "sub0_lo16"])
def test_unknown_subregister(name):
    with pytest.raises(KeyError):
        subreg(name)


def test_subregister_by_position():
    assert subreg_at(64, 64) is subreg("sub2_sub3")
    assert subreg_at(48, 16) is subreg("sub1_hi16")
    assert subreg_at(0, 224) is None
    assert subreg_at(16, 32) is None


def test_copies_stay_interned():
    for value in (reg_class("vreg_64"), phys_reg("exec"), subreg("sub1")):
        assert copy.deepcopy(value) is value
        assert pickle.loads(pickle.dumps(value)) is value


@needs_llvm
def test_llc_agrees_on_class_names_and_subregisters():
    lines = []
    for whole in map(reg_class, reg_class_names()):
        if not whole.allocatable:
            continue
        source = len(lines)
        lines.append(f"%{source}:{whole.name} = IMPLICIT_DEF")
        for offset in range(0, whole.bits, 32):
            for index in filter(None, (subreg_at(offset, 32), subreg_at(offset, 128))):
                if whole.with_subreg(index) is whole:
                    part = whole.subreg_class(index).allocatable_class()
                    lines.append(f"%{len(lines)}:{part.name} = COPY %{source}.{index.name}")
    text = "---\nname: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)
    flags = "-mtriple=amdgcn", "-mcpu=gfx908", "-run-pass=none", "-x", "mir", "-o", "-"
    printed = {line.strip() for line in run("llc", *flags, stdin=text).splitlines()}
    assert printed >= set(lines)
