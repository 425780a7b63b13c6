"""Preprocess a program, to learn which directives are active and what their macros mean."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from layers import process
from layers.cases import Language, Program
from layers.compilers.invocation import read_diagnostics
from layers.errors import UsageError
from layers.files import read_text
from layers.openmp.directives import SENTINEL, Directive, read_directive
from layers.programs.late_macros import expand_late_macros
from layers.toolchains import Tool

_LINE_MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\\n])*)"([ \d]*)\n', re.M)


class Segment(Struct, frozen=True):
    """Consecutive preprocessed lines of one file."""

    file: str
    line: int
    text: str
    system: bool


class ActiveDirective(Struct, frozen=True):
    text: str  # On one line, with macros expanded.
    file: str
    line: int

    @property
    def directive(self) -> Directive:
        return read_directive(self.text)


class Source(Struct, frozen=True):
    path: Path
    language: Language
    text: str  # As the user wrote it.
    segments: tuple[Segment, ...]
    directives: tuple[ActiveDirective, ...]  # Outside system headers.
    includes: tuple[str, ...]  # Every other file that was read.


def preprocess(program: Program, tool: Tool, timeout: float) -> Source:
    text = read_text(program.path)
    if program.language == "fortran":
        from layers.programs.fortran import read_fortran

        return read_fortran(program, text, tool, timeout)

    def run(path: Path, *options: str) -> str:
        chosen = replace(program, path=path)
        return run_preprocessor(chosen, tool, timeout, *options, "-x", program.language)

    segments, files = split_segments(expand_late_macros(run(program.path), program.path, run))
    directives = tuple(_find_directives(segments))
    includes = tuple(file for file in files if file != str(program.path))
    return Source(program.path, program.language, text, segments, directives, includes)


def run_preprocessor(program: Program, tool: Tool, timeout: float, *options: str) -> str:
    flags = [flag for flag in program.flags if not flag.startswith(("-l", "-L", "-Wl,"))]
    argv = [*tool.argv, "-E", "-w", *flags, *options, str(program.path)]
    ran = process.run(argv, env={**tool.env, "LC_ALL": "C"}, timeout=timeout)
    if not ran.ok:
        raise _explain(ran, program, "can't be preprocessed")
    return ran.stdout.decode(errors="replace")


def require_valid(program: Program, tool: Tool, timeout: float) -> None:
    """Blame the case, and not the compiler, if it is invalid even without its directives."""
    if program.language == "fortran":
        return
    plain = [word for word in tool.argv if not word.startswith("-fopenmp")]
    argv = [*plain, "-fsyntax-only", "-w", *program.flags, "-x", program.language]
    argv.append(str(program.path))
    ran = process.run(argv, env={**tool.env, "LC_ALL": "C"}, timeout=timeout)
    if ran.ending == "exit" and read_diagnostics(ran.err):
        raise _explain(ran, program, f"is not valid {program.language.upper()}")


def split_segments(output: str) -> tuple[tuple[Segment, ...], list[str]]:
    """Split a preprocessor's output at its line markers, and list the files that they name."""
    parts = _LINE_MARKER.split(output)
    segments = []
    names: dict[str, str] = {}
    system: dict[str, bool] = {}
    for line, quoted, flags, text in zip(*(parts[i::4] for i in range(1, 5)), strict=True):
        if quoted not in names:
            names[quoted] = os.fsdecode(codecs.escape_decode(quoted.encode())[0])
            # Later markers also flag a user's line that expands a system macro.
            system[quoted] = "3" in flags.split()
        if text.strip():
            segments.append(Segment(names[quoted], int(line), text, system[quoted]))
    return tuple(segments), [name for name in names.values() if not name.startswith("<")]


def _find_directives(segments: tuple[Segment, ...]) -> Iterator[ActiveDirective]:
    for segment in segments:
        if not segment.system and "pragma" in segment.text:
            for number, line in enumerate(segment.text.split("\n"), segment.line):
                if line.lstrip().startswith("#") and SENTINEL.match(line):
                    yield ActiveDirective(line.strip(), segment.file, number)


def _explain(ran: process.Completed, program: Program, problem: str) -> UsageError:
    for diagnostic in read_diagnostics(ran.err):
        message = f"the case {problem}: {diagnostic.message}"
        return UsageError(message, diagnostic.file, diagnostic.line)
    cause = ran.err.strip()[:500] or f"the C compiler {ran.describe_ending()}"
    return UsageError(f"the case {problem}: {cause}", program.path)
