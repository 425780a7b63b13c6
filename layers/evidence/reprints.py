"""Evidence for the parser layer."""

from __future__ import annotations

from msgspec import Struct


class Reprint(Struct, frozen=True):
    """A directive that the compiler accepted, as it printed it again."""

    # With sentinels, outermost first. Several if the compiler splits a combined construct.
    # `tree.HIDDEN` stands for an operand or for subscripts that the compiler doesn't show.
    lines: tuple[str, ...]
    file: str | None = None
    line: int | None = None
    # Why there are no lines, through no fault of the compiler: GCC dumps no declarative
    # directive, for one. The verdict repeats it as a note. Lines that are given are always judged.
    limit: str | None = None
    hidden_clauses: frozenset[str] = frozenset()  # May be absent: `hint`, or `atomic/hint`.
    adds_clauses: bool = False  # The compiler prints its own clauses beside the source's.
