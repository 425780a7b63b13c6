"""List the headers that a program's verdict depends on, and the places where new ones would count.

The preprocessor names only what it read. That misses a header behind another compiler's `#ifdef`,
one that `__has_include` looks for, and a new one that would shadow what was found.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from layers.programs.preprocessing import Source

_MENTION = re.compile(
    rb"""(?i)\b(?:include(?:_next)?|embed|incbin|__has_include(?:_next)?\s*\()\s*\\?[<"']([^>"'\\\n]+)"""
)
_SYSTEM_NAME = re.compile(r".*/include/(?:[\w-]+-linux-gnu/)?(.*)")
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


def list_headers(source: Source, flags: Sequence[str]) -> list[str]:
    search = [*_list_search_folders(flags), "/usr/local/include"]
    system = {segment.file for segment in source.segments if segment.system}
    found = dict.fromkeys(source.includes)
    waiting = [str(source.path)]
    for file in source.includes:
        name = _SYSTEM_NAME.match(file)
        if name and (file in system or file.startswith("/usr/") or "/lib/clang/" in file):
            found.update((f"{folder}/{name[1]}", None) for folder in search)
        else:
            waiting.append(file)
            # A name made by a macro is not in the text, but could still be shadowed.
            found.update((f"{f}/{Path(file).name}", None) for f in (source.path.parent, *search))
    scanned: set[Path] = set()
    while waiting:
        path = Path(waiting.pop())
        if path.resolve() not in scanned:
            scanned.add(path.resolve())
            for mention in _find_mentions(path):
                places = [str(Path(folder, mention)) for folder in (str(path.parent), *search)]
                found.update(dict.fromkeys(places))
                waiting += (place for place in places if Path(place).is_file())
    return list(found)


def list_generated_headers(
    texts: Iterable[str], flags: Sequence[str], beside: Path | None
) -> list[str]:
    """The places where a back end would look for what generated files include."""
    search = [*_list_search_folders(flags), *([str(beside)] if beside else [])]
    contents = (text.encode(errors="surrogateescape") for text in texts)
    names = {os.fsdecode(name) for content in contents for name in _MENTION.findall(content)}
    waiting = [Path(folder, name) for folder in search for name in sorted(names)]
    found: dict[str, None] = {}
    while waiting:
        path = waiting.pop()
        if (place := os.path.normpath(path)) not in found:
            found[place] = None
            folders = (str(path.parent), *search)
            waiting += (Path(folder, name) for name in _find_mentions(path) for folder in folders)
    return list(found)


def _find_mentions(path: Path) -> Iterable[str]:
    with suppress(OSError):
        return (os.fsdecode(name) for name in _MENTION.findall(path.read_bytes()))
    return ()


def _list_search_folders(flags: Sequence[str]) -> Iterator[str]:
    for previous, flag in zip(("", *flags), flags, strict=False):
        if previous in ("-isystem", "-iquote"):
            yield flag
        elif flag.startswith("-I"):
            yield flag[2:]
    for variable in _SEARCH_VARIABLES:
        yield from filter(None, os.environ.get(variable, "").split(os.pathsep))
