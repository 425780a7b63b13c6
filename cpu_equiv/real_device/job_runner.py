"""Run the programs of a bundle, and write what they did. It judges nothing.

It is the `__main__` of a bundle, so it imports only `layers.execution.node` and the standard
library.
"""

from __future__ import annotations

import argparse
import base64
import json
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from layers.execution.node.archive import unpack_bundle
from layers.execution.node.launcher import OUTPUT_LIMIT, UNSTARTED, launch

VERSION = 1
KIND = "device-runs"
JOB_FILE = "job.json"
LAUNCH_LOG = "launches"

_RUNTIME_PREFIXES = ("OMP_", "KMP_", "LIBOMP")


def run_job(folder: Path, libraries: Path) -> dict[str, Any]:
    job = json.loads((folder / JOB_FILE).read_text())
    runs = [_run_once(job, folder, libraries) for _ in range(job["repeats"])]
    return {"case": job["case"], "fingerprint": job["fingerprint"], "runs": runs}


def _run_once(job: dict[str, Any], folder: Path, libraries: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="layers-") as name:
        scratch = Path(name)
        cwd = Path(shutil.copytree(folder / "run", scratch / "run"))
        given = {file: file.read_bytes() for file in cwd.rglob("*") if file.is_file()}
        env = {k: v for k, v in os.environ.items() if not k.startswith(_RUNTIME_PREFIXES)}
        folders = (str(folder / "lib"), str(libraries), env.get("LD_LIBRARY_PATH"))
        env |= job["env"] | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}
        env["LAYERS_LAUNCH_LOG"] = str(scratch / LAUNCH_LOG)
        (scratch / LAUNCH_LOG).touch()
        with (folder / "stdin").open("rb") as stdin:
            ran = launch(job["argv"], cwd, env, job["timeout"], scratch, stdin)
        if (ran.failure or "").startswith(UNSTARTED):
            raise OSError(f"{job['case']} {ran.failure}")
        present = {file: file.read_bytes() for file in cwd.rglob("*") if file.is_file()}
        written = [file for file, data in present.items() if given.get(file) != data]
        return {
            "status": ran.status,
            "seconds": (ran.ended - ran.began) * 1e-9,
            "stdout": _encode(scratch / "stdout"),
            "stderr": _encode(scratch / "stderr"),
            "launches": (scratch / LAUNCH_LOG).read_text(),
            "files": {str(file.relative_to(cwd)): _encode(file) for file in written},
        }


def _encode(file: Path) -> str:
    with file.open("rb") as stream:
        return base64.b64encode(stream.read(OUTPUT_LIMIT)).decode()


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Run this bundle's programs. `layers run --judge` reads the result."
    )
    parser.add_argument("--out", type=Path, required=True, help="the result to write")
    parser.add_argument("--jobs", type=int, default=4, help="programs at once (default: 4)")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="layers-") as name:
            folder = Path(name)
            unpack_bundle(Path(sys.argv[0]), folder)
            jobs = sorted((folder / "jobs").iterdir())
            with ThreadPoolExecutor(max(options.jobs, 1)) as pool:
                cases = list(pool.map(lambda job: run_job(job, folder / "lib"), jobs))
            device = (folder / "device").read_text()
        result = {"kind": KIND, "version": VERSION, "device": device, "cases": cases}
        partial = options.out.with_name(f"{options.out.name}.partial")
        partial.write_text(json.dumps(result))
        partial.replace(options.out)
    except (OSError, zipfile.BadZipFile, tarfile.TarError) as error:
        print(f"the bundle can't run here: {error}", file=sys.stderr)
        return 3
    print(
        f"ran {len(cases)} programs; judge them with: layers run --only cpu --judge {options.out}"
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
