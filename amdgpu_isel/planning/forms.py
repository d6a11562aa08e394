"""The `amdgpu-form-addresses` pass: writes each address in the shape of an address mode.

Constants come out of indices and go last, where an offset field can take them. Where the part
that varies between lanes fits 32 bits, all else goes into a scalar base. The addresses that share
an index are rewritten together, and only if that is cheaper than what then falls dead.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.order import InstrOrder
from amdgpu_isel.analysis.uniformity import Uniformity
from amdgpu_isel.analysis.values import defined_by, direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import PHI_LIKE, Opcode
from amdgpu_isel.mir.operands import int_const, to_signed
from amdgpu_isel.mir.types import CONSTANT, FLAT, GLOBAL, Type, p1, s32, scalar
from amdgpu_isel.options import Options
from amdgpu_isel.planning.accesses import (
    buffer_offset,
    has_scalar_base,
    is_only_accessed,
    pointer_index,
)
from amdgpu_isel.planning.arguments import merge_argument_loads
from amdgpu_isel.planning.hoisting import hoist_repeated
from amdgpu_isel.planning.prices import Prices, only_vector_unit_makes
from amdgpu_isel.planning.sums import Expander, Sum, Term
from amdgpu_isel.targets import Subtarget

_Addresses = dict[VReg, tuple[VReg, Sum]]  # each pointer as a root and what is added to it


def form_addresses(function: Function, subtarget: Subtarget, options: Options) -> None:
    if not options.beyond_llc:
        return
    merge_argument_loads(function, subtarget)
    pointers = _indexed_pointers(function)
    offsets = [] if subtarget.has("wide-buffer-offsets") else _buffer_offsets(function)
    stepped = [phi for block in function.blocks for phi in block.phis() if _stepping(phi)]
    if not (pointers or offsets or stepped):
        return
    dominators = Dominators(function)
    cycles = Cycles(function, dominators)
    if not cycles.is_reducible:
        return
    in_vgprs = [i.defs[0] for i in function.instructions() if only_vector_unit_makes(i)]
    varying = Uniformity(function, dominators, cycles, in_vgprs).divergent
    former = _Former(function, subtarget, dominators, cycles, varying)
    for phi in stepped:
        former.step_in_sgprs(phi)
    done = former.give_scalar_bases(pointers)
    former.bring_out_constants([pointer for pointer in pointers if pointer not in done])
    former.bring_out_of_offsets(offsets)
    if len(function.blocks) > 1:
        wide = [p for p in _indexed_pointers(function) if p in varying and not _is_free(p, varying)]
        hoist_repeated(function, wide, dominators, cycles)


def _is_free(pointer: VReg, varying: set[VReg]) -> bool:
    """Whether it has the shape of a scalar base with an offset, which an access adds by itself."""
    assert pointer.definition is not None
    base, offset = pointer.definition.uses
    return base not in varying and defined_by(op.G_ZEXT, offset) is not None


def _indexed_pointers(function: Function) -> list[VReg]:
    """The sums of a pointer and a register that are accessed, at some constant offset."""
    found: dict[VReg, None] = {}
    for block in reversed(function.post_order()):
        for instr in block:
            if instr.memory and (index := pointer_index(instr)) is not None:
                add = instr.uses[index].definition
                if add and add.opcode is op.G_PTR_ADD and direct_constant(add.uses[1]) is not None:
                    add = add.uses[0].definition
                # A flat access folds only what is `inbounds`, which a new sum may not be.
                if add and add.opcode is op.G_PTR_ADD and add.defs[0].type.address_space != FLAT:
                    found[add.defs[0]] = None
    return list(found)


def _buffer_offsets(function: Function) -> list[VReg]:
    """Their sum with the offset field wraps at 32 bits, as the program's own sums do."""
    code = (instr for block in reversed(function.post_order()) for instr in block if instr.memory)
    return list(dict.fromkeys(filter(None, map(buffer_offset, code))))


