"""Read a row's times, and refuse those that can't be believed."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

from gpu_bench.report import Interval, RowFinding, SideTimes, Times
from gpu_bench.runner import statistics
from gpu_bench.runner.record import Device, RunRecord, TimingSource
from gpu_bench.runner.time_sources import Mismeasured, choose_source, collect_samples
from gpu_bench.units import format_seconds
from gpu_bench.verdicts.evidence import Answer, RowEvidence, conclude, skip

_ERASED_BELOW = 0.25  # Of a wall-clock gap, the share that the GPU total must show.
_MATERIAL_GAP = (0.020, 0.10)  # In seconds, and as a share of the shorter wall clock.


def label_source(source: TimingSource, device: Device) -> str:
    if source == "gpu-total" and device == "host":
        return "the time in offload calls, standing in for the GPU total"
    return {
        "line": "the benchmark's own timer",
        "gpu-total": "the GPU total (kernels plus copies, by CUPTI)",
        "wall": "wall clock (a proxy)",
    }[source]


def read_times(evidence: RowEvidence, runs: Sequence[RunRecord], source: TimingSource) -> Times:
    """Sum up one pass by one source. Raises `Mismeasured`."""
    samples = collect_samples(runs, evidence.plan["timing"], evidence.device, source)
    native, candidate = (
        SideTimes(
            times, median(times), statistics.measure_spread(times), statistics.find_modes(times)
        )
        for times in (samples["native"], samples["candidate"])
    )
    ratio = Interval.of(statistics.compare_sides(samples))
    return Times(source, label_source(source, evidence.device), native, candidate, ratio)


def check_timing(evidence: RowEvidence) -> tuple[Answer, list[Times]]:
    """Check the timing source, and give the times of the first pass and of each rerun."""
    name, timing, record = "timing source", evidence.plan["timing"], evidence.record
    if not evidence.both_ran or any(run["failure"] for run in record["runs"]):
        return skip(name), []
    source, findings, passes = choose_source(timing), [], []
    if source != timing["source"]:
        message = 'the timing line counts cycles, which are no time; set source = "gpu-total"'
        printed = ", ".join(record["runs"][0]["printed_times"])
        findings.append(
            RowFinding("measurement", "gpu.cycles", message, f"it gave {printed or 'nothing'}")
        )
    try:
        for runs in (record["runs"], *record["reruns"]):
            passes.append(read_times(evidence, runs, source))
    except Mismeasured as error:
        findings.append(RowFinding("measurement", "gpu.time-refused", str(error)))
    if source == "wall" and (gap := describe_erased_gap(evidence, only_material=True)):
        message = f'{gap}; set source = "gpu-total", or name the benchmark\'s own timer'
        findings.append(RowFinding("measurement", "gpu.wall-gap-erased", message))
    return conclude(name, findings, label_source(source, evidence.device)), passes


def describe_erased_gap(evidence: RowEvidence, *, only_material: bool) -> str | None:
    """Say so if the sides differ in wall clock, and the GPU total shows little of that."""
    try:
        wall, total = (
            read_times(evidence, evidence.record["runs"], s) for s in ("wall", "gpu-total")
        )
    except Mismeasured:
        return None
    gap, on_device = (times.candidate.median - times.native.median for times in (wall, total))
    least = max(_MATERIAL_GAP[0], _MATERIAL_GAP[1] * min(wall.native.median, wall.candidate.median))
    if not gap or not statistics.compare_sides(wall.samples).differs:
        return None
    if on_device / gap >= _ERASED_BELOW or (only_material and abs(gap) < least):
        return None
    return (
        f"the candidate is {format_seconds(abs(gap))} {'slower' if gap > 0 else 'faster'} by wall "
        f"clock, a gap that the GPU total erases ({format_seconds(total.candidate.median)} "
        f"against {format_seconds(total.native.median)})"
    )
