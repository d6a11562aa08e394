"""Code that is better than llc's GlobalISel's, from IR: each case is executed, and counted."""

import re

import pytest

import amdgpu_isel
from amdgpu_isel import Options
from amdgpu_isel.interpret import check
from amdgpu_isel.toolchain import compile_ir
from amdgpu_isel.toolchain.backend import assembly
from amdgpu_isel.toolchain.frontend import translate_ir
from support.llvm import needs_llvm

pytestmark = needs_llvm
GLOBAL = "ptr addrspace(1)"


def selected(ir, chip, **options):
    before = translate_ir(ir, chip)
    after = amdgpu_isel.select(before, chip, Options(**options))
    report = check(before["f"], after["f"], chip, trials=16)
    assert report, f"{report}\n{after['f']}"
    return after


def body(ir, chip, **options):
    return str(selected(ir, chip, **options)["f"]).partition("body:")[2]


def kernel(parameters, text):
    return f"""define amdgpu_kernel void @f({parameters}) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  {text}
  ret void
}}"""


WALK = """
  %first = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %trips = and i32 {limit}, 3
  br label %loop
loop:
  %at = phi ptr addrspace(1) [%first, %entry], [%next, %loop]
  %i = phi i32 [0, %entry], [%j, %loop]
  %mixed = xor i32 %i, %id
  store i32 %mixed, ptr addrspace(1) %at
  %next = getelementptr i32, ptr addrspace(1) %at, i64 5000
  %j = add i32 %i, 1
  %again = icmp ult i32 %i, %trips
  br i1 %again, label %loop, label %done
done:
"""


@pytest.mark.parametrize("chip", ["tahiti", "gfx900", "gfx1200"])
def test_a_loop_counts_and_steps_in_sgprs(chip):
    text = body(kernel(f"{GLOBAL} %p, i32 %n", WALK.format(limit="%n")), chip)
    assert not re.search(r":v\w+ = PHI|V_CMP|V_ADDC", text)


@pytest.mark.parametrize("chip", ["gfx900", "gfx1100"])
def test_each_lane_keeps_what_it_last_saw_of_a_scalar(chip):
    after = "%sum = add i32 %mixed, %n\n  store i32 %sum, ptr addrspace(1) %at"
    text = body(kernel(f"{GLOBAL} %p, i32 %n", WALK.format(limit="%id") + after), chip)
    assert re.search(r":sreg\w+ = PHI", text)
    assert "V_XAD" not in text


def test_a_uniform_quotient_goes_back_to_the_scalar_unit():
    ir = kernel(f"{GLOBAL} %p, i32 %a, i32 %b", f"%q = udiv i32 %a, %b\n store i32 %q, {GLOBAL} %p")
    text = body(ir, "gfx942")
    assert (text.count("V_READFIRSTLANE"), text.count("V_MUL_HI"), text.count("V_MAD")) == (1, 0, 0)


def test_arguments_come_with_one_load():
    text = f"""
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %work, label %done
work:
  store volatile i32 %id, {GLOBAL} %p
  store volatile i32 %n, {GLOBAL} %q
  br label %done
done:"""
    ir = kernel(f"{GLOBAL} %p, {GLOBAL} %q, i32 %n", text)
    assert body(ir, "gfx1100").count("S_LOAD") == 1
    assert body(ir, "gfx1100", like_llc=True).count("S_LOAD") > 1


def test_constants_come_out_of_buffer_offsets():
    stores = "".join(
        f"""
  %column{n} = or disjoint i32 %row, {n}
  %index{n} = add i32 %column{n}, %start
  %offset{n} = shl i32 %index{n}, 2
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(
      i32 %id, ptr addrspace(8) %r, i32 %offset{n}, i32 0, i32 0)"""
        for n in (1, 2, 7)
    )
    start = f"""
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(
      {GLOBAL} %p, i16 0, i64 9999, i32 0)
  %start = and i32 %n, 63
  %row = shl i32 %id, 3"""
    text = body(kernel(f"{GLOBAL} %p, i32 %n", start + stores), "gfx942")
    assert len(set(re.findall(r"BUFFER_STORE\w+ %\d+, (%\d+)", text))) == 1


