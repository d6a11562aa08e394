"""How the memory instructions reach memory, which each domain models in its own way."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, Protocol, TypeAlias

from amdgpu_isel.mir import Instr, types
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.addresses import Place, descriptor_fields, widen_constant_pointer
from amdgpu_isel.semantics.domain import Bits, UnsupportedError, V
from amdgpu_isel.semantics.integers import compare
from amdgpu_isel.semantics.registry import Registry
from amdgpu_isel.semantics.state import State


class Access(Protocol[V]):
    """Out of range, a load gives zero and a store does nothing."""

    def load(self, size: int) -> V: ...

    def store(self, value: V) -> None: ...

    def atomic(self, update: Callable[..., V], operands: list[V]) -> V:
        """Replace what is there by `update(old, *operands)`, and give the old value."""


class Memory(ABC, Generic[V]):
    def __init__(self, state: State[V]) -> None:
        self.state = state

    @abstractmethod
    def at(self, place: Place[V]) -> Access[V]: ...

    def pointed_at(self, pointer: Operand) -> Place[V]:
        ty = register_of(pointer).type
        if not ty.is_pointer or ty.bits > 64:
            raise UnsupportedError(f"memory is not reached through {ty}")
        address = self.state.read(pointer)
        if ty is types.p6:
            address = widen_constant_pointer(self.state, address)
        return Place(ty.address_space, address)

    def object_at(self, pointer: Operand, size: int) -> Place[V]:
        """No object wraps around its address space."""
        place, wraps = self.pointed_at(pointer), compare("ult", ~self.state.read(pointer), size)
        return place._replace(address=self.state.domain.assume(place.address, wraps))

    def scalar_buffer_load(self, descriptor: V, offset: V, size: int) -> V:
        """`offset` has 64 bits: the hardware does not wrap when it adds the parts of an offset."""
        base, _, records = descriptor_fields(self.state, descriptor)
        value = self.at(Place(types.GLOBAL, base + offset)).load(size)
        return self.past_end(value, compare("ugt", offset + size, records))

    def past_end(self, loaded: V, when: V) -> V:
        return self.state.domain.assume(loaded, when)


AnyMemory: TypeAlias = Memory[Bits]
Handler: TypeAlias = Callable[[AnyMemory, Instr], None]

# The instructions in which each lane makes an access of its own.
ACCESSES = Registry[AnyMemory]()
register, executes = ACCESSES.register, ACCESSES.executes
