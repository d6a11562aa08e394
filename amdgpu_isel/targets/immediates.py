"""Inline constants: the values that an operand can name without a literal."""

from __future__ import annotations

from amdgpu_isel.errors import suggest
from amdgpu_isel.targets.offsets import Values

# 0.5, 1.0, 2.0, 4.0 and 1/(2 pi) in each float format, with the position of its sign bit.
_HALF = (0x3800, 0x3C00, 0x4000, 0x4400), 0x3118, 15
_BFLOAT = (0x3F00, 0x3F80, 0x4000, 0x4080), 0x3E22, 15
_SINGLE = (0x3F00_0000, 0x3F80_0000, 0x4000_0000, 0x4080_0000), 0x3E22_F983, 31
_DOUBLE = (0x3FE0 << 48, 0x3FF0 << 48, 0x4000 << 48, 0x4010 << 48), 0x3FC4_5F30_6DC9_C882, 63
INLINE_SINGLES = frozenset([*(x | sign << 31 for x in _SINGLE[0] for sign in (0, 1)), _SINGLE[1]])

# The floats that each kind of operand takes, besides the integers -16..64. An integer operand
# takes the bits of a float too, and a packed float operand gets its constant in the low half.
_FLOATS = {
    ("int", 16): None,
    ("int", 32): _SINGLE,
    ("int", 64): _DOUBLE,
    ("float", 16): _HALF,
    ("float", 32): _SINGLE,
    ("float", 64): _DOUBLE,
    ("bf16", 16): _BFLOAT,
    ("v2i16", 32): _SINGLE,
    ("v2f16", 32): _HALF,
    ("v2bf16", 32): _BFLOAT,
}


def inverse_two_pi(bits: int) -> int:
    """The pattern of 1/(2 pi) as a half, a float or a double."""
    return {16: _HALF, 32: _SINGLE, 64: _DOUBLE}[bits][1]


class InlineConstants:
    """The inline constants of one kind of operand on one subtarget."""

    __slots__ = ("_bits", "_kind", "_exists", "_floats")

    def __init__(self, bits: int, kind: str, features: frozenset[str]) -> None:
        if (kind, bits) not in _FLOATS:
            widths = " or ".join(str(width) for name, width in _FLOATS if name == kind)
            if widths:
                raise ValueError(f"{kind} operands have {widths} bits, not {bits}")
            kinds = {name for name, _ in _FLOATS}
            raise ValueError(f"unknown kind of operand '{kind}'{suggest(kind, kinds)}")
        self._bits = bits
        self._kind = kind
        self._exists = "16-bit-insts" in features or (bits > 16 and kind in ("int", "float"))
        self._floats: list[int] = []
        if float_format := _FLOATS[kind, bits]:
            powers, inverse, sign = float_format
            self._floats += powers
            self._floats += (self._signed(power | 1 << sign) for power in powers)
            if "inv-2pi-inline-imm" in features:
                self._floats.append(inverse)

    def holds(self, patterns: Values) -> Values:
        """The kernel: whether each bit pattern, signed or unsigned, is an inline constant."""
        patterns = self._signed(patterns)
        found = (patterns >= -16) & (patterns <= 64)
        for pattern in self._floats:
            found |= patterns == pattern
        return found & self._exists

    def check(self, values: Values) -> Values:
        """`holds` for values from outside: floats are rounded, and a misfit is refused."""
        bits = self._bits
        if isinstance(values, int):
            if not -(1 << bits - 1) <= values < 1 << bits:
                raise OverflowError(f"{values} does not fit {bits} bits")
            return self.holds(values)
        from amdgpu_isel.targets import arrays

        if self._kind in ("float", "bf16") and arrays.holds_floats(values):
            patterns = arrays.float_patterns(values, bits, bfloat=self._kind == "bf16")
        else:
            patterns = arrays.bit_patterns(values, bits)
        found = arrays.blockwise(self.holds, patterns, bool)
        return bool(found) if isinstance(values, float) else found

    def _signed(self, patterns: Values) -> Values:
        # Shifting an int64 left by 64 gives 0 in numpy, and its patterns are signed already.
        top_bit = (patterns >> self._bits - 1 == 1) * 1
        return patterns - (top_bit << self._bits)