def _stepping(phi: Instr) -> tuple[int, Instr] | None:
    """For a pointer that a loop advances: the place of its first value, and the add."""
    if phi.opcode is op.G_PHI and phi.defs[0].type is p1 and len(phi.uses) == 4:
        for place in (0, 2):
            add = phi.uses[2 - place].definition
            if add and add.opcode is op.G_PTR_ADD and add.uses[0] is phi.defs[0]:
                return place, add
    return None


class _Former:
    def __init__(
        self,
        function: Function,
        subtarget: Subtarget,
        dominators: Dominators,
        cycles: Cycles,
        varying: set[VReg],
    ) -> None:
        self._function, self._subtarget = function, subtarget
        self._dominators, self._varying = dominators, varying
        self._values = ValueTracker(function, subtarget)
        self._prices = Prices(subtarget, self._values, cycles, varying)
        self._builder, self._order = Builder(function), InstrOrder()
        self._made: dict[tuple[object, ...], list[Instr]] = {}
        self._fresh: list[Instr] = []
        self._parting_expander: Expander | None = None

    @property
    def _parting(self) -> Expander:
        if self._parting_expander is None:
            self._parting_expander = Expander(self._values, self._varying)
        return self._parting_expander

    def step_in_sgprs(self, phi: Instr) -> None:
        """Lanes that advance by one stride share a scalar pointer, and each keeps its offset."""
        if (found := _stepping(phi)) is None:
            return
        (place, add), pointer = found, phi.defs[0]
        first, entry = phi.uses[place : place + 2]
        if add.uses[1] in self._varying or first not in self._varying or not first.definition:
            return
        root, total = self._parting.address(first)
        is_accessed = is_only_accessed(pointer, add) and is_only_accessed(add.defs[0], phi)
        if not is_accessed or self.scalar_base_obstacle(first, root, total):
            return
        if not all(reg.definition for reg in (root, *(term.reg for term in total.terms))):
            return
        start, offset, constant = self._scalar_base_and_offset(first, root, total)
        self._fresh.clear()
        builder = self._builder
        shared, stepped = (self._function.new_register(p1) for _ in range(2))
        edges = [builder.offset_pointer(start, constant), entry, stepped, phi.uses[3 - place]]
        builder.before(phi).build(op.G_PHI, shared, *edges)
        builder.before(add).build(op.G_PTR_ADD, stepped, shared, add.uses[1])
        add.update(uses=[stepped, offset])
        add.flags = 0
        builder.after_phis(phi.parent).build(op.G_PTR_ADD, pointer, shared, offset)
        self._erase(_dying_with([phi], set()))

    def give_scalar_bases(self, pointers: list[VReg]) -> set[VReg]:
        """Gives the pointers that are now a scalar base, a 32-bit offset and a constant."""
        addresses: _Addresses = {}
        for pointer in pointers:
            if pointer.type.address_space in (GLOBAL, CONSTANT):
                root, total = self._parting.address(pointer)
                if not (obstacle := self.scalar_base_obstacle(pointer, root, total)):
                    addresses[pointer] = root, total
                elif self._function.observer and pointer.definition:
                    self._function.observer.remark(
                        pointer.definition, f"no scalar base: {obstacle}"
                    )
        done: set[VReg] = set()
        for group in self._by_index(addresses):
            if self._commit(group, [self._with_scalar_base(p, *group[p]) for p in group]):
                done.update(group)
        return done

    def scalar_base_obstacle(self, pointer: VReg, root: VReg, total: Sum) -> str:
        """Why the address cannot be a scalar base plus a 32-bit offset; empty if it can."""
        if root in self._varying:
            return "its base differs between lanes"
        if pointer in self._varying and not has_scalar_base(self._subtarget):
            return "the chip has no such address mode"
        if not self._narrow_part(total).terms:
            return "its index is not known to span less than 4 GiB"
        return ""

    def bring_out_constants(self, pointers: list[VReg]) -> None:
        expander = Expander(self._values)
        addresses = {p: expander.address(p) for p in pointers if p.definition}
        for group in self._by_index(addresses):
            group = {pointer: parts for pointer, parts in group.items() if parts[1].constant}
            self._commit(group, [self._with_constant_last(p, *group[p]) for p in group])

    def bring_out_of_offsets(self, offsets: list[VReg]) -> None:
        expander = Expander(self._values)
        sums = {offset: expander.offset(offset) for offset in offsets if offset.definition}
        found = {
            offset: (offset, total)
            for offset, total in sums.items()
            if total.terms and total.constant
        }
        for group in self._by_index(found):
            self._commit(group, [self._offset_less_constant(*each) for each in group.values()])

    def _by_index(self, addresses: _Addresses) -> Iterable[_Addresses]:
        groups: dict[frozenset[VReg], _Addresses] = {}
        for pointer, parts in addresses.items():
            index = frozenset(term.reg for term in parts[1].terms)
            groups.setdefault(index & self._varying or index, {})[pointer] = parts
        for group in groups.values():  # what an earlier group left dead is gone
            yield {
                pointer: (root, total)
                for pointer, (root, total) in group.items()
                if all(reg.definition for reg in (pointer, root, *(t.reg for t in total.terms)))
            }

    def _narrow_part(self, total: Sum) -> Sum:
        """All the terms if they span less than 32 bits, or else the varying ones if those do."""
        varying = {term: k for term, k in total.terms.items() if term.reg in self._varying}
        for terms in (total.terms, varying):
            least, greatest = self._parting.bounds(Sum(terms))
            if self._prices.extension(varies=bool(varying)) is op.G_SEXT:
                if least >= -1 << 31 and greatest < 1 << 31:
                    return Sum(terms)
            elif greatest - min(least, 0) < 1 << 32:
                return Sum(terms, -min(least, 0))
        return Sum({})

    # Building. Each form gives a pointer, and the constant that is still to be added to it.

    def _with_scalar_base(self, pointer: VReg, root: VReg, total: Sum) -> tuple[VReg, int]:
        base, offset, constant = self._scalar_base_and_offset(pointer, root, total)
        return self._value(op.G_PTR_ADD, pointer.type, base, offset), constant

    def _scalar_base_and_offset(
        self, pointer: VReg, root: VReg, total: Sum
    ) -> tuple[VReg, VReg, int]:
        narrow = self._narrow_part(total)
        rest = total.plus(narrow.times(-1))
        base, _ = self._with_constant_last(pointer, root, rest)
        offset = self._sum(narrow.terms, s32)
        if narrow.constant:
            offset = self._value(op.G_ADD, s32, offset, self._constant(s32, narrow.constant))
        extension = self._prices.extension(varies=offset in self._varying)
        return base, self._value(extension, scalar(pointer.type.bits), offset), rest.constant

    def _with_constant_last(self, pointer: VReg, root: VReg, total: Sum) -> tuple[VReg, int]:
        assert pointer.definition is not None
        self._builder.before(pointer.definition)
        levels: dict[int, dict[Term, int]] = {}  # what a loop does not change is added outside it
        for term, factor in total.terms.items():
            levels.setdefault(self._prices.loop_depth(term.reg.definition), {})[term] = factor
        for _, terms in sorted(levels.items()):
            offset = self._sum(terms, scalar(pointer.type.bits))
            root = self._value(op.G_PTR_ADD, pointer.type, root, offset)
        return root, total.constant

    def _offset_less_constant(self, offset: VReg, total: Sum) -> tuple[VReg, int]:
        assert offset.definition is not None
        self._builder.before(offset.definition)
        return self._sum(total.terms, s32), total.constant

    def _sum(self, terms: dict[Term, int], ty: Type) -> VReg:
        """Uniform terms go first, so that their sum is scalar. A common factor goes last."""
        ordered = sorted(terms, key=lambda term: term.reg in self._varying)
        scale = terms[ordered[0]] if len(set(terms.values())) == 1 else 1
        total, *others = (self._times(self._read(t, ty), terms[t] // scale) for t in ordered)
        for other in others:
            total = self._value(op.G_ADD, ty, total, other)
        return self._times(total, scale)

    def _read(self, term: Term, ty: Type) -> VReg:
        value, reading = term
        resize = op.G_TRUNC if value.type.bits > ty.bits else reading
        return value if value.type is ty else self._value(resize, ty, value)

    def _times(self, value: VReg, factor: int) -> VReg:
        ty: Type = value.type
        factor %= 1 << ty.bits
        if factor.bit_count() != 1:
            return self._value(op.G_MUL, ty, value, self._constant(ty, factor))
        count = factor.bit_length() - 1
        return self._value(op.G_SHL, ty, value, self._constant(s32, count)) if count else value

    def _constant(self, ty: Type, value: int) -> VReg:
        return self._value(op.G_CONSTANT, ty, int_const(ty.bits, value))

    def _value(self, opcode: Opcode, ty: Type, *uses: Operand) -> VReg:
        """The result of such an instruction: one that is at hand already, or a new one."""
        twins = self._made.setdefault((opcode, ty, *uses), [])
        for twin in twins[-4:]:
            if self._is_at_hand(twin):
                known: VReg = twin.defs[0]
                return known
        made = self._builder.emit(opcode, [ty], uses)
        twins.append(made)
        self._fresh.append(made)
        result: VReg = made.defs[0]
        if not self._varying.isdisjoint(made.read_registers()):
            self._varying.add(result)
        return result

    def _is_at_hand(self, instr: Instr) -> bool:
        point = self._builder.point
        if instr.block is None or point is None:
            return False
        if instr.block is point.block:
            return self._order.precedes(instr, point)
        return self._dominators.block_dominates(instr.block, point.parent)

    # Deciding.

    def _commit(self, group: _Addresses, forms: list[tuple[VReg, int]]) -> bool:
        """Put the forms in the pointers' places if that pays, and else take them out again."""
        fresh, self._fresh = self._fresh, []
        replaced = [pointer.definition for pointer in group if pointer.definition]
        dying = _dying_with(replaced, {base for base, _ in forms})
        ends = [
            (p, base, to_signed(k, p.type.bits)) for p, (base, k) in zip(group, forms, strict=True)
        ]
        if not self._prices.is_gain(dying, fresh, ends):
            self._erase(reversed(fresh))
            return False
        for pointer, base, constant in ends:
            assert pointer.definition is not None
            builder = self._builder.before(pointer.definition)
            offset = builder.constant(scalar(pointer.type.bits), constant)
            builder.build(op.G_PTR_ADD if base.type.is_pointer else op.G_ADD, pointer, base, offset)
        self._erase(dying)
        return True

    def _erase(self, instrs: Iterable[Instr]) -> None:
        for instr in instrs:
            self._order.forget(instr)
            instr.erase()


def _dying_with(instrs: list[Instr], kept: set[VReg]) -> list[Instr]:
    """The instructions, and all that only they keep alive."""
    dying, lost_users = dict.fromkeys(instrs), Counter[VReg]()
    pending = instrs.copy()
    while pending:
        for reg in dict.fromkeys(pending.pop().read_registers()):
            lost_users[reg] += 1
            maker = reg.definition
            if lost_users[reg] < len(reg.users) or reg in kept or maker is None or maker in dying:
                continue
            is_pure = maker.opcode.is_generic and not (maker.memory or maker.has_effects)
            if is_pure and len(maker.defs) == 1 and not maker.opcode.traits & PHI_LIKE:
                dying[maker] = None
                pending.append(maker)
    return list(dying)
