"""The one file from which an install with the compiled core takes its other modules."""

import importlib
import inspect
import re
import sys

import pytest

from amdgpu_isel.bundle import Bundle, write_bundle

SOURCES = {
    "__init__.py": "",
    "inner/__init__.py": "from parcel.inner.sums import twice\n",
    "inner/sums.py": "def twice(n):\n    return 2 * n\n",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    """It is bundled in one place and installed in another, as a wheel is."""
    built = tmp_path / "built" / "parcel"
    (built / "inner").mkdir(parents=True)
    for name, text in SOURCES.items():
        (built / name).write_text(text)
    write_bundle(str(built), SOURCES)
    installed = built.rename(tmp_path / "parcel")
    monkeypatch.setattr(sys, "meta_path", [Bundle(str(installed)), *sys.meta_path])
    yield installed
    for name in [name for name in sys.modules if name.partition(".")[0] == "parcel"]:
        del sys.modules[name]


def test_modules_come_from_the_bundle(package):
    (package / "inner/sums.py").unlink()
    assert importlib.import_module("parcel.inner").twice(21) == 42


def test_code_points_at_its_installed_source(package):
    twice = importlib.import_module("parcel.inner").twice
    assert twice.__code__.co_filename == str(package / "inner/sums.py")
    assert inspect.getsource(twice) == SOURCES["inner/sums.py"]


def test_a_module_that_is_left_out_is_found_as_usual(package):
    (package / "inner/extra.py").write_text("ANSWER = 7\n")
    assert importlib.import_module("parcel.inner.extra").ANSWER == 7


@pytest.mark.parametrize("flags", [0, re.ASCII, re.VERBOSE | re.IGNORECASE])
def test_a_regex_from_the_bundle_is_the_one_that_re_would_compile(tmp_path, monkeypatch, flags):
    pattern = r"(?P<open><)? \w++ [^\s,]{1,9} (?(open)>)"
    expected, other = re.compile(pattern, flags), re.compile(pattern, flags | re.DOTALL)
    write_bundle(str(tmp_path), [], regexes=[(pattern, int(flags))])
    compiled_anew = []
    monkeypatch.setattr(
        re._compiler, "compile", lambda *given: compiled_anew.append(given) or other
    )
    Bundle(str(tmp_path)).supply_regexes()
    re.purge()
    supplied = re.compile(pattern, flags)
    assert (supplied, supplied.groupindex, compiled_anew) == (expected, {"open": 1}, [])
    assert re.compile(pattern, flags | re.DOTALL) is other
