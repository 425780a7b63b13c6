"""Find what a piece of code may do to variables, and to what their pointers point at."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from refc.directives.groups import WRITTEN_BACK
from refc.frontend import types
from refc.frontend.expressions import find_type
from refc.lowering.device import library
from refc.tree import Construct, Node, Symbol

LOOP_KINDS = ("for", "while", "do")
_EXCLUDING = ("atomic", "critical", "ordered")


class Use(Enum):
    READ = "read"
    WRITE = "write"
    ADDRESS = "address"


@dataclass
class _Loop:
    reads: list[Node] = field(default_factory=list)
    stores: bool = False


@dataclass
class Effects:
    assigned: set[Symbol] = field(default_factory=set)
    # Their address is taken, or a directive orders the accesses: threads may talk through them.
    exposed: set[Symbol] = field(default_factory=set)
    stored_through: set[Symbol] = field(default_factory=set)  # Pointers used for more than loads.
    variables: set[Symbol] = field(default_factory=set)
    functions: dict[str, Symbol | None] = field(default_factory=dict)  # Called, or named.
    constructs: list[Construct] = field(default_factory=list)
    finds_pointers: bool = False  # It loads a pointer from memory, or makes one from an integer.
    reads: list[Node] = field(default_factory=list)  # Of elements and members, outside any loop.
    reads_before_stores: int | None = None  # How many of them precede the first store to memory.
    reads_among_stores: list[Node] = field(default_factory=list)  # Their own loop also stores.
    has_loops: bool = False
    _is_excluding: bool = False  # Whether the node being visited is under mutual exclusion.
    _loops: list[_Loop] = field(default_factory=list)  # Those around the node being visited.

    def changes(self, symbol: Symbol) -> bool:
        return symbol in self.assigned or symbol in self.exposed

    def visit(self, node: Node) -> None:
        while node.kind == "binary":  # Generated code has very long sums.
            self.visit(node.children[1])
            node = node.children[0]
        parts = node.children
        if _is_place(node):
            self._visit_place(node, Use.ADDRESS if types.is_array(find_type(node)) else Use.READ)
            if parts:
                (self._loops[-1].reads if self._loops else self.reads).append(node)
        elif node.kind in LOOP_KINDS:
            self._visit_loop(node)
        elif node.is_store:
            self._visit_place(parts[0], Use.WRITE)
            self._visit_all(parts[1:])
            if parts[0].children:
                self._note_store()
        elif node.kind == "unary" and node.operator == "&":
            self._visit_place(parts[0], Use.ADDRESS)
        elif node.construct:
            self._visit_construct(node.construct)
        elif node.kind != "sizeof":
            if node.kind == "cast" and types.is_pointer(find_type(node)):
                self.finds_pointers |= types.is_integer(find_type(parts[1]))
            self._visit_all(parts)

    def _visit_all(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.visit(node)

    def _visit_loop(self, node: Node) -> None:
        self.has_loops = True
        self._loops.append(_Loop())
        self._visit_all(node.children)
        loop = self._loops.pop()
        if loop.stores:
            self.reads_among_stores += loop.reads

    def _note_store(self) -> None:
        if self.reads_before_stores is None:
            self.reads_before_stores = len(self.reads)
        if self._loops:
            self._loops[-1].stores = True

    def _visit_construct(self, construct: Construct) -> None:
        self.constructs.append(construct)
        for leaf in construct.leaves:
            for symbol, attributes in leaf.attributes.items():
                if any(a.kind in WRITTEN_BACK and a.origin == "explicit" for a in attributes):
                    self.exposed.add(symbol)
        outer = self._is_excluding
        self._is_excluding = outer or construct.name in _EXCLUDING
        self._visit_all(construct.node.children)
        self._is_excluding = outer

    def _visit_place(self, node: Node, use: Use) -> None:
        if not _is_place(node):
            self.visit(node)
        elif node.kind == "name":
            self._visit_name(node, use)
        else:
            self.finds_pointers |= types.is_pointer(find_type(node))
            base, *rest = node.children
            if node.kind == "subscript" and types.is_integer(find_type(base)):
                base, rest = rest[0], [base]
            self._visit_all(rest)
            if node.operator == "." or types.is_array(find_type(base)):
                self._visit_place(base, use)
            elif base.symbol and use == Use.READ:
                self.variables.add(base.symbol)
            else:
                self.visit(base)

    def _visit_name(self, node: Node, use: Use) -> None:
        symbol = node.symbol
        if symbol is None or symbol.kind == "function":
            self.functions[node.operator] = symbol
        elif symbol.kind == "variable":
            self.variables.add(symbol)
            if types.is_pointer(symbol.type):
                self.stored_through.add(symbol)
            if use == Use.WRITE:
                self.assigned.add(symbol)
            if use == Use.ADDRESS or (use == Use.WRITE and self._is_excluding):
                self.exposed.add(symbol)


def _is_place(node: Node) -> bool:
    return node.is_dereference or node.kind in ("name", "subscript", "member")


def find_effects(node: Node) -> Effects:
    effects = Effects()
    effects.visit(node)
    if effects.functions.keys() & library.LOCKING:
        effects.exposed |= effects.assigned
    return effects


def follow_calls(effects: Effects) -> list[Effects]:
    """List these effects, then those of each function of this file that the code can reach."""
    reached, seen = [effects], set[Symbol]()
    for caller in reached:
        for function in caller.functions.values():
            if function and function.definition and function not in seen:
                seen.add(function)
                reached.append(find_effects(function.definition))
    return reached


def calls_unseen_code(effects: Effects) -> bool:
    """Whether it calls a function that another file defines."""
    functions = filter(None, effects.functions.values())
    return any(not (f.definition or library.is_library_function(f)) for f in functions)
