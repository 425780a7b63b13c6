"""Split a Fortran program into its directives and statements, in free or fixed form."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from layers.cases import Program
from layers.errors import UsageError
from layers.files import read_text
from layers.programs.source import Segment

_INCLUDE = re.compile(r"""^[ \t]*include[ \t]*(["'])(.+?)\1[ \t]*(?:!.*)?$""", re.I | re.M)
_PATH_FLAGS = {"-isystem", "-iquote", "-include"}
_FREE_SENTINEL = re.compile(r"\s*!\$omp", re.I)
_FIXED_SENTINEL = re.compile(r"[!c*]\$omp", re.I)
_CODE = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^!"'])*""")
_BARE_RETURN = re.compile(rb"\r[ \t]*[!-~]")
_LAST_FIXED_COLUMN = 72


class LogicalLine(NamedTuple):
    """A directive or a line of statements, with its continuations joined and comments dropped."""

    text: str
    file: str
    line: int
    is_directive: bool


class _Piece(NamedTuple):
    text: str
    is_directive: bool
    continues: bool  # It goes on with the line before.


def is_fixed_form(suffix: str, flags: Sequence[str] = ()) -> bool:
    chosen = [flag for flag in flags if flag in ("-ffixed-form", "-ffree-form")]
    return chosen[-1] == "-ffixed-form" if chosen else suffix.lower() in (".f", ".for")


def list_preprocessor_flags(flags: Sequence[str]) -> Iterator[str]:
    """Keep the macros and search paths, since a C compiler may refuse Fortran's other flags."""
    for previous, flag in pairwise(("", *flags)):
        if flag.startswith(("-D", "-U", "-I")) or {previous, flag} & _PATH_FLAGS:
            yield flag


def read_plain_file(path: Path) -> str:
    """Read a file that no preprocessor sees, and whose line ends a compiler must therefore know."""
    text = read_text(path)
    if found := _BARE_RETURN.search(raw := path.read_bytes()):
        message = (
            "a line ends in a bare carriage return, which Fortran compilers take for no line end; "
            "save the file with LF or CRLF line ends"
        )
        raise UsageError(message, path, raw.count(b"\n", 0, found.start()) + 1)
    return text


def splice_includes(segments: Sequence[Segment], program: Program) -> tuple[Segment, ...]:
    """Replace `include` lines with their files. One not found, such as `omp_lib.h`, stays."""
    folders = [program.path.parent, *(Path(f[2:]) for f in program.flags if f.startswith("-I"))]

    def splice(segment: Segment, around: tuple[Path, ...]) -> Iterator[Segment]:
        done, line = 0, segment.line
        for found in _INCLUDE.finditer(segment.text):
            places = (folder / found[2] for folder in (Path(segment.file).parent, *folders))
            path = next((place for place in places if place.is_file()), None)
            if path and path.resolve() not in around:
                yield replace(segment, line=line, text=segment.text[done : found.start()])
                included = Segment(os.path.normpath(path), 1, read_plain_file(path), segment.system)
                yield from splice(included, (*around, path.resolve()))
                line += segment.text.count("\n", done, found.end())
                done = found.end()
        yield replace(segment, line=line, text=segment.text[done:])

    return tuple(part for segment in segments for part in splice(segment, ()))


def join_lines(segments: tuple[Segment, ...], *, fixed: bool) -> list[LogicalLine]:
    lines: list[LogicalLine] = []
    for segment in segments:
        for number, piece in () if segment.system else _split(segment, fixed=fixed):
            if piece.continues and lines and lines[-1].is_directive == piece.is_directive:
                lines[-1] = lines[-1]._replace(text=lines[-1].text + piece.text)
            else:
                lines.append(LogicalLine(piece.text, segment.file, number, piece.is_directive))
    return [line._replace(text=line.text.strip()) for line in lines]


def _split(segment: Segment, *, fixed: bool) -> Iterator[tuple[int, _Piece]]:
    is_open = False
    for number, line in enumerate(segment.text.split("\n"), segment.line):
        piece = _read_fixed(line) if fixed else _read_free(line, continues=is_open)
        if piece and piece.text.strip():
            is_open = not fixed and piece.text.rstrip().endswith("&")
            yield number, piece._replace(text=piece.text.rstrip()[:-1]) if is_open else piece


def _read_free(line: str, *, continues: bool) -> _Piece:
    sentinel = _FREE_SENTINEL.match(line)
    if sentinel and not continues and not line[sentinel.end() :][:1].isspace():
        sentinel = None  # Only a continuation line may lack the blank, so this is a comment.
    code = _drop_comment(
        line[sentinel.end() :] if sentinel else re.sub(r"^\s*!\$(?=[\s&])", "", line)
    )
    return _Piece(re.sub(r"^\s*&", "", code), sentinel is not None, continues)


def _read_fixed(line: str) -> _Piece | None:
    is_directive = _FIXED_SENTINEL.match(line) is not None
    if re.match(r"[!c*]\$[ \d]{3}", line, re.I):  # Conditional compilation.
        line = "  " + line[2:]
    if not is_directive and line[:1] in "cC*!dD#":
        return None
    line = re.sub(r"^([^\t]{0,5})\t", lambda start: start[1].ljust(6), line)[:_LAST_FIXED_COLUMN]
    if not is_directive and "!" in line[:5]:
        return None
    continues = line[5:6] not in ("", " ", "0")
    label = (
        "" if is_directive or continues else line[:6].rstrip("0") if line[5:6] == "0" else line[:6]
    )
    return _Piece(label + _drop_comment(line[6:]), is_directive, continues)


def _drop_comment(text: str) -> str:
    code = _CODE.match(text)
    return code[0] if code else text
