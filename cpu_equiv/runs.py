"""Run a built program under the conditions that every build of a case shares."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from cpu_equiv.settings import MAX_THREADS, Settings
from layers import process
from layers.execution.artifacts import compile_support
from layers.execution.executable import Executable
from layers.execution.observer import Launch

Channel = Literal["stdout", "exit status", "stderr"]
CHANNELS: tuple[Channel, ...] = ("stdout", "exit status", "stderr")

_SHAKER = Path(__file__).with_name("shaker.c")
_RUNTIME_PREFIXES = ("OMP_", "KMP_", "GOMP_", "LIBOMP", "LAYERS_SHAKE", "LAYERS_SKEW")
_RUNTIME_SETTINGS = {
    # There may be more threads than idle cores, and then spinning starves the thread awaited.
    "OMP_WAIT_POLICY": "passive",
    "KMP_BLOCKTIME": "0",
    "OMP_SCHEDULE": "static",  # The two runtimes have different defaults.
    "KMP_WARNINGS": "off",  # It warns on stderr when it grants fewer threads than were asked for.
    "KMP_TEAMS_THREAD_LIMIT": "64",  # Its default is the number of cores.
    "KMP_DEVICE_THREAD_LIMIT": str(MAX_THREADS),  # Their stacks count as the program's memory.
    "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": "0",  # A reused buffer may still hold the right data.
}
# libomp 19 checks this wrongly for a thread that has left a shrinking team (LLVM's PR 95823).
_WRONG_ASSERTION = re.compile(rb"Assertion failure at kmp_tasking.*: victim_tid < .*\.tt_nproc")


class Run(Struct, frozen=True):
    threads: int
    command: str  # With the variables that set this run apart.
    completed: process.Completed
    launches: list[Launch]

    @property
    def problem(self) -> str | None:
        """Why it gave no answer."""
        if self.completed.ending != "exit":
            return self.completed.describe_ending()
        return "left processes running" if self.completed.left_processes else None

    def read(self, channel: Channel) -> list[str]:
        """Lines with every byte kept. A last line without its newline says so."""
        if channel == "exit status":
            return [f"status {self.completed.status}"]
        data = self.completed.stdout if channel == "stdout" else self.completed.stderr
        *lines, last = data.decode(errors="backslashreplace").split("\n")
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
    ) -> Run:
        """Run in a fresh folder. Each repeat after the first shakes the threads in its own way."""
        chosen = {"OMP_NUM_THREADS": str(threads), **(extra or {})}
        inherited = (name for name in os.environ if name.startswith(_RUNTIME_PREFIXES))
        libraries = executable.env.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH"))
        env = {
            **dict.fromkeys(inherited),
            **_RUNTIME_SETTINGS,
            **executable.env,
            **chosen,
            "LAYERS_SHAKE": str(repeat),
            "LAYERS_GRID_ORDER": "descending" if repeat % 2 else "ascending",
            # By name, because a path in LD_PRELOAD can't hold a space.
            "LD_PRELOAD": self._shaker.name,
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(self.folder), libraries])),
        }
        arguments = (*self.settings.arguments, *arguments)
        for _ in range(2):
            with process.scratch_folder(self.folder) as cwd:
                for name, source in self.settings.inputs.items():
                    (cwd / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, cwd / name)
                ran = executable.run(
                    arguments, timeout=self.timeout, cwd=cwd, env=env, stdin=self.settings.stdin
                )
            if ran.completed.ok or not _WRONG_ASSERTION.search(ran.completed.stderr):
                break
        words = [*(f"{name}={value}" for name, value in chosen.items()), *ran.completed.argv]
        return Run(threads, shlex.join(words), ran.completed, ran.launches)
