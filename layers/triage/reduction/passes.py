"""The edits of each kind, in the order of trying: the largest cut comes first."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from layers.triage.reduction.edits import Change, Edit, Span
from layers.triage.reduction.outline import Fragment, Kind, SourceOutline
from layers.triage.reduction.substitutions import list_inlinings

_INTEGER = re.compile(r"(?<![\w.])[1-9]\d*(?=[uUlL]*\b(?!\.))")
_LOOP_HEAD = re.compile(r"\b(?:for *\([^;]*;[^;]*;|do\b.*=.*)")
_SMALL_BOUNDS = (2, 16)


def list_edits(outline: SourceOutline, kind: Kind) -> Iterator[Edit]:
    runs = [run for row in outline.rows if row.kind == kind for run in _halve(row.items)]
    runs.sort(key=lambda run: -sum(map(outline.weigh, run)))
    for run in runs:
        row = run[0].row
        leaves_nothing = row and row.has_commas and not row.owner and len(run) == len(row.items)
        if not leaves_nothing and (edit := outline.delete(run)):
            yield edit
    yield from sorted(outline.rewrites[kind], key=_measure_growth)
    if kind == "names":
        yield from list_inlinings(outline)
    elif kind == "numbers":
        yield from _lower_bounds(outline.code)


def focus_on(outline: SourceOutline, place: Span) -> Edit | None:
    """Delete all but the statements around a place, and what those need."""
    rows = (row for row in outline.rows if row.kind == "statements")
    around = (row for row in rows if any(item.span.overlaps(place) for item in row.items))
    others = [item for row in around for item in row.items if not item.span.overlaps(place)]
    return outline.delete(others)


def _halve(items: Sequence[Fragment]) -> Iterator[Sequence[Fragment]]:
    yield items
    if half := len(items) // 2:
        yield from _halve(items[half:])
        yield from _halve(items[:half])


def _measure_growth(edit: Edit) -> int:
    return sum(len(text) - (span.end - span.start) for span, text in edit.changes)


def _lower_bounds(code: str) -> Iterator[Edit]:
    """Lower a number everywhere at once, since an array's size and its loops' bounds must agree."""
    places: dict[int, list[Span]] = defaultdict(list)
    for match in _INTEGER.finditer(code):
        places[int(match[0])].append(Span(*match.span()))
    loop_heads = [set(map(int, _INTEGER.findall(head))) for head in _LOOP_HEAD.findall(code)]
    for number in sorted(places, reverse=True):
        heads = (head for head in loop_heads if number in head)
        start = max((other for head in heads for other in head if other < number), default=0)
        for lower in (*_SMALL_BOUNDS, *([number // 10] if number >= 1000 else [])):
            if start < lower <= number // 2:  # No loop is left empty.
                yield Edit(tuple(Change(span, str(lower)) for span in places[number]))
