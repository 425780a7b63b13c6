"""The typed form of a directive. Spans index the parsed text, and never affect equality."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

Language = Literal["c", "c++", "fortran"]
Boundary = Literal["begin", "end"]
Position = Literal["before", "after", "around"]  # `linear(val(x))` is "around".


class Span(NamedTuple):
    start: int
    end: int


class DirectiveError(Exception):
    """The specification forbids this directive. `column` counts from 1 in the parsed text."""

    def __init__(self, message: str, column: int, suggestion: str | None = None):
        super().__init__(message, column, suggestion)
        self.message = f"{message}; did you mean '{suggestion}'?" if suggestion else message
        self.column = column

    def __str__(self) -> str:
        return self.message


class Association(StrEnum):
    """What a directive governs."""

    BLOCK = "block"
    LOOP = "loop"
    STANDALONE = "standalone"
    DECLARATIVE = "declarative"  # Also the informational directives, such as `requires`.
    SEPARATING = "separating"  # `section` and `scan` part the statements around them.
    META = "meta"  # A metadirective governs what its chosen variant does.


@dataclass(frozen=True, slots=True)
class Expression:
    """A node of an expression.

    | kind                    | operator           | operands                           |
    | name, literal, type     | its spelling       |                                    |
    | unary, postfix, binary  | `-`, `sizeof`, `=` | one or two                         |
    | conditional             |                    | condition, then, otherwise         |
    | parentheses, braces     |                    | the contents                       |
    | designated              |                    | fields and indices, then the value |
    | cast                    |                    | type, operand (braces if compound) |
    | call, subscript         |                    | the callee or array, its arguments |
    | section                 |                    | lower, length, stride              |
    | omitted                 |                    | (a part that a section leaves out) |
    | member                  | `.`, `->` or `%`   | the object, a `field`              |
    | shaping                 |                    | the extents, the pointer           |

    Without scope, Fortran's `a(1:n)` is a call, and C's `(T) - 1` is a subtraction.
    """

    kind: str
    operator: str
    operands: tuple[Expression, ...]
    span: Span = field(compare=False)
    source: str = field(compare=False, repr=False)  # The whole directive.

    @property
    def text(self) -> str:
        return self.source[self.span.start : self.span.end]

    def walk(self) -> Iterator[Expression]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.operands)

    @property
    def names(self) -> tuple[str, ...]:
        """The identifiers that it uses, without members and types."""
        return tuple(dict.fromkeys(node.operator for node in self.walk() if node.kind == "name"))


@dataclass(frozen=True, slots=True)
class Subscript:
    """`[lower]`, or `[lower : length : stride]`, where any part may be missing."""

    lower: Expression | None
    length: Expression | None = None
    stride: Expression | None = None
    is_section: bool = False


@dataclass(frozen=True, slots=True)
class ListItem:
    """An item of a list. `s.p[0:n]` has the base `s`, the designator `s.p` and one subscript."""

    expression: Expression

    @property
    def text(self) -> str:
        return self.expression.text

    @property
    def span(self) -> Span:
        return self.expression.span

    @property
    def is_name(self) -> bool:
        return self.expression.kind == "name"

    @property
    def base(self) -> str:
        node = self.expression
        while node.operands:
            node = node.operands[-1 if node.kind in ("cast", "shaping") else 0]
        return node.operator

    @property
    def designator(self) -> Expression:
        node = self.expression
        while node.kind == "subscript":
            node = node.operands[0]
        return node

    @property
    def subscripts(self) -> tuple[Subscript, ...]:
        found: list[Subscript] = []
        node = self.expression
        while node.kind == "subscript":
            node, index = node.operands
            if index.kind == "section":
                lower, length, stride = (None if p.kind == "omitted" else p for p in index.operands)
                found.append(Subscript(lower, length, stride, is_section=True))
            else:
                found.append(Subscript(index))
        return tuple(reversed(found))


@dataclass(frozen=True, slots=True)
class Keyword:
    """A word that the specification fixes, or a name that is no variable (a `critical` name)."""

    text: str
    span: Span = field(compare=False)


@dataclass(frozen=True, slots=True)
class Declaration:
    """`type name`, in a mapper, or `type name = begin : end : step`, in an iterator."""

    type: Expression | None
    name: str
    range: tuple[Expression, ...]
    span: Span = field(compare=False)


@dataclass(frozen=True, slots=True)
class TraitSet:
    """`device = {kind(gpu), isa("sm_90")}`. Each trait has the shape of a clause."""

    name: str
    traits: tuple[Clause, ...]
    span: Span = field(compare=False)


@dataclass(frozen=True, slots=True)
class Modifier:
    """What stands beside a clause's arguments. `kind` is its role, as `clauses.py` lists them.

    `map(always, to: x)` has ("always", "always") and ("map-type", "to") as (kind, name). One that
    is a bare expression, like the step in `linear(x: 2)`, has no name and one argument.
    """

    kind: str
    name: str
    arguments: tuple[Argument, ...]
    span: Span = field(compare=False)
    position: Position = "before"

    @property
    def expression(self) -> Expression | None:
        return next((a for a in self.arguments if isinstance(a, Expression)), None)


@dataclass(frozen=True, slots=True)
class Clause:
    """A clause. `schedule(simd: dynamic, 4)` has a modifier, a keyword and an expression."""

    name: str
    modifiers: tuple[Modifier, ...]
    arguments: tuple[Argument, ...]
    span: Span = field(compare=False)

    @property
    def items(self) -> tuple[ListItem, ...]:
        return tuple(a for a in self.arguments if isinstance(a, ListItem))

    @property
    def expressions(self) -> tuple[Expression, ...]:
        return tuple(a for a in self.arguments if isinstance(a, Expression))

    @property
    def expression(self) -> Expression | None:
        return next(iter(self.expressions), None)

    @property
    def keyword(self) -> str | None:
        return next((a.text for a in self.arguments if isinstance(a, Keyword)), None)

    def find_modifier(self, kind: str) -> Modifier | None:
        return next((modifier for modifier in self.modifiers if modifier.kind == kind), None)

    def find_word(self, kind: str) -> str | None:
        """Find the name of the modifier of this kind, such as `to` for `map-type`."""
        modifier = self.find_modifier(kind)
        return modifier.name if modifier else None

    def find_operand(self, kind: str) -> Expression | None:
        """Find the expression of the modifier of this kind, such as `2` in `step(2)`."""
        modifier = self.find_modifier(kind)
        return modifier.expression if modifier else None


@dataclass(frozen=True, slots=True)
class Directive:
    leaves: tuple[str, ...]  # ("target", "teams"), or ("target data",).
    argument: Clause | None  # The parentheses of `critical(name)`, named after the directive.
    clauses: tuple[Clause, ...]
    association: Association
    language: Language
    span: Span = field(compare=False)
    boundary: Boundary | None

    @property
    def name(self) -> str:
        return join_name(self.boundary, self.leaves)

    @property
    def argument_name(self) -> str:
        """The name in its own parentheses, as in `critical(name)`, or the empty text."""
        return (self.argument and self.argument.keyword) or ""

    @property
    def argument_items(self) -> tuple[ListItem, ...]:
        """The list in its own parentheses, as in `flush(a, b)`."""
        return self.argument.items if self.argument else ()

    def find_all(self, name: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name == name]

    def find(self, name: str) -> Clause | None:
        return next(iter(self.find_all(name)), None)


def join_name(boundary: Boundary | None, leaves: tuple[str, ...]) -> str:
    return " ".join((boundary, *leaves) if boundary else leaves)


Argument = Expression | ListItem | Keyword | Declaration | TraitSet | Clause | Directive

# Broken restrictions: what is wrong, and the part of the directive to point at.
Problems = Iterator[tuple[str, Argument | Modifier]]
