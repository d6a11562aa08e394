"""The three places in the pipeline where combines run."""

from __future__ import annotations

from enum import Flag, auto


class Stage(Flag):
    BEFORE_LEGALIZER = auto()
    AFTER_LEGALIZER = auto()
    AFTER_BANKS = auto()
    BEFORE_BANKS = BEFORE_LEGALIZER | AFTER_LEGALIZER
    ALWAYS = BEFORE_BANKS | AFTER_BANKS


PASS_NAMES = {
    Stage.BEFORE_LEGALIZER: "amdgpu-prelegalizer-combiner",
    Stage.AFTER_LEGALIZER: "amdgpu-postlegalizer-combiner",
    Stage.AFTER_BANKS: "amdgpu-regbank-combiner",
}
