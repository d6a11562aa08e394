"""The examples and the manual's code run, its links resolve, and it covers the public API."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from amdgpu_isel.cli import llc
from amdgpu_isel.cli import main as isel
from amdgpu_isel.native import IS_COMPILED
from amdgpu_isel.toolchain import MissingToolError
from support.llvm import LLVM_BIN, needs_llvm

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = sorted(ROOT.glob("examples/*.py"))
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
PUBLIC_MODULES = re.findall(
    r"`(amdgpu_isel[\w.]*)`", (ROOT / "docs/api.md").read_text().partition("## What is public")[2]
)


def file_name(path):
    return path.name


def python_blocks(page):
    """Each block's language, first line and text."""
    text = page.read_text()
    return [
        (found[1], text.count("\n", 0, found.start(2)), found[2])
        for found in FENCED.finditer(text)
        if found[1] in ("python", "pycon")
    ]


def run_python(*arguments, folder, **environment):
    """As a user would: from any folder, with the commands on the path."""
    path = os.pathsep.join([os.environ["PATH"], sysconfig.get_path("scripts")])
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT), **environment}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("example", EXAMPLES, ids=file_name)
def test_an_example_runs_and_writes_nothing(example, tmp_path):
    assert run_python(example, folder=tmp_path).strip()
    assert not list(tmp_path.iterdir())


@needs_llvm
def test_the_built_kernel_is_written_where_asked(tmp_path):
    run_python(ROOT / "examples/build_kernel.py", "out.hsaco", folder=tmp_path)
    assert (tmp_path / "out.hsaco").read_bytes().startswith(b"\x7fELF")


def test_without_llvm_the_built_kernel_stops_after_selection(tmp_path):
    output = run_python(ROOT / "examples/build_kernel.py", folder=tmp_path, LLVM_BIN=str(tmp_path))
    assert "agree with numpy" in output
    assert "stopping after selection: llc of LLVM 22 was not found" in output


@pytest.mark.skipif(
    not (shutil.which("FileCheck") or (LLVM_BIN / "FileCheck").exists()), reason="needs FileCheck"
)
def test_the_lit_suite_passes(tmp_path):
    suite = ROOT / "examples/lit"
    lit = "from lit.main import main; main()"
    output = run_python("-c", lit, "-v", "-j1", suite, folder=tmp_path)
    assert output.count("PASS: ") == len(list(suite.glob("*.mir"))) > 0


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=file_name)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    """A page's blocks share their names. It is skipped from the first that lacks an LLVM tool."""
    if IS_COMPILED and page.name == "proofs.md":
        pytest.skip("the prover runs on the plain build")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for language, line, code in python_blocks(page):
        try:
            if language == "python":
                exec(compile("\n" * line + code, str(page), "exec"), names)
            else:
                session = doctest.DocTestParser().get_doctest(code, names, page.name, page, line)
                doctest.DebugRunner(verbose=False).run(session, clear_globs=False)
                names = session.globs
        except MissingToolError as error:
            pytest.skip(str(error))


def command_lines():
    """Each use of our commands on an example, in the pages' shell blocks."""
    for page in PAGES:
        blocks = (found[2] for found in FENCED.finditer(page.read_text()) if found[1] == "sh")
        yield from re.findall(r"^(amdgpu-\w+ .*\bexamples/[^#\n]*)", "".join(blocks), re.M)


@pytest.mark.parametrize("line", sorted(set(map(str.strip, command_lines()))))
def test_a_command_of_the_manual_runs(line, tmp_path, monkeypatch, capfd):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    program, *words = line.split()
    status = (isel if program == "amdgpu-isel" else llc).main(words)
    complaint = capfd.readouterr().err
    if "of LLVM 22 was not found" in complaint:
        pytest.skip(complaint)
    assert (status, complaint) == (0, "")


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=file_name)
def test_the_links_of_a_page_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@pytest.mark.parametrize("name", PUBLIC_MODULES)
@pytest.mark.skipif(IS_COMPILED, reason="it imports the prover")
def test_every_public_name_exists_and_is_documented(name):
    module = importlib.import_module(name)
    assert [each for each in module.__all__ if not hasattr(module, each)] == []
    code = (re.findall(r"(?s)```.*?```|`[^`]+`", page.read_text()) for page in PAGES)
    mentioned = set(re.findall(r"\w+", " ".join(map(" ".join, code))))
    assert sorted(set(module.__all__) - mentioned) == []


@pytest.mark.parametrize("source", [*PAGES, *EXAMPLES], ids=file_name)
@pytest.mark.skipif(IS_COMPILED, reason="it imports the prover")
def test_examples_import_only_public_names(source):
    is_page = source.suffix == ".md"
    code = "".join(block[2] for block in python_blocks(source)) if is_page else source.read_text()
    public = {
        f"{name}.{member}"
        for name in PUBLIC_MODULES
        for member in importlib.import_module(name).__all__
    }.union(PUBLIC_MODULES)
    imported = {
        f"{module}.{member.split()[0]}"
        for module, members in re.findall(r"from (amdgpu_isel[\w.]*) import (\w.*)", code)
        if module in PUBLIC_MODULES or module not in public  # as all of mir.types is public
        for member in members.split(",")
    }
    assert sorted(imported - public) == []
