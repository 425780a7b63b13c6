"""What `layers bench` found. These structs are the JSON report, so their fields are a promise.

Times are seconds. A ratio is the candidate's time over native's: below 1, the candidate is faster.
"""

from __future__ import annotations

import math
from typing import Literal

from msgspec import Struct, field

from gpu_bench.runner import statistics
from gpu_bench.runner.record import Device, Machine, Samples, Setup, TimingSource
from layers.results import SCHEMA

FindingClass = Literal[
    "wrong-output",
    "integration",
    "runtime-mismatch",
    "lifecycle",
    "measurement",
    "fairness",
    "baseline-drift",
    "shared-shift",
    "performance",
    "weak-comparison",
]
RowVerdict = Literal["candidate-win", "native-win", "tie", "inconclusive", "withheld"]

_HARMLESS = ("baseline-drift", "shared-shift", "performance", "weak-comparison")


class RowFinding(Struct, frozen=True):
    class_: FindingClass = field(name="class")
    code: str  # Stable, like `gpu.output-differs`; the message is not.
    message: str
    evidence: str | None = None  # Preformatted text: differing lines, paths or a tool's output.
    file: str | None = None  # From the benchmark's folder.
    line: int | None = None

    @property
    def withholds(self) -> bool:
        """Whether it withholds the verdict, and so fails the run."""
        return self.class_ not in _HARMLESS


class RowCheck(Struct, frozen=True):
    """One clause of the contract."""

    name: str
    status: Literal["passed", "failed", "not-checked"]
    detail: str


class Interval(Struct, frozen=True):
    """A ratio with its 99% interval, which too few samples leave without ends."""

    estimate: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, ratio: statistics.Ratio) -> Interval:
        if math.isinf(ratio.high):
            return cls(ratio.estimate, None, None)
        return cls(ratio.estimate, ratio.low, ratio.high)

    @property
    def differs(self) -> bool:
        return statistics.Ratio(self.estimate, self.low or 0, self.high or math.inf).differs


class SideTimes(Struct, frozen=True):
    samples: list[float]  # In the order taken. The sides' lists pair up as rounds.
    median: float
    spread: float  # The interquartile range over the median.
    modes: tuple[float, float] | None  # Their medians, if the samples fall in two groups.


class Times(Struct, frozen=True):
    source: TimingSource
    label: str
    native: SideTimes
    candidate: SideTimes
    ratio: Interval

    @property
    def samples(self) -> Samples:
        return Samples(native=self.native.samples, candidate=self.candidate.samples)


class TimePart(Struct, frozen=True):
    """The median time of each side in one part of a run."""

    name: str
    native: float
    candidate: float
    # Only for kernels, copies and launch overhead:
    ratio: Interval | None = None
    passes: list[Samples] = []  # The first pass, then each focused rerun.


class Count(Struct, frozen=True):
    """Something that each side does a fixed number of, such as launches or bytes copied."""

    name: str
    native: int
    candidate: int


class KernelRow(Struct, frozen=True):
    name: str  # `FILE:LINE` of its construct, where that is known.
    launches: int
    native: float  # Over all launches.
    candidate: float
    native_grid: str  # Teams and threads, such as `256 x 1024`.
    candidate_grid: str
    ratio: Interval | None = None
    passes: list[Samples] = []  # The first pass, then each focused rerun.
    counts: list[Count] = []  # Its launches, registers, spills and shared memory.


class Outputs(Struct, frozen=True):
    """Three questions, kept apart. None means that it could not be asked."""

    native_works: bool = False
    candidate_matches: bool | None = None
    native_matches_baseline: bool | None = None
    candidate_matches_baseline: bool | None = None
    stripped: list[str] = []  # The first lines that the rules removed from native's output.
    stripped_count: int = 0
    validation: str | None = None  # How the compared build differs from the timed one.


class BenchRow(Struct, frozen=True, kw_only=True):
    name: str
    explanation: list[str]  # Sentences.
    checks: list[RowCheck] = []
    outputs: Outputs = field(default_factory=Outputs)
    times: Times | None = None
    reruns: list[Times] = []  # Focused reruns, kept beside the first pass.
    parts: list[TimePart] = []
    kernels: list[KernelRow] = []
    kernel_ratio: float | None = None
    factors: dict[str, str] = {}  # What else decides its times, for `layers compare`.
    findings: list[RowFinding]
    verdict: RowVerdict
    counts: list[Count] = []
    could_show: float | None = None  # If it is inconclusive, the gap that would have shown: 0.1.


class BenchReport(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    kind: str = "bench"
    device: Device
    gpu_result: bool
    rig: str  # One line on the hardware and the tools.
    setup: Setup
    machine: Machine | None
    kernel_ratio: float | None  # The geometric mean over the rows that have a verdict.
    rows: list[BenchRow]

    @property
    def exit_status(self) -> int:
        return int(any(row.verdict == "withheld" for row in self.rows))
