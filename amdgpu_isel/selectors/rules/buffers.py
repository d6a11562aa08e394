"""Loads, stores and atomics through a buffer resource."""

from __future__ import annotations

from amdgpu_isel.match import G, choose, root, sized, variables
from amdgpu_isel.match.facts import element_count, has, size
from amdgpu_isel.match.numbers import greatest
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s16, s32, s64, vector
from amdgpu_isel.selectors.accesses import (
    MODE,
    cache_policy,
    memory_type,
    scalar_buffer,
    swizzle,
    vector_buffer,
)
from amdgpu_isel.selectors.conditions import entry, only_if, spell
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.atomics import FLOAT_ADDITIONS, INTEGER_OPERATIONS, vector_atomic
from amdgpu_isel.selectors.rules.memory import DWORDS, SCALAR_DWORDS
from amdgpu_isel.selectors.templates import M, sequence

rules = SelectionRules()
rule = rules.rule

data, expected, layout, auxiliary, is_indexed = variables(
    "data expected layout auxiliary is_indexed"
)
resource, *_, offset = place = variables("resource index voffset soffset offset")
at, policy = vector_buffer(*place, is_indexed), cache_policy(auxiliary)

_COMPONENTS = {1: "X", 2: "XY", 3: "XYZ", 4: "XYZW"}
_HALVES = {s16.with_lanes(count): name for count, name in _COMPONENTS.items()}
_STATUS_BITS = 32  # what TFE adds to a result


def _generic(name: str) -> Op:
    pattern: Op = getattr(G, f"AMDGPU_{name}")
    return pattern


def _transfer(generic: str, stem: str, *width: object) -> None:
    """Declare a load or a store. Its opcode is spelled from `stem`, `width` and the mode."""
    stored = [data] if "STORE" in stem else []
    typed = {"format": layout} if stem.startswith("TBUFFER") else {}
    access = M[stem, *width, MODE, "_exact" if stored else ""]
    rule(
        _generic(generic)(*stored, *place, *typed.values(), auxiliary, is_indexed),
        access(*stored, at=at, cpol=policy, swz=swizzle(auxiliary), **typed),
    )


@abbreviation
def half_components(value: Term) -> Term:
    """Three halves are padded to whole registers, but memory has no fourth."""
    count = choose(memory_type(root) == vector(3, s16), 3, element_count(value))
    return spell(entry(_COMPONENTS, count), only_if(has("unpacked-d16-vmem"), "_gfx80"))


# A load may read more than it needs, and a store must not write more.
for action, value, moved in (("LOAD", root, greatest(size(root), 32)), ("STORE", data, size(data))):
    plain = f"BUFFER_{action}"
    _transfer(plain, f"{plain}_", entry(DWORDS, moved))
    for formatted in (f"{plain}_FORMAT", f"T{plain}_FORMAT"):
        _transfer(formatted, f"{formatted}_", entry(_COMPONENTS, size(value) // 32))
        _transfer(f"{formatted}_D16", f"{formatted}_D16_", half_components(value))
loaded = size(root) - _STATUS_BITS
_transfer("BUFFER_LOAD_TFE", "BUFFER_LOAD_", entry(DWORDS, loaded), "_TFE")
_transfer("BUFFER_LOAD_FORMAT_TFE", "BUFFER_LOAD_FORMAT_", entry(_COMPONENTS, loaded // 32), "_TFE")
# The result is dwords, so only the memory operand can tell three halves from four.
halves = entry(_HALVES, memory_type(root)), only_if(has("unpacked-d16-vmem"), "_gfx80")
_transfer("BUFFER_LOAD_FORMAT_D16_TFE", "BUFFER_LOAD_FORMAT_D16_", *halves, "_TFE")
for part in ("BYTE", "SHORT"):
    loads = (f"BUFFER_LOAD_{sign}{part}{status}" for sign in "US" for status in ("", "_TFE"))
    for name in (f"BUFFER_STORE_{part}", *loads):
        _transfer(name, name)

# Atomics.

_INTEGER_NAMES = [names[0] for names in INTEGER_OPERATIONS.values()]

for operation, ty, name in (
    *((name, sized(32), name) for name in _INTEGER_NAMES),
    *((name, sized(64), f"{name}_X2") for name in _INTEGER_NAMES),
    ("FMIN", s32, "FMIN"),
    ("FMAX", s32, "FMAX"),
    ("FMIN", s64, "MIN_F64"),
    ("FMAX", s64, "MAX_F64"),
    ("SUB_CLAMP_U32", s32, "CSUB"),
    ("COND_SUB_U32", s32, "COND_SUB_U32"),
):
    rule(
        _generic(f"BUFFER_ATOMIC_{operation}")[ty, VGPR](data, *place, auxiliary, is_indexed),
        vector_atomic("BUFFER", name, data, at, policy),
    )
for ty, name, kind, guards in FLOAT_ADDITIONS:
    rule(
        G.AMDGPU_BUFFER_ATOMIC_FADD[ty, VGPR](data, *place, auxiliary, is_indexed),
        vector_atomic("BUFFER", f"{name}_{kind}", data, at, policy),
        requires=guards,
    )
for bits, name in ((32, "CMPSWAP"), (64, "CMPSWAP_X2")):
    swap = G.AMDGPU_BUFFER_ATOMIC_CMPSWAP[sized(bits), VGPR]
    rule(
        swap(data, expected, *place, auxiliary, is_indexed),
        vector_atomic("BUFFER", name, sequence(f"vreg_{2 * bits}", data, expected), at, policy),
    )

# Scalar loads.

for load, width in (
    (G.AMDGPU_S_BUFFER_LOAD[SGPR], entry(SCALAR_DWORDS, size(root))),
    (G.AMDGPU_S_BUFFER_LOAD_UBYTE[s32, SGPR], "U8"),
    (G.AMDGPU_S_BUFFER_LOAD_SBYTE[s32, SGPR], "I8"),
    (G.AMDGPU_S_BUFFER_LOAD_USHORT[s32, SGPR], "U16"),
    (G.AMDGPU_S_BUFFER_LOAD_SSHORT[s32, SGPR], "I16"),
):
    rule(
        load(resource, offset, auxiliary),
        M["S_BUFFER_LOAD_", width, MODE](at=scalar_buffer(resource, offset), cpol=policy),
    )
