"""Findings and layers as lines of text. Colour is added here and removed for a pipe by click."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from click import style

from layers.results import CaseResult, FailureGroup, Finding, LayerResult, Outcome, Status

MAX_DETAIL_LINES = 40
MAX_SOURCE_WIDTH = 160
MAX_NAMES = 5

_COLOURS = {Status.PASSED: "green", Status.FAILED: "red", Status.UNAVAILABLE: "yellow"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Keep a program's output from driving the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def format_count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shorten_path(file: str) -> str:
    return file.removeprefix(f"{Path.cwd()}/")


def locate(finding: Finding) -> str:
    place = [shorten_path(finding.file or ""), finding.line, finding.line and finding.column]
    return escape_controls(":".join(str(part) for part in place if part))


def format_finding(finding: Finding) -> list[str]:
    location = locate(finding)
    head = f"{style(finding.code, fg='red', bold=True)}: {escape_controls(finding.message)}"
    lines = [f"{style(location, bold=True)}: {head}" if location else head]
    if finding.source and finding.source.strip():
        source, caret = point_at(finding)
        lines += [f"  {source}", "  " + caret.replace("^", style("^", fg="green", bold=True))]
    for label, value in (("expected", finding.expected), ("found", finding.found)):
        if value is not None:
            lines.append(
                f"  {label + ':':<9} " + escape_controls(value).replace("\n", "\n" + " " * 12)
            )
    detail = escape_controls(finding.detail or "").splitlines()
    lines += (style(f"  {line}", dim=True) for line in detail[:MAX_DETAIL_LINES])
    if len(detail) > MAX_DETAIL_LINES:
        lines.append(f"  ({len(detail) - MAX_DETAIL_LINES} more lines in --json)")
    return lines


def point_at(finding: Finding) -> tuple[str, str]:
    """The finding's source line, and a line with a caret under its column."""
    source, column = finding.source or "", finding.column
    start = column - 1 if column else len(source) - len(source.lstrip())
    hidden = max(0, start - MAX_SOURCE_WIDTH // 2) if len(source) > MAX_SOURCE_WIDTH else 0
    before = escape_controls(source[hidden:start]).expandtabs()
    shown = escape_controls(source[hidden : hidden + MAX_SOURCE_WIDTH]).expandtabs()
    return f"{finding.line or '':>5} | {shown}", f"      | {' ' * len(before)}^"


def format_diff(diff: str) -> list[str]:
    return [
        style(line, fg=_DIFF_COLOURS.get(line[:1])) for line in escape_controls(diff).split("\n")
    ]


def format_case(layer: str, case: CaseResult) -> list[str]:
    head = style(case.outcome.upper(), fg="red" if case.outcome.gates else "yellow", bold=True)
    lines = [f"{head} {layer} {escape_controls(case.id)}"]
    lines += (f"  {line}" for finding in case.findings for line in format_finding(finding))
    lines += (f"  note: {escape_controls(note)}" for note in case.notes)
    return [*lines, f"  replay: {escape_controls(case.replay)}"] if case.replay else lines


def describe_group(group: FailureGroup) -> str:
    return escape_controls(f"{format_count(len(group.cases), 'case')}: {group.code}, {group.cause}")


def list_some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
    return escape_controls(", ".join(names[:MAX_NAMES]) + more)


def name_status(layer: LayerResult) -> str:
    return "unchecked" if layer.checked_nothing else layer.status.value


def describe_layer(layer: LayerResult) -> str:
    """What follows a layer's status: its counts, or why it has none."""
    counts = layer.count_outcomes()
    empty = layer.count_empty_passes()
    counts[Outcome.PASSED] -= empty
    cases = [f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]]
    parts = [", ".join([*cases, f"{empty} with nothing checked"] if empty else cases)]
    if layer.cases and layer.checked is not None:
        parts.append(f"facts: {layer.checked} checked, {layer.unchecked} unchecked")
    parts.append(f"by {layer.blocked_by}" if layer.blocked_by else layer.reason or "")
    return "; ".join(filter(None, parts))


def format_layer(layer: LayerResult) -> str:
    colour = "yellow" if layer.checked_nothing else _COLOURS.get(layer.status)
    status = style(f"{name_status(layer):<14}", fg=colour, bold=bool(layer.cases))
    line = f"{layer.name:<9} {status} {escape_controls(describe_layer(layer))}"
    if layer.cases:
        remarks = [f"{layer.seconds:.2f} s"]
        if cached := sum(case.cached for case in layer.cases):
            remarks.append(f"{cached} cached")
        if reused := sum(case.reused for case in layer.cases):
            remarks.append(f"{reused} with the same output")
        line += style(f"  ({', '.join(remarks)})", dim=True)
    return line
