"""A REX checkout: `OpenMP_tests` as it lies, and the programs that `ompLoweringTests` lowers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from layers.cases import LANGUAGE_BY_SUFFIX
from layers.cases.trees import Draft, SuiteDraft
from layers.cases.trees.plain import list_sources
from layers.files import read_text

_PROGRAMS = "tests/nonsmoke/functional/CompileTests/OpenMP_tests"
_LOWERING = "tests/nonsmoke/functional/roseTests/ompLoweringTests"
_DRIVER = "rose-compiler"
_SLOW_CALL_SECONDS = 300.0  # An unoptimised REX takes minutes over <iostream>.

_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"]+)')
_LIBRARY_HEADERS = {"rose.h", "sage3basic.h", "sageBuilder.h", "sageInterface.h", "omp_lowering.h"}
_FILE_NAME = re.compile(r"[\w.+-]+\.\w+")
_COMMAND = re.compile(r'(\w+)[ \t]*\(((?:"(?:\\.|[^"\\])*"|[^"()]|\([^()]*\))*)\)', re.S)
_MAKE_LIST = re.compile(r"(?m)^(\w+)[ \t]*\+?=((?:\\[ \t]*\n|.)*)")
_COMPARED_LIST = re.compile(r"_SEMANTIC_CASES$|_REQUIRED_TO_RUN$")
_LOWERED_LIST = re.compile(r"_BASE_CASES$|_REQUIRED_TO_(?:COMPILE|PASS)$")
_MUST_FAIL = re.compile(r"negative|death|-eq 134", re.I)
_FAILING_NAME = re.compile(r"_(?:invalid|rejected)$")
# The messages with which REX refuses a program in `ast_only`: its own checks', and ompparser's.
_REFUSAL = re.compile(r'(?:REX_OMP_SEMANTIC\[[\w-]+\]|"\^? +\d+:\d+): ([\w ,+-]*\w)')


def draft_config(root: Path) -> Draft | None:
    folder = root / _PROGRAMS
    if not folder.is_dir():
        return None
    sources = list_sources(folder)
    drivers = [path for path in sources if _is_driver(path)]
    programs = [path for path in sources if path not in drivers]
    negatives = _find_negatives(root, programs)
    positives = [path for path in programs if path not in negatives]
    compared = _list_compared(root, positives)
    lowered = _select_listed(root, _LOWERED_LIST, positives)
    lowered += (path for path in positives if "lowering_rodinia" in path.relative_to(root).parts)
    headers = sorted({path.parent for path in folder.rglob("*.h")} - {folder})
    common = {"flags": [f"-I{path}" for path in _relate(root, [folder, *headers])]}
    left_out = [*drivers, *(path for path, message in negatives.items() if not message)]

    def describe(comment: str, paths: Iterable[Path], **settings: Any) -> SuiteDraft:
        return SuiteDraft(comment, {"include": _relate(root, paths), **common, **settings})

    suites = [
        describe("REX must refuse this program.", [path], error=re.escape(message))
        for path, message in negatives.items()
        if message
    ]
    suites += (
        describe("REX's lowering tests run these programs.", compared, compare="sorted"),
        describe(
            "REX's lowering tests only translate these programs.",
            (path for path in lowered if path not in compared),
            **{"up-to": "lowering"},
        ),
        describe(
            "The other programs are parsed and unparsed, whatever version REX's _OPENMP claims.\n"
            "Left out are the drivers that link REX's library, the tests that must break one of\n"
            "its internal checks, and saved lines that have no program of their name.",
            [folder],
            exclude=_relate(root, [*left_out, *_list_orphans(folder, positives)]),
            **{"openmp": "4.5", "up-to": "ast"},
        ),
    )
    command = _find_driver(root)
    advice = () if command else (f"No {_DRIVER} was found here: set 'command' in [compilers.rex].",)
    return Draft(
        "a REX checkout",
        tuple(suite for suite in suites if suite.settings["include"]),
        "rex",
        {"rex": {"kind": "rex", "command": [command or _DRIVER]}},
        _SLOW_CALL_SECONDS,
        advice,
    )


def _relate(root: Path, paths: Iterable[Path]) -> list[str]:
    return [str(path.relative_to(root)) for path in dict.fromkeys(paths)]


def _is_driver(path: Path) -> bool:
    """Whether it is a tool built on REX's library, and so no input for the compiler."""
    return not _LIBRARY_HEADERS.isdisjoint(_INCLUDE.findall(read_text(path)))


