"""What a run found. These structs are the JSON report, so their fields are a promise."""

from __future__ import annotations

from collections import Counter
from enum import StrEnum
from typing import Any

from msgspec import Struct

SCHEMA = 1

# Findings that are no fault of the compiler: never cached, and never a known failure.
INVALID_CASE = "case.invalid"
INTERNAL_ERROR = "layers.internal-error"
OWN_FAULTS = (INVALID_CASE, INTERNAL_ERROR)

# How the codes begin for which the compiler gave no output, as a broken one gives none.
REFUSALS = ("compiler.", "parser.valid-rejected", "cpu.build-failed")

# These open the reason of a case that is unsupported by what the compiler says of itself.
DECLINED = "the compiler declined"
NEEDS_VERSION = "needs OpenMP "
LACKS_FEATURES = "the compiler declares that it lacks "


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    XFAILED = "xfailed"
    XPASSED = "xpassed"
    UNSUPPORTED = "unsupported"

    @property
    def gates(self) -> bool:
        """Whether it fails its layer."""
        return self not in (Outcome.PASSED, Outcome.XFAILED, Outcome.UNSUPPORTED)


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BLOCKED = "blocked"
    UNAVAILABLE = "unavailable"
    NOT_APPLICABLE = "not-applicable"


class Finding(Struct, frozen=True):
    """One broken rule. `code` is stable, like `lowering.init-missing`; `message` is not."""

    code: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    expected: str | None = None
    found: str | None = None
    detail: str | None = None  # A diff or a tool's output.
    source: str | None = None  # The text of `line`. The engine reads it if the file still exists.
    # What failed, in words that don't change from one program or run to the next.
    construct: str | None = None  # The directive's name, such as `parallel for`.
    clause: str | None = None  # The clause's name, such as `schedule`.
    cause: str | None = None  # For a crash or a refusal: its assertion, tag or top frame.


class Verdict(Struct, frozen=True):
    """A layer's answer for one case. Any finding fails it; a note never does."""

    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    failure: Outcome = Outcome.FAILED  # CRASHED or TIMEOUT where that is how it failed.
    unsupported: str | None = None  # Why the case was not tried.
    checked: int = 0  # The facts or comparisons that were judged, rightly or wrongly.
    unchecked: int = 0  # Those that lacked sure evidence. A note says why.
    lasting: bool = True  # False if it may be luck, or rests on this machine: it is not cached.

    @property
    def outcome(self) -> Outcome:
        if self.findings:
            return self.failure
        return Outcome.UNSUPPORTED if self.unsupported else Outcome.PASSED


class CaseResult(Struct):
    id: str
    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    replay: str | None = None
    cached: bool = False
    checked: int = 0
    unchecked: int = 0
    kept: str | None = None  # The `repro.sh` that `--keep` wrote.
    seconds: float = 0.0  # What judging it took in this run.
    reused: bool = False  # The compiler ran, and wrote what it wrote when this verdict was reached.
    output_changed: bool = False  # The compiler wrote something else than when it last passed.


class FailureGroup(Struct):
    """Failures that share a cause."""

    cause: str
    code: str
    cases: list[str]
    layer: str = ""
    smallest: str = ""  # The id of the case to look at first.


class LayerResult(Struct):
    name: str
    status: Status
    cases: list[CaseResult] = []
    reason: str | None = None  # Why it has this status, where the cases don't say.
    blocked_by: str | None = None
    seconds: float = 0.0
    checked: int | None = None  # The sums over its cases. Earlier releases did not count.
    unchecked: int | None = None

    @property
    def checked_nothing(self) -> bool:
        return self.status is Status.PASSED and self.checked == 0 < self.count_empty_passes()

    def count_empty_passes(self) -> int:
        return sum(map(self.is_empty_pass, self.cases))

    def is_empty_pass(self, case: CaseResult) -> bool:
        return self.checked is not None and case.outcome is Outcome.PASSED and not case.checked

    def count_outcomes(self) -> Counter[Outcome]:
        return Counter(case.outcome for case in self.cases)


def sum_up_layer(name: str, cases: list[CaseResult], seconds: float) -> LayerResult:
    status, reason = Status.PASSED, None
    if not cases:
        status, reason = Status.NOT_APPLICABLE, "no case"
    elif all(case.outcome is Outcome.UNSUPPORTED for case in cases):
        status, reason = Status.FAILED, "every case is unsupported, so nothing was checked"
    elif any(case.outcome.gates for case in cases):
        status = Status.FAILED
    checked, unchecked = sum(c.checked for c in cases), sum(c.unchecked for c in cases)
    return LayerResult(name, status, cases, reason, None, seconds, checked, unchecked)


class Shard(Struct, frozen=True):
    index: int
    count: int
    selection: str  # A digest of the whole run's layers and cases.


class RunResult(Struct, kw_only=True):
    schema: int = SCHEMA
    kind: str = "run"
    compiler: str
    layers: list[LayerResult]
    benchmarks: Any = None  # The report of `layers bench`, if the gpu layer ran.
    versions: dict[str, str] = {}  # Only in a release.
    groups: list[FailureGroup] = []  # Largest first.
    known_groups: list[FailureGroup] = []  # Only with `--known`.
    shard: Shard | None = None

    @property
    def exit_status(self) -> int:
        cases = (case for layer in self.layers for case in layer.cases)
        if any(finding.code == INVALID_CASE for case in cases for finding in case.findings):
            return 2
        statuses = {layer.status for layer in self.layers}
        if Status.FAILED in statuses:
            return 1
        return 3 if Status.UNAVAILABLE in statuses else 0
