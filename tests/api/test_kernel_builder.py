"""Built kernels compute what numpy does, and llc describes them as it does the same IR."""

import re
import subprocess
import sys

import numpy as np
import pytest

import amdgpu_isel
from amdgpu_isel import KernelBuilder, interpret, toolchain
from amdgpu_isel.check import verify
from amdgpu_isel.explain import explain
from amdgpu_isel.interpret import Buffer
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import intrinsic
from amdgpu_isel.mir.types import bf16, p1, p4, s1, s8, s16, s32, s64, v3s32, vector
from support.llvm import needs_llvm, run

CHIPS = ["gfx900", "gfx942", "gfx1100", "gfx1200"]
TARGETS = [
    *((chip, "") for chip in (*CHIPS, "gfx700")),
    ("gfx1100", "+wavefrontsize64"),
    ("gfx900", "+enable-flat-scratch"),
]


def run_generic_and_selected(kernel, arguments, **launch):
    """What each leaves in the first argument."""
    (generic,) = amdgpu_isel.parse(str(kernel.finish()))
    selected = amdgpu_isel.select(generic)
    verify(selected, kernel.subtarget)
    for function in generic, selected:
        out = arguments[0].copy()
        interpret.run(function, kernel.subtarget, arguments=[Buffer(out), *arguments[1:]], **launch)
        yield out


def nested_loops(target):
    """For each i below n: the sum of the odd x[j] with j < i, three times, and how many steps."""
    k = KernelBuilder("sums", target, {"out": p1, "x": p1, "n": s32}, workgroup_size=8)
    out, x, n = k.arguments
    i, zero, one = k.global_id(), k.constant(s32, 0), k.constant(s32, 1)
    total, steps, seen = k.variable(zero), k.variable(zero), k.variable(k.constant(s1, 0))
    with k.when(k.icmp("ult", i, n)), k.loop(0, 5, 2), k.loop(0, i) as j:
        steps.value = k.build(op.G_ADD, s32, steps.value, one)
        value = k.load(s32, k.element(x, j, s32))
        with k.when(k.build(op.G_TRUNC, s1, value)):
            total.value = k.build(op.G_ADD, s32, total.value, value)
            seen.value = k.constant(s1, 1)
    results = [total.value, steps.value, k.build(op.G_ZEXT, s32, seen.value)]
    address = k.element(out, i, v3s32)
    for number, result in enumerate(results):
        k.store(result, k.offset_pointer(address, 4 * number))
    return k


@pytest.mark.parametrize(("chip", "features"), TARGETS)
def test_loops_and_branches_agree_with_numpy(chip, features):
    x = np.array([2, 4, 7, 1, 8, 3, 3, 6, 9, 0, 5, 2, 1, 1, 1, 1], np.uint32)
    index = np.arange(16)
    sums = 3 * (np.cumsum(x * (x & 1)) - x * (x & 1))
    expected = np.stack([sums, 3 * index, sums > 0], axis=1) * (index < 13)[:, None]
    kernel = nested_loops(amdgpu_isel.subtarget(chip, features))
    arguments = [np.ones((16, 3), np.uint32), Buffer(x), np.uint32(13)]
    for out in run_generic_and_selected(kernel, arguments, lanes=8, workgroups=2):
        np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("chip", CHIPS)
def test_a_choice_between_constants_differs_by_lane(chip):
    k = KernelBuilder("choose", chip, {"out": p1}, workgroup_size=4)
    i, chosen = k.workitem_id(), k.variable(k.constant(s32, 5))
    with k.when(k.icmp("ult", i, k.constant(s32, 2))):
        chosen.value = k.constant(s32, 7)
    k.store(chosen.value, k.element(k.arguments[0], i, s32))
    for out in run_generic_and_selected(k, [np.zeros(4, np.uint32)], lanes=4):
        assert out.tolist() == [7, 7, 5, 5]


