"""Vector elements at a run-time index, through MOVREL or GPR index mode.

The index is in an SGPR by now: bank assignment has put a loop around a divergent one.
"""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.match import G, sized, variables
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg, implicit_use
from amdgpu_isel.mir.registers import SGPR, VGPR, SubReg, phys_reg, subreg_number
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

vector, element, index = variables("vector element index")

# The vector lengths that have an indexing pseudo, by element size.
_LENGTHS: dict[int, tuple[int, ...]] = {32: (*range(1, 13), 16, 32), 64: (1, 2, 4, 8, 16)}


def _split_index(selector: Selector, vector: VReg, index: VReg) -> tuple[VReg, SubReg]:
    """The register to index with, and the element that it counts from."""
    if selector.instr.defs[0].bank != vector.bank:
        raise selector.cannot("the result must be in the vector's bank")
    selector.bank_class(vector)  # refuses a vector that no register holds
    bits = vector.type.element.bits
    base, offset, _ = base_and_offset(index, selector.values.masked_is_zero)
    selector.constrain(index, "sreg_32")
    if base.type.is_pointer or not 0 <= offset * bits < vector.type.bits:
        base, offset = index, 0
    return base, selector.subregister(offset * bits, bits)


def _set_m0(selector: Selector, index: VReg, element_bits: int) -> None:
    """M0 counts 32-bit registers, which llc forgets for 64-bit elements."""
    if element_bits == 64:
        index = selector.value("S_LSHL_B32", index, 1, dead=True)
    selector.copy(phys_reg("m0"), index)


def _length(vector: VReg) -> int:
    return next(n for n in _LENGTHS[vector.type.element.bits] if n >= vector.type.lanes)


def _pseudo(stem: str, vector: VReg) -> str:
    return f"{stem}_B{vector.type.element.bits}_V{_length(vector)}"


def _pairs(selector: Selector, whole: VReg, count: int) -> list[Operand]:
    return [selector.part(whole, selector.subregister(64 * n, 64)) for n in range(count)]


def _emit(
    selector: Selector, name: str, *uses: Operand, reads: VReg | None = None, to: VReg | None = None
) -> None:
    """The operands keep their banks' classes, which are narrower than the table's."""
    form = selector.forms[name]
    for operand in uses:
        if type(operand) is VReg:
            selector.constrain(operand)
    implicit = (*form.implicit, implicit_use(reads)) if reads else form.implicit
    dest = selector.constrain(to or selector.instr.defs[0])
    selector.unvouched.append(selector.insert(form.opcode, [dest], [*uses], implicit))


@rule(G.EXTRACT_VECTOR_ELT[sized(32, 64), SGPR](vector[SGPR], index[SGPR]))
@rule(G.EXTRACT_VECTOR_ELT[sized(32)](vector[VGPR], index[SGPR]), unless="use-vgpr-index-mode")
def read_relative(selector: Selector, instr: Instr, vector: VReg, index: VReg) -> None:
    base, first = _split_index(selector, vector, index)
    name = f"S_MOVRELS_B{first.bits}" if vector.bank == SGPR else "V_MOVRELS_B32_e32"
    _set_m0(selector, base, first.bits)
    _emit(selector, name, RegRef(selector.constrain(vector), 0, first), reads=vector)


@rule(G.EXTRACT_VECTOR_ELT[sized(32)](vector[VGPR], index[SGPR]), needs="use-vgpr-index-mode")
def read_in_index_mode(selector: Selector, _: Instr, vector: VReg, index: VReg) -> None:
    base, first = _split_index(selector, vector, index)
    _emit(
        selector, _pseudo("V_INDIRECT_REG_READ_GPR_IDX", vector), vector, base, subreg_number(first)
    )


@rule(G.INSERT_VECTOR_ELT[SGPR](vector, element[sized(32, 64)], index[SGPR]))
@rule(
    G.INSERT_VECTOR_ELT[VGPR](vector, element[sized(32)], index[SGPR]), unless="use-vgpr-index-mode"
)
def write_relative(
    selector: Selector, instr: Instr, vector: VReg, element: VReg, index: VReg
) -> None:
    base, first = _split_index(selector, vector, index)
    stem = f"{'S' if vector.bank == SGPR else 'V'}_INDIRECT_REG_WRITE_MOVREL"
    _set_m0(selector, base, first.bits)
    name, count, length = _pseudo(stem, vector), vector.type.lanes, _length(vector)
    if first.bits == 32 or count == length:
        _emit(selector, name, vector, element, subreg_number(first))
        return
    spare = [selector.undefined("sreg_64")] * (length - count)
    padded, written = (selector.new(f"sgpr_{64 * length}") for _ in range(2))
    selector.sequence(padded, _pairs(selector, vector, count) + spare, 64)
    _emit(selector, name, padded, element, subreg_number(first), to=written)
    selector.sequence(selector.constrain(instr.defs[0]), _pairs(selector, written, count), 64)


@rule(
    G.INSERT_VECTOR_ELT[VGPR](vector, element[sized(32)], index[SGPR]), needs="use-vgpr-index-mode"
)
def write_in_index_mode(
    selector: Selector, _: Instr, vector: VReg, element: VReg, index: VReg
) -> None:
    base, first = _split_index(selector, vector, index)
    name = _pseudo("V_INDIRECT_REG_WRITE_GPR_IDX", vector)
    _emit(selector, name, vector, element, base, subreg_number(first))
