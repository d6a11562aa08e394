"""Integer division is exact, even when the hardware's reciprocal is a float off either way.

`python tests/legalize/test_division.py` goes through all pairs of 16-bit operands, in minutes.
"""

import numpy as np
import pytest

from amdgpu_isel.legalize.amdgpu import AMDGPULegalizer, legalize, rules_for
from amdgpu_isel.mir import VReg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.types import s32, s64, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.one_instruction import Subject

CHIP = subtarget("gfx900")
RULES = rules_for(CHIP)


def signed(x):
    return x.view(f"i{x.itemsize}")


def real(x):
    return x.view(np.float32)


def pattern(x):
    return x.astype(np.float32).view(np.uint32)


def low_24(x):
    return signed(x << 8) >> 8


def high_product(x, y):
    wide = np.uint64 if x.itemsize == 4 else object
    return x.astype(wide) * y.astype(wide) >> 8 * x.itemsize


# The interpreter's reciprocal is always the nearest float, and it runs only a wave at a time.
MEANINGS = {
    "COPY": lambda x: x,
    "G_TRUNC": lambda x: x,
    "G_ZEXT": lambda x: x,
    "G_SEXT": lambda x: -x.astype(int) if x.dtype == bool else signed(x),
    "G_ADD": np.add,
    "G_SUB": np.subtract,
    "G_MUL": np.multiply,
    "G_XOR": np.bitwise_xor,
    "G_ASHR": lambda x, places: signed(x) >> int(places[0]),
    "G_UMULH": high_product,
    "G_USUBO": lambda x, y: (x - y, x < y),
    "G_ICMP": lambda predicate, x, y: {"uge": x >= y}[predicate.name],
    "G_SELECT": np.where,
    "G_MERGE_VALUES": lambda low, high: high.astype(np.uint64) << 32 | low,
    "G_UNMERGE_VALUES": lambda x: (x, x >> 32),
    "G_CONSTANT": lambda number: np.array([number.value]),
    "G_FCONSTANT": lambda number: np.array([number.pattern]),
    "G_UITOFP": pattern,
    "G_SITOFP": lambda x: pattern(signed(x)),
    "G_FPTOUI": lambda x: real(x).astype(np.int64),
    "G_FPTOSI": lambda x: real(x).astype(np.int64),
    "G_FNEG": lambda x: pattern(-real(x)),
    "G_FSUB": lambda x, y: pattern(real(x) - real(y)),
    "G_FMUL": lambda x, y: pattern(real(x) * real(y)),
    "G_FMA": lambda x, y, z: pattern(real(x).astype(np.longdouble) * real(y) + real(z)),
    "G_INTRINSIC_TRUNC": lambda x: pattern(np.trunc(real(x))),
    "llvm.amdgcn.mul.u24": lambda x, y: (x & 0xFFFFFF) * (y & 0xFFFFFF),
    "llvm.amdgcn.mul.i24": lambda x, y: low_24(x) * low_24(y),
}


class Division:
    """The expansion for operands of type `ty` that are extended from so many bits."""

    def __init__(self, is_signed, ty, x_bits, y_bits):
        subject = Subject()
        extend = op.G_SEXT if is_signed else op.G_ZEXT
        self.operands = [
            subject.b.resize(extend, ty, subject.input(scalar(bits))) for bits in (x_bits, y_bits)
        ]
        subject.finish(op.G_SDIVREM if is_signed else op.G_UDIVREM, [ty, ty], *self.operands)
        self.results, last_input = list(subject.instr.defs), self.operands[1].definition
        AMDGPULegalizer(subject.function, RULES, CHIP, Options()).step(subject.instr)
        body = list(last_input.block)
        self.steps = body[body.index(last_input) + 1 : -1]

    def run(self, x, y, rcp_error):
        def typed(reg, value):
            return value.astype({1: bool, 32: np.uint32, 64: np.uint64}[reg.type.bits], copy=False)

        meanings = {
            **MEANINGS,
            "G_AMDGPU_RCP_IFLAG": lambda x: signed(pattern(1 / real(x))) + rcp_error,
        }
        values = {reg: typed(reg, value) for reg, value in zip(self.operands, (x, y), strict=True)}
        for instr in self.steps:
            uses = (values[use] if isinstance(use, VReg) else use for use in instr.uses)
            results = meanings[instr.opcode.name](*uses)
            results = results if len(instr.defs) > 1 else [results]
            for reg, value in zip(instr.defs, results, strict=True):
                values[reg] = typed(reg, value)
        return [values[reg] for reg in self.results]

    def assert_exact(self, x, y):
        remainder = np.fmod(x, y)
        expected = (x - remainder) // y, remainder
        for rcp_error in (-1, 0, 1):
            for found, wanted in zip(self.run(x, y, rcp_error), expected, strict=True):
                assert np.array_equal(found, wanted.astype(found.dtype))


