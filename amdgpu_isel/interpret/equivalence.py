"""Tests whether one function refines another, by running both on the same inputs."""

from __future__ import annotations

import gc
from collections.abc import Iterable
from contextlib import suppress

from amdgpu_isel.check import encoding_problems
from amdgpu_isel.errors import Error
from amdgpu_isel.interpret.batch import Batch
from amdgpu_isel.interpret.constants import changed_initializer
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import handler_for
from amdgpu_isel.interpret.interface import Interface, interface_between
from amdgpu_isel.interpret.memory import MAX_TRIALS, MemoryFullError
from amdgpu_isel.interpret.ordering import lost_ordering
from amdgpu_isel.interpret.outputs import Findings
from amdgpu_isel.interpret.program import subtarget_for
from amdgpu_isel.interpret.report import Difference, Report
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.sampling import RandomInputs
from amdgpu_isel.interpret.workgroups import stated_size, wave_count
from amdgpu_isel.mir import Function, Instr, generic
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.mir.operands import Global
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.semantics.state import is_pending_mask
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info

DEFAULT_TRIALS = 256
_SHORT_FUNCTION = 400  # instructions
_EXTRA_ROUNDS = 48  # of DEFAULT_TRIALS, for all the short functions of a module
_PIXEL_INPUTS = "machineFunctionInfo.psInputAddr"
_BATCH_BYTES = 1 << 28
_BYTES_PER_VALUE = 16  # for each lane: the data, and its undefined bits
_BYTES_PER_LINE = 600  # of memory, on both sides and while they are compared
_WORKGROUPS, _USUAL_WORKGROUP = 8, 256
_BATCHES = 4  # for each DEFAULT_TRIALS, at most; so a huge function gets fewer trials


def check(
    before: Function,
    after: Function,
    subtarget: Subtarget | str,
    *,
    seed: int = 0,
    trials: int | None = None,
    callees: Iterable[Function] = (),
) -> Report:
    """Whether `after` does what `before` does, wherever `before` is defined.

    Either may be generic, selected or a mix. This tests on seeded inputs and does not prove.
    `callees` are the functions beside `before`. Those that `after` no longer calls are run.
    """
    subtarget = subtarget_for(before, subtarget)
    if not (trials is None or 1 <= trials <= MAX_TRIALS) or seed < 0:
        raise Error(f"a check needs 1 to {MAX_TRIALS} trials, and a seed that is not negative")
    _refuse_unknown_opcodes(after, subtarget)
    try:
        interface = interface_between(before, after)
        inlined = _inlined(before, after, callees) if interface else []
        reference = Executable(before, subtarget, interface, inlined)
        candidate = Executable(after, subtarget, interface)
        if difference := _difference_at_sight(before, after, subtarget):
            return Report(before.name, "different", difference=difference)
        trials = trials or _usual_trials(reference)
        report = _run_batches(reference, candidate, seed, trials).report()
        if report.difference and interface and (doubt := _doubt(interface, after)):
            raise UnsupportedError(doubt)
        if report and (loss := lost_ordering(before, after)):
            raise UnsupportedError(f"the results agree, but {loss}")
        return report
    except UnsupportedError as error:
        return Report(before.name, "unsupported", str(error))


def _difference_at_sight(before: Function, after: Function, chip: Subtarget) -> Difference | None:
    for instr, reason, _ in encoding_problems(after, chip):
        return Difference("the encoding", "valid", reason, actual_from=repr(instr))
    if changed := changed_initializer(before.ir_module, after.ir_module):
        name, offset, *values = changed
        old, new = ("0x??" if value < 0 else f"{value:#04x}" for value in values)
        return Difference(f"byte {offset} of the initializer of @{name}", old, new)
    return None


def _doubt(interface: Interface, after: Function) -> str:
    """Why right code might differ too; empty if it could not."""
    if leak := interface.leaked_address():
        return f"results may depend on the address of a stack object: {leak!r}"
    if interface.has_uniform_arguments_in_lanes():
        return "an `inreg` argument is not in SGPRs, so its inputs may vary"
    if interface.may_call_in_whole_wave():
        return "a call may be made in whole-wave mode, with lanes that BEFORE does not have"
    if len({each.header.number(_PIXEL_INPUTS) for each in (interface.before, after)}) > 1:
        return "a pixel input has become unused, so the others arrive in other registers"
    if copy := _unsettled_copy(after):
        return f"a later pass has yet to move scalar code to VGPRs: {copy!r}"
    return ""


def _unsettled_copy(function: Function) -> Instr | None:
    """SelectionDAG copies VGPRs to SGPRs, and leaves it to `si-fix-sgpr-copies` to undo that."""
    if function.header.flag("regBankSelected") or not function.header.flag("isSSA", True):
        return None
    for instr in function.instructions():
        if instr.opcode in (generic.COPY, generic.REG_SEQUENCE, generic.PHI):
            sources = (reg for reg in instr.read_registers() if not is_pending_mask(reg))
            if register_of(instr.defs[0]).bank == SGPR and any(r.bank == VGPR for r in sources):
                return instr
    return None


