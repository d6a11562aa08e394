"""Loads, stores and fences. A rule picks the unit; `addressing` picks the mode within it."""

from __future__ import annotations

from amdgpu_isel.match import G, TypeSet, choose, root, variables
from amdgpu_isel.match.facts import bank_of, has, size, type_of
from amdgpu_isel.match.terms import Basis, Term, abbreviation, quantity
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import (
    CONSTANT_32BIT,
    FLAT,
    Type,
    s16,
    s32,
)
from amdgpu_isel.selectors.accesses import (
    MODE,
    alignment,
    ds_address,
    ds_pair,
    flat_address,
    global_address,
    in_flat_memory,
    in_global_memory,
    in_lds,
    in_private_memory,
    is_atomic,
    memory_bits,
    memory_operands,
    mode_suffix,
    mubuf_global,
    mubuf_private,
    scratch_address,
    smem_address,
)
from amdgpu_isel.selectors.conditions import entry, only_if, spell
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, Template, copy
from amdgpu_isel.selectors.wrappers import M0, either, setting, with_memory

rules = SelectionRules()
rule = rules.rule

data, pointer, ordering, scope = variables("data pointer ordering scope")

DWORDS = {32: "DWORD", 64: "DWORDX2", 96: "DWORDX3", 128: "DWORDX4"}
SCALAR_DWORDS = DWORDS | {256: "DWORDX8", 512: "DWORDX16"}
_WIDTHS = {8: "BYTE", 16: "SHORT"} | DWORDS


def _is_register_type(ty: Type) -> bool:
    if ty.is_pointer:
        return (ty.address_space or FLAT) <= CONSTANT_32BIT
    if ty.is_scalar:
        return ty.bits in (16, 32, 64)
    element = ty.element
    return element.is_scalar and (
        element.bits == 32 or (element.bits in (16, 64) and ty.bits.bit_count() == 1)
    )


register_type = TypeSet("s16, s32, s64, vectors of these, p0..p6", _is_register_type)


moved = memory_bits(root)
load, unsigned_load, signed_load = (
    generic[register_type, VGPR](pointer) for generic in (G.LOAD, G.ZEXTLOAD, G.SEXTLOAD)
)
store = G.STORE[register_type](data, pointer)
store_high_half = G.STORE[s32](G.LSHR(data, 16), pointer)


@abbreviation
def moves_low_part(value: Term) -> Term:
    return moved.among(8, 16) & (moved < size(value)) & (size(value) <= 32)


@abbreviation
def moves_all_or_low_part(value: Term) -> Term:
    return (moved == size(value)) & moved.among(*DWORDS, 16) | moves_low_part(value)


@abbreviation
def is_half_register(value: Term) -> Term:
    return has("use-real-true16") & (type_of(value) == s16)


extends, loads, stores = moves_low_part(root), *map(moves_all_or_low_part, (root, data))
stores_high_half = has("d16-load-store") & moves_low_part(data) & ~is_atomic(root)
into_half, from_half = is_half_register(root), is_half_register(data)

# Vector memory: GLOBAL, FLAT, SCRATCH and MUBUF.


@abbreviation
def vector_load(sign: Term) -> Term:
    """The end of a load's opcode, as in `UBYTE_SADDR`."""
    width = spell(only_if(moved < choose(into_half, 16, 32), sign), entry(_WIDTHS, moved))
    return choose(into_half, spell(width, "_D16", MODE, "_t16"), spell(width, MODE))


@abbreviation
def suits_mubuf(value: Term, widest_atomic: Term) -> Term:
    """Where the chip has FLAT too, llc leaves a few rare kinds of access to that."""
    is_common = choose(
        is_atomic(root),
        (moved <= widest_atomic) | (mode_suffix(mubuf_global(pointer)) != "_OFFSET"),
        (type_of(value) != s16) | has("16-bit-insts"),
    )
    return ~has("flat-address-space") | ~is_half_register(value) & is_common


zero_extended, sign_extended, width = vector_load("U"), vector_load("S"), entry(_WIDTHS, moved)
stored = spell(width, MODE, only_if(from_half, "_t16"))
is_global, is_private = in_global_memory(pointer), in_private_memory(pointer)
is_flat = in_flat_memory(pointer)

