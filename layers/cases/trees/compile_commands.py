"""A built application: `compile_commands.json` gives each program's sources and flags."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

import msgspec
from msgspec import Struct

from layers.cases import LANGUAGE_BY_SUFFIX
from layers.cases.flags import sort_flags
from layers.cases.trees import Draft, SuiteDraft
from layers.errors import UsageError
from layers.files import read_text

DATABASE = "compile_commands.json"
MAX_DATABASE_BYTES = 256 << 20

_MAIN = re.compile(
    r"(?m)^[\w \t]*\bmain\s*\([^;{]*\)\s*(?:/[/*].*\s*)*\{|^\s*(?i:program)[ \t]+\w+"
)
_CMAKE_TARGET = re.compile(r"CMakeFiles/([^/\s]+)\.dir/")
_WITH_PATH = re.compile(r"(-[IL]|)(/.*)")


class _Entry(Struct, frozen=True):
    directory: str
    file: str
    arguments: tuple[str, ...] = ()
    command: str = ""
    output: str = ""


class _Unit(Struct, frozen=True):
    path: Path
    flags: tuple[tuple[str, ...], ...]  # Each with its value, if that is a word of its own.
    target: str  # CMake's, or else the folder that it is compiled in.
    has_main: bool


def draft_config(root: Path) -> Draft | None:
    found = (*root.glob(DATABASE), *sorted(root.glob(f"*/{DATABASE}")))
    if not found:
        return None
    units = _read_units(found[0])
    mains = {unit.path: unit for unit in reversed(units) if unit.has_main}
    if not mains:
        return None
    suites = tuple(_describe(mains[path], units, root) for path in sorted(mains))
    advice = [f"{DATABASE} has no arguments and no libraries: add 'args', and any -l to 'flags'."]
    advice += (
        f"{os.path.relpath(path, root)} is built in several ways; only the first is listed."
        for path in sorted(mains)
        if sum(unit.path == path for unit in units) > 1
    )
    return Draft(f"an application with a {DATABASE}", suites, advice=tuple(advice))


def _read_units(database: Path) -> list[_Unit]:
    try:
        entries = msgspec.json.decode(read_text(database, MAX_DATABASE_BYTES), type=list[_Entry])
        commands = [entry.arguments or shlex.split(entry.command) for entry in entries]
    except (msgspec.MsgspecError, ValueError) as error:
        raise UsageError(f"this is no compilation database: {error}", database) from None
    units = []
    for entry, words in zip(entries, commands, strict=True):
        folder = database.parent / entry.directory
        path = Path(os.path.normpath(folder / entry.file))
        if path.suffix not in LANGUAGE_BY_SUFFIX:
            continue
        if not path.is_file():
            raise UsageError(f"it lists {path}, which doesn't exist; configure again", database)
        target = _CMAKE_TARGET.search(" ".join([entry.output, *words]))
        flags = _pair_flags(sort_flags(words[1:], folder, LANGUAGE_BY_SUFFIX[path.suffix])[0])
        has_main = _MAIN.search(read_text(path)) is not None
        units.append(_Unit(path, flags, target[1] if target else str(folder), has_main))
    return units


def _pair_flags(words: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    flags: list[tuple[str, ...]] = []
    for word in words:
        if word.startswith("-"):
            flags.append((word,))
        else:
            flags[-1] += (word,)
    return tuple(flags)


def _describe(main: _Unit, units: list[_Unit], root: Path) -> SuiteDraft:
    """Draft the suite of one program: its target's files, and those of every library."""
    programs = {unit.target for unit in units if unit.has_main}
    parts = [
        unit
        for unit in units
        if not unit.has_main and (unit.target == main.target or unit.target not in programs)
    ]
    is_mixed = len({LANGUAGE_BY_SUFFIX[unit.path.suffix] for unit in (main, *parts)}) > 1
    shared = (flag for part in parts for flag in part.flags if re.match(r"-[DIi]", flag[0]))
    # All files are compiled with the same flags, and a standard is that of one language.
    flags = [
        _relate_flag(word, root)
        for flag in dict.fromkeys((*main.flags, *shared))
        for word in flag
        if not (is_mixed and word.startswith("-std="))
    ]
    sources = list(dict.fromkeys(os.path.relpath(part.path, root) for part in parts))
    settings = {"include": [os.path.relpath(main.path, root)], "sources": sources, "flags": flags}
    comment = f"One program, with the sources and flags that {DATABASE} gives."
    return SuiteDraft(comment, {key: value for key, value in settings.items() if value})


def _relate_flag(word: str, root: Path) -> str:
    """Make a path inside the tree relative, so that the configuration can be committed."""
    flag = _WITH_PATH.fullmatch(word)
    if not flag or not Path(flag[2]).is_relative_to(root):
        return word
    return flag[1] + os.path.relpath(flag[2], root)
