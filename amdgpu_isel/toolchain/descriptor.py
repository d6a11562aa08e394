"""Holds a kernel's header to its IR, as llc writes the descriptor partly from each."""

from __future__ import annotations

from amdgpu_isel.analysis.inputs import stated_places
from amdgpu_isel.errors import Error
from amdgpu_isel.mir import Function
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.translate import frame
from amdgpu_isel.translate.abi import inputs
from amdgpu_isel.translate.abi.conventions import convention_named


def ensure_inputs_arrive(kernel: Function, subtarget: Subtarget) -> None:
    """The IR's attributes say what the hardware hands over, and `argumentInfo` where it is read."""
    convention, stated = convention_named(kernel.ir.calling_convention), stated_places(kernel)
    user = inputs.user_sgprs(kernel, subtarget, convention)
    # Preloaded arguments and padding lie in front of the ids.
    first_id = stated[inputs.GROUP_IDS[0]].register if inputs.GROUP_IDS[0] in stated else ""
    first = max(user.size, int(first_id[4:]) if first_id[4:].isdecimal() else 0)
    given = user.places | inputs.system_inputs(kernel, subtarget, convention, first)
    for name in (*inputs.USER_SGPRS, *inputs.GROUP_IDS, *inputs.ITEM_IDS):
        if (name in stated or name in user.places) and stated.get(name) != given.get(name):
            raise Error(
                f"kernel {kernel.name} would not get its inputs where it reads them: its header "
                f"and its IR disagree on {name}. For {subtarget.name}, the IR asks for this in "
                f"machineFunctionInfo:{frame.argument_info(given)}"
            )
