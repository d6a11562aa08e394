"""What the generic instructions of an address will cost, once they are legal and have banks."""

from __future__ import annotations

from collections.abc import Container
from typing import Final

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import CONSTANT, CONSTANT_32BIT, GLOBAL, s32
from amdgpu_isel.planning.accesses import has_scalar_base, is_only_accessed
from amdgpu_isel.selectors.addressing.folding import CONDITIONS
from amdgpu_isel.targets import Subtarget

_FREE: Final = (op.G_CONSTANT, op.G_TRUNC, op.G_ANYEXT, op.G_PTRTOINT, op.G_INTTOPTR)
_SUMS: Final = (op.G_ADD, op.G_SUB, op.G_PTR_ADD)
_WIDEST_FUSED_SHIFT: Final = 4
_VGPR_PAIR: Final = 0.25  # breaks ties in favour of fewer registers
_TRIPS: Final = 4  # what a loop is taken to make


def only_vector_unit_makes(instr: Instr) -> bool:
    """Whether its result will most likely be in VGPRs, even if it is uniform."""
    if instr.opcode not in op.PLAIN_LOADS or not instr.memory:
        return instr.opcode is op.G_FPTOSI or instr.opcode is op.G_FPTOUI
    access = instr.memory[0]
    return access.align < 4 or not (
        access.address_space in (CONSTANT, CONSTANT_32BIT)
        or access.is_invariant
        or '"amdgpu-noclobber"' in access.qualifiers
    )


class Prices:
    """In machine instructions, each as often as its loop may run it."""

    def __init__(
        self, subtarget: Subtarget, values: ValueTracker, cycles: Cycles, varying: Container[VReg]
    ) -> None:
        self._subtarget, self._has = subtarget, subtarget.has
        self._values, self._cycles, self._varying = values, cycles, varying

    def is_gain(
        self, old: list[Instr], new: list[Instr], ends: list[tuple[VReg, VReg, int]]
    ) -> bool:
        """Whether `new` beats `old`, if each pointer of `ends` is to be a base plus a constant."""
        hoisted: dict[Instr | None, int] = {}  # llc takes out of a loop what does not change in it
        for instr in new:
            makers = (reg.definition for reg in instr.read_registers())
            deepest = max((hoisted.get(m, self.loop_depth(m)) for m in makers), default=0)
            hoisted[instr] = min(self.loop_depth(instr), deepest)
        accessed = {base for pointer, base, _ in ends if is_only_accessed(pointer)}
        saved = 0.0
        for instr in old:
            is_end = is_only_accessed(instr.defs[0])
            saved += self._price(instr, is_end=is_end) * _TRIPS ** self.loop_depth(instr)
        for instr in new:
            saved -= self._price(instr, is_end=instr.defs[0] in accessed) * _TRIPS ** hoisted[instr]
        for key, (pointer, base, _) in {self._unfolded(*end): end for end in ends}.items():
            if key:
                saved -= self._sum_price(base) * _TRIPS ** self.loop_depth(pointer.definition)
        return saved > 0

    def loop_depth(self, instr: Instr | None) -> int:
        """In how many loops it is, up to two. A constant is in none."""
        if instr is None or instr.opcode is op.G_CONSTANT:
            return 0
        cycle = self._cycles.innermost.get(instr.parent)
        return 0 if cycle is None else 1 if cycle.parent is None else 2

    def extension(self, *, varies: bool) -> Opcode:
        """How an access extends the 32-bit offset that it adds to a scalar base."""
        return op.G_SEXT if varies and self._has("signed-vector-offsets") else op.G_ZEXT

    def _unfolded(self, pointer: VReg, base: VReg, constant: int) -> tuple[VReg, int] | None:
        """None if the constant takes no add. Constants that can share an add give the same."""
        if not constant:
            return None
        space = pointer.type.address_space
        names = self._subtarget.modes_for(GLOBAL if space == CONSTANT else space or GLOBAL)
        if space is None:
            names = ("mubuf",)
        if not names or not is_only_accessed(pointer):
            return base, constant
        field, condition = self._subtarget.address_mode(names[0]).folded, CONDITIONS.get(names[0])
        if condition and condition.binds(self._has) and not self._values.sign_bit_is_zero(base):
            return base, constant
        return None if field.holds(constant) else (base, constant // (field.highest + 1))

    def _price(self, instr: Instr, *, is_end: bool) -> float:
        """`is_end` says that only accesses read the result."""
        opcode, result = instr.opcode, instr.defs[0]
        if opcode in _FREE:
            return 0
        if is_end and self._is_address_mode(instr):
            extension = instr.uses[1]  # the access makes that too
            return -self._price(extension.definition, is_end=False) / len(extension.users)
        if opcode in _SUMS:
            return self._sum_price(result)
        if result.type.bits <= 32:
            return 2 if opcode is op.G_MUL and result in self._varying else 1
        price = 4 if opcode is op.G_MUL else 1
        if result not in self._varying:
            return price
        if opcode is op.G_SHL and self._has("lshl-add-u64-inst"):
            count = direct_constant(instr.uses[1])
            return 0 if count is not None and count <= _WIDEST_FUSED_SHIFT else 1 + _VGPR_PAIR
        return (2 if opcode is op.G_OR else price) + _VGPR_PAIR

    def _is_address_mode(self, add: Instr) -> bool:
        if add.opcode is not op.G_PTR_ADD or add.uses[0] in self._varying:
            return False
        extension = add.uses[1].definition
        has_mode = add.defs[0] not in self._varying or has_scalar_base(self._subtarget)
        wanted = self.extension(varies=add.defs[0] in self._varying)
        is_word = extension and extension.opcode is wanted and extension.uses[0].type is s32
        return bool(has_mode and is_word)

    def _sum_price(self, result: VReg) -> float:
        if result.type.bits <= 32:
            return 1
        if result in self._varying:
            return (1 if self._has("lshl-add-u64-inst") else 2) + _VGPR_PAIR
        return 1 if self._has("scalar-add-64") else 2
