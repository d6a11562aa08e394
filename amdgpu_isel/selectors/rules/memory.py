"""Loads, stores and fences. A rule picks the unit; `addressing` picks the mode within it.

Every rule that reaches memory returns the `Address` that it used, for whoever wants to know why.
"""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import G, TypeSet, variables
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import (
    CONSTANT,
    CONSTANT_32BIT,
    FLAT,
    GLOBAL,
    LOCAL,
    PRIVATE,
    Type,
    s16,
    s32,
)
from amdgpu_isel.mir.types import pointer as pointer_type
from amdgpu_isel.selectors.addressing import ds, flat, mubuf, scratch, smem
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

data, pointer, ordering, scope = variables("data pointer ordering scope")

DWORDS = {32: "DWORD", 64: "DWORDX2", 96: "DWORDX3", 128: "DWORDX4"}
SCALAR_DWORDS = DWORDS | {256: "DWORDX8", 512: "DWORDX16"}
_SUBWORDS = {8: "BYTE", 16: "SHORT"}


def _is_register_type(ty: Type) -> bool:
    if ty.is_pointer:
        return (ty.address_space or FLAT) <= CONSTANT_32BIT
    if ty.is_scalar:
        return ty.bits in (16, 32, 64)
    element = ty.element
    return element.is_scalar and (
        element.bits == 32 or (element.bits in (16, 64) and ty.bits.bit_count() == 1)
    )


register_type = TypeSet("s16, s32, s64, vectors of these, p0..p6", _is_register_type)


def loads(bank: str) -> list[Op]:
    return [load[register_type, bank](pointer) for load in (G.LOAD, G.ZEXTLOAD, G.SEXTLOAD)]


def accessing(name: str, *spaces: int) -> Callable[[Selector, Instr, VReg], bool]:
    """The condition, called `name`, that `pointer` leads to one of these address spaces."""
    bits = pointer_type(spaces[0]).bits

    def condition(_: Selector, instr: Instr, pointer: VReg) -> bool:
        memory = instr.memory
        return bool(memory) and memory[0].address_space in spaces and pointer.type.bits == bits

    condition.__name__ = name
    return condition


in_global_memory = accessing("in_global_memory", GLOBAL, CONSTANT, CONSTANT_32BIT)
in_flat_memory = accessing("in_flat_memory", FLAT, GLOBAL, CONSTANT, CONSTANT_32BIT)
in_private_memory = accessing("in_private_memory", PRIVATE)
in_lds = accessing("in_lds", LOCAL)


def memory_bits(selector: Selector, instr: Instr) -> int | None:
    """How much it transfers: its whole register, or a byte or a short of a narrow one."""
    bits, held = instr.memory[0].size * 8, _data(instr).type.bits
    if bits == held:
        is_plain = instr.opcode is op.G_LOAD or instr.opcode is op.G_STORE
        return bits if is_plain and (bits in DWORDS or bits == 16) else None
    return bits if bits in _SUBWORDS and bits < held <= 32 else None


def _data(instr: Instr) -> VReg:
    reg: VReg = (instr.defs or instr.uses)[0]
    return reg


def _is_half_register(selector: Selector, instr: Instr) -> bool:
    return _data(instr).type is s16 and selector.has("use-real-true16")


def _holder_of_high_half(selector: Selector, value: VReg, bits: int) -> VReg | None:
    """The register that a narrow store can take `value` from without the shift."""
    shift = value.definition
    if bits > 16 or shift is None or shift.opcode is not op.G_LSHR or value.type is not s32:
        return None
    if constant_of(shift.uses[1]) != 16 or selector.instr.memory[0].is_atomic:
        return None
    return shift.uses[0] if selector.has("d16-load-store") else None


# Vector memory: GLOBAL, FLAT, SCRATCH and MUBUF.


def vector_access(selector: Selector, instr: Instr, unit: str, bits: int, at: Address) -> None:
    """Become the load or store of that unit, such as `GLOBAL`, for so many bits."""
    is_half = _is_half_register(selector, instr)
    width = DWORDS.get(bits) or _SUBWORDS[bits]
    suffix = f"{at.suffix}_t16" if is_half else at.suffix
    if not instr.defs:
        value = instr.uses[0]
        if whole := _holder_of_high_half(selector, value, bits):
            value, width = whole, f"{width}_D16_HI"
        selector.replace(f"{unit}_STORE_{width}{suffix}", vdata=value, **at.emit(selector))
        return
    if bits < 32 and not (is_half and bits == 16):
        width = ("S" if instr.opcode is op.G_SEXTLOAD else "U") + width
    selector.replace(f"{unit}_LOAD_{width}{'_D16' * is_half}{suffix}", **at.emit(selector))


def mubuf_address(selector: Selector, instr: Instr, pointer: VReg) -> Address | None:
    """Where the chip has FLAT too, llc leaves a few rare kinds of access to that."""
    address = mubuf.mubuf_global(selector, pointer)
    if address is None or not selector.has("flat-address-space"):
        return address
    access = instr.memory[0]
    if _is_half_register(selector, instr):
        return None
    if not access.is_atomic:
        is_rare = _data(instr).type is s16 and not selector.has("16-bit-insts")
    elif "vaddr" in address.operands or (access.loads and access.stores):
        is_rare = False
    else:
        is_rare = access.stores or access.size >= 4
    return None if is_rare else address


ACCESSES = [*loads(VGPR), G.STORE[register_type](data, pointer)]


