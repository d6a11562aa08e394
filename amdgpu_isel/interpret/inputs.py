"""The state that a wave starts in."""

from __future__ import annotations

import re
from copy import copy

import numpy as np

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.constants import constant_data
from amdgpu_isel.interpret.memory import APERTURES, FLAT_SCRATCH_HIGH, Memory
from amdgpu_isel.interpret.values import Array, Value, constant
from amdgpu_isel.mir import Function, PhysReg, types
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.targets import Subtarget

_MOST_USER_SGPRS = 32
_APERTURE_REGISTERS = {"src_shared_base": types.LOCAL, "src_private_base": types.PRIVATE}


class Inputs:
    """Registers and memory for a batch of trials. What is not given is undefined.

    `lane_ids` are the lanes of the wave that are modelled; the others are never active. `active`
    is EXEC at the start, for each of those lanes in each trial.
    """

    is_arbitrary = False  # whether only agreement between two runs matters, and not the values

    def __init__(
        self,
        function: Function,
        subtarget: Subtarget,
        lane_ids: list[int],
        active: Array,
        memory: Memory,
    ) -> None:
        self.lane_ids = np.array(lane_ids, np.uint64)[:, None]
        self.active = active
        self.memory = memory
        self.preloads = abi.preloads(function, subtarget)
        self.implicit_arguments = abi.implicit_arguments(function, subtarget)
        self._function = function
        self._known_bits = abi.cluster_bits(function) if subtarget.has("clusters") else {}
        self._units: dict[str, Value] = {}
        self._given: dict[str, Value] = {}
        memory.constants = constant_data(function.ir_module)
        self._set_up_runtime(function, subtarget)

    def arbitrary(self, label: str, *, varies: bool, salt: Array | None = None) -> Value:
        """A 32-bit input that is the same whenever its label and salt are."""
        return constant(32, 0).undefined_in(np.ones((1, 1), bool))

    def unit(self, name: str, *, varies: bool) -> Value:
        """The first value of one 32-bit register."""
        if name not in self._units:
            value = self.arbitrary(name, varies=varies)
            if known := self._known_bits.get(name):
                value = (value if self.is_arbitrary else constant(32, 0)) & ~known[0] | known[1]
            self._units[name] = value
        return self._units[name]

    def register(self, register: PhysReg) -> Value:
        varies = register.bank != SGPR
        return join([self.unit(name, varies=varies) for name in register.units])

    def set_register(self, register: PhysReg, value: Value) -> None:
        parts = value.zext(32 * len(register.units)).split(32)
        self._units.update(zip(register.units, parts, strict=True))

    def preload(self, name: str, value: Value) -> None:
        """Give a value to an entry of `argumentInfo`, if the function has that entry."""
        self._given[name] = value
        if (place := self.preloads.get(name)) is None:
            return
        is_new = place.register.units[0] not in self._units
        whole = constant(place.register.bits, 0) if is_new else self.register(place.register)
        self.set_register(place.register, whole.with_field(place.offset, value.zext(place.bits)))

    def seated_for(self, function: Function, subtarget: Subtarget) -> Inputs:
        """The same launch, in the registers that another version of the kernel asks for."""
        if function is self._function or not self._function.ir.is_kernel:
            return self
        twin = copy(self)
        twin.preloads = abi.preloads(function, subtarget)
        if twin.preloads == self.preloads:
            return self
        twin._units, twin._given = {}, {}
        twin._set_up_runtime(function, subtarget)
        for name, place in self.preloads.items():
            twin.preload(name, self.register(place.register).field(place.offset, place.bits))
        for name in self._given.keys() - self.preloads.keys():
            twin.preload(name, self._given[name])
        twin.preload_arguments(function)
        return twin

    def preload_arguments(self, function: Function) -> None:
        """Once the kernel's arguments are in place, copy the first of them as the hardware does."""
        first = self.preloads.get("firstKernArgPreloadReg")
        count = function.header.number("machineFunctionInfo.numKernargPreloadSGPRs")
        trials = np.ones((1, self.active.shape[1]), bool)
        if first is None or not re.fullmatch("sgpr[0-9]+", first.register.name):
            return
        for word in range(min(count, _MOST_USER_SGPRS)):
            address = constant(64, abi.SEGMENTS["kernargSegmentPtr"] + 4 * word).data
            number = int(first.register.name.removeprefix("sgpr")) + word
            self._units[f"sgpr{number}"] = self.memory.load(types.GLOBAL, address, 4, trials)

    def place(self, address: int, value: Value) -> None:
        """Put a value in the global memory of every trial."""
        trials = np.ones((1, self.active.shape[1]), bool)
        self.memory.store(types.GLOBAL, constant(64, address).data, value, trials)

    def place_dispatch(self, group_sizes: list[Value], grid_sizes: list[Value]) -> None:
        packet = join([*group_sizes, constant(16, 0), *grid_sizes])
        self.place(abi.SEGMENTS["dispatchPtr"] + abi.DISPATCH_SIZES, packet)

    def _set_up_runtime(self, function: Function, subtarget: Subtarget) -> None:
        for name in "sgpr_null", "sgpr_null_hi":
            self._units[name] = constant(32, 0)
        for name, space in _APERTURE_REGISTERS.items():
            self._units[f"{name}_lo"] = constant(32, 0)
            self._units[f"{name}_hi"] = constant(32, APERTURES[space])
        self._units["src_flat_scratch_base_lo"] = constant(32, 0)
        self._units["src_flat_scratch_base_hi"] = constant(32, FLAT_SCRATCH_HIGH)
        for name, address in abi.SEGMENTS.items():
            self.preload(name, constant(64, address))
        # The stack pointer counts the bytes of the whole wave, unless scratch is flat.
        scale = 1 if subtarget.has("flat-scratch-enabled") else subtarget.wave_size
        pointer = function.header.get("machineFunctionInfo.stackPtrOffsetReg").removeprefix("$")
        for name in "sp_reg", "sgpr32", pointer:
            self._units[name] = constant(32, abi.STACK_POINTER * scale)
        if not subtarget.has("aperture-regs"):
            for base, offsets in (
                (abi.SEGMENTS["queuePtr"], abi.QUEUE_APERTURES),
                (self.implicit_arguments, abi.IMPLICIT_APERTURES),
            ):
                words = [constant(32, APERTURES[space]) for space in offsets]
                self.place(base + min(offsets.values()), join(words))
