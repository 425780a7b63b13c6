"""A layered test framework for OpenMP compilers.

The names in `__all__` are the public Python interface: what an adapter needs. Everything else in
these packages is internal. They are imported on first use, since every command imports this file.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from layers.cases import DirectiveCase, Program
    from layers.compilers import Compiler, NativeCompiler
    from layers.errors import (
        CompilerFailure,
        Crashed,
        Declined,
        NoEvidence,
        Rejected,
        TimedOut,
        Unavailable,
    )
    from layers.evidence.facts import Basis, ConstructFacts, Facts, Profile, Schedule, VariableFact
    from layers.evidence.generated import GeneratedFiles
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import ClauseNode, DirectiveNode, Gap, Statement, Tree
    from layers.execution.invocation import invoke
    from layers.toolchains import Tool

__version__ = "0.1.0"

__all__ = [
    "Basis",
    "ClauseNode",
    "Compiler",
    "CompilerFailure",
    "ConstructFacts",
    "Crashed",
    "Declined",
    "DirectiveCase",
    "DirectiveNode",
    "Facts",
    "Gap",
    "GeneratedFiles",
    "NativeCompiler",
    "NoEvidence",
    "Profile",
    "Program",
    "Rejected",
    "Reprint",
    "Schedule",
    "Statement",
    "TimedOut",
    "Tool",
    "Tree",
    "Unavailable",
    "VariableFact",
    "invoke",
]

_HOMES = (
    "errors cases toolchains compilers execution.invocation evidence.facts evidence.generated"
    " evidence.reprints evidence.tree"
).split()


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"layers.{home}"), name, None):
            return found
    raise AttributeError(f"module 'layers' has no attribute '{name}'")
