"""Helpers for tests that use the product as its users do."""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent

_FIRST_ENV = dict(os.environ)
_starters = []


@dataclass
class Ran:
    status: int
    out: str
    err: str
    report: dict | None

    def layer(self, name):
        return next(layer for layer in self.report["layers"] if layer["name"] == name)

    @property
    def statuses(self):
        return {layer["name"]: layer["status"] for layer in self.report["layers"]}

    def outcomes(self, layer):
        return {case["id"]: case["outcome"] for case in self.layer(layer)["cases"]}

    def codes(self, layer):
        return {f["code"] for case in self.layer(layer)["cases"] for f in case["findings"]}


def run_layers(*arguments, cwd, env=None, report=True):
    """Run the command in `cwd`. With `report`, it also gets `--json`, which is read back."""
    file = Path(cwd) / ".report.json"
    file.unlink(missing_ok=True)
    words = [*map(str, arguments), *(["--json", str(file)] if report else [])]
    variables = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    if _needs_cold_start(variables):
        argv = [sys.executable, "-m", "layers", *words]
        ran = subprocess.run(argv, cwd=cwd, env=variables, capture_output=True, text=True)
    else:
        ran = _start_warm(words, cwd, variables)
    assert "Traceback (most recent call last)" not in ran.stderr, ran.stderr
    found = json.loads(file.read_text()) if file.exists() else None
    return Ran(ran.returncode, ran.stdout, ran.stderr, found)


def _needs_cold_start(variables):
    """Whether the variables steer Python or the loader, or put other code in the place of ours."""
    changed = {name for name, _ in variables.items() ^ _FIRST_ENV.items()} - {"PYTHONPATH"}
    search = filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
    return (
        any(name.startswith(("PYTHON", "LD_", "LC_", "LANG")) for name in changed)
        or any(any(Path(folder).glob("*/__init__.py")) for folder in search)
        or threading.current_thread() is not threading.main_thread()
    )


@atexit.register
def _end_starters():
    for starter in _starters:
        starter.communicate()


def _start_warm(arguments, cwd, variables):
    """Two starters take turns, so that no two runs in a row share Python's hash seed."""
    if len(_starters) < 2:
        argv = [sys.executable, Path(__file__).with_name("warm_start.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        _starters.append(subprocess.Popen(argv, env=_FIRST_ENV, text=True, **pipes))
    else:
        _starters.reverse()
    starter = _starters[-1]
    with NamedTemporaryFile("w+") as out, NamedTemporaryFile("w+") as err:
        request = {"arguments": arguments, "cwd": str(Path(cwd).absolute()), "env": variables}
        print(
            json.dumps({**request, "outputs": [out.name, err.name]}), file=starter.stdin, flush=True
        )
        status = int(starter.stdout.readline())
        return subprocess.CompletedProcess(arguments, status, out.read(), err.read())


def write_script(path, body):
    """Write an executable shell script, such as a faulty compiler around a real one."""
    path.write_text(f'#!/bin/bash\nPATH="{BIN}:$PATH"\n{body}\n')
    path.chmod(0o755)
    return path


def is_running(pid, patience=10):
    """Whether a process is still alive after it has had time to die."""
    deadline = time.monotonic() + patience
    while True:
        try:
            state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
        except OSError:
            return False
        if state == "Z" or time.monotonic() > deadline:
            return state != "Z"
        time.sleep(0.02)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
