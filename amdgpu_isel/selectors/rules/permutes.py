"""Words that are made of the bytes of others. One permute takes any four bytes of two words."""

from __future__ import annotations

from amdgpu_isel.analysis.byte_sources import Byte, ByteTracer, Filler, movers
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match import G, one_use, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, v2s16
from amdgpu_isel.selectors.modifiers import OP_SEL_HI
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b = variables("a b")

_ZERO_BYTE = 0x0C  # in a selector, where 0 to 3 are the second source's and 4 to 7 the first's
_GIVE_A_WORD = (op.G_TRUNC, op.COPY, op.G_PHI, op.G_LOAD, op.G_SELECT, op.G_AND, op.G_OR, op.G_XOR)


def _words(bytes_: list[Byte]) -> list[VReg]:
    return list(dict.fromkeys(byte[0] for byte in bytes_ if not isinstance(byte, Filler)))


def _work(selector: Selector, move: Instr) -> int:
    """The instructions that it would take by itself."""
    if move.opcode is op.G_ZEXT and selector.has("zeroes-high-16-bits"):
        made = move.uses[0].definition
        return int(made is None or made.opcode in _GIVE_A_WORD)
    return 3 if move.opcode is op.G_BUILD_VECTOR else 1


def picks(selector: Selector, instr: Instr) -> list[Byte] | None:
    """Its bytes, if permutes save something. Each needs a constant, though often a shared one."""
    if sum(_work(selector, move) for move in movers(instr)) <= 2:
        return None
    tracer = ByteTracer(selector.values)
    found = tracer.of_result(instr)
    if found is None or not (words := _words(found)):
        return None
    if any(constant_of(word, floats=True, any_extend=True) is not None for word in words):
        return None
    if selector.has("use-real-true16") and any(word.type is s16 for word in words):
        return None
    work = sum(_work(selector, move) for move in tracer.moves)
    if selector.has("use-real-true16"):  # where a half is put in its place for nothing
        work -= 3 * sum(move.opcode is op.G_BUILD_VECTOR for move in tracer.moves)
    return found if work > 2 * max(len(words) - 1, 1) else None


@rule(G.OR[s32, VGPR], when=picks, needs="byte-permute", bonus=30)
@rule(G.BUILD_VECTOR[v2s16, VGPR], when=picks, needs="byte-permute", bonus=1)
def permute_bytes(selector: Selector, instr: Instr, picks: list[Byte]) -> None:
    joined, *others = _words(picks)
    if not others and all(byte in (Filler.UNDEFINED, (joined, n)) for n, byte in enumerate(picks)):
        selector.copy(selector.constrain(instr.defs[0]), selector.constrain(joined))
        return
    for count, word in enumerate(others or [joined], 1):
        codes = [
            _ZERO_BYTE
            if isinstance(byte, Filler) or byte[0] not in (joined, word)
            else byte[1] + 4 * (byte[0] is not joined)
            for byte in picks
        ]
        table = selector.value("S_MOV_B32", int.from_bytes(bytes(codes), "little"))
        dest = selector.new("vgpr_32") if count < len(others) else instr.defs[0]
        selector.emit("V_PERM_B32_e64", dest, word, joined, table)
        picks = [byte if codes[n] == _ZERO_BYTE else (dest, n) for n, byte in enumerate(picks)]
        joined = dest


pair = G.BUILD_VECTOR[v2s16, VGPR]
x, y = a[s32, VGPR], b[s32, VGPR]

rule(
    pair(*(G.TRUNC(one_use(G.SEXT_INREG(word, 8))) for word in (x, y))),
    M.V_PK_ASHRREV_I16(
        M.S_MOV_B32(0x00080008),
        M.V_PERM_B32_e64(b, a, M.S_MOV_B32(0x040C000C)),
        src0_modifiers=OP_SEL_HI,
        src1_modifiers=OP_SEL_HI,
    ),
)

# These pack two words as they saturate them.
rule(
    pair(*(G.TRUNC(one_use(G.UMIN(word, 0xFFFF))) for word in (x, y))),
    M.V_CVT_PK_U16_U32_e64(a, b),
)
rule(
    pair(*(G.TRUNC(one_use(G.AMDGPU_SMED3(word, -0x8000, 0x7FFF))) for word in (x, y))),
    M.V_CVT_PK_I16_I32_e64(a, b),
)
