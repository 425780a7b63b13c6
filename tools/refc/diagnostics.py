"""Located errors, and a reporter that collects those of one stage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from refc.features import FEATURES


class Place(Protocol):
    @property
    def filename(self) -> str: ...
    @property
    def lineno(self) -> int: ...
    @property
    def column(self) -> int: ...


@dataclass(frozen=True, order=True)
class Location:
    filename: str
    lineno: int = 1
    column: int = 1


@dataclass(frozen=True)
class Diagnostic:
    location: Location
    message: str
    feature: str | None = None  # Set if the input is valid, and refc can't lower it.

    @property
    def text(self) -> str:
        return f"unsupported: [{self.feature}] {self.message}" if self.feature else self.message

    def __str__(self) -> str:
        place = self.location
        return f"{place.filename}:{place.lineno}:{place.column}: error: {self.text}"


class CompileError(Exception):
    """A stage refused its input. It carries every diagnostic of that stage."""

    def __init__(self, diagnostics: Iterable[Diagnostic]):
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def make_error(message: str, place: Place) -> CompileError:
    return CompileError([Diagnostic(_locate(place), message)])


def make_unsupported(feature: str, message: str, place: Place) -> CompileError:
    assert feature in FEATURES, f"'{feature}' is not a declared feature"
    return CompileError([Diagnostic(_locate(place), message, feature)])


def _locate(place: Place) -> Location:
    return Location(place.filename, place.lineno, place.column)


def describe_crash(failure: BaseException) -> str:
    """Describe, in one line, an exception that is a fault of refc's own."""
    import traceback

    origin = traceback.extract_tb(failure.__traceback__)[-1]
    return f"internal compiler error: {failure!r}, at {origin.filename}:{origin.lineno}"


class Reporter:
    """Collects a stage's errors, so that one does not hide the next."""

    def __init__(self) -> None:
        self._diagnostics: dict[Diagnostic, None] = {}

    def add(self, failure: CompileError) -> None:
        self._diagnostics.update(dict.fromkeys(failure.diagnostics))

    def report(self, message: str, place: Place) -> None:
        self.add(make_error(message, place))

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except CompileError as failure:
            self.add(failure)

    def raise_any(self) -> None:
        if self._diagnostics:
            raise CompileError(sorted(self._diagnostics, key=lambda found: found.location))
