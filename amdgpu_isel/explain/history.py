"""Follows each instruction of the input through the passes before selection.

Whatever a pass makes of an instruction inherits its debug location. So each is given one of its
own for the way, and no pass need know that it is being followed.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache

from amdgpu_isel.explain.findings import Change, Origin
from amdgpu_isel.explain.places import Places, without_location
from amdgpu_isel.explain.records import PROOF_IN_WORDS
from amdgpu_isel.explain.rule_use import RuleWatch, WatchedDispatch
from amdgpu_isel.legalize.query import Decision
from amdgpu_isel.match.dispatch import Dispatch
from amdgpu_isel.match.record import is_proved
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.mir.builder import debug_location
from amdgpu_isel.mir.function import Function, Observer
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import DEBUG_INFO

_TAG = re.compile(r"debug-location !origin(\d+)")


class History(Observer):
    """`inputs` are the function's instructions at the start. Their indices name the origins."""

    def __init__(self, function: Function, watch: RuleWatch) -> None:
        self._function, self.watch = function, watch
        self.inputs = list(function.instructions())
        self.places = places = Places(function.ir_module)
        self._locations = [debug_location(instr) for instr in self.inputs]
        self._places = [places.of(location) for location in self._locations]
        self._given = [(without_location(str(instr)), instr.opcode.name) for instr in self.inputs]
        self._changes: dict[int, list[Change]] = defaultdict(list)
        self._rules: dict[int, dict[str, None]] = defaultdict(dict)
        self._last_combine: tuple[str, list[Instr]] = "", []
        self._tags: dict[str, int | None] = {}
        self.bases: dict[Instr, tuple[VReg, int]] = {}
        self.is_over = False
        has_locations = any(self._locations)
        for index, (instr, location) in enumerate(zip(self.inputs, self._locations, strict=True)):
            # Beside real locations, a constant without one must stay free to take its reader's.
            is_free = has_locations and not location and not any(instr.read_registers())
            if not is_free and not instr.opcode.traits & DEBUG_INFO:
                rest = instr.metadata.removesuffix(location).rstrip(", ")
                instr.metadata = f"{rest}{', ' * bool(rest)}debug-location !origin{index}"
        self._shapes = {origin: _shape(code) for origin, code in self._code().items()}
        function.observer = self

    def origin_of(self, instr: Instr) -> int | None:
        if instr.metadata not in self._tags:
            tag = _TAG.search(instr.metadata)
            self._tags[instr.metadata] = int(tag[1]) if tag else None
        return self._tags[instr.metadata]

    def place_of(self, origin: int | None) -> str:
        return "" if origin is None else "".join(self._places[origin][:1])

    def restored(self, text: str) -> str:
        """With the real debug locations."""

        tag = _TAG.search(text)
        if tag is None:
            return text
        location = self._locations[int(tag[1])]
        return text.replace(tag[0], location, 1) if location else without_location(text)

    def end(self) -> list[int | None]:
        """Put the real locations back. Gives the origin of each instruction that there now is."""
        self.is_over = True
        code = list(self._function.instructions())
        origins = {instr: self.origin_of(instr) for instr in code}
        for instr in reversed(code):  # what was made from nothing belongs to its reader
            instr.metadata = self.restored(instr.metadata)
            if origins[instr] is None:
                users = (origins[user] for reg in instr.written_registers() for user in reg.users)
                origins[instr] = next((each for each in users if each is not None), None)
        return list(origins.values())

    def origins(self) -> tuple[Origin, ...]:
        return tuple(
            Origin(*given, self.place_of(index), self._places[index][1:], (*self._changes[index],))
            for index, given in enumerate(self._given)
        )

    def watched(self, dispatch: Dispatch) -> Dispatch:
        return WatchedDispatch(dispatch, self.watch, self._combining, self._describe)

    def _describe(self, instr: Instr) -> tuple[str, str]:
        return _text(instr), self.place_of(self.origin_of(instr))

    def _combining(self, instr: Instr, rule: Rule) -> None:
        self._note_absorbed()
        self.remark(instr, _named(rule))
        sources = [reg.definition for reg in instr.read_registers() if reg.definition]
        self._last_combine = _named(rule), sources

    def _note_absorbed(self) -> None:
        name, sources = self._last_combine
        for source in sources:
            if source.block is None:
                self.remark(source, name)
        self._last_combine = "", []

    def legalizing(self, instr: Instr, decision: Decision) -> None:
        action = decision.action.name.lower().replace("_", " ")
        handler = getattr(decision.handler, "__name__", "<").strip("_")
        how = f" to {decision.type}" if decision.type else f" ({handler})" * ("<" not in handler)
        self.remark(instr, f"{instr.opcode.name}: {action}{how}")

    def rebased(self, access: Instr, base: VReg, anchor: int) -> None:
        self.bases[access] = base, anchor
        self.remark(access, f"{anchor} of its offset goes into a shared base")

    def remark(self, instr: Instr, text: str) -> None:
        if (origin := self.origin_of(instr)) is not None:
            self._rules[origin][text] = None

    def finished(self, pass_name: str) -> None:
        if self.is_over:
            return
        self._note_absorbed()
        code = self._code()
        for origin, before in self._shapes.items():
            now = code.get(origin, [])
            shape = _shape(now)
            if shape != before or origin in self._rules:
                self._shapes[origin] = shape
                rules = tuple(self._rules.pop(origin, ()))
                self._changes[origin].append(Change(pass_name, rules, tuple(map(_text, now))))

    def _code(self) -> dict[int, list[Instr]]:
        code: dict[int, list[Instr]] = defaultdict(list)
        for instr in self._function.instructions():
            if (origin := self.origin_of(instr)) is not None:
                code[origin].append(instr)
        return code


@cache
def _named(rule: Rule) -> str:
    return f"{rule.name}, {PROOF_IN_WORDS[is_proved(rule)]}"


def _text(instr: Instr) -> str:
    return without_location(str(instr))


def _shape(code: list[Instr]) -> list[object]:
    """What must differ for a pass to have changed the code, and not just renamed its sources."""
    shape: list[object] = []
    for instr in code:
        result = instr.defs[0] if instr.defs else None
        shape += (
            (instr.opcode, result.type, result.bank) if type(result) is VReg else (instr.opcode,)
        )
    return shape
