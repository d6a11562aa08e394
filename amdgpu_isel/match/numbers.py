"""Words for terms that compute with numbers."""

from __future__ import annotations

from amdgpu_isel.match.terms import Basis, Term, abbreviation, choose, quantity
from amdgpu_isel.mir.operands import FRACTION_BITS, FloatConst


@quantity(Basis.ARITHMETIC)
def bit_length(number: int) -> int:
    """How many bits a number that is not negative needs."""
    return number.bit_length()


@quantity(Basis.ARITHMETIC)
def bit_count(number: int) -> int:
    """How many ones a number that is not negative has."""
    return number.bit_count()


@abbreviation
def ones(count: Term) -> Term:
    return (1 << count) - 1


@abbreviation
def unsigned(number: Term, bits: Term) -> Term:
    """Its low `bits`."""
    return number & ones(bits)


@abbreviation
def signed(number: Term, bits: Term) -> Term:
    """Its low `bits`, read as two's complement."""
    return (unsigned(number, bits) ^ 1 << bits - 1) - (1 << bits - 1)


@abbreviation
def least(first: Term, second: Term) -> Term:
    return choose(first < second, first, second)


@abbreviation
def greatest(first: Term, second: Term) -> Term:
    return choose(first < second, second, first)


@abbreviation
def within(number: Term, lowest: Term, highest: Term) -> Term:
    """Both ends are included."""
    return (lowest <= number) & (number <= highest)


@abbreviation
def is_power_of_two(number: Term) -> Term:
    return (number > 0) & (number & number - 1 == 0)


@abbreviation
def is_low_mask(number: Term) -> Term:
    """Whether it is a run of ones from the lowest bit, such as 0xFF."""
    return is_power_of_two(number + 1) & (number != 0)


@abbreviation
def log2(number: Term) -> Term:
    """Rounded down."""
    return bit_length(number) - 1


@abbreviation
def low_zeros(number: Term) -> Term:
    """The zeros below the lowest one of a number that has one."""
    return log2(number & -number)


# Float constants.


@quantity(Basis.ARITHMETIC)
def bit_pattern(number: FloatConst) -> int:
    return number.pattern


@quantity(Basis.ARITHMETIC)
def fraction_bits(number: FloatConst) -> int:
    return FRACTION_BITS[number.kind]


@quantity(Basis.ARITHMETIC)
def sign_position(number: FloatConst) -> int:
    return number.bits - 1


@abbreviation
def magnitude(number: Term) -> Term:
    """Its bits without the sign."""
    return unsigned(bit_pattern(number), sign_position(number))


@abbreviation
def is_negative(number: Term) -> Term:
    return bit_pattern(number) >> sign_position(number) != 0


@abbreviation
def is_nan(number: Term) -> Term:
    return magnitude(number) > ones(sign_position(number)) & ~ones(fraction_bits(number))


@abbreviation
def is_quiet_nan(number: Term) -> Term:
    return is_nan(number) & (bit_pattern(number) >> fraction_bits(number) - 1 & 1 != 0)


@abbreviation
def rank(number: Term) -> Term:
    """An integer that is ordered as the floats are, NaNs apart. Both zeros have the rank 0."""
    return choose(is_negative(number), -magnitude(number), magnitude(number))


@abbreviation
def exponent(number: Term) -> Term:
    """That of a normal number."""
    bias = ones(sign_position(number) - fraction_bits(number) - 1)
    return (magnitude(number) >> fraction_bits(number)) - bias


@abbreviation
def has_only_an_exponent(number: Term) -> Term:
    """Whether it is a normal power of two, or the negation of one."""
    highest = ones(sign_position(number) - fraction_bits(number)) - 1
    is_normal = within(magnitude(number) >> fraction_bits(number), 1, highest)
    return is_normal & (unsigned(bit_pattern(number), fraction_bits(number)) == 0)
