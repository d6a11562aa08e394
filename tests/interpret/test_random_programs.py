"""Random generic programs mean the same after the whole pipeline, on every generation."""

import os
import random

import pytest

from amdgpu_isel import parse, select, subtarget
from amdgpu_isel.interpret import check

PROGRAMS = int(os.environ.get("RANDOM_PROGRAMS", 10))  # for each chip
CHIPS = [
    *[(cpu, "") for cpu in ("tahiti", "hawaii", "fiji", "gfx900", "gfx90a", "gfx950")],
    *[(cpu, "") for cpu in ("gfx1010", "gfx1100", "gfx1151", "gfx1200")],
    ("gfx1030", "+wavefrontsize64"),
]
INTEGERS = {"s8": 8, "s16": 16, "s32": 32, "s64": 64}
INTEGER_OPCODES = "ADD SUB MUL AND OR XOR SMIN SMAX UMIN UMAX UADDSAT SSUBSAT UMULH UDIV SREM"
UNARY_OPCODES = "ABS CTPOP CTLZ CTTZ BITREVERSE FREEZE"
FLOAT_OPCODES = {1: "FNEG FABS INTRINSIC_TRUNC", 2: "FADD FSUB FMUL FMINNUM FMAXNUM", 3: "FMA"}


class Program:
    """Straight-line code with divergent ifs. Operands are mostly values that were just made."""

    def __init__(self, seed, wave_size):
        self.random = random.Random(seed)
        self.mask = f"s{wave_size}"
        self.lines, self.count, self.block = [], 0, 0
        self.values = {ty: [] for ty in (*INTEGERS, "s1")}
        for bank in "sgpr", "vgpr":
            self.make("s32", f"COPY ${bank}0")
            self.make("s32", f"COPY ${bank}1")
            self.make("s64", f"COPY ${bank}2_{bank}3")
        self.pointers = {
            1: self.make("p1", "COPY $vgpr4_vgpr5"),
            3: self.make("p3", "COPY $vgpr6"),
        }

    def make(self, ty, text):
        self.count += 1
        self.lines.append(f"  %{self.count}:_({ty}) = {text}")
        self.values.get(ty, []).append(f"%{self.count}")
        return f"%{self.count}"

    def pick(self, words):
        return self.random.choice(words.split() if isinstance(words, str) else list(words))

    def operand(self, ty):
        if not self.values[ty]:
            return self.compare() if ty == "s1" else self.make(ty, f"G_TRUNC {self.operand('s32')}")
        if ty != "s1" and self.random.random() < 0.2:
            bits = INTEGERS[ty]
            number = self.pick([0, 1, -1, 3, 24, 127, 1 << bits - 2, (1 << bits // 2) - 1])
            return self.make(ty, f"G_CONSTANT i{bits} {number}")
        return self.pick(self.values[ty][-self.pick([1, 2, 4, 20]) :])

    def apply(self, ty, opcodes, count):
        operands = ", ".join(self.operand(ty) for _ in range(count))
        return self.make(ty, f"G_{self.pick(opcodes)} {operands}")

    def integer(self):
        opcodes, count = self.pick([(INTEGER_OPCODES, 2)] * 3 + [(UNARY_OPCODES, 1)])
        self.apply(self.pick([*INTEGERS, "s32", "s32"]), opcodes, count)

    def floating(self):
        count = self.pick(FLOAT_OPCODES)
        self.apply(self.pick("s16 s32 s32 s64"), FLOAT_OPCODES[count], count)

    def shift(self):
        ty = self.pick(INTEGERS)
        value, bits = self.operand(ty), INTEGERS[ty]
        amount = self.make(ty, f"G_CONSTANT i{bits} {self.pick([bits - 1, bits // 2, 1, 7])}")
        if self.pick([True, False]):
            amount = self.make(ty, f"G_AND {amount}, {self.operand(ty)}")
        self.make(ty, f"G_{self.pick('SHL LSHR ASHR ROTL')} {value}, {amount}")

    def resize(self):
        narrow, wide = sorted(self.random.sample(list(INTEGERS), 2), key=INTEGERS.get)
        if self.pick([True, False]):
            self.make(narrow, f"G_TRUNC {self.operand(wide)}")
        else:
            self.make(wide, f"G_{self.pick('ZEXT SEXT')} {self.operand(self.pick([narrow, 's1']))}")

    def compare(self):
        ty = self.pick("s16 s32 s32 s64")
        test = self.pick(
            [f"G_ICMP intpred({name})" for name in ("eq", "ne", "ult", "uge", "slt", "sgt")]
            + [f"G_FCMP floatpred({name})" for name in ("olt", "une", "uno")]
        )
        return self.make("s1", f"{test}, {self.operand(ty)}, {self.operand(ty)}")

    def choose(self):
        ty, condition = self.pick(self.values), self.compare()
        self.make(ty, f"G_SELECT {condition}, {self.operand(ty)}, {self.operand(ty)}")

    def packed(self):
        pairs = [self.make("<2 x s16>", f"G_BITCAST {self.operand('s32')}") for _ in range(2)]
        result = self.make("<2 x s16>", f"G_{self.pick('ADD MUL SMIN FMUL')} {', '.join(pairs)}")
        self.make("s32", f"G_BITCAST {result}")

    def index(self):
        """An element of a vector in SGPRs or VGPRs, at an index that is known only at run time."""
        ty, lanes = self.pick("s32 s64"), self.pick([2, 8])
        first = self.values[ty][0]  # an SGPR
        parts = [self.make(ty, f"G_CONSTANT i{INTEGERS[ty]} {lane}") for lane in range(lanes - 1)]
        parts.append(self.pick([first, self.operand(ty)]))
        vector = self.make(f"<{lanes} x {ty}>", f"G_BUILD_VECTOR {', '.join(parts)}")
        last = self.make("s32", f"G_CONSTANT i32 {lanes - 1}")
        at = self.make("s32", f"G_AND {self.pick(self.values['s32'][:3])}, {last}")
        if self.pick([True, False]):
            vector = self.make(f"<{lanes} x {ty}>", f"G_INSERT_VECTOR_ELT {vector}, {first}, {at}")
            at = self.make("s32", f"G_XOR {at}, {self.make('s32', f'G_AND %2, {last}')}")
        self.make(ty, f"G_EXTRACT_VECTOR_ELT {vector}, {at}")

    def access(self):
        space, ty = self.pick(self.pointers), self.pick(INTEGERS)
        bits = 64 if space == 1 else 32
        offset = self.make(f"s{bits}", f"G_CONSTANT i{bits} {self.pick([0, 8, -8, 4088, 65536])}")
        address = self.make(f"p{space}", f"G_PTR_ADD {self.pointers[space]}, {offset}")
        details = f"({ty}), align {self.pick([1, 4, 8])}, addrspace {space}"
        if self.pick([True, False]):
            self.make(ty, f"G_LOAD {address} :: (load {details})")
        else:
            self.lines.append(f"  G_STORE {self.operand(ty)}, {address} :: (store {details})")

    def steps(self, count):
        kinds = [self.integer] * 3 + [self.floating, self.shift, self.resize, self.choose]
        for _ in range(count):
            self.pick([*kinds, self.packed, self.index, self.access])()

    def branch(self):
        ty, start = self.pick(self.values), self.block
        skipped, lane = self.operand(ty), self.operand("s32")
        condition = self.make("s1", f"G_ICMP intpred(ult), %4, {lane}")  # %4 is a VGPR
        self.lines += [
            f"  %go{start}:_(s1), %saved{start}:_({self.mask}) = G_INTRINSIC_W_SIDE_EFFECTS "
            f"intrinsic(@llvm.amdgcn.if), {condition}",
            f"  G_BRCOND %go{start}, %bb.{start + 1}",
            f"  G_BR %bb.{start + 2}",
            f"bb.{start + 1}:",
        ]
        outer = {ty: values.copy() for ty, values in self.values.items()}
        self.steps(3)
        taken = self.compare() if ty == "s1" else self.operand(ty)
        self.values, self.block = outer, start + 2
        self.lines.append(f"bb.{self.block}:")
        self.make(ty, f"G_PHI {skipped}, %bb.{start}, {taken}, %bb.{start + 1}")
        self.lines.append(
            f"  G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %saved{start}"
        )

    def text(self):
        self.steps(8)
        self.branch()
        self.steps(5)
        results = [self.make("s32", f"G_ZEXT {self.operand(ty)}") for ty in ("s1", "s8", "s16")]
        results += self.values["s32"][-7:-3]
        self.lines += [f"  $vgpr{at} = COPY {value}" for at, value in enumerate(results)]
        self.lines += [f"  $vgpr8_vgpr9 = COPY {self.values['s64'][-1]}", "  SI_RETURN"]
        return "name: f\nbody: |\n  bb.0:\n" + "".join(f"  {line}\n" for line in self.lines)


@pytest.mark.parametrize(("cpu", "features"), CHIPS)
def test_random_programs(cpu, features):
    chip, judged = subtarget(cpu, features), 0
    for seed in range(PROGRAMS):
        before = parse(Program(f"{cpu} {seed}", chip.wave_size).text())["f"]
        report = check(before, select(before, chip), chip, trials=96)
        assert report.verdict != "different", f"seed {seed}: {report}\n{before}"
        judged += bool(report)
    assert judged >= 0.8 * PROGRAMS  # the rest branch on poison
