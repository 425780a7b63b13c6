"""Read, compare and write `X.ast`, the saved dump of `X.c`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ast_tests.dump import INDENT
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.errors import UsageError
from layers.files import read_text, write_atomically
from layers.openmp.directives import tokenise
from layers.results import Finding

VERSION = 1

_HEADER = re.compile(r"#\s*layers ast\b\s*(.*)")
_MOST_DIFF_LINES = 60


class Line(NamedTuple):
    depth: int
    text: str
    number: int

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.depth, *tokenise(self.text)

    def __str__(self) -> str:
        return INDENT * self.depth + self.text


def read_snapshot(program: Program, *, replacing: bool) -> list[Line]:
    """Read its lines, if it exists. One that is to be replaced may be empty, but not newer."""
    path = program.sidecar(".ast")
    exists = path.exists() or path.is_symlink()
    if not replacing and not exists:
        return []
    if (owner := _find_owner(program)) != program.path:
        if replacing:
            message = f"{path.name} is the snapshot of {owner.name}; rename one of the programs"
            raise UsageError(message, program.path)
        return []
    if not exists:
        return []
    texts = read_text(path).split("\n")
    for number, text in enumerate(texts, 1):
        if (header := _HEADER.fullmatch(text.strip())) and header[1] != str(VERSION):
            message = f"snapshot format '{header[1]}' is unknown to this release, which reads 1"
            raise UsageError(message, path, number)
    lines = list(_read_lines(texts))
    if not lines and not replacing:
        raise UsageError("the snapshot is empty; write it with --bless, or delete it", path, 1)
    return lines


def compare(program: Program, snapshot: list[Line], dump: list[str]) -> list[Finding]:
    found = list(_read_lines(dump))
    pairs = zip([*snapshot, None], [*found, None], strict=False)
    for saved, dumped in pairs:
        if (saved and saved.meaning) == (dumped and dumped.meaning):
            continue
        diff = difflib.unified_diff(
            [*map(str, snapshot)], dump, "the snapshot", "the tree", n=2, lineterm=""
        )
        finding = Finding(
            "ast.snapshot-differs",
            "the tree differs from its snapshot; if the change is meant, run with --bless",
            str(program.sidecar(".ast")),
            (saved or snapshot[-1]).number,
            expected=str(saved or "the end"),
            found=str(dumped or "the end"),
            detail="\n".join(list(diff)[:_MOST_DIFF_LINES]),
        )
        return [finding]
    return []


def bless(program: Program, snapshot: list[Line], dump: list[str]) -> list[str]:
    """Write the snapshot and return a note, unless it still holds and so keeps its comments."""
    if snapshot and not compare(program, snapshot, dump):
        return []
    path = program.sidecar(".ast")
    write_atomically(path, "\n".join([f"# layers ast {VERSION}", *dump, ""]))
    return [f"wrote {path.name}"]


def _find_owner(program: Program) -> Path:
    """Return the program that `X.ast` is for. Of `X.c` and `X.F90`, that is the first."""
    namesakes = (program.path.with_suffix(suffix) for suffix in LANGUAGE_BY_SUFFIX)
    owner = next((path for path in namesakes if path.is_file()), program.path)
    return program.path if owner.samefile(program.path) else owner


def _read_lines(texts: Iterable[str]) -> Iterator[Line]:
    """Read the lines, whose depth follows indentation of any width."""
    widths: list[int] = []
    for number, text in enumerate(texts, 1):
        if text.strip() and not text.lstrip().startswith("#"):
            width = len(text.expandtabs()) - len(text.expandtabs().lstrip())
            widths = [*(outer for outer in widths if outer < width), width]
            yield Line(len(widths) - 1, text.strip(), number)
