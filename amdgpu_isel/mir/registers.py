"""Register banks, register classes, physical registers and subregister indices.

All are interned and built on first use from `data/registers.yaml`. A class is a set of
registers of one width, held as a bit mask with one bit for each place where such a register can
start, so that LLVM's relations between classes are plain set algebra.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Final

from amdgpu_isel import tables
from amdgpu_isel.mir.interning import interned

Bank = str
SGPR: Final[Bank] = "sgpr"
VGPR: Final[Bank] = "vgpr"
AGPR: Final[Bank] = "agpr"
VCC: Final[Bank] = "vcc"
BANKS: Final = (SGPR, VGPR, AGPR, VCC)

_MAX_DWORDS: Final = 32


class SubReg:
    """A subregister index: `bits` bits of a register, from bit `offset`."""

    __slots__ = ("name", "text", "offset", "bits")

    def __init__(self, name: str, offset: int, bits: int) -> None:
        self.name = name
        self.text = f"%subreg.{name}"
        self.offset = offset
        self.bits = bits

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return subreg, (self.name,)


class RegClass:
    """A set of registers that a virtual register or an operand may take."""

    __slots__ = (
        "name",
        "bits",
        "bank",
        "allocatable",
        "has_sgprs",
        "has_vgprs",
        "has_agprs",
        "_members",
        "_dwords",
        "_common",
    )

    def __init__(self, name: str, bits: int, entry: dict[str, Any]) -> None:
        layout = _layout()
        self.name = name
        self.bits = bits
        self.allocatable: bool = entry.get("allocatable", True)
        self._dwords = _dwords(bits)
        self._members: int = layout.members(entry, self._dwords)
        self._common: dict[RegClass, RegClass | None] = {}
        self.has_sgprs = bool(self._members & layout.bank_masks[SGPR])
        self.has_vgprs = bool(self._members & layout.bank_masks[VGPR]) or entry.get("bank") == VGPR
        self.has_agprs = bool(self._members & layout.bank_masks[AGPR])
        self.bank = VGPR if self.has_vgprs else AGPR if self.has_agprs else SGPR

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return reg_class, (self.name,)

    def contains(self, register: PhysReg) -> bool:
        return _dwords(register.bits) == self._dwords and bool(register._place & self._members)

    def is_subclass_of(self, other: RegClass) -> bool:
        """Whether every register of this class is in `other`. A class is its own subclass."""
        return (
            self._dwords == other._dwords
            and self.bits >= other.bits
            and not self._members & ~other._members
        )

    def common_subclass(self, other: RegClass) -> RegClass | None:
        """The largest class that lies within both."""
        if other not in self._common:
            self._common[other] = self._intersect(other)
        return self._common[other]

    def _intersect(self, other: RegClass) -> RegClass | None:
        if self.is_subclass_of(other):
            return self
        if other.is_subclass_of(self):
            return other
        return next((part for part in self._subclasses() if part.is_subclass_of(other)), None)

    def _subclasses(self) -> list[RegClass]:
        return [other for other in _classes_by_size(self._dwords) if other.is_subclass_of(self)]

    def allocatable_class(self) -> RegClass | None:
        """The largest subclass that a virtual register may have."""
        return self if self.allocatable else _allocatable_subclass(self)

    def with_subreg(self, index: SubReg) -> RegClass | None:
        """The largest subclass in which every register has the part `index`."""
        return _subclass_with_part(self, index)

    def subreg_class(self, index: SubReg) -> RegClass | None:
        """The smallest class that holds the part `index` of this class's registers."""
        return _class_of_part(self, index)


class PhysReg:
    """A physical register, or a tuple of consecutive ones."""

    __slots__ = ("name", "text", "bank", "bits", "units", "_place")

    def __init__(
        self, name: str, bank: Bank | None, bits: int, units: tuple[str, ...], place: int
    ) -> None:
        self.name = name
        self.text = f"${name}"
        self.bank = bank
        self.bits = bits
        self.units = units
        self._place = place

    @property
    def base_class(self) -> RegClass | None:
        return _base_class(self)

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return phys_reg, (self.name,)


