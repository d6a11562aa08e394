"""The instructions of code whose registers are allocated, against values worked out by hand."""

import numpy as np
import pytest

from amdgpu_isel import parse
from amdgpu_isel.interpret import run
from support import llvm

LANE = np.arange(64)
A, B = 0x01020304 * (LANE + 1) % (1 << 32), 1000 + LANE
SHIFTED = np.where(LANE % 16, np.roll(A, 1), 0)
VECTOR = "$vgpr0_vgpr1"

CASES = {
    "sdwa": (
        "gfx900",
        "$vgpr0 = V_ADD_U32_sdwa 0, $vgpr0, 0, $vgpr1, 0, 5, 0, 2, 4, implicit $exec",
        ((A >> 16 & 255) + B) << 16,
    ),
    "dpp keeps a lane that has no source": (
        "gfx900",
        "$vgpr0 = V_SUB_U32_dpp $vgpr0, $vgpr0, $vgpr1, 273, 15, 15, 0, implicit $exec",
        np.where(LANE % 16, SHIFTED - B, A),
    ),
    "dpp with zeros, in two rows": (
        "gfx900",
        "$vgpr0 = V_ADD_U32_dpp $vgpr0, $vgpr0, $vgpr1, 273, 3, 15, 1, implicit $exec",
        np.where(LANE < 32, SHIFTED + B, A),
    ),
    "short compare": (
        "gfx900",
        """V_CMP_GT_U32_e32 1003, $vgpr1, implicit-def $vcc, implicit $exec
        $vgpr0 = V_CNDMASK_B32_e32 $vgpr0, $vgpr1, implicit $vcc, implicit $exec""",
        np.where(LANE < 3, B, A),
    ),
    "compare to exec": (
        "gfx1100",
        """V_CMPX_GT_U32_nosdst_e32 1003, $vgpr1, implicit-def $exec, implicit $exec
        $vgpr0 = V_MOV_B32_e32 5, implicit $exec
        $exec_lo = S_MOV_B32 -1""",
        np.where(LANE < 3, 5, A),
    ),
    "dual reads before it writes": (
        "gfx1100",
        "$vgpr1, $vgpr0 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 7, 3, $vgpr1, implicit $exec, "
        "implicit $exec, implicit $exec",
        B + 3,
    ),
    "an SGPR is spilled to an inactive lane": (
        "gfx900",
        """$exec = S_MOV_B64 0
        $sgpr0 = S_MOVK_I32 -2
        $sgpr0 = S_ADDK_I32 $sgpr0, -300, implicit-def $scc
        $vgpr1 = V_WRITELANE_B32 $sgpr0, 9, undef $vgpr1
        $sgpr1 = V_READLANE_B32 $vgpr1, 9
        $exec = S_MOV_B64 -1
        $vgpr0 = V_MOV_B32_e32 $sgpr1, implicit $exec""",
        LANE * 0 - 302,
    ),
    "a short constant is extended by its type": (
        "gfx900",
        """$sgpr0 = S_MOV_B32 70000
        S_CMPK_GT_U32 $sgpr0, 65535, implicit-def $scc
        $sgpr0 = S_CSELECT_B32 1, 2, implicit $scc
        $vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec""",
        LANE * 0 + 1,
    ),
    "relative move": (
        "gfx1030",
        f"""$m0 = S_MOV_B32 1
        $vgpr0 = V_MOVRELS_B32_e32 $vgpr0, implicit $m0, implicit $exec, implicit {VECTOR}""",
        B,
    ),
    "bundle": (
        "gfx900",
        """BUNDLE implicit-def $vgpr0, implicit $vgpr1, implicit $exec {
        $vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec
        }
        S_WAITCNT 0""",
        B,
    ),
}


def text(body):
    lines = "".join(f"    {line.strip()}\n" for line in body.split("\n"))
    return f"---\nname: f\nisSSA: false\nbody: |\n  bb.0:\n{lines}"


@pytest.mark.parametrize("name", CASES)
def test_value(name):
    cpu, body, expected = CASES[name]
    lanes = 64 if cpu == "gfx900" else 32
    function = parse(text(body))["f"]
    written = run(function, cpu, registers={"vgpr0": A[:lanes], "vgpr1": B[:lanes]})
    assert written["vgpr0"].tolist() == (expected[:lanes] % (1 << 32)).tolist()


@llvm.needs_llvm
@pytest.mark.parametrize("cpu", ["gfx900", "gfx1100"])
def test_llc_reads_them_as_we_print_them(cpu):
    body = "\n".join(body for chip, body, _ in CASES.values() if chip == cpu)
    flags = "-mtriple=amdgcn", f"-mcpu={cpu}", "-run-pass=none", "-x", "mir", "-o", "-"
    printed = llvm.run("llc", *flags, stdin=str(parse(text(body))))
    assert printed.count("implicit $exec {") == body.count("BUNDLE")
