"""Describe the reports of `layers bench` and `layers compare` as sections, for every format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import msgspec

from gpu_bench import plots
from gpu_bench.campaigns.report import ComparedRow, CompareReport
from gpu_bench.report import BenchReport, BenchRow, Count, KernelRow, TimePart, Times
from gpu_bench.units import format_ratio, format_seconds
from layers.reports.document import Check, Group, Item, Plot, Section, State, Table
from layers.reports.sections import Json
from layers.results import Finding

_NO_GPU = "This is no GPU result: it was measured on libomptarget's host device."
_SHOWN_STRIPPED_LINES = 3
_SHOWN_STRIPPED_WIDTH = 60
_CHECK_STATES: dict[str, State] = {"passed": "passed", "failed": "failed"}
_ROW_STATES: dict[str, State] = {
    "withheld": "failed",
    "regression": "failed",
    "refused": "skipped",
    "inconclusive": "skipped",
    "suspected-regression": "skipped",
}


def describe_bench(content: Json) -> Section:
    report = msgspec.convert(content, BenchReport)
    header = ("benchmark", "source", "native", "candidate", "ratio (99% interval)", "kernels")
    table = Table((*header, "verdict"), [_tabulate_row(row) for row in report.rows])
    facts = [("rig", report.rig), ("ratios", "the candidate's time over native's")]
    if report.kernel_ratio:
        facts.append(("kernel ratio", f"{report.kernel_ratio:.3f} (geometric mean)"))
    return _sum_up("Benchmarks", report, [_describe_row(row) for row in report.rows], table, facts)


def describe_comparison(content: Json) -> Section:
    report = msgspec.convert(content, CompareReport)
    header = ("benchmark", "native", "candidate", "old ratio", "new ratio", "worst kernel")
    table = Table((*header, "changes", "verdict"), list(map(_tabulate_change, report.rows)))
    facts = [("old", f"{report.old}: {report.old_rig}"), ("new", f"{report.new}: {report.new_rig}")]
    for changed in report.differences:
        where = f" (in {', '.join(changed.rows)})" if changed.rows else ""
        facts.append((changed.name, f"{changed.old or 'none'} -> {changed.new or 'none'}{where}"))
    if not report.differences:
        facts.append(("differences", "nothing that is recorded differed"))
    shifts = {row.name: row.shift for row in report.rows if row.shift}
    plot = Plot("How each side's time moved", partial(plots.draw_shifts, shifts))
    cards = [_describe_change(row) for row in report.rows]
    return _sum_up("Comparison", report, cards, table, facts, plot if shifts else None)


def _list_shown_passes(row: BenchRow) -> dict[str, Times]:
    """The times to show, by label. Those of a withheld row can't be trusted, so it has none."""
    if row.verdict == "withheld" or not row.times:
        return {}
    return {"": row.times} | {f"rerun {n} ": times for n, times in enumerate(row.reruns, 1)}


def _tabulate_row(row: BenchRow) -> Sequence[str]:
    cells = [""] * 5
    if passes := _list_shown_passes(row):
        *_, times = passes.values()
        cells = [
            "wall (proxy)" if times.source == "wall" else times.source,
            format_seconds(times.native.median),
            format_seconds(times.candidate.median),
            format_ratio(times.ratio),
            f"{row.kernel_ratio:.3f}" if row.kernel_ratio else "",
        ]
    return [row.name, *cells, row.verdict]


def _tabulate_change(row: ComparedRow) -> Sequence[str]:
    cells = [""] * 5
    if row.shift and row.old and (new := row.rerun or row.new):
        kernels = [kernel.shift.candidate.estimate for kernel in row.kernels]
        cells = [f"{side.estimate - 1:+.1%}" for side in (row.shift.native, row.shift.candidate)]
        cells += (f"{times.ratio.estimate:.3f}" for times in (row.old, new))
        cells.append(f"{max(kernels) - 1:+.1%}" if kernels else "")
    return [row.name, *cells, ", ".join(row.changes), row.verdict]


