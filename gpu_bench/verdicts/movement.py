"""How a row has changed since an earlier campaign."""

from __future__ import annotations

from statistics import median

from gpu_bench.report import Interval, RowFinding
from gpu_bench.runner.record import Samples
from gpu_bench.runner.statistics import Estimator, Movement, estimate_ratio, measure_movement
from gpu_bench.units import format_ratio

# With no rerun to confirm it, a regression's whole interval must lie beyond this.
PLAIN_REGRESSION = 1.10


def has_regressed(old: Samples, new: Samples, estimate: Estimator = estimate_ratio) -> bool:
    """Say whether the candidate slowed by more than native did, in proportion and in seconds.

    A cost that both sides gain is a larger share of the faster one's time, but no fault of it.
    """
    movement = measure_movement(old, new, estimate)
    shared = max(median(new["native"]) - median(old["native"]), 0)
    beyond = estimate(new["candidate"], [time + shared for time in old["candidate"]])
    return all(r.differs and r.estimate > 1 for r in (movement.candidate, movement.margin, beyond))


def find_shared_shift(movement: Movement) -> RowFinding | None:
    """Report that both sides moved the same way, which points at what they share."""
    native, candidate = movement.native, movement.candidate
    if not (
        native.differs and candidate.differs and (native.estimate > 1) == (candidate.estimate > 1)
    ):
        return None
    message = (
        f"both sides got {'slower' if native.estimate > 1 else 'faster'} together: native takes "
        f"{native.estimate:.2f} of its earlier time, and the candidate {candidate.estimate:.2f}"
    )
    shown = "\n".join(
        f"{name}: {format_ratio(Interval.of(ratio))}" for name, ratio in movement._asdict().items()
    )
    return RowFinding("shared-shift", "gpu.shared-shift", message, shown)
