"""The clauses of host constructs reach the runtime: threads, binding, conditions and schedules."""

from __future__ import annotations

from layers.compilers.printed import read_schedule
from layers.evidence.facts import Schedule
from layers.evidence.offload import Call, Event, Function
from layers.evidence.values import ONE, ZERO, Value, combine
from lowering_tests.conditions import check_condition
from lowering_tests.formulas import agree_with_any
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import DISTRIBUTE_CHUNKS, FORK, is_call, name_call
from lowering_tests.timelines import list_calls_since

# libomp's numbers. Clang has a number of its own for `primary`.
_BINDINGS = {"master": (2,), "primary": (2, 5), "close": (3,), "spread": (4,)}
_STATIC_CHUNKED, _STATIC = "static with a chunk", "static"
_SCHEDULES = {
    33: _STATIC_CHUNKED,
    34: _STATIC,
    35: "dynamic",
    36: "guided",
    37: "runtime",
    38: "auto",
    42: "guided",
    43: "guided",
    45: _STATIC_CHUNKED,
    46: "guided",
    47: "runtime",
}
_ORDERED, _LAST_ORDERED = 32, 70  # What `ordered` adds to the first six, and the largest sum.
_MONOTONIC, _NONMONOTONIC = 1 << 29, 1 << 30
_CHUNK_POSITIONS = {"for_static_init": 8, "dispatch_init": 6}


def check_parallel(review: Review, region: Region, fork: Call, function: Function) -> None:
    """Judge a fork by the requests since the fork before it, which has used up the others."""
    requests = [call for call in list_calls_since(function.events, fork, FORK) if not call.dead]
    if fork.source_line:
        requests = [call for call in requests if call.source_line in region.lines]
    threads = next((call for call in requests if is_call(call, "push_num_threads")), None)
    if condition := region.find_condition("parallel"):
        _check_fork_condition(review, region, condition, fork, threads)
    if not fork.dead:
        _check_num_threads(review, region, fork, requests)
        _check_binding(review, region, fork, requests)


def _check_fork_condition(
    review: Review, region: Region, condition: Value, fork: Call, request: Call | None
) -> None:
    """Judge the `if` clause, for which a request for one thread serves as well as a branch."""
    count = request.arguments[2] if request and request.arguments[2:] else None
    if count and count.resolve(region.scope.variables).op == "?:":
        size = region.sizes.get("num_threads")
        wanted = combine("&&", condition, combine("!=", size, ONE)) if size else condition
        effect = combine("!=", count, ONE)
        if not size or not size.holds("?:"):
            check_condition(review, region, condition, fork, effect, wanted)
            return
    check_condition(review, region, condition, fork)


def _check_num_threads(review: Review, region: Region, fork: Call, requests: list[Call]) -> None:
    names = ("push_num_threads", "push_num_threads_list")
    request = next((call for call in requests if is_call(call, *names)), None)
    size, condition = region.sizes.get("num_threads"), region.find_condition("parallel")
    given = request.arguments[2] if request and request.arguments[2:] else None
    if not size:
        if request and given and given.constant and not condition and not _is_in_league(region):
            _report_unasked(review, region, request, "num_threads")
    elif not request:
        review.count()
        _report_changed(review, region, fork, "num_threads", region.scope.show(size), "no request")
    elif given and is_call(request, names[0]):
        choices = [size, combine("?:", condition or ONE, size, ONE)]
        check_operand(review, region, request, "num_threads", choices, given)
    else:
        review.leave_undecided("num_threads, whose value can't be worked out", request.place)


def _is_in_league(region: Region) -> bool:
    """Whether it runs in `teams` or `target`, whose thread limit a compiler may apply itself."""
    constructs = (region.construct, *region.construct.list_enclosing())
    return any(leaf in ("teams", "target") for c in constructs for leaf in c.directive.leaves)


def _check_binding(review: Review, region: Region, fork: Call, requests: list[Call]) -> None:
    clause = region.construct.directive.find("proc_bind")
    request = next((call for call in requests if is_call(call, "push_proc_bind")), None)
    number = request.arguments[-1].constant if request and request.arguments else None
    given = next((name for name, numbers in _BINDINGS.items() if number in numbers), None)
    if not clause and request and given:
        _report_unasked(review, region, request, "proc_bind")
    if not clause or clause.argument not in _BINDINGS:
        return
    holds = None if request and number is None else number in _BINDINGS[clause.argument]
    event = request or fork
    if review.is_broken(holds, "proc_bind, whose value can't be worked out", event.place):
        found = (given or number) if request else "no request"
        _report_changed(review, region, event, "proc_bind", clause.argument, found)


def check_cancel(review: Review, region: Region, calls: list[Call]) -> None:
    """Judge that a `cancel` asks the runtime, exactly when its `if` clause holds."""
    condition = region.find_condition("cancel")
    if calls and condition:
        for call in calls:
            check_condition(review, region, condition, call)
    elif not region.may_vanish:
        review.count()
        if all(call.dead for call in calls):
            review.report("call-missing", f"{region} has no __kmpc_cancel call", region.place)


