"""Intrinsics of the local and global data shares: counters, wave sync, and loads into LDS."""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.values import direct_constant, source_of
from amdgpu_isel.match import amdgcn, sized
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, reg_class, subreg
from amdgpu_isel.mir.types import BUFFER_RESOURCE, GLOBAL, LOCAL, REGION, s32, scalar
from amdgpu_isel.selectors.addressing import ds, flat
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.addressing.buffer import vector_buffer
from amdgpu_isel.selectors.conditions import takes
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.buffers import cache_policy, swizzle
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

_SHADER_TYPES = {"amdgpu_ps": 1, "amdgpu_vs": 2, "amdgpu_gs": 3}
_UNORDERED_STAGES = ("amdgpu_hs", "amdgpu_ls", "amdgpu_es")
_GWS_BASE_SHIFT = 16  # where M0 holds the number of a GWS resource
_LDS_WIDTHS = {1: "UBYTE", 2: "USHORT", 4: "DWORD"}
_WIDE_LDS_WIDTHS = {12: "DWORDX3", 16: "DWORDX4"}
_VOLATILE = 1 << 31  # a bit of the auxiliary operand that is only for the compiler


def _set_m0(selector: Selector, value: VReg) -> None:
    selector.copy(ds.M0, selector.constrain(value, "sreg_32"))


def _operation(instr: Instr, after: str) -> str:
    """What follows `after` in the name of an intrinsic, as it is spelled in an opcode."""
    return instr.opcode.name.partition(after)[2].upper().replace(".", "_")


@rule([amdgcn("ds.append"), amdgcn("ds.consume")], when=takes("ri"))
def append_or_consume(selector: Selector, instr: Instr) -> Address:
    pointer = instr.uses[0]
    address = ds.ds(selector, pointer)
    _set_m0(selector, address.operands["addr"])
    gds = -1 if pointer.type.address_space == REGION else 0
    selector.replace(f"DS_{_operation(instr, '.ds.')}", address.folded, gds=gds)
    return address


@rule([amdgcn("ds.ordered.add"), amdgcn("ds.ordered.swap")], needs="gds", when=takes("rriiiiii"))
def ordered_count(selector: Selector, instr: Instr) -> None:
    """The offset field holds the counter's number and the controls."""
    pointer, value, _, _, _, index, releases, is_done = instr.uses
    stage = selector.function.ir.calling_convention
    if is_done and not releases:
        raise selector.cannot("a wave that is done must release the counter too")
    controls = bool(releases) | bool(is_done) << 1 | (_operation(instr, "ordered.") == "SWAP") << 4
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


def has_scalar_resource(_: Selector, instr: Instr) -> bool:
    return bool(instr.uses[-1].bank == SGPR)


def _gws(*names: str) -> list[Op]:
    return [amdgcn(f"ds.gws.{name}") for name in names]


@rule(_gws("init", "barrier", "sema.br"), needs="gws", when=[takes("rr"), has_scalar_resource])
@rule(_gws("sema.v", "sema.p"), needs="gws", when=[takes("r"), has_scalar_resource])
@rule(_gws("sema.release.all"), needs=["gws", "ci-insts"], when=[takes("r"), has_scalar_resource])
def global_wave_sync(selector: Selector, instr: Instr) -> None:
    *values, resource = instr.uses
    # A number that varies has been read from the first lane; a constant may hide behind that.
    read = source_of(resource).definition
    is_read = read is not None and read.opcode.name == "V_READFIRSTLANE_B32"
    read = read if is_read and resource.has_one_use and source_of(resource).has_one_use else None
    value = read.uses[0] if read else resource
    number = direct_constant(source_of(value))
    if number is not None:
        selector.emit("S_MOV_B32", ds.M0, 0)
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
    selector.replace(f"DS_{_operation(instr, '.ds.')}", *values, number & 0xFFFFFFFF)


def lds_width(selector: Selector, instr: Instr) -> str | None:
    size = instr.uses[2]
    return _LDS_WIDTHS.get(size) or (
        _WIDE_LDS_WIDTHS.get(size) if selector.has("wide-loads-to-lds") else None
    )


def _describe_both_sides(instr: Instr, space: int, offset: int, lds_align: int) -> None:
    """The intrinsic has one memory operand; the instruction needs one for each memory."""
    for access in instr.memory[:1]:
        source = access.replace(
            loads=True,
            stores=False,
            type=scalar(8 * instr.uses[2]),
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
        instr.memory = source, target


@rule(
    [amdgcn("global.load.lds"), amdgcn("load.to.lds")],
    needs="vmem-to-lds-load-insts",
    when=[takes("rriii"), lds_width],
)
def global_load_to_lds(selector: Selector, instr: Instr, lds_width: str) -> Address:
    pointer, target, _, offset, auxiliary = instr.uses
    address = flat.global_with_given_offset(pointer, offset)
    _set_m0(selector, target)
    _describe_both_sides(instr, GLOBAL, offset, lds_align=4)
    name = f"GLOBAL_LOAD_LDS_{lds_width}{address.suffix}"
    selector.replace(name, cpol=auxiliary & (_VOLATILE - 1), **address.emit(selector))
    return address


@rule(
    [amdgcn(f"{kind}.buffer.load.lds") for kind in ("raw", "raw.ptr", "struct", "struct.ptr")],
    needs="buffer-loads-to-lds",
    when=[takes("rrirrii", "rrirrrii"), lds_width],
)
def buffer_load_to_lds(selector: Selector, instr: Instr, lds_width: str) -> Address:
    resource, target, _, *indices, voffset, soffset, offset, auxiliary = instr.uses
    index = indices[0] if indices else None
    address = vector_buffer(selector, resource, index, voffset, soffset, offset)
    _set_m0(selector, target)
    _describe_both_sides(instr, BUFFER_RESOURCE, 0, lds_align=0)
    selector.replace(
        f"BUFFER_LOAD_{lds_width}_LDS{address.suffix}",
        cpol=cache_policy(selector, auxiliary),
        swz=swizzle(selector, auxiliary),
        **address.emit(selector),
    )
    return address


_TRANSPOSED_READS = {
    "llvm.amdgcn.ds.read.tr4.b64": "DS_READ_B64_TR_B4",
    "llvm.amdgcn.ds.read.tr6.b96": "DS_READ_B96_TR_B6",
    "llvm.amdgcn.ds.read.tr8.b64": "DS_READ_B64_TR_B8",
    "llvm.amdgcn.ds.read.tr16.b64": "DS_READ_B64_TR_B16",
}


@rule([Op(name) for name in _TRANSPOSED_READS], needs="lds-transposed-reads", when=takes("r"))
def transposed_read(selector: Selector, instr: Instr) -> Address:
    address = ds.ds(selector, instr.uses[0])
    selector.replace(_TRANSPOSED_READS[instr.opcode.name], **address.operands)
    return address


@rule(
    [amdgcn(f"ds.{name}.gs.reg.rtn")[sized(32, 64)] for name in ("add", "sub")],
    needs="gds-registers",
    when=takes("ri"),
)
def streamout_register(selector: Selector, instr: Instr) -> None:
    """The instruction always returns 64 bits."""
    name, result = f"DS_{_operation(instr, '.ds.')}", instr.defs[0]
    if result.type.bits == 64:
        selector.replace(name, *instr.uses)
        return
    whole = selector.emit(name, "vreg_64", *instr.uses)
    whole.memory = instr.memory
    selector.copy(selector.constrain(result), selector.part(whole.defs[0], subreg("sub0")))
