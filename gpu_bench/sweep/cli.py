"""`layers sweep`."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from gpu_bench.cli import inform, show_report
from gpu_bench.sweep.definition import SweepSide, load_sweep, require_fair
from gpu_bench.sweep.rigs import find_rig
from layers.cli import options as shared
from layers.compilers import Compiler, open_compiler
from layers.config import load_config
from layers.errors import Unavailable, UsageError
from layers.files import write_atomically
from layers.reports.plots import save
from layers.workspace import Workspace, open_workspace

_PLOT = shared.OutputFile(".svg", rb"<\?xml|\x89PNG")


def _read_widths(_context: object, _option: object, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    if not all(word.strip().isdecimal() and int(word) > 0 for word in text.split(",")):
        raise click.BadParameter("give positive whole numbers, parted by commas")
    return tuple(map(int, text.split(",")))


def _read_flags(_context: object, _option: object, text: str | None) -> tuple[str, ...] | None:
    try:
        return None if text is None else tuple(shlex.split(text))
    except ValueError as error:
        raise click.BadParameter(f"can't split it into words: {error}") from None


@click.command()
@click.argument("name")
@click.option("--samples", default=20, type=click.IntRange(1), show_default=True, help="A side.")
@click.option("--rig", "rig_name", default="native", help="native, riscv-qemu, or the sweep's own.")
@click.option("--vlen", default="256", type=click.Choice(["128", "256", "512", "1024"]))
@click.option("--compiler", "choice", metavar="C", help="A Clang or GCC.  [default: clang]")
@click.option("--columns", callback=_read_widths, metavar="N,N…", help="Other widths.")
@click.option("--megabytes", type=shared.Positive(4096), help="Moved a shape.")
@click.option("--flags", callback=_read_flags, help="Other optimisation flags, for both sides.")
@click.option(
    "--timeout",
    default=3600.0,
    type=shared.Positive(1e6),
    metavar="S",
    help="Seconds for each shape.",
)
@click.option("--plot", type=_PLOT, help="Draw the curve as SVG or PNG.")
@shared.report_options
def sweep(name: str, samples: int, choice: str | None, plot: Path | None, **options: Any) -> None:
    """Time a kernel against its baseline over several shapes. NAME is softmax, or a folder."""
    from gpu_bench.sweep import driver, report
    from gpu_bench.sweep.section import draw_sweep

    files = shared.take_report_files(options)
    plan, origin = load_sweep(name)
    plan = replace(plan, **{key: options[key] for key in ("columns", "megabytes") if options[key]})
    if options["flags"] is not None:
        sides = SweepSide(plan.baseline.source), SweepSide(plan.candidate.source)
        plan = replace(plan, flags=options["flags"], baseline=sides[0], candidate=sides[1])
    rig = find_rig(options["rig_name"], int(options["vlen"]), plan.rigs)
    rows = []
    with open_workspace() as workspace:
        compiler = _open_native(choice, workspace, fall_back=not rig.launcher)
        require_fair(plan, origin, (*compiler.tool.argv[1:], *rig.flags))
        program = driver.build_driver(plan, origin, compiler.tool, rig, workspace.root)
        for columns in sorted(set(plan.columns)):
            count = driver.count_rows(plan.megabytes, columns)
            measured = driver.measure(program, rig, count, columns, samples, options["timeout"])
            rows.append(row := report.summarise(count, columns, measured))
            inform(f"{columns} columns: a speedup of {row.speedup:.2f}")
        version = compiler.describe_version()
    result = report.SweepReport(
        name=origin.parent.name,
        rig=report.describe_rig(rig, measured.vector_bits, version, samples),
        emulated=rig.emulated,
        flags=(*rig.flags, *plan.list_flags(plan.baseline)),
        tolerance=plan.tolerance,
        rows=rows,
        knee=report.find_knee(rows),
        warnings=report.list_warnings(rows),
        findings=report.check_errors(
            rows, plan.tolerance, str(origin.parent / plan.candidate.source)
        ),
    )
    show_report(result, files)
    if plot:
        form = "png" if plot.suffix.lower() == ".png" else "svg"
        write_atomically(plot, save(draw_sweep(result), form))
    sys.exit(1 if result.findings else 0)


def _open_native(choice: str | None, workspace: Workspace, *, fall_back: bool) -> Compiler:
    config = load_config()
    compiler = open_compiler(choice or "clang", config, workspace)
    try:
        compiler.require()
    except Unavailable:
        if choice or not fall_back:
            raise
        compiler = open_compiler("gcc", config, workspace)
    if not compiler.native:
        raise UsageError(f"a sweep needs a compiler that makes executables, not {compiler.name}")
    return compiler
