"""A section as lines for a terminal: each item that has something to say, then the summary."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from click import style

from layers.reports.document import Item, Section, State, Table
from layers.reports.text import escape_controls, format_finding

_WIDTH = 100
_COLOURS: dict[State, str] = {
    "passed": "green",
    "failed": "red",
    "error": "red",
    "skipped": "yellow",
}


def format_section(section: Section, *, verbose: bool = False) -> list[str]:
    lines: list[str] = []
    for group in section.groups:
        for item in group.items:
            if item.is_failure or item.explanation is not None:
                lines += [*format_item(item, verbose=verbose), ""]
    if section.table:
        lines += format_table(section.table)
    lines += (escape_controls(f"{name}: {value}") for name, value in section.facts)
    label = style("warning", fg="yellow", bold=True)
    lines += (f"{label}: {escape_controls(warning)}" for warning in section.warnings)
    return [*lines, style(escape_controls(section.headline), fg=_COLOURS[section.state])]


def format_item(item: Item, *, verbose: bool = False) -> Iterator[str]:
    outcome = style(escape_controls(item.outcome), fg=_COLOURS[item.state])
    yield f"{style(escape_controls(item.name), bold=True)}: {outcome}"
    for paragraph in (item.explanation or "", *item.notes):
        yield from _wrap(paragraph)
    if verbose:
        for check in item.checks:
            yield from _wrap(f"{check.state}: {check.name}: {check.detail}")
        yield from (f"  {escape_controls(line)}" for line in item.details)
    for finding in item.findings:
        yield from (f"  {line}" for line in format_finding(finding))
    if item.replay:
        yield f"  replay: {escape_controls(item.replay)}"


def format_table(table: Table) -> Iterator[str]:
    rows = [[escape_controls(cell) or "-" for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(
        escape_controls(text),
        _WIDTH,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
