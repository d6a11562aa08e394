"""Random control-flow graphs for property tests."""

from hypothesis import strategies as st

from amdgpu_isel.mir.function import Function


def function_with_edges(edges):
    function = Function("graph")
    blocks = [function.new_block() for _ in edges]
    for block, targets in zip(blocks, edges, strict=True):
        block.successors = {blocks[target]: 1 for target in targets}
    return function


@st.composite
def graphs(draw):
    """Functions of empty blocks. No edge leads to the entry."""
    count = draw(st.integers(2, 10))
    targets = st.lists(st.integers(1, count - 1), max_size=2, unique=True)
    return function_with_edges([draw(targets) for _ in range(count)])


def reached(starts, without=None):
    """The blocks on paths from `starts` that avoid one block."""
    seen, pending = set(), list(starts)
    while pending:
        block = pending.pop()
        if block not in seen and block is not without:
            seen.add(block)
            pending += block.successors
    return seen
