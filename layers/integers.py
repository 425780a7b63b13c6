"""C's integer literals and operators. Every constant that the checks fold is computed here."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

_LITERAL = re.compile(r"(?i)(0x[\da-f]{1,32}|0b[01]{1,128}|\d{1,40})[ulz]*")
_WORD_BITS = 64


def read_integer(literal: str) -> int | None:
    """Return the value of a literal in any base and with any suffix, or None for other text."""
    match = _LITERAL.fullmatch(literal.replace("'", "")) if literal[:1].isdigit() else None
    if not match:
        return None
    digits = match[1]
    if re.fullmatch("0[0-7]+", digits):
        return int(digits, 8)
    return int(digits, 10 if digits.isdigit() else 0)


def apply_operator(symbol: str, left: int, right: int) -> int | None:
    """Return `left symbol right`, or None if C has no such operator or leaves it undefined."""
    if symbol not in _OPERATORS or (symbol in ("/", "%") and right == 0):
        return None
    if symbol in ("<<", ">>") and not 0 <= right < _WORD_BITS:
        return None
    return int(_OPERATORS[symbol](left, right))


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def _divide(left: int, right: int) -> int:
    """Round towards zero, as C and Fortran do."""
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}
