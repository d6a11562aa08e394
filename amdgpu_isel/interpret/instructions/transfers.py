"""Asynchronous copies, loads that a cluster shares, tensors, prefetches and barriers in LDS.

A copy is taken to be done at once, and the wait for it is an effect. What a tensor's descriptor
or a mask of receivers asks for is not modelled: these are compared as operands.
"""

from __future__ import annotations

from functools import partial

from amdgpu_isel.interpret.instructions.accesses import access_at
from amdgpu_isel.interpret.instructions.opaque import hashed
from amdgpu_isel.interpret.instructions.registry import executes, register
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, phys_reg, types
from amdgpu_isel.semantics import addresses
from amdgpu_isel.semantics.addresses import Place
from amdgpu_isel.semantics.operands import named_uses


def _place(wave: Wave, instr: Instr, size: int) -> Place[Value]:
    if instr.opcode.is_intrinsic:
        address = wave.read(instr.uses[0])
        return Place(types.LOCAL if address.bits == 32 else types.GLOBAL, address)
    uses = named_uses(wave.subtarget, instr) | {"bytes": size}
    return (addresses.locate_lds if "addr" in uses else addresses.locate_global)(wave, instr, uses)


def _multicast(wave: Wave, instr: Instr) -> None:
    mask = instr.uses[-1] if instr.opcode.is_intrinsic else phys_reg("m0")
    wave.observe("multicast", {"receivers": (wave.first_lane(wave.source(mask, 32)), mask)})


def _copy(size: int, is_load: bool, is_shared: bool, wave: Wave, instr: Instr) -> None:
    """The offset counts on both sides."""
    far = _place(wave, instr, size)
    if instr.opcode.is_intrinsic:
        lds, offset = instr.uses[1:3]
        far = far._replace(address=far.address + wave.source(offset, 64))
    else:
        uses = named_uses(wave.subtarget, instr)
        lds, offset = uses["vdst" if is_load else "vdata"], uses["offset"]
    near = Place(types.LOCAL, wave.read(lds) + wave.source(offset, 32))
    origin, target = (far, near) if is_load else (near, far)
    access_at(wave, target).store(access_at(wave, origin).load(size))
    if is_shared:
        _multicast(wave, instr)


def _cluster_load(size: int, wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], access_at(wave, _place(wave, instr, size)).load(size))
    _multicast(wave, instr)


def _both(name: str) -> str:
    return f"{name} {name.upper().replace('.', '_')}"


for _bits in 8, 32, 64, 128:
    for _name, _is_load, _is_shared in (
        ("global.load.async.to.lds", True, False),
        ("global.store.async.from.lds", False, False),
        ("cluster.load.async.to.lds", True, True),
    ):
        _handler = partial(_copy, _bits // 8, _is_load, _is_shared)
        register(_both(f"{_name}.b{_bits}"), _handler, "SADDR")
for _bits in 32, 64, 128:
    register(_both(f"cluster.load.b{_bits}"), partial(_cluster_load, _bits // 8), "SADDR")


def _tensor(name: str, groups: int, wave: Wave, instr: Instr) -> None:
    wave.uninterpreted.add(name)
    operands = enumerate(instr.uses[:groups])
    wave.observe(name, {f"group {at}": (wave.first_lane(wave.read(x)), x) for at, x in operands})


for _name in "tensor.load.to.lds", "tensor.store.from.lds":
    register(_both(_name), partial(_tensor, _name, 4))
    register(_both(f"{_name}.d2"), partial(_tensor, _name, 2))


def _transposing_load(name: str, size: int, wave: Wave, instr: Instr) -> None:
    """Each lane's own bytes stand for the column that it gets."""
    loaded = access_at(wave, _place(wave, instr, size)).load(size)
    wave.write(instr.defs[0], hashed(wave, name, [loaded], 8 * size))


for _unit in "ds", "global":
    for _name, _size in (f"{_unit}.load.tr4.b64", 8), (f"{_unit}.load.tr6.b96", 12):
        register(_both(_name), partial(_transposing_load, _name, _size), "SADDR")


def _arrive(name: str, wave: Wave, instr: Instr) -> None:
    counts = [wave.source(instr.uses[1], 64)] if instr.defs else []
    barrier = access_at(wave, _place(wave, instr, 8))
    old = barrier.atomic(
        lambda *operands: hashed(wave, name, operands, 64), counts or [wave.constant(64, 0)]
    )
    for target in instr.defs:
        wave.write(target, old)


for _name in "ds.atomic.barrier.arrive.rtn.b64", "ds.atomic.async.barrier.arrive.b64":
    register(_both(_name), partial(_arrive, _name))


@executes("flat.prefetch global.prefetch FLAT_PREFETCH_B8 GLOBAL_PREFETCH_B8", "SADDR")
def _prefetch(wave: Wave, instr: Instr) -> None:
    pass