def limits(is_signed, bits):
    return (-1 << bits - 1, (1 << bits - 1) - 1) if is_signed else (0, (1 << bits) - 1)


def assert_all_pairs(is_signed, bits):
    least, most = limits(is_signed, bits)
    division, numbers = Division(is_signed, s32, bits, bits), np.arange(least, most + 1)
    for y in numbers[numbers != 0]:
        division.assert_exact(numbers, np.array([y]))


@pytest.mark.parametrize("is_signed", [False, True])
def test_all_pairs_of_bytes(is_signed):
    assert_all_pairs(is_signed, 8)


def hard_pairs(is_signed, x_bits, y_bits, count=1500):
    """Divisors of every length, with their multiples nearest to the ends, and the neighbours."""
    rng = np.random.default_rng(1)
    (least, most), (y_least, y_most) = limits(is_signed, x_bits), limits(is_signed, y_bits)
    sizes = {(1 << n) + step for n in range(y_bits + 1) for step in range(-3, 4)} | {*range(300)}
    sizes |= {int.from_bytes(rng.bytes(8)) >> 64 - y_bits + n % y_bits for n in range(count)}
    pairs = [
        (x, y)
        for size in sizes
        for y in (size, -size)
        if y and y_least <= y <= y_most
        for near in (least, most, most - most % size, least + -least % size, size)
        for x in (near - 1, near, near + 1)
        if least <= x <= most and (x, y) != (-1 << 63, -1)
    ]
    return np.array(pairs, np.int64 if is_signed else np.uint64).T


@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize(
    ("ty", "x_bits", "y_bits"),
    [
        *((s32, bits, 32) for bits in (16, 20, 21, 23, 24, 25, 31, 32)),
        *((s64, *bits) for bits in ((24, 32), (32, 32), (33, 32), (8, 33), (63, 64), (64, 64))),
    ],
    ids=str,
)
def test_at_the_limits_of_each_method(is_signed, ty, x_bits, y_bits):
    Division(is_signed, ty, x_bits, y_bits).assert_exact(*hard_pairs(is_signed, x_bits, y_bits))


@pytest.mark.parametrize("what", [op.G_SDIV, op.G_SREM, op.G_UDIV, op.G_UREM], ids=str)
@pytest.mark.parametrize(("narrow", "wide"), [(8, 8), (16, 32), (24, 64)])
def test_narrow_vectors_need_no_long_products(what, narrow, wide):
    subject, ty = Subject(), vector(3, scalar(wide))
    extend = op.G_SEXT if what in (op.G_SDIV, op.G_SREM) else op.G_ZEXT
    x, y = (subject.b.resize(extend, ty, subject.input(vector(3, scalar(narrow)))) for _ in "xy")
    result = subject.b.build(what, ty, x, y)
    subject.observe(
        [subject.b.resize(op.G_ZEXT, s64, lane) for lane in subject.b.unmerge(ty.element, result)]
    )
    legalize(subject.function, CHIP, Options())
    assert "G_UMULH" not in str(subject.function)
    subject.assert_same_meaning()


if __name__ == "__main__":
    for sign in (False, True):
        assert_all_pairs(sign, 16)
