"""Rewrite preprocessed text so that each line of Clang's dump names one place in the source.

In a dump, what a macro yields has the line of the macro's definition, and a `_Pragma` has none. So
Clang dumps its own preprocessed output instead, in which every directive has a line to itself.
"""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from layers.openmp.directives import SENTINEL
from layers.programs.preprocessing import Segment

FILE_NAME = "flat"


class FlatText(Struct, frozen=True):
    lines: list[str]
    places: dict[int, tuple[str, int]]  # The file and line of each line outside system headers.
    directives: list[int]  # The lines that are the user's directives.
    header_lines: int  # So many lines hold the system headers that come before any directive.


def flatten(segments: Sequence[Segment]) -> FlatText:
    lines: list[str] = []
    places: dict[int, tuple[str, int]] = {}
    directives: list[int] = []
    header_lines = 0
    for segment in segments:
        mark = " 3" if segment.system else ""
        lines.append(f'# {len(lines) + 2} "{FILE_NAME}"{mark}')
        added = segment.text.rstrip("\n").split("\n")
        if not segment.system:
            for offset, text in enumerate(added):
                places[len(lines) + offset + 1] = segment.file, segment.line + offset
                if text.lstrip().startswith("#") and SENTINEL.match(text):
                    directives.append(len(lines) + offset + 1)
        lines += added
        if segment.system and not directives:
            header_lines = len(lines)
    return FlatText(lines, places, directives, header_lines)
