"""How a row has changed since an earlier campaign."""

from __future__ import annotations

from gpu_bench.judging.explanation import format_ratio
from gpu_bench.report import Finding, Interval
from gpu_bench.runner.statistics import Movement


def find_shared_shift(movement: Movement) -> Finding | None:
    """Both sides moved the same way, which points at what they share, not at the candidate."""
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
    return Finding("shared-shift", "gpu.shared-shift", message, shown)
