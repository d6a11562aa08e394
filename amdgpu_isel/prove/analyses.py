"""Proves the analyses that guards lean on, one opcode at a time.

What is known of the operands is left unknown. The analysis' own code then works out what is known
of the result, and that must hold of every value that the operands can have.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from amdgpu_isel.analysis import bit_rules, floats, sign_rules
from amdgpu_isel.analysis.known_bits import KnownBits, ValueTracker
from amdgpu_isel.match import G
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import parse_type, s32
from amdgpu_isel.prove import formulas, integers
from amdgpu_isel.prove.arithmetic import Floats
from amdgpu_isel.prove.execution import Run
from amdgpu_isel.prove.formulas import Formula, every, nonzero
from amdgpu_isel.prove.guards import MEANINGS, Oracle
from amdgpu_isel.prove.instances import Instance, instances
from amdgpu_isel.prove.paths import Path, current_path, explore
from amdgpu_isel.prove.sketches import Sketch
from amdgpu_isel.prove.solver import OutOfTimeError, can_hold, solve
from amdgpu_isel.prove.specimens import MODES, Setting, Specimen
from amdgpu_isel.prove.values import Side, Value
from amdgpu_isel.prove.verdicts import Proof
from amdgpu_isel.semantics import PURE, UnsupportedError
from amdgpu_isel.semantics.floats import NoSuchFloatError
from amdgpu_isel.targets import subtarget

# The code forks on each amount of a shift, so these are narrow. None of it names a width.
_INTEGERS = tuple(map(parse_type, ("s1", "s3", "s4", "s6", "<2 x s3>", "p3")))
_FLOATS = tuple(map(parse_type, ("s16", "s32")))
_FORKING: tuple[Opcode, ...] = (op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_UBFX, op.G_SBFX)
_FORKING += (op.G_AMDGPU_SMED3, op.G_AMDGPU_UMED3)
_MOST_PATHS = 600

# What an analysis says of a result, as a condition on one element of it.
_Claim = Callable[[Run, Value], Formula]


class _Tracker(ValueTracker):
    """The real analysis, but for the inputs, of which the oracle speaks."""

    oracle: Oracle
    inputs: list[VReg]

    def bits_at(self, reg: VReg, elements: int, depth: int) -> KnownBits:
        if reg in self.inputs:
            return self.oracle.known_bits(reg)
        return super().bits_at(reg, elements, depth)

    def sign_bits_at(self, reg: VReg, elements: int, depth: int) -> Any:
        if reg in self.inputs:
            return self.oracle.sign_bits(reg)
        return super().sign_bits_at(reg, elements, depth)


def _known_bits(tracker: _Tracker, result: VReg) -> _Claim:
    known = tracker.known_bits(result)
    zeros, ones = (integers.formula_of(mask, known.bits) for mask in (known.zeros, known.ones))
    return lambda _, value: ~nonzero(zeros & value.formula | ones & ~value.formula)


def _sign_bits(tracker: _Tracker, result: VReg) -> _Claim:
    count, bits = tracker.sign_bits(result), result.type.element.bits
    spare = Value(integers.formula_of(count - 1, 8))
    return lambda _, value: (
        (value << spare).ashr(spare).compare("eq", value).formula
        & integers.holds("le", count, bits)
    )


def _nans(word: str, tracker: _Tracker, result: VReg) -> _Claim:
    def never(reg: VReg, signaling_only: bool) -> bool:
        answer = tracker.oracle.answer("never_signaling" if signaling_only else "never_nan", reg)
        return current_path().decide(answer)

    assert result.definition is not None
    holds = floats.makes_no_nan(result.definition, word == "never_signaling", never)
    return MEANINGS[word] if holds else lambda *_: formulas.TRUE


# Each analysis' opcodes, the types that they are tried at, and what it claims.
_ANALYSES: dict[str, tuple[tuple[Opcode, ...], Any, Any]] = {
    "known_bits": (tuple(bit_rules.MORE_KNOWN_BITS), _INTEGERS, _known_bits),
    "sign_bits": (tuple(sign_rules.SIGN_BITS), (*_INTEGERS[:3], _INTEGERS[4]), _sign_bits),
    **{
        word: (floats.WITH_KNOWN_NANS, _FLOATS, partial(_nans, word))
        for word in ("never_nan", "never_signaling")
    },
}


def prove_analyses(seconds: float) -> Iterator[Proof]:
    for name, (opcodes, _, _) in _ANALYSES.items():
        yield from (prove_transfer(name, opcode, seconds) for opcode in opcodes)


def prove_transfer(name: str, opcode: Opcode, seconds: float) -> Proof:
    _, universe, claim = _ANALYSES[name]
    universe = _INTEGERS[:2] if opcode in _FORKING else universe
    proof, cases = partial(Proof, name, kind="analysis", pattern=opcode.name, place=""), 0
    try:
        if PURE.get(opcode.name) is None or opcode in (op.G_CONSTANT, op.G_FRAME_INDEX):
            raise UnsupportedError("it is no function of its operands")
        for instance in instances(Sketch(G[opcode], 0), universe, (None,), ()):
            if universe is not _FLOATS and any(instance.types[s] is s32 for s in instance.is_free):
                continue
            for mode in MODES if universe is _FLOATS else ("",):
                attempt = partial(_failure, instance, mode, claim, seconds)
                for failure in explore(attempt, _MOST_PATHS):
                    cases += 1
                    if failure:
                        return proof(verdict="refuted", reason=failure)
        if not cases:
            raise UnsupportedError("it takes none of the types tried")
    except OutOfTimeError as error:
        return proof(verdict="unknown", reason=str(error))
    except UnsupportedError as error:
        return proof(verdict="unsupported", reason=str(error))
    except (AttributeError, TypeError) as error:
        return proof(verdict="unsupported", reason=f"on unknown values it raises {error!r}")
    return proof(verdict="proved", cases=cases)


def _failure(instance: Instance, mode: str, claim: Any, seconds: float, path: Path) -> str:
    specimen, chip, side = Specimen(instance, Setting(mode=mode)), subtarget("gfx900"), Side()
    tracker = _Tracker(specimen.function, chip, like_llc=False)
    tracker.oracle, tracker.inputs = (
        Oracle(specimen.function.registers),
        [*specimen.inputs.values()],
    )
    try:
        claims = {result: claim(tracker, result) for result in specimen.root.defs}
    except UnsupportedError:
        if can_hold(path.condition, seconds):
            raise
        return ""
    inputs = {
        reg: Value(formulas.variable(slot.name, reg.type.bits))
        for slot, reg in specimen.inputs.items()
    }
    side.arithmetic = Floats(side, lenient=False, is_exact=False)
    run = Run(side, specimen.function, chip)
    try:
        run.through([specimen.root], inputs)
    except NoSuchFloatError:
        return ""
    holds = every(
        nonzero(value.poison) | says(run, value)
        for result, says in claims.items()
        for value in run.elements(result)
    )
    assumed = every([path.condition, *tracker.oracle.facts(run)])
    if not can_hold(assumed & ~holds, seconds):
        return ""
    model = solve(assumed & ~holds, seconds, [formulas.TRUE]) or {}
    shown = (f"{f.spelling.strip('|')} = {n:#x}" for f, n in model.items() if f.kind == "variable")
    return f"{specimen.root} {mode}, with {', '.join(shown)}"
