"""For combines that have no generated case, functions in which they fire. See combine_notation.py.

A case may start with settings and a colon: the inputs' type, the pass if it is not the first
(`post`, `banks`), the chip if it is not gfx900, and `flush` for a mode that flushes denormals.
"""

SHIFT = "S{shl,lshr,ashr}"
EXTEND = "E{anyext,zext,sext}"
DIVIDE = "D{sdiv,udiv,srem,urem}"
INTEGER = "add,sub,mul,and_,or_,xor,sdiv,udiv,srem,urem,smin,smax,umin,umax,shl,lshr,ashr"
FLOAT_EXTREMES = "fminnum,fmaxnum,fminimum,fmaximum"
BYTES = "cvt_f32_ubyte0,cvt_f32_ubyte1,cvt_f32_ubyte2"

CASES = {
    # Undefined values. Each is observed beside a defined one, so that something is compared.
    "propagate_undef": [
        "X{add,sub,xor,shl,lshr,ashr}(a, undef()), a",
        "sub(undef(), a), a",
        "s32: X{trunc[s8],anyext[s64],bitcast[v2s16],inttoptr[p3],fptosi,fptoui}(undef()), a",
        "ptrtoint[s32](undef[p3]()), a",
        "extract[s8](undef[v4s8](), a32), extract[s8](av4s8, undef[s32]()), a",
        "insert(av4s8, a, undef[s32]()), a",
        "build[v2s8](undef(), undef()), concat[v4s8](undef[v2s8](), undef[v2s8]()), a",
    ],
    "undef_to_constant": [
        "X{and_,mul,or_}(a, undef()), a",
        "X{shl,udiv,urem}(undef(), a), a",
        "abs(undef()), X{sitofp,uitofp}[s32](undef()), a",
    ],
    "select_on_undef": ["select(undef[s1](), a, b), a"],
    "lane_out_of_range": ["extract[s8](av4s8, 4), insert(av4s8, a, 7), a"],
    "shift_out_of_range": [f"{SHIFT}(a, 8), a", "shl(av2s8, build[v2s8](s8(8), s8(9))), a"],
    "store_of_undef": ["store(undef[s32](), ptr)"],
    "freeze_operand": ["freeze(add.nsw(a, 3))", "freeze(shl(a, 3))"],
    # Constants.
    "fold_floats": [
        "s32: X{fadd,fsub,fmul,fdiv}(s32(1.5), 0.75)",
        "s32: X{fma,fmad}(s32(1.5), 0.25, -3.0)",
        "s32: X{fneg,fabs,fsqrt,flog2,fpext[s64],fptrunc[s16]}(s32(16.0))",
        "X{sitofp,uitofp}[s32](s8(0))",
    ],
    "compute_one_element": [
        "extract[s8](X{add,sub,mul,smin,smax,umin,umax}(av4s8, bv4s8), 2)",
        "extract[s16](X{fadd,fsub,fmul,fminnum,fmaxnum}(av2s16, bv2s16), 1)",
    ],
    # Known bits.
    "shift_leaves_nothing": [
        "shl(and_(a, 0xF0), 4), lshr(and_(b, 15), 4)",
        "ashr(or_(a, 0xF0), 4), ashr(and_(b, 15), 4)",
    ],
    "known_overflow": [
        "X{uaddo,saddo,ssubo}(lshr(a, 2), lshr(b, 2))",
        "uaddo(or_(a, 128), or_(b, 128))",
        "usubo(or_(a, 128), lshr(b, 1)) + usubo(lshr(a, 1), or_(b, 128))",
    ],
    # Casts.
    "trunc_into_lanes": ["s64: trunc[v2s32](build[v2s64](a, b))"],
    "repacked_word": ["post s32: build[v2s16](trunc[s16](a), trunc[s16](lshr(a, 16)))"],
    # Loads.
    "extending_load": [
        f"{EXTEND}[s32](t := load[s8](ptr)), t, anyext[s64](t), anyext[s16](t)",
        "zext[s32](t := load[s8](ptr)), sext[s32](t), zext[s32](t)",
        "zext[s32](zextload[s16](ptr, s8)), sext[s32](sextload[s16](ptr, s8))",
    ],
    "masked_load": ["and_(X{load,zextload,sextload}[s32](ptr, s16), 255)"],
    "sign_extended_load": ["sext_inreg(load[s32](ptr), N{8,16})"],
    "load_one_lane": [
        "extract[s32](load[v4s32](ptr), 2)",
        "extract[s32](load[V{v3s32,v4s32}](ptr), lshr(a32, 31))",
    ],
    # Vectors.
    "extract_of_insert": [
        "extract[s8](insert(av4s8, a, t := and_(b32, 3)), t)",
        "extract[s8](insert(av4s8, a, 1), N{1,2})",
    ],
    "extract_of_build": [
        "extract[s8](build[v2s8](a, b), 1), extract[s8](build_trunc[v2s8](a16, b16), 0)",
        "extract[s4](trunc[v2s4](build[v2s8](a, b)), 1)",
        "extract[s4](trunc[v2s4](build_trunc[v2s8](a16, b16)), 1)",
    ],
    "inserts_to_build": [
        "insert(insert(undef[v4s8](), a, 0), b, 2)",
        "insert(build[v2s8](a, b), c, 1), insert(insert(av2s8, a, 0), b, 1)",
    ],
    "concat_of_builds": ["concat[v6s8](build[v2s8](a, b), undef[v2s8](), build[v2s8](b, c))"],
    "shuffle_to_build": ["shuffle_vector[v3s16](av2s16, bv2s16, mask(3, -1, 0))"],
    "build_of_unmerge": [
        "build[v2s16](*unmerge[s16](av2s16))",
        "build[v4s16](*unmerge[s16](av2s16), undef[s16](), undef[s16]())",
    ],
    "build_of_truncated_lanes": [
        "build[v2s16](trunc[s16]((t := unmerge[s32](av2s32))[0]), trunc[s16](t[1]))"
    ],
    "unmerge_of_merge": [
        "unmerge[s8](X{merge[s16],build[v2s8]}(a, b))",
        "unmerge[v2s16](bitcast[v4s16](merge[s64](a32, b32)))",
    ],
    "unmerge_of_constant": ["unmerge[s32](s64(N{0x123456789,1.5}))"],
    "unmerge_of_undef": ["[*unmerge[s32](undef[s64]()), a]"],
    "unmerge_of_zext": ["unmerge[T{s8,s16}](zext[s32](a))"],
    "merge_of_unmerge": ["merge[s8](*unmerge[s4](a))"],
    # Compares and selects.
    "invert_compares": ["xor(X{and_,or_}(icmp('ult', a, b), icmp('sgt', a, 9)), -1)"],
    "operation_into_select": [
        f"X{{{INTEGER.replace('mul,', '')}}}(select(p, s8(77), -21), 3)",
        "X{sub,sdiv,udiv,srem,urem,shl,lshr,ashr}(-99, select(p, s8(3), 6))",
        f"s32: X{{fadd,fsub,fmul,fdiv,frem,{FLOAT_EXTREMES}}}(select(p, s32(3.0), 6.0), 1.5)",
        "s32: X{fsub,fdiv,frem}(1.5, select(p, s32(3.0), 6.0))",
        "ptr_add(select(p, p1(16), p1(64)), 4), ptr_add(p1(4), select(q, s64(16), 64))",
    ],
    # Shifts and fields.
    "half_to_top": [
        "s32 post: shl(lshr(a, 16), 16), shl(and_(b, 0xFFFF), 16)",
        "s32 post: shl(E{zext,anyext}[s32](unmerge[s16](av4s16)[N{0,1,2,3}]), 16)",
    ],
    "split_wide_shift": [f"post: {SHIFT}(a64, s32(N{{32,40,63}}))"],
    "shifted_byte_to_float": [
        f"post s32: X{{{BYTES}}}(lshr(a, 8))",
        "post s32: X{cvt_f32_ubyte2,cvt_f32_ubyte3}(shl(a, 8))",
        "post s32: cvt_f32_ubyte0(zext[s32](lshr(a16, 8)))",
    ],
    # Division.
    "divide_by_constant": [
        f"{DIVIDE}(a, N{{-1,7,14,-100}})",
        "D{sdiv,udiv,srem}(a, N{1,8,-128})",
        "D{sdiv,udiv}.exact(a, N{4,12,-3})",
        "sdiv(av2s8, build[v2s8](s8(3), s8(-7)))",
        f"s32: {DIVIDE}(a, N{{7,-10}})",
    ],
    "divide_once": [
        "sdiv(a, b), srem(a, b), urem(a, b), udiv(a, b)",
        "srem(a, b), sdiv(a, b), udiv(a, b), urem(a, b)",
    ],
    "share_reciprocal": ["s32: fdiv.arcp(a, c), fdiv.arcp(b, c), a"],
    # Floats.
    "expand_power": ["s32: fpowi(a, N{0,2,5,-2}), a"],
    "negate_operands": [
        "s32: fneg(X{fmul,fadd.nsz,fsub.nsz,fminnum_ieee,fmin_legacy}(a, b))",
        f"s32: fneg(X{{{FLOAT_EXTREMES}}}(a, b))",
        "s32: fneg(X{fma.nsz,fmad.nsz}(fneg(a), b, c))",
        "s32: select(p, fneg(t := X{intrinsic_trunc,frint,fcanonicalize}(a)), b), fmul(t, c)",
    ],
    "fuse_multiply_add": [
        "s32: X{fadd,fsub}.contract(fmul.contract(a, b), c)",
        "s32: fsub.contract(c, X{copy,fneg}(fmul.contract(a, b)))",
        "post flush s32: X{fadd,fsub}(fmul(a, b), c)",
        "flush gfx1010: fadd.contract(c32, fpext[s32](fmul.contract(a16, b16)))",
    ],
    "fuse_into_chain": [  # on small whole numbers, whose sums are exact in any order
        "fadd.contract.reassoc(fma(t := uitofp[s32](a), 3.0, fmul.contract(t, uitofp[s32](b))), t)",
        "post flush: fadd.reassoc(fmad(t := uitofp[s32](a), 3.0, fmul(t, uitofp[s32](b))), t)",
        "flush gfx1010 s4: fadd.contract.reassoc("
        "fpext[s32](fma(t := uitofp[s16](a), 3.0, fmul.contract(t, t))), uitofp[s32](b))",
    ],
    # Lane masks and wide products.
    "both_halves_of_product": ["banks s32: X{umulh,smulh}(a, b), mul(b, a)"],
    "share_low_product": [
        "banks s32: X{mad_u64_u32,mad_i64_i32}[s64](a, b, s64(0))[0], mul(b, a)",
        "banks s32: mul(a, b), mad_u64_u32[s64](a, b, s64(0))[0]",
    ],
    # Ranges.
    "saturating_conversion": [
        "select(fcmp('oge', a32, 127.0), s8(127), fptosi[s8](a32)), b",
        "select(fcmp('ugt', a16, 0.0), fptoui[s8](a16), s8(0)), b",
        "fptosi[s32](select(fcmp('ole', a32, -2.0**31), s32(-2.0**31), a32)), b",
    ],
    "compare_words": ["icmp('X{slt,sge}', a96, 0), icmp('Y{sgt,sle}', a96, -1)"],
    "overflow_by_signs": ["X{saddo,ssubo,saddsat,ssubsat}(a96, b96)"],
    "select_of_constants": [
        "select(p, N{1,-1,16,-128}, 0), select(q, 0, N)",
        "select(p, 7, N{6,8,-1}), select(q, -1, 9)",
    ],
    "clamp_long": [
        "umin(a64, N{255,65535,0xFFFFFFFF})",
        "smin(smax(a64, -128), 127), umin(smax(b64, 3), 255)",
        "X{smin,umin}(smax(a64, 0), N{65535,0xFFFFFFFF})",
    ],
    "multiply_by_inverse": ["s32: fdiv(a, -8.0)"],
    "fold_reciprocal": ["s32: rcp(s32(0.25))"],
    "element_by_element": ["X{mul,umin}(av2s64, bv2s64)"],
    "any_or_all": ["icmp('X{eq,ne}', bitcast[s2](icmp[v2s1]('ult', av2s8, bv2s8)), N{0,-1})"],
    "rejoined_halves": ["post: build[v2s16](*unmerge[s16](av4s16)[2:])"],
    "select_words": ["select(p, bitcast[v4s8](a32), bitcast[v4s8](b32))"],
    "form_dot_product": [
        "banks gfx1030 s32: add(mul(lshr(a, 16), lshr(b, 16)),"
        " mul(and_(b, 65535), and_(a, 65535)))",
        "banks gfx1030 s32: add(add(add(add(c, mul(sext_inreg(a, 8), sext_inreg(b, 8))),"
        " mul(sbfx(a, 8, 8), sbfx(b, 8, 8))), mul(sbfx(b, 16, 8), sbfx(a, 16, 8))),"
        " mul(ashr(a, 24), ashr(b, 24)))",
    ],
}
