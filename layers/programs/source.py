"""A preprocessed program: its text in segments, and its active directives."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from layers.cases import Language
from layers.openmp.directives import Directive, read_directive


class Segment(Struct, frozen=True):
    """Consecutive preprocessed lines of one file."""

    file: str
    line: int
    text: str
    system: bool


class ActiveDirective(Struct, frozen=True):
    text: str  # On one line, with macros expanded. An attribute is spelled as a pragma.
    file: str
    line: int

    @property
    def directive(self) -> Directive:
        return read_directive(self.text)


class Source(Struct, frozen=True):
    path: Path
    language: Language
    text: str  # As the user wrote it.
    segments: tuple[Segment, ...]
    directives: tuple[ActiveDirective, ...]  # Outside system headers.
    includes: tuple[str, ...]  # Every other file that was read.
    flags: tuple[str, ...] = ()  # The program's own, which may choose a dialect.
    siblings: tuple[Source, ...] = ()  # In Fortran, the other files, whose modules it may use.
