"""What `layers compare` found. These structs are the JSON report, so their fields are a promise."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from gpu_bench.report import Interval, RowFinding, RowVerdict, Times
from gpu_bench.runner.record import Side
from layers.results import SCHEMA

ChangeKind = Literal[
    "shared-shift",
    "one-side-moved",
    "margin-tightened",
    "margin-widened",
    "noise-changed",
    "winner-flipped",
    "candidate-regressed",
    "kernel-regressed",
    "kernel-moved",
    "part-moved",
    "counts-changed",
]
ComparedVerdict = Literal[
    "unchanged", "inconclusive", "moved", "suspected-regression", "regression", "refused"
]


class SetupDifference(Struct, frozen=True):
    """One thing that was not the same in both campaigns."""

    name: str
    cause: str  # Differences with one cause, such as a compiler and its output, are one change.
    old: str
    new: str
    rows: list[str] = []  # Empty if it holds for the whole campaign.


class Shift(Struct, frozen=True):
    """New over old: each side's time, and the candidate's time as a multiple of native's."""

    native: Interval
    candidate: Interval
    margin: Interval


class ChangedCount(Struct, frozen=True):
    name: str
    side: Side
    old: int | str  # Only a grid is text.
    new: int | str


class ComparedPart(Struct, frozen=True, kw_only=True):
    """One kernel, all kernels, the copies or the launch overhead."""

    name: str
    old: float  # The candidate's median time.
    new: float
    share: float  # `new` over the candidate's time in the whole row.
    shift: Shift
    counts: list[ChangedCount]
    verdict: ComparedVerdict


class ComparedRow(Struct, frozen=True, kw_only=True):
    name: str
    explanation: list[str]  # Sentences.
    old: Times | None = None
    new: Times | None = None  # The first pass.
    rerun: Times | None = None  # The latest focused rerun. It decides, where there is one.
    shift: Shift | None = None
    old_verdict: RowVerdict | None = None
    new_verdict: RowVerdict | None = None
    changes: list[ChangeKind] = []
    findings: list[RowFinding] = []
    verdict: ComparedVerdict
    kernels: list[ComparedPart] = []
    parts: list[ComparedPart] = []
    counts: list[ChangedCount] = []
    could_show: float | None = None  # If it is inconclusive, the change that would have shown.


class CompareReport(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    kind: str = "compare"
    old: str  # File names, as given.
    new: str
    old_rig: str
    new_rig: str
    gpu_result: bool
    differences: list[SetupDifference]
    warnings: list[str]
    rows: list[ComparedRow]

    @property
    def exit_status(self) -> int:
        """1 for a confirmed regression, and 2 if no row could be compared."""
        verdicts = {row.verdict for row in self.rows}
        return 1 if "regression" in verdicts else 2 if verdicts <= {"refused"} else 0
