"""Image instructions. Whatever their form, each is unpacked into the same logical operands."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.opaque import hashed
from amdgpu_isel.interpret.instructions.registry import register
from amdgpu_isel.interpret.instructions.texels import Texel
from amdgpu_isel.interpret.values import Value, constant
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.image_opcodes import encodings, image_opcode
from amdgpu_isel.mir.image_operands import image_access
from amdgpu_isel.mir.image_operations import (
    A16,
    G16,
    LWE,
    TFE,
    Dimension,
    Operation,
    dimensions,
    operations,
)
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.domain import join, select
from amdgpu_isel.semantics.operands import named_uses

# An operand that an operation lacks counts as zero, so these words of its name make no difference.
_NEUTRAL_WORDS = {"o": "", "b": "", "mip": "", "lz": "l"}
_SLOTS = (
    *("offset", "bias", "compare", "lod", "clamp", "mip", "0", "1", "2", "3"),
    *(f"d{axis}/d{way}" for axis in "str" for way in "hv"),
)
_TYPE_BIT = 124  # of a descriptor


class _Request(NamedTuple):
    operation: Operation
    dimension: int  # what the chip is told of it: its code, or only whether it has layers
    address: list[Value]  # one for each of _SLOTS
    halves: int
    descriptors: list[Value]
    unorm: bool
    dmask: int
    texfail: int
    is_d16: bool
    data: list[Operand]


def _unpacked(
    operation: Operation, dimension: Dimension, halves: int, words: list[Value]
) -> dict[str, Value]:
    layout = operation.address_words(dimension, halves)
    if len(words) < len(layout):
        raise UnsupportedError("its address is too short for its dimension")
    return {
        name: word.field(bits * at, bits)
        for (names, bits), word in zip(layout, words, strict=False)
        for at, name in enumerate(names)
    }


def _slots(dimension: Dimension, address: dict[str, Value]) -> list[Value]:
    places = {name: str(at) for at, name in enumerate(dimension.coordinates.split())}
    by_slot = {places.get(name, name): value.zext(32) for name, value in address.items()}
    return [by_slot.get(slot, constant(32, 0)) for slot in _SLOTS]


def _dwords(wave: Wave, registers: list[Operand]) -> list[Value]:
    sizes = (max(wave.bits(register), 32) for register in registers)
    return join(list(map(wave.source, registers, sizes))).split(32)


def _is_odd(dimension: Dimension) -> bool:
    return len(dimension.coordinates.split()) % 2 == 1


def _generic(wave: Wave, instr: Instr) -> None:
    if (access := image_access(instr)) is None:
        raise UnsupportedError("its operands are not those of an image operation")
    operation, dimension, halves = access.operation, access.dimension, access.halves
    if instr.opcode.is_intrinsic:
        values = map(wave.read, access.address)
        address = dict(zip(operation.address_names(dimension), values, strict=True))
        moved = [register_of(value).type for value in (*access.data, *instr.defs)]
        is_d16 = operation.has_d16 and bool(moved) and moved[0].element.bits == 16
    else:
        address = _unpacked(operation, dimension, halves, _dwords(wave, [*access.address]))
        is_d16 = instr.opcode.name.endswith("_D16")
    descriptors = [wave.read(each) for each in (access.resource, access.sampler) if each]
    descriptors[0] = descriptors[0].zext(256)
    fields = encodings(operation, wave.subtarget.has)[0].fields.split()
    if "dim" not in fields and halves & A16 and not operation.is_level_only:
        # See `_machine`: an image of another dimension than the instruction's has no meaning.
        is_other = descriptors[0].field(_TYPE_BIT, 1).data == _is_odd(dimension)
        wave.abandon(is_other & wave.active, "an image of another dimension")
    request = _Request(
        operation,
        dimension.code if "dim" in fields else dimension.layered,
        _slots(dimension, address),
        halves,
        descriptors,
        bool(access.unorm),
        access.dmask,
        access.texfail & (TFE | LWE * ("lwe" in fields)),
        is_d16,
        [*access.data],
    )
    _serve(wave, instr, request)


def _machine(wave: Wave, instr: Instr) -> None:
    """Without a DIM field, the size of the address leaves at most a doubt whether its last half is
    used. The chip then goes by the descriptor's type, for which one bit of that stands here."""
    uses, opcode = named_uses(wave.subtarget, instr), image_opcode(instr.opcode.name)
    assert opcode is not None
    operation, has = opcode.operation, wave.subtarget.has
    is_a16 = bool(uses["r128"] if has("r128-a16") else uses.get("a16"))
    is_short = bool(uses["r128"]) and not has("r128-a16")
    halves = A16 * is_a16 | G16 * (opcode.is_g16 if has("g16") else is_a16)
    words = _dwords(wave, [use for name, use in uses.items() if name.startswith("vaddr")])
    descriptors = [wave.source(uses["srsrc"], 128 if is_short else 256).zext(256)]
    descriptors += [wave.source(uses["ssamp"], 128)] if operation.has_sampler else []

    def fits(dimension: Dimension) -> bool:
        if "dim" in uses:
            return bool(dimension.code == uses["dim"])
        size = len(operation.address_words(dimension, halves))
        return dimension.layered == bool(uses["da"]) and size == len(words)

    readings = {
        _is_odd(each): _slots(each, _unpacked(operation, each, halves, words))
        for each in reversed(dimensions().values())
        if fits(each)
    }
    if not readings:
        raise UnsupportedError("no dimension has such an address")
    address = next(iter(readings.values()))
    if len(readings) > 1:
        is_even = descriptors[0].field(_TYPE_BIT, 1)
        address = [
            select(is_even, *pair) for pair in zip(readings[False], readings[True], strict=True)
        ]
    request = _Request(
        operation,
        uses.get("dim", bool(uses.get("da"))),
        address,
        halves,
        descriptors,
        bool(uses.get("unorm", True)),
        uses["dmask"] or 1,
        TFE * bool(uses.get("tfe")) | LWE * bool(uses.get("lwe")),
        bool(uses.get("d16")),
        [uses["vdata"]] if "vdata" in uses else [],
    )
    _serve(wave, instr, request)


