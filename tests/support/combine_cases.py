"""For each combine, functions in which it fires. See combine_notation.py.

A case may start with settings and a colon: the inputs' type, the pass if it is not the first
(`post`, `banks`), the chip if it is not gfx900, and `flush` for a mode that flushes denormals.
"""

SHIFT = "S{shl,lshr,ashr}"
LOGIC = "L{and_,or_,xor}"
EXTEND = "E{anyext,zext,sext}"
MODULAR = "M{add,sub,mul,and_,or_,xor}"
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
    "redundant_freeze": ["freeze(add(freeze(a), freeze(b)))"],
    "insert_of_undef": ["insert(freeze(av4s8), undef(), 1)"],
    "freeze_operand": ["freeze(add.nsw(a, 3))", "freeze(shl(a, 3))"],
    # Constants.
    "fold_integers": [
        f"X{{{INTEGER}}}(s8(-77), 5)",
        "ptr_add(p1(8), 4), ptr_add(inttoptr[p1](s64(8)), 4)",
        "ptr_add(inttoptr[p1](s32(-8)), s64(4))",
    ],
    "fold_casts": [
        f"{EXTEND}[s32](s8(-3))",
        "trunc[s8](s32(0x1234))",
        "banks: sext_inreg(s8(11), 4)",
    ],
    "fold_floats": [
        "s32: X{fadd,fsub,fmul,fdiv}(s32(1.5), 0.75)",
        "s32: X{fma,fmad}(s32(1.5), 0.25, -3.0)",
        "s32: X{fneg,fabs,fsqrt,flog2,fpext[s64],fptrunc[s16]}(s32(16.0))",
        "X{sitofp,uitofp}[s32](s8(0))",
    ],
    "constant_to_right": [
        "X{add,mul,and_,or_,xor,smin,smax,umin,umax,umulh,smulh,uaddsat,saddsat}(7, a)",
        "X{uaddo,saddo,umulo,smulo}(7, a)",
        f"s32: X{{fadd,fmul,fminnum_ieee,fmaxnum_ieee,{FLOAT_EXTREMES}}}(3.0, a)",
    ],
    # Identities.
    "propagate_copy": ["add(copy(a), b)"],
    "zero_operand": [
        "X{add,sub,or_,xor,shl,lshr,ashr,rotl,rotr,mul}(a, 0)",
        "X{shl,lshr,ashr,sdiv,udiv,srem,urem}(0, a)",
        "ptr_add(ptr, 0), fshl(a, b, 0), fshr(a, b, 0)",
    ],
    "times_one": ["mul(a, 1)"],
    "same_operands": ["X{and_,or_}(a, a)", "select(p, add(a, b), add(a, b))"],
    "add_undoes_sub": ["add(b, sub(a, b))"],
    "float_identity": ["s32: fadd(a, -0.0), fadd.nsz(b, 0.0), fmul(c, 1.0)"],
    "double_negation": ["s32: fneg(fneg(a))"],
    "cast_round_trip": [
        "inttoptr[p1](ptrtoint[s64](ptr)), ptrtoint[s64](inttoptr[p1](a64))",
        "s32: bitcast[s32](bitcast[v2s16](a)), anyext[s32](trunc[s8](b))",
        "s16: fptrunc[s16](fpext[s32](a))",
    ],
    "idempotent": ["s32: X{fabs,fcanonicalize}(X(a))"],
    "repacked_pair": [
        "build[v2s16](trunc[s16](bitcast[s32](av2s16)), undef[s16]())",
        "build_trunc[v2s16](bitcast[s32](av2s16), undef[s32]())",
        "build[v2s16](trunc[s16](t := bitcast[s32](av2s16)), trunc[s16](lshr(t, 16)))",
        "build_trunc[v2s16](t := bitcast[s32](av2s16), lshr(t, 16))",
    ],
    "unpacked_lane": [
        "trunc[s8](bitcast[s16](build[v2s8](a, b)))",
        "trunc[s8](lshr(bitcast[s16](build[v2s8](a, b)), 8))",
    ],
    # Known bits.
    "redundant_and": ["and_(lshr(a, 4), 15)", "and_(or_(b, 15), lshr(a, 4))"],
    "redundant_or": ["or_(lshr(a, 4), or_(b, 15))"],
    "redundant_sext_inreg": ["sext_inreg(ashr(a, 4), 4)"],
    "sext_inreg_to_mask": ["sext_inreg(and_(a, 0x77), 4)"],
    "redundant_zext": ["zext[s8](trunc[s4](t := lshr(a, 4))), t"],
    "shift_leaves_nothing": [
        "shl(and_(a, 0xF0), 4), lshr(and_(b, 15), 4)",
        "ashr(or_(a, 0xF0), 4), ashr(and_(b, 15), 4)",
    ],
    "known_compare": [
        "icmp('P{ult,ule,ugt,uge,slt,sle,sgt,sge,eq,ne}', and_(a, 15), 16)",
        "icmp('P{slt,sge,ugt}', or_(a, 128), and_(b, 127))",
    ],
    "compare_of_boolean": ["icmp('eq', lshr(a, 7), 1), icmp('ne', and_(b, 1), 0)"],
    "known_overflow": [
        "X{uaddo,saddo,ssubo}(lshr(a, 2), lshr(b, 2))",
        "uaddo(or_(a, 128), or_(b, 128))",
        "usubo(or_(a, 128), lshr(b, 1)) + usubo(lshr(a, 1), or_(b, 128))",
    ],
    "multiply_of_halves": ["post gfx1200: mul(E{zext,sext}[s64](a32), E[s64](b32))"],
    # Casts.
    "trunc_of_extension": [f"trunc[T{{s4,s8,s16}}]({EXTEND}[s20](a))"],
    "extension_chain": [
        f"{EXTEND}[s32](E[s16](a))",
        "E{zext,sext}[s32](anyext[s16](a)), anyext[s32](E[s16](b))",
    ],
    "extension_of_lossless_trunc": [
        "zext[T{s6,s8,s16}](trunc.nuw[s4](udiv(a, or_(b, 16))))",
        "sext[T{s6,s8,s16}](trunc.nsw[s4](sdiv(a, or_(and_(b, 127), 32))))",
    ],
    "sext_of_trunc": ["sext[s16](trunc[s8](a16))"],
    "sext_inreg_chain": ["banks: sext_inreg(sext_inreg(a, 5), N{3,7})"],
    "cast_into_select": [
        "s32: E{zext,anyext}[s64](select(p, a, 5))",
        "s64: trunc[s32](select(p, a, 5))",
    ],
    "trunc_into_lanes": ["s64: trunc[v2s32](build[v2s64](a, b))"],
    "narrow_truncated_operation": [f"trunc[s4]({MODULAR}(a, 0x35))"],
    "narrow_masked_operation": [f"s64: and_({MODULAR}(a, b), 0xFFFFFFFF)"],
    "mask_shift_amount": [f"banks s32: {SHIFT}(a, zext[s32](b8))"],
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
    "insert_of_extract": ["insert(av4s8, extract[s8](av4s8, t := and_(b32, 3)), t)"],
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
    "unmerge_to_trunc": ["unmerge[s4](a)[0]"],
    "unmerge_of_zext": ["unmerge[T{s8,s16}](zext[s32](a))"],
    "merge_of_unmerge": ["merge[s8](*unmerge[s4](a))"],
    "merge_to_extension": ["merge[s16](a, undef()), merge[s16](b, 0)"],
    "split_masking": ["s64: X{and_,or_}(a, N{0xFFFFFFFFF,-256})"],
    "or_into_low_half": ["s64: or_(zext[s64](b32), a)"],
    # Arithmetic.
    "cancel_terms": [
        "add(sub(0, a), b)",
        "add(sub(a, b), sub(c, a))",
        "add(a, sub(b, add(c, a)))",
        "sub(add(a, b), X{a,b})",
        "sub(a, add(b, a))",
    ],
    "gather_constants": ["sub(9, add(a, 100)), sub(sub(9, a), 100), add(add(b, 100), 99)"],
    "add_constant_last": ["add(add.nsw(a, 3), b)"],
    "sub_to_add": ["sub.F{nsw,nuw}(a, N{5,-128})"],
    "mul_to_shl": ["mul.F{nsw,nuw}(a, N{4,-128})"],
    "umulh_to_lshr": ["umulh(a, N{2,128})"],
    "times_minus_one": ["mul(a, -1)"],
    "negated_low_bit": ["sub(0, and_(a, 1))"],
    "negated_min_max": ["sub(0, X{smin,smax,umin,umax}(a, sub(0, a)))"],
    "no_carry_in": ["X{uadde,sadde,usube,ssube}(a, b, 0)"],
    "no_carry_out": ["X{uaddo,saddo}(a, b)[0]"],
    "overflow_with_zero": ["X{uaddo,saddo,umulo,smulo}(a, 0)"],
    "doubling_to_add": ["X{umulo,smulo}(a, 2)"],
    # Addresses.
    "offset_from_null": ["ptr_add(p1(0), a64)"],
    "add_to_ptr_add": ["add(a64, ptrtoint[s64](ptr))"],
    "offset_chain": ["ptr_add.F{nuw,inbounds}(ptr_add.F(ptr, 16), 4)"],
    "offset_constant_last": ["ptr_add.nuw(ptr_add(ptr, 16), a64)"],
    "offset_out_of_index": ["ptr_add.nuw(ptr, add(a64, 16))"],
    # Logic.
    "mask_chain": ["and_(and_(a, 0x3C), N{0x0F,0xC1})"],
    "masked_out_or": ["and_(or_(a, 0x30), 0x0F)"],
    "xor_of_and": ["xor(b, and_(b, a))"],
    "hoist_logic": [
        f"{LOGIC}(X{{anyext[s16],zext[s16],sext[s16],trunc[s4]}}(a), X(b))",
        f"{LOGIC}(X{{and_,shl,lshr,ashr}}(a, c), X(b, c))",
    ],
    "form_funnel_shift": [
        "or_(shl(a, 3), lshr(b, 5))",
        "or_(shl(a, sub(8, t := and_(c, 7))), lshr(b, t))",
        "or_(shl(a, t := and_(c, 7)), lshr(b, sub(8, t)))",
    ],
    "funnel_shift_covers_shift": ["or_(shl(a, b), fshl(a, c, b)), or_(fshr(c, a, b), lshr(a, b))"],
    "form_rotate": ["X{fshl,fshr}(a, a, b)"],
    "amount_modulo_width": ["X{fshl,fshr}(a, b, 11)"],
    # Compares and selects.
    "fold_float_compare": ["fcmp('P{olt,oge,une,uno}', s32(1.0), N{2.0,1.0,nan})"],
    "compared_constant_to_right": ["icmp('slt', 5, a), fcmp('ule', 2.0, a32)"],
    "cancel_in_equality": ["icmp('eq', X{add,sub,xor}(a, b), a), icmp('ne', a, X(a, b))"],
    "join_zero_tests": [
        "and_(icmp('eq', a, 0), icmp('eq', b, 0)), or_(icmp('ne', a, 0), icmp('ne', b, 0))"
    ],
    "invert_compares": ["xor(X{and_,or_}(icmp('ult', a, b), icmp('sgt', a, 9)), -1)"],
    "select_on_constant": ["select(N{0,1}, a, b)"],
    "select_to_min_max": [
        "select(icmp('P{ult,uge,sle,sgt}', a, b), a, b), select(icmp('P', a, b), b, a)"
    ],
    "select_to_legacy_min_max": [
        "post tahiti s32: select(fcmp('P{olt,ogt,ule,uge}', a, b), a, b)",
        "post tahiti s32: select(fcmp('P{ole,oge,ult,ugt}', a, t := s32(2.0)), a, t)",
        "post tahiti s32: select(fcmp('P{uge,ule,ogt,olt}', a, b), b, a)",
    ],
    "select_of_constants": [
        "select(p, N{1,-1,16,-128}, 0), select(q, 0, N)",
        "select(p, 7, N{6,8,-1}), select(q, -1, 9)",
    ],
    "select_to_logic": [
        "select(p, p, q), select(p, 1, q), select(p, q, p)",
        "select(p, q, 0), select(p, q, 1), select(p, 0, q)",
    ],
    "operation_into_select": [
        f"X{{{INTEGER.replace('mul,', '')}}}(select(p, s8(77), -21), 3)",
        "X{sub,sdiv,udiv,srem,urem,shl,lshr,ashr}(-99, select(p, s8(3), 6))",
        f"s32: X{{fadd,fsub,fmul,fdiv,frem,{FLOAT_EXTREMES}}}(select(p, s32(3.0), 6.0), 1.5)",
        "s32: X{fsub,fdiv,frem}(1.5, select(p, s32(3.0), 6.0))",
        "ptr_add(select(p, p1(16), p1(64)), 4), ptr_add(p1(4), select(q, s64(16), 64))",
    ],
    # Shifts and fields.
    "shift_chain": [
        "S{shl,lshr,ashr,sshlsat,ushlsat}(S(a, 2), 3)",
        "S{ashr,sshlsat}(S(a, 5), 6)",
    ],
    "shift_of_shifted_logic": [
        f"{SHIFT}({LOGIC}(S(a, 2), b), 3)",
        "ushlsat(or_(b, ushlsat(a, 2)), 3)",
    ],
    "round_two_bfloats": [
        "post gfx950 s32: build[v2s16]("
        "trunc[s16](cvt_pk_bf16_f32(a, b)), trunc[s16](cvt_pk_bf16_f32(c, d)))"
    ],
    "half_to_top": [
        "s32 post: shl(lshr(a, 16), 16), shl(and_(b, 0xFFFF), 16)",
        "s32 post: shl(E{zext,anyext}[s32](unmerge[s16](av4s16)[N{0,1,2,3}]), 16)",
    ],
    "shift_pair_to_sext_inreg": ["ashr(shl(a, 3), 3)"],
    "narrow_shl_of_extension": [f"shl.nsw({EXTEND}[s16](lshr(a, 3)), N{{2,3}})"],
    "shift_constant_outwards": ["shl(X{add,or_}(a, 5), 2)"],
    "lshr_of_truncated_lshr": ["lshr(trunc[s4](lshr(a, N{1,4})), 2)"],
    "narrow_truncated_shift": [
        "trunc[s4](shl(a, and_(b, 3)))",
        "trunc[s16](S{lshr,ashr}(a64, s32(16)))",
    ],
    "split_wide_shift": [f"post: {SHIFT}(a64, s32(N{{32,40,63}}))"],
    "shift_between_bit_reversals": ["bitreverse(S{shl,lshr}(bitreverse(a), b))"],
    "signed_field": ["post s32: sext_inreg(S{lshr,ashr}(a, 5), 7)"],
    "masked_field": ["post s32: and_(lshr(a, 5), 127)"],
    "field_between_shifts": ["post s32: S{lshr,ashr}(shl(a, 5), 9)"],
    "shifted_field": ["post s32: S{lshr,ashr}(and_(a, 0xFF8), 4)"],
    "byte_to_float": ["post: X{uitofp,sitofp}[T{s16,s32}](and_(a32, 255))"],
    "shifted_byte_to_float": [
        f"post s32: X{{{BYTES}}}(lshr(a, 8))",
        "post s32: X{cvt_f32_ubyte2,cvt_f32_ubyte3}(shl(a, 8))",
        "post s32: cvt_f32_ubyte0(zext[s32](lshr(a16, 8)))",
    ],
    # Division.
    "urem_to_mask": ["urem(a, shl(1, and_(b, 7)))"],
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
    "redundant_canonicalize": [
        "post s32: fcanonicalize(fadd(a, b))",
        "post s32: fcanonicalize(select(icmp('eq', a, 0), fneg(fldexp(a, b)), sitofp(c)))",
    ],
    "min_max_of_nan": [f"s32: X{{{FLOAT_EXTREMES}}}(a, nan), a"],
    "expand_power": ["s32: fpowi(a, N{0,2,5,-2}), a"],
    "form_rsq": ["post s32: rcp.contract(fsqrt.contract(a)), fsqrt.contract(rcp.contract(b)), a"],
    "divide_by_root": ["post s16: fdiv.contract(b, fsqrt.contract(a)), a"],
    "scale_by_ldexp": [
        "s32: fmul(a, select(p, s32(64.0), 1.0))",
        "s64: fmul(a, select(p, s64(-2.0), -0.125))",
    ],
    "float_times_minus_one": ["s32: fmul(a, -1.0)"],
    "fabs_of_fneg": ["s32: fabs(fneg(a))"],
    "fsub_to_fneg": ["s32: fsub(-0.0, a), fsub.nsz(0.0, b)"],
    "cancel_negations": [
        "s32: X{fadd,fsub}(a, fneg(b))",
        "s32: X{fmul,fdiv}(fneg(a), fneg(b))",
        "s32: X{fma,fmad}(fneg(a), fneg(b), c)",
    ],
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
    "form_median": [
        "banks s32: smin(smax(a, -12), 17), smax(17, smin(a, 40))",
        "banks s16: umin(umax(12, a), 17), umax(umin(a, -3), 17)",
        "banks s32: fminnum_ieee(fmaxnum_ieee(fcanonicalize(a), 2.0), 4.0)",
        "banks s32: fmaxnum_ieee.nnan(fminnum_ieee.nnan(a, 4.0), 2.0)",
        "banks s32: fminnum.nnan(fmaxnum.nnan(a, 2.0), 4.0)",
        "banks s32: fmaxnum.nnan(fminnum.nnan(b, 4.0), 2.0)",
    ],
    "form_clamp": [
        "banks s32: fminnum_ieee(fmaxnum_ieee(fmul(a, b), 0.0), 1.0)",
        "banks s32: fmaxnum_ieee.nnan(fminnum_ieee.nnan(a, 1.0), 0.0)",
        "banks s32: fminnum.nnan(fmaxnum.nnan(a, 0.0), 1.0)",
        "banks s32: fmaxnum.nnan(fminnum.nnan(b, 1.0), 0.0)",
        "banks s32: fmed3(fmul(a, b), 0.0, 1.0), fmed3(1.0, c, 0.0)",
    ],
    "clamp_long_to_short": [
        "s64: trunc[s16](smin(smax(a, -32768), 32767)), trunc[s16](smax(smin(b, 99), -7))"
    ],
    # Lane masks and wide products.
    "select_on_negation": ["banks s32: select(xor(icmp('ult', a, b), -1), a, b)"],
    "fold_into_choice": [
        "banks: X{add,mul,and_,or_,xor,shl,lshr,ashr}(select(icmp('eq', a, b), s32(-3), 6), 2)"
    ],
    "mask_to_select": ["banks s32: and_(c, select(icmp('ult', a, b), s32(-1), 0))"],
    "add_as_carry": [
        "banks s32: add(c, select(icmp('ult', a, b), s32(1), 0))",
        "banks s32: sub(c, select(icmp('ult', a, b), s32(-1), 0))",
    ],
    "subtract_as_borrow": [
        "banks s32: add(c, select(icmp('ult', a, b), s32(-1), 0))",
        "banks s32: sub(c, select(icmp('ult', a, b), s32(1), 0))",
    ],
    "add_into_carry": ["banks s32: add(d, add(c, select(icmp('ult', a, b), s32(1), 0)))"],
    "signed_product_of_words": ["mul(sext[s64](a32), X{sext[s64](b32),-6,zext[s64](b16)})"],
    "scaled_index": [
        "banks s32: ptr_add(ptr, shl(merge[s64](a, 0), s32(N{2,30})))",
        "banks s32: ptr_add(ptr, shl(merge[s64](a, ashr(a, 31)), s32(N{2,30})))",
    ],
    "lone_scaled_index": [
        "banks s32: ptr_add(ptr, shl(merge[s64](a, 0), s32(2)))",
        "banks s32: ptr_add(ptr, shl(merge[s64](a, ashr(a, 31)), s32(2)))",
    ],
    "both_halves_of_product": ["banks s32: X{umulh,smulh}(a, b), mul(b, a)"],
    "product_into_pointer": [
        "banks s32: ptr_add(ptr, X{mad_u64_u32,mad_i64_i32}[s64](a, b, s64(0))[0])"
    ],
    "share_low_product": [
        "banks s32: X{mad_u64_u32,mad_i64_i32}[s64](a, b, s64(0))[0], mul(b, a)",
        "banks s32: mul(a, b), mad_u64_u32[s64](a, b, s64(0))[0]",
    ],
    # Ranges.
    "low_part": ["(x := zext[s32](add(a, b))), trunc[s8](x)"],
    "known_extreme": ["X{umin,umax,smin,smax}(or_(and_(a, 31), 16), N{3,77})"],
    "compute_in_words": [
        "X{add,mul,umin,umax}(zext[s64](a), zext[s64](b))",
        "X{smin,smax}(sext[s64](a32), sext[s64](b))",
        "abs(sext[s64](a32))",
        "lshr(zext[s64](a32), and_(b32, 31)), ashr(sext[s64](a32), and_(b32, 31))",
    ],
    "compare_words": [
        "icmp('X{eq,ult}', E{zext,sext}[s64](a32), E[s64](b32))",
        "post: icmp('X{slt,uge}', a64, 5 << 32), icmp('Y{sgt,ule}', a64, (5 << 32) - 1)",
    ],
    "convert_fewer_bits": [
        "uitofp[s32](and_(a64, 0xFFFFFFF)), sitofp[s32](ashr(a64, 35))",
        "post: uitofp[s16](and_(a32, 0xFFF)), sitofp[s16](ashr(a32, 20))",
        "X{fptosi,fptoui}[s8](a16), a",
    ],
    "saturate_in_a_word": ["X{uaddsat,usubsat,saddsat,ssubsat}(a, b)"],
    "short_product": [
        "mul_u24[s64](a32, s32(256))",
        "mul_u24[s64](zext[s32](a), b32)",
        "ptr_add(ptr, mul_u24[s64](lshr(a32, 8), lshr(b32, 8)))",
    ],
    "saturating_conversion": [
        "select(fcmp('oge', a32, 127.0), s8(127), fptosi[s8](a32)), b",
        "select(fcmp('ugt', a16, 0.0), fptoui[s8](a16), s8(0)), b",
        "fptosi[s32](select(fcmp('ole', a32, -2.0**31), s32(-2.0**31), a32)), b",
    ],
    "clamp_long": [
        "umin(a64, N{255,65535,0xFFFFFFFF})",
        "smin(smax(a64, -128), 127), umin(smax(b64, 3), 255)",
        "X{smin,umin}(smax(a64, 0), N{65535,0xFFFFFFFF})",
    ],
    "signed_bound": ["umin(smax(a, 3), 99)"],
    "already_whole": ["s32: X{intrinsic_trunc,fceil}(Y{ffloor,sitofp}(a))"],
    "conversion_truncates": ["post s32: X{fptosi,fptoui}(intrinsic_trunc(a)), a"],
    "multiply_by_inverse": ["s32: fdiv(a, -8.0)"],
    "fold_reciprocal": ["s32: rcp(s32(0.25))"],
    "element_by_element": ["X{mul,umin}(av2s64, bv2s64)"],
    "any_or_all": ["icmp('X{eq,ne}', bitcast[s2](icmp[v2s1]('ult', av2s8, bv2s8)), N{0,-1})"],
    "truncate_elements": ["post: trunc[v2s16](av2s32)"],
    "repacked_word": ["post: build[v2s16](trunc[s16](a32), trunc[s16](lshr(a32, 16)))"],
    "add_base_by_halves": ["banks: ptr_add(copy[p1](uniform_ptr), a64)"],
}
