"""Dot products of the packed parts of two registers, added to a third."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, choose, variables
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.selectors.modifiers import NEG, OP_SEL_HI, mods
from amdgpu_isel.selectors.packed_modifiers import packed_dot
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, clamp, a_signed, b_signed = variables("a b c clamp a_signed b_signed")

UNCHANGED = {f"src{index}_modifiers": OP_SEL_HI for index in range(3)}


@abbreviation
def signedness(is_signed: Term) -> Term:
    """The IU instructions read the negation modifier as "these integers are signed"."""
    return choose(is_signed != 0, OP_SEL_HI | NEG, OP_SEL_HI)


for name, instruction in (
    ("fdot2", "V_DOT2_F32_F16"),
    ("fdot2.f32.bf16", "V_DOT2_F32_BF16"),
    ("sdot2", "V_DOT2_I32_I16"),
    ("udot2", "V_DOT2_U32_U16"),
):
    product = amdgcn(name)(packed_dot(a), packed_dot(b), packed_dot(c), clamp)
    rule(product, M[instruction](a, b, c, clamp=clamp))

# Without a clamp there are shorter forms, which add to their result in place.
for name, instruction in (
    ("fdot2", "V_DOT2C_F32_F16"),
    ("fdot2c.f32.bf16", "V_DOT2C_F32_BF16"),
    ("sdot2", "V_DOT2C_I32_I16"),
    ("sdot4", "V_DOT4C_I32_I8"),
    ("sdot8", "V_DOT8C_I32_I4"),
):
    rule(amdgcn(name)(a, b, c, 0), M[f"{instruction}_e32"](a, b, c), bonus=5)

for parts, bits in ((4, 8), (8, 4)):
    signed, unsigned = (amdgcn(f"{sign}dot{parts}")(a, b, c, clamp) for sign in "su")
    stem = f"V_DOT{parts}"
    rule(signed, M[f"{stem}_I32_I{bits}"](a, b, c, clamp=clamp, **UNCHANGED))
    rule(unsigned, M[f"{stem}_U32_U{bits}"](a, b, c, clamp=clamp, **UNCHANGED))
    for pattern, first, second in (
        (signed, signedness(1), signedness(1)),
        (
            amdgcn(f"sudot{parts}")(a_signed, a, b_signed, b, c, clamp),
            signedness(a_signed),
            signedness(b_signed),
        ),
    ):
        signs = UNCHANGED | {"src0_modifiers": first, "src1_modifiers": second}
        rule(pattern, M[f"{stem}_I32_IU{bits}"](a, b, c, clamp=clamp, **signs))

for kind in ("f16", "bf16"):
    product = amdgcn(f"fdot2.{kind}.{kind}")(mods(a), mods(b), mods(c))
    for form, halves in (("t16", "use-real-true16"), ("fake16", "use-fake-true16")):
        instruction = f"V_DOT2_{kind.upper()}_{kind.upper()}_{form}_e64"
        rule(product, M[instruction](a, b, c), needs=halves)

for formats in ("fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8"):
    instruction = f"V_DOT4_F32_{formats.upper().replace('.', '_')}"
    product = amdgcn(f"dot4.f32.{formats}")(a, b, mods(c))
    rule(product, M[instruction](a, b, c))
