"""Helpers for tests that use the product as its users do."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent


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
    argv = [sys.executable, "-m", "layers", *map(str, arguments)]
    argv += ["--json", str(file)] if report else []
    ran = subprocess.run(
        argv, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True
    )
    assert "Traceback (most recent call last)" not in ran.stderr, ran.stderr
    found = json.loads(file.read_text()) if file.exists() else None
    return Ran(ran.returncode, ran.stdout, ran.stderr, found)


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
