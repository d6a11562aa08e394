"""Subtarget tables from outside: what loads, and how the rest is refused."""

import copy
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel import tables
from amdgpu_isel.errors import TargetError
from amdgpu_isel.targets import builtin_catalog, load_subtargets

EXAMPLE = Path(__file__).parents[2] / "examples/new_chip.yaml"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "chips.yaml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_subtargets(path)

    return load


def chip(body):
    return f"format: 1\nchips: {{new: {{extends: gfx900, {body}}}}}"


def mode(body):
    return chip(f"address_modes: {{{body}}}")


def test_a_file_may_declare_a_feature_that_the_built_in_table_derives(load):
    catalog = load("format: 1\nfeatures: [xor3]\nchips: {new: {extends: gfx900, add: [xor3]}}")
    chips = [catalog.subtarget(name) for name in ("gfx900", "new", "gfx1030")]
    assert [chip.has("xor3") for chip in chips] == [False, True, True]


def test_the_built_in_table_is_valid():
    assert load_subtargets(Path(tables.DATA, "subtargets.yaml")).table == builtin_catalog().table


def test_a_file_from_windows_loads(load):
    catalog = load(b"\xef\xbb\xbf" + EXAMPLE.read_bytes().replace(b"\n", b"\r\n"))
    assert catalog.subtarget("gfx1190").has("salu-float")
    assert "gfx1190" not in builtin_catalog().names()


def test_a_chip_keeps_its_generation_when_it_removes_a_feature(load):
    new = load(chip("remove: [dpp], limits: {constant_bus_limit: 3}")).subtarget("new")
    assert (new.generation, new.has("dpp"), new.constant_bus_limit) == ("GFX9", False, 3)


def test_a_new_generation(load):
    new = load("""
format: 1
generations:
  gfx13:
    extends: gfx12
    address_modes: {mubuf: null, smem: &wide {encodable: [0, 0xffffffff]}, ds: *wide}
chips:
  gfx1300: {extends: gfx13}
""").subtarget("gfx1300")
    assert new.has("scalar-add-64") and "mubuf" not in new.address_modes
    assert new.legal_offsets("smem", 0xFFFFFFFF) and new.legal_offsets("ds", 0xFFFFFFFF)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)
LONG_CHAIN = "format: 1\nchips:\n  c0: {extends: gfx9}\n" + "".join(
    f"  c{n + 1}: {{extends: c{n}}}\n" for n in range(40)
)

FAULTS = {
    "format: missing": "",
    "format: 2 is newer": "format: 2\nnovelty: 1",
    "format: expected 1, not True": "format: yes",
    "unknown key 'chip'; did you mean chips": "format: 1\nchip: {}",
    "line 2, column 1: duplicate key 'format'": "format: 1\nformat: 1",
    "line 3, column 1: while parsing": "format: 1\nchips: [\n",
    "not valid YAML": b"format: 1\n\xff\xfe\x00",
    "not valid YAML: month": "format: 2020-13-45",
    "tags are not allowed": "format: !!python/object:os.system {}",
    "larger than": "#" * (2 << 20),
    "counting aliases": ALIAS_BOMB,
    "*a is not defined": "a: &a [*a]",
    "nested more than": "[" * 900,
    "more than 1000 characters": "format: " + "9" * 5000,
    "ancestors": LONG_CHAIN,
    "chips.new: expected a mapping, not nothing": "format: 1\nchips: {new: }",
    "chips.new.extends: must name a generation": "format: 1\nchips: {new: {}}",
    "chips.a.extends: a cycle": "format: 1\nchips: {a: {extends: b}, b: {extends: a}}",
    "chips.a.extends: unknown chip or generation": "format: 1\nchips: {a: {extends: gfx99}}",
    "generations.g.limits: with nothing to extend": "format: 1\ngenerations: {g: {}}",
    "derived.a: 'a' is not worked out": "format: 1\nderived: {a: {all: [not a]}}",
    "the name 'addr64' is taken": "format: 1\nfeatures: [addr64]",
    "chips.new.aliases: the name 'fiji' is taken": chip("aliases: [fiji]"),
    "chips.new.add: unknown feature 'dp'; did you mean dpp": chip("add: [dp]"),
    "chips.new.add: expected a list": chip("add: dpp"),
    "'use-ds128' cannot be set": chip("add: [use-ds128]"),
    "both added and removed": chip("add: [dpp], remove: [dpp]"),
    "chips.new.limits.wave_size: expected 32 or 64": chip("limits: {wave_size: 48}"),
    "address_modes.globl: not an inherited mode": mode("globl: {folded: [0, 1]}"),
    "ds.encodable: expected an integer": mode("ds: {encodable: [8, 0]}"),
    "ds.folded: [0, 65536] is not within": mode("ds: {folded: [0, 65536]}"),
    "ds.scale: expected a power of two": mode("ds: {scale: 3}"),
    "ds.encodable: the ends must be multiples": mode("ds: {scale: 4}"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(load, message):
    with pytest.raises(TargetError, match=r"chips\.yaml: ") as caught:
        load(FAULTS[message])
    assert message in str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(TargetError, match="cannot read"):
        load_subtargets(tmp_path / "absent.yaml")


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_file_is_refused_or_works(load, data):
    document = yaml.safe_load(EXAMPLE.read_text())
    node, key = data.draw(st.sampled_from(list(places(document))))
    junk = [None, True, 0, -1, 1.5, 2**70, "", "gfx9", "dpp", [], [0, 0], [[]], {}, {"a": None}]
    node[key] = copy.deepcopy(data.draw(st.sampled_from(junk)))
    try:
        catalog = load(yaml.safe_dump(document))
    except TargetError:
        return
    for address_mode in catalog.subtarget(catalog.names()[-1]).address_modes.values():
        assert address_mode.folds(address_mode.split(-12345)[0])
