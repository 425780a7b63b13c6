"""The clauses of `task` and `taskloop` reach the runtime: conditions, dependences and sizes."""

from __future__ import annotations

from layers.evidence.offload import Call, Function
from layers.evidence.values import ZERO, combine, constant
from lowering_tests.conditions import check_condition
from lowering_tests.dependences import check_dependences
from lowering_tests.host_clauses import check_operand
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import DEFERRALS, TASK, is_call
from lowering_tests.timelines import find_index, list_calls_until

_FINAL = constant(2)  # Its bit among a task's flags.
# Where `__kmpc_taskloop` takes these, and its numbers for the two clauses that size the tasks.
_CONDITION, _NO_GROUP, _SIZE_KIND, _SIZE = 3, 7, 8, 9
_SIZE_KINDS = {"grainsize": 1, "num_tasks": 2}


def check_task(review: Review, region: Region, allocation: Call, function: Function) -> None:
    """Judge the calls from a task's allocation up to that of the next one."""
    calls = list_calls_until(function.events, allocation, TASK)
    if allocation.source_line:
        calls = [call for call in calls if call.source_line in region.lines]
    is_loop = "taskloop" in region.construct.directive.leaves
    condition = region.find_condition("taskloop" if is_loop else "task")
    if condition and (deferral := next((c for c in calls if is_call(c, *DEFERRALS)), None)):
        # Any task may be run at once, but one whose condition is false must be.
        check_condition(review, region, condition, deferral, may_skip=True)
    _check_final(review, region, allocation)
    if is_loop:
        _check_taskloop(review, region, calls)
    elif region.dependences:
        starts = [call for call in calls if is_call(call, *DEFERRALS, "omp_task_begin_if0")]
        for start in starts[:2]:
            if not start.dead:
                check_dependences(review, region, start, calls[: find_index(calls, start) + 1])


def _check_final(review: Review, region: Region, allocation: Call) -> None:
    position = 2 if allocation.name.startswith("__kmpc_") else 1  # A helper takes no location.
    if (condition := region.operands.get("final")) and allocation.arguments[position:]:
        is_final = combine("&", allocation.arguments[position], _FINAL)
        check_condition(review, region, condition, allocation, is_final, clause="final")


def _check_taskloop(review: Review, region: Region, calls: list[Call]) -> None:
    loop = next((c for c in calls if is_call(c, "taskloop", "taskloop_5")), None)
    if loop and not loop.arguments[_SIZE:]:
        loop = None
    defers = loop or any(is_call(call, *DEFERRALS) for call in calls)
    if defers and not region.construct.directive.find("nogroup"):
        review.count()
        waits = any(is_call(call, "end_taskgroup", "omp_taskwait") for call in calls)
        if not waits and not (loop and loop.arguments[_NO_GROUP].constant == 0):
            message = f"nothing waits for the tasks of {region}, which lacks nogroup"
            review.report("call-missing", message, region.place)
    if loop and (condition := region.find_condition("taskloop")):
        effect = combine("!=", loop.arguments[_CONDITION], ZERO)
        check_condition(review, region, condition, loop, effect, may_skip=True)
    for clause, kind in _SIZE_KINDS.items():
        if (size := region.operands.get(clause)) and loop:
            is_kind = combine("==", loop.arguments[_SIZE_KIND], constant(kind))
            given = combine("?:", is_kind, loop.arguments[_SIZE], ZERO)
            check_operand(review, region, loop, clause, [size], given)
        elif size:
            review.leave_undecided(f"a {clause} that the code applies itself", region.place)
