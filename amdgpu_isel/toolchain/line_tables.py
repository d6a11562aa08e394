"""Gives LLVM IR without debug information the lines of its own file, as `debugify` does."""

from __future__ import annotations

import re
from itertools import count

_CODE = re.compile(r'(?:[^;"]++|"[^"]*+")*+')
_IS_STATEMENT = re.compile(r'\s*(?:%(?:[-\w.$]+|"[^"]*")\s*=|[a-z]+(?:\s|$))')
_VERSION = "Debug Info Version"


def has_debug_info(ir: str) -> bool:
    return "!DICompileUnit" in ir


def with_own_lines(ir: str, path: str) -> str:
    """It takes one instruction to a line, as LLVM prints them. Other text may not parse after."""
    numbers = count(max(map(int, re.findall(r"(?m)^\s*!(\d{1,9})\s*=", ir)), default=-1) + 1)
    nodes: list[str] = []

    def node(text: str) -> str:
        name = f"!{next(numbers)}"
        nodes.append(f"{name} = {text}")
        return name

    spelled = "".join(f"\\{byte:02X}" for byte in path.encode(errors="surrogateescape"))
    file = node(f'!DIFile(filename: "{spelled}", directory: "")')
    unit = f"language: DW_LANG_C, file: {file}, emissionKind: LineTablesOnly"
    unit = node(f"distinct !DICompileUnit({unit})")
    fields = f"file: {file}, unit: {unit}, type: {node('!DISubroutineType(types: !{})')}"
    lines, scope, depth, in_heading = ir.split("\n"), "", 0, False
    for index, line in enumerate(lines):
        code = _CODE.findall(line)[0].rstrip()
        in_heading |= code.lstrip().startswith("define ")
        if in_heading and code.endswith("{"):
            in_heading = False
            scope = node(f"distinct !DISubprogram({fields}, spFlags: DISPFlagDefinition)")
            lines[index] = f"{code[:-1]} !dbg {scope} {{"
        elif code.strip() == "}":
            scope = ""
        elif scope and (depth or _IS_STATEMENT.match(code)):
            bare = re.sub(r'"[^"]*"', "", code)
            depth += bare.count("[") - bare.count("]")  # a switch has a line for each case
            if not depth:
                location = node(f"!DILocation(line: {index + 1}, scope: {scope})")
                lines[index] = f"{code}, !dbg {location}"
    lines.append(f"!llvm.dbg.cu = !{{{unit}}}")
    if _VERSION not in ir:  # named metadata may be given in several parts
        version = node(f'!{{i32 2, !"{_VERSION}", i32 3}}')
        lines.append(f"!llvm.module.flags = !{{{version}}}")
    return "\n".join([*lines, *nodes, ""])
