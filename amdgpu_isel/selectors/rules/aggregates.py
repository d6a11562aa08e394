"""Joining and splitting values: register sequences and subregister copies."""

from __future__ import annotations

from amdgpu_isel.match import G, TypeSet, variables
from amdgpu_isel.mir.generic import INSERT_SUBREG, REG_SEQUENCE
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import SGPR, subreg_at
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

whole, part, offset = variables("whole part offset")

wide_elements = TypeSet("a vector of 32-bit or wider elements", lambda ty: ty.element.bits >= 32)


def parts_fill_registers(_: Selector, instr: Instr) -> bool:
    return bool(instr.uses[0].type.bits % 32 == 0)


@rule([G.MERGE_VALUES, G.CONCAT_VECTORS, G.BUILD_VECTOR[wide_elements]], when=parts_fill_registers)
def register_sequence(selector: Selector, instr: Instr) -> None:
    dest, bits = instr.defs[0], instr.uses[0].type.bits
    selector.constrain(dest, selector.bank_class(dest))
    uses: list[Operand] = []
    for position, source in enumerate(instr.uses):
        uses += selector.constrain(source), selector.subregister(position * bits, bits)
    instr.opcode, instr.uses, instr.flags = REG_SEQUENCE, uses, 0


def _is_subregister(selector: Selector, whole: VReg, offset: int, bits: int) -> bool:
    """SGPR tuples are aligned, so not every run of dwords in one is a tuple itself."""
    index = subreg_at(offset, bits)
    return index is not None and selector.class_of(whole).with_subreg(index) is not None


def parts_are_subregisters(selector: Selector, instr: Instr, whole: VReg) -> bool:
    """Of the halves of SGPRs, only the very first can stand for its register."""
    bits = instr.defs[0].type.bits
    if bits % 32 and whole.bank == SGPR:
        return whole.type.bits == 32 and bits == 16
    offsets = range(0, whole.type.bits, bits)
    return bits == 32 or all(_is_subregister(selector, whole, start, bits) for start in offsets)


@rule(G.UNMERGE_VALUES(whole), when=parts_are_subregisters)
def subregister_copies(selector: Selector, instr: Instr, whole: VReg) -> None:
    """The results may be in both banks: SGPRs and VGPRs have the same subregister indices."""
    bits = instr.defs[0].type.bits
    selector.constrain(whole, selector.bank_class(whole))
    for position, dest in enumerate(instr.defs):
        index = selector.subregister(position * bits, bits)
        selector.copy(selector.constrain(dest), selector.part(whole, index))


def takes_whole_registers(selector: Selector, instr: Instr, whole: VReg, offset: int) -> bool:
    held = selector.class_of(instr.defs[0]).bits
    return held >= 32 and _is_subregister(selector, whole, offset, held)


@rule(G.EXTRACT(whole, offset), when=takes_whole_registers)
def extract(selector: Selector, instr: Instr, whole: VReg, offset: int) -> None:
    dest = selector.constrain(instr.defs[0])
    index = selector.subregister(offset, selector.class_of(dest).bits)
    selector.copy(dest, selector.part(whole, index))


def sets_whole_registers(
    selector: Selector, _: Instr, whole: VReg, part: VReg, offset: int
) -> bool:
    return part.type.bits % 32 == 0 and _is_subregister(selector, whole, offset, part.type.bits)


@rule(G.INSERT(whole, part, offset), when=sets_whole_registers)
def insert(selector: Selector, instr: Instr, whole: VReg, part: VReg, offset: int) -> None:
    index = selector.subregister(offset, part.type.bits)
    selector.part(whole, index)
    dest = selector.constrain(instr.defs[0])
    selector.insert(INSERT_SUBREG, [dest], [whole, selector.constrain(part), index])
