"""Rules for address-space casts, globals and the stack."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.ir.module import IRGlobal
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.calls import symbol_address
from amdgpu_isel.legalize.amdgpu.inputs import load_from_input, load_hidden_argument
from amdgpu_isel.legalize.query import CannotLegalize, require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest, type_of
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.operands import Global
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.mir.types import (
    LOCAL,
    Type,
    is_global_space,
    p0,
    p2,
    p3,
    p5,
    p6,
    pointer,
    s32,
    s64,
)
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

# Where the high half of a segment's flat addresses is kept: in a register, among the hidden
# kernel arguments, and in the queue's descriptor.
_APERTURES = {p3: ("src_shared_base", 196, 0x40), p5: ("src_private_base", 192, 0x44)}
# Globally addressable scratch: the size of its aperture, and where a lane's number ends, in bits.
_SCRATCH_BITS, _SCRATCH_LANE_END = 58, 57
_NEVER_NULL = (op.G_FRAME_INDEX, op.G_GLOBAL_VALUE, op.G_BLOCK_ADDR)
_MODULE_LDS = "llvm.amdgcn.module.lds"


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    rules.on(op.G_ADDRSPACE_CAST).scalarize(0).custom(_cast)
    rules.intrinsic_handlers(cast_non_null=_cast, is_in_segment=_is_in_segment)
    rules.on(op.G_GLOBAL_VALUE).unsupported_for([p5]).custom(_global_address)
    rules.on(op.G_BLOCK_ADDR).legal_for([p0])
    rules.on(op.G_FRAME_INDEX, op.G_STACKRESTORE).legal_for([p5])
    rules.on(op.G_DYN_STACKALLOC).legal_for([(p5, s32)])
    rules.on(op.G_STACKSAVE).custom_for([p5], _save_stack)


def _null(ty: Type) -> int:
    """Zero is an ordinary address in the small segments."""
    return -1 if ty in (p2, p3, p5) else 0


def _is_never_null(address: VReg) -> bool:
    source = address.definition
    is_object = source is not None and source.opcode in _NEVER_NULL
    return is_object or direct_constant(address) not in (None, _null(address.type))


def _is_flat_compatible(ty: Type) -> bool:
    return ty is p0 or (ty is not p6 and is_global_space(ty.address_space or 0))


def _aperture(b: AMDGPUBuilder, segment: Type) -> VReg:
    register, hidden_offset, queue_offset = _APERTURES[segment]
    if b.subtarget.has("aperture-regs"):  # read as 32 bits, the register gives zero
        return b.unmerge(s32, b.copy(b.in_class(s64, "sreg_64"), phys_reg(register)))[1]
    if b.function.ir_module.code_object_version >= 5:
        return load_hidden_argument(b, s32, hidden_offset)
    return load_from_input(b, s32, "queuePtr", queue_offset)


def _is_in_flat_scratch(b: AMDGPUBuilder, segment: Type) -> bool:
    return segment is p5 and b.subtarget.has("globally-addressable-scratch")


def _scratch_base(b: AMDGPUBuilder, half: str) -> VReg:
    word = b.in_class(s32, "sreg_32")
    b.machine("S_MOV_B32", (word,), (phys_reg(f"src_flat_scratch_base_{half}"),))
    return b.copy(s32, word)


def _flat_address(b: AMDGPUBuilder, dest: Dest, address: VReg) -> VReg:
    """Where any lane can reach scratch memory, an address also says whose memory it is."""
    low = b.cast(s32, address)
    if not _is_in_flat_scratch(b, address.type):
        return b.merge(dest, [low, _aperture(b, address.type)])
    lane, everyone = b.constant(s32, 0), b.constant(s32, -1)
    for half in ("lo", "hi")[: b.subtarget.wave_size // 32]:
        lane = b.build(intrinsic(f"llvm.amdgcn.mbcnt.{half}"), s32, everyone, lane)
    shift = _SCRATCH_LANE_END - 32 - (b.subtarget.wave_size - 1).bit_length()
    distance = b.merge(s64, [low, b.apply_constant(op.G_SHL, lane, shift)])
    base = b.merge(p0, [_scratch_base(b, "lo"), _scratch_base(b, "hi")])
    return b.build(op.G_PTR_ADD, dest, base, distance)


def _in_segment(b: AMDGPUBuilder, dest: Dest, address: VReg) -> VReg:
    if not _is_in_flat_scratch(b, type_of(dest)):
        return b.extract(dest, address, 0)
    return b.cast(dest, b.apply(op.G_SUB, b.unmerge(s32, address)[0], _scratch_base(b, "lo")))


def _cast(b: AMDGPUBuilder, instr: Instr) -> None:
    dest, source = instr.defs[0], instr.uses[0]
    old, new = source.type, dest.type
    keeps_null = not instr.opcode.is_intrinsic and not _is_never_null(source)
    if _is_flat_compatible(old) and _is_flat_compatible(new):
        b.build(op.G_BITCAST, dest, source)
    elif old is p0 and new in _APERTURES:
        if keeps_null:
            new_null, old_null = b.constant(new, _null(new)), b.constant(old, 0)
            address = _in_segment(b, new, source)
            b.select(b.icmp("ne", source, old_null), address, new_null, dest)
        else:
            _in_segment(b, dest, source)
    elif old in _APERTURES and new is p0:
        address = _flat_address(b, new if keeps_null else dest, source)
        if keeps_null:
            old_null, new_null = b.constant(old, _null(old)), b.constant(new, 0)
            b.select(b.icmp("ne", source, old_null), address, new_null, dest)
    elif new is p6 and old.bits == 64:
        b.extract(dest, source, 0)
    elif old is p6 and new.bits == 64:
        low = b.cast(s32, source)
        if high := b.function.header.number("machineFunctionInfo.highBitsOf32BitAddress"):
            b.merge(dest, [low, b.constant(s32, high)])
        else:
            b.cast(dest, b.build(op.G_ZEXT, s64, low))
    else:  # the two spaces share no address
        b.undef(dest)


def _is_in_segment(b: AMDGPUBuilder, instr: Instr, space: int) -> None:
    _, high = b.unmerge(s32, instr.uses[0])
    if _is_in_flat_scratch(b, pointer(space)):
        differing = b.apply(op.G_XOR, high, _scratch_base(b, "hi"))
        b.icmp("ult", differing, b.constant(s32, 1 << _SCRATCH_BITS - 32), instr.defs[0])
    else:
        b.icmp("eq", high, _aperture(b, pointer(space)), instr.defs[0])


def _global_address(b: AMDGPUBuilder, instr: Instr) -> None:
    dest, symbol = instr.defs[0], instr.uses[0]
    variable = b.function.ir_module.global_value(symbol.name)
    if variable is None:
        raise CannotLegalize(f"the module does not declare @{symbol.name}")
    require(not variable.is_thread_local, "the target has no thread-local variables")
    if symbol.offset:
        start = b.build(op.G_GLOBAL_VALUE, dest.type, Global(symbol.name))
        b.copy(dest, b.offset_pointer(start, symbol.offset))
    elif dest.type in (p3, p2):
        _shared_address(b, instr, variable)
    else:
        symbol_address(b, dest, symbol, is_local=variable.is_dso_local)


def _shared_address(b: AMDGPUBuilder, instr: Instr, variable: IRGlobal) -> None:
    dest, name, ir = instr.defs[0], instr.uses[0].name, b.function.ir
    owns_lds = ir.is_entry or ir.calling_convention.startswith("amdgpu_")
    is_external = variable.linkage == "external"
    if not owns_lds and name != _MODULE_LDS and variable.absolute_address is None:
        # Only a kernel can lay out LDS. Such a function is usually dead, so this is no error.
        b.warn("local memory global used by non-kernel function")
        b.emit(op.G_TRAP, (), ())
        b.undef(dest)
    elif is_external and b.subtarget.os not in ("amdhsa", "amdpal"):  # the linker places it
        instr.uses[0] = Global(name, 0, "amdgpu-abs32-lo")
    elif is_external and dest.type is p3 and variable.size == 0:
        b.shared_memory.align_dynamic_part(variable.alignment)
        if ir.is_kernel:  # MIR cannot tell llc that the runtime must pass this part's size
            b.function.ir_module.declare_variable(
                f"llvm.amdgcn.{ir.name}.dynlds", "[0 x i8]", LOCAL
            )
        b.cast(dest, b.build(intrinsic("llvm.amdgcn.groupstaticsize"), s32))
    else:
        b.constant(dest, b.shared_memory.address_of(name, variable, dest.type.address_space))


def _save_stack(b: AMDGPUBuilder, instr: Instr) -> None:
    b.build(op.G_AMDGPU_WAVE_ADDRESS, instr.defs[0], phys_reg("sgpr32"))
