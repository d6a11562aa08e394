"""Where a function's inputs arrive: its ids, and its pointers to the arguments and the like."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from amdgpu_isel.mir.function import Function
from amdgpu_isel.targets import Subtarget


class Place(NamedTuple):
    """A register, and the bits of it that hold a value: all of them when `mask` is zero."""

    register: str  # empty for a value on the stack
    mask: int = 0

    @property
    def shift(self) -> int:
        return max(0, (self.mask & -self.mask).bit_length() - 1)


# The work-group's ids along each axis, on a chip with architected SGPRs.
ARCHITECTED_GROUP_IDS = (Place("ttmp9"), Place("ttmp7", 0xFFFF), Place("ttmp7", 0xFFFF0000))

# With clusters, those number the cluster. Then come a work-group's place in it, and the last place
# along each axis and in all.
IDS_IN_CLUSTER = tuple(Place("ttmp6", 0xF << 4 * n) for n in range(3))
LAST_IN_CLUSTER = tuple(Place("ttmp6", 0xF << 4 * n) for n in range(3, 7))

PACKED_ID_BITS = 10  # of each of a work-item's ids, where one register holds all three

# A function that is not an entry point gets its inputs here, unless its header says otherwise.
CALLEE_PLACES = {
    "dispatchPtr": Place("sgpr4_sgpr5"),
    "queuePtr": Place("sgpr6_sgpr7"),
    "dispatchID": Place("sgpr10_sgpr11"),
    **{f"workGroupID{axis}": Place(f"sgpr{12 + n}") for n, axis in enumerate("XYZ")},
    "LDSKernelId": Place("sgpr15"),
    "implicitArgPtr": Place("sgpr8_sgpr9"),
    **{
        f"workItemID{axis}": Place("vgpr31", (1 << PACKED_ID_BITS) - 1 << PACKED_ID_BITS * n)
        for n, axis in enumerate("XYZ")
    },
}


def first_argument_offset(subtarget: Subtarget) -> int:
    """Where there is no operating system, nine dwords about the grid precede the arguments."""
    return 0 if subtarget.os else 36


def hidden_arguments_alignment(subtarget: Subtarget) -> int:
    """They follow a kernel's own arguments."""
    return 8 if subtarget.os == "amdhsa" else 4


def stated_places(function: Function) -> Mapping[str, Place]:
    """The entries of the header's `argumentInfo`, by their names there."""
    return _places_in(function.header.fields.get("machineFunctionInfo", ""))


@lru_cache(maxsize=16)
def _places_in(info: str) -> Mapping[str, Place]:
    places = {}
    for name, entry in re.findall(
        r"\b(\w++) *:((?:[\s{,]*+(?:reg|offset|mask) *:[^,}\n]*+)++)", info
    ):
        register = re.search(r"\$(\w+)", entry)
        mask = re.search(r"mask *: *(0x[0-9a-fA-F]{1,8}|[1-9][0-9]{0,9})", entry)
        places[name] = Place(register[1] if register else "", int(mask[1], 0) if mask else 0)
    return places
