"""The memory instructions: FLAT, GLOBAL, SCRATCH, MUBUF, SMEM and DS."""

from __future__ import annotations

import re
from collections.abc import Callable

from amdgpu_isel.interpret.integers import compare
from amdgpu_isel.interpret.semantics.accesses import (
    ATOMICS,
    Access,
    atomic_update,
    buffer_access,
    scalar_buffer_load,
)
from amdgpu_isel.interpret.semantics.moves import source
from amdgpu_isel.interpret.semantics.operands import Uses, named_uses
from amdgpu_isel.interpret.semantics.registry import Handler, family
from amdgpu_isel.interpret.values import Value, constant, join
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, PhysReg, phys_reg, types
from amdgpu_isel.mir.instr import Operand, register_of

Locate = Callable[[Wave, Instr, Uses], Access]

_PLAUSIBLE_ADDRESS = 1 << 24
_FORMS = r"(?:_(?:SADDR|SVS|ST|VBUFFER|OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64|RTN|exact|t16|gfx9))*"


def _unsigned_base(wave: Wave, base: Value, address: Value) -> Value:
    """Some chips check the range of a base before they add to it, so it may not be negative."""
    return wave.poison(address, (base.sign.data != 0) & (address.data < _PLAUSIBLE_ADDRESS))


def _locate_flat(wave: Wave, instr: Instr, uses: Uses) -> Access:
    if "saddr" in uses:
        base = source(wave, uses["saddr"], 64) + source(wave, uses["vaddr"], 32).zext(64)
    else:
        base = source(wave, uses["vaddr"], 64)
    return Access(wave, types.FLAT, base + uses["offset"])


def _locate_scratch(wave: Wave, instr: Instr, uses: Uses) -> Access:
    bases = [source(wave, uses[name], 32) for name in ("vaddr", "saddr") if name in uses]
    address = sum(bases, constant(32, uses["offset"]))
    for base in () if wave.subtarget.has("signed-scratch-offsets") else bases:
        address = _unsigned_base(wave, base, address)
    return Access(wave, types.PRIVATE, address)


def _is_scratch(wave: Wave, instr: Instr, descriptor: Operand) -> bool:
    """The descriptor of scratch memory is only filled in when the frame is laid out."""
    if type(register := register_of(descriptor)) is not PhysReg:
        return False
    named = wave.program.function.header.get("machineFunctionInfo.scratchRSrcReg")
    in_private = any(access.address_space == types.PRIVATE for access in instr.memory)
    return in_private or register.text in (named, "$private_rsrc_reg")


def _locate_buffer(wave: Wave, instr: Instr, uses: Uses) -> Access:
    name = instr.opcode.name
    soffset = source(wave, uses["soffset"], 32)
    width = 64 if "ADDR64" in name or "BOTHEN" in name else 32
    words = source(wave, uses["vaddr"], width).split(32) if "vaddr" in uses else []
    if _is_scratch(wave, instr, uses["srsrc"]):
        # The scalar offset counts the bytes of the whole wave.
        address = sum(words, (soffset >> wave.size.bit_length() - 1) + uses["offset"])
        if words and wave.subtarget.has("private-range-checked"):
            address = _unsigned_base(wave, words[0], address)
        return Access(wave, types.PRIVATE, address)
    descriptor = source(wave, uses["srsrc"], 128)
    if "ADDR64" in name:
        base = descriptor.field(0, 48).zext(64) + soffset.zext(64) + uses["offset"]
        return Access(wave, types.GLOBAL, base + join(words))
    index = words.pop(0) if "IDXEN" in name or "BOTHEN" in name else None
    offset = sum(words, constant(32, uses["offset"]))
    return buffer_access(wave, descriptor, index, offset, soffset)


def _lds_access(wave: Wave, instr: Instr, uses: Uses, offset: int) -> Access:
    base = source(wave, uses["addr"], 32)
    address, subtarget = base + offset, wave.subtarget
    if not subtarget.has("usable-ds-offset") and not subtarget.has("unsafe-ds-offset-folding"):
        address = _unsigned_base(wave, base, address)
    if uses["gds"]:
        return Access(wave, types.REGION, address)
    if subtarget.has("lds-needs-m0"):
        beyond_limit = compare("ugt", address, wave.read(phys_reg("m0")))
        address = wave.poison(address, beyond_limit.data != 0)
    return Access(wave, types.LOCAL, address)


def _locate_lds(wave: Wave, instr: Instr, uses: Uses) -> Access:
    return _lds_access(wave, instr, uses, uses["offset"])


_LOCATORS: dict[str, Locate] = {
    "FLAT": _locate_flat,
    "GLOBAL": _locate_flat,
    "SCRATCH": _locate_scratch,
    "BUFFER": _locate_buffer,
}


