"""Write small pieces of CUDA C++. A statement is a list of lines."""

from __future__ import annotations

from collections.abc import Iterable

Lines = list[str]


def write_block(lines: Iterable[str], head: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), "}"]


def govern(head: str, statement: Lines) -> Lines:
    """Put a statement under `if (…)` or the like, in one pair of braces."""
    inner = statement[1:-1]
    is_block = statement[:1] == ["{"] and all(line.startswith("  ") for line in inner)
    return [f"{head} {{", *statement[1:]] if is_block else write_block(statement, head)


def bracket(expression: str) -> str:
    """Make an expression safe as an operand."""
    return expression if expression.replace("_", "a").isalnum() else f"({expression})"
