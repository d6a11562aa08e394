import pytest

from support import golden
from support.llvm import needs_llvm, run

each_input = pytest.mark.parametrize(
    "path", golden.INPUTS, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


@each_input
def test_output_is_the_expected_one(path):
    assert golden.expected_text(path) == path.with_suffix(".expected").read_text()


@needs_llvm
@each_input
def test_output_is_the_same_as_llc(path):
    for flags in golden.run_lines(path):
        ours = golden.bodies(golden.our_output(path, flags))
        if all(name.endswith("_unlike_llc") for name in ours):
            pytest.skip("llc has nothing to compare, and may not even read it")
        theirs = golden.bodies(run("llc", *flags, "-global-isel-abort=0", path, "-o", "-"))
        assert ours.keys() == theirs.keys()
        for name in ours:
            if not name.endswith("_unlike_llc"):
                assert ours[name] == theirs[name], f"{name} with {' '.join(flags)}"
