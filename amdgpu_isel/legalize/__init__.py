"""A target-independent legalizer: rule sets say what is legal, and actions get there."""

from amdgpu_isel.legalize import mutations, predicates
from amdgpu_isel.legalize.legalizer import Legalizer
from amdgpu_isel.legalize.query import Access, Action, CannotLegalize, Decision, Query
from amdgpu_isel.legalize.rules import Rules, RuleSet

__all__ = [
    "Access",
    "Action",
    "CannotLegalize",
    "Decision",
    "Legalizer",
    "Query",
    "RuleSet",
    "Rules",
    "mutations",
    "predicates",
]
