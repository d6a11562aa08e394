"""Inline assembly: from a string of constraints to the groups of operands of an INLINEASM."""

from __future__ import annotations

import re
from collections.abc import Sequence

from amdgpu_isel.ir.tokens import unescape
from amdgpu_isel.ir.values import Address, InlineAssembly, Instruction, Number, Value, Zero
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEF, EARLY_CLOBBER, IMPLICIT
from amdgpu_isel.mir.instr import Operand, RegRef, VReg, implicit_def
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.operands import CommentedImmediate, Global, Symbol
from amdgpu_isel.mir.registers import SGPR, PhysReg, RegClass, phys_reg, reg_class
from amdgpu_isel.mir.types import Type, s1, scalar
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.translate.translator import (
    CannotTranslate,
    Translator,
    leaf_types,
    require,
)

# The bits of the first flag word, with the words for them in its comment.
_EFFECTS = {"sideeffect": 1, "mayload": 8, "maystore": 16, "isconvergent": 32, "alignstack": 2}
# Each group of operands starts with a flag word, which has one of these in its low bits.
_KINDS = {"reguse": 1, "regdef": 2, "regdef-ec": 3, "clobber": 4, "imm": 5}
_ONE_OPERAND, _TIED = 1 << 3, 1 << 31

# A flag word names a class by LLVM 22's number for it.
_NARROW_CLASSES = {
    "VGPR_16": 3,
    "AV_32": 14,
    "VGPR_32": 18,
    "AGPR_32": 24,
    "VGPR_32_Lo256": 25,
    "SReg_32": 27,
}
_WIDTHS = (*range(64, 385, 32), 512, 1024)
_WIDE_CLASSES = {
    "SGPR_*": (70, 99, 148, 186, 227, 274, 326, 382, 442, 510, 582, 671, 830),
    "VReg_*": (42, 76, 106, 155, 192, 235, 282, 335, 391, 455, 523, 596, 692),
    "VReg_*_Align2": (46, 80, 111, 159, 195, 239, 285, 339, 394, 459, 526, 599, 695),
    "VReg_*_Lo256_Align2": (62, 92, 134, 176, 213, 261, 308, 366, 422, 491, 559, 642, 778),
    "AReg_*": (51, 83, 120, 164, 202, 246, 294, 348, 405, 470, 539, 616, 728),
    "AReg_*_Align2": (60, 88, 131, 172, 210, 257, 305, 362, 419, 487, 556, 639, 775),
    "AV_*_Align2": (43, 77, 107, 156, 193, 236, 283, 336, 392, 456, 524, 597, 693),
}
_CLASS_NUMBERS = _NARROW_CLASSES | {
    family.replace("*", str(bits)): number
    for family, numbers in _WIDE_CLASSES.items()
    for bits, number in zip(_WIDTHS, numbers, strict=True)
}
# For each register constraint: its class of 32 bits, its wider ones, and the feature that it needs.
_REGISTER_CODES = {
    "s": ("SReg_32", "SGPR_*", ""),
    "r": ("SReg_32", "SGPR_*", ""),
    "v": ("VGPR_32", "VReg_*", ""),
    "a": ("AGPR_32", "AReg_*", "mai-insts"),
    "^VA": ("AV_32", "AV_*", "vgpr-accumulators"),
}
_ANY = range(-(1 << 63), 1 << 64)
# The assembler checks those that must be inline constants.
_IMMEDIATE_CODES = {
    **dict.fromkeys(("i", "n", "A", "C", "^DA", "^DB"), _ANY),
    "I": range(-16, 65),
    "J": range(-(1 << 15), 1 << 15),
    "B": range(-(1 << 31), 1 << 31),
}
_CODE = re.compile(r"\{[^}]*\}|\^\w\w|[0-9]+|[a-zA-Z]")
_BALLOT = intrinsic("llvm.amdgcn.ballot")
_INVERSE_BALLOT = intrinsic("llvm.amdgcn.inverse.ballot")


