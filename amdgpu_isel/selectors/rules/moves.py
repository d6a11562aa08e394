"""Copies, phis, constants, and the casts that change no bits."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import G, sized, variables
from amdgpu_isel.match.numbers import signed
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg, register_of
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, PhysReg, phys_reg
from amdgpu_isel.mir.types import s1, s64
from amdgpu_isel.selectors.conditions import bits_of, is_inline
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, value = variables("a value")


@rule([G[op.COPY], G.FREEZE, G.BITCAST, G.PTRTOINT, G.INTTOPTR])
def copy(selector: Selector, _: Instr) -> None:
    selector.become_copy()


def from_boolean_bit(_: Selector, instr: Instr) -> bool:
    source = register_of(instr.uses[0])
    return source is not phys_reg("scc") and not (type(source) is VReg and source.bank == VCC)


@rule([G[op.COPY][VCC](a), G.FREEZE[VCC](a)], when=from_boolean_bit, bonus=1)
def bit_to_lane_mask(selector: Selector, instr: Instr, a: Operand) -> None:
    """Only the lowest bit of a boolean in an ordinary register means anything."""
    dest = selector.constrain(instr.defs[0], selector.classes.boolean)
    known = constant_of(a) if type(a) is VReg else None
    if known is not None:
        selector.emit(selector.for_wave("S_MOV_B"), dest, -1 if known else 0)
    else:
        source_class = a.base_class if type(a) is PhysReg else selector.class_of(register_of(a))
        if source_class is None:
            raise selector.cannot(f"{a} cannot hold a boolean")
        if source_class.bits == 16:
            bit = selector.emit("V_AND_B16_t16_e64", source_class, 1, a).defs[0]
            selector.emit("V_CMP_NE_U16_t16_e64", dest, 0, bit)
        else:
            mask = "S_AND_B32" if source_class.bank == SGPR else "V_AND_B32_e32"
            form, bit = selector.forms[mask], selector.new(source_class)
            selector.unvouched.append(
                selector.insert(form.opcode, [bit], [1, a], form.implicit_dead)
            )
            selector.emit("V_CMP_NE_U32_e64", dest, 0, bit)
    if type(register_of(a)) is VReg:
        selector.constrain(register_of(a))
    instr.erase()


@rule([G[op.COPY][VCC](a), G.FREEZE[VCC](a)], bonus=1)
def copy_lane_mask(selector: Selector, instr: Instr) -> None:
    instr.opcode = op.COPY
    selector.copies.append(instr)
    selector.constrain(instr.defs[0])


@rule(G.PHI)
def phi(selector: Selector, instr: Instr) -> None:
    dest = register_of(instr.defs[0])
    if dest.type is s1:
        raise selector.cannot("a phi of booleans must be lowered to lane masks or widened first")
    selector.constrain(dest)
    for incoming in map(register_of, instr.uses[::2]):
        if incoming.reg_class is None:
            incoming.reg_class = selector.classes.of(incoming)
    instr.opcode = op.PHI


@rule(G.IMPLICIT_DEF)
def implicit_def(selector: Selector, instr: Instr) -> None:
    selector.constrain(instr.defs[0])
    instr.opcode = op.IMPLICIT_DEF


@rule([G.ASSERT_SEXT, G.ASSERT_ZEXT, G.ASSERT_ALIGN, G.CONSTANT_FOLD_BARRIER])
def drop_hint(selector: Selector, instr: Instr) -> None:
    dest, source = instr.defs[0], instr.uses[0]
    if dest.reg_class is not None:
        source.reg_class = dest.reg_class
    # Copies are removed top-down. From here, readers would move up a chain link by link.
    selector.copy(selector.constrain(dest), selector.constrain(source))


bits = bits_of(value)
for constant, wide in ((G.CONSTANT, bits), (G.FCONSTANT, signed(bits, 64))):
    rule(constant[sized(16, 32), SGPR](value), M.S_MOV_B32(bits))
    rule(constant[sized(32), VGPR](value), M.V_MOV_B32_e32(bits))
    rule(constant[sized(16), VGPR](value), M.V_MOV_B32_e32(bits), unless="use-real-true16")
    rule(constant[sized(16), VGPR](value), M.V_MOV_B16_t16_e64(bits))
    rule(constant[s64, SGPR](value), M.S_MOV_B64(wide), requires=is_inline(wide, 64))
    rule(constant[sized(64), SGPR](value), M.S_MOV_B64_IMM_PSEUDO(wide))
    rule(constant[sized(64), VGPR](value), M.V_MOV_B64_PSEUDO(wide))

for wave, move in (("wavefrontsize32", M.S_MOV_B32), ("wavefrontsize64", M.S_MOV_B64)):
    rule(G.CONSTANT[s1, VCC, SGPR](value), move(bits), needs=wave)

rule(G.FRAME_INDEX[SGPR](a), M.S_MOV_B32(a))
rule(G.FRAME_INDEX[VGPR](a), M.V_MOV_B32_e32(a))
rule(G.GLOBAL_VALUE[sized(32), SGPR](a), M.S_MOV_B32(a))
rule(G.GLOBAL_VALUE[sized(32), VGPR](a), M.V_MOV_B32_e32(a))
