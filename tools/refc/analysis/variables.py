"""Restrictions on the variables that clauses list."""

from __future__ import annotations

from collections.abc import Iterator

from refc.analysis.operands import find_variable, has_section
from refc.analysis.reductions import find_reduction
from refc.analysis.sharing import COPIES, TASKS, TEAMS
from refc.diagnostics import Reporter
from refc.frontend import types
from refc.frontend.expressions import find_field
from refc.tree import Attribute, Leaf, Opaque, Symbol

_WORKSHARING = ("for", "sections", "single", "scope")


def check_variables(leaf: Leaf, errors: Reporter) -> None:
    construct = leaf.construct
    for symbol, attributes in leaf.attributes.items():
        for attribute in attributes:
            if attribute.origin == "explicit" and attribute.item and attribute.clause:
                place = construct.locate(attribute.item)
                for problem in _list_problems(leaf, symbol, attribute):
                    errors.error(f"'{symbol.name}' {problem}", place)
                    break
                if attribute.kind.endswith("reduction"):
                    with errors.collecting():
                        find_reduction(leaf, symbol, attribute)
    for clause in (*leaf.find_all("copyin"), *leaf.find_all("copyprivate")):
        for item in clause.items:
            found = find_variable(construct, item)
            if not found or found.threadprivate or found.is_thread_local:
                continue
            if clause.name == "copyin":
                message = f"'{found.name}' must be threadprivate to be in 'copyin'"
                errors.error(message, construct.locate(item))
            elif found in leaf.attributes or _is_shared_outside(leaf, found):
                message = f"'{found.name}' must be threadprivate, or private around 'single'"
                errors.error(message, construct.locate(item))
    for loop in construct.nest.loops if construct.nest and leaf.inner is None else ():
        if loop.counter.threadprivate:
            errors.error(f"the loop variable '{loop.counter.name}' is threadprivate", leaf.token)


def _list_problems(leaf: Leaf, symbol: Symbol, attribute: Attribute) -> Iterator[str]:
    kind, type = attribute.kind, symbol.type
    assert attribute.item
    is_whole = attribute.item.is_name
    if symbol.threadprivate or symbol.is_thread_local:
        yield f"is threadprivate, so it can't be in '{kind.partition(':')[0]}'"
    is_written = kind in COPIES - {"firstprivate"} or kind == "task_reduction"
    if is_written and types.is_const(type) and (is_whole or types.is_array(type)):
        yield f"is const, so it can't be in '{kind}'"
    if kind in COPIES and is_whole and not getattr(types.strip(type), "complete", True):
        yield f"has an incomplete type, so it can't be in '{kind}'"
    is_known = not isinstance(types.strip(type), Opaque)
    if kind == "linear" and is_known and not (types.is_integer(type) or types.is_pointer(type)):
        yield "must be an integer or a pointer to be in 'linear'"
    if kind == "is_device_ptr" and is_known and not types.find_element(type):
        yield "must be a pointer or an array to be in 'is_device_ptr'"
    is_section = attribute.item.subscripts and attribute.item.designator.kind == "name"
    if is_section and is_known and not types.find_element(type):
        yield "is neither an array nor a pointer, so it has no elements"
    written = attribute.item.expression
    if kind.startswith("map:") and written.kind == "member" and not has_section(written):
        member = find_field(leaf.construct.bind(written))
        if member and member.is_bit_field:
            yield f"can't have its bit-field '{member.name}' in 'map'"
    nest = leaf.construct.nest
    if nest and any(loop.counter is symbol for loop in nest.loops):
        allowed = ("private", "lastprivate", "linear", "shared" if leaf.name in TEAMS else "")
        if kind not in allowed and leaf.name != "target":
            yield f"is the loop variable, so it can't be in '{kind}'"
    stated = [found for found in leaf.attributes[symbol] if found.origin == "explicit"]
    is_mapped = any(a.kind.startswith("map:") and a.item and a.item.is_name for a in stated)
    if is_mapped and kind in ("private", "firstprivate"):
        yield f"can't be in both 'map' and '{kind}'"
    needs_shared = (
        kind in ("firstprivate", "lastprivate", "reduction") and leaf.name in _WORKSHARING
    )
    if needs_shared and (is_whole or types.is_array(type)) and _is_private_outside(leaf, symbol):
        yield f"must be shared in the enclosing parallel region to be in '{kind}' here"


def _find_team(leaf: Leaf) -> Leaf | None:
    """The parallel region that it binds to, if that is in the same function."""
    outer = next((o for o in leaf.list_enclosing() if o.name in (*TEAMS, *TASKS, "target")), None)
    return outer if outer and outer.name == "parallel" else None


def _is_private_outside(leaf: Leaf, symbol: Symbol) -> bool:
    team = _find_team(leaf)
    if team is None or team.construct is leaf.construct:
        return False
    is_automatic = team.construct.declares(symbol) and not symbol.is_static
    return is_automatic or bool(team.list_kinds(symbol) & COPIES)


def _is_shared_outside(leaf: Leaf, symbol: Symbol) -> bool:
    team = _find_team(leaf)
    return team is not None and team.list_kinds(symbol) == {"shared"}
