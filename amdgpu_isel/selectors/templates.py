"""The results that a rule can declare.

    M.V_AND_B32_e64(M.S_MOV_B32(0xFFFF), a)

is an instruction with its required sources in order; others go by name, as in `clamp=1`. A source
is a variable of the pattern, a literal operand, or another template, which is emitted first:
as in llc, from right to left.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from amdgpu_isel.match.patterns import Bindings, Var
from amdgpu_isel.match.rules import Result, Step
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import RegClass, reg_class, subreg, subreg_at
from amdgpu_isel.regbank.constrain import classes_of
from amdgpu_isel.regbank.forms import Form, forms_of, vop3_name
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.targets import Subtarget

# Makes one operand, emitting what it needs. The last argument is the register to define, if any.
Maker: TypeAlias = Callable[[Selector, Bindings, VReg | None], Operand]


class Template(Result):
    __slots__ = ()

    def maker(self, subtarget: Subtarget) -> Maker:
        raise NotImplementedError

    def prepare(self, subtarget: Subtarget) -> Step:
        make = self.maker(subtarget)
        return lambda selector, instr, bindings: make(selector, bindings, instr.defs[0])


def _maker(source: Any, subtarget: Subtarget) -> Maker:
    if isinstance(source, Template):
        return source.maker(subtarget)
    if type(source) is Var:
        return lambda _selector, bindings, _dest: bindings[source.name]
    return lambda _selector, _bindings, _dest: source


class Machine(Template):
    """A machine instruction. Get one from `M`."""

    __slots__ = ("ordered", "named")

    def __init__(
        self, name: str, ordered: tuple[Any, ...] = (), named: dict[str, Any] | None = None
    ) -> None:
        self.name = name
        self.ordered = ordered
        self.named = named

    def __call__(self, *ordered: Any, **named: Any) -> Machine:
        return type(self)(self.name, ordered, named)

    def form(self, subtarget: Subtarget) -> Form:
        return forms_of(subtarget)[self.name]

    def _sources(self, subtarget: Subtarget) -> Callable[[Selector, Bindings], list[Operand]]:
        form = self.form(subtarget)
        arranged = form.arrange(self.ordered, self.named or {})
        slots = list(enumerate(arranged))
        nested = [
            (i, part.maker(subtarget)) for i, part in slots[::-1] if isinstance(part, Template)
        ]
        bound = [(i, part.name) for i, part in slots if type(part) is Var]

        def sources(selector: Selector, bindings: Bindings) -> list[Operand]:
            uses = arranged.copy()
            for index, make in nested:
                uses[index] = make(selector, bindings, None)
                if type(uses[index]) is Modified:
                    selector.place_modified(form, uses, index)
            for index, name in bound:
                value = uses[index] = bindings[name]
                if type(value) is Modified:
                    selector.place_modified(form, uses, index)
            return uses

        return sources

    def prepare(self, subtarget: Subtarget) -> Step:
        form, sources = self.form(subtarget), self._sources(subtarget)

        def apply(selector: Selector, _: Instr, bindings: Bindings) -> None:
            selector.morph(form, sources(selector, bindings), True)

        return apply

    def maker(self, subtarget: Subtarget) -> Maker:
        form, sources = self.form(subtarget), self._sources(subtarget)

        def make(selector: Selector, bindings: Bindings, dest: VReg | None) -> VReg:
            dest = dest or selector.new_result(form, 0)
            instr = selector.build(form, [dest], sources(selector, bindings), True)
            selector.inherit_flags(instr, form)
            return dest

        return make


class vop3(Machine):
    """`vop3("V_ADD_F16")` is that instruction in the VOP3 form that the subtarget uses."""

    __slots__ = ()

    def form(self, subtarget: Subtarget) -> Form:
        return forms_of(subtarget)[vop3_name(self.name, subtarget)]


class _MachineOpcodes:
    """`M.S_ADD_I32` is the template for that opcode, and so is `M["S_ADD_I32"]`."""

    def __getattr__(self, name: str) -> Machine:
        return Machine(name)

    def __getitem__(self, name: str) -> Machine:
        return Machine(name)


M = _MachineOpcodes()


class computed(Template):
    """An operand worked out from others: `computed(operator.neg, amount)`."""

    __slots__ = ("function", "sources")

    def __init__(self, function: Callable[..., Operand], *sources: Var) -> None:
        self.name = function.__name__
        self.function = function
        self.sources = sources

    def maker(self, subtarget: Subtarget) -> Maker:
        function, names = self.function, [source.name for source in self.sources]
        return lambda _selector, bindings, _dest: function(*map(bindings.get, names))


class copy(Template):
    """A COPY of a value, or of its subregister `part`, into the class `into`.

    Without `into`, a part gets the class that such parts have, and a result that of its bank.
    """

    __slots__ = ("source", "into", "part")

    def __init__(self, source: Any, into: str = "", *, part: str = "") -> None:
        self.name = "COPY"
        self.source = source
        self.into = into
        self.part = part

    def maker(self, subtarget: Subtarget) -> Maker:
        make_source = _maker(self.source, subtarget)
        into = _aligned(self.into, subtarget) if self.into else None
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

    __slots__ = ("into", "parts")

    def __init__(self, into: str, *parts: Any) -> None:
        self.name = "REG_SEQUENCE"
        self.into = into
        self.parts = parts

    def maker(self, subtarget: Subtarget) -> Maker:
        into = _aligned(self.into, subtarget)
        makers = [_maker(part, subtarget) for part in self.parts]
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
        self.name = "IMPLICIT_DEF"
        self.into = into

    def maker(self, subtarget: Subtarget) -> Maker:
        into = _aligned(self.into, subtarget)

        def make(selector: Selector, _bindings: Bindings, _dest: VReg | None) -> Operand:
            result = selector.undefined(into)
            _keep_flags(selector, result)
            return result

        return make


def _keep_flags(selector: Selector, dest: VReg) -> None:
    assert dest.definition is not None
    dest.definition.flags = selector.instr.flags


def _aligned(name: str, subtarget: Subtarget) -> RegClass:
    """The class `name`, or its even-aligned subclass where VGPR tuples need that."""
    is_tuple = name.startswith(("vreg_", "areg_")) and not name.endswith("_align2")
    return reg_class(f"{name}_align2" if is_tuple and subtarget.aligned_vgprs else name)
