"""Compile for a chip that only a YAML file describes, and see what its wider offsets buy."""

from pathlib import Path

import amdgpu_isel
from amdgpu_isel.interpret import check

HERE = Path(__file__).parent

# The catalog has the built-in chips too. The kernel adds 4096 bytes to a pointer.
catalog = amdgpu_isel.load_subtargets(HERE / "new_chip.yaml")
kernel = amdgpu_isel.read(HERE / "saxpy.mir")["saxpy"]

sizes = {}
for name in "gfx1100", "gfx1190":
    chip = catalog.subtarget(name)
    selected = amdgpu_isel.select(kernel, chip)
    report = check(kernel, selected, chip)
    assert report, str(report)

    code = list(selected.instructions())
    sizes[name] = len(code)
    (store,) = (instr for instr in code if instr.opcode.name.startswith("GLOBAL_STORE"))
    print(f"{name}: {chip.address_modes['global']}, {len(code)} instructions\n  {store}")

assert sizes["gfx1190"] < sizes["gfx1100"]
