"""The three kinds of case. `discovery` finds them; adding a file adds a case."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Literal

from msgspec import Struct

from layers.cases.scripts import Script

Language = Literal["c", "c++", "fortran"]

_SUFFIXES: dict[Language, tuple[str, ...]] = {
    "c": (".c",),
    "c++": (".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"),
    "fortran": (".f90", ".f", ".f95", ".f03", ".f08", ".for", ".F", ".F90", ".F95", ".F03", ".F08"),
}
LANGUAGE_BY_SUFFIX = {s: language for language, suffixes in _SUFFIXES.items() for s in suffixes}
USUAL_SUFFIXES = {language: suffixes[0] for language, suffixes in _SUFFIXES.items()}


class DirectiveCase(Struct, frozen=True):
    """One directive of an `X.txt` list."""

    id: str
    path: Path
    line: int
    text: str  # With its sentinel, and continuations joined.
    language: Language
    valid: bool = True
    reprint: str | None = None  # From a `PASS:` line.
    openmp: str | None = None  # From an `OPENMP:` line; otherwise worked out from the text.


class Annotation(Struct, frozen=True):
    """A `layers: key = value` comment, or a setting of the program's `[[suite]]`."""

    key: str
    value: str
    file: Path
    line: int | None


class Program(Struct, frozen=True):
    """A source file, with all that is needed to compile it. Paths are absolute."""

    id: str
    path: Path
    language: Language = "c"
    flags: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()  # The program's other files.
    annotations: tuple[Annotation, ...] = ()  # The suite's first, so that a comment overrides them.
    up_to: str | None = None
    script: Script | None = None  # From its lit or DejaGnu lines.

    def find_all(self, key: str) -> list[Annotation]:
        return [annotation for annotation in self.annotations if annotation.key == key]

    def find(self, key: str) -> Annotation | None:
        return next(reversed(self.find_all(key)), None)

    def split_words(self, key: str) -> list[str]:
        annotation = self.find(key)
        return shlex.split(annotation.value) if annotation else []

    def sidecar(self, suffix: str) -> Path:
        """`X.expected`, `X.ast` or `X.stdin`, whether or not it exists."""
        return self.path.with_suffix(suffix)

    @property
    def reference_output(self) -> Path:
        """REX's saved directive lines, whether or not they exist."""
        return self.path.parent / "referenceResults" / f"rose_{self.path.name}.output"


class Benchmark(Struct, frozen=True):
    """A folder with a `bench.toml`, which is `path`."""

    id: str
    path: Path


Case = DirectiveCase | Program | Benchmark

SIDECAR_LAYERS = {".ast": "ast", ".expected": "cpu", ".stdin": "cpu"}
