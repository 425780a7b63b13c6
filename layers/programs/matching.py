"""Match what a compiler reports, whole constructs or parts of them, to the source's constructs."""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from layers.errors import UsageError
from layers.files import read_text
from layers.openmp.brackets import PARENTHESES, pair_brackets
from layers.openmp.constructs import Construct
from layers.openmp.directives import read_directive
from layers.programs.c_lexemes import COMMENT_OR_LITERAL

_BLANK = re.compile(r"[\s\\]*")
_FORTRAN_COMMENT = re.compile(r"\s*(!(?!\$).*)?")
_FORTRAN_CONTINUATION = re.compile(r"[!c*]\$omp[^\s0]", re.I)


class Reported(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def file(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...


Report = TypeVar("Report", bound=Reported)


@dataclass(frozen=True)
class Part(Generic[Report]):
    report: Report
    leaves: range  # The indices of the construct's leaves that it stands for.


class Places:
    """Finds constructs by the lines that their directives are written on."""

    def __init__(self, constructs: Sequence[Construct]):
        self.constructs = constructs
        self.resolve = functools.cache(lambda file: Path(file).resolve())
        self._read = functools.cache(_Text)
        self._by_line: dict[int, list[Construct]] = defaultdict(list)
        for construct in constructs:
            for line in self.find_span(construct):
                self._by_line[line].append(construct)

    def find(self, file: str | None, line: int) -> list[Construct]:
        return [found for found in self._by_line.get(line, ()) if self.is_in(found, file)]

    def is_in(self, construct: Construct, file: str | None) -> bool:
        return not file or self.resolve(file) == self.resolve(construct.file)

    def find_span(self, construct: Construct) -> range:
        """The lines of a directive and its continuations, or of the macro use that yields it."""
        return self.find_lines(construct.file, construct.line, fortran=construct.directive.fortran)

    def find_lines(self, file: str, line: int, *, fortran: bool = False) -> range:
        return self._read(file).find_span(line, fortran=fortran)

    def find_code(self, file: str, line: int, *, fortran: bool = False) -> int:
        """The line that a comment is about: its own if that has code, or else the next with any."""
        return self._read(file).find_code(line, fortran=fortran)


class _Text:
    def __init__(self, file: str):
        try:
            text = read_text(Path(file))
        except UsageError:  # A `#line` directive may name any file.
            text = ""
        code = COMMENT_OR_LITERAL.sub(lambda match: "\\\n" * match[0].count("\n"), text)
        self._lines = ["", *text.split("\n")]
        self._code = ["", *code.split("\n")]

    @functools.cached_property
    def _in_parentheses(self) -> set[int]:
        """The lines that end inside parentheses. Inactive text may open one that never closes."""
        marks = [
            (mark, number)
            for number, line in enumerate(self._code)
            if not line.lstrip().startswith("#")
            for mark in re.findall("[()]", line)
        ]
        spans: list[range] = []
        for opener, closer in pair_brackets((mark for mark, _ in marks), PARENTHESES):
            if opener is not None and closer is not None:
                while spans and spans[-1].start >= marks[opener][1]:  # It lies within this one.
                    spans.pop()
                spans.append(range(marks[opener][1], marks[closer][1]))
        return {number for span in spans for number in span}

    def find_code(self, line: int, *, fortran: bool) -> int:
        lines = self._lines if fortran else self._code
        empty = _FORTRAN_COMMENT if fortran else _BLANK
        return next((n for n in range(line, len(lines)) if not empty.fullmatch(lines[n])), line)

    def find_span(self, line: int, *, fortran: bool) -> range:
        first = last = line
        if not 0 < line < len(self._lines):
            return range(line, line + 1)
        while last + 1 < len(self._lines) and self._is_continued(last, fortran=fortran):
            last += 1
        if not fortran and not self._code[line].lstrip().startswith("#"):
            while first - 1 in self._in_parentheses:
                first -= 1
            while last in self._in_parentheses:
                last += 1
        return range(first, last + 1)

    def _is_continued(self, line: int, *, fortran: bool) -> bool:
        if fortran:
            return "&" in self._lines[line][6:] or bool(
                _FORTRAN_CONTINUATION.match(self._lines[line + 1])
            )
        return self._code[line].rstrip().endswith("\\")


@dataclass
class Matching(Generic[Report]):
    parts: dict[Construct, list[Part[Report]]]
    strays: list[Report]


def match_reports(places: Places, reports: Iterable[Report]) -> Matching[Report]:
    """Match by line and name. Reports without a line are matched by their order."""
    constructs = places.constructs
    matching = Matching[Report]({construct: [] for construct in constructs}, [])
    positions = {construct: index for index, construct in enumerate(constructs)}
    latest = 0
    waiting: dict[tuple[str | None, int], deque[Construct]] = {}
    for report in reports:
        candidates: Iterable[Construct]
        if report.line is None:
            order = itertools.chain(range(latest, len(constructs)), range(latest))
            candidates = (constructs[index] for index in order)
        else:
            if (place := (report.file, report.line)) not in waiting:
                waiting[place] = deque(places.find(*place))
            candidates = here = waiting[place]
            while len(here) > 1 and _is_complete(here[0], matching):  # A macro may yield many.
                here.popleft()
        if fit := next(_find_fits(report, candidates, matching), None):
            matching.parts[fit[0]].append(Part(report, fit[1]))
            latest = positions[fit[0]]
        else:
            matching.strays.append(report)
    return matching


def _is_complete(construct: Construct, matching: Matching[Report]) -> bool:
    parts = matching.parts[construct]
    return bool(parts) and parts[-1].leaves.stop == len(construct.directive.leaves)


@functools.lru_cache(maxsize=1024)
def read_leaves(name: str) -> tuple[str, ...]:
    """The leaves in a reported name. `for` and `do` are one, as are `begin X` and `X`."""
    directive = read_directive(name)
    if directive.clauses:
        return (name,)
    leaves = tuple("for" if leaf == "do" else leaf for leaf in directive.leaves)
    return (f"end {' '.join(leaves)}",) if directive.boundary == "end" else leaves


def _find_fits(
    report: Report, candidates: Iterable[Construct], matching: Matching[Report]
) -> Iterator[tuple[Construct, range]]:
    """Prefer a construct that the report begins or goes on with, to one with a leaf left out."""
    leaves = read_leaves(report.name)
    weaker = []
    for construct in candidates:
        own, parts = read_leaves(construct.directive.name), matching.parts[construct]
        start = parts[-1].leaves.stop if parts else 0
        for first in range(start, len(own)):
            if own[first : first + len(leaves)] == leaves:
                if first == start:
                    yield construct, range(first, first + len(leaves))
                weaker.append((construct, range(first, first + len(leaves))))
        if own == ("metadirective",) and report.line is not None:  # It may become any directive.
            weaker.append((construct, range(1)))
    yield from weaker
