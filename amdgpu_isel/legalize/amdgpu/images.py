"""Image intrinsics become G_AMDGPU_INTRIN_IMAGE_*, with data and address packed for the chip."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.dwords import as_tuples, elements, joined, pack, unpack
from amdgpu_isel.legalize.query import CannotLegalize, require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.image_opcodes import Encoding, encodings
from amdgpu_isel.mir.image_operands import ImageAccess, image_access
from amdgpu_isel.mir.image_operations import A16, G16, LWE, TFE
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s32, v2s16, vector


def legalize_image(b: AMDGPUBuilder, instr: Instr) -> None:
    access = image_access(instr)
    if access is None:
        raise CannotLegalize("its operands are malformed")
    if b.optimize:
        access = _without_zeros(access)
    operation = access.operation
    b.need(f"image.{operation.name}", operation.needs, operation.unless)
    require(access.texfail in range((TFE | LWE) + 1), "its texfailctrl has unknown bits")
    encoding, address = _packed_address(b, access)
    fields = encoding.fields.split()
    if access.texfail & TFE and "tfe" not in fields:
        b.need("TFE", unless=encoding.needs.split())
    # Where there is no such field, the operation picks no level of detail to warn of.
    texfail = access.texfail if "lwe" in fields else access.texfail & TFE
    resource = _full_descriptor(b, access.resource)
    access = access._replace(address=address, resource=resource, texfail=texfail)
    if operation.action == "atomic":
        _atomic(b, instr, access)
    elif operation.action == "store":
        _store(b, instr, access)
    elif instr.defs:
        _load(b, instr, access)
    else:
        b.need("a sample without a result", ["image-prefetch"])
        _emit(b, instr, op.G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, (), access)
    if not instr.defs:
        instr.erase()


def _emit(
    b: AMDGPUBuilder, old: Instr, opcode: Opcode, defs: Sequence[Type | VReg], access: ImageAccess
) -> Instr:
    return b.emit(opcode, defs, access.legalized_uses(has_result=bool(defs)), memory=old.memory)


def _named_address(access: ImageAccess) -> dict[str, VReg]:
    return dict(zip(access.operation.address_names(access.dimension), access.address, strict=True))


def _without_zeros(access: ImageAccess) -> ImageAccess:
    """A lod, mip level, bias or offset of zero need not take a register."""
    operation, kept = access.operation, []
    for name, value in _named_address(access).items():
        if constant_of(value, floats=True) == 0 and (cheaper := operation.without(name)):
            operation = cheaper
        else:
            kept.append(value)
    return access._replace(operation=operation, address=kept)


def _packed_address(b: AMDGPUBuilder, access: ImageAccess) -> tuple[Encoding, list[VReg]]:
    operation, halves, has = access.operation, access.halves, b.subtarget.has
    if halves & A16:
        b.need("A16", ["a16"])
    if operation.has_gradients and halves in (A16, G16):
        b.need("G16", ["g16"])
    values, words = _named_address(access), []
    for names, bits in operation.address_words(access.dimension, halves):
        for name in names:
            require(values[name].type.bits == bits, f"its {name} must have {bits} bits")
        words += pack(b, [values[name] for name in names])

    threshold = b.function.ir.attributes.get("amdgpu-nsa-threshold", "")
    is_short = threshold.isdecimal() and len(words) < int(threshold)
    for encoding in encodings(operation, has):
        if sizes := encoding.address_sizes(len(words)):
            is_unwanted = is_short or (sizes[-1] > 1 and not has("partial-nsa-encoding"))
            if not (encoding.optional and is_unwanted):
                return encoding, as_tuples(b, words, sizes)
    raise CannotLegalize(f"{b.subtarget.name} has no encoding for its address")


def _full_descriptor(b: AMDGPUBuilder, resource: VReg) -> VReg:
    """A short descriptor stands for one whose second half is zero."""
    require(resource.type.bits in (128, 256), "an image's descriptor has 128 or 256 bits")
    if resource.type.bits == 256:
        return resource
    return joined(b, b.unmerge(s32, resource) + [b.constant(s32, 0)] * 4)


def _is_d16(b: AMDGPUBuilder, access: ImageAccess, data: Type) -> bool:
    require(data.element.bits in (16, 32), "a channel has 16 or 32 bits")
    if data.element.bits == 16:
        require(access.operation.has_d16, "a query gives 32-bit values")
        b.need("D16", ["d16-images"])
    return data.element.bits == 16


def _atomic(b: AMDGPUBuilder, instr: Instr, access: ImageAccess) -> None:
    require(len(instr.defs) == 1 and not access.texfail, "an atomic cannot give a status")
    ty = instr.defs[0].type
    require(ty.bits in (32, 64), "an atomic has 32 or 64 bits")
    require(all(value.type is ty for value in access.data), "its data must have the result's type")
    if len(access.data) == 2:
        access = access._replace(data=[b.merge(vector(2, ty), access.data)])
    _emit(b, instr, op.G_AMDGPU_INTRIN_IMAGE_LOAD, instr.defs, access)


def _store(b: AMDGPUBuilder, instr: Instr, access: ImageAccess) -> None:
    value = access.data[0]
    is_d16, count = _is_d16(b, access, value.type), max(access.dmask.bit_count(), 1)
    is_unpacked = is_d16 and b.subtarget.has("unpacked-d16-vmem")
    if is_unpacked or value.type.bits % 32 or value.type.lanes != count:
        channels = elements(b, value)[:count]
        channels += [b.undef(value.type.element) for _ in range(count - len(channels))]
        value = joined(b, pack(b, channels, is_unpacked=is_unpacked))
    opcode = op.G_AMDGPU_INTRIN_IMAGE_STORE_D16 if is_d16 else op.G_AMDGPU_INTRIN_IMAGE_STORE
    _emit(b, instr, opcode, (), access._replace(data=[value]))


def _load(b: AMDGPUBuilder, instr: Instr, access: ImageAccess) -> None:
    """The channels of DMASK arrive side by side, and a status behind them."""
    dest, *status = instr.defs
    require([each.type for each in status] in ([], [s32]), "it gives a value and an s32 status")
    is_d16, dmask = _is_d16(b, access, dest.type), access.dmask
    while dmask.bit_count() > dest.type.lanes and not access.operation.gathers:
        dmask ^= 1 << dmask.bit_length() - 1
    if status and not access.texfail:
        b.constant(status.pop(), 0)
    if not dmask and not status:
        b.undef(dest)
        return
    access = access._replace(dmask=dmask or 1)  # the hardware takes none for one
    count = 4 if access.operation.gathers else access.dmask.bit_count()
    is_unpacked = is_d16 and b.subtarget.has("unpacked-d16-vmem")
    dwords = -(-count // 2) if is_d16 and not is_unpacked else count
    opcode = op.G_AMDGPU_INTRIN_IMAGE_LOAD_D16 if is_d16 else op.G_AMDGPU_INTRIN_IMAGE_LOAD
    if not (access.texfail or is_unpacked) and dest.type.bits == 32 * dwords:
        _emit(b, instr, opcode, (dest,), access)
        return
    word = v2s16 if is_d16 and dest.type.is_vector and not (is_unpacked or access.texfail) else s32
    whole = word.with_lanes(word.lanes * (dwords + bool(access.texfail)))
    words = b.split(word, _emit(b, instr, opcode, (whole,), access).defs[0])
    if status:
        b.copy(status[0], words[-1])
    unpack(b, dest, words[:dwords], is_unpacked=is_unpacked)
