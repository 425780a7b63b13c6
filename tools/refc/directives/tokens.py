"""Scan a directive into tokens, and cut runs of tokens at their top-level punctuation.

No word is reserved: `simd` or `to` is a keyword only where the parser expects one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from refc.brackets import CLOSER_OF, MAX_DEPTH, match_bracket, track_depth
from refc.directives.model import DirectiveError, Language, Span

MAX_LENGTH = 64 << 10

_LONGEST_TEMPLATE = 64  # In tokens.
_C_QUOTED = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')"""
_FORTRAN_QUOTED = r"""(?:"(?:""|[^"])*"|'(?:''|[^'])*')"""
_C_TOKEN = rf"""\s*(?:
    (?P<string>(?:u8|[uUL])?R?{_C_QUOTED})
  | (?P<number>\.?[0-9](?:[eEpP][+-]|'\w|[\w.])*)
  | (?P<word>[\w$]+)
  | (?P<symbol>%s->|\+\+|--|<<=?|>>=?|&&|\|\||[-+*/%%&|^<>=!]=|\S))"""
_TOKEN = {
    "c": re.compile(_C_TOKEN % "", re.X),
    "c++": re.compile(_C_TOKEN % r"::|\.\.\.|<=>|->\*|\.\*|", re.X),
    "fortran": re.compile(
        rf"""\s*(?:
            (?P<string>[bozBOZ]?{_FORTRAN_QUOTED}|\.(?i:true|false)\.(?:_\w+)?)
          | (?P<number>(?:[0-9]+(?:\.(?![A-Za-z]+\.)[0-9]*)?|\.[0-9]+)
                       (?:[eEdD][+-]?[0-9]+)?(?:_\w+)?)
          | (?P<word>[^\W\d][\w$]*)
          | (?P<symbol>\.[A-Za-z]+\.|::|\*\*|//|[=/<>]=|\S))""",
        re.X,
    ),
}
_SPLICE = re.compile(r"((?:\\\r?\n)+)(\w*)")
_C_COMMENT = re.compile(rf"(\b\d[\w']*|{_C_QUOTED}|['\"].*)|/\*.*?(?:\*/|(\Z))|//[^\n]*", re.S)
_FORTRAN_COMMENT = re.compile(rf"({_FORTRAN_QUOTED})|!.*")


class Lexeme(NamedTuple):
    kind: str  # word, number, string or symbol.
    text: str  # In lower case for Fortran.
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Run:
    """Consecutive tokens with balanced brackets. An empty run still knows where it stands."""

    tokens: list[Lexeme]
    source: str
    language: Language
    end: int  # Where the token after it starts.

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> Run:
        stop = part.indices(len(self.tokens))[1]
        end = self.tokens[stop].start if stop < len(self.tokens) else self.end
        return Run(self.tokens[part], self.source, self.language, end)

    @property
    def span(self) -> Span:
        if not self.tokens:
            return Span(self.end, self.end)
        return Span(self.tokens[0].start, self.tokens[-1].end)

    @property
    def words(self) -> str:
        return " ".join(token.text for token in self.tokens)

    def peek(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def is_word(self, index: int) -> bool:
        return 0 <= index < len(self.tokens) and self.tokens[index].kind == "word"

    def refuse(self, message: str, suggestion: str | None = None) -> DirectiveError:
        return DirectiveError(message, self.span.start + 1, suggestion)

    def find_closer(self, opener: int) -> int:
        distance = match_bracket(token.text for token in self.tokens[opener:])
        assert distance is not None  # `scan` has checked the brackets.
        return opener + distance

    def find_separators(self, separator: str) -> Iterator[int]:
        """Find the separators that no bracket encloses and no conditional operator claims."""
        texts = [token.text for token in self.tokens]
        questions = 0
        for index, depth in enumerate(track_depth(texts)):
            text = texts[index]
            if depth:
                continue
            if text == "?":
                questions += 1
            elif questions and text == ":":
                questions -= 1
            elif not questions and text == separator:
                yield index

    def split(self, separator: str) -> list[Run]:
        parts, start = [], 0
        for index in self.find_separators(separator):
            parts.append(self[start:index])
            start = index + 1
        return [*parts, self[start:]]

    def partition(self, separator: str) -> tuple[Run | None, Run]:
        """Split at the first separator. Without one, the first part is None."""
        index = next(self.find_separators(separator), None)
        return (None, self) if index is None else (self[:index], self[index + 1 :])

    def find_call(self) -> Run | None:
        """Find what the parentheses hold, if this run is exactly `word(...)`."""
        if self.is_word(0) and self.peek(1) == "(" and self.find_closer(1) == len(self) - 1:
            return self[2:-1]
        return None


def scan(text: str, start: int, language: Language) -> Run:
    """Scan from `start`. The run's source has blanks in place of comments, so columns hold."""
    source = text[:start] + _blank_comments(text[start:], language, start)
    tokens = []
    for found in _TOKEN[language].finditer(source.rstrip(), start):
        kind = str(found.lastgroup)
        if found[kind] in ("'", '"'):
            raise DirectiveError("the quote is empty or never closed", found.start(kind) + 1)
        spelling = found[kind].lower() if language == "fortran" else found[kind]
        tokens.append(Lexeme(kind, spelling, found.start(kind), found.end()))
    _check_brackets(tokens)
    if language == "c++":
        tokens = _join_qualified_names(tokens, source)
    return Run(tokens, source, language, tokens[-1].end if tokens else start)


def suggest(word: str, choices: Iterable[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word.lower()[:80], sorted(choices), 1, 0.7)), None)


