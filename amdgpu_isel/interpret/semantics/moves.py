"""Instructions that make, copy and rearrange values without computing on them."""

from __future__ import annotations

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.integers import compare
from amdgpu_isel.interpret.memory import APERTURES
from amdgpu_isel.interpret.semantics.registry import (
    Handler,
    element_bits,
    elements,
    executes,
    map_elements,
    register,
)
from amdgpu_isel.interpret.values import Value, constant, join, pick, select
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, types
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.operands import FloatConst, FrameIndex, Global, IntConst, Symbol
from amdgpu_isel.mir.registers import SubReg


def immediate(wave: Wave, operand: Operand) -> int:
    """The number that a constant, a stack object or a symbol stands for."""
    if type(operand) is int:
        return operand
    if type(operand) is IntConst:
        return operand.value
    if type(operand) is FloatConst:
        return operand.pattern
    if type(operand) is FrameIndex:
        return wave.program.layout.stack_object(operand)
    if type(operand) is not Global:
        raise UnsupportedError(f"the operand {operand} is not modelled")
    if "gotprel" in operand.target_flags:
        return abi.got_entry(operand.name)
    address = wave.program.layout.global_address(operand)
    return address >> 32 if operand.target_flags.endswith("-hi") else address


def source(wave: Wave, operand: Operand, bits: int) -> Value:
    """A register or an immediate as a machine instruction reads it."""
    if type(operand) is int or isinstance(operand, Symbol):
        return constant(bits, immediate(wave, operand))
    value = wave.read(operand)
    if value.bits == 1 and wave.is_boolean(operand):
        value = wave.pack(value)
    return value if value.bits == bits else wave.anyext(value, bits)


@executes("G_CONSTANT G_FCONSTANT G_FRAME_INDEX G_GLOBAL_VALUE SI_PC_ADD_REL_OFFSET")
def _constant(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(wave.bits(instr.defs[0]), immediate(wave, instr.uses[0])))


@executes("G_IMPLICIT_DEF IMPLICIT_DEF")
def _undefined(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], wave.undefined(wave.bits(instr.defs[0])))


# Freezing leaves a bit marked as undefined: it is then fixed, but nobody can say at what.
@executes("COPY G_FREEZE G_BITCAST G_CONSTANT_FOLD_BARRIER G_AMDGPU_READANYLANE")
@executes("WQM SOFT_WQM STRICT_WQM wqm softwqm strict.wqm")
def _copy(wave: Wave, instr: Instr) -> None:
    wave.copy(instr.defs[0], instr.uses[0])


@executes("G_MERGE_VALUES G_BUILD_VECTOR G_CONCAT_VECTORS G_BUILD_VECTOR_TRUNC")
def _concatenate(wave: Wave, instr: Instr) -> None:
    bits = wave.bits(instr.defs[0]) // len(instr.uses)
    wave.write(instr.defs[0], join([wave.read(part).zext(bits) for part in instr.uses]))


