"""Scalar and vector ALU instructions: operands, modifiers, packed forms and condition codes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from amdgpu_isel.interpret import integers
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.floats import negate
from amdgpu_isel.interpret.integers import compare, nonzero, sext, zext
from amdgpu_isel.interpret.semantics import isa
from amdgpu_isel.interpret.semantics.isa import Operation
from amdgpu_isel.interpret.semantics.moves import extract_element, insert_element, source
from amdgpu_isel.interpret.semantics.operands import (
    DST_OP_SEL,
    NEG,
    NEG_HI,
    OP_SEL,
    OP_SEL_HI,
    SEXT,
    Uses,
    modified,
    named_uses,
)
from amdgpu_isel.interpret.semantics.registry import (
    Handler,
    Results,
    executes,
    family,
    listed,
    register,
)
from amdgpu_isel.interpret.values import Value, constant, join
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, RegRef, phys_reg
from amdgpu_isel.mir.flags import DEAD, DEF
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.registers import subreg_at, subreg_number

_SCC, _M0 = phys_reg("scc"), phys_reg("m0")
_FORMS = r"(?:_(?:e32|e64|sdwa|t16|fake16|opsel|gfx9|gfx11|pseudo|PSEUDO|IMM|term|sideeffects))*"
_SOURCE_NAMES = ("src0", "src1", "src2", "imm", "bitop3")
_OUTPUT_SCALES = (1, 2, 4, 0.5)
# SDWA's selections, as an offset and a width.
_SELECTIONS = ((0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32))
_UNUSED_SEXT, _UNUSED_PRESERVE = 1, 2


def _condition_register(wave: Wave, name: str) -> Operand:
    return phys_reg(name if wave.size == 64 else f"{name}_lo")


def _compute(wave: Wave, operation: Operation, uses: Uses, sources: list[Value]) -> list[Value]:
    """The results, after the output modifier and the clamp."""
    compute, clamps = operation.compute, uses.get("clamp")
    if clamps and not operation.is_float:
        if operation.clamped is None:
            raise UnsupportedError("clamping this operation is not modelled")
        compute = operation.clamped
    first, *others = listed(compute(wave.floats, *sources))
    first = first.zext(operation.bits)
    if operation.is_float and (omod := uses.get("omod")):
        first = wave.floats.apply(lambda x: x * _OUTPUT_SCALES[omod & 3], first)
    return [wave.floats.clamp(first) if clamps and operation.is_float else first, *others]


# The vector unit.


def _vector_source(wave: Wave, uses: Uses, name: str, bits: int) -> Value:
    operand, modifiers = uses[name], uses.get(f"{name}_modifiers", 0)
    if bits == 1:
        return wave.read_mask(operand)
    if (selection := uses.get(f"{name}_sel")) is not None:
        part = source(wave, operand, 32).field(*_SELECTIONS[selection % len(_SELECTIONS)])
        value = part.sext(bits) if modifiers & SEXT else part.zext(bits)
    elif bits == 16 and modifiers & OP_SEL and "op_sel" in uses:
        value = source(wave, operand, 32).field(16, 16)
    else:
        value = source(wave, operand, bits)
    return modified(value, modifiers)


def _place_half(wave: Wave, instr: Instr, uses: Uses, half: Value) -> Value:
    """A 16-bit result in its 32-bit register. Old chips, and old opcodes, clear the other half."""
    if "op_sel" in uses:
        is_high = uses["src0_modifiers"] & DST_OP_SEL and wave.bits(instr.defs[0]) == 32
        return join([wave.undefined(16), half]) if is_high else half
    clears = wave.subtarget.has("zeroes-high-16-bits") or not wave.subtarget.has("16-bit-insts")
    return half.zext(32) if clears else half


def _place_selection(wave: Wave, instr: Instr, uses: Uses, result: Value) -> Value:
    offset, bits = _SELECTIONS[uses["dst_sel"] % len(_SELECTIONS)]
    part = result.zext(bits)
    if uses["dst_unused"] == _UNUSED_PRESERVE:
        tied = [ref for ref in instr.implicit if ref.tied_def is not None]
        old = source(wave, tied[0], 32) if tied else wave.undefined(32)
        return old.with_field(offset, part)
    return (part.sext(32) if uses["dst_unused"] == _UNUSED_SEXT else part.zext(32)) << offset


def _vector(operation: Operation, wave: Wave, instr: Instr) -> None:
    uses = named_uses(wave.subtarget, instr)
    names = [name for name in uses if name in _SOURCE_NAMES]
    pairs = zip(names, operation.sources, strict=False)
    sources = [_vector_source(wave, uses, name, bits) for name, bits in pairs]
    vcc = _condition_register(wave, "vcc")
    if len(sources) < len(operation.sources):
        sources.append(wave.read_mask(vcc))
    results = _compute(wave, operation, uses, sources)
    for target, result in zip((*instr.defs, vcc), results, strict=False):
        if result.bits == 1:
            wave.write_mask(target, result)
        elif "dst_sel" in uses:
            wave.write(target, _place_selection(wave, instr, uses, result))
        else:
            wave.write(
                target, _place_half(wave, instr, uses, result) if result.bits == 16 else result
            )


def _packed_source(wave: Wave, uses: Uses, name: str, bits: int) -> list[Value]:
    """The low and the high operand that a packed source supplies."""
    halves, modifiers = source(wave, uses[name], 2 * bits).split(bits), uses[f"{name}_modifiers"]
    low, high = halves[bool(modifiers & OP_SEL)], halves[bool(modifiers & OP_SEL_HI)]
    return [negate(low) if modifiers & NEG else low, negate(high) if modifiers & NEG_HI else high]


def _packed(operation: Operation, wave: Wave, instr: Instr) -> None:
    uses = named_uses(wave.subtarget, instr)
    pairs = zip(_SOURCE_NAMES, operation.sources, strict=False)
    sources = [_packed_source(wave, uses, name, bits) for name, bits in pairs]
    halves = [_compute(wave, operation, uses, list(half))[0] for half in zip(*sources, strict=True)]
    wave.write(instr.defs[0], join(halves))


def _packed_dot(operation: Operation, wave: Wave, instr: Instr) -> None:
    uses = named_uses(wave.subtarget, instr)
    factors = [join(_packed_source(wave, uses, name, 16)) for name in ("src0", "src1")]
    addend = modified(source(wave, uses["src2"], 32), uses["src2_modifiers"])
    wave.write(instr.defs[0], _compute(wave, operation, uses, [*factors, addend])[0])


@executes("V_PK_MOV_B32")
def _packed_move(wave: Wave, instr: Instr) -> None:
    uses = named_uses(wave.subtarget, instr)
    halves = [_packed_source(wave, uses, name, 32)[0] for name in ("src0", "src1")]
    wave.write(instr.defs[0], join(halves))


@family(r"V_(FMA|MAD)_MIX(LO|HI)?_F(16|32)(?:_t16)?")
def _mixed_precision(parts: re.Match[str]) -> Handler:
    """Each source is a single, or with OP_SEL_HI either half; the arithmetic is single."""

    def execute(wave: Wave, instr: Instr) -> None:
        uses, unit, sources = named_uses(wave.subtarget, instr), wave.floats, []
        for name in _SOURCE_NAMES[:3]:
            value, modifiers = source(wave, uses[name], 32), uses[f"{name}_modifiers"]
            if modifiers & OP_SEL_HI:
                value = unit.convert(value.field(16 * bool(modifiers & OP_SEL), 16), 32)
            sources.append(modified(value, modifiers))
        result = unit.fma(*sources) if parts[1] == "FMA" else unit.mad(*sources)
        result = unit.convert(result, 16) if parts[3] == "16" else result
        result = unit.clamp(result) if uses["clamp"] else result
        if parts[2]:
            result = source(wave, uses["vdst_in"], 32).with_field(16 * (parts[2] == "HI"), result)
        wave.write(instr.defs[0], result)

    return execute


@family(r"V_DOT[48]_I32_IU([48])|llvm\.amdgcn\.sudot([48])")
def _mixed_sign_dot(parts: re.Match[str]) -> Handler:
    """The NEG bit of a source says that its fields are signed."""

    def execute(wave: Wave, instr: Instr) -> None:
        a_signed, a, b_signed, b = instr.uses[:4]
        addend, clamps = instr.uses[5:7] if parts[1] else instr.uses[4:6]
        extends = sext if a_signed & NEG else zext, sext if b_signed & NEG else zext
        unit = int(parts[1] or 32 // int(parts[2]))
        total = isa.dot(unit, extends, source(wave, a, 32), source(wave, b, 32))
        total += source(wave, addend, 32).sext(64)
        wave.write(instr.defs[0], integers.saturate(total, 32, signed=True) if clamps else total)

    return execute


@family(rf"(?:V_S_|V_|AV_)(PK_)?(\w+?){_FORMS}")
def _vector_instruction(parts: re.Match[str]) -> Handler | None:
    if (operation := isa.operation(parts[2])) is None:
        return None
    if re.match(r"DOT2_[FIU]32", parts[2]):
        return partial(_packed_dot, operation)
    if parts[1]:
        return None if parts[2].startswith("FMAC") else partial(_packed, operation)
    return partial(_vector, operation)


# The scalar unit.


def _scalar_field(extract: Callable[..., Value]) -> Callable[[Value, Value], Value]:
    return lambda a, place: extract(a, place & a.bits - 1, place.field(16, 7))


def _shift_add(amount: int, a: Value, b: Value) -> Results:
    total = (a.zext(64) << amount) + b.zext(64)
    return total, nonzero(total.field(32, 32))


def _choice(predicate: str, choose: Callable[[Value, Value], Value]) -> isa.Compute:
    return lambda a, b: (choose(a, b), compare(predicate, a, b))


# The instructions that differ from the vector unit's, or in which SCC is not "the result is not 0".
_SCALAR: dict[str, tuple[isa.Compute, tuple[int, ...]]] = {
    "ADD_U32": (integers.add_carry, (32, 32)),
    "SUB_U32": (integers.subtract_borrow, (32, 32)),
    "ADD_I32": (integers.add_overflow, (32, 32)),
    "SUB_I32": (integers.subtract_overflow, (32, 32)),
    "MIN_I32": (_choice("slt", integers.smin), (32, 32)),
    "MIN_U32": (_choice("ult", integers.umin), (32, 32)),
    "MAX_I32": (_choice("sgt", integers.smax), (32, 32)),
    "MAX_U32": (_choice("ugt", integers.umax), (32, 32)),
    **{f"LSHL{n}_ADD_U32": (partial(_shift_add, n), (32, 32)) for n in range(1, 5)},
    **{f"BFE_U{bits}": (_scalar_field(integers.unsigned_field), (bits, 32)) for bits in (32, 64)},
    **{f"BFE_I{bits}": (_scalar_field(integers.signed_field), (bits, 32)) for bits in (32, 64)},
}


def _set_scc(wave: Wave, instr: Instr, value: Callable[[], Value]) -> None:
    for ref in instr.implicit:
        if ref.reg is _SCC and ref.flags & DEF:
            wave.write(_SCC, wave.undefined(1) if ref.flags & DEAD else value())


def _scalar(operation: Operation, wave: Wave, instr: Instr) -> None:
    if len(instr.uses) < sum(bits > 1 for bits in operation.sources):
        raise UnsupportedError("it has too few operands")
    operands = iter(instr.uses)
    sources = [
        wave.read(_SCC) if bits == 1 else wave.first_lane(source(wave, next(operands), bits))
        for bits in operation.sources
    ]
    result, *flag = _compute(wave, operation, {}, sources)
    for target in instr.defs:
        wave.write(target, result.zext(max(result.bits, 32)))
    _set_scc(wave, instr, lambda: flag[0] if flag else nonzero(result))


@family(rf"S_(\w+)_SAVEEXEC_(B32|B64){_FORMS}")
def _save_exec(parts: re.Match[str]) -> Handler | None:
    operation = isa.operation(f"{parts[1]}_{parts[2]}")
    if operation is None:
        return None

    def execute(wave: Wave, instr: Instr) -> None:
        register = phys_reg("exec" if operation.bits == 64 else "exec_lo")
        old = wave.read(register)
        (new,) = _compute(wave, operation, {}, [source(wave, instr.uses[0], old.bits), old])
        wave.write(instr.defs[0], old)
        wave.write(register, new)
        _set_scc(wave, instr, lambda: nonzero(new))

    return execute


@family(rf"S_(\w+?){_FORMS}")
def _scalar_instruction(parts: re.Match[str]) -> Handler | None:
    if parts[1] in _SCALAR:
        compute, sources = _SCALAR[parts[1]]
        return partial(_scalar, Operation(lambda _, *all_: compute(*all_), sources, sources[0]))
    operation = isa.operation(parts[1])
    return partial(_scalar, operation) if operation else None


@executes("S_MOVK_I32")
def _move_short(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(16, instr.uses[0]).sext(32))


# Registers that are indexed at run time. The index counts 32-bit registers, whatever is moved.


def _element_index(wave: Wave, first: int, index: Value, bits: int) -> Value:
    """An odd index has no meaning for a pair of registers."""
    place = index + first // 32
    return wave.poison(place >> 1, place.data & 1 != 0) if bits == 64 else place


@family(r"[SV]_MOVRELS_B(32|64)(?:_e32|_e64)?")
def _read_relative(parts: re.Match[str]) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        start, bits = instr.uses[0], int(parts[1])
        if type(start) is not RegRef or start.subreg is None:
            raise UnsupportedError("only indexing within a virtual register is modelled")
        index = _element_index(wave, start.subreg.offset, wave.read(_M0), bits)
        wave.write(instr.defs[0], extract_element(wave, wave.read(start.reg).split(bits), index))

    return execute


@family(r"[SV]_INDIRECT_REG_(READ|WRITE)_(MOVREL|GPR_IDX)_B(32|64)_V\d+")
def _indirect(parts: re.Match[str]) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        bits = int(parts[3])
        vector = wave.read(instr.uses[0]).split(bits)
        offset = source(wave, _M0 if parts[2] == "MOVREL" else instr.uses[-2], 32)
        index = _element_index(wave, _subregister_offset(instr.uses[-1]), offset, bits)
        if parts[1] == "READ":
            result = extract_element(wave, vector, index)
        else:
            result = insert_element(wave, vector, source(wave, instr.uses[1], bits), index)
        wave.write(instr.defs[0], result)

    return execute


def _subregister_offset(index: Operand) -> int:
    """The first bit of the subregister whose number an indexing pseudo is given."""
    candidates = (subreg_at(32 * first, bits) for first in range(32) for bits in (32, 64))
    for candidate in filter(None, candidates):
        if subreg_number(candidate) == index:
            return candidate.offset
    raise UnsupportedError("the number of its subregister is unknown")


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
            "ashr.pk.i8.i32",
            "ashr.pk.u8.i32",
        )
    },
}


def _intrinsic(mnemonic: str, wave: Wave, instr: Instr) -> None:
    operation = isa.operation(mnemonic.format(bits=wave.bits(instr.defs[0])))
    if operation is None:
        raise UnsupportedError("the hardware has no such operation of this width")
    pairs = zip(instr.uses, operation.sources, strict=False)
    sources = [source(wave, operand, bits) for operand, bits in pairs]
    uses = {"clamp": instr.uses[-1]} if len(instr.uses) > len(sources) else {}
    wave.write(instr.defs[0], _compute(wave, operation, uses, sources)[0])


for _name, _mnemonic in _INTRINSICS.items():
    register(_name, partial(_intrinsic, _mnemonic))
