"""The modules that a compile imports, in one file, which comes with the compiled core.

There are over two hundred, and to find, check and open each would take a tenth of a short run.
"""

from __future__ import annotations

import _imp
import marshal
import mmap
import os
from collections.abc import Iterable
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    ModuleSpec,
    SourceFileLoader,
)
from types import CodeType

_FILE = "core.bundle"


def write_bundle(package: str, sources: Iterable[str]) -> None:
    """`sources` are paths within the folder `package`. An extension module stands for its own."""
    index: dict[str, tuple[str, int, int]] = {}  # a module's file, and where its bytecode lies
    bytecode = bytearray()
    for source in sources:
        stem = source.removesuffix(".py")
        name = ".".join([os.path.basename(package), *stem.split(os.sep)]).removesuffix(".__init__")
        start = len(bytecode)
        if os.path.exists(os.path.join(package, stem + EXTENSION_SUFFIXES[0])):
            source = stem + EXTENSION_SUFFIXES[0]
        else:
            with open(os.path.join(package, source), "rb") as file:
                bytecode += marshal.dumps(compile(file.read(), source, "exec", dont_inherit=True))
        index[name] = source, start, len(bytecode)
    with open(os.path.join(package, _FILE), "wb") as bundle:
        bundle.write(marshal.dumps((index, len(bytecode))) + bytecode)


class Bundle:
    """A finder, for `sys.meta_path`."""

    def __init__(self, package: str) -> None:
        self._package = package + os.sep
        with open(self._package + _FILE, "rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._index, size = marshal.loads(content)
        self._bytecode = content[-size:]

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._index:
            return None
        file, start, end = self._index[name]
        path, bytecode = self._package + file, self._bytecode[start:end]
        loader = _Loader(name, path, bytecode) if bytecode else ExtensionFileLoader(name, path)
        spec = ModuleSpec(name, loader, origin=path)
        spec.has_location, spec.cached = True, self._package + _FILE
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(path)]
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, bytecode: memoryview) -> None:
        super().__init__(name, path)
        self._bytecode = bytecode

    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = marshal.loads(self._bytecode)
        # To where it is installed, as importlib does.
        _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined]
        return code
