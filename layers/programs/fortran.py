"""Find the directives and statements of a Fortran program, in free or fixed form.

No Fortran compiler is needed. A file whose suffix is in capitals goes through the C preprocessor
first, in its traditional mode, as it does in Fortran compilers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from layers.cases import Program
from layers.programs.preprocessing import (
    ActiveDirective,
    Segment,
    Source,
    run_preprocessor,
    split_segments,
)
from layers.toolchains import Tool

_FREE_SENTINEL = re.compile(r"\s*!\$omp(?=[\s&])", re.I)
_FIXED_SENTINEL = re.compile(r"[!c*]\$omp", re.I)
_CODE = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^!"'])*""")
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


def read_fortran(program: Program, text: str, tool: Tool, timeout: float) -> Source:
    segments: tuple[Segment, ...] = (Segment(str(program.path), 1, text, False),)
    files: list[str] = []
    if program.path.suffix[1].isupper():
        output = run_preprocessor(program, tool, timeout, "-traditional-cpp", "-x", "c")
        segments, files = split_segments(output)
    directives = tuple(
        ActiveDirective(f"!$omp {line.text}", line.file, line.line)
        for line in join_lines(segments, is_fixed_form(program.path.suffix))
        if line.is_directive
    )
    includes = tuple(file for file in files if file != str(program.path))
    return Source(program.path, "fortran", text, segments, directives, includes)


def is_fixed_form(suffix: str) -> bool:
    return suffix.lower() in (".f", ".for")


def join_lines(segments: tuple[Segment, ...], fixed: bool) -> list[LogicalLine]:
    lines: list[LogicalLine] = []
    for segment in segments:
        for number, piece in () if segment.system else _split(segment, fixed):
            if piece.continues and lines and lines[-1].is_directive == piece.is_directive:
                lines[-1] = lines[-1]._replace(text=lines[-1].text + piece.text)
            else:
                lines.append(LogicalLine(piece.text, segment.file, number, piece.is_directive))
    return [line._replace(text=line.text.strip()) for line in lines]


def _split(segment: Segment, fixed: bool) -> Iterator[tuple[int, _Piece]]:
    is_open = False
    for number, line in enumerate(segment.text.split("\n"), segment.line):
        piece = _read_fixed(line) if fixed else _read_free(line, is_open)
        if piece and piece.text.strip():
            is_open = not fixed and piece.text.rstrip().endswith("&")
            yield number, piece._replace(text=piece.text.rstrip()[:-1]) if is_open else piece


def _read_free(line: str, continues: bool) -> _Piece:
    sentinel = _FREE_SENTINEL.match(line)
    code = _drop_comment(line[sentinel.end() :] if sentinel else re.sub(r"^\s*!\$ ", "", line))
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
