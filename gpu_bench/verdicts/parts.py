"""Say where each side's time went: to each kernel, to copies, to launching, and to the host."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median

from gpu_bench.report import Interval, KernelRow, TimePart
from gpu_bench.runner.record import SIDES, Device, KernelRecord, Purpose, RunRecord, Samples, Side
from gpu_bench.runner.statistics import estimate_part_ratio
from gpu_bench.runner.time_sources import (
    Mismeasured,
    choose_purpose,
    find_kernel,
    read_device_times,
    read_wall,
)
from gpu_bench.verdicts.counts import count_resources
from gpu_bench.verdicts.evidence import RowEvidence
from gpu_bench.verdicts.launches import format_range, pair_kernels
from gpu_bench.verdicts.lifecycle import read_exit_seconds

KERNELS, COPIES, LAUNCHING = "kernels", "copies", "launch overhead"
HOST_CODE, START, EXIT = "host code", "start-up", "output and exit"

# It takes one side's runs in one pass, and gives that side's samples of something.
_Reader = Callable[[Sequence[RunRecord]], list[float]]


def split_time(evidence: RowEvidence) -> list[TimePart]:
    """The parts of a whole process. Kernels and copies come from other runs than the rest."""
    try:
        native, candidate = (_split_side(evidence, side) for side in SIDES)
    except Mismeasured:
        return []
    parts = []
    for name in native:
        read = partial(_sample_part, name, evidence.device)
        passes = _sample_passes(evidence, read, read)
        parts.append(TimePart(name, native[name], candidate[name], _compare_sides(passes), passes))
    return parts


def list_kernels(evidence: RowEvidence) -> list[KernelRow]:
    purpose = choose_purpose("gpu-total", evidence.device)
    natives, candidates = (evidence.list_runs(side, purpose) for side in SIDES)
    if not (natives and candidates):
        return []
    rows = []
    for pair in pair_kernels(natives[0], candidates[0], evidence.plan["constructs"]):
        if not pair.candidate:
            continue
        native = _list_sightings(pair.native, purpose, natives)
        candidate = _list_sightings(pair.candidate, purpose, candidates)
        if not (native and candidate):
            continue
        readers = (partial(_sample_kernel, k, purpose) for k in (pair.native, pair.candidate))
        passes = _sample_passes(evidence, *readers)
        rows.append(
            KernelRow(
                name=pair.name,
                launches=pair.native["launches"],
                native=median(kernel["nanoseconds"] for kernel in native) * 1e-9,
                candidate=median(kernel["nanoseconds"] for kernel in candidate) * 1e-9,
                native_grid=_format_grid(native[0]),
                candidate_grid=_format_grid(candidate[0]),
                ratio=_compare_sides(passes),
                passes=passes,
                counts=count_resources(native[0], candidate[0]),
            )
        )
    return rows


def _split_side(evidence: RowEvidence, side: Side) -> dict[str, float]:
    device = evidence.device
    traced = evidence.list_runs(side, choose_purpose("gpu-total", device))
    on_device = [read_device_times(run, device) for run in traced]
    on_host = list(_split_runs(evidence.list_runs(side, "timed")))
    if not on_device or not on_host:
        raise Mismeasured("no round was finished")
    kernels, copies = map(median, zip(*on_device, strict=True))
    calls, host, start, end = map(median, zip(*on_host, strict=True))
    parts = {KERNELS: kernels, COPIES: copies}
    if device == "cuda":
        parts[LAUNCHING] = max(calls - kernels - copies, 0)
    return parts | {HOST_CODE: host, START: start, EXIT: end}


def _split_runs(runs: Sequence[RunRecord]) -> Iterator[tuple[float, float, float, float]]:
    for run in runs:
        if probe := run["probe"]:
            calls = sum(read_device_times(run, "host"))
            is_late = probe["init_began"] > probe["main_began"]
            init = probe["init_ended"] - probe["init_began"] if is_late else 0
            start = (probe["main_began"] - run["began"] + init) * 1e-9
            end = read_exit_seconds(run, probe)
            yield calls, max(read_wall(run) - calls - start - end, 0), start, end


def _sample_part(name: str, device: Device, runs: Sequence[RunRecord]) -> list[float]:
    """Sample kernels, copies or launch overhead. The host's parts are no compiler's work."""
    purpose = choose_purpose("gpu-total", device)
    on_device = [read_device_times(run, device) for run in runs if run["purpose"] == purpose]
    if name in (KERNELS, COPIES):
        return [kernels if name == KERNELS else copies for kernels, copies in on_device]
    if name != LAUNCHING:
        return []
    # No run shows both terms. Each sample has runs of its own, so that they stay independent.
    calls = [times[0] for times in _split_runs([r for r in runs if r["purpose"] == "timed"])]
    totals, count = list(map(sum, on_device)), min(len(calls), len(on_device))
    return [median(calls[i::count]) - median(totals[i::count]) for i in range(count)]


def _list_sightings(
    kernel: KernelRecord, purpose: Purpose, runs: Sequence[RunRecord]
) -> list[KernelRecord]:
    found = (find_kernel(run, kernel["name"]) for run in runs if run["purpose"] == purpose)
    return list(filter(None, found))


def _sample_kernel(
    kernel: KernelRecord, purpose: Purpose, runs: Sequence[RunRecord]
) -> list[float]:
    return [seen["nanoseconds"] * 1e-9 for seen in _list_sightings(kernel, purpose, runs)]


def _sample_passes(evidence: RowEvidence, native: _Reader, candidate: _Reader) -> list[Samples]:
    """Sample the first pass, and each rerun. One whose times have no ratio is left out."""
    passes = []
    for runs in (evidence.record["runs"], *evidence.record["reruns"]):
        ours, theirs = (
            read([run for run in runs if run["side"] == side and not run["failure"]])
            for side, read in zip(SIDES, (native, candidate), strict=True)
        )
        if (rounds := min(len(ours), len(theirs))) and min(ours + theirs) > 0:
            passes.append(Samples(native=ours[:rounds], candidate=theirs[:rounds]))
    return passes


def _compare_sides(passes: Sequence[Samples]) -> Interval | None:
    if not passes:
        return None
    native, candidate = ([time for samples in passes for time in samples[s]] for s in SIDES)
    return Interval.of(estimate_part_ratio(candidate, native))


def _format_grid(kernel: KernelRecord) -> str:
    return f"{format_range(kernel['teams'])} x {format_range(kernel['threads'])}"
