"""The registers that an instruction reads and writes, as one lane sees them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, cast

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.mir import Function, Instr, PhysReg, RegRef, VReg, generic, types
from amdgpu_isel.mir.flags import UNDEF
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.operands import FloatConst, IntConst, Symbol
from amdgpu_isel.mir.registers import SGPR, VCC
from amdgpu_isel.semantics.domain import Bits, Domain, UnsupportedError, V, join
from amdgpu_isel.semantics.floats import FloatUnit
from amdgpu_isel.semantics.integers import nonzero
from amdgpu_isel.targets import Subtarget

EXEC_HALVES = ("exec_lo", "exec_hi")
# Registers whose high half has no name of its own.
_APERTURE_PAIRS = ("src_shared_base", "src_private_base")
# These stand for registers that selection has yet to choose.
_PLACEHOLDERS = ("private_rsrc_reg", "fp_reg")


def is_pending_mask(register: VReg) -> bool:
    """SelectionDAG's class for a boolean in each lane, which a later pass makes a mask."""
    return register.reg_class is not None and register.reg_class.name == "vreg_1"


def holds_boolean(register: VReg, wave_size: int, *, has_banks: bool) -> bool:
    """Whether a register holds one bit for each lane, which the hardware keeps as a mask."""
    if register.type is not types.s1:
        return is_pending_mask(register)
    if register.reg_class is None:
        return register.bank in (None, VCC)
    maker = register.definition
    is_truncation = has_banks and maker is not None and maker.opcode is generic.G_TRUNC
    fits_wave = register.reg_class.bits in (1, wave_size)
    return register.reg_class.bank == SGPR and fits_wave and not is_truncation


