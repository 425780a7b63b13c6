"""`layers fuzz`."""

from __future__ import annotations

import os
import secrets
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from layers.cases import Language
from layers.cli import options as shared
from layers.errors import UsageError
from layers.reports.text import format_count
from layers.run.plan import Request
from layers.run.scheduler import open_run

if TYPE_CHECKING:
    from cpu_equiv.fuzz.campaign import Discovery, Tally

DEFAULT_SECONDS = 60.0


@click.command()
@click.option("--compiler", metavar="C", help="KIND[:COMMAND], or a name in layers.toml.")
@click.option("--config", type=shared.FILE, help="Use this file, not the nearest layers.toml.")
@click.option(
    "--seconds",
    type=shared.Positive(1e9),
    metavar="N",
    help="How long to search.  [default: 60, unless --count is given]",
)
@click.option("--count", type=click.IntRange(1), metavar="N", help="Stop after N constructs.")
@click.option(
    "--language",
    "languages",
    type=click.Choice(get_args(Language)),
    multiple=True,
    help="Write only this language.  [default: all that the compiler takes]",
)
@click.option("--seed", type=int, metavar="N", help="Which programs.  [default: random]")
@click.option(
    "--out",
    type=shared.FOLDER,
    default="fuzz-cases",
    show_default=True,
    help="Where to save each fault, as a program and its X.expected.",
)
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Compiles at once.")
def fuzz(
    compiler: str | None,
    config: Path | None,
    seconds: float | None,
    count: int | None,
    languages: tuple[Language, ...],
    seed: int | None,
    out: Path,
    jobs: int | None,
) -> None:
    """Generate OpenMP programs with known output, and save those that the compiler gets wrong."""
    from hypothesis.configuration import set_hypothesis_home_dir

    from cpu_equiv import LAYER
    from cpu_equiv.fuzz.campaign import Campaign
    from layers.layer import Context

    _require_writable(out)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    with open_run(Request(compiler=compiler, config=config)) as (_, subject):
        if LAYER.name not in subject.layers:
            raise UsageError(f"{subject.name} builds no programs, so it can't be fuzzed")
        subject.require()
        LAYER.prepare(Context(subject))
        asked = [name for name in get_args(Language) if name in (languages or get_args(Language))]
        taken = [name for name in asked if subject.takes_language(name, "cpu", whole_program=True)]
        if not taken or (languages and taken != asked):
            lacking = " or ".join(name for name in asked if name not in taken)
            raise UsageError(f"{subject.name} builds no {lacking} programs")
        set_hypothesis_home_dir(subject.workspace.root / "hypothesis")
        click.echo(f"fuzzing {subject.name} with seed {seed}")
        campaign = Campaign(subject, taken, seed, out, _announce)
        limit = seconds or (None if count else DEFAULT_SECONDS)
        tally = campaign.run(limit, count, jobs or len(os.sched_getaffinity(0)))
    _summarise(tally)
    if tally.faults:
        options = {"--compiler": compiler, "--config": config}
        words = [str(word) for pair in options.items() if pair[1] for word in pair]
        click.echo(f"replay: {shlex.join(['layers', 'run', str(out), '--only', 'cpu', *words])}")
    elif not tally.tried:
        click.echo(
            "layers: the compiler took none of the programs, so nothing was tested", err=True
        )
    sys.exit(1 if tally.faults or not tally.tried else 0)


def _require_writable(folder: Path) -> None:
    """Refuse a folder that can't be written now, and not when the first fault is in hand."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"can't save cases here: {nearest} is not a writable folder", folder)


def _announce(fault: Discovery) -> None:
    from cpu_equiv.fuzz.campaign import describe_traits

    finding = fault.reduced.finding
    assert finding
    click.echo(f"FAULT {fault.path}  ({describe_traits(fault.reduced.built)})")
    click.echo(f"  {finding.code}: {finding.message[:200]}")
    if finding.expected is not None:
        click.echo(f"    expected: {finding.expected}\n    found:    {finding.found}")


def _summarise(tally: Tally) -> None:
    rate = tally.tried / tally.seconds
    click.echo(f"{tally.tried} constructs in {tally.seconds:.1f} s ({rate:.0f} a second)")
    counts = {
        "duplicates": sum(fault.duplicates for fault in tally.faults),
        "left out as unsupported or known not to build": tally.generated - tally.tried,
        "failures that didn't recur alone": tally.unconfirmed,
        "failures not examined in time": len(tally.waiting),
    }
    parts = [format_count(len(tally.faults), "distinct fault")]
    click.echo(", ".join(parts + [f"{count} {what}" for what, count in counts.items() if count]))