def _list_orphans(folder: Path, programs: list[Path]) -> list[Path]:
    used = {path.parent / "referenceResults" / f"rose_{path.name}.output" for path in programs}
    return sorted(set(folder.rglob("referenceResults/rose_*.output")) - used)


def _read_build_files(folders: Iterable[Path], name: str) -> Iterator[str]:
    for folder in folders:
        for path in sorted(folder.rglob(name)):
            yield re.sub(r"(?m)^[ \t]*#.*", "", read_text(path))


def _list_commands(*folders: Path) -> list[tuple[str, str]]:
    """Each CMake command's name, and the text of its arguments."""
    texts = _read_build_files(folders, "CMakeLists.txt")
    return [command for text in texts for command in _COMMAND.findall(text)]


def _select_listed(root: Path, wanted: re.Pattern[str], programs: list[Path]) -> list[Path]:
    """The programs in those lists of the lowering tests whose names match."""
    folders = (root / _LOWERING, root / _PROGRAMS / "lowering_cpu")
    lists = [
        found
        for text in _read_build_files(folders, "Makefile.am")
        for found in _MAKE_LIST.findall(text)
    ]
    lists += (
        (arguments.split()[0], arguments)
        for command, arguments in _list_commands(*folders)
        if command == "set" and arguments.strip()
    )
    names = {n for name, text in lists if wanted.search(name) for n in _FILE_NAME.findall(text)}
    return [path for path in programs if path.name in names and path.parent.name != "cvalidation"]


def _list_compared(root: Path, programs: list[Path]) -> list[Path]:
    """The programs whose output REX's tests compare. In Fortran, that is all but a few."""
    compared = _select_listed(root, _COMPARED_LIST, programs)
    if commands := _list_commands(root / _LOWERING / "fortran"):
        removed = " ".join(text for _, text in commands if text.startswith("REMOVE_ITEM")).split()
        compared += (
            path
            for path in programs
            if LANGUAGE_BY_SUFFIX[path.suffix] == "fortran" and path.name not in removed
        )
    return compared


def _find_negatives(root: Path, programs: list[Path]) -> dict[Path, str | None]:
    """The programs that must fail, each with the message of its refusal if it is one.

    A valid program may also serve a test that corrupts its tree, so any other test outweighs that.
    """
    valid: set[str] = set()
    messages: dict[str, str | None] = {}
    for command, arguments in _list_commands(root / _PROGRAMS, root / _LOWERING):
        names = _FILE_NAME.findall(arguments)
        if _MUST_FAIL.search(command + arguments):
            refusal = _REFUSAL.search(arguments) if command != "set" else None
            messages |= {name: messages.get(name) or (refusal and refusal[1]) for name in names}
        elif command == "set" or command.startswith("add_"):
            valid.update(names)
    return {
        path: messages.get(path.name)
        for path in programs
        if path.name not in valid and (path.name in messages or _FAILING_NAME.search(path.stem))
    }


def _find_driver(root: Path) -> str | None:
    """The newest driver of a build folder, inside the checkout or beside it, that it configured."""
    caches = (*root.glob("*/CMakeCache.txt"), *root.parent.glob("*/CMakeCache.txt"))
    drivers = [
        driver
        for cache in caches
        if os.access(driver := cache.parent / "bin" / _DRIVER, os.X_OK)
        and f"CMAKE_HOME_DIRECTORY:INTERNAL={root}\n" in read_text(cache)
    ]
    newest = max(drivers, key=lambda driver: driver.stat().st_mtime, default=None)
    return os.path.relpath(newest, root) if newest else None
