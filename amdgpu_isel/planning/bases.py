"""The `amdgpu-share-bases` pass: accesses whose offsets are out of range share a few adds.

In each block, the accesses at constant offsets from one pointer are planned together.
"""

from __future__ import annotations

from typing import Final, NamedTuple

from amdgpu_isel.analysis.addresses import Displaced, base_and_offset, base_and_unsigned_index
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import constant_of, defined_by, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.flags import INBOUNDS, NUW
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR, VGPR, Bank
from amdgpu_isel.mir.types import scalar
from amdgpu_isel.options import Options
from amdgpu_isel.planning.accesses import offset_field, pointer_index
from amdgpu_isel.selectors.addressing.folding import CONDITIONS
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.covering import cover

_LONGEST_CHAIN: Final = 8


class _Access(NamedTuple):
    instr: Instr
    place: int  # of the pointer among its sources
    offset: int
    flags: int  # those that all the adds on the way have
    is_chained: bool  # whether more than the last add has a part of the offset


def share_bases(function: Function, subtarget: Subtarget, options: Options) -> None:
    if not options.beyond_llc or not function.blocks:
        return
    planner = _Planner(function, subtarget, options)
    for block in function.blocks:
        groups: dict[tuple[VReg, str], list[_Access]] = {}
        for instr in block:
            if not instr.memory or (place := pointer_index(instr)) is None:
                continue
            pointer = instr.uses[place]
            is_scalar = bool(instr.defs) and instr.defs[0].bank == SGPR
            field = offset_field(subtarget, instr, pointer.type.address_space, is_scalar=is_scalar)
            root, offset, flags = planner.peeled(pointer)
            if field:
                is_chained = offset != base_and_offset(pointer).offset
                access = _Access(instr, place, offset, flags, is_chained)
                groups.setdefault((root, field), []).append(access)
        for (root, field), accesses in groups.items():
            planner.plan(root, field, accesses)


class _Planner(Builder):
    def __init__(self, function: Function, subtarget: Subtarget, options: Options) -> None:
        super().__init__(function)
        self._subtarget, self._batch = subtarget, options.batch
        self._values = ValueTracker(function, subtarget)

    def peeled(self, pointer: VReg) -> Displaced:
        """A pointer, or an integer that stands for one, less all the constants added to it."""
        root, total, shared = source_of(pointer), 0, NUW | INBOUNDS
        for _ in range(_LONGEST_CHAIN):
            base, offset, flags = self._one_step(root)
            if base is root or (base.type.is_pointer and base.type is not pointer.type):
                break
            root, total, shared = source_of(base), total + offset, shared & flags
        return Displaced(root, to_signed(total, pointer.type.bits), shared)

    def _one_step(self, address: VReg) -> Displaced:
        if address.type.bits == 32:  # an object in LDS has a constant address
            if (add := defined_by(op.G_PTR_ADD, address)) and add.uses[1].type.bits == 32:
                start = constant_of(add.uses[0])
                if start is not None:
                    return Displaced(add.uses[1], start)
            if (cast := defined_by(op.G_INTTOPTR, address)) and cast.uses[0].type.bits == 32:
                return Displaced(cast.uses[0], 0)
        return base_and_offset(address)

    def plan(self, root: VReg, field: str, accesses: list[_Access]) -> None:
        reach = self._subtarget.address_mode(field).folded
        offsets = {access.offset for access in accesses}
        is_plain = not any(access.is_chained for access in accesses)
        if (is_plain and all(map(reach.holds, offsets))) or not reach.highest:
            return
        flags = self._flags_that_fold(root, field, accesses)
        if flags is None:
            return
        far = sorted(o for o in offsets if not (reach.holds(o) or self._has_spare(root, field, o)))
        condition = CONDITIONS.get(field)
        is_free = condition is None or not condition.binds(self._subtarget.has)
        anchors = cover(reach, far, anywhere=is_free, batch=self._batch)
        bases: dict[int, VReg] = {}
        for access in accesses:
            anchor = anchors.get(access.offset, 0)
            if anchor or access.is_chained:
                pointer = access.instr.uses[access.place]
                self.before(access.instr)
                if anchor not in bases:
                    bases[anchor] = self._base(root, pointer, field, anchor, bases)
                moved = self._displaced(bases[anchor], access.offset - anchor, flags)
                access.instr.set_use(access.place, self._in(pointer.bank, moved))
                if anchor and self.function.observer:
                    self.function.observer.rebased(access.instr, bases[anchor], anchor)

    def _flags_that_fold(self, root: VReg, field: str, accesses: list[_Access]) -> int | None:
        """For an add from one accessed address up to another. None if such an add cannot fold."""
        condition = CONDITIONS.get(field)
        if condition is None or not condition.binds(self._subtarget.has):
            return 0
        flags = condition.flags
        for access in accesses:
            flags &= access.flags
        is_above_zero = condition.nonnegative_base and self._values.sign_bit_is_zero(root)
        return flags if flags or is_above_zero else None

    def _has_spare(self, root: VReg, field: str, offset: int) -> bool:
        """Whether the address mode has a register to spare for what its field cannot hold."""
        has_register = field in ("smem", "mubuf") or (field == "global" and root.bank == SGPR)
        return has_register and 0 <= offset < 1 << 32

    def _base(
        self, root: VReg, like: VReg, field: str, anchor: int, bases: dict[int, VReg]
    ) -> VReg:
        if root.type is not like.type:
            root = self.build(op.G_INTTOPTR, self.function.new_register(like.type, root.bank), root)
        if not anchor:
            return root
        parts = base_and_unsigned_index(root) if field == "global" and root.bank == VGPR else None
        if parts and root.definition and (uniform := source_of(parts[0])).bank == SGPR:
            # The scalar unit makes the add, and the access keeps its one VGPR.
            start = self._in(VGPR, self._displaced(uniform, anchor))
            index = root.definition.uses[1]
            return self.build(
                op.G_PTR_ADD, self.function.new_register(like.type, VGPR), start, index
            )
        stride = next((each for each in bases if each), 0)
        takes_no_literal = root.type.bits == 64 and self._subtarget.has("lshl-add-u64-inst")
        if takes_no_literal and root.bank == VGPR and anchor - stride in bases:
            return self._displaced(bases[anchor - stride], stride)  # one constant serves all
        return self._displaced(root, anchor)

    def _displaced(self, base: VReg, offset: int, flags: int = 0) -> VReg:
        if not offset:
            return base
        amount = self.constant(self.function.new_register(scalar(base.type.bits), SGPR), offset)
        result = self.function.new_register(base.type, base.bank)
        return self.build(op.G_PTR_ADD, result, base, self._in(base.bank, amount), flags=flags)

    def _in(self, bank: Bank | None, value: VReg) -> VReg:
        if value.bank == bank or bank == SGPR:
            return value
        return self.copy(self.function.new_register(value.type, bank), value)
