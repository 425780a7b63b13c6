"""Bench and compare reports as lines for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from click import style

from gpu_bench.campaigns.report import CompareReport
from gpu_bench.judging.evidence import format_seconds
from gpu_bench.judging.explanation import format_ratio
from gpu_bench.report import BenchReport, Finding, Row
from layers.reports.text import escape_controls

_WIDTH = 100
_SHOWN_EVIDENCE_LINES = 24
_SHOWN_STRIPPED_LINES = 3
_COLOURS = {
    "candidate-win": "green",
    "native-win": "yellow",
    "withheld": "red",
    "regression": "red",
    "suspected-regression": "yellow",
    "refused": "yellow",
}


def format_report(report: BenchReport | CompareReport, verbose: bool = False) -> list[str]:
    if isinstance(report, CompareReport):
        return list(_format_comparison(report))
    lines = [line for row in report.rows for line in _format_row(row, verbose)]
    table: list[Sequence[str]] = [
        ("benchmark", "source", "native", "candidate", "ratio (99% interval)", "kernels", "verdict")
    ]
    for row in report.rows:
        cells = ["-"] * 5
        if row.verdict != "withheld" and (times := (row.times, *row.reruns)[-1]):
            medians = map(format_seconds, (times.native.median, times.candidate.median))
            kernels = f"{row.kernel_ratio:.3f}" if row.kernel_ratio else "-"
            source = times.source + " (proxy)" * (times.source == "wall")
            cells = [source, *medians, format_ratio(times.ratio), kernels]
        table.append((row.name, *cells, row.verdict))
    lines += _format_table(table)
    if report.kernel_ratio:
        lines.append(
            f"kernel time, candidate over native: {report.kernel_ratio:.3f} (geometric mean)"
        )
    return [*lines, escape_controls(report.rig)]


def _format_row(row: Row, verbose: bool) -> Iterator[str]:
    yield style(escape_controls(row.name), bold=True)
    if row.verdict != "withheld":  # Otherwise the findings say the same, with their evidence.
        yield from _wrap(" ".join(row.explanation))
    if row.outputs.validation:
        yield from _wrap(row.outputs.validation)
    if count := row.outputs.stripped_count:
        shown = ", ".join(f"'{line[:60]}'" for line in row.outputs.stripped[:_SHOWN_STRIPPED_LINES])
        more = f" and {count - _SHOWN_STRIPPED_LINES} more" if count > _SHOWN_STRIPPED_LINES else ""
        yield from _wrap(f"Stripped before comparing: {shown}{more}.")
    for check in row.checks if verbose else ():
        yield from _wrap(f"{check.status}: {check.name}: {check.detail}")
    for part in row.parts if verbose else ():
        candidate, native = map(format_seconds, (part.candidate, part.native))
        yield f"  {part.name}: {candidate} against {native}"
    for kernel in row.kernels if verbose else ():
        yield escape_controls(
            f"  {kernel.name}, launched {kernel.launches}x: {format_seconds(kernel.candidate)} on "
            f"{kernel.candidate_grid}, against {format_seconds(kernel.native)} on "
            f"{kernel.native_grid}"
        )
    for finding in row.findings:
        yield from _format_finding(finding)
    yield ""


def _format_finding(finding: Finding) -> Iterator[str]:
    kind = style(finding.class_, fg="red" if finding.withholds else "yellow", bold=True)
    yield f"  {kind} ({finding.code}): {escape_controls(finding.message)}"
    lines = escape_controls(finding.evidence or "").splitlines()
    if finding.class_ != "performance":  # Its evidence is the explanation above.
        yield from (style(f"    {line}", dim=True) for line in lines[:_SHOWN_EVIDENCE_LINES])
    if len(lines) > _SHOWN_EVIDENCE_LINES:
        yield f"    ({len(lines) - _SHOWN_EVIDENCE_LINES} more lines in --json)"


def _format_comparison(report: CompareReport) -> Iterator[str]:
    yield escape_controls(f"old: {report.old}: {report.old_rig}")
    yield escape_controls(f"new: {report.new}: {report.new_rig}")
    yield "what differed:" if report.differences else "nothing that is recorded differed"
    for difference in report.differences:
        rows = f" in {', '.join(difference.rows)}" if difference.rows else ""
        yield from _wrap(
            f"{difference.name}{rows}: {difference.old or 'none'} -> {difference.new or 'none'}"
        )
    for warning in report.warnings:
        yield f"{style('warning', fg='yellow', bold=True)}: {escape_controls(warning)}"
    yield ""
    table: list[Sequence[str]] = [
        ("benchmark", "native", "candidate", "old ratio", "new ratio", "changes", "verdict")
    ]
    for row in report.rows:
        yield style(escape_controls(row.name), bold=True)
        yield from _wrap(" ".join(row.explanation))
        yield ""
        cells = ["-"] * 4
        if row.shift and row.old and (new := row.rerun or row.new):
            cells = [
                f"{side.estimate - 1:+.1%}" for side in (row.shift.native, row.shift.candidate)
            ]
            cells += (f"{times.ratio.estimate:.3f}" for times in (row.old, new))
        table.append((row.name, *cells, ", ".join(row.changes) or "-", row.verdict))
    yield from _format_table(table)


def _format_table(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """The last column is a verdict."""
    rows = [[escape_controls(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *cells, verdict in rows:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=False))
        yield "  ".join([*padded, style(verdict, fg=_COLOURS.get(verdict))])


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(
        escape_controls(text),
        _WIDTH,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
