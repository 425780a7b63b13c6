"""A bundle's command line: `python3 BUNDLE --out RESULT`."""

from __future__ import annotations

import argparse
import signal
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from layers.execution.node.archive import unpack_bundle

from . import RunnerError
from .sampler import add_earlier_samples
from .session import Session, read_record


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Measure this bundle's benchmarks. `layers bench --judge` reads the result."
    )
    parser.add_argument("--out", type=Path, required=True, help="the campaign to write or resume")
    parser.add_argument("--only", action="append", default=[], help="measure only this row for now")
    parser.add_argument("--against", type=Path, help="rerun rows that moved since this campaign")
    parser.add_argument("--samples", type=int, help="take exactly this many rounds of each row")
    options = parser.parse_args()
    if options.samples is not None and options.samples < 1:
        parser.error("--samples must be 1 or more")
    for number in (signal.SIGTERM, signal.SIGHUP):  # Unwinding ends the program being timed.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory(prefix="layers-") as folder:
            unpack_bundle(Path(sys.argv[0]), Path(folder))
            session = Session(Path(folder), _inform)
            names = {row["name"] for row in session.campaign["plan"]["rows"]}
            if unknown := set(options.only) - names:
                raise RunnerError(f"no row is named {min(unknown)}; there are {sorted(names)}", 2)
            if options.samples:
                plan = session.campaign["plan"]
                plan["samples"] = plan["max_samples"] = options.samples
            if options.against:
                add_earlier_samples(session.campaign["plan"], read_record(options.against))
            session.measure(options.out, options.only)
    except RunnerError as error:
        _inform(str(error))
        return error.exit_status
    except (OSError, zipfile.BadZipFile, tarfile.TarError) as error:
        _inform(f"the bundle can't run here: {error}")
        return 3
    except KeyboardInterrupt:
        _inform("interrupted; the same command resumes")
        return 128 + signal.SIGINT
    return 0


def _inform(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
