from flow_graphs import function_with_edges, graphs, reached
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.analysis.dominators import Dominators, PostDominators
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.types import s32

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(graphs())
def test_a_dominator_cuts_every_path_from_the_entry(function):
    tree = Dominators(function)
    for above in function.blocks:
        around = reached(function.blocks[:1], without=above)
        for below in function.blocks:
            assert tree.block_dominates(above, below) == (below not in around)


@seeded
@given(graphs())
def test_a_post_dominator_cuts_every_path_to_an_exit(function):
    exits = {block for block in function.blocks if not block.successors}
    for block in function.blocks:
        if not reached([block]) & exits:
            block.successors = {}
            exits.add(block)
    tree = PostDominators(function)
    for late in function.blocks:
        for early in function.blocks:
            assert tree.block_dominates(late, early) == (not reached([early], late) & exits)


def test_an_endless_loop_has_post_dominators():
    function = function_with_edges([[1], [2], [1]])
    assert PostDominators(function).parent(function.blocks[0]) is function.blocks[1]


def test_a_long_ladder_needs_no_recursion():
    function = function_with_edges([[n + 1, 5000] for n in range(5000)] + [[]])
    assert Dominators(function).parent(function.blocks[-1]) is function.blocks[0]


@seeded
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from([1, 2, 60])), max_size=6))
def test_instructions_stay_ordered_as_more_are_inserted(insertions):
    builder = Builder(Function("chain"))
    builder.undef(s32)
    tree = Dominators(builder.function)
    for place, repeats in insertions:
        instrs = list(builder.block)
        builder.point = point = instrs[place % len(instrs)]
        for _ in range(repeats):
            assert not tree.dominates(point, builder.undef(s32).definition)
    for instr in list(builder.block)[1:]:
        assert tree.dominates(instr.prev, instr)
        assert not tree.dominates(instr, instr.prev)
