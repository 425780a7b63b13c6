"""`critical` and its like: what one thread at a time may change is changed so, under one lock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from layers.evidence.offload import Call, Event, Store
from lowering_tests.accesses import find_root, list_accesses
from lowering_tests.leaves import Leaf
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import find_lock, is_call, locks_reduction
from lowering_tests.source_file import SourceFile, is_on_device

_EXCLUSIVE = ("critical", "ordered", "single", "master", "masked")


def check_exclusion(
    review: Review, regions: Sequence[Region], code: Sequence[Event], stores: Sequence[Store]
) -> None:
    """Judge one function. `regions` and `stores` are all of that function's in the source."""
    plain = (region for region in regions if region.name in _EXCLUSIVE)
    exclusive = [region for region in plain if Leaf(region.construct, 0).name == region.name]
    inside = {id(store) for region in exclusive for store in region.stores or ()}
    outside = [store for store in stores if id(store) not in inside]
    copied = {item.name for region in regions for item in (*region.copies, *region.reductions)}
    for region in exclusive:
        scope = region.scope
        roots = {find_root(store.address, scope) for store in region.stores or ()}
        roots -= {find_root(store.address, scope) for store in outside}
        for access in list_accesses(code, scope):
            name = access.root[0] if access.root and access.root in roots else None
            if name and access.is_racy_store and name not in copied | scope.copied:
                message = f"any thread may change '{name}' here, outside {region}"
                with review.about(region.construct):
                    review.report("exclusion-lost", message, access.event.place)
                return


def check_lock_names(review: Review, original: SourceFile) -> None:
    """Check that some lock is taken as often as there are `critical` constructs of each name."""
    calls = (event for event in review.model.list_events() if isinstance(event, Call))
    taken = [call for call in calls if is_call(call, "critical") and not locks_reduction(call)]
    locks = [find_lock(call) for call in taken if call.arguments]
    regions = [r for r in original.regions.values() if r.name == "critical" and not r.dead]
    regions = [region for region in regions if not is_on_device(region.construct)]
    if len(locks) < len(regions) or any(lock.op != "address" for lock in locks):
        return  # Some are in a file that wasn't given, or can't be told apart.
    uses = Counter(lock.name for lock in locks)
    written = Counter(region.construct.directive.argument for region in regions)
    for region in regions:
        if written[region.construct.directive.argument] > max(uses.values()):
            message = f"{region} and another of the same name take different locks"
            with review.about(region.construct):
                review.report("exclusion-lost", message, region.place)
            return
