"""Valid programs around bare directives, for compilers that take only whole files.

`build_context` makes one from the directive alone: `names` infers what each name must be,
`declarations` declares it, and `c_family` or `fortran` adds the constructs and the statement.
`pack_files` puts many contexts into few files, a `ContextFile` says which of them a diagnostic or a
printed line belongs to, and `batches` finds the one that breaks a process.
"""

from __future__ import annotations

from layers.cases import Language
from layers.compilers.harness.files import ContextFile, DirectiveContext, pack_files

__all__ = ["ContextFile", "DirectiveContext", "build_context", "pack_files"]


def build_context(text: str, language: Language, openmp: str = "6.0") -> DirectiveContext:
    """Surround a directive, valid or not, for a compiler that claims this OpenMP version."""
    if language == "fortran":
        from layers.compilers.harness.fortran import build_fortran_context

        return build_fortran_context(text, openmp)
    from layers.compilers.harness.c_family import build_c_context

    return build_c_context(text, openmp, cpp=language == "c++")
