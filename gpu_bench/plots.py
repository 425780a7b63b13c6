"""Draw a row's samples, and how each row moved between two campaigns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gpu_bench.campaigns.report import Shift
from gpu_bench.report import Times
from gpu_bench.runner.record import SIDES
from gpu_bench.units import choose_unit
from layers.reports.plots import BLUE, GREY, ORANGE, start_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = {"native": BLUE, "candidate": ORANGE}


def draw_samples(passes: Mapping[str, Times]) -> Figure:
    """Draw a strip of every sample for each side and pass, so that modes and outliers show."""
    strips = [
        (label, side, own)
        for label, times in passes.items()
        for side, own in zip(SIDES, (times.native, times.candidate), strict=True)
    ]
    figure, axes = start_figure(0.75 + 0.36 * len(strips))
    scale, unit = choose_unit(max(own.median for _, _, own in strips))
    for level, (_, side, own) in enumerate(strips):
        values = [sample * scale for sample in own.samples]
        # Height follows the order of the samples, so a drift shows as a slope.
        heights = [level - 0.25 + 0.5 * (n + 0.5) / len(values) for n in range(len(values))]
        axes.scatter(values, heights, s=14, color=_COLOURS[side], alpha=0.65, linewidths=0)
        axes.vlines(own.median * scale, level - 0.38, level + 0.38, color="black", lw=1.3)
    _name_levels(axes, [label + side for label, side, _ in strips])
    sources = ", ".join(dict.fromkeys(times.label for times in passes.values()))
    axes.set_xlabel(f"{unit}, by {sources}; the bar is the median", parse_math=False)
    return figure


def draw_shifts(shifts: Mapping[str, Shift]) -> Figure:
    figure, axes = start_figure(1.2 + 0.42 * len(shifts))
    axes.axvline(1, color=GREY, lw=1)
    for side, offset in zip(SIDES, (-0.16, 0.16), strict=True):
        ratios = [s.native if side == "native" else s.candidate for s in shifts.values()]
        levels = [level + offset for level in range(len(shifts))]
        lows = [ratio.low or ratio.estimate for ratio in ratios]
        highs = [ratio.high or ratio.estimate for ratio in ratios]
        axes.hlines(levels, lows, highs, color=_COLOURS[side])
        axes.scatter([ratio.estimate for ratio in ratios], levels, color=_COLOURS[side], label=side)
    _name_levels(axes, list(shifts))
    axes.set_xlabel("new time over old, with its interval")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _name_levels(axes: Axes, names: Sequence[str]) -> None:
    shown = ["".join(filter(str.isprintable, name))[:40] for name in names]
    axes.set_yticks(range(len(names)), shown, parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