def _describe_row(row: BenchRow) -> Item:
    passes = _list_shown_passes(row)
    checks = [Check(c.name, _CHECK_STATES.get(c.status, "skipped"), c.detail) for c in row.checks]
    details = list(_list_parts(row)) if passes else []
    return _make_card(row, passes, list(_list_notes(row)), checks, details)


def _list_notes(row: BenchRow) -> Iterator[str]:
    outputs = row.outputs
    if outputs.validation:
        yield outputs.validation
    if outputs.stripped_count:
        first = outputs.stripped[:_SHOWN_STRIPPED_LINES]
        shown = ", ".join(f"'{line[:_SHOWN_STRIPPED_WIDTH]}'" for line in first)
        if more := outputs.stripped_count - len(first):
            shown += f" and {more} more"
        yield f"Stripped before comparing: {shown}."


def _list_parts(row: BenchRow) -> Iterator[str]:
    for part in row.parts:
        yield f"{part.name}: {_compare_sides(part)}"
    for kernel in row.kernels:
        yield f"{kernel.name}: {_compare_sides(kernel)}"
        grid = f"grid {kernel.candidate_grid} against {kernel.native_grid}"
        yield "  " + "; ".join([grid, *map(_describe_count, kernel.counts)])
    yield from map(_describe_count, row.counts)


def _compare_sides(part: TimePart | KernelRow) -> str:
    text = f"{format_seconds(part.candidate)} against {format_seconds(part.native)}"
    return f"{text}, a ratio of {format_ratio(part.ratio)}" if part.ratio else text


def _describe_count(count: Count) -> str:
    text = f"{count.name} {count.candidate:,}"
    return text if count.candidate == count.native else f"{text} against {count.native:,}"


def _describe_change(row: ComparedRow) -> Item:
    labelled = {"old ": row.old, "new ": row.new, "rerun ": row.rerun}
    details = [
        f"{part.name}: {part.verdict}; new over old, the candidate "
        f"{format_ratio(part.shift.candidate)}, native {format_ratio(part.shift.native)}"
        for part in (*row.kernels, *row.parts)
    ]
    passes = {label: times for label, times in labelled.items() if times}
    return _make_card(row, passes, [], [], details)


def _make_card(
    row: BenchRow | ComparedRow,
    passes: Mapping[str, Times],
    notes: Sequence[str],
    checks: Sequence[Check],
    details: Sequence[str],
) -> Item:
    plot = Plot(f"The samples of {row.name}", partial(plots.draw_samples, passes))
    findings = []
    for found in row.findings:
        if found.class_ == "shared-shift":  # The explanation says all of it.
            continue
        # The evidence for a slow time is the explanation, which the card has already.
        detail = None if found.class_ == "performance" else found.evidence
        code = f"{found.class_}: {found.code}"
        findings.append(Finding(code, found.message, found.file, found.line, detail=detail))
    return Item(
        row.name,
        _ROW_STATES.get(row.verdict, "passed"),
        row.verdict,
        findings,
        notes,
        explanation=" ".join(row.explanation),
        checks=checks,
        plot=plot if passes else None,
        details=details,
    )


def _sum_up(
    title: str,
    report: BenchReport | CompareReport,
    cards: Sequence[Item],
    table: Table,
    facts: Sequence[tuple[str, str]],
    plot: Plot | None = None,
) -> Section:
    counts = Counter(card.outcome for card in cards)
    headline = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    states = {card.state for card in cards}
    state: State = "failed" if "failed" in states else "passed" if "passed" in states else "skipped"
    warnings = list(report.warnings) if isinstance(report, CompareReport) else []
    if not report.gpu_result:
        warnings.append(_NO_GPU)
    groups = [Group(report.kind, cards)]
    return Section(title, headline, state, groups, warnings, table, plot, facts)