@pytest.mark.parametrize("chip", CHIPS)
def test_arguments_of_every_size_arrive(chip):
    types = {"out": p1, "a": s8, "b": s16, "c": s8, "d": s64, "e": s32}
    k = KernelBuilder("echo", chip, types, workgroup_size=1)
    out, *values = k.arguments
    for number, value in enumerate(values):
        k.store(k.resize(op.G_ZEXT, s64, value), k.offset_pointer(out, 8 * number))
    given = [np.uint8(201), np.uint16(60_000), np.uint8(3), np.uint64(1 << 40), np.uint32(77)]
    for out in run_generic_and_selected(k, [np.zeros(5, np.uint64), *given], lanes=1):
        assert out.tolist() == given


def reversal(chip, size):
    k = KernelBuilder("reverse", chip, {"data": p1}, workgroup_size=size)
    _, staged = k.local_array(3, s8), k.local_array(size, s32)
    i = k.workitem_id()
    address = k.element(k.arguments[0], i, s32)
    k.store(k.load(s32, address), k.element(staged, i, s32))
    k.barrier()
    mirrored = k.build(op.G_SUB, s32, k.constant(s32, size - 1), i)
    k.store(k.load(s32, k.element(staged, mirrored, s32)), address)
    return k


@pytest.mark.parametrize("chip", ["gfx700", *CHIPS])
def test_work_items_exchange_values_through_lds(chip):
    data = np.arange(32, dtype=np.uint32)
    for out in run_generic_and_selected(reversal(chip, 32), [data], lanes=32):
        np.testing.assert_array_equal(out, data[::-1])


REVERSAL_IR = """
@staged = addrspace(3) global [1040 x i8] poison, align 16
define amdgpu_kernel void @reverse(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="256,256" {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr i32, ptr addrspace(1) %data, i32 %i
  %own = load i32, ptr addrspace(1) %address
  %to = getelementptr i32, ptr addrspace(3) @staged, i32 %i
  store i32 %own, ptr addrspace(3) %to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirrored = sub i32 255, %i
  %from = getelementptr i32, ptr addrspace(3) @staged, i32 %mirrored
  %other = load i32, ptr addrspace(3) %from
  store i32 %other, ptr addrspace(1) %address
  ret void
}
"""


@needs_llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_a_barrier_orders_memory_as_llc_does(chip):
    def synchronization(assembly):
        wanted = r"\t(s_barrier.*|\w+_(?:inv|wb).*|ds_\w+|\.amdhsa_group_segment.*)"
        return re.findall(wanted, assembly)

    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-global-isel"]
    ours = toolchain.assembly(amdgpu_isel.select(reversal(chip, 256).finish()))
    assert synchronization(ours) == synchronization(run("llc", *flags, stdin=REVERSAL_IR))
    assert "s_barrier" in ours


# The intrinsics whose results a kernel stores, and its work-group's size.
INPUTS = {
    "nothing": ([], (64, 1, 1)),
    "plane": (["workitem.id.x", "workitem.id.y", "workitem.id.z", "workgroup.id.y"], (32, 8, 1)),
    "depth": (["workitem.id.z", "workgroup.id.z"], (4, 1, 4)),
    "packet": (["dispatch.ptr", "queue.ptr", "dispatch.id", "workgroup.id.z"], (1, 1, 1)),
}
POINTER = p4, "ptr addrspace(4)"
RESULTS = {"dispatch.ptr": POINTER, "queue.ptr": POINTER, "dispatch.id": (s64, "i64")}


def built(name, target):
    inputs, size = INPUTS[name]
    arguments = {"h": s16, "out": p1, "v": v3s32, "b": s8} if inputs else {}
    k = KernelBuilder(name, target, arguments, workgroup_size=size)
    for number, each in enumerate(inputs):
        value = k.build(intrinsic(f"llvm.amdgcn.{each}"), RESULTS.get(each, [s32])[0])
        k.store(value, k.offset_pointer(k.arguments[1], 16 * number))
    return k.finish()


