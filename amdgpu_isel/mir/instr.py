"""Instructions and blocks, linked so that every edit takes constant time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Final

from amdgpu_isel.mir.flags import DEBUG, DEF, NOFPEXCEPT
from amdgpu_isel.mir.instr_writer import instruction_text
from amdgpu_isel.mir.opcode import (
    DEBUG_INFO,
    LOADS,
    MAY_RAISE,
    PHI_LIKE,
    SIDE_EFFECTS,
    STORES,
    TERMINATOR,
    Opcode,
)
from amdgpu_isel.mir.virtual_registers import (
    UNTYPED,
    Operand,
    RegRef,
    VReg,
    implicit_def,
    implicit_use,
    register_of,
)

if TYPE_CHECKING:
    from amdgpu_isel.mir.function import Function
    from amdgpu_isel.mir.memory import MemOperand

# Whoever handles instructions needs their operands too.
__all__ = [
    "UNTYPED",
    "Block",
    "Instr",
    "Operand",
    "RegRef",
    "VReg",
    "implicit_def",
    "implicit_use",
    "register_of",
]


class Instr:
    """One instruction: `defs = flags opcode uses, implicit, metadata :: memory`.

    While it is in a block, change its registers only through `set_use` and `update`, which keep
    the links from registers right. `metadata` is text such as `debug-location !7`.
    """

    __slots__ = (
        "opcode",
        "defs",
        "uses",
        "flags",
        "memory",
        "implicit",
        "metadata",
        "block",
        "prev",
        "next",
        "is_waiting",
        "order",
        "label",
    )

    def __init__(
        self,
        opcode: Opcode,
        defs: list[Operand],
        uses: list[Operand],
        flags: int = 0,
        memory: tuple[MemOperand, ...] = (),
        implicit: tuple[RegRef, ...] = (),
        metadata: str = "",
    ) -> None:
        self.opcode = opcode
        self.defs = defs
        self.uses = uses
        self.flags = flags
        self.memory = memory
        self.implicit = implicit
        self.metadata = metadata
        self.block: Block | None = None
        self.prev: Instr | None = None
        self.next: Instr | None = None
        self.is_waiting = False  # on the combiner's worklist
        self.order: object = None  # the `InstrOrder` for which `label` holds
        self.label = 0

    @property
    def parent(self) -> Block:
        """The block of an instruction that is known to be in one."""
        assert self.block is not None
        return self.block

    @property
    def has_effects(self) -> bool:
        """Whether it must run even if nothing reads its results."""
        traits = self.opcode.traits
        if traits & (STORES | SIDE_EFFECTS | TERMINATOR):
            return True
        if traits & LOADS:
            return not self.memory or not all(access.is_unordered for access in self.memory)
        return bool(traits & MAY_RAISE) and not self.flags & NOFPEXCEPT

    @property
    def is_dead(self) -> bool:
        for operand in self.defs:
            reg = operand.reg if type(operand) is RegRef else operand
            if type(reg) is not VReg or reg.users:
                return False
        if self.has_effects:
            return False
        return not self.implicit or not any(ref.flags & DEF for ref in self.implicit)

    @property
    def inputs(self) -> list[Operand]:
        """Its uses and then its implicit operands, not to be changed."""
        return [*self.uses, *self.implicit] if self.implicit else self.uses

    def read_registers(self) -> list[VReg]:
        """The virtual registers that it reads, implicitly too."""
        found = []
        for operand in self.inputs:
            if type(operand) is VReg:
                found.append(operand)
            elif type(operand) is RegRef and type(operand.reg) is VReg and not operand.flags & DEF:
                found.append(operand.reg)
        return found

    def written_registers(self) -> list[VReg]:
        """The virtual registers that it defines, among its other operands too."""
        found = []
        for operand in self.defs:
            reg = register_of(operand)
            if type(reg) is VReg:
                found.append(reg)
        for operand in self.inputs:
            if type(operand) is RegRef and operand.flags & DEF and type(operand.reg) is VReg:
                found.append(operand.reg)
        return found

    def link(self) -> None:
        """Enter it as the definition, or a user, of each of its registers."""
        for operand in self.defs:
            reg = operand.reg if type(operand) is RegRef else operand
            if type(reg) is VReg:
                reg.definition = self
        for operand in self.uses:
            if type(operand) is VReg:
                operand.users[self] = None
            elif type(operand) is RegRef:
                self._link_flagged(operand)
        for ref in self.implicit:
            self._link_flagged(ref)

    def _link_flagged(self, ref: RegRef) -> None:
        reg = ref.reg
        if type(reg) is not VReg:
            return
        if ref.flags & DEF:
            reg.definition = self
        elif ref.flags & DEBUG:
            self.parent.function.debug_uses.setdefault(reg, []).append(ref)
        else:
            reg.users[self] = None

    def unlink(self) -> None:
        for operand in self.defs:
            reg = operand.reg if type(operand) is RegRef else operand
            if type(reg) is VReg and reg.definition is self:
                reg.definition = None
        for operand in self.inputs:
            reg = operand.reg if type(operand) is RegRef else operand
            if type(reg) is VReg:
                if self in reg.users:
                    del reg.users[self]
                if reg is not operand and reg.definition is self:
                    reg.definition = None

    def update(
        self,
        opcode: Opcode | None = None,
        *,
        defs: Iterable[Operand] | None = None,
        uses: Iterable[Operand] | None = None,
        implicit: Iterable[RegRef] | None = None,
    ) -> None:
        """Change the opcode or operands in place."""
        listener = self.parent.function.listener
        if listener:
            listener.changing(self)
        self.unlink()
        if opcode is not None:
            self.opcode = opcode
        if defs is not None:
            self.defs = list(defs)
        if uses is not None:
            self.uses = list(uses)
        if implicit is not None:
            self.implicit = tuple(implicit)
        self.link()
        if listener:
            listener.changed(self)

    def set_use(self, index: int, operand: Operand) -> None:
        uses = self.uses.copy()
        uses[index] = operand
        self.update(uses=uses)

    def set_def(self, index: int, operand: Operand) -> None:
        defs = self.defs.copy()
        defs[index] = operand
        self.update(defs=defs)

    def erase(self) -> None:
        """Take it out of its block. It keeps its operands, and may be inserted again."""
        block = self.block
        assert block is not None
        if block.function.listener:
            block.function.listener.erasing(self)
        self.unlink()
        before, after = self.prev, self.next
        if before is None:
            block.first = after
        else:
            before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        self.block = None

    def move_before(self, point: Instr) -> None:
        """Move it up to an earlier place in its block. Listeners are not told."""
        block, before, after = self.parent, self.prev, self.next
        assert before is not None
        before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        self.prev, self.next = point.prev, point
        if point.prev is None:
            block.first = self
        else:
            point.prev.next = self
        point.prev = self

    def __repr__(self) -> str:
        return instruction_text(self)


class Block:
    """A basic block. `successors` maps each to its probability, out of `CERTAIN`."""

    CERTAIN: Final = 0x80000000

    __slots__ = (
        "function",
        "text",
        "name",
        "attributes",
        "successors",
        "live_ins",
        "first",
        "last",
    )

    def __init__(self, function: Function, number: int, name: str = "") -> None:
        self.function = function
        self.text = f"%bb.{number}"
        self.name = name
        self.attributes: list[str] = []
        self.successors: dict[Block, int] = {}
        self.live_ins: list[Operand] = []
        self.first: Instr | None = None
        self.last: Instr | None = None

    def __iter__(self) -> Iterator[Instr]:
        """Its instructions in order. The loop may erase the one that it is at."""
        instr = self.first
        while instr is not None:
            following = instr.next
            yield instr
            instr = following

    def __reversed__(self) -> Iterator[Instr]:
        instr = self.last
        while instr is not None:
            preceding = instr.prev
            yield instr
            instr = preceding

    def insert(self, instr: Instr, before: Instr | None = None) -> Instr:
        """Put `instr` in front of `before`, or at the end."""
        after = self.last if before is None else before.prev
        instr.block, instr.prev, instr.next = self, after, before
        if after is None:
            self.first = instr
        else:
            after.next = instr
        if before is None:
            self.last = instr
        else:
            before.prev = instr
        instr.link()
        if self.function.listener:
            self.function.listener.inserted(instr)
        return instr

    def phis(self) -> list[Instr]:
        found, instr = [], self.first
        while instr is not None and instr.opcode.traits & PHI_LIKE:
            found.append(instr)
            instr = instr.next
        return found

    def first_non_phi(self) -> Instr | None:
        instr = self.first
        while instr is not None and instr.opcode.traits & PHI_LIKE:
            instr = instr.next
        return instr

    def first_terminator(self) -> Instr | None:
        found = None
        for instr in reversed(self):
            if instr.opcode.traits & TERMINATOR:
                found = instr
            elif not instr.opcode.traits & DEBUG_INFO:
                break
        return found

    def __repr__(self) -> str:
        return self.text
