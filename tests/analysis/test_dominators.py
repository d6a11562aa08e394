from hypothesis import given, settings

from amdgpu_isel.analysis.dominators import Dominators
from support.flow_graphs import function_with_edges, graphs, reached

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(graphs())
def test_a_dominator_cuts_every_path_from_the_entry(function):
    tree = Dominators(function)
    for above in function.blocks:
        around = reached(function.blocks[:1], without=above)
        for below in function.blocks:
            assert tree.block_dominates(above, below) == (below not in around)


def test_a_long_ladder_needs_no_recursion():
    function = function_with_edges([[n + 1, 5000] for n in range(5000)] + [[]])
    assert Dominators(function).parent(function.blocks[-1]) is function.blocks[0]


@seeded
@given(graphs())
def test_a_frontier_is_where_dominance_ends(function):
    tree, live = Dominators(function), reached(function.blocks[:1])
    for above in live:
        below = {block for block in live if tree.block_dominates(above, block)}
        beyond = {to for block in below for to in block.successors} - (below - {above})
        assert sorted(tree.frontiers[above], key=str) == sorted(beyond, key=str)


@seeded
@given(graphs())
def test_the_quick_searches_agree_with_climbing_the_tree(function):
    tree, live = Dominators(function), reached(function.blocks[:1])

    def ancestors(block):
        return [block, *ancestors(tree.parent(block))] if block else []

    some = function.blocks[1::2]
    nearest = tree.among(some)
    for block in live:
        assert nearest.of(block) is next((up for up in ancestors(block) if up in some), None)
        for other in live:
            common = next(up for up in ancestors(block) if up in ancestors(other))
            assert tree.nearest_common([block, other]) is common
