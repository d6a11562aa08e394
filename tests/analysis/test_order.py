from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.analysis.order import InstrOrder
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.types import s32


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from([1, 2, 60])), max_size=6))
def test_instructions_stay_ordered_as_more_are_inserted(insertions):
    builder = Builder(Function("chain"))
    builder.undef(s32)
    order = InstrOrder()
    for place, repeats in insertions:
        instrs = list(builder.block)
        builder.point = point = instrs[place % len(instrs)]
        for _ in range(repeats):
            assert not order.precedes(point, builder.undef(s32).definition)
    for instr in list(builder.block)[1:]:
        assert order.precedes(instr.prev, instr)
        assert not order.precedes(instr, instr.prev)
