"""Functions of any size, in the shapes that make a pass recurse or go quadratic.

`python tests/support/large_inputs.py SHAPE SIZE` prints the time that each pass takes on one.
"""

import sys
import time

import amdgpu_isel
from amdgpu_isel import pipeline
from amdgpu_isel.check import verify

START = """\
name: large
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr4
    %0:_(s32) = COPY $vgpr0
    %x:_(s32) = COPY $vgpr1
    %p0:_(p1) = COPY $vgpr2_vgpr3
    %s:_(s32) = COPY $sgpr4
    %zero:_(s32) = G_CONSTANT i32 0
    %uniform:_(s1) = G_ICMP intpred(eq), %s, %zero
"""


def _function(lines, result):
    lines = [*lines, f"$vgpr0 = COPY {result}", "SI_RETURN implicit $vgpr0"]
    return START + "".join(f"    {line}\n" for line in lines)


def chain(size):
    opcodes = ("G_ADD", "G_XOR", "G_MUL", "G_FADD", "G_SUB")
    lines = (f"%{n + 1}:_(s32) = {opcodes[n % 5]} %{n}, %x" for n in range(size))
    return _function(lines, f"%{size}")


def copies(size):
    return _function((f"%{n + 1}:_(s32) = COPY %{n}" for n in range(size)), f"%{size}")


def negations(size):
    return _function((f"%{n + 1}:_(s32) = G_FNEG %{n}" for n in range(size)), f"%{size}")


def casts(size):
    steps = ("(s16) = G_TRUNC", "(s32) = G_ZEXT")
    return _function((f"%{n + 1}:_{steps[n % 2]} %{n}" for n in range(size)), f"%{size}")


