"""Debug records: where a debugger finds each variable."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.ir import types as ir_types
from amdgpu_isel.ir.values import Instruction, Number, Value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEBUG
from amdgpu_isel.mir.header import quote
from amdgpu_isel.mir.instr import Operand, RegRef, VReg
from amdgpu_isel.mir.operands import FloatConst, FrameIndex, Symbol, int_const
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.translate.translator import Handler, Translator

_FIELDS = ("debug-info-variable", "debug-info-expression", "debug-info-location")


def stack_object(t: Translator, pointer: Value) -> FrameIndex | None:
    """The one that an `alloca` of a fixed size has become."""
    origin, offset = t.origins.get(pointer, (pointer, 0))
    if offset == 0 and isinstance(origin, Instruction) and origin.opcode == "alloca":
        made = t.values[origin][0].definition if origin in t.values else None
        if made is not None and made.opcode is op.G_FRAME_INDEX:
            slot: FrameIndex = made.uses[0]
            return slot
    return None


def _location(t: Translator, value: Value) -> Operand:
    """It makes no code, so a value that no one register holds by now is described as unknown."""
    if isinstance(value, Number):
        if value.type.kind == ir_types.FLOAT:
            return FloatConst(value.type.text, value.value)
        if value.type.bits > 64:
            return int_const(value.type.bits, value.value)
        return value.value & 1 if value.type.bits == 1 else value.value
    regs = t.values.get(value, ())
    return RegRef(regs[0], DEBUG) if len(regs) == 1 else phys_reg("noreg")


def _variable(t: Translator, record: Instruction) -> Sequence[VReg]:
    value, variable, expression, *_, position = record.operands
    is_in_memory = record.opcode == "#dbg_declare"
    slot = stack_object(t, value) if is_in_memory else None
    if slot is not None and _FIELDS[0] not in t.frame.objects[slot.index]:
        nodes = (quote(node.text) for node in (variable, expression, position))
        t.frame.objects[slot.index].update(zip(_FIELDS, nodes, strict=True))
        return ()
    t.metadata = f"debug-location {position.text}"
    where = _location(t, value), 0 if is_in_memory else phys_reg("noreg")
    t.emit(op.DBG_VALUE, (), (*where, Symbol(variable.text), Symbol(expression.text)))
    return ()


def _label(t: Translator, record: Instruction) -> Sequence[VReg]:
    label, position = record.operands
    t.metadata = f"debug-location {position.text}"
    t.emit(op.DBG_LABEL, (), (Symbol(label.text),))
    return ()


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("#dbg_value", "#dbg_declare", "#dbg_declare_value", "#dbg_assign"), _variable),
    "#dbg_label": _label,
}
