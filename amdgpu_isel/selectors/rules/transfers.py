"""Asynchronous copies between global memory and LDS, and loads that lanes or a cluster share."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, root, sized, variables
from amdgpu_isel.mir.types import FLAT, GLOBAL
from amdgpu_isel.selectors.accesses import (
    MODE,
    address_space,
    ds_address,
    flat_address,
    global_address,
    global_with_offset,
)
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.selectors.wrappers import M0, setting

rules = SelectionRules()
rule = rules.rule

pointer, lds, offset, data, ordering, scope = variables("pointer lds offset data ordering scope")
auxiliary, receivers = variables("auxiliary receivers")

policy = auxiliary & 0x3F  # the bits above are the compiler's, and that of a scaled offset
_UNITS = ("FLAT", FLAT, flat_address), ("GLOBAL", GLOBAL, global_address)

at, copied = global_with_offset(pointer, offset), (pointer, lds, offset, auxiliary)
for bits in (8, 32, 64, 128):
    rule(
        amdgcn(f"global.load.async.to.lds.b{bits}")(*copied),
        M[f"GLOBAL_LOAD_ASYNC_TO_LDS_B{bits}", MODE](lds, at=at, cpol=policy),
    )
    rule(
        amdgcn(f"global.store.async.from.lds.b{bits}")(*copied),
        M[f"GLOBAL_STORE_ASYNC_FROM_LDS_B{bits}", MODE](lds, at=at, cpol=policy),
    )
    multicast = M[f"CLUSTER_LOAD_ASYNC_TO_LDS_B{bits}", MODE](lds, at=at, cpol=policy)
    rule(
        amdgcn(f"cluster.load.async.to.lds.b{bits}")(*copied, receivers),
        setting(M0, receivers, multicast),
    )

for bits, shape, width in (
    (32, "32x4B", "DWORD"),
    (64, "16x8B", "DWORDX2"),
    (128, "8x16B", "DWORDX4"),
):
    multicast = M[f"CLUSTER_LOAD_B{bits}", MODE](at=global_address(pointer), cpol=policy)
    rule(
        amdgcn(f"cluster.load.b{bits}")[sized(bits)](pointer, auxiliary, receivers),
        setting(M0, receivers, multicast),
    )
    for unit, space, mode in _UNITS:
        rule(
            amdgcn(f"{unit.lower()}.load.monitor.b{bits}")[sized(bits)](pointer, auxiliary),
            M[f"{unit}_LOAD_MONITOR_B{bits}", MODE](at=mode(pointer), cpol=policy),
        )
        # The memory operand has the ordering and the scope.
        for pattern, access in (
            (
                amdgcn(f"cooperative.atomic.load.{shape}")(pointer, ordering, scope),
                M[f"{unit}_LOAD_{width}", MODE](at=mode(pointer)),
            ),
            (
                amdgcn(f"cooperative.atomic.store.{shape}")(pointer, data, ordering, scope),
                M[f"{unit}_STORE_{width}", MODE](data, at=mode(pointer)),
            ),
        ):
            rule(
                pattern, access, requires=address_space(root) == space, needs="cooperative-atomics"
            )

descriptor = variables("group0 group1 group2 group3")
for name in ("tensor.load.to.lds", "tensor.store.from.lds"):
    opcode = name.upper().replace(".", "_")
    rule(amdgcn(name)(*descriptor, auxiliary), M[opcode](*descriptor, cpol=policy))
    flat = descriptor[:2]
    rule(amdgcn(f"{name}.d2")(*flat, auxiliary), M[f"{opcode}_D2"](*flat, cpol=policy))

# A barrier in LDS counts arrivals: now, or once the wave's copies are done.
rule(
    amdgcn("ds.atomic.barrier.arrive.rtn.b64")(pointer, data),
    M.DS_ATOMIC_BARRIER_ARRIVE_RTN_B64(data, at=ds_address(pointer)),
)
rule(
    amdgcn("ds.atomic.async.barrier.arrive.b64")(pointer),
    M.DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64(at=ds_address(pointer)),
)
