"""Tries every one or two vector instructions on a tree's variables and constants."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from amdgpu_isel import Subtarget
from amdgpu_isel.interpret.values import Array, Value
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.semantics.isa import OPERATIONS, Operation
from amdgpu_isel.targets.instructions import instruction_info
from rule_miner.trees import VARIABLES, Node, Tree, evaluate, leaves

_WORD = 0xFFFFFFFF
_SAMPLES, _FIRST_FEW = 512, 6
_MOST_CONSTANTS = 7


class Instruction(NamedTuple):
    name: str
    cost: int
    operation: Operation

    def __call__(self, *sources: Array) -> Array:
        pairs = zip(sources, self.operation.sources, strict=True)
        result = self.operation.compute(None, *(Value(32, data).zext(bits) for data, bits in pairs))
        assert isinstance(result, Value)
        return result.zext(32).data


@cache
def instructions(chip: Subtarget) -> list[Instruction]:
    """Those that make a word of words, from the tables of instructions and of their semantics."""
    found = []
    for mnemonic, operation in OPERATIONS.items():
        name = f"V_{mnemonic}_e64"
        row = instruction_info(name, chip.wave_size, False) if chip.has_instruction(name) else None
        is_plain = operation.bits == 32 and set(operation.sources) == {32}
        if row and is_plain and len(row.defs) == 1 and "MOV" not in name and "ACC" not in name:
            found.append(Instruction(name, row.cost, operation))
    return found


def _constants(tree: Node) -> list[int]:
    """Its own, and those that an instruction may want in their place."""
    own = [leaf for leaf in leaves(tree) if isinstance(leaf, int)]
    pairs = [(j, k) for j, k in product(own, own) if j != k]
    derived = [
        *(0, -1),
        *(1 << k for k in own if 0 < k < 32),
        *(each for j, k in pairs for each in (j + k, j << k if 0 < k < 32 else j & k)),
        *(each for k in own for each in (k.bit_length(), ~k, -k)),
    ]
    return list(dict.fromkeys(to_signed(k, 32) for k in own + derived))[:_MOST_CONSTANTS]


def _samples(tree: Node) -> dict[str, Array]:
    """Random words of every size, and after the first few the neighbours of the constants."""
    dice = np.random.default_rng(0)
    edges = [k + step & _WORD for k in (*_constants(tree), 1 << 31) for step in (-1, 0, 1)]
    samples = {}
    for name in VARIABLES:
        words = dice.integers(0, 1 << 32, _SAMPLES, np.uint64)
        words[2::3] >>= dice.integers(0, 32, len(words[2::3]), np.uint64)
        words[_FIRST_FEW::2] = dice.choice(np.array(edges, np.uint64), len(words[_FIRST_FEW::2]))
        samples[name] = words[None]
    return samples


def _value(tree: Tree, chip: Subtarget, samples: dict[str, Array]) -> Array:
    if isinstance(tree, Node):
        instruction = next(each for each in instructions(chip) if each.name == tree.opcode)
        return instruction(*(_value(operand, chip, samples) for operand in tree.operands))
    if isinstance(tree, str):
        return samples[tree]
    assert isinstance(tree, int)
    return np.full((1, _SAMPLES), tree & _WORD, np.uint64)


def cheaper_forms(tree: Node, chip: Subtarget, cost: int) -> Iterator[Node]:
    """Those that agree with it on the samples and cost less, the single instructions first."""
    samples = _samples(tree)
    wanted = evaluate(tree, chip, samples)
    defined = np.uint64(_WORD) if wanted.undefined is None else ~wanted.undefined & np.uint64(_WORD)
    defined = np.broadcast_to(defined, (1, _SAMPLES))
    few = np.argsort(defined[0] == 0, kind="stable")[:_FIRST_FEW]
    pool: list[Tree] = [*sorted({leaf for leaf in leaves(tree) if isinstance(leaf, str)})]
    pool += _constants(tree)
    values = np.concatenate([_value(each, chip, samples)[:, few] for each in pool])

    def applications(instruction: Instruction, *tables: Array) -> tuple[Array, Array]:
        """Each choice of a row from every table, and its result."""
        picks = np.indices([len(table) for table in tables]).reshape(len(tables), -1)
        return picks.T, instruction(
            *(table[rows] for table, rows in zip(tables, picks, strict=True))
        )

    def agreeing(instruction: Instruction, *sides: tuple[list[Tree], Array]) -> Iterator[Node]:
        picks, results = applications(instruction, *(table for _, table in sides))
        for rows in picks[~((results ^ wanted.data[:, few]) & defined[:, few]).any(axis=1)][:64]:
            operands = (trees[row] for (trees, _), row in zip(sides, rows, strict=True))
            form = Node(instruction.name, tuple(operands))
            if not ((_value(form, chip, samples) ^ wanted.data) & defined).any():
                yield form

    plain = (pool, values)
    for each in (each for each in instructions(chip) if each.cost < cost):
        yield from agreeing(each, *[plain] * len(each.operation.sources))
    if cost <= 2:
        return
    quick = [each for each in instructions(chip) if each.cost == 1]
    for inner_arities, outer_arities in (((1, 2), (1, 2, 3)), ((3,), (1, 2))):
        distinct: dict[bytes, tuple[Tree, Array]] = {}
        for each in (each for each in quick if len(each.operation.sources) in inner_arities):
            picks, results = applications(each, *[values] * len(each.operation.sources))
            for rows, result in zip(picks, results, strict=True):
                if (key := result.tobytes()) not in distinct and result.min() != result.max():
                    distinct[key] = Node(each.name, tuple(pool[row] for row in rows)), result
        trees, results = zip(*distinct.values(), strict=True)
        inner = (list(trees), np.array(results))
        for each in quick:
            arity = len(each.operation.sources)
            for place in range(arity) if arity in outer_arities else ():
                yield from agreeing(each, *(inner if n == place else plain for n in range(arity)))
