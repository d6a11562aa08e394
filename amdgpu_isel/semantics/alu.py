"""Scalar and vector ALU instructions: operands, modifiers, packed forms and condition codes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from amdgpu_isel.mir import Instr, PhysReg, phys_reg
from amdgpu_isel.mir.flags import DEAD, DEF
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics import float_isa, integers, isa
from amdgpu_isel.semantics.domain import Bits, UnsupportedError, join, ones, select
from amdgpu_isel.semantics.floats import negate, number
from amdgpu_isel.semantics.hardware_floats import clamp, mad
from amdgpu_isel.semantics.integers import compare, nonzero, sext, zext
from amdgpu_isel.semantics.isa import Operation
from amdgpu_isel.semantics.operands import (
    DST_OP_SEL,
    NEG,
    NEG_HI,
    OP_SEL,
    OP_SEL_HI,
    SEXT,
    Results,
    Uses,
    listed,
    modified,
    named_uses,
)
from amdgpu_isel.semantics.registry import PURE, AnyState, executes, register
from amdgpu_isel.targets.immediates import INLINE_SINGLES

_SCC = phys_reg("scc")
_OPERATIONS = isa.OPERATIONS | float_isa.OPERATIONS
_FORMS = "e32 e64 sdwa t16 fake16 opsel gfx9 gfx11 gfx1250 pseudo PSEUDO IMM term sideeffects"
_SOURCE_NAMES = ("src0", "src1", "src2", "imm", "bitop3")
# GFX9 changed these to keep the high half, although they have no op_sel.
_KEEPING = ("V_MAC_F16", "V_MADAK_F16", "V_MADMK_F16")
_OUTPUT_SCALES = (1, 2, 4, 0.5)
# SDWA's selections, as an offset and a width.
_SELECTIONS = ((0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32))
_UNUSED_SEXT, _UNUSED_PRESERVE = 1, 2


def _scaled(state: AnyState, result: Bits, factor: float) -> Bits:
    """An output modifier makes no denormal and no -0. Where a mode asks for those, it is off."""
    unit = state.floats
    if state.subtarget.has("ieee-mode") and (unit.ieee or unit.denormals[result.bits][1]):
        return result
    product = unit.compute("multiply", result, number(result, factor), flush=True)
    return unit.compute("add", product, product.like(0))


def _compute(state: AnyState, operation: Operation, uses: Uses, sources: list[Bits]) -> list[Bits]:
    """The results, after the output modifier and the clamp."""
    compute, clamps = operation.compute, uses.get("clamp")
    if clamps and not operation.is_float:
        if operation.clamped is None:
            raise UnsupportedError("clamping this operation is not modelled")
        compute = operation.clamped
    first, *others = listed(compute(state.floats, *sources))
    first = first.zext(operation.bits)
    if operation.is_float and (omod := uses.get("omod")):
        first = _scaled(state, first, _OUTPUT_SCALES[omod & 3])
    return [clamp(state.floats, first) if clamps and operation.is_float else first, *others]


# The vector unit.


def _vector_source(state: AnyState, uses: Uses, name: str, bits: int) -> Bits:
    operand, modifiers = uses[name], uses.get(f"{name}_modifiers", 0)
    if bits == 1:
        return state.read_mask(operand)
    if (selection := uses.get(f"{name}_sel")) is not None:
        part = state.source(operand, 32).field(*_SELECTIONS[selection % len(_SELECTIONS)])
        value = part.sext(bits) if modifiers & SEXT else part.zext(bits)
    elif bits == 16 and modifiers & OP_SEL and "op_sel" in uses:
        value = state.source(operand, 32).field(16, 16)
    else:
        value = state.source(operand, bits)
    return modified(value, modifiers)


def _place_half(state: AnyState, instr: Instr, uses: Uses, half: Bits) -> Bits:
    """A 16-bit result in its 32-bit register. Old chips, and old opcodes, clear the other half."""
    has, target = state.subtarget.has, instr.defs[0]
    if state.bits(target) != 32:
        return half
    keeps = "op_sel" in uses or (has("gfx9-insts") and PURE.stem(instr.opcode.name) in _KEEPING)
    if not keeps and (has("zeroes-high-16-bits") or not has("16-bit-insts")):
        return half.zext(32)
    # Before allocation nobody can say what the register held.
    is_allocated = type(register_of(target)) is PhysReg
    old = state.source(register_of(target), 32) if is_allocated else state.undefined(32)
    is_high = "op_sel" in uses and uses["src0_modifiers"] & DST_OP_SEL
    return old.with_field(16 if is_high else 0, half)


def _place_selection(state: AnyState, instr: Instr, uses: Uses, result: Bits) -> Bits:
    offset, bits = _SELECTIONS[uses["dst_sel"] % len(_SELECTIONS)]
    part = result.zext(bits)
    if uses["dst_unused"] == _UNUSED_PRESERVE:
        tied = [ref for ref in instr.implicit if ref.tied_def is not None]
        old = state.source(tied[0], 32) if tied else state.undefined(32)
        return old.with_field(offset, part)
    return (part.sext(32) if uses["dst_unused"] == _UNUSED_SEXT else part.zext(32)) << offset


def _vector(operation: Operation, state: AnyState, instr: Instr) -> None:
    uses = named_uses(state.subtarget, instr)
    names = [name for name in uses if name in _SOURCE_NAMES]
    pairs = zip(names, operation.sources, strict=False)
    sources = [_vector_source(state, uses, name, bits) for name, bits in pairs]
    vcc = state.subtarget.vcc
    if len(sources) < len(operation.sources):
        sources.append(state.read_mask(vcc))
    results = _compute(state, operation, uses, sources)
    for target, result in zip((*instr.defs, vcc), results, strict=False):
        if result.bits == 1:
            state.write_mask(target, result)
        elif "dst_sel" in uses:
            state.write(target, _place_selection(state, instr, uses, result))
        else:
            state.write(
                target, _place_half(state, instr, uses, result) if result.bits == 16 else result
            )


@executes("FPTRUNC_ROUND_F16_F32_PSEUDO FPTRUNC_ROUND_F32_F64_PSEUDO", "fake16 t16 e32 e64")
def _narrow_in_direction(state: AnyState, instr: Instr) -> None:
    uses, bits = named_uses(state.subtarget, instr), 64 if "F64" in instr.opcode.name else 32
    value = _vector_source(state, uses, "src0", bits)
    state.write(instr.defs[0], state.floats.convert(value, bits // 2, instr.uses[-1] & 3))


def _packed_source(state: AnyState, uses: Uses, name: str, bits: int) -> list[Bits]:
    """The low and the high operand that a packed source supplies."""
    halves, modifiers = state.source(uses[name], 2 * bits).split(bits), uses[f"{name}_modifiers"]
    low, high = halves[bool(modifiers & OP_SEL)], halves[bool(modifiers & OP_SEL_HI)]
    return [negate(low) if modifiers & NEG else low, negate(high) if modifiers & NEG_HI else high]


def _packed(operation: Operation, state: AnyState, instr: Instr) -> None:
    uses = named_uses(state.subtarget, instr)
    pairs = zip(_SOURCE_NAMES, operation.sources, strict=False)
    sources = [_packed_source(state, uses, name, bits) for name, bits in pairs]
    halves = [
        _compute(state, operation, uses, list(half))[0] for half in zip(*sources, strict=True)
    ]
    state.write(instr.defs[0], join(halves))


def _packed_dot(operation: Operation, state: AnyState, instr: Instr) -> None:
    uses = named_uses(state.subtarget, instr)
    factors = [join(_packed_source(state, uses, name, 16)) for name in ("src0", "src1")]
    addend = modified(state.source(uses["src2"], 32), uses["src2_modifiers"])
    state.write(instr.defs[0], _compute(state, operation, uses, [*factors, addend])[0])


@executes("V_PK_MOV_B32")
def _packed_move(state: AnyState, instr: Instr) -> None:
    uses = named_uses(state.subtarget, instr)
    halves = [_packed_source(state, uses, name, 32)[0] for name in ("src0", "src1")]
    state.write(instr.defs[0], join(halves))


def _mixed_precision(fused: bool, half: int | None, state: AnyState, instr: Instr) -> None:
    """Each source is a single, or with OP_SEL_HI either half; the arithmetic is single."""
    uses, unit, sources = named_uses(state.subtarget, instr), state.floats, []
    for name in _SOURCE_NAMES[:3]:
        value, modifiers = state.source(uses[name], 32), uses[f"{name}_modifiers"]
        if modifiers & OP_SEL_HI:
            value = unit.convert(value.field(16 * bool(modifiers & OP_SEL), 16), 32)
        sources.append(modified(value, modifiers))
    result = unit.compute("fma", *sources) if fused else mad(unit, *sources)
    result = result if half is None else unit.convert(result, 16)
    result = clamp(unit, result) if uses["clamp"] else result
    if half is not None and "vdst_in" in uses:
        result = state.source(uses["vdst_in"], 32).with_field(16 * half, result)
    state.write(instr.defs[0], result)


for _stem in "FMA", "MAD":
    for _result, _half in ("_F32", None), ("_F16", 0), ("LO_F16", 0), ("HI_F16", 1):
        register(f"V_{_stem}_MIX{_result}", partial(_mixed_precision, _stem == "FMA", _half), "t16")


def _mixed_sign_dot(unit: int, state: AnyState, instr: Instr) -> None:
    """The NEG bit of a source says that its fields are signed."""
    a_signed, a, b_signed, b = instr.uses[:4]
    addend, clamps = instr.uses[4:6] if instr.opcode.is_intrinsic else instr.uses[5:7]
    extends = sext if a_signed & NEG else zext, sext if b_signed & NEG else zext
    total = isa.dot(unit, extends, state.source(a, 32), state.source(b, 32))
    total += state.source(addend, 32).sext(64)
    state.write(instr.defs[0], integers.saturate(total, 32, signed=True) if clamps else total)


register("V_DOT4_I32_IU8 sudot4", partial(_mixed_sign_dot, 8))
register("V_DOT8_I32_IU4 sudot8", partial(_mixed_sign_dot, 4))

for _name, _operation in _OPERATIONS.items():
    _handler = _packed_dot if _name.startswith(("DOT2_F32", "DOT2_I32", "DOT2_U32")) else _vector
    register(f"V_{_name} V_S_{_name} AV_{_name}", partial(_handler, _operation), _FORMS)
    # A packed move has a handler of its own, and a packed FMAC has no modifiers.
    if not _name.startswith(("MOV", "FMAC")):
        register(f"V_PK_{_name}", partial(_packed, _operation), _FORMS)


# The scalar unit.


def _scalar_field(extract: Callable[..., Bits]) -> Callable[[Bits, Bits], Bits]:
    return lambda a, place: extract(a, place & a.bits - 1, place.field(16, 7))


def _shift_add(amount: int, a: Bits, b: Bits) -> Results:
    total = (a.zext(64) << amount) + b.zext(64)
    return total, nonzero(total.field(32, 32))


def _choice(predicate: str, choose: Callable[[Bits, Bits], Bits]) -> isa.Compute:
    return lambda a, b: (choose(a, b), compare(predicate, a, b))


# The instructions that differ from the vector unit's, or in which SCC is not "the result is not 0".
_SCALAR: dict[str, tuple[isa.Compute, tuple[int, ...]]] = {
    "ADD_U32": (integers.add_carry, (32, 32)),
    "SUB_U32": (integers.subtract_borrow, (32, 32)),
    "ADD_I32": (integers.add_overflow, (32, 32)),
    "SUB_I32": (integers.subtract_overflow, (32, 32)),
    "MIN_I32": (_choice("slt", integers.smin), (32, 32)),
    "MIN_U32": (_choice("ult", integers.umin), (32, 32)),
    "MAX_I32": (_choice("sge", integers.smax), (32, 32)),
    "MAX_U32": (_choice("uge", integers.umax), (32, 32)),
    **{f"LSHL{n}_ADD_U32": (partial(_shift_add, n), (32, 32)) for n in range(1, 5)},
    **{f"BFE_U{bits}": (_scalar_field(integers.unsigned_field), (bits, 32)) for bits in (32, 64)},
    **{f"BFE_I{bits}": (_scalar_field(integers.signed_field), (bits, 32)) for bits in (32, 64)},
}


def _set_scc(state: AnyState, instr: Instr, value: Callable[[], Bits]) -> None:
    for ref in instr.implicit:
        if ref.reg is _SCC and ref.flags & DEF:
            state.write(_SCC, state.undefined(1) if ref.flags & DEAD else value())


# To these a float constant may be a single or a half, depending on the chip.
_READING_HALVES = ("S_SEXT_I32_I16", *(f"S_PACK_{x}_B32_B16" for x in ("LL", "LH", "HL", "HH")))


def _is_float_constant(operand: Operand) -> bool:
    return type(operand) is int and operand & ones(32) in INLINE_SINGLES


def _scalar(operation: Operation, state: AnyState, instr: Instr) -> None:
    if len(instr.uses) < sum(bits > 1 for bits in operation.sources):
        raise UnsupportedError("it has too few operands")
    operands = iter(instr.uses)
    sources = [
        state.read(_SCC) if bits == 1 else state.first_lane(state.source(next(operands), bits))
        for bits in operation.sources
    ]
    if instr.opcode.name in _READING_HALVES and state.subtarget.has("gfx10-insts"):
        pairs = zip(sources, instr.uses, strict=True)
        sources = [state.undefined(x.bits) if _is_float_constant(use) else x for x, use in pairs]
    result, *flag = _compute(state, operation, {}, sources)
    for target in instr.defs:
        state.write(target, result.zext(max(result.bits, 32)))
    _set_scc(state, instr, lambda: flag[0] if flag else nonzero(result))


def _save_exec(operation: Operation, state: AnyState, instr: Instr) -> None:
    enabled = phys_reg("exec" if operation.bits == 64 else "exec_lo")
    old = state.read(enabled)
    (new,) = _compute(state, operation, {}, [state.source(instr.uses[0], old.bits), old])
    state.write(instr.defs[0], old)
    state.write(enabled, new)
    _set_scc(state, instr, lambda: nonzero(new))


_SCALAR_OPERATIONS = _OPERATIONS | {
    name: Operation(isa.plain(compute), sources, sources[0])
    for name, (compute, sources) in _SCALAR.items()
}
for _name, _operation in _SCALAR_OPERATIONS.items():
    register(f"S_{_name}", partial(_scalar, _operation), _FORMS)
for _stem in "AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN1", "ANDN2", "ORN1", "ORN2":
    for _bits in 32, 64:
        _operation = _OPERATIONS[f"{_stem}_B{_bits}"]
        register(f"S_{_stem}_SAVEEXEC_B{_bits}", partial(_save_exec, _operation), _FORMS)


@executes("S_CMOV", "B32 B64")
def _conditional_move(state: AnyState, instr: Instr) -> None:
    old = state.read(instr.defs[0])
    state.write(instr.defs[0], select(state.read(_SCC), state.source(instr.uses[0], old.bits), old))


@executes("S_MOVK_I32")
def _move_short(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], state.source(instr.uses[0], 16).sext(32))


def _with_short_constant(
    operation: Operation, is_signed: bool, state: AnyState, instr: Instr
) -> None:
    *registers, short = instr.uses
    constant = (sext if is_signed else zext)(state.source(short, 16), 32)
    widened = Instr(instr.opcode, instr.defs, [*registers, constant], implicit=instr.implicit)
    _scalar(operation, state, widened)


for _name, _operation in _SCALAR_OPERATIONS.items():
    if re.fullmatch(r"(ADD|MUL)_I32|CMP_(EQ|L[GTE]|G[TE])_[IU]32", _name):
        _handler = partial(_with_short_constant, _operation, _name.endswith("I32"))
        register(f"S_{_name.replace('_', 'K_', 1)}", _handler)


@executes("V_SWAP_B32")
def _swap(state: AnyState, instr: Instr) -> None:
    for target, value in zip(instr.defs, [*map(state.read, instr.uses)], strict=True):
        state.write(target, value)


# Intrinsics that stand for one instruction. A last operand that it has no source for is its clamp.

_INTRINSICS = {
    "cvt.pkrtz": "CVT_PKRTZ_F16_F32",
    "cvt.pk.i16": "CVT_PK_I16_I32",
    "cvt.pk.u16": "CVT_PK_U16_U32",
    "cvt.pk.u8.f32": "CVT_PK_U8_F32",
    "cvt.pknorm.i16": "CVT_PKNORM_I16_F32",
    "cvt.pknorm.u16": "CVT_PKNORM_U16_F32",
    "perm": "PERM_B32",
    "alignbyte": "ALIGNBYTE_B32",
    "lerp": "LERP_U8",
    "s.bitreplicate": "BITREPLICATE_B64_B32",
    "bitop3": "BITOP3_B{bits}",
    "fdot2": "DOT2_F32_F16",
    "fdot2.f16.f16": "DOT2_F16_F16",
    "fdot2.bf16.bf16": "DOT2_BF16_BF16",
    "cvt.off.f32.i4": "CVT_OFF_F32_I4",
    "fdot2.f32.bf16": "DOT2_F32_BF16",
    "fdot2c.f32.bf16": "DOT2C_F32_BF16",
    **{f"sdot{32 // unit}": f"DOT{32 // unit}_I32_I{unit}" for unit in (4, 8, 16)},
    **{f"udot{32 // unit}": f"DOT{32 // unit}_U32_U{unit}" for unit in (4, 8, 16)},
    **{
        name: name.upper().replace(".", "_")
        for name in (
            "sad.u8",
            "sad.hi.u8",
            "sad.u16",
            "msad.u8",
            "qsad.pk.u16.u8",
            "mqsad.pk.u16.u8",
            "mqsad.u32.u8",
            "ashr.pk.i8.i32",
            "ashr.pk.u8.i32",
        )
    },
}


def _intrinsic(mnemonic: str, state: AnyState, instr: Instr) -> None:
    operation = _OPERATIONS.get(mnemonic.format(bits=state.bits(instr.defs[0])))
    if operation is None:
        raise UnsupportedError("the hardware has no such operation of this width")
    pairs = zip(instr.uses, operation.sources, strict=False)
    sources = [state.source(operand, bits) for operand, bits in pairs]
    uses = {"clamp": instr.uses[-1]} if len(instr.uses) > len(sources) else {}
    state.write(instr.defs[0], _compute(state, operation, uses, sources)[0])


for _name, _mnemonic in _INTRINSICS.items():
    register(_name, partial(_intrinsic, _mnemonic))
