"""Booleans of every origin keep their value through every kind of branch, down to machine code."""

import os
import random

import pytest

from amdgpu_isel import CompileError, parse, select, subtarget
from amdgpu_isel.interpret import check

PROGRAMS = int(os.environ.get("RANDOM_PROGRAMS", 4))  # for each chip
CHIPS = [
    *[(cpu, "") for cpu in ("tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1100", "gfx1200")],
    *[(cpu, "+wavefrontsize64") for cpu in ("gfx1030", "gfx1151")],
]
EFFECTS = "implicit-def $exec, implicit-def $scc, implicit $exec"


class Program:
    """Threads two booleans that all lanes share, and one that they may not, through a function.

    A shared boolean is an SGPR or a lane mask, as the unit that can make its compare decides.
    """

    def __init__(self, seed, wave_size):
        self.random = random.Random(seed)
        self.mask = f"s{wave_size}"
        self.mask_class = "sreg_32_xm0_xexec" if wave_size == 32 else "sreg_64_xexec"
        self.lines, self.count, self.block = [], 0, 0
        self.small = [self.make("s32", f"G_CONSTANT i32 {value}") for value in range(4)]
        self.inputs = {
            bank: [self.make("s32", f"COPY ${bank}{number}") for number in range(6)]
            for bank in ("sgpr", "vgpr")
        }
        flags = [self.condition("sgpr"), self.condition("sgpr"), self.condition("vgpr")]
        _, _, *flags = self.statements([*flags[:2], *flags], depth=3)
        for number, flag in enumerate(flags):
            word = self.make("s32", f"G_SELECT {flag}, {self.small[1]}, {self.small[2]}")
            self.lines.append(f"  $vgpr{number} = COPY {word}")

    def function(self):
        body = "".join(f"  {line}\n" for line in ("bb.0:", *self.lines))
        return parse(f"---\nname: f\nbody: |\n{body}...\n")["f"]

    def make(self, ty, text, constraint="_"):
        self.count += 1
        self.lines.append(f"  %{self.count}:{constraint}({ty}) = {text}")
        return f"%{self.count}"

    @property
    def here(self):
        return f"%bb.{self.block}"

    def next_block(self):
        self.block += 1
        self.lines.append(f"bb.{self.block}:")
        return self.here

    def two_bits(self, bank):
        return self.make("s32", f"G_AND {self.random.choice(self.inputs[bank])}, {self.small[3]}")

    def condition(self, bank):
        left, right = self.two_bits(bank), self.two_bits("sgpr")
        kind = self.random.choice(["word", "float", "float", "pair", "bit", "constant"])
        if kind == "constant":
            return self.make("s1", f"G_CONSTANT i1 {self.random.choice(['true', 'false'])}")
        if kind == "bit":
            return self.make("s1", f"G_TRUNC {left}")
        if kind == "float":
            left, right = (self.make("s32", f"G_UITOFP {each}") for each in (left, right))
            return self.make("s1", f"G_FCMP floatpred(ole), {left}, {right}")
        if kind == "pair":
            left, right = (self.make("s64", f"G_MERGE_VALUES {x}, {x}") for x in (left, right))
        return self.make("s1", f"G_ICMP intpred(ule), {left}, {right}")

    def statements(self, flags, depth):
        """The first two of `flags` are the same in all active lanes, and may steer the wave."""
        for _ in range(self.random.randint(1, 2)):
            kinds = [self.update, self.wave_if, self.wave_loop, self.lane_if, self.lane_loop]
            flags = (self.random.choice(kinds) if depth else self.update)(flags, depth - 1)
        return flags

    def update(self, flags, _):
        def mixed(flag, bank):
            other = self.random.choice([self.condition(bank), self.random.choice(flags[:2])])
            opcode = self.random.choice(["AND", "OR", "XOR", "XOR", None])
            return self.make("s1", f"G_{opcode} {flag}, {other}") if opcode else other

        return [*(mixed(flag, "sgpr") for flag in flags[:-1]), mixed(flags[-1], "vgpr")]

    def skip(self, flags, depth, branch):
        """`branch` is the last line, and goes past some statements to JOIN."""
        head = self.here
        self.next_block()
        changed, tail = self.statements(flags, depth), self.here
        self.lines[branch] = self.lines[branch].replace("JOIN", self.next_block())
        pairs = zip(flags, changed, strict=True)
        return [self.make("s1", f"G_PHI {old}, {head}, {new}, {tail}") for old, new in pairs]

    def wave_if(self, flags, depth):
        condition = self.make("s1", f"G_XOR {flags[0]}, {self.condition('sgpr')}")
        self.lines.append(f"  G_BRCOND {self.random.choice([condition, flags[1]])}, JOIN")
        return self.skip(flags, depth, len(self.lines) - 1)

    def lane_if(self, flags, depth):
        taken = self.make("s1", f"G_XOR {flags[-1]}, {self.condition('vgpr')}", self.mask_class)
        saved = self.make(self.mask, f"SI_IF {taken}, JOIN, {EFFECTS}", self.mask_class)
        joined = self.skip(flags, depth, len(self.lines) - 1)
        self.reconverge(saved)
        return [*flags[:2], *joined[2:]]

    def loop(self, flags, depth, *others):
        """Gives the header, the count of rounds, the last phi, and a function that ends it."""
        entry, header, start = self.here, self.next_block(), len(self.lines)
        firsts = [*(("s1", flag) for flag in flags), ("s32", self.small[0]), *others]
        phis = [self.make(ty, f"G_PHI {first}, {entry}") for ty, first in firsts]
        changed = self.statements(phis[: len(flags)], depth)
        rounds = self.make("s32", f"G_ADD {phis[len(flags)]}, {self.small[1]}")

        def close(*later):
            for line, value in enumerate([*changed, rounds, *later], start):
                self.lines[line] += f", {value}, {self.here}"
            self.next_block()
            return self.random.choice([changed, phis[: len(flags)]])

        return header, rounds, phis[-1], close

    def wave_loop(self, flags, depth):
        header, rounds, _, close = self.loop(flags, depth)
        again = self.make("s1", f"G_ICMP intpred(ult), {rounds}, {self.two_bits('sgpr')}")
        self.lines.append(f"  G_BRCOND {again}, {header}")
        return close()

    def lane_loop(self, flags, depth):
        nobody = self.make(self.mask, f"G_CONSTANT i{self.mask[1:]} 0")
        header, rounds, gone, close = self.loop(flags, depth, (self.mask, nobody))
        done = self.make("s1", f"G_ICMP intpred(uge), {rounds}, {self.two_bits('vgpr')}")
        leaving = f"G_INTRINSIC intrinsic(@llvm.amdgcn.if.break), {done}, {gone}"
        gone = self.make(self.mask, leaving, self.mask_class)
        self.lines.append(f"  SI_LOOP {gone}, {header}, {EFFECTS}")
        left_with = close(gone)
        self.reconverge(gone)
        return [*flags[:2], *left_with[2:]]

    def reconverge(self, mask):
        self.lines.append(f"  G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), {mask}")


