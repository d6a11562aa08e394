"""Finds the accesses that LLVM IR leaves undefined: races between lanes, and strays on the stack.

A compiler takes each lane for a thread. It reorders one lane's accesses without regard to another
lane's, and runs the two sides of a branch in either order.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.memory import APERTURES, Memory
from amdgpu_isel.interpret.program import Program
from amdgpu_isel.interpret.values import Array
from amdgpu_isel.mir import Instr, generic, types
from amdgpu_isel.mir.opcode import READ_MODIFY_WRITE
from amdgpu_isel.semantics.domain import ones

_SEVERAL = 0xFFFF  # in place of a lane's number, which counts from 1
# For each byte: who read and wrote it since which barrier, and the last instruction that did.
_RECORD = np.dtype([("reader", "u2"), ("writer", "u2"), ("phase", "i4"), ("instr", "u2")])
_READ_ONLY = (types.CONSTANT, types.CONSTANT_32BIT)
# A compiler may add up the operands of several lanes first, which rounds differently.
_UNORDERED_ATOMICS = (generic.G_ATOMICRMW_FADD, generic.G_ATOMICRMW_FSUB)
_MOST_ARGUMENT_BYTES = 0x4000


class Hazards:
    def __init__(self, program: Program, memory: Memory, trials: int) -> None:
        assert program.interface
        self._memory = memory
        self._records = np.zeros(0, _RECORD)
        self._phases = np.ones(trials, np.int32)
        self._numbers: dict[Instr, int] = {}
        self._private_arrays = program.interface.variables.private_start
        first = abi.STACK_POINTER if program.function.ir.is_entry else 0
        arguments = first, abi.STACK_POINTER + _MOST_ARGUMENT_BYTES
        extents = np.array([arguments, *program.layout.extents], np.uint64)
        self._starts, self._ends = extents.T
        self._extents = set(map(tuple, extents.tolist()))
        memory.undefined_private = abi.STACK_POINTER + _MOST_ARGUMENT_BYTES

    def add_objects(self, extents: Iterable[tuple[int, int]]) -> None:
        """Those on the stack of a callee."""
        self._extents.update(extents)
        self._starts, self._ends = np.array(sorted(self._extents), np.uint64).T

    def synchronize(self, trials: Array) -> None:
        self._phases += trials[0]

    def strays(self, space: int, address: Array, size: int) -> Array | None:
        """The lanes whose access is outside every object of the stack or of LDS."""
        found = None
        offset = address & ones(32)
        if (is_private := _is_in(types.PRIVATE, space, address)) is not None:
            nearest = np.searchsorted(self._starts, offset, side="right") - 1
            found = is_private & ((nearest < 0) | (offset + size > self._ends[nearest]))
        is_local = None if self._private_arrays is None else _is_in(types.LOCAL, space, address)
        if is_local is not None:
            beyond = is_local & (offset + size > self._private_arrays)
            found = beyond if found is None else found | beyond
        return found

    def races(
        self, instr: Instr, space: int, address: Array, size: int, lanes: Array, *, stores: bool
    ) -> Array | None:
        """Note an access, once it is done. Gives the lanes in which a read and a write race.

        Where only writes race, the byte becomes undefined.
        """
        if space == types.PRIVATE or space in _READ_ONLY or not lanes.any():
            return None
        lane, trial = np.nonzero(lanes)
        rows = (trial % self._memory.waves_in_group * len(lanes) + lane + 1)[:, None]
        places = self._memory.places(space, address, size, lanes)
        if len(self._records) < (needed := len(self._memory.bytes["data"])):
            grown = np.zeros(needed - len(self._records), _RECORD)
            self._records = np.concatenate([self._records, grown])
        records, phase = self._records[places], self._phases[trial, None]
        is_current = records["phase"] == phase
        for role in "reader", "writer":
            records[role] *= is_current
        read, written = ((records[r] != 0) & (records[r] != rows) for r in ("reader", "writer"))
        number = self._numbers.setdefault(instr, len(self._numbers) & 0xFFFF)
        if instr.opcode.traits & READ_MODIFY_WRITE and instr.opcode not in _UNORDERED_ATOMICS:
            is_earlier = records["instr"] != number  # one atomic takes the lanes in their order
        else:
            is_earlier = is_current
        if stores:
            self._memory.make_undefined(places[written & is_earlier])

        role = "writer" if stores else "reader"
        records[role] = np.where(written if stores else read, _SEVERAL, rows)
        records["phase"], records["instr"] = phase, number
        self._records[places] = records
        own = self._records[role]
        own[places[own[places] != records[role]]] = _SEVERAL

        racing = np.zeros(lanes.shape, bool)
        racing[lanes] = ((read if stores else written) & is_earlier).any(axis=1)
        return racing


def _is_in(segment: int, space: int, address: Array) -> Array | None:
    if space == types.FLAT:
        return np.asarray(address >> 32 & 0xFFFF == APERTURES[segment])
    return np.ones((1, 1), bool) if space == segment else None
