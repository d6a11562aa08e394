"""Translates a function block by block, and says where it is when it cannot go on."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.errors import CompileError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.reader import read_body
from amdgpu_isel.ir.tokens import Malformed, unescape
from amdgpu_isel.ir.values import (
    Address,
    BasicBlock,
    Body,
    InlineAssembly,
    Instruction,
    Undefined,
    Value,
)
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import MAY_ERR, NNAN, NSZ
from amdgpu_isel.mir.function import Function, Module
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.translate import control, debug, memory, operations
from amdgpu_isel.translate.abi.calls import call_function, is_tail_call
from amdgpu_isel.translate.abi.entry import Entry
from amdgpu_isel.translate.inline_assembly import call_assembly
from amdgpu_isel.translate.intrinsics import call_intrinsic
from amdgpu_isel.translate.probabilities import weigh_branches
from amdgpu_isel.translate.translator import CannotTranslate, Handler, Translator, leaf_types

_HANDLERS: dict[str, Handler] = (
    operations.HANDLERS | memory.HANDLERS | control.HANDLERS | debug.HANDLERS
)
# Metadata that a machine instruction keeps, under its name in MIR.
_KEPT_METADATA = {"!pcsections": "pcsections", "!mmra": "mmra", "!dbg": "debug-location"}
# What a function's attributes promise of all its float arithmetic.
_PROMISES = {"no-nans-fp-math": NNAN, "no-signed-zeros-fp-math": NSZ}
_ARITHMETIC = (
    *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FMA, op.G_FSQRT, op.G_FCMP),
    *(op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM),
)


def untranslated(ir_module: IRModule) -> Module:
    """A function without blocks for each one that the IR defines."""
    functions = [Function(each.name, ir_module) for each in ir_module.functions() if each.has_code]
    return Module(functions, ir_module)


def translate(function: Function, subtarget: Subtarget, options: Options) -> None:
    """Give a function without blocks those of its IR, and the header that goes with them."""
    if not function.blocks and function.ir.has_code:
        _Driver(function, subtarget, options).run()


def _post_order(entry: BasicBlock) -> list[BasicBlock]:
    order, seen = [], {entry}
    path = [(entry, iter(entry.instructions[-1].targets))]
    while path:
        for successor in path[-1][1]:
            if successor not in seen:
                seen.add(successor)
                path.append((successor, iter(successor.instructions[-1].targets)))
                break
        else:
            order.append(path.pop()[0])
    return order


def _add_promised_flags(function: Function) -> None:
    attributes = function.ir.attributes
    if flags := sum(flag for name, flag in _PROMISES.items() if attributes.get(name) == "true"):
        for instr in function.instructions():
            if instr.opcode in _ARITHMETIC:
                instr.flags |= flags


def _is_no_function(t: Translator, callee: Value) -> bool:
    """No run of a valid program makes such a call, so the caller needs no frame for it."""
    is_null = callee.text == "null" and "null_pointer_is_valid" not in t.ir.attributes
    return is_null or isinstance(callee, Undefined)


class _Driver:
    def __init__(self, function: Function, subtarget: Subtarget, options: Options) -> None:
        self._body: Body = read_body(function.ir)
        self._translator = Translator(function, subtarget, options.optimize, _HANDLERS)
        self._entry = Entry(self._translator, self._body)
        self._current: Instruction | None = None
        self._phis: list[tuple[Instruction, BasicBlock]] = []

    def run(self) -> None:
        try:
            self._translate()
        except (CannotTranslate, Malformed) as error:
            t, instr = self._translator, self._current
            text, reason = instr.line if instr else t.ir.line.removesuffix(" {"), str(error)
            if instr and (position := t.module.source_position(instr.metadata.get("!dbg", ""))):
                reason += f" (at {position})"
            raise CompileError("translate", t.function.name, text[:400], reason) from None

    def _translate(self) -> None:
        t, post_order = self._translator, _post_order(self._body.blocks[0])
        self._make_blocks(set(post_order))
        following = dict(zip(t.blocks, [*t.blocks.values()][1:], strict=False))
        self._entry.receive_arguments()
        t.end_prologue()
        for source in reversed(post_order):
            t.source, t.following = source, following.get(source)
            t.enter(t.blocks[source])
            self._translate_block(source)
        for phi, source in self._phis:
            self._current = phi
            control.finish_phi(t, phi, source)
        weigh_branches(t, post_order)
        _add_promised_flags(t.function)
        t.frame.write_header()

    def _make_blocks(self, reachable: set[BasicBlock]) -> None:
        t = self._translator
        for source in filter(reachable.__contains__, self._body.blocks):
            t.blocks[source] = block = t.function.new_block() if t.blocks else t.block
            if source.name.isdigit():
                block.attributes.append(f"%ir-block.{source.name}")
            else:
                block.name = source.name.strip('"')

    def _translate_block(self, source: BasicBlock) -> None:
        t = self._translator
        for position, instr in enumerate(source.instructions):
            self._current, metadata = instr, instr.metadata
            t.metadata = _machine_metadata(metadata) if metadata else ""
            if "!fpmath" in metadata and t.module.is_as_given:
                t.metadata = MAY_ERR + _allowed_error(t.module.node(metadata["!fpmath"]))
            if instr.call is not None:
                t.values[instr] = self._call(instr, source, position)
                if instr.targets:
                    control.jump(t, instr.targets[0])
                elif t.block.last is not None and t.block.last is self._entry.tail_call:
                    return
            elif instr.opcode == "ret":
                self._entry.return_from(instr)
            elif (handler := _HANDLERS.get(instr.opcode)) is not None:
                t.values[instr] = handler(t, instr)
                if instr.opcode == "phi":
                    self._phis.append((instr, source))
            else:
                raise CannotTranslate(f"AMDGPU has no {instr.opcode}")

    def _call(self, instr: Instruction, source: BasicBlock, position: int) -> Sequence[VReg]:
        assert instr.call is not None
        t, callee = self._translator, instr.call.callee
        if isinstance(callee, InlineAssembly):
            return call_assembly(t, instr, callee)
        if isinstance(callee, Address) and callee.text.startswith(("@llvm.", '@"llvm.')):
            return call_intrinsic(self._entry, instr, unescape(callee.text[1:]))
        if t.optimize and not t.module.is_as_given and _is_no_function(t, callee):
            return [t.undef(ty) for ty in leaf_types(instr.type)]
        if isinstance(callee, Address) and not t.module.is_as_given:
            attributes = t.module.function(unescape(callee.text[1:])).attributes
            if "dontcall-error" in attributes:
                raise CannotTranslate(
                    f"{callee.text} forbids calls: {attributes['dontcall-error']}"
                )
        is_last = is_tail_call(t, source, position)
        return call_function(self._entry, instr, is_last)


def _allowed_error(node: str) -> str:
    """From `!{float 2.5}`."""
    digits = node.rstrip("}").rpartition(" ")[2]
    is_pattern = digits.startswith("0x")
    return str(FloatConst("double", int(digits, 16)).value if is_pattern else float(digits))


def _machine_metadata(metadata: dict[str, str]) -> str:
    kept = [f"{name} {metadata[kind]}" for kind, name in _KEPT_METADATA.items() if kind in metadata]
    return ", ".join(kept)
