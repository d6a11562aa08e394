"""Checks machine instructions against the instruction table and the chip's limits.

Opcodes that are not in the table only have their subregisters checked.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from amdgpu_isel.check.copies import copy_problem
from amdgpu_isel.check.immediates import immediate_problem
from amdgpu_isel.check.problem import Problem
from amdgpu_isel.mir.flags import DEF
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.instr import Block, Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.operands import FloatConst, FrameIndex
from amdgpu_isel.mir.registers import SGPR, PhysReg, RegClass
from amdgpu_isel.targets.instructions import InstrInfo, OperandInfo, instruction_info
from amdgpu_isel.targets.subtarget import Subtarget

# An operand's value type, as the width and kind that `Subtarget.inline_constants` takes.
# The types that are missing here are those of fields that always hold a literal.
_INLINE_FORMATS: Final = {
    "i16": (16, "int"),
    "i32": (32, "int"),
    "i64": (64, "int"),
    "f16": (16, "float"),
    "f32": (32, "float"),
    "f64": (64, "float"),
    "bf16": (16, "bf16"),
    "v2i16": (32, "v2i16"),
    "v2f16": (32, "v2f16"),
    "v2bf16": (32, "v2bf16"),
    "v2i32": (32, "int"),
    "v2f32": (32, "float"),
}
_SOURCE_NAMES: Final = ("src0", "src1", "src2", "imm")
_IMPLICIT_BUS_READS: Final = ("vcc", "vcc_lo", "vcc_hi", "m0", "flat_scr")
_NULL_REGISTERS: Final = ("sgpr_null", "sgpr_null64")
_BUS: Final = "scalar values on a constant bus"

_Source = tuple[Operand, OperandInfo]


def machine_problems(function: Function, subtarget: Subtarget) -> Iterator[Problem]:
    is_selected = function.header.flag("selected")
    for instr in function.instructions():
        reason = machine_problem(instr, subtarget)
        if not reason and is_selected and instr.opcode is COPY:
            reason = copy_problem(instr)
        if reason:
            yield Problem(instr, reason)


def encoding_problems(function: Function, subtarget: Subtarget) -> Iterator[Problem]:
    """Only the instructions that the chip could not run at all, whatever their classes."""
    for instr in function.instructions():
        info = _info(instr, subtarget)
        if info is None:
            continue
        reason = subtarget.lacks(info.name) or immediate_problem(instr, info, subtarget)
        literals = _literals(_sources(instr, info), subtarget)
        if reason := reason or _literal_problem(literals, info, subtarget):
            yield Problem(instr, reason)


def _info(instr: Instr, subtarget: Subtarget) -> InstrInfo | None:
    if instr.opcode.is_generic:
        return None
    return instruction_info(instr.opcode.name, subtarget.wave_size, subtarget.aligned_vgprs)


def machine_problem(instr: Instr, subtarget: Subtarget) -> str | None:
    return None if instr.opcode.is_generic else next(_problems(instr, subtarget), None)


def overruns_bus(instr: Instr, subtarget: Subtarget) -> bool:
    """Whether its first problem is that it reads too many scalar values."""
    return _BUS in (machine_problem(instr, subtarget) or "")


def _problems(instr: Instr, subtarget: Subtarget) -> Iterator[str]:
    """An instruction's problems. Only the first is taken, so a check relies on those before it."""
    operands = instr.defs + instr.uses
    yield from _subregister_problems(operands)
    info = _info(instr, subtarget)
    if info is None:
        return
    if lacking := subtarget.lacks(info.name):
        yield lacking
    if len(instr.defs) != len(info.defs):
        yield f"expected {len(info.defs)} results, not {len(instr.defs)}"
    extra = len(instr.uses) - len(info.uses)
    if extra < 0 or (extra and not info.variadic and not info.is_call):  # calls add a register mask
        yield f"expected {len(info.uses)} operands, not {len(instr.uses)}"
    for operand, expected in zip(operands, info.defs + info.uses, strict=False):
        if problem := _operand_problem(operand, expected, subtarget):
            yield f"{expected.name} {problem}"
    yield from _implicit_problems(instr, info, subtarget)

    sources = _sources(instr, info)
    literals = _literals(sources, subtarget)
    if problem := _literal_problem(literals, info, subtarget):
        yield problem
    if info.unit == "valu":
        reads = len(literals) + len(_scalar_reads(instr, sources))
        limit = 1 if info.has_narrow_bus else subtarget.constant_bus_limit
        if sources and reads > limit:
            yield f"{reads} {_BUS} that carries {limit}"
    if problem := immediate_problem(instr, info, subtarget):
        yield problem


def _sources(instr: Instr, info: InstrInfo) -> list[_Source]:
    """Of an ALU instruction. What a pseudo-instruction reads is made legal when it is expanded."""
    if info.unit not in ("salu", "valu") or info.is_expanded:
        return []
    pairs = zip(instr.uses, info.uses, strict=False)
    return [(operand, use) for operand, use in pairs if use.name in _SOURCE_NAMES]


def _literals(sources: list[_Source], subtarget: Subtarget) -> set[Operand]:
    return {operand for operand, use in sources if _is_literal(operand, use, subtarget)}


