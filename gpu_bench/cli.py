"""`layers bench`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gpu_bench.runner.record import Campaign, Device, Plan, save_campaign
from layers.cli import options as shared
from layers.compilers import open_compiler
from layers.config import load_config
from layers.errors import UsageError
from layers.reports import write_reports
from layers.reports.terminal import echo
from layers.reports.text import escape_controls
from layers.workspace import open_workspace

if TYPE_CHECKING:
    from gpu_bench.bundles.bundle import Bundle

_BUNDLE = shared.OutputFile(".pyz", b"PK")
_COUNT = click.IntRange(1, 10_000)


class _Request(Struct, frozen=True):
    paths: tuple[Path, ...]
    device: Device | None
    compiler: str | None
    config: Path | None
    samples: int | None
    max_samples: int | None
    timeout: float | None
    llvm: str | None
    runtime: str | None
    arch: str | None
    out: Path | None
    bundle: Path | None
    place: str | None
    frozen: Path | None
    against: Path | None


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[DIR]...")
@click.option("--device", type=click.Choice(["cuda", "host"]), help="[default: cuda]")
@shared.compiler_option
@shared.config_option
@click.option("--samples", type=_COUNT, help="Rounds before the first look.  [default: 6]")
@click.option("--max-samples", type=_COUNT, help="For a close row.  [default: 10 x samples]")
@click.option("--timeout", type=shared.Positive(1e6), help="Seconds a run.")
@click.option("--llvm", metavar="LLVM", help="Build with this llvm-N or install prefix.")
@click.option("--runtime", metavar="LLVM", help="Run both sides on this one's libomptarget.")
@click.option("--arch", metavar="SM", help="[default: this GPU's, or sm_90]")
@click.option("--out", type=shared.JSON_FILE, help="Save the campaign here, or resume it.")
@click.option("--bundle", type=_BUNDLE, help="Only build, into a file for a GPU node.")
@click.option("--on", "place", metavar="PLACE", help="Measure on ssh:HOST, or in slurm's queue.")
@click.option("--judge", type=shared.FILE, help="Only judge this saved campaign.")
@click.option("--frozen", type=shared.FILE, help="Build this campaign's generated files again.")
@click.option("--against", type=shared.FILE, help="Rerun rows that moved since this campaign.")
@click.option("--bless", is_flag=True, help="Renew baselines where both sides agree.")
@click.option("-v", "--verbose", is_flag=True, help="Show every check, part and kernel.")
@shared.report_options
def bench(judge: Path | None, *, bless: bool, verbose: bool, **options: Any) -> None:
    """Time the candidate against native LLVM, on the benchmarks in DIR or on the shipped ones."""
    from gpu_bench.campaigns.measurement import locate_baseline
    from gpu_bench.campaigns.store import open_campaign
    from gpu_bench.verdicts import bless_row, judge_campaign

    files = shared.take_report_files(options)
    request = _Request(**options)
    if judge and any(options.values()):
        raise click.UsageError("--judge builds and measures nothing, so it takes no such option")
    if request.bundle and (request.out or request.place or files):
        raise click.UsageError("--bundle only builds; give its result to --judge for a report")
    saved = judge or request.out
    if saved and saved.resolve() in {file.resolve() for file in files.values()}:
        raise click.UsageError(f"a report would overwrite the campaign {saved}")
    if not (campaign := open_campaign(judge) if judge else _take_campaign(request, bless=bless)):
        return
    if bless:
        for row in campaign["plan"]["rows"]:
            if row["baseline_file"]:
                inform(bless_row(campaign, row, locate_baseline(row, campaign["plan"]["device"])))
            else:
                inform(f"{row['name']}: its bench.toml names no baseline to renew")
        if request.out:
            save_campaign(campaign, request.out)
    report = judge_campaign(campaign)
    show_report(report, files, verbose=verbose)
    sys.exit(report.exit_status)


def inform(message: str) -> None:
    click.echo(escape_controls(message), err=True)


def show_report(report: object, files: dict[str, Path], *, verbose: bool = False) -> None:
    """Write the report of a bench, a comparison or a sweep to its files and to the terminal."""
    from layers.reports.console import format_section
    from layers.reports.sections import list_sections

    write_reports(report, files)
    (section,) = list_sections(msgspec.to_builtins(report))
    echo("\n".join(format_section(section, verbose=verbose)))


def _take_campaign(request: _Request, *, bless: bool) -> Campaign | None:
    """Build and measure. Return None if only a bundle was asked for."""
    from gpu_bench.bundles.bundle import DEFAULT_SAMPLES, BundleOptions
    from gpu_bench.bundles.rig import find_rig
    from gpu_bench.campaigns import measurement
    from gpu_bench.campaigns.store import open_campaign

    if request.place and not request.out:
        raise click.UsageError("--on needs --out, where the campaign comes back")
    if request.frozen and request.compiler:
        raise click.UsageError("--frozen keeps the campaign's compiler, so it takes no --compiler")
    frozen = open_campaign(request.frozen) if request.frozen else None
    earlier = open_campaign(request.against) if request.against else frozen
    config = load_config(request.config, request.paths)
    device = request.device or (frozen["plan"]["device"] if frozen else "cuda")
    if earlier and earlier["plan"]["device"] != device:
        message = f"it was measured with --device {earlier['plan']['device']}, not {device}"
        raise UsageError(message, request.against or request.frozen)
    if frozen and not request.paths:
        benches = measurement.read_frozen(frozen, frozen["plan"]["rows"], bless=bless)
    else:
        benches = measurement.read_benchmarks(
            measurement.find_benchmarks(request.paths, config), device, bless=bless
        )
    with open_workspace(request.timeout or config.timeout) as workspace:
        if frozen:
            compiler = measurement.open_frozen_compiler(frozen, config, workspace)
            request = _inherit_settings(request, frozen["plan"])
        else:
            compiler = open_compiler(request.compiler, config, workspace)
            compiler.require()
        runs_here = not (request.bundle or request.place)
        rig = find_rig(
            compiler,
            device,
            llvm=request.llvm,
            runtime=request.runtime,
            arch=request.arch,
            runs_here=runs_here,
        )
        options = BundleOptions(
            samples=request.samples or DEFAULT_SAMPLES,
            max_samples=request.max_samples,
            compiler_choice=request.compiler or config.compiler,
            frozen=frozen,
            earlier=earlier,
        )
        with measurement.open_bundle(benches, rig, options, inform) as bundle:
            if not request.bundle:
                return measurement.measure(bundle, request.out, request.place, inform)
            _write_bundle(bundle, request.bundle)
            return None


def _inherit_settings(request: _Request, frozen: Plan) -> _Request:
    """Take from the frozen campaign whatever the command line doesn't name."""
    from gpu_bench.campaigns.measurement import find_again

    setup = frozen["setup"]
    return replace(
        request,
        compiler=setup["compiler_choice"],
        llvm=request.llvm or find_again(setup["llvm"]),
        runtime=request.runtime or request.llvm or find_again(setup["runtime"]),
        arch=request.arch or setup["arch"],
        samples=request.samples or frozen["samples"],
        max_samples=request.max_samples or (None if request.samples else frozen["max_samples"]),
    )


def _write_bundle(bundle: Bundle, path: Path) -> None:
    size = bundle.pack(path)
    echo(f"wrote {path} ({size / 1e6:.1f} MB); on the node, run")
    echo(f"  python3 {path.name} --out campaign.json")
    echo("and judge the result anywhere with `layers bench --judge campaign.json`")
    _refuse_broken_builds(bundle.campaign)


def _refuse_broken_builds(campaign: Campaign) -> None:
    """Exit 1 if a build has failed, since nobody should learn of that only on the node."""
    failures = [
        f"{row['name']}: the {side} {variant} build failed: {build['failure']}"
        for row in campaign["plan"]["rows"]
        for side, builds in row["builds"].items()
        for variant, build in builds.items()
        if build["failure"]
    ]
    if failures:
        inform("\n".join(failures))
        sys.exit(1)