def _load(locate: Locate, bits: int, *, signed: bool, half: str | None) -> Handler:
    """A D16 load fills one `half` of its register."""

    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        value = locate(wave, instr, uses).load(bits // 8)
        width = 16 if half else max(bits, 32)
        value = value.sext(width) if signed else value.zext(width)
        if half and (tied := uses.get("vdst_in", uses.get("vdata_in"))) is not None:
            keeps = wave.subtarget.has("d16-preserves-unused-bits")
            old = source(wave, tied, 32) if keeps else constant(32, 0)
            value = old.with_field(16 * half.endswith("HI"), value)
        wave.write(instr.defs[0], value)

    return execute


def _store(locate: Locate, bits: int, *, half: str | None) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        data = source(wave, uses.get("vdata", uses.get("data0")), max(bits, 32))
        locate(wave, instr, uses).store(data.field(16 if half else 0, bits))

    return execute


def _atomic(
    locate: Locate, name: str, bits: int, element_bits: int, data_names: tuple[str, ...]
) -> Handler | None:
    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        registers = [uses[data] for data in data_names if data in uses]
        width = bits * (2 if name == "CMPSWAP" else 1) // len(registers)
        operands = join([source(wave, register, width) for register in registers]).split(bits)
        old = locate(wave, instr, uses).atomic(atomic_update(wave, name, element_bits), operands)
        for target in instr.defs:
            wave.write(target, old)

    return execute if name in ATOMICS else None


@family(
    rf"(FLAT|GLOBAL|SCRATCH|BUFFER)_(LOAD|STORE)_([US]?)(BYTE|SHORT|DWORD)(?:X(\d))?"
    rf"(_D16(?:_HI)?)?{_FORMS}"
)
def _vector_access(parts: re.Match[str]) -> Handler:
    kind, action, sign, unit, count, half = parts.groups()
    bits = {"BYTE": 8, "SHORT": 16, "DWORD": 32}[unit] * int(count or 1)
    if action == "LOAD":
        return _load(_LOCATORS[kind], bits, signed=sign == "S", half=half)
    return _store(_LOCATORS[kind], bits, half=half)


@family(rf"(FLAT|GLOBAL|BUFFER)_ATOMIC_(PK_)?(\w+?)(?:_([FU])(16|32|64))?(_X2)?{_FORMS}")
def _vector_atomic(parts: re.Match[str]) -> Handler | None:
    kind, _, name, letter, element, doubled = parts.groups()
    bits = 64 if doubled or element == "64" else 32
    name = f"F{name}" if letter == "F" else name.replace("CSUB", "SUB_CLAMP")
    return _atomic(_LOCATORS[kind], name, bits, int(element or bits), ("vdata", "vdata_in"))


@family(rf"DS_(READ|WRITE)_([BIU])(8|16|32|64|96|128)(_D16(?:_HI)?)?{_FORMS}")
def _lds_transfer(parts: re.Match[str]) -> Handler:
    if parts[1] == "READ":
        return _load(_locate_lds, int(parts[3]), signed=parts[2] == "I", half=parts[4])
    return _store(_locate_lds, int(parts[3]), half=parts[4])


@family(rf"DS_(READ|WRITE)2(ST64)?_B(32|64){_FORMS}")
def _lds_pair(parts: re.Match[str]) -> Handler:
    size = int(parts[3]) // 8
    step = size * (64 if parts[2] else 1)

    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        accesses = [_lds_access(wave, instr, uses, uses[f"offset{n}"] * step) for n in (0, 1)]
        if parts[1] == "READ":
            wave.write(instr.defs[0], join([access.load(size) for access in accesses]))
        else:
            for index, access in enumerate(accesses):
                access.store(source(wave, uses[f"data{index}"], 8 * size))

    return execute


@family(rf"DS_(PK_)?(\w+?)(?:_RTN)?_([BIUF])(16|32|64){_FORMS}")
def _lds_atomic(parts: re.Match[str]) -> Handler | None:
    _, name, letter, element = parts.groups()
    # GFX11 renamed the compare-and-store, and exchanged its operands.
    data_names = ("data1", "data0") if name == "CMPST" else ("data0", "data1")
    name = {"WRXCHG": "SWAP", "CMPST": "CMPSWAP", "CMPSTORE": "CMPSWAP"}.get(name, name)
    if letter == "F" or name in ("MIN", "MAX"):
        name = letter.replace("I", "S") + name
    return _atomic(_locate_lds, name, max(int(element), 32), int(element), data_names)


@family(r"S_(BUFFER_)?LOAD_(?:DWORD(?:X(\d+))?|([IU])(8|16))_(?:SGPR|IMM|SGPR_IMM)(?:_ci|_ec)?")
def _scalar_load(parts: re.Match[str]) -> Handler:
    bits = int(parts[4] or 32 * int(parts[2] or 1))

    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        offset = constant(64, uses.get("offset", 0) * wave.subtarget.address_mode("smem").scale)
        if "soffset" in uses:
            offset += source(wave, uses["soffset"], 32).zext(64)
        base = wave.first_lane(source(wave, uses["sbase"], 128 if parts[1] else 64))
        if parts[1]:
            value = scalar_buffer_load(wave, base, offset, bits // 8)
        else:
            value = wave.load(types.GLOBAL, base + offset, bits // 8)
        wave.write(instr.defs[0], value.sext(32) if parts[3] == "I" else value.zext(max(bits, 32)))

    return execute
