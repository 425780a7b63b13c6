"""Evidence for the ast layer: the OpenMP structure that a compiler built.

An adapter reports every active directive outside system headers once, in source order (a
template's once, however often it is instantiated). Whatever is missing or wrong is a failure,
unless the tree declares that its compiler can't show it.

A compound directive may arrive whole (`parallel for`, as in Clang) or cut anywhere between its
leaves (as in REX and GCC). Each part is then the only child of the one before, all parts have the
directive's line, and the last has its statement. A clause may sit on any part that takes it, or
on several.
"""

from __future__ import annotations

from enum import StrEnum
from typing import Literal

from msgspec import Struct

# In an argument, stands for an expression or for subscripts that the compiler doesn't show:
# `num_threads(…)`, `schedule(dynamic, …)`, `map(to: a…)`. It also matches nothing.
HIDDEN = "…"

StatementKind = Literal["block", "for", "while", "do", "if", "switch", "expression", "directive"]


class Gap(StrEnum):
    """Something that a compiler's tree can't show. Each value ends "The compiler doesn't show"."""

    LINES = "the lines of directives"
    NESTING = "how constructs nest"  # All nodes are roots, the parts of a compound one included.
    STATEMENTS = "the statements that directives govern"
    STATEMENT_KINDS = "the kinds of governed statements"
    STATEMENT_LINES = "the lines of governed statements"
    OWN_CLAUSES = "which clauses it added itself"  # Clauses beyond the source's are then allowed.
    DECLARATION_ORDER = "where declarative directives stand"  # They may then come anywhere.
    TEMPLATES = "directives in templates"


class ClauseNode(Struct, frozen=True):
    name: str  # As the specification spells it: `num_threads`.
    # What its parentheses hold, as OpenMP text with macros expanded: `always, to: a[0:n], b`.
    # Spacing and harmless respellings don't matter, and a list may be cut into several clauses.
    argument: str | None = None


class Statement(Struct, frozen=True):
    """The statement that a directive governs. Fortran's `do` loop is a `for`."""

    kind: StatementKind | Literal["other"] | None = None
    line: int | None = None  # Of its first token; for a macro's text, where the macro is used.


class DirectiveNode(Struct, frozen=True):
    # As the specification spells it, with spaces: `target data`, `parallel for`,
    # `end declare target`. The `end` lines of Fortran constructs are no nodes, but their
    # `nowait` and `copyprivate` are clauses of the construct.
    name: str
    file: str | None = None  # Absolute. None means "don't compare".
    line: int | None = None  # Any line of the pragma, or of the macro use that yields `_Pragma`.
    function: str | None = None  # Unqualified. Compared only in C, and only if given.
    argument: str | None = None  # Of `critical(name)`, `flush(a, b)`, `threadprivate(x)`.
    clauses: tuple[ClauseNode, ...] = ()  # Those that the source spells, in any order.
    statement: Statement | None = None  # None for a standalone or declarative directive.
    children: tuple[DirectiveNode, ...] = ()  # The outermost directives in its statement.


class Tree(Struct, frozen=True):
    roots: tuple[DirectiveNode, ...]
    # The source printed from the tree, if the compiler can. Its `#pragma omp` lines are compared
    # with the source's. It may hold headers' text, comments and inactive branches, or not.
    unparsed: str | None = None
    gaps: frozenset[Gap] = frozenset()
    hidden_directives: frozenset[str] = frozenset()  # Names that may lack a node: `threadprivate`.
    hidden_clauses: frozenset[str] = frozenset()  # `hint` anywhere, or `atomic/hint` only there.
    limits: tuple[str, ...] = ()  # Remarks that the verdict repeats. They excuse nothing.
