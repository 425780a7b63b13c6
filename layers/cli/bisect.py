"""`layers bisect`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from layers.cli import options as shared
from layers.cli.reduce import fault_options, read_fault_options
from layers.config import load_config
from layers.reports import write_json
from layers.reports.text import escape_controls


@click.command()
@fault_options
@click.option("--repo", required=True, type=shared.FOLDER, help="The compiler's git checkout.")
@click.option("--good", required=True, metavar="REV", help="A revision where the case passes.")
@click.option("--bad", required=True, metavar="REV", help="A later one where it fails.")
@click.option("--build", required=True, metavar="COMMAND", help="Run in each revision's tree.")
@click.option(
    "--repeat",
    type=click.IntRange(1),
    metavar="N",
    help="Passes that make a revision good.  [default: by how flaky the case is]",
)
@click.option("--json", "json_file", type=shared.JSON_FILE, help="Write the result as JSON.")
def bisect(
    repo: Path,
    good: str,
    bad: str,
    build: str,
    repeat: int | None,
    json_file: Path | None,
    **options: Any,
) -> None:
    """Find the first commit of a compiler at which FILE fails.

    A relative command in --compiler is taken from each revision's tree.
    """
    from layers.triage.bisection import history
    from layers.triage.bisection.revisions import Job
    from layers.triage.faults import load_cases

    asked = read_fault_options(options)
    config = load_config(asked.config, [asked.file])
    cases = load_cases(asked.file, config, asked.flags, asked.case_id)
    job = Job(
        file=str(cases[0].path),
        case_id=asked.case_id,
        flags=asked.flags,
        config=str(config.path) if config.path else None,
        root=str(config.root),
        compiler=asked.compiler,
        timeout=asked.timeout,
        build=build,
        repo=str(history.find_top(repo)),
    )
    found = history.bisect(job, good, bad, layers=asked.layers, code=asked.code, looks=repeat)
    if found.first_bad:
        click.echo("the first bad commit is")
    else:
        click.echo("skipped revisions hide the first bad commit; it is one of")
    for commit in found.candidates:
        click.echo(f"  {escape_controls(history.describe_commit(job.repo, commit))}")
    if json_file:
        write_json(json_file, found)
    sys.exit(0 if found.first_bad else 1)
