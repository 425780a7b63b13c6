"""Collect the findings for one generated file, and what could not be decided."""

from __future__ import annotations

from pathlib import Path

from layers.evidence.offload import OffloadModel, Place
from layers.results import Finding

MAX_PLACES_NAMED = 5


class Review:
    def __init__(self, model: OffloadModel):
        self.model = model
        self.findings: list[Finding] = []
        self._undecided: dict[str, dict[str, None]] = {}

    def report(
        self, code: str, message: str, place: Place, expected: object = None, found: object = None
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
        )
        if finding not in self.findings:
            self.findings.append(finding)

    def leave_undecided(self, what: str, place: Place) -> None:
        where = ":".join(str(part) for part in (Path(place.file).name, place.line) if part)
        self._undecided.setdefault(what, {})[where] = None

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
        """A generated file is gone by the time that its finding is shown."""
        for file in self.model.files or ():
            if file.name == place.file and place.line:
                return "".join(file.text.split("\n")[place.line - 1 : place.line])
        return None
