"""Instructions that involve other lanes, and so are compared by their operands.

An intrinsic and a machine instruction are one operation if they share their handler.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from amdgpu_isel.interpret.instructions.compared import compared_operands
from amdgpu_isel.interpret.instructions.control import PLAIN_EVENTS
from amdgpu_isel.interpret.instructions.matrices import product_of
from amdgpu_isel.interpret.instructions.registry import handler_for
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.instr import Operand, RegRef, VReg
from amdgpu_isel.mir.opcode import OPCODES, intrinsic
from amdgpu_isel.prove.values import Value
from amdgpu_isel.semantics.operands import ABS, NEG, NEG_HI, OP_SEL, named_uses
from amdgpu_isel.semantics.state import State

_Decoder = Callable[[State[Value], Instr], list[Operand]]


class Operation(NamedTuple):
    """`name` is that of an intrinsic, and `details` are what else must be the same."""

    name: str
    details: tuple[object, ...]
    operands: list[Value]


def _first(count: int) -> _Decoder:
    """An immediate that an intrinsic lacks is 0."""
    return lambda _, instr: [*instr.uses, *[0] * count][:count]


def _addressed(state: State[Value], instr: Instr) -> list[Operand]:
    address, data, offset, *_ = *instr.uses, 0
    return [state.source(address, 32) + offset, data]


def _dpp(_: State[Value], instr: Instr) -> list[Operand]:
    return [instr.uses[0], *instr.uses[-5:]]


def _rows(state: State[Value], instr: Instr) -> list[Operand]:
    if instr.opcode.is_intrinsic:
        *registers, fetches, zero_fill = instr.uses
    else:
        uses = named_uses(state.subtarget, instr)
        registers = [uses[name] for name in ("vdst_in", "src0", "src1", "src2") if name in uses]
        fetches, zero_fill = (uses[f"src{at}_modifiers"] & OP_SEL for at in (0, 1))
    return [*registers, int(bool(fetches)), int(bool(zero_fill))]


def _swap(_: State[Value], instr: Instr) -> list[Operand]:
    return [*instr.uses[:2], *(int(bool(flag)) for flag in instr.uses[2:4])]


_REDUCTIONS = "add sub and or xor min max umin umax fadd fsub fmin fmax"
# What the handler of each intrinsic reads.
_DECODERS: dict[str, _Decoder] = {
    **dict.fromkeys(("readfirstlane", "permlane64", "s.wqm", "s.quadmask"), _first(1)),
    **dict.fromkeys((f"wave.reduce.{name}" for name in _REDUCTIONS.split()), _first(1)),
    **dict.fromkeys(PLAIN_EVENTS, _first(1)),
    **dict.fromkeys(("readlane", "mbcnt.lo", "mbcnt.hi", "ds.swizzle"), _first(2)),
    **dict.fromkeys(("ds.permute", "ds.bpermute", "ds.bpermute.fi.b32"), _addressed),
    "writelane": _first(3),
    **dict.fromkeys(("permlane16", "permlanex16"), _rows),
    **dict.fromkeys(("permlane16.swap", "permlane32.swap"), _swap),
    "update.dpp": _dpp,
    **dict.fromkeys(("s.barrier.signal", "s.barrier.wait"), _first(1)),
    "s.barrier": _first(0),
    "G_FENCE": _first(2),
}


@cache
def _names() -> dict[object, str]:
    opcodes = {name: OPCODES.get(name) or intrinsic(f"llvm.amdgcn.{name}") for name in _DECODERS}
    return {handler_for(opcode): name for name, opcode in opcodes.items()}


def operation_of(state: State[Value], instr: Instr) -> Operation | None:
    handler = handler_for(instr.opcode)
    if handler is not None and (name := _names().get(handler)):
        operands = _DECODERS[name](state, instr)
        is_half = bool(instr.defs) and state.bits(instr.defs[0]) == 16  # and so are its data
        values = [_value(state, each, is_half) for each in operands]
        return Operation(name, (), values)
    if compared := compared_operands(state, instr):
        return Operation(compared[0], (), compared[1])
    return _matrix_product(state, instr)


def _value(state: State[Value], operand: Operand, is_half: bool = False) -> Value:
    is_register = type(operand) in (VReg, RegRef)
    bits = state.bits(operand) if is_register else 32
    return state.source(operand, bits if is_half or bits > 32 else 32)


def _matrix_product(state: State[Value], instr: Instr) -> Operation | None:
    if (found := product_of(state.subtarget, instr)) is None:
        return None
    product, uses = found
    signs = NEG if product.is_integer else NEG | NEG_HI
    settings = [
        *(uses.get(f"src{at}_modifiers", 0) & signs for at in (0, 1)),
        uses.get("src2_modifiers", 0) & (NEG | ABS),
        int(bool(uses.get("high") or uses.get("src2_modifiers", 0) & OP_SEL)),
        int(bool(uses.get("clamp"))),
    ]
    names = ["src0", "src1", "src2", "idx", "index_key", "cbsz", "abid", "blgp"]
    scales = [_value(state, uses[name]) for name in ("scale_src0", "scale_src1") if name in uses]
    if scales and not (instr.opcode.is_intrinsic and all(scale.known == 0 for scale in scales)):
        names += ["scale_src0", "scale_src1", "byte0", "byte1"]
    operands = [*settings, *(uses.get(name, 0) for name in names)]
    return Operation(product.family, (product,), [_value(state, each) for each in operands])
