"""Show results: in a terminal, and as JSON, JUnit XML, Markdown or HTML."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import msgspec

from layers.files import write_atomically
from layers.registry import load_object


def write_json(path: Path, report: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(report), indent=1) + b"\n")


def write_reports(report: object, files: Mapping[str, Path]) -> None:
    """Write a report's struct in each format: json, junit, html or markdown."""
    for form, path in files.items():
        if form == "json":
            write_json(path, report)
        else:
            render = load_object(f"layers.reports.{form}:render")
            write_atomically(path, render(msgspec.to_builtins(report)))
