"""A built program, and the steps that build it."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from layers import process
from layers.execution.invocation import invoke
from layers.execution.observer import LOG_VARIABLE, Launch, read_launches
from layers.toolchains import Tool

PROGRAM_NAME = "program"
IMAGE_NAME = "rex_lib_nvidia.cubin"
_BUILD_ENV = {
    "LC_ALL": "C",  # Messages in English.
    "LLVM_DISABLE_SYMBOLIZATION": "1",  # Naming the frames of a crash would take Clang seconds.
    "SOURCE_DATE_EPOCH": "1700000000",  # Every build gets the same `__DATE__` and `__TIME__`.
}


class Execution(Struct, frozen=True):
    completed: process.Completed
    launches: list[Launch]


class Executable(Struct, frozen=True):
    path: Path
    env: dict[str, str]  # What it needs in order to run.
    offloads: bool = False  # Its target regions get a device with memory of its own.
    image: Path | None = None  # It loads this file from its working folder.
    commands: tuple[str, ...] = ()  # How it was built.
    sanitized: bool = False  # A sanitizer has its own `malloc`, and reserves terabytes.

    def run(
        self,
        arguments: Sequence[str] = (),
        *,
        timeout: float,
        cwd: Path | None = None,
        env: Mapping[str, str | None] | None = None,
        stdin: bytes = b"",
    ) -> Execution:
        """Run it as `./program`, whichever build it is, in `cwd` or else in an empty folder."""
        with process.scratch_folder(self.path.parent) as scratch:
            log = scratch / "launches"
            if cwd is None:
                cwd = scratch / "run"
                cwd.mkdir()
            for file in filter(None, (self.path, self.image)):
                if not (cwd / file.name).exists():
                    (cwd / file.name).symlink_to(file)
            completed = process.run(
                [f"./{self.path.name}", *arguments],
                cwd=cwd,
                env={**self.env, LOG_VARIABLE: str(log), **(env or {})},
                stdin=stdin,
                timeout=timeout,
                memory_limit=None if self.sanitized else process.TEST_PROGRAM_MEMORY,
            )
            return Execution(completed, read_launches(log))


class Builder:
    """Runs one compiler in one folder and remembers the commands. Raises `CompilerFailure`."""

    def __init__(self, tool: Tool, folder: Path, timeout: float):
        folder.mkdir(parents=True, exist_ok=True)
        self.tool, self.folder, self.timeout = tool, folder.absolute(), timeout
        self.commands: list[str] = []
        self.warnings = ""  # What the commands that succeeded printed.

    def run(self, *arguments: str | Path) -> process.Completed:
        self.commands.append(shlex.join([*self.tool.argv, *map(str, arguments)]))
        # The driver's temporary files then go away with the folder, even if it is killed.
        tool = Tool(self.tool.argv, {**self.tool.env, **_BUILD_ENV, "TMPDIR": str(self.folder)})
        ran = invoke(tool, arguments, self.folder, self.timeout)
        self.warnings += ran.err
        return ran


def split_link_flags(flags: Sequence[str]) -> tuple[list[str], list[str]]:
    """Part the compiler's flags from the linker's, which have to follow the files."""
    linking = ("-l", "-L", "-Wl,")
    return (
        [flag for flag in flags if not flag.startswith(linking)],
        [flag for flag in flags if flag.startswith(linking)],
    )
