"""Anchor the paths in flags, and sort those of other suites by which compilers know them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from layers.cases import Language

_PATH_FLAGS = ("-I", "-L", "-isystem", "-iquote", "-include")
_PORTABLE = r"-[DUILl].+|-O[0-3]?|-g|-pthread|-march=.*|-f(?:no-)?(?:fast-math|PIC|pic)"
_PORTABLE_C = re.compile(
    rf"{_PORTABLE}|-Os|-std=(?:c|gnu)(?:\+\+)?\w\w|-m(?:sse|avx|fma|cx16).*"
    r"|-f(?:no-)?(?:wrapv|common|rtti|exceptions|(?:un)?signed-char|strict-aliasing)"
)
_PORTABLE_FORTRAN = re.compile(rf"{_PORTABLE}|-cpp|-f(?:fixed-form|free-form|default-\w+-8)")
# The layers turn OpenMP on themselves, and check no warning and no dump.
_UNUSED = re.compile(
    r"-fopenmp(?:=\w+|-simd)?|-w|-W(?!l,).*|-pedantic.*|-fdump-.*|-fopt-info.*|-save-temps"
    r"|--save-temps|-lomp|-lgomp"
)


def anchor_flags(flags: Iterable[str], folder: Path) -> list[str]:
    """Make the paths in flags absolute, since compilers run in a scratch folder."""
    anchored = []
    words = iter(flags)
    for word in words:
        if word in ("-D", "-U"):
            anchored.append(word + next(words, ""))
        elif flag := next((flag for flag in _PATH_FLAGS if word.startswith(flag)), None):
            path = os.path.normpath(folder / (word.removeprefix(flag) or next(words, "")))
            anchored += [flag + path] if len(flag) == 2 else [flag, path]
        else:
            anchored.append(word)
    return anchored


def drop_link_flags(flags: Iterable[str]) -> list[str]:
    """Keep the flags that a compiler takes when it doesn't link."""
    return [flag for flag in flags if not flag.startswith(("-l", "-L", "-Wl,"))]


def sort_flags(
    flags: Iterable[str], folder: Path, language: Language
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Part the flags that any compiler takes from those that only the test's home may know."""
    known = _PORTABLE_FORTRAN if language == "fortran" else _PORTABLE_C
    portable: list[str] = []
    home: list[str] = []
    words = iter(anchor_flags(flags, folder))
    for word in words:
        if word in _PATH_FLAGS:
            portable += [word, next(words, "")]
        elif word == "--param":
            home.append(f"{word}={next(words, '')}")
        elif not _UNUSED.fullmatch(word):
            (portable if known.fullmatch(word) else home).append(word)
    return tuple(portable), tuple(home)
