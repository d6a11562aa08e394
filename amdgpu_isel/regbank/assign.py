"""The `regbankselect` pass: one walk, definitions first, that gives every register a bank."""

from __future__ import annotations

from collections import deque

from amdgpu_isel.mir.function import Function
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.mapper import Mapper
from amdgpu_isel.regbank.rules.opcodes import MAPPINGS
from amdgpu_isel.regbank.uniform import keep_uniform_values_scalar, settle_scalar_phis
from amdgpu_isel.targets import Subtarget


def assign_banks(function: Function, subtarget: Subtarget, options: Options) -> None:
    if not function.blocks:
        return
    mapper = Mapper(function, subtarget, options)
    if options.beyond_llc:
        keep_uniform_values_scalar(mapper)
    try:
        for block in function.top_down_order():
            mapper.pending = pending = deque(block)
            while pending:
                function.at_hand = instr = pending.popleft()
                MAPPINGS.of(instr.opcode)(mapper, instr)
    finally:
        mapper.splitter.finish()
    settle_scalar_phis(mapper)
