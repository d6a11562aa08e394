"""What the address modes decide: the right sum, an offset that encodes, and a true reason."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import amdgpu_isel
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.selectors.addressing import address as why
from amdgpu_isel.selectors.addressing.buffer import scalar_buffer
from amdgpu_isel.selectors.addressing.ds import ds, ds_pair
from amdgpu_isel.selectors.addressing.flat import flat, global_address
from amdgpu_isel.selectors.addressing.mubuf import mubuf_global, mubuf_private
from amdgpu_isel.selectors.addressing.scratch import scratch_address
from amdgpu_isel.selectors.addressing.smem import smem
from amdgpu_isel.selectors.selector import Selector

BASE = 0x1234500


def ds_pair_32(selector, pointer):
    return ds_pair(selector, pointer, 32)


def s_buffer(selector, pointer):
    return scalar_buffer(selector, None, pointer)


def function_with(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    header = "name: f\nlegalized: true\nregBankSelected: true\n"
    (function,) = amdgpu_isel.parse(f"---\n{header}body: |\n  bb.0:\n{body}...\n")
    return function


def decide(mode, target, bank, pointer, offset, flags=""):
    """The address for `base + offset`. Deciding must leave the code as it was."""
    bits = 64 if pointer in ("p0", "p1", "p4") else 32
    opcode = "G_ADD" if pointer == "s32" else "G_PTR_ADD"
    function = function_with(
        f"%0:{bank}({pointer}) = COPY ${bank}4" + f"_{bank}5" * (bits == 64),
        f"%1:{bank}(s{bits}) = G_CONSTANT i{bits} {offset}",
        f"%2:{bank}({pointer}) = {flags} {opcode} %0, %1",
    )
    before = str(function)
    selector = Selector(function, amdgpu_isel.subtarget(*target.split()), amdgpu_isel.Options())
    address = mode(selector, function.blocks[0].last.defs[0])
    assert str(function) == before
    return address


def value_of(operand):
    """What an operand adds to the address."""
    if type(operand) is why.Deferred:  # a constant, or a descriptor made from its base
        return value_of(operand.arguments[0])
    if type(operand) is not VReg:
        return operand if type(operand) is int else 0
    instr = operand.definition
    if instr.opcode.name == "COPY":
        return BASE
    if instr.opcode.name == "G_CONSTANT":
        return instr.uses[0].value
    return sum(map(value_of, instr.uses))


GFX9_ON = ["gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"]
EVERY = ["tahiti", "hawaii", "fiji", *GFX9_ON]
MODES = [
    (mode, target, bank, pointer)
    for mode, pointer, banks, targets in [
        (flat, "p0", ["vgpr"], EVERY[1:]),
        (global_address, "p1", ["vgpr", "sgpr"], GFX9_ON),
        (mubuf_global, "p1", ["vgpr", "sgpr"], EVERY[:2]),
        (mubuf_private, "p5", ["vgpr"], EVERY[:6]),
        (scratch_address, "p5", ["vgpr", "sgpr"], GFX9_ON),
        (smem, "p4", ["sgpr"], EVERY),
        (s_buffer, "s32", ["sgpr"], EVERY),
        (ds, "p3", ["vgpr"], EVERY),
        (ds_pair_32, "p3", ["vgpr"], EVERY[1:]),
    ]
    for bank in banks
    for target in targets
]
near_an_edge = st.builds(
    lambda sign, power, step: sign * 2**power + step,
    st.sampled_from([1, -1]),
    st.integers(0, 30),
    st.integers(-8, 8),
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.sampled_from(MODES), near_an_edge, st.sampled_from(["", "nuw inbounds"]))
def test_the_operands_add_up_to_the_pointer(case, offset, flags):
    address = decide(*case, offset, flags)
    operands = dict(address.operands)
    operands.pop("offset1", None)
    field = operands.pop("offset", 0) + operands.pop("offset0", 0)
    if field:
        limits = amdgpu_isel.subtarget(case[1]).address_mode(address.limits)
        assert limits.encode(address.folded) == field
    assert bool(field) == bool(address.folded)
    assert sum(map(value_of, operands.values())) + address.folded == BASE + offset
    assert (address.offset - offset) % 2**32 == 0
    assert bool(address.reason) == (address.folded != address.offset)


@pytest.mark.parametrize(
    ("case", "name", "folded", "reason"),
    [
        ((flat, "gfx900", "vgpr", "p0", 8, "inbounds"), "flat", 8, ""),
        ((flat, "gfx900", "vgpr", "p0", 8), "flat", 0, why.NOT_INBOUNDS),
        ((flat, "gfx1010", "vgpr", "p0", 8, "inbounds"), "flat", 0, why.ERRATUM),
        ((flat, "fiji", "vgpr", "p0", 8, "inbounds"), "flat", 0, why.NO_FIELD),
        ((global_address, "gfx1030", "vgpr", "p1", 2048), "global vaddr", 0, why.OUT_OF_RANGE),
        ((global_address, "gfx900", "sgpr", "p1", 5000), "global saddr", 904, why.SPLIT),
        ((mubuf_global, "tahiti", "vgpr", "p1", 4096), "mubuf addr64", 0, why.IN_SOFFSET),
        ((mubuf_private, "fiji", "vgpr", "p5", 4), "mubuf offen", 0, why.SIGN_UNKNOWN),
        ((scratch_address, "gfx1100", "sgpr", "p5", 4), "scratch saddr", 0, why.SIGN_UNKNOWN),
        ((scratch_address, "gfx1100", "vgpr", "p5", 4, "nuw"), "scratch vaddr", 4, ""),
        ((smem, "hawaii", "sgpr", "p4", 1024), "smem literal", 1024, ""),
        ((smem, "tahiti", "sgpr", "p4", 1024), "smem sgpr", 0, why.IN_SOFFSET),
        ((s_buffer, "gfx1200", "sgpr", "s32", 16), "smem sgpr", 0, why.MAY_WRAP),
        ((ds, "tahiti", "vgpr", "p3", 4), "ds", 0, why.SIGN_UNKNOWN),
        ((ds, "tahiti +unsafe-ds-offset-folding", "vgpr", "p3", 4), "ds", 4, ""),
    ],
)
def test_an_address_says_why(case, name, folded, reason):
    address = decide(*case)
    assert (address.mode, address.folded, address.reason) == (name, folded, reason)


@pytest.mark.parametrize(
    ("target", "line", "reason"),
    [
        ("gfx900", "%2:vgpr(s128) = G_LOAD %0 :: (load (s128), addrspace 1)", "s32, s64"),
        ("gfx900", "%2:vgpr(s32) = G_LOAD %1 :: (load (s32), addrspace 1)", "does not hold"),
        ("tahiti", "%2:vgpr(<4 x s32>) = G_LOAD %1 :: (load (s128), addrspace 3)", "not hold"),
        (
            "gfx900",
            "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.global.load.lds), %0, 4",
            "expected 5 source operands",
        ),
    ],
)
def test_an_access_that_the_chip_cannot_make_is_refused(target, line, reason):
    use = ["S_ENDPGM 0, implicit %2"] * line.startswith("%2")
    function = function_with(
        "%0:vgpr(p1) = COPY $vgpr0_vgpr1", "%1:vgpr(p3) = COPY $vgpr2", line, *use
    )
    with pytest.raises(amdgpu_isel.CompileError, match=reason):
        amdgpu_isel.select(function, target)


def test_a_double_minimum_uses_an_instruction_that_gfx7_has():
    """llc picks GLOBAL_ATOMIC_MIN_F64, and GFX7 has no GLOBAL instructions."""
    function = function_with(
        "%0:vgpr(p1) = COPY $vgpr0_vgpr1",
        "%1:vgpr(s64) = COPY $vgpr2_vgpr3",
        "%2:vgpr(s64) = G_ATOMICRMW_FMIN %0, %1 :: (load store monotonic (s64), addrspace 1)",
    )
    selected = amdgpu_isel.select(function, amdgpu_isel.subtarget("hawaii", "+flat-for-global"))
    assert "FLAT_ATOMIC_MIN_F64" in str(selected)
