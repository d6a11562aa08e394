"""Chips as data: subtargets, the instruction table and immediate legality."""

from amdgpu_isel.targets.catalog import Catalog, builtin_catalog, load_subtargets
from amdgpu_isel.targets.offsets import AddressMode, OffsetRange
from amdgpu_isel.targets.subtarget import Subtarget

__all__ = [
    "subtarget",
    "Subtarget",
    "AddressMode",
    "OffsetRange",
    "Catalog",
    "builtin_catalog",
    "load_subtargets",
]


def subtarget(cpu: str = "", features: str = "", triple: str = "amdgcn--") -> Subtarget:
    """The built-in subtarget that llc's `-mcpu`, `-mattr` and `-mtriple` would name."""
    return builtin_catalog().subtarget(cpu, features, triple)
