"""Where each byte of a value comes from, if masks, shifts and ORs only move whole bytes about."""

from __future__ import annotations

from enum import Enum
from typing import Final, TypeAlias

from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg

_DEEPEST: Final = 8
_FREE: Final = (op.G_TRUNC, op.G_ANYEXT, op.G_BITCAST)


class Filler(Enum):
    ZERO = 0
    UNDEFINED = 1


# A register and the number of one of its bytes, or no register's.
Byte: TypeAlias = tuple[VReg, int] | Filler


class ByteTracer:
    """Follows values of two or four bytes. `moves` are the instructions that it has looked through
    and that nothing else needs.
    """

    def __init__(self, values: ValueTracker) -> None:
        self._values = values
        self.moves: list[Instr] = []

    def of_result(self, instr: Instr, depth: int = 0) -> list[Byte] | None:
        """The bytes, lowest first, of an instruction that only moves bytes."""
        count = len(self.moves)
        found = self._moved(instr, depth + 1) if depth < _DEEPEST else None
        if found is None:
            del self.moves[count:]
        elif instr.opcode not in _FREE:
            self.moves.append(instr)
        return found

    def _of(self, reg: VReg, depth: int) -> list[Byte]:
        made = reg.definition
        if made is not None and made.opcode is op.G_IMPLICIT_DEF:
            return [Filler.UNDEFINED] * reg.type.bytes
        if made is not None and reg.has_one_use and (found := self.of_result(made, depth)):
            return found
        zeros = self._values.known_bits(reg).zeros if reg.type.is_scalar else 0
        places = range(reg.type.bytes)
        return [Filler.ZERO if zeros >> 8 * n & 0xFF == 0xFF else (reg, n) for n in places]

    def _moved(self, instr: Instr, depth: int) -> list[Byte] | None:
        opcode, result = instr.opcode, instr.defs[0]
        if opcode not in _MOVES or any(use.bank != result.bank for use in instr.uses):
            return None
        if any(each.type.bits not in (16, 32) for each in (result, *instr.uses)):
            return None
        if opcode not in _ON_VECTORS and not (
            result.type.is_scalar and instr.uses[0].type.is_scalar
        ):
            return None
        size = result.type.bytes
        if opcode in (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC):
            return [byte for part in instr.uses for byte in self._of(part, depth)[:2]]
        if opcode is op.G_OR:
            return _overlaid(*(self._of(part, depth) for part in instr.uses))
        numbers = [constant_of(use) for use in instr.uses[1:]]
        constants = [number for number in numbers if number is not None]
        if constants != numbers or (
            opcode is not op.G_AND and any(n % 8 or n < 0 for n in constants)
        ):
            return None
        if opcode is op.G_AND:
            masks = [constants[0] >> 8 * n & 0xFF for n in range(size)]
            if not set(masks) <= {0, 0xFF}:
                return None
            pairs = zip(self._of(instr.uses[0], depth), masks, strict=True)
            return [byte if mask else Filler.ZERO for byte, mask in pairs]
        source, places = self._of(instr.uses[0], depth), [n // 8 for n in constants]
        zeros: list[Byte] = [Filler.ZERO] * size
        if opcode is op.G_SHL:
            source = zeros[: places[0]] + source
        elif opcode is op.G_BSWAP:
            source.reverse()
        elif places:
            source = source[places[0] :][: places[1] if opcode is op.G_UBFX else size]
        return (source + ([Filler.UNDEFINED] * size if opcode is op.G_ANYEXT else zeros))[:size]


def movers(instr: Instr, depth: int = 0) -> list[Instr]:
    """At most these are the `moves` of a tracer. It takes no analysis to find them."""
    if depth == _DEEPEST or instr.opcode not in _MOVES:
        return []
    found = [] if instr.opcode in _FREE else [instr]
    for use in instr.uses:
        if use.definition is not None and use.has_one_use:
            found += movers(use.definition, depth + 1)
    return found


def _overlaid(first: list[Byte], second: list[Byte]) -> list[Byte] | None:
    """An OR, in which each byte comes from one side."""
    joined = []
    for one, other in zip(first, second, strict=True):
        if not isinstance(one, Filler) and not isinstance(other, Filler) and one != other:
            return None
        joined.append(other if isinstance(one, Filler) and other is not Filler.UNDEFINED else one)
    return joined


_ON_VECTORS: Final = (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_BITCAST, op.G_OR)
_MOVES: Final = {
    *_FREE,
    *_ON_VECTORS,
    op.G_ZEXT,
    op.G_AND,
    op.G_SHL,
    op.G_LSHR,
    op.G_UBFX,
    op.G_BSWAP,
}
