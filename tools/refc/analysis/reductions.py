"""Find the operator, or the `declare reduction`, that a reduction clause names for an item."""

from __future__ import annotations

from collections.abc import Iterable

from refc.analysis.operands import find_named_variable
from refc.diagnostics import make_error
from refc.directives import Expression
from refc.directives.groups import C_REDUCTIONS
from refc.frontend import types
from refc.frontend.expressions import find_type
from refc.tree import (
    Attribute,
    Construct,
    DeclaredReduction,
    Leaf,
    Node,
    Scope,
    Symbol,
    Type,
)

_BITWISE = ("&", "|", "^")
_BUILT_IN = (*C_REDUCTIONS, "min", "max")


def declare_reduction(construct: Construct) -> None:
    directive, argument = construct.directive, construct.directive.argument
    assert argument
    modifier, clause = argument.find_modifier("combiner"), directive.find("combiner")
    combiner = modifier.arguments if modifier else clause.arguments if clause else ()
    initialiser = directive.find("initializer")
    for written in argument.expressions:
        type = find_type(construct.bind(written))
        scope = Scope(construct.scope)
        for name in ("omp_out", "omp_in", "omp_priv", "omp_orig"):
            scope.symbols[name] = Symbol(name, "variable", type)
        value = call = None
        if initialiser and (expression := initialiser.expression):
            if expression.operator == "=" and expression.operands[0].operator == "omp_priv":
                value = construct.bind(expression.operands[1], scope)
            else:
                call = construct.bind(expression, scope)
        steps = [construct.bind(step, scope) for step in combiner if isinstance(step, Expression)]
        _require_only(steps, ("omp_out", "omp_in"), scope)
        _require_only(filter(None, (value, call)), ("omp_priv", "omp_orig"), scope)
        declared = DeclaredReduction(type, scope.symbols, steps, value, call)
        identifier = argument.find_word("reduction-identifier") or ""
        construct.scope.reductions.append((construct.node.first, identifier, declared))


def _require_only(expressions: Iterable[Node], names: tuple[str, str], scope: Scope) -> None:
    for node in (node for expression in expressions for node in expression.walk()):
        symbol = find_named_variable(node)
        if symbol is None:
            continue
        is_allowed = symbol.name in names and symbol is scope.symbols[symbol.name]
        # Compilers differ on globals, and a statement expression's own variables are harmless.
        if not is_allowed and (
            symbol.name in scope.symbols or (symbol.is_local and symbol.position >= 0)
        ):
            raise make_error(
                f"only '{names[0]}' and '{names[1]}' may be used here, not '{symbol.name}'",
                node.token,
            )


def find_reduced_type(symbol: Symbol, attribute: Attribute, construct: Construct) -> Type:
    """Find the type of the values that are combined, which for an array are its elements."""
    assert attribute.item
    designator = attribute.item.designator
    type = symbol.type if designator.kind == "name" else find_type(construct.bind(designator))
    for _ in attribute.item.subscripts:
        type = types.dereference(type)
    return types.find_innermost_element(type)


def find_reduction(leaf: Leaf, symbol: Symbol, attribute: Attribute) -> str | DeclaredReduction:
    assert attribute.clause and attribute.item
    construct = leaf.construct
    identifier = attribute.clause.find_word("reduction-identifier") or ""
    type = find_reduced_type(symbol, attribute, construct)
    scope: Scope | None = construct.scope
    while scope:
        for position, name, declared in scope.reductions:
            is_visible = name == identifier and position < construct.node.first
            if is_visible and types.is_same(declared.type, type):
                return declared
        scope = scope.parent
    if identifier in _BITWISE:
        fits = types.is_integer(type)
    elif identifier in ("min", "max"):
        fits = types.is_integer(type) or types.is_floating(type)
    else:
        fits = types.is_arithmetic(type)
    if identifier in _BUILT_IN and (fits or not types.is_known(type)):
        return identifier
    message = f"no reduction '{identifier}' is declared for the type of '{attribute.item.text}'"
    raise make_error(message, construct.locate(attribute.item))
