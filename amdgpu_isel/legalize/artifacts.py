"""Folds away the casts, merges and unmerges that actions leave between each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Final

from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.parts import chunks
from amdgpu_isel.legalize.query import Action, Query
from amdgpu_isel.legalize.value_finder import CASTS, find_value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import HINT, Opcode
from amdgpu_isel.mir.types import Type, scalar

_EXTENSIONS: Final = CASTS - {op.G_TRUNC}
_MERGES: Final = frozenset((op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS))
ARTIFACTS: Final = CASTS | _MERGES | {op.G_UNMERGE_VALUES, op.G_EXTRACT, op.G_INSERT}
# These get another look when something that they read has changed.
_REVISITED: Final = CASTS | {op.G_UNMERGE_VALUES, op.G_EXTRACT, op.G_BUILD_VECTOR}
# A register that gains users passes the news to its old ones too, unless that could be quadratic.
_MAX_OLD_USERS: Final = 64


class ArtifactCombiner:
    """Each fold looks up from one artifact. Its users hear of the change through the listener."""

    def __init__(self, legalizer: ActionBuilder) -> None:
        self.b = legalizer
        self.rules = legalizer.rules
        self._updated: list[VReg] = []
        self._folds: dict[Opcode, Callable[[Instr, Instr], bool]] = {
            **dict.fromkeys(_EXTENSIONS, self._extension),
            **dict.fromkeys(_MERGES, self._merge),
            op.G_TRUNC: self._truncation,
            op.G_UNMERGE_VALUES: self._unmerge,
            op.G_EXTRACT: self._extract,
        }

    def combine(self, instr: Instr) -> bool:
        """Whether `instr` has been made redundant, and is for the caller to erase."""
        opcode, updated = instr.opcode, self._updated
        fold = self._folds.get(opcode)
        source = self.b.origin(instr.uses[0]).definition
        if fold is None or source is None:
            return False
        self.b.before(instr)
        if opcode in _MERGES:
            (dest,) = instr.defs
            if any(user.opcode in (op.G_UNMERGE_VALUES, op.G_TRUNC) for user in dest.users):
                updated.append(dest)
        is_folded = fold(instr, source)
        if opcode is op.G_TRUNC and not is_folded:  # even a legal one may vanish into its users
            updated.append(instr.defs[0])
        if updated:
            self.revisit_users(updated)
            updated.clear()
        return is_folded

    def revisit_users(self, regs: Iterable[VReg]) -> None:
        """Queue the artifacts that read these registers, or copies of them."""
        pending = list(regs)
        while pending:
            for user in pending.pop().users:
                if user.opcode in _REVISITED:
                    self.b.revisit(user)
                elif user.opcode is op.COPY or user.opcode.traits & HINT:
                    pending += (copy for copy in user.defs if type(copy) is VReg)

    def _replace(self, old: VReg, new: VReg) -> bool:
        home = old.reg_class or old.bank
        if old.type is not new.type or (home and home not in (new.reg_class, new.bank)):
            return self._redefined(self.b.copy(old, new))
        if len(new.users) <= _MAX_OLD_USERS:
            self._updated.append(new)
        self.b.function.replace_uses(old, new)
        return True

    def _redefined(self, *regs: VReg) -> bool:
        self._updated += regs
        return True

    def _can_build_constant(self, ty: Type) -> bool:
        return self.rules.is_supported(op.G_CONSTANT, ty.element) and (
            not ty.is_vector or self.rules.is_supported(op.G_BUILD_VECTOR, ty, ty.element)
        )

    def _extension(self, instr: Instr, source: Instr) -> bool:
        b, outer, inner = self.b, instr.opcode, source.opcode
        (dest,), ty = instr.defs, instr.defs[0].type
        if inner is op.G_TRUNC and outer is op.G_ANYEXT:
            (value,) = source.uses
            if value.type is ty:
                return self._replace(dest, value)
            return self._redefined(b.resize(op.G_ANYEXT, dest, value))
        if inner is op.G_TRUNC or (inner is op.G_SEXT and outer is op.G_ZEXT):
            return self._extend_in_register(instr, source)
        if inner in _EXTENSIONS and (inner is not op.G_ANYEXT or outer is op.G_ANYEXT):
            if outer is op.G_ZEXT:
                instr.set_use(0, source.uses[0])
                b.erase_unused(source.defs)
                self._redefined(dest)
                return False
            return self._redefined(b.build(inner, dest, source.uses[0]))
        if inner is op.G_CONSTANT and self.rules.is_legal(op.G_CONSTANT, ty):
            number = source.uses[0].unsigned if outer is op.G_ZEXT else source.uses[0].value
            return self._redefined(b.constant(dest, number))
        if inner is op.G_IMPLICIT_DEF:
            if outer is not op.G_ANYEXT:
                return self._can_build_constant(ty) and self._replace(dest, b.constant(ty, 0))
            return self.rules.is_legal(op.G_IMPLICIT_DEF, ty) and self._replace(dest, b.undef(ty))
        return False

    def _extend_in_register(self, instr: Instr, source: Instr) -> bool:
        """Set the high bits of what was cast, rather than cast it twice."""
        b, is_signed = self.b, instr.opcode is op.G_SEXT
        (dest,), (value,), ty = instr.defs, source.uses, instr.defs[0].type
        if not self.rules.is_supported(op.G_SEXT_INREG if is_signed else op.G_AND, ty):
            return False
        if not is_signed and not self._can_build_constant(ty):
            return False
        if value.type is not ty:
            value = b.resize(op.G_SEXT if source.opcode is op.G_SEXT else op.G_ANYEXT, ty, value)
        kept = source.defs[0].type.element.bits
        spare = ty.element.bits - kept
        if is_signed:
            if b.values and b.values.sign_bits(value) > spare:
                return self._replace(dest, value)
            b.build(op.G_SEXT_INREG, dest, value, kept)
        elif b.values and b.values.known_bits(value).leading_zeros >= spare:
            return self._replace(dest, value)
        else:
            b.build(op.G_AND, dest, value, b.constant(ty, (1 << kept) - 1))
        return True

    def _truncation(self, instr: Instr, source: Instr) -> bool:
        b, rules = self.b, self.rules
        (dest,), ty = instr.defs, instr.defs[0].type
        if source.opcode is op.G_CONSTANT and rules.is_legal(op.G_CONSTANT, ty):
            return self._redefined(b.constant(dest, source.uses[0].value))
        if source.opcode is op.G_TRUNC:
            return self._redefined(b.build(op.G_TRUNC, dest, source.uses[0]))
        if source.opcode is not op.G_MERGE_VALUES:
            found = find_value(b, dest, 0, ty.bits)
            return found is not None and found.type is ty and self._replace(dest, found)
        low = source.uses[0]
        if not low.type.is_scalar:
            return False
        if ty is low.type:
            return self._replace(dest, low)
        if ty.bits < low.type.bits and rules.is_supported(op.G_TRUNC, ty, low.type):
            return self._redefined(b.build(op.G_TRUNC, dest, low))
        if ty.bits % low.type.bits == 0 and rules.is_supported(op.G_MERGE_VALUES, ty, low.type):
            return self._redefined(b.merge(dest, source.uses[: ty.bits // low.type.bits]))
        return False

    def _extract(self, instr: Instr, source: Instr) -> bool:
        if source.opcode is op.G_IMPLICIT_DEF:
            is_possible = self.rules.is_supported(source.opcode, instr.defs[0].type)
            return is_possible and self._redefined(self.b.undef(instr.defs[0]))
        b, (dest,), (_, start) = self.b, instr.defs, instr.uses
        if source.opcode is op.G_TRUNC and self._is_too_wide(b.origin(source.uses[0]).definition):
            return self._redefined(b.extract(dest, source.uses[0], start))
        if source.opcode not in _MERGES:
            return False
        part = source.uses[0].type
        index, offset = divmod(start, part.bits)
        if offset + dest.type.bits <= part.bits:
            return self._redefined(b.extract(dest, source.uses[index], offset))
        if not self._is_too_wide(source):
            return False
        count = -(-(offset + dest.type.bits) // part.bits)
        if count == len(source.uses):
            return False
        fewer = b.merge(scalar(count * part.bits), source.uses[index : index + count])
        if offset or not dest.type.is_scalar:
            return self._redefined(b.extract(dest, fewer, offset))
        return self._redefined(b.resize(op.G_ANYEXT, dest, fewer))

    def _is_too_wide(self, instr: Instr | None) -> bool:
        """Whether it is a merge that has to vanish into its users, as no action can narrow it."""
        if instr is None or instr.opcode is not op.G_MERGE_VALUES:
            return False
        decision = self.rules.decide_for(instr)
        return decision.action is Action.NARROW_SCALAR and decision.type_index == 0

    def _unmerge(self, instr: Instr, source: Instr) -> bool:
        opcode, ty = source.opcode, instr.defs[0].type
        if opcode is op.G_IMPLICIT_DEF and self.rules.is_supported(opcode, ty):
            undefined = self.b.before(source).undef(ty)
            return all(self._replace(result, undefined) for result in instr.defs)
        if opcode not in ARTIFACTS:
            return False
        if self._forward_results(instr):
            return True
        if opcode is op.G_UNMERGE_VALUES:
            return self._unmerge_of_unmerge(instr, source)
        if opcode in _MERGES:
            return self._unmerge_of_merge(instr, source.uses, None)
        if opcode not in CASTS:
            return False
        merge = self.b.origin(source.uses[0]).definition
        if merge is not None and _cast_commutes(instr, opcode, merge.opcode):
            return self._unmerge_of_merge(instr, merge.uses, opcode)
        return opcode is op.G_TRUNC and self._unmerge_of_truncation(instr, source.uses[0])

    def _forward_results(self, unmerge: Instr) -> bool:
        """Replace each result that is to be had elsewhere. Returns whether none is left."""
        is_done = True
        for index, result in enumerate(unmerge.defs):
            if not result.users:
                continue
            found = find_value(self.b, result, 0, result.type.bits)
            if found is None or found is result or found.type is not result.type:
                is_done = False
                continue
            self._replace(result, found)
            if result.definition is not unmerge:
                unmerge.set_def(index, self.b.function.new_register(result.type))
            self.b.revisit(unmerge)
        return is_done

    def _unmerge_of_unmerge(self, instr: Instr, source: Instr) -> bool:
        (whole,), middle, ty = source.uses, self.b.origin(instr.uses[0]), instr.defs[0].type
        action, index, *_ = self.rules.decide(Query(op.G_UNMERGE_VALUES, (middle.type, whole.type)))
        # Where the rules would put the middle step back, it stays.
        if action is Action.LEGAL:
            is_stable = middle.type.is_vector and self.rules.is_legal(instr.opcode, ty, whole.type)
        elif action in (Action.FEWER_ELEMENTS, Action.NARROW_SCALAR):
            is_stable = index == 0
        else:
            is_stable = action in (Action.LOWER, Action.UNSUPPORTED)
        if not is_stable:
            return False
        start = source.defs.index(middle) * len(instr.defs)
        for old, new in zip(instr.defs, self.b.unmerge(ty, whole)[start:], strict=False):
            self._replace(old, new)
        return True

    def _unmerge_of_merge(self, instr: Instr, parts: list[VReg], cast: Opcode | None) -> bool:
        b, results = self.b, instr.defs
        if len(parts) == len(results):
            for result, part in zip(results, parts, strict=True):
                if cast is None and result.type is part.type:
                    self._replace(result, part)
                elif result.users:
                    self._redefined(b.build(cast, result, part) if cast else b.cast(result, part))
            return True
        if len(results) % len(parts) == 0:
            element = instr.uses[0].type.element
            for part, group in zip(parts, chunks(results, len(results) // len(parts)), strict=True):
                if cast:
                    part = b.build(
                        cast, b.function.new_register(part.type.with_element(element)), part
                    )
                b.emit(op.G_UNMERGE_VALUES, group, (part,))
            return self._redefined(*results)
        if cast or len(parts) % len(results):
            return False
        for result, group in zip(results, chunks(parts, len(parts) // len(results)), strict=True):
            b.merge_bits(result, group)
        return self._redefined(*results)

    def _unmerge_of_truncation(self, instr: Instr, wide: VReg) -> bool:
        b, rules, results = self.b, self.rules, instr.defs
        whole, ty = instr.uses[0].type, results[0].type
        if whole.is_vector and whole.element is ty.element:
            part = wide.type.with_lanes(ty.lanes)
            if not rules.is_supported(op.G_UNMERGE_VALUES, part, wide.type):
                return False
            if rules.action(op.G_TRUNC, ty, part) is Action.MORE_ELEMENTS:
                return False
            for result, piece in zip(results, b.unmerge(part, wide), strict=True):
                b.build(op.G_TRUNC, result, piece)
            return self._redefined(*results)
        if whole.is_vector or ty.is_vector or wide.type.bits % ty.bits:
            return False
        if not rules.is_supported(op.G_UNMERGE_VALUES, ty, wide.type):
            return False
        unused = [ty] * (wide.type.bits // ty.bits - len(results))
        b.emit(op.G_UNMERGE_VALUES, [*results, *unused], (wide,))
        return self._redefined(*results)

    def _merge(self, instr: Instr, source: Instr) -> bool:
        """A merge of consecutive results of unmerges can use what those take apart."""
        if source.opcode not in ARTIFACTS:
            return False
        unmerge, first = self._unmerge_behind(instr.uses[0])
        if unmerge is None:
            return False
        b, (dest,), parts = self.b, instr.defs, instr.uses
        (whole,), ty = unmerge.uses, dest.type
        if ty is whole.type:
            is_copy = first == 0 and self._is_run(parts, unmerge, 0, allow_undef=ty.is_vector)
            return is_copy and self._replace(dest, whole)
        if ty.is_vector != whole.type.is_vector or ty.bits == whole.type.bits:
            return False
        if ty.is_vector and ty.element is not whole.type.element:
            return False
        if whole.type.bits % ty.bits == 0:
            if first % len(parts) or not self._is_run(parts, unmerge, first):
                return False
            return self._replace(dest, b.unmerge(ty, whole)[first // len(parts)])
        if ty.bits % whole.type.bits:
            return False
        wholes = []
        for group in chunks(parts, len(parts) * whole.type.bits // ty.bits):
            unmerge, _ = self._unmerge_behind(group[0])
            if not unmerge or unmerge.uses[0].type is not whole.type:
                return False
            if not self._is_run(group, unmerge, 0):
                return False
            wholes.append(unmerge.uses[0])
        b.merge(dest, wholes)
        return True

    def _unmerge_behind(self, part: VReg) -> tuple[Instr | None, int]:
        """The unmerge that has the value of `part` among its results, and where."""
        found = find_value(self.b, part, 0, part.type.bits)
        instr = found.definition if found else None
        if instr is None or instr.opcode is not op.G_UNMERGE_VALUES:
            return None, 0
        return instr, instr.defs.index(found)

    def _is_run(
        self, parts: Sequence[VReg], unmerge: Instr, first: int, allow_undef: bool = False
    ) -> bool:
        for index, part in enumerate(parts, first):
            is_undef = part.definition is not None and part.definition.opcode is op.G_IMPLICIT_DEF
            if not (allow_undef and is_undef) and self._unmerge_behind(part) != (unmerge, index):
                return False
        return True


def _cast_commutes(unmerge: Instr, cast: Opcode, merge: Opcode) -> bool:
    """Whether a cast between a merge and an unmerge can be done on each part instead."""
    whole, result = unmerge.uses[0].type, unmerge.defs[0].type
    if merge is op.G_BUILD_VECTOR:
        return result is whole.element
    return merge is op.G_CONCAT_VECTORS and result.is_vector and cast is not op.G_TRUNC
