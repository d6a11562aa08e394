"""Functions and modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Final, NoReturn

from amdgpu_isel.errors import Error, InvalidMIRError, suggest
from amdgpu_isel.ir.module import IRFunction, IRModule
from amdgpu_isel.mir.flags import KILLED
from amdgpu_isel.mir.function_writer import function_text
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.header import Header
from amdgpu_isel.mir.instr import UNTYPED, Block, Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.operands import FrameIndex
from amdgpu_isel.mir.registers import Bank, PhysReg, RegClass, phys_reg
from amdgpu_isel.mir.types import Type
from amdgpu_isel.native import mypyc_attr

# An instruction with more, such as the phi behind a large switch, is not scanned at each edit.
MANY_SOURCES: Final = 128

# Each header field that names a frame register, and what stands for it until it is settled.
FRAME_PLACEHOLDERS: Final = {
    "scratchRSrcReg": "private_rsrc_reg",
    "frameOffsetReg": "fp_reg",
    "stackPtrOffsetReg": "sp_reg",
}


@mypyc_attr(allow_interpreted_subclasses=True)
class Listener:
    """Hears of each edit to a function. Worklists and CSE tables are kept up this way."""

    def inserted(self, instr: Instr) -> None:
        pass

    def erasing(self, instr: Instr) -> None:
        pass

    def changing(self, instr: Instr) -> None:
        pass

    def changed(self, instr: Instr) -> None:
        pass


@mypyc_attr(allow_interpreted_subclasses=True)
class Observer:
    """Hears what the passes decide about a function. Only `explain` sets one."""

    def finished(self, pass_name: str) -> None:
        pass

    def watched(self, dispatch: Any) -> Any:
        """The `Dispatch` that a pass should ask in place of this one."""
        return dispatch

    def legalizing(self, instr: Instr, decision: Any) -> None:
        pass

    def remark(self, instr: Instr, text: str) -> None:
        """Why a pass leaves an instruction as it is."""

    def rebased(self, access: Instr, base: VReg, anchor: int) -> None:
        """An access now goes through `base`, which has `anchor` bytes of its offset in it."""


class Function:
    """A machine function: its header fields, registers and blocks. `str()` gives its MIR."""

    __slots__ = (
        "name",
        "ir_module",
        "header",
        "blocks",
        "registers",
        "next_register",
        "register_notes",
        "live_ins",
        "debug_uses",
        "listener",
        "observer",
        "at_hand",
        "meaningless",
        "_places",
    )

    def __init__(
        self, name: str, ir_module: IRModule | None = None, header: Header | None = None
    ) -> None:
        self.name = name
        self.ir_module = ir_module or IRModule("")
        self.header = header or Header.for_new_function(name)
        self.blocks: list[Block] = []
        self.registers: list[VReg] = []
        self.next_register = 0
        # What `registers:` says of a register beyond its class: a preferred register, flags.
        self.register_notes: dict[VReg, dict[str, str]] = {}
        self.live_ins: dict[PhysReg, VReg | None] = {}
        self.debug_uses: dict[VReg, list[RegRef]] = {}
        self.listener: Listener | None = None
        self.observer: Observer | None = None
        self.at_hand: Instr | None = None  # what the running pass is at, for its errors to name
        # An instruction that was read but means nothing, as text, and why. No pass may run.
        self.meaningless: tuple[str, str] | None = None
        # For an instruction with many sources: a list of them, and where each register is in it.
        self._places: dict[Instr, tuple[list[Operand], dict[Operand, list[int]]]] = {}

    @property
    def ir(self) -> IRFunction:
        """Its calling convention and attributes; the defaults when the file has no IR."""
        return self.ir_module.function(self.name)

    def instructions(self) -> Iterator[Instr]:
        for block in self.blocks:
            yield from block

    def new_register(
        self, type: Type = UNTYPED, bank: Bank | None = None, reg_class: RegClass | None = None
    ) -> VReg:
        if bank is None and reg_class is not None:
            bank = reg_class.bank
        reg = VReg(f"%{self.next_register}", type, bank, reg_class)
        self.next_register += 1
        self.registers.append(reg)
        return reg

    def new_block(self, after: Block | None = None) -> Block:
        """A block at the end, or behind `after`. Like llc, it takes the next unused number."""
        blocks = self.blocks
        place = len(blocks)
        if after:
            number = int(after.text.removeprefix("%bb."))  # nearly always its place as well
            place = 1 + (number if after in blocks[number : number + 1] else blocks.index(after))
        block = Block(self, len(blocks))
        blocks.insert(place, block)
        return block

    def frame_register(self, field: str) -> PhysReg:
        """The register that a field such as `stackPtrOffsetReg` names, or its placeholder."""
        name = self.header.get(f"machineFunctionInfo.{field}").removeprefix("$")
        try:
            return phys_reg(name or FRAME_PLACEHOLDERS[field])
        except KeyError:
            raise InvalidMIRError(f"{field} of function {self.name}: no register ${name}") from None

    def enter_live_in(self, register: PhysReg, reg: VReg) -> VReg:
        """Make `reg` take over from `register` at the start of the function, unless it does."""
        self.live_ins[register] = reg
        if reg.definition is None:
            entry = self.blocks[0]
            entry.insert(Instr(COPY, [reg], [register]), entry.first)
            if register not in entry.live_ins:
                entry.live_ins.append(register)
        return reg

    def new_stack_object(self, size: int, alignment: int) -> FrameIndex:
        objects = self.header.entries("stack")
        entry = {"id": str(len(objects)), "size": str(size), "alignment": str(alignment)}
        self.header.set_entries("stack", [*objects, entry])
        self.header.raise_max_alignment(alignment)
        return FrameIndex(len(objects), False, size, alignment)

    def replace_uses(self, old: VReg, new: VReg, users: Iterable[Instr] | None = None) -> None:
        """Make everything that reads `old`, or else just `users`, read `new`."""
        listener = self.listener
        for user in list(old.users if users is None else users):
            if listener:
                listener.changing(user)
            if len(user.uses) > MANY_SOURCES:
                self._replace_among_many(user, old, new)
            else:
                user.uses = [_replaced(operand, old, new) for operand in user.uses]
            if user.implicit:
                user.implicit = tuple(_replaced(ref, old, new) for ref in user.implicit)
            del old.users[user]
            new.users[user] = None
            if listener:
                listener.changed(user)
        if users is None and old in self.debug_uses:
            for ref in self.debug_uses.pop(old):
                ref.reg = new
                self.debug_uses.setdefault(new, []).append(ref)

    def _replace_among_many(self, user: Instr, old: VReg, new: VReg) -> None:
        """In place and without a search, or rewriting each edge of a phi would be quadratic."""
        uses, places = self._places.get(user, ([], {}))
        if uses is not user.uses:
            uses, places = self._places[user] = user.uses.copy(), {}
            for place, operand in enumerate(uses):
                places.setdefault(register_of(operand), []).append(place)
            user.uses = uses
        moved = places.pop(old, [])
        for place in moved:
            uses[place] = _replaced(uses[place], old, new)
        places.setdefault(new, []).extend(moved)

    def predecessors(self) -> dict[Block, list[Block]]:
        found: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for successor in block.successors:
                found[successor].append(block)
        return found

    def post_order(self) -> list[Block]:
        """The blocks that the entry reaches, each after its successors where loops allow."""
        order: list[Block] = []
        seen = set(self.blocks[:1])
        path = [(block, iter(block.successors)) for block in seen]
        while path:
            for successor in path[-1][1]:
                if successor not in seen:
                    seen.add(successor)
                    path.append((successor, iter(successor.successors)))
                    break
            else:
                order.append(path.pop()[0])
        return order

    def top_down_order(self) -> list[Block]:
        """Every block: those that the entry reaches in reverse post-order, and then the rest."""
        return list(dict.fromkeys([*reversed(self.post_order()), *self.blocks]))

    def copy(self) -> Function:
        """An independent function with the same text."""
        twin = Function(self.name, self.ir_module, self.header.copy())
        twins: dict[object, Operand] = {}
        for reg in self.registers:
            twins[reg] = VReg(reg.text, reg.type, reg.bank, reg.reg_class)
            twin.registers.append(twins[reg])
        for block in self.blocks:
            twins[block] = Block(twin, 0, block.name)
            twin.blocks.append(twins[block])

        def copied(operand: Operand) -> Operand:
            if type(operand) is RegRef:
                return operand.with_reg(copied(operand.reg))
            return twins[operand] if type(operand) in (VReg, Block) else operand

        twin.meaningless = self.meaningless
        twin.next_register = self.next_register
        twin.register_notes = {twins[reg]: notes for reg, notes in self.register_notes.items()}
        twin.live_ins = {physical: copied(reg) for physical, reg in self.live_ins.items()}
        for block, new in zip(self.blocks, twin.blocks, strict=True):
            new.text = block.text
            new.attributes = block.attributes.copy()
            new.live_ins = block.live_ins.copy()
            new.successors = {twins[to]: odds for to, odds in block.successors.items()}
            for old in block:
                defs, uses = [*map(copied, old.defs)], [*map(copied, old.uses)]
                implicit = tuple(map(copied, old.implicit))
                new.insert(
                    Instr(old.opcode, defs, uses, old.flags, old.memory, implicit, old.metadata)
                )
        return twin

    def __copy__(self) -> Function:
        return self.copy()

    def __deepcopy__(self, _: object) -> Function:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a function is not pickled: send its module's text, and `parse` that")

    def __str__(self) -> str:
        return function_text(self)

    def __repr__(self) -> str:
        return f"<Function {self.name}>"


def _replaced(operand: Operand, old: VReg, new: VReg) -> Operand:
    if operand is old:
        return new
    if type(operand) is RegRef and operand.reg is old:
        # Where `new` has readers of its own, this one may no longer be the last.
        flags = operand.flags & ~KILLED if new.users else operand.flags
        return RegRef(new, flags, operand.subreg, operand.tied_def)
    return operand


class Module:
    """The contents of a `.mir` file. Index it by function name; `str()` gives its text."""

    __slots__ = ("ir_module", "functions")

    def __init__(
        self, functions: list[Function] | None = None, ir_module: IRModule | None = None
    ) -> None:
        self.functions = functions or []
        self.ir_module = ir_module or IRModule("")

    def __iter__(self) -> Iterator[Function]:
        return iter(self.functions)

    def __getitem__(self, name: str) -> Function:
        for function in self.functions:
            if function.name == name:
                return function
        raise NoSuchFunctionError(
            f"no function named '{name}'{suggest(name, (f.name for f in self.functions))}"
        )

    def __deepcopy__(self, _: object) -> Module:
        return Module([function.copy() for function in self.functions], self.ir_module)

    def __str__(self) -> str:
        return self.ir_module.document + "".join(map(str, self.functions))


class NoSuchFunctionError(Error, LookupError):
    """A module was asked for a function that it lacks."""
