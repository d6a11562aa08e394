"""Instructions that read what the wave is started with, and casts between address spaces."""

from __future__ import annotations

from amdgpu_isel.interpret.instructions.registry import Handler, executes, register
from amdgpu_isel.interpret.memory import APERTURES, FLAT_SCRATCH_HIGH
from amdgpu_isel.interpret.values import Value, constant
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, types
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.semantics.addresses import widen_constant_pointer
from amdgpu_isel.semantics.domain import join, select
from amdgpu_isel.semantics.integers import compare
from amdgpu_isel.semantics.operands import map_elements


def preloaded(wave: Wave, name: str, bits: int) -> Value:
    if place := wave.program.preloads.get(name):
        return wave.at_entry(place.register).field(place.offset, place.bits).zext(bits)
    return wave.undefined(bits)


def _preloaded(name: str) -> Handler:
    def read(wave: Wave, instr: Instr) -> None:
        wave.write(instr.defs[0], preloaded(wave, name, wave.bits(instr.defs[0])))

    return read


for _axis in "xyz":
    register(f"workitem.id.{_axis}", _preloaded(f"workItemID{_axis.upper()}"))
for _intrinsic, _name in {
    "dispatch.ptr": "dispatchPtr",
    "dispatch.id": "dispatchID",
    "queue.ptr": "queuePtr",
    "implicit.buffer.ptr": "implicitBufferPtr",
    "wave.id": "waveID",
    "lds.kernel.id": "LDSKernelId",
}.items():
    register(_intrinsic, _preloaded(_name))


@executes("kernarg.segment.ptr")
def _kernel_arguments(wave: Wave, instr: Instr) -> None:
    if wave.function.ir.is_kernel:
        _preloaded("kernargSegmentPtr")(wave, instr)
    else:
        wave.write(instr.defs[0], constant(64, 0))


@executes("implicitarg.ptr")
def _implicit_arguments(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(64, wave.inputs.implicit_arguments))


@executes("groupstaticsize GET_GROUPSTATICSIZE")
def _static_lds_size(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(32, wave.program.layout.lds_size))


# Address spaces.


def _is_in_flat_scratch(wave: Wave, space: int) -> bool:
    return space == types.PRIVATE and wave.subtarget.has("globally-addressable-scratch")


def _high_half(wave: Wave, space: int) -> Value:
    """Of a segment's flat addresses. In flat scratch, the lane's number ends at bit 57."""
    if not _is_in_flat_scratch(wave, space):
        return constant(32, APERTURES[space])
    return (Value(32, wave.lane_ids) << 26 - wave.size.bit_length()) + FLAT_SCRATCH_HIGH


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
            result = join([pointer, _high_half(wave, origin.address_space)])
            converted = select(~null, result, 0)
        elif origin is types.p6 and to.bits == 64:
            return widen_constant_pointer(wave, pointer)
        elif origin.bits == 64 and (to.bits == 64 or to is types.p6):
            return pointer
        else:
            return wave.undefined(to.bits)
        return wave.domain.poison(result, null) if instr.opcode.is_intrinsic else converted

    map_elements(wave, instr, cast)


@executes("is.shared is.private")
def _in_aperture(wave: Wave, instr: Instr) -> None:
    space = types.LOCAL if instr.opcode.name.endswith("shared") else types.PRIVATE
    high = wave.read(instr.uses[0]).field(32, 32)
    if _is_in_flat_scratch(wave, space):
        wave.write(instr.defs[0], compare("eq", high >> 26, FLAT_SCRATCH_HIGH >> 26))
    else:
        wave.write(instr.defs[0], compare("eq", high, APERTURES[space]))
