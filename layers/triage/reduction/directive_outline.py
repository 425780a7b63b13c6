"""Outline OpenMP directives, in any language: their leaves, clauses, modifiers and list items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from layers.openmp.associations import find_association
from layers.openmp.directives import Directive, read_directive
from layers.openmp.entries import Trait
from layers.openmp.specification import CLAUSES_OF, FOLLOWERS, list_clauses
from layers.triage.reduction.edits import Change, Edit, Span, replace_span
from layers.triage.reduction.masks import find_brackets, split_list
from layers.triage.reduction.outline import Fragment, Siblings, SourceOutline

_DIRECTIVE = re.compile(
    r"(?m)^(?P<sentinel>[ \t]*(?:#[ \t]*pragma[ \t]+omp\b|!\$omp\b)|[c*]\$omp).*"
)
_WORD = re.compile(r"[\s,]*(\w+)(?:\s*(\())?")


@dataclass(eq=False)
class Word:
    """A leaf or a clause. Its span starts where the word before it ends."""

    name: str
    span: Span
    argument: Span | None


@dataclass(eq=False)
class DirectiveLine:
    span: Span
    directive: Directive
    words: list[Word]
    end: DirectiveLine | None = None  # Its `end` directive.

    @property
    def takes_statement(self) -> bool:
        return find_association(self.directive) in ("block", "loop")

    @property
    def name_words(self) -> list[Word]:
        return self.words[: 1 if self.directive.underscored else len(self.directive.name.split())]

    @property
    def clauses(self) -> list[Word]:
        return self.words[len(self.name_words) :]


def outline_directives(outline: SourceOutline, part: Span) -> list[DirectiveLine]:
    """Add the directives of one file, and return them."""
    pragmas = [
        _read_pragma(outline.code, match) for match in _DIRECTIVE.finditer(outline.code, *part)
    ]
    openers: list[DirectiveLine] = []
    for pragma in pragmas:
        if pragma.directive.boundary != "end":
            openers.append(pragma)
        elif opener := _find_opener(openers, pragma):
            opener.end = pragma
    items = [Fragment(p.span, partners=(p.end.span,) if p.end else ()) for p in openers]
    outline.add_row(Siblings("directives", items))
    for pragma in pragmas:
        outline.add_row(Siblings("clauses", [Fragment(clause.span) for clause in pragma.clauses]))
        for word in pragma.words:
            if word.argument:
                _outline_argument(outline, word.argument, word.name)
    for pragma in openers:
        outline.rewrites["clauses"] += _drop_leaves(pragma)
    return pragmas


def _read_pragma(code: str, match: re.Match[str]) -> DirectiveLine:
    words = []
    position, end = match.end("sentinel"), match.start() + len(match[0].rstrip())
    while word := _WORD.match(code, position, end):
        argument = find_brackets(code[:end], word.start(2)) if word[2] else None
        span = Span(position, min(argument.end + 1, end) if argument else word.end())
        words.append(Word(word[1], span, argument))
        position = span.end
    return DirectiveLine(Span(match.start(), end), read_directive(match[0]), words)


def _find_opener(openers: list[DirectiveLine], end: DirectiveLine) -> DirectiveLine | None:
    alike = (p for p in reversed(openers) if p.directive.leaves == end.directive.leaves)
    return next((pragma for pragma in alike if not pragma.end), None)


def _outline_argument(outline: SourceOutline, argument: Span, clause: str) -> None:
    """Outline the list on each side of a colon: modifiers, items or a step."""
    code, is_reduction = outline.code, clause in list_clauses(Trait.REDUCES)
    parts = [] if "::" in argument.read(code) else split_list(code, argument, ":")
    for part in parts or [argument]:
        if len(items := split_list(code, part)) > 1:
            outline.add_row(
                Siblings("clauses", [Fragment(item) for item in items], has_commas=True)
            )
    if len(parts) > 1 and not is_reduction:
        outline.rewrites["clauses"].append(replace_span(Span(argument.start, parts[1].start)))


def _drop_leaves(pragma: DirectiveLine) -> Iterator[Edit]:
    """Drop the first or last leaves of a compound directive, with their clauses."""
    leaves = pragma.directive.leaves
    count = len(leaves)
    if count != len(pragma.name_words) or pragma.directive.boundary:
        return
    ranges = [range(first, last) for first in range(count) for last in range(first + 1, count + 1)]
    for kept in sorted(ranges, key=len)[:-1]:
        if kept.stop < count - 1 and leaves[kept.stop - 1] in FOLLOWERS:
            continue  # The loop would be left to a construct that doesn't divide it.
        taken = {clause for index in kept for clause in CLAUSES_OF.get(leaves[index], ())}
        names = [pragma.name_words, *([pragma.end.name_words[1:]] if pragma.end else [])]
        dropped = [word for words in names for i, word in enumerate(words) if i not in kept]
        dropped += (clause for clause in pragma.clauses if clause.name not in taken)
        yield Edit(tuple(Change(word.span) for word in dropped))
