"""The `regbankselect` pass: one walk, definitions first, that gives every register a bank."""

from __future__ import annotations

from collections import deque
from functools import cache

from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.mapper import Mapper, Mapping
from amdgpu_isel.regbank.rules.intrinsics import intrinsic_mapping
from amdgpu_isel.regbank.rules.opcodes import OPCODE_MAPPINGS
from amdgpu_isel.tables import expand
from amdgpu_isel.targets import Subtarget

_BY_NAME = {name: mapping for names, mapping in OPCODE_MAPPINGS.items() for name in expand(names)}


def assign_banks(function: Function, subtarget: Subtarget, options: Options) -> None:
    if not function.blocks:
        return
    mapper = Mapper(function, subtarget, options)
    try:
        for block in function.top_down_order():
            mapper.pending = pending = deque(block)
            while pending:
                instr = pending.popleft()
                mapping_of(instr.opcode)(mapper, instr)
    finally:
        mapper.splitter.finish()


@cache
def mapping_of(opcode: Opcode) -> Mapping:
    find = intrinsic_mapping if opcode.is_intrinsic else _BY_NAME.get
    return find(opcode.name) or _unlisted


def _unlisted(mapper: Mapper, instr: Instr) -> None:
    """Machine instructions, and generic ones without registers, have nothing to be assigned."""
    if instr.opcode.is_generic and VReg in map(type, instr.defs + instr.uses):
        raise mapper.refusal(instr, "no unit executes it; the legalizer should have replaced it")
    if any(type(result) is VReg and result.bank is None for result in instr.defs):
        raise mapper.refusal(instr, "a machine instruction's result needs a register class")
