"""Fetches a kernel's arguments with the fewest loads.

llc's IR passes sink each load to the block that needs it, where a wave then waits for it. One wide
load at the start takes no longer than the first of them.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import product

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.inputs import first_argument_offset
from amdgpu_isel.analysis.values import defined_by
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.types import CONSTANT, p4, s32, scalar
from amdgpu_isel.targets import Subtarget

_SEGMENT = intrinsic("llvm.amdgcn.kernarg.segment.ptr")
_SEGMENT_ALIGNMENT = 16  # so a load may run on to a multiple of this, and stay on its page
_OF_HIDDEN_ARGUMENTS = ("amdgpu-no-implicitarg-ptr", "amdgpu-implicitarg-num-bytes")
_FEWEST_HIDDEN_BYTES = 16
_SIZES = (4, 8, 16, 32, 64)
_MOST_BYTES = 64  # that may take up SGPRs from the start


def merge_argument_loads(function: Function, subtarget: Subtarget) -> None:
    loads = _argument_loads(function) if function.ir.is_kernel else {}
    if len(loads) < 2 or hoisting_obstacle(function, loads):
        return
    sizes = _SIZES + (12,) * subtarget.has("scalar-dwordx3-loads")
    windows = _windows(loads, sizes, _readable_end(function, subtarget, loads))
    if len(windows) >= len(loads):
        return
    entry = function.blocks[0]
    builder = Builder(function).at(entry, next(i for i in entry if i.opcode is not op.COPY))
    segment = builder.build(_SEGMENT, p4)
    words: dict[int, VReg] = {}
    for window in windows:
        start, ty = window.start, s32.with_lanes(len(window) // 4)
        alignment = min(start & -start or 16, _SEGMENT_ALIGNMENT)
        qualifiers = ("dereferenceable", "invariant")
        access = MemOperand(True, False, ty, CONSTANT, alignment, qualifiers, "constant-pool")
        wide = builder.load(ty, builder.offset_pointer(segment, start), access)
        parts = builder.unmerge(s32, wide) if ty.is_vector else [wide]
        words |= zip(window[::4], parts, strict=True)
    for load, span in loads.items():
        _assemble(builder.before(load), load.defs[0], [words[at] for at in span[::4]])
        load.erase()


def hoisting_obstacle(function: Function, loads: dict[Instr, range]) -> str:
    """Why the arguments had better be loaded where they are; empty if they had not."""
    if all(load.block is function.blocks[0] for load in loads):
        return ""
    if len({at for span in loads.values() for at in span}) > _MOST_BYTES:
        return "they would hold too many SGPRs"
    if any(instr.opcode is op.G_SI_CALL for instr in function.instructions()):
        return "they would have to be kept across calls"
    return ""


def _argument_loads(function: Function) -> dict[Instr, range]:
    """The plain loads of whole words from the segment, each with its bytes."""
    loads = {}
    for instr in function.instructions():
        if instr.opcode is op.G_LOAD and instr.uses[0].type is p4 and len(instr.memory) == 1:
            base, start, _ = base_and_offset(instr.uses[0])
            (access,), ty = instr.memory, instr.defs[0].type
            is_plain = access.is_unordered and "dereferenceable" in access.qualifiers
            is_whole = access.bits == ty.bits <= 512 and not ty.bits % 32 and not start % 4
            is_simple = not ty.is_vector or (ty.element.is_scalar and ty.element.bits % 8 == 0)
            has_range = any(entry.startswith("!range") for entry in access.metadata)
            if is_plain and is_whole and is_simple and not has_range and defined_by(_SEGMENT, base):
                loads[instr] = range(start, start + access.size)
    return loads if all(span.start >= 0 for span in loads.values()) else {}


def _readable_end(function: Function, subtarget: Subtarget, loads: dict[Instr, range]) -> int:
    """Hidden arguments follow the kernel's own, unless an attribute says otherwise."""
    end = max(span.stop for span in loads.values())
    if function.ir.attributes.keys().isdisjoint(_OF_HIDDEN_ARGUMENTS):
        explicit = function.header.number("machineFunctionInfo.explicitKernArgSize")
        end = max(end, first_argument_offset(subtarget) + explicit + _FEWEST_HIDDEN_BYTES)
    return end + -end % _SEGMENT_ALIGNMENT


def _windows(loads: dict[Instr, range], sizes: Sequence[int], end: int) -> list[range]:
    """The bytes of the loads that cover every word in the fewest instructions, and then bytes.

    None is more than half unread. A 64-bit value that does not come in an aligned pair of SGPRs
    takes two moves.
    """
    wanted = sorted({at for span in loads.values() for at in span[::4]})
    wide = (span for load, span in loads.items() if load.defs[0].type.element.bits >= 64)
    pairs = {at for span in wide for at in span[::8]}
    # For the words from each on: their cost, and the window that takes the first of them.
    best = {len(wanted): (0, 0, range(0))}
    for first in reversed(range(len(wanted))):
        choices = []
        for start, size in product({wanted[first], max(wanted[first] - 4, 0)}, sizes):
            rest = bisect_left(wanted, start + size, first)
            if start + size <= end and 8 * (rest - first) >= size:
                moves = 2 * sum(at in pairs and (at - start) % 8 > 0 for at in wanted[first:rest])
                moves += 2 * (size % 8 > 0 and start + size - 4 in pairs)
                count, total, _ = best[rest]
                choices.append((count + 1 + moves, total + size, range(start, start + size)))
        best[first] = min(choices, key=lambda choice: (*choice[:2], -choice[2].stop))
    windows, first = [], 0
    while first < len(wanted):
        windows.append(best[first][2])
        first = bisect_left(wanted, windows[-1].stop, first)
    return windows


def _assemble(builder: Builder, dest: VReg, words: list[VReg]) -> None:
    if dest.type.is_vector and dest.type.element is s32:
        builder.merge(dest, words)
    else:
        builder.cast(dest, builder.merge(scalar(32 * len(words)), words) if words[1:] else words[0])
