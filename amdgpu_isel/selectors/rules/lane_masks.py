"""Lane masks as values: ballots, compares into an integer, and uniform conditions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import G, amdgcn, sized, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, VReg
from amdgpu_isel.mir.operands import FLOAT_PREDICATES, INT_PREDICATES, int_predicate
from amdgpu_isel.mir.registers import SGPR, phys_reg
from amdgpu_isel.mir.types import s16
from amdgpu_isel.regbank.forms import vop3_name
from amdgpu_isel.selectors.conditions import is_made_under_exec
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.compares import INTEGER_TESTS
from amdgpu_isel.selectors.rules.float_compares import FLOAT_TESTS
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.selectors.wrappers import SCC, setting

rules = SelectionRules()
rule = rules.rule

a, b, mask, code = variables("a b mask code")

_KILLS = ("llvm.amdgcn.kill", "llvm.amdgcn.wqm.demote")

for bits in (32, 64):
    wave = f"wavefrontsize{bits}"
    rule(amdgcn("inverse.ballot")(a[sized(bits)]), M[f"S_INVERSE_BALLOT_U{bits}"](a), needs=wave)
    rule(amdgcn("wqm.vote")(mask), M[f"S_WQM_B{bits}"](mask), needs=wave)
    active = phys_reg("exec" if bits == 64 else "exec_lo")
    rule(G.AMDGPU_COPY_VCC_SCC(a), setting(SCC, a, M[f"S_CSELECT_B{bits}"](active, 0)), needs=wave)
    rule(amdgcn("s.wqm")[sized(bits)](a), M[f"S_WQM_B{bits}"](a))
    rule(amdgcn("s.quadmask")[sized(bits)](a), M[f"S_QUADMASK_B{bits}"](a))
rule(amdgcn("s.bitreplicate")(a), M.S_BITREPLICATE_B64_B32(a))


@rule(amdgcn("if.break")(a, b))
def accumulate_exits(selector: Selector, instr: Instr, a: VReg, b: VReg) -> None:
    for reg in (instr.defs[0], a, b):
        reg.reg_class = selector.classes.lane_mask
    form = selector.forms["SI_IF_BREAK"]
    selector.unvouched.append(selector.insert(form.opcode, [instr.defs[0]], [a, b], form.implicit))


@lru_cache(maxsize=1)  # blocks are selected one by one
def _kills_lanes(block: Block) -> bool:
    return any(instr.opcode.name in _KILLS for instr in block)


def holds_a_lane_mask(selector: Selector, instr: Instr) -> bool:
    return instr.defs[0].type.bits in (selector.wave_size, 64)


@contextmanager
def _mask_result(selector: Selector, dest: VReg) -> Iterator[VReg]:
    """The register to write a lane mask to. A result that is wider than the wave gets zeros."""
    boolean = selector.classes.boolean
    if dest.type.bits == selector.wave_size:
        yield selector.constrain(dest, boolean)
        return
    yield (low := selector.new(boolean))
    selector.sequence(selector.constrain(dest), [low, selector.value("S_MOV_B32", 0)])


@rule(amdgcn("ballot")(mask), when=holds_a_lane_mask)
def ballot(selector: Selector, instr: Instr, mask: VReg) -> None:
    known = constant_of(mask)
    with _mask_result(selector, instr.defs[0]) as votes:
        if known == 0:
            selector.emit(selector.for_wave("S_MOV_B"), votes, 0)
        elif known is not None:
            selector.copy(votes, selector.exec)
        elif is_made_under_exec(mask, instr.parent) and not _kills_lanes(instr.parent):
            selector.copy(votes, mask)
        else:
            selector.emit(selector.for_wave("S_AND_B"), votes, mask, selector.exec, dead=True)


@rule(G.AMDGPU_COPY_SCC_VCC(mask))
def holds_in_any_lane(selector: Selector, instr: Instr, mask: VReg) -> None:
    """The bits of inactive lanes may be set, which llc overlooks."""
    is_clean = is_made_under_exec(mask, instr.parent)
    if is_clean and (selector.wave_size == 32 or selector.has("scalar-compare-eq64")):
        selector.emit(selector.for_wave("S_CMP_LG_U"), [], mask, 0)
    elif is_clean:
        selector.value("S_OR_B64", mask, mask)
    else:
        selector.value(selector.for_wave("S_AND_B"), mask, selector.exec)
    selector.copy(selector.constrain(instr.defs[0], "sreg_32"), SCC)


# `icmp` and `fcmp` take their predicate as a number.

_FIRST_INT_PREDICATE = 32
# For `one`, llc takes NEQ, which also holds for a NaN.
_FLOAT_TESTS = {**FLOAT_TESTS, "false": "F", "true": "TRU"}


icmp, fcmp = amdgcn("icmp")[SGPR], amdgcn("fcmp")[SGPR]


@rule(icmp(a[sized(32, 64)], b, code), when=holds_a_lane_mask)
@rule(icmp(a[s16], b, code), needs="16-bit-insts", when=holds_a_lane_mask)
def integer_compare_mask(selector: Selector, instr: Instr, a: VReg, b: VReg, code: int) -> None:
    with _mask_result(selector, instr.defs[0]) as dest:
        if 0 <= code - _FIRST_INT_PREDICATE < len(INT_PREDICATES):
            predicate = int_predicate(INT_PREDICATES[code - _FIRST_INT_PREDICATE])
            stem = f"V_CMP_{INTEGER_TESTS[predicate]}{a.type.bits}"
            selector.emit(vop3_name(stem, selector.subtarget), dest, a, b)
        else:
            selector.insert(op.IMPLICIT_DEF, [dest], [])


@rule(fcmp(mods(a[sized(32, 64)]), mods(b), code), when=holds_a_lane_mask)
@rule(fcmp(mods(a[s16]), mods(b), code), needs="16-bit-insts", when=holds_a_lane_mask)
def float_compare_mask(
    selector: Selector, instr: Instr, a: VReg | Modified, b: VReg | Modified, code: int
) -> None:
    name = FLOAT_PREDICATES[code] if 0 <= code < len(FLOAT_PREDICATES) else None
    with _mask_result(selector, instr.defs[0]) as dest:
        if name is None:
            selector.insert(op.IMPLICIT_DEF, [dest], [])
        elif name in FLOAT_TESTS or selector.has("constant-float-compares"):
            stem = f"V_CMP_{_FLOAT_TESTS[name]}_F{instr.uses[0].type.bits}"
            selector.emit(vop3_name(stem, selector.subtarget), dest, a, b)
        else:
            selector.emit(
                selector.for_wave("S_MOV_B"), dest, selector.exec if name == "true" else 0
            )
