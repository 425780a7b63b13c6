"""Find the folder of the runtime files that REX's output is built with.

REX writes none of them, and installs at most the headers. The whole set is in its source tree.
"""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

HOST_HEADER = "rex_kmp.h"
REGISTRATION = "register_cubin.cpp"
IN_SOURCES = "src/midend/programTransformation/ompLowering"
REMEDY = f'set helpers = "REX/{IN_SOURCES}" in the compiler\'s table of layers.toml'

_IN_INSTALL = ("include/rose", "include")
_SOURCE_SETTING = b"CMAKE_HOME_DIRECTORY:INTERNAL="


def find_helpers(command: Sequence[str]) -> Path | None:
    """Prefer a folder that has the files for offloading too."""
    programs = (Path(word).resolve() for word in command if Path(word).is_absolute())
    partial = None
    for folder in (found for program in programs for found in _list_candidates(program)):
        if (folder / HOST_HEADER).is_file():
            if (folder / REGISTRATION).is_file():
                return folder
            partial = partial or folder
    return partial


def _list_candidates(program: Path) -> Iterator[Path]:
    """Yield the folders that may hold a driver's helper files.

    A driver lies in a build folder, which may be inside the checkout, or under a prefix.
    """
    for folder in program.parents:
        if (cache := folder / "CMakeCache.txt").is_file():
            setting = cache.read_bytes().partition(_SOURCE_SETTING)[2].partition(b"\n")[0]
            yield Path(os.fsdecode(setting), IN_SOURCES)
        yield folder / IN_SOURCES
    prefix = program.parent.parent
    yield from (prefix / name for name in _IN_INSTALL)
    for library in sorted(prefix.glob("lib*/librose.so")):
        yield from _read_source_folder(library)


def _read_source_folder(library: Path) -> Iterator[Path]:
    """Yield the helpers' folder in the checkout that a library was built from.

    An installed library still names its source files, in the messages of its assertions.
    """
    if not library.is_file() or not library.stat().st_size:
        return
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        end = data.find(f"/{IN_SOURCES}/omp_lowering.cpp".encode())
        if end > 0:
            yield Path(os.fsdecode(data[data.rfind(b"\0", 0, end) + 1 : end]), IN_SOURCES)
