"""Sources and patterns of the multiply-adds that convert from and to half precision themselves."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from amdgpu_isel.match import G, choose, extractor, named, variables
from amdgpu_isel.match.facts import flagged, flushes_denormals
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Term, Var, abbreviation
from amdgpu_isel.mir.flags import NSZ
from amdgpu_isel.mir.generic import G_BITCAST, G_FPEXT, G_TRUNC, G_UNMERGE_VALUES
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.selectors.conditions import bus_can_share
from amdgpu_isel.selectors.modifiers import ABS, NEG, OP_SEL, OP_SEL_HI, modifiers_of, peel
from amdgpu_isel.selectors.packed_modifiers import high_half_of, part_at
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import Machine


def _peel_further(reg: VReg, modifiers: int) -> tuple[VReg, int]:
    """The hardware negates last, so nothing folds from inside an absolute value."""
    if modifiers & ABS:
        return reg, modifiers
    reg, inner = peel(reg)
    return reg, modifiers ^ inner


@extractor(size=3)
def mixed(selector: Selector, operand: VReg) -> Modified:
    """Any single-precision source, less its modifiers and its extension from either half."""
    reg, modifiers = peel(operand)
    extension = reg.definition
    if extension is None or extension.opcode is not G_FPEXT:
        return Modified(reg, modifiers)
    reg = extension.uses[0]
    if reg.definition is not None and reg.definition.opcode is G_BITCAST:
        reg = reg.definition.uses[0]
    reg, modifiers = _peel_further(reg, modifiers | OP_SEL_HI)
    if whole := high_half_of(reg):
        return Modified(*_peel_further(whole, modifiers | OP_SEL))
    made = reg.definition
    if made and made.opcode is G_UNMERGE_VALUES and selector.options.beyond_llc:
        whole, (word, is_high) = made.uses[0], divmod(made.defs.index(reg), 2)
        if reg.type is s16 and whole.bank == VGPR and whole.type.bits % 32 == 0:
            return Modified(whole, modifiers | OP_SEL * is_high, None, partial(part_at, 32, word))
    is_low_half = made is not None and made.opcode is G_TRUNC and made.uses[0].type is s32
    may_pass = reg.reg_class is None or selector.options.beyond_llc
    if made and is_low_half and may_pass and selector.has("use-real-true16"):
        reg = made.uses[0]  # the operand is a whole VGPR, which a truncation cannot write
    return Modified(reg, modifiers)


@abbreviation
def reads_a_half(a: Term, b: Term, c: Term) -> Term:
    return (modifiers_of(a) | modifiers_of(b) | modifiers_of(c)) & OP_SEL_HI != 0


class Flavour(NamedTuple):
    """The fused or the unfused family of mixed-precision instructions."""

    generic: Op
    prefix: str
    in_mode: tuple[Term, ...]

    def requires(self, *sources: Var) -> tuple[Term, ...]:
        return *self.in_mode, bus_can_share(*sources)

    def multiply_add(self, a: Var, b: Var, c: Var) -> Op:
        return self.generic[s32](mixed(a), mixed(b), mixed(c))

    def narrowed(
        self, result: Machine, *rest: Any
    ) -> Iterator[tuple[Op, Machine, tuple[Term, ...]]]:
        """Each single-precision operation that `result` can do and round to a half, and how."""
        a, b, c, product = variables("a b c product")
        to_half = G.FPTRUNC[s16, VGPR]
        yield to_half(self.multiply_add(a, b, c)), result(a, b, c, *rest), self.requires(a, b, c)
        # Only a negative zero leaves every product as it is: -0 + 0 is 0.
        yield (
            to_half(named(product, G.FMUL[s32](mixed(a), mixed(b)))),
            result(a, b, 0, *rest, src2_modifiers=choose(flagged(product, NSZ), 0, NEG)),
            self.requires(a, b),
        )


FUSED = Flavour(G.FMA, "V_FMA", ())
FLAVOURS = (FUSED, Flavour(G.FMAD, "V_MAD", (flushes_denormals(32),)))
