"""Describe a sweep's report as a section, for every format, and draw its curve."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from gpu_bench.sweep.report import SweepReport, SweepRow
from layers.reports.document import Group, Item, Plot, Section, State, Table
from layers.reports.plots import BLUE, GREY, ORANGE, start_figure
from layers.reports.sections import Json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADER = ("columns", "ns/element", "baseline", "GB/s", "speedup", "95% band", "largest error")


def describe_sweep(content: Json) -> Section:
    if not content["rows"]:
        raise ValueError("it has no row")
    report = msgspec.convert(content, SweepReport)
    state: State = "failed" if report.findings else "passed"
    speedups = [row.speedup for row in report.rows]
    headline = f"The speedup runs from {min(speedups):.2f} to {max(speedups):.2f}"
    facts = [("rig", report.rig), ("flags", " ".join(report.flags))]
    if report.knee:
        facts.append(("knee", f"between {report.knee[0]} and {report.knee[1]} columns"))
    return Section(
        f"Sweep of {report.name}",
        "The candidate's result is wrong" if report.findings else headline,
        state,
        [Group("sweep", [Item(report.name, state, state, report.findings)])],
        report.warnings,
        Table(_HEADER, [_tabulate(row) for row in report.rows]),
        Plot("The speedup at each width, with its band", partial(draw_sweep, report)),
        facts,
    )


def draw_sweep(report: SweepReport) -> Figure:
    figure, axes = start_figure(3.6)
    whole = [row for row in report.rows if not row.tail]
    widths = [row.columns for row in whole]
    axes.axhline(1, color=GREY, lw=1)
    if whole:
        axes.plot(widths, [row.speedup for row in whole], "o-", color=BLUE, label="median")
        lows, highs = zip(*(row.interval for row in whole), strict=True)
        axes.fill_between(widths, lows, highs, color=BLUE, alpha=0.18, lw=0, label="95% band")
    if tailed := [row for row in report.rows if row.tail]:
        places = [row.columns for row in tailed]
        axes.plot(places, [row.speedup for row in tailed], "D", color=ORANGE, label="with a tail")
        lows, highs = zip(*(row.interval for row in tailed), strict=True)
        axes.vlines(places, lows, highs, color=ORANGE)
    if report.knee:
        axes.axvspan(*report.knee, color=GREY, alpha=0.15, lw=0, label="knee")
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks := widths or [row.columns for row in report.rows], list(map(str, ticks)))
    axes.minorticks_off()
    axes.set_xlabel("columns")
    axes.set_ylabel("speedup, emulated" if report.emulated else "speedup")
    axes.set_ylim(0, 1.1 * max(1, *(row.interval[1] for row in report.rows)))
    figure.legend(loc="outside upper right", ncols=4, frameon=False)
    return figure


def _tabulate(row: SweepRow) -> Sequence[str]:
    return (
        f"{row.columns} (tail)" if row.tail else str(row.columns),
        f"{row.ns_per_element:.3f}",
        f"{row.baseline_ns_per_element:.3f}",
        f"{row.gb_per_s:.2f}",
        f"{row.speedup:.2f}",
        f"{row.interval[0]:.2f} to {row.interval[1]:.2f}",
        "not finite" if row.max_rel_error is None else f"{row.max_rel_error:.1e}",
    )
