"""Declarative directives: what they say of the names that they list or enclose."""

from __future__ import annotations

from refc.analysis.operands import find_variable
from refc.analysis.reductions import declare_reduction
from refc.diagnostics import Reporter, error
from refc.directives import ListItem
from refc.tree import Construct, Symbol, Unit

_TARGET_LISTS = {"declare target": "enter", "to": "enter", "enter": "enter"}
_TARGET_LISTS |= {"link": "link", "local": "local"}


def apply_declarations(unit: Unit, errors: Reporter) -> None:
    opened: list[Construct] = []
    for construct in unit.constructs:
        with errors.collecting():
            match construct.name:
                case "threadprivate":
                    _declare_threadprivate(construct)
                case "declare reduction":
                    declare_reduction(construct)
                case "declare variant" if argument := construct.directive.argument:
                    variant = construct.find_symbol(argument.keyword or "")
                    if variant is None or variant.kind != "function":
                        raise error(f"'{argument.keyword}' is not a function", construct.token)
                case "declare target" | "begin declare target":
                    if not _declare_listed(construct):
                        opened.append(construct)
                case "end declare target":
                    if not opened:
                        raise error("no 'declare target' is open here", construct.token)
                    _declare_enclosed(unit, opened.pop(), construct)
                case "flush" | "allocate" if construct.directive.argument:
                    for item in construct.directive.argument.items:
                        find_variable(construct, item)
    for construct in opened:
        errors.error(f"'{construct.name}' has no 'end declare target'", construct.token)


def _declare_threadprivate(construct: Construct) -> None:
    assert construct.directive.argument
    for item in construct.directive.argument.items:
        if symbol := find_variable(construct, item):
            if not symbol.is_static:
                message = f"'{symbol.name}' must be static or global to be threadprivate"
                raise error(message, construct.locate(item))
            symbol.threadprivate = True


def _declare_listed(construct: Construct) -> bool:
    """Say whether it has a list. One without opens a range of declarations."""
    directive = construct.directive
    lists = [c for c in (directive.argument, *directive.clauses) if c and c.name in _TARGET_LISTS]
    for clause in lists:
        for item in clause.items:
            _mark(_find_entity(construct, item), _TARGET_LISTS[clause.name], construct)
    return bool(lists)


def _find_entity(construct: Construct, item: ListItem) -> Symbol:
    symbol = construct.find_symbol(item.base)
    if symbol is None:
        raise error(f"'{item.base}' is not declared", construct.locate(item))
    if symbol.kind != "function" and not (symbol.kind == "variable" and symbol.is_static):
        message = f"'{item.base}' must be a function, or a static or global variable"
        raise error(message, construct.locate(item))
    return symbol


def _declare_enclosed(unit: Unit, begin: Construct, end: Construct) -> None:
    for item in unit.items:
        if begin.node.first < item.first < end.node.first:
            for node in item.children if item.kind == "declaration" else (item,):
                symbol = node.symbol
                if symbol and symbol.kind in ("variable", "function") and not symbol.declare_target:
                    _mark(symbol, "enter", begin)


def _mark(symbol: Symbol, kind: str, construct: Construct) -> None:
    symbol.declare_target = kind
    if clause := construct.directive.find("device_type"):
        symbol.device_type = clause.keyword or "any"
