"""Loads that fill half of a register, and loads that transpose a matrix tile."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, sized, variables
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.selectors.accesses import (
    MODE,
    ds_address,
    flat_address,
    global_address,
    in_flat_memory,
    in_global_memory,
    in_lds,
    in_private_memory,
    mubuf_private,
    scratch_address,
)
from amdgpu_isel.selectors.conditions import wave_size
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

pointer, rest = variables("pointer rest")

# Each load's name in vector memory and in DS.
for generic, in_vector_memory, in_ds in (
    (G.AMDGPU_LOAD_D16_LO, "SHORT_D16", "U16_D16"),
    (G.AMDGPU_LOAD_D16_LO_U8, "UBYTE_D16", "U8_D16"),
    (G.AMDGPU_LOAD_D16_LO_I8, "SBYTE_D16", "I8_D16"),
    (G.AMDGPU_LOAD_D16_HI, "SHORT_D16_HI", "U16_D16_HI"),
    (G.AMDGPU_LOAD_D16_HI_U8, "UBYTE_D16_HI", "U8_D16_HI"),
    (G.AMDGPU_LOAD_D16_HI_I8, "SBYTE_D16_HI", "I8_D16_HI"),
):
    for stem, mode, in_space, needs in (
        (f"GLOBAL_LOAD_{in_vector_memory}", global_address, in_global_memory, []),
        (f"FLAT_LOAD_{in_vector_memory}", flat_address, in_flat_memory, []),
        (
            f"SCRATCH_LOAD_{in_vector_memory}",
            scratch_address,
            in_private_memory,
            ["flat-scratch-enabled"],
        ),
        (f"BUFFER_LOAD_{in_vector_memory}", mubuf_private, in_private_memory, []),
        (f"DS_READ_{in_ds}", ds_address, in_lds, []),
    ):
        rule(
            generic[sized(32), VGPR](pointer, rest),
            M[stem, MODE](rest, at=mode(pointer)),
            requires=in_space(pointer),
            needs=["d16-preserves-unused-bits", *needs],
        )

for bits in (64, 128):
    rule(
        amdgcn(f"global.load.tr.b{bits}")(pointer),
        M[f"GLOBAL_LOAD_TR_B{bits}", "_w", wave_size(), MODE](at=global_address(pointer)),
    )
for element, bits in ((4, 64), (6, 96)):
    rule(
        amdgcn(f"global.load.tr{element}.b{bits}")[sized(bits)](pointer),
        M[f"GLOBAL_LOAD_TR{element}_B{bits}", MODE](at=global_address(pointer)),
    )
for element, bits in ((4, 64), (6, 96), (8, 64), (16, 128)):
    rule(
        amdgcn(f"ds.load.tr{element}.b{bits}")[sized(bits)](pointer),
        M[f"DS_LOAD_TR{element}_B{bits}"](at=ds_address(pointer)),
    )
for element, bits in ((4, 64), (6, 96), (8, 64), (16, 64)):
    rule(
        amdgcn(f"ds.read.tr{element}.b{bits}")(pointer),
        M[f"DS_READ_B{bits}_TR_B{element}"](at=ds_address(pointer)),
    )
