"""Did a fixed cost of the device's life get into the comparison, at its start or at its end?"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from statistics import median

from gpu_bench.report import RowFinding
from gpu_bench.runner.record import SIDES, ProbeRecord, RunRecord, Side, Timing
from gpu_bench.runner.statistics import estimate_ratio
from gpu_bench.runner.time_sources import SECONDS, Mismeasured, choose_source, read_line
from gpu_bench.units import format_seconds
from gpu_bench.verdicts.evidence import NAMES, Answer, RowEvidence, conclude, skip

# A smaller cost at exit is within what two correct runtimes differ by.
SMALLEST_EXIT_COST = 0.030
_SMALLEST_EXIT_RATIO = 1.25


def check_lifecycle(evidence: RowEvidence) -> Answer:
    name = "lifecycle"
    if not all(evidence.list_runs(side, "timed") for side in SIDES):
        return skip(name, "no round was timed")
    findings = list(_find_exit_cost(evidence))
    if choose_source(evidence.plan["timing"]) == "line":
        findings += (found for side in SIDES for found in _find_timed_init(evidence, side))
    return conclude(name, findings, "no initialisation in a timer, and no extra cost at exit")


def read_exit_seconds(run: RunRecord, probe: ProbeRecord) -> float:
    """The time after the last clock read or offload call. Both sides do the same work there."""
    return max(run["ended"] - probe["last_activity"], 1) * 1e-9


def _find_timed_init(evidence: RowEvidence, side: Side) -> Iterator[RowFinding]:
    timing, runs = evidence.plan["timing"], evidence.list_runs(side, "timed")
    inside = [(r, r["probe"]) for r in runs if r["probe"] and _is_init_timed(r, r["probe"], timing)]
    if 2 * len(inside) > len(runs):
        cost = median(probe["init_ended"] - probe["init_began"] for _, probe in inside) * 1e-9
        total = median(read_line(run, timing) for run, _ in inside)
        message = (
            f"{NAMES[side]} initialises the device inside the timed region, "
            f"which adds {format_seconds(cost)} to its {format_seconds(total)}"
        )
        shown = f"its timer started before __tgt_register_lib in {len(inside)} of {len(runs)} runs"
        yield RowFinding("lifecycle", f"gpu.{side}-init-timed", message, shown)


def _is_init_timed(run: RunRecord, probe: ProbeRecord, timing: Timing) -> bool:
    """Find the two clock reads that gave the printed time, and see whether init lies between."""
    began, ended, reads = probe["init_began"], probe["init_ended"], probe["clock_reads"]
    if not any(read["at"] < began for read in reads):
        return False
    with suppress(Mismeasured):
        printed = read_line(run, timing) * 1e9
        slack = _find_last_digit(run["printed_times"][0]) * SECONDS[timing["unit"]] * 1e9
        spans = [
            (abs(stop["value"] - start["value"] - printed), start["at"] < began < stop["at"])
            for start, stop in product(reads, reads)
            if start["clock"] == stop["clock"] and start["at"] < stop["at"]
        ]
        if matching := [span for span in spans if span[0] <= slack + 2000 + printed * 1e-6]:
            return all(holds_init for _, holds_init in matching)
        # The time is a sum. It holds init if the rest of the run can't account for it.
        return printed > probe["last_activity"] - ended and printed >= ended - began
    return False


def _find_last_digit(number: str) -> float:
    digits, _, exponent = number.strip().lower().partition("e")
    return 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))


def _find_exit_cost(evidence: RowEvidence) -> Iterator[RowFinding]:
    """Report a candidate that takes longer to exit than native, which shows the runtime's share."""
    native, candidate = (
        [
            read_exit_seconds(r, r["probe"])
            for r in evidence.list_runs(s, "warm-up", "timed")
            if r["probe"]
        ]
        for s in SIDES
    )
    if not (native and candidate):
        return
    ratio, extra = estimate_ratio(candidate, native), median(candidate) - median(native)
    is_sure = ratio.low > _SMALLEST_EXIT_RATIO or min(candidate) > _SMALLEST_EXIT_RATIO * max(
        native
    )
    if is_sure and min(extra, min(candidate) - min(native)) > SMALLEST_EXIT_COST:
        message = f"the candidate pays a fixed cost of {format_seconds(extra)} at exit"
        shown = "\n".join(
            f"{side}: {format_seconds(median(times))} from its last offload call or clock read to "
            f"its end, over {len(times)} runs"
            for side, times in zip(SIDES, (native, candidate), strict=True)
        )
        yield RowFinding("lifecycle", "gpu.exit-cost", message, shown)
