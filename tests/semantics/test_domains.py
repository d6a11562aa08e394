"""The protocol is enough: a domain of plain integers computes what the numpy one does."""

import operator
import random
import subprocess
import sys

import numpy as np

from amdgpu_isel import parse, subtarget
from amdgpu_isel.interpret import arithmetic
from amdgpu_isel.interpret.domain import MarkingDomain
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.mir import Function, Instr, phys_reg
from amdgpu_isel.mir.instr import implicit_def
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.semantics import PURE, Bits, Domain, Lane, alu, generic_integer, isa
from amdgpu_isel.semantics.domain import EXACT_OPERATIONS, NAMED_FUNCTIONS, ones
from amdgpu_isel.targets.instructions import instruction_info, instruction_names

CHIP = subtarget("gfx900")
TRIALS = 6


def lifted(function):
    def method(self, other):
        other = self.like(other)
        return Int(self.bits, function(self, other.number), self.poison or other.poison)

    return method


class Int(Bits):
    def __init__(self, bits, number, poison=False):
        self.bits, self.number, self.poison = bits, number & ones(bits), poison

    def constant(self, bits, number):
        return Int(bits, number)

    def followed_by(self, higher):
        number, bits = self.number, self.bits
        for part in higher:
            number, bits = number | part.number << bits, bits + part.bits
        return Int(bits, number, any(part.poison for part in (self, *higher)))

    def field(self, offset, bits):
        return Int(bits, self.number >> offset, self.poison)

    __add__ = lifted(lambda a, b: a.number + b)
    __sub__ = lifted(lambda a, b: a.number - b)
    __mul__ = lifted(lambda a, b: a.number * b)
    __and__ = lifted(lambda a, b: a.number & b)
    __or__ = lifted(lambda a, b: a.number | b)
    __xor__ = lifted(lambda a, b: a.number ^ b)
    __lshift__ = lifted(lambda a, b: a.number << min(b, a.bits))
    __rshift__ = lifted(lambda a, b: a.number >> min(b, a.bits))
    ashr = lifted(lambda a, b: to_signed(a.number, a.bits) >> min(b, a.bits))

    def divide(self, divisor):
        results = divmod(self.number, divisor.number or 1)
        return tuple(Int(self.bits, n, self.poison or divisor.poison) for n in results)

    def compare(self, predicate, other):
        sides = [to_signed(x.number, x.bits + (predicate[0] != "s")) for x in (self, other)]
        return Int(1, getattr(operator, predicate[-2:])(*sides), self.poison or other.poison)

    def choose(self, chosen, other):
        taken = chosen if self.number else other
        return Int(taken.bits, taken.number, taken.poison or self.poison)


class Integers(Domain):
    def constant(self, bits, number):
        return Int(bits, number)

    def undefined(self, bits):
        return Int(bits, 0x5A5A_5A5A_5A5A_5A5A)

    def poison(self, value, when):
        return Int(value.bits, value.number, value.poison or bool(when.number))

    def is_poison(self, value):
        return Int(1, value.poison)

    def freeze(self, value):
        return Int(value.bits, value.number)


def assert_domains_agree(function, instructions, inputs, results):
    draw = random.Random(repr(instructions))
    arrays = Lane(MarkingDomain(), function, CHIP, 37)
    lanes = [Lane(Integers(), function, CHIP, 37) for _ in range(TRIALS)]
    for register in inputs:
        bits = arrays.bits(register)
        numbers = [
            draw.choice([draw.getrandbits(bits), draw.randint(-2, 9), draw.randint(0, 40)])
            for _ in lanes
        ]
        numbers = [number & ones(bits) for number in numbers]
        arrays.write(register, Value(bits, np.array([numbers], object if bits > 64 else "u8")))
        for lane, number in zip(lanes, numbers, strict=True):
            lane.write(register, Int(bits, number))
    for lane in (arrays, *lanes):
        lane.run(instructions)
    for register in results:
        value = arrays.read(register)
        data, undefined = (
            np.broadcast_to(0 if array is None else array, (1, TRIALS))[0].tolist()
            for array in (value.data, value.undefined)
        )
        for lane, number, mask in zip(lanes, data, undefined, strict=True):
            found = lane.read(register)
            assert found.poison == (mask == ones(value.bits)), instructions
            assert not (found.number ^ number) & ~mask, instructions


