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
    header = kernel.header
    preloaded = header.number("machineFunctionInfo.numKernargPreloadSGPRs")
    first = user.size + preloaded + ("LDSKernelId" in stated)
    given = user.places | inputs.system_inputs(kernel, subtarget, convention, first)
    for name in (*inputs.USER_SGPRS, *inputs.GROUP_IDS, *inputs.ITEM_IDS, *given):
        if stated.get(name) != given.get(name):
            raise Error(
                f"kernel {kernel.name} would not get its inputs where it reads them: its header "
                f"and its IR disagree on {name}. For {subtarget.name}, the IR asks for this in "
                f"machineFunctionInfo:{frame.argument_info(given)}"
            )
    lds = frame.attribute_number(kernel.ir.attributes, "amdgpu-lds-size") or 0
    if header.number("machineFunctionInfo.ldsSize") < lds:
        raise Error(f"kernel {kernel.name} has {lds} bytes of LDS, but its ldsSize is less")
