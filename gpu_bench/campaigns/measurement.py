"""Take a campaign: find the benchmarks, build them, and measure them here or somewhere else."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gpu_bench.bundles.bundle import Bundle, BundleOptions, is_wholly_frozen, lay_out_bundle
from gpu_bench.bundles.identity import digest_definition
from gpu_bench.bundles.rig import Rig, find_rig
from gpu_bench.bundles.rows import SHIPPED
from gpu_bench.campaigns.store import open_campaign
from gpu_bench.runner import RunnerError
from gpu_bench.runner.record import Campaign, Device, Install, RowPlan, find_row, save_campaign
from gpu_bench.runner.session import Session, is_same_hardware
from gpu_bench.spec import Bench, read_bench
from layers import process
from layers.cases import Benchmark
from layers.cases.discovery import CaseFinder
from layers.cases.folders import BENCHMARK_FILE
from layers.compilers import Compiler, open_compiler
from layers.config import Config
from layers.errors import Unavailable, UsageError, suggest
from layers.workspace import Workspace

Inform = Callable[[str], None]


def find_benchmarks(paths: Sequence[Path], config: Config) -> list[Path]:
    """The `bench.toml` files under `paths`. A shipped benchmark may be given by its name."""
    shipped = {file.parent.name: file for file in sorted(SHIPPED.glob(f"*/{BENCHMARK_FILE}"))}
    if not paths:
        own = [
            case.path for case in CaseFinder(config).find_suites() if isinstance(case, Benchmark)
        ]
        return own or list(shipped.values())
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            found = list(_walk(path.resolve()))
        elif path.exists():
            found = [path.parent.resolve() / path.name] if path.name == BENCHMARK_FILE else []
        elif str(path) in shipped:
            found = [shipped[str(path)]]
        else:
            hint = suggest(str(path), shipped)
            raise UsageError(f"no such folder, and no such shipped benchmark; {hint}", path)
        if not found:
            raise UsageError(f"there is no {BENCHMARK_FILE} here", path)
        files += found
    return list(dict.fromkeys(files))


def _walk(folder: Path) -> Iterator[Path]:
    if (folder / BENCHMARK_FILE).exists():
        yield folder / BENCHMARK_FILE
        return
    for child in sorted(folder.iterdir()):
        if child.is_dir() and not child.is_symlink() and not child.name.startswith("."):
            yield from _walk(child)


def read_benchmarks(files: Sequence[Path], device: Device, *, bless: bool) -> list[Bench]:
    """Read each benchmark, and name it by as many of its folders as tell it from the others."""
    benches = []
    for file in files:
        parts, others = file.parent.parts, [other.parent.parts for other in files if other != file]
        depth = next(n for n in range(1, 1 << 10) if all(o[-n:] != parts[-n:] for o in others))
        benches.append(read_bench(file, "/".join(parts[-depth:]), device, bless=bless))
    return benches


def find_folder(row: RowPlan) -> Path:
    return Path(row["folder"]) if row["folder"] else SHIPPED / row["name"].rpartition("/")[2]


def read_frozen(campaign: Campaign, rows: Sequence[RowPlan], *, bless: bool = False) -> list[Bench]:
    device = campaign["plan"]["device"]
    return [
        read_bench(find_folder(r) / BENCHMARK_FILE, r["name"], device, bless=bless) for r in rows
    ]


def locate_baseline(row: RowPlan, device: Device) -> Path:
    """Find a row's baseline, if its folder still holds the benchmark that was measured."""
    bench = read_bench(find_folder(row) / BENCHMARK_FILE, row["name"], device, bless=True)
    if digest_definition(bench) != row["definition"] or not bench.spec.output.baseline:
        raise UsageError(
            "it has changed since it was measured, so its baseline is kept", bench.path
        )
    return bench.folder / bench.spec.output.baseline


def open_frozen_compiler(campaign: Campaign, config: Config, workspace: Workspace) -> Compiler:
    """Open the compiler that a campaign names.

    Where every row has frozen files, any source-to-source adapter serves: it never runs.
    """
    choice = campaign["plan"]["setup"]["compiler_choice"]
    return open_compiler("rex" if is_wholly_frozen(campaign) else choice, config, workspace)


def find_again(install: Install) -> str:
    """Name a recorded LLVM by its prefix, or by its version on a machine that lacks the prefix."""
    prefix = install["prefix"]
    return prefix if Path(prefix).is_dir() else install["version"].partition(".")[0]


@contextmanager
def open_bundle(
    benches: Sequence[Bench], rig: Rig, options: BundleOptions, inform: Inform
) -> Iterator[Bundle]:
    with process.scratch_folder() as folder:
        try:
            yield lay_out_bundle(benches, rig, options, folder, inform)
        except RunnerError as error:
            if error.exit_status == Unavailable.exit_status:
                raise Unavailable(str(error), "layers bench --bundle FILE") from None
            raise UsageError(str(error)) from None


def measure(bundle: Bundle, out: Path | None, place: str | None, inform: Inform) -> Campaign:
    """Write or resume `out`, here or at `place`. With no `out`, nothing is kept."""
    with process.scratch_folder() as scratch:
        out = out or scratch / "campaign.json"
        if not place:
            return Session(bundle.folder, inform).measure(out)
        from gpu_bench.remote import measure_elsewhere

        # A cluster's nodes see the campaign's folder, but not our scratch space.
        out.parent.mkdir(parents=True, exist_ok=True)
        with process.scratch_folder(out.parent) as shared:
            bundle.pack(shared / "bundle.pyz")
            measure_elsewhere(shared / "bundle.pyz", out, place, inform)
        return open_campaign(out)


def rerun_rows(
    campaign: Campaign, path: Path, names: Sequence[str], compiler: Compiler, inform: Inform
) -> None:
    """Rebuild these rows as they were, and save a focused rerun of each beside its first pass.

    Raises `Unavailable` unless the hardware and the builds are those of the first pass.
    """
    plan, setup = campaign["plan"], campaign["plan"]["setup"]
    llvm, runtime = find_again(setup["llvm"]), find_again(setup["runtime"])
    rig = find_rig(compiler, plan["device"], llvm=llvm, runtime=runtime, arch=setup["arch"])
    options = BundleOptions(
        samples=plan["samples"],
        max_samples=plan["max_samples"],
        compiler_choice=setup["compiler_choice"],
        frozen=campaign,
    )
    rows = [row for row in plan["rows"] if row["name"] in names]
    remedy = "measure the new campaign again, with --against OLD"
    with open_bundle(read_frozen(campaign, rows), rig, options, inform) as bundle:
        session = Session(bundle.folder, inform)
        if not is_same_hardware(campaign, session.campaign):
            raise Unavailable(
                "it was measured on other hardware, or with other OMP_ variables", remedy
            )
        for row in rows:
            rebuilt = find_row(session.campaign, row["name"])
            if not rebuilt or rebuilt["key"] != row["key"]:
                raise Unavailable(f"{row['name']} no longer builds as it did", remedy)
            inform(f"{row['name']} has moved, so it gets a focused rerun")
            rebuilt["timeout"] = row["timeout"]
            session.rerun(rebuilt, campaign["rows"][row["name"]])
            campaign["blobs"] |= session.campaign["blobs"]
            save_campaign(campaign, path)