def written_in_ir(name, node):
    inputs, size = INPUTS[name]
    arguments = "i16 %h, ptr addrspace(1) %out, <3 x i32> %v, i8 %b" if inputs else ""
    items = np.prod(size)
    lines = [
        f'define amdgpu_kernel void @{name}({arguments}) "amdgpu-flat-work-group-size"='
        f'"{items},{items}" !reqd_work_group_size !{node} {{'
    ]
    for number, each in enumerate(inputs):
        ty = RESULTS.get(each, [s32, "i32"])[1]
        lines += [
            f"%v{number} = call {ty} @llvm.amdgcn.{each}()",
            f"%p{number} = getelementptr i8, ptr addrspace(1) %out, i64 {16 * number}",
            f"store {ty} %v{number}, ptr addrspace(1) %p{number}",
        ]
    sizes = ", ".join(f"i32 {each}" for each in size)
    return "\n".join([*lines, "ret void", "}", f"!{node} = !{{{sizes}}}", ""])


def description(assembly, name):
    """A kernel's descriptor and metadata, less the counts that register allocation decides."""
    descriptor = re.search(rf"(?s)\.amdhsa_kernel {name}\n.*?\.end_amdhsa_kernel", assembly)[0]
    kernels = re.split(r"\n  - |\namdhsa", assembly.partition("amdhsa.kernels:")[2])
    (metadata,) = (text for text in kernels if f" {name}.kd" in text)
    allocated = r"next_free|reserve_|accum_offset|[sva]gpr_count:|inst_pref_size"
    lines = f"{descriptor}\n{metadata}".splitlines()
    return [line.strip() for line in lines if not re.search(allocated, line)]


def input_registers(text, name):
    info = re.search(rf"(?s)\nname: +{name}\n.*?argumentInfo:((?:\n    [^\n]*)+)", text)[1]
    return info.split()


@needs_llvm
@pytest.mark.parametrize(("chip", "features"), TARGETS)
def test_llc_describes_the_same_ir_alike(chip, features):
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", f"-mattr={features}"]
    ir = "".join(written_in_ir(name, node) for node, name in enumerate(INPUTS))
    ir = run("opt", *flags, "-passes=amdgpu-attributor", "-S", stdin=ir)
    translated = run("llc", *flags, "-global-isel", "-stop-after=irtranslator", stdin=ir)
    direct = run("llc", *flags, "-global-isel", stdin=ir)
    for name in INPUTS:
        module = built(name, amdgpu_isel.subtarget(chip, features))
        assert input_registers(str(module), name) == input_registers(translated, name)
        ours = toolchain.assembly(amdgpu_isel.select(module))
        assert description(ours, name) == description(direct, name)


@needs_llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_llc_accepts_the_control_flow(chip):
    selected = amdgpu_isel.select(nested_loops(chip).finish())
    text = toolchain.for_llc(selected)
    resume = ["-x", "mir", "-global-isel", "-start-after=instruction-select"]
    assert "s_endpgm" in run("llc", f"-mcpu={chip}", *resume, "-verify-machineinstrs", stdin=text)


@needs_llvm
@pytest.mark.parametrize(("chip", "needs_queue"), [("gfx803", True), ("gfx900", False)])
def test_a_trap_asks_for_the_queue_where_it_needs_it(chip, needs_queue):
    k = KernelBuilder("fail", chip, {}, workgroup_size=64)
    k.emit(op.G_TRAP, (), ())
    assembly = toolchain.assembly(amdgpu_isel.select(k.finish()))
    assert ("hidden_queue_ptr" in assembly) == needs_queue


@pytest.mark.parametrize(
    ("name", "target", "arguments", "size", "message"),
    [
        ("a b", "gfx900", {}, 64, "cannot name a kernel"),
        ("k", "tahiti", {}, 64, "lacks flat addresses"),
        ("k", amdgpu_isel.subtarget("gfx900", triple="amdgcn--amdpal"), {}, 64, "for amdhsa"),
        ("k", "gfx900", {"flag": s1}, 64, "argument 'flag'"),
        ("k", "gfx900", {}, (64, 32), "1 to 1024 work-items"),
        ("k", "gfx900", {"scale": "float"}, 64, "argument 'scale'"),
        ("k", "gfx900", {}, 0, "1 to 1024 work-items"),
    ],
)
def test_a_bad_start_is_refused(name, target, arguments, size, message):
    with pytest.raises(amdgpu_isel.Error, match=message):
        KernelBuilder(name, target, arguments, workgroup_size=size)