def offsets(size):
    lines = ["%four:_(s64) = G_CONSTANT i64 4"]
    for n in range(size // 2):
        lines.append(f"%p{n + 1}:_(p1) = G_PTR_ADD %p{n}, %four")
        lines.append(f"G_STORE %x, %p{n + 1} :: (store (s32), addrspace 1)")
    return _function(lines, "%0")


def blocks(size):
    lines = (f"bb.{n + 1}:\n    %{n + 1}:_(s32) = G_MUL %{n}, %x" for n in range(size))
    return _function(lines, f"%{size}")


def diamonds(size):
    lines = []
    for n in range(0, size, 2):
        lines += [f"G_BRCOND %uniform, %bb.{n + 2}", f"G_BR %bb.{n + 1}", f"bb.{n + 1}:"]
        lines += [f"%{n + 1}:_(s32) = G_MUL %{n}, %x", f"bb.{n + 2}:"]
        lines.append(f"%{n + 2}:_(s32) = G_PHI %{n}, %bb.{n}, %{n + 1}, %bb.{n + 1}")
    return _function(lines, f"%{size}")


def early_exits(size):
    lines = []
    for n in range(size):
        lines += [f"G_BRCOND %uniform, %bb.{size + 1}", f"G_BR %bb.{n + 1}", f"bb.{n + 1}:"]
        lines.append(f"%{n + 1}:_(s32) = G_MUL %{n}, %x")
    incoming = ", ".join(f"%{n}, %bb.{n}" for n in range(size + 1))
    return _function([*lines, f"bb.{size + 1}:", f"%last:_(s32) = G_PHI {incoming}"], "%last")


def copied_exits(size):
    """Each value of the phi is a copy, which the passes replace."""
    lines = []
    for n in range(size):
        lines += [f"%c{n}:_(s32) = COPY %{n}", f"G_BRCOND %uniform, %bb.{size + 1}"]
        lines += [f"G_BR %bb.{n + 1}", f"bb.{n + 1}:", f"%{n + 1}:_(s32) = G_MUL %{n}, %x"]
    incoming = "".join(f"%c{n}, %bb.{n}, " for n in range(size)) + f"%{size}, %bb.{size}"
    return _function([*lines, f"bb.{size + 1}:", f"%last:_(s32) = G_PHI {incoming}"], "%last")


def loops(size):
    lines = []
    for n in range(0, size, 2):
        incoming = f"%{n}, %bb.{n}, %{n + 2}, %bb.{n + 1}"
        lines += [f"bb.{n + 1}:", f"%{n + 1}:_(s32) = G_PHI {incoming}"]
        lines += [
            f"%{n + 2}:_(s32) = G_MUL %{n + 1}, %x",
            f"%c{n}:_(s1) = G_ICMP intpred(ne), %s, %s",
        ]
        lines += [f"G_BRCOND %c{n}, %bb.{n + 1}", f"G_BR %bb.{n + 2}", f"bb.{n + 2}:"]
    return _function(lines, f"%{size}")


def nested_ifs(size):
    """Divergent ones, each of which merges a boolean."""
    depth, lines = size // 2, []
    call = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn"
    for n in range(depth):
        lines += [f"%{n + 1}:_(s32) = G_MUL %{n}, %x"]
        lines += [f"%c{n}:_(s1) = G_ICMP intpred(ne), %{n + 1}, %zero"]
        lines += [f"%t{n}:_(s1), %m{n}:_(s64) = {call}.if), %c{n}"]
        lines += [f"G_BRCOND %t{n}, %bb.{n + 1}", f"G_BR %bb.{2 * depth - n}", f"bb.{n + 1}:"]
    lines.append(f"%b{depth}:_(s1) = G_ICMP intpred(ult), %0, %x")
    for n in reversed(range(depth)):
        join = 2 * depth - n
        incoming = f"%c{n}, %bb.{n}, %b{n + 1}, %bb.{join - 1}"
        lines += [f"bb.{join}:", f"%b{n}:_(s1) = G_PHI {incoming}", f"{call}.end.cf), %m{n}"]
    return _function([*lines, "%last:_(s32) = G_ZEXT %b0"], "%last")


def ifs_in_a_loop(size):
    depth = size // 2
    again = f"G_BRCOND %uniform, %bb.{2 * depth + 1}\n    bb.{2 * depth + 2}:\n    "
    entry = f"bb.{2 * depth + 1}:\n    %1:"
    text = nested_ifs(size).replace("%c0, %bb.0", f"%c0, %bb.{2 * depth + 1}")
    return text.replace("%1:", entry).replace("%last:", again + "%last:")


def continues(size):
    lines = ["bb.1:"]
    for n in range(size):
        lines += [f"%{n + 1}:_(s32) = G_MUL %{n}, %x"]
        lines += [f"%c{n}:_(s1) = G_ICMP intpred(ult), %{n + 1}, %zero"]
        lines += [f"G_BRCOND %c{n}, %bb.1", f"G_BR %bb.{n + 2}", f"bb.{n + 2}:"]
    return _function(lines, f"%{size}")


def phis(size):
    """All in one block, of uniform booleans."""
    lines = ["%other:_(s1) = G_ICMP intpred(ult), %s, %zero", "G_BRCOND %uniform, %bb.2"]
    lines += ["bb.1:", "bb.2:"]
    lines += (f"%b{n}:_(s1) = G_PHI %uniform, %bb.0, %other, %bb.1" for n in range(size))
    lines += (f"%{n + 1}:_(s32) = G_SELECT %b{n}, %{n}, %x" for n in range(size))
    return _function(lines, f"%{size}")


def hints(size):
    """A chain of hints, each of which something else reads too."""
    lines = ["%1:_(s32) = G_MUL %0, %x"]
    for n in range(size // 2):
        lines.append(f"%{2 * n + 2}:_(s32) = G_ASSERT_ZEXT %{2 * n}, {31 - n % 2}")
        lines.append(f"%{2 * n + 3}:_(s32) = G_ADD %{2 * n + 1}, %{2 * n + 2}")
    return _function(lines, f"%{size // 2 * 2 + 1}")


def inserts(size):
    lines = ["%v0:_(<4 x s32>) = COPY $vgpr4_vgpr5_vgpr6_vgpr7", "%one:_(s32) = G_CONSTANT i32 1"]
    for n in range(size // 2):
        lines.append(f"%v{n + 1}:_(<4 x s32>) = G_INSERT_VECTOR_ELT %v{n}, %{n}, %zero")
        lines.append(f"%e{n}:_(s32) = G_EXTRACT_VECTOR_ELT %v{n + 1}, %one")
        lines.append(f"%{n + 1}:_(s32) = G_MUL %e{n}, %{n}")
    return _function(lines, f"%{size // 2}")


SHAPES = {
    shape.__name__: shape
    for shape in (
        chain,
        copies,
        negations,
        casts,
        offsets,
        blocks,
        diamonds,
        early_exits,
        copied_exits,
        loops,
        nested_ifs,
        ifs_in_a_loop,
        continues,
        phis,
        hints,
        inserts,
    )
}


def _timed(name, action, *arguments):
    start = time.process_time()
    result = action(*arguments)
    print(f"{time.process_time() - start:7.2f} s  {name}", flush=True)
    return result


if __name__ == "__main__":
    from amdgpu_isel.cli.garbage import collect_rarely
    from amdgpu_isel.interpret import check

    collect_rarely()
    target = amdgpu_isel.subtarget("gfx900")
    (function,) = _timed("read", amdgpu_isel.parse, SHAPES[sys.argv[1]](int(sys.argv[2])))
    before = function.copy()
    for name in pipeline.PASSES:
        _timed(name, pipeline.run_pass, name, function, target, amdgpu_isel.Options(batch=False))
    _timed("write", str, function)
    _timed("-verify-machineinstrs", verify, function, target)
    print(_timed("verify", check, before, function, target))
