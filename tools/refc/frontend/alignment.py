"""Match preprocessed tokens with the text that they came from, so that output can be edits to it.

The source is cut into logical lines. On each, what is no macro use must appear unchanged among
the tokens that the preprocessor gave that line, and the tokens between belong to the macro uses.
Where that leaves a choice, neighbouring uses count as one. Text that gave no token (comments, `#`
lines, inactive branches) is kept before the next token.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from refc.brackets import measure_depth, track_depth
from refc.diagnostics import make_unsupported
from refc.frontend.preprocessor import Inclusion, Preprocessed, read_source
from refc.frontend.tokens import OPENMP, OTHER_PRAGMA, TOKEN_PATTERN, WORDS
from refc.tree import MacroUse, Token

_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)|//(?:\\\n|[^\n])*"
_STRING = r""""(?:\\(?s:.)|[^"\\\n])*"|'(?:\\(?s:.)|[^'\\\n])*'"""
_HASH_LINE = rf"\#(?:{_COMMENT}|{_STRING}|\\[ \t]*\n|[^\n])*"
_PIECE = re.compile(rf"(\n)|{_COMMENT}|\\[ \t]*\n|({_HASH_LINE})|({TOKEN_PATTERN})")
_COMMENTS = re.compile(rf"({_COMMENT})|{TOKEN_PATTERN}")
_HASH_LINES = re.compile(rf"{_COMMENT}|({_HASH_LINE})|{TOKEN_PATTERN}")
_LINE_CONTROL = re.compile(r"#\s*(?:line\s+)?(\d+)")
_PRAGMA_ONCE = re.compile(r"#\s*pragma\s+once\b")
_BUILT_IN_MACROS: dict[str, bool | None] = dict.fromkeys(
    "__LINE__ __FILE__ __DATE__ __TIME__ __TIMESTAMP__ __COUNTER__ __BASE_FILE__ __FILE_NAME__"
    " __INCLUDE_LEVEL__".split(),
    False,
)
_BUILT_IN_MACROS["_Pragma"] = True


class Word(NamedTuple):
    """A token of the source, a `#` line, or a whole macro use."""

    text: str
    start: int
    end: int
    is_macro: bool = False


class LogicalLine(NamedTuple):
    words: list[Word]
    first: int
    last: int


def list_comments(text: str) -> list[str]:
    return list(filter(None, _COMMENTS.findall(text)))


def replace_words(text: str, replacements: Mapping[str, str]) -> str:
    """Replace whole tokens, outside comments and strings."""
    return _COMMENTS.sub(lambda found: replacements.get(found[0], found[0]), text)


def list_hash_lines(text: str) -> list[str]:
    return list(filter(None, _HASH_LINES.findall(text)))


def align(preprocessed: Preprocessed) -> str:
    """Give the tokens their source text, and return the text that follows the last.

    If a header holds a directive or a part of a function, the user's headers replace their
    `#include` lines.
    """
    for index, token in enumerate(preprocessed.tokens):
        token.index = index
    inlines = _must_inline_headers(preprocessed)
    return _Aligner(preprocessed.main, preprocessed.own_macros, "", inline_headers=inlines).run()


def _must_inline_headers(preprocessed: Preprocessed) -> bool:
    tokens = preprocessed.tokens
    if all(token.type != OPENMP for token in tokens):
        return False
    own = set(preprocessed.main.tokens)
    depths = track_depth(token.value if token in own else "" for token in tokens)
    return any(
        token not in own and (depth or token.type == OPENMP)
        for token, depth in zip(tokens, depths, strict=True)
    )


