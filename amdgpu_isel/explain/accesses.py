"""Puts an address mode's decision into words: the fact, what it cost, and the remedy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from amdgpu_isel.explain.findings import counted
from amdgpu_isel.explain.other_chips import Question, chips_in_range, chips_in_words
from amdgpu_isel.explain.recorder import SHARED_BASE, Note
from amdgpu_isel.explain.records import Access, MachineInstr
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import FLAT, PRIVATE
from amdgpu_isel.selectors.addressing import address as why
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.targets import OffsetRange, Subtarget

_OUTSIDE = "{offset} is outside {range}"
_INSIDE = "{offset} is in {range}"
_FACTS = {
    "": _INSIDE + ", and folds",
    why.OUT_OF_RANGE: _OUTSIDE,
    why.IN_SOFFSET: _OUTSIDE + ", so it goes in an SGPR",
    why.SPLIT: _OUTSIDE + ", so {rest} goes in a VGPR and {folded} folds",
    SHARED_BASE: _OUTSIDE + ", so {rest} goes in a shared base and {folded} folds",
    why.NO_FIELD: "{cpu} has no offset field for {offset} in this mode",
    why.ERRATUM: _OUTSIDE + ", narrowed by the erratum {errata}",
}
_NO_ROOM = "{offset} does not fold, as {cpu} takes no offset in this mode"
# Any other reason is a condition that an offset in range did not meet.
_CONDITION = _INSIDE + ", but {reason}"
_REMEDIES = {
    why.NOT_INBOUNDS: "mark the add inbounds, or use a global pointer",
    why.MAY_WRAP: "mark the add nuw",
    why.SIGN_UNKNOWN: "mask the base, so that its sign bit is known to be 0",
}
_SIGN_REMEDIES = {
    "ds": "or use +unsafe-ds-offset-folding",
    "scratch": "or mark the add nuw",
}
_NO_RANGE = OffsetRange(0, 0)


def describe_accesses(
    notes: Sequence[Note],
    chip: Subtarget,
    became: Mapping[Note, Sequence[MachineInstr]],
    code: Mapping[Instr, MachineInstr],
) -> dict[Note, Access]:
    addresses = {note: note.address for note in notes if note.address}
    wanted = {
        note: _question(address, note.address_space)
        for note, address in addresses.items()
        if address.reason in _FACTS and address.reason
    }
    elsewhere = chips_in_range(chip, set(wanted.values()))
    sharers = Counter(note.adders[0] for note in addresses if note.adders)

    def describe(note: Note, address: Address) -> Access:
        memory = _memory(address, note.address_space)
        mode = chip.address_modes.get(address.limits)
        limits = mode.folded if mode else _NO_RANGE
        price = [code[note.move]] if note.move else []
        price += [instr for adder in note.adders for instr in became.get(adder, ())]
        others = elsewhere[wanted[note]] if note in wanted else ()
        return Access(
            memory,
            address.mode,
            address.limits,
            limits.lowest,
            limits.highest,
            address.offset,
            address.folded,
            address.reason,
            _fact(address, chip, limits, mode.errata if mode else ()),
            _cost(price, sharers[note.adders[0]] if note.adders else 1),
            _other_chips(memory, others, chip) if note in wanted else _remedy(address),
            others,
            tuple(adder.index for adder in note.adders),
        )

    return {note: describe(note, address) for note, address in addresses.items()}


def _memory(address: Address, space: int | None) -> str:
    """What the access reaches, in a word that is the same on every chip."""
    unit = address.mode.split()[0]
    if unit == "smem":
        return "scalar buffer" if address.limits == "smem_buffer" else "scalar"
    if unit in ("ds", "buffer"):
        return "LDS" if unit == "ds" else unit
    if space == PRIVATE:
        return "private"
    return "flat" if space == FLAT and unit == "flat" else "global"


def _question(address: Address, space: int | None) -> Question:
    memory = _memory(address, space)
    # Unless it is a constant, a scalar buffer's offset stands beside an SGPR.
    has_register = memory == "scalar buffer" and address.reason != why.IN_SOFFSET
    return memory, "smem_soffset" if has_register else address.limits, address.offset


def _fact(address: Address, chip: Subtarget, limits: OffsetRange, errata: Sequence[str]) -> str:
    if not address.offset:
        return "no constant offset"
    is_empty = not limits.highest and address.reason == why.OUT_OF_RANGE
    return (_NO_ROOM if is_empty else _FACTS.get(address.reason, _CONDITION)).format(
        offset=address.offset,
        folded=address.folded,
        rest=address.offset - address.folded,
        reason=address.reason,
        cpu=chip.name,
        range=f"{chip.name}'s {address.limits} range {limits}",
        errata=" and ".join(errata),
    )


def _cost(price: Sequence[MachineInstr], accesses: int) -> str:
    """`price` is what the selected function really spends on adding the offset."""
    kinds = Counter(f"{instr.unit} {_kind(instr)}" for instr in price if instr.unit != "pseudo")
    if not kinds:
        return ""
    ordered = sorted(kinds, key=lambda kind: kind.split()[::-1])
    *others, last = (counted(kinds[kind], kind) for kind in ordered)
    parts = f"{', '.join(others)} and {last}" if others else last
    return f"costs {parts}" + (f", shared by {accesses} accesses" if accesses > 1 else "")


def _kind(instr: MachineInstr) -> str:
    return "add" if "_ADD" in instr.opcode else "move" if "_MOV" in instr.opcode else "operation"


def _remedy(address: Address) -> str:
    remedy = _REMEDIES.get(address.reason, "")
    second = _SIGN_REMEDIES.get(address.mode.split()[0])
    return f"{remedy}, {second}" if second and address.reason == why.SIGN_UNKNOWN else remedy


def _other_chips(memory: str, names: tuple[str, ...], chip: Subtarget) -> str:
    if not names:
        return "no chip has room for it: move the base nearer"
    # Elsewhere than in these, an offset in range must meet a condition too.
    verb = "folds" if memory in ("global", "scalar") else "is in range"
    return f"{verb} on {chips_in_words(names, chip.catalog)}"
