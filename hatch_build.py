"""Gives an editable install the bytecode that pip gives any other.

Under PYTHONDONTWRITEBYTECODE every run would otherwise compile the package again, which takes
several times as long as selecting a kernel.
"""

import compileall
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileInPlace(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            compileall.compile_dir(Path(self.root, "amdgpu_isel"), quiet=1)
