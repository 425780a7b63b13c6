"""`layers bundle`."""

from __future__ import annotations

import sys
import zipfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from cpu_equiv.builds import read_sources
from cpu_equiv.panel import Lineup
from cpu_equiv.real_device import job_runner
from cpu_equiv.real_device.jobs import (
    build_for_device,
    find_runtime,
    find_target,
    lay_out_job,
    narrow_settings,
)
from cpu_equiv.settings import list_settings
from layers.cases import Program
from layers.cli import options as shared
from layers.errors import CompilerFailure, UsageError
from layers.execution.cuda import DEFAULT_ARCH, CudaTarget, require_arch
from layers.execution.libraries import list_runtime, pack_libraries
from layers.execution.node.archive import pack_bundle
from layers.files import write_atomically
from layers.layer import Context
from layers.process import count_cores
from layers.programs.model import read_model
from layers.reports.text import format_count
from layers.run.plan import plan_cases
from layers.run.scheduler import open_run
from layers.run.workers import Workers


@click.command()
@shared.case_options
@click.option("-k", "keywords", metavar="EXPR", help="Select ids by words, and, or, not.")
@shared.compiler_option
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Builds at once.")
@click.option("--out", type=shared.FILE, required=True, help="The bundle to write.")
@click.option("--arch", default=DEFAULT_ARCH, show_default=True, help="The GPU's architecture.")
@click.option(
    "--device",
    "kind",
    type=click.Choice(["cuda", "host"]),
    default="cuda",
    show_default=True,
    help="`host` tries the bundle's way without a GPU.",
)
def bundle(out: Path, arch: str, kind: str, **options: Any) -> None:
    """Pack the cpu layer's target programs into one file that runs on a GPU node."""
    require_arch(arch)
    if out.exists() and not zipfile.is_zipfile(out):
        raise UsageError("--out would replace a file that is no bundle", out)
    request = shared.build_request({**options, "only": "cpu"}, "cpu")
    with open_run(request) as (config, compiler), compiler.workspace.scratch_folder() as folder:
        compiler.require()
        runtime = list_runtime(find_runtime(compiler))
        target = find_target(compiler, arch) if kind == "cuda" else None
        programs = [c for c in plan_cases(request, config)["cpu"] if isinstance(c, Program)]
        jobs = request.jobs or count_cores()
        failures = _lay_out_all(programs, Context(compiler), target, folder / "jobs", jobs)
        if not (count := len(list(folder.glob("jobs/*")))):
            raise UsageError("no selected program has a target region that builds")
        (folder / "device").write_text(kind)
        write_atomically(out, _pack(folder, pack_libraries(runtime)))
    click.echo(f"wrote {out} with {format_count(count, 'program')}")
    click.echo(
        f"on the node: python3 {out.name} --out RESULT; then here: layers run --judge RESULT"
    )
    sys.exit(1 if failures else 0)


def _lay_out_all(
    programs: Sequence[Program],
    context: Context,
    target: CudaTarget | None,
    folder: Path,
    jobs: int,
) -> int:
    """Lay out each program that offloads. Name those that fail, and return their number."""

    def lay_out(number: int) -> None:
        program = programs[number]
        if not context.compiler.takes_language(program.language, "cpu", whole_program=True):
            return
        sources = read_sources(program, context)
        with context.workspace.scratch_folder() as scratch:
            lineup = Lineup(program, sources, context, scratch)
            if lineup.traits.offloads and any(read_model(source).has_main for source in sources):
                executable = build_for_device(lineup, target, scratch / "build")
                for index, settings in enumerate(map(narrow_settings, list_settings(program))):
                    lay_out_job(lineup, settings, executable, folder / f"{number}-{index}")

    failures = 0
    with closing(Workers(lay_out)) as workers:
        for number, answer in workers.map(range(len(programs)), jobs):
            if isinstance(answer, CompilerFailure | UsageError):
                click.echo(f"left out {programs[number].id}: {answer}", err=True)
                failures += 1
            elif isinstance(answer, Exception):
                raise answer
    return failures


def _pack(folder: Path, runtime: Path) -> bytes:
    members = {str(path.relative_to(folder)): path for path in folder.rglob("*")}
    return pack_bundle(Path(job_runner.__file__).read_text(), members, runtime)
