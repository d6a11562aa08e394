"""The memory instructions: FLAT, GLOBAL, SCRATCH, MUBUF, SMEM and DS."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product

from amdgpu_isel.mir import Instr, types
from amdgpu_isel.semantics import addresses
from amdgpu_isel.semantics.addresses import Place
from amdgpu_isel.semantics.atomics import ATOMICS, atomic_update
from amdgpu_isel.semantics.domain import Bits, join
from amdgpu_isel.semantics.memory import AnyMemory, Handler, register
from amdgpu_isel.semantics.operands import Uses, named_uses
from amdgpu_isel.semantics.registry import AnyState

Locate = Callable[[AnyState, Instr, Uses], Place[Bits]]

_FORMS = "SADDR SVS ST VBUFFER OFFSET OFFEN IDXEN BOTHEN ADDR64 RTN exact t16 gfx9"
_LOCATORS: dict[str, Locate] = {
    "FLAT": addresses.locate_flat,
    "GLOBAL": addresses.locate_global,
    "SCRATCH": addresses.locate_scratch,
    "BUFFER": addresses.locate_buffer,
}
_HALVES = ("", "_D16", "_D16_HI")
_DWORDS = {"DWORD": 32, **{f"DWORDX{count}": 32 * count for count in (2, 3, 4, 8, 16)}}


def _load(locate: Locate, bits: int, *, signed: bool, half: str) -> Handler:
    """A D16 load fills one `half` of its register."""

    def execute(memory: AnyMemory, instr: Instr) -> None:
        state = memory.state
        uses = named_uses(state.subtarget, instr) | {"bytes": bits // 8}
        value = memory.at(locate(state, instr, uses)).load(bits // 8)
        width = 16 if half else max(bits, 32)
        value = value.sext(width) if signed else value.zext(width)
        if half and (tied := uses.get("vdst_in", uses.get("vdata_in"))) is not None:
            keeps = state.subtarget.has("d16-preserves-unused-bits")
            old = state.source(tied, 32) if keeps else state.constant(32, 0)
            value = old.with_field(16 * half.endswith("HI"), value)
        state.write(instr.defs[0], value)

    return execute


def _store(locate: Locate, bits: int, *, half: str) -> Handler:
    def execute(memory: AnyMemory, instr: Instr) -> None:
        state = memory.state
        uses = named_uses(state.subtarget, instr) | {"bytes": bits // 8}
        data = state.source(uses.get("vdata", uses.get("data0")), max(bits, 32))
        memory.at(locate(state, instr, uses)).store(data.field(16 if half else 0, bits))

    return execute


def _atomic(
    locate: Locate, name: str, bits: int, element_bits: int, data_names: tuple[str, ...]
) -> Handler:
    def execute(memory: AnyMemory, instr: Instr) -> None:
        state = memory.state
        uses = named_uses(state.subtarget, instr) | {"bytes": bits // 8}
        registers = [uses[data] for data in data_names if data in uses]
        width = bits * (2 if name == "CMPSWAP" else 1) // len(registers)
        operands = join([state.source(register, width) for register in registers]).split(bits)
        old = memory.at(locate(state, instr, uses)).atomic(
            atomic_update(state, name, element_bits), operands
        )
        for target in instr.defs:
            state.write(target, old)

    return execute


# The ends of the names of vector atomics: the operation, its width, and that of an element.
_VECTOR_ATOMICS = {
    **{name: (name, 32, 32) for name in ATOMICS},
    **{f"{name}_U32": (name, 32, 32) for name in ("COND_SUB", "SUB_CLAMP")},
    **{f"{name}_X2": (name, 64, 64) for name in ATOMICS},
    **{f"{name}_F{n}": (f"F{name}", n, n) for name in ("ADD", "MIN", "MAX") for n in (32, 64)},
    "CSUB": ("SUB_CLAMP", 32, 32),
    "CSUB_U32": ("SUB_CLAMP", 32, 32),
    "PK_ADD_F16": ("FADD", 32, 16),
    "PK_ADD_BF16": ("BFADD", 32, 16),
}

for (_kind, _locate), _half in product(_LOCATORS.items(), _HALVES):
    for _unit, _bits in {"BYTE": 8, "SHORT": 16, **_DWORDS}.items():
        register(f"{_kind}_STORE_{_unit}{_half}", _store(_locate, _bits, half=_half), _FORMS)
        for _sign in "", "U", "S":
            _handler = _load(_locate, _bits, signed=_sign == "S", half=_half)
            register(f"{_kind}_LOAD_{_sign}{_unit}{_half}", _handler, _FORMS)
for (_kind, _locate), (_end, _what) in product(_LOCATORS.items(), _VECTOR_ATOMICS.items()):
    register(f"{_kind}_ATOMIC_{_end}", _atomic(_locate, *_what, ("vdata", "vdata_in")), _FORMS)
for _bits in 32, 64, 128:
    for _stem, _kind in ("FLAT_LOAD_MONITOR", "FLAT"), ("GLOBAL_LOAD_MONITOR", "GLOBAL"):
        register(f"{_stem}_B{_bits}", _load(_LOCATORS[_kind], _bits, signed=False, half=""), _FORMS)


# LDS.


def _pair(action: str, size: int, step: int, memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    uses = named_uses(state.subtarget, instr)
    offsets = (state.source(uses[f"offset{n}"], 32) * step for n in (0, 1))
    accesses = [memory.at(addresses.in_lds(state, uses, offset)) for offset in offsets]
    if action == "READ":
        state.write(instr.defs[0], join([access.load(size) for access in accesses]))
    else:
        for index, access in enumerate(accesses):
            access.store(state.source(uses[f"data{index}"], 8 * size))


# By stem and the letter of the type.
_LDS_ATOMICS = {
    **{(name, "U"): name for name in ("ADD", "SUB", "RSUB", "INC", "DEC", "COND_SUB", "SUB_CLAMP")},
    **{(name, "B"): name for name in ("AND", "OR", "XOR")},
    **{(name, ty): sign + name for name in ("MIN", "MAX") for ty, sign in ("IS", "UU", "FF")},
    ("ADD", "F"): "FADD",
    ("PK_ADD", "F"): "FADD",
    ("PK_ADD", "BF"): "BFADD",
    ("WRXCHG", "B"): "SWAP",
    ("CMPST", "B"): "CMPSWAP",
    ("CMPSTORE", "B"): "CMPSWAP",
}

for _bits, _half in product((8, 16, 32, 64, 96, 128), _HALVES):
    register(f"DS_WRITE_B{_bits}{_half}", _store(addresses.locate_lds, _bits, half=_half), _FORMS)
    for _letter in "BIU":
        _handler = _load(addresses.locate_lds, _bits, signed=_letter == "I", half=_half)
        register(f"DS_READ_{_letter}{_bits}{_half}", _handler, _FORMS)
for _action, _size in product(("READ", "WRITE"), (4, 8)):
    for _stride, _step in ("", _size), ("ST64", 64 * _size):
        _handler = partial(_pair, _action, _size, _step)
        register(f"DS_{_action}2{_stride}_B{8 * _size}", _handler, _FORMS)
for ((_stem, _letter), _name), _bits in product(_LDS_ATOMICS.items(), (16, 32, 64)):
    # GFX11 renamed the compare-and-store, and exchanged its operands.
    _data = ("data1", "data0") if _stem == "CMPST" else ("data0", "data1")
    _handler = _atomic(addresses.locate_lds, _name, max(_bits, 32), _bits, _data)
    register(f"DS_{_stem}_{_letter}{_bits} DS_{_stem}_RTN_{_letter}{_bits}", _handler, _FORMS)


# Scalar memory.


def _scalar_load(is_buffer: bool, bits: int, signed: bool, memory: AnyMemory, instr: Instr) -> None:
    state = memory.state
    uses = named_uses(state.subtarget, instr) | {"bytes": bits // 8}
    offset = addresses.scalar_offset(state, uses)
    base = state.first_lane(state.source(uses["sbase"], 128 if is_buffer else 64))
    if is_buffer:
        value = memory.scalar_buffer_load(base, offset, bits // 8)
    else:
        value = memory.at(Place(types.GLOBAL, base + offset)).load(bits // 8)
    state.write(instr.defs[0], value.sext(32) if signed else value.zext(max(bits, 32)))


for _unit, _bits in {"I8": 8, "U8": 8, "I16": 16, "U16": 16, **_DWORDS}.items():
    for _kind in "S", "S_BUFFER":
        _handler = partial(_scalar_load, _kind != "S", _bits, _unit[0] == "I")
        register(f"{_kind}_LOAD_{_unit}", _handler, "SGPR IMM ci ec")
