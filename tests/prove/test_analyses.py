"""A transfer function is proved on unknown masks, and a wrong one is refuted."""

from amdgpu_isel.analysis import bit_rules, sign_rules
from amdgpu_isel.mir import generic as op
from amdgpu_isel.prove.analyses import prove_transfer


def test_known_bits_of_a_sum(monkeypatch):
    assert prove_transfer("known_bits", op.G_ADD, 30)
    without_carries = lambda query: query.known(0) ^ query.known(1)  # noqa: E731
    monkeypatch.setitem(bit_rules.MORE_KNOWN_BITS, op.G_ADD, without_carries)
    assert prove_transfer("known_bits", op.G_ADD, 30).verdict == "refuted"


def test_sign_bits_of_a_quotient(monkeypatch):
    assert prove_transfer("sign_bits", op.G_SDIV, 30)
    monkeypatch.setitem(sign_rules.SIGN_BITS, op.G_SDIV, lambda query: query.sign_bits(0))
    assert prove_transfer("sign_bits", op.G_SDIV, 30).verdict == "refuted"


def test_a_minimum_is_no_nan():
    assert prove_transfer("never_nan", op.G_FMINNUM_IEEE, 30)


def test_an_asserted_alignment_need_be_no_power_of_two():
    assert prove_transfer("known_bits", op.G_ASSERT_ALIGN, 30)
