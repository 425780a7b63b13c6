"""Check that a source-to-source compiler writes the same files each time."""

from __future__ import annotations

import difflib

from layers.cases import Program
from layers.compilers import Compiler
from layers.compilers.repetition import translate_twice
from layers.results import Finding

_MOST_DIFF_LINES = 40


def check_determinism(program: Program, compiler: Compiler) -> list[Finding]:
    """Translate it twice and compare, since output that varies defeats build caches and diffs."""
    first, second = translate_twice(compiler, program)
    for name in sorted(first.keys() | second.keys()):
        if first.get(name) != second.get(name):
            old, new = (files.get(name, "").splitlines() for files in (first, second))
            diff = difflib.unified_diff(old, new, "the first run", "the second", n=1, lineterm="")
            detail = "\n".join(list(diff)[:_MOST_DIFF_LINES]).encode(errors="replace").decode()
            message = f"two runs on the same input wrote different text to {name}"
            return [
                Finding("lowering.not-deterministic", message, str(program.path), detail=detail)
            ]
    return []
