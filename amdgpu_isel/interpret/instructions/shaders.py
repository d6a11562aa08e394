"""What a shader does to its pixels and its lanes: exports, kills, and the EXEC it starts with."""

from __future__ import annotations

from functools import partial
from itertools import takewhile

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER, executes, register
from amdgpu_isel.interpret.values import Value, any_lane, constant, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, phys_reg
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.integers import compare, nonzero
from amdgpu_isel.semantics.operands import named_uses

# The operands of each intrinsic, under the names that the instructions have for them.
_EXPORTS = {
    "llvm.amdgcn.exp": "tgt en src0 src1 src2 src3 done vm",
    "llvm.amdgcn.exp.compr": "tgt en src0 src1 done vm",
    "llvm.amdgcn.exp.row": "tgt en src0 src1 src2 src3 done row",
}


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
    flags = "".join(f" {name}" for name in ("compr", "done", "vm") if uses.get(name))
    export = f"the export to target {uses['tgt']} of channels {uses['en']:#x}{flags}"

    def so_far(what: str) -> Value:
        return wave.exported.get(f"{what} of {export}", (constant(32, 0),))[0]

    values = {name: wave.source(uses[name], 32) for name in sorted(sources)}
    values["the count"] = so_far("the count") + 1
    if "row" in uses:
        values["the row"] = wave.first_lane(wave.source(uses["row"], 32))
    for what, value in values.items():
        wave.exported[f"{what} of {export}"] = wave.merged(value, so_far(what), whole=False), instr
        wave.leaves_undefined.add((f"{what} of {export}", instr))  # a channel may well be


@executes("kill SI_KILL_I1_PSEUDO wqm.demote SI_DEMOTE_I1")
def _kill(wave: Wave, instr: Instr) -> None:
    """A helper lane has no effects, and so is as good as dead.

    A mask of the lanes that die is not cut down to EXEC, so it can reach other lanes.
    """
    mask, *dies_if_set = instr.uses
    is_set = wave.decide(wave.read_mask(mask))
    wave.killed = wave.killed | wave.running & (is_set if any(dies_if_set) else wave.exec & ~is_set)
    wave.set_exec(wave.exec & ~wave.killed)
    wave.branch(~any_lane(wave.inputs.active & ~wave.killed), None)


@executes("SI_EARLY_TERMINATE_SCC0")
def _end_if_none_lives(wave: Wave, instr: Instr) -> None:
    wave.branch(~wave.decide(wave.read(phys_reg("scc"))), None)


@executes("ps.live SI_PS_LIVE live.mask SI_LIVE_MASK")
def _liveness(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], wave.pack(truth(wave.inputs.active & ~wave.killed)))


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


def _start(wave: Wave, instr: Instr, lanes: Value) -> None:
    earlier = takewhile(lambda each: each is not instr, wave.function.instructions())
    if any(access.stores for each in earlier for access in each.memory):
        raise UnsupportedError("it takes effect at the start of the function, ahead of a store")
    wave.set_exec(np.broadcast_to(wave.decide(lanes), wave.exec.shape))


@executes("init.exec SI_INIT_EXEC")
def _start_lanes(wave: Wave, instr: Instr) -> None:
    _start(wave, instr, wave.read_mask(instr.uses[0]))


@executes("init.exec.from.input SI_INIT_EXEC_FROM_INPUT")
def _start_lanes_by_count(wave: Wave, instr: Instr) -> None:
    count = (wave.source(instr.uses[0], 32) >> instr.uses[1]) & 0x7F
    wave.abandon(wave.decide(compare("ugt", count, wave.size)), "more lanes than a wave has")
    _start(wave, instr, compare("ult", Value(32, wave.lane_ids), count))


@executes("init.whole.wave SI_INIT_WHOLE_WAVE")
@executes("G_AMDGPU_WHOLE_WAVE_FUNC_SETUP SI_WHOLE_WAVE_FUNC_SETUP")
def _start_every_lane(wave: Wave, instr: Instr) -> None:
    were_on = wave.pack(truth(wave.exec))
    wave.set_exec(np.ones_like(wave.exec))
    wave.write(instr.defs[0], were_on)
