"""Seeded inputs for the benchmarks, so that they need no outside files."""

import random
from pathlib import Path

import amdgpu_isel
from amdgpu_isel.mir import Builder, Function, phys_reg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.types import p1, s32, s64

CHIPS = ["tahiti", "hawaii", "fiji", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
_BINARY = [op.G_ADD, op.G_AND, op.G_OR, op.G_SHL, op.G_MUL, op.G_FADD, op.G_FMUL, op.G_FSUB]
_STAGES = ["legalizer", "regbankselect", "instruction-select"]


def kernel(name, steps, seed):
    """Arithmetic, compares, selects, loads and stores, mixed roughly as in image filters."""
    dice = random.Random(seed)
    function = Function(name)
    build = Builder(function)
    base = build.copy(p1, phys_reg("vgpr0_vgpr1"))
    values = [build.copy(s32, phys_reg(name)) for name in ("vgpr2", "vgpr3", "sgpr4")]
    for _ in range(steps):
        latest, roll = values[-1], dice.random()
        other = dice.choice(values[-12:])
        if dice.random() < 0.25:
            other = build.constant(s32, dice.randrange(1, 32))
        if roll < 0.55:
            values.append(build.build(dice.choice(_BINARY), s32, latest, other))
        elif roll < 0.70:
            values.append(build.build(op.G_FMA, s32, latest, other, dice.choice(values[-12:])))
        elif roll < 0.82:
            is_less = build.fcmp("olt", latest, other)
            values.append(build.build(op.G_SELECT, s32, is_less, latest, other))
        else:
            row = build.build(op.G_PTR_ADD, p1, base, build.build(op.G_ZEXT, s64, latest))
            address = build.offset_pointer(row, 4 * dice.randrange(2048))
            if roll < 0.95:
                values.append(build.load(s32, address))
            else:
                build.store(other, address)
    build.store(values[-1], base)
    return function


def write(path, functions, chip, stage="instruction-select"):
    """A file of `functions`, taken up to `stage`, with the RUN line that continues from there."""
    earlier = _STAGES[: _STAGES.index(stage)]
    module = amdgpu_isel.run_passes(amdgpu_isel.Module(functions), earlier, chip)
    path = Path(path)
    path.write_text(f"# RUN: llc -mtriple=amdgcn -mcpu={chip} -run-pass={stage}\n{module}")
    return path


def corpus(folder, files=90):
    """Files of a few functions each, from tens to thousands of instructions."""
    dice = random.Random(0)
    return [
        write(
            folder / f"corpus{number}.mir",
            [kernel(f"f{n}", int(dice.lognormvariate(4.5, 1)), dice.random()) for n in range(4)],
            CHIPS[number % len(CHIPS)],
        )
        for number in range(files)
    ]
