"""What AMDGPU's rules record in the header, warn about and refuse."""

import pytest

from amdgpu_isel.errors import CompileError
from amdgpu_isel.legalize.amdgpu import legalize
from amdgpu_isel.mir import parse
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget

MODULE = """\
--- |
  @flag = internal addrspace(3) global i8 poison
  @tile = internal addrspace(3) global [5 x double] poison
  @dynamic = external addrspace(3) global [0 x i32], align 32
  define {convention} void @f() {{ ret void }}
...
---
name: f
body: |
  bb.0:
{body}
...
"""


def legalized(*lines, convention="amdgpu_kernel", warn=None):
    body = "\n".join(f"    {line}" for line in lines)
    function = parse(MODULE.format(convention=convention, body=body))["f"]
    legalize(function, subtarget("gfx900", triple="amdgcn-amd-amdhsa"), Options(warn=warn))
    return function


def addresses_of(*names):
    lines = [f"%{n}:_(p3) = G_GLOBAL_VALUE @{name}" for n, name in enumerate(names)]
    return [*lines, "S_ENDPGM 0" + "".join(f", implicit %{n}" for n in range(len(names)))]


@pytest.mark.parametrize(
    ("names", "size"),
    [
        (["tile", "flag"], 48),
        (["flag", "tile"], 41),
        (["tile", "tile"], 40),
        (["tile", "dynamic"], 64),
        (["dynamic", "tile"], 64),
    ],
)
def test_lds_size(names, size):
    assert legalized(*addresses_of(*names)).header.number("machineFunctionInfo.ldsSize") == size


def test_lds_outside_a_kernel_traps_with_a_warning():
    warnings = []
    function = legalized(*addresses_of("tile"), convention="", warn=warnings.append)
    assert "S_TRAP 2" in str(function)
    assert warnings == ["in function f: local memory global used by non-kernel function"]


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        ("G_INTRINSIC intrinsic(@llvm.amdgcn.image.getlod.1d), 1, %0", "are malformed"),
        ("G_INTRINSIC intrinsic(@llvm.amdgcn.wave.id)", "does not number"),
        ("G_INTRINSIC intrinsic(@llvm.amdgcn.raw.buffer.load), %0", "memory operand"),
        ("G_INTRINSIC intrinsic(@llvm.amdgcn.raw.buffer.load), %0 :: (load (s32))", "malformed"),
    ],
)
def test_refusals(instruction, reason):
    lines = ["%0:_(s32) = COPY $vgpr0", f"%1:_(s32) = {instruction}", "S_ENDPGM 0, implicit %1"]
    with pytest.raises(CompileError, match=f"in function: f.*{reason}"):
        legalized(*lines)
