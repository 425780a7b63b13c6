"""Read a row's times, refuse those that can't be believed, and say where each side's time went."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import median

from gpu_bench.judging.evidence import Answer, Evidence, conclude, format_seconds, skip
from gpu_bench.judging.launches import find_traced, format_range, pair_kernels
from gpu_bench.judging.lifecycle import read_exit_seconds
from gpu_bench.report import Finding, Interval, KernelRow, Part, SideTimes, Times
from gpu_bench.runner import statistics
from gpu_bench.runner.record import SIDES, Device, Kernel, Run, Side, TimingSource
from gpu_bench.runner.timing import (
    Mismeasured,
    choose_purpose,
    choose_source,
    collect_samples,
    read_device_times,
    read_wall,
)

KERNELS, COPIES, LAUNCHING = "kernels", "copies", "launch overhead"
HOST_CODE, START, EXIT = "host code", "start-up", "output and exit"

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


def read_times(evidence: Evidence, runs: Sequence[Run], source: TimingSource) -> Times:
    """Raises `Mismeasured`."""
    samples = collect_samples(runs, evidence.plan["timing"], evidence.device, source)
    native, candidate = (
        SideTimes(
            times, median(times), statistics.measure_spread(times), statistics.find_modes(times)
        )
        for times in (samples["native"], samples["candidate"])
    )
    ratio = Interval.of(statistics.compare_sides(samples))
    return Times(source, label_source(source, evidence.device), native, candidate, ratio)


def check_timing(evidence: Evidence) -> tuple[Answer, list[Times]]:
    """The times are the first pass's, then each focused rerun's."""
    name, timing, record = "timing source", evidence.plan["timing"], evidence.record
    if not evidence.both_ran or any(run["failure"] for run in record["runs"]):
        return skip(name), []
    source, findings, passes = choose_source(timing), [], []
    if source != timing["source"]:
        message = 'the timing line counts cycles, which are no time; set source = "gpu-total"'
        printed = ", ".join(record["runs"][0]["printed_times"])
        findings.append(
            Finding("measurement", "gpu.cycles", message, f"it gave {printed or 'nothing'}")
        )
    try:
        for runs in (record["runs"], *record["reruns"]):
            passes.append(read_times(evidence, runs, source))
    except Mismeasured as error:
        findings.append(Finding("measurement", "gpu.time-refused", str(error)))
    if source == "wall" and (gap := describe_erased_gap(evidence, only_material=True)):
        message = f'{gap}; set source = "gpu-total", or name the benchmark\'s own timer'
        findings.append(Finding("measurement", "gpu.wall-gap-erased", message))
    return conclude(name, findings, label_source(source, evidence.device)), passes


def describe_erased_gap(evidence: Evidence, only_material: bool) -> str | None:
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


def split_time(evidence: Evidence) -> list[Part]:
    """The parts of a whole process. Kernels and copies come from other runs than the rest."""
    try:
        native, candidate = (_split_side(evidence, side) for side in SIDES)
    except Mismeasured:
        return []
    return [Part(name, native[name], candidate[name]) for name in native]


def _split_side(evidence: Evidence, side: Side) -> dict[str, float]:
    device = evidence.device
    traced = evidence.list_runs(side, choose_purpose("gpu-total", device))
    on_device = [read_device_times(run, device) for run in traced]
    on_host = list(_split_runs(evidence.list_runs(side, "timed")))
    if not on_device or not on_host:
        raise Mismeasured("no round was finished")
    kernels, copies = map(median, zip(*on_device, strict=True))
    calls, host, start, end = map(median, zip(*on_host, strict=True))
    parts = {KERNELS: kernels, COPIES: copies}
    parts |= {LAUNCHING: max(calls - kernels - copies, 0)} if device == "cuda" else {}
    return parts | {HOST_CODE: host, START: start, EXIT: end}


def _split_runs(runs: Sequence[Run]) -> Iterator[tuple[float, float, float, float]]:
    for run in runs:
        if probe := run["probe"]:
            calls = sum(read_device_times(run, "host"))
            is_late = probe["init_began"] > probe["main_began"]
            init = probe["init_ended"] - probe["init_began"] if is_late else 0
            start, end = (
                (probe["main_began"] - run["began"] + init) * 1e-9,
                read_exit_seconds(run, probe),
            )
            yield calls, max(read_wall(run) - calls - start - end, 0), start, end


def list_kernels(evidence: Evidence) -> list[KernelRow]:
    purpose = choose_purpose("gpu-total", evidence.device)
    natives, candidates = (evidence.list_runs(side, purpose) for side in SIDES)
    rows = []
    pairs = (
        pair_kernels(natives[0], candidates[0], evidence.plan["constructs"])
        if natives and candidates
        else []
    )
    for pair in pairs:
        with suppress(Mismeasured):
            native, native_grid = _measure_kernel(natives, pair.native)
            candidate, grid = _measure_kernel(candidates, pair.candidate)
            rows.append(
                KernelRow(pair.name, pair.native["launches"], native, candidate, native_grid, grid)
            )
    return rows


def _measure_kernel(runs: Sequence[Run], kernel: Kernel | None) -> tuple[float, str]:
    found: list[Kernel] = []
    for run in runs if kernel else ():
        assert kernel
        if run["purpose"] == "traced":
            found += filter(None, [find_traced(run, kernel)])
        elif run["probe"]:
            found += (other for other in run["probe"]["kernels"] if other["name"] == kernel["name"])
    if not found:
        raise Mismeasured("the kernel was not seen")
    grid = f"{format_range(found[0]['teams'])} x {format_range(found[0]['threads'])}"
    return median(other["nanoseconds"] for other in found) * 1e-9, grid
