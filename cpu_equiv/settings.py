"""Read how a program is to be run and compared, from its annotations and sidecars."""

from __future__ import annotations

import math
import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from layers.cases import Annotation, Program
from layers.errors import UsageError, suggest
from layers.execution.outputs import Mode
from layers.files import MAX_TEXT_BYTES, read_text

THREAD_COUNTS = (1, 2, 4)
MAX_THREADS = 256
MODES = ("exact", "sorted", "numeric")


class Settings(Struct, frozen=True):
    mode: Mode = Mode()
    threads: tuple[int, ...] = THREAD_COUNTS
    arguments: tuple[str, ...] = ()
    inputs: dict[str, Path] = {}  # Files to copy into the working folder, by their name there.
    stdin: bytes = b""
    expected: str | None = None


def read_settings(program: Program) -> Settings:
    arguments, inputs = _read_arguments(program)
    expected = program.sidecar(".expected")
    return Settings(
        _read_mode(program),
        _read_threads(program.find("threads")),
        arguments,
        inputs,
        _read_stdin(program.sidecar(".stdin")),
        read_text(expected) if os.path.lexists(expected) else None,
    )


def _read_mode(program: Program) -> Mode:
    stated = program.find("compare")
    if stated and stated.value not in MODES:
        message = f"unknown comparison '{stated.value}'; {suggest(stated.value, MODES)}"
        raise UsageError(message, stated.file, stated.line)
    tolerances = [found for key in ("rtol", "atol") if (found := program.find(key))]
    name = stated.value if stated else "numeric" if tolerances else "exact"
    for tolerance in tolerances:
        # A case may override its suite's mode, and so leave the suite's tolerance unused.
        if stated and name != "numeric" and tolerance.file in (stated.file, program.path):
            message = f"'{tolerance.key}' is never evaluated: the comparison is {name}"
            raise UsageError(message, tolerance.file, tolerance.line)
    return replace(Mode(name), **{found.key: _read_tolerance(found) for found in tolerances})


def _read_tolerance(annotation: Annotation) -> float:
    try:
        value = float(annotation.value)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        message = f"'{annotation.key}' takes a finite number from 0 up, not '{annotation.value}'"
        raise UsageError(message, annotation.file, annotation.line)
    return value


def _read_threads(annotation: Annotation | None) -> tuple[int, ...]:
    if not annotation:
        return THREAD_COUNTS
    words = annotation.value.replace(",", " ").split()
    counts = [int(word) if word.isdecimal() and len(word) < 9 else 0 for word in words]
    if not counts or not all(1 <= count <= MAX_THREADS for count in counts):
        message = f"'threads' takes counts from 1 to {MAX_THREADS}, not '{annotation.value}'"
        raise UsageError(message, annotation.file, annotation.line)
    return tuple(dict.fromkeys(counts))


def _read_arguments(program: Program) -> tuple[tuple[str, ...], dict[str, Path]]:
    """An argument that names a file gets a copy of it, so the program can't alter the original."""
    annotation = program.find("args")
    arguments, inputs = [], {}
    for word in program.split_words("args"):
        assert annotation
        if not os.path.isabs(word) and os.path.isfile(file := annotation.file.parent / word):  # noqa: PTH113, PTH117 (a word may be too long for Path)
            word = file.name if ".." in Path(word).parts else word
            inputs[word] = file
        arguments.append(word)
    return tuple(arguments), inputs


def _read_stdin(path: Path) -> bytes:
    """Input is data, so it reaches the program byte for byte."""
    if not os.path.lexists(path):
        return b""
    try:
        if path.stat().st_size > 16 * MAX_TEXT_BYTES:
            raise UsageError(f"the file is larger than {MAX_TEXT_BYTES >> 16} MiB", path)
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"can't read the file: {error.strerror}", path) from None
