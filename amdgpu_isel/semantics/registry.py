"""The table from opcodes to what their instructions do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Generic, TypeAlias, TypeVar

from amdgpu_isel.mir import Instr
from amdgpu_isel.semantics.domain import Bits
from amdgpu_isel.semantics.state import State

_S = TypeVar("_S")
AnyState: TypeAlias = State[Bits]
Handler: TypeAlias = Callable[[AnyState, Instr], None]


class Registry(Generic[_S]):
    """Handlers that execute an instruction on a state of type `_S`, by opcode or by stem.

    A machine opcode is a stem and a form: `V_ADD_F16` and `_t16_e64`. A handler says which words
    of a form it knows, so that a form with another meaning is never taken for the plain one.
    """

    def __init__(self) -> None:
        self._entries: dict[str, tuple[Callable[[_S, Instr], None], str]] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def register(self, names: str, handler: Callable[[_S, Instr], None], forms: str = "") -> None:
        """`names` are apart by spaces. Those in lower case are `llvm.amdgcn` intrinsics."""
        for name in names.split():
            name = f"llvm.amdgcn.{name}" if name[0].islower() else name
            assert name not in self._entries, name
            self._entries[name] = handler, forms

    def executes(
        self, names: str, forms: str = ""
    ) -> Callable[[Callable[[_S, Instr], None]], Callable[[_S, Instr], None]]:
        """`register`, as a decorator."""

        def decorate(handler: Callable[[_S, Instr], None]) -> Callable[[_S, Instr], None]:
            self.register(names, handler, forms)
            return handler

        return decorate

    def stem(self, opcode: str) -> str | None:
        """The name under which an opcode is registered."""
        stem, form = opcode, set[str]()
        while stem and stem not in self._entries:
            stem, _, word = stem.rpartition("_")
            form.add(word)
        return stem if stem and form.issubset(self._entries[stem][1].split()) else None

    def get(self, opcode: str) -> Callable[[_S, Instr], None] | None:
        stem = self.stem(opcode)
        return None if stem is None else self._entries[stem][0]


# The instructions that only compute: each lane's results follow from its own operands.
PURE = Registry[AnyState]()
register, executes = PURE.register, PURE.executes
