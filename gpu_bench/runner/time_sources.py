"""Read a run's time from each source, and refuse one that can't be a time."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .record import Device, KernelRecord, Purpose, RunRecord, Samples, Side, Timing, TimingSource

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6}


class Mismeasured(Exception):
    """A run gave no time that can be believed."""


def choose_source(timing: Timing) -> TimingSource:
    """Choose a row's source. A cycle count is no time, so the GPU total stands in for it."""
    counts_cycles = timing["source"] == "line" and timing["unit"] == "cycles"
    return "gpu-total" if counts_cycles else timing["source"]


def choose_purpose(source: TimingSource, device: Device) -> Purpose:
    """The runs that a source is read from. Tracing slows launches, so nothing else uses those."""
    return "traced" if source == "gpu-total" and device == "cuda" else "timed"


def read_wall(run: RunRecord) -> float:
    return (run["ended"] - run["began"]) * 1e-9


def read_device_times(run: RunRecord, device: Device) -> tuple[float, float]:
    """Seconds in kernels and in copies. The host device has only the time of runtime calls."""
    probe, trace = run["probe"], run["trace"]
    if not probe:
        raise Mismeasured("the process left no record of its launches")
    if device == "host":
        launching = sum(kernel["nanoseconds"] for kernel in probe["kernels"])
        return launching * 1e-9, probe["data_nanoseconds"] * 1e-9
    if not trace:
        raise Mismeasured("CUPTI gave no trace")
    launched = sum(kernel["launches"] for kernel in probe["kernels"])
    traced = sum(kernel["launches"] for kernel in trace["kernels"])
    if trace["lost"] or traced < launched:
        raise Mismeasured(f"the trace is incomplete: it holds {traced} of {launched} launches")
    running = sum(kernel["nanoseconds"] for kernel in trace["kernels"])
    return running * 1e-9, trace["copy_nanoseconds"] * 1e-9


def list_kernel_times(runs: Sequence[RunRecord], side: Side, device: Device) -> list[list[float]]:
    """For each of a side's kernels, in the order of their first launch, its seconds in each run."""
    purpose = choose_purpose("gpu-total", device)
    own = [r for r in runs if (r["side"], r["purpose"], r["failure"]) == (side, purpose, None)]
    launched = own[0]["probe"]["kernels"] if own and own[0]["probe"] else []
    found = ([find_kernel(run, kernel["name"]) for run in own] for kernel in launched)
    return [[kernel["nanoseconds"] * 1e-9 for kernel in series if kernel] for series in found]


def find_kernel(run: RunRecord, name: str) -> KernelRecord | None:
    """A kernel as it ran, if the run was traced, and otherwise as it was launched."""
    report = run["trace"] if run["purpose"] == "traced" else run["probe"]
    kernels: Sequence[KernelRecord] = report["kernels"] if report else []
    return next((k for k in kernels if k["name"] == name and k["nanoseconds"] > 0), None)


def read_line(run: RunRecord, timing: Timing) -> float:
    printed = run["printed_times"]
    if len(printed) != 1:
        times = f"{len(printed)} times, and must match once" if printed else "nothing"
        raise Mismeasured(f"the timing pattern '{timing['pattern']}' matched {times}")
    try:
        seconds = float(printed[0]) * SECONDS[timing["unit"]]
    except ValueError:
        raise Mismeasured(f"the timing line gave '{printed[0]}', which is no number") from None
    said = f"{printed[0]} {timing['unit']}"
    if not (math.isfinite(seconds) and seconds > 0):
        raise Mismeasured(f"the timing line gave {said}; a time must be above zero")
    if seconds > read_wall(run):
        raise Mismeasured(
            f"the timing line gave {said}, but the process lived {read_wall(run):.3g} s: "
            "it counts cycles or CPU time, or its unit is wrong"
        )
    return seconds


def read_seconds(run: RunRecord, source: TimingSource, timing: Timing, device: Device) -> float:
    if source == "wall":
        return read_wall(run)
    if source == "line":
        return read_line(run, timing)
    if not (total := sum(read_device_times(run, device))):
        raise Mismeasured("the GPU total is zero")
    return total


def collect_samples(
    runs: Sequence[RunRecord], timing: Timing, device: Device, source: TimingSource | None = None
) -> Samples:
    """The times of whole rounds, from the row's own source or from `source`."""
    source = source or choose_source(timing)
    purpose = choose_purpose(source, device)
    samples = Samples(native=[], candidate=[])
    for run in runs:
        if run["purpose"] == purpose and not run["failure"]:
            try:
                samples[run["side"]].append(read_seconds(run, source, timing, device))
            except Mismeasured as error:
                raise Mismeasured(f"{run['side']}: {error}") from None
    if not (rounds := min(len(samples["native"]), len(samples["candidate"]))):
        raise Mismeasured("no round was finished")
    return Samples(native=samples["native"][:rounds], candidate=samples["candidate"][:rounds])
