"""RDNA's matrix instructions: WMMA, and the sparse SWMMAC.

GFX11 repeats the A and B matrices in each 16 lanes. GFX12 spreads them over the wave, and adds
modifiers that apply to a whole matrix.
"""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, float_constant_of, source_of
from amdgpu_isel.match import amdgcn, choose, root, variables
from amdgpu_isel.match.terms import Term
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.selectors.conditions import has_operand_sizes, spell, wave_size
from amdgpu_isel.selectors.modifiers import ABS, NEG, NEG_HI, OP_SEL, OP_SEL_HI
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.dot_products import UNCHANGED, signedness
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, index = variables("a b c index")
a_signed, b_signed, clamp, high = variables("a_signed b_signed clamp high")

EIGHT_BIT_FLOATS = ("fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8")
_VECTOR_BUILDERS = (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_CONCAT_VECTORS)


def stem_of(name: str) -> str:
    return f"V_{name.upper().replace('.', '_')}"


def _fits(opcode: Term) -> Term:
    return has_operand_sizes(opcode, root, a, b)


# GFX11. A 16-bit result goes in the low or the `high` halves of its VGPRs.

_SIGNS = {"src0_modifiers": signedness(a_signed), "src1_modifiers": signedness(b_signed)}
_IN_HALVES = {"src2_modifiers": OP_SEL_HI | choose(high != 0, OP_SEL, 0)}
integers = a_signed, a, b_signed, b, c

for names, operands, options in (
    ("f32.16x16x16.f16 f32.16x16x16.bf16", (a, b, c), {}),
    ("f16.16x16x16.f16 f16.16x16x16.f16.tied", (a, b, c, high), _IN_HALVES),
    ("bf16.16x16x16.bf16 bf16.16x16x16.bf16.tied", (a, b, c, high), _IN_HALVES),
    ("i32.16x16x16.iu8 i32.16x16x16.iu4", (*integers, clamp), _SIGNS | {"clamp": clamp}),
):
    for name in names.split():
        parts = stem_of(f"wmma.{name}"), "_twoaddr_w", wave_size()
        rule(
            amdgcn(f"wmma.{name}")(*operands),
            M[parts](a, b, c, **(UNCHANGED | options)),
            requires=_fits(spell(*parts)),
            needs="wmma-replicated",
        )

# GFX12. Its modifiers fold from matrices that are put together from any number of registers.


def _integer_options(given: dict[str, Operand]) -> dict[str, Operand]:
    """The operands that only a product of integers has."""
    if "clamp" not in given:
        return {}
    return {
        "src0_modifiers": OP_SEL_HI | NEG * bool(given["a_signed"]),
        "src1_modifiers": OP_SEL_HI | NEG * bool(given["b_signed"]),
        "clamp": given["clamp"],
    }


def _registers_of(matrix: VReg) -> list[VReg]:
    """The 32-bit values that a matrix is put together from, if it is."""
    instr = matrix.definition
    if instr is None or instr.opcode not in _VECTOR_BUILDERS or instr.uses[0].type.bits != 32:
        return []
    return instr.uses


def _all_under(opcode: Opcode, parts: list[VReg]) -> list[VReg]:
    """The operand of each part, if `opcode` makes them all."""
    instrs = [part.definition for part in parts]
    inner = [instr.uses[0] for instr in instrs if instr is not None and instr.opcode is opcode]
    return inner if len(inner) == len(parts) else []


def _gathered(selector: Selector, matrix: VReg, parts: list[VReg]) -> VReg:
    return selector.sequence(selector.new(selector.bank_class(matrix)), parts)


def _factor(selector: Selector, kind: str, matrix: VReg) -> VReg | Modified:
    """A or B. Only a matrix of halves can be negated."""
    if kind == "f16" and (parts := _all_under(op.G_FNEG, _registers_of(matrix))):
        return Modified(_gathered(selector, matrix, parts), OP_SEL_HI | NEG | NEG_HI)
    return Modified(matrix, OP_SEL_HI) if kind in ("f16", "bf16") else matrix


def _accumulator(selector: Selector, result_kind: str, matrix: VReg) -> VReg | Modified:
    if result_kind == "i32":
        return matrix
    parts = _registers_of(matrix) if result_kind != "bf16" else []
    modifiers = 0
    for opcode, modifier in ((op.G_FNEG, NEG), (op.G_FABS, ABS)):
        if inner := _all_under(opcode, parts):
            parts, modifiers = inner, modifiers | modifier
    return Modified(
        _gathered(selector, matrix, parts) if modifiers else matrix, modifiers | OP_SEL_HI
    )


