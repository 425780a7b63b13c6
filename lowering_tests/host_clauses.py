"""The clauses of host constructs reach the runtime: threads, binding, conditions and schedules."""

from __future__ import annotations

from itertools import takewhile

from layers.evidence.offload import Call, Function
from layers.evidence.values import ONE, ZERO, Value, combine
from layers.openmp.directives import split_tokens
from lowering_tests.conditions import check_condition
from lowering_tests.dependences import check_dependences
from lowering_tests.flow import find_index
from lowering_tests.formulas import agree_with_any
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import DEFERRALS, FORK, TASK, is_call, name_call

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
    earlier = reversed(function.events[: find_index(function.events, fork)])
    own = takewhile(lambda event: not is_call(event, FORK), earlier)
    requests = [event for event in own if isinstance(event, Call) and not event.dead]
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
    if not (size := region.sizes.get("num_threads")):
        return
    names = ("push_num_threads", "push_num_threads_list")
    request = next((call for call in requests if is_call(call, *names)), None)
    scope = region.locate_scope(fork)
    holds: bool | None = None if request else False
    given = "no request"
    if request and is_call(request, names[0]) and request.arguments[2:]:
        choices = [size, combine("?:", region.find_condition("parallel") or ONE, size, ONE)]
        holds = agree_with_any(choices, request.arguments[2], scope)
        given = scope.show(request.arguments[2])
    place = (request or fork).place
    if review.is_broken(holds, "num_threads, whose value can't be worked out", place):
        message = f"the num_threads of {region} doesn't reach the runtime unchanged"
        review.report("num-threads-changed", message, place, scope.show(size), given, "num_threads")


def _check_binding(review: Review, region: Region, fork: Call, requests: list[Call]) -> None:
    clause = region.construct.directive.find("proc_bind")
    if not clause or clause.argument not in _BINDINGS:
        return
    request = next((call for call in requests if is_call(call, "push_proc_bind")), None)
    number = request.arguments[-1].constant if request and request.arguments else None
    holds = None if request and number is None else number in _BINDINGS[clause.argument]
    place = (request or fork).place
    if review.is_broken(holds, "proc_bind, whose value can't be worked out", place):
        names = (name for name, numbers in _BINDINGS.items() if number in numbers)
        given = next(names, number) if request else "no request"
        message = f"the proc_bind of {region} doesn't reach the runtime unchanged"
        review.report("proc-bind-changed", message, place, clause.argument, given, "proc_bind")


def check_task(review: Review, region: Region, allocation: Call, function: Function) -> None:
    later = function.events[find_index(function.events, allocation) + 1 :]
    own = takewhile(lambda event: not is_call(event, TASK), later)
    calls = [event for event in own if isinstance(event, Call)]
    if allocation.source_line:
        calls = [call for call in calls if call.source_line in region.lines]
    condition = region.find_condition("task")
    if condition and (deferral := next((c for c in calls if is_call(c, *DEFERRALS)), None)):
        # Any task may be run at once, but one whose condition is false must be.
        check_condition(review, region, condition, deferral, may_skip=True)
    if region.dependences:
        starts = [call for call in calls if is_call(call, *DEFERRALS, "omp_task_begin_if0")]
        for start in starts[:2]:
            before = calls[: find_index(calls, start) + 1]
            if not start.dead:
                check_dependences(review, region, start, before)


def check_filter(review: Review, region: Region, call: Call) -> None:
    """Judge which thread is chosen. For `master`, and without the clause, that is thread 0."""
    scope, wanted = region.locate_scope(call), region.filter or ZERO
    given = call.arguments[2] if call.arguments[2:] else ZERO
    holds = agree_with_any([wanted], given, scope)
    if review.is_broken(holds, "a filter, whose value can't be worked out", call.place):
        message = f"{region} runs on another thread than its filter names"
        expected, found = scope.show(wanted), scope.show(given)
        review.report("filter-changed", message, call.place, expected, found, "filter")


def check_teams(review: Review, region: Region, fork: Call, function: Function) -> None:
    """Judge the upper bounds of a `teams` construct on the host."""
    earlier = reversed(function.events[: find_index(function.events, fork)])
    own = takewhile(lambda event: not is_call(event, "fork_teams"), earlier)
    request = next((e for e in own if is_call(e, "push_num_teams", "push_num_teams_51")), None)
    arguments = request.arguments[-2:] if isinstance(request, Call) else (ZERO, ZERO)
    for clause, given in zip(("num_teams", "thread_limit"), arguments, strict=False):
        if size := region.sizes.get(clause):
            _check_bound(review, region, fork, clause, size, given)


def _check_bound(
    review: Review, region: Region, fork: Call, clause: str, size: Value, given: Value
) -> None:
    scope = region.locate_scope(fork)
    holds = agree_with_any([size], given, scope)
    if review.is_broken(holds, f"{clause}, whose value can't be worked out", fork.place):
        code = f"{clause.replace('_', '-')}-changed"
        message = f"the {clause} of {region} doesn't reach the runtime unchanged"
        review.report(code, message, fork.place, scope.show(size), scope.show(given), clause)


def check_schedule(review: Review, region: Region, opener: Call) -> None:
    """Judge a loop's schedule. Without a clause, and with `auto`, the compiler may choose."""
    directive = region.construct.directive
    clause, ordered = directive.find("schedule"), directive.find("ordered")
    position = _CHUNK_POSITIONS.get(name_call(opener) or "")
    if not (clause or ordered):
        return
    code = opener.arguments[2].constant if position and opener.arguments[position:] else None
    if code is None or not position:
        review.leave_undecided("a schedule, whose number can't be worked out", opener.place)
        return
    number = code & ~(_MONOTONIC | _NONMONOTONIC)
    is_ordered = 2 * _ORDERED < number <= _LAST_ORDERED
    found = _SCHEDULES.get(number - _ORDERED if is_ordered else number, f"number {number}")
    *before, after = split_tokens(clause.tokens or (), ":") if clause else [("auto",)]
    modifiers, kind = {word for part in before for word in part}, "".join(after[:1])
    wanted = _STATIC_CHUNKED if kind == _STATIC and region.chunk else kind
    review.count()
    if kind != "auto" and found != wanted:
        _report_schedule(review, region, opener, wanted, found)
    elif "monotonic" in modifiers and code & _NONMONOTONIC and kind != _STATIC:
        _report_schedule(review, region, opener, "monotonic", "nonmonotonic")
    elif ordered and not ordered.tokens and not is_ordered and _holds_ordered(region):
        _report_schedule(review, region, opener, f"ordered {wanted}", found)
    elif wanted in (_STATIC_CHUNKED, "dynamic", "guided") and "simd" not in modifiers:
        scope, given = region.locate_scope(opener), opener.arguments[position]
        holds = agree_with_any([region.chunk or ONE], given, scope)
        if review.is_broken(holds, "a chunk size that can't be worked out", opener.place):
            chunks = (f"chunks of {scope.show(size)}" for size in (region.chunk or ONE, given))
            _report_schedule(review, region, opener, *chunks)


def _holds_ordered(region: Region) -> bool:
    return any(
        inner.directive.name == "ordered" and not inner.directive.clauses
        for inner in region.construct.children
    )


def _report_schedule(review: Review, region: Region, opener: Call, wanted: str, found: str) -> None:
    message = f"the schedule of {region} doesn't reach the runtime unchanged"
    review.report("schedule-changed", message, opener.place, wanted, found, "schedule")
