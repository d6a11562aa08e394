"""Selected bfloat code, executed, against exact rational arithmetic."""

import math
import operator
import random
import re
import struct
from fractions import Fraction

import numpy as np
import pytest

from amdgpu_isel import CompileError, Options, parse, run_passes, select, subtarget
from amdgpu_isel.interpret import check, run

CHIPS = ["tahiti", "gfx900", "gfx950", "gfx1100", "gfx1201"]
NAN = "a NaN"
SPECIAL = [0, 0x8000, 1, 0x7F, 0x80, 0x3F80, 0xBF80, 0x7F7F, 0xFF7F, 0x7F80, 0xFF80, 0x7FFF, 0xFFC1]
BITS = {"bf16": 16, "<2 x bf16>": 32, "<3 x bf16>": 48, "<4 x bf16>": 64}


def value(bits):
    return struct.unpack(">f", struct.pack(">I", bits << 16))[0]


def nearest(number):
    """The bits of the nearest bfloat, by Python's rounding of a fraction to even."""
    if number != number:
        return NAN
    sign = 0x8000 if math.copysign(1, number) < 0 else 0
    if math.isinf(number):
        return sign | 0x7F80
    size, power = abs(Fraction(number)), -126
    while size >= Fraction(2) ** (power + 1):
        power += 1
    return sign | min((power + 126 << 7) + round(size / Fraction(2) ** (power - 7)), 0x7F80)


def exactly(operation):
    def result(*operands):
        with np.errstate(all="ignore"):
            rough = float(operation(*(np.float64(value(x)) for x in operands)))
        if not all(math.isfinite(value(x)) for x in operands) or not math.isfinite(rough):
            return nearest(rough)
        return nearest(operation(*(Fraction(value(x)) for x in operands)) or rough)

    return result


def bits_of(ty):
    return BITS.get(ty) or int(ty[1:])


