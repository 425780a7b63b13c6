"""Evidence for the semantic layer: what a compiler decided about each construct."""

from __future__ import annotations

from msgspec import Struct


class Profile(Struct, frozen=True):
    """Rules that are a compiler's convention, and not the specification's."""

    absent_schedule: str | None = None  # The kind that a loop without `schedule` must get.


class VariableFact(Struct, frozen=True):
    name: str
    # shared, private, firstprivate, lastprivate, linear, reduction, threadprivate,
    # or map:to, map:from, map:tofrom, map:alloc, map:pointer (a zero-length section).
    attribute: str


class Schedule(Struct, frozen=True):
    kind: str
    chunk: str | None = None
    modifiers: tuple[str, ...] = ()


class ConstructFacts(Struct, frozen=True):
    """The facts of one leaf construct: `parallel for` has two of these on the same line."""

    name: str
    file: str | None
    line: int | None
    variables: tuple[VariableFact, ...] = ()
    schedule: Schedule | None = None


class Facts(Struct, frozen=True):
    constructs: tuple[ConstructFacts, ...]
    limits: tuple[str, ...] = ()  # What this evidence can't show; the verdict repeats it.