class State(ABC, Generic[V]):
    """A virtual register holds a value of its width; a physical one, a value for each 32-bit unit.

    Wherever an instruction takes an immediate as data, the operand may be a value of the domain.
    """

    def __init__(self, domain: Domain[V], function: Function, subtarget: Subtarget) -> None:
        self.domain = domain
        self.function = function
        self.subtarget = subtarget
        self.size: int = subtarget.wave_size
        self.floats = FloatUnit(domain, FloatMode(function, subtarget), subtarget)
        self.registers: dict[VReg, V] = {}
        self.constant = domain.constant
        self.undefined = domain.undefined

    # What a kind of state supplies.

    @abstractmethod
    def is_boolean(self, operand: Operand) -> bool:
        """See `holds_boolean`."""

    @abstractmethod
    def is_enabled(self) -> V:
        """The lane's bit of EXEC."""

    @abstractmethod
    def pack(self, condition: V) -> V:
        """One bit of each lane as a lane mask."""

    @abstractmethod
    def unpack(self, mask: V) -> V:
        """The lane's own bit of a lane mask."""

    @abstractmethod
    def read_unit(self, name: str, *, is_scalar: bool) -> V: ...

    @abstractmethod
    def write_unit(self, name: str, value: V, *, is_scalar: bool) -> None: ...

    def write_virtual(self, register: VReg, value: V) -> None:
        self.registers[register] = value

    def first_lane(self, value: V) -> V:
        """The value in the lowest active lane."""
        return value

    def varies(self, operand: Operand, value: V) -> bool:
        """Whether each lane has a value of its own."""
        return register_of(operand).bank not in (SGPR, VCC)

    def address_of(self, symbol: Symbol) -> int:
        """Where a stack object or a global lies."""
        raise UnsupportedError(f"the operand {symbol} is not modelled")

    def poison_among(self, instr: Instr, operands: Sequence[V]) -> list[V]:
        """The conditions under which an operand of a generic instruction is poison."""
        return [when for when in map(self.domain.is_poison, operands) if when is not None]

    # Operands.

    def anyext(self, value: V, bits: int) -> V:
        if bits <= value.bits:
            return value.field(0, bits)
        return join([value, self.undefined(bits - value.bits)])

    def bits(self, operand: Operand) -> int:
        """The width of a register operand."""
        if type(operand) is RegRef:
            if operand.subreg:
                return operand.subreg.bits
            operand = operand.reg
        if type(operand) is PhysReg:
            return operand.bits
        if operand.type.bits or operand.reg_class is None:
            bits: int = operand.type.bits
            return bits
        class_bits: int = operand.reg_class.bits
        return self.size if class_bits == 1 and not is_pending_mask(operand) else class_bits

    def read(self, operand: Operand) -> V:
        if type(operand) is VReg:
            value = self.registers.get(operand)
            return self.undefined(self.bits(operand)) if value is None else value
        if type(operand) is PhysReg:
            return self._read_physical(operand)
        if type(operand) is not RegRef:
            raise UnsupportedError(f"expected a register, not {operand}")
        if operand.flags & UNDEF and (self.domain.is_reference or type(operand.reg) is VReg):
            return self.undefined(self.bits(operand))
        value = self.read(operand.reg)
        if part := operand.subreg:
            value = self.pack(value) if self.is_boolean(operand) else value
            return self.anyext(value, part.offset + part.bits).field(part.offset, part.bits)
        return value

    def source(self, operand: Operand, bits: int) -> V:
        """A register or an immediate, as a machine instruction reads it."""
        if type(operand) is int:
            return self.constant(bits, operand)
        if type(operand) in (VReg, PhysReg, RegRef):
            value = self.read(operand)
            if value.bits == 1 and self.is_boolean(operand):
                value = self.pack(value)
            return value if value.bits == bits else self.anyext(value, bits)
        if type(operand) is IntConst:
            return self.constant(bits, operand.value)
        if type(operand) is FloatConst:
            return self.constant(bits, operand.pattern)
        if isinstance(operand, Bits):
            return cast(V, operand.sext(bits))
        return self.constant(bits, self.address_of(operand))

    def elements(self, operand: Operand) -> list[V]:
        """The elements of a vector. Anything else is its own only element, of 32 bits if it is an
        immediate."""
        if type(operand) not in (VReg, PhysReg, RegRef):
            return [self.source(operand, 32)]
        value, ty = self.read(operand), getattr(register_of(operand), "type", None)
        return value.split(ty.element.bits) if ty and ty.is_vector else [value]

    def read_mask(self, operand: Operand) -> V:
        """The lane's bit of a condition, whether that is a boolean or a lane mask."""
        if type(operand) not in (VReg, PhysReg, RegRef):
            return self.unpack(self.source(operand, self.size))
        value = self.read(operand)
        return value if value.bits == 1 else self.unpack(value)

    def write_mask(self, operand: Operand, condition: V) -> None:
        """Write a condition as the vector unit does, with zero for the inactive lanes."""
        condition &= self.is_enabled()
        self.write(operand, condition if self.bits(operand) == 1 else self.pack(condition))

    def _read_physical(self, register: PhysReg) -> V:
        name, units = register.name, register.units
        if name in _APERTURE_PAIRS:
            units = (f"{name}_lo", f"{name}_hi")
        if not units or name in _PLACEHOLDERS:
            return self.undefined(register.bits or 32)
        whole = join([self.read_unit(unit, is_scalar=register.bank == SGPR) for unit in units])
        return whole.field(16, 16) if name.endswith("_hi16") else whole.zext(register.bits)

    def write(self, operand: Operand, value: V) -> None:
        if type(operand) is RegRef:
            if part := operand.subreg:
                value = self.read(operand.reg).with_field(part.offset, value.zext(part.bits))
            operand = operand.reg
        if type(operand) is PhysReg:
            self._write_physical(operand, value)
            return
        if value.bits != (bits := self.bits(operand)):
            value = self.unpack(value) if self.is_boolean(operand) else self.anyext(value, bits)
        self.write_virtual(operand, value)

    def _write_physical(self, register: PhysReg, value: V) -> None:
        if not register.units or register.name.startswith("sgpr_null"):
            return
        is_scalar = register.bank == SGPR
        value = self.anyext(self.first_lane(value) if is_scalar else value, register.bits)
        if register.bits == 16:
            whole = self.read_unit(register.units[0], is_scalar=is_scalar)
            value = whole.with_field(16 * register.name.endswith("_hi16"), value)
        for unit, part in zip(register.units, value.split(32), strict=False):
            self.write_unit(unit, part.zext(32), is_scalar=is_scalar)

    def copy(self, target: Operand, source: Operand) -> None:
        """A COPY, which turns booleans into lane masks and back where the registers call for it."""
        value, bits, register = self.read(source), self.bits(target), register_of(target)
        if self.is_boolean(source) and bits >= 32 and register.bank in (SGPR, VCC):
            value = self.mask_of(value, bits)
        elif self.is_boolean(target) and (value.bits < self.size or self.varies(source, value)):
            value = value.field(0, 1)
        elif type(register) is PhysReg and register.name == "scc":
            value = nonzero(value)
        elif value.bits == 1 and type(source) is not VReg:  # SCC
            value = value.zext(bits)
        self.write(target, value)

    def mask_of(self, boolean: V, bits: int) -> V:
        """A boolean as a lane mask, in which the bits of inactive lanes mean nothing."""
        mask = self.pack(boolean)
        if self.domain.is_reference:
            mask ^= self.undefined(self.size) & ~self.pack(self.is_enabled())
        return self.anyext(mask, bits)
