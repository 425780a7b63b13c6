"""Evidence for the semantic layer: what a compiler decided about each construct.

An adapter reports what its compiler states, and never applies the specification's rules in its
place. Every stated fact is judged. A missing fact is a failure, unless its `Basis` is listed in
`Facts.hidden`. These are never demanded: facts of variables declared inside the construct, of
declare target variables in a target region, and of variables that a construct such as `for` or
`single` only inherits. Facts about names that the source lacks (temporaries) are ignored.
"""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct

ATTRIBUTES = (
    *("shared", "private", "firstprivate", "lastprivate", "linear", "reduction", "threadprivate"),
    *("in_reduction", "task_reduction", "is_device_ptr", "has_device_addr"),
    *("map:to", "map:from", "map:tofrom", "map:alloc", "map:release", "map:delete"),
    "map:pointer",  # A pointer's implicit zero-length section.
)


class Basis(StrEnum):
    """Why a fact holds. Each value ends "The compiler doesn't show"."""

    CLAUSE = "attributes that a clause gives"
    LOOP_VARIABLE = "the attributes of loop variables"
    THREADPRIVATE = "which variables are threadprivate"
    IMPLICIT_SHARED = "which local variables are implicitly shared"
    STATIC_SHARED = "which global and static variables are implicitly shared"
    IMPLICIT_PRIVATE = "which variables are implicitly firstprivate or private"
    IMPLICIT_MAP = "implicit maps"
    SCHEDULE = "schedules that a clause gives"
    SCHEDULE_DEFAULT = "default schedules and chunk sizes"


class Profile(Struct, frozen=True):
    """Rules that are a compiler's convention, and not the specification's."""

    absent_schedule: str | None = None  # The kind that a loop without `schedule` must get.
    # Its analysis lists in a target region's maps the variables that the region gets a copy of.
    maps_copies: bool = False
    # The clauses that its analysis adds to a combined target construct without such a clause.
    launch_sizes: frozenset[str] = frozenset()


class VariableFact(Struct, frozen=True):
    """One attribute. A variable may have several, such as `firstprivate` and `lastprivate`."""

    name: str  # The variable. A list item such as `a[0:n]` or `s.x` counts for its base.
    attribute: str  # One of `ATTRIBUTES`.


class Schedule(Struct, frozen=True):
    kind: str
    chunk: str | None = None  # An expression, or `layers.evidence.tree.HIDDEN`.
    modifiers: tuple[str, ...] = ()


class ConstructFacts(Struct, frozen=True):
    """The facts of a construct, or of a part of a compound one.

    `parallel for` may arrive whole, with the attributes of all its leaves, or as `parallel` and
    then `for` on the same line. A construct with nothing to say may be left out.
    """

    name: str
    file: str | None
    line: int | None  # As in `DirectiveNode`. Without it, constructs are matched by their order.
    variables: tuple[VariableFact, ...] = ()
    schedule: Schedule | None = None
    printed: str | None = None  # The directive after analysis, if the compiler prints it whole.
    hidden: frozenset[Basis] = frozenset()  # Beyond `Facts.hidden`, for this construct alone.
    # What its silence means for a static variable or a loop's counter, where those are hidden. A
    # static variable that gets no copy is `shared` or `threadprivate`, by how it is stored. These
    # are judged only where `variables` lacks the name, so namesakes may be among them.
    implied: tuple[VariableFact, ...] = ()


class Facts(Struct, frozen=True):
    constructs: tuple[ConstructFacts, ...]  # In source order; a template's only once.
    hidden: frozenset[Basis] = frozenset()  # What the compiler doesn't always state.
    limits: tuple[str, ...] = ()  # Remarks that the verdict repeats. They excuse nothing.
    lists_every_directive: bool = False  # Then one that is left out was lost.
