"""Integer operations mean the same as machine code, whatever banks their sources are in."""

import itertools

import pytest

from amdgpu_isel import CompileError, parse, select, subtarget
from amdgpu_isel.interpret import check, run

CHIPS = ("tahiti", "gfx900", "gfx1200")


def function_of(types, banks, *lines, header="legalized: true"):
    """`lines` read `%a0`, `%a1` and so on, each from registers of its own."""
    sources = []
    for index, (ty, bank) in enumerate(zip(types, banks, strict=True)):
        first = f"${bank}{2 * index}"
        if ty == "s64":
            sources.append(f"%a{index}:_(s64) = COPY {first}_{bank}{2 * index + 1}")
        else:
            made = {"s1": "G_TRUNC {}", "s32": "COPY {}", "bit": "G_AND {}, %one"}[ty]
            sources.append(f"%x{index}:_(s32) = COPY {first}")
            ty = "s32" if ty == "bit" else ty
            sources.append(f"%a{index}:_({ty}) = {made.format(f'%x{index}')}")
    body = "".join(f"    {line}\n" for line in ("%one:_(s32) = G_CONSTANT i32 1", *sources, *lines))
    return parse(f"---\nname: f\n{header}\nbody: |\n  bb.0:\n{body}...\n")["f"]


def every_choice_of_banks(count):
    return itertools.product(("sgpr", "vgpr"), repeat=count)


def holds_in_every_bank(types, *lines, chips=CHIPS):
    for banks, cpu in itertools.product(every_choice_of_banks(len(types)), chips):
        before = function_of(types, banks, *lines)
        after = select(before, cpu)
        report = check(before, after, subtarget(cpu), trials=64)
        assert report, f"{report}\n{after}"


@pytest.mark.parametrize("flag", ["s1", "s32"])
@pytest.mark.parametrize("name", ["UADDE", "USUBE", "SADDE", "SSUBE"])
def test_carries(name, flag):
    holds_in_every_bank(
        ["s32", "s32", "s1" if flag == "s1" else "bit"],
        f"%sum:_(s32), %flag:_({flag}) = G_{name} %a0, %a1, %a2",
        f"%out:_(s32) = {'G_ZEXT' if flag == 's1' else 'COPY'} %flag",
        "$vgpr0 = COPY %sum",
        "$vgpr1 = COPY %out",
        chips=("tahiti", "gfx1200"),
    )


def test_a_condition_of_32_bits():
    holds_in_every_bank(
        ["s32", "s32"],
        "%less:_(s32) = G_ICMP intpred(slt), %a0, %one",
        "%r:_(s32) = G_SELECT %less(s32), %a0, %a1",
        "$vgpr0 = COPY %r",
        "$vgpr1 = COPY %less",
    )


def field(value, offset, width, is_signed, bits):
    if is_signed:
        value -= value >> bits - 1 << bits
    found = value >> offset & (1 << width) - 1
    if is_signed and width:
        found -= found >> width - 1 << width
    return found % (1 << bits)


def assert_fields(operation, is_signed, bits, places):
    """Each place is an offset and a width, and then what the two must be read as."""
    value = 0x9ABCDEF1_F2345678 % (1 << bits)
    types, results = [f"s{bits}", "s32", "s32"], "$vgpr0" if bits == 32 else "$vgpr0_vgpr1"

    def selected(banks, offset, width, *before):
        extract = f"%r:_(s{bits}) = {operation} %a0, {offset}(s32), {width}"
        return select(function_of(types, banks, *before, extract, f"{results} = COPY %r"), "gfx900")

    for banks in every_choice_of_banks(3):
        variable = selected(banks, "%a1", "%a2")
        for offset, width, *read_as in places:
            functions = [variable]
            if len(set(banks)) == 1:
                known = (
                    f"%o:_(s32) = G_CONSTANT i32 {offset}",
                    f"%w:_(s32) = G_CONSTANT i32 {width}",
                )
                functions.append(selected(banks, "%o", "%w", *known))
            words = {0: value % (1 << 32), 1: value >> 32, 2: offset, 4: width}
            given = {f"{banks[number // 2]}{number}": word for number, word in words.items()}
            for function in functions:
                written = run(function, "gfx900", registers=given)
                found = int(written[results[1:]][0])
                assert found == field(value, *read_as, is_signed, bits), (banks, offset, width)


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("sign", "su")
def test_the_intrinsics_count_a_field_modulo_the_size(sign, bits):
    places = [(8, bits + 4), (bits + 3, 9), (5, 0), (0, bits), (bits - 4, 12), (2, 0x10021)]
    operation = f"G_INTRINSIC intrinsic(@llvm.amdgcn.{sign}bfe),"
    assert_fields(operation, sign == "s", bits, [(o, w, o % bits, w % bits) for o, w in places])


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("sign", "SU")
def test_a_generic_field_may_be_the_whole_value(sign, bits):
    places = [(0, bits), (1, bits - 1), (bits - 32, 32), (4, 7)]
    assert_fields(f"G_{sign}BFX", sign == "S", bits, [place * 2 for place in places])


@pytest.mark.parametrize(("sign", "extend"), [("U", "G_ZEXT"), ("I", "G_SEXT")])
def test_products_of_extended_factors(sign, extend):
    holds_in_every_bank(
        ["s32", "s32"],
        *(f"%wide{index}:_(s64) = {extend} %a{index}" for index in range(2)),
        f"%r:_(s64) = G_AMDGPU_S_MUL_{sign}64_{sign}32 %wide0, %wide1",
        "$vgpr0_vgpr1 = COPY %r",
        chips=["gfx1200"],
    )


def test_the_hardware_root_of_a_scalar_float_is_only_for_approximate_code():
    def root(flags):
        lines = f"%r:_(s32) = {flags} G_FSQRT %a0", "$vgpr0 = COPY %r"
        return select(function_of(["s32"], ["sgpr"], *lines), "gfx1200")

    assert "V_S_SQRT_F32" in str(root("afn"))
    with pytest.raises(CompileError, match="G_FSQRT"):
        root("")
