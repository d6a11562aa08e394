"""The subtarget table against llc (names, folded offsets, registers) and llvm-mc (encodings)."""

import re

import pytest

from amdgpu_isel.targets import builtin_catalog, subtarget
from support.llvm import attempt, needs_llvm, run

pytestmark = needs_llvm


def one_chip_per_table():
    chips = {}
    for cpu in builtin_catalog().names():
        chip = subtarget(cpu)
        ranges = [(name, str(m.encodable), str(m.folded)) for name, m in chip.address_modes.items()]
        if not cpu.startswith("generic"):
            chips.setdefault(tuple(ranges), cpu)
    return list(chips.values())


def edges(offset_range):
    ends = (offset_range.lowest, offset_range.highest, 0)
    step = offset_range.step
    return sorted({end + distance for end in ends for distance in (-4, -step, 0, step)})


def test_every_name_that_llc_knows():
    listing = attempt("llc", "-mtriple=amdgcn", "-mcpu=help").stderr
    chips, features = (
        set(re.findall(r"^  (\S+) +- ", part.lower(), re.MULTILINE))
        for part in listing.split("Available features")[:2]
    )
    catalog = builtin_catalog()
    assert chips == {*catalog.names(), *catalog.table["unsupported"]}
    assert features == {*catalog.table["features"], *catalog.table["generations"]}


def test_aliases_name_the_chips_that_llvm_means():
    for chip, aliases in builtin_catalog().aliases().items():
        for alias in aliases:
            source = f'.amdgcn_target "amdgcn-amd-amdhsa--{chip}"'
            assert chip in run(
                "llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={alias}", stdin=source
            )


def assembly(chip, mode, offset):
    """An instruction of that address mode with that byte offset."""
    field = offset // chip.address_modes[mode].scale
    soffset = "null" if chip.has("restricted-soffset") else "0"
    return {
        "flat": f"flat_load_dword v0, v[0:1] offset:{field}",
        "global": f"global_load_dword v0, v[0:1], off offset:{field}",
        "scratch": f"scratch_load_dword v0, v0, off offset:{field}",
        "mubuf": f"buffer_load_dword v0, off, s[0:3], {soffset} offset:{field}",
        "mubuf_offen": f"buffer_load_dword v0, v0, s[0:3], {soffset} offen offset:{field}",
        "smem": f"s_load_dword s0, s[0:1], {field}",
        "smem_literal": f"s_load_dword s0, s[0:1], {field}",
        "smem_soffset": f"s_load_dword s0, s[0:1], s2 offset:{field}",
        "smem_buffer": f"s_buffer_load_dword s0, s[0:3], {field}",
        "ds": f"ds_read_b32 v0, v0 offset:{field}",
        "ds2_b32": f"ds_read2_b32 v[0:1], v0 offset0:{field}",
        "ds2_b64": f"ds_read2_b64 v[0:3], v0 offset0:{field}",
    }[mode]


def assemble(cpu, lines):
    """Each line's bytes, or None where the assembler refuses it."""
    source = "\n".join(lines)
    result = attempt("llvm-mc", "-triple=amdgcn", f"-mcpu={cpu}", "-show-encoding", stdin=source)
    refused = {int(line) - 1 for line in re.findall(r"<stdin>:(\d+):\d+: error", result.stderr)}
    encodings = iter(re.findall(r"encoding: \[(.*)\]", result.stdout))
    return [None if n in refused else next(encodings).split(",") for n in range(len(lines))]


@pytest.mark.parametrize("cpu", one_chip_per_table())
def test_encodable_ranges(cpu):
    chip = subtarget(cpu)
    cases = [
        (name, offset)
        for name, mode in chip.address_modes.items()
        for offset in edges(mode.encodable)
        if offset % mode.scale == 0
    ]
    encodings = assemble(cpu, [assembly(chip, *case) for case in cases])
    by_case = dict(zip(cases, encodings, strict=True))
    wrong = []
    for (name, offset), encoding in by_case.items():
        # The assembler may lengthen an instruction, or cut an offset down to its field.
        zero = by_case[name, 0]
        kept = encoding is not None and (name == "smem_literal" or len(encoding) == len(zero))
        kept &= offset == 0 or encoding != zero
        if kept != chip.address_modes[name].encodes(offset):
            wrong.append((name, offset, encoding))
    assert not wrong


