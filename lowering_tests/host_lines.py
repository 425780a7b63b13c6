"""Pair the host constructs of the source with runtime calls that name their source line.

That is how a native compiler's output is read. It may copy a construct, as for each instance of
a template, so every copy is judged. Inside a target region, the host's copy of the region is.
"""

from __future__ import annotations

from collections import Counter, defaultdict

from layers.evidence.offload import Call, Function
from lowering_tests import host_clauses
from lowering_tests.atomics import name_access
from lowering_tests.conditions import check_condition
from lowering_tests.dependences import check_dependences
from lowering_tests.leaves import NEEDED_CALLS, WAIT_FOR_SOME, Leaf
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import BARRIERS, FORK, LOOP_OPENERS, TASK, distributes, is_call
from lowering_tests.source_file import SourceFile
from lowering_tests.tasks import check_task

_STARTS = NEEDED_CALLS | {"sections": LOOP_OPENERS, "teams": ("fork_teams",), "taskloop": (TASK,)}
_REDUCTIONS = ("reduce", "reduce_nowait")
_TASK_REDUCTIONS = ("taskred_init", "task_reduction_init")

_Calls = list[tuple[Call, Function]]


def check_host_lines(review: Review, original: SourceFile) -> None:
    by_line: dict[int, _Calls] = defaultdict(list)
    for function in review.model.functions.values():
        for event in function.events:
            if isinstance(event, Call) and event.source_line:
                by_line[event.source_line].append((event, function))
    sharers = Counter(construct.line for construct in original.model.constructs)
    for construct in original.model.constructs:
        region = original.regions[construct]
        leaves = [Leaf(construct, depth) for depth in range(len(construct.directive.leaves))]
        leaves = [leaf for leaf in leaves if _is_judged(leaf)]
        if not leaves or region.dead:
            continue
        calls = [pair for line in region.lines for pair in by_line.get(line, ())]
        if sharers[construct.line] > 1:
            review.leave_undecided("host constructs that share a line number", region.place)
        elif original.may_be_omitted(region, review.model):
            review.leave_undecided("a construct for which no code was emitted", region.place)
        else:
            with review.about(construct):
                for leaf in leaves:
                    _check_leaf(review, region, leaf, calls)


def _is_judged(leaf: Leaf) -> bool:
    if leaf.name == "distribute":
        return leaf.has("dist_schedule")
    return leaf.name in (*_STARTS, "parallel", "barrier", "atomic", "cancel")


def _check_leaf(review: Review, region: Region, leaf: Leaf, within: _Calls) -> None:
    """Judge a leaf by the calls from its directive's line to the end of its statement."""
    inner = [child.line for child in leaf.construct.children]
    own = [(call, function) for call, function in within if call.source_line == region.lines[0]]
    review.count()
    if leaf.name == "atomic":
        if not any(call.name.startswith(("__atomic", "__kmpc_critical")) for call, _ in within):
            message = f"{region} became a plain {name_access(region)}"
            review.report("atomic-lost", message, region.place)
    elif leaf.name == "parallel":
        _check_parallel(review, region, own)
    elif leaf.name == "cancel":
        host_clauses.check_cancel(review, region, [c for c, _ in own if is_call(c, "cancel")])
    elif leaf.name == "distribute":
        opener = next((call for call, _ in own if distributes(call)), None)
        host_clauses.check_distribution(review, region, opener)
    elif leaf.name == "barrier":
        if not any(is_call(call, *BARRIERS) for call, _ in own):
            review.report("barrier-missing", f"{leaf} was dropped", leaf.place)
    elif starts := _find_starts(leaf, own):
        for call, function in starts:
            _check_start(review, region, leaf, call, function)
        ends = (call for call, _ in within if call.source_line not in inner)
        if leaf.ends_with_barrier and not any(is_call(call, *BARRIERS) for call in ends):
            message = f"no barrier ends {leaf}, which lacks nowait"
            review.report("barrier-missing", message, leaf.place)
    elif leaf.name in ("for", "sections", "taskloop"):
        _report_missing_loop(review, region, leaf)
        return
    else:
        message = f"{leaf} has no __kmpc_{_STARTS[leaf.name][0]} call"
        review.report("call-missing", message, leaf.place)
    if leaf.name in ("parallel", "for", "sections", "teams", "taskloop"):
        _check_reductions(review, region, within)


def _find_starts(leaf: Leaf, calls: _Calls) -> _Calls:
    names = _STARTS[leaf.name]
    starts = [(call, function) for call, function in calls if is_call(call, *names)]
    if names is not LOOP_OPENERS:
        return starts
    return [(call, function) for call, function in starts if not distributes(call)]


def _report_missing_loop(review: Review, region: Region, leaf: Leaf) -> None:
    """Report it, unless the loop's last statement has no code, as when it never runs."""
    last = region.stores[-1].place if region.stores else None
    if last and review.model.has_code(last.file, last.line):
        review.report("call-missing", f"{leaf} has no call that shares its work", leaf.place)
    else:
        review.leave_undecided("a loop for which no code was emitted", leaf.place)


def _check_start(
    review: Review, region: Region, leaf: Leaf, call: Call, function: Function
) -> None:
    if leaf.name == "for":
        host_clauses.check_schedule(review, region, call)
    elif leaf.name in ("master", "masked"):
        host_clauses.check_filter(review, region, call)
    elif leaf.name == "teams":
        host_clauses.check_teams(review, region, call, function)
    elif is_call(call, TASK):
        check_task(review, region, call, function)
    elif leaf.name == "single" and leaf.has("copyprivate"):
        _check_broadcast(review, region, function)
    elif leaf.name == WAIT_FOR_SOME:
        check_dependences(review, region, call, [call])


def _check_broadcast(review: Review, region: Region, function: Function) -> None:
    own = (event for event in function.events if event.source_line in region.lines)
    review.count()
    if not any(is_call(event, "copyprivate") for event in own):
        message = f"{region} has no __kmpc_copyprivate call"
        review.report("call-missing", message, region.place, clause="copyprivate")


def _check_parallel(review: Review, region: Region, calls: _Calls) -> None:
    forks = [(call, function) for call, function in calls if is_call(call, FORK)]
    for fork, function in forks:
        host_clauses.check_parallel(review, region, fork, function)
    if forks:
        return
    condition = region.find_condition("parallel")
    if condition and any(is_call(call, "serialized_parallel") for call, _ in calls):
        never = Call(name=FORK, place=region.place, function="", dead=True)
        check_condition(review, region, condition, never)
    else:
        review.report("outlined-missing", f"{region} forks no function", region.place)


def _check_reductions(review: Review, region: Region, calls: _Calls) -> None:
    """Check that the runtime is asked to combine as many items as the clauses list."""
    plain = [i for i in region.reductions if {"task", "inscan"}.isdisjoint(i.listed.modifiers)]
    if not plain:
        return
    if "taskloop" in region.construct.directive.leaves:  # Its call names no line.
        is_asked = any(is_call(event, *_TASK_REDUCTIONS) for event in review.model.list_events())
    else:
        counts = (call.arguments[2].constant for call, _ in calls if is_call(call, *_REDUCTIONS))
        is_asked = any(count is None or count >= len(plain) for count in counts)
    review.count()
    if not is_asked:
        message = f"the runtime is not asked to combine each reduction item of {region}"
        review.report("reduction-unlocked", message, region.place, clause="reduction")
