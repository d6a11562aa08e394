"""Rule sets: for each opcode, a list of rules of which the first that applies decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import product
from typing import Final, Self

from amdgpu_isel.legalize import mutations as to
from amdgpu_isel.legalize import predicates as when
from amdgpu_isel.legalize.predicates import TypeList, always, is_power_of_two, types_in
from amdgpu_isel.legalize.query import (
    Action,
    Decision,
    Handler,
    Mutation,
    Predicate,
    Query,
    query_key,
    query_of,
)
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.opcode import HINT, Opcode
from amdgpu_isel.mir.types import Type

_LEGAL: Final = Decision(Action.LEGAL)
_UNSUPPORTED: Final = Decision(Action.UNSUPPORTED)


class Rules:
    """The rules that some opcodes share. Each method appends one, and returns the list."""

    def __init__(self, owner: RuleSet) -> None:
        self._owner = owner
        self._rules: list[tuple[Predicate, Action, Mutation | None, Handler | None]] = []

    def decide(self, query: Query) -> Decision:
        for applies, action, mutation, handler in self._rules:
            if applies(query):
                index, ty = mutation(query) if mutation else (0, None)
                return Decision(action, index, ty, handler)
        return _UNSUPPORTED

    def _add(
        self,
        applies: Predicate,
        action: Action,
        mutation: Mutation | None = None,
        handler: Handler | None = None,
    ) -> Self:
        self._rules.append((applies, action, mutation, handler))
        self._owner.decisions.clear()
        return self

    def legal_if(self, applies: Predicate) -> Self:
        return self._add(applies, Action.LEGAL)

    def legal_for(self, types: TypeList) -> Self:
        """`types` lists values of type 0, or tuples of the first few types."""
        return self.legal_if(types_in(types))

    def legal_for_product(self, *choices: Iterable[Type]) -> Self:
        """Legal when type 0 is among the first choices, type 1 among the second, and so on."""
        return self.legal_for(product(*choices))

    def legal(self) -> Self:
        return self.legal_if(always)

    def lower_if(self, applies: Predicate) -> Self:
        return self._add(applies, Action.LOWER)

    def lower_for(self, types: TypeList) -> Self:
        return self.lower_if(types_in(types))

    def lower(self) -> Self:
        return self.lower_if(always)

    def libcall_if(self, applies: Predicate) -> Self:
        return self._add(applies, Action.LIBCALL)

    def libcall_for(self, types: TypeList) -> Self:
        return self.libcall_if(types_in(types))

    def libcall(self) -> Self:
        return self.libcall_if(always)

    def custom_if(self, applies: Predicate, handler: Handler) -> Self:
        """`handler(legalizer, instr)` rewrites the instruction, or leaves it to make it legal."""
        return self._add(applies, Action.CUSTOM, handler=handler)

    def custom_for(self, types: TypeList, handler: Handler) -> Self:
        return self.custom_if(types_in(types), handler)

    def custom(self, handler: Handler) -> Self:
        return self.custom_if(always, handler)

    def unsupported_if(self, applies: Predicate) -> Self:
        return self._add(applies, Action.UNSUPPORTED)

    def unsupported_for(self, types: TypeList) -> Self:
        return self.unsupported_if(types_in(types))

    def widen_scalar_if(self, applies: Predicate, mutation: Mutation) -> Self:
        return self._add(applies, Action.WIDEN_SCALAR, mutation)

    def narrow_scalar_if(self, applies: Predicate, mutation: Mutation) -> Self:
        return self._add(applies, Action.NARROW_SCALAR, mutation)

    def narrow_scalar_for(self, types: TypeList, mutation: Mutation) -> Self:
        return self.narrow_scalar_if(types_in(types), mutation)

    def fewer_elements_if(self, applies: Predicate, mutation: Mutation) -> Self:
        return self._add(applies, Action.FEWER_ELEMENTS, mutation)

    def more_elements_if(self, applies: Predicate, mutation: Mutation) -> Self:
        return self._add(applies, Action.MORE_ELEMENTS, mutation)

    def bitcast_if(self, applies: Predicate, mutation: Mutation) -> Self:
        return self._add(applies, Action.BITCAST, mutation)

    def min_scalar(self, index: int, least: Type) -> Self:
        too_narrow = when.scalar_narrower_than(index, least.bits)
        return self.widen_scalar_if(too_narrow, to.change_to(index, least))

    def max_scalar(self, index: int, most: Type) -> Self:
        too_wide = when.scalar_wider_than(index, most.bits)
        return self.narrow_scalar_if(too_wide, to.change_to(index, most))

    def clamp_scalar(self, index: int, least: Type, most: Type) -> Self:
        return self.min_scalar(index, least).max_scalar(index, most)

    def min_scalar_or_element(self, index: int, least: Type) -> Self:
        too_narrow = when.element_narrower_than(index, least.bits)
        return self.widen_scalar_if(too_narrow, to.change_element_to(index, least))

    def max_scalar_or_element(self, index: int, most: Type) -> Self:
        too_wide = when.element_wider_than(index, most.bits)
        return self.narrow_scalar_if(too_wide, to.change_element_to(index, most))

    def clamp_scalar_or_element(self, index: int, least: Type, most: Type) -> Self:
        return self.min_scalar_or_element(index, least).max_scalar_or_element(index, most)

    def scalar_same_size_as(self, index: int, other: int) -> Self:
        """Widen or narrow type `index` until its elements are as wide as those of `other`."""

        def excess(query: Query) -> int:
            return query.types[index].element.bits - query.types[other].element.bits

        mutation = to.match_element_size(index, other)
        self.widen_scalar_if(lambda query: excess(query) < 0, mutation)
        return self.narrow_scalar_if(lambda query: excess(query) > 0, mutation)

    def widen_scalar_to_next_pow2(self, index: int, least: int = 0) -> Self:
        """Widen a scalar whose size is no power of two, to at least `least` bits."""
        is_odd = when.type_satisfies(
            index, lambda ty: ty.is_scalar and not is_power_of_two(ty.bits)
        )
        return self.widen_scalar_if(is_odd, to.element_to_next_pow2(index, least))

    def widen_scalar_to_next_multiple(self, index: int, bits: int) -> Self:
        is_odd = when.type_satisfies(index, lambda ty: ty.is_scalar and ty.bits % bits)
        return self.widen_scalar_if(is_odd, to.element_to_next_multiple(index, bits))

    def scalarize(self, index: int) -> Self:
        return self.scalarize_if(always, index)

    def scalarize_if(self, applies: Predicate, index: int) -> Self:
        both = when.all_of(when.is_vector(index), applies)
        return self.fewer_elements_if(both, to.to_element(index))

    def min_elements(self, index: int, least: Type) -> Self:
        """Pad a vector of the same element that is shorter than `least`."""

        def is_short(ty: Type) -> bool:
            return ty.element is least.element and 1 < ty.lanes < least.lanes

        too_short = when.type_satisfies(index, is_short)
        return self.more_elements_if(too_short, to.change_to(index, least))

    def max_elements(self, index: int, most: Type) -> Self:
        """Split a vector of the same element that is longer than `most`."""

        def is_long(ty: Type) -> bool:
            return ty.element is most.element and ty.lanes > most.lanes

        too_long = when.type_satisfies(index, is_long)
        return self.fewer_elements_if(too_long, to.change_to(index, most))

    def clamp_elements(self, index: int, least: Type, most: Type) -> Self:
        return self.min_elements(index, least).max_elements(index, most)

    def max_elements_strict(self, index: int, most: Type) -> Self:
        """Like `max_elements`, but first pad the vector so that it splits evenly."""

        def is_uneven(ty: Type) -> bool:
            return ty.is_vector and ty.element is most.element and ty.lanes % most.lanes != 0

        padded = to.change(index, lambda ty: ty.with_lanes(to.round_up(ty.lanes, most.lanes)))
        self.more_elements_if(when.type_satisfies(index, is_uneven), padded)
        return self.max_elements(index, most)

    def more_elements_to_next_pow2(self, index: int) -> Self:
        is_odd = when.type_satisfies(index, lambda ty: not is_power_of_two(ty.lanes))
        padded = to.change(index, lambda ty: ty.with_lanes(to.next_power_of_two(ty.lanes)))
        return self.more_elements_if(is_odd, padded)


class RuleSet:
    """What a target can do. An opcode without rules is unsupported."""

    def __init__(self) -> None:
        self._rules: dict[Opcode, Rules] = {}
        self._handlers: dict[str, Callable[..., None]] = {}
        self._exempt: set[Opcode] = set()
        self.decisions: dict[tuple[object, ...], Decision] = {}

    def on(self, *opcodes: Opcode) -> Rules:
        """Start the list of rules for these opcodes, in place of any that they had."""
        rules = Rules(self)
        self._rules.update(dict.fromkeys(opcodes, rules))
        self.decisions.clear()
        return rules

    def intrinsic_handlers(self, **handlers: Callable[..., None]) -> None:
        """Declare handlers for the rows of intrinsics to name. A row may give more arguments."""
        self._handlers |= handlers
        self.decisions.clear()

    def exempt(self, *opcodes: Opcode) -> None:
        """Have the legalizer pass over these opcodes, as it does over machine instructions."""
        self._exempt.update(opcodes)

    def covers(self, opcode: Opcode) -> bool:
        return opcode.is_generic and not opcode.traits & HINT and opcode not in self._exempt

    def decide(self, query: Query) -> Decision:
        decision = self.decisions.get(query)
        if decision is None:
            if query.opcode.is_intrinsic:
                decision = self._decide_intrinsic(query.opcode.name)
            else:
                rules = self._rules.get(query.opcode)
                decision = rules.decide(query) if rules else _UNSUPPORTED
            self.decisions[query] = decision
        return decision

    def _decide_intrinsic(self, name: str) -> Decision:
        info = intrinsic_info(name)
        if info.handler is None:
            return _LEGAL
        handler, arguments = self._handlers[info.handler], info.handler_arguments
        return Decision(Action.CUSTOM, handler=lambda b, instr: handler(b, instr, *arguments))

    def decide_for(self, instr: Instr) -> Decision:
        return self.decisions.get(query_key(instr)) or self.decide(query_of(instr))

    def action(self, opcode: Opcode, *types: Type) -> Action:
        decision = self.decisions.get((opcode, types, None)) or self.decide(Query(opcode, types))
        return decision.action

    def is_legal(self, opcode: Opcode, *types: Type) -> bool:
        return self.action(opcode, *types) is Action.LEGAL

    def is_legal_or_custom(self, opcode: Opcode, *types: Type) -> bool:
        return self.action(opcode, *types) in (Action.LEGAL, Action.CUSTOM)

    def is_supported(self, opcode: Opcode, *types: Type) -> bool:
        """Whether some rule applies, even one that needs further steps."""
        return self.action(opcode, *types) is not Action.UNSUPPORTED
