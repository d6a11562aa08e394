"""Operations on values whose range is known: they need fewer bits, or have a plain answer."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import nth, resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    LOGIC,
    SCALAR,
    a,
    amount,
    k,
    predicate,
    some_users,
    x,
    y,
    z,
)
from amdgpu_isel.combine.words import stands_in
from amdgpu_isel.match import G, amdgcn, const, named, one_use, root, sized
from amdgpu_isel.match.facts import (
    element_count,
    fits,
    fits_signed,
    flags_of,
    has,
    is_clear,
    is_constant,
    same_type,
    signed_max,
    signed_min,
    unsigned_max,
    unsigned_min,
    width,
    with_width,
)
from amdgpu_isel.match.numbers import is_power_of_two, least, log2, ones, signed, unsigned, within
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.generic import G_SELECT
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.operands import int_predicate
from amdgpu_isel.mir.types import s16, s32, s64

rules = Combines()
combine = rules.combine

_X, _Y = G.TRUNC[s32](x), G.TRUNC[s32](y)
_ARE_WORDS, _ARE_SIGNED_WORDS = fits(y, 32) & fits(x, 32), fits_signed(y, 32) & fits_signed(x, 32)
_EARLY = Stage.BEFORE_LEGALIZER  # which splits these into words itself

combine(
    [G.TRUNC(made) for made in (*(extend(x) for extend in EXTENSIONS), G.MERGE_VALUES(x, y))],
    x,
    requires=stands_in(x, root),
    stages=Stage.ALWAYS,
    name="low_part",
)

for smaller, larger, lowest, highest in (
    (G.UMIN, G.UMAX, unsigned_min, unsigned_max),
    (G.SMIN, G.SMAX, signed_min, signed_max),
):
    bound = named(y, const(k))
    for low, high in ((x, y), (y, x)):
        is_ordered = highest(low) <= lowest(high)
        combine(smaller(x, bound), low, requires=is_ordered, name="known_extreme")
        combine(larger(x, bound), high, requires=is_ordered, name="known_extreme")

# 64-bit arithmetic that fits in 32. A constant term is left for an address to take.
for pattern, in_words, stays_a_word, pays in (
    (
        G.ADD,
        G.ADD(_X, _Y, flags=NUW),
        unsigned_max(x) + unsigned_max(y) >> 32 == 0,
        ~is_constant(y),
    ),
    (G.MUL, G.MUL(_X, _Y, flags=NUW), unsigned_max(x) * unsigned_max(y) >> 32 == 0, ()),
    (G.UMIN, G.UMIN(_X, _Y), _ARE_WORDS, ()),
    (G.UMAX, G.UMAX(_X, _Y), _ARE_WORDS, ()),
):
    combine(
        pattern[s64](x, y),
        G.ZEXT(in_words),
        requires=stays_a_word,
        worth=pays,
        stages=_EARLY,
        name="compute_in_words",
    )
for extreme in (G.SMIN, G.SMAX):
    combine(
        extreme[s64](x, y),
        G.SEXT(extreme(_X, _Y)),
        requires=_ARE_SIGNED_WORDS,
        stages=_EARLY,
        name="compute_in_words",
    )
combine(
    G.ABS[s64](x),
    G.ZEXT(G.ABS(_X)),
    requires=fits_signed(x, 32),
    stages=_EARLY,
    name="compute_in_words",
)
for shift, extend, is_word in ((G.LSHR, G.ZEXT, fits), (G.ASHR, G.SEXT, fits_signed)):
    combine(
        shift[s64](x, y),
        extend(shift(_X, resize(G.ZEXT[s32], y))),
        requires=(unsigned_max(y) < 32) & is_word(x, 32),
        name="compute_in_words",
    )

_UNSIGNED_TESTS = [int_predicate(name) for name in ("eq", "ne", "ult", "ule", "ugt", "uge")]
combine(
    G.ICMP(predicate, x[s64], y),
    G.ICMP(predicate, _X, _Y),
    requires=predicate.among(*_UNSIGNED_TESTS) & _ARE_WORDS | _ARE_SIGNED_WORDS,
    name="compare_words",
)
for tests, low_word in ((("lt", "ge"), 0), (("le", "gt"), ones(32))):
    orders = [int_predicate(sign + test) for sign in "su" for test in tests]
    combine(
        G.ICMP(predicate, x[s64], const(k)),
        G.ICMP(predicate, nth(1, G.UNMERGE_VALUES[s32](x)), k >> 32),
        requires=predicate.among(*orders) & (unsigned(k, 32) == low_word),
        stages=Stage.AFTER_LEGALIZER,
        name="compare_words",
    )

for convert, is_short in ((G.UITOFP, fits), (G.SITOFP, fits_signed)):
    combine(
        convert(x),
        convert(G.TRUNC[with_width(x, 32)](x)),
        requires=(width(x) > 32) & is_short(x, 32),
        stages=_EARLY,
        name="convert_fewer_bits",
    )
    combine(
        convert[s16](x[s32]),
        convert(G.TRUNC[s16](x)),
        requires=is_short(x, 16),
        needs="16-bit-insts",
        stages=Stage.AFTER_LEGALIZER,
        bonus=1,
        name="convert_fewer_bits",
    )


@question(Basis.HEURISTIC)
def is_selected(_: Combiner, instr: Instr) -> bool:
    """The select may yet make it a saturating conversion."""
    return any(user.opcode is G_SELECT for user in some_users(instr.defs[0]))


for convert in (G.FPTOSI, G.FPTOUI):
    combine(
        convert(x),
        G.TRUNC(convert[with_width(x, 16)](x)),
        worth=(width(x) == 16) & (width(root) > 1) & ~is_selected(root),
        requires=width(root) < 16,
        needs="16-bit-insts",
        stages=_EARLY,
        bonus=-1,
        name="convert_fewer_bits",
    )

# A word holds the exact sum of two shorter numbers, which is then held within their range.
_WIDE = with_width(x, 32)
_MOST, _MOST_SIGNED = ones(width(x)), ones(width(x) - 1)
for exact, unsigned_sum, signed_sum in (
    (G.ADD, G.UADDSAT, G.SADDSAT),
    (G.SUB, G.USUBSAT, G.SSUBSAT),
):
    plain, with_signs = (exact(extend[_WIDE](x), extend[_WIDE](y)) for extend in (G.ZEXT, G.SEXT))
    for saturating, bounded, is_native in (
        (
            unsigned_sum,
            G.UMIN(plain, _MOST) if exact is G.ADD else G.SMAX(plain, 0),
            "int-clamp-insts",
        ),
        (signed_sum, G.SMIN(G.SMAX(with_signs, ~_MOST_SIGNED), _MOST_SIGNED), "vop3p"),
    ):
        combine(
            saturating(x, y),
            G.TRUNC(bounded),
            requires=width(x) < 31,
            worth=~has(is_native) | (width(x) < (0 if saturating is G.USUBSAT else 16)),
            stages=_EARLY,
            name="saturate_in_a_word",
        )

# llc's IR passes make 24-bit multiplies of products that are less than that.
_SHORT_PRODUCT = amdgcn("mul.u24")
combine(
    _SHORT_PRODUCT(x, amount(k)),
    G.SHL(resize(G.ZEXT, G.AND(x, ones(24))), G.CONSTANT[s32](log2(k))),
    requires=is_power_of_two(k) & (k >> 24 == 0) & (width(root) >= 32),
    stages=_EARLY,
    name="short_product",
)
combine(
    _SHORT_PRODUCT[s64](x, y),
    G.ZEXT(_SHORT_PRODUCT[s32](x, y)),
    requires=least(unsigned_max(x), ones(24)) * least(unsigned_max(y), ones(24)) >> 32 == 0,
    stages=_EARLY,
    name="short_product",
)
for name, multiply_add, is_short in (
    ("mul.u24", G.AMDGPU_MAD_U64_U32, fits),
    ("mul.i24", G.AMDGPU_MAD_I64_I32, fits_signed),
):
    combine(
        G.PTR_ADD[sized(64)](a, one_use(amdgcn(name)[s64](x, y))),
        G.PTR_ADD(a, multiply_add[s64](x, y, G.CONSTANT[s64](0)), flags=flags_of(root)),
        requires=is_short(x, 24) & is_short(y, 24),
        needs="mad-u64-u32",
        stages=_EARLY,
        name="short_product",
    )

combine(
    G.SEXT[s64](x[s32]),
    G.ZEXT(x),
    requires=is_clear(x, 1 << 31),
    stages=Stage.AFTER_LEGALIZER,
    name="never_negative",
)

# No instruction holds such a constant, and often one half of it leaves nothing to do.
_HALVES = G.UNMERGE_VALUES[s32](x)
for logic in LOGIC:
    combine(
        logic[s64](x, const(k)),
        G.MERGE_VALUES(logic(nth(0, _HALVES), signed(k, 32)), logic(nth(1, _HALVES), k >> 32)),
        worth=~within(k, -1 << 31, ones(31)) | (k > 0)
        if logic is G.AND
        else ~within(k, -1 << 31, ones(31)),
        stages=Stage.AFTER_LEGALIZER,
        bonus=-1,
        name="logic_by_halves",
    )

combine(
    G.USUBSAT(x, y),
    G.TRUNC(G.USUBSAT(G.ZEXT[_WIDE](x), G.ZEXT[_WIDE](y))),
    requires=width(x) < 16,
    needs="int-clamp-insts",
    stages=_EARLY,
    name="saturate_in_a_word",
)

# With its low source at the top of a word, a short funnel shift is that of two words.
_GAP, _TURN = 32 - width(x), G.ZEXT[_WIDE](G.UREM(z, width(x)))
_SOURCES = G.ANYEXT[_WIDE](x), G.SHL[_WIDE](G.ANYEXT(y), G.CONSTANT[_WIDE](_GAP))
_IS_ODD = ~is_power_of_two(width(x))
for funnel, places, gains in (
    (G.FSHL, _TURN, _IS_ODD),
    (G.FSHR, G.ADD(_TURN, _GAP), _IS_ODD | (element_count(x) == 1) | ~has("vop3p")),
):
    combine(
        funnel(x, y, z),
        G.TRUNC(funnel[_WIDE](*_SOURCES, places)),
        requires=within(width(x), 3, 31) & same_type(x, z),
        worth=gains & ~is_constant(z),
        stages=_EARLY,
        name="funnel_in_words",
    )

# Past 64 bits a compare is a chain of them, but the signs alone tell of an overflow.
_IS_LONG, _PLACES = width(x) > 64, G.CONSTANT[s32]
for test, number in (("slt", 0), ("sge", 0), ("sgt", -1), ("sle", -1)):
    combine(
        G.ICMP(int_predicate(test), x[SCALAR], number),
        G.ICMP(int_predicate(test), G.TRUNC[s32](G.LSHR(x, _PLACES(width(x) - 32))), number),
        requires=_IS_LONG,
        stages=_EARLY,
        name="compare_words",
    )
for checked, saturating, exact in ((G.SADDO, G.SADDSAT, G.ADD), (G.SSUBO, G.SSUBSAT, G.SUB)):
    total = exact(x, y)
    aligned = G.XOR(y, total if exact is G.ADD else x)
    overflows = G.ICMP(int_predicate("slt"), G.AND(G.XOR(x, total), aligned), 0)
    limit = G.XOR(G.ASHR(total, _PLACES(width(x) - 1)), 1 << width(x) - 1)
    for pattern, by_signs in (
        (checked, (total, overflows)),
        (saturating, G.SELECT(overflows, limit, total)),
    ):
        combine(
            pattern[SCALAR](x, y), by_signs, worth=_IS_LONG, stages=_EARLY, name="overflow_by_signs"
        )