def test_a_bad_body_is_refused():
    k = KernelBuilder("k", "gfx900", {"out": p1}, workgroup_size=64)
    with pytest.raises(amdgpu_isel.Error, match="must be s1"), k.when(k.workitem_id()):
        pass
    with pytest.raises(amdgpu_isel.Error, match="65536 bytes of LDS"):
        k.local_array(16_385, s32)
    with k.loop(0, 4), pytest.raises(amdgpu_isel.Error, match="inside a `when` or a `loop`"):
        k.finish()
    k.build(op.G_ADD, s32, k.workitem_id(), k.constant(s64, 1))
    with pytest.raises(amdgpu_isel.InvalidMIRError, match="G_ADD"):
        k.finish()


def test_a_value_cannot_leave_its_branch_but_through_a_variable():
    k = KernelBuilder("k", "gfx900", {"out": p1}, workgroup_size=64)
    with k.when(k.icmp("eq", k.workitem_id(), k.workgroup_id())):
        inner = k.workitem_id()
    k.store(inner, k.arguments[0])
    with pytest.raises(amdgpu_isel.InvalidMIRError, match="G_STORE"):
        k.finish()


def test_the_commands_start_without_the_builder_or_the_vocabulary():
    script = "import sys, amdgpu_isel.cli.llc; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "amdgpu_isel" in loaded
    assert not loaded & {"amdgpu_isel.api.kernel", "amdgpu_isel.rules"}


@pytest.mark.parametrize(
    ("built_for", "other", "reason"),
    [
        ("gfx1030", "gfx900", "with wavefrontsize32"),
        ("gfx1030", amdgpu_isel.subtarget("gfx1030", "+wavefrontsize64"), "with wavefrontsize32"),
        ("gfx900", "gfx942", "without flat-scratch-enabled"),
        ("gfx1101", "gfx1200", "without architected-sgprs"),
    ],
)
def test_a_kernel_is_refused_on_a_chip_that_it_does_not_suit(built_for, other, reason):
    stored = str(KernelBuilder("f", built_for, {"out": p1}, workgroup_size=64).finish())
    with pytest.raises(amdgpu_isel.TargetError, match=f"f was built for a chip {reason}"):
        amdgpu_isel.select(amdgpu_isel.parse(stored), other)


def test_a_kernel_suits_a_chip_that_differs_only_in_what_it_does_not_use():
    k = KernelBuilder("f", "gfx900", {"out": p1}, workgroup_size=(8, 8))
    k.store(k.global_id(0), k.arguments[0])
    assert amdgpu_isel.select(k.finish(), "gfx90a")["f"].header.flag("selected")
    k.store(k.global_id(1), k.arguments[0])
    with pytest.raises(amdgpu_isel.TargetError, match="without packed-tid"):
        amdgpu_isel.select(k.finish(), "gfx90a")


def test_an_element_may_have_a_constant_index():
    k = KernelBuilder("f", "gfx900", {"out": p1}, workgroup_size=1)
    k.store(k.constant(s32, 7), k.element(k.arguments[0], 2, s32))
    for out in run_generic_and_selected(k, [np.zeros(3, np.uint32)], lanes=1):
        assert out.tolist() == [0, 0, 7]


def test_a_module_is_not_taken_for_a_function_nor_the_reverse():
    module = KernelBuilder("f", "gfx900", {}, workgroup_size=1).finish()
    for use in interpret.run, explain:
        with pytest.raises(TypeError, match=r"module\[name\]"):
            use(module, "gfx900")
    with pytest.raises(TypeError, match="expected a Module"):
        toolchain.assembly(module["f"])


MEANINGLESS = {
    "expected numbers, not pointers": lambda k, out, n: k.build(op.G_MUL, p1, out, out),
    "the same number of elements": lambda k, out, n: k.build(op.G_CTPOP, v3s32, n),
    "at most that of the type": lambda k, out, n: k.build(op.G_ASSERT_ZEXT, s32, n, 77),
}


