"""The order in which a function's events run, and the conditions under which they do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from layers.evidence.offload import Call, Event, Guard, Jump, OffloadModel
from lowering_tests.runtime_calls import is_call

_HOST_RUNTIME_PREFIXES = ("__kmpc_", "XOMP_")

Timelines = dict[str, list[Event]]


def build_timelines(model: OffloadModel) -> Timelines:
    """Return the events of each function of the source, with outlined code put back in place."""
    outlined = {name for name in model.functions if name.startswith("OUT__")}
    for event in model.list_events():
        if isinstance(event, Call) and event.name.startswith(_HOST_RUNTIME_PREFIXES):
            outlined.update(name for name in event.references if name in model.functions)
    placed: set[str] = set()

    def expand(name: str) -> Iterator[Event]:
        placed.add(name)
        for event in model.functions[name].events:
            yield event
            if not isinstance(event, Call):
                continue
            for inner in (*event.references, event.name):
                if inner in outlined and inner not in placed:
                    yield from expand(inner)

    timelines = {name: list(expand(name)) for name in model.functions if name not in outlined}
    # What nothing calls still has to be well formed.
    return timelines | {name: list(expand(name)) for name in model.functions if name not in placed}


def find_timeline(timelines: Timelines, event: Event) -> list[Event]:
    return next(events for events in timelines.values() if any(own is event for own in events))


def find_index(events: Sequence[Event], event: Event) -> int:
    """Find it by identity, since two events of one line may be equal."""
    return next(index for index, other in enumerate(events) if other is event)


def list_calls_since(events: Sequence[Event], event: Event, *bounds: str) -> list[Call]:
    """Return the calls before an event, nearest first, back to the last one named in `bounds`."""
    return _take_calls(reversed(events[: find_index(events, event)]), bounds)


def list_calls_until(events: Sequence[Event], event: Event, *bounds: str) -> list[Call]:
    """Return the calls after an event, up to the next one named in `bounds`."""
    return _take_calls(events[find_index(events, event) + 1 :], bounds)


def _take_calls(events: Iterable[Event], bounds: Sequence[str]) -> list[Call]:
    calls = (event for event in events if isinstance(event, Call))
    return list(takewhile(lambda call: not is_call(call, *bounds), calls))


def run_together(first: Sequence[Guard], second: Sequence[Guard]) -> bool:
    """Whether they are the same branches and loops, or branches on the same conditions."""
    return len(first) == len(second) and all(map(_is_same, first, second))


def _is_same(first: Guard, second: Guard) -> bool:
    if first.serial == second.serial:
        return True
    if not first.condition or not second.condition:
        return False
    return first.condition.equals(second.condition)


def find_escape(events: Sequence[Event], first: Event, last: Event) -> Jump | None:
    """Find a jump between two events of one function that passes the second one by."""
    start, end = find_index(events, first), find_index(events, last)
    for event in events[start:end]:
        if isinstance(event, Jump) and not event.dead:
            stays = event.lands is not None and start < event.lands <= end
            if not stays:
                return event
    return None
