"""The results that a rule can declare.

    M.V_AND_B32_e64(M.S_MOV_B32(0xFFFF), a)

is an instruction with its required sources in order; others go by name, as in `clamp=1`. A source
is a term over the pattern's variables, a literal operand, or another template, which is
emitted first: as in llc, from right to left.

    M["GLOBAL_LOAD_", entry(WIDTHS, size(root)), MODE](at=global_address(pointer))

spells its opcode from terms, and takes some of its operands from an address mode.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, TypeAlias

from amdgpu_isel.errors import RuleError, suggest
from amdgpu_isel.match.functions import Guard
from amdgpu_isel.match.rules import LACK, Condition, Result
from amdgpu_isel.match.terms import Bindings, Evaluator, Term, Var, as_term
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.machine_rows import has_row, machine_row
from amdgpu_isel.mir.registers import RegClass, reg_class, subreg, subreg_at
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.regbank.constrain import classes_of
from amdgpu_isel.regbank.forms import Form, forms_of, vop3_name
from amdgpu_isel.selectors.accesses import ADDRESS
from amdgpu_isel.selectors.conditions import has_instruction, spell
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info, instruction_names

# Makes one operand, emitting what it needs. The last argument is the register to define, if any.
Maker: TypeAlias = Callable[[Selector, Bindings, VReg | None], Operand]
# Gives an instruction's form and all of its sources, emitting what they need.
Assembler: TypeAlias = Callable[[Selector, Bindings], tuple[Form, list[Operand]]]


@mypyc_attr(allow_interpreted_subclasses=True)
class Template(Result):
    """Code to emit. `sources` are all the terms, literals and templates that it is made from."""

    __slots__ = ("sources",)

    def __init__(self, name: str, *sources: Any) -> None:
        super().__init__(name)
        self.sources = sources

    def leaves(self) -> list[Condition]:
        nested = [part.leaves() for part in self.sources if isinstance(part, Template)]
        return [*[part for part in self.sources if isinstance(part, Term)], *chain(*nested)]

    def maker(self, subtarget: Subtarget) -> Maker:
        raise NotImplementedError

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        make = self.maker(subtarget)

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            make(selector, bindings, instr.defs[0])
            return bindings.get(ADDRESS)

        return apply

    def guards(self) -> list[Guard]:
        templates = (source for source in self.sources if isinstance(source, Template))
        return [guard for template in templates for guard in template.guards()]

    def instructions(self, subtarget: Subtarget) -> Iterator[str]:
        """The machine opcodes that it emits, which decide on which chips its rule applies."""
        for source in self.sources:
            if isinstance(source, Template):
                yield from source.instructions(subtarget)

    def unavailable(self, subtarget: Subtarget) -> str | None:
        return next(filter(None, map(subtarget.lacks, self.instructions(subtarget))), None)

    def cost(self, subtarget: Subtarget) -> int | None:
        costs = [part.cost(subtarget) for part in self.sources if isinstance(part, Template)]
        return None if None in costs else sum(filter(None, costs))

    def check(self) -> None:
        for source in self.sources:
            if isinstance(source, Template):
                source.check()

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.sources))})"


def maker_of(source: Any, subtarget: Subtarget) -> Maker:
    if isinstance(source, Template):
        return source.maker(subtarget)
    if isinstance(source, Term):
        evaluate = source.evaluate
        return lambda selector, bindings, _dest: evaluate(selector, selector.instr, bindings)
    return lambda _selector, _bindings, _dest: source


class Machine(Template):
    """A machine instruction. Get one from `M`. Without `flags`, it has the matched one's."""

    __slots__ = ("ordered", "named", "flags")

    def __init__(
        self,
        name: str,
        ordered: tuple[Any, ...] = (),
        named: dict[str, Any] | None = None,
        flags: int | None = None,
    ) -> None:
        self.ordered = ordered
        self.named = named or {}
        self.flags = flags
        super().__init__(name, *ordered, *self.named.values())

    def __call__(self, *ordered: Any, **named: Any) -> Machine:
        if "at" in named:
            return Spelled(self.name, as_term(self.name))(*ordered, **named)
        flags = named.pop("flags", None)
        return type(self)(self.name, ordered, named, flags)

    def opcode_name(self, subtarget: Subtarget) -> str:
        return self.name

    def instructions(self, subtarget: Subtarget) -> Iterator[str]:
        yield self.opcode_name(subtarget)
        yield from super().instructions(subtarget)

    def cost(self, subtarget: Subtarget) -> int | None:
        row, inner = machine_row(self.opcode_name(subtarget)), super().cost(subtarget)
        return None if row is None or inner is None else row["cost"] + inner

    def check(self) -> None:
        if not has_row(self.name):
            hint = suggest(self.name, instruction_names())
            raise RuleError(f"unknown instruction {self.name}{hint}")
        if self.named and (info := instruction_info(self.name, 64, False)):
            for name in self.named:
                if all(use.name != name for use in info.uses):
                    raise RuleError(f"{self.name} takes {list(info.uses)}, not {name}")
        super().check()

    def __repr__(self) -> str:
        named = (f"{name}={source}" for name, source in self.named.items())
        return f"{self.name}({', '.join([*map(repr, self.ordered), *named])})"

    def assembler(self, subtarget: Subtarget) -> Assembler:
        form = forms_of(subtarget)[self.opcode_name(subtarget)]
        arranged = form.arrange(self.ordered, self.named)
        slots = list(enumerate(arranged))
        nested = [
            (index, maker_of(part, subtarget))
            for index, part in slots[::-1]
            if isinstance(part, (Template, Term)) and type(part) is not Var
        ]
        bound = [(i, part.name) for i, part in slots if type(part) is Var]

        def assemble(selector: Selector, bindings: Bindings) -> tuple[Form, list[Operand]]:
            uses = arranged.copy()
            for index, make in nested:
                uses[index] = make(selector, bindings, None)
                if type(uses[index]) is Modified:
                    selector.place_modified(form, uses, index)
            for index, name in bound:
                value = uses[index] = bindings[name]
                if type(value) is Modified:
                    selector.place_modified(form, uses, index)
            return form, uses

        return assemble

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        assemble, flags = self.assembler(subtarget), self.flags

        def apply(selector: Selector, instr: Instr, bindings: Bindings) -> object:
            form, uses = assemble(selector, bindings)
            selector.become(form, uses, True)
            if flags is not None:
                instr.flags = flags
            return bindings.get(ADDRESS)

        return apply

    def maker(self, subtarget: Subtarget) -> Maker:
        assemble, flags = self.assembler(subtarget), self.flags

        def make(selector: Selector, bindings: Bindings, dest: VReg | None) -> VReg:
            form, uses = assemble(selector, bindings)
            dest = dest or selector.new_result(form, 0)
            instr = selector.build(form, [dest], uses, True)
            if flags is None:
                selector.inherit_flags(instr, form)
            else:
                instr.flags = flags
            if form.info.may_load or form.info.may_store:
                instr.memory = selector.instr.memory
            return dest

        return make


