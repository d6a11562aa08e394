"""Loads, stores and atomics through a buffer resource."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import G, sized
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir.instr import Instr, Operand
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import Type, s16, s32, s64, v2s16, vector
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.addressing.buffer import pair_of, scalar_buffer, vector_buffer
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.atomics import INTEGER_OPERATIONS, is_unused, vector_atomic
from amdgpu_isel.selectors.rules.memory import DWORDS, SCALAR_DWORDS
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

# Gives the middle of an opcode, such as `DWORDX2`, for data of a type; None if there is none.
Width = Callable[[Selector, Type], str | None]

_COMPONENTS = {1: "X", 2: "XY", 3: "XYZ", 4: "XYZW"}
_STATUS_BITS = 32  # what TFE adds to a result


def cache_policy(selector: Selector, auxiliary: int) -> int:
    return auxiliary & (0x3F if selector.has("scoped-cache-policy") else 0x17)


def swizzle(selector: Selector, auxiliary: int) -> int:
    return auxiliary >> (6 if selector.has("scoped-cache-policy") else 3) & 1


def _address(selector: Selector, operands: Sequence[Operand]) -> Address:
    """From the operands that every generic buffer opcode ends with."""
    resource, index, voffset, soffset, offset, *_, is_indexed = operands
    if not is_indexed and constant_of(index) == 0:
        index = None
    return vector_buffer(selector, resource, index, voffset, soffset, offset)


def _dwords(_: Selector, ty: Type) -> str | None:
    return DWORDS.get(max(ty.bits, 32))


def _dwords_and_status(_: Selector, ty: Type) -> str | None:
    width = DWORDS.get(ty.bits - _STATUS_BITS)
    return width and f"{width}_TFE"


def _format(_: Selector, ty: Type) -> str | None:
    components = _COMPONENTS.get(ty.bits // 32)
    return components and f"FORMAT_{components}"


def _format_and_status(_: Selector, ty: Type) -> str | None:
    components = _COMPONENTS.get((ty.bits - _STATUS_BITS) // 32)
    return components and f"FORMAT_{components}_TFE"


def _format_d16(selector: Selector, ty: Type) -> str | None:
    instr = selector.instr
    if instr.memory and instr.memory[0].type is vector(3, s16):
        ty = vector(3, s16)  # padded to whole registers, but memory has no fourth
    components = _COMPONENTS.get(ty.lanes)
    if not components or not selector.has("d16-images"):
        return None
    return f"FORMAT_D16_{components}{'_gfx80' * selector.has('unpacked-d16-vmem')}"


def _transfer(generic: Op, prefix: str, width_of: Width | str) -> None:
    def width(selector: Selector, instr: Instr) -> str | None:
        ty = (instr.defs or instr.uses)[0].type
        return width_of if isinstance(width_of, str) else width_of(selector, ty)

    @rule(generic, when=width)
    def buffer_access(selector: Selector, instr: Instr, width: str) -> Address:
        stored, auxiliary = instr.uses[: 0 if instr.defs else 1], instr.uses[-2]
        address = _address(selector, instr.uses[len(stored) :])
        operands = address.emit(selector)
        if prefix.startswith("TBUFFER"):
            operands["format"] = instr.uses[-3]
        selector.replace(
            f"{prefix}_{width}{address.suffix}{'_exact' * len(stored)}",
            *stored,
            cpol=cache_policy(selector, auxiliary),
            swz=swizzle(selector, auxiliary),
            **operands,
        )
        return address


def _generic(name: str) -> Op:
    pattern: Op = getattr(G, f"AMDGPU_{name}")
    return pattern


for action in ("LOAD", "STORE"):
    _transfer(_generic(f"BUFFER_{action}"), f"BUFFER_{action}", _dwords)
    for prefix in (f"BUFFER_{action}", f"TBUFFER_{action}"):
        _transfer(_generic(f"{prefix}_FORMAT"), prefix, _format)
        _transfer(_generic(f"{prefix}_FORMAT_D16"), prefix, _format_d16)
_transfer(G.AMDGPU_BUFFER_LOAD_TFE, "BUFFER_LOAD", _dwords_and_status)
_transfer(G.AMDGPU_BUFFER_LOAD_FORMAT_TFE, "BUFFER_LOAD", _format_and_status)
for part in ("BYTE", "SHORT"):
    _transfer(_generic(f"BUFFER_STORE_{part}"), "BUFFER_STORE", part)
    for variant in (f"U{part}", f"S{part}", f"U{part}_TFE", f"S{part}_TFE"):
        _transfer(_generic(f"BUFFER_LOAD_{variant}"), "BUFFER_LOAD", variant)


def _atomic(atomic: Op, name: str, *needs: str, unused_only: bool = False) -> None:
    @rule(atomic, needs=needs, when=[is_unused] * unused_only)
    def buffer_atomic(selector: Selector, instr: Instr) -> Address:
        *values, _, _, _, _, _, auxiliary, _ = instr.uses
        address = _address(selector, instr.uses[len(values) :])
        operands, policy = address.emit(selector), cache_policy(selector, auxiliary)
        value = pair_of(selector, *values) if len(values) == 2 else values[0]
        vector_atomic(selector, f"BUFFER_ATOMIC_{name}{address.suffix}", operands, value, policy)
        return address


for operation in ("CMPSWAP", *(names[0] for names in INTEGER_OPERATIONS.values())):
    _atomic(_generic(f"BUFFER_ATOMIC_{operation}")[sized(32), VGPR], operation)
    _atomic(_generic(f"BUFFER_ATOMIC_{operation}")[sized(64), VGPR], f"{operation}_X2")
for bound in ("MIN", "MAX"):
    extremum = _generic(f"BUFFER_ATOMIC_F{bound}")
    _atomic(extremum[s32, VGPR], f"F{bound}", "atomic-fmin-fmax-global-f32")
    _atomic(extremum[s64, VGPR], f"{bound}_F64", "atomic-fmin-fmax-global-f64")

_FADD = G.AMDGPU_BUFFER_ATOMIC_FADD
_atomic(_FADD[s32, VGPR], "ADD_F32", "atomic-fadd-rtn-insts")
_atomic(_FADD[s32, VGPR], "ADD_F32", "atomic-fadd-no-rtn-insts", unused_only=True)
_atomic(_FADD[s64, VGPR], "ADD_F64", "flat-buffer-global-fadd-f64-inst")
_atomic(_FADD[v2s16, VGPR], "PK_ADD_F16", "atomic-buffer-global-pk-add-f16-insts")
_atomic(
    _FADD[v2s16, VGPR],
    "PK_ADD_F16",
    "atomic-buffer-global-pk-add-f16-no-rtn-insts",
    unused_only=True,
)
_atomic(G.AMDGPU_BUFFER_ATOMIC_SUB_CLAMP_U32[s32, VGPR], "CSUB", "gfx10_b-encoding")
_atomic(G.AMDGPU_BUFFER_ATOMIC_COND_SUB_U32[s32, VGPR], "COND_SUB_U32", "atomic-guarded-sub")


def _scalar(load: Op, width: str, *needs: str) -> None:
    @rule(load, needs=needs)
    def scalar_buffer_load(selector: Selector, instr: Instr) -> Address:
        resource, position, auxiliary = instr.uses
        address = scalar_buffer(selector, resource, position)
        name = f"S_BUFFER_LOAD_{width}{address.suffix}"
        selector.replace(name, cpol=cache_policy(selector, auxiliary), **address.operands)
        return address


for bits, dwords in SCALAR_DWORDS.items():
    features = ["scalar-dwordx3-loads"] if bits == 96 else []
    _scalar(G.AMDGPU_S_BUFFER_LOAD[sized(bits), SGPR], dwords, *features)
for part, kind in {"UBYTE": "U8", "SBYTE": "I8", "USHORT": "U16", "SSHORT": "I16"}.items():
    _scalar(_generic(f"S_BUFFER_LOAD_{part}")[s32, SGPR], kind, "scalar-subword-loads")
