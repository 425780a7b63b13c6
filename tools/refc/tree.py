"""The OpenMP tree of one file: constructs, their leaves, and what analysis finds out about them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from refc.diagnostics import Location
from refc.directives import Clause, Directive, Expression, ListItem
from refc.frontend.fragments import read_fragment
from refc.frontend.pragmas import locate_in_directive
from refc.frontend.symbols import Scope, Symbol
from refc.frontend.syntax import Node
from refc.frontend.tokens import Token

if TYPE_CHECKING:
    from refc.analysis.atomics import Atomic
    from refc.analysis.loops import LoopNest


@dataclass(frozen=True)
class Attribute:
    """A data-sharing attribute such as `private`, or a mapping: `map:to`, `map:pointer`."""

    kind: str
    origin: Literal["explicit", "predetermined", "implicit"]
    clause: Clause | None = None
    item: ListItem | None = None


@dataclass(frozen=True)
class Schedule:
    kind: str
    chunk: str | None = None
    modifiers: tuple[str, ...] = ()


@dataclass(eq=False)
class Leaf:
    """One of the constructs that a directive stands for: `parallel for` has two."""

    name: str
    construct: Construct = field(repr=False)
    clauses: tuple[Clause, ...]
    parent: Leaf | None = field(repr=False)  # In its own directive, or in the enclosing one.
    inner: Leaf | None = field(default=None, repr=False)  # The next of its own directive.
    # From analysis:
    attributes: dict[Symbol, list[Attribute]] = field(default_factory=dict)
    used: dict[Symbol, Token] = field(default_factory=dict)  # Outer variables, by their first use.
    schedule: Schedule | None = None

    @property
    def token(self) -> Token:
        return self.construct.token

    def find_all(self, name: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name == name]

    def find(self, name: str) -> Clause | None:
        return next(iter(self.find_all(name)), None)

    def list_kinds(self, symbol: Symbol) -> set[str]:
        return {attribute.kind for attribute in self.attributes.get(symbol, ())}

    def list_attributes(self, kind: str) -> Iterator[tuple[Symbol, Attribute]]:
        for symbol, attributes in self.attributes.items():
            yield from ((symbol, found) for found in attributes if found.kind == kind)

    def list_enclosing(self) -> Iterator[Leaf]:
        """The leaves around it, from the innermost."""
        leaf = self.parent
        while leaf:
            yield leaf
            leaf = leaf.parent


@dataclass(eq=False)
class Construct:
    """A directive with the statement that it governs, if any."""

    directive: Directive
    node: Node = field(repr=False)
    scope: Scope = field(repr=False)
    function: Symbol | None
    parent: Construct | None = field(repr=False)
    children: list[Construct] = field(default_factory=list, repr=False)
    leaves: list[Leaf] = field(default_factory=list, repr=False)
    # From analysis:
    nest: LoopNest | None = field(default=None, repr=False)
    atomic: Atomic | None = field(default=None, repr=False)
    _bound: dict[tuple[str, Scope], Node] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return self.directive.name

    @property
    def token(self) -> Token:
        return self.node.token

    @property
    def body(self) -> Node | None:
        return self.node.children[0] if self.node.children else None

    def declares(self, symbol: Symbol) -> bool:
        """Whether the symbol is declared inside it."""
        return symbol.is_local and self.node.first < symbol.position <= self.node.last

    def find_symbol(self, name: str) -> Symbol | None:
        return self.scope.find(name, self.node.first)

    def bind(self, expression: Expression, scope: Scope | None = None) -> Node:
        """Read a clause's expression or type name, which must hold no array section.

        `scope` adds names of the directive's own, such as iterators.
        """
        key = (expression.text, scope or self.scope)
        if key not in self._bound:
            place, is_type = self.locate(expression), expression.kind == "type"
            self._bound[key] = read_fragment(key[0], place, key[1], self.node.first, is_type)
        return self._bound[key]

    def locate(self, part: Clause | Expression | ListItem) -> Location:
        return locate_in_directive(self.token, part.span.start)


@dataclass(eq=False)
class Unit:
    """A translation unit, without its system headers."""

    path: str
    tokens: list[Token] = field(repr=False)
    tail: str = field(repr=False)  # The source after the last token.
    scope: Scope = field(repr=False)
    tests_version: bool = False  # Whether the user's files mention `_OPENMP`.
    items: list[Node] = field(default_factory=list, repr=False)
    constructs: list[Construct] = field(default_factory=list, repr=False)  # All, in source order.

    @property
    def roots(self) -> list[Construct]:
        return [construct for construct in self.constructs if construct.parent is None]

    @property
    def functions(self) -> list[Node]:
        return [item for item in self.items if item.kind == "function"]
