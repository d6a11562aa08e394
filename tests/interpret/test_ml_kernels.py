"""Kernels of several waves, with LDS, barriers and matrix instructions, agree with numpy."""

import re

import numpy as np
import pytest

from amdgpu_isel import Error, Options, select, subtarget
from amdgpu_isel.interpret import Buffer, check, run
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.rules import M, SelectionRules, amdgcn, mods, variables
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain.frontend import translated

RANDOM = np.random.default_rng(0)
GLOBAL, LOCAL = "ptr addrspace(1)", "ptr addrspace(3)"


class Source:
    """Writes LLVM IR, one line to a call. A line that has a result gives its name."""

    def __init__(self, cpu):
        self.chip, self.lines = subtarget(cpu, triple="amdgcn-amd-amdhsa"), []
        self.item = self("call i32 @llvm.amdgcn.workitem.id.x()")
        self.lane, self.wave = (
            self(f"{op} i32 {self.item}, {self.chip.wave_size}") for op in ("urem", "udiv")
        )

    def __call__(self, line):
        name = f"%v{len(self.lines)}"
        self.lines.append(line if line.startswith(("store", "call void")) else f"{name} = {line}")
        return name

    def index(self, *terms):
        """The sum of the products of pairs."""
        total = 0
        for value, factor in terms:
            total = self(f"add i32 {total}, {self(f'mul i32 {value}, {factor}')}")
        return total

    def at(self, ty, base, *terms):
        space = LOCAL if base[0] == "@" else GLOBAL
        address = self(f"getelementptr {ty}, {space} {base}, i32 {self.index(*terms)}")
        return f"{space} {address}, align {2 if ty == 'half' else 4}"

    def barrier(self):
        is_split = self.chip.has("split-barriers")
        for rest in (".signal(i32 -1)", ".wait(i16 -1)") if is_split else ["()"]:
            self(f"call void @llvm.amdgcn.s.barrier{rest}")

    def across_lanes(self, operation, value, distances):
        for distance in distances:
            address = self(f"shl i32 {self(f'xor i32 {self.lane}, {distance}')}, 2")
            word = self(f"bitcast float {value} to i32")
            word = self(f"call i32 @llvm.amdgcn.ds.bpermute(i32 {address}, i32 {word})")
            value = self(operation.format(value, self(f"bitcast i32 {word} to float")))
        return value

    def tile_product(self, left, right, depth):
        """16 rows times 16 columns, each `depth` halves in memory. Gives (row, column, value)."""
        low, group = (self(f"{op} i32 {self.lane}, 16") for op in ("urem", "udiv"))
        call, held, results, rows = PRODUCTS[self.chip.name]
        factor, sums, total = f"<{held} x half>", f"<{results} x float>", "zeroinitializer"
        for step in range(0, depth, 16):
            terms = (low, depth), (group, held % 16), (step, 1)
            a, b = (
                self(f"load {factor}, {self.at('half', base, *start, *terms)}")
                for base, *start in (left, right)
            )
            total = self(
                f"call {sums} " + call.format(f"{factor} {a}, {factor} {b}, {sums} {total}")
            )
        return [
            (
                self.index((group, rows[0]), (at, rows[1])),
                low,
                self(f"extractelement {sums} {total}, i32 {at}"),
            )
            for at in range(results)
        ]

    def kernel(self, pointers, size):
        arguments = ", ".join(f"{GLOBAL} %{name}" for name in pointers)
        body = "\n  ".join(self.lines)
        declared = re.findall(r"call (?:afn )?(\S+|<.*?>) (@[\w.]+)\((.*)\)", body)
        declarations = {
            f"declare {result} {name}({re.sub(r' [^ ]+(?=,|$)', '', operands)})"
            for result, name, operands in declared
        }
        head = "\n".join(sorted(declarations))
        head = re.sub(
            r"(?m)^.*(mfma|barrier).*",
            lambda m: re.sub(r"i\d+(?=[,)])", r"\g<0> immarg", m[0]),
            head,
        )
        text = f"""
target triple = "amdgcn-amd-amdhsa"
{head}
@lds = external addrspace(3) global [0 x i8], align 32
define amdgpu_kernel void @k({arguments}) #0 {{
  {body}
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{size}" "amdgpu-no-dispatch-ptr" {UNUSED} }}
"""
        return translated(IRModule(text), TargetChoice.of(self.chip), True)["k"]


UNUSED = '"amdgpu-no-implicitarg-ptr" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z"'
# The intrinsic, the halves and the results in a lane, and the rows from one group of 16 lanes to
# the next and from one result to the next.
PRODUCTS = {
    "gfx942": ("@llvm.amdgcn.mfma.f32.16x16x16f16({}, i32 0, i32 0, i32 0)", 4, 4, (4, 1)),
    "gfx1100": ("@llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16({})", 16, 8, (1, 2)),
    "gfx1201": ("@llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16({})", 8, 8, (8, 1)),
}
MAX, ADD = "call float @llvm.maxnum.f32(float {}, float {})", "fadd float {}, {}"


def matmul(cpu):
    """Four waves bring 16 rows of A into LDS, and each multiplies them by 16 columns of B."""
    ir = Source(cpu)
    group, share = ir("call i32 @llvm.amdgcn.workgroup.id.x()"), 16 * 32 // (4 * ir.chip.wave_size)
    part = ir(f"load <{share} x half>, {ir.at('half', '%a', (group, 512), (ir.item, share))}")
    ir(f"store <{share} x half> {part}, {ir.at('half', '@lds', (ir.item, share))}")
    ir.barrier()
    for row, column, value in ir.tile_product(["@lds"], ["%b", (ir.wave, 512)], 32):
        place = ir.at("float", "%c", (group, 1024), (row, 64), (ir.wave, 16), (column, 1))
        ir(f"store float {value}, {place}")
    return ir.kernel("abc", 4 * ir.chip.wave_size), ir.chip


