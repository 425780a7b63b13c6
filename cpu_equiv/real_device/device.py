"""Give the trial an executable whose runs were made on a GPU: now, or earlier by a bundle."""

from __future__ import annotations

from pathlib import Path

import msgspec

from cpu_equiv.panel import Lineup
from cpu_equiv.real_device.job_runner import run_job
from cpu_equiv.real_device.jobs import (
    build_for_device,
    find_runtime,
    find_target,
    lay_out_job,
    take_fingerprint,
)
from cpu_equiv.real_device.recordings import RecordedCase, Replay, read_recording
from cpu_equiv.settings import Settings
from layers.errors import Unavailable, UsageError
from layers.execution.cuda import DEFAULT_ARCH, CudaTarget
from layers.execution.libraries import list_runtime
from layers.execution.node.gpu import find_gpu
from layers.layer import Context


def prepare_device(context: Context) -> None:
    """Raise `Unavailable` or `UsageError` now, and not once for each case."""
    if recorded := context.options.get("judge"):
        read_recording(Path(recorded))
    else:
        _find_local_target(context)


def obtain_runs(lineup: Lineup, settings: Settings, folder: Path) -> Replay:
    """Run the program on the GPU, or find its recorded runs. May raise `CompilerFailure`."""
    recorded = lineup.context.options.get("judge")
    if recorded:
        case = _find_recorded(lineup, settings, Path(recorded), folder)
    else:
        case = _run_here(lineup, settings, folder)
    return Replay(folder / "program", {}, offloads=True, runs=case.runs)


def _find_local_target(context: Context) -> CudaTarget:
    if not (gpu := context.workspace.once(("local GPU",), find_gpu)):
        remedy = "layers bundle --out FILE, run that on a GPU node, and pass its result to --judge"
        raise Unavailable("no NVIDIA GPU was found", remedy)
    return find_target(context.compiler, gpu["arch"])


def _find_recorded(lineup: Lineup, settings: Settings, path: Path, folder: Path) -> RecordedCase:
    recording, fingerprint = read_recording(path), take_fingerprint(lineup, settings)
    if found := next((case for case in recording.cases if case.fingerprint == fingerprint), None):
        return found
    if any(case.case == lineup.program.id for case in recording.cases):
        reason = "the case or the compiler has changed since the bundle was made"
    else:
        # A bundle leaves out what doesn't build, and that is a finding.
        compiler = lineup.context.compiler
        target = find_target(compiler, DEFAULT_ARCH) if recording.device == "cuda" else None
        build_for_device(lineup, target, folder)
        reason = "the bundle didn't hold this case"
    raise UsageError(f"{path.name} has no run to judge: {reason}", lineup.program.path)


def _run_here(lineup: Lineup, settings: Settings, folder: Path) -> RecordedCase:
    context = lineup.context
    executable = build_for_device(lineup, _find_local_target(context), folder / "build")
    lay_out_job(lineup, settings, executable, folder / "job")
    (folder / "lib").mkdir()
    for name, file in list_runtime(find_runtime(context.compiler)).items():
        (folder / "lib" / name).symlink_to(file)
    return msgspec.convert(run_job(folder / "job", folder / "lib"), RecordedCase)