def generic_instruction(name):
    """With operands of 32 bits, but for what the opcode needs otherwise."""
    if name[0].islower():
        count = {"sffbh": 1, "ubfe": 3, "sbfe": 3}.get(name, 2)
        sources = ", ".join(["%a", "%b", "%c"][:count])
        return f"%r:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.{name}), {sources}"
    kinds = opcode(name)
    sources = ["7" if kind == "i" else f"%{'abc'[at]}" for at, kind in enumerate(kinds.use_kinds)]
    results = ["%r:_(s32)", "%flag:_(s32)"][: len(kinds.def_kinds)]
    if "_MAD_" in name:
        results[0], sources[2] = "%r:_(s64)", "%wide"
    return f"{', '.join(results)} = nsw exact {name} {', '.join(sources)}"


def test_generic_integer_operations():
    start = "".join(f"    %{x}:_(s32) = COPY $vgpr{n}\n" for n, x in enumerate("abc"))
    start += "    %wide:_(s64) = COPY $vgpr4_vgpr5\n"
    inputs = [phys_reg(f"vgpr{n}") for n in range(6)]
    for name in " ".join(generic_integer.OPERATIONS).split():
        body = f"{start}    {generic_instruction(name)}\n"
        (function,) = parse(f"name: f\nfailedISel: true\nbody: |\n  bb.0:\n{body}")  # unchecked
        instructions = list(function.instructions())
        assert_domains_agree(function, instructions, inputs, instructions[-1].defs)


def machine_instruction(name, clamp):
    info = instruction_info(name, 64, False)
    free = iter(range(0, 200, 4))

    def register(operand):
        first, count = next(free), max(operand.reg_class.bits // 32, 1)
        count = 2 if operand.reg_class.bits == 1 else count
        return phys_reg("_".join(f"vgpr{first + n}" for n in range(count)))

    settings = {"clamp": clamp, "bitop3": 0xCA, "dst_sel": 1, "src0_sel": 5, "src1_sel": 2}
    uses = [register(use) if use.reg_class else settings.get(use.name, 0) for use in info.uses]
    implicit = tuple(map(implicit_def, info.implicit_defs))
    return Instr(opcode(name), list(map(register, info.defs)), uses, implicit=implicit)


def test_machine_integer_operations():
    function, tested = Function("f"), set()
    for name in instruction_names():
        stem = PURE.stem(name) or ""
        mnemonic = stem.partition("_")[2].removeprefix("PK_")
        if stem in tested or (mnemonic not in isa.OPERATIONS and mnemonic not in alu._SCALAR):
            continue
        if name.endswith("_e32"):
            continue  # the long form comes next, and has the modifiers
        tested.add(stem)
        clamps = getattr(isa.OPERATIONS.get(mnemonic), "clamped", None) is not None
        instr = machine_instruction(name, int(clamps))
        inputs = [use for use in instr.uses if type(use) is not int] + [
            phys_reg("scc"),
            phys_reg("vcc"),
        ]
        results = instr.defs + [ref.reg for ref in instr.implicit]
        assert_domains_agree(function, [instr], inputs, results)
    assert len(tested) > 250


def test_a_lane_runs_selected_code_with_an_immediate_from_the_domain():
    (function,) = parse("""
name: f
body: |
  bb.0:
    %x:vreg_64 = COPY $vgpr0_vgpr1
    %low:vgpr_32, %carry:sreg_64_xexec = V_ADD_CO_U32_e64 %x.sub0, 0, 0, implicit $exec
    %high:vgpr_32, %out:sreg_64_xexec = V_ADDC_U32_e64 %x.sub1, 0, %carry, 0, implicit $exec
    %sum:vreg_64 = REG_SEQUENCE %low, %subreg.sub0, %high, %subreg.sub1
""")
    instructions = list(function.instructions())
    instructions[1].uses[1] = Int(32, 5)
    lane = Lane(Integers(), function, CHIP, 40)
    lane.write(phys_reg("vgpr0_vgpr1"), Int(64, 0x7_FFFF_FFFE))
    lane.run(instructions)
    assert lane.read(instructions[-1].defs[0]).number == 0x8_0000_0003


def test_numpy_has_every_float_operation():
    names = {*EXACT_OPERATIONS, *NAMED_FUNCTIONS} - {"fma"}
    assert [n for n in names if n not in arithmetic._FUNCTIONS and not hasattr(np, n)] == []


def test_the_semantics_needs_no_numpy():
    code = "import sys, amdgpu_isel.semantics; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
