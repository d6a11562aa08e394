"""Whatever folds into a packed source, the hardware must read the value that was written."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.cli.llc import documents
from amdgpu_isel.cli.llc_flags import Flags

PAIR = "<2 x s16>"
WORD = 0x1234_5678

# Each step: its type, the type that it makes, its instruction, and what it does to the bits.
STEPS = [
    ("s32", "s32", "G_FNEG {}", lambda bits: bits ^ 0x8000_0000),
    ("s32", "s32", "G_LSHR {}, %sixteen", lambda bits: bits >> 16),
    ("s32", "s32", "G_SHL {}, %sixteen", lambda bits: bits << 16 & 0xFFFF_FFFF),
    ("s32", PAIR, "G_BITCAST {}", int),
    ("s32", "s16", "G_TRUNC {}", lambda bits: bits & 0xFFFF),
    (PAIR, PAIR, "G_FNEG {}", lambda bits: bits ^ 0x8000_8000),
    (PAIR, "s32", "G_BITCAST {}", int),
    ("s16", "s16", "G_FNEG {}", lambda bits: bits ^ 0x8000),
]


class Program:
    """Generic instructions that each read the one before, with the bits of every register."""

    def __init__(self):
        self.lines = []
        self.bits = {"%word": WORD}

    def add(self, ty, instruction, bits):
        name = f"%value{len(self.lines)}"
        self.lines.append(f"{name}:vgpr({ty}) = {instruction}")
        self.bits[name] = bits
        return name

    def walk(self, data, reg, ty, wanted):
        """A few random steps from `reg`, and then the shortest way to the type `wanted`."""
        detour = data.draw(st.integers(0, 4))
        while ty != wanted or detour > 0:
            goals = ("s32", PAIR, wanted) if detour > 0 else (wanted,) if ty == "s32" else ("s32",)
            detour -= 1
            steps = [step for step in STEPS if step[0] == ty and step[1] in goals]
            _, ty, instruction, effect = data.draw(st.sampled_from(steps))
            reg = self.add(ty, instruction.format(reg), effect(self.bits[reg]))
        return reg

    def text(self, operand):
        body = [
            "%word:vgpr(s32) = COPY $vgpr0",
            "%sixteen:vgpr(s32) = G_CONSTANT i32 16",
            *self.lines,
            f"%sum:vgpr({PAIR}) = G_FADD {operand}, {operand}",
            # Using every register keeps its name through selection.
            f"S_ENDPGM 0, implicit %sum, implicit {', implicit '.join(self.bits)}",
        ]
        head = "---\nname: f\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n"
        return head + "".join(f"    {line}\n" for line in body) + "...\n"


def as_read(bits, modifiers):
    """The pair that a VOP3P instruction sees."""
    low = (bits >> 16 if modifiers & 4 else bits & 0xFFFF) ^ (0x8000 if modifiers & 1 else 0)
    high = (bits >> 16 if modifiers & 8 else bits & 0xFFFF) ^ (0x8000 if modifiers & 2 else 0)
    return high << 16 | low


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_folding_keeps_both_lanes(tmp_path_factory, data):
    program = Program()
    low, high = (program.walk(data, "%word", "s32", "s16") for _ in range(2))
    pair = program.bits[high] << 16 | program.bits[low]
    operand = program.walk(
        data, program.add(PAIR, f"G_BUILD_VECTOR {low}, {high}", pair), PAIR, PAIR
    )
    path = tmp_path_factory.getbasetemp() / "packed.mir"
    path.write_text(program.text(operand))

    flags = ["-mtriple=amdgcn", "-mcpu=gfx900", "-run-pass=instruction-select", str(path)]
    selected = "".join(documents(Flags(flags)))

    modifiers, source = re.search(r"V_PK_ADD_F16 (\d+), (%\w+)", selected).groups()
    assert as_read(program.bits[source], int(modifiers)) == program.bits[operand]
