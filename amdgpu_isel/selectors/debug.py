"""Keeps a variable visible to the debugger when the register that held it goes away."""

from __future__ import annotations

from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.generic import COPY, DBG_VALUE, G_TRUNC
from amdgpu_isel.mir.instr import Instr, RegRef, VReg
from amdgpu_isel.mir.operands import Symbol

_EXPRESSION = "!DIExpression("


class DebugValues:
    """A function's DBG_VALUEs that name a register directly, and not memory behind it."""

    def __init__(self, function: Function) -> None:
        self._uses = function.debug_uses
        self._by_location = {
            instr.uses[0]: instr
            for instr in function.instructions()
            if instr.opcode is DBG_VALUE
            and len(instr.uses) == 4
            and type(instr.uses[1]) is not int
            and str(instr.uses[3]).startswith(_EXPRESSION)
        }

    def salvage(self, dead: Instr) -> None:
        """Describe the result of a dead copy or truncation in terms of its source."""
        if dead.opcode not in (COPY, G_TRUNC) or type(dead.uses[0]) is RegRef:
            return
        result, source = dead.defs[0], dead.uses[0]
        if dead.opcode is G_TRUNC and not result.type.is_scalar:
            return
        for location in self._uses.pop(result, ()):
            if (instr := self._by_location.get(location)) is None:
                continue
            location.reg = source
            if type(source) is VReg:
                self._uses.setdefault(source, []).append(location)
            if dead.opcode is G_TRUNC:
                instr.uses[3] = _truncating(instr.uses[3], source.type.bits, result.type.bits)


def _truncating(expression: Symbol, *widths: int) -> Symbol:
    """`expression`, applied to a value that is first converted to each of these widths."""
    steps = [f"DW_OP_LLVM_convert, {bits}, DW_ATE_unsigned" for bits in widths]
    given, marker, fragment = expression.text[len(_EXPRESSION) : -1].partition(
        "DW_OP_LLVM_fragment"
    )
    steps.append(given.removesuffix(", "))
    if "DW_OP_stack_value" not in given:
        steps.append("DW_OP_stack_value")
    return Symbol(f"{_EXPRESSION}{', '.join(filter(None, (*steps, marker + fragment)))})")
