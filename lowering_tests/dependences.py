"""The `depend` clause: the runtime hears of each item, with its kind or a stronger one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from layers.evidence.offload import Call, DataCall, Dependence, Event, Launch
from layers.openmp.directives import join_tokens
from lowering_tests.formulas import Scope, agree, holds_for_any
from lowering_tests.regions import Item, Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import DEFERRALS, TASK, WAITS_FOR_DEPENDENCES, is_call
from lowering_tests.timelines import Timelines, find_index, find_timeline

_WITH_DEPENDENCES = ("omp_task_with_deps", *WAITS_FOR_DEPENDENCES)
# libomp's flags that order a task at least as each kind does. `out` orders it with all others.
_WRITES = (2, 3)
_FLAGS = {
    "in": (1, *_WRITES),
    "out": _WRITES,
    "inout": _WRITES,
    "mutexinoutset": (4, *_WRITES),
    "inoutset": (8, *_WRITES),
}
_ALL_MEMORY = 0x80


def check_offload_dependences(
    review: Review, region: Region, event: Launch | DataCall, timelines: Timelines
) -> None:
    if not region.dependences or event.dead:
        return
    events = find_timeline(timelines, event)
    if event.source_line:
        calls = [e for e in events if isinstance(e, Call) and e.source_line == event.source_line]
        check_dependences(review, region, event, calls, wherever=True)
        return
    earlier = reversed(events[: find_index(events, event)])
    own = list(takewhile(lambda e: not isinstance(e, Launch | DataCall), earlier))
    start = next((e for e in own if is_call(e, TASK, *DEFERRALS)), None)
    if isinstance(start, Call) and event.function in start.references:
        review.leave_undecided("the dependences of a deferred target task", event.place)
        return
    own = own[: find_index(own, start)] if start else own
    check_dependences(review, region, event, [e for e in reversed(own) if isinstance(e, Call)])


def check_dependences(
    review: Review, region: Region, start: Event, calls: Sequence[Call], *, wherever: bool = False
) -> None:
    """Judge the dependences that `calls` pass on the way to `start`, which runs the construct.

    With `wherever`, they are known to be the construct's, in whatever branch they stand.
    """
    on_the_way = [
        call for call in calls if wherever or call.guards == start.guards[: len(call.guards)]
    ]
    told = [call for call in on_the_way if is_call(call, *_WITH_DEPENDENCES)]
    deferred = is_call(start, *DEFERRALS)
    if deferred:  # Later tasks must be able to wait for this one.
        told = [call for call in told if call is start]
    if not told:
        waits = not deferred and any(is_call(call, "omp_taskwait") for call in on_the_way)
        review.count()
        if not waits and _defers_tasks(review):
            message = f"the runtime never hears of the dependences of {region}"
            review.report("depend-changed", message, start.place, clause="depend")
        return
    for item in region.dependences:
        holds = _is_listed(item, told[-1].dependences, region.locate_scope(told[-1]))
        if review.is_broken(holds, "a dependence that can't be traced", told[-1].place):
            text = f"{item.kind}: {join_tokens(item.listed.tokens)}"
            message = f"depend({text}) of {region} is missing here, or has a weaker kind"
            review.report("depend-changed", message, told[-1].place, clause="depend")


def _defers_tasks(review: Review) -> bool:
    """Whether tasks may be deferred. A compiler that runs each at once meets every dependence."""
    events = review.model.list_events()
    makes_tasks = any(is_call(event, TASK) for event in events)
    return not makes_tasks or any(is_call(event, *DEFERRALS) for event in events)


def _is_listed(item: Item, listed: Sequence[Dependence] | None, scope: Scope) -> bool | None:
    kind = item.kind
    if listed is None or kind not in _FLAGS or "iterator" in item.listed.modifiers:
        return None
    if any((dependence.flags or 0) & _ALL_MEMORY for dependence in listed):
        return True
    verdicts: set[bool | None] = set()
    for dependence in listed:
        if dependence.flags is None:
            verdicts.add(None)
        elif dependence.flags in _FLAGS[kind]:
            verdicts.add(agree(item.storage.begin, dependence.address, scope))
    return holds_for_any(verdicts)
