"""Split a directive into its name and clauses. This reader is tolerant: it refuses nothing."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from msgspec import Struct

from layers.openmp.brackets import PARENTHESES, find_closer, measure_depths
from layers.openmp.specification import CLAUSES, DIRECTIVES, FOLLOWERS

SENTINEL = re.compile(r"\s*(?:#\s*pragma\s+omp\b|(?i:[!c*]\$omp))")

_WORD = (
    r"""\.?\d(?:[eEpP][+-]|'(?=\w)|[\w.])*|[\w$]+|->|\+\+|--|<<|>>|[<>=!+\-*/&|^%]=|&&|\|\||\S"""
)
_TOKEN = re.compile(
    rf"""/\*.*?(?:\*/|$)|//.*|((?:u8|[uUL])?(?:"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)|{_WORD})"""
)
_FORTRAN_TOKEN = re.compile(rf"""!.*|([bozBOZ]?(?:"[^"]*"?|'[^']*'?)|{_WORD})""")
_PHRASES = {tuple(name.split()) for name in DIRECTIVES if " " in name}
_NAME_WORDS = frozenset({"begin", "end", *(word for name in DIRECTIVES for word in name.split())})
_VOCABULARY = _NAME_WORDS | CLAUSES.keys() | {"_".join(phrase) for phrase in _PHRASES}


class Clause(Struct, frozen=True):
    name: str
    tokens: tuple[str, ...] | None = None  # What its parentheses hold, if it has any.

    @property
    def argument(self) -> str:
        return join_tokens(self.tokens or ())

    @property
    def text(self) -> str:
        return self.name if self.tokens is None else f"{self.name}({self.argument})"


class Directive(Struct, frozen=True):
    leaves: tuple[str, ...]  # ("target", "teams"), or ("target data",).
    argument: tuple[str, ...] | None  # The tokens of `critical(name)` and the like.
    clauses: tuple[Clause, ...]
    fortran: bool = False
    boundary: str | None = None  # `begin` or `end`.
    underscored: bool = False  # OpenMP 6.0 writes `target_data` for `target data`.
    unclosed: bool = False  # A parenthesis is never closed.

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.boundary, *self.leaves)))

    @property
    def sentinel(self) -> str:
        return "!$omp" if self.fortran else "#pragma omp"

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
    tokens = _tokenise_fortran(body) if fortran else tokenise(body)
    boundary = tokens.pop(0) if tokens[1:] and tokens[0] in ("begin", "end") else None
    underscored = bool(tokens) and tuple(tokens[0].split("_")) in _PHRASES
    if underscored:
        tokens[:1] = tokens[0].split("_")
    leaves, position = _read_name(tokens)
    argument, position = _read_parentheses(tokens, position)
    clauses = []
    while position < len(tokens):
        name = tokens[position]
        inside, position = _read_parentheses(tokens, position + 1)
        if name != ",":
            clauses.append(Clause(name, inside))
    unclosed = tokens.count("(") > tokens.count(")")
    return Directive(leaves, argument, tuple(clauses), fortran, boundary, underscored, unclosed)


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
    if separator not in tokens:
        return [tuple(tokens)]
    parts: list[list[str]] = [[]]
    questions = 0
    for index, (token, depth) in enumerate(zip(tokens, measure_depths(tokens), strict=True)):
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
        if tuple(tokens[:length]) in _PHRASES:
            return (" ".join(tokens[:length]),), len(tokens[:length])
    leaves = list(tokens[:1])
    while len(leaves) < len(tokens) and tokens[len(leaves)] in FOLLOWERS.get(leaves[-1], ()):
        leaves.append(tokens[len(leaves)])
    return tuple(leaves), len(leaves)


def _read_parentheses(tokens: Sequence[str], start: int) -> tuple[tuple[str, ...] | None, int]:
    if start >= len(tokens) or tokens[start] != "(":
        return None, start
    closer = find_closer(tokens, start, PARENTHESES)
    return tuple(tokens[start + 1 : closer]), min(closer + 1, len(tokens))


def _tokenise_fortran(body: str) -> list[str]:
    """Fold case outside strings, and part `endparalleldo` into its words."""
    tokens: list[str] = []
    words: list[str] = []  # The latest run of words outside parentheses.
    folded = [t if t[0] in "\"'" else t.lower() for t in _FORTRAN_TOKEN.findall(body) if t]
    for token, depth in zip(folded, measure_depths(folded, PARENTHESES), strict=True):
        if depth == 0 and token.isidentifier():
            words.append(token)
        else:
            tokens += [*_part_words(words), token]
            words = []
    return tokens + _part_words(words)


def _part_words(words: list[str]) -> list[str]:
    if _VOCABULARY.issuperset(words):
        return words
    text = "".join(words)
    parted = re.findall("|".join(sorted(_VOCABULARY, key=lambda w: (-len(w), w))), text)
    return parted if "".join(parted) == text else words
