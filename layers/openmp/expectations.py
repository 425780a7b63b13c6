"""What the rules expect of one variable on one leaf construct."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from layers.evidence.facts import ATTRIBUTES, Basis
from layers.openmp.constructs import Variable
from layers.openmp.specification import ATTRIBUTE_CLAUSES

ANYTHING = frozenset(ATTRIBUTES) | ATTRIBUTE_CLAUSES - {"map"}
MAPS = frozenset(attribute for attribute in ATTRIBUTES if attribute.startswith("map:"))
UNLISTED = "unlisted"  # In place of an attribute: `default(none)` or the like forbids the use.


@dataclass(frozen=True)
class Expectation:
    """An attribute that one leaf construct gives one variable."""

    variable: Variable
    attribute: str | None  # One of `ATTRIBUTES`, or `UNLISTED`. None if it has none, or unknown.
    basis: Basis | None
    reason: str  # Completes "because".
    required: bool = True  # False if a compiler may leave it unsaid, or not pass it to a kernel.
    equivalents: frozenset[str] = frozenset()  # What a compiler may state in its place.
    companions: frozenset[str] = frozenset()  # What a compiler may state beside it.

    @property
    def accepted(self) -> frozenset[str]:
        return self.equivalents | {self.attribute} if self.attribute else self.equivalents

    @property
    def is_unknown(self) -> bool:
        return self.attribute is None and self.equivalents == ANYTHING


def expect_one_of(variable: Variable, reason: str, allowed: Iterable[str]) -> Expectation:
    """Allow several attributes, for a variable that has none or that compilers differ on."""
    return Expectation(variable, None, None, reason, required=False, equivalents=frozenset(allowed))


def expect_anything(variable: Variable, reason: str) -> Expectation:
    """Allow every attribute, for a variable that the checks can't judge."""
    return expect_one_of(variable, reason, ANYTHING)


def expect_error(variable: Variable, clause: str) -> Expectation:
    # Before OpenMP 4.0 a const variable was predetermined shared, and compilers still differ.
    is_demanded = not variable.const
    return Expectation(variable, UNLISTED, None, clause, required=is_demanded, equivalents=ANYTHING)
