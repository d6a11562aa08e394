"""Machine instructions, made ready for building on one subtarget. Every pass builds from these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Final

from amdgpu_isel.errors import RuleError, UnavailableError, suggest
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.flags import DEAD, EARLY_CLOBBER, NOFPEXCEPT
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, implicit_def, implicit_use
from amdgpu_isel.mir.machine_rows import has_row
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import PhysReg
from amdgpu_isel.regbank.constrain import Fit, classes_of
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import OperandInfo, instruction_info, instruction_names

_HALF_VARIANTS: Final = (
    ("use-real-true16", "t16"),
    ("true16", "fake16"),
    ("vop3-only-short-integers", "opsel"),
)


class Form:
    """One opcode's operands, their defaults and classes, and its implicit registers.

    Rules give the required sources in order and any source by name. Modifiers and flags that they
    leave out are 0.
    """

    __slots__ = (
        "opcode",
        "info",
        "defaults",
        "required",
        "_leading",
        "_trailing",
        "positions",
        "def_fits",
        "quiet_flag",
        "def_flags",
        "use_fits",
        "implicit",
        "implicit_dead",
    )

    def __init__(self, name: str, subtarget: Subtarget) -> None:
        info = instruction_info(name, subtarget.wave_size, subtarget.aligned_vgprs)
        if info is None:
            raise RuleError(f"unknown instruction {name}{suggest(name, instruction_names())}")
        if reason := subtarget.lacks(name):
            raise UnavailableError(reason)
        classes = classes_of(subtarget)

        def fit(operand: OperandInfo) -> Fit | None:
            return classes.fit(operand.reg_class) if operand.reg_class else None

        def in_this_wave(reg: PhysReg) -> PhysReg:
            return subtarget.vcc if reg.name == "vcc" else reg

        self.opcode = opcode(name)
        self.info = info
        self.defaults: list[Operand] = [0 if use.optional else None for use in info.uses]
        self.required = [index for index, use in enumerate(info.uses) if not use.optional]
        # Most forms have all their required sources in front, which makes arranging them easy.
        count = len(self.required)
        self._leading = count if self.required == [*range(count)] else None
        self._trailing = self.defaults[count:]
        self.positions = {use.name: index for index, use in enumerate(info.uses)}
        self.def_fits = [fit(result) for result in info.defs]
        self.def_flags = [EARLY_CLOBBER * result.early_clobber for result in info.defs]
        self.quiet_flag = NOFPEXCEPT * info.may_raise_fp_exception
        self.use_fits = [
            (i, found) for i, use in enumerate(info.uses) if (found := fit(use)) is not None
        ]
        reads = [implicit_use(in_this_wave(reg)) for reg in info.implicit_uses]
        written = [in_this_wave(reg) for reg in info.implicit_defs]
        self.implicit = (*(implicit_def(reg) for reg in written), *reads)
        self.implicit_dead = (*(implicit_def(reg, DEAD) for reg in written), *reads)

    def arrange(self, ordered: Sequence[Operand], named: Mapping[str, Operand]) -> list[Operand]:
        """All the sources, in MIR's order."""
        required = self.required
        if not named and len(ordered) == self._leading:
            return [*ordered, *self._trailing]
        uses = self.defaults.copy()
        if named:
            try:
                for name, value in named.items():
                    uses[self.positions[name]] = value
            except KeyError:
                raise RuleError(f"{self.opcode} takes {self.info.uses}, not {name}") from None
            required = [index for index in required if uses[index] is None]
        if len(ordered) != len(required):
            if len(ordered) < len(required) or not self.info.variadic:
                wanted = [self.info.uses[index] for index in required]
                raise RuleError(f"{self.opcode} needs {wanted}, but is given {len(ordered)}")
            uses += ordered[len(required) :]
        for index, value in zip(required, ordered):  # noqa: B905
            uses[index] = value
        return uses


class Forms(dict[str, Form]):
    """One subtarget's forms by name, each made when first asked for."""

    def __init__(self, subtarget: Subtarget) -> None:
        self._subtarget = subtarget

    def __missing__(self, name: str) -> Form:
        form = self[name] = Form(name, self._subtarget)
        return form


forms_of = cache(Forms)


def emit_machine(
    builder: Builder,
    subtarget: Subtarget,
    name: str,
    defs: Sequence[Operand],
    sources: Sequence[Operand],
    *extra: RegRef,
) -> Instr:
    """Insert a machine instruction among generic ones, with `extra` behind its implicit operands.

    Its registers are not constrained, as they may have no banks yet.
    """
    form = forms_of(subtarget)[name]
    uses = form.arrange(sources, {})
    return builder.emit(form.opcode, defs, uses, implicit=form.implicit + extra)


@cache
def vop3_name(stem: str, subtarget: Subtarget) -> str:
    """The VOP3 opcode for `stem`. A 16-bit one may have a variant that can name VGPR halves."""
    for feature, variant in _HALF_VARIANTS:
        if subtarget.has(feature):
            name = f"{stem}_{variant}_e64"
            if instruction_info(name, subtarget.wave_size, subtarget.aligned_vgprs):
                return name
            break
    # The newest have no plain form. The row of the other then says what this chip lacks.
    plain, whole_register = f"{stem}_e64", f"{stem}_fake16_e64"
    return whole_register if not has_row(plain) and has_row(whole_register) else plain
