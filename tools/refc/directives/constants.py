"""Fold a directive's expressions that are made of literals alone, which takes no scope or type."""

from __future__ import annotations

import re

from refc.directives.model import Clause, Expression, Modifier
from refc.integers import ARITHMETIC, apply_binary, apply_unary, read_integer

_INTEGER = re.compile(r"(?i)(0x[\da-f]{1,16}|0b[01]{1,64}|\d{1,20})(?:[ulz]*|_\w+)")
_LIMIT = 1 << 64


def evaluate_integer(expression: Expression) -> int | None:
    """Fold an expression. The result is None if it depends on a name, a type or an overflow."""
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
    match node.kind:
        case "literal" if not node.operator.startswith("'"):
            found = _INTEGER.fullmatch(node.operator.replace("'", ""))
            return read_integer(found[1]) if found else None
        case "parentheses":
            return operands[0]
        case "unary" if node.operator in ("+", "-"):
            return apply_unary(node.operator, *operands)
        case "binary" if node.operator in ARITHMETIC:
            return apply_binary(node.operator, *operands)
    return None
