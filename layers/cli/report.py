"""`layers report`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import msgspec

from layers.cli import options as shared
from layers.errors import UsageError
from layers.files import read_text
from layers.registry import REPORT_KINDS, REPORT_READERS, load_object
from layers.reports import write_documents, write_json
from layers.reports.document import Section
from layers.reports.sections import list_sections
from layers.results import SCHEMA, RunResult
from layers.run.shards import merge_shards

MAX_REPORT_BYTES = 1 << 30


@click.command()
@click.argument("reports", nargs=-1, required=True, type=shared.FILE)
@shared.report_options
@shared.github_option
def report(reports: tuple[Path, ...], *, github: bool, **options: Any) -> None:
    """Show saved JSON reports or campaigns as one document. With no option, print Markdown.

    The shards of a run are merged into one verdict, which is then the exit status.
    """
    files = shared.take_report_files(options)
    if overwritten := set(map(Path.resolve, reports)) & set(map(Path.resolve, files.values())):
        raise UsageError("this report is being read, and would be overwritten", overwritten.pop())
    contents = [(path, _read_report(path)) for path in reports]
    shards = []
    sections: list[Section] = []
    for path, content in contents:
        with _refusing_damage(path, content["kind"]):
            if content.get("shard"):
                shards.append(msgspec.convert(content, RunResult))
                content = content.get("benchmarks") or {}
            sections += list_sections(content) if content else ()
    merged = merge_shards(shards) if shards else None
    if merged:
        sections[:0] = list_sections(msgspec.to_builtins(merged))[:1]
    if not (files or github):
        click.echo(load_object("layers.reports.markdown:render")(sections), nl=False)
    if json_file := files.pop("json", None):
        if len(shards) < len(reports):
            raise UsageError("--json writes merged shards, and not every report here is a shard")
        write_json(json_file, merged)
    write_documents(sections, files, github=github)
    sys.exit(merged.exit_status if merged else 0)


def _read_report(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path, MAX_REPORT_BYTES))
    except json.JSONDecodeError as error:
        raise UsageError(f"invalid JSON: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise UsageError("invalid JSON: it is nested too deeply", path) from None
    kind = str(content.get("kind")) if isinstance(content, dict) else ""
    if kind in REPORT_READERS:
        content = msgspec.to_builtins(load_object(REPORT_READERS[kind])(path))
    elif kind not in REPORT_KINDS:
        kinds = ", ".join(REPORT_KINDS)
        raise UsageError(f"this is neither a campaign nor the JSON of {kinds}", path)
    if (schema := content.get("schema")) != SCHEMA:
        raise UsageError(f"schema {schema} is unknown to this release, which reads {SCHEMA}", path)
    return dict(content)


@contextmanager
def _refusing_damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, msgspec.ValidationError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"this {kind} report is damaged: {cause}", path) from None
