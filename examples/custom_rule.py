"""Add a combine and a selection rule from outside the package, and have the checker test them."""

import amdgpu_isel
from amdgpu_isel.interpret import check
from amdgpu_isel.mir.types import s32
from amdgpu_isel.rules import VGPR, Combines, G, M, SelectionRules, const, extractor, variables

# ((x | y) - (x & y)) * 9
function = amdgpu_isel.parse("""
name: mix
body: |
  bb.0:
    %x:_(s32) = COPY $vgpr0
    %y:_(s32) = COPY $vgpr1
    %either:_(s32) = G_OR %x, %y
    %both:_(s32) = G_AND %x, %y
    %one:_(s32) = G_SUB %either, %both
    %nine:_(s32) = G_CONSTANT i32 9
    %result:_(s32) = G_MUL %one, %nine
    $vgpr0 = COPY %result
""")["mix"]
chip = amdgpu_isel.subtarget("gfx1100")
a, b, shift = variables("a b shift")

# A combine turns generic code into generic code.
combines = Combines()
combines.combine(G.SUB(G.OR(a, b), G.AND(a, b)), G.XOR(a, b), name="difference_to_xor")


@extractor()
def log2_of_predecessor(selector, value):
    """n, for a value of 2**n + 1. None means no match."""
    return (value - 1).bit_length() - 1 if value > 2 and (value - 1).bit_count() == 1 else None


# A selection rule turns it into machine code: here a * (2**n + 1) into (a << n) + a.
product = G.MUL[s32, VGPR](a, const(log2_of_predecessor(shift)))
right = SelectionRules()
right.rule(product, M.V_LSHL_ADD_U32_e64(a, shift, a), needs="fused-integer-ops")

# An easy slip: this instruction adds first and shifts afterwards.
wrong = SelectionRules()
wrong.rule(product, M.V_ADD_LSHL_U32_e64(a, a, shift), needs="fused-integer-ops")


def try_out(title, rules):
    selected = amdgpu_isel.select(function, chip, amdgpu_isel.Options(rules=rules))
    names = [instr.opcode.name for instr in selected.instructions() if instr.opcode.name != "COPY"]
    report = check(function, selected, chip)
    print(f"{title}: {', '.join(names)}\n{report}\n")
    return names, report.verdict


try_out("built-in rules", [])
assert try_out("with ours", [combines, right]) == (["V_XOR_B32_e64", "V_LSHL_ADD_U32_e64"], "equal")
assert try_out("with the slip", [combines, wrong])[1] == "different"
