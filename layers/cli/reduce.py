"""`layers reduce`."""

from __future__ import annotations

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import Struct

from layers import registry
from layers.cases.flags import anchor_flags
from layers.cli import options as shared
from layers.compilers import open_compiler
from layers.config import load_config
from layers.layer import Context
from layers.process import count_cores
from layers.reports.text import escape_controls, format_count, format_finding
from layers.workspace import open_workspace

if TYPE_CHECKING:
    from layers.triage.drafts import Draft
    from layers.triage.exports.specimens import Specimen
    from layers.triage.reduction.reducer import Reduction

FORMS = ("lit", "dejagnu", "rex", "report")
_LAYERS = registry.list_up_to("cpu")

fault_options = shared.combine(
    click.argument("file", type=click.Path(path_type=Path)),
    shared.compiler_option,
    click.option("--only", type=click.Choice(_LAYERS), help="Take the failure of this layer."),
    click.option("--code", metavar="CODE", help="Take the finding that has this code."),
    click.option("--case", "case_id", metavar="ID", help="Take this directive of a list."),
    shared.config_option,
    shared.flag_options,
    click.option(
        "--timeout", type=shared.Positive(1e6), metavar="S", help="Seconds for each process."
    ),
)


class FaultRequest(Struct, frozen=True, kw_only=True):
    """Which failure `reduce` or `bisect` is to follow."""

    file: Path
    compiler: str | None
    layers: tuple[str, ...]
    code: str | None
    case_id: str | None
    config: Path | None
    flags: tuple[str, ...]
    timeout: float | None


def read_fault_options(options: dict[str, Any]) -> FaultRequest:
    fields = dict(options)
    flags = shared.take_flags(fields)
    only = fields.pop("only")
    layers = (only,) if only else _LAYERS
    return FaultRequest(layers=layers, flags=tuple(anchor_flags(flags, Path.cwd())), **fields)


@click.command()
@fault_options
@click.option("--out", required=True, type=shared.FOLDER, help="The folder for the result.")
@click.option("--seconds", type=shared.Positive(1e7), metavar="N", help="Stop the search by then.")
@click.option("--emit", "forms", multiple=True, type=click.Choice(FORMS), help="Also write this.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Trials at once.")
def reduce(
    out: Path, seconds: float | None, forms: tuple[str, ...], jobs: int | None, **options: Any
) -> None:
    """Cut a failing case down to a small one that fails in the same way."""
    from layers.triage.drafts import make_draft
    from layers.triage.exports import write_exports
    from layers.triage.exports.specimens import examine
    from layers.triage.faults import find_first_fault, load_cases
    from layers.triage.peers import list_peers
    from layers.triage.reduction.reducer import Reducer

    started = time.monotonic()
    asked = read_fault_options(options)
    jobs = jobs or count_cores()
    config = load_config(asked.config, [asked.file])
    cases = load_cases(asked.file, config, asked.flags, asked.case_id)
    with open_workspace(asked.timeout or config.timeout) as workspace:
        context = Context(open_compiler(asked.compiler, config, workspace))
        context.compiler.require()
        if not (found := find_first_fault(cases, context, asked.layers, asked.code)):
            what = asked.code or f"failure in {', '.join(asked.layers)}"
            message = f"{asked.file} has no {what} with {context.compiler.name}"
            click.echo(f"layers: {message}; layers run -v shows what is judged", err=True)
            sys.exit(1)
        case, fault = found
        _echo(f"reducing {asked.file}, which fails {fault.layer} with {fault.describe()}")
        peers = list_peers(context.compiler, config, case)
        copy = make_draft(case)
        copy.refuse_overwriting(out)
        try:
            reducer = Reducer(case, fault, context, peers)
        except (KeyboardInterrupt, SystemExit):  # The best result so far is the case itself.
            copy.write(out)
            raise
        deadline = started + seconds if seconds else None
        reduction = reducer.reduce(jobs=jobs, deadline=deadline, announce=_show_progress)
        small = reduction.write(out.absolute())
        _show_result(reduction, out, time.monotonic() - started)
        if reduction.stop and reduction.is_interrupted:
            raise reduction.stop
        if reduction.stop and not forms:
            return
        specimen = examine(small, fault, context, peers, reducer.probe, jobs)
        _show_specimen(specimen)
        for line in write_exports(specimen, reduction, forms, context):
            _echo(line)


def _echo(text: str) -> None:
    click.echo(escape_controls(text))


def _show_progress(draft: Draft) -> None:
    if sys.stdout.isatty():
        click.echo(f"\r\x1b[K{format_count(draft.count_lines(), 'line')}", nl=False)


def _show_result(reduction: Reduction, out: Path, seconds: float) -> None:
    if sys.stdout.isatty():
        click.echo("\r\x1b[K", nl=False)
    before, after = reduction.original.count_lines(), reduction.result.count_lines()
    trials = format_count(reduction.trials, "trial")
    sizes = f"{format_count(after, 'line')}, from {before}"
    _echo(f"wrote {out / reduction.result.name}: {sizes} ({trials}, {seconds:.0f} s)")
    if reduction.stop:
        _echo("the search was cut short; reduce that file to go on")
    if reduction.answer:
        name = Path(reduction.result.name).with_suffix(".expected")
        _echo(f"wrote {out / name}, the output of {' and '.join(reduction.agreeing)}")
    for note in reduction.notes:
        _echo(f"note: {note}")


def _show_specimen(specimen: Specimen) -> None:
    click.echo("\n".join(["", *format_finding(specimen.fault.finding), ""]))
    lowest = specimen.lowest
    _echo(f"the lowest layer that fails is {lowest.layer}, with {lowest.finding.code}")
    for name, answer in specimen.peers.items():
        _echo(f"{name} {answer}")