def _usual_trials(reference: Executable) -> int:
    """Running a compiler costs more than many trials of a few short functions do."""
    module = reference.function.ir_module
    if not module.is_as_given or reference.loop_headers:
        return DEFAULT_TRIALS
    share = _EXTRA_ROUNDS // sum(each.has_code for each in module.functions())
    return DEFAULT_TRIALS * max(1, min(_SHORT_FUNCTION // max(reference.size, 1), share, 16))


def _run_batches(reference: Executable, candidate: Executable, seed: int, trials: int) -> Findings:
    """As many trials at once as memory allows. There are more if some output was not yet judged."""
    function, subtarget = reference.function, reference.subtarget
    batches = _BATCHES * -(-trials // DEFAULT_TRIALS)
    lane_ids = [0, 1, subtarget.wave_size // 2 + 3, subtarget.wave_size - 1]
    if reference.needs_whole_wave or candidate.needs_whole_wave:
        lane_ids, trials = list(range(subtarget.wave_size)), -(-trials // 4)
    lane_bytes = _footprint(function) + _footprint(candidate.function)
    size = max(1, min(trials, _BATCH_BYTES // (len(lane_ids) * lane_bytes)))
    findings, done = Findings(reference, candidate), 0
    while batches and not findings.difference:
        if done >= trials and (done >= _BATCHES * trials or not findings.may_improve()):
            break
        count = min(size, trials - done) if done < trials else size
        inputs = RandomInputs(function, subtarget, seed, count, lane_ids, done)
        inputs.memory.most_lines = _BATCH_BYTES // _BYTES_PER_LINE
        try:
            Batch(inputs, findings).run()
        except MemoryFullError:  # loops touch more than the code shows
            if count == 1:
                raise
            size = -(-count // 4)
        else:
            batches, done = batches - 1, done + count
        gc.collect(1)  # a wave is a cycle of few objects and large arrays, so it would pile up
    if (
        reference.has_barrier
        and function.ir.is_kernel
        and findings.trials
        and not findings.difference
    ):
        with suppress(MemoryFullError):
            _run_workgroups(
                findings, seed, done, _BATCH_BYTES // (subtarget.wave_size * lane_bytes)
            )
    return findings


def _run_workgroups(findings: Findings, seed: int, first: int, most_waves: int) -> None:
    """One more batch, of whole work-groups, in which the waves see what the others store."""
    function, subtarget = findings.reference.function, findings.reference.subtarget
    size = stated_size(function, subtarget) or (_USUAL_WORKGROUP, 1, 1)
    if (waves := wave_count(size, subtarget)) == 1:
        return
    count = waves * max(1, min(most_waves // waves, _WORKGROUPS))
    lane_ids = list(range(subtarget.wave_size))
    inputs = RandomInputs(function, subtarget, seed, count, lane_ids, first, group_size=size)
    inputs.memory.most_lines = _BATCH_BYTES // _BYTES_PER_LINE
    Batch(inputs, findings).run()


def _inlined(before: Function, after: Function, functions: Iterable[Function]) -> list[Function]:
    def named_by(function: Function) -> set[str]:
        uses = (use for instr in function.instructions() for use in instr.uses)
        return {use.name for use in uses if type(use) is Global}

    gone = {each.name: each for each in functions if each.blocks}
    for name in named_by(after) if gone else ():
        gone.pop(name, None)
    found = [before]
    for function in found:
        found += [gone.pop(name) for name in sorted(named_by(function) & gone.keys())]
    return found[1:]


def _footprint(function: Function) -> int:
    """About how many bytes one lane takes if each instruction runs once. Every result is kept."""
    values = lines = 0
    for instr in function.instructions():
        for result in map(register_of, instr.defs):
            ty = getattr(result, "type", None)
            bits = getattr(getattr(result, "reg_class", None), "bits", 0)
            values += ty.lanes if ty and ty.is_vector else 1 + max(bits, ty.bits if ty else 0) // 64
        lines += sum(1 + access.type.bytes // 16 for access in instr.memory if access.type)
    return 1 + values * _BYTES_PER_VALUE + lines * _BYTES_PER_LINE // 2


def _refuse_unknown_opcodes(function: Function, subtarget: Subtarget) -> None:
    for opcode in dict.fromkeys(instr.opcode for instr in function.instructions()):
        if opcode.is_generic or hasattr(generic, opcode.name) or handler_for(opcode):
            continue
        if instruction_info(opcode.name, subtarget.wave_size, subtarget.aligned_vgprs) is None:
            raise Error(f"{function.name}: unknown opcode {opcode.name}")