@pytest.mark.parametrize(
    ("chip", "size", "align", "stores"),
    [("gfx900", 64, 16, 4), ("gfx900", 31, 1, 2), ("tahiti", 28, 4, 2), ("tahiti", 7, 2, 4)],
)
@pytest.mark.parametrize("call", ["memcpy", "memmove", "memset"])
def test_bulk_memory_moves_wide_pieces(call, chip, size, align, stores):
    source = "i8 %byte" if call == "memset" else f"{GLOBAL} align {align} %q"
    name = f"llvm.{call}.p1{'' if call == 'memset' else '.p1'}.i64"
    ir = f"""define void @f({GLOBAL} %p, {GLOBAL} %q, i8 %byte) {{
  call void @{name}({GLOBAL} align {align} %p, {source}, i64 {size}, i1 false)
  ret void
}}"""
    # A move may not write a byte twice, so its tail is in ever smaller pieces.
    assert body(ir, chip).count("_STORE_") <= stores + 3 * (call == "memmove")


@pytest.mark.parametrize(("ty", "space", "loads"), [("<5 x i8>", 1, 2), ("<4 x i16>", 3, 1)])
def test_small_elements_go_in_words(ty, space, loads):
    pointer = f"ptr addrspace({space})"
    ir = f"""define void @f({pointer} %p, {pointer} %q) {{
  %v = load {ty}, {pointer} %q, align 4
  store {ty} %v, {pointer} %p, align 4
  ret void
}}"""
    assert len(re.findall("_LOAD_|DS_READ", body(ir, "gfx900"))) == loads


def test_packed_floats_read_their_words_in_place():
    ir = """define <2 x float> @f(ptr addrspace(1) %p, float %x, <2 x float> %y) {
  %all = load volatile <4 x float>, ptr addrspace(1) %p
  %swapped = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 3, i32 2>
  %one = insertelement <2 x float> poison, float %x, i32 0
  %both = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
  %r = call <2 x float> @llvm.fma.v2f32(<2 x float> %swapped, <2 x float> %both, <2 x float> %y)
  ret <2 x float> %r
}"""
    text = assembly(selected(ir, "gfx942"), "gfx942")
    assert re.search(r"v_pk_fma_f32 .* op_sel:\[1,0,0\] op_sel_hi:\[0,0,1\]", text)


def test_packed_floats_swap_the_words_of_a_lone_pair():
    ir = """define <2 x float> @f(ptr addrspace(1) %p, <2 x float> %y) {
  %pair = load volatile <2 x float>, ptr addrspace(1) %p
  %swapped = shufflevector <2 x float> %pair, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %r = call <2 x float> @llvm.fma.v2f32(<2 x float> %swapped, <2 x float> %y, <2 x float> %y)
  ret <2 x float> %r
}"""
    text = assembly(selected(ir, "gfx942"), "gfx942")
    assert re.search(r"v_pk_fma_f32 .* op_sel:\[1,0,0\] op_sel_hi:\[0,1,1\]", text)


def test_elements_are_computed_one_after_another():
    ir = """define <16 x float> @f(<16 x i64> %x) {
  %r = sitofp <16 x i64> %x to <16 x float>
  %back = fptosi <16 x float> %r to <16 x i64>
  %over = icmp sgt <16 x i64> %back, %x
  %less = fadd <16 x float> %r, splat (float -1.0)
  %down = select <16 x i1> %over, <16 x float> %less, <16 x float> %r
  ret <16 x float> %down
}"""
    names = re.findall(r"V_CVT_F32_I32|V_CMP_GT_I64", body(ir, "fiji"))
    assert names == ["V_CVT_F32_I32", "V_CMP_GT_I64"] * 16


def test_arguments_on_the_stack_do_not_pad_the_frame():
    ir = """define i32 @f(<32 x i32> %x) {
  %last = extractelement <32 x i32> %x, i32 31
  ret i32 %last
}"""
    assert "ScratchSize: 8" in assembly(selected(ir, "gfx900"), "gfx900")


