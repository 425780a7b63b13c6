"""A device reduction through a buffer with one element a team, which the host combines."""

from __future__ import annotations

from itertools import takewhile

from layers.evidence.offload import Argument, Launch, MapBits, Store
from layers.evidence.values import Value, combine
from lowering_tests.accesses import find_root
from lowering_tests.formulas import Scope, agree
from lowering_tests.private_copies import check_combiner
from lowering_tests.regions import Item, Region
from lowering_tests.review import Review
from lowering_tests.timelines import Timelines, find_index, find_timeline


def check_buffer(
    review: Review,
    region: Region,
    item: Item,
    launch: Launch,
    rows: list[Argument],
    timelines: Timelines,
) -> bool:
    """Judge the buffer of a reduction item, if one of the untraced `rows` is that buffer."""
    scope = region.locate_scope(launch)
    events = find_timeline(timelines, launch)
    later = takewhile(lambda e: not isinstance(e, Launch), events[find_index(events, launch) + 1 :])
    root = find_root(item.storage.begin, scope)
    stores = [e for e in later if isinstance(e, Store) and find_root(e.address, scope) == root]
    pairs = (
        (row, store) for store in stores for row in rows if _reads(store.value, row.begin, scope)
    )
    if not (found := next(pairs, None)):
        return False
    row, store = found
    name = item.name
    review.count()
    if not row.bits & MapBits.FROM:
        message = f"the buffer of the partial results of '{name}' is never copied back"
        review.report("map-direction", message, launch.arrays.types_place or launch.place)
    wanted = combine("*", launch.teams, item.storage.size)
    fits = agree(wanted, row.size, scope)
    if review.is_broken(fits, "the size of a reduction's buffer", launch.place):
        message = f"the buffer of '{name}' doesn't have one element for each team"
        place = launch.arrays.sizes_place or launch.place
        review.report("map-size", message, place, scope.show(wanted), scope.show(row.size))
    check_combiner(review, item, store, scope)
    return True


def _reads(value: Value, pointer: Value, scope: Scope) -> bool:
    buffer = pointer.resolve(scope.variables)
    loads = (part for part in value.resolve(scope.variables).walk() if part.op == "load")
    return any(buffer in load.walk() for load in loads)
