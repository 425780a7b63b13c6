"""`layers release`."""

from __future__ import annotations

import shutil
import sys
import time
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from layers import registry
from layers.cli import options as shared
from layers.config import KNOWN_FILES, Config
from layers.errors import UsageError
from layers.reports import write_json, write_reports
from layers.reports.terminal import TerminalReport
from layers.results import SCHEMA, RunResult, Status
from layers.run.plan import Plan, Request, plan_cases
from layers.run.scheduler import Scheduler, open_run
from layers.run.versions import list_versions

REPORT_FILES = {
    "html": "report.html",
    "markdown": "report.md",
    "junit": "junit.xml",
    "json": "report.json",
}


@click.command()
@shared.case_options
@shared.compiler_options
@click.option("--out", type=shared.FOLDER, help="The folder to write.  [default: release-DATE]")
@click.option("--gpu-result", type=shared.FILE, help="A campaign that was measured elsewhere.")
@click.option("--against", type=shared.FILE, help="Fail on a regression since this campaign.")
@shared.report_options
def release(
    out: Path | None,
    gpu_result: Path | None,
    against: Path | None,
    *,
    verbose: bool,
    **options: Any,
) -> None:
    """Run all six layers uncached, and write a folder with the reports and the versions used."""
    files = shared.take_report_files(options)
    folder = out or Path(time.strftime("release-%Y%m%d-%H%M%S"))
    if (folder / REPORT_FILES["json"]).exists():
        raise UsageError("this folder holds a finished release; name another with --out", folder)
    settings = {"campaign": str(folder.absolute() / "campaign.json")}
    if gpu_result:
        if not gpu_result.is_file():
            raise UsageError("no such file", gpu_result)
        settings["gpu-result"] = str(gpu_result.absolute())
    last = None
    if against:
        if against.resolve() == (folder / "campaign.json").resolve():
            raise UsageError("the new campaign would overwrite this one", against)
        last = registry.load_object("gpu_bench.campaigns.releases:LastRelease")(against)
        settings["against"] = str(against.absolute())
    request = shared.build_request(options, registry.LAYER_NAMES[-1])
    request = replace(request, use_cache=False, options=settings)
    with open_run(request) as (config, compiler), TerminalReport(verbose=verbose) as terminal:
        plan = _plan_every_layer(request, config)
        versions = list_versions(compiler, config)
        folder.mkdir(parents=True, exist_ok=True)
        result = Scheduler(request, config, compiler, terminal).run(plan)
        if list_versions(compiler, config) != versions:
            raise UsageError("the compiler or its tools changed during the run; run it again")
        _refuse_skipping(result, compiler.layers)
        if last and (comparison := last.judge(result.benchmarks, result.layers[-1])):
            _show_comparison(comparison, folder, verbose=verbose)
    result.versions = versions
    terminal.finish_run(result)
    _keep_settings(config, folder)
    write_json(folder / "versions.json", {"schema": SCHEMA, "versions": versions})
    write_reports(result, {form: folder / name for form, name in REPORT_FILES.items()})
    write_reports(result, files)
    click.echo(f"wrote {folder}")
    sys.exit(result.exit_status)


def _plan_every_layer(request: Request, config: Config) -> Plan:
    """Plan the user's cases, and the shipped ones for each layer that would have none."""
    plan = plan_cases(request, config)
    empty = tuple(name for name, cases in plan.items() if not cases)
    return plan | plan_cases(replace(request, layers=empty, shipped=True), config)


def _refuse_skipping(result: RunResult, stages: tuple[str, ...]) -> None:
    for layer in result.layers:
        if layer.status is Status.NOT_APPLICABLE and layer.name in stages:
            layer.status = Status.FAILED
            layer.reason = "no case holds anything for it, and a release skips none; add --shipped"


def _show_comparison(comparison: object, folder: Path, *, verbose: bool) -> None:
    files = {"json": folder / "comparison.json", "html": folder / "comparison.html"}
    registry.load_object("gpu_bench.cli:show_report")(comparison, files, verbose=verbose)


def _keep_settings(config: Config, folder: Path) -> None:
    """Copy what decided the verdicts, under names that no later run takes for its own settings."""
    for path in (config.path, *(config.root / name for name in KNOWN_FILES)):
        if path and path.is_file():
            shutil.copyfile(path, folder / f"used-{path.name}")
