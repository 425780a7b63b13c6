"""Read preprocessed C into a `Unit`: parse, bind, and build the constructs."""

from __future__ import annotations

from refc.diagnostics import Reporter
from refc.directives import distribute_clauses
from refc.frontend.binder import Binder
from refc.frontend.environment import Environment
from refc.frontend.fragments import SystemNames, is_type_name, read_fragment
from refc.frontend.parser import Parser, Pragma
from refc.frontend.preprocessor import Inclusion, Preprocessed, read_source
from refc.tree import Construct, Leaf, Node, Scope, Unit


def read_unit(preprocessed: Preprocessed, tail: str) -> Unit:
    """Parse and bind a unit. `align` must have run, and `tail` is what it returned."""
    system = SystemNames(preprocessed.headers)
    unit = Unit(preprocessed.main.path, preprocessed.tokens, tail, Scope(None, system.find))
    unit.tests_version = _mentions(preprocessed.main, "_OPENMP")
    errors = Reporter()
    with errors.collect():
        system_scope = Scope(None, system.find)
        parser = Parser(unit.tokens, lambda name: is_type_name(name, system_scope), errors)
        builder = _TreeBuilder(unit, Environment(unit.tokens, parser.spans, unit.scope, errors))
        for item in parser.parse_items():
            unit.items.append(builder.binder.bind(item))
    errors.raise_any()
    return unit


def _mentions(inclusion: Inclusion, word: str) -> bool:
    included = filter(None, inclusion.includes.values())
    return word in read_source(inclusion.path) or any(_mentions(inner, word) for inner in included)


class _TreeBuilder:
    def __init__(self, unit: Unit, environment: Environment):
        self.unit, self._env = unit, environment
        self.binder = Binder(environment, self._bind_pragma)
        self._enclosing: Construct | None = None

    def _bind_pragma(self, pragma: Pragma) -> Node:
        binder, parent = self.binder, self._enclosing
        if pragma.directive is None:  # It has been reported.
            return self._env.make_node("empty", pragma)
        node = self._env.make_node("directive", pragma)
        construct = Construct(
            pragma.directive, node, self._env.scope, binder.function, parent, read_fragment
        )
        node.construct = pragma.coord.construct = construct
        self.unit.constructs.append(construct)
        if parent:
            parent.children.append(construct)
        split_into_leaves(construct)
        if pragma.statement:
            self._enclosing = construct
            node.children = [binder.bind(pragma.statement)]
            self._enclosing = parent
        return node


def split_into_leaves(construct: Construct) -> None:
    construct.leaves = []
    clauses = distribute_clauses(construct.directive)
    outer = construct.parent.leaves[-1] if construct.parent else None
    for name in construct.directive.leaves:
        leaf = Leaf(name, construct, clauses[name], outer)
        if construct.leaves:
            construct.leaves[-1].inner = leaf
        construct.leaves.append(leaf)
        outer = leaf
