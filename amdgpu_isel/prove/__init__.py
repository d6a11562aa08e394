"""Proves rules with an SMT solver. See docs/proofs.md."""

from amdgpu_isel import native
from amdgpu_isel.errors import Error
from amdgpu_isel.prove.solver import require_solver

# Proofs send unknown integers through the passes' own code, which compiled code would refuse.
if native.IS_COMPILED:
    require_solver()
    raise Error(f"proofs need plain Python, and not the compiled core: set {native.PLAIN}=1")

from amdgpu_isel.prove.functions import prove_function
from amdgpu_isel.prove.runs import prove
from amdgpu_isel.prove.verdicts import Proof, Refutation

__all__ = ["prove", "prove_function", "Proof", "Refutation"]
