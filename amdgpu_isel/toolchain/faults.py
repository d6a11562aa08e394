"""The faults of LLVM 22 around our passes, and how each is avoided. See docs/llvm-faults.md.

Each avoidance keeps the program's meaning, and leaves alone the code that the fault cannot touch.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from amdgpu_isel.ir.tokens import split_list
from amdgpu_isel.lowering import handover
from amdgpu_isel.mir import Function, Module, generic, phys_reg
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.toolchain.ir_text import (
    FLAGS,
    LOCAL,
    FunctionText,
    edit_functions,
    renamed,
)

# The passes of llc after which the IR may be mended, in their order.
AT_START, AFTER_INLINING, BEFORE_VECTORIZER, BEFORE_STRUCTURIZER = STOPS = (
    "pre-isel-intrinsic-lowering",
    "nary-reassociate",
    "codegenprepare",
    "unify-loop-exits",
)

# The structurizer hoists only what it takes for free, and it takes none of these for that.
_NEVER_FREE = re.compile(
    r"(f?(add|sub|mul)|[fsu](div|rem)|and|x?or|shl|[al]shr|[fi]cmp|select|phi|load|atomicrmw"
    r"|cmpxchg|[su]itofp|fpto[su]i) |call [^@]*@llvm\.(fma|fmuladd|copysign|minnum|maxnum|sqrt)\."
)
_WIDE_TO_BFLOAT = r"(?s)\A(?=.*bfloat)(?=.*itofp)(?=.*i(6[5-9]|[7-9]\d|\d\d\d))"
_ESCAPE_IN_NAME = r'(@"|!)[-\w.$]*+\\'


class Flag(NamedTuple):
    """Turns off a part of a pass that runs before ours."""

    flag: str


class MendIR(NamedTuple):
    """Rewrites the IR after the pass `stop`. Input that does not match `hint` never needs it."""

    stop: str
    hint: str
    mend: Callable[[str], str]


class MendMIR(NamedTuple):
    """Rewrites a selected function before llc resumes from it."""

    mend: Callable[[Function], None]


def _add_negated_floors(function: FunctionText) -> None:
    """`x + -floor(x)` is not taken for a fraction. With `nnan` or `ninf`, the fold is right."""
    if not any("@llvm.min" in call.operands for _, call in function.having("call")):
        return
    for _, made in function.having("fsub"):
        parts = re.match(rf"({FLAGS})(<.*?>|\w+) (.+), ({LOCAL})", made.operands)
        if parts and not re.search("nnan|ninf|fast", parts[1]):
            flags, kind, whole, part = parts.groups()
            floor = function.definitions.get(part)
            if floor and "@llvm.floor." in floor.operands:
                negated = function.insert(made.line, f"fneg {kind} {part}")
                added = f"fadd {flags}{kind} {whole}, {negated}"
                function.replace(made.line, f"fsub {parts[0]}", added)


def _round_wide_integers_to_odd(function: FunctionText) -> None:
    """A float holds 20 bits exactly, and the last of them says whether any below it was set."""
    for opcode in "sitofp", "uitofp":
        for _, made in function.having(opcode):
            parts = re.match(
                r"(?:nneg )?((?:<\d+ x )?i(\d+)>?) (.+) to (?:<\d+ x )?bfloat", made.operands
            )
            if parts and int(parts[2]) > 64:
                kind, bits, value = parts.groups()
                odd = _rounded_to_odd(
                    partial(function.insert, made.line), kind, bits, value, opcode
                )
                function.replace(made.line, f"{value} to", f"{odd} to")


def _rounded_to_odd(
    new: Callable[[str], str], kind: str, bits: str, value: str, opcode: str
) -> str:
    count = re.match(r"<(\d+)", kind)
    suffix = f"v{count[1]}i{bits}" if count else kind

    def number(n: int) -> str:
        return f"splat (i{bits} {n})" if count else str(n)

    size = value
    if opcode == "sitofp":
        size = new(f"call {kind} @llvm.abs.{suffix}({kind} {value}, i1 false)")
    size = new(f"or {kind} {size}, {number(1)}")
    zeros = new(f"call {kind} @llvm.ctlz.{suffix}({kind} {size}, i1 false)")
    lost = new(f"lshr {kind} {number((1 << int(bits) - 20) - 1)}, {zeros}")
    sticky = new(f"add {kind} {new(f'and {kind} {value}, {lost}')}, {lost}")
    kept = new(f"xor {kind} {lost}, {number(-1)}")
    return new(f"and {kind} {new(f'or {kind} {value}, {sticky}')}, {kept}")


def _hide_masked_values(function: FunctionText) -> None:
    """`llvm.expect` hides a value from llc's analyses, and is translated to a copy."""
    for _, made in function.having("and"):
        if pair := re.match(rf"i32 ({LOCAL}), ({LOCAL})", made.operands):
            first, second = (
                function.insert(made.line, f"call i32 @llvm.expect.i32(i32 {value}, i32 0)")
                for value in pair.groups()
            )
            function.replace(made.line, f"and {pair[0]}", f"and i32 {first}, {second}")