def _serve(wave: Wave, instr: Instr, request: _Request) -> None:
    operation, dmask = request.operation, request.dmask
    words = (_NEUTRAL_WORDS.get(word, word) for word in operation.name.split("."))
    name = ".".join(filter(None, words))
    if name in ("load", "store") or operation.action == "atomic":
        name = "texel"
    halves = request.halves & (A16 | G16 * operation.has_gradients)
    settings = (request.dimension, halves, request.unorm, dmask * operation.gathers)
    operands = [*request.address, *request.descriptors, *(constant(32, n) for n in settings)]
    texel = Texel(wave, instr, f"image.{name}", operands, request.is_d16)
    channels = [index for index in range(4) if dmask >> index & 1 or (dmask and operation.gathers)]
    if operation.action == "atomic":
        _update(wave, instr, request, texel)
    elif operation.action == "store":
        texel.store(request.data[0], channels or [0])
    elif instr.defs:
        texel.load(channels, request.texfail)
    else:
        texel.leave_trace(dmask)


def _update(wave: Wave, instr: Instr, request: _Request, texel: Texel) -> None:
    operation, data = request.operation, join([wave.read(each) for each in request.data])
    bits = 32 * request.dmask.bit_count() or data.bits
    operands = wave.anyext(data, bits).split(bits // operation.data_operands)
    old = texel.channel(0).atomic(
        lambda *values: hashed(wave, f"image.{operation.name}", values, values[0].bits), operands
    )
    for result in instr.defs:
        wave.write(result, old)


_FORMS = "G16 NORTN nortn nsa si vi gfx90a gfx10 gfx11 gfx12 " + " ".join(
    f"V{dwords}" for dwords in range(1, 13)
)
for _name, _operation in operations().items():
    register(f"IMAGE_{_operation.opcode}", _machine, _FORMS)
    for _dimension in dimensions():
        register(f"image.{_name}.{_dimension} image.{_name}.{_dimension}.nortn", _generic)
for _kind in ("LOAD", "LOAD_D16", "LOAD_NORET", "STORE", "STORE_D16"):
    register(f"G_AMDGPU_INTRIN_IMAGE_{_kind}", _generic)
