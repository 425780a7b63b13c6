"""A folder of programs with no build description: each file with a directive is a case."""

from __future__ import annotations

import re
from pathlib import Path

from layers.cases import LANGUAGE_BY_SUFFIX
from layers.cases.trees import Draft, SuiteDraft

_DIRECTIVE = re.compile(rb"(?i)pragma\W+omp\b|\$omp\b|\bomp::(?:directive|sequence)")


def draft_config(root: Path) -> Draft | None:
    programs = [path for path in list_sources(root) if _DIRECTIVE.search(path.read_bytes())]
    if not programs:
        return None
    globs = sorted({str(path.relative_to(root).with_name(f"*{path.suffix}")) for path in programs})
    comment = "Each file is one program. Add flags, sources or args where the programs need them."
    return Draft("a folder of OpenMP programs", (SuiteDraft(comment, {"include": globs}),))


def list_sources(folder: Path) -> list[Path]:
    """The C, C++ and Fortran files under a folder, outside its hidden folders."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix in LANGUAGE_BY_SUFFIX
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
