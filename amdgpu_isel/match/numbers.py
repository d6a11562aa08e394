"""Words for terms that compute with numbers."""

from __future__ import annotations

from amdgpu_isel.match.terms import Basis, Term, abbreviation, choose, quantity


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
