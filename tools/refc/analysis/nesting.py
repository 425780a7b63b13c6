"""Check which regions stand inside which (OpenMP 5.2, section 17.1)."""

from __future__ import annotations

from collections.abc import Iterator

from refc.analysis.leaves import list_around, name_cancelled, orders_only_lanes
from refc.diagnostics import Reporter
from refc.directives import Association
from refc.directives.groups import TASKS, TEAMS, TRANSPARENT, WORKSHARING
from refc.tree import Leaf, LoopNest

_WORKSHARING = (*WORKSHARING, "section")
_NOT_BY_WHOLE_TEAM = (*_WORKSHARING, *TASKS, "critical", "ordered", "master", "masked", "loop")
# A region may not be closely nested in these: that is, without a parallel region between.
_NOT_CLOSELY_IN = {
    **dict.fromkeys(("for", "sections", "single", "scope", "barrier"), _NOT_BY_WHOLE_TEAM),
    **dict.fromkeys(("master", "masked"), (*_WORKSHARING, *TASKS, "loop")),
    "ordered": (*TASKS, "critical", "ordered", "loop"),
}
# A region holds only these directly.
_ONLY_INSIDE = {
    "teams": ("distribute", "parallel", "loop", "atomic"),
    "simd": ("simd", "loop", "atomic", "scan", "ordered"),
    "loop": ("simd", "loop", "atomic", "parallel"),
    "atomic": (),
}
_CANCELLED = {"sections": ("sections", "section"), "taskgroup": TASKS}


def check_nesting(leaf: Leaf, errors: Reporter) -> None:
    association = leaf.construct.directive.association
    if association in (Association.DECLARATIVE, Association.META) or leaf.name in TRANSPARENT:
        return
    if leaf.construct.function is None:
        errors.report(f"'{leaf.name}' may only stand in a function", leaf.token)
        return
    around = list_around(leaf)
    is_undecided = any(each.name == "metadirective" for each in (leaf, *around))
    if is_undecided or leaf is not leaf.construct.leaves[0]:
        return
    if problem := next(_list_problems(leaf, around), None):
        errors.report(f"'{leaf.name}' {problem}", leaf.token)


def _list_problems(leaf: Leaf, around: list[Leaf]) -> Iterator[str]:
    parent = around[0] if around else None
    parent_name = parent.name if parent else ""
    close = _list_close(around)
    if leaf.name == "section":
        body = parent.construct.body if parent and parent_name == "sections" else None
        if not body or leaf.construct.node not in body.children:
            yield "must stand directly inside 'sections'"
    if parent_name in _ONLY_INSIDE and leaf.name not in _ONLY_INSIDE[parent_name]:
        yield f"can't be nested directly inside '{parent_name}'"
    if parent and parent.find("order") and leaf.name not in (*_ONLY_INSIDE["loop"], "scan"):
        yield "can't be nested directly inside a loop with 'order(concurrent)'"
    is_for_lanes = leaf.name == "ordered" and orders_only_lanes(leaf)
    for outer in () if is_for_lanes else close:
        if outer.name in _NOT_CLOSELY_IN.get(leaf.name, ()):
            yield f"can't be closely nested inside '{outer.name}'"
    match leaf.name:
        case "sections" if leaf.construct.body and leaf.construct.body.kind != "block":
            yield "must be followed by a block in braces"
        case "teams" if parent:
            body = parent.construct.body
            if parent_name != "target":
                yield f"can't be nested inside '{parent_name}'"
            elif body and body.unwrap().construct is None:
                yield "must be the only statement nested in its 'target' region"
        case "distribute" if parent and parent_name != "teams":
            yield f"must be nested directly inside 'teams', not '{parent_name}'"
        case "loop" if parent and parent_name != "teams":
            if any(clause.keyword == "teams" for clause in leaf.find_all("bind")):
                yield f"with 'bind(teams)' can't be nested inside '{parent_name}'"
        case "critical":
            held = (o.construct.directive.argument_name for o in around if o.name == "critical")
            if leaf.construct.directive.argument_name in held:
                yield "can't be nested inside a 'critical' of the same name"
        case "ordered":
            yield from _list_ordered_problems(leaf, around, close)
        case "scan":
            yield from _list_scan_problems(leaf, parent)
        case "cancel" | "cancellation point":
            yield from _list_cancel_problems(leaf, parent)


def _list_close(around: list[Leaf]) -> list[Leaf]:
    """Keep the regions in which a leaf is closely nested: those inside the nearest team."""
    starts = (i for i, leaf in enumerate(around) if leaf.name in (*TEAMS, "target"))
    return around[: next(starts, len(around))]


def _list_ordered_problems(leaf: Leaf, around: list[Leaf], close: list[Leaf]) -> Iterator[str]:
    if orders_only_lanes(leaf):
        if around and around[0].name != "simd":
            yield "with 'simd' must be nested directly inside a 'simd' loop"
        return
    loop = next((outer for outer in close if outer.name == "for"), None)
    clause = loop.find("ordered") if loop else None
    if leaf.construct.body is None:
        if not clause:
            yield "with a dependence must be closely nested inside a loop with 'ordered(n)'"
        elif loop and loop.construct.nest:
            yield from _list_sink_problems(leaf, loop.construct.nest)
    elif clause and clause.expression:
        yield "needs a dependence, as it is nested inside a loop with 'ordered(n)'"
    elif not clause and (loop or len(close) < len(around)):
        yield "must be closely nested inside a loop that has an 'ordered' clause"


def _list_sink_problems(leaf: Leaf, nest: LoopNest) -> Iterator[str]:
    counters = [loop.counter.name for loop in nest.loops]
    for clause in leaf.clauses:
        if clause.find_word("dependence-type") == "sink":
            named = [part.names[0] for part in clause.expressions]
            if named not in (counters, ["omp_cur_iteration"]):
                yield f"needs the loop variables in its sink, in order: {', '.join(counters)}"


def _list_scan_problems(leaf: Leaf, loop: Leaf | None) -> Iterator[str]:
    nest = loop.construct.nest if loop else None
    if not (loop and nest and leaf.construct.node in nest.loops[-1].body.children):
        yield "must stand directly inside the body of a 'for' or 'simd' loop"
        return
    scanned = {
        item.base
        for clause in loop.find_all("reduction")
        if clause.find_word("reduction-modifier") == "inscan"
        for item in clause.items
    }
    for item in (item for clause in leaf.clauses for item in clause.items):
        if item.base not in scanned:
            yield f"lists '{item.base}', which no 'inscan' reduction of its loop does"


def _list_cancel_problems(leaf: Leaf, parent: Leaf | None) -> Iterator[str]:
    kind = name_cancelled(leaf)
    wanted = _CANCELLED.get(kind, (kind,))
    if parent is None or parent.name not in wanted:
        yield f"for '{kind}' must be nested directly inside '{wanted[0]}'"
    elif leaf.name == "cancel" and kind in ("for", "sections"):
        owner = parent.parent if parent.name == "section" and parent.parent else parent
        refusing = (name for name in ("nowait", "ordered") if owner.find(name))
        yield from (f"can't end a construct that has '{name}'" for name in refusing)
