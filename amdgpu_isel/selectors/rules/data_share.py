"""Intrinsics of the local and global data shares: counters, wave sync, and loads into LDS."""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.values import direct_constant, source_of
from amdgpu_isel.match import amdgcn, root, sized, variables
from amdgpu_isel.match.facts import has
from amdgpu_isel.match.terms import Basis, quantity
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.registers import SGPR, reg_class
from amdgpu_isel.mir.types import BUFFER_RESOURCE, GLOBAL, LOCAL, REGION, s32, scalar
from amdgpu_isel.selectors.accesses import (
    MODE,
    cache_policy,
    global_with_offset,
    swizzle,
    vector_buffer,
)
from amdgpu_isel.selectors.addressing import ds
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.conditions import entry
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy
from amdgpu_isel.selectors.wrappers import M0, setting, with_memory

rules = SelectionRules()
rule = rules.rule

data, resource = variables("data resource")

_INSTRUCTIONS = {
    intrinsic(f"llvm.amdgcn.ds.{name}"): f"DS_{name.upper().replace('.', '_')}"
    for name in (
        *("append", "consume", "gws.init", "gws.barrier"),
        *(f"gws.sema.{name}" for name in ("br", "v", "p", "release.all")),
    )
}
_ORDERED_SWAP = intrinsic("llvm.amdgcn.ds.ordered.swap")
_SHADER_TYPES = {"amdgpu_ps": 1, "amdgpu_vs": 2, "amdgpu_gs": 3}
_UNORDERED_STAGES = ("amdgpu_hs", "amdgpu_ls", "amdgpu_es")
_GWS_BASE_SHIFT = 16  # where M0 holds the number of a GWS resource
_LDS_WIDTHS = {1: "UBYTE", 2: "USHORT", 4: "DWORD", 12: "DWORDX3", 16: "DWORDX4"}
_VOLATILE = 1 << 31  # a bit of the auxiliary operand that is only for the compiler


def _set_m0(selector: Selector, value: VReg) -> None:
    selector.copy(M0, selector.constrain(value, "sreg_32"))


@rule([amdgcn("ds.append"), amdgcn("ds.consume")])
def append_or_consume(selector: Selector, instr: Instr) -> Address:
    pointer = instr.uses[0]
    address = ds.ds(selector, pointer)
    _set_m0(selector, address.operands["addr"])
    gds = -1 if pointer.type.address_space == REGION else 0
    selector.replace(_INSTRUCTIONS[instr.opcode], address.folded, gds=gds)
    return address


@rule([amdgcn("ds.ordered.add"), amdgcn("ds.ordered.swap")], needs="gds")
def ordered_count(selector: Selector, instr: Instr) -> None:
    """The offset field holds the counter's number and the controls."""
    pointer, value, _, _, _, index, releases, is_done = instr.uses
    stage = selector.function.ir.calling_convention
    if is_done and not releases:
        raise selector.cannot("a wave that is done must release the counter too")
    controls = bool(releases) | bool(is_done) << 1 | (instr.opcode is _ORDERED_SWAP) << 4
    counter, rest = index & 0x3F, index & ~0x3F
    if selector.has("ordered-count-dwords"):
        dwords, rest = rest >> 24 & 0xF, rest & ~(0xF << 24)
        if not 1 <= dwords <= 4:
            raise selector.cannot("bits 24 to 27 of the index must count 1 to 4 dwords")
        controls |= (dwords - 1) << 6
    if rest:
        raise selector.cannot("the index has bits set that mean nothing on this chip")
    if selector.has("ordered-count-shader-type"):
        if stage in _UNORDERED_STAGES:
            raise selector.cannot(f"an {stage} shader has no ordered counters")
        controls |= _SHADER_TYPES.get(stage, 0) << 2
    _set_m0(selector, pointer)
    selector.replace("DS_ORDERED_COUNT", value, counter << 2 | controls << 8)


