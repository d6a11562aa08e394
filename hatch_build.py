"""Compiles the package's core with mypyc, if it can; else it stays plain Python.

`python hatch_build.py` compiles in place, which is what the hook does to a copy of the package.
"""

import ast
import compileall
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "amdgpu_isel"
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")


def settings():
    project = tomllib.loads(Path(__file__).with_name("pyproject.toml").read_text())
    return project["tool"]["amdgpu-isel"]["core"]


def matching(patterns):
    return {path for each in patterns for path in Path(PACKAGE).glob(f"{each}.py")}


def core_modules():
    chosen = matching(settings()["modules"]) - matching(["**/__init__", *settings()["except"]])
    return sorted(chosen)


def module_name(path):
    return ".".join(path.with_suffix("").parts)


def bundle_modules():
    sys.path.insert(0, os.getcwd())
    os.environ["AMDGPU_ISEL_PLAIN"] = "1"  # the core cannot be used until it has its bundle
    from amdgpu_isel.bundle import write_bundle

    chosen = sorted(matching(["**/*"]) - matching(settings()["unbundled"]))
    sources, compiled = (
        [str(path.relative_to(PACKAGE)) for path in paths] for paths in (chosen, core_modules())
    )
    write_bundle(PACKAGE, sources, compiled, [each for path in chosen for each in regexes_in(path)])


def regexes_in(path):
    """The patterns and flags that a module gives to `re`, where they depend on no variable."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        callee = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if re.fullmatch(r"re\.(?!escape)\w+", callee):
            pattern, *others = map(ast.unparse, node.args)
            flags = next((each for each in others if re.match(r"re\.[A-Z]", each)), "0")
            constants = vars(import_module(module_name(path)))
            with suppress(NameError):
                yield eval(f"{pattern}, int({flags})", constants)


def compile_core():
    """Makes one library under the current folder, and the module `core`, which imports from it."""
    from mypyc.build import mypycify
    from setuptools import Distribution
    from setuptools.command.build_ext import build_ext

    class InParallel(build_ext):
        """setuptools would compile the files of the one large library in turn."""

        def build_extensions(self):
            compile_files = self.compiler.compile

            def compile_each(sources, **options):
                with ThreadPoolExecutor(os.cpu_count()) as pool:
                    done = pool.map(lambda source: compile_files([source], **options), sources)
                    return [built for (built,) in done]

            self.compiler.compile = compile_each
            super().build_extensions()

    # Types are checked elsewhere. Whatever else is installed must not change the code.
    flags = ["--config-file=", "--no-site-packages", "--ignore-missing-imports"]
    flags += ["--disable-error-code=has-type", "--disable-error-code=union-attr"]
    entry = Path(PACKAGE, "core.py")
    imports = (
        f"    if name == {name!r}: import {name}\n" for name in map(module_name, core_modules())
    )
    entry.write_text(f"def load(name: str) -> None:\n{''.join(imports)}")
    extensions = mypycify(
        [*flags, "--follow-imports=silent", *map(str, [entry, *core_modules()])],
        opt_level=os.environ.get("MYPYC_OPT_LEVEL", "2"),
        debug_level="0",
        multi_file=True,
        group_name=f"{PACKAGE}.core",
    )
    entry.unlink()
    # mypyc would add a file for each module, and to open those takes a twentieth of a short run.
    extensions = [each for each in extensions if each.name.startswith(f"{PACKAGE}.core")]
    for extension in extensions:
        extension.include_dirs.append(f"build/{PACKAGE}")  # where mypyc puts the shared headers
        if os.name == "posix":  # so that calls go straight to their functions
            extension.extra_compile_args += ["-fvisibility=hidden", "-fno-plt"]
    command = InParallel(Distribution({"ext_modules": extensions}))
    command.build_lib, command.parallel = ".", os.cpu_count()
    command.ensure_finalized()
    command.run()


def wants_core():
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl")[0]
    return (
        os.environ.get("AMDGPU_ISEL_PLAIN", "") in ("", "0")
        and sys.implementation.name == "cpython"
        and shutil.which(compiler) is not None
        and Path(sysconfig.get_path("include"), "Python.h").exists()
    )


class CompileCore(BuildHookInterface):
    def dependencies(self):
        """The package's own too: the trial of the core reads the tables."""
        needs = self.metadata.core.dependencies
        return [*settings()["requires"], *needs] if wants_core() else []

    def initialize(self, version, build_data):
        if version == "editable":
            # Under PYTHONDONTWRITEBYTECODE every run would otherwise compile the package again,
            # which takes several times as long as selecting a kernel.
            compileall.compile_dir(Path(self.root, PACKAGE), quiet=1)
        elif wants_core():
            self._add_core(build_data)

    def _add_core(self, build_data):
        self._scratch = tempfile.TemporaryDirectory()  # it lasts until the wheel is written
        folder = Path(self._scratch.name)
        stale = shutil.ignore_patterns("*.so", "*.bundle")
        for name in (PACKAGE, "data"):
            shutil.copytree(Path(self.root, name), folder / name, ignore=stale)
        trial = [
            sys.executable,
            "-c",
            f"import {PACKAGE}.combine.passes, {PACKAGE}.selectors.driver",
        ]
        for command in ([sys.executable, __file__], trial):
            if subprocess.run(command, cwd=folder).returncode:
                self.app.display_warning("The core did not compile, so it stays plain Python.")
                return
        for pattern in (f"*{SUFFIX}", "*.bundle"):
            for built in Path(folder, PACKAGE).rglob(pattern):
                build_data["force_include"][str(built)] = str(built.relative_to(folder))
        build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__":
    compile_core()
    bundle_modules()
