"""`layers calibrate`."""

from __future__ import annotations

import random
import sys
from typing import Any

import click
from msgspec.structs import replace

from layers import registry
from layers.cli import options as shared
from layers.errors import UsageError
from layers.reports import write_reports
from layers.reports.terminal import echo
from layers.run.plan import Request, compile_keywords, plan_cases
from layers.run.scheduler import open_run

_NAME_WIDTH = 58


@click.command()
@click.option("--compiler", metavar="C", help="A working source-to-source compiler.")
@click.option("--config", type=shared.FILE, help="Use this file, not the nearest layers.toml.")
@click.option("-k", "keywords", metavar="EXPR", help="Select faults by words, and, or, not.")
@click.option("--up-to", type=shared.LAYER, default="gpu", help="Only faults that it should catch.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="N faults of each layer.")
@click.option("--seed", default=0, help="For --sample.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Cases at once.")
@shared.report_options
def calibrate(
    keywords: str | None, up_to: str, sample: int | None, seed: int, **options: Any
) -> None:
    """Seed faults into a working compiler, and show which layer catches each."""
    from layers.calibration.faults import FAULTS
    from layers.calibration.trials import Calibration, Trials

    files, layers = shared.take_report_files(options), registry.list_up_to(up_to)
    is_named = compile_keywords(keywords) if keywords else lambda _: True
    faults = []
    for layer in layers:
        found = [f for f in FAULTS if f.expected_layer == layer and is_named(f.name)]
        faults += random.Random(seed).sample(found, min(sample, len(found))) if sample else found
    if not faults:
        raise UsageError("this selects no fault")
    request = Request(
        layers=layers, use_cache=False, keep_going=True, options={"device": "host"}, **options
    )
    with open_run(request) as (config, compiler):
        compiler.require()
        if compiler.layers != registry.LAYER_NAMES or compiler.native:
            raise UsageError(f"faults need the four stages of refc or REX, not {compiler.name}")
        plan = plan_cases(replace(request, shipped=True), replace(config, suites=()))
        trials = Trials(request, config, compiler, plan)
        whole = not (keywords or sample)
        alarms = trials.find_false_alarms(plan) if whole else []
        echo(f"{'fault':<{_NAME_WIDTH}} cheapest  caught by finding")
        results = []
        for fault in faults:
            trial = trials.try_fault(fault)
            if trial.caught_by and not whole:
                witness = [case for case in plan[trial.caught_by] if case.id == trial.case]
                alarms += trials.find_false_alarms({trial.caught_by: witness})
            if trial.case in alarms:
                trial = replace(trial, caught_by=None, problem="its case fails with no fault")
            results.append(trial)
            colour = "green" if trial.caught_by == fault.expected_layer else "yellow"
            verdict = click.style(f"{trial.caught_by or 'NOTHING':<9}", fg=colour)
            line = f"{trial.name:<{_NAME_WIDTH}} {trial.expected_layer:<9} {verdict}"
            echo(f"{line} {trial.problem or trial.code or ''}")
    report = Calibration(compiler=compiler.name, faults=results, false_alarms=sorted(set(alarms)))
    caught = sum(bool(trial.caught_by) for trial in results)
    cheapest = sum(trial.caught_by == trial.expected_layer for trial in results)
    echo(f"{caught} of {len(results)} faults were caught, {cheapest} by their cheapest layer")
    tried = "any case" if whole else "the cases that caught them"
    failing = ", ".join(report.false_alarms)
    echo(f"with no fault, {f'these fail: {failing}' if failing else f'nothing fails in {tried}'}")
    write_reports(report, files)
    sys.exit(report.exit_status)
