"""Float products that are fused with the sums that they feed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.vocabulary import a, inner, x, y, z
from amdgpu_isel.match import G, named, one_use, root
from amdgpu_isel.match.facts import flagged
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import CONTRACT, REASSOC
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s16, s32

rules = Combines()
combine = rules.combine


class Product(NamedTuple):
    """A multiplication as an operand of a sum, perhaps behind a negation and an extension."""

    multiply: Instr
    is_negated: bool
    is_extended: bool


def _has_exact_mad(c: Combiner, ty: Type) -> bool:
    """G_FMAD rounds twice, so it needs no leave; but it flushes denormals."""
    feature = {s16: "mad-f16", s32: "mad-mac-f32-insts"}.get(ty)
    if c.before_legalizer or feature is None:
        return False
    return c.subtarget.has(feature) and c.mode.flushes_denormals(ty.bits)


def fused(c: Combiner, instr: Instr) -> Opcode | None:
    """The instruction that a sum of this type and these flags may be fused into."""
    ty = instr.defs[0].type
    if _has_exact_mad(c, ty):
        return op.G_FMAD
    is_allowed = instr.flags & CONTRACT and c.mode.has_fast_fma(ty.element.bits)
    return op.G_FMA if is_allowed and c.can_build(op.G_FMA, ty) else None


def _extends_for_free(c: Combiner, fused: Opcode, narrow: Type, wide: Type) -> bool:
    has_mix = c.subtarget.has("mad-mix-insts" if fused is op.G_FMAD else "fma-mix-insts")
    is_half_to_float = (narrow.element.bits, wide.element.bits) == (16, 32)
    return has_mix and is_half_to_float and c.mode.flushes_denormals(32)


def _product(c: Combiner, instr: Instr, term: VReg, fused: Opcode) -> Product | None:
    wrappers = []
    inner = term.definition
    while inner and inner.opcode in (op.G_FNEG, op.G_FPEXT) and inner.opcode not in wrappers:
        wrappers.append(inner.opcode)
        inner = inner.uses[0].definition
    if inner is None or inner.opcode is not op.G_FMUL:
        return None
    found = Product(inner, op.G_FNEG in wrappers, op.G_FPEXT in wrappers)
    if found.is_extended and not _extends_for_free(c, fused, inner.defs[0].type, term.type):
        return None
    rounds_alike = fused is op.G_FMAD and not found.is_extended
    return found if rounds_alike or inner.flags & instr.flags & CONTRACT else None


def best_product(c: Combiner, instr: Instr, fused: Opcode) -> tuple[int, Product] | None:
    """Which operand to fuse: the plainer product, then the one likelier to be left unused."""
    products = [_product(c, instr, term, fused) for term in instr.uses]

    def cost(choice: tuple[int, Product]) -> tuple[bool, bool, int]:
        side, product = choice
        return product.is_extended, product.is_negated, len(instr.uses[side].users)

    return min(((side, p) for side, p in enumerate(products) if p), key=cost, default=None)


def _widened(c: Combiner, factors: Sequence[VReg], ty: Type) -> list[VReg]:
    return [reg if reg.type is ty else c.build(op.G_FPEXT, ty, reg) for reg in factors]


@combine([G.FADD, G.FSUB], when=[fused, best_product])
def fuse_multiply_add(
    c: Combiner, instr: Instr, fused: Opcode, best_product: tuple[int, Product]
) -> None:
    """A sum or a difference with a product is one fused multiply-add."""
    (side, product), ty = best_product, instr.defs[0].type
    left, right = _widened(c, product.multiply.uses, ty)
    addend, subtracts = instr.uses[1 - side], instr.opcode is op.G_FSUB
    if product.is_negated != (subtracts and side == 1):
        left = c.build(op.G_FNEG, ty, left)
    if subtracts and side == 0:
        addend = c.build(op.G_FNEG, ty, addend)
    c.build(fused, instr.defs[0], left, right, addend)


def inner_product(
    c: Combiner, instr: Instr, inner: Instr, z: VReg, fused: Opcode
) -> Product | None:
    """The product that is the addend of a fused operation, if a sum may go between the two."""
    narrow, wide = z.type, instr.defs[0].type
    if inner.opcode is not fused or not (
        narrow is wide or _extends_for_free(c, fused, narrow, wide)
    ):
        return None
    product = _product(c, instr, z, fused)
    return product if product and not product.is_negated else None


_CHAINS = [one_use(named(inner, chain(x, y, one_use(z)))) for chain in (G.FMA, G.FMAD)]


@combine(
    [G.FADD(chain, a) for chain in (*_CHAINS, *map(G.FPEXT, _CHAINS))],
    requires=flagged(root, REASSOC),
    when=[fused, inner_product],
)
def fuse_into_chain(
    c: Combiner, instr: Instr, inner: Instr, a: VReg, fused: Opcode, inner_product: Product
) -> None:
    """(x * y + u * v) + a is x * y + (u * v + a), which is two fused operations."""
    outer_factors = _widened(c, inner.uses[:2], a.type)
    start = c.build(fused, a.type, *_widened(c, inner_product.multiply.uses, a.type), a)
    c.build(fused, instr.defs[0], *outer_factors, start)
