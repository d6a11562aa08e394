"""Runs a combiner on a function, notes which rules fire, and checks the result by executing it."""

import re

import numpy as np

from amdgpu_isel import pipeline
from amdgpu_isel.check import verify
from amdgpu_isel.interpret import check
from amdgpu_isel.interpret.batch import Batch
from amdgpu_isel.interpret.outputs import Findings
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.sampling import RandomInputs
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.match.dispatch import Dispatch
from amdgpu_isel.mir import phys_reg, types
from amdgpu_isel.mir.function import Observer
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.combine_notation import function_of

PASSES = {
    "pre": "amdgpu-prelegalizer-combiner",
    "post": "amdgpu-postlegalizer-combiner",
    "banks": "amdgpu-regbank-combiner",
}
_DENORMALS = [f"{g}-{way}-denormals" for g in ("fp32", "fp64-fp16") for way in ("input", "output")]


class _Tallied(Dispatch):
    def __init__(self, dispatch, answers):
        super().__init__(dispatch.sources, dispatch.subtarget)
        self.inner, self.answers = dispatch, answers

    def find(self, instr, context):
        self.answers.append(self.inner.find(instr, context))
        return self.answers[-1]


class Tally(Observer):
    """Keeps what each search for a combine found. Compiled code cannot be mocked."""

    def __init__(self):
        self.answers = []

    def watched(self, dispatch):
        return _Tallied(dispatch, self.answers)


class Run:
    """One case: `before`, `after`, and the rules that `fired` between them."""

    def __init__(self, case, options=None, before=None):
        settings, _, text = case.rpartition(": ")
        words = settings.split()
        stage = next((word for word in words if word in PASSES), "pre")
        ty = next((types.parse_type(w) for w in words if re.fullmatch(r"s\d+", w)), types.s8)
        chip = next((w for w in words if re.match("gfx|tahiti|fiji", w)), "gfx900")
        triple = "amdgcn-amd-amdhsa" if "amdhsa" in words else "amdgcn"
        self.pass_name, self.subtarget = PASSES[stage], subtarget(chip, triple=triple)
        self.before = before or function_of(text, ty, VGPR if stage == "banks" else None)
        for setting in _DENORMALS if "flush" in words else ():
            self.before.header.set(f"machineFunctionInfo.mode.{setting}", False)
        self.is_narrow = ty.bits <= 8 and before is None
        verify(self.before)
        self.after = self.before.copy()
        self.after.observer = tally = Tally()
        pipeline.run_pass(self.pass_name, self.after, self.subtarget, options or Options())
        self.fired = [found[0].rule for found in tally.answers if found]
        self.names = {rule.name for rule in self.fired}
        verify(self.after)

    def reports(self):
        yield check(self.before, self.after, self.subtarget, trials=64)
        if self.is_narrow:
            yield self._on_every_pair_of_bytes()

    def assert_sound(self):
        for report in self.reports():
            assert report, f"{report}\n{body(self.before)}\n\n{body(self.after)}"

    def _on_every_pair_of_bytes(self):
        """The first two inputs take all 65,536 pairs of low bytes; any others are random."""
        lanes = self.subtarget.wave_size
        is_pair = len(self.before.blocks[0].live_ins) > 1
        numbers = np.arange(1 << (16 if is_pair else 8), dtype=np.uint64).reshape(lanes, -1)
        inputs = RandomInputs(self.before, self.subtarget, 0, numbers.shape[1], list(range(lanes)))
        inputs.active[:] = True
        if not any(instr.memory for instr in self.before.instructions()):
            inputs.set_register(phys_reg("vgpr0"), Value(32, numbers & 255))
            inputs.set_register(phys_reg("vgpr1"), Value(32, numbers >> 8))
        programs = (Executable(function, self.subtarget) for function in (self.before, self.after))
        return Batch(inputs, Findings(*programs)).run().report()


def body(function):
    return "\n".join(map(str, function.instructions()))
