"""What a selection rule works with: the target, facts about values, and ways to emit code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.errors import CompileError
from amdgpu_isel.mir.builder import debug_location
from amdgpu_isel.mir.flags import DEAD
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.generic import COPY, IMPLICIT_DEF, REG_SEQUENCE
from amdgpu_isel.mir.instr import UNTYPED, Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.opcode import MAY_RAISE, Opcode
from amdgpu_isel.mir.registers import (
    VGPR,
    PhysReg,
    RegClass,
    SubReg,
    reg_class,
    subreg_at,
)
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.constrain import Fit, classes_of, narrowed
from amdgpu_isel.regbank.forms import Form, forms_of
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.answers import Answers

_answers_of = cache(Answers)


class Modified(NamedTuple):
    """A source with modifiers. It fills both `srcN` and `srcN_modifiers` of an instruction.

    If `original`, the operand that they were folded out of, is given and `reg` is not in a VGPR, it
    is copied to one like `original`: folding must not add a read over the constant bus. If the
    source is yet to be made of `reg`, as a part, a pair or an immediate, `make` does that.
    """

    reg: Operand
    modifiers: int
    original: VReg | None = None
    make: Callable[[Selector, VReg], Operand] | None = None


@mypyc_attr(allow_interpreted_subclasses=True)
class Selector:
    """The state of selecting one function. New code goes in front of `instr`, the one at hand.

    A rule either turns `instr` into machine code in place, with `replace`, or emits code that
    defines its results, after which the driver removes it.
    """

    instr: Instr

    def __init__(self, function: Function, subtarget: Subtarget, options: Options) -> None:
        self.function = function
        self.subtarget = subtarget
        self.options = options
        self.has = subtarget.has
        self.answers = _answers_of(subtarget)
        self.classes = classes_of(subtarget)
        self.forms = forms_of(subtarget)
        self.values = ValueTracker(
            function, subtarget, optimize=options.optimize, like_llc=options.like_llc
        )
        self.wave_size = subtarget.wave_size
        self.exec = subtarget.exec
        self.vcc = subtarget.vcc
        self.copies: list[Instr] = []  # to look at again, once every class is final
        self.uses_scratch = False
        self.unvouched: list[Instr] = []  # machine instructions that need the whole check
        self._mode: FloatMode | None = None

    @property
    def mode(self) -> FloatMode:
        if self._mode is None:
            self._mode = FloatMode(self.function, self.subtarget)
        return self._mode

    @property
    def scratch_resource(self) -> PhysReg:
        self.uses_scratch = True
        return self.function.frame_register("scratchRSrcReg")

    def cannot(self, reason: str) -> CompileError:
        """The error to raise for the instruction at hand."""
        return CompileError("select", self.function.name, str(self.instr), reason)

    def for_wave(self, name: str) -> str:
        """A scalar opcode at the width of a lane mask: `S_AND_B` becomes `S_AND_B32` or `_B64`."""
        return f"{name}{self.wave_size}"

    # Registers and their classes.

    def new(self, wanted: RegClass | str) -> VReg:
        found = reg_class(wanted) if isinstance(wanted, str) else wanted
        return self.function.new_register(UNTYPED, found.bank, found)

    def class_of(self, reg: VReg) -> RegClass:
        """The class that a register has, or that its bank and type call for."""
        return (reg.reg_class and reg.reg_class.allocatable_class()) or self.bank_class(reg)

    def bank_class(self, reg: VReg) -> RegClass:
        """The class that a register's bank and type call for, whatever class it has by now."""
        bits = reg.type.bits
        found = self.classes.for_bank(reg.bank, bits if bits <= 16 else bits + -bits % 32)
        if found is None:
            raise self.cannot(f"no register class holds {reg.type} in the bank {reg.bank or '_'}")
        return found

    def constrain(self, reg: VReg, wanted: RegClass | str | None = None) -> VReg:
        """Narrow a register to `wanted`; by default, to the class of its bank and type."""
        if wanted is None:
            if reg.reg_class is None:
                reg.reg_class = self.class_of(reg)
            return reg
        if isinstance(wanted, str):
            wanted = reg_class(wanted)
        found = narrowed(reg.reg_class, reg.bank, wanted)
        if found is None:
            raise self.cannot(f"{reg} is in {reg.reg_class or reg.bank}, and must be in {wanted}")
        reg.reg_class = found
        return reg

    def fitted(self, reg: VReg, fit: Fit) -> VReg:
        """`reg`, narrowed for an operand, or a copy of it where it cannot be."""
        found = fit[reg.reg_class or (reg.bank, reg.type)]
        if found is None:
            copy: VReg = self.copy(fit.class_of_copy(reg), reg)
            return copy
        reg.reg_class = found
        return reg

    def subregister(self, offset: int, bits: int) -> SubReg:
        index = subreg_at(offset, bits)
        if index is None:
            raise self.cannot(f"no subregister has {bits} bits from bit {offset}")
        return index

    def part(self, reg: VReg, index: SubReg) -> RegRef:
        """The operand for a subregister, with `reg` narrowed to a class that has it."""
        whole = self.class_of(reg).with_subreg(index)
        if whole is None:
            raise self.cannot(f"{reg} has no subregister {index.name}")
        return RegRef(self.constrain(reg, whole), 0, index)

    # Emitting.

    def insert(
        self,
        opcode: Opcode,
        defs: list[Operand],
        uses: list[Operand],
        implicit: tuple[RegRef, ...] = (),
    ) -> Instr:
        """Emit exactly these operands, constraining nothing."""
        at = self.instr
        location = debug_location(at) if at.metadata else ""
        instr = Instr(opcode, defs, uses, 0, (), implicit, location)
        assert at.block is not None
        at.block.insert(instr, at)
        if opcode is COPY:
            self.copies.append(instr)
        return instr

    def copy(self, dest: Operand, source: Operand) -> Operand:
        """Emit a COPY, constraining nothing. A class as `dest` stands for a new register."""
        if isinstance(dest, (RegClass, str)):
            dest = self.new(dest)
        self.insert(COPY, [dest], [source])
        return dest

    def undefined(self, wanted: RegClass | str) -> VReg:
        result: VReg = self.insert(IMPLICIT_DEF, [self.new(wanted)], []).defs[0]
        return result

    def sequence(self, dest: VReg, parts: Sequence[Operand], bits: int = 32) -> VReg:
        """Emit a REG_SEQUENCE of equal parts, lowest first, constraining nothing."""
        uses: list[Operand] = []
        for position, part in enumerate(parts):
            uses += part, self.subregister(position * bits, bits)
        self.insert(REG_SEQUENCE, [dest], uses)
        return dest

    def emit(
        self,
        name: str,
        defs: Operand | Sequence[Operand],
        *ordered: Operand,
        dead: bool = False,
        **named: Operand,
    ) -> Instr:
        """Emit a machine instruction, and constrain its registers to its operands' classes.

        `defs` is one result or a list of them. A class stands for a new register; results left
        out get new, dead ones. `dead` says that nothing reads what it writes implicitly, as SCC.
        """
        form = self.forms[name]
        if type(defs) is VReg:
            results = [defs]
        else:
            given = defs if isinstance(defs, (list, tuple)) else (defs,)
            results = [self.new(d) if isinstance(d, (RegClass, str)) else d for d in given]
        return self.build(form, results, self._unpack(form, form.arrange(ordered, named)), dead)

    def value(self, name: str, *ordered: Operand, dead: bool = False, **named: Operand) -> VReg:
        """Like `emit`, into a new register of the class that the instruction writes."""
        result = self.new_result(self.forms[name], 0)
        self.emit(name, result, *ordered, dead=dead, **named)
        return result

    def replace(self, name: str, *ordered: Operand, dead: bool = True, **named: Operand) -> Instr:
        """Turn the instruction at hand into this one, as a declared rule does.

        It keeps its flags, its memory operands and as many of its results as the new one has.
        """
        form = self.forms[name]
        return self.become(form, self._unpack(form, form.arrange(ordered, named)), dead)

    def inherit_flags(self, instr: Instr, form: Form) -> None:
        """Give `instr` the flags of the instruction at hand."""
        at = self.instr
        instr.flags = at.flags if at.opcode.traits & MAY_RAISE else at.flags | form.quiet_flag

    def new_result(self, form: Form, index: int) -> VReg:
        wanted = form.info.defs[index].reg_class
        assert wanted is not None
        return self.new(wanted.allocatable_class() or wanted)

    def _unpack(self, form: Form, uses: list[Operand]) -> list[Operand]:
        for index, _ in form.use_fits:
            if type(uses[index]) is Modified:
                self.place_modified(form, uses, index)
        return uses

    def off_the_bus(self, source: Modified, *, early: bool) -> Modified:
        """Make the copy that `Modified` describes: here, or `early`, where the original is made."""
        reg, modifiers, original, make = source
        if make is not None:
            return Modified(make(self, reg), modifiers)
        if original is None or reg.bank == VGPR:
            return source
        twin = self.function.new_register(original.type, original.bank, original.reg_class)
        if early and (made := original.definition) is not None:
            made.parent.insert(Instr(COPY, [twin], [reg], metadata=debug_location(made)), made)
        else:
            self.copy(twin, reg)
        return Modified(twin, modifiers)

    def place_modified(self, form: Form, uses: list[Operand], index: int) -> None:
        is_packed = "op_sel_hi" in form.positions
        uses[index], modifiers, *_ = self.off_the_bus(uses[index], early=is_packed)
        uses[form.positions[f"{form.info.uses[index].name}_modifiers"]] |= modifiers

    def build(self, form: Form, defs: list[Operand], uses: list[Operand], dead: bool) -> Instr:
        late = self._fit_results(form, defs)
        self._fit_sources(form, uses)
        instr = self.insert(form.opcode, defs, uses, form.implicit_dead if dead else form.implicit)
        if late:
            self._copy_results(instr, late)
        return instr

    def become(self, form: Form, uses: list[Operand], dead: bool) -> Instr:
        """`replace`, with all the sources in MIR's order."""
        instr = self.instr
        instr.unlink()
        del instr.defs[len(form.def_fits) :]
        late = self._fit_results(form, instr.defs)
        self._fit_sources(form, uses)
        self.inherit_flags(instr, form)
        instr.opcode = form.opcode
        instr.uses = uses
        instr.implicit = form.implicit_dead if dead else form.implicit
        instr.link()
        if late:
            self._copy_results(instr, late)
        return instr

    def become_copy(self) -> None:
        """Turn the instruction at hand into a COPY. What has no class gets that of its bank."""
        self.instr.opcode = COPY
        self.copies.append(self.instr)
        for reg in (register_of(self.instr.defs[0]), register_of(self.instr.uses[0])):
            if type(reg) is VReg and reg.reg_class is None:
                reg.reg_class = self.classes.of(reg)

    def _fit_sources(self, form: Form, uses: list[Operand]) -> None:
        for index, fit in form.use_fits:
            source = uses[index]
            if type(source) is VReg:
                found = fit[source.reg_class or (source.bank, source.type)]
                if found is None:
                    uses[index] = self.fitted(source, fit)
                else:
                    source.reg_class = found
            elif type(source) is RegRef:
                uses[index] = self._fitted_reference(source, fit)

    def _fitted_reference(self, ref: RegRef, fit: Fit) -> RegRef:
        is_whole = type(ref.reg) is VReg and not ref.subreg
        return ref.with_reg(self.fitted(ref.reg, fit)) if is_whole else ref

    def _fit_results(self, form: Form, defs: list[Operand]) -> list[tuple[VReg, VReg]]:
        """Complete and constrain `defs`. Gives the results that must be copied into place."""
        late = []
        for index, fit in enumerate(form.def_fits):
            flags = form.def_flags[index]
            if index == len(defs):
                defs.append(self.new_result(form, index))
                flags |= DEAD
            reg = defs[index]
            if type(reg) is RegRef:
                reg, flags = reg.reg, flags | reg.flags
            if fit is not None and type(reg) is not PhysReg:
                found = fit[reg.reg_class or (reg.bank, reg.type)]
                if found is None:
                    late.append((reg, self.new(fit.class_of_copy(reg))))
                    reg = late[-1][1]
                else:
                    reg.reg_class = found
            defs[index] = RegRef(reg, flags) if flags else reg
        return late

    def _copy_results(self, instr: Instr, pairs: list[tuple[VReg, VReg]]) -> None:
        for wanted, written in pairs:
            copy = Instr(COPY, [wanted], [written], metadata=debug_location(instr))
            self.copies.append(instr.parent.insert(copy, instr.next))
            if wanted.reg_class is None:
                wanted.reg_class = self.classes.of(wanted)
