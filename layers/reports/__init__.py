"""Show results: in a terminal, and as JSON, JUnit XML, Markdown or HTML.

The last three are made from the JSON alone, so a saved report can be shown again anywhere. Whoever
owns a kind of report turns it into the sections of a `document`, and each format renders those.
`console` renders sections for a terminal, and `terminal` follows a run as it goes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from layers.files import write_atomically
from layers.registry import load_object

if TYPE_CHECKING:
    from layers.reports.document import Section


def write_json(path: Path, report: object) -> None:
    try:
        data = msgspec.json.format(msgspec.json.encode(report), indent=1)
    except UnicodeEncodeError:  # A file's name need not be valid UTF-8.
        import json

        data = json.dumps(msgspec.to_builtins(report), indent=1).encode()
    write_atomically(path, data + b"\n")


def write_reports(report: object, files: Mapping[str, Path], *, github: bool = False) -> None:
    """Write a report's struct in each format: json, junit, html or markdown."""
    if "json" in files:  # First, since the others can be made again from it.
        write_json(files["json"], report)
    documents = {form: path for form, path in files.items() if form != "json"}
    if documents or github:
        from layers.reports.sections import list_sections

        write_documents(list_sections(msgspec.to_builtins(report)), documents, github=github)


def write_documents(
    sections: Sequence[Section], files: Mapping[str, Path], *, github: bool = False
) -> None:
    for form, path in files.items():
        write_atomically(path, load_object(f"layers.reports.{form}:render")(sections))
    if github:
        load_object("layers.reports.github:publish")(sections)