def _class_name(subtarget: Subtarget, code: str, bits: int) -> str:
    narrow, wide, feature = _REGISTER_CODES[code]
    require(not feature or subtarget.has(feature), f"the constraint '{code}' needs {feature}")
    is_low = code == "v" and subtarget.has("1024-addressable-vgprs")
    if code == "v" and bits <= 16:
        return "VGPR_16" if subtarget.has("use-real-true16") else "VGPR_32_Lo256"
    if bits <= 32:
        return narrow + "_Lo256" * is_low
    name = wide.replace("*", str(bits)) + "_Lo256" * is_low
    name += "_Align2" * (subtarget.aligned_vgprs and code not in "sr")
    require(name in _CLASS_NUMBERS, f"no register for the constraint '{code}' has {bits} bits")
    return name


def _named_units(code: str) -> list[str]:
    """The registers in `{v5}` or `{s[4:7]}`; for any other, such as `{vcc}`, its name."""
    name = code[1:-1].lower()
    found = re.fullmatch(r"([vsa])(?:([0-9]{1,4})|\[([0-9]{1,4})(?::([0-9]{1,4}))?\])", name)
    if not found:
        return [name]
    first = int(found[2] or found[3])
    return [f"{found[1]}gpr{number}" for number in range(first, int(found[4] or first) + 1)]


def _physical(units: list[str]) -> PhysReg | None:
    try:
        return phys_reg("_".join(units))
    except KeyError:
        return None


class _Statement:
    def __init__(self, t: Translator) -> None:
        self._translator = t
        self.operands: list[Operand] = []
        # For each output: its register, and where that is in the instruction.
        self.outputs: list[tuple[VReg | PhysReg, int]] = []
        self.copies: list[tuple[PhysReg, VReg]] = []

    def _group(self, kind: str, operand: Operand, note: str = "", high_bits: int = 0) -> None:
        flags = _KINDS[kind] | _ONE_OPERAND | high_bits
        self.operands += CommentedImmediate(flags, kind + note), operand

    def _in_class(self, kind: str, name: str, flags: int = 0) -> VReg:
        reg = self._translator.function.new_register(reg_class=reg_class(name.lower()))
        operand = RegRef(reg, flags) if flags else reg
        self._group(kind, operand, f":{name}", _CLASS_NUMBERS[name] + 1 << 16)
        return reg

    def _location(self, codes: list[str], ty: Type) -> PhysReg | str:
        """A register, or the name of a class. A boolean in SGPRs is a mask of lanes."""
        subtarget = self._translator.subtarget
        code = next((c for c in codes if c in _REGISTER_CODES or c[0] == "{"), None)
        if code is None:
            raise CannotTranslate(f"the constraint '{''.join(codes)}' is not supported here")
        if code[0] != "{":
            is_mask = ty is s1 and code in "sr"
            return _class_name(subtarget, code, subtarget.wave_size if is_mask else ty.bits)
        register = _physical(_named_units(code))
        is_mask = register is not None and ty is s1 and register.bits == subtarget.wave_size
        if register and (is_mask or register.bits == ty.bits or ty.bits < register.bits <= 32):
            return register
        raise CannotTranslate(f"{code} is not a register that holds a {ty}")

    def output(self, codes: list[str], ty: Type, is_early: bool) -> None:
        kind, flags = ("regdef-ec", DEF | EARLY_CLOBBER) if is_early else ("regdef", DEF)
        location = self._location(codes, ty)
        if isinstance(location, str):
            self.outputs.append((self._in_class(kind, location, flags), len(self.operands) + 1))
        else:
            self._group(kind, RegRef(location, flags | IMPLICIT))
            self.outputs.append((location, len(self.operands) + 1))

    def input(self, codes: list[str], value: Value) -> None:
        t = self._translator
        if (immediate := _immediate(codes, value)) is not None:
            self._group("imm", immediate)
            return
        require(value.type.leaves == 1, "an operand is an aggregate")
        source = t.register(value)
        if codes[0].isdigit():
            output, index = self.outputs[int(codes[0])]
            location = output if isinstance(output, PhysReg) else self._twin(output)
            note, tie = f" tiedto:${codes[0]}", _TIED | int(codes[0]) << 16
            self._group("reguse", RegRef(location, tied_def=index), note, tie)
        elif isinstance(chosen := self._location(codes, source.type), str):
            location = self._in_class("reguse", chosen)
        else:
            self._group("reguse", location := chosen)
        if isinstance(location, PhysReg):
            self.copies.append((location, _widened(t, source, location)))
        else:
            t.copy(location, _widened(t, source, _class_of(location)))

    def _twin(self, output: VReg) -> VReg:
        return self._translator.function.new_register(reg_class=output.reg_class)

    def clobber(self, code: str) -> None:
        """Like llc, it passes over a name that is no register here, such as `{dirflag}`."""
        units = _named_units(code)
        whole = _physical(units)
        for register in [whole] if whole else filter(None, (_physical([unit]) for unit in units)):
            self._group("clobber", RegRef(register, IMPLICIT | DEF | EARLY_CLOBBER))


