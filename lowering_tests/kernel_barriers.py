"""Barriers in a kernel: a synchronising call stands between the stores on either side of each.

The stores to mapped memory serve as landmarks, if the kernel has the same ones as the source.
"""

from __future__ import annotations

import re

from layers.evidence.offload import Call, Kernel, Store
from lowering_tests.accesses import find_root
from lowering_tests.leaves import Leaf
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.timelines import find_index

# A helper for a reduction or a broadcast may hold the barrier.
_SYNCHRONISING = re.compile("(?i)barrier|sync|reduc|broadcast")


def check_kernel_barrier(
    review: Review, region: Region, inner: list[Region], kernel: Kernel
) -> None:
    """Judge the barrier of `region`, if it has one. `inner` starts with its target region."""
    target, leaf = inner[0], Leaf(region.construct, 0)
    teams = [c for c in region.list_enclosing_in(target) if "parallel" in c.directive.leaves]
    if not (leaf.name == "barrier" or leaf.ends_with_barrier) or len(teams) != 1:
        return
    team = next(own for own in inner if own.construct is teams[0])
    pairs = _pair_stores(inner, kernel)
    own = [(store.place.line or 0, made) for store, made in pairs if store.place.line in team.lines]
    before = [made for line, made in own if line <= region.lines[-1]]
    after = [made for line, made in own if line > region.lines[-1]]
    if not (before and after):
        review.leave_undecided("a barrier inside a kernel", region.place)
        return
    events = kernel.events or ()
    between = events[find_index(events, before[-1]) : find_index(events, after[0])]
    review.count()
    if not any(isinstance(event, Call) and _SYNCHRONISING.search(event.name) for event in between):
        message = f"threads get here without waiting for each other at the barrier of {leaf}"
        review.report("barrier-missing", message, after[0].place)


def _pair_stores(inner: list[Region], kernel: Kernel) -> list[tuple[Store, Store]]:
    """Pair the source's plain stores to mapped variables with the kernel's, by their order."""
    target = inner[0]
    variables = {p.name: p.variable for p in kernel.parameters if p.pointer}
    copied = {item.name for own in inner for item in (*own.copies, *own.reductions)}
    atomic = {id(store) for own in inner if own.name == "atomic" for store in own.stores or ()}
    names = set(variables.values()) - copied
    written = [
        (root[0], store)
        for store in target.stores or ()
        if (root := find_root(store.address, target.scope))
        and root[0] in names
        and id(store) not in atomic
        and not store.dead
    ]
    stores = (event for event in kernel.events or () if isinstance(event, Store))
    made = [
        (variables[root[0]], store)
        for store in stores
        if (root := store.address.resolve(variables).find_root())
        and variables.get(root[0]) in names
        and not (store.local or store.dead)
    ]
    if [name for name, _ in written] != [name for name, _ in made]:
        return []
    return [(ours, theirs) for (_, ours), (_, theirs) in zip(written, made, strict=True)]
