"""Where a wave finds things: preloaded registers, kernel arguments, globals and the stack."""

from __future__ import annotations

import re
import zlib

from attrs import frozen

from amdgpu_isel.analysis.inputs import (
    ARCHITECTED_GROUP_IDS,
    first_argument_offset,
    hidden_arguments_alignment,
    stated_places,
)
from amdgpu_isel.analysis.workgroup import cluster_of, is_grid_flat
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.ir.tokens import unescape
from amdgpu_isel.mir import Function, Instr, PhysReg, generic, phys_reg, types
from amdgpu_isel.mir.operands import FrameIndex, Global
from amdgpu_isel.targets import Subtarget

# The addresses that the preloaded pointers hold. Each is far from the others.
SEGMENTS = {
    "kernargSegmentPtr": 0x7000_1000_0000,
    "implicitArgPtr": 0x7000_2000_0000,
    "dispatchPtr": 0x7000_3000_0000,
    "queuePtr": 0x7000_4000_0000,
}
# The offsets at which a chip without aperture registers finds each aperture.
QUEUE_APERTURES = {types.LOCAL: 0x40, types.PRIVATE: 0x44}
IMPLICIT_APERTURES = {types.PRIVATE: 192, types.LOCAL: 196}

DISPATCH_SIZES = 4  # the offset of the work-group's sizes in the packet; the grid's follow
HIDDEN_GRID_BYTES = 72  # group counts and sizes, remainders, global offsets and the dimensions

_WAVE_ID_FIELD = 25, 5

CLUSTER_STATUS, CLUSTER_NUMBER_BIT = "hardware register 28", 6  # outside a cluster, the number is 0

STACK_POINTER = 0x8000  # for one lane
_STACK_OBJECTS = 0x4000
FIXED_STACK_OBJECTS = 0x2000
# Beside the arguments at the stack pointer. Those of BEFORE lie so far apart that a stray shows.
_OBJECTS_ABOVE_ARGUMENTS, _DISTANT_OBJECTS, _OBJECT_DISTANCE = 0x1_0000, 0x1234_0000, 0x2_7100
PROGRAM_COUNTER = 0x7100_8000_0000
_GLOBALS = 0x7100_0000_0000
_GOT_DISTANCE = 0x8000_0000


@frozen
class Preload:
    """A value that arrives in the bits `offset` to `offset + bits` of a register."""

    register: PhysReg
    offset: int
    bits: int


@frozen
class KernelArgument:
    text: str  # as the IR spells it, type first
    offset: int
    size: int


def aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


def preloads(function: Function, subtarget: Subtarget) -> dict[str, Preload]:
    """The entries of the header's `argumentInfo`, by their names there."""
    found = {name: place for name, place in stated_places(function).items() if place.register}
    if subtarget.has("architected-sgprs"):
        for axis, place in zip("XYZ", ARCHITECTED_GROUP_IDS, strict=True):
            found[f"workGroupID{axis}"] = place
        if is_grid_flat(function):  # the hardware leaves the bits of z zero
            del found["workGroupIDZ"]
    places = {}
    for name, place in found.items():
        try:
            register = phys_reg(place.register)
        except KeyError:
            raise UnsupportedError(f"{name} is in an unknown register") from None
        places[name] = Preload(register, place.shift, place.mask.bit_count() or register.bits)
    if subtarget.has("architected-sgprs"):
        places["waveID"] = Preload(phys_reg("ttmp8"), *_WAVE_ID_FIELD)
    if not subtarget.has("kernarg-preload"):  # there, it only stands for padding
        places.pop("firstKernArgPreloadReg", None)
    return places


def cluster_bits(function: Function) -> dict[str, tuple[int, int]]:
    """For the registers that describe a cluster: the bits that attributes settle, and to what."""
    exists, sizes = cluster_of(function)
    places = lasts = 0
    for axis, size in enumerate(sizes or ()):
        places |= 0xF000 << 4 * axis | (0xF << 4 * axis) * (size == 1)
        lasts |= (size - 1 & 0xF) << 12 + 4 * axis
    number = {None: (0, 0), False: (0xF, 0), True: (1, 1)}[exists]
    status = number[0] << CLUSTER_NUMBER_BIT, number[1] << CLUSTER_NUMBER_BIT
    return {"ttmp6": (places, lasts), CLUSTER_STATUS: status}


def kernel_arguments(function: Function, subtarget: Subtarget) -> list[KernelArgument]:
    """A kernel's arguments, as far as their sizes can be told."""
    arguments, end = [], 0
    for text in function.ir.arguments if function.ir.is_kernel else ():
        by_reference = text.partition("byref(")[2]
        layout = function.ir_module.layout(by_reference or text)
        if layout is None or '"amdgpu-hidden-argument"' in text:
            break
        size, alignment = layout
        if by_reference and (stated := re.search(r"\balign (\d{1,9})", text)):
            alignment = int(stated[1]) or 1
        start = aligned(end, alignment)
        arguments.append(KernelArgument(text, start + first_argument_offset(subtarget), size))
        end = start + size
    return arguments