@rule(
    [amdgcn(f"ds.gws.{name}")(data, resource[SGPR]) for name in ("init", "barrier", "sema.br")],
    needs="gws",
)
@rule(
    [amdgcn(f"ds.gws.sema.{name}")(resource[SGPR]) for name in ("v", "p", "release.all")],
    needs="gws",
)
def global_wave_sync(selector: Selector, instr: Instr) -> None:
    *values, resource = instr.uses
    # A number that varies has been read from the first lane; a constant may hide behind that.
    read = source_of(resource).definition
    is_read = read is not None and read.opcode.name == "V_READFIRSTLANE_B32"
    read = read if is_read and resource.has_one_use and source_of(resource).has_one_use else None
    value = read.uses[0] if read else resource
    number = direct_constant(source_of(value))
    if number is not None:
        selector.emit("S_MOV_B32", M0, 0)
    else:
        base, number, _ = base_and_offset(value, selector.values.masked_is_zero)
        if read:
            read.set_use(0, selector.constrain(base, "vgpr_32"))
            base = read.defs[0]
        _set_m0(selector, selector.value("S_LSHL_B32", base, _GWS_BASE_SHIFT, dead=True))
    if values and selector.subtarget.aligned_vgprs:  # only an even register will do
        halves = values[0], selector.undefined("av_32")
        values[0].reg_class = values[0].reg_class or reg_class("av_32")
        values = [selector.sequence(selector.new("av_64_align2"), halves)]
    selector.replace(_INSTRUCTIONS[instr.opcode], *values, number & 0xFFFF)  # it counts modulo 64


@quantity(Basis.STATIC)
def both_sides(
    _: Selector, instr: Instr, count: int, space: int, offset: int, lds_align: int
) -> tuple[MemOperand, ...]:
    """The intrinsic has one memory operand; the instruction needs one for each memory."""
    if not instr.memory:
        return ()
    access = instr.memory[0]
    source = access.replace(
        loads=True,
        stores=False,
        type=scalar(8 * count),
        pointer=f"`ptr addrspace({space}) poison`",
        address_space=space,
        offset=offset,
    )
    target = access.replace(
        loads=False,
        stores=True,
        type=s32,
        address_space=LOCAL,
        offset=offset,
        base_align=lds_align or access.base_align,
    )
    return source, target


pointer, target, count, offset, auxiliary = variables("pointer target count offset auxiliary")
index, voffset, soffset = variables("index voffset soffset")
width, has_the_width = entry(_LDS_WIDTHS, count), (count <= 4) | has("wide-loads-to-lds")

load = M["GLOBAL_LOAD_LDS_", width, MODE](
    at=global_with_offset(pointer, offset), cpol=auxiliary & _VOLATILE - 1
)
rule(
    [
        amdgcn(name)(pointer, target, count, offset, auxiliary)
        for name in ("global.load.lds", "load.to.lds")
    ],
    setting(M0, target, with_memory(both_sides(root, count, GLOBAL, offset, 4), load)),
    requires=has_the_width,
    needs="vmem-to-lds-load-insts",
)
for kind, indices in (("raw", []), ("struct", [index])):
    operands = resource, target, count, *indices, voffset, soffset, offset, auxiliary
    at = vector_buffer(resource, index if indices else None, voffset, soffset, offset, True)
    load = M["BUFFER_LOAD_", width, "_LDS", MODE](
        at=at, cpol=cache_policy(auxiliary), swz=swizzle(auxiliary)
    )
    rule(
        [amdgcn(f"{name}.buffer.load.lds")(*operands) for name in (kind, f"{kind}.ptr")],
        setting(M0, target, with_memory(both_sides(root, count, BUFFER_RESOURCE, 0, 0), load)),
        requires=has_the_width,
        needs="buffer-loads-to-lds",
    )

# The registers of a streamout always return 64 bits.
for name in ("add", "sub"):
    update, whole = (
        amdgcn(f"ds.{name}.gs.reg.rtn"),
        M[f"DS_{name.upper()}_GS_REG_RTN"](data, offset),
    )
    rule(update[sized(64)](data, offset), whole)
    rule(update[sized(32)](data, offset), copy(whole, part="sub0"))
