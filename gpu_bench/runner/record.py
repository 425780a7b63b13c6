"""The campaign record, version 1: what was built (`Plan`), and each raw run.

Texts and outputs are stored once, in `blobs`, and named by their SHA-256 everywhere else. A
field that a record may lack stands in a class with `total=False`.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import zlib
from pathlib import Path
from typing import Literal, TypedDict

VERSION = 1
PLAN_FILE = "plan.json"

Device = Literal["cuda", "host"]
Side = Literal["native", "candidate"]
Variant = Literal["timed", "validation"]
Purpose = Literal["warm-up", "validation", "timed", "traced"]
TimingSource = Literal["line", "gpu-total", "wall"]
Unit = Literal["s", "ms", "us", "cycles"]

SIDES: tuple[Side, Side] = ("native", "candidate")


# What was built


class Install(TypedDict):
    """An LLVM prefix."""

    prefix: str
    version: str
    commit: str | None


class Setup(TypedDict):
    compiler: str
    compiler_version: str
    compiler_choice: str | None  # As `--compiler` takes it.
    compiler_digest: str  # Of its files' contents and its flags.
    llvm: Install  # It builds the native side, and the candidate's generated host code.
    runtime: Install
    runtime_hashes: list[str]  # Of its libomp and libomptarget.
    cuda: str | None
    arch: str | None
    layers: str


class Timing(TypedDict):
    source: TimingSource
    pattern: str | None
    unit: Unit


class OutputRules(TypedDict):
    ignore: list[str]
    files: list[str]
    rtol: float
    atol: float


class FrozenUnit(TypedDict):
    """The files made from one source, by name. `files` gives their blobs."""

    source: str
    host: str
    device: str | None
    outlined: str | None
    files: dict[str, str]


class Translation(TypedDict):
    """What a source-to-source compiler wrote, frozen."""

    units: list[FrozenUnit]
    helpers: dict[str, str]
    openmp: str  # The version that it claimed, which decides `_OPENMP`.


class SideBuild(TypedDict):
    """One executable. It lies in the bundle as `rows/KEY/SIDE/VARIANT/program`."""

    commands: list[str]
    flags: list[str]
    failure: str | None
    translation: Translation | None


class Validation(TypedDict):
    """How the build whose output is compared differs from the timed one."""

    flags: list[str]
    args: list[str]
    patch: str | None
    unpatched: list[Side]


class _Directive(TypedDict):
    file: str
    line: int
    text: str
    clauses: list[str]  # Its launch clauses, with those of the directives nested in it.


class TargetConstruct(_Directive, total=False):
    """A directive that launches a kernel."""

    nested_threads: int  # A constant `num_threads` on the lines that directly follow it.


class Samples(TypedDict):
    """Seconds, in rounds: the two lists are equally long."""

    native: list[float]
    candidate: list[float]


class _EarlierKernels(TypedDict, total=False):
    earlier_kernels: list[list[float]]  # Beside `earlier`: the times of each candidate's kernel.


class RowPlan(_EarlierKernels):
    name: str
    folder: str | None  # None for a shipped benchmark.
    key: str  # A hash of all that decides what is measured.
    sources: dict[str, str]
    definition: str  # A hash of its `bench.toml` as read, and of the scripts that it names.
    constructs: list[TargetConstruct]
    args: list[str]
    env: dict[str, str]
    timeout: float
    generator: list[str] | None  # Its file's name in the bundle, then its arguments.
    inputs: dict[str, str]  # Hashes, as the inputs were when the bundle was built.
    timing: Timing
    rules: OutputRules
    validation: Validation | None
    builds: dict[Side, dict[Variant, SideBuild]]
    reference: dict[str, str] | None  # Blobs by stream.
    baseline_file: str | None
    baseline: str | None
    earlier: Samples | None  # From the campaign that this one is to be compared with.


class Plan(TypedDict):
    device: Device
    samples: int
    max_samples: int
    setup: Setup
    rows: list[RowPlan]


# What was measured


class Range(TypedDict):
    least: int
    most: int
    sum: int


class KernelRecord(TypedDict):
    name: str
    launches: int
    nanoseconds: int
    teams: Range
    threads: Range


class _Memory(TypedDict, total=False):
    shared_bytes: int  # For each team.
    local_bytes: int  # For each thread: spilled registers, and the stack.


class TracedKernel(KernelRecord, _Memory):
    registers: int


class ClockRead(TypedDict):
    clock: int
    value: int
    at: int


class _Pinning(TypedDict, total=False):
    core: int  # The one that held its offloading thread.


class ProbeRecord(_Pinning):
    """From probes/probe.c. Instants are nanoseconds of CLOCK_MONOTONIC, and 0 for never."""

    main_began: int
    init_began: int
    init_ended: int
    last_activity: int  # The last clock read or call into libomptarget of its `main`.
    data_nanoseconds: int
    failed_launches: int
    clock_reads: list[ClockRead]
    kernels: list[KernelRecord]  # As requested, in the order of their first launch.


class TraceRecord(TypedDict):
    """From probes/tracer.c."""

    copies: int
    copy_bytes: int
    copy_nanoseconds: int
    lost: int
    kernels: list[TracedKernel]


class Operations(TypedDict):
    count: int
    bytes: int


class Traffic(TypedDict):
    """From probes/counter.c."""

    allocations: Operations
    to_device: Operations
    from_device: Operations


class Library(TypedDict):
    path: str
    sha256: str


class _Observations(TypedDict, total=False):
    traffic: Traffic  # Only a warm-up run is counted, and only on a runtime with OMPT.
    written: list[str]  # Files that it wrote and that no rule names; not noted in every run.


class RunRecord(_Observations):
    """One process."""

    side: Side
    purpose: Purpose
    failure: str | None
    began: int
    ended: int
    printed_times: list[str]  # What the timing pattern captured.
    outputs: dict[str, str | None]  # Blobs by stream, once stripped. None is a missing file.
    stripped: list[str]
    stripped_count: int
    inputs: str  # A blob of JSON: the hash of each input as the run began.
    runtime: dict[str, Library]  # The OpenMP libraries that it loaded, by family.
    probe: ProbeRecord | None
    trace: TraceRecord | None


class _Hardware(TypedDict):
    host: str
    cpu: str
    cores: int
    gpu: str | None
    gpu_uuid: str | None
    driver: str | None


class Machine(_Hardware, total=False):
    environment: dict[str, str]  # The inherited variables that steer a runtime.
    added_environment: dict[str, str]  # Those that the runner gave both sides, against noise.


class RowRecord(TypedDict):
    key: str
    measured_at: str
    failure: str | None  # Why its inputs could not be made.
    runs: list[RunRecord]
    reruns: list[list[RunRecord]]  # Focused reruns, each kept beside the first pass.


class Campaign(TypedDict):
    """A bundle's `plan.json` is a campaign with no machine and no rows yet."""

    kind: Literal["campaign"]
    version: int
    plan: Plan
    machine: Machine | None
    rows: dict[str, RowRecord]
    blobs: dict[str, str]


