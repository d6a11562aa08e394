"""The operands that instructions really have, where their signatures allow more.

Besides the kinds of a signature there are `ptr`, any pointer; a type such as `p1`; `rsrc`, a
descriptor; `pair`, two of the result; `halves`; and the immediates of `CHOICES`. `:sgpr` is a bank,
and `|` parts alternatives.
"""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache

from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import (
    FLOAT_PREDICATES,
    INT_PREDICATES,
    float_predicate,
    int_predicate,
)
from amdgpu_isel.mir.registers import AGPR, SGPR, VGPR, Bank

# The operands that are tried one by one. An `i1` that is true is written -1.
CHOICES: dict[str, tuple[object, ...]] = {
    "intpred": tuple(map(int_predicate, INT_PREDICATES)),
    "floatpred": tuple(map(float_predicate, FLOAT_PREDICATES)),
    "flag": (0, -1),
    "byte": (0, 1, 2, 3),
}

_PLACE = "rsrc s32 s32 s32:sgpr i"
# By patterns of names, apart by spaces. The first that fits counts.
_SIGNATURES = {
    "G_*LOAD_D16_*": "0 = ptr 0",
    "G_LOAD G_?EXTLOAD": "0 = ptr",
    "G_STORE": "= 0 ptr",
    "G_ATOMICRMW_* *.atomic.f*.num": "0 = ptr 0",
    "G_ATOMIC_CMPXCHG": "0 = ptr 0 0",
    "G_AMDGPU_ATOMIC_CMPXCHG": "0 = ptr pair",
    "G_PREFETCH": "= p1 flag i flag",
    "G_AMDGPU_S_BUFFER_LOAD_*": "s32 = rsrc s32 i",
    "G_AMDGPU_S_BUFFER_LOAD": "0 = rsrc s32 i",
    "G_AMDGPU_BUFFER_ATOMIC_CMPSWAP": f"0 = 0 0 {_PLACE} i flag",
    "G_AMDGPU_BUFFER_ATOMIC_*": f"0 = 0 {_PLACE} i flag",
    "G_AMDGPU_BUFFER_LOAD_?BYTE G_AMDGPU_BUFFER_LOAD_?SHORT": f"s32 = {_PLACE} i flag",
    "G_AMDGPU_BUFFER_STORE_BYTE G_AMDGPU_BUFFER_STORE_SHORT": f"= s32 {_PLACE} i flag",
    "G_AMDGPU_BUFFER_LOAD*": f"0 = {_PLACE} i flag",
    "G_AMDGPU_BUFFER_STORE*": f"= 0 {_PLACE} i flag",
    "G_AMDGPU_TBUFFER_LOAD*": f"0 = {_PLACE} i i flag",
    "G_AMDGPU_TBUFFER_STORE*": f"= 0 {_PLACE} i i flag",
    "G_AMDGPU_MAD_?64_?32": "s64 1 = s32 s32 s64",
    "G_AMDGPU_FFB?_?32 G_AMDGPU_RCP_IFLAG G_AMDGPU_CVT_F32_UBYTE?": "s32 = s32",
    "G_AMDGPU_CVT_PK_I16_I32": "b32 = s32 s32",
    "G_AMDGPU_CVT_PK_BF16_F32 G_AMDGPU_FM??_LEGACY": "s32 = s32 s32",
    "G_AMDGPU_S_MUL_?64_?32": "s64 = s64 s64",
    "G_AMDGPU_COPY_VCC_SCC": "b1:vcc = s32:sgpr",
    "G_FRAME_INDEX": "p5 = frame",
    "G_AMDGPU_READANYLANE": "0:sgpr = 0:sgpr",
    "G_AMDGPU_COPY_SCC_VCC": "s32:sgpr = b1:vcc",
    "mul.?24": "s32|s64 = s32 s32",
    "G_AMDGPU_WAVE_ADDRESS": "p5 = p5:sgpr",
    "fdot2 fdot2.f32.bf16 ?dot2": "s32 = halves halves s32 i",
    "swmmac.f*x128.*": "0 = v v 0 s64 flag flag",
    "swmmac.i32*x128.*": "0 = flag v flag v 0 s64 flag flag flag",
    "swmmac.*x64.*f16": "0 = flag v flag v 0 s32 flag flag",
    "flat.load.monitor.*": "v = p0 i",
    "global.load.monitor.*": "v = p1 i",
    "pk.add.*": "halves = halves halves halves i",
    "ds.read.tr*": "v = p3",
    "global.load.tr.*": "v = p1",
    "global.load.lds load.to.lds": "= p1 p3 i i i",
}
# The immediates of intrinsics, in order.
_IMMEDIATES = {
    "cvt.scalef32.f16.*": "byte flag",
    "cvt.*fp4* cvt.f32.* cvt.scalef32.f32.* cvt.*sr.??8.*": "byte",
    "cvt.* ?dot* div.scale": "flag",
    "sudot? wmma.i32.16x16x?2.* wmma.i32.16x16x16.* swmmac.i32.*": "flag flag flag",
    "permlane*": "flag flag",
    "wmma.*16.16x16x16.*": "flag",
    "mfma.scale.*": "i i byte byte",
}
# Where the mappings of the intrinsic table put an instruction.
_UNITS = {"valu": (VGPR,), "vgprs": (VGPR,), "salu": (SGPR,), "matrix_product": (VGPR, AGPR)}


def _entry(table: dict[str, str], opcode: Opcode) -> str:
    name = opcode.name.removeprefix("llvm.amdgcn.")
    fitting = (key for key in table if any(fnmatchcase(name, each) for each in key.split()))
    return table.get(next(fitting, ""), "")


@cache
def kinds_of(opcode: Opcode) -> tuple[list[str], list[str]]:
    """Those of its results, and of its sources."""
    if not (text := _entry(_SIGNATURES, opcode)):
        if not opcode.is_intrinsic:
            return opcode.def_kinds, opcode.use_kinds
        text = intrinsic_info(opcode.name).operands
    defs, uses = (side.split() for side in text.rpartition("=")[::2])
    immediates = iter(_entry(_IMMEDIATES, opcode).split())
    uses = [next(immediates, kind) if kind == "i" else kind for kind in uses]
    if opcode.is_intrinsic and "=" in (banks := intrinsic_info(opcode.name).banks):
        results, _, sources = banks.replace("first", SGPR).partition("=")
        return _with_banks(defs, results.split()), _with_banks(uses, sources.split())
    return defs, uses


def _with_banks(kinds: list[str], banks: list[str]) -> list[str]:
    rest = iter(banks)
    return [
        kind if kind == "i" or kind in CHOICES or not banks else f"{kind}:{next(rest, banks[-1])}"
        for kind in kinds
    ]


def units_of(opcode: Opcode) -> tuple[Bank, ...]:
    """The banks that bank selection may give it."""
    if not opcode.is_intrinsic:
        return (VGPR,) if "rsrc s32 s32" in _entry(_SIGNATURES, opcode) else (VGPR, SGPR)
    banks = intrinsic_info(opcode.name).banks
    return (VGPR,) if "=" in banks else _UNITS.get(banks, (VGPR, SGPR))