class Spelled(Machine):
    """An instruction whose `opcode` is a term, and which may reach memory `at` an address.

    Its rule matches only where the address mode applies and the chip has the opcode.
    """

    __slots__ = ("opcode", "at", "_key")

    def __init__(
        self,
        name: str,
        opcode: Term,
        ordered: tuple[Any, ...] = (),
        named: dict[str, Any] | None = None,
        flags: int | None = None,
        at: Term | None = None,
    ) -> None:
        super().__init__(name, ordered, named, flags)
        self.opcode = opcode
        self.at = at
        self._key = f"opcode {id(self)}"  # in the bindings, from the guard to the assembler

    def leaves(self) -> list[Condition]:
        return [*super().leaves(), self.opcode, *([] if self.at is None else [self.at])]

    def __call__(self, *ordered: Any, **named: Any) -> Machine:
        flags, at = named.pop("flags", None), named.pop("at", None)
        return Spelled(self.name, self.opcode, ordered, named, flags, at)

    def instructions(self, subtarget: Subtarget) -> Iterator[str]:
        return Template.instructions(self, subtarget)

    def cost(self, subtarget: Subtarget) -> int | None:
        return None

    def check(self) -> None:
        """Its opcode is known only with the match."""
        Template.check(self)

    def guards(self) -> list[Guard]:
        key, spell_out = self._key, self.opcode.evaluate

        def is_on_the_chip(selector: Selector, instr: Instr, bindings: Bindings) -> bool:
            name = bindings[key] = spell_out(selector, instr, bindings)
            if name is None or selector.subtarget.has_instruction(name):
                return name is not None
            bindings[LACK] = selector.subtarget.lacks(name)
            return False

        guards = [Guard(has_instruction(self.opcode), is_on_the_chip), *super().guards()]
        if self.at is None:
            return guards
        find_address = self.at.evaluate

        def has_address(selector: Selector, instr: Instr, bindings: Bindings) -> bool:
            address = bindings[ADDRESS] = find_address(selector, instr, bindings)
            return address is not None

        return [Guard(self.at, has_address), *guards]

    def assembler(self, subtarget: Subtarget) -> Assembler:
        assemblers: dict[tuple[str, ...], Assembler] = {}

        def assemble(selector: Selector, bindings: Bindings) -> tuple[Form, list[Operand]]:
            operands = {} if self.at is None else bindings[ADDRESS].emit(selector)
            for name, operand in operands.items():
                bindings[f"{ADDRESS} {name}"] = operand
            key = (bindings[self._key], *operands)
            if key not in assemblers:
                assemblers[key] = self._spelled_out(key[0], key[1:]).assembler(subtarget)
            return assemblers[key](selector, bindings)

        return assemble

    def _spelled_out(self, opcode: str, address_operands: tuple[str, ...]) -> Machine:
        named = self.named | {name: Var(f"{ADDRESS} {name}") for name in address_operands}
        for name in self.named.keys() & address_operands:  # both set bits of the cache policy
            named[name] |= self.named[name]
        return Machine(opcode, self.ordered, named)

    def __repr__(self) -> str:
        named = self.named if self.at is None else self.named | {"at": self.at}
        return repr(Machine(repr(self.opcode), self.ordered, named))


