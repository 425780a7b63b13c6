"""Run a built program under the conditions that every build of a case shares."""

from __future__ import annotations

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from cpu_equiv.settings import MAX_THREADS, Settings
from layers import process
from layers.execution.artifacts import compile_support
from layers.execution.executable import Executable
from layers.execution.observer import Launch
from layers.execution.outputs import spell_by_value

Channel = Literal["stdout", "exit status", "stderr", "files"]

MAX_COMPARED_FILE = 8 << 20  # A larger file is compared by its digest.

_SHAKER = Path(__file__).with_name("shaker.c")
_RUNTIME_PREFIXES = ("OMP_", "KMP_", "GOMP_", "LIBOMP", "GFORTRAN_", "FORT_", "LAYERS_SK")
# There may be more threads than idle cores, and then spinning starves the thread awaited.
_PASSIVE_WAITING = {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": "0"}
_CHOOSES_WAITING = {*_PASSIVE_WAITING, "KMP_LIBRARY", "GOMP_SPINCOUNT"}
# libomp would size each thread's stack after the main thread's, which the shaker enlarges.
_USUAL_STACKS = {"OMP_STACKSIZE": "8M"}
# These make builds comparable. A lit or DejaGnu test is compared with none, and may test a default.
_COMMON_DEFAULTS = {
    "OMP_SCHEDULE": "static",  # The two runtimes have different defaults.
    "KMP_WARNINGS": "off",  # It warns on stderr when it grants fewer threads than were asked for.
}
_THREAD_LIMIT = "KMP_DEVICE_THREAD_LIMIT"
_RUNTIME_SETTINGS = {
    "KMP_TEAMS_THREAD_LIMIT": "64",  # Its default is the number of cores.
    _THREAD_LIMIT: str(MAX_THREADS),  # Their stacks count as the program's memory.
    "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": "0",  # A reused buffer may still hold the right data.
    "FORT_FMT_RECL": "1000000000",  # Flang would break list-directed output at column 80.
}
# libomp 19 checks this wrongly for a thread that has left a shrinking team (LLVM's PR 95823).
_WRONG_ASSERTION = re.compile(rb"Assertion failure at kmp_tasking.*: victim_tid < .*\.tt_nproc")
# libomp fails this where our limit leaves it fewer threads than a league must have.
_CUT_LEAGUE = re.compile(rb"Assertion failure at kmp_sched.*: nteams == ")
# Each Fortran runtime has its own words for `stop`, and for the floating-point flags left raised.
_FORTRAN_FAREWELL = re.compile(
    r"(?:Fortran )?(?:ERROR )?STOP\b|Note: The following floating-point|IEEE arithmetic exc|$"
)


class Run(Struct, frozen=True):
    threads: int
    seed: int  # Of the shaking. 0 is none.
    completed: process.Completed
    launches: list[Launch]
    files: dict[str, bytes] = {}  # Those that it wrote in its folder.
    by_value: bool = False
    is_second_try: bool = False  # The first died of libomp's wrong assertion.

    @property
    def problem(self) -> str | None:
        """Why it gave no answer."""
        if self.completed.ending != "exit":
            return self.completed.describe_ending()
        return "left processes running" if self.completed.left_processes else None

    def read(self, channel: Channel) -> list[str]:
        """Give a channel's lines. Each line of a file starts with the file's name."""
        if channel == "exit status":
            return [f"status {self.completed.status}"]
        if channel == "files":
            return [f"{name}: {line}" for name in self.files for line in self._read_file(name)]
        if channel == "stdout":
            return self._split_lines(self.completed.stdout)
        lines = self._split_lines(self.completed.stderr)
        return [line for line in lines if not (self.by_value and _FORTRAN_FAREWELL.match(line))]

    def _read_file(self, name: str) -> list[str]:
        data = self.files[name]
        if b"\0" in data:
            # As a hexadecimal number, it is masked if it varies, and no tolerance applies to it.
            return [f"binary data with the digest 0x{hashlib.sha256(data).hexdigest()[:24]}"]
        return self._split_lines(data) or ["<empty>"]

    def _split_lines(self, data: bytes) -> list[str]:
        """Split with every byte kept. A last line without its newline says so."""
        *lines, last = data.decode(errors="backslashreplace").split("\n")
        if self.by_value:
            return [spell_by_value(line) for line in ([*lines, last] if last else lines)]
        return [*lines, f"{last}<no newline>"] if last else lines


class Runner:
    def __init__(self, settings: Settings, folder: Path, timeout: float):
        self.settings, self.folder, self.timeout = settings, folder, timeout
        options = ("-shared", "-fno-builtin", "-ldl")
        self._shaker = compile_support(_SHAKER, folder / "liblayers_shaker.so", *options)

    def run(
        self,
        executable: Executable,
        threads: int,
        repeat: int = 0,
        extra: Mapping[str, str] | None = None,
        arguments: Sequence[str] = (),
        preload: Sequence[str] = (),
    ) -> Run:
        """Run in a fresh folder. Each repeat after the first shakes the threads in its own way.

        `extra` overrides any variable. `preload` names libraries in the runner's folder.
        """
        env = self.make_env(executable, threads, repeat, preload) | dict(extra or {})
        arguments = (*self.settings.arguments, *arguments)
        is_second_try = False
        while True:
            with process.scratch_folder(self.folder) as cwd:
                for name, source in self.settings.inputs.items():
                    (cwd / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, cwd / name)
                ran = executable.run(
                    arguments, timeout=self.timeout, cwd=cwd, env=env, stdin=self.settings.stdin
                )
                files = self._read_written(cwd)
            completed, by_value = ran.completed, self.settings.by_value
            is_limited = env[_THREAD_LIMIT] and _THREAD_LIMIT not in self.settings.env
            if is_limited and not completed.ok and _CUT_LEAGUE.search(completed.stderr):
                env[_THREAD_LIMIT] = None
                continue
            if is_second_try or completed.ok or not _WRONG_ASSERTION.search(completed.stderr):
                return Run(threads, repeat, completed, ran.launches, files, by_value, is_second_try)
            is_second_try = True

    def make_env(
        self, executable: Executable, threads: int, repeat: int, preload: Sequence[str]
    ) -> dict[str, str | None]:
        own = self.settings.env
        shaker = None if executable.sanitized else self._shaker.name
        inherited = (name for name in os.environ if name.startswith(_RUNTIME_PREFIXES))
        libraries = executable.env.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH"))
        folders = (str(self.folder), own.get("LD_LIBRARY_PATH"), libraries)
        return {
            **dict.fromkeys(inherited),
            **(_PASSIVE_WAITING if _CHOOSES_WAITING.isdisjoint(own) else {}),
            **({} if any(name.endswith("STACKSIZE") for name in own) else _USUAL_STACKS),
            **({} if self.settings.scripted and not self.settings.expected else _COMMON_DEFAULTS),
            **_RUNTIME_SETTINGS,
            **executable.env,
            "OMP_NUM_THREADS": str(threads),
            **own,
            "LAYERS_SHAKE": str(repeat),
            "LAYERS_GRID_ORDER": "descending" if repeat % 2 else "ascending",
            # By name, because a path in LD_PRELOAD can't hold a space.
            "LD_PRELOAD": " ".join(filter(None, (*preload, shaker, own.get("LD_PRELOAD")))),
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders)),
        }

    def _read_written(self, cwd: Path) -> dict[str, bytes]:
        """Read the files that a run made in its folder, and the inputs that it changed."""
        written = {}
        for file in _list_files(cwd):
            name = str(file.relative_to(cwd))
            source = self.settings.inputs.get(name)
            if source and filecmp.cmp(source, file, shallow=False):
                continue
            with file.open("rb") as stream:
                if file.stat().st_size > MAX_COMPARED_FILE:
                    written[name] = b"\0" + hashlib.file_digest(stream, "sha256").digest()
                else:
                    written[name] = stream.read()
        return written


def count_threads(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"


def _list_files(folder: Path) -> Iterator[Path]:
    """The plain files under a folder. The program and its image are there as links."""
    return (file for file in sorted(folder.rglob("*")) if file.is_file() and not file.is_symlink())
