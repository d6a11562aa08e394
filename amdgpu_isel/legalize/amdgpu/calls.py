"""The addresses of symbols, and calls to library routines under AMDGPU's calling convention."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest, type_of
from amdgpu_isel.mir.instr import VReg, implicit_def, implicit_use
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.operands import Global, Symbol
from amdgpu_isel.mir.registers import PhysReg, phys_reg
from amdgpu_isel.mir.types import CONSTANT, Type, p0, p4, s32, scalar, v4s32

READ_ONLY = ("dereferenceable", "invariant")
_ARGUMENT_VGPRS = 31  # the next one carries the work-item ids


def _relocated(symbol: Symbol, relocation: str) -> Symbol:
    if isinstance(symbol, Global):
        return Global(symbol.name, symbol.offset, f"amdgpu-{relocation}")
    return Symbol(f"target-flags(amdgpu-{relocation}) {symbol.text}")


def _absolute_half(b: AMDGPUBuilder, dest: Dest, symbol: Symbol, half: str) -> VReg:
    result = b.in_class(dest, "sreg_32")
    b.machine("S_MOV_B32", (result,), (_relocated(symbol, f"abs32-{half}"),))
    return result


def _pc_relative(b: AMDGPUBuilder, dest: Dest, symbol: Symbol, relocation: str) -> VReg:
    result = b.in_class(dest, "sreg_64")
    if b.subtarget.has("64-bit-literals"):
        b.machine("SI_PC_ADD_REL_OFFSET64", (result,), [_relocated(symbol, f"{relocation}64")])
    else:
        halves = [_relocated(symbol, f"{relocation}32-{half}") for half in ("lo", "hi")]
        b.machine("SI_PC_ADD_REL_OFFSET", (result,), halves)
    return result


def symbol_address(b: AMDGPUBuilder, dest: Dest, symbol: Symbol, *, is_local: bool) -> VReg:
    """`is_local` says that the symbol is defined in the same code object."""
    is_short = type_of(dest).bits == 32
    if b.subtarget.os in ("amdpal", "mesa3d"):  # their loaders patch absolute addresses
        if is_short:
            return _absolute_half(b, dest, symbol, "lo")
        halves = [_absolute_half(b, s32, symbol, half) for half in ("lo", "hi")]
        return b.merge(b.in_class(dest, "sreg_64"), halves)
    whole = p4 if is_short else dest
    if is_local:
        address = _pc_relative(b, whole, symbol, "rel")
    else:
        entry = MemOperand(True, False, type_of(whole), CONSTANT, 8, READ_ONLY, "got")
        address = b.load(whole, _pc_relative(b, p4, symbol, "gotprel"), entry)
    return b.extract(dest, address, 0) if is_short else address


def _word_count(ty: Type) -> int:
    require(not ty.is_vector, "a library routine takes and returns only scalars")
    return ty.dwords


def _as_words(b: AMDGPUBuilder, value: VReg) -> list[VReg]:
    whole = scalar(32 * _word_count(value.type))
    if value.type.is_pointer:
        value = b.cast(whole, value)
    elif value.type is not whole:
        value = b.build(op.G_ANYEXT, whole, value)
    return b.split(s32, value)


def _vgprs(count: int) -> list[PhysReg]:
    require(count <= _ARGUMENT_VGPRS, "its values do not fit the argument registers")
    return [phys_reg(f"vgpr{number}") for number in range(count)]


def call_routine(b: AMDGPUBuilder, name: str, dest: VReg, arguments: Sequence[VReg]) -> None:
    """Values travel in VGPRs from v0 on, a dword in each. A routine takes no hidden inputs."""
    passed = _vgprs(sum(_word_count(argument.type) for argument in arguments))
    returned = _vgprs(_word_count(dest.type))
    declared = b.function.ir_module.global_value(name)
    callee = Global(name) if declared else Symbol(f"&{name}")

    b.machine("ADJCALLSTACKUP", (), (0, 0))
    target = symbol_address(b, p0, callee, is_local=bool(declared and declared.is_dso_local))
    words = [word for argument in arguments for word in _as_words(b, argument)]
    if not b.subtarget.has("flat-scratch-enabled"):
        words.append(b.copy(v4s32, b.function.frame_register("scratchRSrcReg")))
        passed.append(phys_reg("sgpr0_sgpr1_sgpr2_sgpr3"))
    for register, word in zip(passed, words, strict=True):
        b.emit(op.COPY, (register,), (word,))

    preserved = Symbol("csr_amdgpu" + "_gfx90ainsts" * b.subtarget.has("vgpr-accumulators"))
    implicit = (*map(implicit_use, passed), *map(implicit_def, returned))
    return_address = phys_reg("sgpr30_sgpr31")
    b.emit(op.G_SI_CALL, (return_address,), (target, callee, preserved), implicit=implicit)
    words = [b.copy(s32, register) for register in returned]
    b.machine("ADJCALLSTACKDOWN", (), (0, 0))

    result = words[0] if len(words) == 1 else b.merge(scalar(32 * len(words)), words)
    if dest.type.is_pointer:
        b.cast(dest, result)
    else:
        b.resize(op.G_ANYEXT, dest, result)