def _class_of(reg: VReg) -> RegClass:
    assert reg.reg_class is not None
    return reg.reg_class


def _immediate(codes: list[str], value: Value) -> Operand | None:
    if isinstance(value, Address) and "i" in codes:
        return Global(value.text[1:])
    if isinstance(value, (Number, Zero)):
        number = value.value if isinstance(value, Number) else 0
        number = number & 1 if value.type.bits == 1 else number
        if any(number in _IMMEDIATE_CODES.get(code, ()) for code in codes):
            return number
    return None


def _widened(t: Translator, reg: VReg, room: PhysReg | RegClass) -> VReg:
    if reg.type is s1 and room.bank == SGPR:
        return t.build(_BALLOT, scalar(room.bits), reg)
    if reg.type.bits == room.bits:
        return reg
    require(reg.type.bits < room.bits, "an operand is wider than the result that it is tied to")
    return t.build(op.G_ANYEXT, scalar(room.bits), t.reinterpret(scalar(reg.type.bits), reg))


def _result(t: Translator, ty: Type, output: VReg | PhysReg) -> VReg:
    room = output if isinstance(output, PhysReg) else _class_of(output)
    if ty.bits == room.bits:
        return t.copy(ty, output)
    bits = t.copy(scalar(room.bits), output)
    if ty is s1 and room.bank == SGPR:
        return t.build(_INVERSE_BALLOT, s1, bits)
    return t.reinterpret(ty, t.build(op.G_TRUNC, scalar(ty.bits), bits))


def call_assembly(t: Translator, instr: Instruction, assembly: InlineAssembly) -> Sequence[VReg]:
    assert instr.call is not None
    statement, types = _Statement(t), leaf_types(instr.type)
    results, arguments = iter(types), iter(instr.operands)
    effects = {*assembly.keywords, *["isconvergent"] * ("convergent" in instr.call.attributes)}
    for constraint in filter(None, unescape(f'"{assembly.constraints}"').split(",")):
        codes = _CODE.findall(constraint.partition("|")[0])
        require(codes and "*" not in constraint, f"the constraint '{constraint}' is not supported")
        if constraint == "~{memory}":
            effects |= {"mayload", "maystore"}
        elif constraint[0] == "~":
            statement.clobber(codes[0])
        elif constraint[0] == "=":
            statement.output(codes, next(results), "&" in constraint)
        else:
            statement.input(codes, next(arguments))
    for register, source in statement.copies:
        t.emit(op.COPY, (register,), (source,))

    words = [word for word in _EFFECTS if word in effects]
    flags = CommentedImmediate(
        sum(map(_EFFECTS.__getitem__, words)), " ".join([*words, "attdialect"])
    )
    operands: list[Operand] = [Symbol(f"&{assembly.text}"), flags, *statement.operands]
    if "strictfp" in t.ir.attributes:  # it may change the rounding mode
        operands.append(implicit_def(phys_reg("mode")))
    first = len(operands)
    while type(operands[first - 1]) is RegRef and operands[first - 1].flags & IMPLICIT:
        first -= 1
    t.emit(op.INLINEASM, (), operands[:first], implicit=tuple(operands[first:]))
    return [_result(t, ty, reg) for ty, (reg, _) in zip(types, statement.outputs, strict=True)]
