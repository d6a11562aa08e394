"""Atomic read-modify-write operations on pointers."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, sized, variables
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import Condition
from amdgpu_isel.mir.instr import Instr, Operand, VReg, implicit_use
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import FLAT, GLOBAL, LOCAL, REGION, s32, s64, v2s16
from amdgpu_isel.selectors.addressing import ds, flat
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.memory import accessing, mubuf_address
from amdgpu_isel.selectors.selector import Selector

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

in_global_memory = accessing("in_global_memory", GLOBAL)
in_flat_memory = accessing("in_flat_memory", FLAT, GLOBAL)


def in_lds_or_gds(selector: Selector, instr: Instr) -> bool:
    space = instr.memory[0].address_space if instr.memory else FLAT
    return space == LOCAL or (space == REGION and selector.has("gds"))


def is_unused(_: Selector, instr: Instr) -> bool:
    return not instr.defs[0].users


def _always_returns(selector: Selector, name: str) -> bool:
    is_clamped = "_CSUB" in name or name.startswith("BUFFER_ATOMIC_COND_SUB")
    return "ORDERED" in name or (is_clamped and not selector.has("atomic-csub-no-rtn-insts"))


def vector_atomic(
    selector: Selector, name: str, operands: dict[str, Operand], value: VReg, policy: int = 0
) -> None:
    """Become the FLAT, GLOBAL or BUFFER instruction `name`, or its returning form if need be."""
    instr = selector.instr
    result = instr.defs[0]
    if not result.users and not _always_returns(selector, name):
        selector.replace(name, vdata=value, cpol=policy, **operands)
        return
    # A buffer atomic returns in its data operand, so a compare-and-swap leaves a spare half.
    form = selector.forms[f"{name}_RTN"]
    if "vdata_in" not in form.positions:
        selector.replace(form.opcode.name, vdata=value, cpol=policy | RETURNS, **operands)
    elif value.type.bits == result.type.bits:
        selector.replace(form.opcode.name, vdata_in=value, cpol=policy | RETURNS, **operands)
    else:
        pair = selector.new(selector.class_of(value))
        swap = selector.emit(
            form.opcode.name, pair, vdata_in=value, cpol=policy | RETURNS, **operands
        )
        swap.memory = instr.memory
        old = selector.part(pair, selector.subregister(0, result.type.bits))
        selector.copy(selector.constrain(result), old)


def _global(atomic: Op, name: str, *needs: str, unused_only: bool = False) -> None:
    """Declare an operation on global memory, for MUBUF and for GLOBAL instructions."""
    when: list[Condition] = [in_global_memory, is_unused] if unused_only else [in_global_memory]
    pattern = atomic(pointer[SGPR, VGPR], data)

    @rule(pattern, needs=needs, unless="flat-for-global", when=[*when, mubuf_address])
    def mubuf_atomic(selector: Selector, _: Instr, data: VReg, mubuf_address: Address) -> Address:
        operands = mubuf_address.emit(selector)
        vector_atomic(selector, f"BUFFER_ATOMIC_{name}{mubuf_address.suffix}", operands, data)
        return mubuf_address

    @rule(pattern, needs=["flat-global-insts", *needs], when=when)
    def global_atomic(selector: Selector, _: Instr, pointer: VReg, data: VReg) -> Address:
        address = flat.global_address(selector, pointer)
        operands = address.emit(selector)
        vector_atomic(selector, f"GLOBAL_ATOMIC_{name}{address.suffix}", operands, data)
        return address


def _flat(atomic: Op, name: str, *needs: str) -> None:
    @rule(
        atomic(pointer[SGPR, VGPR], data), needs=["flat-address-space", *needs], when=in_flat_memory
    )
    def flat_atomic(selector: Selector, _: Instr, pointer: VReg, data: VReg) -> Address:
        address = flat.flat(selector, pointer)
        vector_atomic(selector, f"FLAT_ATOMIC_{name}", address.operands, data)
        return address


def _ds(atomic: Op, name: str, kind: str, *needs: str) -> None:
    @rule(atomic(pointer, data), needs=needs, when=in_lds_or_gds)
    def ds_atomic(selector: Selector, _: Instr, pointer: VReg, data: VReg) -> Address:
        return _ds_atomic(selector, name, kind, pointer, data)


def _ds_atomic(selector: Selector, name: str, kind: str, pointer: VReg, *values: VReg) -> Address:
    instr = selector.instr
    address = ds.ds(selector, pointer)
    suffix = ds.lift_limit(selector)
    is_gds = instr.memory[0].address_space == REGION
    returns = instr.defs[0].users or name == "WRXCHG"
    opcode = f"DS_{name}{'_RTN' if returns else ''}_{kind}"
    # GDS is always bounded by M0, but not every chip encodes the form that says so. Instructions
    # newer than that bound have only one form.
    has = selector.subtarget.has_instruction
    if has(opcode + suffix) and not (is_gds and has(opcode)):
        opcode += suffix
    made = selector.replace(opcode, *values, gds=int(is_gds), **address.operands)
    if is_gds and ds.M0 not in selector.forms[opcode].info.implicit_uses:
        made.implicit += (implicit_use(ds.M0),)
    return address


for bits, wide in ((32, ""), (64, "_X2")):
    for operation, (vector_name, ds_name, letter) in INTEGER_OPERATIONS.items():
        _global(operation[sized(bits), VGPR], vector_name + wide)
        _flat(operation[sized(bits), VGPR], vector_name + wide)
        _ds(operation[sized(bits), VGPR], ds_name, f"{letter}{bits}")
    _global(G.AMDGPU_ATOMIC_CMPXCHG[sized(bits), VGPR], "CMPSWAP" + wide)
    _flat(G.AMDGPU_ATOMIC_CMPXCHG[sized(bits), VGPR], "CMPSWAP" + wide)


@rule(G.ATOMIC_CMPXCHG[sized(32, 64), VGPR](pointer, expected, data), when=in_lds_or_gds)
def ds_compare_and_swap(
    selector: Selector, _: Instr, pointer: VReg, expected: VReg, data: VReg
) -> Address:
    kind = f"B{data.type.bits}"
    if selector.has("ds-cmpstore"):
        return _ds_atomic(selector, "CMPSTORE", kind, pointer, data, expected)
    return _ds_atomic(selector, "CMPST", kind, pointer, expected, data)


_global(G.ATOMICRMW_FADD[s32, VGPR], "ADD_F32", "atomic-fadd-rtn-insts")
_global(G.ATOMICRMW_FADD[s32, VGPR], "ADD_F32", "atomic-fadd-no-rtn-insts", unused_only=True)
_global(G.ATOMICRMW_FADD[s64, VGPR], "ADD_F64", "flat-buffer-global-fadd-f64-inst")
_global(G.ATOMICRMW_FADD[v2s16, VGPR], "PK_ADD_F16", "atomic-buffer-global-pk-add-f16-insts")
_global(
    G.ATOMICRMW_FADD[v2s16, VGPR],
    "PK_ADD_F16",
    "atomic-buffer-global-pk-add-f16-no-rtn-insts",
    unused_only=True,
)
_flat(G.ATOMICRMW_FADD[s32, VGPR], "ADD_F32", "flat-atomic-fadd-f32-inst")
_flat(G.ATOMICRMW_FADD[s64, VGPR], "ADD_F64", "flat-buffer-global-fadd-f64-inst")
_flat(G.ATOMICRMW_FADD[v2s16, VGPR], "PK_ADD_F16", "atomic-flat-pk-add-16-insts")
_ds(G.ATOMICRMW_FADD[s32, VGPR], "ADD", "F32", "lds-atomic-add-f32")
_ds(G.ATOMICRMW_FADD[s64, VGPR], "ADD", "F64", "lds-atomic-add-f64")
_ds(G.ATOMICRMW_FADD[v2s16, VGPR], "PK_ADD", "F16", "atomic-ds-pk-add-16-insts")

for operation, bound in ((G.ATOMICRMW_FMIN, "MIN"), (G.ATOMICRMW_FMAX, "MAX")):
    _global(operation[s32, VGPR], f"F{bound}", "atomic-fmin-fmax-global-f32")
    _global(operation[s64, VGPR], f"{bound}_F64", "atomic-fmin-fmax-global-f64")
    _flat(operation[s32, VGPR], f"F{bound}", "atomic-fmin-fmax-flat-f32")
    _flat(operation[s64, VGPR], f"{bound}_F64", "atomic-fmin-fmax-flat-f64")
    _ds(operation[s32, VGPR], bound, "F32")
    _ds(operation[s64, VGPR], bound, "F64")
    intrinsic = f"atomic.f{bound.lower()}.num"
    _global(amdgcn(f"global.{intrinsic}")[s32, VGPR], f"F{bound}", "atomic-min-max-num")
    _flat(amdgcn(f"flat.{intrinsic}")[s32, VGPR], f"F{bound}", "atomic-min-max-num")

_global(G.ATOMICRMW_USUB_SAT[s32, VGPR], "CSUB", "gfx10_b-encoding")
_flat(G.ATOMICRMW_USUB_SAT[s32, VGPR], "CSUB_U32", "atomic-guarded-sub")
_ds(G.ATOMICRMW_USUB_SAT[s32, VGPR], "SUB_CLAMP", "U32", "atomic-guarded-sub")
_global(G.ATOMICRMW_USUB_COND[s32, VGPR], "COND_SUB_U32", "atomic-guarded-sub")
_flat(G.ATOMICRMW_USUB_COND[s32, VGPR], "COND_SUB_U32", "atomic-guarded-sub")
_ds(G.ATOMICRMW_USUB_COND[s32, VGPR], "COND_SUB", "U32", "atomic-guarded-sub")
_global(amdgcn("global.atomic.ordered.add.b64")[s64, VGPR], "ORDERED_ADD_B64", "atomic-ordered-add")
