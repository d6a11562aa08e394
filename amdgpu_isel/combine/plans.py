"""Works out the instructions of an expression for one match, before any of them is built."""

from __future__ import annotations

from numbers import Integral
from typing import Any

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.errors import RuleError
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Bindings, Evaluator
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import OPCODES, Opcode, intrinsic
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.registers import VCC, VGPR, Bank
from amdgpu_isel.mir.types import Type, s1, scalar


class nth:
    """In a result: `nth(1, G.UNMERGE_VALUES[s32](x))` is that instruction's second result."""

    __slots__ = ("parts",)

    def __init__(self, index: int, instruction: Op) -> None:
        self.parts = (index, instruction)

    def __repr__(self) -> str:
        return f"nth{self.parts}"


class resize:
    """In a result: `resize(G.ZEXT, x)` extends `x`, truncates it or leaves it, as the types ask."""

    __slots__ = ("parts",)

    def __init__(self, extension: Op, value: Any) -> None:
        self.parts = (extension(value),)

    def __repr__(self) -> str:
        return f"resize({self.parts[0]})"


class after:
    """In a result: `after(part, ..., value)` is `value`, with those parts of it built first.

    That matters only to those who compare the order of our instructions with llc's.
    """

    __slots__ = ("parts",)

    def __init__(self, *parts: Op) -> None:
        self.parts = parts

    def __repr__(self) -> str:
        return repr(self.parts[-1])


class _Step:
    """An instruction to build. A constant has its number for an operand."""

    __slots__ = ("opcode", "operands", "flags", "bank", "results")

    def __init__(self, opcode: Opcode, operands: list[Any], flags: int, bank: Bank | None) -> None:
        self.opcode = opcode
        self.operands = operands
        self.flags = flags
        self.bank = bank
        self.results: list[_Promise] = []


class _Promise:
    """A result of a step. `register` is where it goes, once that is known."""

    __slots__ = ("step", "type", "register")

    def __init__(self, step: _Step, ty: Type) -> None:
        self.step = step
        self.type = ty
        self.register: VReg | None = None


class Plan:
    """The steps in order, and what stands for each result of the old instruction, if it is read."""

    __slots__ = ("steps", "replacements")

    def __init__(self, steps: list[_Step], replacements: list[Any]) -> None:
        self.steps = steps
        self.replacements = replacements

    def carry_out(self, combiner: Combiner, root: Instr) -> None:
        pairs = list(zip(root.defs, self.replacements, strict=False))
        for old, new in pairs:
            if type(new) is _Promise and new.register is None:
                new.register = old
        usual = combiner.bank
        for step in self.steps:
            combiner.bank = step.bank or usual
            _build(combiner, step)
        combiner.bank = usual
        for old, new in pairs:
            if _operand(new) is not old:
                combiner.replace(old, _operand(new))
        root.erase()


def _operand(value: Any) -> Operand:
    return value.register if type(value) is _Promise else value


def _build(combiner: Combiner, step: _Step) -> None:
    dests = [result.register or result.type for result in step.results]
    operands = [_operand(value) for value in step.operands]
    if step.opcode is op.G_CONSTANT:
        made = [combiner.constant(dests[0], operands[0])]
    elif step.opcode is op.G_FCONSTANT:
        made = [combiner.float_constant(dests[0], operands[0])]
    else:
        if combiner.bank == VGPR and dests[1:] == [s1]:  # a carry, which is then a lane mask
            dests[1] = combiner.function.new_register(s1, VCC)
        made = combiner.emit(step.opcode, dests, operands, step.flags).defs
    for result, register in zip(step.results, made, strict=True):
        result.register = register


