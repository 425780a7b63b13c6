"""Check the restrictions on the variables that clauses list."""

from __future__ import annotations

from collections.abc import Iterator

from refc.analysis.operands import find_variable, has_section
from refc.analysis.reductions import find_reduction
from refc.diagnostics import Reporter
from refc.directives.groups import PRIVATISING, TASKS, TEAMS, WORKSHARING
from refc.frontend import types
from refc.frontend.expressions import is_bit_field
from refc.tree import Attribute, Leaf, Symbol

_WORKSHARING = (*WORKSHARING, "scope")


def check_variables(leaf: Leaf, errors: Reporter) -> None:
    construct = leaf.construct
    for symbol, attributes in leaf.attributes.items():
        for attribute in attributes:
            if attribute.origin == "explicit":
                assert attribute.item
                if problem := next(_list_problems(leaf, symbol, attribute), None):
                    errors.report(f"'{symbol.name}' {problem}", construct.locate(attribute.item))
                if attribute.kind.endswith("reduction"):
                    with errors.collect():
                        find_reduction(leaf, symbol, attribute)
    for clause in (*leaf.find_all("copyin"), *leaf.find_all("copyprivate")):
        for item in clause.items:
            found = find_variable(construct, item)
            if not found or found.is_per_thread:
                continue
            if clause.name == "copyin":
                message = f"'{found.name}' must be threadprivate to be in 'copyin'"
                errors.report(message, construct.locate(item))
            elif found in leaf.attributes or _is_shared_outside(leaf, found):
                message = f"'{found.name}' must be threadprivate, or private around 'single'"
                errors.report(message, construct.locate(item))
    for counter in construct.counters:
        if counter.threadprivate:
            errors.report(f"the loop variable '{counter.name}' is threadprivate", leaf.token)


def _list_problems(leaf: Leaf, symbol: Symbol, attribute: Attribute) -> Iterator[str]:
    kind, type = attribute.kind, symbol.type
    assert attribute.item
    is_whole = attribute.item.is_name
    if symbol.is_per_thread:
        yield f"is threadprivate, so it can't be in '{kind.partition(':')[0]}'"
    is_written = kind in PRIVATISING - {"firstprivate"} or kind == "task_reduction"
    if is_written and types.is_const(type) and (is_whole or types.is_array(type)):
        yield f"is const, so it can't be in '{kind}'"
    if kind in PRIVATISING and is_whole and types.is_incomplete_array(type):
        yield f"has an incomplete type, so it can't be in '{kind}'"
    is_known = types.is_known(type)
    if kind == "linear" and is_known and not (types.is_integer(type) or types.is_pointer(type)):
        yield "must be an integer or a pointer to be in 'linear'"
    if kind == "is_device_ptr" and is_known and not types.find_element(type):
        yield "must be a pointer or an array to be in 'is_device_ptr'"
    is_section = attribute.item.subscripts and attribute.item.designator.kind == "name"
    if is_section and is_known and not types.find_element(type):
        yield "is neither an array nor a pointer, so it has no elements"
    written = attribute.item.expression
    is_member = kind.startswith("map:") and written.kind == "member" and not has_section(written)
    if is_member and is_bit_field(leaf.construct.bind(written)):
        yield f"can't have its bit-field '{written.operands[1].text}' in 'map'"
    if symbol in leaf.construct.counters:
        allowed = ("private", "lastprivate", "linear", "shared" if leaf.name in TEAMS else "")
        if kind not in allowed and leaf.name != "target":
            yield f"is the loop variable, so it can't be in '{kind}'"
    stated = [found for found in leaf.attributes[symbol] if found.origin == "explicit"]
    is_mapped = any(a.kind.startswith("map:") and a.is_whole for a in stated)
    if is_mapped and kind in ("private", "firstprivate"):
        yield f"can't be in both 'map' and '{kind}'"
    needs_shared = (
        kind in ("firstprivate", "lastprivate", "reduction") and leaf.name in _WORKSHARING
    )
    if needs_shared and (is_whole or types.is_array(type)) and _is_private_outside(leaf, symbol):
        yield f"must be shared in the enclosing parallel region to be in '{kind}' here"


def _find_team(leaf: Leaf) -> Leaf | None:
    """Find the parallel region that a leaf binds to, if that is in the same function."""
    outer = next((o for o in leaf.list_enclosing() if o.name in (*TEAMS, *TASKS, "target")), None)
    return outer if outer and outer.name == "parallel" else None


def _is_private_outside(leaf: Leaf, symbol: Symbol) -> bool:
    team = _find_team(leaf)
    if team is None or team.construct is leaf.construct:
        return False
    is_automatic = team.construct.declares(symbol) and not symbol.is_static
    return is_automatic or bool(team.list_kinds(symbol) & PRIVATISING)


def _is_shared_outside(leaf: Leaf, symbol: Symbol) -> bool:
    team = _find_team(leaf)
    return team is not None and team.list_kinds(symbol) == {"shared"}
