"""Read what the job runner recorded, and replay it in place of an executable."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from cpu_equiv.real_device.job_runner import KIND, VERSION
from layers import process
from layers.errors import UsageError
from layers.execution.executable import PROGRAM_NAME, Executable, Execution
from layers.execution.observer import parse_launches


class RecordedRun(Struct, frozen=True):
    status: int | None  # None if it ran out of time.
    seconds: float
    stdout: bytes
    stderr: bytes
    launches: str
    files: dict[str, bytes]


class RecordedCase(Struct, frozen=True):
    case: str
    fingerprint: str
    runs: tuple[RecordedRun, ...]


class Recording(Struct, frozen=True):
    kind: str
    version: int
    device: str
    cases: list[RecordedCase]


class Replay(Executable, frozen=True):
    """An executable that has run elsewhere. Each shake seed stands for one recorded run."""

    runs: tuple[RecordedRun, ...] = ()

    def run(
        self,
        arguments: Sequence[str] = (),
        *,
        timeout: float,
        cwd: Path | None = None,
        env: Mapping[str, str | None] | None = None,
        stdin: bytes = b"",
    ) -> Execution:
        run = self.runs[int((env or {}).get("LAYERS_SHAKE") or 0) % len(self.runs)]
        for name, data in run.files.items():
            if cwd and (file := (cwd / name).resolve()).is_relative_to(cwd.resolve()):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        ending: process.Ending = "timeout"
        if run.status is not None:
            ending = "signal" if run.status < 0 else "exit"
        argv = (f"./{PROGRAM_NAME}", *arguments)
        ran = process.Completed(argv, ending, run.status or 0, run.stdout, run.stderr, run.seconds)
        return Execution(ran, parse_launches(run.launches.splitlines()))


@functools.cache
def read_recording(path: Path) -> Recording:
    try:
        recording = msgspec.json.decode(path.read_bytes(), type=Recording)
    except (OSError, msgspec.DecodeError) as error:
        raise UsageError(
            f"can't read it as the result of a bundle of cases: {error}", path
        ) from None
    if (recording.kind, recording.version) != (KIND, VERSION):
        found = f"'{recording.kind}' of version {recording.version}"
        raise UsageError(f"it holds {found}, but this release reads '{KIND}' {VERSION}", path)
    if not all(case.runs for case in recording.cases):
        raise UsageError("it is damaged: a case has no run", path)
    return recording