class vop3(Machine):
    """`vop3("V_ADD_F16")` is that instruction in the VOP3 form that the subtarget uses."""

    __slots__ = ()

    def opcode_name(self, subtarget: Subtarget) -> str:
        return vop3_name(self.name, subtarget)

    def unavailable(self, subtarget: Subtarget) -> str | None:
        if not has_row(name := self.opcode_name(subtarget)):
            return f"{subtarget.name} lacks {name}"
        return super().unavailable(subtarget)

    def check(self) -> None:
        """Its opcode is known only with the subtarget."""
        Template.check(self)


class _MachineOpcodes:
    """`M.S_ADD_I32` is the template for that opcode, and so is `M["S_ADD_I32"]`.

    `M["S_ADD_I", width(a)]` spells an opcode from several parts.
    """

    def __getattr__(self, name: str) -> Machine:
        return Machine(name)

    def __getitem__(self, opcode: str | Term | tuple[Any, ...]) -> Machine:
        if isinstance(opcode, tuple):
            return Spelled(str(opcode[0]).rstrip("_"), spell(*opcode))
        return Machine(opcode) if isinstance(opcode, str) else Spelled(repr(opcode), opcode)


M = _MachineOpcodes()


class copy(Template):
    """A COPY of a value, or of its subregister `part`, into the class `into`.

    Without `into`, a part gets the class that such parts have, and a result that of its bank.
    """

    __slots__ = ("into", "part")

    def __init__(self, source: Any, into: str = "", *, part: str = "") -> None:
        super().__init__("COPY", source)
        self.into = into
        self.part = part

    def maker(self, subtarget: Subtarget) -> Maker:
        make_source = maker_of(self.sources[0], subtarget)
        into = aligned_class(self.into, subtarget) if self.into else None
        index = subreg(self.part) if self.part else None

        def make(selector: Selector, bindings: Bindings, dest: VReg | None) -> Operand:
            source = make_source(selector, bindings, None)
            wanted = into
            if index is not None:
                source = selector.part(source, index)
                wanted = into or source.reg.reg_class.subreg_class(index)
            dest = (
                selector.constrain(dest, wanted)
                if dest
                else selector.new(wanted or selector.class_of(source))
            )
            selector.copy(dest, source)
            _keep_flags(selector, dest)
            return dest

        return make


class sequence(Template):
    """A REG_SEQUENCE in the class `into`, of equal parts, lowest first."""

    __slots__ = ("into",)

    def __init__(self, into: str, *parts: Any) -> None:
        super().__init__("REG_SEQUENCE", *parts)
        self.into = into

    def maker(self, subtarget: Subtarget) -> Maker:
        into = aligned_class(self.into, subtarget)
        makers = [maker_of(part, subtarget) for part in self.sources]
        bits = into.bits // len(makers)
        indices = (subreg_at(offset, bits) for offset in range(0, into.bits, bits))
        slots = [(index and into.subreg_class(index)) or into for index in indices]
        fits = [classes_of(subtarget).fit(slot) for slot in slots]

        def make(selector: Selector, bindings: Bindings, dest: VReg | None) -> Operand:
            parts = [make_part(selector, bindings, None) for make_part in makers[::-1]][::-1]
            parts = [selector.fitted(part, fit) for part, fit in zip(parts, fits, strict=True)]
            dest = selector.constrain(dest, into) if dest else selector.new(into)
            selector.sequence(dest, parts, bits)
            _keep_flags(selector, dest)
            return dest

        return make


class undefined(Template):
    """An IMPLICIT_DEF of the class `into`."""

    __slots__ = ("into",)

    def __init__(self, into: str) -> None:
        super().__init__("IMPLICIT_DEF")
        self.into = into

    def maker(self, subtarget: Subtarget) -> Maker:
        into = aligned_class(self.into, subtarget)

        def make(selector: Selector, _bindings: Bindings, _dest: VReg | None) -> Operand:
            result = selector.undefined(into)
            _keep_flags(selector, result)
            return result

        return make


def _keep_flags(selector: Selector, dest: VReg) -> None:
    assert dest.definition is not None
    dest.definition.flags = selector.instr.flags


def aligned_class(name: str, subtarget: Subtarget) -> RegClass:
    """The class `name`, or its even-aligned subclass where VGPR tuples need that."""
    is_tuple = name.startswith(("vreg_", "areg_")) and not name.endswith("_align2")
    return reg_class(f"{name}_align2" if is_tuple and subtarget.aligned_vgprs else name)
