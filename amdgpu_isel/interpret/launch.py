"""Runs a function on given registers and numpy buffers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import field, frozen
from attrs.validators import instance_of
from numpy.typing import ArrayLike

from amdgpu_isel.errors import Error
from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.compare import result_registers
from amdgpu_isel.interpret.domain import MarkingDomain
from amdgpu_isel.interpret.errors import ExecutionError
from amdgpu_isel.interpret.executor import Budget, execute
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.memory import APERTURES, LINE, Memory, key_addresses, line_keys
from amdgpu_isel.interpret.program import subtarget_for
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.values import Array, Value, constant, fit
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Function, PhysReg, phys_reg
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.targets import Subtarget

Lanes: TypeAlias = "np.ma.MaskedArray[Any, Any]"

_BUFFER_SPACING = 1 << 36


@frozen
class Buffer:
    """An array in global memory. As a register's value or as an argument, it is its address.

    What the function stores is written back to the array. Buffers around the same array object
    are one buffer; those around views of it are not.
    """

    array: Array = field(eq=id, validator=instance_of(np.ndarray))


def run(
    function: Function,
    subtarget: Subtarget | str,
    *,
    registers: Mapping[str, ArrayLike | Buffer] | None = None,
    arguments: Sequence[np.generic | Buffer] = (),
    symbols: Mapping[str, Buffer] | None = None,
    lanes: int | None = None,
    workgroups: int = 1,
    max_iterations: int = 100_000,
) -> dict[str, Lanes]:
    """Run `workgroups` groups, one after another, each a single wave of `lanes` work-items.

    `registers` maps names such as `vgpr0` or `sgpr4_sgpr5` to a number or to one for each lane;
    floats are taken as bit patterns of their dtype. `arguments` are a kernel's, as numpy scalars
    and buffers. `symbols` gives the contents of global variables.

    Returns the physical registers that the last wave wrote, as bit patterns with one element for
    each lane; undefined ones are masked. Raises ExecutionError for a run that has no meaning, and
    UnsupportedError for an instruction that is not modelled.
    """
    subtarget = subtarget_for(function, subtarget)
    lanes = subtarget.wave_size if lanes is None else lanes
    if not 1 <= lanes <= subtarget.wave_size or workgroups < 1:
        raise Error(f"a run needs at least one work-group, of 1 to {subtarget.wave_size} lanes")
    program = Executable(function, subtarget)
    launch = _Launch(function, subtarget, lanes)
    launch.set_up_grid(workgroups)
    for name, buffer in (symbols or {}).items():  # first, as their addresses are fixed
        launch.map(buffer, abi.symbol_address(name))
    launch.pass_arguments(arguments)
    launch.preload_arguments(function)
    for name, contents in (registers or {}).items():
        launch.pass_register(name, contents)

    for group in range(workgroups):
        if workgroups > 1:
            launch.preload("workGroupIDX", constant(32, group))
        wave = Wave(program, launch, launch.memory, MarkingDomain())
        if not execute(program, wave, Budget(max_iterations)).finished.all():
            why = next(iter(wave.abandoned), f"more than {max_iterations} loop iterations")
            raise ExecutionError(f"{function.name} runs into {why}")
        launch.memory.end_workgroup()
    launch.write_back()
    written = result_registers(function)
    return {register.name: _lanes_of(wave.read(register), lanes) for register in written}


def _lanes_of(value: Value, lanes: int) -> Lanes:
    def column(array: Array) -> Array:
        return np.resize(array[:, 0], lanes)

    data = column(value.data)
    data = data.astype(f"u{value.bits // 8}") if value.bits in (16, 32) else data
    return np.ma.masked_array(
        data, False if value.undefined_lanes is None else column(value.undefined_lanes)
    )


class _Launch(Inputs):
    def __init__(self, function: Function, subtarget: Subtarget, lanes: int) -> None:
        lane_ids = list(range(subtarget.wave_size))
        active = (np.array(lane_ids) < lanes)[:, None]
        super().__init__(function, subtarget, lane_ids, active, Memory(None))
        self._function = function
        self._subtarget = subtarget
        self._lanes = lanes
        self._addresses: dict[Buffer, int] = {}

    def set_up_grid(self, workgroups: int) -> None:
        for name in "workItemIDY", "workItemIDZ", "workGroupIDX", "workGroupIDY", "workGroupIDZ":
            self.preload(name, constant(32, 0))
        self.preload("workItemIDX", Value(32, self.lane_ids))
        sizes = [constant(16, size) for size in (self._lanes, 1, 1)]
        grid = [constant(32, size) for size in (self._lanes * workgroups, 1, 1)]
        self.place_dispatch(sizes, grid)
        counts = [constant(32, count) for count in (workgroups, 1, 1)]
        self.place(self.implicit_arguments, join([*counts, *sizes]).zext(8 * abi.HIDDEN_GRID_BYTES))

    def map(self, buffer: Buffer, address: int | None = None) -> int:
        if buffer not in self._addresses:
            address = address or _BUFFER_SPACING * (len(self._addresses) + 1)
            self._addresses[buffer] = address
            contents = np.frombuffer(buffer.array.tobytes(), np.uint8)
            places = self._places(buffer)
            self.memory.bytes["data"][places] = contents
            self.memory.bytes["undefined"][places] = 0
        elif address:
            raise Error("two symbols cannot share a buffer")
        return self._addresses[buffer]

    def _places(self, buffer: Buffer) -> Array:
        size = buffer.array.nbytes
        rows = self.memory.rows(line_keys(self._addresses[buffer], size))
        return np.ravel(rows[:, None] * LINE + np.arange(LINE))[:size]

    def _value(self, contents: ArrayLike | Buffer, bits: int) -> Value:
        if isinstance(contents, Buffer):
            return constant(bits, self.map(contents))
        if isinstance(contents, int):
            return constant(bits, contents)
        array = np.atleast_1d(contents)
        if array.dtype.kind == "f" and 8 * array.itemsize <= bits:
            array = array.view(f"u{array.itemsize}")
        if array.dtype.kind not in "iubO" or array.shape not in ((1,), (self._lanes,)):
            raise Error(f"expected 1 or {self._lanes} numbers of at most {bits} bits")
        array = array if len(array) == 1 else np.resize(array, len(self.lane_ids))
        return Value(bits, fit(array[:, None], bits))

    def pass_register(self, name: str, contents: ArrayLike | Buffer) -> None:
        try:
            register: PhysReg = phys_reg(name.removeprefix("$"))
        except KeyError:
            raise Error(f"there is no register '{name}'") from None
        value = self._value(contents, register.bits)
        if value.varies and register.bank == SGPR:
            raise Error(f"{register} holds one value for the whole wave")
        self.set_register(register, value)

    def pass_arguments(self, arguments: Sequence[np.generic | Buffer]) -> None:
        if not arguments:
            return
        expected = abi.kernel_arguments(self._function, self._subtarget)
        if len(arguments) != len(expected):
            raise Error(f"{self._function.name} takes {len(expected)} kernel arguments")
        for given, argument in zip(arguments, expected, strict=True):
            is_buffer = isinstance(given, Buffer)
            if (8 if is_buffer else np.asarray(given).nbytes) != argument.size:
                hint = "give a numpy scalar of that size, or for a pointer a Buffer around an array"
                raise Error(f"the argument '{argument.text}' has {argument.size} bytes: {hint}")
            if isinstance(given, Buffer):
                number = self.map(given)
            else:
                number = int.from_bytes(np.asarray(given).tobytes(), "little")
            address = abi.SEGMENTS["kernargSegmentPtr"] + argument.offset
            self.place(address, constant(8 * argument.size, number))

    def write_back(self) -> None:
        memory = self.memory
        places = {buffer: self._places(buffer) for buffer in self._addresses}
        stray = memory.bytes["writer"] != 0
        for at in places.values():
            stray[at] = False
        keys = memory.written_keys()
        lines = stray.reshape(-1, LINE)[memory.rows(keys)].any(axis=1)
        for address in key_addresses(keys[lines]).tolist():
            if address >> 32 not in APERTURES.values():
                raise ExecutionError(f"a store near {address:#x} is outside every buffer")
        for number, (buffer, at) in enumerate(places.items()):
            if (undefined := memory.bytes["undefined"][at]).any():
                index = int(np.flatnonzero(undefined)[0]) // buffer.array.itemsize
                raise ExecutionError(f"element {index} of buffer {number} was made undefined")
        for buffer, at in places.items():
            if memory.bytes["writer"][at].any():
                contents = memory.bytes["data"][at].view(buffer.array.dtype)
                buffer.array[...] = contents.reshape(buffer.array.shape)
