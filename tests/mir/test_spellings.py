"""A file gives the same result however it is saved or laid out, or else a message that says why."""

import re

import pytest

import amdgpu_isel

CLEAN = """\
# A comment.
--- |
  define void @f() {
    ret void
  }
...
---
name: f
legalized: true
regBankSelected: true
registers:
  - { id: 1, class: vgpr }
liveins:
  - { reg: '$vgpr0', virtual-reg: '%1' }
stack:
  - { id: 0, size: 4, alignment: 8 }
machineFunctionInfo:
  stackPtrOffsetReg: '$sgpr32'
  ldsSize: 16
  mode:
    ieee: false
body: |
  bb.0:
    successors: %bb.1
    %0:vgpr(p5) = G_FRAME_INDEX %stack.0
    %1(s32) = COPY $vgpr0

  bb.1:
    G_STORE %1, %0 :: (store (s32), addrspace 5)
    S_ENDPGM 0
...
"""
INFO = r"(?s)machineFunctionInfo:.*false"

# Each is a pattern and its replacement.
SAME = {
    "CRLF": (r"\n", "\r\n"),
    "CR": (r"\n", "\r"),
    "byte-order mark": (r"\A", "\ufeff"),
    "trailing spaces": (r"\n", "  \n"),
    "trailing tabs": (r"\n", "\t\n"),
    "blank lines": (r"\n", "\n\n"),
    "tabs after colons": (r": ", ":\t"),
    "tabs in instructions": (r" = ", "\t=\t"),
    "tight instructions": (r" (=|::) ", r"\1"),
    "spaces before colons": (r"(\w): ", r"\1 : "),
    "comment lines": (r"\n", "\n# name: g\n"),
    "indented comment lines": (r"\n(?=\w|  [-lms])", "\n  # ldsSize: 1\n"),
    "comments after values": (r"(?m)(true|false|16|\S }|Info:|: f|\|)$", r"\1 # it's {a: b}"),
    "comments in the body": (r"(?m)(bb.\d:?|vgpr0|5\))$", r"\1 ; %9 = bb.7:"),
    "comments after markers": (r"(?m)^(---|\.\.\.)$", r"\1 # here"),
    "directive": (r"\A", "%YAML 1.2\n"),
    "no module or markers": (r"(?s)\A.*---\n|\.\.\.\n", ""),
    "no end markers": (r"\.\.\.\n", ""),
    "no final newline": (r"\n\.\.\.\n\Z", ""),
    "quoted keys": (r"(?<![.%\w])(?!successors)([a-z][-\w]+):", r'"\1":'),
    "single quotes": (r": (\w+)", r": '\1'"),
    "double quotes": (r": '?([$%]?\w+)(?![\w.])'?", r': "\1"'),
    "values on the next line": (r"(name|Selected|ldsSize): ", r"\1:\n      "),
    "other booleans": (r"true", "True"),
    "deeper indentation": (r"\n( +)", r"\n\1\1"),
    "shallower indentation": (r"\n( +)\1", r"\n\1"),
    "lists in the first column": (r"\n  - ", "\n- "),
    "block-style entries": (r"\{ (\w+: \S+), (\S+ \S+) \}", r"\1\n    \2"),
    "flow-style lists": (r"\n  - (.*)", r" [\1]"),
    "flow-style mappings": (
        INFO,
        "machineFunctionInfo: {stackPtrOffsetReg: $sgpr32,\n  ldsSize: 0x10, mode: {ieee: no}}",
    ),
    "kept newlines": (r"\|", "|+"),
    "stripped newlines": (r"\|", "|-"),
    "stated indentation": (r"\|", "|2"),
}
REFUSED = {
    "indent with spaces": (r"\n    ", "\n\t"),
    "in the first column": (r"\n(?=[^-.])", "\n  "),
    "U+00A0": (r" = ", "\xa0=\u200b"),
    "U+001B": (r"G_STORE", "\x1b[1mG_STORE"),
    "is the file UTF-16": (r"(?s)(.)", "\\1\0"),
    "expected '|'": (r"body: \|", "body: >"),
    "aliases are not supported": (r"16", "*size"),
    "not valid YAML": (r"  ldsSize", "    ldsSize"),
    "did not find expected ',' or '}'": (r"vgpr }", "vgpr"),
    "expected a key of letters": (r"alignment", "align::ment"),
    "did you mean ldsSize": (r"ldsSize", "ldsSise"),
    "expected a whole number": (r"16", "16k"),
    "expected true or false": (r"ieee: false", "ieee: 0"),
    "expected a mapping": (INFO, "machineFunctionInfo: 3"),
    "expected a list": (r"- \{ id: 0.*", "id: 0"),
    "expected a scalar register of 32 bits": (r"sgpr32", "vgpr32"),
    "expected a power of two": (r"alignment: 8", "alignment: 6"),
    "has no bank": (r"class: vgpr", "class: _"),
}


def meaning(text):
    function = amdgpu_isel.select(amdgpu_isel.parse(text)["f"], "gfx900")
    header = function.header
    return (
        str(function).partition("body:")[2],
        str(function.live_ins),
        header.number("frameInfo.maxAlignment"),
        header.number("machineFunctionInfo.ldsSize"),
        header.flag("machineFunctionInfo.mode.ieee", True),
        header.get("machineFunctionInfo.stackPtrOffsetReg"),
    )


@pytest.mark.parametrize("change", SAME)
def test_a_spelling_changes_nothing(change):
    text = re.sub(*SAME[change], CLEAN)
    assert text != CLEAN
    assert meaning(text) == meaning(CLEAN)
    assert meaning(str(amdgpu_isel.parse(text))) == meaning(CLEAN)
    assert meaning(text)[2:] == (8, 16, False, "$sgpr32")


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(message):
    with pytest.raises(amdgpu_isel.Error, match=re.escape(message)):
        meaning(re.sub(*REFUSED[message], CLEAN))


@pytest.mark.parametrize(
    ("content", "message"), [(CLEAN.encode("utf-16"), "save it as UTF-8"), (b" \n", "is empty")]
)
def test_a_file_that_is_not_text_is_refused(tmp_path, content, message):
    (tmp_path / "f.mir").write_bytes(content)
    with pytest.raises(amdgpu_isel.Error, match=message):
        amdgpu_isel.read(tmp_path / "f.mir")


def test_half_a_pointer_on_the_stack_is_a_dword():
    source = """name: f
body: |
  bb.0:
    %0:_(p5) = COPY $sgpr32
    %1:_(s32) = G_LOAD %0(p5) :: (load (p1) from stack + 4, addrspace 5)
    G_STORE %1(s32), %0(p5) :: (store (p0) into stack, align 16, addrspace 5)
"""
    text = str(amdgpu_isel.parse(source))
    assert "(load (s32) from stack + 4, addrspace 5)" in text
    assert "(store (s32) into stack, align 16, addrspace 5)" in text