def inline_splat(selector: Selector, matrix: VReg) -> int | None:
    """The inline constant in every element of a matrix."""
    elements = [matrix]
    for _ in ("registers", "halves"):
        instrs = [source_of(element).definition for element in elements]
        if all(instr is not None and instr.opcode in _VECTOR_BUILDERS for instr in instrs):
            elements = [part for instr in instrs if instr for part in instr.uses]
    values = {constant_of(element, floats=True) for element in elements}
    value = values.pop() if len(values) == 1 else None
    if value is None:
        return None
    kind = "float" if float_constant_of(elements[0]) else "int"
    return value if selector.answers.is_inline(value, matrix.type.element.bits, kind) else None


def starts_from_zero(selector: Selector, _: Instr, c: VReg) -> bool:
    """llc fills a whole matrix of VGPRs with the zeros, and keeps it through the loop."""
    return selector.options.beyond_llc and inline_splat(selector, c) == 0


for kind in ("f16", "bf16"):
    name = f"wmma.f32.16x16x16.{kind}"
    rule(
        amdgcn(name)(a, b, c),
        M[stem_of(name), "_threeaddr_w", wave_size()](a, b, 0, **UNCHANGED),
        requires=_fits(spell(stem_of(name), "_twoaddr_w", wave_size())),
        when=starts_from_zero,
        needs="wmma-replicated",
        bonus=1,
    )


def _spread(result_kind: str, depth: int, kind: str, *operands: object) -> None:
    name = f"wmma.{result_kind}.16x16x{depth}.{kind}"
    fits = _fits(spell(stem_of(name), "_w", wave_size(), "_twoaddr"))

    @rule(amdgcn(name)(*operands), requires=fits, needs="wmma-spread")
    def multiply_spread(
        selector: Selector, _: Instr, a: VReg, b: VReg, c: VReg, **given: Operand
    ) -> None:
        stem, options = f"{stem_of(name)}_w{selector.wave_size}", _integer_options(given)
        factors = _factor(selector, kind, a), _factor(selector, kind, b)
        constant = inline_splat(selector, c)
        if constant is None:
            accumulator = _accumulator(selector, result_kind, c)
            selector.replace(f"{stem}_twoaddr", *factors, accumulator, **options)
        else:
            if result_kind != "i32":
                options["src2_modifiers"] = OP_SEL_HI
            selector.replace(f"{stem}_threeaddr", *factors, constant, **options)


def _index_and_key(index: VReg, bits: int) -> tuple[VReg, dict[str, Operand]]:
    """One VGPR holds the sparsity indices of several products, of `bits` each; a key picks one."""
    if bits == 32:
        return index, {}
    shift = source_of(index).definition
    if shift is not None and shift.opcode is op.G_LSHR and shift.uses[0].type.bits == 32:
        amount = constant_of(shift.uses[1])
        if amount is not None and amount in range(0, 32, bits):
            return shift.uses[0], {"index_key": amount // bits}
    return index, {}


def _sparse(result_kind: str, depth: int, kind: str, *operands: object) -> None:
    name = f"swmmac.{result_kind}.16x16x{depth}.{kind}"
    fits = _fits(spell(stem_of(name), "_w", wave_size(), "_twoaddr"))

    @rule(amdgcn(name)(*operands), requires=fits, needs="wmma-spread")
    def multiply_sparse(
        selector: Selector, _: Instr, a: VReg, b: VReg, c: VReg, index: VReg, **given: Operand
    ) -> None:
        factors = _factor(selector, kind, a), _factor(selector, kind, b)
        # The bits that a lane reads: one for each two elements of the 16 rows of a dense A.
        bits = 16 * depth // selector.wave_size
        index, key = _index_and_key(index, max(bits, 16) if kind == "iu4" else bits)
        opcode = f"{stem_of(name)}_w{selector.wave_size}_twoaddr"
        selector.replace(opcode, *factors, c, index, **key, **_integer_options(given))


for kind in ("f16", "bf16", *EIGHT_BIT_FLOATS):
    _spread("f32", 16, kind, a, b, c)
    _sparse("f32", 32, kind, a, b, c, index)
for kind in ("f16", "bf16"):
    _spread(kind, 16, kind, a, b, c, 0)
    _sparse(kind, 32, kind, a, b, c, index)
for depth, kind in ((16, "iu8"), (16, "iu4"), (32, "iu4")):
    _spread("i32", depth, kind, *integers, clamp)
    _sparse("i32", 2 * depth, kind, *integers, index, clamp)
