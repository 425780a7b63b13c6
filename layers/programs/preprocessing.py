"""Preprocess a program, to learn which directives are active and what their macros mean."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.cases.flags import drop_link_flags
from layers.errors import UsageError, read_diagnostics
from layers.files import read_text
from layers.invisible import refuse_hidden_directives
from layers.openmp.directives import SENTINEL
from layers.openmp.runtime_names import NEWER_RUNTIME_NAME
from layers.programs import fortran
from layers.programs.attributes import respell_attributes
from layers.programs.late_macros import expand_late_macros
from layers.programs.source import ActiveDirective, Segment, Source
from layers.toolchains import Tool

__all__ = ["ActiveDirective", "Segment", "Source", "preprocess", "require_valid", "split_segments"]

# Far more than a real program needs, and soon reached by a macro that expands without end.
MAX_MEMORY = 256 << 20
MAX_OUTPUT = 24 << 20

_LINE_MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\\n])*)"([ \d]*)\n', re.M)
_OUT_OF_MEMORY = re.compile(r"out of memory|memory exhausted|bad_alloc|Cannot allocate memory")
# Only OpenMP makes it valid to define a function again in such a block.
_OVERLOADS = re.compile(r"\bbegin[\s_]+declare[\s_]+variant\b")


def preprocess(program: Program, tool: Tool, timeout: float) -> Source:
    text = read_text(program.path)
    refuse_hidden_directives(text, program.path)
    if program.language == "fortran":
        return _preprocess_fortran(program, text, tool, timeout)

    def run(path: Path, *options: str) -> str:
        chosen = replace(program, path=path)
        return _run_preprocessor(chosen, tool, timeout, *options, "-x", program.language)

    segments, files = split_segments(expand_late_macros(run(program.path), program.path, run))
    segments = respell_attributes(segments)
    directives = tuple(_find_directives(segments))
    includes = tuple(file for file in files if file != str(program.path))
    _screen_headers(segments, includes)
    return Source(
        program.path, program.language, text, segments, directives, includes, program.flags
    )


def require_valid(program: Program, tool: Tool, timeout: float) -> None:
    """Blame the case, and not the compiler, if it is invalid even without its directives."""
    if program.language == "fortran" or _OVERLOADS.search(read_text(program.path)):
        return
    plain = [word for word in tool.argv if not word.startswith("-fopenmp")]
    argv = [*plain, "-fsyntax-only", "-w", *program.flags, "-x", program.language]
    argv.append(str(program.path))
    ran = process.run(argv, env={**tool.env, "LC_ALL": "C"}, timeout=timeout)
    errors = read_diagnostics(ran.err) if ran.ending == "exit" else []
    # The `omp.h` at hand may be older than the program, and one missing name causes more errors.
    causes = (error.message.partition("; did you mean")[0] for error in errors)
    if errors and not any(map(NEWER_RUNTIME_NAME.search, causes)):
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


def _preprocess_fortran(program: Program, text: str, tool: Tool, timeout: float) -> Source:
    """Read a file with its siblings. Only a suffix in capitals asks for the C preprocessor."""
    files: list[str] = []
    if program.path.suffix[1].isupper() or "-cpp" in program.flags:
        flags = tuple(fortran.list_preprocessor_flags(program.flags))
        output = _run_preprocessor(
            replace(program, flags=flags), tool, timeout, "-traditional-cpp", "-x", "c"
        )
        segments, files = split_segments(output)
    else:
        plain = fortran.read_plain_file(program.path)
        segments = (Segment(str(program.path), 1, plain, system=False),)
    segments = fortran.splice_includes(segments, program)
    fixed = fortran.is_fixed_form(program.path.suffix, program.flags)
    lines = fortran.join_lines(segments, fixed=fixed)
    directives = tuple(
        ActiveDirective(f"!$omp {line.text}", line.file, line.line)
        for line in lines
        if line.is_directive
    )
    siblings = tuple(
        preprocess(replace(program, path=path, sources=()), tool, timeout)
        for path in program.sources
        if path != program.path and LANGUAGE_BY_SUFFIX.get(path.suffix) == "fortran"
    )
    read = dict.fromkeys([*files, *(segment.file for segment in segments)])
    includes = tuple(file for file in read if file != str(program.path) and file[0] != "<")
    _screen_headers(segments, includes)
    return Source(
        program.path, "fortran", text, segments, directives, includes, program.flags, siblings
    )


def _run_preprocessor(program: Program, tool: Tool, timeout: float, *options: str) -> str:
    flags = drop_link_flags(program.flags)
    argv = [*tool.argv, "-E", "-w", *flags, *options, str(program.path)]
    env = {**tool.env, "LC_ALL": "C"}
    ran = process.run(
        argv, env=env, timeout=timeout, output_limit=MAX_OUTPUT, memory_limit=MAX_MEMORY
    )
    if ran.ending == "flood" or (not ran.ok and _OUT_OF_MEMORY.search(ran.err)):
        message = (
            f"its macros expand to more than the limit of {MAX_OUTPUT >> 20} MiB of text or "
            f"{MAX_MEMORY >> 20} MiB of memory; look for one that expands without end"
        )
        raise UsageError(message, program.path)
    if not ran.ok:
        raise _explain(ran, program, "can't be preprocessed")
    return ran.stdout.decode(errors="replace")


def _screen_headers(segments: Sequence[Segment], includes: Sequence[str]) -> None:
    """Look for hidden directives in the user's headers. GCC prints such a character as `\\U…`."""
    own = (segment for segment in segments if not segment.system)
    suspects = {part.file for part in own if "\\U" in part.text or not part.text.isascii()}
    for file in includes:
        if file in suspects and Path(file).is_file():
            refuse_hidden_directives(read_text(Path(file)), file)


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
