"""The modules that a compile imports, in one file, which comes with the compiled core.

There are over two hundred, and to find, check and open each would take a tenth of a short run.
To compile their regular expressions would take half as much again, so the file has those too.
"""

from __future__ import annotations

import _imp
import _sre  # type: ignore[import-not-found]
import marshal
import mmap
import os
import re
import sys
from collections.abc import Container, Iterable
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

_FILE = "core.bundle"
_RE: Any = re  # for its private compiler. Where a build fails on that, it stays plain Python.


def write_bundle(
    package: str,
    sources: Iterable[str],
    compiled: Container[str] = (),
    regexes: Iterable[tuple[str, int]] = (),
) -> None:
    """`sources` are paths within the folder `package`. Those `compiled` are in the core.

    `regexes` are patterns, each with its flags.
    """
    index: dict[str, tuple[str, int, int]] = {}  # a module's file, and where its bytecode lies
    bytecode = bytearray()
    for source in sources:
        parts = os.path.basename(package), *source.removesuffix(".py").split(os.sep)
        name = ".".join(parts).removesuffix(".__init__")
        start = len(bytecode)
        if source not in compiled:
            with open(os.path.join(package, source), "rb") as file:
                bytecode += marshal.dumps(compile(file.read(), source, "exec", dont_inherit=True))
        index[name] = source, start, len(bytecode)
    programs = {(*regex, _sre.MAGIC): _program(*regex) for regex in regexes}
    with open(os.path.join(package, _FILE), "wb") as bundle:
        bundle.write(marshal.dumps((index, programs, len(bytecode))) + bytecode)


def _program(pattern: str, flags: int) -> bytes:
    """What `re.compile` hands to its engine."""
    from unittest.mock import patch

    with patch("_sre.compile") as engine:
        _RE._compiler.compile(pattern, flags)
    text, all_flags, code, *groups = engine.call_args.args
    return marshal.dumps((text, all_flags, [*map(int, code)], *groups))


class Bundle:
    """A finder, for `sys.meta_path`."""

    def __init__(self, package: str) -> None:
        self._package = package + os.sep
        with open(self._package + _FILE, "rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._index, self._programs, size = marshal.loads(content)
        self._bytecode = content[-size:]

    def supply_regexes(self) -> None:
        """Make `re` take from here what it can. That is only for a process that is all ours."""
        compile_anew = _RE._compiler.compile

        def compile_regex(pattern: str, flags: int = 0) -> Any:
            if program := self._programs.get((pattern, flags, _sre.MAGIC)):
                return _sre.compile(*marshal.loads(program))
            return compile_anew(pattern, flags)

        _RE._compiler.compile = compile_regex

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._index:
            return None
        file, start, end = self._index[name]
        path, bytecode = self._package + file, self._bytecode[start:end]
        loader = _Loader(name, path, bytecode) if bytecode else _CoreLoader(name, path)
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


class _CoreLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        import_module(f"{__package__}.core").load(spec.name)
        return sys.modules[spec.name]

    def exec_module(self, module: ModuleType) -> None:
        """The core has done so."""