class _Layout:
    """The table, and the bit that stands for each register in a class's mask."""

    def __init__(self) -> None:
        self.table = table = tables.load("registers.yaml")
        self.files: dict[str, dict[str, Any]] = table["files"]
        self.named_bits: dict[str, int] = {
            name: bits for bits, names in table["named"].items() for name in names
        }
        self.named = {name: 1 << bit for bit, name in enumerate(self.named_bits)}
        self.bank_masks = {SGPR: (1 << len(self.named)) - 1, VGPR: 0, AGPR: 0}
        # Each file has a run of bits for its registers, then one for their 16-bit halves.
        self.first_bit: dict[str, int] = {}
        next_bit = len(self.named)
        for name, file in self.files.items():
            self.first_bit[name] = next_bit
            self.bank_masks[file["bank"]] |= _run(0, 2 * file["count"], 1) << next_bit
            next_bit += 2 * file["count"]
        self.classes: dict[str, tuple[int, dict[str, Any]]] = {
            pattern.replace("*", str(bits)): (bits, entry)
            for group in table["classes"]
            for bits in group["widths"]
            for pattern, entry in group["classes"].items()
        }

    def tuples(self, file_name: str, dwords: int, limits: dict[str, Any]) -> int:
        """The mask of a file's tuples of one length, within the limits of a class entry."""
        file = self.files[file_name]
        step = min(file["alignment"], 1 << (dwords - 1).bit_length())
        if file["bank"] == SGPR:
            start, end = limits.get("sgprs", (0, file["count"]))
        else:
            start, end = 0, limits.get("below", file["count"])
            step = 2 if limits.get("even") else step
        return _run(start, end - dwords + 1, step) << self.first_bit[file_name]

    def halves(self, file_name: str, registers: int) -> int:
        count: int = self.files[file_name]["count"]
        return registers << count

    def members(self, entry: dict[str, Any], dwords: int) -> int:
        mask = 0
        for name in entry.get("of", ()):
            if name in self.files:
                mask |= self.tuples(name, dwords, entry)
            else:
                mask |= self.named.get(name) or reg_class(name)._members
        for name in entry.get("halves", ()):
            mask |= self.halves(name, self.tuples(name, 1, entry))
        for name in entry.get("except", ()):
            mask &= ~self.named[name]
        return mask

    def parts(self, whole: RegClass, index: SubReg) -> tuple[int, int]:
        """The members of `whole` that have the part `index`, and the mask of those parts."""
        if index.offset + index.bits > whole.bits or index.bits == whole.bits:
            return 0, 0
        skip = index.offset // 32
        owners = parts = 0
        for name in self.files:
            starts = self.tuples(name, whole._dwords, {}) & whole._members
            found = starts << skip & self.tuples(name, _dwords(index.bits), {})
            owners |= found >> skip
            parts |= self.halves(name, found) if index.bits == 16 else found
        for name, place in self.named.items():
            if not place & whole._members:
                continue
            units = self.table["parts"].get(name, [name] if whole.bits == 32 else [])
            if skip < len(units):
                owners |= place
                # The halves of named registers share a class with those of the trap temporaries.
                half = self.halves("ttmp", 1 << self.first_bit["ttmp"])
                parts |= half if index.bits == 16 else self.named[units[skip]]
        return owners, parts


_layout = cache(_Layout)


def _dwords(bits: int) -> int:
    return (bits + 31) // 32


def _run(start: int, end: int, step: int) -> int:
    """The mask with the bits `range(start, end, step)`."""
    count = len(range(start, end, step))
    return ((1 << count * step) - 1) // ((1 << step) - 1) << start


@interned
def reg_class(name: str) -> RegClass:
    """The class that MIR calls `name`. Raises KeyError."""
    return RegClass(name, *_layout().classes[name])


def reg_class_names() -> list[str]:
    return list(_layout().classes)


@cache
def _classes_by_size(dwords: int) -> list[RegClass]:
    """The non-empty classes of one length in LLVM's order, in which supersets come first."""
    names = [name for name, (bits, _) in _layout().classes.items() if _dwords(bits) == dwords]
    classes = [found for found in map(reg_class, names) if found._members]
    return sorted(classes, key=lambda found: (found.bits, -found._members.bit_count(), found.name))


@cache
def _allocatable_subclass(whole: RegClass) -> RegClass | None:
    return next((part for part in whole._subclasses() if part.allocatable), None)


@cache
def _subclass_with_part(whole: RegClass, index: SubReg) -> RegClass | None:
    owners, _ = _layout().parts(whole, index)
    if owners and owners == whole._members:
        return whole
    return next((part for part in whole._subclasses() if not part._members & ~owners), None)


