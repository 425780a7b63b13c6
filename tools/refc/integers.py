"""The integer arithmetic with which constants are folded, in directives and in C alike."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

_WIDEST = 64  # In bits.
_OCTAL = re.compile("0[0-7]+")


def _divide(left: int, right: int) -> int:
    """Divide as C does, towards zero."""
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - _divide(left, right) * right,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "**": lambda left, right: int(left ** min(right, _WIDEST)),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
TESTS: dict[str, Callable[[int, int], int]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}
_BINARY = ARITHMETIC | TESTS


def read_integer(digits: str) -> int:
    """Read a literal of any base, without its suffix."""
    digits = digits[:80]  # Python refuses to read very long ones.
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    return int(digits) if digits.isdigit() else int(digits, 0)


def apply_unary(sign: str, value: int) -> int | None:
    return {"-": -value, "+": value, "~": ~value, "!": int(not value)}.get(sign)


def apply_binary(sign: str, left: int, right: int) -> int | None:
    """Compute without overflow. The result is None where the language leaves it undefined."""
    if sign not in _BINARY or (sign in ("<<", ">>") and right not in range(_WIDEST)):
        return None
    try:
        return int(_BINARY[sign](left, right))
    except ZeroDivisionError:
        return None
