"""Changes to a text, by position."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def read(self, text: str) -> str:
        return text[self.start : self.end]

    def trim(self, text: str) -> Span:
        """Leave out the blanks at both ends."""
        part = self.read(text)
        start = self.start + len(part) - len(part.lstrip())
        return Span(start, start + len(part.strip()))


class Change(NamedTuple):
    span: Span
    text: str = ""


class Edit(NamedTuple):
    """Changes that are tried together. The first is the one that the edit is remembered by."""

    changes: tuple[Change, ...]
    cut: Span | None = None  # For a run of deleted items: from the first to the last.

    def list_in_order(self) -> list[Change]:
        """Sort the changes. What two of them share belongs to the one that starts first."""
        ordered: list[Change] = []
        for span, text in sorted(
            self.changes, key=lambda c: (c.span.start, c.span.start != c.span.end, -c.span.end)
        ):
            reached = ordered[-1].span.end if ordered else 0
            if span.start >= reached or span.end > reached:
                ordered.append(Change(Span(max(span.start, reached), span.end), text))
        return ordered

    def apply(self, text: str) -> str:
        pieces, position = [], 0
        for change in self.list_in_order():
            pieces += [text[position : change.span.start], change.text]
            position = change.span.end
        return "".join(pieces) + text[position:]

    def move(self, spans: Iterable[Span]) -> list[Span]:
        """Where spans of the old text are in the new one."""
        changes = self.list_in_order()

        def move_position(position: int) -> int:
            shift = 0
            for (start, end), text in changes:
                if start >= position:
                    break
                shift += (len(text) if end <= position else 0) - (min(end, position) - start)
            return position + shift

        return [Span(*map(move_position, span)) for span in spans]


def replace_span(span: Span, text: str = "") -> Edit:
    return Edit((Change(span, text),))


def keep_only(outer: Span, *inner: Span, gap: str = "") -> Edit:
    """Replace a span by some of its parts, with `gap` around each."""
    borders = [outer.start, *(position for span in inner for position in span), outer.end]
    return Edit(
        tuple(Change(Span(*pair), gap) for pair in zip(borders[::2], borders[1::2], strict=True))
    )
