"""Show results: in a terminal, and as JSON, JUnit XML, Markdown or HTML."""

from __future__ import annotations

from pathlib import Path

import msgspec

from layers.files import write_atomically


def write_json(path: Path, report: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(report), indent=1) + b"\n")
