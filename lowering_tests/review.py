"""Collect the findings for one generated file, and count what was and was not decided."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from layers.evidence.offload import OffloadModel, Place
from layers.openmp.constructs import Construct
from layers.results import Finding

MAX_PLACES_NAMED = 5

Truth = bool | None  # None where the evidence doesn't decide.


class Review:
    """The findings and the counts of one generated file."""

    def __init__(self, model: OffloadModel):
        self.model = model
        self.findings: list[Finding] = []
        self.checked = 0
        self.unchecked = 0
        self._undecided: dict[str, dict[str, None]] = {}
        self._construct: str | None = None

    @contextmanager
    def about(self, construct: Construct) -> Iterator[None]:
        """Name the construct in each finding, since a finding's place is in a generated file."""
        outer, self._construct = self._construct, construct.directive.name
        yield
        self._construct = outer

    def report(
        self,
        code: str,
        message: str,
        place: Place,
        expected: object = None,
        found: object = None,
        clause: str | None = None,
    ) -> None:
        finding = Finding(
            f"lowering.{code}",
            message,
            place.file,
            place.line,
            place.column,
            None if expected is None else str(expected),
            None if found is None else str(found),
            source=self._quote(place),
            construct=self._construct,
            clause=clause,
        )
        if finding not in self.findings:
            self.findings.append(finding)

    def count(self, facts: int = 1) -> None:
        """Count facts that were judged, whether they hold or not."""
        self.checked += facts

    def is_broken(self, holds: Truth, /, what: str, place: Place) -> bool:
        """Count one fact, which is undecided if `holds` is None, and say whether to report it."""
        if holds is None:
            self.leave_undecided(what, place)
        else:
            self.count()
        return holds is False

    def leave_undecided(self, what: str, place: Place) -> None:
        self.unchecked += 1
        where = ":".join(str(part) for part in (Path(place.file).name, place.line) if part)
        self._undecided.setdefault(what, {})[where] = None

    def has_reported(self, *prefixes: str) -> bool:
        codes = (finding.code.removeprefix("lowering.") for finding in self.findings)
        return any(code.startswith(prefixes) for code in codes)

    @property
    def notes(self) -> list[str]:
        """Say what went unchecked, so that a pass claims no more than it shows."""
        notes = []
        for what, found in self._undecided.items():
            places = list(found)
            more = " and more" if places[MAX_PLACES_NAMED:] else ""
            notes.append(f"not checked at {', '.join(places[:MAX_PLACES_NAMED])}{more}: {what}")
        return notes

    def _quote(self, place: Place) -> str | None:
        """Return the line's text, since a generated file is gone when its finding is shown."""
        for file in self.model.files or ():
            if file.name == place.file and place.line:
                return quote_line(file.text, place.line)
        return None


def quote_line(text: str, number: int) -> str:
    lines = text.split("\n")
    return lines[number - 1] if number <= len(lines) else ""
