"""Words for terms, and extractors, that several families of rules share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from amdgpu_isel.analysis.floats import is_canonicalized
from amdgpu_isel.analysis.values import constant_of, direct_constant
from amdgpu_isel.match import extractor, variables
from amdgpu_isel.match.facts import Value, has, register_in
from amdgpu_isel.match.patterns import Pattern, Source
from amdgpu_isel.match.terms import Basis, Term, abbreviation, choose, quantity, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, Operand, VReg
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.regbank.forms import vop3_name
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets.instructions import instruction_info

# Opcodes that depend on the match.


@quantity(Basis.ARITHMETIC)
def spell(*parts: str | int | None) -> str | None:
    """Its parts in a row. Nothing, if one of them is missing."""
    return None if None in parts else "".join(map(str, parts))


@quantity(Basis.STATIC)
def entry(_: Selector, table: Mapping[Any, Any], key: object) -> Any:
    """A part of an opcode, from a table whose keys are static. It may be missing."""
    return table.get(key)


@abbreviation
def only_if(test: Term, part: Term) -> Term:
    """A part that an opcode may go without."""
    return choose(test, part, "")


@quantity(Basis.STATIC)
def in_vop3(selector: Selector, stem: str | None) -> str | None:
    return stem and vop3_name(stem, selector.subtarget)


@question(Basis.STATIC)
def has_instruction(selector: Selector, opcode: str | None) -> bool:
    return opcode is not None and selector.subtarget.has_instruction(opcode)


@question(Basis.STATIC)
def has_operand_sizes(selector: Selector, opcode: str | None, *values: Value) -> bool:
    """Whether a result and the first sources are as large as the instruction's registers."""
    info = instruction_info(opcode, selector.wave_size, False) if opcode else None
    if info is None:
        return False
    wanted = [operand.reg_class.bits for operand in (*info.defs, *info.uses) if operand.reg_class]
    sizes = [register_in(value).type.bits for value in values]
    return sizes == wanted[: len(sizes)]


@abbreviation
def wave_size() -> Term:
    return choose(has("wavefrontsize32"), 32, 64)


# Operands.


@question(Basis.STATIC)
def is_read(_: Selector, value: Value) -> bool:
    """A result that is not read need not be written."""
    return bool(register_in(value).users)


@quantity(Basis.STATIC)
def bits_of(_: Selector, constant: Operand) -> int:
    """The operand of a G_CONSTANT as a signed number, or that of a G_FCONSTANT as its bits."""
    bits: int = constant.pattern if isinstance(constant, FloatConst) else constant.value
    return bits


@question(Basis.STATIC)
def is_inline(selector: Selector, number: int, bits: int) -> bool:
    """Whether an operand of that width takes it without a literal."""
    return selector.answers.is_inline(number, bits)


@question(Basis.ANALYSIS)
def is_canonical(selector: Selector, value: Value) -> bool:
    """Whether float arithmetic would neither quiet nor flush it."""
    return is_canonicalized(register_in(value), selector.mode, selector.subtarget)


def is_made_under_exec(mask: VReg, block: Block, depth: int = 6) -> bool:
    """Whether compares in this block have cleared the bits of the lanes that are inactive here."""
    instr = mask.definition
    if instr is None or instr.block is not block or not depth:
        return False
    if instr.opcode in (op.G_AND, op.G_OR, op.G_XOR):
        sources = (is_made_under_exec(source, block, depth - 1) for source in instr.uses)
        return any(sources) if instr.opcode is op.G_AND else all(sources)
    if instr.opcode is op.COPY:  # a uniform boolean becomes a mask through a compare
        copied = instr.uses[0]
        return type(copied) is VReg and copied.bank == SGPR and constant_of(copied) is None
    return instr.opcode in (op.G_ICMP, op.G_FCMP, op.G_AMDGPU_COPY_VCC_SCC)


@question(Basis.ANALYSIS)
def is_clear_outside_exec(_: Selector, mask: Value, reader: Instr) -> bool:
    return is_made_under_exec(register_in(mask), reader.parent)


def _scalars(sources: tuple[Operand, ...]) -> list[VReg]:
    return [reg for reg in map(register_in, sources) if type(reg) is VReg and reg.bank == SGPR]


@question(Basis.STATIC)
def bus_can_carry(selector: Selector, *sources: Operand) -> bool:
    """Whether one VALU instruction may read all of these."""
    return len(_scalars(sources)) <= selector.subtarget.constant_bus_limit


@question(Basis.STATIC)
def bus_can_share(selector: Selector, *sources: Operand) -> bool:
    """Like `bus_can_carry`, but a register that is given twice counts once."""
    return len(set(_scalars(sources))) <= selector.subtarget.constant_bus_limit


fits_constant_bus = bus_can_carry(*variables("a b c"))


def _under_needless_mask(selector: Selector, amount: VReg, bits: int) -> VReg | None:
    """What an AND masks, if the AND keeps all the bits that a shift of that width reads."""
    instr = amount.definition
    if instr is None or instr.opcode is not op.G_AND:
        return None
    source: VReg = instr.uses[0]
    mask = (constant_of if selector.options.beyond_llc else direct_constant)(instr.uses[1])
    if mask is None:
        return None
    cleared = (bits - 1) & ~mask
    return source if not cleared or selector.values.masked_is_zero(source, cleared) else None


def shift_amount(bits: int) -> Callable[[Source], Pattern]:
    @extractor()
    def unmasked(selector: Selector, amount: VReg) -> VReg:
        """Any shift amount, less a needless mask."""
        return _under_needless_mask(selector, amount, bits) or amount

    return unmasked


@extractor(size=7)
def masked_amount(selector: Selector, amount: VReg) -> VReg | None:
    """A 32-bit shift's amount that has a needless mask, which makes for a larger pattern."""
    return _under_needless_mask(selector, amount, 32)
