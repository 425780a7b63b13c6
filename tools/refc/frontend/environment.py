"""What the two binders share while they go through one run of tokens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from refc.diagnostics import Reporter
from refc.frontend.parser import Syntax
from refc.tree import Node, Scope, Symbol, SymbolKind, Token, Type


@dataclass
class Environment:
    tokens: Sequence[Token]
    spans: dict[Syntax, tuple[int, int]]
    scope: Scope
    errors: Reporter
    position: int | None = None  # Where in the unit a clause's tokens count as standing.
    is_system: bool = False

    def make_node(
        self, kind: str, syntax: Syntax, children: Sequence[Node] = (), operator: str = ""
    ) -> Node:
        if span := self.spans.get(syntax):
            first, last = span
        elif children:
            first, last = children[0].first, children[-1].last
        else:
            first = last = syntax.coord.index if syntax.coord else 0
        return Node(kind, operator, children, self.tokens, first, last)

    @contextmanager
    def enter_scope(self) -> Iterator[None]:
        outer = self.scope
        self.scope = Scope(outer)
        try:
            yield
        finally:
            self.scope = outer

    def find(self, key: str, token: Token) -> Symbol | None:
        """Look a name up, and tie its token to what was found."""
        symbol = self.scope.find(key, self.position)
        self.tokens[token.index].symbol = symbol
        return symbol

    def add_symbol(self, key: str | None, kind: SymbolKind, type: Type, token: Token) -> Symbol:
        """Declare a name in the current scope. A record without a tag has no `key`."""
        position = token.index if self.position is None and not self.is_system else -1
        symbol = Symbol(token.value if key else "", kind, type, position, is_system=self.is_system)
        symbol.is_local = self.scope.parent is not None
        if key:
            self.scope.symbols[key] = symbol
            self.mark_declaration(token, symbol)
        return symbol

    def mark_declaration(self, token: Token, symbol: Symbol) -> None:
        original = self.tokens[token.index]  # The parser may have seen a copy.
        original.symbol, original.declares = symbol, True
