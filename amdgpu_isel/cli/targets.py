"""`amdgpu-isel targets`."""

from __future__ import annotations

import argparse
import textwrap

from amdgpu_isel.cli import inputs
from amdgpu_isel.targets import Subtarget


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chip", nargs="?", default="", metavar="CPU", help="the chip to show")
    inputs.add_target_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    catalog = inputs.catalog(arguments)
    triple = arguments.triple or "amdgcn--"
    if name := arguments.chip or arguments.cpu:
        _describe(catalog.subtarget(name, arguments.features, triple))
    else:
        chips = (catalog.subtarget(name, arguments.features, triple) for name in catalog.names())
        rows = [(chip.name, chip.generation, str(chip.wave_size)) for chip in chips]
        _print_table([("chip", "generation", "wave"), *rows])
    return 0


def _describe(chip: Subtarget) -> None:
    print(f"{chip.name}: {chip.generation}, wave{chip.wave_size}, {chip.lds_size} bytes of LDS\n")
    rows = [
        (name, str(mode.folded), str(mode.encodable), ", ".join(mode.errata))
        for name, mode in chip.address_modes.items()
    ]
    _print_table([("address mode", "byte offsets that fold", "encodable", "errata"), *rows])
    own = chip.features.difference(chip.catalog.table["systems"])  # the triple's is not the chip's
    features = f"features: {' '.join(sorted(own))}"
    print("\n" + textwrap.fill(features, 100, subsequent_indent="  ", break_on_hyphens=False))


def _print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
