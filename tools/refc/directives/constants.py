"""Fold integer expressions that are made of literals alone."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from refc.directives.model import Clause, Expression, Modifier

_INTEGER = re.compile(r"(?i)(0x[\da-f]{1,16}|0b[01]{1,64}|\d{1,20})(?:[ulz]*|_\w+)")
_LIMIT = 1 << 64


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_UNARY: dict[str, Callable[[int], int]] = {"": int, "+": int, "-": operator.neg}
_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - _divide(left, right) * right,
    "<<": lambda left, right: left << min(right, 65),
    ">>": operator.rshift,
    "**": lambda left, right: int(left ** min(right, 65)),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def evaluate_integer(expression: Expression) -> int | None:
    """The value, or None if it depends on a name, a type or an overflow."""
    values: list[int] = []
    has_unsigned = False
    for node in reversed(list(expression.walk())):
        operands = [values.pop() for _ in node.operands]
        has_unsigned |= node.kind == "literal" and "u" in node.operator.lower()
        value = _evaluate_node(node, operands)
        if value is None or abs(value) >= _LIMIT or (has_unsigned and value < 0):
            return None
        values.append(value)
    return values[0]


def evaluate_argument(holder: Clause | Modifier | None) -> int | None:
    return evaluate_integer(holder.expression) if holder and holder.expression else None


def _evaluate_node(node: Expression, operands: list[int]) -> int | None:
    if node.kind == "literal" and (found := _INTEGER.fullmatch(node.operator.replace("'", ""))):
        digits = found[1]
        if node.operator.startswith("'"):
            return None
        is_octal = re.fullmatch("0[0-7]+", digits)
        return int(digits, 8 if is_octal else 10 if digits.isdigit() else 0)
    if node.kind in ("unary", "parentheses") and node.operator in _UNARY:
        return _UNARY[node.operator](*operands)
    if node.kind == "binary" and node.operator in _BINARY:
        try:
            return _BINARY[node.operator](*operands)
        except (ZeroDivisionError, ValueError):
            return None
    return None
