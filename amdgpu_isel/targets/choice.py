"""Works out the subtarget of a function from what the user asked for and what the file says."""

from __future__ import annotations

import re

from amdgpu_isel.errors import TargetError
from amdgpu_isel.ir.module import CHIP_ATTRIBUTE, IRModule
from amdgpu_isel.mir.function import Function
from amdgpu_isel.targets.catalog import Catalog, builtin_catalog
from amdgpu_isel.targets.subtarget import Subtarget


def function_subtarget(function: Function, subtarget: Subtarget) -> Subtarget:
    """`subtarget`, adjusted by the function's `target-cpu` and `target-features` attributes."""
    attributes = function.ir.attributes
    return subtarget.adjusted(attributes.get("target-cpu"), attributes.get("target-features", ""))


class TargetChoice:
    """A target that may be only partly given. Whatever is left empty comes from the file.

    A chip comes from a function's attributes or else the first RUN line, and a triple from the
    IR module or else the RUN line. The RUN line's features count only when its chip does.
    """

    __slots__ = ("cpu", "features", "triple", "catalog")

    def __init__(
        self, cpu: str = "", features: str = "", triple: str = "", catalog: Catalog | None = None
    ) -> None:
        self.catalog = catalog or builtin_catalog()
        self.cpu, self.features = self.catalog.split_target_id(cpu, features)
        self.triple = triple
        self.catalog.subtarget(cpu, features, triple or "amdgcn--")  # refuse bad names now

    @staticmethod
    def of(target: Target) -> TargetChoice:
        if isinstance(target, Subtarget):
            triple = "" if target.triple == "amdgcn--" else target.triple
            return TargetChoice(target.name, target.feature_string, triple, target.catalog)
        return target if isinstance(target, TargetChoice) else TargetChoice(target or "")

    def retargeted(self, ir_module: IRModule) -> IRModule:
        """The module, with the chosen chip for any other that its attributes name.

        Later tools obey those attributes, so they must describe the code that they come with.
        """
        if not self.cpu:
            return ir_module
        if all(map(self.is_chosen_chip, ir_module.chips)):
            return ir_module
        lines = map(self._retargeted_line, ir_module.text.split("\n"))
        return IRModule("\n".join(lines), ir_module.run_line)

    def _retargeted_line(self, line: str) -> str:
        stated = re.search(CHIP_ATTRIBUTE, line) if "target-cpu" in line else None
        if "target-" not in line or (stated and self.is_chosen_chip(stated[1])):
            return line
        chosen = f'"target-cpu"="{self.cpu}"'
        if self.features:
            chosen += f' "target-features"="{self.features}"'
        line = re.sub(r' ?"target-features"\s*=\s*"[^"]*"', "", line)
        return re.sub(CHIP_ATTRIBUTE, lambda _: chosen, line)

    def is_chosen_chip(self, name: str) -> bool:
        """Whether `name` is the chosen chip, or an alias or a twin of it."""
        if name == self.cpu or name not in self.catalog.names():
            return name == self.cpu
        return self.catalog.subtarget(name).features == self.catalog.subtarget(self.cpu).features

    def for_function(self, function: Function) -> Subtarget:
        """The subtarget for a function whose module has been through `retargeted`."""
        flags = function.ir_module.target_flags
        features = self.features
        if not self.cpu or self.cpu == flags.get("cpu"):
            features = ",".join(filter(None, (flags.get("attr"), features)))
        triple = self.triple or function.ir_module.triple or flags.get("triple", "amdgcn--")
        chosen = self.catalog.subtarget(self.cpu or flags.get("cpu", ""), features, triple)
        if not (self.cpu or "target-cpu" in function.ir.attributes or function.ir_module.runs_llc):
            raise TargetError(f"nothing names a chip for function {function.name}: give --cpu")
        return function_subtarget(function, chosen)


# What the API takes for a target. A string names a chip, and None leaves everything to the file.
Target = Subtarget | TargetChoice | str | None
