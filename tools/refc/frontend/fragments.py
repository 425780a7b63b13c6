"""Read text apart from the unit's tokens: a clause's operand, a header's declaration."""

from __future__ import annotations

from contextlib import suppress

from refc.diagnostics import CompileError, Place, Reporter
from refc.directives import Expression
from refc.frontend.binder import Binder
from refc.frontend.environment import Environment
from refc.frontend.headers import HeaderIndex
from refc.frontend.parser import Parser
from refc.frontend.tokens import split_fragment
from refc.tree import Node, Scope, Symbol


def is_type_name(name: str, scope: Scope, position: int | None = None) -> bool:
    symbol = scope.find(name, position)
    return symbol is not None and symbol.kind == "typedef"


def read_fragment(expression: Expression, place: Place, scope: Scope, position: int) -> Node:
    """Bind an expression or a type name as if it stood at a position of the unit."""
    tokens = split_fragment(expression.text, place.filename, place.lineno, place.column)
    errors = Reporter()
    parser = Parser(tokens, lambda name: is_type_name(name, scope, position), errors)
    syntax = parser.parse_whole(as_type=expression.kind == "type")
    node = Binder(Environment(tokens, parser.spans, Scope(scope), errors, position)).bind(syntax)
    errors.raise_any()
    return node


class SystemNames:
    """The scope around the file's: it reads a header's declaration when its name is first used."""

    def __init__(self, headers: list[HeaderIndex]):
        self._declarations: dict[str, str] = {}
        for header in headers:
            self._declarations |= header.declarations
        self._scope = Scope(None, self.find)
        self._read: set[str] = set()

    def find(self, key: str) -> Symbol | None:
        text = self._declarations.get(key)
        if text and text not in self._read:
            self._read.add(text)
            with suppress(CompileError):  # Its user then sees an undeclared name.
                self._read_declaration(text)
        return self._scope.symbols.get(key)

    def _read_declaration(self, text: str) -> None:
        tokens = split_fragment(text, "<system header>", 1, 1)
        errors = Reporter()
        parser = Parser(tokens, lambda name: is_type_name(name, self._scope), errors)
        binder = Binder(Environment(tokens, parser.spans, self._scope, errors, is_system=True))
        for item in parser.parse_items():
            binder.bind(item)
