"""Record the programs that layers starts, and the files that it lays out for each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from layers import process


@dataclass
class RecordedStep:
    call: process.Call
    completed: process.Completed
    given: dict[Path, bytes | Path]  # What layers wrote since the step before. A path is a link's.
    written: dict[Path, bytes]


@contextmanager
def record_steps(root: Path) -> Iterator[list[RecordedStep]]:
    """Watch the files under `root`, which must hold every scratch folder."""
    steps: list[RecordedStep] = []
    seen: dict[Path, tuple[int, int]] = {}

    def read_changes() -> dict[Path, bytes | Path]:
        changes: dict[Path, bytes | Path] = {}
        for path in sorted(root.glob("*/**/*")):
            status = path.lstat()
            if not path.is_dir() and seen.get(path) != (status.st_size, status.st_mtime_ns):
                seen[path] = status.st_size, status.st_mtime_ns
                changes[path] = path.readlink() if path.is_symlink() else path.read_bytes()
        return changes

    def record(call: process.Call, proceed: Callable[[], process.Completed]) -> process.Completed:
        given = read_changes()
        completed = proceed()
        written = {path: data for path, data in read_changes().items() if isinstance(data, bytes)}
        steps.append(RecordedStep(call, completed, given, written))
        return completed

    with process.intercepted(record):
        yield steps