class Planner:
    def __init__(
        self, combiner: Combiner, root: Instr, bindings: Bindings, leaves: dict[int, Evaluator]
    ) -> None:
        self.combiner = combiner
        self.root = root
        self.bindings = bindings
        self.leaves = leaves
        self.steps: list[_Step] = []
        self.is_legal = True
        self._planned: dict[int, _Step] = {}

    def plan(self, expression: Any, kept_flags: int) -> Plan | None:
        """None if it would make legal code illegal, or drop a result that is read."""
        old = self.root.defs
        if len(old) > 1 and old[1].users and _has_one_result(expression):
            return None
        if isinstance(expression, after):
            *early, expression = expression.parts
            for part in early:
                self._value(part, old[0].type)
        if type(expression) is tuple:
            pairs = zip(expression, old, strict=False)
            new = [self._value(part, reg.type) for part, reg in pairs]
        elif isinstance(expression, Op):
            step = self._instruction(expression, [reg.type for reg in old])
            step.flags |= kept_flags
            new = step.results
        else:
            new = [self._value(expression, old[0].type)]
        is_whole = not any(reg.users for reg in old[len(new) :])
        if not is_whole or (not self.is_legal and self.combiner.is_amid_legal_code(self.root)):
            return None
        return Plan(self.steps, new)

    def _leaf(self, node: Any) -> Any:
        evaluate = self.leaves.get(id(node))
        value = evaluate(self.combiner, self.root, self.bindings) if evaluate else node
        return value.defs[0] if type(value) is Instr else value

    def _value(self, node: Any, ty: Type) -> Any:
        """A register or a promise for `node`, in a place that has the type `ty`."""
        node = self._leaf(node)
        if type(node) is VReg:
            return node
        if isinstance(node, Op):
            return self._instruction(node, [self._type_of(node) or ty]).results[0]
        if isinstance(node, nth):
            index, whole = node.parts
            results = self._instruction(whole, [self._type_of(whole) or ty]).results
            return results[index]
        if isinstance(node, resize):
            return self._resized(node.parts[0], ty)
        if isinstance(node, (Integral, float, FloatConst)):
            opcode = op.G_CONSTANT if isinstance(node, Integral) else op.G_FCONSTANT
            return self._add(_Step(opcode, [node], 0, None), [ty]).results[0]
        return node

    def _resized(self, extension: Op, ty: Type) -> Any:
        ty = self._type_of(extension) or ty
        (source,) = extension.operands or ()
        value = self._value(source, self._type_of(source) or ty)
        if value.type.bits == ty.bits:
            return value
        grows = value.type.bits < ty.bits
        flags = self._leaf(extension.flags) if grows else 0
        step = _Step(OPCODES[extension.name] if grows else op.G_TRUNC, [value], flags, None)
        return self._add(step, [ty], {"0": ty, "1": value.type}).results[0]

    def _bracketed(self, node: Op, kind: type) -> Any:
        for choice in node.constraint.choices if node.constraint else ():
            if isinstance(value := self._leaf(choice), kind):
                return value
        return None

    def _type_of(self, node: Any) -> Type | None:
        """The type that a node has wherever it stands, if it has one."""
        node = self._leaf(node)
        if isinstance(node, resize):
            return self._type_of(node.parts[0])
        if isinstance(node, nth):
            is_like_first = node.parts[1].name == "G_UNMERGE_VALUES" or node.parts[0] == 0
            return self._type_of(node.parts[1]) if is_like_first else None
        if not isinstance(node, Op):
            return node.type if type(node) is VReg else None
        ty: Type | None = self._bracketed(node, Type)
        return ty or self._operand_types(node).get("0")

    def _operand_types(self, node: Op) -> dict[str, Type]:
        """The types of an opcode's signature, by their digits, as far as its operands tell."""
        types: dict[str, Type] = {}
        for kind, operand in _operands(node):
            if kind.isdigit() and kind not in types and (ty := self._type_of(operand)):
                types[kind] = ty
        if node.name in ("G_ICMP", "G_FCMP") and "1" in types and self.combiner.bank is None:
            types["0"] = types["1"].with_element(s1)
        return types

    def _instruction(self, node: Op, result_types: list[Type]) -> _Step:
        if id(node) in self._planned:
            return self._planned[id(node)]
        opcode = OPCODES.get(node.name) or intrinsic(node.name)
        result_kinds = ["0"] if opcode.is_variadic or opcode is op.COPY else opcode.def_kinds
        types = self._operand_types(node) | dict(zip(result_kinds, result_types, strict=False))
        operands = []
        for index, (kind, operand) in enumerate(_operands(node)):
            if kind.isdigit():
                if kind not in types:
                    types[kind] = self._free_type(node, index, types["0"])
                operands.append(self._value(operand, types[kind]))
            else:
                operands.append(self._leaf(operand))
        if opcode is op.G_UNMERGE_VALUES:
            result_kinds = ["0"] * (types["1"].bits // types["0"].bits)
        flag_type = types["0"].with_element(s1) if result_kinds else s1
        step = _Step(opcode, operands, self._leaf(node.flags), self._bracketed(node, str))
        results = [types.setdefault(kind, flag_type) for kind in result_kinds]
        self._planned[id(node)] = self._add(step, results, types)
        return step

    def _free_type(self, node: Op, index: int, result: Type) -> Type:
        if node.name == "G_MERGE_VALUES":
            return scalar(result.bits // len(node.operands or ()))
        if node.name == "G_BUILD_VECTOR":
            return result.element
        old = self.root.uses[index] if index < len(self.root.uses) else None
        if type(old) is not VReg:
            raise RuleError(f"operand {index} of {node} needs a type in brackets")
        return old.type

    def _add(self, step: _Step, results: list[Type], types: dict[str, Type] | None = None) -> _Step:
        step.results = [_Promise(step, ty) for ty in results]
        self.steps.append(step)
        if types:
            ordered = [types[kind] for kind in sorted(types)]
            is_splat = step.opcode is op.G_CONSTANT and results[0].is_vector
            self.is_legal &= is_splat or self.combiner.can_build(step.opcode, *ordered)
        return step


def _has_one_result(node: Any) -> bool:
    opcode = OPCODES.get(node.name) if isinstance(node, Op) else None
    return opcode is not None and not opcode.is_variadic and len(opcode.def_kinds) == 1


def _operands(node: Op) -> list[tuple[str, Any]]:
    """Each operand with its kind, as in `Opcode`. Those of an intrinsic have its result's type."""
    opcode, operands = OPCODES.get(node.name), node.operands or ()
    if opcode is not None and not opcode.is_variadic and opcode is not op.COPY:
        return list(zip(opcode.use_kinds, operands, strict=True))
    return [("1" if opcode is not None else "0", operand) for operand in operands]
