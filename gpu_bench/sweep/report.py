"""Turn a sweep's samples into rows, findings and a knee."""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from gpu_bench.sweep.driver import BYTES_PER_ELEMENT, DriverOutput
from gpu_bench.sweep.rigs import SweepRig
from layers.results import SCHEMA, Finding

CONFIDENCE = 0.95
MIN_SAMPLES = 6  # With fewer, no interval of a median reaches 95%.
MIN_KNEE = 1.05  # Bands come from one process, so they understate how runs differ.


class SweepRow(Struct, frozen=True):
    columns: int
    rows: int
    ns_per_element: float
    baseline_ns_per_element: float
    gb_per_s: float
    speedup: float
    interval: tuple[float, float]
    max_rel_error: float | None  # None if a value is not finite, unwritten or out of bounds.
    tail: int  # The elements of a row that fill no whole vector.
    samples_ns: list[tuple[int, int]]


class SweepReport(Struct, kw_only=True):
    schema: int = SCHEMA
    kind: str = "sweep"
    name: str
    rig: str
    emulated: bool
    flags: tuple[str, ...]
    tolerance: float
    rows: list[SweepRow]
    knee: tuple[int, int] | None  # The widths between which the speedup steps.
    warnings: list[str]
    findings: list[Finding]


def summarise(rows: int, columns: int, samples: DriverOutput) -> SweepRow:
    elements = rows * columns
    baseline, candidate = (max(1.0, statistics.median(s)) for s in zip(*samples.pairs, strict=True))
    ratios = sorted(max(before, 1) / max(after, 1) for before, after in samples.pairs)
    outside = count_outside(len(ratios))
    return SweepRow(
        columns=columns,
        rows=rows,
        ns_per_element=candidate / elements,
        baseline_ns_per_element=baseline / elements,
        gb_per_s=BYTES_PER_ELEMENT * elements / candidate,
        speedup=statistics.median(ratios),
        interval=(ratios[outside], ratios[-1 - outside]),
        max_rel_error=samples.error if samples.error >= 0 else None,
        tail=columns % max(1, samples.vector_bits // 32),
        samples_ns=samples.pairs,
    )


def count_outside(count: int) -> int:
    """Count the sorted samples that lie beyond each end of the interval for their median.

    Each sample falls below the true median as a coin falls, whatever their distribution is.
    """
    ways = accumulate(math.comb(count, below) for below in range(count + 1))
    return max(0, sum(total / 2**count < (1 - CONFIDENCE) / 2 for total in ways) - 1)


def find_knee(rows: Sequence[SweepRow]) -> tuple[int, int] | None:
    """Find the widest gap that parts all the bands before a width from all those after it.

    A width with a tail is left out: it would show the cost of its tail, not of its size.
    """
    whole = [row for row in rows if not row.tail and len(row.samples_ns) >= MIN_SAMPLES]
    gaps = {}
    for cut in range(1, len(whole)):
        before, after = whole[:cut], whole[cut:]
        for upper, lower in ((before, after), (after, before)):
            gap = min(row.interval[0] for row in upper) / max(row.interval[1] for row in lower)
            if gap >= MIN_KNEE:
                gaps[gap] = before[-1].columns, after[0].columns
    return gaps[max(gaps)] if gaps else None


def list_warnings(rows: Sequence[SweepRow]) -> list[str]:
    warnings = []
    if not any(row.tail for row in rows):
        warnings.append("no shape leaves a vector tail, so the tail's code was never run")
    if len(rows[0].samples_ns) < MIN_SAMPLES:
        warnings.append(f"with under {MIN_SAMPLES} samples a band is only their range")
    return warnings


def check_errors(rows: Sequence[SweepRow], tolerance: float, source: str) -> list[Finding]:
    return [
        Finding(
            "sweep.wrong-output",
            f"at {row.columns} columns the candidate's result is not the baseline's",
            source,
            expected=f"a relative error of at most {tolerance:g}",
            found=f"{row.max_rel_error:.3g}"
            if row.max_rel_error is not None
            else "a value that is not finite, never written, or written out of bounds",
        )
        for row in rows
        if row.max_rel_error is None or row.max_rel_error > tolerance
    ]


def describe_rig(rig: SweepRig, vector_bits: int, version: str, count: int) -> str:
    commit = re.search(r"\b[0-9a-f]{12,40}\b", version)
    parts = [
        rig.describe_cpu(),
        f"VLEN {vector_bits} bits" if vector_bits else "no vectors",
        f"{version}, commit {commit[0][:12] if commit else 'not recorded by this build'}",
        f"{count} samples a side",
    ]
    return "; ".join([*parts, "times are emulated"] if rig.emulated else parts)