def _literal_problem(literals: set[Operand], info: InstrInfo, subtarget: Subtarget) -> str | None:
    if len(literals) > 1:
        return "more than one literal"
    if literals and info.unit == "valu" and info.is_vop3 and not subtarget.has("vop3-literal"):
        return f"a VOP3 instruction cannot take a literal on {subtarget.name}"
    return None


def _subregister_problems(operands: list[Operand]) -> Iterator[str]:
    for operand in operands:
        if type(operand) is RegRef and operand.subreg and type(operand.reg) is VReg:
            whole = operand.reg.reg_class
            if whole and whole.with_subreg(operand.subreg) is not whole:
                yield f"class {whole.name} has no subregister {operand.subreg.name}"


def _operand_problem(operand: Operand, expected: OperandInfo, subtarget: Subtarget) -> str | None:
    register = register_of(operand)
    wanted = expected.reg_class
    if type(register) in (VReg, PhysReg):
        if not expected.accepts_register:
            return "must be an immediate"
        return _class_problem(operand, wanted, subtarget) if wanted else None
    if expected.tied_to is not None:
        return "is tied to a result, and must be a register"
    # A frame index stands for the register or constant that replaces it once the frame is laid out.
    if not expected.accepts_immediate and type(operand) is not FrameIndex:
        return "must be a register"
    if type(operand) is FloatConst:
        return "must give a float as its bit pattern"
    if type(operand) is Block and wanted:
        return "cannot be a block"
    if expected.inline_only and not _is_inline(operand, expected, subtarget):
        return "must be a register or an inline constant"
    return None


def _class_problem(operand: Operand, wanted: RegClass, subtarget: Subtarget) -> str | None:
    register = register_of(operand)
    if type(register) is PhysReg:
        fits = register.name == "noreg" or wanted.contains(register)
        return None if fits else f"must be in {wanted.name}, which does not hold {register}"
    actual = register.reg_class
    if actual is None:
        return f"must be in {wanted.name}, but {register} has no class"
    if type(operand) is RegRef and operand.subreg:
        actual = actual.subreg_class(operand.subreg)
    if actual is None or not actual.is_subclass_of(wanted):
        return f"must be in {wanted.name}, not {actual or 'half of a scalar register'}"
    if subtarget.aligned_vgprs and not _is_aligned(actual):
        return f"must start at an even register on {subtarget.name}, and {actual.name} need not"
    return None


def _is_aligned(actual: RegClass) -> bool:
    return actual.bits <= 32 or actual.bank == SGPR or actual.name.endswith("_align2")


def _implicit_problems(instr: Instr, info: InstrInfo, subtarget: Subtarget) -> Iterator[str]:
    if info.is_call:  # its implicit operands follow from the calling convention
        return
    present = {(ref.reg.text, bool(ref.flags & DEF)) for ref in instr.implicit}
    for is_def, registers in (True, info.implicit_defs), (False, info.implicit_uses):
        for register in registers:
            if (register.text, is_def) in present:
                continue
            if subtarget.wave_size == 32 and (f"{register.text}_lo", is_def) in present:
                continue
            yield f"missing operand 'implicit{'-def' * is_def} {register.text}'"


def _is_inline(operand: Operand, expected: OperandInfo, subtarget: Subtarget) -> bool:
    if type(operand) is not int or expected.value_type not in _INLINE_FORMATS:
        return False
    bits, kind = _INLINE_FORMATS[expected.value_type]
    # LLVM reads a 16-bit integer operand as written: -1 is inline, and 65535 is not.
    end = 1 << bits - 1 if expected.value_type == "i16" else 1 << bits
    fits = -(1 << bits - 1) <= operand < end
    return fits and subtarget.inline_constants(operand, bits, kind)


def _is_literal(operand: Operand, expected: OperandInfo, subtarget: Subtarget) -> bool:
    if type(register_of(operand)) in (VReg, PhysReg, FrameIndex):
        return False
    return not _is_inline(operand, expected, subtarget)


def _scalar_reads(instr: Instr, sources: list[_Source]) -> set[VReg | PhysReg]:
    """The distinct scalar registers that a VALU instruction reads over the constant bus."""
    reads: set[VReg | PhysReg] = set()
    for operand, _ in sources:
        register = register_of(operand)
        if type(register) is VReg:
            if register.reg_class and register.reg_class.bank == SGPR:
                reads.add(register)
        elif type(register) is PhysReg and register.bank == SGPR:
            # The lane select of a V_WRITELANE has a path of its own from M0.
            is_lane_select = register.name == "m0" and instr.opcode.name == "V_WRITELANE_B32"
            if register.name not in _NULL_REGISTERS and not is_lane_select:
                reads.add(register)
    units = {unit for register in reads if type(register) is PhysReg for unit in register.units}
    for ref in instr.implicit:
        is_bus_read = type(ref.reg) is PhysReg and ref.reg.name in _IMPLICIT_BUS_READS
        if is_bus_read and not ref.flags & DEF and units.isdisjoint(ref.reg.units):
            return reads | {ref.reg}
    return reads
