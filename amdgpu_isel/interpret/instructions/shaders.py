"""What a shader does to its pixels and its lanes: exports, kills, and the EXEC that it starts with.

A kill is an effect, whose condition is compared. The lane itself goes on, on both sides.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER, executes, register
from amdgpu_isel.interpret.values import Value, constant, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, phys_reg
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.integers import nonzero
from amdgpu_isel.semantics.operands import named_uses

# The operands of each intrinsic, under the names that the instructions have for them.
_EXPORTS = {
    "llvm.amdgcn.exp": "tgt en src0 src1 src2 src3 done vm",
    "llvm.amdgcn.exp.compr": "tgt en src0 src1 done vm",
    "llvm.amdgcn.exp.row": "tgt en src0 src1 src2 src3 done row",
}


def _require_comparison(wave: Wave) -> None:
    if not wave.inputs.is_arbitrary:
        raise UnsupportedError("a shader can be compared, but not run")


def _observe(wave: Wave, name: str, operands: dict[str, Operand], bits: int = 32) -> None:
    _require_comparison(wave)
    wave.observe(name, {label: (wave.source(x, bits), x) for label, x in operands.items()})


@executes("exp exp.compr exp.row EXP", "ROW DONE")
def _export(wave: Wave, instr: Instr) -> None:
    """A compressed export has two channels in each of its first two sources."""
    if instr.opcode.is_intrinsic:
        uses = dict(zip(_EXPORTS[instr.opcode.name].split(), instr.uses, strict=True))
        uses["compr"] = "src2" not in uses
    else:
        words = instr.opcode.name.split("_")
        uses = named_uses(wave.subtarget, instr) | {"done": "DONE" in words}
        uses |= {"row": phys_reg("m0")} if "ROW" in words else {}
    sources = {f"src{n >> bool(uses['compr'])}" for n in range(4) if uses["en"] >> n & 1}
    controls = {name: uses[name] for name in ("tgt", "en")}
    controls |= {name: int(bool(uses.get(name))) for name in ("compr", "done", "vm")}
    _observe(wave, "export", controls | {name: uses[name] for name in sorted(sources)})
    if "row" in uses:
        wave.observe("row export", {"row": (wave.first_lane(wave.read(uses["row"])), uses["row"])})


def _kill(name: str, wave: Wave, instr: Instr) -> None:
    """A mask of the lanes that die is not cut down to EXEC, so it can reach other lanes."""
    _require_comparison(wave)
    mask, *dies_if_set = instr.uses
    bit, strays = wave.read_mask(mask), constant(1, 0)
    if any(dies_if_set):
        bit, strays = ~bit, nonzero(wave.pack(bit & truth(~wave.exec)))
    wave.observe(name, {"survival": (bit, 0), "harm to inactive lanes": (strays, 0)})


register("kill SI_KILL_I1_PSEUDO", partial(_kill, "kill"))
register("wqm.demote SI_DEMOTE_I1", partial(_kill, "demotion"))


def _liveness(follows_kills: bool, wave: Wave, instr: Instr) -> None:
    _require_comparison(wave)
    salt = wave.effect_counts if follows_kills else None
    bit = wave.inputs.arbitrary("liveness", varies=True, salt=salt).field(0, 1)
    wave.write(instr.defs[0], bit if wave.bits(instr.defs[0]) == 1 else wave.pack(bit))


register("ps.live SI_PS_LIVE", partial(_liveness, False))
register("live.mask SI_LIVE_MASK", partial(_liveness, True))


# Quads.


def _quads(mask: Value) -> list[Value]:
    return [nonzero(quad) for quad in mask.split(4)]


def _whole_quads(mask: Value) -> Value:
    return join([quad.sext(4) for quad in _quads(mask)])


def _on_quads(is_spread: bool, wave: Wave, instr: Instr) -> None:
    bits = wave.size if wave.is_boolean(instr.defs[0]) else wave.bits(instr.defs[0])
    mask = wave.first_lane(wave.source(instr.uses[0], bits))
    result = _whole_quads(mask) if is_spread else join(_quads(mask)).zext(bits)
    wave.write(instr.defs[0], result)
    if not instr.opcode.is_intrinsic:
        wave.write(phys_reg("scc"), nonzero(result))


BY_LANE_NUMBER.register("s.wqm S_WQM", partial(_on_quads, True), "B32 B64")
register("s.quadmask S_QUADMASK", partial(_on_quads, False), "B32 B64")


@BY_LANE_NUMBER.executes("wqm.vote")
def _vote(wave: Wave, instr: Instr) -> None:
    votes = wave.mask_of(wave.read_mask(instr.uses[0]), wave.size)
    wave.write(instr.defs[0], _whole_quads(votes))


# The lanes that start.


@executes("init.exec SI_INIT_EXEC")
def _start_lanes(wave: Wave, instr: Instr) -> None:
    _observe(wave, "choice of lanes", {"mask": instr.uses[0]}, wave.size)


@executes("init.exec.from.input SI_INIT_EXEC_FROM_INPUT")
def _start_lanes_by_count(wave: Wave, instr: Instr) -> None:
    _observe(wave, "count of lanes", dict(zip(("input", "offset"), instr.uses, strict=True)))


@executes("init.whole.wave SI_INIT_WHOLE_WAVE")
@executes("G_AMDGPU_WHOLE_WAVE_FUNC_SETUP SI_WHOLE_WAVE_FUNC_SETUP")
def _start_every_lane(wave: Wave, instr: Instr) -> None:
    were_on = wave.pack(truth(wave.exec))
    wave.set_exec(np.ones_like(wave.exec))
    wave.write(instr.defs[0], were_on)
