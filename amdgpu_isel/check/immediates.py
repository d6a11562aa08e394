"""Finds immediates that their fields cannot hold. The hardware would run some other instruction."""

from __future__ import annotations

import re
from typing import Final

from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.operands import IntConst
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import InstrInfo, OperandInfo

# The address mode of an instruction's `offset`, by the first pattern that its name matches.
_ADDRESS_MODES: Final = {
    r"S_(BUFFER_)?LOAD_.*_ci": "smem_literal",
    r"S_BUFFER_LOAD_": "smem_buffer",
    r"S_LOAD_": "smem",
    r"T?BUFFER_": "mubuf",
    r"FLAT_": "flat",
    r"GLOBAL_|CLUSTER_": "global",
    r"SCRATCH_": "scratch",
    r"DS_(?!SWIZZLE)": "ds",
}
_FIELD_BITS: Final = {"offset0": 8, "offset1": 8, "bitop3": 8, "omod": 2, "simm16": 16}


def immediate_problem(instr: Instr, info: InstrInfo, subtarget: Subtarget) -> str | None:
    for operand, use in zip(instr.uses, info.uses, strict=False):
        if type(operand) is IntConst:  # llc's assembly printer crashes on it
            return f"{use.name} must be a plain number, not {operand}"
        if type(operand) is int and (problem := _problem(info.name, operand, use, subtarget)):
            return f"{use.name} {operand} {problem}"
    return None


def _fits(number: int, bits: int) -> bool:
    return -(1 << bits - 1) <= number < 1 << bits


def _problem(opcode: str, number: int, use: OperandInfo, subtarget: Subtarget) -> str | None:
    if use.name == "offset":
        return _offset_problem(opcode, number, subtarget)
    if bits := _FIELD_BITS.get(use.name):
        fits = _fits(number, bits) and (number >= 0 or not use.name.startswith("offset"))
        return None if fits else f"does not fit {bits} bits"
    if use.value_type is None or "PSEUDO" in opcode or -16 <= number <= 64:
        return None
    bits = 64 if use.value_type.endswith("64") else 32
    if not _fits(number, bits):
        return f"does not fit {bits} bits"
    if bits == 64 or (use.inline_only and use.value_type.endswith("32")):
        if subtarget.inline_constants(number, bits):
            return None
        if use.inline_only:
            return "is not an inline constant"
        if subtarget.has("64-bit-literals"):
            return None
        # A literal has 32 bits, which are the high ones of a double.
        is_literal = number % (1 << 32) == 0 if use.value_type == "f64" else _fits(number, 32)
        return None if is_literal else "is neither an inline constant nor a 32-bit literal"
    return None


def _offset_problem(opcode: str, number: int, subtarget: Subtarget) -> str | None:
    name = next((mode for start, mode in _ADDRESS_MODES.items() if re.match(start, opcode)), None)
    if name is None or (mode := subtarget.address_modes.get(name)) is None:
        return None
    return None if mode.encodable.holds(number * mode.scale) else f"is outside {mode.encodable}"
