"""Lay out a bundle as a folder, which runs here, and pack it as one file, which runs anywhere.

The file is a Python zip application: `python3 BUNDLE --out RESULT` is its whole interface.
"""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from gpu_bench.bundles.libraries import Libraries
from gpu_bench.bundles.rig import Rig
from gpu_bench.bundles.rows import RowBuilder
from gpu_bench.runner.record import (
    PLAN_FILE,
    VERSION,
    Campaign,
    Plan,
    RowPlan,
    find_row,
    list_generated_blobs,
    save_campaign,
)
from gpu_bench.runner.sampler import add_earlier_samples
from gpu_bench.spec import Bench
from layers.errors import UsageError
from layers.execution.libraries import pack_libraries
from layers.execution.node.archive import pack_bundle
from layers.files import write_atomically

SIZE_LIMIT = 50_000_000
DEFAULT_SAMPLES = 6
SAMPLE_GROWTH = 10  # A close row may get this many times its first samples.

_RUNNER = Path(__file__).parent.parent / "runner"
_ENTRY = "import sys\n\nfrom runner.main import main\n\nsys.exit(main())\n"


class BundleOptions(Struct, frozen=True, kw_only=True):
    samples: int = DEFAULT_SAMPLES
    max_samples: int | None = None
    compiler_choice: str | None = None
    frozen: Campaign | None = None  # Its generated files are built, and no compiler runs.
    earlier: Campaign | None = None  # Rows that have moved since then get a focused rerun.


class Bundle(Struct, frozen=True):
    folder: Path
    campaign: Campaign
    libraries: Libraries

    def pack(self, path: Path) -> int:
        """Write the one file, and return its size."""
        in_runtime = {self.folder / "lib" / name for name in self.libraries.runtime}
        members = {f"runner/{file.name}": file for file in _RUNNER.glob("*.py")}
        for file in self.folder.rglob("*"):
            if file.is_file() and file not in in_runtime:
                members[str(file.relative_to(self.folder))] = file
        packed = pack_bundle(_ENTRY, members, pack_libraries(self.libraries.runtime))
        if (size := len(packed)) > SIZE_LIMIT:
            listed = zipfile.ZipFile(io.BytesIO(packed)).infolist()
            largest = sorted(listed, key=lambda member: -member.compress_size)[:3]
            parts = (f"{Path(m.filename).name} ({m.compress_size / 1e6:.0f} MB)" for m in largest)
            raise UsageError(
                f"the bundle would take {size / 1e6:.0f} MB, and the limit is "
                f"{SIZE_LIMIT / 1e6:.0f}; its largest parts are {', '.join(parts)}. "
                "Make large inputs with a generator"
            )
        write_atomically(path, packed)
        return size


def lay_out_bundle(
    benches: Sequence[Bench],
    rig: Rig,
    options: BundleOptions,
    folder: Path,
    inform: Callable[[str], None],
) -> Bundle:
    frozen = options.frozen
    made_by = frozen["plan"]["setup"] if frozen and is_wholly_frozen(frozen) else None
    setup = rig.describe(options.compiler_choice, made_by)
    plan = Plan(
        device=rig.device,
        samples=options.samples,
        max_samples=max(
            options.samples, options.max_samples or SAMPLE_GROWTH * max(options.samples, 3)
        ),
        setup=setup,
        rows=[],
    )
    blobs: dict[str, str] = {}
    if frozen:
        for row in frozen["plan"]["rows"]:
            blobs |= {blob: frozen["blobs"][blob] for blob in list_generated_blobs(row)}
    libraries = Libraries(rig, folder / "lib")
    toolchain = [rig.device, setup, _stamp_tools(rig)]
    for bench in benches:
        inform(f"building {bench.name}")
        builder = RowBuilder(bench, rig, libraries, blobs, frozen and _find_row(frozen, bench))
        plan["rows"].append(builder.build(folder / "rows", toolchain))
    if options.earlier:
        add_earlier_samples(plan, options.earlier)
    campaign = Campaign(
        kind="campaign", version=VERSION, plan=plan, machine=None, rows={}, blobs=blobs
    )
    save_campaign(campaign, folder / PLAN_FILE)
    return Bundle(folder, campaign, libraries)


def is_wholly_frozen(campaign: Campaign) -> bool:
    """Whether every built row has frozen files.

    A Clang under test, or a benchmark's own build commands, leave no files to freeze.
    """
    builds = [row["builds"]["candidate"]["timed"] for row in campaign["plan"]["rows"]]
    frozen = [bool(build["translation"]) for build in builds if not build["failure"]]
    return bool(frozen) and all(frozen)


def _stamp_tools(rig: Rig) -> list[tuple[str, int]]:
    """Stamp the LLVMs' files.

    An LLVM that was rebuilt keeps its version, so resuming looks at its files too.
    """
    files = [*rig.llvm.list_files(), *rig.runtime.list_files()]
    return [(str(file), file.stat().st_mtime_ns) for file in files]


def _find_row(campaign: Campaign, bench: Bench) -> RowPlan:
    if row := find_row(campaign, bench.name):
        return row
    raise UsageError(f"the frozen campaign has no row named '{bench.name}'", bench.path)