def implicit_arguments(function: Function, subtarget: Subtarget) -> int:
    """The address of the hidden arguments, which in a kernel follow the explicit ones."""
    if not function.ir.is_kernel:
        return SEGMENTS["implicitArgPtr"]
    size = function.header.number("machineFunctionInfo.explicitKernArgSize")
    offset = aligned(size, hidden_arguments_alignment(subtarget))
    return SEGMENTS["kernargSegmentPtr"] + offset + first_argument_offset(subtarget)


def has_frame(function: Function) -> bool:
    """Whether llc has laid out its stack, and written its prologue and epilogue."""
    return function.header.flag("frameInfo.isCalleeSavedInfoValid") and not any(
        instr.opcode.name == "SI_RETURN" or FrameIndex in map(type, instr.uses)
        for instr in function.instructions()
    )


def symbol_address(name: str) -> int:
    """Where a function or a global outside LDS lies. It depends on nothing but the name."""
    return _GLOBALS + (zlib.crc32(name.encode()) >> 8 << 16)


def got_entry(name: str) -> int:
    return symbol_address(name) - _GOT_DISTANCE


def relative_address(instr: Instr, symbol: Global) -> int:
    """What the linker puts in a literal that is added to the result of `S_GETPC_B64`."""
    is_in_got = "gotprel" in symbol.target_flags
    address = (got_entry if is_in_got else symbol_address)(symbol.name) + symbol.offset
    place, earlier = PROGRAM_COUNTER + 4, instr.prev
    while earlier and not earlier.opcode.name.startswith("S_GETPC"):
        place += 8 if any(type(operand) is Global for operand in earlier.uses) else 4
        earlier = earlier.prev
    return address - place >> (32 if symbol.target_flags.endswith("-hi") else 0)


class Layout:
    """The addresses of one function's stack objects and LDS variables."""

    def __init__(
        self, function: Function, lds: dict[str, int] | None = None, *, is_spread: bool = False
    ) -> None:
        """With `lds`, which places some variables, it is compared through its interface."""
        self._placed = lds or {}
        self.extents: list[tuple[int, int]] = []  # of the stack objects
        self._function = function
        self._objects: dict[tuple[bool, int], int] = {}
        self._lds: dict[str, int] | None = None
        self.lds_size = function.header.number("machineFunctionInfo.ldsSize")
        self.stack_end, arguments = _STACK_OBJECTS, FIXED_STACK_OBJECTS
        if lds is not None:
            self.stack_end = _DISTANT_OBJECTS if is_spread else _OBJECTS_ABOVE_ARGUMENTS
            arguments = STACK_POINTER
        self._dynamic_lds = 0
        self.arguments = self.arguments_end = arguments

        def number(entry: dict[str, str], key: str, default: int = 0) -> int:
            text = entry.get(key, "")
            return int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else default

        for index, entry in enumerate(function.header.entries("stack")):
            start = self.stack_end + _OBJECT_DISTANCE * is_spread
            start = aligned(start, max(number(entry, "alignment"), 1))
            self._objects[False, index] = start
            self.stack_end = start + max(number(entry, "size"), 1)
            self.extents.append((start, self.stack_end))
        for index, entry in enumerate(reversed(function.header.entries("fixedStack"))):
            self._objects[True, index] = start = arguments + number(entry, "offset")
            self.arguments_end = max(self.arguments_end, start + number(entry, "size"))

    def stack_object(self, slot: FrameIndex) -> int:
        return self._objects[slot.is_fixed, slot.index]

    def global_address(self, symbol: Global) -> int:
        if symbol.name == "llvm.amdgcn.groupstaticsize":  # the linker fills it in
            return self.lds_size
        variable = self._function.ir_module.global_value(symbol.name)
        if variable is None or variable.address_space not in (types.LOCAL, types.REGION):
            return symbol_address(symbol.name) + symbol.offset
        if variable.absolute_address is not None:
            return variable.absolute_address + symbol.offset
        if (address := self._placed.get(unescape(symbol.name))) is not None:
            return address + symbol.offset
        if self._lds is None:
            self._lds = self._allocate_lds()
        return self._lds.get(symbol.name, self._dynamic_lds) + symbol.offset

    def _allocate_lds(self) -> dict[str, int]:
        """In the order in which a legalizer meets them: from the last instruction up."""
        offsets: dict[str, int] = {}
        variables = map(self._function.ir_module.global_value, self._placed)
        pairs = zip(self._placed.values(), variables, strict=True)
        taken = [address + (variable.size or 0) for address, variable in pairs if variable]
        ends = {types.LOCAL: max([self.lds_size, *taken]), types.REGION: 0}
        dynamic_alignment = 1
        for block in self._function.post_order():
            for instr in reversed(block):
                if instr.opcode is not generic.G_GLOBAL_VALUE or instr.uses[0].name in offsets:
                    continue
                variable = self._function.ir_module.global_value(instr.uses[0].name)
                if variable is None or variable.address_space not in ends:
                    continue
                if not variable.size:
                    dynamic_alignment = max(dynamic_alignment, variable.alignment)
                    continue
                start = variable.absolute_address
                if start is None:
                    start = aligned(ends[variable.address_space], variable.alignment)
                offsets[instr.uses[0].name] = start
                ends[variable.address_space] = max(
                    ends[variable.address_space], start + variable.size
                )
        self._dynamic_lds = aligned(ends[types.LOCAL], dynamic_alignment)
        return offsets
