"""Declared names, and the scopes that hold them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from refc.frontend.types import Type

if TYPE_CHECKING:
    from refc.analysis.reductions import DeclaredReduction
    from refc.frontend.syntax import Node

SymbolKind = Literal["variable", "function", "typedef", "enumerator", "tag"]


@dataclass(eq=False)
class Symbol:
    """All declarations of one entity. An enumerator's type is its enum."""

    name: str
    kind: SymbolKind
    type: Type = field(repr=False)
    position: int = -1  # The index of the token that first names it; -1 outside the unit's tokens.
    storage: str | None = None  # static, extern or register.
    is_local: bool = False  # Declared in a function, as a parameter too.
    is_parameter: bool = False
    is_system: bool = False
    is_aligned: bool = False  # An attribute or `_Alignas` changes its layout.
    is_thread_local: bool = False
    value: int | None = None  # Of an enumerator, or of a const integer with a constant initialiser.
    declaration: Node | None = field(default=None, repr=False)  # The first, whole.
    definition: Node | None = field(default=None, repr=False)  # A `function` or `declarator` node.
    threadprivate: bool = False
    declare_target: str | None = None  # enter, link or local.
    device_type: str = "any"

    @property
    def is_static(self) -> bool:
        """Whether it has static storage duration."""
        return not self.is_local or self.storage in ("static", "extern")


class Scope:
    """Names by position, so that a clause can be bound after its function has been read.

    A tag's key is its name after `struct `, whatever its keyword.
    """

    def __init__(
        self, parent: Scope | None, fallback: Callable[[str], Symbol | None] | None = None
    ):
        self.parent = parent
        self.symbols: dict[str, Symbol] = {}
        self.reductions: list[tuple[int, str, DeclaredReduction]] = []  # Position and identifier.
        self._fallback = fallback

    def find(self, key: str, before: int | None = None) -> Symbol | None:
        scope = self
        while True:
            symbol = scope.symbols.get(key)
            if symbol and (before is None or symbol.position < before):
                return symbol
            if scope.parent is None:
                return scope._fallback(key) if scope._fallback else None
            scope = scope.parent


def tag_key(tag: str) -> str:
    return f"struct {tag}"
