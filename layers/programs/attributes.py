"""Respell `[[omp::directive(…)]]` and `[[omp::sequence(…)]]` as pragmas.

OpenMP gives both forms one meaning, so whatever reads a `Source` needs to know only pragmas.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from layers.openmp.associations import find_association
from layers.openmp.brackets import find_closer, split_outside
from layers.openmp.directives import read_directive
from layers.programs.c_lexemes import LITERAL
from layers.programs.source import Segment

_MENTION = re.compile(r"\b_{0,2}omp_{0,2}\s*:")
_OPENING = re.compile(rf"{LITERAL}|^[ \t]*#.*|(?P<attribute>\[\s*\[)", re.M)
_PIECE = re.compile(rf"{LITERAL}|\w+|\s+|.")
_USING = re.compile(r"\s*using\s+_{0,2}omp_{0,2}\s*:")
_ATTRIBUTE = re.compile(
    r"\s*(?P<namespace>_{0,2}omp_{0,2}\s*::\s*)?_{0,2}(?P<kind>directive|sequence)_{0,2}"
    r"\s*\((?P<argument>.*)\)\s*",
    re.S,
)
_COMMA_AFTER_NAME = re.compile(r"^([\w ]+),")
_EMPTY_STATEMENT = re.compile(r"[ \t]*;")


def respell_attributes(segments: Sequence[Segment]) -> tuple[Segment, ...]:
    return tuple(part for segment in _join_broken(segments) for part in _respell(segment))


def _join_broken(segments: Sequence[Segment]) -> list[Segment]:
    """Rejoin an attribute that GCC cut with line markers, around a system header's macro."""
    joined: list[Segment] = []
    for segment in segments:
        last = joined[-1] if joined else None
        if last and not last.system and last.file == segment.file and _ends_inside(last.text):
            breaks = "\n" * (segment.line - last.line - last.text.rstrip().count("\n"))
            joined[-1] = replace(last, text=f"{last.text.rstrip()} {breaks}{segment.text}")
        else:
            joined.append(segment)
    return joined


def _ends_inside(text: str) -> bool:
    _, opening, rest = text.rpartition("[[")
    return bool(opening and _MENTION.search(rest)) and rest.count("]") < rest.count("[") + 2


def _respell(segment: Segment) -> Iterator[Segment]:
    """Cut a segment at each attribute, so that the code after it keeps its line."""
    text, done, line = segment.text, 0, segment.line
    may_have_some = not segment.system and _MENTION.search(text)
    for opening in _OPENING.finditer(text) if may_have_some else ():
        if not opening["attribute"] or opening.start() < done:
            continue
        end = find_closer(text, opening.start(), "[]") + 1
        inside = text[opening.end() : end - 1].rstrip().removesuffix("]")
        using = _USING.match(inside)
        attributes = inside[using.end() :] if using else inside
        directives = list(_list_directives(attributes, in_namespace=using is not None))
        if not directives:
            continue
        is_alone = find_association(read_directive(directives[-1])) not in ("block", "loop")
        if is_alone and (empty := _EMPTY_STATEMENT.match(text, end)):
            end = empty.end()
        before = text[done : opening.start()]
        if before.strip():
            yield replace(segment, line=line, text=before.rstrip() + "\n")
        line += before.count("\n")
        for directive in directives:
            yield replace(segment, line=line, text=f"#pragma omp {directive}\n")
        line += text.count("\n", opening.start(), end)
        done = end
    if text[done:].strip():
        yield replace(segment, line=line, text=text[done:])


def _list_directives(attributes: str, *, in_namespace: bool) -> Iterator[str]:
    for pieces in split_outside(_PIECE.findall(attributes), ","):
        found = _ATTRIBUTE.fullmatch("".join(pieces))
        if not found or not (in_namespace or found["namespace"]):
            continue
        if found["kind"] == "sequence":
            yield from _list_directives(found["argument"], in_namespace=True)
        else:
            yield _COMMA_AFTER_NAME.sub(r"\1 ", re.sub(r"\s*\n\s*", " ", found["argument"])).strip()
