"""Start one process with a time limit, and end all that it started."""

from __future__ import annotations

import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

OUTPUT_LIMIT = 64 << 20
KILLED = "was killed by signal"
UNSTARTED = "could not be started"
_FILE_LIMIT = 4 << 30


class Launched(NamedTuple):
    failure: str | None
    began: int  # Nanoseconds of CLOCK_MONOTONIC, which the probe reads too.
    ended: int
    status: int | None = None  # None if it ran out of time, or never started.


def launch(
    argv: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    timeout: float,
    streams: Path,
    stdin: IO[bytes] | None = None,
) -> Launched:
    """Run in `folder`. Output goes to files under `streams`, so that no reader takes CPU time."""
    with (streams / "stdout").open("wb") as stdout, (streams / "stderr").open("wb") as stderr:
        began = time.monotonic_ns()
        try:
            child = subprocess.Popen(
                argv,
                cwd=folder,
                env=env,
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            return Launched(f"{UNSTARTED}: {error.strerror}", began, began)
    watchdog = threading.Timer(timeout, _kill_group, [child.pid])
    try:
        watchdog.start()
        for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, _FILE_LIMIT)):
            with suppress(OSError, ValueError):  # It has ended already, or has a lower limit.
                resource.prlimit(child.pid, kind, (limit, limit))
        status = child.wait()  # With a timeout this would poll, and blur the wall clock.
        ended = time.monotonic_ns()
    finally:
        watchdog.cancel()
        _kill_group(child.pid)
        child.wait()
    if status and ended - began >= timeout * 1e9:
        return Launched(f"was still running after {timeout:g} s", began, ended)
    failure = None
    if status < 0:
        failure = f"{KILLED} {-status} ({signal.strsignal(-status)})"
    elif status:
        failure = f"exited with status {status}"
    return Launched(failure, began, ended, status)


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