def test_arguments_behind_a_header_keep_their_pointers_in_pairs():
    ir = 'target triple = "amdgcn--"\n' + kernel(
        f"{GLOBAL} %p, i32 %a, i32 %b",
        f"%sum = add i32 %a, %b\n  store i32 %sum, {GLOBAL} %p",
    )
    code = assembly(selected(ir, "gfx900"))
    assert (code.count("s_load_"), code.count("s_mov_")) == (1, 0)


STORE_ID = f"%at = getelementptr i32, {GLOBAL} %p, i32 %id\n  store i32 {{}}, {GLOBAL} %at"


@pytest.mark.parametrize(
    ("text", "is_masked"),
    [
        (STORE_ID.format("%id"), False),
        ("%y = call i32 @llvm.amdgcn.workitem.id.y()\n  " + STORE_ID.format("%y"), True),
        ('%y = call i32 asm "v_mov_b32 $0, v0", "=v"()\n  ' + STORE_ID.format("%y"), True),
    ],
)
def test_a_kernel_declines_the_ids_that_it_does_not_read(text, is_masked):
    code = compile_ir(kernel(f"{GLOBAL} %p", text), "gfx1100", emit="asm").decode()
    assert ("0x3ff" in code, "workitem_id 0" not in code) == (is_masked, is_masked)


@pytest.mark.parametrize("has_stack", [False, True])
def test_flat_scratch_is_set_up_only_for_a_stack(has_stack):
    stack = "%a = alloca i32, addrspace(5)\n  %f = addrspacecast ptr addrspace(5) %a to ptr"
    text = f"{stack}\n  store ptr %f, ptr %p" if has_stack else "store i32 %id, ptr %p"
    code = compile_ir(kernel("ptr %p", text), "fiji", emit="asm").decode()
    assert ("flat_scratch_lo" in code) == has_stack


def test_a_descriptor_moves_by_pairs():
    ir = """target triple = "amdgcn--amdpal"
define amdgpu_ps float @f(i32 inreg %a, i32 inreg %b, <4 x i32> inreg %d, i32 %at) {
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %d, i32 %at, i32 0, i32 0)
  ret float %x
}"""
    code = assembly(selected(ir, "gfx1030"))
    assert (code.count("s_mov_b64"), code.count("s_mov_b32")) == (2, 0)


@pytest.mark.parametrize(("count", "stores"), [(3, 2), (5, 2), (7, 3)])
def test_an_odd_number_of_halves_is_stored_in_words(count, stores):
    ir = f"""define void @f({GLOBAL} %p, <{count} x i16> %v) {{
  store <{count} x i16> %v, {GLOBAL} %p
  ret void
}}"""
    assert body(ir, "gfx900").count("GLOBAL_STORE") == stores


def test_halves_are_chosen_in_words():
    ir = """define <8 x half> @f(i1 %c, <8 x half> %a, <8 x half> %b) {
  %v = select i1 %c, <8 x half> %a, <8 x half> %b
  ret <8 x half> %v
}"""
    assert body(ir, "gfx900").count("V_CNDMASK") == 4


@pytest.mark.parametrize("count", [3, 5, 6])
def test_any_number_of_long_scalars_is_indexed(count):
    text = f"""%v = load <{count} x i64>, ptr addrspace(4) %from
  %at = urem i32 %i, {count}
  %w = insertelement <{count} x i64> %v, i64 %x, i32 %at
  store <{count} x i64> %w, {GLOBAL} %p"""
    ir = kernel(f"{GLOBAL} %p, ptr addrspace(4) %from, i64 %x, i32 %i", text)
    assert "s_endpgm" in assembly(selected(ir, "gfx1010"))


def test_a_function_promises_for_all_its_arithmetic():
    ir = """define float @f(float %a, float %b) {} {{
  %x = call float @llvm.minnum.f32(float %a, float %b)
  ret float %x
}}"""
    assert "V_MAX_F32" not in body(ir.format('"no-nans-fp-math"="true"'), "gfx900")
    assert "V_MAX_F32" in body(ir.format(""), "gfx900")


def test_a_relu_is_one_maximum():
    ir = """define float @f(float %a, float %b) {
  %x = fadd float %a, %b
  %above = fcmp ogt float %x, 0.0
  %r = select i1 %above, float %x, float 0.0
  ret float %r
}"""
    text = body(ir, "gfx942")
    assert text.count("V_MAX_F32") == 1 and "V_CMP" not in text
    assert "V_CMP" in body(ir.replace("ogt", "oge"), "gfx942")  # which keeps a -0


