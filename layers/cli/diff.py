"""`layers diff`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from layers.cli import options as shared
from layers.reports import write_json
from layers.reports.terminal import echo
from layers.reports.text import escape_controls, format_count, format_diff
from layers.results import SCHEMA
from layers.run.changes import list_changes


@click.command()
@shared.case_options
@shared.selection_options
@shared.compiler_option
@click.option("--json", "json_file", type=shared.JSON_FILE, help="Write the diffs as JSON.")
def diff(json_file: Path | None, **options: Any) -> None:
    """Show how the compiler's output changed in the last run after a rebuild."""
    changes = list(list_changes(shared.build_request(options, "cpu")))
    shown: set[str] = set()
    for change in changes:
        title = escape_controls(f"{change.layer} {change.case}: {change.file}")
        echo(click.style(title, bold=True))
        echo("  as above" if change.diff in shown else "\n".join(format_diff(change.diff)))
        shown.add(change.diff)
    echo(f"the output changed in {format_count(len({c.case for c in changes}), 'case')}")
    if json_file:
        write_json(json_file, {"schema": SCHEMA, "kind": "diff", "changes": changes})
