"""Small trees of integer operations on words in VGPRs: counted in code, priced, and evaluated."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, TypeAlias

from amdgpu_isel import Function, Options, Subtarget, pipeline
from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.interpret.domain import MarkingDomain
from amdgpu_isel.interpret.values import Array, Value
from amdgpu_isel.mir import Builder, Instr, VReg, phys_reg
from amdgpu_isel.mir.instr import implicit_use
from amdgpu_isel.mir.opcode import OPCODES, opcode
from amdgpu_isel.mir.operands import Predicate
from amdgpu_isel.mir.registers import VCC, VGPR
from amdgpu_isel.mir.types import s1, s32
from amdgpu_isel.semantics import Lane
from amdgpu_isel.tables import expand
from amdgpu_isel.targets.instructions import instruction_info

VARIABLES = "abc"
_OPERATIONS = frozenset(
    expand("G_{ADD,SUB,MUL,AND,OR,XOR,SHL,LSHR,ASHR,FSHR,SELECT,ICMP} G_{S,U}{MIN,MAX,BFX}")
)


class Node(NamedTuple):
    """A generic or a machine instruction. A leaf is a variable's name, a number or a predicate."""

    opcode: str
    operands: tuple[Tree, ...]


Tree: TypeAlias = Node | str | int | Predicate


def leaves(tree: Tree) -> Iterator[Tree]:
    if isinstance(tree, Node):
        for operand in tree.operands:
            yield from leaves(operand)
    else:
        yield tree


def trees_in(function: Function, most: int) -> Iterator[Node]:
    """Those of two to `most` instructions, of which only the root has other readers."""
    for instr in filter(_is_operation, function.instructions()):
        for tree, size in _shapes(instr, most) if instr.defs[0].type is s32 else ():
            inputs = list(dict.fromkeys(each for each in leaves(tree) if type(each) is VReg))
            if size > 1 and 0 < len(inputs) <= len(VARIABLES):
                named = _renamed(tree, dict(zip(inputs, VARIABLES, strict=False)))
                assert isinstance(named, Node)
                yield named


def _is_operation(instr: Instr) -> bool:
    if instr.opcode.name not in _OPERATIONS or instr.defs[0].bank not in (VGPR, VCC):
        return False
    is_word = instr.defs[0].type is s32 or instr.opcode.name == "G_ICMP"
    return is_word and instr.uses[-1].type is s32


def _shapes(instr: Instr, most: int) -> Iterator[tuple[Node, int]]:
    choices = []
    for operand in instr.uses:
        if type(operand) is not VReg:
            choices.append([(operand, 0)])
        elif (number := constant_of(operand)) is not None:
            choices.append([(number, 0)])
        else:
            made = operand.definition
            may_fold = most > 1 and operand.has_one_use and made and _is_operation(made)
            inner = list(_shapes(made, most - 1)) if may_fold and made else []
            choices.append([(operand, 0)] * (operand.type is s32) + inner)
    for picked in product(*choices):
        if (size := 1 + sum(size for _, size in picked)) <= most:
            yield Node(instr.opcode.name, tuple(tree for tree, _ in picked)), size


def _renamed(tree: Tree, names: dict[VReg, str]) -> Tree:
    if isinstance(tree, Node):
        return Node(tree.opcode, tuple(_renamed(each, names) for each in tree.operands))
    return names[tree] if type(tree) is VReg else tree


def _as_function(tree: Node) -> tuple[Function, dict[str, VReg], VReg]:
    function = Function("tree")
    function.header.set("legalized", True)
    function.header.set("regBankSelected", True)
    builder = Builder(function, VGPR)
    builder.block.live_ins = [phys_reg(f"vgpr{n}") for n in range(len(VARIABLES))]
    places = zip(VARIABLES, builder.block.live_ins, strict=True)
    inputs = {name: builder.copy(s32, place) for name, place in places}

    def built(part: Tree) -> VReg | Predicate:
        if isinstance(part, Node):
            dest = function.new_register(s1, VCC) if part.opcode == "G_ICMP" else s32
            return builder.build(OPCODES[part.opcode], dest, *map(built, part.operands))
        if isinstance(part, int):
            return builder.constant(s32, part)
        return inputs[part] if isinstance(part, str) else part

    result = built(tree)
    assert isinstance(result, VReg)
    builder.emit(opcode("S_ENDPGM"), [], [0], implicit=(implicit_use(result),))
    return function, inputs, result


def present_cost(tree: Node, chip: Subtarget) -> int:
    """Of the instructions that it is selected to today, less the moves of its constants."""
    function = _as_function(tree)[0]
    pipeline.run(function, chip, Options(), pipeline.PASSES[-2:])
    computing = (each for each in function.instructions() if any(each.read_registers()))
    rows = (instruction_info(each.opcode.name, chip.wave_size, False) for each in computing)
    return sum(row.cost for row in rows if row and row.unit == "valu")


def evaluate(tree: Node, chip: Subtarget, samples: dict[str, Array]) -> Value:
    """Where it is poison, its bits are marked as undefined."""
    function, inputs, result = _as_function(tree)
    lane = Lane(MarkingDomain(), function, chip)
    for name, reg in inputs.items():
        lane.write(reg, Value(32, samples[name]))
    lane.run(list(function.instructions())[len(inputs) : -1])
    return lane.read(result)
