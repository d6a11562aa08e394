"""Matrix layouts, tiny floats, lane moves, modes and calls, against their definitions."""

import re
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

from amdgpu_isel import CompileError, parse, run_passes, subtarget
from amdgpu_isel.interpret import Buffer, ExecutionError, UnsupportedError, check, run
from support import golden

RANDOM = np.random.default_rng(0)
LANE = np.arange(64)
PAIRS = "$vgpr8_vgpr9, $vgpr10_vgpr11"


def function(*lines):
    return parse("name: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines))["f"]


def vgprs(first, words, kind="v"):
    return "_".join(f"{kind}gpr{first + at}" for at in range(words))


def words(first, array):
    """Each lane's row of an array, in the registers from that one on."""
    columns = np.ascontiguousarray(array).view(np.uint32).T
    return {f"vgpr{first + at}": column for at, column in enumerate(columns)}


def computed(cpu, line, features="", lanes=None, **registers):
    """What one instruction writes to `$vgpr0` and up, as a row of words for each lane."""
    chip = subtarget(cpu, features)
    result = run(function(*line.split(";")), chip, registers=registers, lanes=lanes)
    name = next(name for name in result if name.startswith("vgpr0"))
    assert not np.ma.is_masked(result[name])
    size = 4 * (name.count("_") + 1)
    return np.array(
        [np.frombuffer(int(x).to_bytes(size, "little"), np.uint32) for x in result[name]]
    )


def integers(*shape, dtype=np.float16):
    return RANDOM.integers(-4, 5, shape).astype(dtype)


def test_mfma_of_several_blocks_with_a_broadcast():
    a, b = integers(16, 4, 4), integers(16, 4, 4)  # block, row or column, depth
    line = f"${vgprs(0, 4)} = V_MFMA_F32_4X4X4F16_vgprcd_e64 {PAIRS}, 0, 2, 1, 1"
    d = computed("gfx90a", line, **words(8, a.reshape(64, 4)), **words(10, b.reshape(64, 4)))
    blocks = np.arange(16)
    expected = np.einsum("bik,bjk->bji", a[blocks & ~3 | 1], b[blocks % 8])
    assert (d.view(np.float32).reshape(16, 4, 4) == expected).all()


def test_mfma_of_doubles_rounds_each_step():
    a, b = RANDOM.normal(size=(2, 4, 16))
    line = f"${vgprs(0, 8)} = V_MFMA_F64_16X16X4F64_vgprcd_e64 {PAIRS}, 0, 0, 0, 0"
    d = computed("gfx90a", line, **words(8, a.reshape(64, 1)), **words(10, b.reshape(64, 1)))
    for lane, at in (0, 0), (21, 3), (63, 1):
        total = 0.0
        for x, y in zip(a[:, 4 * at + lane // 16], b[:, lane % 16], strict=True):
            total = float(Fraction(x) * Fraction(y) + Fraction(total))
        assert d.view(np.float64)[lane, at] == total


def test_a_sparse_product_picks_rows_by_its_indices():
    held, b = integers(16, 16), integers(16, 32)
    picks = np.sort([RANDOM.permutation(4)[:2] for _ in range(128)]).reshape(16, 16)
    a = np.zeros((16, 32))
    np.put_along_axis(a, picks + np.arange(16) // 2 * 4, held, axis=1)

    def by_lane(matrix):
        return matrix.reshape(16, 4, -1).transpose(1, 0, 2).reshape(64, -1)

    index = (by_lane(picks) << 2 * np.arange(4)).sum(axis=1) << 16
    d, operands = f"${vgprs(0, 4)}", f"${vgprs(4, 2)}, ${vgprs(8, 4)}, $vgpr12"
    registers = words(0, np.zeros((64, 4), "u4")) | words(4, by_lane(held)) | words(8, by_lane(b))
    line = f"{d} = V_SMFMAC_F32_16X16X32_F16_e64 {operands}, 0, 2, {d}"
    result = computed("gfx942", line, vgpr12=index, **registers)
    assert (result.view(np.float32) == by_lane(b @ a.T)).all()


def test_a_scaled_product_of_four_bit_floats():
    reals = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, 0, -0.5, -1, -1.5, -2, -3, -4, -6])
    a, b = RANDOM.integers(0, 16, (2, 4, 16, 32), np.uint8)  # run of 32, row or column, place
    scales = RANDOM.integers(125, 130, (2, 4, 16, 1))
    x, y = (
        reals[codes] * 2.0 ** (scale - 127) for codes, scale in zip((a, b), scales, strict=True)
    )
    a, b = ((codes[..., ::2] | codes[..., 1::2] << 4).reshape(64, 16) for codes in (a, b))
    name, operands = (
        "V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_vgprcd_e64",
        f"${vgprs(4, 4)}, ${vgprs(8, 4)}",
    )
    line = f"${vgprs(0, 4)} = {name} {operands}, 0, 4, 4, $vgpr12, $vgpr13, 0, 4"
    scales = {"vgpr12": scales[0].ravel(), "vgpr13": scales[1].ravel() << 8}
    d = computed("gfx950", line, **words(4, a), **words(8, b), **scales).view(np.float32)
    expected = np.einsum("rik,rjk->ij", x, y).reshape(4, 4, 16).transpose(0, 2, 1)
    assert (d.reshape(4, 16, 4) == expected).all()


def test_wmma_of_mixed_signs_saturates():
    a, b = RANDOM.integers(0, 256, (2, 2, 16, 8), np.uint8)
    c = np.full((32, 8), 2**31 - 20_000, np.int32)
    d = f"${vgprs(0, 8)}"
    line = (
        f"{d} = V_WMMA_I32_16X16X16_IU8_w32_twoaddr 9, $vgpr8_vgpr9, 8, $vgpr10_vgpr11, {d}, 1, 0"
    )
    registers = words(0, c) | words(8, a.reshape(32, 8)) | words(10, b.reshape(32, 8))
    product = np.einsum("hik,hjk->ij", a.view(np.int8).astype(int), b)
    expected = np.minimum(
        product.reshape(2, 8, 16).transpose(0, 2, 1).reshape(32, 8) + c, 2**31 - 1
    )
    assert (computed("gfx1200", line, **registers) == expected).all()


@pytest.mark.parametrize(
    ("cpu", "kind", "fraction", "bias", "largest", "overflow"),
    [
        ("gfx942", "FP8", 3, 8, 240, 0x80),
        ("gfx942", "BF8", 2, 16, 57344, 0x80),
        ("gfx950", "FP8", 3, 7, 448, 0x7F),
        ("gfx950", "BF8", 2, 15, 57344, 0x7C),
    ],
)
def test_every_eight_bit_float_and_the_ties_between(cpu, kind, fraction, bias, largest, overflow):
    def each(line, inputs):
        parts = np.resize(inputs, (-(-len(inputs) // 64), 64))
        return np.ravel([computed(cpu, line, vgpr0=0, vgpr1=x) for x in parts])[: len(inputs)]

    def narrowed(reals):
        line = f"$vgpr0 = V_CVT_PK_{kind}_F32_e64 8, $vgpr1, 0, 0, $vgpr0, 0"
        return each(line, np.float32(reals)) >> 16

    power, digits = np.divmod(np.arange(128), 1 << fraction)
    reals = (digits / 2**fraction + (power > 0)) * 2.0 ** (np.maximum(power, 1) - bias)
    reals = reals[reals <= largest]
    codes, middles = np.arange(len(reals)), np.float32(reals[1:] + reals[:-1]) / 2
    widened = each(f"$vgpr0 = V_CVT_F32_{kind}_sdwa 0, $vgpr1, 0, 0, 1", codes << 8)
    assert (widened.view(np.float32) == reals).all()
    assert (narrowed(-reals[1:]) == codes[1:] + 128).all()
    assert (narrowed(middles) == codes[1:] & ~1).all()
    assert (narrowed(np.nextafter(middles, np.float32(0))) == codes[:-1]).all()
    assert narrowed([2 * largest]).tolist() == [overflow]


def test_stochastic_rounding_goes_up_as_often_as_the_value_lies_near():
    line = "$vgpr0 = V_CVT_SR_FP8_F32_e64 0, $vgpr1, 0, $vgpr2, 0, $vgpr0, 0"
    codes = computed("gfx950", line, vgpr0=0, vgpr1=np.float32(1 + 1 / 32), vgpr2=LANE << 26)
    assert codes.ravel().tolist() == [0x38] * 48 + [0x39] * 16


@pytest.mark.parametrize(
    ("cpu", "line", "expected"),
    [
        ("gfx900", "$vgpr0 = DS_PERMUTE_B32 $vgpr2, $vgpr1, 4", [0, *range(3, 64, 4), *[0] * 47]),
        ("gfx900", "$vgpr0 = DS_SWIZZLE_B32 $vgpr1, 49184, 0", LANE & 32 | LANE + 1 & 31),
        ("gfx1030", "$vgpr0 = DS_BPERMUTE_B32 $vgpr2, $vgpr1, 160", LANE & 32 | LANE // 4 + 8),
        ("gfx1200", "$vgpr0 = DS_BPERMUTE_B32 $vgpr2, $vgpr1, 160", LANE // 4 + 40),
        (
            "gfx950",
            "$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e32 $vgpr2, $vgpr1",
            LANE & ~16,
        ),
        ("gfx1030", "$vgpr0 = V_MOV_B32_dpp8_gfx10 $vgpr1, $vgpr1, 342391, 233", LANE ^ 7),
    ],
)
def test_lane_moves(cpu, line, expected):
    moved = computed(cpu, line, "+wavefrontsize64", vgpr1=LANE, vgpr2=LANE)
    assert moved.ravel().tolist() == list(expected)


@pytest.mark.parametrize(
    ("opcode", "width", "expected"),
    [
        ("V_QSAD_PK_U16_U8", 2, [0x0010_0007, 0x0010_000C]),
        ("V_MQSAD_PK_U16_U8", 2, [0x000B_0003, 0x0009_0006]),
        ("V_MQSAD_U32_U8", 4, [0x0008_0003, 3, 6, 9]),
    ],
)
def test_sums_of_differences_slide_over_the_bytes(opcode, width, expected):
    line = f"${vgprs(0, width)} = {opcode}_e64 ${vgprs(4, 2)}, $vgpr6, ${vgprs(8, width)}, 0"
    given = np.tile(np.uint32([0x04030201, 0x08070605, 0x030201, 0, 0x80003, 0, 0, 0]), (64, 1))
    assert computed("gfx900", line, **words(4, given))[0].tolist() == expected


def test_a_swap_with_bound_control_gives_zero_for_an_inactive_lane():
    swap = "$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e64 $vgpr2, $vgpr1, 0, 1"
    code = function("$exec = S_MOV_B64 65536", swap)
    assert run(code, "gfx950", registers={"vgpr1": 7, "vgpr2": 3})["vgpr0"][16] == 0


def test_a_load_into_lds_and_a_transposing_read():
    tiles = np.arange(256, dtype=np.uint16).reshape(4, 4, 16)
    loads = "".join(
        f"GLOBAL_LOAD_LDS_DWORD_SADDR $sgpr0_sgpr1, $vgpr2, {offset}, 0;" for offset in (0, 256)
    )
    line = f"{loads}$vgpr0_vgpr1 = DS_READ_B64_TR_B16 $vgpr3, 32, 0"
    registers = {"sgpr0_sgpr1": Buffer(tiles), "m0": 32, "vgpr2": 4 * LANE, "vgpr3": 8 * LANE}
    columns = computed("gfx950", line, **registers).view(np.uint16)
    assert (columns.reshape(4, 16, 4) == tiles.transpose(0, 2, 1)).all()


def test_inactive_lanes_compute_in_whole_wave_mode():
    line = (
        "%all:vgpr_32 = V_SET_INACTIVE_B32 0, $vgpr1, 0, 7, %none:sreg_64;"
        "%more:vgpr_32 = V_ADD_U32_e64 %all, 1, 0;"
        "%next:vgpr_32 = V_MOV_B32_dpp %all, %more, 257, 15, 15, 1;"
        "$vgpr0 = STRICT_WWM %next"
    )
    moved = computed("gfx900", f"%none:sreg_64 = IMPLICIT_DEF;{line}", lanes=3, vgpr1=LANE[:3])
    assert moved.ravel().tolist() == [2, 3, 8]


@pytest.mark.parametrize(("mode", "steps"), [(0, (0, 0)), (1, (1, 0)), (2, (0, 1)), (3, (0, 0))])
def test_rounding_modes(mode, steps):
    line = f"S_ROUND_MODE {mode};$vgpr0 = V_ADD_F32_e32 $vgpr1, $vgpr2"
    signs = np.float32([1, -1])
    sums = computed("gfx1030", line, lanes=2, vgpr1=signs, vgpr2=signs * np.float32(2**-80))
    assert (sums.ravel() - signs.view(np.uint32)).tolist() == list(steps)


def test_the_mode_register_reads_back_and_counts_as_a_result():
    line = "S_SETREG_B32 $sgpr0, 2305;$sgpr1 = S_GETREG_B32 18433;$vgpr0 = COPY $sgpr1"
    assert computed("gfx900", line, sgpr0=1)[0, 0] == 0x3D0
    sides = (function(f"S_DENORM_MODE {setting}", "SI_RETURN") for setting in (12, 3))
    assert check(*sides, "gfx1030").verdict == "different"


HALF_ONE, ONE, THREE = 0x3C00, 0x3F80_0000, 0x4040_0000


@pytest.mark.parametrize(
    ("cpu", "line", "sources", "expected"),
    [
        ("gfx1100", "$sgpr1 = S_MAX_I32 7, 7, implicit-def $scc;$vgpr0 = COPY $scc", (), 1),
        ("gfx1200", "$vgpr0 = V_MIN_F32_e32 $vgpr0, $vgpr1", (0x7F80_0001, ONE), ONE),
        ("gfx1100", "$vgpr0 = V_MIN_F32_e32 $vgpr0, $vgpr1", (0x7F80_0001, ONE), 0x7FC0_0000),
        ("gfx900", "$vgpr0 = V_MAC_F16_e32 $vgpr1, $vgpr1, $vgpr0", (5 << 16, HALF_ONE), 0x53C00),
        ("fiji", "$vgpr0 = V_MAC_F16_e32 $vgpr1, $vgpr1, $vgpr0", (5 << 16, HALF_ONE), HALF_ONE),
        ("gfx1100", "$vgpr0 = V_ADD_F32_e64 0, $vgpr0, 0, 0, 0, 1", (THREE,), THREE),
        ("gfx1200", "$vgpr0 = V_ADD_F32_e64 0, $vgpr0, 0, 0, 0, 1", (THREE,), THREE + (1 << 23)),
        ("gfx1100", "$vgpr0 = V_MED3_F32_e64 1, $vgpr0, 1, 0, 0, 0, 0, 0", (ONE,), 0),
        (
            "gfx1100",
            "$vgpr1 = IMPLICIT_DEF;$vgpr1 = V_LSHL_OR_B32_e64 $vgpr1, 17, $vgpr0;"
            "$vgpr0 = V_FFBL_B32_e32 $vgpr1",
            (8,),
            3,
        ),
    ],
)
def test_corners_of_the_manuals(cpu, line, sources, expected):
    registers = {f"vgpr{at}": source for at, source in enumerate(sources)}
    assert computed(cpu, line, **registers)[0, 0] == expected


TWO_BARRIERS = """
--- |
  define amdgpu_kernel void @f() { ret void }
...
---
name: f
body: |
  bb.0:
    successors: %bb.1, %bb.2
    %first:sreg_32 = V_READFIRSTLANE_B32 $vgpr1, implicit $exec
    S_CMP_EQ_U32 %first, 0, implicit-def $scc
    S_CBRANCH_SCC0 %bb.2, implicit $scc
  bb.1:
    successors: %bb.3
    %own:vgpr_32 = V_XOR_B32_e32 256, $vgpr1, implicit $exec
    S_BARRIER
    $vgpr0 = DS_READ_B32_gfx9 %own, 0, 0, implicit $exec
    S_BRANCH %bb.3
  bb.2:
    successors: %bb.3
    DS_WRITE_B32_gfx9 $vgpr1, $vgpr1, 0, 0, implicit $exec
    S_BARRIER
  bb.3:
    $vgpr2 = DS_ADD_RTN_U32_gfx9 $vgpr3, $vgpr4, 0, 0, implicit $exec
...
"""


def test_a_wave_waits_for_another_at_a_different_barrier():
    registers = {"vgpr1": 4 * np.arange(128), "vgpr3": 256, "vgpr4": 1}
    written = run(parse(TWO_BARRIERS)["f"], "gfx900", registers=registers, lanes=128)
    assert written["vgpr0"][1:64].tolist() == list(range(260, 512, 4))
    assert sorted(written["vgpr2"].tolist()) == list(range(256, 384))


FACTORIAL = """
--- |
  define i32 @factorial(i32 %n) { ret i32 0 }
...
---
name: factorial
stack:
  - { id: 0, size: 4, alignment: 4 }
body: |
  bb.0:
    successors: %bb.1, %bb.2
    %n:_(s32) = COPY $vgpr0
    %one:_(s32) = G_CONSTANT i32 1
    %more:_(s1) = G_ICMP intpred(ugt), %n, %one
    %any:_(s1), %saved:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %more
    G_BRCOND %any, %bb.1
    G_BR %bb.2
  bb.1:
    successors: %bb.2
    %slot:_(p5) = G_FRAME_INDEX %stack.0
    G_STORE %n, %slot :: (store (s32), addrspace 5)
    %less:_(s32) = G_SUB %n, %one
    $vgpr0 = COPY %less
    %callee:_(p0) = G_GLOBAL_VALUE @factorial
    $sgpr30_sgpr31 = G_SI_CALL %callee, @factorial, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0
    %rest:_(s32) = COPY $vgpr0
    %kept:_(s32) = G_LOAD %slot :: (load (s32), addrspace 5)
    %product:_(s32) = G_MUL %kept, %rest
  bb.2:
    %result:_(s32) = G_PHI %one, %bb.0, %product, %bb.1
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %saved
    $vgpr0 = COPY %result
    SI_RETURN implicit $vgpr0
...
"""


def test_calls_are_run_with_a_frame_of_their_own():
    module = parse(FACTORIAL)

    def factorials(numbers, **more):
        registers = {"vgpr0": np.array(numbers)}
        return run(module["factorial"], "gfx900", registers=registers, lanes=len(numbers), **more)

    assert factorials([5, 0, 3], callees=module)["vgpr0"].tolist() == [120, 1, 6]
    with pytest.raises(UnsupportedError, match="callees"):
        factorials([5])
    with pytest.raises(ExecutionError, match="calls more than 64 deep"):
        factorials([1000], callees=module)


def with_inputs(text):
    """A golden input, with registers in place of its undefined values."""
    starts = {"s": count(0, 4), "v": count(0, 8)}

    def copied(match):
        name, bank, ty, length, bits = match.groups()
        size, kind = int(length or 1) * int(bits), "s" if bank == "sgpr" else "v"
        source = vgprs(next(starts[kind]) % (80 if kind == "s" else 200), -(-size // 32), kind)
        if size % 32 == 0:
            return f"{name}:{bank}({ty}) = COPY ${source}"
        wide = f"%wide{name[1:]}"
        return f"{wide}:{bank}(s32) = COPY ${source}\n    {name}:{bank}({ty}) = G_TRUNC {wide}"

    return re.sub(r"(%\w+):([sva]gpr)\((<?(?:(\d+) x )?s(\d+)>?)\) = G_IMPLICIT_DEF", copied, text)


@pytest.mark.parametrize("name", ["mfma", "wmma", "lanes", "wave_shuffle", "dot_products"])
def test_each_instruction_does_what_its_intrinsic_does(name):
    path = next(p for p in golden.INPUTS if p.match(f"instruction-select/{name}.mir"))
    module, reports = parse(with_inputs(path.read_text())), []
    for line in golden.run_lines(path):
        flags = dict(word.lstrip("-").partition("=")[::2] for word in line)
        chip = subtarget(flags["mcpu"], flags.get("mattr", ""))
        for before in module:
            try:
                after = run_passes(before, ["instruction-select"], chip)
            except CompileError:
                continue
            reports.append(check(before, after, chip, trials=48))
    assert reports
    assert [str(report) for report in reports if not report] == []


def test_a_wrong_product_of_tiny_floats_is_outside_the_error_bounds():
    def product(kinds):
        result = f"${vgprs(0, 4)} = V_MFMA_F32_16X16X32_{kinds}_vgprcd_e64"
        return function(f"{result} {PAIRS}, 0, 0, 0, 0, implicit $mode, implicit $exec")

    assert check(product("FP8_BF8"), product("BF8_FP8"), "gfx950", trials=32).verdict == "different"