def find_row(campaign: Campaign, name: str) -> RowPlan | None:
    return next((row for row in campaign["plan"]["rows"] if row["name"] == name), None)


def list_generated_blobs(row: RowPlan) -> list[str]:
    translations = filter(None, (b["translation"] for b in row["builds"]["candidate"].values()))
    tables = [
        table for t in translations for table in (t["helpers"], *(u["files"] for u in t["units"]))
    ]
    return [blob for table in tables for blob in table.values()]


def list_environment(machine: Machine) -> dict[str, str]:
    return {**machine.get("environment", {}), **machine.get("added_environment", {})}


def is_finished(campaign: Campaign) -> bool:
    return all(row["name"] in campaign["rows"] for row in campaign["plan"]["rows"])


def store_blob(blobs: dict[str, str], data: bytes) -> str:
    name = hashlib.sha256(data).hexdigest()
    if name not in blobs:
        blobs[name] = base64.b64encode(zlib.compress(data)).decode()
    return name


def read_blob(blobs: dict[str, str], name: str) -> bytes:
    return zlib.decompress(base64.b64decode(blobs[name]))


def hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def move_aside(path: Path) -> Path:
    """Rename a campaign that is in the way, since it may have cost hours of a GPU."""
    names = (path.with_name(f"{path.name}.{number}") for number in range(1, 1 << 30))
    return path.replace(next(name for name in names if not name.exists()))


def save_campaign(campaign: Campaign, path: Path) -> None:
    """Replace the file whole, so that an interruption leaves the last state."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="ascii") as stream:
            json.dump(campaign, stream, separators=(",", ":"))
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
