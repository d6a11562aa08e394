"""Atomic read-modify-write operations on pointers."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.match import G, amdgcn, root, sized, variables
from amdgpu_isel.match.facts import has, size
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Basis, Term, abbreviation, as_term, quantity
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import FLAT, GLOBAL, LOCAL, REGION, s32, s64, v2s16
from amdgpu_isel.selectors.accesses import (
    MODE,
    accesses_bfloats,
    address_space,
    ds_address,
    flat_address,
    global_address,
    mubuf_global,
)
from amdgpu_isel.selectors.conditions import has_instruction, is_read, only_if, spell
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.memory import in_all_of_lds
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, Template, copy
from amdgpu_isel.selectors.wrappers import M0, either, into, reading, setting

rules = SelectionRules()
rule = rules.rule

pointer, data, expected = variables("pointer data expected")

RETURNS = 1  # the bit of the cache policy that asks for the old value

# Each integer operation's name in vector memory, and in DS with the letter for its type.
INTEGER_OPERATIONS = {
    G.ATOMICRMW_XCHG: ("SWAP", "WRXCHG", "B"),
    G.ATOMICRMW_ADD: ("ADD", "ADD", "U"),
    G.ATOMICRMW_SUB: ("SUB", "SUB", "U"),
    G.ATOMICRMW_AND: ("AND", "AND", "B"),
    G.ATOMICRMW_OR: ("OR", "OR", "B"),
    G.ATOMICRMW_XOR: ("XOR", "XOR", "B"),
    G.ATOMICRMW_MIN: ("SMIN", "MIN", "I"),
    G.ATOMICRMW_MAX: ("SMAX", "MAX", "I"),
    G.ATOMICRMW_UMIN: ("UMIN", "MIN", "U"),
    G.ATOMICRMW_UMAX: ("UMAX", "MAX", "U"),
    G.ATOMICRMW_UINC_WRAP: ("INC", "INC", "U"),
    G.ATOMICRMW_UDEC_WRAP: ("DEC", "DEC", "U"),
}

is_global = (address_space(root) == GLOBAL) & (size(pointer) == 64)
is_flat = address_space(root).among(FLAT, GLOBAL) & (size(pointer) == 64)
in_gds = address_space(root) == REGION
is_shared = (address_space(root) == LOCAL) | in_gds & has("gds")

if_read, always = is_read(root), as_term(True)
# Only the newest chips have forms of these that return nothing.
_GUARDED = ("GLOBAL_CSUB", "FLAT_CSUB_U32", "BUFFER_CSUB", "BUFFER_COND_SUB_U32")
_WHEN_IT_RETURNS = {
    **dict.fromkeys(_GUARDED, if_read | ~has("atomic-csub-no-rtn-insts")),
    **dict.fromkeys(("GLOBAL_ORDERED_ADD_B64", "DS_WRXCHG"), always),
}


def vector_atomic(unit: str, name: str, value: object, at: Term, policy: object = 0) -> Template:
    """The FLAT, GLOBAL or BUFFER instruction, in its returning form if need be."""
    stem = f"{unit}_ATOMIC_{name}"
    returning: Template = M[stem, MODE, "_RTN"](value, at=at, cpol=as_term(policy) | RETURNS)
    if unit == "BUFFER" and name in _OLD_VALUE:
        pair, part = _OLD_VALUE[name]
        returning = copy(into(pair, returning), part=part)
    returns = _WHEN_IT_RETURNS.get(f"{unit}_{name}", if_read)
    return either(returns, returning, M[stem, MODE](value, at=at, cpol=policy))


# A buffer atomic returns in its data operand, so a compare-and-swap leaves a spare half.
_OLD_VALUE = {"CMPSWAP": ("vreg_64", "sub0"), "CMPSWAP_X2": ("vreg_128", "sub0_sub1")}


def _global(atomic: Op, name: str, *needs: str, guards: Sequence[Term] = ()) -> None:
    """Declare an operation on global memory, for MUBUF and for GLOBAL instructions."""
    pattern = atomic(pointer[SGPR, VGPR], data)
    in_buffer = vector_atomic("BUFFER", name, data, mubuf_global(pointer))
    rule(pattern, in_buffer, requires=(is_global, *guards), needs=needs, unless="flat-for-global")
    result = vector_atomic("GLOBAL", name, data, global_address(pointer))
    rule(pattern, result, requires=(is_global, *guards), needs=("flat-global-insts", *needs))


def _flat(atomic: Op, name: str, *needs: str, guards: Sequence[Term] = ()) -> None:
    result = vector_atomic("FLAT", name, data, flat_address(pointer))
    needs = "flat-address-space", *needs
    rule(atomic(pointer[SGPR, VGPR], data), result, requires=(is_flat, *guards), needs=needs)


@abbreviation
def without_m0(opcode: Term) -> Term:
    """The suffix of the form that M0 does not bound. The newest instructions have only one form.

    GDS is always bounded, but not every chip encodes the form that says so.
    """
    is_bounded = has("lds-needs-m0") | in_gds & has_instruction(opcode)
    return only_if(~is_bounded & has_instruction(spell(opcode, "_gfx9")), "_gfx9")


@quantity(Basis.STATIC)
def gds_size(selector: Selector) -> int:
    """The bytes of GDS that the function owns, which M0 must hold for an access to reach them."""
    return selector.function.header.number("machineFunctionInfo.gdsSize")


def ds_atomic(name: str, kind: str, *values: Term) -> Template:
    ending = spell(only_if(_WHEN_IT_RETURNS.get(f"DS_{name}", if_read), "_RTN"), f"_{kind}")
    atomic = M[f"DS_{name}", ending, without_m0(spell(f"DS_{name}", ending))]
    at = ds_address(pointer)
    on_gds = reading(M0, atomic(*values, at=at, gds=1))
    elsewhere = in_all_of_lds(either(in_gds, on_gds, atomic(*values, at=at)))
    return either(in_gds & (gds_size() > 0), setting(M0, gds_size(), on_gds), elsewhere)


def _ds(atomic: Op, name: str, kind: str, guards: Sequence[Term] = ()) -> None:
    rule(atomic(pointer, data), ds_atomic(name, kind, data), requires=(is_shared, *guards))


for bits, wide in ((32, ""), (64, "_X2")):
    for operation, (vector_name, ds_name, letter) in INTEGER_OPERATIONS.items():
        _global(operation[sized(bits), VGPR], vector_name + wide)
        _flat(operation[sized(bits), VGPR], vector_name + wide)
        _ds(operation[sized(bits), VGPR], ds_name, f"{letter}{bits}")
    _global(G.AMDGPU_ATOMIC_CMPXCHG[sized(bits), VGPR], "CMPSWAP" + wide)
    _flat(G.AMDGPU_ATOMIC_CMPXCHG[sized(bits), VGPR], "CMPSWAP" + wide)

    swap = G.ATOMIC_CMPXCHG[sized(bits), VGPR](pointer, expected, data)
    rule(
        swap,
        ds_atomic("CMPSTORE", f"B{bits}", data, expected),
        requires=is_shared,
        needs="ds-cmpstore",
    )
    rule(swap, ds_atomic("CMPST", f"B{bits}", expected, data), requires=is_shared)

# Each float addition, and what tells the two kinds of pair apart.
FLOAT_ADDITIONS = (
    (s32, "ADD", "F32", ()),
    (s64, "ADD", "F64", ()),
    (v2s16, "PK_ADD", "F16", (~accesses_bfloats(root),)),
    (v2s16, "PK_ADD", "BF16", (accesses_bfloats(root),)),
)
for ty, name, kind, guards in FLOAT_ADDITIONS:
    _global(G.ATOMICRMW_FADD[ty, VGPR], f"{name}_{kind}", guards=guards)
    _flat(G.ATOMICRMW_FADD[ty, VGPR], f"{name}_{kind}", guards=guards)
    _ds(G.ATOMICRMW_FADD[ty, VGPR], name, kind, guards)

for operation, bound in ((G.ATOMICRMW_FMIN, "MIN"), (G.ATOMICRMW_FMAX, "MAX")):
    _global(operation[s32, VGPR], f"F{bound}")
    _global(operation[s64, VGPR], f"{bound}_F64")
    _flat(operation[s32, VGPR], f"F{bound}")
    _flat(operation[s64, VGPR], f"{bound}_F64")
    _ds(operation[s32, VGPR], bound, "F32")
    _ds(operation[s64, VGPR], bound, "F64")
    intrinsic = f"atomic.f{bound.lower()}.num"
    _global(amdgcn(f"global.{intrinsic}")[s32, VGPR], f"F{bound}", "atomic-min-max-num")
    _flat(amdgcn(f"flat.{intrinsic}")[s32, VGPR], f"F{bound}", "atomic-min-max-num")

_global(G.ATOMICRMW_USUB_SAT[s32, VGPR], "CSUB")
_flat(G.ATOMICRMW_USUB_SAT[s32, VGPR], "CSUB_U32")
_ds(G.ATOMICRMW_USUB_SAT[s32, VGPR], "SUB_CLAMP", "U32")
_global(G.ATOMICRMW_USUB_COND[s32, VGPR], "COND_SUB_U32")
_flat(G.ATOMICRMW_USUB_COND[s32, VGPR], "COND_SUB_U32")
_ds(G.ATOMICRMW_USUB_COND[s32, VGPR], "COND_SUB", "U32")
_global(amdgcn("global.atomic.ordered.add.b64")[s64, VGPR], "ORDERED_ADD_B64")
