"""Split a directive into its name and clauses. This reader is tolerant: it refuses nothing."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from msgspec import Struct

SENTINEL = re.compile(r"\s*(?:#\s*pragma\s+omp\b|(?i:[!c*]\$omp))")

_TOKEN = re.compile(
    r"""/\*.*?\*/|//.*|(\w*"(?:\\.|[^"\\])*"|\w*'(?:\\.|[^'\\])*'|\.?\d(?:[eEpP][+-]|[\w.])*"""
    r"""|[\w$]+|->|\+\+|--|<<|>>|[<>=!+\-*/&|^%]=|&&|\|\||\S)"""
)
_PHRASES = (
    "target enter data,target exit data,target data,target update,cancellation point,"
    "declare simd,declare target,declare reduction,declare mapper,declare variant,"
    "declare induction,task iteration"
)
_WORDS = {tuple(phrase.split()) for phrase in _PHRASES.split(",")}
_WORKSHARING = {"for", "do", "sections", "workshare", "single", "loop", "master", "masked"}
# The leaves that may follow each leaf in a compound directive's name.
_FOLLOWERS = {
    "target": {"teams", "parallel", "simd", "loop"},
    "teams": {"distribute", "loop", "parallel", "workdistribute"},
    "distribute": {"parallel", "simd"},
    "parallel": _WORKSHARING,
    "master": {"taskloop"},
    "masked": {"taskloop"},
    "single": {"taskloop"},
    "taskloop": {"simd"},
    "for": {"simd"},
    "do": {"simd"},
}


class Clause(Struct, frozen=True):
    name: str
    tokens: tuple[str, ...] | None = None  # What its parentheses hold, if it has any.

    @property
    def argument(self) -> str:
        return join_tokens(self.tokens or ())


class Directive(Struct, frozen=True):
    leaves: tuple[str, ...]  # ("target", "teams"), or ("target data",).
    argument: tuple[str, ...] | None  # The tokens of `critical(name)` and the like.
    clauses: tuple[Clause, ...]
    fortran: bool = False
    boundary: str | None = None  # `begin` or `end`.

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.boundary, *self.leaves)))

    def find_all(self, name: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name == name]

    def find(self, name: str) -> Clause | None:
        return next(iter(self.find_all(name)), None)


@functools.lru_cache(maxsize=4096)
def read_directive(text: str) -> Directive:
    """Read one logical line. Fortran is folded to lower case."""
    sentinel = SENTINEL.match(text)
    fortran = sentinel is not None and "$" in sentinel[0]
    body = text[sentinel.end() :] if sentinel else text
    tokens = tokenise(_normalise_fortran(body) if fortran else body)
    if tokens and (spelled := tuple(tokens[0].split("_"))) in _WORDS:
        tokens[:1] = spelled  # OpenMP 6.0 writes `target_data` for `target data`.
    boundary = tokens.pop(0) if tokens[1:] and tokens[0] in ("begin", "end") else None
    if boundary and (spelled := tuple(tokens[0].split("_"))) in _WORDS:
        tokens[:1] = spelled
    leaves, position = _read_name(tokens)
    argument, position = _read_parentheses(tokens, position)
    clauses = []
    while position < len(tokens):
        name = tokens[position]
        inside, position = _read_parentheses(tokens, position + 1)
        if name != ",":
            clauses.append(Clause(name, inside))
    return Directive(leaves, argument, tuple(clauses), fortran, boundary)


def tokenise(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token]


def join_tokens(tokens: Sequence[str]) -> str:
    """Print tokens with a space only where two would otherwise run together."""
    text = ""
    for token in tokens:
        if text and (re.fullmatch(r"\w\w|\+\+|--|&&", text[-1] + token[0]) or text[-1] == ","):
            text += " "
        text += token
    return text


def split_tokens(tokens: Sequence[str], separator: str) -> list[tuple[str, ...]]:
    """Split at a comma or a colon that no bracket encloses, and no `?` or `::` claims."""
    parts: list[list[str]] = [[]]
    depth = questions = 0
    for index, token in enumerate(tokens):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        claimed = depth > 0
        if not claimed and token == "?":
            questions += 1
        elif not claimed and token == ":":
            claimed = ":" in (*tokens[max(index - 1, 0) : index], *tokens[index + 1 : index + 2])
            if questions and not claimed:
                questions, claimed = questions - 1, True
        if token == separator and not claimed:
            parts.append([])
        else:
            parts[-1].append(token)
    return [tuple(part) for part in parts]


def _read_name(tokens: Sequence[str]) -> tuple[tuple[str, ...], int]:
    for length in (3, 2):
        if tuple(tokens[:length]) in _WORDS:
            return (" ".join(tokens[:length]),), len(tokens[:length])
    leaves = list(tokens[:1])
    while len(leaves) < len(tokens) and tokens[len(leaves)] in _FOLLOWERS.get(leaves[-1], ()):
        leaves.append(tokens[len(leaves)])
    return tuple(leaves), len(leaves)


def _read_parentheses(tokens: Sequence[str], start: int) -> tuple[tuple[str, ...] | None, int]:
    if start >= len(tokens) or tokens[start] != "(":
        return None, start
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] == "(") - (tokens[index] == ")")
        if depth == 0:
            return tuple(tokens[start + 1 : index]), index + 1
    return tuple(tokens[start + 1 :]), len(tokens)


def _normalise_fortran(body: str) -> str:
    """Fold case outside strings, drop a comment, and part `endparalleldo` into its words."""
    pieces = re.split(r"""("[^"]*"|'[^']*')""", body)
    text = ""
    for index, piece in enumerate(pieces):
        code, comment, _ = (piece, "", "") if index % 2 else piece.lower().partition("!")
        text += code
        if comment:
            break
    words = {"end", "critical", "atomic", "ordered", "task", "taskgroup", "workdistribute", "simd"}
    words |= {*_FOLLOWERS, *_WORKSHARING, *(word for phrase in _WORDS for word in phrase)}
    word = "|".join(sorted(words, key=len, reverse=True))
    name = re.match(rf"\s*(?:(?:{word})\s*)+(?![\w])", text)
    return " ".join(re.findall(word, name[0])) + " " + text[name.end() :] if name else text
