"""Templates around other templates: a choice, and what an instruction does beside its operands."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from amdgpu_isel.match.functions import Guard
from amdgpu_isel.match.rules import LACK
from amdgpu_isel.match.terms import Bindings, Evaluator, Term, as_truth
from amdgpu_isel.mir.instr import Instr, Operand, VReg, implicit_use
from amdgpu_isel.mir.registers import PhysReg, phys_reg
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import Machine, Maker, Template, aligned_class, maker_of
from amdgpu_isel.targets import Subtarget

M0, SCC = phys_reg("m0"), phys_reg("scc")


class either(Template):
    """`chosen` if the test holds, and else `other`. The chip need have only the one taken."""

    __slots__ = ()

    def __init__(self, test: Term, chosen: Any, other: Any) -> None:
        super().__init__(chosen.name, as_truth(test), chosen, other)

    def instructions(self, subtarget: Subtarget) -> Iterator[str]:
        return iter(())

    def guards(self) -> list[Guard]:
        test, chosen, other = self.sources
        holds = test.evaluate
        return _guards_if(holds, True, chosen) + _guards_if(holds, False, other)

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        holds = self.sources[0].evaluate
        ready: dict[Template, Evaluator] = {}

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            taken = self.sources[1 if holds(selector, instr, bindings) else 2]
            if taken not in ready:
                ready[taken] = taken.prepare(subtarget)
            return ready[taken](selector, instr, bindings)

        return apply

    def maker(self, subtarget: Subtarget) -> Maker:
        holds = self.sources[0].evaluate

        def make(selector: Selector, bindings: Bindings, dest: VReg | None) -> Operand:
            taken = self.sources[1 if holds(selector, selector.instr, bindings) else 2]
            return maker_of(taken, subtarget)(selector, bindings, dest)

        return make

    def __repr__(self) -> str:
        return f"either({', '.join(map(repr, self.sources))})"


def _guards_if(test: Evaluator, answer: bool, branch: object) -> list[Guard]:
    if not isinstance(branch, Template):
        return []

    def is_on_the_chip(selector: Selector, _: Instr, bindings: Bindings) -> bool:
        lack = bindings[LACK] = branch.unavailable(selector.subtarget)
        return lack is None

    def is_taken(selector: Selector, instr: Instr, bindings: Bindings) -> bool:
        return bool(test(selector, instr, bindings)) is answer

    available = Guard(f"has_instruction({branch.name})", is_on_the_chip)
    return [guard.only_if(is_taken) for guard in (available, *branch.guards())]


class _Wrapper(Template):
    """Its last source is the template inside it. All but `into` are a rule's whole result."""

    __slots__ = ()

    def __init__(self, *sources: Any) -> None:
        super().__init__(sources[-1].name, *sources)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.sources))})"


class setting(_Wrapper):
    """`setting(M0, a, inner)` first puts a scalar value in a register that `inner` reads."""

    __slots__ = ()

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        register, value, inner = self.sources
        make, then = maker_of(value, subtarget), inner.prepare(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            made = make(selector, bindings, None)
            if isinstance(made, Integral):
                selector.emit("S_MOV_B32", register, made)
            else:
                selector.copy(register, selector.constrain(made, "sreg_32"))
            return then(selector, instr, bindings)

        return apply


class testing(_Wrapper):
    """`testing(compare, inner)` first runs a scalar compare, whose SCC `inner` reads."""

    __slots__ = ()

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        compare: Machine = self.sources[0]
        assemble, then = compare.assembler(subtarget), self.sources[1].prepare(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            form, uses = assemble(selector, bindings)
            selector.build(form, [], uses, False)
            return then(selector, instr, bindings)

        return apply


class reading(_Wrapper):
    """`reading(M0, inner)` says that an instruction reads a register, if its row does not."""

    __slots__ = ()

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        register: PhysReg = self.sources[0]
        then = self.sources[1].prepare(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            outcome = then(selector, instr, bindings)
            if register not in selector.forms[instr.opcode.name].info.implicit_uses:
                instr.implicit += (implicit_use(register),)
            return outcome

        return apply


class with_memory(_Wrapper):
    """`with_memory(operands, inner)` gives an access other memory operands."""

    __slots__ = ()

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        describe, then = self.sources[0].evaluate, self.sources[1].prepare(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            instr.memory = describe(selector, instr, bindings)
            return then(selector, instr, bindings)

        return apply


class into(_Wrapper):
    """`into("sreg_32", inner)` gives the result a class before the instruction has its say."""

    __slots__ = ()

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        name, then = maker_of(self.sources[0], subtarget), self.sources[1].prepare(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            selector.constrain(instr.defs[0], name(selector, bindings, None))
            return then(selector, instr, bindings)

        return apply

    def maker(self, subtarget: Subtarget) -> Maker:
        name, then = (maker_of(source, subtarget) for source in self.sources)

        def make(selector: Selector, bindings: Bindings, dest: VReg | None) -> Operand:
            wanted = aligned_class(name(selector, bindings, None), subtarget)
            dest = selector.constrain(dest, wanted) if dest else selector.new(wanted)
            return then(selector, bindings, dest)

        return make


class with_scc(_Wrapper):
    """`with_scc(inner)`: the last result is the SCC that an instruction leaves."""

    __slots__ = ()

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        inner: Machine = self.sources[0]
        assemble = inner.assembler(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> None:
            *results, bit = instr.defs
            form, uses = assemble(selector, bindings)
            selector.build(form, results, uses, not bit.users)
            if bit.users:
                selector.copy(selector.constrain(bit, "sreg_32"), SCC)

        return apply
