"""Proves rules with an SMT solver. See docs/proofs.md."""

from amdgpu_isel import native
from amdgpu_isel.errors import Error

# Proofs send unknown integers through the passes' own code, which compiled code would refuse.
if native.IS_COMPILED:
    raise Error(f"proofs need the plain build: start Python with {native.PLAIN}=1")

from amdgpu_isel.prove.functions import prove_function
from amdgpu_isel.prove.runs import prove
from amdgpu_isel.prove.verdicts import Proof, Refutation

__all__ = ["prove", "prove_function", "Proof", "Refutation"]
