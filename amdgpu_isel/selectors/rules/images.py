"""Images and ray tracing. The legalizer has packed the operands, and their sizes pick an opcode."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.image_opcodes import ImageOpcode, encodings
from amdgpu_isel.mir.image_operands import ImageAccess, image_access
from amdgpu_isel.mir.image_operations import A16, G16, LWE, TFE
from amdgpu_isel.mir.instr import Instr, Operand, VReg, implicit_use
from amdgpu_isel.mir.registers import VGPR, RegClass
from amdgpu_isel.selectors.accesses import cache_policy
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.targets.rays import ray_opcodes

rules = SelectionRules()
rule = rules.rule

_D16 = (op.G_AMDGPU_INTRIN_IMAGE_LOAD_D16, op.G_AMDGPU_INTRIN_IMAGE_STORE_D16)
_KINDS = ("LOAD", "LOAD_D16", "LOAD_NORET", "STORE", "STORE_D16")
_POLICY = cache_policy(*variables("auxiliary")).evaluate
_RETURNS_OLD_VALUE = 1  # in the cache policy of an atomic


def _vgprs(selector: Selector, dwords: int) -> RegClass:
    found = selector.classes.for_bank(VGPR, 32 * dwords)
    assert found is not None
    return found


def _widened(selector: Selector, value: VReg, dwords: int) -> VReg:
    """A tuple that starts with the value."""
    own = value.type.dwords
    if own >= dwords:
        return value
    parts: list[Operand] = [selector.constrain(value)]
    if own > 1:
        parts = [selector.part(value, selector.subregister(32 * at, 32)) for at in range(own)]
    parts += [selector.undefined("vgpr_32")] * (dwords - own)
    return selector.sequence(selector.new(_vgprs(selector, dwords)), parts)


def _data_dwords(selector: Selector, instr: Instr, access: ImageAccess) -> int:
    """Two errata make an instruction claim a register for each half, though it packs them."""
    operation, values = access.operation, access.data or instr.defs
    if not values:
        return 0
    is_gather = operation.gathers and operation.has_sampler
    channels = 4 if operation.gathers else access.dmask.bit_count()
    is_spread = (
        selector.has("unpacked-d16-vmem")
        or (is_gather and selector.has("image-gather4-d16-bug"))
        or (bool(access.data) and selector.has("image-store-d16-bug"))
    )
    claimed = -(-channels // 2) if instr.opcode in _D16 and not is_spread else channels
    dwords = max(values[0].type.dwords, claimed + bool(access.texfail and not access.data))
    return 4 if is_gather and dwords == 3 else dwords  # no opcode gathers into three


def _opcode(selector: Selector, instr: Instr, access: ImageAccess) -> ImageOpcode:
    operation, sizes = access.operation, [part.type.dwords for part in access.address]
    is_g16 = operation.has_gradients and bool(access.halves & G16) and selector.has("g16")
    has_result = bool(instr.defs) and (operation.action != "atomic" or bool(instr.defs[0].users))
    data = _data_dwords(selector, instr, access)
    for encoding in encodings(operation, selector.has):
        if encoding.address_sizes(sum(sizes)) == sizes:
            opcode = ImageOpcode(operation, is_g16, has_result, data, sum(sizes), encoding)
            if selector.subtarget.has_instruction(opcode.name):
                return opcode
            raise selector.cannot(selector.subtarget.lacks(opcode.name) or "no opcode has its size")
    raise selector.cannot(f"{selector.subtarget.name} has no encoding for its address")


def _fields(selector: Selector, access: ImageAccess, opcode: ImageOpcode) -> dict[str, int]:
    is_atomic, is_a16 = access.operation.action == "atomic", bool(access.halves & A16)
    policy = _POLICY(selector, selector.instr, {"auxiliary": access.policy})
    if is_atomic:
        policy = policy & ~_RETURNS_OLD_VALUE | _RETURNS_OLD_VALUE * opcode.has_result
    return {
        "dmask": (1 << opcode.data) - 1 if is_atomic else access.dmask,
        "dim": access.dimension.code,
        "da": -access.dimension.layered,
        "unorm": int(bool(access.unorm)),
        "cpol": policy,
        "r128": -(is_a16 and selector.has("r128-a16")),
        "a16": -is_a16,
        "tfe": int(bool(access.texfail & TFE)),
        "lwe": int(bool(access.texfail & LWE)),
        "d16": -(selector.instr.opcode in _D16),
    }


@rule([getattr(G, f"AMDGPU_INTRIN_IMAGE_{kind}") for kind in _KINDS])
def image_instruction(selector: Selector, instr: Instr) -> None:
    access = image_access(instr)
    if access is None or access.resource.type.bits != 256:
        raise selector.cannot("its operands are not those of an image operation")
    opcode = _opcode(selector, instr, access)
    form = selector.forms[opcode.name]
    if access.texfail & TFE and "tfe" not in form.positions:
        raise selector.cannot(f"{selector.subtarget.name} has no TFE")

    address: list[Operand] = [*access.address]
    pair = None
    if opcode.encoding.aligned and opcode.address == 1:  # even one register must be an even one
        pair = _widened(selector, access.address[0], 2)
        address = [selector.part(pair, selector.subregister(0, 32))]
    data = [_widened(selector, value, opcode.data) for value in access.data]
    descriptors = filter(None, (access.resource, access.sampler))
    fields = _fields(selector, access, opcode)
    settings = [fields[use.name] for use in form.info.uses if use.name in fields]

    results = instr.defs[: opcode.has_result]
    is_partial = bool(results) and results[0].type.dwords < opcode.data
    written = [selector.new(_vgprs(selector, opcode.data))] if is_partial else results
    made = selector.build(form, [*written], [*data, *address, *descriptors, *settings], False)
    made.memory = instr.memory
    if pair:
        made.update(implicit=(*made.implicit, implicit_use(pair)))
    if is_partial:
        low = selector.subregister(0, 32 * results[0].type.dwords)
        selector.copy(selector.constrain(results[0]), selector.part(written[0], low))


# Ray tracing.

_RAY_DWORDS = {True: 7, False: 10}  # besides the node, with and without 16-bit directions


@rule(G.AMDGPU_BVH_INTERSECT_RAY)
def ray_intersection(selector: Selector, instr: Instr) -> None:
    *registers, is_a16 = instr.uses[1:] or [0]
    sizes = tuple(part.type.dwords if type(part) is VReg else 0 for part in registers[:-1])
    is_wide = sum(sizes) - _RAY_DWORDS[bool(is_a16)] == 2
    name = ray_opcodes(selector.subtarget, is_wide, bool(is_a16)).get(sizes)
    if name is None:
        raise selector.cannot(f"{selector.subtarget.name} has no opcode for such a ray")
    selector.replace(name, *registers, is_a16)


number, *ray = variables("number node extent_and_mask origin direction offsets resource")
rule(G.AMDGPU_BVH8_INTERSECT_RAY(number, *ray), M.IMAGE_BVH8_INTERSECT_RAY_gfx12(*ray))
rule(G.AMDGPU_BVH_DUAL_INTERSECT_RAY(number, *ray), M.IMAGE_BVH_DUAL_INTERSECT_RAY_gfx12(*ray))

stack = variables("pointer last_visited children offset")
for name, machine in (
    ("rtn", M.DS_BVH_STACK_RTN_B32),
    ("push4.pop1.rtn", M.DS_BVH_STACK_RTN_B32),
    ("push8.pop1.rtn", M.DS_BVH_STACK_PUSH8_POP1_RTN_B32),
    ("push8.pop2.rtn", M.DS_BVH_STACK_PUSH8_POP2_RTN_B64),
):
    rule(amdgcn(f"ds.bvh.stack.{name}")(*stack), machine(*stack))
