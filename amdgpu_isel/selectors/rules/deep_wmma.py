"""The WMMA and SWMMAC of `wmma-deep`, whose intrinsics name every modifier of the instruction."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, choose, extractor, root, variables
from amdgpu_isel.match.facts import size
from amdgpu_isel.match.terms import Term, Var
from amdgpu_isel.selectors.conditions import entry, has_operand_sizes, spell
from amdgpu_isel.selectors.modifiers import ABS, NEG, NEG_HI, OP_SEL_HI
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.wmma import EIGHT_BIT_FLOATS, inline_splat, stem_of
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, index, a_mod, b_mod, c_mod, clamp = variables("a b c index a_mod b_mod c_mod clamp")

# These have the names of the instructions' operands.
reuse = variables("matrix_a_reuse matrix_b_reuse")
a_format, b_format = variables("matrix_a_fmt matrix_b_fmt")
scales = variables(
    "matrix_a_scale matrix_a_scale_fmt scale_src0 matrix_b_scale matrix_b_scale_fmt scale_src1"
)
_NAMED = {each.name for each in (*reuse, a_format, b_format, *scales, clamp)}

_FORMATS = {512: "_f8", 384: "_f6", 256: "_f4"}  # by the size of a factor

splat = extractor()(inline_splat)


def _options(operands: tuple[Var, ...], negation: int) -> dict[str, Term]:
    """`negation` is what `a_mod` and `b_mod` ask for. On integers, NEG means signed."""
    options: dict[str, Term] = {each.name: each for each in operands if each.name in _NAMED}
    if negation:
        options["src0_modifiers"] = OP_SEL_HI | choose(a_mod != 0, negation, 0)
        options["src1_modifiers"] = OP_SEL_HI | choose(b_mod != 0, negation, 0)
    if any(each is c_mod for each in operands):
        options["src2_modifiers"] = OP_SEL_HI | c_mod & (NEG | ABS)
    return options


def _dense(name: str, *operands: Var, negation: int = 0, formats: Term | str = "") -> None:
    product, options = amdgcn(f"wmma.{name}"), _options(operands, negation)
    tied, untied = (
        spell(stem_of(f"wmma.{name}"), formats, f"_w32_{form}") for form in ("twoaddr", "threeaddr")
    )
    constant = [splat(c) if each is c else each for each in operands]
    for sources, opcode in (constant, untied), (operands, tied):
        fits = has_operand_sizes(opcode, root, a, b)
        rule(product(*sources), M[opcode](a, b, c, **options), requires=fits, name="deep_wmma")


def _sparse(name: str, *operands: Var, negation: int = 0) -> None:
    opcode = f"{stem_of(f'swmmac.{name}')}_w32_twoaddr"
    rule(
        amdgcn(f"swmmac.{name}")(*operands),
        M[opcode](a, b, c, index, **_options(operands, negation)),
        requires=has_operand_sizes(opcode, root, a, b),
    )


factors = a_mod, a, b_mod, b
_dense("f32.16x16x4.f32", *factors, c_mod, c, *reuse, negation=NEG)
for result, kind in (
    ("f32", "f16"),
    ("f32", "bf16"),
    ("f16", "f16"),
    ("bf16", "bf16"),
    ("bf16f32", "bf16"),
):
    _dense(f"{result}.16x16x32.{kind}", *factors, c_mod, c, *reuse, negation=NEG | NEG_HI)
    _sparse(f"{result}.16x16x64.{kind}", *factors, c, index, *reuse, negation=NEG | NEG_HI)

_dense("i32.16x16x64.iu8", *factors, c, *reuse, clamp, negation=NEG)
_sparse("i32.16x16x128.iu8", *factors, c, index, *reuse, clamp, negation=NEG)

for result in ("f32", "f16"):
    for kinds in EIGHT_BIT_FLOATS:
        _dense(f"{result}.16x16x64.{kinds}", a, b, c_mod, c, *reuse)
        _dense(f"{result}.16x16x128.{kinds}", a, b, c_mod, c, *reuse)
        _sparse(f"{result}.16x16x128.{kinds}", a, b, c, index, *reuse)

formats = spell(entry(_FORMATS, size(a)), entry(_FORMATS, size(b)))
for prefix, rest in ("", ()), ("scale.", (*scales, *reuse)), ("scale16.", (*scales, *reuse)):
    mixed = a_format, a, b_format, b, c_mod, c, *rest
    _dense(f"{prefix}f32.16x16x128.f8f6f4", *mixed, formats=formats)
    _dense(f"{prefix}f32.32x16x128.f4", a, b, c_mod, c, *rest)
