"""Decide data-sharing attributes and implicit maps (OpenMP 5.2, sections 5.1.1, 5.8.1 and 17.2).

Two passes. `find_uses` goes outwards: it applies the clauses, and finds the variables that each
leaf takes from outside. `decide_implicit` goes inwards, since a task looks at what is around it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from refc.analysis.leaves import is_base_pointer
from refc.analysis.operands import (
    bind_iterators,
    find_named_variable,
    find_variable,
    list_references,
)
from refc.diagnostics import Reporter
from refc.directives import Clause
from refc.directives.groups import LOOPS, PRIVATISING, TASKS, TEAMS, WRITTEN_BACK
from refc.frontend import types
from refc.tree import Attribute, Construct, Leaf, Symbol, Token

_ATTRIBUTE_CLAUSES = PRIVATISING | {"shared", "task_reduction", "is_device_ptr", "has_device_addr"}
_DEFAULT_MAP_TYPES = {"target enter data": "to", "target exit data": "from"}
_IMPLICIT_MAPS = {"scalar": "firstprivate", "pointer": "map:pointer", "aggregate": "map:tofrom"}
_NOT_REFERRING = ("private", "allocate", "uses_allocators", "init")


@dataclass(frozen=True)
class _Use:
    token: Token
    must_be_listed: bool = True  # Under `default(none)`.


class Sharing:
    def __init__(self, errors: Reporter):
        self._errors = errors
        self._inside: dict[Leaf, dict[Symbol, _Use]] = {}
        self._outward: dict[Leaf, dict[Symbol, _Use]] = {}

    def find_uses(self, construct: Construct) -> None:
        """Apply a construct's clauses and find its uses. Those inside it must be done already."""
        uses = self._scan_statement(construct)
        for leaf in reversed(construct.leaves):
            self._inside[leaf] = uses
            leaf.used = {symbol: use.token for symbol, use in uses.items()}
            leaf.attributes = {}
            in_clauses: dict[Symbol, _Use] = {}
            argument = construct.directive.argument
            own = [argument] if argument and leaf.name == "depobj" else []
            for clause in (*own, *leaf.clauses):
                with self._errors.collect():
                    in_clauses.update(self._apply_clause(leaf, clause))
            _predetermine_counters(leaf)
            passed = {s: use for s, use in uses.items() if not _hides(leaf, s)}
            for symbol in _list_counters(construct):
                # Such a counter gets its final value.
                if symbol in leaf.attributes and leaf.list_kinds(symbol) != {"private"}:
                    passed[symbol] = _Use(leaf.token, must_be_listed=False)
            self._outward[leaf] = in_clauses | passed
            uses = {
                s: _Use(use.token, must_be_listed=False) for s, use in in_clauses.items()
            } | passed

    def _scan_statement(self, construct: Construct) -> dict[Symbol, _Use]:
        uses: dict[Symbol, _Use] = {}
        # A taskloop's bounds are evaluated before there is any task.
        is_taskloop = construct.leaves[0].name == "taskloop"
        start = construct.nest.loops[-1].body.first if construct.nest and is_taskloop else 0
        for node in construct.body.walk(into_directives=False) if construct.body else ():
            if node.construct:
                found = self._outward.get(node.construct.leaves[0], {})
            elif variable := find_named_variable(node):
                found = {variable: _Use(node.token, node.first >= start)}
            else:
                continue
            for symbol, use in found.items():
                is_new = symbol not in uses or not uses[symbol].must_be_listed
                if is_new and not construct.declares(symbol):
                    uses[symbol] = use
        return uses

    def _apply_clause(self, leaf: Leaf, clause: Clause) -> Iterator[tuple[Symbol, _Use]]:
        construct = leaf.construct
        scope, _ = bind_iterators(construct, clause)
        for item in clause.items if clause.name != "uses_allocators" else ():
            symbol = find_variable(construct, item, scope)
            if symbol is None:
                continue
            if kind := _name_attribute(leaf, clause):
                attribute = Attribute(kind, "explicit", clause, item)
                leaf.attributes.setdefault(symbol, []).append(attribute)
            elif clause.name == "detach" and symbol not in leaf.attributes:
                leaf.attributes[symbol] = [Attribute("firstprivate", "predetermined")]
            if clause.name not in _NOT_REFERRING:
                yield symbol, _Use(leaf.token)
        for symbol in list_references(construct, clause):
            yield symbol, _Use(leaf.token)

    def decide_implicit(self, construct: Construct) -> None:
        """Give each unlisted variable its attribute. The constructs around must be done already."""
        for leaf in construct.leaves:
            if leaf.name == "target":
                _map_results(leaf)
            if leaf.name not in (*TEAMS, *TASKS, "target"):
                continue
            for symbol, use in self._inside[leaf].items():
                if symbol in leaf.attributes:
                    continue
                if symbol.is_per_thread and leaf.name != "target":
                    leaf.attributes[symbol] = [Attribute("threadprivate", "predetermined")]
                    continue
                decide = self._decide_map if leaf.name == "target" else self._decide_sharing
                if kind := decide(leaf, symbol, use):
                    leaf.attributes[symbol] = [Attribute(kind, "implicit")]

    def _decide_sharing(self, leaf: Leaf, symbol: Symbol, use: _Use) -> str:
        if _is_decided_elsewhere(leaf, symbol):
            return "shared"
        default = _find_behaviour(leaf, "default", symbol)
        if default == "none":
            self._refuse_unlisted("default(none)", "a data-sharing clause", symbol, use)
        elif default:
            return default
        return (
            "shared" if leaf.name in TEAMS or _is_shared_by_team(leaf, symbol) else "firstprivate"
        )

    def _decide_map(self, leaf: Leaf, symbol: Symbol, use: _Use) -> str | None:
        if symbol.declare_target:
            return "map:tofrom" if symbol.declare_target == "link" else None
        behaviour = _find_behaviour(leaf, "defaultmap", symbol)
        if behaviour == "none" and not _is_decided_elsewhere(leaf, symbol):
            self._refuse_unlisted("defaultmap(none)", "a map or data-sharing clause", symbol, use)
        if behaviour in ("firstprivate", "private"):
            return behaviour
        if behaviour in ("present", "storage", "self"):
            return "map:alloc"
        if behaviour not in (None, "none", "default"):
            return f"map:{behaviour}"
        return _IMPLICIT_MAPS[_find_category(symbol)]

    def _refuse_unlisted(self, clause: str, wanted: str, symbol: Symbol, use: _Use) -> None:
        # Programs for OpenMP 3.1 may not list a const variable, and those for later ones must.
        if use.must_be_listed and not types.is_const(symbol.type):
            self._errors.report(
                f"'{symbol.name}' must be in {wanted}, because of {clause}", use.token
            )


