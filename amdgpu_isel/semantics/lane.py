"""One active lane that runs straight-line code, on any domain."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from amdgpu_isel.mir import Function, Instr, VReg
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.domain import Domain, UnsupportedError, V
from amdgpu_isel.semantics.registry import PURE, AnyState
from amdgpu_isel.semantics.state import EXEC_HALVES, State, holds_boolean
from amdgpu_isel.targets import Subtarget


class Lane(State[V]):
    """`write` the inputs, `run` the instructions, and `read` the results.

    The function gives the float mode. `lane_id` is the lane's place in the wave, and may be
    symbolic. The other lanes' bits of EXEC, and of any mask that the lane makes, are undefined.
    """

    def __init__(
        self, domain: Domain[V], function: Function, subtarget: Subtarget, lane_id: V | int = 0
    ) -> None:
        super().__init__(domain, function, subtarget)
        self.lane_id = domain.constant(32, 0).like(lane_id)
        self._has_banks = function.header.flag("regBankSelected")
        self.units = dict.fromkeys(("sgpr_null", "sgpr_null_hi"), domain.constant(32, 0))
        enabled = self.pack(domain.constant(1, 1)).zext(64).split(32)
        self.units.update(zip(EXEC_HALVES, enabled, strict=True))

    def run(self, instructions: Iterable[Instr]) -> None:
        for instr in instructions:
            if (handler := PURE.get(instr.opcode.name)) is None:
                raise UnsupportedError(f"{instr.opcode.name} is not a pure operation of one lane")
            handler(cast(AnyState, self), instr)

    def is_boolean(self, operand: Operand) -> bool:
        register = register_of(operand)
        if type(register) is not VReg:
            return False
        return holds_boolean(register, self.size, has_banks=self._has_banks)

    def is_enabled(self) -> V:
        return self.constant(1, 1)

    def pack(self, condition: V) -> V:
        others = self.undefined(self.size) & ~(self.constant(self.size, 1) << self.lane_id)
        return others | condition.zext(self.size) << self.lane_id

    def unpack(self, mask: V) -> V:
        return (mask.zext(self.size) >> self.lane_id).field(0, 1)

    def read_unit(self, name: str, *, is_scalar: bool) -> V:
        if name not in self.units:
            self.units[name] = self.undefined(32)
        return self.units[name]

    def write_unit(self, name: str, value: V, *, is_scalar: bool) -> None:
        if name in EXEC_HALVES:
            raise UnsupportedError("one lane cannot follow a change of EXEC")
        self.units[name] = value