def softmax(cpu):
    """256 work-items reduce a row, first within each wave and then through LDS."""
    ir = Source(cpu)
    size, group = ir.chip.wave_size, ir("call i32 @llvm.amdgcn.workgroup.id.x()")

    def reduced(operation, value):
        value = ir.across_lanes(operation, value, [1 << n for n in range(size.bit_length() - 1)])
        ir.barrier()
        ir(f"store float {value}, {ir.at('float', '@lds', (ir.wave, 1))}")
        ir.barrier()
        total, *parts = (
            ir(f"load float, {ir.at('float', '@lds', (n, 1))}") for n in range(256 // size)
        )
        for part in parts:
            total = ir(operation.format(total, part))
        return total

    x = ir(f"load float, {ir.at('float', '%x', (group, 256), (ir.item, 1))}")
    power = ir(f"call float @llvm.exp.f32(float {ir(f'fsub float {x}, {reduced(MAX, x)}')})")
    share = ir(f"fdiv float {power}, {reduced(ADD, power)}")
    ir(f"store float {share}, {ir.at('float', '%y', (group, 256), (ir.item, 1))}")
    return ir.kernel("xy", 256), ir.chip


def attention(cpu):
    """Each of two waves weighs 16 queries against 16 keys, and then sums for the other's."""
    ir = Source(cpu)
    for row, column, score in ir.tile_product(["%q", (ir.wave, 256)], ["%k"], 16):
        shifted = ir(f"fsub float {score}, {ir.across_lanes(MAX, score, (1, 2, 4, 8))}")
        power = ir(f"call afn float @llvm.exp2.f32(float {shifted})")
        weight = ir(f"fdiv afn float {power}, {ir.across_lanes(ADD, power, (1, 2, 4, 8))}")
        place = ir.at("half", "@lds", (ir.wave, 256), (row, 16), (column, 1))
        ir(f"store half {ir(f'fptrunc float {weight} to half')}, {place}")
    ir.barrier()
    other = ir(f"xor i32 {ir.wave}, 1")
    for row, column, value in ir.tile_product(["@lds", (other, 256)], ["%v"], 16):
        ir(f"store float {value}, {ir.at('float', '%o', (other, 256), (row, 16), (column, 1))}")
    return ir.kernel("qkvo", 2 * ir.chip.wave_size), ir.chip


def results(make, cpu, inputs, shape, workgroups):
    generic, chip = make(cpu)
    for function in generic, select(generic, chip):
        out = np.zeros(shape, np.float32)
        run(function, chip, arguments=[*map(Buffer, (*inputs, out))], workgroups=workgroups)
        yield out


def numpy_softmax(powers):
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("cpu", PRODUCTS)
def test_matmul(cpu):
    a, b = (RANDOM.normal(size=(rows, 32)).astype(np.float16) for rows in (32, 64))
    for c in results(matmul, cpu, [a, b], (32, 64), 2):
        np.testing.assert_allclose(c, a.astype(float) @ b.T, atol=1e-5)


@pytest.mark.parametrize("cpu", ["gfx942", "gfx1201"])
def test_softmax(cpu):
    x = RANDOM.normal(0, 3, (2, 256)).astype(np.float32)
    for y in results(softmax, cpu, [x], x.shape, 2):
        np.testing.assert_allclose(y, numpy_softmax(np.exp(x.astype(float))), rtol=1e-5)


@pytest.mark.parametrize("cpu", PRODUCTS)
def test_attention(cpu):
    q, k, v = (RANDOM.normal(size=(rows, 16)).astype(np.float16) for rows in (32, 16, 16))
    for o in results(attention, cpu, [q, k, v], (32, 16), 1):
        np.testing.assert_allclose(
            o, numpy_softmax(np.exp2(q.astype(float) @ k.T)) @ v.T, atol=2e-3
        )


def test_error_bounds_pass_through_matrix_products():
    before, chip = attention("gfx942")
    after = select(before, chip)
    assert check(before, after, chip, trials=64).verdict == "equal"
    rules, (x,) = SelectionRules(), variables("x")
    rules.rule(amdgcn("rcp")(mods(x)), M.V_RSQ_F32_e64(x), bonus=50)
    wrong = select(before, chip, Options(rules=[rules]))
    assert check(before, wrong, chip, trials=64).verdict == "different"


def test_a_load_that_moves_above_a_barrier_is_a_difference():
    def exchange(is_early):
        ir = Source("gfx942")
        ir(f"store i32 {ir.item}, {ir.at('i32', '@lds', (ir.item, 1))}")
        ir.barrier()
        other = ir(f"xor i32 {ir.item}, 64")
        ir(f"store i32 {ir.item}, {ir.at('i32', '@lds', (other, 1), (1024, 1))}")
        if not is_early:
            ir.barrier()
        word = ir(f"load i32, {ir.at('i32', '@lds', (ir.item, 1), (1024, 1))}")
        if is_early:
            ir.barrier()
        ir(f"store i32 {word}, {ir.at('i32', '%y', (ir.item, 1))}")
        return ir.kernel("y", 128)

    assert check(exchange(False), exchange(False), "gfx942", trials=16).verdict == "equal"
    assert check(exchange(False), exchange(True), "gfx942", trials=16).verdict == "different"


def test_a_group_may_not_be_larger_than_the_kernel_allows():
    function, chip = softmax("gfx942")
    with pytest.raises(Error, match="at most 256"):
        run(function, chip, lanes=(16, 32))