@cache
def _class_of_part(whole: RegClass, index: SubReg) -> RegClass | None:
    _, parts = _layout().parts(whole, index)
    # Only VGPRs have a high half that an instruction can name.
    if not parts or (index.offset % 32 and not whole.has_vgprs):
        return None
    if index.bits == 16 and whole.has_vgprs:
        parts &= _layout().bank_masks[VGPR]
    holders = reversed(_classes_by_size(_dwords(index.bits)))
    return next((holder for holder in holders if not parts & ~holder._members), None)


@cache
def class_for(bank: Bank, bits: int, aligned: bool) -> RegClass | None:
    """The class for a value of exactly `bits` bits. `aligned` asks for even VGPR tuples."""
    layout = _layout()
    names = layout.table["bank_classes"].get(bank)
    if names is None:
        return None
    name = names.get(bits)
    if name is None:
        name = names["wider"].replace("*", str(bits))
        name += "_align2" if aligned and bank != SGPR else ""
    return reg_class(name) if name in layout.classes else None


@cache
def _base_class(register: PhysReg) -> RegClass | None:
    layout = _layout()
    if register.name.endswith("_hi16") and register.bank != VGPR:
        return None
    for pattern in layout.table["base_classes"]:
        name = pattern.replace("*", str(register.bits))
        if name in layout.classes and reg_class(name).contains(register):
            return reg_class(name)
    return None


@interned
def phys_reg(name: str) -> PhysReg:
    """The register that MIR calls `$name`. Raises KeyError."""
    layout = _layout()
    if name in layout.table["state"]:
        return PhysReg(name, None, 0, (), 0)
    if name in layout.named:
        units = tuple(layout.table["parts"].get(name, (name,)))
        return PhysReg(name, SGPR, layout.named_bits[name], units, layout.named[name])

    is_half = name.endswith(("_lo16", "_hi16"))
    units = tuple((name[:-5] if is_half else name).split("_"))
    file, number = name[:4], units[0][4:]
    if file not in layout.files or not number.isdecimal() or len(number) > 4:
        raise KeyError(name)
    first, length = int(number), len(units)
    place = 1 << layout.first_bit[file] + first & layout.tuples(file, length, {})
    if (
        not place
        or units != tuple(f"{file}{first + step}" for step in range(length))
        or f"sgpr_{32 * length}" not in layout.classes
        or (is_half and length > 1)
    ):
        raise KeyError(name)
    bank = layout.files[file]["bank"]
    if is_half:
        return PhysReg(name, bank, 16, units, layout.halves(file, place))
    return PhysReg(name, bank, 32 * length, units, place)


@interned
def subreg_at(offset_bits: int, bits: int) -> SubReg | None:
    """The index of `bits` bits from bit `offset_bits`, if LLVM has one."""
    first, within = divmod(offset_bits, 32)
    if offset_bits < 0 or offset_bits + bits > 32 * _MAX_DWORDS:
        return None
    if bits == 16 and within in (0, 16):
        half = "hi16" if within else "lo16"
        return SubReg(f"sub{first}_{half}" if first else half, offset_bits, bits)
    if within or bits % 32 or bits // 32 not in _layout().table["subregister_lengths"]:
        return None
    name = "_".join(f"sub{first + step}" for step in range(bits // 32))
    return SubReg(name, offset_bits, bits)


@cache
def subreg(name: str) -> SubReg:
    """The index that MIR calls `name`. Raises KeyError."""
    words = name.split("_")
    number = words[0].removeprefix("sub")
    offset = 32 * int(number) if number.isdecimal() and len(number) <= 2 else 0
    if words[-1] in ("lo16", "hi16"):
        index = subreg_at(offset + 16 * (words[-1] == "hi16"), 16)
    else:
        index = subreg_at(offset, 32 * len(words))
    if index is None or index.name != name:
        raise KeyError(name)
    return index


@cache
def subreg_number(index: SubReg) -> int:
    """LLVM's number for an index of whole registers. The indexing pseudos take it as an operand."""
    lengths = _layout().table["subregister_lengths"]
    first, dwords = index.offset // 32, index.bits // 32
    earlier = sum(start + length <= _MAX_DWORDS for start in range(first) for length in lengths)
    # Each register's two halves have numbers too: those of sub0 before it, the others' after.
    halves = 2 * (first + (first == 0 or dwords > 1))
    return int(1 + earlier + halves + lengths.index(dwords))


def sgpr_tuple(first: int, count: int) -> str:
    return "_".join(f"sgpr{number}" for number in range(first, first + count))
