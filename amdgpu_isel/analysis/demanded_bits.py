"""Which bits of each register some reader depends on. A vector's elements lie in a row."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final, TypeAlias

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import PHI_LIKE, Opcode, intrinsic

_ALL: Final = -1

# From the demanded bits of an instruction's results, in a row, to those of its first operands.
# Any further operand is read whole. Each only demands more when it is given more.
_Transfer: TypeAlias = Callable[[Instr, int], list[int]]


def demanded_bits(code: list[Instr]) -> dict[VReg, int]:
    """The mask for each register that `code`, given in top-down order, reads.

    A mask only grows, so a loop is gone round at most once for each bit.
    """
    demanded: dict[VReg, int] = {}
    stale: dict[Instr, None] = {}
    for instr in reversed(code):
        # Only a phi reads what lies below it.
        _pass_on(instr, demanded, stale if instr.opcode.traits & PHI_LIKE else None)
    while stale:
        _pass_on(stale.popitem()[0], demanded, stale)
    return demanded


def _pass_on(instr: Instr, demanded: dict[VReg, int], stale: dict[Instr, None] | None) -> None:
    """Add to the masks of its sources. Those who define one that grows are then `stale`."""
    masks = operand_demands(instr, demanded)
    sources: list[Operand] = instr.uses if masks else instr.read_registers()
    for index, reg in enumerate(sources):
        if type(reg) is not VReg:
            continue
        old, whole = demanded.get(reg, 0), reg.type.mask
        new = old | masks[index] & whole if old != whole and index < len(masks) else whole
        if new != old:
            demanded[reg] = new
            if stale is not None and reg.definition is not None:
                stale[reg.definition] = None


def operand_demands(instr: Instr, demanded: dict[VReg, int]) -> list[int]:
    """What an instruction needs of its first operands, for the demanded bits of its results."""
    transfer = _TRANSFERS.get(instr.opcode)
    if transfer is None or instr.implicit:
        return []
    wanted = place = 0
    for result in instr.defs:
        if type(result) is not VReg or not result.type.bits:
            return []
        wanted |= demanded.get(result, 0) << place
        place += result.type.bits
    if instr.opcode in _ONLY_FOR_SCALARS and (instr.defs or instr.uses)[0].type.is_vector:
        return _same_elements(instr, wanted) if instr.opcode in _ELEMENTWISE else []
    return transfer(instr, wanted)


def up_to_highest(mask: int) -> int:
    """A carry moves upwards, so a bit of a sum depends on all below it."""
    return low_mask(mask.bit_length())


def _count(reg: VReg, limit: int) -> int | None:
    """A constant below `limit`."""
    count = constant_of(reg)
    return count if count is not None and 0 <= count < limit else None


def _same(instr: Instr, wanted: int) -> list[int]:
    return [wanted] * len(instr.uses)


def _same_elements(instr: Instr, wanted: int) -> list[int]:
    result: VReg = instr.defs[0]
    ty, element, touched = result.type, result.type.element, 0
    if not all(type(source) is VReg and source.type is ty for source in instr.uses):
        return []
    for place in range(0, ty.bits, element.bits):
        if wanted >> place & element.mask:
            touched |= element.mask << place
    return _same(instr, touched)


def _copied(instr: Instr, wanted: int) -> list[int]:
    source = instr.uses[0]
    return [wanted] if type(source) is VReg and source.type is instr.defs[0].type else []


def _incoming(instr: Instr, wanted: int) -> list[int]:
    return _same(instr, wanted) if all(type(use) is VReg for use in instr.uses[::2]) else []


def _masked(instr: Instr, wanted: int) -> list[int]:
    mask = constant_of(instr.uses[1])
    if mask is None:
        return [wanted, wanted]
    return [wanted & (mask if instr.opcode is op.G_AND else ~mask)]


def _summed(_: Instr, wanted: int) -> list[int]:
    return [up_to_highest(wanted)] * 2


def _shifted_left(instr: Instr, wanted: int) -> list[int]:
    count = _count(instr.uses[1], instr.uses[0].type.bits)
    return [up_to_highest(wanted) if count is None else wanted >> count]


def _extended(wanted: int, bits: int, *, signed: bool) -> int:
    """Of a value of so many bits, for what is wanted of its extension."""
    return wanted & low_mask(bits) | (signed and wanted >> bits != 0) << bits - 1


def _shifted_right(instr: Instr, wanted: int) -> list[int]:
    bits = instr.uses[0].type.bits
    count = _count(instr.uses[1], bits)
    if count is None:
        return [-(wanted & -wanted)]
    return [_extended(wanted << count, bits, signed=instr.opcode is op.G_ASHR)]


def _field(instr: Instr, wanted: int) -> list[int]:
    bits = instr.uses[0].type.bits
    start, length = _count(instr.uses[1], bits), _count(instr.uses[2], bits)
    if start is None or not length or start + length > bits:
        return []
    return [_extended(wanted, length, signed=instr.opcode is op.G_SBFX) << start]


def _joined(instr: Instr, wanted: int) -> list[int]:
    step = instr.defs[0].type.bits // len(instr.uses)
    return [wanted >> place * step & low_mask(step) for place in range(len(instr.uses))]


def _stored(instr: Instr, _: int) -> list[int]:
    return [low_mask(instr.memory[0].bits)] if instr.memory and instr.memory[0].bits else []


def tests_sign(compare: Instr) -> bool:
    predicate, _, right = compare.uses
    return constant_of(right) == _SIGN_TESTS.get(predicate.name, "")


def _compared(instr: Instr, _: int) -> list[int]:
    return [0, 1 << instr.uses[1].type.bits - 1] if tests_sign(instr) else []


def _always(masks: tuple[int, ...], _instr: Instr, _wanted: int) -> list[int]:
    return list(masks)


_SIGN_TESTS: Final = {"slt": 0, "sge": 0, "sgt": -1, "sle": -1}
_JOINS: Final = (op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_CONCAT_VECTORS)
_BYTES_TO_FLOAT: Final = (
    *(op.G_AMDGPU_CVT_F32_UBYTE0, op.G_AMDGPU_CVT_F32_UBYTE1),
    *(op.G_AMDGPU_CVT_F32_UBYTE2, op.G_AMDGPU_CVT_F32_UBYTE3),
)
FLOAT_ARITHMETIC: Final = (op.G_FADD, op.G_FMUL, op.G_FMA, op.G_FCANONICALIZE)
_EXTREMES: Final = (
    op.G_SMIN,
    op.G_SMAX,
    op.G_UMIN,
    op.G_UMAX,
    op.G_FMINNUM_IEEE,
    op.G_FMAXNUM_IEEE,
)
_ELEMENTWISE: Final = (op.G_ADD, op.G_SUB, op.G_MUL, op.G_SHL, op.G_LSHR, op.G_ASHR)
_ONLY_FOR_SCALARS: Final[dict[Opcode, _Transfer]] = {
    **dict.fromkeys((op.G_ADD, op.G_SUB, op.G_MUL), _summed),
    **dict.fromkeys((op.G_UADDO, op.G_UADDE, op.G_USUBO, op.G_USUBE), _summed),
    **dict.fromkeys((op.G_LSHR, op.G_ASHR), _shifted_right),
    **dict.fromkeys((op.G_UBFX, op.G_SBFX), _field),
    **dict.fromkeys((op.G_TRUNC, op.G_ANYEXT, op.G_ZEXT), _same),
    op.G_SHL: _shifted_left,
    op.G_SEXT: lambda instr, wanted: [_extended(wanted, instr.uses[0].type.bits, signed=True)],
    op.G_SEXT_INREG: lambda instr, wanted: [_extended(wanted, instr.uses[1], signed=True)],
    op.G_ICMP: _compared,
    op.G_STORE: _stored,
}
_TRANSFERS: Final[dict[Opcode, _Transfer]] = {
    **_ONLY_FOR_SCALARS,
    **dict.fromkeys((op.G_AND, op.G_OR), _masked),
    **dict.fromkeys((op.G_XOR, op.G_BITCAST, op.G_FREEZE, op.G_UNMERGE_VALUES), _same),
    **dict.fromkeys(_JOINS, _joined),
    **{each: partial(_always, (0xFF << 8 * n,)) for n, each in enumerate(_BYTES_TO_FLOAT)},
    **{
        intrinsic(f"llvm.amdgcn.{name}"): partial(_always, (0xFFFFFF, 0xFFFFFF))
        for name in ("mul.u24", "mul.i24", "mulhi.u24", "mulhi.i24")
    },
    **dict.fromkeys(
        (op.G_AMDGPU_MAD_U64_U32, op.G_AMDGPU_MAD_I64_I32),
        lambda _, wanted: [up_to_highest(wanted)] * 3,
    ),
    **dict.fromkeys((*FLOAT_ARITHMETIC, *_EXTREMES, op.G_FNEG, op.G_FABS), _same_elements),
    op.COPY: _copied,
    op.G_PHI: _incoming,
    op.G_SELECT: lambda _, wanted: [_ALL, wanted, wanted],
    op.G_AMDGPU_BUFFER_STORE_BYTE: partial(_always, (0xFF,)),
    op.G_AMDGPU_BUFFER_STORE_SHORT: partial(_always, (0xFFFF,)),
}