@pytest.mark.parametrize(("cpu", "features"), CHIPS)
def test_random_boolean_control_flow(cpu, features):
    chip = subtarget(cpu, features)
    for number in range(PROGRAMS):
        seed = f"{cpu} {number}"
        before = Program(seed, chip.wave_size).function()
        after = select(before, chip)
        report = check(before, after, chip, trials=32)
        assert report, f"seed {seed}: {report}\n{before}\n{after}"


def divergent_if(ty, waiting, passing, header=""):
    """Lanes whose VGPR is negative go through bb.1. The others wait at the join."""
    return parse(f"""
name: f
{header}
body: |
  bb.0:
    %lane:vgpr(s32) = COPY $vgpr0
    %word:sgpr(s32) = COPY $sgpr0
    %zero:vgpr(s32) = G_CONSTANT i32 0
    %below:sreg_64_xexec(s1) = G_ICMP intpred(slt), %lane, %zero
    %above:vcc(s1) = G_ICMP intpred(sge), %lane, %zero
    %none:sgpr(s32) = G_IMPLICIT_DEF
    %saved:sreg_64_xexec(s64) = SI_IF %below, %bb.2, {EFFECTS}
  bb.1:
    S_NOP 0
  bb.2:
    %joined:{ty} = G_PHI {waiting}, %bb.0, {passing}, %bb.1
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %saved
    S_ENDPGM 0, implicit %joined
""")["f"]


@pytest.mark.parametrize(
    ("waiting", "passing", "home"), [("%word", "%none", "vgpr_32"), ("%none", "%word", "sreg_32")]
)
def test_an_undefined_value_cannot_overwrite_that_of_waiting_lanes(waiting, passing, home):
    after = select(divergent_if("_(s32)", waiting, passing, "legalized: true"), "gfx900")
    assert after.blocks[2].first.defs[0].reg_class.name == home


def test_selection_refuses_masks_that_were_not_merged():
    before = divergent_if("vcc(s1)", "%above", "%below", "legalized: true\nregBankSelected: true")
    with pytest.raises(CompileError, match="lanes meet here"):
        select(before, "gfx900")