@pytest.mark.parametrize("reason", MEANINGLESS)
def test_code_that_means_nothing_is_refused_as_it_would_be_in_a_file(reason):
    k = KernelBuilder("k", "gfx1100", {"out": p1, "n": s32}, workgroup_size=32)
    k.store(MEANINGLESS[reason](k, *k.arguments), k.arguments[0])
    with pytest.raises(amdgpu_isel.InvalidMIRError, match=reason):
        k.finish()


def test_an_edit_that_means_nothing_stops_every_pass():
    k = KernelBuilder("k", "gfx1100", {"out": p1}, workgroup_size=32)
    k.store(k.workitem_id(), k.element(k.arguments[0], k.workitem_id(), s32))
    function = k.finish()["k"]
    *_, address = (instr for instr in function.instructions() if instr.opcode is op.G_PTR_ADD)
    address.update(op.G_MUL, uses=[address.uses[0]] * 2)
    with pytest.raises(amdgpu_isel.CompileError, match=r"G_MUL.*not pointers"):
        amdgpu_isel.select(function)
    assert "not pointers" in explain(function).failure.reason


def a_kernel():
    return KernelBuilder("k", "gfx900", {"out": p1}, workgroup_size=64)


@pytest.mark.parametrize(
    ("value", "pattern"),
    [
        *((1.0, 0x3F80), (-0.0, 0x8000), (2.0**-133, 0x0001), (2.0**-134, 0x0000)),
        *((1 + 2**-8, 0x3F80), (1 + 3 * 2**-8, 0x3F82), (1 + 2**-8 + 2**-40, 0x3F81)),
        *((3.39e38, 0x7F7F), (3.4e38, 0x7F80), (-1.7e308, 0xFF80), (float("nan"), 0x7FC0)),
    ],
)
def test_a_bfloat_constant_is_the_nearest_one(value, pattern):
    assert a_kernel().float_constant(bf16, value).definition.uses[0].pattern == pattern


@pytest.mark.parametrize(
    ("ty", "alignment"), [(vector(3, s16), 2), (v3s32, 4), (s64, 8), (vector(8, s32), 16)]
)
def test_a_plain_access_claims_only_the_alignment_of_a_packed_array(ty, alignment):
    k = a_kernel()
    address = k.element(k.local_array(4, ty), 1, ty)
    value = k.load(ty, address)
    accesses = value.definition.memory + k.store(value, address).memory
    assert [access.align for access in accesses] == [alignment] * 2


@pytest.mark.parametrize("bounds", [(0, 2**31, 2**29), (0, 8, 2**32 + 1), (-(2**31) - 1, 0)])
def test_a_bound_that_would_wrap_is_refused(bounds):
    with pytest.raises(amdgpu_isel.Error, match="signed 32-bit"), a_kernel().loop(*bounds):
        pass


def test_numpy_s_integers_serve_as_bounds_and_indices():
    k = a_kernel()
    with k.loop(np.int32(0), np.int64(5)) as i:
        k.store(i, k.element(k.arguments[0], np.int32(1), s32))
    out = np.zeros(2, np.uint32)
    interpret.run(k.finish()["k"], k.subtarget, arguments=[Buffer(out)])
    assert out.tolist() == [0, 4]


def test_a_float_is_never_taken_for_an_integer_that_was_built_before():
    k = a_kernel()
    k.constant(s32, 1)
    with pytest.raises(TypeError):
        k.constant(s32, 1.0)


def test_a_variable_ends_with_its_region():
    k = a_kernel()
    one = k.constant(s32, 1)
    with k.when(k.icmp("eq", k.workitem_id(), one)):
        inner = k.variable(one)
    with pytest.raises(amdgpu_isel.Error, match="has ended"):
        inner.value = one


def test_a_size_in_a_small_integer_type_does_not_wrap():
    k = a_kernel()
    k.local_array(np.uint8(100), s32)
    assert k.function.header.number("machineFunctionInfo.ldsSize") == 400
    with pytest.raises(amdgpu_isel.Error, match="1024 work-items"):
        KernelBuilder("k", "gfx900", {}, workgroup_size=[np.uint8(32), np.uint8(64)])
