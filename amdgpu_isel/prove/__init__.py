"""Proves rules with an SMT solver. See docs/proofs.md."""

from amdgpu_isel.prove.runs import prove
from amdgpu_isel.prove.verdicts import Proof, Refutation

__all__ = ["prove", "Proof", "Refutation"]
