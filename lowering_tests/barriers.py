"""Barriers: each one that the source writes or implies is there, and every thread reaches it."""

from __future__ import annotations

from collections.abc import Sequence

from layers.evidence.offload import Call, Event, Function, Statement
from layers.openmp.entries import Trait
from layers.openmp.specification import list_clauses
from layers.rex_output.dialects import RUNTIME_PREFIXES
from lowering_tests.leaves import OPENERS, Leaf, may_add_calls
from lowering_tests.reach import explain_reach
from lowering_tests.review import Review
from lowering_tests.runtime_calls import BARRIERS, LOOP_OPENERS, is_call
from lowering_tests.source_file import SourceFile

_CLOSERS = ("for_static_fini", "dispatch_next", "end_single", "sections_next")
# A construct with one of these may need a barrier of the compiler's own.
_SYNCHRONISING = (list_clauses(Trait.PRIVATISES) | {"copyprivate", "ordered"}) - {"private"}


def check_barriers(
    review: Review, original: SourceFile, leaves: list[Leaf], function: Function
) -> None:
    """Cut the frame at each worksharing construct, and count the barriers between the cuts."""
    leaves = [leaf for leaf in leaves if not original.regions[leaf.construct].dead]
    shared = [leaf for leaf in leaves if leaf.name in OPENERS]
    events = [event for event in function.events if not event.dead]
    openers = [i for i, event in enumerate(events) if is_call(event, *LOOP_OPENERS, "single")]
    needed = sum(leaf.name == "barrier" or leaf.ends_with_barrier for leaf in leaves)
    if len(openers) != len(shared):
        found = sum(is_call(event, *BARRIERS) for event in events)
        if found < needed:
            review.count()
            message = f"'{function.name}' has fewer barriers than its constructs need"
            review.report("barrier-missing", message, function.place, needed, found)
        elif needed:
            review.leave_undecided("where the barriers stand; they were counted", function.place)
        return
    review.count(needed)
    cuts = [0, *(leaves.index(leaf) for leaf in shared), len(leaves)]
    bounds = [0, *openers, len(events)]
    for index, leaf in enumerate([None, *shared]):
        written = [own for own in leaves[cuts[index] : cuts[index + 1]] if own.name == "barrier"]
        stretch = events[bounds[index] : bounds[index + 1]]
        barriers = [event for event in stretch if is_call(event, *BARRIERS)]
        if leaf and leaf.ends_with_barrier:
            if not _check_implied_barrier(review, leaf, stretch):
                continue
            barriers = barriers[1:]
        if len(barriers) == len(written):
            for own, barrier in zip(written, barriers, strict=True):
                if problem := explain_reach(original, own.construct, barrier):
                    review.report("barrier-missing", f"{own} {problem}", barrier.place)
        elif len(barriers) < len(written):
            review.report("barrier-missing", f"{written[-1]} was dropped", written[-1].place)
        elif leaf and leaf.has("nowait"):
            explained = any(own.has(*_SYNCHRONISING) for own in shared[index - 1 : index + 1])
            if not explained and not may_add_calls(leaves):
                message = f"{leaf} has nowait, but a barrier follows it"
                review.report("barrier-unexpected", message, barriers[0].place, clause="nowait")


def _check_implied_barrier(review: Review, leaf: Leaf, stretch: Sequence[Event]) -> bool:
    """Check that every thread meets a barrier in `stretch`, which starts at the opening call."""
    opener = stretch[0]
    closed = max((i for i, event in enumerate(stretch) if is_call(event, *_CLOSERS)), default=0)
    late = False
    for event in stretch[closed + 1 :]:
        outside = event.guards == opener.guards[: len(event.guards)]
        if is_call(event, *BARRIERS) and outside and not late:
            return True
        # After a plain construct nothing but the user's next statement can come between.
        is_code = isinstance(event, Statement) or (
            isinstance(event, Call) and not event.name.startswith(RUNTIME_PREFIXES)
        )
        in_dispatch = len(event.guards) > len(opener.guards) or is_call(
            stretch[closed], "dispatch_next", "sections_next"
        )
        late |= is_code and not in_dispatch and not leaf.has(*_SYNCHRONISING)
    message = f"no barrier that every thread reaches ends {leaf}, which lacks nowait"
    review.report("barrier-missing", message, stretch[closed].place)
    return False
