"""Find a statement that an unparser changed in one operator, number or `static`, and nothing else.

Unparsers respell freely, but none of their respellings has this form: such a statement computes
something else.
"""

from __future__ import annotations

import difflib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from layers.integers import read_integer
from layers.openmp.directives import join_tokens, tokenise
from layers.programs.preprocessing import Source

# Stands for `__LINE__` on both sides, since an unparser may move a line, or expand the macro.
ANY_LINE = "987654321"

_FAMILIES = (
    {"<", "<=", ">", ">=", "==", "!="},
    {"+", "-", "*", "/", "%"},
    {"=", "+=", "-=", "*=", "/="},
    {"++", "--"},
    {"&&", "||"},
)
_FLOAT_PRECISION = 1e-7
_ROUNDING = 1e-5  # C++ streams print six digits unless they are told otherwise.


class Piece(NamedTuple):
    """A statement, or one part of a loop's header."""

    tokens: tuple[str, ...]
    file: str
    line: int

    @property
    def words(self) -> tuple[str, ...]:
        """Without parentheses, which an unparser adds and drops."""
        return tuple(token for token in self.tokens if token not in ("(", ")"))

    def __str__(self) -> str:
        return join_tokens(self.tokens)


def find_sure_edit(source: Source, unparsed: Source) -> tuple[Piece, Piece] | None:
    ours, theirs = list(_split(source)), list(_split(unparsed))
    sides = [piece.words for piece in ours], [piece.words for piece in theirs]
    for _, start, stop, first, last in difflib.SequenceMatcher(None, *sides).get_opcodes():
        if stop - start == last - first:
            for old, new in zip(ours[start:stop], theirs[first:last], strict=True):
                if _changes_meaning(old.words, new.words):
                    return old, new
    return _find_rounding(ours, theirs)


def _find_rounding(ours: list[Piece], theirs: list[Piece]) -> tuple[Piece, Piece] | None:
    """A constant that is printed with too few digits, in a statement that is also respelled."""
    written, printed = (
        {
            number: (token, piece)
            for piece in side
            for token in piece.tokens
            if isinstance(number := _read_number(token), float)
        }
        for side in (ours, theirs)
    )
    new = sorted(printed.keys() - written.keys())
    for number in sorted(written.keys() - printed.keys()):
        token, piece = written[number]
        near = [printed[other] for other in new if math.isclose(number, other, rel_tol=_ROUNDING)]
        if near and all(_differ_in_value(token, other) for other, _ in near):
            return piece, near[0][1]
    return None


def _split(source: Source) -> Iterator[Piece]:
    tokens: list[str] = []
    for segment in source.segments:
        lines = [] if segment.system else segment.text.split("\n")
        for number, line in enumerate(lines, segment.line):
            for token in () if line.lstrip().startswith("#") else tokenise(line):
                if token not in (";", "{", "}"):
                    tokens.append(token)
                elif tokens:
                    yield Piece(tuple(tokens), segment.file, number)
                    tokens = []


def _changes_meaning(old: Sequence[str], new: Sequence[str]) -> bool:
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [(old[i:j], new[k:m]) for tag, i, j, k, m in opcodes if tag != "equal"]
    match edits:
        case [([before], [after])]:
            is_swap = any({before, after} <= family for family in _FAMILIES)
            return is_swap or _differ_in_value(before, after)
        case [([], ["+" | "-", term])] | [(["+" | "-", term], [])]:
            return bool(_read_number(term))
        case [(["static"], [])]:  # A function's later declarations need not repeat the word.
            return "=" in old
    return False


def _differ_in_value(before: str, after: str) -> bool:
    old, new = _read_number(before), _read_number(after)
    if old is None or new is None or ANY_LINE in (before, after):
        return False
    is_float = isinstance(old, float) and before.lower().endswith("f")
    return not math.isclose(old, new, rel_tol=_FLOAT_PRECISION) if is_float else old != new


def _read_number(token: str) -> float | None:
    if (integer := read_integer(token)) is not None:
        return integer
    try:
        return float(token.rstrip("fFlL")) if token[0] in "0123456789." else None
    except ValueError:
        return None
