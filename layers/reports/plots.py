"""Draw samples, shifts and sweeps from a report's JSON. matplotlib is imported on first use."""

from __future__ import annotations

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIDES = ("native", "candidate")

_COLOURS = {"native": "#0072b2", "candidate": "#d55e00"}  # Apart for colour-blind readers too.
_GREY = "#666666"
_WIDTH_INCHES = 8


def choose_unit(seconds: float) -> tuple[float, str]:
    return (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")


def save(figure: Figure, form: str) -> bytes:
    import matplotlib

    output = io.BytesIO()
    # A fixed salt and no date make the same report give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "layers"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")  # A row's name is any text.
        figure.savefig(output, format=form, metadata={"Date": None} if form == "svg" else None)
    return output.getvalue()


def draw_samples(passes: Mapping[str, Mapping[str, Any]]) -> Figure:
    """A strip of every sample for each side and pass, so that modes and outliers show."""
    strips = [(label, side, times[side]) for label, times in passes.items() for side in SIDES]
    figure, axes = _start(0.75 + 0.36 * len(strips))
    scale, unit = choose_unit(max(side["median"] for _, _, side in strips))
    for level, (_, name, side) in enumerate(strips):
        values = [sample * scale for sample in side["samples"]]
        # Height follows the order of the samples, so a drift shows as a slope.
        heights = [level - 0.25 + 0.5 * (n + 0.5) / len(values) for n in range(len(values))]
        axes.scatter(values, heights, s=14, color=_COLOURS[name], alpha=0.65, linewidths=0)
        axes.vlines(side["median"] * scale, level - 0.38, level + 0.38, color="black", lw=1.3)
    _name_levels(axes, [label + side for label, side, _ in strips])
    sources = ", ".join(dict.fromkeys(times["label"] for times in passes.values()))
    axes.set_xlabel(f"{unit}, by {sources}; the bar is the median", parse_math=False)
    return figure


def draw_shifts(rows: Sequence[Mapping[str, Any]]) -> Figure:
    figure, axes = _start(1.2 + 0.42 * len(rows))
    axes.axvline(1, color=_GREY, lw=1)
    for side, offset in zip(SIDES, (-0.16, 0.16), strict=True):
        shifts = [row["shift"][side] for row in rows]
        levels = [level + offset for level in range(len(rows))]
        lows, highs = ([s[end] or s["estimate"] for s in shifts] for end in ("low", "high"))
        axes.hlines(levels, lows, highs, color=_COLOURS[side])
        axes.scatter([s["estimate"] for s in shifts], levels, color=_COLOURS[side], label=side)
    _name_levels(axes, [row["name"] for row in rows])
    axes.set_xlabel("new time over old, with its interval")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def draw_sweep(report: Mapping[str, Any]) -> Figure:
    figure, axes = _start(3.6)
    rows, colour = report["rows"], _COLOURS["native"]
    whole = [row for row in rows if not row["tail"]]
    widths = [row["columns"] for row in whole]
    axes.axhline(1, color=_GREY, lw=1)
    if whole:
        axes.plot(widths, [row["speedup"] for row in whole], "o-", color=colour, label="median")
        lows, highs = zip(*(row["interval"] for row in whole), strict=True)
        axes.fill_between(widths, lows, highs, color=colour, alpha=0.18, lw=0, label="95% band")
    if tailed := [row for row in rows if row["tail"]]:
        places, colour = [row["columns"] for row in tailed], _COLOURS["candidate"]
        axes.plot(
            places, [row["speedup"] for row in tailed], "D", color=colour, label="with a tail"
        )
        lows, highs = zip(*(row["interval"] for row in tailed), strict=True)
        axes.vlines(places, lows, highs, color=colour)
    if report["knee"]:
        axes.axvspan(*report["knee"], color=_GREY, alpha=0.15, lw=0, label="knee")
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks := widths or [row["columns"] for row in rows], list(map(str, ticks)))
    axes.minorticks_off()
    axes.set_xlabel("columns")
    axes.set_ylabel("speedup, emulated" if report["emulated"] else "speedup")
    axes.set_ylim(0, 1.1 * max(1, *(row["interval"][1] for row in rows)))
    figure.legend(loc="outside upper right", ncols=4, frameon=False)
    return figure


def _start(height: float) -> tuple[Figure, Axes]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(_WIDTH_INCHES, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _name_levels(axes: Axes, names: Sequence[str]) -> None:
    shown = ["".join(filter(str.isprintable, name))[:40] for name in names]
    axes.set_yticks(range(len(names)), shown, parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
