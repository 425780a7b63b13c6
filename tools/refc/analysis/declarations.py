"""Apply what declarative directives say to the names that they list or enclose."""

from __future__ import annotations

from refc.analysis.operands import find_variable
from refc.analysis.reductions import declare_reduction
from refc.diagnostics import Reporter, make_error
from refc.directives import ListItem
from refc.tree import Construct, Symbol, Unit

_TARGET_LISTS = {"declare target": "enter", "to": "enter", "enter": "enter"}
_TARGET_LISTS |= {"link": "link", "local": "local"}


def apply_declarations(unit: Unit, errors: Reporter) -> None:
    opened: list[Construct] = []
    for construct in unit.constructs:
        with errors.collect():
            match construct.name:
                case "threadprivate":
                    _declare_threadprivate(construct)
                case "declare reduction":
                    declare_reduction(construct)
                case "declare variant":
                    find_variant(construct)
                case "declare target" | "begin declare target":
                    if not _declare_listed(construct):
                        opened.append(construct)
                case "end declare target":
                    if not opened:
                        raise make_error("no 'declare target' is open here", construct.token)
                    _declare_enclosed(unit, opened.pop(), construct)
                case "flush" | "allocate":
                    for item in construct.directive.argument_items:
                        find_variable(construct, item)
    for construct in opened:
        errors.report(f"'{construct.name}' has no 'end declare target'", construct.token)


def find_variant(construct: Construct) -> Symbol:
    """Find the function that a `declare variant` names."""
    name = construct.directive.argument_name
    variant = construct.find_symbol(name)
    if variant is None or variant.kind != "function":
        raise make_error(f"'{name}' is not a function", construct.token)
    return variant


def _declare_threadprivate(construct: Construct) -> None:
    for item in construct.directive.argument_items:
        if symbol := find_variable(construct, item):
            if not symbol.is_static:
                message = f"'{symbol.name}' must be static or global to be threadprivate"
                raise make_error(message, construct.locate(item))
            symbol.threadprivate = True


def _declare_listed(construct: Construct) -> bool:
    """Mark what a `declare target` lists. Return False if it has no list, and so opens a range."""
    directive = construct.directive
    lists = [c for c in (directive.argument, *directive.clauses) if c and c.name in _TARGET_LISTS]
    for clause in lists:
        for item in clause.items:
            _mark(_find_entity(construct, item), _TARGET_LISTS[clause.name], construct)
    return bool(lists)


def _find_entity(construct: Construct, item: ListItem) -> Symbol:
    symbol = construct.find_symbol(item.base)
    if symbol is None:
        raise make_error(f"'{item.base}' is not declared", construct.locate(item))
    if symbol.kind != "function" and not (symbol.kind == "variable" and symbol.is_static):
        message = f"'{item.base}' must be a function, or a static or global variable"
        raise make_error(message, construct.locate(item))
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