def subject(body, result, *sources):
    """`body` defines %r from %a, %b and %c, which arrive in pairs of VGPRs."""
    lines = []
    for number, (name, ty) in enumerate(zip("abc", sources, strict=False)):
        bits = bits_of(ty)
        lines.append(f"%{name}0:_(s64) = COPY $vgpr{2 * number}_vgpr{2 * number + 1}")
        lines.append(f"%{name}1:_(s{bits}) = {'G_TRUNC' if bits < 64 else 'COPY'} %{name}0")
        lines.append(f"%{name}:_({ty}) = {'G_BITCAST' if ty in BITS else 'COPY'} %{name}1")
    bits = bits_of(result)
    lines += body.replace("%r =", f"%r:_({result}) =").split("; ")
    lines.append(f"%r1:_(s{bits}) = {'G_BITCAST' if result in BITS else 'COPY'} %r")
    lines.append(f"%r2:_(s64) = {'G_ZEXT' if bits < 64 else 'COPY'} %r1")
    lines.append("$vgpr0_vgpr1 = COPY %r2")
    return parse("name: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines))["f"]


def execute(function, chip, cases):
    results = []
    for start in range(0, len(cases), chip.wave_size):
        columns = np.array(cases[start : start + chip.wave_size], np.uint64).T
        given = {f"vgpr{2 * n}_vgpr{2 * n + 1}": column for n, column in enumerate(columns)}
        written = run(function, chip, registers=given, lanes=columns.shape[1])
        results += written["vgpr0_vgpr1"].tolist()
    return results


def assert_gives(function, cpu, cases, expected, *, options=None, is_bfloat=True):
    """Both the generic function, by its semantics, and the code that is selected for it."""
    chip = subtarget(cpu)
    selected = select(function, chip, options)
    assert "bf16" not in str(selected)
    for code in (function, selected) if cpu == CHIPS[0] else (selected,):
        for case, bits in zip(cases, execute(code, chip, cases), strict=True):
            got = NAN if is_bfloat and bits & 0x7FFF > 0x7F80 else bits
            assert got == expected(*case), [hex(operand) for operand in case]


def operands(count, total=96):
    """Special values, neighbours in size, whose sums are often ties, and any at all."""
    rng = random.Random(count)

    def one(near):
        close = near + rng.randrange(-1200, 1200) & 0x7FFF | rng.getrandbits(1) << 15
        chosen = rng.choice([rng.choice(SPECIAL), close, close, rng.getrandbits(16)])
        return chosen | 0x40 if chosen & 0x7FFF > 0x7F80 else chosen  # NaNs are quiet

    return [[one(near) for _ in range(count)] for near in rng.choices([0x3F80, 0x1F00], k=total)]


OPERATIONS = {
    "G_FADD %a, %b": operator.add,
    "G_FSUB %a, %b": operator.sub,
    "G_FMUL %a, %b": operator.mul,
    "G_FDIV %a, %b": operator.truediv,
}


@pytest.mark.parametrize("cpu", CHIPS)
def test_arithmetic(cpu):
    for text, operation in OPERATIONS.items():
        function = subject(f"%r = {text}", "bf16", "bf16", "bf16")
        assert_gives(function, cpu, operands(2), exactly(operation))


@pytest.mark.parametrize("cpu", CHIPS)
def test_a_fused_product_rounds_once(cpu):
    # 17 * 17 = 289 and 17 * 19 = 323 are ties, which an addend too small for a double must break.
    ties = [[0x4188, y, tiny] for y in (0x4188, 0x4198, 0xC198) for tiny in (0, 1, 0x8001, 0x2000)]
    function = subject("%r = G_FMA %a, %b, %c", "bf16", *["bf16"] * 3)
    assert_gives(function, cpu, ties + operands(3), exactly(lambda x, y, z: x * y + z))


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("cpu", ["gfx900", "gfx950"])
def test_each_step_of_a_chain_rounds(cpu, optimize):
    body = "%k:_(bf16) = G_FCONSTANT bfloat 0xR3C01; %n:_(bf16) = G_FNEG %k; "
    body += "%p:_(bf16) = G_FMUL %a, %n; %m:_(bf16) = G_FABS %p; %r = G_FADD %m, %b"

    def expected(a, b):
        product = exactly(operator.mul)(a, 0xBC01)
        return NAN if product is NAN else exactly(operator.add)(product & 0x7FFF, b)

    function = subject(body, "bf16", "bf16", "bf16")
    assert_gives(function, cpu, operands(2), expected, options=Options(optimize=optimize))


def around_ties(digits):
    """Integers of that many digits: at, just below and just above halfway between bfloats."""
    ties = [top << digits - 9 for top in (0x101, 0x103, 0x1FF)]
    return [tie + step for tie in ties for step in (-1, 0, 1)]


@pytest.mark.parametrize("cpu", CHIPS)
def test_from_floats(cpu):
    for ty, code, digits, fields in (
        ("s32", ">f", 24, (0, 1, 127, 254, 255)),
        ("s64", ">d", 53, (0, 889, 890, 896, 897, 1023, 1150, 1151, 2047)),
    ):
        bits = bits_of(ty)
        fractions = [0, 1, -1, *around_ties(digits)]
        cases = [
            [at % 2 << bits - 1 | field << digits - 1 | fraction % (1 << digits - 1)]
            for field in fields
            for at, fraction in enumerate(fractions)
        ]

        def expected(x, code=code, bits=bits):
            return nearest(struct.unpack(code, x.to_bytes(bits // 8))[0])

        assert_gives(subject("%r = G_FPTRUNC %a", "bf16", ty), cpu, cases, expected)


@pytest.mark.parametrize("cpu", ["tahiti", "gfx950"])
@pytest.mark.parametrize("bits", [1, 8, 16, 25, 32, 40, 64])
def test_from_integers(cpu, bits):
    sizes = [0, 1, 1 << bits - 1]
    sizes += [n for digits in (10, 25, bits - 1, bits) if digits > 9 for n in around_ties(digits)]
    cases = [[sign * size % (1 << bits)] for size in sizes for sign in (1, -1)]
    assert_gives(subject("%r = G_UITOFP %a", "bf16", f"s{bits}"), cpu, cases, nearest)
    signed = subject("%r = G_SITOFP %a", "bf16", f"s{bits}")
    assert_gives(signed, cpu, cases, lambda n: nearest(n - (n >> bits - 1 << bits)))


@pytest.mark.parametrize("cpu", ["tahiti", "gfx950", "gfx1100"])
@pytest.mark.parametrize("count", [2, 3, 4])
def test_vectors(cpu, count):
    ty, rng, places = f"<{count} x bf16>", random.Random(count), range(0, 16 * count, 16)
    cases = [[sum(rng.randrange(0x3000, 0x5000) << at for at in places) for _ in "ab"] for _ in ty]

    def expected(a, b):
        return sum(exactly(operator.sub)(a >> at & 0xFFFF, b >> at & 0xFFFF) << at for at in places)

    function = subject(f"%n:_({ty}) = G_FNEG %b; %r = G_FADD %a, %n", ty, ty, ty)
    assert_gives(function, cpu, cases, expected, is_bfloat=False)


@pytest.mark.parametrize(
    ("text", "result", "expected"),
    [
        ("G_FCMP floatpred(olt), %a(bf16), %b", "s1", lambda a, b: value(a) < value(b)),
        ("G_IS_FPCLASS %a(bf16), 144", "s1", lambda a, _: 0 < a & 0x7FFF < 0x80),
        ("G_FCOPYSIGN %a, %b(bf16)", "bf16", lambda a, b: a & 0x7FFF | b & 0x8000),
        ("G_FMAXIMUM %a, %b", "bf16", lambda *two: max(two, key=lambda x: (value(x), -x))),
        ("G_FFLOOR %a", "bf16", lambda a, _: nearest(np.floor(value(a)))),
        ("G_FPEXT %a", "s64", lambda a, _: int.from_bytes(struct.pack(">d", value(a)))),
        ("G_FPTOUI_SAT %a", "s8", lambda a, _: int(min(max(value(a), 0), 255))),
    ],
)
def test_exact_operations(text, result, expected):
    cases = [case for case in operands(2, 64) if not any(math.isnan(value(x)) for x in case)]
    function = subject(f"%r = {text}", result, "bf16", "bf16")
    assert_gives(function, "tahiti", cases, expected, is_bfloat=False)


@pytest.mark.parametrize("name", ["G_FEXP2", "G_FLOG", "G_FSQRT", "afn G_FEXP"])
def test_the_checker_judges_functions(name):
    before = subject(f"%r = {name} %a", "bf16", "bf16")
    assert check(before, select(before, "gfx942"), "gfx942", trials=8)
    as_half = parse(str(subject(f"%r = {name} %a", "s16", "s16")))["f"]
    assert check(before, as_half, "gfx942", trials=8).verdict == "different"


@pytest.mark.parametrize(("space", "name"), [(0, "FLAT"), (1, "GLOBAL"), (3, "DS")])
def test_atomic_addition_of_pairs(space, name):
    def adding(ty):
        body = f"%p:_(p{space}) = G_INTTOPTR %b; %v:_({ty}) = G_BITCAST %a; "
        body += f"%old:_({ty}) = G_ATOMICRMW_FADD %p(p{space}), %v :: "
        body += f"(load store monotonic (<2 x s16>), addrspace {space}); %r = G_BITCAST %old"
        return subject(body, "s32", "s32", "s32" if space == 3 else "s64")

    bfloats, halves = (select(adding(ty), "gfx942") for ty in ("<2 x bf16>", "<2 x s16>"))
    assert re.search(rf"{name}_\w*PK_ADD_\w*BF16", str(bfloats))
    assert check(adding("<2 x bf16>"), bfloats, "gfx942", trials=8)
    assert check(adding("<2 x bf16>"), halves, "gfx942", trials=8).verdict == "different"


def test_the_checker_leaves_the_sign_of_a_nan_free():
    before = subject("%k:_(s32) = G_CONSTANT i32 -1; %r = G_FPTRUNC %k", "bf16")
    assert check(before, select(before, "gfx950"), "gfx950", trials=1)


def test_one_instruction_rounds_a_pair():
    body = "%v:_(<2 x s32>) = G_BUILD_VECTOR %a, %b; %r = G_FPTRUNC %v"
    text = str(select(subject(body, "<2 x bf16>", "s32", "s32"), "gfx950"))
    assert text.count("V_CVT_PK_BF16_F32") == 1


def test_a_bfloat_is_not_rounded_again():
    body = "%w:_(s32) = G_FPEXT %a; %r = G_FPTRUNC %w"
    assert "G_F" not in str(run_passes(subject(body, "bf16", "bf16"), "legalizer", "gfx900"))


def test_what_cannot_be_computed_is_refused():
    with pytest.raises(CompileError, match=r"G_STRICT_FADD.*not supported for bfloat"):
        select(subject("%r = G_STRICT_FADD %a, %a", "bf16", "bf16"), "gfx900")