def test_inline_constants():
    patterns = [0x3118, 0x3E22, 0x3800, 0x3F00, 0x3C00, 0x3F80, 0xC400, 0xC080, 0x4200, 64, 65]
    wide = [0x3E22F983, 0x3F000000, 0xC0800000, 0x3C003C00, 0x80000000, 0xFFFFFFF0, 0xFFFFFFEF]
    instructions = {
        ("int", 16): "v_add_u16_e64 v0, {}, v0",
        ("float", 16): "v_add_f16_e64 v0, {}, v0",
        ("int", 32): "v_add_u32_e64 v0, {}, v0",
        ("float", 32): "v_add_f32_e64 v0, {}, v0",
        ("bf16", 16): "v_cvt_f32_bf16_e64 v0, {}",
        ("v2i16", 32): "v_pk_add_u16 v0, {}, v0",
        ("v2f16", 32): "v_pk_add_f16 v0, {}, v0",
        ("v2bf16", 32): "v_dot2_f32_bf16 v0, {}, v0, v0",
    }
    cases = [(value, bits, kind) for kind, bits in instructions for value in patterns + wide]
    cases = [(value, bits, kind) for value, bits, kind in cases if value < 2**bits]
    # VOP3 has no literals on this chip, so only an inline constant assembles.
    encodings = assemble("gfx950", [instructions[k, b].format(hex(v)) for v, b, k in cases])
    ours = {case for case in cases if subtarget("gfx950").inline_constants(*case)}
    assert ours == {case for case, encoding in zip(cases, encodings, strict=True) if encoding}


def mir_function(name, body, *, banks=True):
    return f"""---
name: {name}
legalized: true
regBankSelected: {str(banks).lower()}
machineFunctionInfo: {{scratchRSrcReg: $sgpr0_sgpr1_sgpr2_sgpr3, stackPtrOffsetReg: $sgpr32}}
body: |
  bb.0:{body}
...
"""


def run_pass(name, chip, bodies):
    """Each function body after that pass of llc."""
    banks = name != "regbankselect"
    source = "".join(mir_function(f"f{n}", body, banks=banks) for n, body in enumerate(bodies))
    target = [f"-mtriple={chip.triple}", f"-mcpu={chip.name}", f"-mattr={chip.feature_string}"]
    output = run("llc", *target, "-x=mir", "-o=-", f"-run-pass={name}", stdin=source)
    return output.split("\nbody:")[1:]


def load(mode, offset):
    """Generic MIR that loads from a base plus the offset, in a way that suits the address mode."""
    if mode == "smem_buffer":
        return f"""
    %0:sgpr(<4 x s32>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3
    %1:sgpr(s32) = G_CONSTANT i32 {offset}
    %2:sgpr(s32) = G_AMDGPU_S_BUFFER_LOAD %0, %1, 0 :: (invariant load (s32))
    S_ENDPGM 0, implicit %2"""
    if mode == "smem_soffset":
        return f"""
    %0:sgpr(p4) = COPY $sgpr0_sgpr1
    %1:sgpr(s32) = COPY $sgpr2
    %2:sgpr(s32) = G_CONSTANT i32 {1 << 30}
    %3:sgpr(s32) = G_CONSTANT i32 255
    %4:sgpr(s32) = G_AND %1, %3
    %5:sgpr(s32) = G_OR %4, %2
    %6:sgpr(s64) = G_ZEXT %5
    %7:sgpr(p4) = G_PTR_ADD %0, %6
    %8:sgpr(s64) = G_CONSTANT i64 {offset}
    %9:sgpr(p4) = G_PTR_ADD %7, %8
    %10:sgpr(s32) = G_LOAD %9 :: (load (s32), addrspace 4)
    S_ENDPGM 0, implicit %10"""
    spaces = {"flat": 0, "global": 1, "mubuf": 1, "smem": 4, "smem_literal": 4}
    space = spaces.get(mode, 3 if mode.startswith("ds") else 5)
    bank = "sgpr" if space == 4 else "vgpr"
    bits, source = (64, f"${bank}0_{bank}1") if mode in spaces else (32, "$vgpr0")
    value, align = {"ds2_b32": ("s64", 4), "ds2_b64": ("<4 x s32>", 8)}.get(mode, ("s32", 4))
    # The mask shows llc that a 32-bit base is not negative.
    return f"""
    %0:{bank}(s{bits}) = COPY {source}
    %1:{bank}(s{bits}) = G_CONSTANT i{bits} 255
    %2:{bank}(s{bits}) = {"G_AND %0, %1" if bits == 32 else "COPY %0"}
    %3:{bank}(p{space}) = G_INTTOPTR %2
    %4:{bank}(s{bits}) = G_CONSTANT i{bits} {offset}
    %5:{bank}(p{space}) = nuw inbounds G_PTR_ADD %3, %4
    %6:{bank}({value}) = G_LOAD %5 :: (load ({value}), align {align}, addrspace {space})
    S_ENDPGM 0, implicit %6"""


