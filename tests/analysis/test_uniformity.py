import pytest
from hypothesis import given, settings

from amdgpu_isel import CompileError, parse
from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.analysis.uniformity import Uniformity
from support.flow_graphs import function_with_edges, graphs, reached


def cycles_of(function):
    return Cycles(function, Dominators(function))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(graphs())
def test_a_loop_is_what_its_header_dominates_and_gets_back_from(function):
    tree, cycles = Dominators(function), cycles_of(function)
    live = reached(function.blocks[:1])
    assert set(cycles.order) == live
    for header in live:
        latches = {b for b in live if header in b.successors and tree.block_dominates(header, b)}
        cycle = cycles.innermost.get(header)
        assert bool(latches) == (cycle is not None and cycle.header is header)
        if latches:
            body = {b for b in live if reached([b], without=header) & latches} | {header}
            assert {block for block in live if block in cycle} == body


def test_a_cycle_with_two_entries_is_irreducible():
    assert not cycles_of(function_with_edges([[1, 2], [2], [1]])).is_reducible


def analysed(bank, blocks):
    function = parse(f"""---
name: f
body: |
  bb.0:
    %input:_(s32) = COPY ${bank}0
    %zero:_(s32) = G_CONSTANT i32 0
    %one:_(s32) = G_CONSTANT i32 1
    %taken:_(s1) = G_ICMP intpred(eq), %input, %zero
{blocks}
...
""")["f"]
    found = Uniformity(function, Dominators(function), cycles_of(function))
    divergent = {reg.text for reg in found.divergent} - {"%input", "%taken"}
    return divergent, {reg.text for reg in found.escapes}


DIAMOND = """
    G_BRCOND %taken, %bb.2
  bb.1:
    %inside:_(s32) = G_ADD %one, %one
  bb.2:
    %either:_(s32) = G_PHI %zero, %bb.0, %inside, %bb.1
    %same:_(s32) = G_PHI %one, %bb.0, %one, %bb.1
    %first:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %either
"""
# Lanes part at the header; whether those in bb.2 leave the loop is then up to the whole wave.
LOOP = """
  bb.1:
    %count:_(s32) = G_PHI %zero, %bb.0, %next, %bb.3
    %next:_(s32) = G_ADD %count, %one
    %done:_(s1) = G_ICMP intpred(ugt), %next, %one
    G_BRCOND %taken, %bb.3
  bb.2:
    G_BRCOND %done, %bb.4
  bb.3:
    G_BR %bb.1
  bb.4:
    %after:_(s32) = G_ADD %next, %one
"""


@pytest.mark.parametrize("blocks", [DIAMOND, LOOP])
def test_a_uniform_branch_makes_nothing_diverge(blocks):
    assert analysed("sgpr", blocks) == (set(), set())


def test_a_phi_diverges_where_paths_bring_different_values():
    assert analysed("vgpr", DIAMOND) == ({"%either"}, set())


def test_a_uniform_counter_diverges_outside_a_loop_that_lanes_leave_apart():
    assert analysed("vgpr", LOOP) == ({"%after"}, {"%next"})


def test_divergence_into_an_irreducible_cycle_is_refused():
    blocks = "    G_BRCOND %taken, %bb.2\n  bb.1:\n    G_BR %bb.2\n  bb.2:\n    G_BR %bb.1"
    with pytest.raises(CompileError, match="several entries"):
        analysed("vgpr", blocks)
