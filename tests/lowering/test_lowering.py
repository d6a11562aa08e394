"""Random structured programs keep their meaning through the passes around bank assignment."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel import CompileError, Options, parse, select, subtarget
from amdgpu_isel.check import verify
from amdgpu_isel.interpret import check
from amdgpu_isel.mir.generic import G_CONSTANT, G_PHI
from amdgpu_isel.pipeline import run_pass

DIVERGENCE = "amdgpu-global-isel-divergence-lowering"
EFFECTS = "implicit-def $exec, implicit-def $scc, implicit $exec"
seeded = settings(derandomize=True, deadline=None, max_examples=30)
statements = st.recursive(
    st.lists(st.tuples(st.just("flip"), st.integers(0, 3)), min_size=1, max_size=2),
    lambda body: st.lists(
        st.tuples(st.sampled_from(["when", "repeat", "unless"]), body), min_size=1, max_size=2
    ),
    max_leaves=5,
)


class Program:
    """Threads one boolean through branches and loops that depend on the bits of VGPRs."""

    def __init__(self, body):
        self.numbers, self.block = itertools.count(), 0
        self.lines = [f"%k{value}:_(s32) = G_CONSTANT i32 {value}" for value in range(4)]
        self.lines.append("%none:_(s64) = G_CONSTANT i64 0")
        flag = self.run(body, self.value("s1", "G_CONSTANT i1 false"))
        result = self.value("s32", f"G_SELECT {flag}, %k1, %k2")
        self.lines.append(f"S_ENDPGM 0, implicit {result}")

    def function(self):
        text = "".join(f"{'' if line.startswith('bb.') else '  '}  {line}\n" for line in self.lines)
        return parse(f"---\nname: f\nlegalized: true\nbody: |\n  bb.0:\n{text}...\n")["f"]

    def value(self, type, text, constraint="_"):
        name = f"%v{next(self.numbers)}"
        self.lines.append(f"{name}:{constraint}({type}) = {text}")
        return name

    def next_block(self):
        self.block += 1
        self.lines.append(f"bb.{self.block}:")
        return f"%bb.{self.block}"

    def compare(self, predicate, limit, constraint="_"):
        varying = self.value("s32", f"COPY $vgpr{next(self.numbers) % 16}")
        small = self.value("s32", f"G_AND {varying}, %k3")
        return self.value("s1", f"G_ICMP intpred({predicate}), {small}, {limit}", constraint)

    def run(self, body, flag):
        for name, argument in body:
            flag = getattr(self, name)(argument, flag)
        return flag

    def flip(self, limit, flag):
        return self.value("s1", f"G_XOR {flag}, {self.compare('ule', f'%k{limit}')}")

    def when(self, body, flag):
        condition, head = self.compare("ult", "%k2", "sreg_64_xexec"), f"%bb.{self.block}"
        saved = self.value("s64", f"SI_IF {condition}, JOIN, {EFFECTS}", "sreg_64_xexec")
        branch = len(self.lines) - 1
        self.next_block()
        changed, tail = self.run(body, flag), f"%bb.{self.block}"
        self.lines[branch] = self.lines[branch].replace("JOIN", self.next_block())
        flag = self.value("s1", f"G_PHI {flag}, {head}, {changed}, {tail}")
        self.reconverge(saved)
        return flag

    def unless(self, body, flag):
        """A branch that the whole wave takes or does not."""
        scalar = self.value("s32", f"COPY $sgpr{next(self.numbers) % 16}")
        condition = self.value("s1", f"G_ICMP intpred(slt), {scalar}, %k0")
        head, branch = f"%bb.{self.block}", len(self.lines)
        self.lines.append(f"G_BRCOND {condition}, JOIN")
        self.next_block()
        changed, tail = self.run(body, flag), f"%bb.{self.block}"
        self.lines[branch] = self.lines[branch].replace("JOIN", self.next_block())
        return self.value("s1", f"G_PHI {flag}, {head}, {changed}, {tail}")

    def repeat(self, body, flag):
        entry, header, start = f"%bb.{self.block}", self.next_block(), len(self.lines)
        firsts = (("s1", flag), ("s32", "%k0"), ("s64", "%none"))
        flag, count, gone = (self.value(ty, f"G_PHI {first}, {entry}") for ty, first in firsts)
        flag = self.run(body, flag)
        count = self.value("s32", f"G_ADD {count}, %k1")
        leaving = f"G_INTRINSIC intrinsic(@llvm.amdgcn.if.break), {self.compare('ult', count)}"
        gone = self.value("s64", f"{leaving}, {gone}", "sreg_64_xexec")
        for step, later in enumerate((flag, count, gone)):
            self.lines[start + step] += f", {later}, %bb.{self.block}"
        self.lines.append(f"SI_LOOP {gone}, {header}, {EFFECTS}")
        self.next_block()
        self.reconverge(gone)
        return flag

    def reconverge(self, mask):
        self.lines.append(f"G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), {mask}")


def after_passes(before, *passes):
    after, chip = before.copy(), subtarget("gfx900")
    for name in passes:
        run_pass(name, after, chip, Options())
        verify(after, chip)
    report = check(before, after, chip, trials=8)
    assert report, f"{report}\n{after}"
    return after


@seeded
@given(statements)
def test_lane_masks_keep_what_each_lane_computed(body):
    after_passes(Program(body).function(), DIVERGENCE, "regbankselect")


@seeded
@given(statements)
def test_no_boolean_phi_is_left_where_lanes_rejoin(body):
    after = after_passes(Program([("when", body)]).function(), DIVERGENCE)
    assert not any(instr.opcode is G_PHI for instr in after.blocks[-1])


@seeded
@given(statements)
def test_constants_end_up_in_the_blocks_that_read_them(body):
    for instr in after_passes(Program(body).function(), "localizer").instructions():
        for index, reg in enumerate(instr.uses):
            if getattr(reg, "definition", None) and reg.definition.opcode is G_CONSTANT:
                reader = instr.uses[index + 1] if instr.opcode is G_PHI else instr.block
                assert reg.definition.block is reader


def test_a_long_function_needs_no_recursion():
    function = Program([("when", [("flip", 1)]), ("repeat", [("flip", 2)])] * 300).function()
    for name in ("localizer", DIVERGENCE, "regbankselect"):
        run_pass(name, function, subtarget("gfx900"), Options())
    assert all(reg.bank for instr in function.instructions() for reg in instr.written_registers())


def test_a_lane_mask_is_refused_where_a_loop_starts_at_the_entry():
    module = parse("""
name: f
legalized: true
body: |
  bb.0:
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $sgpr0
    %2:_(s1) = G_TRUNC %0
    %3:_(s1) = G_TRUNC %1
    G_BRCOND %3, %bb.0
  bb.1:
    %4:_(s1) = G_PHI %2, %bb.0
    S_ENDPGM 0, implicit %4
""")
    with pytest.raises(CompileError, match="starts at the entry block"):
        select(module, "gfx1100")
