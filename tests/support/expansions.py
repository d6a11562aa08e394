"""Compiles one integer instruction, and proves the result."""

import amdgpu_isel
from amdgpu_isel.mir import Builder, Function, phys_reg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import implicit_use
from amdgpu_isel.mir.opcode import OPCODES, opcode
from amdgpu_isel.mir.types import s1, s32, scalar
from amdgpu_isel.prove import prove_function

OPERATIONS = """
    ADD SUB SHL LSHR ASHR ROTL FSHL FSHR UADDO USUBO SADDO SSUBO UADDE USUBE UADDSAT USUBSAT SADDSAT
    SSUBSAT USHLSAT SSHLSAT SMIN UMAX ABS CTLZ CTTZ CTPOP BITREVERSE UDIV SDIV UREM SREM
""".split()  # noqa: SIM905


def function_of(name, bits, bank):
    function, code = Function(name), OPCODES[f"G_{name}"]
    builder, ty, words = Builder(function), scalar(bits), -(-bits // 32)

    def source(position, wanted):
        registers = [phys_reg(f"{bank}{position * words + at}") for at in range(words)]
        builder.block.live_ins += registers
        parts = [builder.copy(s32, register) for register in registers]
        whole = builder.merge(scalar(32 * words), parts) if words > 1 else parts[0]
        return whole if whole.type is wanted else builder.build(op.G_TRUNC, wanted, whole)

    has_carry = len(code.def_kinds) == 2
    kinds = [s1 if has_carry and kind == "1" else ty for kind in code.use_kinds]
    sources = [source(*each) for each in enumerate(kinds)]
    returned = []
    for result in builder.emit(code, [ty, s1][: 1 + has_carry], sources).defs:
        whole = builder.resize(op.G_ZEXT, scalar(32 * -(-result.type.bits // 32)), result)
        for part in builder.unmerge(s32, whole) if whole.type.bits > 32 else [whole]:
            returned.append(phys_reg(f"vgpr{len(returned)}"))
            builder.emit(op.COPY, [returned[-1]], [part])
    builder.emit(opcode("S_ENDPGM"), [], [0], implicit=tuple(map(implicit_use, returned)))
    return function


def proof_of(name, bits, bank, chip, seconds):
    before = function_of(name, bits, bank)
    after = amdgpu_isel.select(before, chip)
    return prove_function(before, after, chip, seconds=seconds, trials=8)
