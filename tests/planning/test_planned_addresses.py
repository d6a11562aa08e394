"""Planned addresses reach the same bytes as the program's, with fewer instructions."""

import random
import re

import pytest

import amdgpu_isel
from amdgpu_isel import Options
from amdgpu_isel.interpret import check
from amdgpu_isel.targets import subtarget
from amdgpu_isel.targets.covering import cover
from amdgpu_isel.targets.offsets import OffsetRange

CHIPS = ["tahiti", "fiji", "gfx900", "gfx942", "gfx1010", "gfx1100", "gfx1200"]
HEAD = """
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $sgpr4_sgpr5, $sgpr6, $sgpr7, $vgpr0_vgpr1, $vgpr2, $vgpr3
    %sp0:_(p0) = COPY $sgpr4_sgpr5
    %sp1:_(p1) = COPY $sgpr4_sgpr5
    %sp3:_(p3) = COPY $sgpr7
    %vp0:_(p0) = COPY $vgpr0_vgpr1
    %vp1:_(p1) = COPY $vgpr0_vgpr1
    %vp3:_(p3) = COPY $vgpr3
    %s:_(s32) = COPY $sgpr6
    %v:_(s32) = COPY $vgpr2
"""


class Code:
    def __init__(self):
        self.lines = []

    def __call__(self, opcode, ty, *sources):
        """A number stands for a constant of the result's size."""
        size = {"p0": "s64", "p1": "s64", "p3": "s32"}.get(ty, ty)
        sources = [self.constant(size, s) if type(s) is int else s for s in sources]
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name}:_({ty}) = {opcode} {', '.join(sources)}")
        return name

    def constant(self, ty, value):
        return self("G_CONSTANT", ty, f"i{ty[1:]} {value}")

    def store(self, space, pointer, offset=0, flags=""):
        address = self(f"{flags} G_PTR_ADD", f"p{space}", pointer, offset)
        self.lines.append(f"G_STORE %v, {address} :: (store (s8), addrspace {space})")

    def compiled(self, chip, **options):
        body = "".join(f"    {line}\n" for line in [*self.lines, "S_ENDPGM 0"])
        before = amdgpu_isel.parse(HEAD + body)["f"]
        after = amdgpu_isel.select(before, chip, Options(**options))
        return after, check(before, after, chip, trials=24)

    def selected(self, chip, **options):
        after, report = self.compiled(chip, **options)
        assert report, f"{report}\n{after}"
        return re.findall(r"\b[A-Z]+_\w+", str(after).partition("body:")[2])


def count(opcodes, pattern):
    return sum(bool(re.search(pattern, opcode)) for opcode in opcodes)


@pytest.mark.parametrize("chip", ["gfx900", "gfx942", "gfx1030"])
def test_far_offsets_share_one_add(chip):
    code = Code()
    for offset in (40000, 40032, 41000, 43900):
        code.store(1, "%vp1", offset)
    assert count(code.selected(chip), "V_ADD_CO|V_LSHL_ADD_U64") == 1
    assert count(code.selected(chip, like_llc=True), "V_ADD_CO") == 4


def test_far_offsets_leave_a_scalar_base_scalar():
    code = Code()
    pointer = code("G_PTR_ADD", "p1", "%sp1", code("G_ZEXT", "s64", "%v"))
    for offset in (0, -70000, -70008, 1 << 33):
        code.store(1, pointer, offset)
    opcodes = code.selected("gfx900")
    assert (count(opcodes, "_SADDR"), count(opcodes, "V_ADD"), count(opcodes, "S_ADDC")) == (
        4,
        0,
        2,
    )


@pytest.mark.parametrize(("flags", "adds"), [("inbounds", 1), ("", 3)])
def test_a_flat_base_is_shared_only_within_an_object(flags, adds):
    code = Code()
    for offset in (8192, 8200, 8300):
        code.store(0, "%vp0", offset, flags)
    assert count(code.selected("gfx900"), "V_ADD_CO") == adds