@executes("G_SPLAT_VECTOR")
def _splat(wave: Wave, instr: Instr) -> None:
    element = wave.read(instr.uses[0]).zext(element_bits(instr))
    wave.write(instr.defs[0], join([element] * (wave.bits(instr.defs[0]) // element.bits)))


@executes("G_UNMERGE_VALUES")
def _unmerge(wave: Wave, instr: Instr) -> None:
    parts = wave.read(instr.uses[0]).split(wave.bits(instr.defs[0]))
    for target, part in zip(instr.defs, parts, strict=True):
        wave.write(target, part)


def _bit_offset(instr: Instr) -> int:
    unit = element_bits(instr) if instr.opcode.name.endswith("SUBVECTOR") else 1
    offset: int = instr.uses[-1] * unit
    return offset


@executes("G_EXTRACT G_EXTRACT_SUBVECTOR")
def _extract(wave: Wave, instr: Instr) -> None:
    part = wave.read(instr.uses[0]).field(_bit_offset(instr), wave.bits(instr.defs[0]))
    wave.write(instr.defs[0], part)


@executes("G_INSERT G_INSERT_SUBVECTOR")
def _insert(wave: Wave, instr: Instr) -> None:
    whole, part = map(wave.read, instr.uses[:2])
    wave.write(instr.defs[0], whole.with_field(_bit_offset(instr), part))


def extract_element(wave: Wave, parts: list[Value], index: Value) -> Value:
    return wave.poison(pick(index, parts, parts[0]), index.data >= len(parts))


def insert_element(wave: Wave, parts: list[Value], element: Value, index: Value) -> Value:
    index = index.zext(max(index.bits, 32))
    if index.data.size == 1 and index.undefined is None:
        changed = [element if at == index.data.item() else part for at, part in enumerate(parts)]
    else:
        changed = [select(compare("eq", index, at), element, part) for at, part in enumerate(parts)]
    return wave.poison(join(changed), index.data >= len(parts))


@executes("G_EXTRACT_VECTOR_ELT")
def _extract_vector_element(wave: Wave, instr: Instr) -> None:
    vector, index = instr.uses
    wave.write(instr.defs[0], extract_element(wave, elements(wave, vector), wave.read(index)))


@executes("G_INSERT_VECTOR_ELT")
def _insert_vector_element(wave: Wave, instr: Instr) -> None:
    element, index = map(wave.read, instr.uses[1:])
    parts = elements(wave, instr.uses[0])
    wave.write(instr.defs[0], insert_element(wave, parts, element.zext(parts[0].bits), index))


@executes("G_SHUFFLE_VECTOR")
def _shuffle(wave: Wave, instr: Instr) -> None:
    first, second, mask = instr.uses
    choices = [*elements(wave, first), *elements(wave, second), wave.undefined(element_bits(instr))]
    wave.write(instr.defs[0], join([choices[lane] for lane in mask.picks]))


def _subregister(operand: Operand) -> SubReg:
    if type(operand) is not SubReg:
        raise UnsupportedError("a subregister index is given by its number")
    return operand


@executes("REG_SEQUENCE")
def _register_sequence(wave: Wave, instr: Instr) -> None:
    pairs = zip(instr.uses[::2], map(_subregister, instr.uses[1::2]), strict=True)
    parts: list[Value] = []
    end = 0
    for operand, index in sorted(pairs, key=lambda pair: pair[1].offset):
        if index.offset > end:
            parts.append(wave.undefined(index.offset - end))
        parts.append(source(wave, operand, index.bits))
        end = index.offset + index.bits
    wave.write(instr.defs[0], join(parts))


@executes("INSERT_SUBREG SUBREG_TO_REG")
def _insert_subregister(wave: Wave, instr: Instr) -> None:
    whole, part, index = *instr.uses[:2], _subregister(instr.uses[2])
    old = source(wave, whole, wave.bits(instr.defs[0]))
    wave.write(instr.defs[0], old.with_field(index.offset, source(wave, part, index.bits)))


@executes("EXTRACT_SUBREG")
def _extract_subregister(wave: Wave, instr: Instr) -> None:
    index = _subregister(instr.uses[1])
    wave.write(instr.defs[0], wave.read(instr.uses[0]).field(index.offset, index.bits))


# Values that the wave is started with.


def _preloaded(name: str) -> Handler:
    def read(wave: Wave, instr: Instr) -> None:
        target = instr.defs[0]
        if place := wave.program.preloads.get(name):
            value = wave.inputs.register(place.register).field(place.offset, place.bits)
            wave.write(target, value.zext(wave.bits(target)))
        else:
            wave.write(target, wave.undefined(wave.bits(target)))

    return read


for _axis in "xyz":
    register(f"workitem.id.{_axis}", _preloaded(f"workItemID{_axis.upper()}"))
    register(f"workgroup.id.{_axis}", _preloaded(f"workGroupID{_axis.upper()}"))
for _intrinsic, _name in {
    "dispatch.ptr": "dispatchPtr",
    "dispatch.id": "dispatchID",
    "queue.ptr": "queuePtr",
    "implicit.buffer.ptr": "implicitBufferPtr",
    "lds.kernel.id": "LDSKernelId",
}.items():
    register(_intrinsic, _preloaded(_name))


@executes("kernarg.segment.ptr")
def _kernel_arguments(wave: Wave, instr: Instr) -> None:
    if wave.program.function.ir.is_kernel:
        _preloaded("kernargSegmentPtr")(wave, instr)
    else:
        wave.write(instr.defs[0], constant(64, 0))


@executes("implicitarg.ptr")
def _implicit_arguments(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(64, wave.inputs.implicit_arguments))


@executes("wavefrontsize")
def _wave_size(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(32, wave.size))


@executes("groupstaticsize GET_GROUPSTATICSIZE")
def _static_lds_size(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(32, wave.program.layout.lds_size))


@executes("G_AMDGPU_WAVE_ADDRESS")
def _wave_address(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], wave.read(instr.uses[0]) >> wave.size.bit_length() - 1)


# Address spaces.


def widen_constant_pointer(wave: Wave, pointer: Value) -> Value:
    high = wave.program.function.header.number("machineFunctionInfo.highBitsOf32BitAddress")
    return join([pointer, constant(32, high)])


@executes("G_ADDRSPACE_CAST addrspacecast.nonnull")
def _cast_address_space(wave: Wave, instr: Instr) -> None:
    to, origin = (register_of(r).type.element for r in (instr.defs[0], instr.uses[0]))

    def cast(pointer: Value) -> Value:
        # The null pointer of a 32-bit segment is -1.
        if to.address_space in APERTURES and origin is types.p0:
            null, result = compare("eq", pointer, 0), pointer.zext(32)
            converted = select(~null, result, -1)
        elif origin.address_space in APERTURES and to is types.p0:
            null = compare("eq", pointer, -1)
            result = join([pointer, constant(32, APERTURES[origin.address_space])])
            converted = select(~null, result, 0)
        elif origin is types.p6 and to.bits == 64:
            return widen_constant_pointer(wave, pointer)
        elif origin.bits == 64 and (to.bits == 64 or to is types.p6):
            return pointer
        else:
            return wave.undefined(to.bits)
        return wave.poison(result, null.data != 0) if instr.opcode.is_intrinsic else converted

    map_elements(wave, instr, cast)


@executes("is.shared is.private")
def _in_aperture(wave: Wave, instr: Instr) -> None:
    space = types.LOCAL if instr.opcode.name.endswith("shared") else types.PRIVATE
    high = wave.read(instr.uses[0]).field(32, 32)
    wave.write(instr.defs[0], compare("eq", high, APERTURES[space]))
