"""Lay out one row's inputs and programs, and run either side under the probes."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from layers.execution.node.launcher import KILLED, OUTPUT_LIMIT, launch

from .output_rules import find_times, make_printable, strip_text
from .record import (
    SIDES,
    Campaign,
    Library,
    Purpose,
    RowPlan,
    RunRecord,
    Side,
    Variant,
    hash_file,
    store_blob,
)

PROGRAM = "program"
SHOWN_STRIPPED_LINES = 20
_LISTED_FILES = 20

RUNTIME_LIBRARY = re.compile(r"(libomptarget|libomp|libiomp5|libgomp)(-[\d.]+)?\.so[.\w]*")


class BadInputs(Exception):
    """The generator failed."""


def nest_folder(top: Path, names: Iterable[str]) -> Path:
    """A working folder so deep under `top` that paths such as `../../data` stay inside."""
    depth = max((Path(name).parts.count("..") for name in names), default=0)
    return top.joinpath(*["work"] * (depth + 1))


def run_generator(argv: list[str], folder: Path, timeout: float, streams: Path) -> None:
    interpreter = [sys.executable] if argv[0].endswith(".py") else []
    if failure := launch([*interpreter, *argv], folder, os.environ, timeout, streams).failure:
        complaint = (streams / "stderr").read_bytes()[-2000:].decode(errors="replace")
        raise BadInputs(f"the input generator {failure}\n{complaint}".strip())


class Stage:
    def __init__(
        self, campaign: Campaign, row: RowPlan, bundle: Path, scratch: Path, core: int | None
    ):
        """Both sides' offloading threads are held on `core`."""
        self._core = core
        self._campaign = campaign
        self._row = row
        self._bundle = bundle
        self._files = bundle / "rows" / row["key"]
        self._scratch = scratch
        self._names = (*row["inputs"], *row["rules"]["files"])
        self._hashes: dict[tuple[Path, int, int], str] = {}
        self._first_stamps: dict[Path, tuple[Path, int, int]] = {}

    def lay_out(self) -> None:
        """Make the inputs once, and give each executable a folder with a copy of them."""
        inputs = self._scratch / "inputs"
        nest_folder(inputs, self._names).mkdir(parents=True)
        if (self._files / "inputs").exists():
            shutil.copytree(self._files / "inputs", inputs, dirs_exist_ok=True)
        if generator := self._row["generator"]:
            argv = [str(self._files / generator[0]), *generator[1:]]
            run_generator(
                argv, nest_folder(inputs, self._names), self._row["timeout"], self._scratch
            )
        for side in SIDES:
            for variant, build in self._row["builds"][side].items():
                if not build["failure"]:
                    shutil.copytree(inputs, self._scratch / side / variant)
                    folder = self._folder(side, variant)
                    shutil.copytree(self._files / side / variant, folder, dirs_exist_ok=True)

    def run(self, side: Side, purpose: Purpose) -> RunRecord:
        """Run a side once. A warm-up also counts its copies and allocations."""
        env = self._make_env(purpose)
        if purpose == "warm-up":
            counting = {
                "LD_PRELOAD": f"{env['LD_PRELOAD']} liblayers-counter.so",
                "LAYERS_TRAFFIC_FILE": str(self._scratch / "traffic"),
            }
            run = self._run_with(side, purpose, env | counting)
            # With any OMPT tool, LLVM 19 crashes if libomp starts before an image is registered.
            if not (run["failure"] or "").startswith(KILLED):
                return run
        return self._run_with(side, purpose, env)

    def _run_with(self, side: Side, purpose: Purpose, env: dict[str, str]) -> RunRecord:
        row, blobs = self._row, self._campaign["blobs"]
        validation = row["validation"] if purpose == "validation" else None
        folder = self._folder(side, "validation" if validation else "timed")
        inputs = self._renew_inputs(folder)
        reports = [self._scratch / name for name in ("probe", "trace", "traffic")]
        results = (folder / name for name in row["rules"]["files"] if name not in inputs)
        for stale in (*reports, *results):
            stale.unlink(missing_ok=True)
        argv = [f"./{PROGRAM}", *(validation["args"] if validation else row["args"])]
        before = self._stamp_files(side) if purpose in ("warm-up", "validation") else None
        ran = launch(argv, folder, env, row["timeout"], self._scratch)
        probe, trace, traffic = map(_read_report, reports)
        run = RunRecord(
            side=side,
            purpose=purpose,
            failure=ran.failure,
            began=ran.began,
            ended=ran.ended,
            printed_times=[],
            outputs={},
            stripped=[],
            stripped_count=0,
            inputs=store_blob(blobs, json.dumps(inputs).encode()),
            runtime=self._identify_runtime(probe.pop("libraries"), folder) if probe else {},
            probe=probe,
            trace=trace,
        )
        if before is not None:
            written = (
                os.path.relpath(file, folder) for file, *_ in self._stamp_files(side) - before
            )
            compared = map(os.path.normpath, row["rules"]["files"])
            run["written"] = sorted(set(written).difference(compared))[:_LISTED_FILES]
        if traffic:
            run["traffic"] = traffic
        streams = {name: self._scratch / name for name in ("stdout", "stderr")}
        for name, file in (streams | {n: folder / n for n in row["rules"]["files"]}).items():
            self._add_output(run, name, file, is_stream=name in streams)
        return run

    def _folder(self, side: Side, variant: Variant) -> Path:
        return nest_folder(self._scratch / side / variant, self._names)

    def _stamp_files(self, side: Side) -> set[tuple[Path, int, int]]:
        return {_stamp(file) for file in (self._scratch / side).rglob("*") if file.is_file()}

    def _make_env(self, purpose: Purpose) -> dict[str, str]:
        libraries = self._bundle / "lib"
        paths = [str(libraries), ".", os.environ.get("LD_LIBRARY_PATH", "")]
        env = {
            **os.environ,
            "OMP_TARGET_OFFLOAD": "mandatory",  # Otherwise a failed offload runs on the host.
            "KMP_WARNINGS": "off",  # libomp complains of more teams than there are cores.
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, paths)),
            "LD_PRELOAD": "liblayers-probe.so",  # By name, since a path here can't hold a space.
            "LAYERS_PROBE_FILE": str(self._scratch / "probe"),
        }
        if self._campaign["plan"]["device"] == "host":
            env["OMP_WAIT_POLICY"] = "passive"  # Spinning teams starve each other on few cores.
        else:
            env["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
        if machine := self._campaign["machine"]:
            env |= machine.get("added_environment", {})
        if self._core is not None:
            env["LAYERS_CORE"] = str(self._core)
        if purpose == "traced":
            env["CUDA_INJECTION64_PATH"] = str(libraries / "liblayers-tracer.so")
            env["LAYERS_TRACE_FILE"] = str(self._scratch / "trace")
        return env | self._row["env"]

    def _renew_inputs(self, folder: Path) -> dict[str, str | None]:
        """Undo what the last run did to its inputs, and hash them as this run will find them."""
        originals = nest_folder(self._scratch / "inputs", self._names)
        hashes: dict[str, str | None] = {}
        for name in self._row["inputs"]:
            file = folder / name
            if _stamp(file) != self._first_stamps.setdefault(file, _stamp(file)):
                file.unlink(missing_ok=True)
                if (originals / name).is_file():
                    shutil.copy2(originals / name, file)
            hashes[name] = self._hash(file) if file.is_file() else None
        return hashes

    def _hash(self, file: Path) -> str:
        if (stamp := _stamp(file)) not in self._hashes:
            self._hashes[stamp] = hash_file(file)
        return self._hashes[stamp]

    def _identify_runtime(self, loaded: list[str], folder: Path) -> dict[str, Library]:
        runtime = {}
        for file in (folder / name for name in loaded):
            if (family := RUNTIME_LIBRARY.fullmatch(file.name)) and file.is_file():
                name = family[1] if family[1] not in runtime else f"a second {family[1]}"
                path = str(file).replace(str(self._bundle), "BUNDLE")
                runtime[name] = Library(path=path, sha256=self._hash(file))
        return runtime

    def _add_output(self, run: RunRecord, name: str, file: Path, *, is_stream: bool) -> None:
        if not file.is_file():
            run["outputs"][name] = None
            return
        with file.open("rb") as stream:
            data = stream.read(OUTPUT_LIMIT + 1)
        if len(data) > OUTPUT_LIMIT:
            run["failure"] = f"wrote more than {OUTPUT_LIMIT >> 20} MiB to {name}"
        if run["failure"]:
            data = data[-4000:]
        elif is_stream or b"\0" not in data:
            text = data.decode(errors="surrogateescape")
            pattern = self._row["timing"]["pattern"] if is_stream else None
            run["printed_times"] += map(_shorten, find_times(text, pattern)[:100])
            text, stripped = strip_text(text, self._row["rules"]["ignore"], pattern)
            run["stripped"] += map(_shorten, stripped[:SHOWN_STRIPPED_LINES])
            run["stripped_count"] += len(stripped)
            data = text.encode(errors="surrogateescape")
        run["outputs"][name] = store_blob(self._campaign["blobs"], data)


def _stamp(file: Path) -> tuple[Path, int, int]:
    status = file.stat() if file.exists() else None
    return (file, status.st_size, status.st_mtime_ns) if status else (file, -1, -1)


def _shorten(text: str) -> str:
    return make_printable(text[:300])


def _read_report(file: Path) -> Any:
    """Of several processes' reports, take the one that did the most on the device."""
    try:
        reports = map(json.loads, file.read_text(errors="replace").splitlines())
        return max(reports, key=_count_work)
    except (OSError, ValueError):
        return None


def _count_work(report: dict[str, Any]) -> int:
    return len(report["kernels"]) if "kernels" in report else report["allocations"]["count"]
