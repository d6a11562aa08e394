"""`amdgpu-llc`: takes llc's flags, so that it can stand in for llc in a RUN line."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from amdgpu_isel import __version__, pipeline
from amdgpu_isel.api.shares import cores, in_shares
from amdgpu_isel.check import ensure_fit, verify
from amdgpu_isel.cli.garbage import collect_if_due, collect_on_request
from amdgpu_isel.cli.llc_flags import USAGE, Flags
from amdgpu_isel.cli.output import (
    FAILURES,
    refuse_to_overwrite,
    replace_closed_streams,
    report,
    warn,
    write_output,
)
from amdgpu_isel.errors import CompileError, Error
from amdgpu_isel.ir.module import IRModule, is_ir
from amdgpu_isel.mir.function import Function, Module
from amdgpu_isel.mir.function_writer import function_text
from amdgpu_isel.mir.text.reader import ModuleReader, read_text
from amdgpu_isel.native import BUILD
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget, subtarget
from amdgpu_isel.targets.choice import function_subtarget


def main(arguments: Sequence[str] | None = None) -> int:
    collect_on_request()
    replace_closed_streams()
    try:
        flags = Flags(sys.argv[1:] if arguments is None else arguments)
        if flags.switch("help") or flags.switch("h"):
            print(USAGE)
        elif flags.switch("version"):
            print(f"amdgpu-llc {__version__} ({BUILD}), which follows llc of LLVM version 22")
        else:
            output = flags.value("o", "-")
            refuse_to_overwrite([flags.input, *flags.values("load")], [output])
            write_output(output, (text.encode() for text in documents(flags)))
        sys.stdout.flush()
    except FAILURES as error:
        report("amdgpu-llc", error)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def documents(flags: Flags) -> Iterator[str]:
    """The output's YAML documents, in pieces."""
    flags.passes()  # refuses bad flags before anything is read
    from_stdin = flags.input == "-"
    text = read_text(0 if from_stdin else flags.input)
    name = "<stdin>" if from_stdin else flags.input
    by_name = "ir" if name.lower().endswith(".ll") or (from_stdin and is_ir(text)) else "mir"
    takes_ir = flags.value("x", by_name) == "ir"
    passes = flags.passes(takes_ir)
    reader = _from_ir(text, flags) if takes_ir else ModuleReader(text, name)
    target = _subtarget(flags, reader.ir_module)
    rules: Sequence[object] = ()
    if flags.values("load"):
        from amdgpu_isel.api.rule_files import load_rules

        rules = load_rules(*flags.values("load"))
    options = Options(
        # A combiner that is asked for by name does its work at any level, as llc's does.
        optimize=flags.value("O", "2") != "0" or "combiner" in flags.value("run-pass"),
        new_legality=flags.switch("amdgpu-global-isel-new-legality"),
        batch=False,
        warn=warn,
        rules=rules,
        like_llc=bool(flags.value("run-pass")),  # RUN lines pin what one pass gives
    )
    started: list[str] = []

    def compiled(function: Function) -> str:
        if started:
            collect_if_due()
        started.append(function.name)
        chip = function_subtarget(function, target)
        ensure_fit(function, chip)
        _compile(function, chip, passes, options, flags)
        return function_text(function, flags.switch("simplify-mir"))

    texts = None
    if isinstance(reader, ModuleReader) and not rules:  # users' rules may keep state
        texts = in_shares(reader, compiled, cores())
    texts = texts or [compiled(function) for function in reader]
    if not texts and not reader.ir_module.text:
        raise Error(f"{name} has no functions")
    yield reader.ir_module.document  # last to be settled: selection may declare a symbol in it
    yield from texts


def _subtarget(flags: Flags, ir_module: IRModule) -> Subtarget:
    triple = flags.value("mtriple") or ir_module.triple or "amdgcn--"
    return subtarget(flags.value("mcpu"), flags.features(), triple)


def _from_ir(text: str, flags: Flags) -> Module:
    """LLVM parses it, and runs its own passes on it unless the flags start behind them."""
    from amdgpu_isel.toolchain import ir_passes
    from amdgpu_isel.translate.driver import untranslated

    target = _subtarget(flags, IRModule(f"\n{text}"))
    if flags.value("start-before"):
        return untranslated(ir_passes.as_given(text, target))
    return untranslated(ir_passes.prepared(text, target, flags.value("O", "2") != "0"))


def _compile(
    function: Function, target: Subtarget, passes: Sequence[str], options: Options, flags: Flags
) -> None:
    checks_all = flags.switch("verify-machineinstrs")
    if checks_all:
        verify(function, target)
    try:
        pipeline.run(function, target, options, passes)
    except CompileError as error:
        abort = flags.value("global-isel-abort", "1")
        if abort == "1":
            raise
        function.header.set("failedISel", True)
        if flags.wants_remarks():
            print(f"remark: <unknown>:0:0: {error}", file=sys.stderr)
        if abort == "2":
            warn(f"Instruction selection used fallback path for {function.name}")
        return
    if checks_all and passes:
        verify(function, target)
