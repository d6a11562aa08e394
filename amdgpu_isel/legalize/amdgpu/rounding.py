"""Reading and setting the rounding mode, by tables that fit in a 64-bit constant.

The hardware has two bits for floats, and two above them for halves and doubles. Where both agree,
a program uses C's numbers for `FLT_ROUNDS`, 0 to 3. The twelve mixed modes are numbered from 8.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import permutations

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder, hardware_field
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.types import s32, s64

_FIELD = hardware_field("mode", 0, 4)
_NEAREST, _UP, _DOWN, _TO_ZERO = range(4)
_STANDARD = [(mode, mode) for mode in (_TO_ZERO, _NEAREST, _UP, _DOWN)]
# The field's values, in the order of the program's numbers. These skip _GAP after the standard.
_SETTINGS = [single | double << 2 for single, double in (*_STANDARD, *permutations(range(4), 2))]
_GAP = 4


def declare(rules: RuleSet) -> None:
    rules.on(op.G_GET_ROUNDING).custom_for([s32], _get)
    rules.on(op.G_SET_ROUNDING).custom_for([s32], _set)


def _look_up(b: AMDGPUBuilder, nibbles: Iterable[int], index: VReg) -> VReg:
    table = b.constant(s64, sum(nibble << 4 * place for place, nibble in enumerate(nibbles)))
    shifted = b.apply(op.G_LSHR, table, b.apply_constant(op.G_SHL, index, 2))
    return b.apply_constant(op.G_AND, b.build(op.G_TRUNC, s32, shifted), 0xF)


def _get(b: AMDGPUBuilder, instr: Instr) -> None:
    setting = b.build(intrinsic("llvm.amdgcn.s.getreg"), s32, _FIELD)
    place = _look_up(b, map(_SETTINGS.index, range(len(_SETTINGS))), setting)
    is_standard = b.icmp("ult", place, b.constant(s32, len(_STANDARD)))
    b.build(op.G_SELECT, instr.defs[0], is_standard, place, b.apply_constant(op.G_ADD, place, _GAP))


def _set(b: AMDGPUBuilder, instr: Instr) -> None:
    (number,) = instr.uses
    # Taking the gap from a standard number wraps, so the minimum leaves that as it is.
    place = b.apply(op.G_UMIN, number, b.apply_constant(op.G_ADD, number, -_GAP))
    write = intrinsic("llvm.amdgcn.s.setreg")
    b.emit(write, (), (_FIELD, _look_up(b, _SETTINGS, place)))
    instr.erase()
