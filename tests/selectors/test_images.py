"""Images, from intrinsic to machine instruction: every operation, and what `check` can tell."""

import random
import re

import pytest

import amdgpu_isel
from amdgpu_isel import subtarget
from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.analysis.uniformity import Uniformity
from amdgpu_isel.errors import CompileError
from amdgpu_isel.interpret import check
from amdgpu_isel.mir.image_operations import dimensions, operations
from amdgpu_isel.mir.intrinsics import intrinsic_rows
from amdgpu_isel.mir.opcode import intrinsic
from support.llvm import attempt, needs_llvm

CHIPS = ["tahiti", "fiji", "gfx810", "gfx900", "gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1201"]
NAMES = [
    name.removeprefix("llvm.amdgcn.image.")
    for name in intrinsic_rows()
    if ".image." in name and "bvh" not in name
]


class Shader:
    """A function of one call, each of whose sources arrives in registers of its own."""

    def __init__(self):
        self.lines, self.used = [], {"sgpr": 0, "vgpr": 0}

    def define(self, ty, text):
        self.lines.append(f"%{len(self.lines)}:_({ty}) = {text}")
        return f"%{len(self.lines) - 1}"

    def source(self, bits, lanes=1, bank="vgpr"):
        first, dwords = self.used[bank], max(bits // 32, 1)
        if lanes > 1:
            elements = ", ".join(self.source(bits, 1, bank) for _ in range(lanes))
            return self.define(f"<{lanes} x s{bits}>", f"G_BUILD_VECTOR {elements}")
        first += first % dwords
        self.used[bank] = first + dwords
        name = "_".join(f"{bank}{first + n}" for n in range(dwords))
        word = self.define(f"s{32 * dwords}", f"COPY ${name}")
        return word if bits >= 32 else self.define(f"s{bits}", f"G_TRUNC {word}")

    def call(self, name, results, operands, memory):
        """`results` have bits and lanes. Each element leaves in registers of its own."""
        types = [f"<{n} x s{bits}>" if n > 1 else f"s{bits}" for bits, n in results]
        defs = ", ".join(f"%r{index}:_({ty})" for index, ty in enumerate(types))
        text = f"{intrinsic(f'llvm.amdgcn.{name}').text}, {', '.join(map(str, operands))}"
        memory = memory and f" :: ({memory}, addrspace 8)"
        self.lines.append(f"{defs}{' = ' * bool(defs)}{text}{memory}")
        outputs = []
        for index, (bits, lanes) in enumerate(results):
            parts = [f"%r{index}_{n}" for n in range(lanes)]
            split = "G_UNMERGE_VALUES" if lanes > 1 else "COPY"
            self.lines.append(f"{', '.join(f'{p}:_(s{bits})' for p in parts)} = {split} %r{index}")
            outputs += [self.define("s32", f"G_ANYEXT {p}") if bits < 32 else p for p in parts]
        self.lines.append("S_ENDPGM 0" + "".join(f", implicit {each}" for each in outputs))
        return self

    def text(self, name="shader"):
        body = "".join(f"    {line}\n" for line in self.lines)
        return f"---\nname: {name}\nbody: |\n  bb.0:\n{body}...\n"

    def function(self):
        return amdgpu_isel.parse(self.text())["shader"]


def row_of(name):
    stem, _, dimension = name.removesuffix(".nortn").rpartition(".")
    return operations()[stem], dimensions()[dimension]


def image(name, dmask=15, bits=32, a16=False, g16=False, texfail=0, zeros=(), bank="sgpr"):
    (operation, dimension), shader = row_of(name), Shader()
    lanes = 4 if operation.gathers else dmask.bit_count()
    if operation.action == "atomic":
        lanes = 1
    operands = [shader.source(bits, lanes) for _ in range(operation.data_operands)]
    operands += [] if operation.action == "atomic" else [dmask]
    for part in operation.address_names(dimension):
        is_half = g16 if "/" in part else a16 and part not in ("offset", "compare")
        width = 16 if is_half else 32
        zero = part in zeros and shader.define(f"s{width}", f"G_CONSTANT i{width} 0")
        operands.append(zero or shader.source(width))
    operands.append(shader.source(32, 8, bank))
    operands += [shader.source(32, 4, bank), 0] if operation.has_sampler else []
    is_silent = operation.action == "store" or name.endswith("nortn")
    results = [] if is_silent else [(bits, lanes), *[(32, 1)] * bool(texfail)]
    access = {"atomic": "volatile load store", "query": ""}.get(operation.action, operation.action)
    access = "load store" if name.endswith("nortn") else access
    memory = access and f"{access} (s{bits * lanes})"
    return shader.call(f"image.{name}", results, [*operands, texfail, 0], memory)


def random_image(rng, chip, name):
    operation, has = row_of(name)[0], chip.has
    loads = operation.action == "load" and not name.endswith("nortn")
    a16 = has("a16") and rng.random() < 0.4
    widths = (32, 16) if operation.has_d16 and has("d16-images") else (32,)
    return image(
        name,
        dmask=1 << rng.randrange(4) if operation.gathers else rng.randrange(1, 16),
        bits=rng.choice((32, 64) if name.startswith("atomic.cmpswap") else widths),
        a16=a16,
        g16=rng.random() < 0.5 if has("g16") else a16,
        texfail=rng.choice((0, 0, 1, 3)) if loads and not has("gfx90a-insts") else 0,
        zeros=[part for part in ("offset", "bias", "lod", "mip") if rng.random() < 0.3],
        bank="vgpr" if rng.random() < 0.1 else "sgpr",
    )


def names_on(chip):
    return [
        name
        for name in NAMES
        if not chip.unmet(row_of(name)[0].needs, row_of(name)[0].unless)
        and (chip.has("image-prefetch") or not name.endswith("nortn"))
    ]


def random_images(cpu, count):
    """Half of them from the few operations that take no sampler."""
    rng, chip = random.Random(cpu), subtarget(cpu)
    pools = names_on(chip), [name for name in names_on(chip) if not row_of(name)[0].has_sampler]
    return [random_image(rng, chip, rng.choice(pools[n % 2])) for n in range(count)]


def selected(shader, cpu):
    return str(amdgpu_isel.select(shader.function(), cpu))


def test_every_intrinsic_is_an_operation_in_a_dimension():
    assert {row_of(name)[0].name for name in NAMES} == set(operations())


@pytest.mark.parametrize("cpu", CHIPS)
def test_random_operations_keep_their_operands(cpu):
    for shader in random_images(cpu, 10):
        before = shader.function()
        report = check(before, amdgpu_isel.select(before, cpu), cpu, trials=8)
        assert report, f"{report}\n{before}"


@needs_llvm
@pytest.mark.parametrize("cpu", ["gfx810", "gfx90a", "gfx1030", "gfx1201"])
def test_llc_accepts_what_is_selected(cpu):
    module = amdgpu_isel.parse(
        "".join(s.text(f"f{n}") for n, s in enumerate(random_images(cpu, 20)))
    )
    flags = "-mtriple=amdgcn", f"-mcpu={cpu}", "-x=mir", "-o=-", "-verify-machineinstrs"
    text = str(amdgpu_isel.select(module, cpu))
    result = attempt("llc", *flags, "-run-pass=finalize-isel", stdin=text)
    assert result.returncode == 0, result.stderr


@needs_llvm
@pytest.mark.parametrize("cpu", ["gfx900", "gfx1100"])
def test_what_llc_legalizes_is_selected(cpu):
    text = "".join(s.text(f"f{n}") for n, s in enumerate(random_images(cpu, 10)))
    flags = "-mtriple=amdgcn", f"-mcpu={cpu}", "-x=mir", "-o=-", "-run-pass=legalizer"
    legalized = amdgpu_isel.parse(attempt("llc", *flags, stdin=text).stdout)
    for before in amdgpu_isel.parse(text):
        assert "G_AMDGPU_INTRIN_IMAGE" in str(legalized[before.name])
        after = amdgpu_isel.select(legalized[before.name], cpu)
        assert check(before, after, cpu, trials=8), str(before)


@pytest.mark.parametrize(
    ("cpu", "pattern", "replacement"),
    [
        ("gfx1030", r"(nsa_gfx10) (%\d+), (%\d+)", r"\1 \3, \2"),  # two coordinates
        ("gfx1030", r", 3, 1, 0,", ", 5, 1, 0,"),  # DMASK
        ("gfx1030", r", 3, 1, 0,", ", 3, 4, 0,"),  # the dimension
        ("gfx1030", r", 3, 1, 0,", ", 3, 1, 1,"),  # UNORM
        ("gfx1030", "SAMPLE_L_", "SAMPLE_CL_"),
        ("gfx900", r"(vreg_96 = REG_SEQUENCE) (%\d+), (\S+) (%\d+),", r"\1 \4, \3 \2,"),
    ],
)
def test_a_wrong_operand_is_caught(cpu, pattern, replacement):
    shader = image("sample.l.2d", dmask=3)
    right = selected(shader, cpu)
    wrong, count = re.subn(pattern, replacement, right)
    assert count == 1
    reports = [
        check(shader.function(), amdgpu_isel.parse(text)["shader"], cpu, trials=8)
        for text in (right, wrong)
    ]
    assert [report.verdict for report in reports] == ["equal", "different"]
    assert "by operands only: image.sample.l" in str(reports[0])


@pytest.mark.parametrize(
    ("name", "options", "cpu", "opcode"),
    [
        ("sample.c.l.o.2d", {"zeros": ["lod", "offset"]}, "tahiti", "SAMPLE_C_LZ_V4_V3 "),
        ("sample.b.cl.1d", {"zeros": ["bias", "clamp"]}, "tahiti", "SAMPLE_CL_V4_V2 "),
        ("store.mip.2d", {"zeros": ["mip"]}, "tahiti", "STORE_V4_V2 "),
        ("sample.d.2d", {}, "gfx1010", "SAMPLE_D_V4_V6_gfx10 "),
        ("sample.d.2d", {}, "gfx1030", "SAMPLE_D_V4_V6_nsa_gfx10 "),
        ("sample.d.2d", {"g16": True}, "gfx1100", "SAMPLE_D_G16_V4_V4_nsa_gfx11 "),
        ("load.1d", {"bits": 16}, "fiji", "LOAD_V4_V1 "),
        ("load.1d", {"bits": 16}, "gfx810", "LOAD_V2_V1 "),
        ("store.1d", {"bits": 16}, "gfx810", "STORE_V4_V1 "),
        ("gather4.2d", {"bits": 16, "dmask": 1}, "gfx900", "GATHER4_V4_V2 "),
    ],
)
def test_the_form_follows_the_operands_and_the_chip(name, options, cpu, opcode):
    assert f"IMAGE_{opcode}" in selected(image(name, **options), cpu)


@pytest.mark.parametrize(
    ("name", "options", "cpu", "feature"),
    [
        ("load.1d", {}, "gfx942", "image-insts"),
        ("load.1d", {"bits": 16}, "tahiti", "d16-images"),
        ("load.1d", {"a16": True}, "fiji", "a16"),
        ("load.1d", {"texfail": 1}, "gfx90a", "gfx90a-insts"),
        ("sample.d.1d", {"g16": True}, "gfx900", "g16"),
        ("sample.cd.1d", {}, "gfx1100", "gfx11-insts"),
        ("sample.l.1d", {}, "gfx90a", "extended-image-insts"),
        ("atomic.fmin.1d", {}, "gfx900", "image-atomic-fmin-fmax"),
    ],
)
def test_a_refusal_names_the_feature(name, options, cpu, feature):
    with pytest.raises(CompileError, match=f"{cpu} lacks .* the feature {feature}"):
        selected(image(name, **options), cpu)


@pytest.mark.parametrize("cpu", ["gfx1013", "gfx1030", "gfx1100", "gfx1201"])
@pytest.mark.parametrize(("node", "way"), [(32, 16), (64, 32)])
def test_a_ray_keeps_its_parts(cpu, node, way):
    shader = Shader()
    parts = (node, 1), (32, 1), (32, 3), (way, 3), (way, 3), (32, 4, "sgpr")
    operands = [shader.source(*part) for part in parts]
    before = shader.call("image.bvh.intersect.ray", [(32, 4)], operands, "load (s128)").function()
    assert check(before, amdgpu_isel.select(before, cpu), cpu, trials=8)


@pytest.mark.parametrize("cpu", ["fiji", "gfx900", "gfx1201"])
@pytest.mark.parametrize(("bits", "lanes"), [(16, 1), (16, 3), (32, 2)])
@pytest.mark.parametrize("name", ["tbuffer.store", "tbuffer.load", "buffer.load.format"])
def test_a_formatted_access_keeps_its_channels(cpu, bits, lanes, name):
    shader, action = Shader(), "store" if "store" in name else "load"
    data = [shader.source(bits, lanes)] if action == "store" else []
    place = [shader.source(32, 4, "sgpr"), shader.source(32), shader.source(32)]
    place += [shader.source(32, 1, "sgpr"), *([22] if "tbuffer" in name else []), 0]
    results = [] if data else [(bits, lanes), *[(32, 1)] * ("format" in name)]
    memory = f"{action} ({f'<{lanes} x s{bits}>' if lanes > 1 else f's{bits}'})"
    before = shader.call(f"struct.{name}", results, [*data, *place], memory).function()
    assert check(before, amdgpu_isel.select(before, cpu), cpu, trials=8)


@pytest.mark.parametrize(("name", "varies"), [("atomic.add.1d", True), ("load.1d", False)])
def test_an_atomic_varies_though_its_operands_do_not(name, varies):
    uniform = amdgpu_isel.parse(image(name, dmask=1).text().replace("$vgpr", "$sgpr2"))["shader"]
    function = amdgpu_isel.run_passes(uniform, ["legalizer"], "gfx900")
    (access,) = (each for each in function.instructions() if "IMAGE" in each.opcode.name)
    tree = Dominators(function)
    assert (
        access.defs[0] in Uniformity(function, tree, Cycles(function, tree)).divergent
    ) == varies