def _blank_comments(text: str, language: Language, offset: int) -> str:
    def blank(found: re.Match[str]) -> str:
        if found.lastindex == 2:
            raise DirectiveError("the comment is never closed", offset + found.start() + 1)
        return found[1] or " " * len(found[0])

    if language == "fortran":
        return _FORTRAN_COMMENT.sub(blank, text)
    # A splice may part a word, so its blanks go after the word.
    joined = _SPLICE.sub(lambda found: found[2] + " " * len(found[1]), text)
    return _C_COMMENT.sub(blank, joined)


def _check_brackets(tokens: list[Lexeme]) -> None:
    opened: list[Lexeme] = []
    for token in tokens:
        if token.text in CLOSER_OF:
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                message = f"brackets nest deeper than the limit of {MAX_DEPTH}"
                raise DirectiveError(message, token.start + 1)
        elif token.text in CLOSER_OF.values() and (
            not opened or CLOSER_OF[opened.pop().text] != token.text
        ):
            raise DirectiveError(f"this '{token.text}' closes nothing", token.start + 1)
    if opened:
        raise DirectiveError(f"this '{opened[-1].text}' is never closed", opened[-1].start + 1)


def _join_qualified_names(tokens: list[Lexeme], source: str) -> list[Lexeme]:
    """Make one word of `std::array<int, 2>::size`, whose commas and colons separate nothing."""
    texts = [token.text for token in tokens]
    is_word = [token.kind == "word" for token in tokens] + [False, False]
    joined, index = [], 0
    while index < len(tokens):
        first = tokens[index]
        if first.text == "::" and is_word[index + 1]:
            index += 1
        while is_word[index]:
            index = _skip_template_arguments(texts, index)
            if texts[index + 1 : index + 2] != ["::"] or not is_word[index + 2]:
                break
            index += 2
            if texts[index] == "template" and is_word[index + 1]:
                index += 1
        end = tokens[index].end
        whole = Lexeme("word", source[first.start : end], first.start, end)
        joined.append(first if end == first.end else whole)
        index += 1
    return joined


def _skip_template_arguments(texts: list[str], name: int) -> int:
    """Find the `>` that ends a name's template arguments, or return `name` if it has none.

    Without scope, `<` is taken to open them if no operand follows the matching `>`.
    """
    if texts[name + 1 : name + 2] != ["<"]:
        return name
    angles = 0
    following = texts[name + 1 : min(name + _LONGEST_TEMPLATE, len(texts) - 1)]
    for index, brackets in enumerate(track_depth(following), name + 1):
        text = texts[index]
        if brackets < 0 or (not brackets and text in ("&&", "||", "?", ":", "=", ";")):
            break
        if not brackets:
            angles += {"<": 1, ">": -1, ">>": -2}.get(text, 0)
        if angles <= 0:
            operand_follows = re.match(r"""[\w"'~]|!$|\+\+|--""", texts[index + 1])
            return name if angles or operand_follows else index
    return name
