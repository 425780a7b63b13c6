"""`layers compare`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from gpu_bench.cli import inform, show_report
from gpu_bench.runner.record import Campaign
from layers.cli import options as shared
from layers.config import load_config
from layers.errors import Unavailable, UsageError
from layers.workspace import open_workspace


@click.command()
@click.argument("old", type=shared.FILE)
@click.argument("new", type=shared.FILE)
@click.option("--no-rerun", is_flag=True, help="Don't give rows that moved a focused rerun.")
@shared.config_option
@click.option("-v", "--verbose", is_flag=True, help="Show how each kernel and part moved.")
@shared.report_options
def compare(
    old: Path, new: Path, *, no_rerun: bool, config: Path | None, verbose: bool, **options: Any
) -> None:
    """Say what changed between two campaigns, or two reports of `layers bench --json`."""
    from gpu_bench.campaigns.comparison import compare_reports
    from gpu_bench.campaigns.store import open_either, open_report
    from gpu_bench.verdicts import judge_campaign

    files = shared.take_report_files(options)
    if {old.resolve(), new.resolve()} & {file.resolve() for file in files.values()}:
        raise click.UsageError("a report would overwrite one of the files that are compared")
    before, (after, campaign) = open_report(old), open_either(new)
    report = compare_reports(before, after, (str(old), str(new)))
    moved = [
        row.name
        for row in report.rows
        if row.shift and row.verdict not in ("unchanged", "inconclusive") and not row.rerun
    ]
    if campaign and moved and not no_rerun:
        _rerun_if_possible(campaign, new, moved, config)
        report = compare_reports(before, judge_campaign(campaign), (str(old), str(new)))
    show_report(report, files, verbose=verbose)
    sys.exit(report.exit_status)


def _rerun_if_possible(
    campaign: Campaign, path: Path, names: list[str], config: Path | None
) -> None:
    from gpu_bench.campaigns.measurement import open_frozen_compiler, rerun_rows

    settings = load_config(config)
    try:
        with open_workspace(settings.timeout) as workspace:
            rerun_rows(
                campaign, path, names, open_frozen_compiler(campaign, settings, workspace), inform
            )
    except (Unavailable, UsageError, OSError) as error:
        cause = error.message if isinstance(error, Unavailable) else error
        inform(
            f"no focused rerun here: {cause}; `layers bench --against OLD` takes one as it measures"
        )