def test_an_exponential_takes_zero_minus_x_for_a_negation():
    ir = """define float @f(float %x) {
  %minus = fsub float 0.0, %x
  %scaled = fmul float %minus, 1.5
  %r = call float @llvm.amdgcn.exp2.f32(float %scaled)
  ret float %r
}"""
    assert "V_SUB_F32" not in body(ir, "gfx942")
    assert "V_SUB_F32" in body(ir.replace("exp2", "rcp"), "gfx942")


@pytest.mark.parametrize("place", [3, 12, 13])
def test_true_16_bit_operands_read_halves_where_they_are(place):
    text = f"""%at = getelementptr <16 x half>, {GLOBAL} %p, i32 %id
  %v = load volatile <16 x half>, {GLOBAL} %at
  %h = extractelement <16 x half> %v, i32 {place}
  %wide = fpext half %h to float
  %sum = call float @llvm.fma.f32(float %wide, float %s, float %s)
  store volatile float %sum, {GLOBAL} %at
  %square = fmul half %h, %h
  store volatile half %square, {GLOBAL} %at"""
    code = assembly(selected(kernel(f"{GLOBAL} %p, float %s", text), "gfx1100"))
    source = rf"v_mul_f16\S* v\d+\.\w, v(\d+)\.{'lh'[place % 2]}"
    word = re.search(source, code)[1]
    assert re.search(rf"global_load_b128 v\[\d+:\d+\](?s:.*)v_fma_mix_f32 v\d+, v{word},", code)
    assert not re.search(r"v_lshrrev_b32\S* v\d+, 16", code)


@pytest.mark.parametrize(
    ("ty", "chip", "count"), [("<4 x float>", "gfx942", 2), ("<6 x half>", "gfx1030", 3)]
)
def test_pairs_of_floats_are_subtracted_packed(ty, chip, count):
    ir = f"define {ty} @f({ty} %a, {ty} %b) {{\n %r = fsub {ty} %a, %b\n ret {ty} %r\n}}"
    text = body(ir, chip)
    assert text.count("V_PK_ADD") == count and "V_XOR" not in text


@pytest.mark.parametrize("number", ["-1.0", "0.5", "0.0"])
def test_a_packed_float_operation_takes_an_inline_constant(number):
    ir = f"""define <2 x float> @f(<2 x float> %a, <2 x float> %b) {{
  %r = call <2 x float> @llvm.fma.v2f32(<2 x float> %a, <2 x float> %b,
                                        <2 x float> splat (float {number}))
  ret <2 x float> %r
}}"""
    assert f", {number.replace('0.0', '0')} op_sel_hi:[1,1,0]" in assembly(selected(ir, "gfx942"))


def masked_loads(count):
    text, edges = "%index = mul i32 %id, %n\n  br label %if0\n", "[0, %entry]"
    for n in range(count):
        text += f"""if{n}:
  %sum{n} = phi i32 {edges}
  %wanted{n} = icmp ugt i32 %id, {n}
  br i1 %wanted{n}, label %load{n}, label %if{n + 1}
load{n}:
  %row{n} = getelementptr i32, {GLOBAL} %p, i32 %index
  %at{n} = getelementptr i32, {GLOBAL} %row{n}, i64 {n}
  %x{n} = load volatile i32, {GLOBAL} %at{n}
  %more{n} = add i32 %x{n}, %sum{n}
  br label %if{n + 1}
"""
        edges = f"[%more{n}, %load{n}], [%sum{n}, %if{n}]"
    text += f"if{count}:\n  %all = phi i32 {edges}\n  %to = getelementptr i32, {GLOBAL} %q, i32 %id"
    return kernel(f"{GLOBAL} %p, {GLOBAL} %q, i32 %n", f"{text}\n  store i32 %all, {GLOBAL} %to")


@pytest.mark.parametrize(("loads", "sums"), [(2, 2), (5, 1)])
def test_masked_loads_share_their_address(loads, sums):
    assert body(masked_loads(loads), "gfx942").count("V_LSHL_ADD_U64") == sums
