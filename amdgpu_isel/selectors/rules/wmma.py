"""RDNA's matrix instructions: WMMA, and the sparse SWMMAC.

GFX11 repeats the A and B matrices in each 16 lanes. GFX12 spreads them over the wave, and adds
modifiers that apply to a whole matrix.
"""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, float_constant_of, source_of
from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.selectors.modifiers import ABS, NEG, NEG_HI, OP_SEL, OP_SEL_HI
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.dot_products import UNCHANGED
from amdgpu_isel.selectors.selector import Modified, Selector

rules = SelectionRules()
rule = rules.rule

a, b, c, index = variables("a b c index")
a_signed, b_signed, clamp, high = variables("a_signed b_signed clamp high")

_EIGHT_BIT_FLOATS = ("fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8")
_VECTOR_BUILDERS = (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_CONCAT_VECTORS)


def _stem(instr: Instr) -> str:
    return f"V_{instr.opcode.name.removeprefix('llvm.amdgcn.').upper().replace('.', '_')}"


def _integer_options(given: dict[str, Operand]) -> dict[str, Operand]:
    """The operands that only a product of integers has."""
    if "clamp" not in given:
        return {}
    return {
        "src0_modifiers": OP_SEL_HI | NEG * bool(given["a_signed"]),
        "src1_modifiers": OP_SEL_HI | NEG * bool(given["b_signed"]),
        "clamp": given["clamp"],
    }


def _fits(selector: Selector, name: str, *registers: VReg) -> bool:
    """Whether a result and its first sources have the sizes that the instruction takes."""
    info = selector.forms[name].info
    wanted = [operand.reg_class.bits for operand in (*info.defs, *info.uses) if operand.reg_class]
    return all(reg.type.bits == bits for reg, bits in zip(registers, wanted, strict=False))


def _dense(*names: str) -> list[Op]:
    return [amdgcn(f"wmma.f32.16x16x16.{name}")(a, b, c) for name in names]


def _dense_integers(*names: str) -> list[Op]:
    return [amdgcn(f"wmma.i32.{name}")(a_signed, a, b_signed, b, c, clamp) for name in names]


def _dense_halves(half: Operand, *endings: str) -> list[Op]:
    """Products with a 16-bit result, which `half` places in the low or high halves of VGPRs."""
    return [
        amdgcn(f"wmma.{kind}.16x16x16.{kind}{ending}")(a, b, c, half)
        for kind in ("f16", "bf16")
        for ending in endings
    ]


def repeated_form(selector: Selector, instr: Instr, a: VReg, b: VReg) -> str | None:
    name = f"{_stem(instr)}_twoaddr_w{selector.wave_size}"
    return name if _fits(selector, name, instr.defs[0], a, b) else None


@rule(
    _dense("f16", "bf16")
    + _dense_halves(high, "", ".tied")
    + _dense_integers("16x16x16.iu8", "16x16x16.iu4"),
    needs="wmma-replicated",
    when=repeated_form,
)
def multiply_repeated(
    selector: Selector,
    _: Instr,
    repeated_form: str,
    a: VReg,
    b: VReg,
    c: VReg,
    **given: Operand,
) -> None:
    options: dict[str, Operand] = UNCHANGED | _integer_options(given)
    if given.get("high"):
        options["src2_modifiers"] |= OP_SEL
    selector.replace(repeated_form, a, b, c, **options)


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


def _factor(selector: Selector, instr: Instr, matrix: VReg) -> VReg | Modified:
    """A or B. Only a matrix of halves can be negated."""
    kind = instr.opcode.name.rpartition(".")[2]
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


def _inline_splat(selector: Selector, matrix: VReg) -> int | None:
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


def spread_form(selector: Selector, instr: Instr, a: VReg, b: VReg) -> str | None:
    name = f"{_stem(instr)}_w{selector.wave_size}_twoaddr"
    return name if _fits(selector, name, instr.defs[0], a, b) else None


@rule(
    _dense("f16", "bf16", *_EIGHT_BIT_FLOATS)
    + _dense_halves(0, "")
    + _dense_integers("16x16x16.iu8", "16x16x16.iu4", "16x16x32.iu4"),
    needs="wmma-spread",
    when=spread_form,
)
def multiply_spread(
    selector: Selector,
    instr: Instr,
    spread_form: str,
    a: VReg,
    b: VReg,
    c: VReg,
    **given: Operand,
) -> None:
    factors = _factor(selector, instr, a), _factor(selector, instr, b)
    options = _integer_options(given)
    result_kind = instr.opcode.name.split(".")[3]
    constant = _inline_splat(selector, c)
    if constant is None:
        selector.replace(spread_form, *factors, _accumulator(selector, result_kind, c), **options)
    else:
        if result_kind != "i32":
            options["src2_modifiers"] = OP_SEL_HI
        selector.replace(spread_form.replace("twoaddr", "threeaddr"), *factors, constant, **options)


def _index_and_key(
    selector: Selector, instr: Instr, index: VReg
) -> tuple[VReg, dict[str, Operand]]:
    """One VGPR holds the sparsity indices of several products; a key picks among them."""
    # The bits that a lane reads: one for each two elements of the 16 rows of a dense A.
    depth = 64 if ".16x16x64." in instr.opcode.name else 32
    bits = 16 * depth // selector.wave_size
    if instr.opcode.name.endswith("iu4"):
        bits = max(bits, 16)
    if bits == 32:
        return index, {}
    shift = source_of(index).definition
    if shift is not None and shift.opcode is op.G_LSHR and shift.uses[0].type.bits == 32:
        amount = constant_of(shift.uses[1])
        if amount is not None and amount in range(0, 32, bits):
            return shift.uses[0], {"index_key": amount // bits}
    return index, {}


_SPARSE_FLOATS = (
    *(f"f32.16x16x32.{kind}" for kind in ("f16", "bf16", *_EIGHT_BIT_FLOATS)),
    *("f16.16x16x32.f16", "bf16.16x16x32.bf16"),
)
_SPARSE_INTEGERS = ("i32.16x16x32.iu8", "i32.16x16x32.iu4", "i32.16x16x64.iu4")


@rule(
    [amdgcn(f"swmmac.{name}")(a, b, c, index) for name in _SPARSE_FLOATS]
    + [
        amdgcn(f"swmmac.{name}")(a_signed, a, b_signed, b, c, index, clamp)
        for name in _SPARSE_INTEGERS
    ],
    needs="wmma-spread",
    when=spread_form,
)
def multiply_sparse(
    selector: Selector,
    instr: Instr,
    spread_form: str,
    a: VReg,
    b: VReg,
    c: VReg,
    index: VReg,
    **given: Operand,
) -> None:
    factors = _factor(selector, instr, a), _factor(selector, instr, b)
    index, key = _index_and_key(selector, instr, index)
    options = _integer_options(given)
    selector.replace(spread_form, *factors, c, index, **key, **options)