class _Aligner:
    def __init__(
        self, inclusion: Inclusion, own_macros: set[str], pending: str, *, inline_headers: bool
    ):
        self._own_macros = own_macros
        self._inclusion, self._inline_headers = inclusion, inline_headers
        self._source = read_source(inclusion.path)
        self._pending = pending  # Text for the next token, which ends where `_taken` begins.
        self._taken = 0
        self._macros = dict(_BUILT_IN_MACROS)
        self._changes = inclusion.macros[::-1]
        self._shift = 0  # What a `#line` adds to the lines that follow it.

    def run(self) -> str:
        tokens = self._inclusion.tokens
        position = 0
        for line in self._read_lines():
            start = position
            while position < len(tokens) and line.first <= tokens[position].lineno <= line.last:
                position += 1
            if line.words[0].text.startswith("#"):
                self._align_hash_line(line, tokens[start:position])
            elif position > start:
                self._align_line(line.words, tokens[start:position])
        if position < len(tokens):
            message = "can't find this token in the source, whose lines are renumbered"
            raise make_unsupported("line control", message, tokens[position])
        return self._take_text(len(self._source))

    def _take_text(self, end: int) -> str:
        text = self._pending + self._source[self._taken : end]
        self._pending, self._taken = "", end
        return text

    def _read_lines(self) -> Iterator[LogicalLine]:
        """Yield the lines that hold any word. A macro's arguments hold several together."""
        source = self._source
        words: list[Word] = []
        number, counted = 1, 0
        first, depth = 1, 0
        for piece in _PIECE.finditer(f"{source}\n"):
            if not piece[1]:
                if piece.lastindex:
                    if not words:
                        self._apply_macro_changes(first + self._shift)
                    depth = self._add_word(words, Word(piece[0], *piece.span()), depth)
                continue
            number += source.count("\n", counted, piece.start())
            counted = piece.start()
            if words and (depth or self._awaits_arguments(words[-1], piece.end())):
                if not self._has_no_tokens(first + self._shift, number + self._shift):
                    continue
                depth = 0  # An inactive branch need not close its parentheses.
            if words:
                yield LogicalLine(words, first + self._shift, number + self._shift)
            words, first = [], number + 1

    def _has_no_tokens(self, first: int, last: int) -> bool:
        tokens = self._inclusion.tokens
        index = bisect_left(tokens, first, key=lambda token: token.lineno)
        return not self._shift and (index == len(tokens) or tokens[index].lineno > last)

    def _awaits_arguments(self, word: Word, position: int) -> bool:
        if not self._macros.get(word.text):
            return False
        pieces = _PIECE.finditer(self._source, position)
        return next((p[0] for p in pieces if p.lastindex and not p[1]), "") == "("

    def _apply_macro_changes(self, line: int) -> None:
        while self._changes and self._changes[-1][0] < line:
            self._macros.update(self._changes.pop()[1])

    def _add_word(self, words: list[Word], word: Word, depth: int) -> int:
        """Append a word or extend a macro use, and return how many of its parentheses are open."""
        previous = words[-1] if words else None
        if previous and (depth or (word.text == "(" and self._may_take_arguments(previous))):
            words[-1] = Word("(", previous.start, word.end, is_macro=True)
            # The preprocessor pairs no other brackets in a macro's arguments.
            return depth + measure_depth([word.text]) if word.text in ("(", ")") else depth
        words.append(word._replace(is_macro=True) if self._macros.get(word.text) is False else word)
        return 0

    def _may_take_arguments(self, word: Word) -> bool:
        # What a macro use gives may end in the name of a macro with parameters.
        return word.is_macro or bool(self._macros.get(word.text))

    def _align_hash_line(self, line: LogicalLine, tokens: list[Token]) -> None:
        word = line.words[0]
        includes = self._inclusion.includes
        included = [includes[n] for n in range(line.first, line.last + 1) if n in includes]
        if tokens and tokens[0].type in (OPENMP, OTHER_PRAGMA):
            tokens[0].lineno = line.first + self._count_lines_before(word)
            self._spell(tokens[0], word)
        elif self._inline_headers and (included or _PRAGMA_ONCE.match(word.text)):
            self._pending = self._take_text(word.start)
            self._taken = word.end
            if included and included[0]:
                self._pending = _Aligner(
                    included[0], self._own_macros, self._pending, inline_headers=True
                ).run()
        elif control := _LINE_CONTROL.match(word.text):
            self._shift += int(control[1]) - line.last - 1

    def _count_lines_before(self, word: Word) -> int:
        """Count the lines of a comment that begins above a `#` line and ends on it."""
        line_start = self._source.rfind("\n", 0, word.start) + 1
        if "*/" not in self._source[line_start : word.start]:
            return 0
        return self._source.count("\n", self._source.rfind("/*", 0, word.start), word.start)

    def _align_line(self, words: list[Word], tokens: list[Token]) -> None:
        for word, start, end in _match(words, [token.value for token in tokens]):
            if not word.is_macro:
                self._spell(tokens[start], word)
            elif end > start:
                made = tokens[start:end]
                text = self._source[word.start : word.end]
                is_library = self._own_macros.isdisjoint(WORDS.findall(text))
                use = MacroUse(text, made[0].index, made[-1].index, is_library)
                self._spell(made[0], word)
                for token in made:
                    token.spelling, token.macro, token.column = None, use, made[0].column

    def _spell(self, token: Token, word: Word) -> None:
        token.before = self._take_text(word.start)
        token.spelling = word.text
        token.column = word.start - self._source.rfind("\n", max(word.start - 500, 0), word.start)
        self._taken = word.end


