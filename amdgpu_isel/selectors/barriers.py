"""Barriers, waits and hints to the scheduler."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.templates import M

(a,) = variables("a")

rule(amdgcn("s.barrier"), M.S_BARRIER())
rule(amdgcn("wave.barrier"), M.WAVE_BARRIER())
rule(amdgcn("s.barrier.signal")(a), M.S_BARRIER_SIGNAL_IMM(a), needs="split-barriers")
rule(amdgcn("s.barrier.wait")(a), M.S_BARRIER_WAIT(a), needs="split-barriers")