def _separate_strides(function: FunctionText) -> None:
    """Where extended indices step through one base at several strides, each gets its own name."""
    strides: dict[str, str] = {}
    for _, made in function.having("getelementptr"):
        items = split_list(re.sub(r"^((inbounds|nusw|nuw) )*", "", made.operands) + ")", 0)[0]
        element, base, *indices = (item for item in items if not item.startswith("!"))
        last = function.definitions.get(indices[-1].rpartition(" ")[2]) if indices else None
        pointer = re.match(r"ptr(?: addrspace\(\d+\))?", base)
        is_extended = last and last.opcode in ("sext", "zext")
        if is_extended and pointer and strides.setdefault(base, element) != element:
            twin = function.insert(made.line, f"bitcast {base} to {pointer[0]}")
            function.replace(made.line, f", {base},", f", {pointer[0]} {twin},")


def _pin_phi_sources(function: FunctionText) -> None:
    """An instruction stays in its block if it reads a value from there, as this `freeze` does."""
    for _, phi in function.having("phi"):
        edges = re.findall(rf"\[ ((?:(?!\[ ).)*?), ({LOCAL}) \]", phi.operands)
        if _is_plain_if(function, [block for _, block in edges]):
            continue
        kind = re.sub(f"^{FLAGS}", "", phi.operands.partition(" [ ")[0])
        for value, block in edges:
            if _may_be_hoisted(function, value, block):
                line = function.definitions[value].line
                pinned = function.insert(line, f"freeze {kind} {value}", after=True)
                function.replace(phi.line, f"[ {value}, {block} ]", f"[ {pinned}, {block} ]")


def _is_plain_if(function: FunctionText, sources: list[str]) -> bool:
    """Whether `sources` are the two ends of one branch, with at most a block on each side."""
    forks = set()
    for block in sources:
        is_side = len(function.successors.get(block, ())) == 1
        forks.update(function.predecessors.get(block, [block]) if is_side else [block])
    return len(sources) == 2 and len(forks) == 1


def _may_be_hoisted(function: FunctionText, value: str, block: str) -> bool:
    made = function.definitions.get(value)
    if not made or made.block != block or _NEVER_FREE.match(f"{made.opcode} {made.operands}"):
        return False
    if len(function.successors[block]) != 1:
        return False
    is_beside_another = any(
        len(function.successors[fork]) > 1 for fork in function.predecessors.get(block, ())
    )
    sources = filter(None, map(function.definitions.get, re.findall(LOCAL, made.operands)))
    return is_beside_another and all(source.block != block for source in sources)


def _name_allocas(ir: str) -> str:
    """MIR ties a stack object to its `alloca` by a name, which it prints without quotes."""
    types = re.findall(r"(?m)^(%\d+) = type ", ir)
    return edit_functions(ir, partial(_rename_allocas, types))


def _rename_allocas(types: list[str], function: FunctionText) -> None:
    """One that is spelled like a type keeps its number, and then shares no place on the stack."""
    has_lifetimes = any("@llvm.lifetime." in line for line in function.lines)
    allocas = function.having("alloca")
    names = {
        name: function.new_name()
        for name, _ in allocas
        if name[1] == '"' or (name[1].isdigit() and has_lifetimes and len(allocas) > 1)
        if name not in types
    }
    if names:
        function.lines = [renamed(line, names) for line in function.lines]


