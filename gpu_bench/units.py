"""Spell times and ratios, the same way in every sentence, table and plot."""

from __future__ import annotations

from gpu_bench.report import Interval


def choose_unit(seconds: float) -> tuple[float, str]:
    """The unit for a time, and how many of it make a second."""
    size = abs(seconds)
    return (1, "s") if size >= 0.9995 else (1e3, "ms") if size >= 0.9995e-3 else (1e6, "µs")


def format_seconds(seconds: float) -> str:
    scale, unit = choose_unit(seconds)
    return f"{seconds * scale:.3g} {unit}"


def format_ratio(ratio: Interval) -> str:
    if ratio.low is None or ratio.high is None:
        return f"{ratio.estimate:.3f} (too few samples for an interval)"
    return f"{ratio.estimate:.3f} ({ratio.low:.3f} to {ratio.high:.3f})"
