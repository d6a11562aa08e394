"""The address modes, each as rules that make one access through every shape of pointer.

Other rules are then proved with a plain pointer. Where an instruction goes depends only on its
unit and on the operands that the mode gives it, so the two proofs add up.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from amdgpu_isel.match import G, const, root, variables
from amdgpu_isel.match.facts import source
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import p0, p1, p3, p4, p5, s32, s64
from amdgpu_isel.selectors import accesses as modes
from amdgpu_isel.selectors.accesses import MODE, memory_bits
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.memory import in_all_of_lds, unbounded
from amdgpu_isel.selectors.templates import M

x, y, k, resource, index, soffset, offset, policy, indexed = variables(
    "x y k resource index soffset offset policy indexed"
)
pointer = source(root, 0)
ASKING_FOR_FLAGS = ("flat_address", "scratch_address", "scalar_buffer")
# The words that stand for modes in other rules.
MODE_WORDS = frozenset((
    *("flat", "global_address", "scratch_address", "mubuf_global", "mubuf_private"),
    *("ds", "ds_pair", "smem", "scalar_buffer", "vector_buffer"),
))  # fmt: skip


def _bases(ty: Any, bank: str) -> Iterator[Any]:
    """Pointers that have no constant added, and lie in `bank`."""
    add = G.PTR_ADD[ty, bank]
    uniform: Any = x[ty, SGPR]
    yield x[ty, bank]
    yield add(x[bank], y[bank])
    if bank == VGPR:
        uniform = G[COPY][ty, VGPR](uniform)
        yield from (uniform, add(uniform, y[VGPR]), add(x[VGPR], G[COPY][VGPR](y[SGPR])))
    if ty.bits == 64:
        yield add(uniform, G.ZEXT[s64, bank](y[s32, bank]))
        yield add(uniform, G.MERGE_VALUES[s64, bank](y[s32, bank], 0))
    elif ty is p5:
        slot = G.FRAME_INDEX[ty, bank]
        yield from (slot, add(slot, y[bank]), G.AMDGPU_WAVE_ADDRESS[ty, bank](x))
        if bank == VGPR:
            yield add(slot, G[COPY][VGPR](y[SGPR]))


def _pointers(ty: Any, *banks: str) -> Iterator[Any]:
    for bank in banks:
        yield G.CONSTANT[ty, bank]
        for base in _bases(ty, bank):
            yield from (base, G.PTR_ADD[ty, bank](base, const(k)))


def _rules() -> SelectionRules:
    rules = SelectionRules()

    def loads(name: str, load: Any, pointers: Iterator[Any], result: Any, **clauses: Any) -> None:
        bits = load.constraint.choices[0].bits
        patterns = [load(each) for each in pointers]
        rules.rule(patterns, result, requires=memory_bits(root) == bits, name=name, **clauses)

    word, both = G.LOAD[s32, VGPR], (VGPR, SGPR)
    for unit, mode, ty, clauses in (
        ("FLAT", "flat_address", p0, {"needs": "flat-address-space"}),
        ("GLOBAL", "global_address", p1, {"needs": "flat-global-insts"}),
        ("SCRATCH", "scratch_address", p5, {"needs": "flat-scratch-enabled"}),
        ("BUFFER", "mubuf_global", p1, {"unless": "flat-for-global"}),
        ("BUFFER", "mubuf_private", p5, {"unless": "flat-scratch-enabled"}),
    ):
        access = M[f"{unit}_LOAD_DWORD", MODE](at=getattr(modes, mode)(pointer))
        loads(mode, word, _pointers(ty, *both), access, **clauses)
    access = M["DS_READ_B32", unbounded](at=modes.ds_address(pointer))
    loads("ds_address", word, _pointers(p3, VGPR), in_all_of_lds(access))
    for half, ty in ((32, s64), (64, s32.with_lanes(4))):
        access = M[f"DS_READ2_B{half}", unbounded](at=modes.ds_pair(pointer, half))
        loads("ds_pair", G.LOAD[ty, VGPR], _pointers(p3, VGPR), in_all_of_lds(access))
    access = M["S_LOAD_DWORD", MODE](at=modes.smem_address(pointer))
    loads("smem_address", G.LOAD[s32, SGPR], _pointers(p4, SGPR), access)

    positions = x, const(k), G.ADD(x, const(k)), G.OR(x, const(k))
    rules.rule(
        [G.AMDGPU_S_BUFFER_LOAD[s32, SGPR](resource, each, policy) for each in positions],
        M["S_BUFFER_LOAD_DWORD", MODE](at=modes.scalar_buffer(resource, source(root, 1))),
        name="scalar_buffer",
    )
    at = modes.vector_buffer(*(source(root, n) for n in (0, 1, 2, 3, 4, 6)))
    rules.rule(
        [
            G.AMDGPU_BUFFER_LOAD[s32, VGPR](resource, i, v, s, offset, policy, indexed)
            for i in (index, 0)
            for v in (x, const(k))
            for s in (soffset, 0)
        ],
        M["BUFFER_LOAD_DWORD", MODE](at=at),
        name="vector_buffer",
    )
    return rules


ADDRESS_MODES: dict[str, list[Rule]] = {}
for _rule in _rules():
    ADDRESS_MODES.setdefault(_rule.name, []).append(_rule)