def _name_attribute(leaf: Leaf, clause: Clause) -> str | None:
    if clause.name == "map":
        kind = clause.find_word("map-type") or _DEFAULT_MAP_TYPES.get(leaf.name, "tofrom")
        return "map:alloc" if kind == "storage" else f"map:{kind}"
    return clause.name if clause.name in _ATTRIBUTE_CLAUSES else None


def _list_counters(construct: Construct) -> list[Symbol]:
    """List the loop variables that are declared before the construct."""
    return [counter for counter in construct.counters if not construct.declares(counter)]


def _predetermine_counters(leaf: Leaf) -> None:
    construct = leaf.construct
    if leaf.name not in LOOPS:
        return
    innermost = construct.leaves[-1]
    for counter in _list_counters(construct):
        if counter in leaf.attributes:
            continue
        if innermost.name not in ("simd", "loop") or "private" in innermost.list_kinds(counter):
            kind = "private"
        elif leaf.name == "simd" and len(construct.counters) == 1:
            kind = "linear"
        else:
            kind = "lastprivate"
        if "linear" in innermost.list_kinds(counter):
            kind = "lastprivate"
        leaf.attributes[counter] = [Attribute(kind, "predetermined")]


def _hides(leaf: Leaf, symbol: Symbol) -> bool:
    """Whether its uses inside the leaf are no uses of the original."""
    kinds = leaf.list_kinds(symbol)
    return kinds == {"private"} or bool(kinds and symbol in _list_counters(leaf.construct))


def _is_decided_elsewhere(leaf: Leaf, symbol: Symbol) -> bool:
    """Whether another leaf of the directive has a clause for it, or counts its loop with it."""
    others = (other for other in leaf.construct.leaves if other is not leaf)
    attributes = (found for other in others for found in other.attributes.get(symbol, ()))
    return any(found.origin != "implicit" and found.kind in PRIVATISING for found in attributes)


def _map_results(target: Leaf) -> None:
    """Map the results of a combined target construct, so that they come back to the host."""
    listed = {symbol for symbol in target.attributes if target.list_kinds(symbol) - PRIVATISING}
    for leaf in target.construct.leaves:
        for kind in WRITTEN_BACK:
            for symbol, found in list(leaf.list_attributes(kind)):
                if found.origin != "explicit" or symbol in listed:
                    continue
                if symbol.declare_target in ("enter", "local"):
                    continue
                kept = [a for a in target.attributes.get(symbol, ()) if a.kind != "firstprivate"]
                if not any(a.kind == "map:tofrom" and a.item is found.item for a in kept):
                    kept.append(Attribute("map:tofrom", "implicit", found.clause, found.item))
                target.attributes[symbol] = kept


def _find_category(symbol: Symbol) -> str:
    if types.is_pointer(symbol.type):
        return "pointer"
    return "scalar" if types.is_scalar(symbol.type) else "aggregate"


def _find_behaviour(leaf: Leaf, clause_name: str, symbol: Symbol) -> str | None:
    categories = (None, "all", _find_category(symbol))
    clauses = (c for c in leaf.find_all(clause_name) if c.find_word("category") in categories)
    return next((clause.keyword for clause in clauses), None)


def _is_shared_by_team(task: Leaf, symbol: Symbol) -> bool:
    for leaf in task.list_enclosing():
        if leaf.construct.declares(symbol):
            break
        kinds = leaf.list_kinds(symbol)
        if kinds & PRIVATISING:
            return False
        if leaf.name in TEAMS:
            return True
        if leaf.name == "target":
            return "map:pointer" not in kinds and not is_base_pointer(leaf, symbol)
    return symbol.is_static
