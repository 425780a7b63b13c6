"""Read how a program is to be run and compared, from its annotations and sidecars."""

from __future__ import annotations

import math
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from layers.cases import Annotation, Program
from layers.cases.scripts import ScriptedRun
from layers.errors import UsageError, suggest
from layers.execution.outputs import Mode
from layers.files import MAX_TEXT_BYTES, read_text

THREAD_COUNTS = (1, 2, 4)
SCRIPTED_COUNTS = (2, 4)  # The tests of lit and DejaGnu take a team for granted.
MAX_THREADS = 256
MODES = ("exact", "sorted", "numeric")


class Settings(Struct, frozen=True):
    mode: Mode = Mode()
    threads: tuple[int, ...] = THREAD_COUNTS
    arguments: tuple[str, ...] = ()
    inputs: dict[str, Path] = {}  # Files to copy into the working folder, by their name there.
    stdin: bytes = b""
    expected: str | None = None
    env: dict[str, str | None] = {}
    status: int | Literal["failure"] | None = None  # The exit status, if the case states one.
    by_value: bool = False  # Its output is Fortran's, whose blanks and digits a compiler chooses.
    scripted: ScriptedRun | None = None


def list_settings(program: Program) -> list[Settings]:
    """The settings of each run that a lit or DejaGnu test asks for, or else the only ones."""
    settings = read_settings(program)
    if not (program.script and program.script.runs):
        return [settings]
    return [_follow_script(program, settings, run) for run in program.script.runs]


def read_settings(program: Program) -> Settings:
    args = program.find("args")
    folder = (args.file if args else program.path).parent
    arguments, inputs = _read_arguments(program.split_words("args"), folder)
    expected = program.sidecar(".expected")
    env = _read_env(program.find_all("env"))
    return Settings(
        _read_mode(program),
        _read_threads(program.find("threads")) or _list_threads(env, THREAD_COUNTS),
        arguments,
        inputs,
        _read_stdin(program.sidecar(".stdin")),
        read_text(expected) if os.path.lexists(expected) else None,
        env,
        _read_status(program.find("exit")),
        by_value=program.language == "fortran",
    )


def _follow_script(program: Program, settings: Settings, run: ScriptedRun) -> Settings:
    arguments, inputs = _read_arguments(run.arguments, program.path.parent)
    env = settings.env | dict(run.env)
    return replace(
        settings,
        threads=_read_threads(program.find("threads")) or _list_threads(env, SCRIPTED_COUNTS),
        arguments=arguments or settings.arguments,
        inputs=settings.inputs | inputs,
        env=env,
        status="failure" if run.fails else settings.status,
        scripted=run,
    )


def _list_threads(env: Mapping[str, str | None], usual: tuple[int, ...]) -> tuple[int, ...]:
    """The usual counts, or the one count of a case that sets `OMP_NUM_THREADS` itself."""
    if "OMP_NUM_THREADS" not in env:
        return usual
    outermost = re.match(r"\s*([1-9]\d{0,5})\b", env["OMP_NUM_THREADS"] or "")
    return (int(outermost[1]) if outermost else max(usual),)


def _read_env(annotations: Sequence[Annotation]) -> dict[str, str | None]:
    env: dict[str, str | None] = {}
    for annotation in annotations:
        for word in shlex.split(annotation.value):
            if not (setting := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", word, re.S)):
                message = f"'env' takes words such as OMP_CANCELLATION=true, not '{word}'"
                raise UsageError(message, annotation.file, annotation.line)
            env[setting[1]] = setting[2]
    return env


def _read_status(annotation: Annotation | None) -> int | Literal["failure"] | None:
    if not annotation:
        return None
    if annotation.value == "failure":
        return "failure"
    if not re.fullmatch(r"[0-9]{1,3}", annotation.value) or int(annotation.value) > 255:
        message = f"'exit' takes a status from 0 to 255, or 'failure', not '{annotation.value}'"
        raise UsageError(message, annotation.file, annotation.line)
    return int(annotation.value)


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
        return ()
    words = annotation.value.replace(",", " ").split()
    counts = [int(word) if word.isdecimal() and len(word) < 9 else 0 for word in words]
    if not counts or not all(1 <= count <= MAX_THREADS for count in counts):
        message = f"'threads' takes counts from 1 to {MAX_THREADS}, not '{annotation.value}'"
        raise UsageError(message, annotation.file, annotation.line)
    return tuple(dict.fromkeys(counts))


def _read_arguments(words: Sequence[str], folder: Path) -> tuple[tuple[str, ...], dict[str, Path]]:
    """List the arguments, and the files that they name. A run gets copies, which it may alter."""
    arguments, inputs = [], {}
    for word in words:
        if not os.path.isabs(word) and os.path.isfile(file := folder / word):  # noqa: PTH113, PTH117 (a word may be too long for Path)
            word = file.name if ".." in Path(word).parts else word
            inputs[word] = file
        arguments.append(word)
    return tuple(arguments), inputs


def _read_stdin(path: Path) -> bytes:
    """Read `X.stdin` byte for byte, since input is data."""
    if not os.path.lexists(path):
        return b""
    try:
        if path.stat().st_size > 16 * MAX_TEXT_BYTES:
            raise UsageError(f"the file is larger than {MAX_TEXT_BYTES >> 16} MiB", path)
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"can't read the file: {error.strerror}", path) from None
