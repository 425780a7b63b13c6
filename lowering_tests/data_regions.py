"""Data regions: each begin has its end, with the same arrays, around what the source encloses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from layers.evidence.offload import Argument, Call, DataCall, Event, MapBits
from layers.openmp.constructs import Construct
from lowering_tests.offload_pairs import ACTIONS, OffloadPairs
from lowering_tests.reach import explain_reach
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile, is_on_device
from lowering_tests.source_walk import Boundary
from lowering_tests.timelines import Timelines, find_escape, find_index, find_timeline, run_together

_CODES = {"begin": "data-begin-missing", "end": "data-end-missing", "update": "data-call-missing"}
_ONLY_AT_BEGIN = MapBits.PRESENT | MapBits.RETURN_PARAM


def check_data_pairs(review: Review) -> None:
    """Pair begins with ends, without the source. One alone in its block has no partner."""
    for function in review.model.functions.values():
        opened: list[DataCall] = []
        for call in function.events:
            if not isinstance(call, DataCall) or call.action == "update":
                continue
            if call.alone:
                review.leave_undecided("the partner of a call that stands alone", call.place)
            elif call.action == "begin":
                opened.append(call)
            elif opened:
                fitting = [begin for begin in opened if not _explain_difference(begin, call)]
                begin = (fitting or opened)[-1]
                opened.pop(find_index(opened, begin))
                _check_pair(review, begin, call)
            else:
                review.report(_CODES["begin"], "no begin precedes this end", call.place)
        for call in opened:
            review.report(_CODES["end"], "this data region is never ended", call.place)


def check_data_regions(
    review: Review, original: SourceFile, matching: OffloadPairs, timelines: Timelines
) -> None:
    for region in original.data:
        calls = {a: matching.data_calls.get((region, a)) for a in ACTIONS[region.name]}
        if not any(calls.values()) and (region.may_vanish or matching.is_optional(region)):
            continue
        review.count(len(calls))
        for action, call in calls.items():
            if not call or (call.dead and not region.may_vanish):
                code = _CODES[action if len(calls) == 2 else "update"]
                other = next(filter(None, (call, *calls.values())), region)
                review.report(code, f"{region} has no {action} call that runs", other.place)
            elif review.model.shows_host_calls and (
                problem := explain_reach(original, region.construct, call)
            ):
                review.report("data-conditional", f"the {action} of {region} {problem}", call.place)
        begin, end = calls.get("begin"), calls.get("end")
        if begin and end and not (begin.dead or end.dead) and _check_pair(review, begin, end):
            _check_extent(review, original, matching, timelines, region)
    for call in matching.stray_data_calls:
        message = f"no directive of the source asks for this {call.action} call"
        review.report("data-call-unexpected", message, call.place)
    for function, events in timelines.items():
        _check_order(review, original, matching, function, events)


def _check_pair(review: Review, begin: DataCall, end: DataCall) -> bool:
    events = review.model.functions[begin.function].events
    line = begin.place.line
    review.count()
    if end.function != begin.function or find_index(events, end) < find_index(events, begin):
        review.report(
            "data-extent", f"this end doesn't follow its begin, of line {line}", end.place
        )
        return False
    if difference := _explain_difference(begin, end):
        message = f"this end and its begin, of line {line}, differ in {difference}"
        review.report("data-mismatch", message, end.place)
    if jump := find_escape(events, begin, end):
        message = f"this '{jump.keyword}' leaves the data region of line {line} without its end"
        review.report(_CODES["end"], message, jump.place)
    elif review.model.shows_host_calls and not _run_together(begin, end):
        message = f"this end doesn't run exactly when its begin, of line {line}, does"
        review.report("data-conditional", message, end.place)
    return True


def _run_together(begin: DataCall, end: DataCall) -> bool:
    return end.dead == begin.dead and run_together(begin.guards, end.guards)


def _explain_difference(begin: DataCall, end: DataCall) -> str | None:
    if not begin.device.resolve().equals(end.device.resolve()):
        return "their device"
    first, second = begin.arrays.arguments, end.arrays.arguments
    if first is None or second is None:
        return None
    if len(first) != len(second):
        return "their number of arguments"
    for position, (one, other) in enumerate(zip(first, second, strict=True), 1):
        if part := _find_difference(one, other):
            return f"the {part} of argument {position}"
    return None


def _find_difference(one: Argument, other: Argument) -> str | None:
    if (one.bits ^ other.bits) & ~int(_ONLY_AT_BEGIN):
        return "type"
    pairs = {"address": (one.begin, other.begin), "size": (one.size, other.size)}
    differing = (what for what, (a, b) in pairs.items() if not a.resolve().equals(b.resolve()))
    return next(differing, None)


def _check_extent(
    review: Review,
    original: SourceFile,
    matching: OffloadPairs,
    timelines: Timelines,
    region: Region,
) -> None:
    begin, end = (matching.data_calls[region, action] for action in ("begin", "end"))
    events = find_timeline(timelines, begin)
    positions = {id(event): index for index, event in enumerate(events)}
    for what, event, enclosed in _list_landmarks(original, matching, region, events):
        if id(event) not in positions or event is begin or event is end:
            continue
        position = positions[id(event)]
        if enclosed != (positions[id(begin)] < position < positions[id(end)]):
            side = "inside" if enclosed else "outside"
            message = f"{what} is {side} {region} in the source, but not here"
            nearer = begin if (position < positions[id(begin)]) else end
            review.report("data-extent", message, nearer.place if enclosed else event.place)
            return


def _list_landmarks(
    original: SourceFile, matching: OffloadPairs, region: Region, events: Sequence[Event]
) -> Iterator[tuple[str, Event, bool]]:
    """Yield the events whose place in the source is known, and whether the region holds each."""
    for other, event in _list_placed(matching):
        yield str(other), event, region.construct in other.construct.list_enclosing()
    written: dict[str, list[tuple[Call, bool]]] = defaultdict(list)
    around: list[Construct] = []
    for event in original.list_events(region.construct.function):
        if isinstance(event, Boundary):
            around = [*around, event.construct] if event.opens else around[:-1]
        elif isinstance(event, Call) and not (around and is_on_device(around[-1])):
            written[event.name].append((event, region.construct in around))
    for name, calls in written.items():
        made = [event for event in events if isinstance(event, Call) and event.name == name]
        # With as many calls of a function on both sides, they are the same calls.
        if len(calls) != len(made):
            continue
        for (call, enclosed), event in zip(calls, made, strict=True):
            yield f"the call of {name}() on line {call.place.line}", event, enclosed


def _list_placed(matching: OffloadPairs) -> list[tuple[Region, Event]]:
    return [*matching.launches, *((own, call) for (own, _), call in matching.data_calls.items())]


def _check_order(
    review: Review,
    original: SourceFile,
    matching: OffloadPairs,
    function: str,
    events: Sequence[Event],
) -> None:
    """Check that `enter data`, `exit data` and `update` keep their order with the launches."""
    positions = {id(event): index for index, event in enumerate(events)}
    placed = [
        (positions[id(event)], region, event)
        for region, event in _list_placed(matching)
        if region.construct.function == function
        and id(event) in positions
        and region.name != "target data"
    ]
    rank = {construct: index for index, construct in enumerate(original.model.constructs)}
    for position, region, event in placed:
        if not isinstance(event, DataCall):
            continue
        for other_position, other, _ in placed:
            if other_position > position and rank[other.construct] < rank[region.construct]:
                review.report("data-order", f"{region} now runs before {other}", event.place)
                return
            if other_position < position and rank[other.construct] > rank[region.construct]:
                review.report("data-order", f"{region} now runs after {other}", event.place)
                return
