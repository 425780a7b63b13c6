"""List what generated code does to shared variables, and whether it excludes other threads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from layers.evidence.offload import Call, Event, Store
from layers.evidence.values import Value
from lowering_tests.formulas import Scope
from lowering_tests.runtime_calls import FORK, is_call, name_call

Root = tuple[str, int]  # A variable, and through how many pointers something is reached from it.

_LOCKS = ("critical", "atomic_start", "reduce", "reduce_nowait", "ordered")
_UNLOCKS = ("end_critical", "atomic_end", "end_reduce", "end_reduce_nowait", "end_ordered")
_CHOOSERS = re.compile(r"__kmpc_(?:single|master|masked)|XOMP_(?:master|single)")
_ATOMIC = re.compile(r"(?:__atomic|__c11_atomic|__sync|__kmpc_atomic|atomic)_(?!start|end)(\w+)")
_FENCES = ("thread_fence", "signal_fence", "synchronize")


class Access(NamedTuple):
    event: Store | Call
    root: Root | None
    kind: Literal["store", "call", "atomic load", "atomic store", "atomic update"]
    exclusive: bool  # No other thread of the team can make it at the same time.

    @property
    def is_racy_store(self) -> bool:
        return self.kind == "store" and not self.exclusive


def find_root(address: Value, scope: Scope) -> Root | None:
    return address.resolve(scope.variables).find_root()


def mark_exclusive(events: Sequence[Event]) -> Iterator[tuple[Event, bool]]:
    """Yield each event that can run, and whether it keeps the team's other threads out."""
    locks = 0
    for event in events:
        if event.dead:
            continue
        if is_call(event, *_LOCKS):
            locks += 1
        elif is_call(event, *_UNLOCKS):
            locks = max(locks - 1, 0)
        else:
            yield event, locks > 0 or _is_chosen(event)


def list_accesses(events: Sequence[Event], scope: Scope) -> Iterator[Access]:
    """Yield each store that may be to shared memory, and each address that a call is given."""
    for event, exclusive in mark_exclusive(events):
        if isinstance(event, Store) and not event.local:
            yield Access(event, find_root(event.address, scope), "store", exclusive)
        elif isinstance(event, Call):
            yield from _list_passed(event, scope, exclusive=exclusive)


def _list_passed(call: Call, scope: Scope, *, exclusive: bool) -> Iterator[Access]:
    atomic = _ATOMIC.fullmatch(call.name)
    if atomic and atomic[1] not in _FENCES:
        # libomp's routines take a location and a thread first.
        position = 2 if call.name.startswith("__kmpc_") else 0
        roots = (find_root(value, scope) for value in call.arguments[position:])
        if atomic[1].startswith("load") or atomic[1].endswith("_rd"):
            yield Access(call, next(roots, None), "atomic load", exclusive=True)
        elif atomic[1].startswith("store") or atomic[1].endswith("_wr"):
            yield Access(call, next(roots, None), "atomic store", exclusive=True)
        else:
            yield Access(call, next(roots, None), "atomic update", exclusive=True)
    elif name_call(call) != FORK:
        for root in filter(None, (find_root(value, scope) for value in call.arguments)):
            yield Access(call, root, "call", exclusive)


def _is_chosen(event: Event) -> bool:
    """Whether only the thread that the runtime chose gets here."""
    conditions = (guard.condition.resolve() for guard in event.guards if guard.condition)
    parts = (part for condition in conditions for part in condition.walk())
    return any(part.op == "call" and _CHOOSERS.fullmatch(part.name) for part in parts)
