"""Proves rules with an SMT solver. See docs/proofs.md."""

from amdgpu_isel.prove.functions import prove_function
from amdgpu_isel.prove.runs import prove
from amdgpu_isel.prove.verdicts import Proof, Refutation

__all__ = ["prove", "prove_function", "Proof", "Refutation"]