def _match(words: list[Word], values: list[str]) -> list[tuple[Word, int, int]]:
    """Give each word its range of tokens."""
    runs: list[list[Word]] = [[]]  # The plain words before, between and after the macro uses.
    uses: list[Word] = []
    for word in words:
        if not word.is_macro:
            runs[-1].append(word)
        elif uses and not runs[-1]:
            uses[-1] = uses[-1]._replace(end=word.end)
        else:
            uses.append(word)
            runs.append([])
    places = _place_runs([[word.text for word in run] for run in runs], values)
    if places is None:
        return [(Word("", words[0].start, words[-1].end, is_macro=True), 0, len(values))]
    matched: list[tuple[Word, int, int]] = []
    opened: Word | None = None
    position = 0
    for run, place, use in zip(runs, places, [None, *uses], strict=True):
        opened = opened or use
        if place is None:
            continue
        if opened and use:
            matched.append((opened._replace(end=use.end), position, place))
        matched += [(word, index, index + 1) for index, word in enumerate(run, place)]
        opened, position = None, place + len(run)
    return matched


def _place_runs(runs: list[list[str]], values: list[str]) -> list[int | None] | None:
    """Find where each run starts. It has no place if its earliest and its latest differ."""
    if len(runs) == 1:
        return [0] if runs[0] == values else None
    end = len(values) - len(runs[-1])
    if end < len(runs[0]) or values[: len(runs[0])] != runs[0] or values[end:] != runs[-1]:
        return None
    if len(runs) == 2:
        return [0, end]
    # Macros nearly always close their brackets, so a run keeps its depth.
    depths = [0, *track_depth(values)]
    wanted = [0, *accumulate(map(measure_depth, runs))]
    middle = range(1, len(runs) - 1)

    def find(run: int, candidates: range) -> int | None:
        text, depth = runs[run], wanted[run]
        fitting = (
            i for i in candidates if depths[i] == depth and values[i : i + len(text)] == text
        )
        return next(fitting, None)

    earliest: list[int] = []
    position = len(runs[0])
    for run in middle:
        found = find(run, range(position, end - len(runs[run]) + 1))
        if found is None:
            return [0, *(None for _ in middle), end]
        earliest.append(found)
        position = found + len(runs[run])
    places: list[int | None] = [end]
    position = end
    for run in reversed(middle):
        latest = find(run, range(position - len(runs[run]), -1, -1))
        assert latest is not None
        places.append(latest if latest == earliest[run - 1] else None)
        position = latest
    return [0, *reversed(places)]
