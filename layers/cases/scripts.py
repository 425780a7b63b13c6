"""What a test of another suite says about itself, in lit's or DejaGnu's words."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

Variables = tuple[tuple[str, str | None], ...]  # None removes a variable.


class ScriptLine(Struct, frozen=True):
    line: int
    text: str


class OutputCheck(Struct, frozen=True):
    """What a run must print. It has either arguments for FileCheck or a pattern."""

    check_file: Path | None = None  # The file with the `CHECK` lines.
    options: tuple[str, ...] = ()  # FileCheck's.
    pattern: str | None = None  # A regular expression that must be found.
    order: Literal["printed", "sorted", "by number"] = "printed"
    with_stderr: bool = False


class ScriptedRun(Struct, frozen=True):
    line: int
    arguments: tuple[str, ...] = ()
    env: Variables = ()
    fails: bool = False  # It must exit with a failing status, or die of a signal.
    output: OutputCheck | None = None


class Condition(Struct, frozen=True):
    """A line that says where a test applies or fails. An `unread` one rules it out everywhere."""

    kind: Literal["requires", "unsupported", "xfail", "xfail run", "unread"]
    expression: str  # In lit's language.
    source: ScriptLine


class Script(Struct, frozen=True):
    """One build of a test, and what is to be done with it."""

    home: str  # The family of compilers that its flags and messages were written for.
    goal: Literal["analyse", "compile", "link", "run", "unstated"] = "unstated"
    runs: tuple[ScriptedRun, ...] = ()
    conditions: tuple[Condition, ...] = ()
    flags: tuple[str, ...] = ()  # Those that every compiler gets.
    home_flags: tuple[str, ...] = ()  # Those that other compilers may not know.
    errors: tuple[ScriptLine, ...] = ()  # Patterns of the errors that the compiler must give.
    unread: tuple[ScriptLine, ...] = ()  # The lines that were not understood.
    sources: tuple[Path, ...] = ()  # The program's other files.
    language: Literal["c", "c++"] | None = None  # If it overrides the file's suffix.
    label: str = ""  # What sets it apart from the file's other builds.

    def list_files(self, folder: Path) -> list[Path]:
        """List the files that its checks read, and those in `folder` that its runs are given."""
        checks = (run.output.check_file for run in self.runs if run.output)
        named = (folder / word for run in self.runs for word in run.arguments)
        return list(dict.fromkeys([*filter(None, checks), *filter(os.path.isfile, named)]))

    def describe_unread(self) -> list[str]:
        return [f"line {found.line} was not understood: {found.text}" for found in self.unread]
