"""Rids selected code of what llc's later passes get wrong. See docs/llvm-faults.md."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from itertools import product
from typing import Final

from amdgpu_isel.analysis.inputs import stated_places
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEAD
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.header import unquote
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import reg_class
from amdgpu_isel.targets.immediates import INLINE_SINGLES

_WORD: Final = 4  # bytes
_ONES: Final = 0xFFFFFFFF
_ORS: Final = frozenset(("V_OR_B32_e64", "V_OR_B32_e32", "S_OR_B32"))
_COPIES: Final = frozenset(
    [
        "COPY",
        "S_MOV_B32",
        "S_MOV_B64",
        "S_MOV_B64_IMM_PSEUDO",
        "V_MOV_B32_e32",
        "V_MOV_B32_e64",
        "V_MOV_B64_e32",
        "V_MOV_B64_e64",
        "V_MOV_B64_PSEUDO",
        "AV_MOV_B32_IMM_PSEUDO",
        "AV_MOV_B64_IMM_PSEUDO",
        "V_ACCVGPR_WRITE_B32_e64",
        "V_ACCVGPR_READ_B32_e64",
        "V_READFIRSTLANE_B32",
    ]
)
# The operations of which llc works out the value, when it knows their sources.
_LOGIC: Final[dict[str, Callable[..., int]]] = {
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "NOT": operator.invert,
    "XNOR": lambda a, b: ~(a ^ b),
    "NAND": lambda a, b: ~(a & b),
    "NOR": lambda a, b: ~(a | b),
    "ANDN2": lambda a, b: a & ~b,
    "ORN2": lambda a, b: a | ~b,
    "LSHL": lambda a, n: a << (n & 31),
    "LSHR": lambda a, n: a >> (n & 31),
    "ASHR": lambda a, n: (a ^ 1 << 31) - (1 << 31) >> (n & 31),
    "LSHLREV": lambda n, a: _LOGIC["LSHL"](a, n),
    "LSHRREV": lambda n, a: _LOGIC["LSHR"](a, n),
    "ASHRREV": lambda n, a: _LOGIC["ASHR"](a, n),
    "LSHL_OR": lambda a, n, b: a << (n & 31) | b,
    "AND_OR": lambda a, mask, b: a & mask | b,
}
_FOLDED: Final = {
    spelling.format(f"{name}_{'I' if name.startswith('ASHR') else 'B'}32"): operation
    for name, operation in _LOGIC.items()
    for spelling in ("S_{}", "V_{}_e32", "V_{}_e64")
}
_HALVES_READ: Final = {
    **{f"S_PACK_{halves}_B32_B16": halves for halves in ("LL", "LH", "HL", "HH")},
    **{f"S_SEXT_I32_I{bits}": "L" for bits in (8, 16)},
}
_SPARE_BITS: Final = {"L": 16, "H": 2}  # in the other half, and clear in every inline single
_DEEPEST, _MOST_VALUES = 100, 8
_USER_SGPRS: Final = (
    *("privateSegmentBuffer", "dispatchPtr", "queuePtr", "kernargSegmentPtr", "dispatchID"),
    *("flatScratchInit", "privateSegmentSize", "LDSKernelId", "implicitBufferPtr"),
)
_SYSTEM_SGPRS: Final = ("workGroupIDX", "workGroupIDY", "workGroupIDZ", "workGroupInfo")

# What a word may turn out to be on some path. None stands for whatever is no constant.
_Values = frozenset[int | None]
_UNKNOWN: Final[_Values] = frozenset([None])


def prepare(function: Function) -> None:
    avoid_or_with_all_ones(function)
    avoid_float_constants_in_halves(function)
    drop_unnamed_lifetimes(function)
    count_sgpr_padding(function)


def avoid_or_with_all_ones(function: Function) -> None:
    """`si-fold-operands` turns `x | -1` into `x`, wherever it comes to see the constant."""
    constants = _Constants()
    for reg in list(function.registers):
        instr = reg.definition
        if instr is not None and instr.opcode.name in _ORS:
            sources = [constants.of(source) for source in instr.uses]
            if any(_ONES in values for values in sources):
                _respell(instr, is_all_ones={_ONES} in sources)


def _respell(instr: Instr, is_all_ones: bool) -> None:
    if instr.opcode.name == "S_OR_B32":
        if is_all_ones and all(ref.flags & DEAD for ref in instr.implicit):
            instr.update(opcode("S_MOV_B32"), uses=[-1], implicit=())
        else:  # llc folds nothing whose SCC may be read
            instr.update(implicit=[RegRef(ref.reg, ref.flags & ~DEAD) for ref in instr.implicit])
    elif is_all_ones:
        instr.update(opcode("V_MOV_B32_e32"), uses=[-1])
    else:
        mask, rest = instr.uses
        if type(mask) is int:  # not every chip takes a literal beside three sources
            moved = instr.parent.function.new_register(reg_class=instr.defs[0].reg_class)
            move = Instr(opcode("V_MOV_B32_e32"), [moved], [mask], implicit=instr.implicit)
            mask = instr.parent.insert(move, instr).defs[0]
        instr.update(opcode("V_BFI_B32_e64"), uses=[mask, -1, rest])
    instr.flags = 0


def avoid_float_constants_in_halves(function: Function) -> None:
    """llc encodes a word such as 0x3F800000 as the constant 1.0 even where a half of it is read.
    Some chips then supply the half 1.0. A bit that is set in the other half prevents that."""
    constants = _Constants()
    for reg in list(function.registers):
        instr = reg.definition
        if instr is None or instr.opcode.name not in _HALVES_READ:
            continue
        uses = list(instr.uses)
        for at, half in enumerate(_HALVES_READ[instr.opcode.name]):
            if INLINE_SINGLES.isdisjoint(constants.of(uses[at])):
                continue
            if type(uses[at]) is int:
                uses[at] = _scalar_before(instr, "S_MOV_B32", uses[at])
            uses[at] = _scalar_before(instr, "S_BITSET1_B32", _SPARE_BITS[half], uses[at])
            instr.update(uses=list(uses))


def _scalar_before(user: Instr, name: str, *uses: Operand) -> VReg:
    result: VReg = user.parent.function.new_register(reg_class=reg_class("sreg_32"))
    user.parent.insert(Instr(opcode(name), [result], list(uses)), user)
    return result


class _Constants:
    """The constants that llc may find in a register, as it folds copies and duplicates blocks."""

    def __init__(self) -> None:
        self._known: dict[tuple[VReg, int], _Values] = {}

    def of(self, operand: Operand, offset: int = 0, depth: int = 0) -> _Values:
        """Those in the 32 bits from `offset` on."""
        if type(operand) is int:
            return frozenset([operand >> offset & _ONES])
        if type(operand) is RegRef:
            offset += operand.subreg.offset if operand.subreg else 0
            operand = operand.reg
        if type(operand) is not VReg or operand.definition is None or depth > _DEEPEST:
            return _UNKNOWN
        key = operand, offset
        if key not in self._known:
            self._known[key] = _UNKNOWN  # for the way round a loop
            values = self._of_result(operand.definition, offset, depth + 1)
            self._known[key] = (
                values if len(values) <= _MOST_VALUES else values & {0, _ONES} | {None}
            )
        return self._known[key]

    def _of_result(self, instr: Instr, offset: int, depth: int) -> _Values:
        name, uses = instr.opcode.name, instr.uses
        if name in _COPIES:
            return self.of(uses[0], offset, depth)
        if name == "PHI":
            return frozenset().union(*(self.of(use, offset, depth) for use in uses[::2]))
        if name == "REG_SEQUENCE":
            for source, part in zip(uses[::2], uses[1::2], strict=True):
                if 0 <= offset - part.offset <= part.bits - 32:
                    return self.of(source, offset - part.offset, depth)
        elif name == "INSERT_SUBREG":
            whole, source, part = uses
            if 0 <= offset - part.offset <= part.bits - 32:
                return self.of(source, offset - part.offset, depth)
            if not -32 < offset - part.offset < part.bits:
                return self.of(whole, offset, depth)
        elif name == "V_CNDMASK_B32_e64" and uses[0] == uses[2] == 0:
            same = self.of(uses[1], 0, depth) & self.of(uses[3], 0, depth)
            return same | _UNKNOWN
        elif name in _FOLDED:
            sources = [self.of(use, 0, depth) for use in uses]
            return frozenset(_folded(name, values) for values in product(*sources))
        return _UNKNOWN


def _folded(name: str, sources: tuple[int | None, ...]) -> int | None:
    if None not in sources:
        return _FOLDED[name](*sources) & _ONES
    decisive = {operator.and_: 0, operator.or_: _ONES}.get(_FOLDED[name])
    return decisive if decisive in sources else None


def drop_unnamed_lifetimes(function: Function) -> None:
    """Stack colouring crashes as it merges objects that MIR does not tie to an `alloca`."""
    objects = function.header.entries("stack")
    unnamed = {index for index, each in enumerate(objects) if not unquote(each.get("name", ""))}
    if len(objects) < 2 or not unnamed:
        return
    markers = [
        i for i in function.instructions() if i.opcode in (op.LIFETIME_START, op.LIFETIME_END)
    ]
    if len({marker.uses[0].index for marker in markers}) > 1:
        for marker in markers:
            if marker.uses[0].index in unnamed:
                marker.erase()


def relax_argument_alignment(function: Function) -> None:
    """llc rounds a frame up to the alignment of its caller's objects too, if it reads them."""
    header = function.header
    passed, own = header.entries("fixedStack"), header.entries("stack")
    strictest = [
        max((int(each.get("alignment", "1")) for each in objects), default=1)
        for objects in (passed, own)
    ]
    if header.number("frameInfo.maxAlignment", 1) == strictest[0] > max(strictest[1], _WORD):
        header.set("frameInfo.maxAlignment", max(strictest[1], _WORD))
        relaxed = [min(int(each.get("alignment", "1")), _WORD) for each in passed]
        header.set_entries(
            "fixedStack",
            [each | {"alignment": str(n)} for each, n in zip(passed, relaxed, strict=True)],
        )


def count_sgpr_padding(function: Function) -> None:
    """The padding lies between the last user SGPR and the first that the hardware fills.

    Of all that MIR can say, only the preloaded arguments add a free number to llc's count. The
    chips that need padding cannot preload, so nothing else comes of calling it that.
    """
    if not function.ir.is_kernel:
        return
    places = stated_places(function)

    def numbers(names: tuple[str, ...]) -> list[int]:
        registers = " ".join(places[name].register for name in names if name in places)
        return [int(number) for number in re.findall(r"sgpr(\d+)", registers)]

    if "firstKernArgPreloadReg" in places:
        return
    used = len(numbers(_USER_SGPRS))
    system = numbers(_SYSTEM_SGPRS) or numbers(("privateSegmentWaveByteOffset",))
    if (padding := min(system, default=0) - used) > 0:
        function.header.set("machineFunctionInfo.numKernargPreloadSGPRs", padding)
        first = "machineFunctionInfo.argumentInfo.firstKernArgPreloadReg.reg"
        function.header.set(first, f"$sgpr{used}")
