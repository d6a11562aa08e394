"""Shifts and masks that extract a field of bits, and conversions of single bytes."""

from __future__ import annotations

from itertools import permutations

from amdgpu_isel.combine.plans import after, resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import amount, j, k, x
from amdgpu_isel.match import G, one_use, root
from amdgpu_isel.match.facts import fits, flags_of, type_of, width
from amdgpu_isel.match.numbers import bit_length, is_low_mask, within
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Term
from amdgpu_isel.mir.opcode import OPCODES
from amdgpu_isel.mir.types import s16, s32, s64

rules = Combines()
combine = rules.combine


def field(name: str, pattern: Op, extract: Op, start: Term, bits: Term, requires: Term) -> None:
    count = G.CONSTANT[s32](bits)
    extracted = extract(x, G.CONSTANT[s32](start), count)
    combine(
        pattern,
        extracted if name == "signed_field" else after(count, extracted),
        requires=type_of(x).among(s32, s64) & requires & (bits < width(x)),
        name=name,
    )


for shift in (G.ASHR, G.LSHR):
    field(
        "signed_field",
        G.SEXT_INREG(one_use(shift(x, amount(j))), k),
        G.SBFX,
        j,
        k,
        j + k <= width(x),
    )

field(
    "masked_field",
    G.AND(one_use(G.LSHR(x, amount(j))), amount(k)),
    G.UBFX,
    j,
    bit_length(k),
    is_low_mask(k) & (j + bit_length(k) <= width(x)),
)

for shift, extract in ((G.ASHR, G.SBFX), (G.LSHR, G.UBFX)):
    field(
        "field_between_shifts",
        shift(one_use(G.SHL(x, amount(j))), amount(k)),
        extract,
        k - j,
        width(x) - k,
        within(k, j, width(x) - 1),
    )

for shift, most in ((G.ASHR, width(x) - 1), (G.LSHR, width(x))):
    field(
        "shifted_field",
        shift(one_use(G.AND(x, amount(j))), amount(k)),
        G.UBFX,
        k,
        bit_length(j >> k),
        is_low_mask(j >> k) & (bit_length(j) <= most),
    )

_BYTE_TO_FLOAT = [G[OPCODES[f"G_AMDGPU_CVT_F32_UBYTE{byte}"]][s32] for byte in range(4)]
_WORD = resize(G.ANYEXT[s32], x)
_LOW_BYTE = _BYTE_TO_FLOAT[0](_WORD, flags=flags_of(root))

for convert, narrowest in ((G.UITOFP, 8), (G.SITOFP, 9)):
    for ty, converted in ((s32, _LOW_BYTE), (s16, G.FPTRUNC(_LOW_BYTE, flags=flags_of(root)))):
        combine(
            convert[ty](x),
            converted,
            requires=(width(x) >= narrowest) & fits(x, 8),
            stages=Stage.AFTER_LEGALIZER,
            name="byte_to_float",
        )

# A byte is converted where it lies, without shifting it.
for byte, origin in permutations(range(4), 2):
    shifted = (G.LSHR if origin > byte else G.SHL)(x, 8 * abs(origin - byte))
    if origin:
        combine(
            [_BYTE_TO_FLOAT[byte](word) for word in (shifted, G.ZEXT(shifted))],
            _BYTE_TO_FLOAT[origin](_WORD, flags=flags_of(root)),
            requires=width(x) >= 8 * max(byte, origin) + 8,
            stages=Stage.AFTER_LEGALIZER,
            name="shifted_byte_to_float",
        )