def check_filter(review: Review, region: Region, call: Call) -> None:
    """Judge which thread is chosen. For `master`, and without the clause, that is thread 0."""
    given = call.arguments[2] if call.arguments[2:] else ZERO
    check_operand(review, region, call, "filter", [region.operands.get("filter", ZERO)], given)


def check_teams(review: Review, region: Region, fork: Call, function: Function) -> None:
    """Judge the upper bounds of a `teams` construct on the host."""
    earlier = list_calls_since(function.events, fork, "fork_teams")
    request = next((c for c in earlier if is_call(c, "push_num_teams", "push_num_teams_51")), None)
    arguments = request.arguments[-2:] if request else (ZERO, ZERO)
    for clause, given in zip(("num_teams", "thread_limit"), arguments, strict=False):
        if size := region.sizes.get(clause):
            check_operand(review, region, fork, clause, [size], given)


def check_distribution(review: Review, region: Region, opener: Call | None) -> None:
    """Judge a `dist_schedule`. Without that clause the compiler may choose."""
    if not region.construct.directive.find("dist_schedule"):
        return
    position, chunk = _CHUNK_POSITIONS["for_static_init"], region.operands.get("dist_schedule")
    if not opener or not opener.arguments[position:]:
        review.leave_undecided("a dist_schedule that the code applies itself", region.place)
    elif (opener.arguments[2].constant == DISTRIBUTE_CHUNKS) != bool(chunk):
        review.count()
        kinds = (_STATIC_CHUNKED, _STATIC) if chunk else (_STATIC, _STATIC_CHUNKED)
        _report_changed(review, region, opener, "dist_schedule", *kinds)
    elif chunk:
        check_operand(review, region, opener, "dist_schedule", [chunk], opener.arguments[position])


def check_schedule(review: Review, region: Region, opener: Call) -> None:
    """Judge a loop's schedule. Without a clause, and with `auto`, the compiler may choose.

    So it may with `order(concurrent)`, under which no program can tell who runs an iteration.
    """
    directive = region.construct.directive
    clause, ordered = directive.find("schedule"), directive.find("ordered")
    position = _CHUNK_POSITIONS.get(name_call(opener) or "")
    if not (clause or ordered) or directive.find("order"):
        return
    code = opener.arguments[2].constant if position and opener.arguments[position:] else None
    if code is None or not position:
        review.leave_undecided("a schedule, whose number can't be worked out", opener.place)
        return
    number = code & ~(_MONOTONIC | _NONMONOTONIC)
    is_ordered = 2 * _ORDERED < number <= _LAST_ORDERED
    found = _SCHEDULES.get(number - _ORDERED if is_ordered else number, f"number {number}")
    schedule = read_schedule(directive) or Schedule("auto")
    modifiers, kind = schedule.modifiers, schedule.kind
    chunk = region.operands.get("schedule")
    wanted = _STATIC_CHUNKED if kind == _STATIC and chunk else kind
    review.count()
    if kind != "auto" and found != wanted:
        _report_changed(review, region, opener, "schedule", wanted, found)
    elif "monotonic" in modifiers and code & _NONMONOTONIC and kind != _STATIC:
        _report_changed(review, region, opener, "schedule", "monotonic", "nonmonotonic")
    elif ordered and not ordered.tokens and not is_ordered and _holds_ordered(region):
        _report_changed(review, region, opener, "schedule", f"ordered {wanted}", found)
    elif wanted in (_STATIC_CHUNKED, "dynamic", "guided") and "simd" not in modifiers:
        given = opener.arguments[position]
        check_operand(review, region, opener, "schedule", [chunk or ONE], given)


def _holds_ordered(region: Region) -> bool:
    return any(
        inner.directive.name == "ordered" and not inner.directive.clauses
        for inner in region.construct.children
    )


def check_operand(
    review: Review, region: Region, event: Event, clause: str, choices: list[Value], given: Value
) -> None:
    """Judge that the runtime is given a clause's operand, in one of its allowed forms."""
    scope = region.locate_scope(event)
    holds = agree_with_any(choices, given, scope)
    if review.is_broken(holds, f"{clause}, whose value can't be worked out", event.place):
        _report_changed(review, region, event, clause, scope.show(choices[0]), scope.show(given))


def _report_changed(
    review: Review, region: Region, event: Event, clause: str, wanted: object, found: object
) -> None:
    message = f"the {clause} of {region} doesn't reach the runtime unchanged"
    review.report(name_code(clause), message, event.place, wanted, found, clause)


def _report_unasked(review: Review, region: Region, request: Call, clause: str) -> None:
    review.count()
    message = f"{region} has no {clause} clause, but the runtime is told of one"
    review.report(name_code(clause), message, request.place, clause=clause)


def name_code(clause: str) -> str:
    """Return the code of the finding that a clause has changed."""
    is_schedule = clause in ("dist_schedule", "grainsize", "num_tasks")
    return "schedule-changed" if is_schedule else f"{clause.replace('_', '-')}-changed"
