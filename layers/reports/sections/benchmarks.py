"""Sections for `layers bench`, `compare` and `sweep`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial

import msgspec

from layers.reports import plots
from layers.reports.document import Check, Group, Item, Plot, Section, State, Table
from layers.reports.sections import Json
from layers.results import Finding

_NO_GPU = "This is no GPU result: it was measured on libomptarget's host device."
_CHECK_STATES: dict[str, State] = {"passed": "passed", "failed": "failed"}
_ROW_STATES: dict[str, State] = {
    "withheld": "failed",
    "regression": "failed",
    "refused": "skipped",
    "inconclusive": "skipped",
    "suspected-regression": "skipped",
}


def describe_bench(report: Json) -> Section:
    rows = report["rows"]
    header = ("benchmark", "timed by", "native", "candidate", "ratio", "kernel ratio", "verdict")
    table = Table(header, [_tabulate_row(row) for row in rows])
    facts = [("rig", report["rig"]), ("ratios", "the candidate's time over native's")]
    if report["kernel_ratio"]:
        facts.append(("kernel ratio", f"{report['kernel_ratio']:.3f} (geometric mean)"))
    cards = []
    for row in rows:
        passes = {"": row["times"]} | {f"rerun {n} ": t for n, t in enumerate(row["reruns"], 1)}
        cards.append(_make_card(row, passes))
    return _sum_up("Benchmarks", report, cards, table=table, facts=facts)


def _tabulate_row(row: Json) -> Sequence[str]:
    measured = ["", "", "", ""]
    if times := row["times"]:
        medians = (_format_seconds(times[side]["median"]) for side in plots.SIDES)
        measured = [times["source"], *medians, _format_interval(times["ratio"])]
    kernels = f"{row['kernel_ratio']:.2f}" if row["kernel_ratio"] else ""
    return [row["name"], *measured, kernels, row["verdict"]]


def describe_comparison(report: Json) -> Section:
    rows = report["rows"]
    header = ("benchmark", "native, new/old", "candidate, new/old", "changes", "verdict")
    cells = [
        (
            row["name"],
            *(_format_interval(row["shift"][s]) if row["shift"] else "" for s in plots.SIDES),
            ", ".join(row["changes"]),
            row["verdict"],
        )
        for row in rows
    ]
    facts = [(age, f"{report[age]}: {report[f'{age}_rig']}") for age in ("old", "new")]
    for changed in report["differences"]:
        where = f" (in {', '.join(changed['rows'])})" if changed["rows"] else ""
        facts.append((changed["name"], f"{changed['old']} → {changed['new']}{where}"))
    shifted = [row for row in rows if row["shift"]]
    plot = Plot("How each side's time moved", partial(plots.draw_shifts, shifted))
    cards = [_make_card(r, {f"{key} ": r[key] for key in ("old", "new", "rerun")}) for r in rows]
    table = Table(header, cells)
    return _sum_up("Comparison", report, cards, table, facts, plot if shifted else None)


def _make_card(row: Json, passes: dict[str, Json | None]) -> Item:
    measured = {label: times for label, times in passes.items() if times}
    plot = Plot(f"The samples of {row['name']}", partial(plots.draw_samples, measured))
    findings = [
        Finding(
            f"{f['class']}: {f['code']}", f["message"], f["file"], f["line"], detail=f["evidence"]
        )
        for f in row["findings"]
    ]
    checks = [
        Check(check["name"], _CHECK_STATES.get(check["status"], "skipped"), check["detail"])
        for check in row.get("checks", ())
    ]
    stripped = row.get("outputs", {}).get("stripped")
    return Item(
        row["name"],
        _ROW_STATES.get(row["verdict"], "passed"),
        row["verdict"],
        findings,
        [f"Stripped before comparing: {', '.join(map(repr, stripped))}"] if stripped else [],
        explanation=" ".join(row["explanation"]),
        checks=checks,
        plot=plot if measured else None,
    )


def _sum_up(
    title: str,
    report: Json,
    cards: Sequence[Item],
    table: Table,
    facts: Sequence[tuple[str, str]],
    plot: Plot | None = None,
) -> Section:
    counts = Counter(card.outcome for card in cards)
    headline = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    states = {card.state for card in cards}
    state: State = "failed" if "failed" in states else "passed" if "passed" in states else "skipped"
    warnings = [*report.get("warnings", ()), *([] if report["gpu_result"] else [_NO_GPU])]
    groups = [Group(report["kind"], cards)]
    return Section(
        title, headline, state, groups, list(dict.fromkeys(warnings)), table, plot, facts
    )


def describe_sweep(report: Json) -> Section:
    rows = report["rows"]
    header = ("columns", "ns/element", "baseline", "GB/s", "speedup", "95% band", "largest error")
    cells = [
        (
            f"{row['columns']}{' (tail)' if row['tail'] else ''}",
            f"{row['ns_per_element']:.3f}",
            f"{row['baseline_ns_per_element']:.3f}",
            f"{row['gb_per_s']:.2f}",
            f"{row['speedup']:.2f}",
            "{:.2f} to {:.2f}".format(*row["interval"]),
            "not finite" if row["max_rel_error"] is None else f"{row['max_rel_error']:.1e}",
        )
        for row in rows
    ]
    findings = msgspec.convert(report["findings"], list[Finding])
    state: State = "failed" if findings else "passed"
    speedups = [row["speedup"] for row in rows]
    headline = f"The speedup runs from {min(speedups):.2f} to {max(speedups):.2f}"
    facts = [("rig", report["rig"]), ("flags", " ".join(report["flags"]))]
    if report["knee"]:
        facts.append(("knee", "between {} and {} columns".format(*report["knee"])))
    return Section(
        f"Sweep of {report['name']}",
        "The candidate's result is wrong" if findings else headline,
        state,
        [Group("sweep", [Item(report["name"], state, state, findings)])],
        report["warnings"],
        Table(header, cells),
        Plot("The speedup at each width, with its band", partial(plots.draw_sweep, report)),
        facts,
    )


def _format_seconds(seconds: float) -> str:
    scale, unit = plots.choose_unit(seconds)
    return f"{seconds * scale:.4g} {unit}"


def _format_interval(ratio: Json) -> str:
    ends = f" ({ratio['low']:.2f} to {ratio['high']:.2f})" if ratio["high"] else ""
    return f"{ratio['estimate']:.2f}{ends}"