# For each mode, the selected load; the group is its offset operand.
SELECTED = {
    "flat": r"FLAT_LOAD_DWORD %\d+, (-?\d+)",
    "global": r"GLOBAL_LOAD_DWORD %\d+, (-?\d+)",
    "mubuf": r"BUFFER_LOAD_DWORD_ADDR64 [^,]+, [^,]+, [^,]+, (-?\d+)",
    "scratch": r"SCRATCH_LOAD_DWORD %\d+, (-?\d+)",
    "mubuf_offen": r"BUFFER_LOAD_DWORD_OFFEN [^,]+, [^,]+, [^,]+, (-?\d+)",
    "smem": r"S_LOAD_DWORD_IMM %\d+, (-?\d+)",
    "smem_literal": r"S_LOAD_DWORD_IMM(?:_ci)? %\d+, (-?\d+)",
    "smem_soffset": r"S_LOAD_DWORD_SGPR_IMM %\d+, %\d+, (-?\d+)",
    "smem_buffer": r"S_BUFFER_LOAD_DWORD_IMM %\d+, (-?\d+)",
    "ds": r"DS_READ_B32\w* %\d+, (-?\d+)",
    "ds2_b32": r"DS_READ2_B32\w* %\d+, (-?\d+)",
    "ds2_b64": r"DS_READ2_B64\w* %\d+, (-?\d+)",
}


@pytest.mark.parametrize("features", ["", "+enable-flat-scratch"])
@pytest.mark.parametrize("cpu", one_chip_per_table())
def test_folded_ranges(cpu, features):
    chip = subtarget(cpu, features)
    unused = {"mubuf_offen" if chip.has("flat-scratch-enabled") else "scratch"}
    unused |= {"mubuf"} if chip.has("flat-for-global") else set()
    unused |= set() if chip.has("usable-ds-offset") else {"ds2_b32", "ds2_b64"}
    cases = [
        (name, offset)
        for name, mode in chip.address_modes.items()
        if name not in unused
        for offset in edges(mode.folded)
        if offset
    ]
    bodies = run_pass("instruction-select", chip, [load(*case) for case in cases])
    theirs, ours = {}, {}
    for (name, offset), body in zip(cases, bodies, strict=True):
        found = re.search(SELECTED[name], body)
        theirs[name, offset] = int(found[1]) if found else 0
        mode = chip.address_modes[name]
        ours[name, offset] = mode.encode(offset) if mode.folds(offset) else 0
    assert ours == theirs


@pytest.mark.parametrize("features", ["-dpp", "-xnack-support", "+wavefrontsize32", "-xnack"])
def test_turning_off_part_of_a_generation(features):
    chip = subtarget("gfx900", features)
    (body,) = run_pass("instruction-select", chip, [load("ds", 4)])
    assert ("$m0" in body) == chip.has("lds-needs-m0")


def test_splits_for_soffset():
    """Bank selection turns a scalar buffer load at a VGPR offset into a MUBUF load."""
    chip = subtarget("gfx900")
    offsets = [4092, 4093, 4096, 4156, 4157, 4160, 8188, 8192, 0x12345678]
    template = """
    %0:_(<4 x s32>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3
    %1:_(s32) = COPY $vgpr0
    %2:_(s32) = G_CONSTANT i32 {}
    %3:_(s32) = nuw G_ADD %1, %2
    %4:_(s32) = G_AMDGPU_S_BUFFER_LOAD %0, %3, 0 :: (invariant load (s32))
    S_ENDPGM 0, implicit %4"""
    theirs = []
    for body in run_pass("regbankselect", chip, map(template.format, offsets)):
        soffset, immediate = re.search(r"_BUFFER_LOAD .*(%\d+), (\d+)", body).groups()
        remainder = re.search(rf"{soffset}:sgpr\(s32\) = G_CONSTANT i32 (\d+)", body)[1]
        theirs.append((int(immediate), int(remainder)))
    assert [chip.address_modes["mubuf"].split(offset, 1) for offset in offsets] == theirs


@pytest.mark.parametrize("triple", ["amdgcn--", "amdgcn-amd-amdhsa"])
def test_reserved_sgprs_and_wave_sizes(triple):
    """Selection reserves the last SGPRs that a function may use for a copy of EXEC."""
    chips = [(cpu, "") for cpu in builtin_catalog().aliases()]
    chips += [("gfx1010", "+wavefrontsize64"), ("gfx900", "-xnack"), ("gfx1030", "+cumode")]
    chips += [("gfx1100", "-wavefrontsize32"), ("gfx1200", "-wavefrontsize32,+wavefrontsize64")]
    module = "".join(
        f'  define void @f{n}() "target-cpu"="{cpu}" "target-features"="{edits}" {{ ret void }}\n'
        for n, (cpu, edits) in enumerate(chips)
    )
    header = "legalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
    source = f"--- |\n{module}...\n" + "".join(
        f"---\nname: f{n}\n{header}" for n in range(len(chips))
    )
    flags = [f"-mtriple={triple}", "-x=mir", "-o=-", "-run-pass=instruction-select"]
    theirs = re.findall(r"sgprForEXECCopy: *'(.*)'", run("llc", *flags, stdin=source))
    ours = []
    for cpu, features in chips:
        chip = subtarget(cpu, features, triple)
        width = chip.wave_size // 32
        end = chip.max_sgprs(chip.min_waves_per_eu(1024)) // width * width
        ours.append("$" + "_".join(f"sgpr{n}" for n in range(end - width, end)))
    assert dict(zip(chips, ours, strict=True)) == dict(zip(chips, theirs, strict=True))
