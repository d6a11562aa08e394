"""Inputs for a function that is not a kernel, by what its IR says of its arguments."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.memory import APERTURES
from amdgpu_isel.interpret.values import Value, blend, fit
from amdgpu_isel.mir import Function, PhysReg, Type, generic, types
from amdgpu_isel.mir.registers import SGPR

_BUFFERS, _SMALL_BUFFERS, _LANE_DISTANCE = 0x10_0000_0000, 0x1000, 256
_CASE_SHARE = 0.5
_OWN_SLOT_SHARE = 0.8  # in the other trials all lanes have one pointer, as atomics need


def place_pointers(inputs: Inputs, function: Function, random: np.random.Generator) -> None:
    """llc's IR passes rely on their alignment, and on what they do not alias."""
    lanes, trials = inputs.active.shape
    slots = np.arange(lanes)[:, None] % 16 * (random.random(trials) < _OWN_SLOT_SHARE)
    for index, (ty, registers) in enumerate(_pointers(function)):
        offsets = _LANE_DISTANCE * (slots[:1] if registers[0].bank == SGPR else slots)
        address = _SMALL_BUFFERS * (index % 7 + 1) + offsets
        if ty.bits == 64:
            buffer = _BUFFERS * (index + 1)
            segments = [APERTURES[space] << 32 for space in (types.LOCAL, types.PRIVATE)]
            address += random.choice([buffer, buffer, *segments * (ty is types.p0)], trials)
        words = Value(ty.bits, fit(address, ty.bits)).split(32)
        for register, word in zip(registers, words, strict=True):
            inputs.set_register(register, word)


def place_cases(inputs: Inputs, function: Function, random: np.random.Generator) -> None:
    """An argument that is tested for some values, as by a switch, often gets one of them."""
    is_chosen = random.random((1, inputs.active.shape[1])) < _CASE_SHARE
    for instr in function.blocks[0]:
        if instr.opcode is not generic.COPY or instr.uses[0] not in function.blocks[0].live_ins:
            continue
        tests = (user for user in instr.defs[0].users if user.opcode is generic.G_ICMP)
        makers = (test.uses[2].definition for test in tests if test.uses[0].name == "eq")
        cases = [maker.uses[0].value for maker in makers if maker.opcode is generic.G_CONSTANT]
        if len(cases) > 1:
            register = instr.uses[0]
            shape = is_chosen.shape if register.bank == SGPR else inputs.active.shape
            drawn = Value(32, fit(random.choice([*cases, max(cases) + 1], shape), 32))
            inputs.set_register(register, blend(is_chosen, drawn, inputs.register(register)))


def _pointers(function: Function) -> Iterator[tuple[Type, list[PhysReg]]]:
    """Those that arrive in registers, a word in each."""
    entry = function.blocks[0]
    for instr in entry:
        if instr.opcode.name in ("G_SI_CALL", "INLINEASM"):  # later copies are of their results
            return
        ty = getattr(instr.defs[0], "type", None) if instr.defs else None
        if ty is None or not ty.is_pointer or ty.bits > 64:
            continue
        is_merge = instr.opcode is generic.G_MERGE_VALUES
        copies = [part.definition for part in instr.uses] if is_merge else [instr]
        sources = [copy.uses[0] for copy in copies if copy.opcode is generic.COPY]
        if len(sources) == ty.bits // 32 and all(each in entry.live_ins for each in sources):
            yield ty, sources
