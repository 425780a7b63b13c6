"""For GitHub Actions: an annotation on each failing line, and the job's summary."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from layers.reports import markdown
from layers.reports.document import Item, Section
from layers.reports.text import escape_controls
from layers.results import Finding

MAX_ANNOTATIONS = 50  # GitHub shows no more for one job.

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def publish(sections: Sequence[Section]) -> None:
    for command in list(_list_commands(sections))[:MAX_ANNOTATIONS]:
        click.echo(command)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as stream:
            stream.write(markdown.render(sections))


def _list_commands(sections: Sequence[Section]) -> Iterator[str]:
    for group in (group for section in sections for group in section.groups):
        failures = [item for item in group.items if item.is_failure]
        yield from (_annotate(item, finding) for item in failures for finding in item.findings)
        if not failures and group.state in ("failed", "error"):
            yield _format_command({"title": f"{group.name}: {group.status}"}, group.summary)


def _annotate(item: Item, finding: Finding) -> str:
    properties: dict[str, object] = {}
    checkout = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    file = checkout / (finding.file or "")
    if finding.file and file.is_relative_to(checkout):  # A shipped case lies outside it.
        place = {"file": file.relative_to(checkout), "line": finding.line, "col": finding.column}
        properties = {name: value for name, value in place.items() if value}
    lines = [f"{item.name}: {finding.message}"]
    sides = {"expected": finding.expected, "found": finding.found, "replay": item.replay}
    lines += (f"{label}: {text}" for label, text in sides.items() if text)
    return _format_command(properties | {"title": finding.code}, "\n".join(lines))


def _format_command(properties: dict[str, object], message: str) -> str:
    texts = {name: escape_controls(str(value)) for name, value in properties.items()}
    listed = ",".join(f"{name}={text.translate(_IN_PROPERTY)}" for name, text in texts.items())
    return f"::error {listed}::{escape_controls(message).translate(_IN_MESSAGE)}"
