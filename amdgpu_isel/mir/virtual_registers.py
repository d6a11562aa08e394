"""Virtual registers, and register operands with their flags."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, TypeAlias

from amdgpu_isel.mir.flags import DEF, IMPLICIT, register_prefix
from amdgpu_isel.mir.registers import Bank, PhysReg, RegClass, SubReg
from amdgpu_isel.mir.types import Type

if TYPE_CHECKING:
    from amdgpu_isel.mir.instr import Instr

# A VReg, PhysReg, RegRef, int, Block, SubReg or Symbol. Which of them follows from the opcode
# and the position; the reader checks that, and a type checker cannot.
Operand: TypeAlias = Any

# The type of a register that has none: it only has a class, or is selected.
UNTYPED: Final = Type("", 0)


class VReg:
    """A virtual register, linked to the instruction that defines it and to those that read it.

    `bank` is None until banks are assigned; a register with a class has that class's bank.
    `users` is an ordered set, without debug instructions.
    """

    __slots__ = ("text", "type", "bank", "reg_class", "definition", "users")

    def __init__(
        self,
        text: str,
        type: Type = UNTYPED,
        bank: Bank | None = None,
        reg_class: RegClass | None = None,
    ) -> None:
        self.text = text
        self.type = type
        self.bank = bank
        self.reg_class = reg_class
        self.definition: Instr | None = None
        self.users: dict[Instr, None] = {}

    @property
    def has_one_use(self) -> bool:
        """Whether exactly one operand reads it."""
        if len(self.users) != 1:
            return False
        (user,) = self.users
        return user.uses.count(self) <= 1

    def __repr__(self) -> str:
        return self.text


class RegRef:
    """A register operand with flags, a subregister or a tie. Others are the bare register."""

    __slots__ = ("reg", "flags", "subreg", "tied_def")

    def __init__(
        self,
        reg: Operand,
        flags: int = 0,
        subreg: SubReg | None = None,
        tied_def: int | None = None,
    ) -> None:
        self.reg = reg
        self.flags = flags
        self.subreg = subreg
        self.tied_def = tied_def

    def with_reg(self, reg: VReg | PhysReg) -> RegRef:
        return RegRef(reg, self.flags, self.subreg, self.tied_def)

    def __repr__(self) -> str:
        return operand_text(self)


def register_of(operand: Operand) -> Operand:
    """The register that an operand names, less its flags; any other operand as it is."""
    return operand.reg if type(operand) is RegRef else operand


def implicit_use(reg: VReg | PhysReg) -> RegRef:
    return RegRef(reg, IMPLICIT)


def implicit_def(reg: VReg | PhysReg, flags: int = 0) -> RegRef:
    return RegRef(reg, IMPLICIT | DEF | flags)


def operand_text(operand: Operand, with_type: bool = True, is_result: bool = False) -> str:
    if type(operand) is int:
        return str(operand)
    reg, tie = operand, ""
    if type(operand) is RegRef:
        reg, flags = operand.reg, operand.flags & ~DEF if is_result else operand.flags
        text = f"{register_prefix(flags)}{reg.text}" if flags else f"{reg.text}"
        if operand.subreg:
            text += f".{operand.subreg.name}"
        if operand.tied_def is not None:
            tie = f"(tied-def {operand.tied_def})"
    else:
        text = f"{operand.text}"
    if type(reg) is not VReg:
        return text + tie
    if is_result or reg.definition is None:
        text += f":{constraint_text(reg)}"
    if with_type and reg.type is not UNTYPED:
        return f"{text}{tie}({reg.type.text})"
    return text + tie


def constraint_text(reg: VReg) -> str:
    return reg.reg_class.name if reg.reg_class else reg.bank or "_"