for name, unit, mode, space, needs, unless in (
    ("mubuf_access", "BUFFER", mubuf_global, is_global, (), "flat-for-global"),
    ("global_access", "GLOBAL", global_address, is_global, "flat-global-insts", ()),
    ("flat_access", "FLAT", flat_address, is_flat, "flat-address-space", ()),
    ("scratch_access", "SCRATCH", scratch_address, is_private, "flat-scratch-enabled", ()),
    ("private_access", "BUFFER", mubuf_private, is_private, (), "flat-scratch-enabled"),
):
    at = mode(pointer)
    reading = [suits_mubuf(root, 16)] if mode is mubuf_global else []
    writing = [suits_mubuf(data, 0)] if mode is mubuf_global else []
    read = M[f"{unit}_LOAD_", zero_extended](at=at)
    for pattern, result, fits, worth in (
        (load, read, loads, reading),
        (unsigned_load, read, extends, reading),
        (signed_load, M[f"{unit}_LOAD_", sign_extended](at=at), extends, reading),
        (store, M[f"{unit}_STORE_", stored](data, at=at), stores, writing),
        (
            store_high_half,
            M[f"{unit}_STORE_", width, "_D16_HI", MODE](data, at=at),
            stores_high_half,
            writing,
        ),
    ):
        requires = space, fits
        rule(pattern, result, requires=requires, worth=worth, needs=needs, unless=unless, name=name)

# LDS.


def in_all_of_lds(access: Template) -> Template:
    """Where M0 bounds an access, it must first be opened."""
    return either(has("lds-needs-m0"), setting(M0, -1, access), access)


@abbreviation
def fits_one_access() -> Term:
    is_aligned = (moved <= 32) | (alignment(root) * 8 >= moved) | is_atomic(root)
    return is_aligned | has("unaligned-access-mode") & ((alignment(root) < 4) | (moved == 96))


@abbreviation
def fits_the_data_share() -> Term:
    return (moved <= 64) | has("ds96-and-ds128")


is_local = in_lds(pointer) & fits_the_data_share()
at, at_once = ds_address(pointer), fits_one_access()
unbounded = only_if(~has("lds-needs-m0"), "_gfx9")
read_size = spell(moved, choose(into_half, "_t16", unbounded))
read = M["DS_READ_", choose(moved < 32, "U", "B"), read_size](at=at)
write = M["DS_WRITE_B", moved, choose(from_half, "_t16", unbounded)](data, at=at)

# What is too loosely aligned for one access goes as two halves, on GFX6 too.
in_halves = [
    (
        load,
        M["DS_READ2_B", moved // 2, unbounded](at=ds_pair(pointer, moved // 2)),
        loads & moved.among(64, 128),
    ),
]
for bits, half, parts in (
    (32, "vgpr_32", ("sub0", "sub1")),
    (64, "vreg_64", ("sub0_sub1", "sub2_sub3")),
):
    whole = either(bank_of(data) == VGPR, data, copy(data, f"vreg_{2 * bits}"))
    halves = (copy(whole, half, part=part) for part in parts)
    write_both = M[f"DS_WRITE2_B{bits}", unbounded](*halves, at=ds_pair(pointer, bits))
    in_halves.append((store, write_both, stores & (moved == 2 * bits)))

for pattern, access, fits in (
    (load, read, loads & at_once),
    (unsigned_load, read, extends),
    (signed_load, M["DS_READ_I", read_size](at=at), extends),
    (store, write, stores & at_once),
    (store_high_half, M["DS_WRITE_B", moved, "_D16_HI"](data, at=at), stores_high_half),
    *in_halves,
):
    rule(pattern, in_all_of_lds(access), requires=(is_local, fits), name="lds_access")

# Scalar memory.


@quantity(Basis.STATIC)
def whole_dword(_: Selector, instr: Instr) -> tuple[MemOperand, ...]:
    return (instr.memory[0].part(0, s32),)


at = smem_address(pointer)
is_scalar = (memory_operands(root) == 1) & (size(pointer) == 64)
# An unaligned load may fault half way and run again, so it must not overwrite its address.
replays = has("xnack-enabled") & (moved > 32) & (alignment(root) * 8 < moved)
scalar_load = G.LOAD[register_type, SGPR](pointer[SGPR])

rule(
    scalar_load,
    M["S_LOAD_", entry(SCALAR_DWORDS, moved), MODE, only_if(replays, "_ec")](at=at),
    requires=(is_scalar, moved == size(root)),
    name="scalar_load",
)
for generic, sign in ((G.LOAD, "U"), (G.ZEXTLOAD, "U"), (G.SEXTLOAD, "I")):
    rule(
        generic[register_type, SGPR](pointer[SGPR]),
        M["S_LOAD_", sign, moved, MODE](at=at),
        requires=(is_scalar, moved.among(8, 16), size(root) <= 32),
        name="scalar_load",
    )
rule(  # the rest of an aligned dword is on the same page
    scalar_load,
    with_memory(whole_dword(root), M["S_LOAD_DWORD", MODE](at=at)),
    requires=(is_scalar, size(root) == 16, alignment(root) >= 4),
    name="scalar_load",
)

rule(G.FENCE(ordering, scope), M.ATOMIC_FENCE(ordering, scope))