@pytest.mark.parametrize(("flags", "scalar_bases"), [("nsw", 1), ("", 0)])
def test_a_uniform_term_leaves_an_extension_only_if_nothing_wraps(flags, scalar_bases):
    code = Code()
    index = code(f"{flags} G_ADD", "s32", "%s", code("G_AND", "s32", "%v", 1023))
    code.store(
        1, code("G_PTR_ADD", "p1", "%sp1", code("G_SHL", "s64", code("G_SEXT", "s64", index), 2))
    )
    assert count(code.selected("gfx1200"), "_SADDR") == scalar_bases


def test_constants_come_out_of_disjoint_ors_and_shifts():
    code = Code()
    row = code("G_SHL", "s32", "%v", 4)
    for column in (1, 2, 7):
        offset = code("G_SHL", "s32", code("G_OR", "s32", row, column), 2)
        code.store(3, code("G_PTR_ADD", "p3", "%vp3", offset))
    opcodes = code.selected("gfx900")
    assert count(opcodes, "_OR_") == 0
    assert count(opcodes, "ADD") == 1


def random_index(code, dice, ty, depth):
    if ty == "s64" and (not depth or dice.random() < 0.5):
        extend = dice.choice(["G_SEXT", "G_ZEXT", "nneg G_ZEXT"])
        return code(extend, ty, random_index(code, dice, "s32", depth))
    if not depth:
        source = dice.choice(["%s", "%v", "%v"])
        shape = dice.choice([("G_AND", 255), ("G_ASHR", 20), ("G_LSHR", 1), ("G_SHL", 12)])
        return code(shape[0], ty, source, shape[1])
    left = random_index(code, dice, ty, depth - 1)
    opcode = dice.choice(["G_ADD", "G_ADD", "G_SUB", "G_OR", "G_SHL", "G_MUL"])
    if opcode in ("G_SHL", "G_MUL"):
        right = dice.choice([1, 2, 3, 12] if opcode == "G_SHL" else [3, -4, 12])
    elif dice.random() < 0.5:
        right = dice.choice([1, 5, -1, -256, 4095, 2**31 - 100, -(2**31)])
    else:
        right = random_index(code, dice, ty, depth - 1)
    flags = "" if opcode == "G_OR" else dice.choice(["", "", "nsw", "nuw"])
    return code(f"{flags} {opcode}", ty, left, right)


def random_accesses(seed):
    dice, code = random.Random(seed), Code()
    space = dice.choice([1, 1, 1, 3])
    ty = "s32" if space == 3 else "s64"
    index = random_index(code, dice, ty, dice.randint(1, 3))
    for _ in range(dice.randint(1, 3)):
        root = f"%{dice.choice('ssv')}p{space}"
        pointer = code("G_PTR_ADD", f"p{space}", root, code("G_ADD", ty, index, dice.randint(0, 9)))
        far = dice.choice([0, 4090, -4090, 70000, -(2**31)])
        for _ in range(dice.randint(1, 3)):
            code.store(space, pointer, far + dice.randint(-3000, 3000))
    return code


def test_random_addresses_reach_the_same_bytes():
    """Flags make a few of the programs undefined on every input."""
    reports = [random_accesses(seed).compiled(CHIPS[seed % len(CHIPS)])[1] for seed in range(35)]
    assert not [report for report in reports if report.verdict == "different"]
    assert sum(map(bool, reports)) >= 28


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("anywhere", [False, True])
def test_cover_takes_the_fewest_bases(seed, anywhere):
    dice = random.Random(seed)
    reach = subtarget(dice.choice(CHIPS[2:6])).address_mode("global").folded
    offsets = sorted({dice.randint(-30000, 30000) for _ in range(300)})
    bases = cover(reach, offsets, anywhere=anywhere)
    assert bases == cover(reach, offsets, anywhere=anywhere, batch=True)
    assert all(reach.holds(offset - bases[offset]) for offset in offsets)
    fewest, end = 0, None
    for offset in offsets:
        if end is None or offset > end:
            fewest, end = fewest + 1, offset + reach.highest - reach.lowest * anywhere
    assert len(set(bases.values())) == fewest


def test_cover_minds_the_steps_of_a_range():
    assert cover(OffsetRange(0, 1020, 4), [2048, 2050, 2052]) == {
        2048: 2048,
        2052: 2048,
        2050: 2050,
    }
