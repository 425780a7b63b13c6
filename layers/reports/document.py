"""A report as its reader sees it, whatever its kind and format. All strings are plain text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from layers.results import Finding

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# `error` is a failure that gave no answer: a crash, a timeout or a missing tool.
State = Literal["passed", "failed", "error", "skipped"]


class Plot(Struct, frozen=True):
    description: str
    draw: Callable[[], Figure]  # Called only by the formats that show it.


class Check(Struct, frozen=True):
    name: str
    state: State
    detail: str = ""


class Item(Struct, frozen=True):
    """A case, a benchmark's row or a seeded fault: one test case in JUnit."""

    name: str
    state: State
    outcome: str
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    replay: str | None = None
    explanation: str | None = None  # With one, it is shown as a card even if it passed.
    checks: Sequence[Check] = ()
    plot: Plot | None = None
    details: Sequence[str] = ()  # Lines that a terminal shows only with -v.
    seconds: float | None = None

    @property
    def is_failure(self) -> bool:
        return self.state in ("failed", "error")


class Group(Struct, frozen=True):
    """A layer, or the rows of one command: one test suite in JUnit."""

    name: str
    items: Sequence[Item]
    state: State = "passed"
    status: str = ""  # With one, it is a rung of the ladder.
    summary: str = ""
    seconds: float = 0.0


class Table(Struct, frozen=True):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Section(Struct, frozen=True):
    title: str
    headline: str
    state: State
    groups: Sequence[Group] = ()
    warnings: Sequence[str] = ()
    table: Table | None = None
    plot: Plot | None = None
    facts: Sequence[tuple[str, str]] = ()

    @property
    def ladder(self) -> list[Group]:
        return [group for group in self.groups if group.status]
