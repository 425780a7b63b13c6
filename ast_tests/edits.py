"""Find a statement that an unparser changed in one thing, or dropped.

That thing is an operator, a literal, a type, a variable, `static`, or how operators are grouped.
Unparsers respell freely, but no respelling has this form: the statement computes something else.
"""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from layers.integers import read_integer
from layers.openmp.directives import join_tokens, tokenise
from layers.programs.c_text import find_child, parse, read_node
from layers.programs.preprocessing import Source

# Stands for `__LINE__` on both sides, since an unparser may move a line, or expand the macro.
ANY_LINE = "987654321"

_FAMILIES = (
    {"<", "<=", ">", ">=", "==", "!="},
    {"+", "-", "*", "/", "%"},
    {"=", "+=", "-=", "*=", "/="},
    {"++", "--"},
    {"&&", "||", "&", "|", "^"},
    {"<<", ">>"},
    {"char", "short", "int", "long", "float", "double"},
    {"break", "continue"},
)
_EFFECTS = {"(", "[", ".", "->", "=", "+=", "-=", "*=", "/=", "++", "--"}  # After a first name.
_CHAINS = ("+", "*", "&&", "||", "&", "|", "^")
_KEYWORDS = ("if", "for", "while", "switch", "return", "sizeof", "static_assert", "void", "int")
_MAY_BE_CAST = re.compile(r"\( \w+ \) [-+*&]")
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


def find_sure_edit(source: Source, unparsed: Source) -> tuple[Piece, Piece | None] | None:
    """Return a statement and what became of it, which is None if it was dropped."""
    ours, theirs = list(_split(source)), list(_split(unparsed))
    sides = [piece.words for piece in ours], [piece.words for piece in theirs]
    for _, start, stop, first, last in difflib.SequenceMatcher(None, *sides).get_opcodes():
        if stop - start == last - first:
            for old, new in zip(ours[start:stop], theirs[first:last], strict=True):
                if _changes_meaning(old.words, new.words) or _is_regrouped(old, new):
                    return old, new
        elif first == last:
            for old in filter(_has_effect, ours[start:stop]):
                # It may have moved, as into the header of a loop.
                if _count_name(old, theirs) < _count_name(old, ours):
                    return old, None
    return _find_rounding(ours, theirs)


def _has_effect(piece: Piece) -> bool:
    """Whether it is a call or an assignment, and so no declaration."""
    name, *rest = piece.tokens
    return _is_own_name(name) and bool(rest) and rest[0] in _EFFECTS


def _count_name(piece: Piece, pieces: list[Piece]) -> int:
    return sum(other.tokens.count(piece.tokens[0]) for other in pieces)


def _is_regrouped(old: Piece, new: Piece) -> bool:
    """Whether parentheses that were added or dropped give an operator other operands."""
    if old.tokens == new.tokens or old.words != new.words:
        return False
    # Without the declarations, `(T) - x` may be a cast or a difference.
    if any(_MAY_BE_CAST.search(" ".join(piece.tokens)) for piece in (old, new)):
        return False
    roots = [parse(f"void f() {{ {' '.join(piece.tokens)}; }}") for piece in (old, new)]
    if any(root.has_error for root in roots):
        return False
    before, after = ({*_list_operations(root)} for root in roots)
    return before != after


def _list_operations(node: Node, outer: str = "") -> Iterator[tuple[str, ...]]:
    """Yield each binary operator with the words that it spans. A chain of one counts once."""
    operator = outer if node.type == "parenthesized_expression" else ""
    if node.type == "binary_expression":
        operator = find_child(node, "operator").type
        if operator != outer or operator not in _CHAINS:
            yield operator, *(t for t in tokenise(read_node(node)) if t not in ("(", ")"))
    for child in node.named_children:
        yield from _list_operations(child, operator)


def _find_rounding(ours: list[Piece], theirs: list[Piece]) -> tuple[Piece, Piece] | None:
    """Find a constant that is printed with too few digits, even in a respelled statement."""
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
    for segment in (segment for segment in source.segments if not segment.system):
        for number, line in enumerate(segment.text.split("\n"), segment.line):
            if line.lstrip().startswith("#"):
                continue
            for token in tokenise(line):
                ends_header = token == ")" and tokens.count("(") == tokens.count(")")
                if token not in (";", "{", "}") and not ends_header:
                    tokens.append(token)
                elif tokens:
                    yield Piece(tuple(tokens), segment.file, number)
                    tokens = []


def _exchanges_variables(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether they differ only in names that a subscript, a member or an assignment follows.

    An unparser may put another name for a type or a constant, but these are variables.
    """
    if len(old) != len(new) or old == new:
        return False
    words = zip(old, new, (*old[1:], ""), strict=True)
    return all(
        before == after or (following in _EFFECTS and _is_own_name(before) and _is_own_name(after))
        for before, after, following in words
    )


def _is_own_name(token: str) -> bool:
    return token.isidentifier() and not token.startswith("_") and token not in _KEYWORDS


def _changes_meaning(old: Sequence[str], new: Sequence[str]) -> bool:
    if _exchanges_variables(old, new):
        return True
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [(old[i:j], new[k:m]) for tag, i, j, k, m in opcodes if tag != "equal"]
    match edits:
        case [([before], [after])]:
            is_swap = any({before, after} <= family for family in _FAMILIES)
            if is_swap and "long" in (before, after):  # `long long` may be spelled `long int`.
                return old.count("long") + new.count("long") == 1
            # `assert` quotes code, with the names of its file and function.
            is_text = _are_plain_strings(before, after) and not any(
                "assert" in word for word in old
            )
            return is_swap or is_text or _differ_in_value(before, after)
        case [([], ["+" | "-", term])] | [(["+" | "-", term], [])]:
            return bool(_read_number(term))
        case [(["static"], [])]:  # A function's later declarations need not repeat the word.
            return "=" in old
    return False


def _are_plain_strings(before: str, after: str) -> bool:
    """Whether both are strings without escapes that an unparser may respell."""
    strings = (token.replace("\\n", "") for token in (before, after))
    return all(string.startswith('"') and "\\" not in string for string in strings)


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
