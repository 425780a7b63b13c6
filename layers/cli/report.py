"""`layers report`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click
import msgspec

from layers.cli import options as shared
from layers.errors import UsageError
from layers.files import read_text
from layers.registry import REPORT_KINDS, load_object
from layers.reports import write_documents
from layers.reports.document import Section
from layers.reports.sections import list_sections
from layers.results import SCHEMA

MAX_REPORT_BYTES = 1 << 30


@click.command()
@click.argument("reports", nargs=-1, required=True, type=shared.FILE)
@shared.document_options
def report(reports: tuple[Path, ...], **options: Any) -> None:
    """Show saved JSON reports or campaigns as one document. With no option, print Markdown."""
    sections = [section for path in reports for section in _read_sections(path)]
    if files := shared.take_report_files(options):
        write_documents(sections, files)
    else:
        from layers.reports.markdown import render

        click.echo(render(sections), nl=False)


def _read_sections(path: Path) -> list[Section]:
    try:
        content = json.loads(read_text(path, MAX_REPORT_BYTES))
    except json.JSONDecodeError as error:
        raise UsageError(f"invalid JSON: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise UsageError("invalid JSON: it is nested too deeply", path) from None
    kind = str(content.get("kind")) if isinstance(content, dict) else None
    if kind in ("campaign", "bench"):
        content = msgspec.to_builtins(load_object("gpu_bench.campaigns.store:open_report")(path))
    elif kind not in REPORT_KINDS:
        kinds = ", ".join(REPORT_KINDS)
        raise UsageError(f"this is neither a campaign nor the JSON of {kinds}", path)
    if (schema := content.get("schema")) != SCHEMA:
        raise UsageError(f"schema {schema} is unknown to this release, which reads {SCHEMA}", path)
    try:
        return list_sections(content)
    except (LookupError, TypeError, ValueError, msgspec.ValidationError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"this {kind} report is damaged: {cause}", path) from None