def name_functions(ir: str) -> str:
    """MIR ties a function to its IR by name. These are the names that llc's assembly gives them."""
    numbers = re.findall(r"(?m)^ *de(?:fine|clare) [^@\n]*@(\d+)\(", ir)
    return renamed(ir, {f"@{n}": f"@__unnamed_{int(n) + 1}" for n in numbers}) if numbers else ir


def _widen_implicit_vcc(function: Function) -> None:
    half, whole = phys_reg("vcc_lo"), phys_reg("vcc")
    for instr in function.instructions():
        if instr.implicit and instr.opcode is not generic.INLINEASM:
            instr.implicit = tuple(
                r.with_reg(whole) if r.reg is half else r for r in instr.implicit
            )


def _drop_memory_model_relaxations(function: Function) -> None:
    for instr in function.instructions():
        if "mmra " in instr.metadata:
            instr.metadata = re.sub(r", mmra !\d+|mmra !\d+(, )?", "", instr.metadata)


def _drop_untyped_live_ins(function: Function) -> None:
    for physical, reg in function.live_ins.items():
        if reg is not None and reg.definition is None and reg.reg_class is None:
            function.live_ins[physical] = None


def _in_functions(stop: str, hint: str, edit: Callable[[FunctionText], None]) -> MendIR:
    return MendIR(stop, hint, partial(edit_functions, edit=edit))


AVOIDANCES: dict[str, Flag | MendIR | MendMIR] = {
    "narrow-division": Flag("-amdgpu-codegenprepare-disable-idiv-expansion"),
    "uniform-flags": Flag("-structurizecfg-skip-uniform-regions"),
    "fraction-of-infinity": _in_functions(AFTER_INLINING, r"llvm\.floor", _add_negated_floors),
    "wide-integer-to-bfloat": _in_functions(AT_START, _WIDE_TO_BFLOAT, _round_wide_integers_to_odd),
    "masked-id": _in_functions(AT_START, "reqd_work_group_size", _hide_masked_values),
    "unnamed-alloca": MendIR(AT_START, r"alloca\b", _name_allocas),
    "unnamed-function": MendIR(AT_START, r"@\d", name_functions),
    "two-strides": _in_functions(BEFORE_VECTORIZER, "getelementptr", _separate_strides),
    "hoisted-phi-source": _in_functions(BEFORE_STRUCTURIZER, r"label\b", _pin_phi_sources),
    "or-with-all-ones": MendMIR(handover.avoid_or_with_all_ones),
    "float-constant-in-half": MendMIR(handover.avoid_float_constants_in_halves),
    "unnamed-stack-object": MendMIR(handover.drop_unnamed_lifetimes),
    "argument-alignment": MendMIR(handover.relax_argument_alignment),
    "sgpr-padding": MendMIR(handover.count_sgpr_padding),
    "implicit-vcc": MendMIR(_widen_implicit_vcc),
    "mmra": MendMIR(_drop_memory_model_relaxations),
    "untyped-live-in": MendMIR(_drop_untyped_live_ins),
}


def flags() -> list[str]:
    return [each.flag for each in AVOIDANCES.values() if isinstance(each, Flag)]


def ir_mends(ir: str) -> list[MendIR]:
    """Those that `ir` may need. A name with an escape in it may spell any hint."""
    mends = [each for each in AVOIDANCES.values() if isinstance(each, MendIR)]
    is_plain = "\\" not in ir or not re.search(_ESCAPE_IN_NAME, ir)
    return [each for each in mends if not is_plain or re.search(each.hint, ir)]


def crashes_as_object(module: Module, subtarget: Subtarget) -> bool:
    """llc crashes on writing PAL's metadata if no function has added to it. llvm-mc does not."""
    return subtarget.os == "amdpal" and not any(function.ir.is_entry for function in module)


def mend_selected(function: Function) -> None:
    for each in AVOIDANCES.values():
        if isinstance(each, MendMIR):
            each.mend(function)
