"""`layers run`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from layers import registry
from layers.reports import write_json
from layers.reports.terminal import TerminalReport
from layers.running.plan import Request
from layers.running.scheduler import run_stack

LAYER = click.Choice(registry.LAYER_NAMES)


@click.command()
@click.argument("paths", nargs=-1, type=Path)
@click.option("--up-to", type=LAYER)
@click.option("--only", type=LAYER)
@click.option("--compiler")
@click.option("--config", type=Path)
@click.option("-I", "includes", multiple=True)
@click.option("-D", "defines", multiple=True)
@click.option("-k", "keywords")
@click.option("--case", "case_ids", multiple=True)
@click.option("-j", "jobs", type=click.IntRange(1))
@click.option("--timeout", type=float)
@click.option("--shipped", is_flag=True)
@click.option("--keep-going", is_flag=True)
@click.option("--accept-failures", is_flag=True)
@click.option("--bless", is_flag=True)
@click.option("--no-cache", is_flag=True)
@click.option("-v", "--verbose", is_flag=True)
@click.option("--json", "json_file", type=Path)
def run(up_to, only, includes, defines, no_cache, verbose, json_file, **rest):  # type: ignore[no-untyped-def]
    """Run the layers in order, on PATHS or on the shipped cases."""
    request = Request(
        layers=(only,) if only else registry.list_up_to(up_to or "cpu"),
        flags=(*(f"-I{name}" for name in includes), *(f"-D{name}" for name in defines)),
        use_cache=not no_cache,
        **rest,
    )
    report = TerminalReport(verbose)
    result = run_stack(request, report)
    report.finish_run(result)
    if json_file:
        write_json(json_file, result)
    sys.exit(result.exit_status)
