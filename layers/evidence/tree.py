"""Evidence for the ast layer: the OpenMP structure that a compiler built."""

from __future__ import annotations

from msgspec import Struct


class ClauseNode(Struct, frozen=True):
    name: str  # As the specification spells it: `num_threads`.
    operands: tuple[str, ...] = ()  # List items or expressions, as source text.
    modifiers: tuple[str, ...] = ()  # What precedes the operands: `to`, `+`, `dynamic`.


class Statement(Struct, frozen=True):
    """The statement that a directive governs."""

    kind: str  # block, for, while, do, if, switch, expression, directive or other.
    line: int | None = None


class DirectiveNode(Struct, frozen=True):
    name: str  # As the specification spells it: `target data`, `parallel for`.
    file: str | None = None
    line: int | None = None
    function: str | None = None
    argument: tuple[str, ...] = ()  # As in `critical(name)` and `flush(a, b)`.
    clauses: tuple[ClauseNode, ...] = ()  # Only those that the source spells.
    statement: Statement | None = None
    children: tuple[DirectiveNode, ...] = ()


class Tree(Struct, frozen=True):
    roots: tuple[DirectiveNode, ...]
    unparsed: str | None = None  # The source printed from the tree, if the compiler can.
    limits: tuple[str, ...] = ()  # What this evidence can't show; the verdict repeats it.
