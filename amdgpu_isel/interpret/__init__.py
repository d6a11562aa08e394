"""Runs MIR, generic or selected, and tests whether a pass kept its meaning.

    from amdgpu_isel.interpret import check

    before = parse(text)["f"]
    after = before.copy()
    some_pass(after, subtarget, options)
    report = check(before, after, subtarget)
    assert report, str(report)

`report.verdict` is `equal`, `different` or `unsupported`, and only `equal` is true. The function
takes its inputs from physical registers and memory. What is compared are the physical registers
that it writes, the implicit uses of `S_ENDPGM`, `SI_RETURN` and `S_NOP`, its calls and its stores.
So a value of any type is made with `COPY $vgpr0_vgpr1` and `G_TRUNC`, or with `G_LOAD`, and is
observed with `S_ENDPGM 0, implicit %x`. `seed` and `trials` choose the inputs.

`run` executes one function on given registers and numpy buffers.
"""

from amdgpu_isel.interpret.equivalence import check
from amdgpu_isel.interpret.errors import ExecutionError, UnsupportedError
from amdgpu_isel.interpret.launch import Buffer, run
from amdgpu_isel.interpret.report import Difference, Report

__all__ = ["check", "Report", "Difference", "run", "Buffer", "ExecutionError", "UnsupportedError"]
