"""Gathers a function's stack objects and other facts, and writes them into its header."""

from __future__ import annotations

import re

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.inputs import Place
from amdgpu_isel.ir.tokens import unescape
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.header import entries_text, quote
from amdgpu_isel.mir.operands import FrameIndex
from amdgpu_isel.targets import Subtarget

STACK_ALIGNMENT = 16

# Fields of `machineFunctionInfo` that repeat an attribute, which llc does not read again.
_NUMBERS = {
    "ldsSize": "amdgpu-lds-size",
    "gdsSize": "amdgpu-gds-size",
    "maxMemoryClusterDWords": "amdgpu-max-memory-cluster-dwords",
    "highBitsOf32BitAddress": "amdgpu-32bit-address-high-bits",
    "dynamicVGPRBlockSize": "amdgpu-dynamic-vgpr-block-size",
}
_FLAGS = {
    "noSignedZerosFPMath": "no-signed-zeros-fp-math",
    "memoryBound": "amdgpu-memory-bound",
    "waveLimiter": "amdgpu-wave-limiter",
}


def attribute_number(attributes: dict[str, str], name: str) -> int | None:
    """The number that an attribute's value starts with."""
    found = re.match(r" *(?:(0x[0-9a-fA-F]{1,16})|([0-9]{1,19}))", attributes.get(name, ""))
    return None if found is None else int(found[1], 16) if found[1] else int(found[2])


def known_alignment(base_alignment: int, offset: int) -> int:
    return min(base_alignment, offset & -offset or base_alignment)


class Frame:
    """`info` holds fields of `machineFunctionInfo`, and `places` its `argumentInfo`.

    What the header leaves out, such as the occupancy, llc works out when it reads the function.
    """

    def __init__(self, function: Function, subtarget: Subtarget) -> None:
        self._function = function
        self.info: dict[str, str | int] = {}
        self.places: dict[str, Place] = {}
        self.objects: list[dict[str, str]] = []
        self.has_tail_call = False
        self._fixed: list[dict[str, str]] = []
        self._alignment = 1
        attributes = function.ir.attributes
        for field, name in _NUMBERS.items():
            if (number := attribute_number(attributes, name)) is not None:
                self.info[field] = number
        self.info |= {key: True for key, name in _FLAGS.items() if attributes.get(name) == "true"}
        self._write_float_mode(subtarget)
        self.mode = FloatMode(function, subtarget)

    def _write_float_mode(self, subtarget: Subtarget) -> None:
        attributes, has = self._function.ir.attributes, subtarget.has
        is_shader = self._function.ir.is_shader or self._function.ir.is_chained

        def switch(feature: str, attribute: str, default: bool) -> bool:
            stated = attributes.get(attribute) if has(feature) else None
            return stated == "true" if stated else default

        mode = {
            "ieee": switch("ieee-mode", "amdgpu-ieee", not is_shader),
            "dx10-clamp": switch("dx10-clamp-mode", "amdgpu-dx10-clamp", True),
        }
        others = attributes.get("denormal-fp-math", "")
        singles = attributes.get("denormal-fp-math-f32") or others
        for group, stated in (("fp32", singles), ("fp64-fp16", others)):
            results, _, inputs = stated.partition(",")
            mode[f"{group}-input-denormals"] = (inputs or results) != "preserve-sign"
            mode[f"{group}-output-denormals"] = results != "preserve-sign"
        lines = [f"\n    {key}: {_spelled(value)}" for key, value in mode.items()]
        self._function.header.fields["machineFunctionInfo"] = "\n  mode:" + "".join(lines)

    def new_object(self, size: int | None, alignment: int, spelled: str = "") -> FrameIndex:
        """One of a size that varies has none. `spelled` is the name of its `alloca`, if any."""
        name = "" if spelled.isdigit() else unescape(spelled)
        name = name if name.isprintable() and not re.search(r"[{}]", name) else ""
        entry = {"id": str(len(self.objects)), "name": quote(name)}
        entry |= {"type": "variable-sized"} if size is None else {"size": str(size)}
        self.objects.append(entry | {"alignment": str(alignment)})
        self._alignment = max(self._alignment, alignment)
        return FrameIndex(len(self.objects) - 1, False, size or 0, alignment, name)

    def new_fixed_object(self, size: int, offset: int, is_immutable: bool) -> FrameIndex:
        """A part of the caller's frame, in which arguments are passed."""
        alignment = known_alignment(STACK_ALIGNMENT, offset)
        numbers = {"id": len(self._fixed), "offset": offset, "size": size, "alignment": alignment}
        entry = {key: str(number) for key, number in numbers.items()}
        self._fixed.append(entry | {"isImmutable": _spelled(is_immutable)})
        self._alignment = max(self._alignment, alignment)
        return FrameIndex(len(self._fixed) - 1, True, size, alignment)

    def write_header(self) -> None:
        fields = self._function.header.fields
        mode = fields.pop("machineFunctionInfo")
        frame = {"maxAlignment": self._alignment, "hasTailCall": self.has_tail_call}
        fields["tracksRegLiveness"] = " true"
        fields["registers"] = fields["liveins"] = ""  # the writer fills them in
        fields["frameInfo"] = _mapping({**frame})
        fields["fixedStack"] = entries_text(self._fixed[::-1])  # a reader numbers them backwards
        fields["stack"] = entries_text(self.objects)
        fields["machineFunctionInfo"] = _mapping(self.info) + argument_info(self.places) + mode


def argument_info(places: dict[str, Place]) -> str:
    """The text of `argumentInfo`, to append to that of `machineFunctionInfo`."""
    lines = (
        f"\n    {name}: {{ reg: '${place.register}'{f', mask: {place.mask}' * bool(place.mask)} }}"
        for name, place in places.items()
    )
    return "\n  argumentInfo:" + "".join(lines) if places else ""


def _mapping(values: dict[str, str | int]) -> str:
    return "".join(f"\n  {key + ':':<16} {_spelled(value)}" for key, value in values.items())


def _spelled(value: str | int) -> str:
    return quote(value) if isinstance(value, str) else str(value).lower()
