"""What the messages of each family of compilers mean for the directive on their line."""

from __future__ import annotations

import re
from collections.abc import Iterable

# Warnings that say that a part of the directive was not understood, and so was dropped.
REFUSING_WARNINGS = {
    "clang": r"\bignor(?:ed|ing)\b|\bskipped\b|^expected |valid .* clauses start"
    r"|^more than one .* clause",
    "gcc": r"^ignoring |must be positive|^unknown property|must be non-neg|^too many .* clauses"
    r"|lower bound .* bigger than upper",
    "flang": r"\bignored\b|^Unrecognized|must be a positive",
}
# Errors that blame the directive's surroundings, and so prove nothing about it.
ABOUT_CONTEXT = {
    "clang": r"region cannot be|orphaned 'omp|must be a for loop|statement after|for loops after",
    "gcc": r"may not be closely nested|must be closely nested|in outer context|in enclosing"
    r"|for statement expected|not enough perfectly nested loops",
    "flang": r"closely nested|nested inside|strictly nested|DO loop must follow",
}


def join_patterns(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(patterns))
