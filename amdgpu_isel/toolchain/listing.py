"""Reads llc's assembly together with its dump of the last MIR, which names each register's role."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import attrs

from amdgpu_isel.toolchain.llvm import run_tool_with_log
from amdgpu_isel.toolchain.stages import LAST_PASS

# A set of registers is an integer, with a bit for each half of each register of these files.
FILES = ("vgpr", "agpr", "sgpr")
FILE_BITS = 2048

OCCUPANCY_BEFORE_REGISTERS = "occupancy that LDS and the work-group allow"

_FIGURES = {
    "vgpr_count": "TotalNumVgprs",
    "agpr_count": "NumAgprs",
    "sgpr_count": "TotalNumSgprs",
    "private_segment_fixed_size": "ScratchSize",
}
_MACHINE = re.compile(r"\s+(?:([^=]*?) = )?(?:[a-z-]+ )*([A-Z]\w+)(.*)")
_POSITION = re.compile(r"debug-location .*; .*?:(\d+)(?::(\d+))?$")
_OPERAND = re.compile(r"((?:[a-z-]+ )*)\$([vas]gpr\w+)")
_BLOCK = re.compile(r"(?:\.LBB\d+_|; %bb\.)(\d+):")
_LOOP = re.compile(r"(?:in Loop: Header=BB\d+_(\d+)|This (?:Inner )?Loop Header:) Depth=(\d+)")
_NO_EFFECT = re.compile(r"BUNDLE|KILL|DBG_\w+")
_NO_CODE = re.compile(
    r"IMPLICIT_DEF|CFI_INSTRUCTION|WAVE_BARRIER|SCHED_\w+|IGLP_OPT|FAKE_USE"
    r"|SI_MASKED_UNREACHABLE|SI_RETURN_TO_EPILOG"
)


@attrs.define
class Statement:
    """An instruction. `text` is its assembly, and is empty if it makes no code."""

    opcode: str
    writes: int = 0
    reads: int = 0
    line: int = 0
    column: int = 0
    is_spill: bool = False
    text: str = ""


@attrs.define
class BasicBlock:
    """`loop` is the number of its innermost loop's header."""

    statements: list[Statement] = attrs.Factory(list)
    successors: list[int] = attrs.Factory(list)
    live_ins: int = 0
    loop: int | None = None
    depth: int = 0


@attrs.frozen
class Listing:
    """A function's blocks by number, in their final order, and the figures that llc prints."""

    blocks: dict[int, BasicBlock]
    figures: dict[str, int]


def listings(arguments: Sequence[str], text: str) -> dict[str, Listing]:
    """Run llc to the end, and give each function's final code."""
    flags = [*arguments, "-filetype=asm", f"-print-after={LAST_PASS}", "-o", "-"]
    assembly, log = run_tool_with_log("llc", flags, text.encode())
    printed = _by_name(r"; -- Begin function (.*)", assembly.decode(errors="replace"))
    dumps = _by_name(r"(?m)^# Machine code for function (.*): ", log)
    stated = _kernel_figures(assembly.decode(errors="replace"))
    return {
        name: _listing(dumps[name], printed[name], stated.get(name, {}))
        for name in dumps
        if name in printed
    }


def _kernel_figures(assembly: str) -> dict[str, dict[str, int]]:
    """From the metadata. The comments have formulas in their place if a callee comes later."""
    found = {}
    for entry in assembly.partition("\namdhsa.kernels:")[2].split("\n  - "):
        fields = dict(re.findall(r"(?m)^(?:    )?\.(\w+): +'?(.*?)'?$", entry))
        figures = {
            _FIGURES[key]: int(fields[key]) for key in _FIGURES if fields.get(key, "").isdigit()
        }
        found[fields.get("name", "")] = figures
    return found


def _by_name(heading: str, text: str) -> dict[str, str]:
    parts = re.split(heading, text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _listing(dump: str, assembly: str, stated: dict[str, int]) -> Listing:
    blocks = _dumped_blocks(dump)
    code, _, remarks = assembly.partition("; -- End function")
    parts = _BLOCK.split(code.partition("\t.section\t.rodata")[0])
    for number, text in zip(map(int, parts[1::2]), parts[2::2], strict=True):
        block = blocks.setdefault(number, BasicBlock())
        if loop := _LOOP.search(text):
            block.loop, block.depth = int(loop[1] or number), int(loop[2])
        _pair(block, list(_instructions(text)))
    figures = re.findall(r"(?m)^; (\w+)(?::| =) (\d+)(?: bytes.*)?$", remarks)
    if formula := re.search(r"(?m)^; Occupancy: occupancy\((?:\d+, ){4}(\d+)", remarks):
        figures.append((OCCUPANCY_BEFORE_REGISTERS, formula[1]))
    return Listing(blocks, stated | {name: int(value) for name, value in figures})


def _instructions(assembly: str) -> Iterator[str]:
    """Inline assembly counts as one."""
    for inline, plain in re.findall(
        r"(?ms)^\t;;#ASMSTART(.*?);;#ASMEND|^\t([a-z][^;\n]*)", assembly
    ):
        yield plain.rstrip() or " ".join(inline.replace("\n\t", " ; ").split()).strip("; ") or ";"


def _pair(block: BasicBlock, texts: list[str]) -> None:
    coded = [each for each in block.statements if not _NO_CODE.fullmatch(each.opcode)]
    runs = [(0, 0, len(texts))]
    if len(coded) != len(texts):
        stems = [each.opcode.lower()[:5] for each in coded], [text[:5] for text in texts]
        runs = [*SequenceMatcher(None, *stems, autojunk=False).get_matching_blocks()]
    for first, start, size in runs:
        for statement, text in zip(coded[first:], texts[start : start + size], strict=False):
            statement.text = text


def _dumped_blocks(dump: str) -> dict[int, BasicBlock]:
    blocks: dict[int, BasicBlock] = {}
    block = BasicBlock()
    for line in dump.partition("# End machine code")[0].splitlines():
        if label := re.match(r"bb\.(\d+)", line):
            block = blocks[int(label[1])] = BasicBlock()
        elif line.startswith("  successors:"):
            block.successors = [*map(int, re.findall(r"%bb\.(\d+)", line.partition(";")[0]))]
        elif line.startswith("  liveins:"):
            for _, name in _OPERAND.findall(line):
                block.live_ins |= _registers(name)
        elif (parts := _MACHINE.match(line)) and not _NO_EFFECT.fullmatch(parts[2]):
            block.statements.append(_statement(parts[1] or "", parts[2], parts[3]))
    return blocks


def _statement(results: str, opcode: str, rest: str) -> Statement:
    made = Statement(opcode, is_spill="%stack." in rest and "%ir." not in rest)
    if position := _POSITION.search(rest):
        made.line, made.column = int(position[1]), int(position[2] or 0)
    for _, name in _OPERAND.findall(results):
        made.writes |= _registers(name)
    for flags, name in _OPERAND.findall(re.sub(r"<regmask[^>]*>", "", rest)):
        registers, words = _registers(name), flags.split()
        if "implicit" in flags and registers & (made.writes | made.reads):
            continue  # it only names the tuple of which a part is moved
        if "def" in words or "implicit-def" in words:
            made.writes |= registers
        elif "undef" not in words:
            made.reads |= registers
    return made


@lru_cache(maxsize=4096)
def _registers(name: str) -> int:
    halves = {"lo16": 1, "hi16": 2}.get(name[-4:], 3)
    units = re.findall(r"([vas]gpr)(\d+)", name)
    return sum(halves << FILES.index(file) * FILE_BITS + 2 * int(n) for file, n in units)
