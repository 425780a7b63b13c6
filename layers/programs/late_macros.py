"""Expand the macros that GCC's preprocessor leaves in a directive that it doesn't know.

The compiler under test may be newer than the GCC that reads the source for the checks.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from layers import process
from layers.openmp.directives import tokenise
from layers.openmp.specification import DIRECTIVES

_OF_OPENMP_45 = "|".join(name.split()[0] for name, since in DIRECTIVES.items() if since <= "4.5")
_LATE = rf"#pragma omp (?!(?:end|{_OF_OPENMP_45})\b)(\w+\b)(.+)"
_LATE_DIRECTIVE = re.compile(rf"\n{_LATE}")
_DEFINITION_OR_LATE = re.compile(rf"(?m)^(?:#(?:define|undef) (\w+).*|{_LATE})")
_MARK = "__layers_clauses__"


def expand_late_macros(output: str, path: Path, run: Callable[..., str]) -> str:
    """Expand them in `output`, which `run(path, *options)` gave by preprocessing `path`."""
    if not _LATE_DIRECTIVE.search(output):
        return output
    found = list(_DEFINITION_OR_LATE.finditer(run(path, "-dD")))
    words = {word for match in found if match[3] for word in tokenise(match[3])}
    if words.isdisjoint(match[1] for match in found):
        return output
    with process.scratch_folder() as folder:
        replay = folder / path.name
        lines = (f"{_MARK} {match[3]}" if match[3] else match[0] for match in found)
        replay.write_text("\n".join([*lines, ""]), encoding="utf-8")
        clauses = iter(re.findall(rf"{_MARK}(.*)", run(replay, "-P")))
    return _LATE_DIRECTIVE.sub(lambda m: f"\n#pragma omp {m[1]}{next(clauses, m[2])}", output)
