"""The builder that AMDGPU's custom handlers work with."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.legalize.amdgpu import alignment
from amdgpu_isel.legalize.amdgpu.lds import SharedMemory
from amdgpu_isel.legalize.legalizer import Legalizer
from amdgpu_isel.legalize.query import CannotLegalize
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.registers import SGPR, VCC, reg_class
from amdgpu_isel.mir.types import Type, s1
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.forms import emit_machine
from amdgpu_isel.targets import Subtarget

_HARDWARE_REGISTERS = {"mode": 1, "trapsts": 3, "ib_sts2": 28}


def hardware_field(register: str, offset: int, bits: int) -> int:
    """The operand with which S_GETREG and S_SETREG name some bits of a hardware register."""
    return _HARDWARE_REGISTERS[register] | offset << 6 | bits - 1 << 11


@mypyc_attr(allow_interpreted_subclasses=True)
class AMDGPUBuilder(Legalizer):
    def __init__(
        self, function: Function, rules: RuleSet, subtarget: Subtarget, options: Options
    ) -> None:
        self.tracker = ValueTracker(function, subtarget, optimize=options.optimize)
        super().__init__(function, rules, optimize=options.optimize, values=self.tracker)
        self.subtarget = subtarget
        self.options = options
        self.like_llc = options.like_llc
        self._mode: FloatMode | None = None
        self._shared_memory: SharedMemory | None = None

    @property
    def mode(self) -> FloatMode:
        if self._mode is None:
            self._mode = FloatMode(self.function, self.subtarget)
        return self._mode

    @property
    def shared_memory(self) -> SharedMemory:
        if self._shared_memory is None:
            self._shared_memory = SharedMemory(self.function)
        return self._shared_memory

    def allows_misaligned(self, bits: int, address_space: int, align: int) -> bool:
        return alignment.allows_misaligned(self.subtarget, bits, address_space, align)

    def need(self, what: str, needs: Sequence[str] = (), unless: Sequence[str] = ()) -> None:
        """Refuse the instruction at hand, if the chip's features rule out `what` it asks for."""
        if reason := self.subtarget.unmet(needs, unless):
            raise CannotLegalize(f"{self.subtarget.name} lacks {what}, which {reason}")

    def warn(self, message: str) -> None:
        if self.options.warn:
            self.options.warn(f"in function {self.function.name}: {message}")

    def machine(
        self, name: str, defs: Sequence[Operand], uses: Sequence[Operand], *extra: RegRef
    ) -> Instr:
        return emit_machine(self, self.subtarget, name, defs, uses, *extra)

    def in_class(self, dest: Type | VReg, class_name: str) -> VReg:
        """A new register of that type, or this very register, given a register class."""
        reg = dest if isinstance(dest, VReg) else self.function.new_register(dest)
        reg.reg_class = wanted = reg_class(class_name)
        reg.bank = VCC if reg.type is s1 and wanted.bank == SGPR else wanted.bank
        return reg
