"""LLVM IR functions that each call one intrinsic, from one line apiece.

In `name: result = source ...`, a source is a type, which becomes an argument of the function, or
an immediate such as `i32=3`. `8xf32` is a vector and `p1` a pointer; `s:` in front makes an
argument uniform. Braces in a name expand as in a shell. `{}` is its last float type.
"""

import re

from amdgpu_isel import tables

_SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "p0": "ptr"}


def ir_type(word):
    if vector := re.fullmatch(r"(\d+)x(.*)", word):
        return f"<{vector[1]} x {ir_type(vector[2])}>"
    return _SCALARS.get(word) or re.sub(r"^p(\d)", r"ptr addrspace(\1)", word)


def function(symbol, name, signature):
    result, _, sources = signature.partition(" =")
    parameters, arguments = [], []
    for number, source in enumerate(sources.split()):
        word, _, constant = source.removeprefix("s:").partition("=")
        arguments.append(f"{ir_type(word)} {constant or f'%a{number}'}")
        if not constant:
            parameters.append(f"{ir_type(word)} {'inreg ' * source.startswith('s:')}%a{number}")
    result = ir_type(result)
    call = f"call {result} @llvm.amdgcn.{name}({', '.join(arguments)})"
    body = f"{call}\n  ret void" if result == "void" else f"%r = {call}\n  ret {result} %r"
    return f"define {result} @{symbol}({', '.join(parameters)}) {{\n  {body}\n}}\n"


def functions(text):
    """Each function's text, by its name."""
    found = {}
    for line in filter(None, text.splitlines()):
        pattern, _, signature = line.partition(": ")
        for name in tables.expand(pattern):
            kinds = [word for word in name.split(".") if word in _SCALARS]
            symbol = f"{name.replace('.', '_')}_{len(found)}"
            found[symbol] = function(symbol, name, signature.replace("{}", "".join(kinds[-1:])))
    return found