@rule(ACCESSES, unless="flat-for-global", when=[in_global_memory, memory_bits, mubuf_address])
def mubuf_access(
    selector: Selector, instr: Instr, memory_bits: int, mubuf_address: Address
) -> Address:
    vector_access(selector, instr, "BUFFER", memory_bits, mubuf_address)
    return mubuf_address


@rule(ACCESSES, needs="flat-global-insts", when=[in_global_memory, memory_bits])
def global_access(selector: Selector, instr: Instr, pointer: VReg, memory_bits: int) -> Address:
    address = flat.global_address(selector, pointer)
    vector_access(selector, instr, "GLOBAL", memory_bits, address)
    return address


@rule(ACCESSES, needs="flat-address-space", when=[in_flat_memory, memory_bits])
def flat_access(selector: Selector, instr: Instr, pointer: VReg, memory_bits: int) -> Address:
    address = flat.flat(selector, pointer)
    vector_access(selector, instr, "FLAT", memory_bits, address)
    return address


@rule(ACCESSES, needs="flat-scratch-enabled", when=[in_private_memory, memory_bits])
def scratch_access(selector: Selector, instr: Instr, pointer: VReg, memory_bits: int) -> Address:
    address = scratch.scratch_address(selector, pointer)
    vector_access(selector, instr, "SCRATCH", memory_bits, address)
    return address


@rule(ACCESSES, unless="flat-scratch-enabled", when=[in_private_memory, memory_bits])
def private_access(selector: Selector, instr: Instr, pointer: VReg, memory_bits: int) -> Address:
    address = mubuf.mubuf_private(selector, pointer)
    vector_access(selector, instr, "BUFFER", memory_bits, address)
    return address


# LDS.


def ds_pieces(selector: Selector, instr: Instr, memory_bits: int) -> int | None:
    """1 for a single access, or 2 for a read2 or write2, which asks for half the alignment."""
    if memory_bits <= 32:
        return 1
    if memory_bits > 64 and not selector.has("ds96-and-ds128"):
        return None
    access = instr.memory[0]
    if access.align * 8 >= memory_bits or access.is_atomic:
        return 1
    if selector.has("unaligned-access-mode") and (access.align < 4 or memory_bits == 96):
        return 1
    return None if memory_bits == 96 else 2  # on GFX6 too: a pair's base is the address itself


@rule(ACCESSES, when=[in_lds, memory_bits, ds_pieces])
def lds_access(
    selector: Selector, instr: Instr, pointer: VReg, memory_bits: int, ds_pieces: int
) -> Address:
    bits = memory_bits // ds_pieces
    suffix = ds.lift_limit(selector)
    if _is_half_register(selector, instr):
        suffix = "_t16"
    values: list[Operand] = [] if instr.defs else [instr.uses[0]]
    if values and (whole := _holder_of_high_half(selector, values[0], bits)):
        values, suffix = [whole], "_D16_HI"
    action = "READ" if instr.defs else "WRITE"
    if ds_pieces == 2:
        address, action = ds.ds_pair(selector, pointer, bits), f"{action}2"
        if values:
            high = _half(selector, values[0], bits, bits)
            values = [_half(selector, values[0], 0, bits), high]
    else:
        address = ds.ds(selector, pointer)
    kind = "B" if bits >= 32 or values else "I" if instr.opcode is op.G_SEXTLOAD else "U"
    selector.replace(f"DS_{action}_{kind}{bits}{suffix}", *values, **address.operands)
    return address


def _half(selector: Selector, whole: VReg, start: int, bits: int) -> Operand:
    if whole.bank != VGPR:
        whole = selector.copy(selector.classes.for_bank(VGPR, 2 * bits), whole)
    part = selector.part(whole, selector.subregister(start, bits))
    return selector.copy(selector.classes.for_bank(VGPR, bits), part)


# Scalar memory.


def scalar_width(selector: Selector, instr: Instr) -> str | None:
    if len(instr.memory) != 1:
        return None
    bits, held = instr.memory[0].size * 8, instr.defs[0].type.bits
    if bits in _SUBWORDS and held <= 32 and selector.has("scalar-subword-loads"):
        return f"{'I' if instr.opcode is op.G_SEXTLOAD else 'U'}{bits}"
    if held == 16 and instr.opcode is op.G_LOAD and instr.memory[0].align >= 4:
        return DWORDS[32]  # the rest of an aligned dword is on the same page
    if bits != held or (bits == 96 and not selector.has("scalar-dwordx3-loads")):
        return None
    return SCALAR_DWORDS.get(bits)


def has_scalar_pointer(_: Selector, __: Instr, pointer: VReg) -> bool:
    return pointer.bank == SGPR and pointer.type.bits == 64


@rule(loads(SGPR), when=[scalar_width, has_scalar_pointer])
def scalar_load(selector: Selector, instr: Instr, pointer: VReg, scalar_width: str) -> Address:
    address, access = smem.smem(selector, pointer), instr.memory[0]
    if scalar_width == DWORDS[32] and access.size < 4:
        instr.memory = (access.part(0, s32),)
    # An unaligned load may fault half way and run again, so it must not overwrite its address.
    replays = access.size > 4 and access.align < access.size and selector.has("xnack-enabled")
    name = f"S_LOAD_{scalar_width}{address.suffix}{'_ec' * replays}"
    selector.replace(name, **address.emit(selector))
    return address


rule(G.FENCE(ordering, scope), M.ATOMIC_FENCE(ordering, scope))
