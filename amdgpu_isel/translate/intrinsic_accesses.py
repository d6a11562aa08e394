"""The memory operands of AMDGPU's intrinsics."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from amdgpu_isel.ir.address_spaces import BUFFER_RESOURCE
from amdgpu_isel.ir.values import Instruction
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.types import Type, scalar
from amdgpu_isel.translate.accesses import alias_facts, pointer_text, qualifiers
from amdgpu_isel.translate.translator import Translator, as_bits, constant_integer, leaf_types

_LOAD, _STORE, _BOTH = (True, False), (False, True), (True, True)
_VOLATILE_POLICY = 1 << 31
_STREAMOUT_SPACE = 128
_C_ORDERINGS = {2: "acquire", 3: "release", 4: "acq_rel", 5: "seq_cst"}


class _Access(NamedTuple):
    """Operands are named by their place. It is as large as the result, or else as operand 0."""

    direction: tuple[bool, bool]
    pointer: int | None = 0  # where it names a pointer at all; a resource may be a vector
    space: int = BUFFER_RESOURCE  # if it does not
    known: tuple[str, ...] = ()
    align: int = 0  # natural
    bits: int = 0  # a size of its own
    size: int | None = None  # the operand that has the size in bytes
    channels: int | None = None  # the operand with a bit for each element that is accessed
    policy: int | None = None  # the operand whose top bit says `volatile`
    is_volatile: int | None = None  # the operand that says so
    ordering: int | None = None  # the operand that has it, and is followed by the scope
    resource: str = ""


_SAFE, _ATOMIC = ("dereferenceable",), ("volatile", "dereferenceable")
_BUFFER = _Access(_LOAD, 0, known=_SAFE, align=1, policy=-1)
_IMAGE = _Access(_LOAD, None, known=_SAFE, policy=-1)
_TO_LDS = _Access(_BOTH, 1, align=1, size=2, policy=-1)
_WAVE_SYNC = _Access(_STORE, None, 0, bits=32, resource='custom "GWSResource"')
_COOPERATIVE = _Access(_LOAD, known=('"amdgpu-cooperative"',), ordering=-2)

# The first that matches a name, less its `llvm.amdgcn.`, counts.
_ACCESSES: dict[str, _Access] = {
    "s.buffer.prefetch.data": _BUFFER._replace(bits=32, policy=None),
    "*buffer.load.lds": _TO_LDS._replace(known=_SAFE),
    "*buffer.load *buffer.load.format": _BUFFER,
    "*buffer.store *buffer.store.format": _BUFFER._replace(direction=_STORE, pointer=1),
    "*buffer.atomic.cmpswap": _BUFFER._replace(direction=_BOTH, pointer=2, known=_ATOMIC),
    "*buffer.atomic.*": _BUFFER._replace(direction=_BOTH, pointer=1, known=_ATOMIC),
    "image.bvh*": _IMAGE._replace(policy=None),
    "image.*.nortn": _IMAGE._replace(direction=_BOTH, bits=32),
    "image.gather4.* image.msaa.load.2d*": _IMAGE,
    "image.atomic.*": _IMAGE._replace(direction=_BOTH, known=_ATOMIC),
    "image.store.*": _IMAGE._replace(direction=_STORE, channels=1),
    "image.*": _IMAGE._replace(channels=0),
    "global.load.lds load.to.lds": _TO_LDS,
    **{
        f"*.async.{way}.lds.b{bits}": _Access(_BOTH, pointer, align=1, bits=bits)
        for way, pointer in (("to", 1), ("from", 0))
        for bits in (8, 32, 64, 128)
    },
    "ds.read.tr* ds.load.tr* global.load.tr* *.load.monitor.* cluster.load.*": _Access(_LOAD),
    "flat.prefetch global.prefetch s.prefetch.data": _Access(_LOAD, bits=8),
    "flat.atomic.* global.atomic.*": _Access(_BOTH, known=_ATOMIC),
    "ds.append ds.consume": _Access(_BOTH, is_volatile=1),
    "ds.ordered.*": _Access(_BOTH, is_volatile=4),
    "ds.atomic.*": _Access(_BOTH, bits=64),
    "ds.*.gs.reg.rtn": _Access(_BOTH, None, _STREAMOUT_SPACE, align=1, bits=32),
    "ds.bvh.stack.*": _WAVE_SYNC._replace(direction=_BOTH),
    "ds.gws.barrier": _WAVE_SYNC._replace(direction=_LOAD),
    "ds.gws.*": _WAVE_SYNC,
    **{
        f"cooperative.atomic.{verb}.{shape}": _COOPERATIVE._replace(
            direction=way, bits=bits, align=min(bits // 8, 8)
        )
        for verb, way in (("load", _LOAD), ("store", _STORE))
        for shape, bits in (("32x4B", 32), ("16x8B", 64), ("8x16B", 128))
    },
}


@cache
def _access_of(name: str) -> _Access | None:
    if not intrinsic_info(name).has_side_effects:
        return None
    short = name.removeprefix("llvm.amdgcn.")
    for patterns, access in _ACCESSES.items():
        if any(fnmatchcase(short, pattern) for pattern in patterns.split()):
            return access
    return None


def _operand(instr: Instruction, place: int | None) -> int:
    return 0 if place is None else constant_integer(instr.operands[place]) or 0


def _accessed_type(instr: Instruction, access: _Access) -> Type:
    if bits := access.bits or 8 * _operand(instr, access.size):
        return scalar(bits)
    ty = as_bits(leaf_types(instr.type if instr.type.leaves else instr.operands[0].type)[0])
    ty = ty.with_element(scalar(ty.element.bits))
    if access.channels is None:
        return ty
    return ty.with_lanes(min(ty.lanes, max(_operand(instr, access.channels).bit_count(), 1)))


def intrinsic_accesses(t: Translator, instr: Instruction, name: str) -> tuple[MemOperand, ...]:
    access = _access_of(name)
    if access is None:
        return ()
    words = [*access.known, *qualifiers(instr)]
    if _operand(instr, access.policy) & _VOLATILE_POLICY or _operand(instr, access.is_volatile):
        words.append("volatile")
    if "!invariant.load" in instr.metadata:
        words.append("invariant")
    pointer, space = access.resource, access.space
    if access.pointer is not None:
        value = instr.operands[access.pointer]
        if leaf_types(value.type)[0].is_pointer:
            pointer, space = pointer_text(value), value.type.address_space
    ordering = scope = ""
    if access.ordering is not None:
        ordering = _C_ORDERINGS.get(_operand(instr, access.ordering), "monotonic")
        scope = "".join(t.module.strings(instr.operands[access.ordering + 1].text))
    operand = MemOperand(
        *access.direction,
        _accessed_type(instr, access),
        space,
        access.align,
        tuple(dict.fromkeys(words)),
        pointer,
        ordering=ordering,
        sync_scope=scope,
        metadata=alias_facts(instr),
    )
    return (operand,)
