"""Powers, remainders and roundings that `check` leaves open, against numpy."""

import itertools
import math

import numpy as np
import pytest

from amdgpu_isel import parse, select, subtarget
from amdgpu_isel.interpret import run

CPUS = ["tahiti", "gfx1030"]
SIZES = (0, 1e-42, 6e-8, 0.5, 1, 1.5, 2, 3, 7, 2**24 - 1, 2**24, 1e38, math.inf, math.nan)
EDGES = [*SIZES, *(-float(size) for size in SIZES)]
RNG = np.random.default_rng(2)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def computed(cpu, operation, dtype, *operands, prelude=()):
    """What the selected code of `operation` gives, with the operands as %x0, %x1 and so on."""

    def register(dtype, number):
        first = 2 * number
        return f"vgpr{first}_vgpr{first + 1}" if dtype.itemsize == 8 else f"vgpr{first}"

    dtype, lines = np.dtype(dtype), []
    for n, operand in enumerate(operands):
        bits = 8 * operand.itemsize
        lines.append(f"%in{n}:_(s{max(bits, 32)}) = COPY ${register(operand.dtype, n)}")
        lines.append(f"%x{n}:_(s{bits}) = {'G_TRUNC' if bits < 32 else 'COPY'} %in{n}")
    bits, result = 8 * dtype.itemsize, register(dtype, 0)
    lines += [*prelude, f"%r:_(s{bits}) = {operation}"]
    lines.append(f"%out:_(s{max(bits, 32)}) = {'G_ZEXT' if bits < 32 else 'COPY'} %r")
    lines.append(f"${result} = COPY %out")
    source = "name: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)
    chip = subtarget(cpu)
    function, waves = select(parse(source), chip)["f"], []
    for start in range(0, len(operands[0]), chip.wave_size):
        parts = [operand[start : start + chip.wave_size] for operand in operands]
        registers = {register(x.dtype, n): x.view(f"u{x.itemsize}") for n, x in enumerate(parts)}
        lanes = run(function, chip, registers=registers, lanes=len(parts[0]))[result]
        waves.append(lanes.data.astype(f"u{dtype.itemsize}").view(dtype))
    return np.concatenate(waves)


def assert_within(ulps, found, wanted):
    wanted, is_number = wanted.astype(found.dtype), ~np.isnan(wanted)
    assert np.array_equal(np.isnan(found), ~is_number)
    found, wanted = (x[is_number].view(f"u{x.itemsize}").astype(object) for x in (found, wanted))
    assert max(abs(found - wanted)) <= ulps


def all_pairs(left, right, dtype, right_dtype=None):
    x, y = zip(*itertools.product(left, right), strict=True)
    return np.array(x, dtype), np.array(y, right_dtype or dtype)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_power_at_the_edges(cpu, dtype):
    x, y = all_pairs(EDGES, EDGES, dtype)
    assert_within(1, computed(cpu, "G_FPOW %x0, %x1", dtype, x, y), x.astype(float) ** y)


def test_afn_buys_digits_but_no_sign():
    x, y = all_pairs([-2, -0.0, -1, -math.inf, 4], [0, 3, -3, 2, 0.5, math.inf], np.float32)
    assert_within(
        0, computed("gfx900", "afn G_FPOW %x0, %x1", np.float32, x, y)[y != 0.5], (x**y)[y != 0.5]
    )


def test_power_is_accurate_over_the_whole_range():
    x = np.float32(2 ** (RNG.uniform(-1, 1, 256) * 2.0 ** RNG.integers(-20, 7, 256)))
    y = np.float32(RNG.uniform(-149, 128, 256) / np.log2(x))
    assert_within(1, computed("gfx900", "G_FPOW %x0, %x1", np.float32, x, y), x.astype(float) ** y)


def test_whole_powers_are_exact():
    x, y = all_pairs(range(-15, 16), range(7), np.float32)
    assert_within(0, computed("gfx900", "G_FPOW %x0, %x1", np.float32, x, y), x.astype(float) ** y)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_integer_power(cpu, dtype):
    bases = (-2, -3, -1, -0.0, 0.0, 0.5, -math.inf, math.nan)
    x, n = all_pairs(bases, (0, 1, 2, 3, -1, -3, 2**24 + 1, -(2**31)), dtype, np.int32)
    wanted = np.where(n % 2, np.copysign(1, x), 1) * abs(x.astype(float)) ** n.astype(float)
    assert_within(0, computed(cpu, "G_FPOWI %x0, %x1(s32)", dtype, x, n), wanted)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_remainder_is_exact(cpu, dtype):
    edges = all_pairs([*EDGES[::2], math.nan], [*EDGES[::2], 3], dtype)
    x, y = (np.append(edge, np.frombuffer(RNG.bytes(512), dtype)) for edge in edges)
    assert_within(0, computed(cpu, "G_FREM %x0, %x1", dtype, x, y), np.fmod(x, y))


def test_remainder_of_the_most_distant_doubles():
    x, y = all_pairs([1.7e308, -1e300, 1e-310], [1.5e-323, 7e-310, 0.1], float)
    assert_within(0, computed("gfx900", "G_FREM %x0, %x1", float, x, y), np.fmod(x, y))


def test_truncation_of_doubles_without_the_instruction():
    x = np.concatenate([EDGES, -(1.9 ** np.arange(-3, 61)), [2.0**52 - 0.5, 2.0**52 + 1]])
    assert_within(0, computed("tahiti", "G_INTRINSIC_TRUNC %x0", float, x), np.trunc(x))


@pytest.mark.parametrize("cpu", CPUS)
def test_double_to_half_rounds_once(cpu):
    ties = np.array([1 + 2.0**-11, 1 + 3 * 2.0**-11, 2.0**-25, -3 * 2.0**-25, 65520])
    low_nan = np.uint64([0x7FF0_0000_0000_0001]).view(float)
    x = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, 2 * ties), EDGES, low_nan])
    assert_within(0, computed(cpu, "G_FPTRUNC %x0", np.float16, x), x)


def test_fused_halves_round_once_without_the_instruction():
    """The product is a tie, which the addend breaks from below a float's last digit."""
    x, y, z = np.float16([[3], [683], [2.0**-24]])
    assert computed("tahiti", "G_FMA %x0, %x1, %x2", np.float16, x, y, z) == 2050


def test_an_exponential_of_a_half_may_be_denormal():
    widen = ["%wide:_(s32) = G_FPEXT %x0"]
    found = computed("gfx900", "G_FEXP2 %wide", np.float32, np.float16([-130]), prelude=widen)
    assert found == 2.0**-130
