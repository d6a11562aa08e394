"""Runs a function on given registers and numpy buffers."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from attrs import field, frozen
from attrs.validators import instance_of
from numpy.typing import ArrayLike

from amdgpu_isel.analysis.workgroup import cluster_of, max_workgroup_size
from amdgpu_isel.errors import Error
from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.compare import result_registers
from amdgpu_isel.interpret.domain import MarkingDomain
from amdgpu_isel.interpret.errors import ExecutionError, UnsupportedError
from amdgpu_isel.interpret.executor import Budget, execute
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.memory import APERTURES, LINE, Memory, key_addresses, line_keys
from amdgpu_isel.interpret.program import subtarget_for
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.values import Array, Value, constant, fit
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.interpret.workgroups import form_groups, stated_size, wave_count
from amdgpu_isel.mir import Function, PhysReg, phys_reg
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.targets import Subtarget

Lanes: TypeAlias = "np.ma.MaskedArray[Any, Any]"

_BUFFER_SPACING = 1 << 36


@frozen
class Buffer:
    """An array in global memory. As a register's value or as an argument, it is its address.

    What the function stores is written back to the array. Buffers around the same array object
    are one buffer. Two that overlap in another way may only be read.
    """

    array: Array = field(eq=id, validator=instance_of(np.ndarray))


def run(
    function: Function,
    subtarget: Subtarget | str,
    *,
    registers: Mapping[str, ArrayLike | Buffer] | None = None,
    arguments: Sequence[np.generic | Buffer] = (),
    symbols: Mapping[str, Buffer] | None = None,
    lanes: int | Sequence[int] | None = None,
    workgroups: int | Sequence[int] = 1,
    callees: Iterable[Function] = (),
    max_iterations: int = 100_000,
) -> dict[str, Lanes]:
    """Run `workgroups` groups of `lanes` work-items, one group after another.

    Each is a number, or one for each dimension. By default a kernel gets the size that it requires;
    or the largest that it allows, if it has no way to ask for its size; or else one wave.

    `registers` maps names such as `vgpr0` or `sgpr4_sgpr5` to a number or to one for each lane;
    floats are taken as bit patterns of their dtype. `arguments` are a kernel's, as numpy scalars
    and buffers. `symbols` gives the contents of global variables, and `callees` the functions that
    may be called, such as a whole module.

    Returns the physical registers that the last group wrote, as bit patterns with one element for
    each work-item; undefined ones are masked. Raises ExecutionError for a run that has no meaning,
    and UnsupportedError for an instruction that is not modelled.
    """
    subtarget = subtarget_for(function, subtarget)
    size = _dimensions(_usual_size(function, subtarget) if lanes is None else lanes)
    counts, largest = _dimensions(workgroups), max_workgroup_size(function, subtarget)
    if not function.ir.is_entry:
        largest = subtarget.wave_size
    if math.prod(size) > max(largest, subtarget.wave_size):
        raise Error(f"a work-group of {function.name} has at most {largest} lanes")
    required = tuple(function.ir.metadata_integers("reqd_work_group_size")) or size
    is_part_of_one = math.prod(counts) == 1 and all(map(operator.le, size, required))
    if size != required and not is_part_of_one:
        raise Error(f"{function.name} requires work-groups of {required} lanes, not {size}")
    program = Executable(function, subtarget, callees=list(callees))
    if subtarget.has("clusters") and math.prod(cluster_of(function).sizes or ()) > 1:
        raise UnsupportedError("it needs clusters of several work-groups, which are not launched")
    launch = _Launch(function, subtarget, size, counts)
    for name, buffer in (symbols or {}).items():  # first, as their addresses are fixed
        launch.map(buffer, abi.symbol_address(name))
    launch.pass_arguments(arguments)
    launch.preload_arguments(function)
    for name, contents in (registers or {}).items():
        launch.pass_register(name, contents)

    for group in np.ndindex(*counts[::-1]):
        for axis, number, count in zip("XYZ", group[::-1], counts, strict=True):
            if count > 1:
                launch.preload(f"workGroupID{axis}", constant(32, number))
        wave = Wave(program, launch, launch.memory, MarkingDomain())
        if not execute(program, wave, Budget(max_iterations)).finished.all():
            why = next(iter(wave.abandoned), f"more than {max_iterations} loop iterations")
            raise ExecutionError(f"{function.name} runs into {why}")
        launch.memory.end_workgroup()
    launch.write_back()
    written = result_registers(function)
    return {register.name: _lanes_of(wave.read(register), launch.active) for register in written}


def _dimensions(given: int | Sequence[int]) -> tuple[int, ...]:
    numbers = np.atleast_1d(given)
    if numbers.dtype.kind not in "iu" or numbers.ndim > 1 or len(numbers) > 3 or numbers.min() < 1:
        raise Error(f"expected one to three positive numbers of lanes or work-groups, not {given}")
    return (*numbers.tolist(), 1, 1)[:3]


def _usual_size(function: Function, subtarget: Subtarget) -> Sequence[int]:
    def lacks(*inputs: str) -> bool:
        return all(f"amdgpu-no-{name}" in function.ir.attributes for name in inputs)

    size = stated_size(function, subtarget) if function.ir.is_kernel else None
    if size and function.ir.metadata_integers("reqd_work_group_size"):
        return size
    if not size or not lacks("dispatch-ptr", "implicitarg-ptr"):
        return [subtarget.wave_size]
    if not lacks("workitem-id-y", "workitem-id-z"):
        raise Error(f"{function.name} has several dimensions: give `lanes` a number for each")
    return size


def _lanes_of(value: Value, active: Array) -> Lanes:
    def column(array: Array) -> Array:
        return np.asarray(np.broadcast_to(array, active.shape).T[active.T])

    data = column(value.data)
    data = data.astype(f"u{value.bits // 8}") if value.bits in (16, 32) else data
    return np.ma.masked_array(
        data, False if value.undefined_lanes is None else column(value.undefined_lanes)
    )


def _little_endian(given: ArrayLike) -> Array:
    array = np.asarray(given)
    if array.dtype.hasobject or array.dtype.kind in "SU":
        raise Error(f"expected numbers, not an array of {array.dtype}")
    return array.astype(array.dtype.newbyteorder("<"), copy=False)


class _Launch(Inputs):
    def __init__(
        self, function: Function, subtarget: Subtarget, size: Sequence[int], counts: Sequence[int]
    ) -> None:
        active = np.ones((subtarget.wave_size, wave_count(size, subtarget)), bool)
        super().__init__(function, subtarget, list(range(len(active))), active, Memory(None))
        self._subtarget = subtarget
        self._lanes = math.prod(size)
        self._addresses: dict[Buffer, int] = {}
        form_groups(self, subtarget, size, counts)
        for axis in "XYZ":
            self.preload(f"workGroupID{axis}", constant(32, 0))

    def map(self, buffer: Buffer, address: int | None = None) -> int:
        if buffer not in self._addresses:
            address = address or _BUFFER_SPACING * (len(self._addresses) + 1)
            self._addresses[buffer] = address
            contents = np.frombuffer(_little_endian(buffer.array).tobytes(), np.uint8)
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
        number = self.map(contents) if isinstance(contents, Buffer) else contents
        array = np.atleast_1d(number)
        if array.dtype.kind == "f" and 8 * array.itemsize <= bits:
            array = _little_endian(array).view(f"<u{array.itemsize}")
        if (
            array.dtype.kind not in "iubO"
            or array.shape not in ((1,), (self._lanes,))
            or not -(1 << bits - 1) <= int(array.min()) <= int(array.max()) < 1 << bits
        ):
            raise Error(f"expected 1 or {self._lanes} numbers of at most {bits} bits")
        if isinstance(number, int):
            return constant(bits, number)
        shape = (1, 1) if len(array) == 1 else self.active.shape
        return Value(bits, fit(np.resize(array, shape[::-1]).T, bits))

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
            data = np.zeros((), "u8") if isinstance(given, Buffer) else _little_endian(given)
            if data.nbytes != argument.size or (data.ndim and argument.text.startswith("ptr")):
                hint = "give a numpy scalar of that size, or for a pointer a Buffer around an array"
                raise Error(f"the argument '{argument.text}' has {argument.size} bytes: {hint}")
            if isinstance(given, Buffer):
                number = self.map(given)
            else:
                number = int.from_bytes(data.tobytes(), "little")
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
        written = [buffer for buffer, at in places.items() if memory.bytes["writer"][at].any()]
        for buffer, other in product(written, places):
            if buffer != other and np.shares_memory(buffer.array, other.array):
                raise ExecutionError("it stores to a buffer whose array overlaps that of another")
        for buffer in written:
            dtype = buffer.array.dtype.newbyteorder("<")
            contents = memory.bytes["data"][places[buffer]].view(dtype)
            buffer.array[...] = contents.reshape(buffer.array.shape)
