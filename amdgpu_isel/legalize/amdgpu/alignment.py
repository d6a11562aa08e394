"""How wide, and how badly aligned, an access to each address space may be."""

from __future__ import annotations

from amdgpu_isel.legalize.mutations import next_power_of_two
from amdgpu_isel.mir import types
from amdgpu_isel.targets import Subtarget

_GLOBAL_SPACES = (types.GLOBAL, types.CONSTANT, types.CONSTANT_32BIT)


def widest_access(subtarget: Subtarget, space: int, *, is_load: bool, is_atomic: bool) -> int:
    """In bits. Bank selection splits a wide load again if it turns out not to be scalar."""
    if space == types.PRIVATE:
        return 128 if subtarget.has("flat-scratch-enabled") else 32
    if space == types.LOCAL:
        return 128 if subtarget.has("use-ds128") else 64
    if space in _GLOBAL_SPACES:
        return 512 if is_load else 128
    # A flat address may turn out to be private.
    return 128 if is_atomic or subtarget.has("multi-dword-flat-scratch") else 32


def allows_misaligned(subtarget: Subtarget, bits: int, space: int, align: int) -> bool:
    if space in (types.LOCAL, types.REGION):
        return _lds_allows(subtarget, bits, align)
    if space in (types.PRIVATE, types.FLAT):
        return align >= 4 or subtarget.has("unaligned-scratch-access-enabled")
    return align >= 4 or subtarget.has("unaligned-buffer-access-enabled")


def _lds_allows(subtarget: Subtarget, bits: int, align: int) -> bool:
    natural = next_power_of_two(bits // 8)
    if bits > 32 and align < natural and subtarget.has("lds-misaligned-bug-in-effect"):
        return False
    # An access of 64 or 128 bits can be a pair of halves, with an offset for each.
    if bits == 64:
        exists, needed = align >= natural or subtarget.has("usable-ds-offset"), 4
    elif bits == 96:
        exists, needed = subtarget.has("ds96-and-ds128"), natural
    elif bits == 128:
        exists, needed = subtarget.has("use-ds128"), 8
    else:
        exists, needed = bits <= 32, 4
    return exists and (align >= needed or subtarget.has("unaligned-ds-access-enabled"))
