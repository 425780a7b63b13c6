"""`layers run`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from layers.cli import options as shared
from layers.reports import write_reports
from layers.reports.terminal import TerminalReport, echo
from layers.results import RunResult
from layers.run.plan import Request
from layers.run.scheduler import run_stack


@click.command()
@shared.case_options
@shared.selection_options
@shared.compiler_options
@click.option("--device", type=click.Choice(["cuda", "host"]), help="For the cpu and gpu layers.")
@click.option("--judge", type=shared.FILE, help="Judge the cpu layer by a bundle's result.")
@click.option("--strict", is_flag=True, help="Fail on an unchecked fact or an unsupported case.")
@click.option("--known", "group_known", is_flag=True, help="List the known failures by group.")
@click.option("--accept-failures", is_flag=True, help="Record today's failures and passes.")
@click.option("--against", metavar="C", help="Show what differs from this other compiler.")
@click.option(
    "--keep", type=shared.FOLDER, metavar="DIR", help="Keep each failure, with a repro.sh."
)
@click.option("--failed", "only_failed", is_flag=True, help="Only the cases that failed last.")
@click.option("--bless", is_flag=True, help="Write snapshots and baselines.")
@click.option("--watch", is_flag=True, help="Run again when a case or the compiler changes.")
@click.option("--no-cache", "use_cache", flag_value=False, default=True, help="Reuse no verdict.")
@shared.shard_option
@click.option("--step", type=shared.LAYER, help="One layer of the run, even if it has no case.")
@shared.report_options
@shared.github_option
def run(
    *,
    against: str | None,
    keep: Path | None,
    watch: bool,
    verbose: bool,
    github: bool,
    step: str | None,
    **options: Any,
) -> None:
    """Run the layers in order (by default up to cpu), on PATHS or on the shipped cases."""
    files = shared.take_report_files(options)
    request = shared.build_request(options, "cpu")
    if step and (against or step not in request.layers):
        raise click.UsageError("--step takes one of the run's layers, and excludes --against")
    if watch:
        from layers.run.watch import watch_and_run

        watch_and_run(request, [word for word in sys.argv[1:] if word != "--watch"])
    result = (
        _run_against(request, against, verbose=verbose)
        if against
        else _run_alone(request, step, verbose=verbose)
    )
    if keep:
        from layers.triage.repro.folders import keep_failures

        for line in keep_failures(request, result, keep):
            echo(line)
    write_reports(result, files, github=github)
    sys.exit(result.exit_status)


def _run_alone(request: Request, step: str | None, *, verbose: bool) -> RunResult:
    with TerminalReport(verbose=verbose) as terminal:
        result = run_stack(request, terminal, step)
    terminal.finish_run(result)
    return result


def _run_against(request: Request, other: str, *, verbose: bool) -> RunResult:
    from layers.run.against import format_comparison, run_against

    with TerminalReport(verbose=verbose) as terminal:
        result = run_against(request, other, terminal)
    terminal.finish_run(result)
    echo("\n".join(format_comparison(result.against, verbose=verbose)))
    return result
