"""What can be cut from a program, in any language, and which names each piece declares.

Names are matched by their spelling within a scope. That is only a guess, which saves trials: every
edit is judged by real compilers before it is kept.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from layers.triage.reduction.edits import Change, Edit, Span

Kind = Literal[
    "statements", "directives", "blocks", "clauses", "lists", "names", "expressions", "numbers"
]

DIRECTIVE = re.compile(r"(?i)pragma\W+omp\b|\$omp\b|\bomp ?::")
NAME = re.compile(r"\b[A-Za-z_]\w*")


@dataclass(eq=False)
class Fragment:
    """A function, a statement, a directive, a clause or an item of a list."""

    span: Span
    names: frozenset[str] = frozenset()  # What it declares.
    scope: Span | None = None  # Where those names can be used. None is the whole program.
    is_disposable: bool = False  # It has no effect, so it goes when its last use goes.
    partners: tuple[Span, ...] = ()  # They go with it, as an `end` directive does.
    has_parts: bool = False  # Each of its names has an item of its own too.
    row: Siblings | None = None


@dataclass(eq=False)
class Siblings:
    """Neighbouring items, any run of which may be deleted."""

    kind: Kind
    items: list[Fragment]
    has_commas: bool = False
    owner: Span | None = None  # What to delete when no item is left.


@dataclass
class Routine:
    name: str
    span: Span
    parameters: list[Span]
    parameter_names: list[str]
    statements: Span  # Without a last `return`.
    result: Span | None = None
    is_fortran: bool = False
    # In Fortran, where they stand apart: each declaration, with its declarators.
    declarations: list[tuple[Span, list[Span]]] = field(default_factory=list)


class SourceOutline:
    """What can be cut from `text`, whose mask is `code`. A language's reader fills it."""

    def __init__(self, text: str, code: str):
        self.text, self.code = text, code
        self.rows: list[Siblings] = []
        self.rewrites: dict[Kind, list[Edit]] = defaultdict(list)
        self.functions: list[Routine] = []
        self.aliases: list[tuple[Fragment, Span]] = []  # A constant, macro or type, and its value.
        self.roots: set[str] = set()  # Names that are used from outside, such as `main`.
        # Where a loop's counter or a parameter hides an outer declaration of its name.
        self.inner_scopes: dict[str, list[Span]] = defaultdict(list)
        self._uses: dict[Fragment, list[int]] = {}
        self._weights: dict[Fragment, float] = {}

    def add_row(self, row: Siblings) -> None:
        for item in row.items:
            item.row = row
        if row.items:
            self.rows.append(row)

    def find_uses(self, name: str, scope: Span | None = None) -> list[int]:
        """Where a name stands, apart from its declarations and from scopes that hide it."""
        places = self._places.get(name, [])
        if scope:
            places = places[bisect_left(places, scope.start) : bisect_left(places, scope.end)]
        declarers = self._declarers.get(name, ())
        own = _Cover(item.span for item in declarers if len(item.names) == 1 or not item.has_parts)
        inner = [*self.inner_scopes[name], *(item.scope for item in declarers if item.scope)]
        hidden = _Cover(
            span for span in inner if not scope or (span != scope and scope.holds(span))
        )
        return [place for place in places if place not in own and place not in hidden]

    def weigh(self, item: Fragment) -> float:
        """Its length, with its share of the functions that it calls."""
        if item not in self._weights:
            self._weights[item] = weight = float(item.span.end - item.span.start)
            for name in set(NAME.findall(item.span.read(self.code))) - item.names:
                for called in self._declarers.get(name, ()):
                    if called.is_disposable and not called.scope:
                        weight += self.weigh(called) / max(len(self._list_uses(called)), 1)
            self._weights[item] = weight
        return self._weights[item]

    def delete(self, items: Sequence[Fragment]) -> Edit | None:
        """Delete the items, but for those that declare what the rest of the program uses."""
        doomed = [item for item in items if self.roots.isdisjoint(item.names)]
        while doomed:
            gone = _Cover(item.span for item in doomed)
            free = [item for item in doomed if all(use in gone for use in self._list_uses(item))]
            if len(free) == len(doomed):
                changes = tuple(map(Change, self.list_deleted_spans(doomed)))
                return Edit(changes, Span(doomed[0].span.start, doomed[-1].span.end))
            doomed = free
        return None

    def add_orphans(self, edit: Edit) -> Edit:
        """Also delete the declarations whose last use the edit deletes."""
        spans = fresh = [change.span for change in edit.changes]
        written = " ".join(change.text for change in edit.changes)
        kept = {*self.roots, *NAME.findall(written), *NAME.findall(written.lower())}
        orphans: list[Fragment] = []
        while fresh:
            gone = _Cover(spans)
            names = {name for span in fresh for name in NAME.findall(span.read(self.code))}
            suspects = {item for name in names for item in self._declarers.get(name, ())}
            found = [
                item
                for item in suspects
                if self._may_vanish(item)
                and item.span.start not in gone
                and kept.isdisjoint(item.names)
                if (uses := self._list_uses(item)) and all(use in gone for use in uses)
            ]
            orphans += found
            fresh = [item.span for item in found]
            spans = [*spans, *fresh]
        return Edit((*edit.changes, *map(Change, self.list_deleted_spans(orphans))), edit.cut)

    def list_deleted_spans(self, items: Sequence[Fragment]) -> Iterator[Span]:
        """The items, with their partners and their commas."""
        rows: dict[Siblings | None, list[Fragment]] = defaultdict(list)
        for item in items:
            rows[item.row].append(item)
            yield item.span
            yield from item.partners
        for row, deleted in rows.items():
            if row and row.owner and len(deleted) == len(row.items):
                yield row.owner
            elif row and row.has_commas:
                yield from _list_commas(row.items, set(deleted))

    def _may_vanish(self, item: Fragment) -> bool:
        """Whether it may go with its last use.

        Unless the program is run, a function's directives matter even if nothing calls it.
        """
        return item.is_disposable and bool(
            self.roots or not DIRECTIVE.search(self.text, *item.span)
        )

    def _list_uses(self, item: Fragment) -> list[int]:
        if item not in self._uses:
            self._uses[item] = [p for name in item.names for p in self.find_uses(name, item.scope)]
        return self._uses[item]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for match in NAME.finditer(self.code):
            places[match[0]].append(match.start())
        return places

    @cached_property
    def _declarers(self) -> dict[str, list[Fragment]]:
        declarers = defaultdict(list)
        for item in (item for row in self.rows for item in row.items):
            for name in item.names:
                declarers[name].append(item)
        return declarers


class _Cover:
    """The positions inside any of some spans."""

    def __init__(self, spans: Iterable[Span]):
        self._borders: list[int] = []
        for start, end in sorted(spans):
            if self._borders and start <= self._borders[-1]:
                self._borders[-1] = max(self._borders[-1], end)
            else:
                self._borders += [start, end]

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._borders, position) % 2 == 1


def _list_commas(items: Sequence[Fragment], deleted: set[Fragment]) -> Iterator[Span]:
    """List the commas to delete: all but those between two items that are kept."""
    last_kept = max((i for i, item in enumerate(items) if item not in deleted), default=0)
    for index, item in enumerate(items[:-1]):
        if item in deleted or index >= last_kept:
            yield Span(item.span.end, items[index + 1].span.start)
