"""Bind what clauses name: the variables of their lists, and the expressions in and beside those."""

from __future__ import annotations

from collections.abc import Iterator

from refc.diagnostics import make_error
from refc.directives import Clause, Declaration, Expression, ListItem
from refc.frontend import types
from refc.frontend.binder import is_predeclared
from refc.frontend.expressions import find_type
from refc.tree import Construct, Node, Scope, Symbol

# Their operands are no expressions of the program at this point.
_UNBOUND = frozenset({"when", "otherwise", "match", "apply", "counts", "uses_allocators", "init"})


def find_variable(
    construct: Construct, item: ListItem, scope: Scope | None = None
) -> Symbol | None:
    """Find the variable that an item is part of, or None for a name like `omp_all_memory`."""
    name = item.base
    symbol = (scope or construct.scope).find(name, construct.node.first)
    if symbol is None and not is_predeclared(name):
        raise make_error(f"'{name}' is not declared", construct.locate(item))
    if symbol and symbol.kind != "variable" and item.is_name and not symbol.is_system:
        raise make_error(f"'{name}' is not a variable", construct.locate(item))
    return symbol if symbol and symbol.kind == "variable" else None


def bind_iterators(construct: Construct, clause: Clause) -> tuple[Scope, list[Declaration]]:
    """Make the scope of a clause's items, which holds the variables of its `iterator` modifier."""
    modifier = clause.find_modifier("iterator")
    declared = [a for a in modifier.arguments if isinstance(a, Declaration)] if modifier else []
    if not declared:
        return construct.scope, []
    scope = Scope(construct.scope)
    for iterator in declared:
        type = find_type(construct.bind(iterator.type)) if iterator.type else types.INT
        position = construct.node.first - 1
        scope.symbols[iterator.name] = Symbol(iterator.name, "variable", type, position)
    return scope, declared


def list_references(construct: Construct, clause: Clause) -> Iterator[Symbol]:
    """List the variables that a clause's expressions use, without those that it lists as items."""
    if clause.name in _UNBOUND or clause.name.startswith("ext_"):
        return
    scope, iterators = bind_iterators(construct, clause)
    expressions = [part for iterator in iterators for part in iterator.range]
    expressions += clause.expressions
    for modifier in clause.modifiers:
        expressions += (a for a in modifier.arguments if isinstance(a, Expression))
    for item in clause.items:
        expressions += _split_at_sections(item.expression)
    own = scope.symbols.values() if iterators else ()
    for expression in expressions:
        for node in construct.bind(expression, scope).walk():
            if (symbol := find_named_variable(node)) and symbol not in own:
                yield symbol


def _split_at_sections(expression: Expression) -> Iterator[Expression]:
    """List the largest parts of an item that are plain C, without the item's own variable."""
    if expression.kind in ("name", "field", "omitted", "type"):
        return
    if expression.kind in ("subscript", "member", "parentheses", "shaping", "cast", "unary"):
        is_last = expression.kind in ("shaping", "cast")
        base, *rest = expression.operands[::-1] if is_last else expression.operands
        yield from _split_at_sections(base)
        for operand in rest:
            parts = operand.operands if operand.kind == "section" else (operand,)
            yield from (part for part in parts if part.kind not in ("field", "omitted", "type"))
    elif not has_section(expression):
        yield expression


def find_named_variable(node: Node) -> Symbol | None:
    """Find the variable that a node uses, if the node is just its name."""
    symbol = node.symbol
    return symbol if node.kind == "name" and symbol and symbol.kind == "variable" else None


def has_section(expression: Expression) -> bool:
    return any(part.kind in ("section", "shaping") for part in expression.walk())
