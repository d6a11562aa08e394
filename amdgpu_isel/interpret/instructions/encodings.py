"""DPP, CMPX and dual instructions, each by way of the plain instructions that it stands for."""

from __future__ import annotations

from collections.abc import Iterable

from amdgpu_isel.interpret.instructions.lanes import dpp_source
from amdgpu_isel.interpret.instructions.registry import ENCODINGS, Handler, handler_for
from amdgpu_isel.interpret.values import blend
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, Opcode, PhysReg
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.semantics.operands import Uses, named_uses
from amdgpu_isel.targets.instructions import instruction_info


def _execute(wave: Wave, plain: Opcode, defs: Iterable[Operand], uses: Uses) -> None:
    """A mask that the encoding leaves out is VCC, and a modifier is 0."""
    info = instruction_info(plain.name, wave.size, wave.subtarget.aligned_vgprs)
    handler, vcc = handler_for(plain), wave.subtarget.vcc
    assert info and handler
    operands = [uses.get(use.name, vcc if use.reg_class else 0) for use in info.uses]
    handler(wave, Instr(plain, [*defs, vcc][: len(info.defs)], operands))


def _across_lanes(plain: Opcode) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        uses["src0"], is_written = dpp_source(wave, wave.read(uses["src0"]), *instr.uses[-4:])
        kept = uses.get("old", uses.get("src2"))
        old = None if kept is None else wave.read(kept)
        with wave.enabling(wave.exec & is_written):
            _execute(wave, plain, instr.defs, uses)
        if old is not None:
            wave.write(instr.defs[0], blend(is_written, wave.read(register_of(instr.defs[0])), old))

    return execute


def _to_exec(plain: Opcode) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        uses = named_uses(wave.subtarget, instr)
        _execute(wave, long_form, [wave.subtarget.exec], uses)

    long_form = opcode(plain.name.replace("_e32", "_e64"))
    return execute


def _early(wave: Wave, operand: Operand) -> Operand:
    """The value of a VGPR, which the other half may overwrite."""
    register = register_of(operand)
    return wave.read(operand) if type(register) is PhysReg and register.bank == VGPR else operand


def _side_by_side(*halves: Opcode) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        """Both halves read before either writes."""
        uses = named_uses(wave.subtarget, instr)
        values = {name: _early(wave, operand) for name, operand in uses.items()}
        for letter, half, target in zip("XY", halves, instr.defs, strict=True):
            own = {name[:-1]: value for name, value in values.items() if name[-1] == letter}
            _execute(wave, half, [target], {"src2": 0} | own if "bitop3" in own else own)

    return execute


ENCODINGS.update(dpp=_across_lanes, e64_dpp=_across_lanes, nosdst=_to_exec, dual=_side_by_side)
