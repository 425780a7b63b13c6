"""Host constructs against the source: outlined functions, runtime calls and barriers.

A frame is the code of one generated function: a function of the source, or a parallel region's
body. Its constructs are compared with that function's runtime calls, in order.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from layers.evidence.offload import Call, Event, Function, Place, Statement
from layers.openmp.directives import read_directive
from layers.programs.model import Construct
from lowering_tests.flow import find_index
from lowering_tests.host_calls import FORK, find_outlined, name_call
from lowering_tests.original import Original
from lowering_tests.reach import explain_reach
from lowering_tests.review import Review

_DECIMAL = re.compile(r"[1-9]\d{0,8}")
_LOOP_OPENERS = ("for_static_init", "dispatch_init")
_OPENERS = {"for": _LOOP_OPENERS, "sections": _LOOP_OPENERS, "single": ("single",)}
_CLOSERS = ("for_static_fini", "dispatch_next", "end_single")
_BARRIERS = ("barrier", "cancel_barrier", "copyprivate", "reduce")
# The runtime calls, one of which each of these leaves needs.
_CALLS = {
    "for": _LOOP_OPENERS,
    "single": ("single",),
    "master": ("master", "masked"),
    "masked": ("master", "masked"),
    "critical": ("critical",),
    "taskwait": ("omp_taskwait", "omp_wait_deps", "omp_taskwait_deps_51"),
    "task": ("omp_task_alloc",),
}
_OTHER_FRAMES = ("task", "taskloop", "teams")
_NEED_LOWERING = {*_CALLS, *_OPENERS, *_OTHER_FRAMES, "parallel", "atomic", "ordered", "barrier"}
_XOMP_FRAME = ("XOMP_init", "XOMP_terminate")
_OPEN_ENDED = (
    *("metadirective", "loop", "distribute", "scan", "scope", "unroll", "teams"),
    *("cancel", "cancellation point"),
)
_SYNCHRONISING = ("reduction", "lastprivate", "linear", "copyprivate", "firstprivate", "ordered")


class Leaf(NamedTuple):
    construct: Construct
    depth: int  # Its position in a compound directive.

    @property
    def name(self) -> str:
        return self.construct.directive.leaves[self.depth]

    @property
    def place(self) -> Place:
        return Place(self.construct.file, self.construct.line)

    def list_inner(self) -> list[Leaf]:
        if self.depth + 1 < len(self.construct.directive.leaves):
            return [Leaf(self.construct, self.depth + 1)]
        return _list_leaves(self.construct.children)

    def has(self, *clauses: str) -> bool:
        return any(clause.name in clauses for clause in self.construct.directive.clauses)

    def __str__(self) -> str:
        return f"the '{self.name}' of line {self.construct.line}"


def check_host_constructs(review: Review, original: Original) -> None:
    reported = len(review.findings)
    _check_functions(review, original)
    if len(review.findings) == reported:
        _check_copied_pragmas(review)


def _check_copied_pragmas(review: Review) -> None:
    for file in review.model.files or ():
        for pragma in file.pragmas:
            directive = read_directive(pragma.text)
            if not _NEED_LOWERING.isdisjoint(directive.leaves) and directive.leaves[0] != "target":
                message = f"this '{directive.name}' was copied, and not lowered"
                review.report("call-missing", message, Place(file.name, pragma.line))


def _check_functions(review: Review, original: Original) -> None:
    for name in dict.fromkeys(construct.function for construct in original.model.roots):
        roots = [construct for construct in original.model.roots if construct.function == name]
        if function := review.model.functions.get(name or ""):
            _check_frame(review, original, _list_leaves(roots), function)
        elif name and any(leaf.name in (*_CALLS, "parallel") for leaf in _list_leaves(roots)):
            place = Place(roots[0].file, roots[0].line)
            review.leave_undecided("a function that the host file doesn't define", place)


def _list_leaves(constructs: Sequence[Construct]) -> list[Leaf]:
    return [Leaf(construct, 0) for construct in constructs if construct.directive.leaves]


def _flatten(leaves: list[Leaf]) -> Iterator[Leaf]:
    """The leaves that run in this frame, with those that start another."""
    for leaf in leaves:
        yield leaf
        if leaf.name not in ("parallel", "target", *_OTHER_FRAMES):
            yield from _flatten(leaf.list_inner())


def _check_frame(
    review: Review, original: Original, outermost: list[Leaf], function: Function
) -> None:
    leaves = list(_flatten(outermost))
    calls = [event for event in function.events if isinstance(event, Call)]
    if any(call.name.startswith("XOMP_") and call.name not in _XOMP_FRAME for call in calls):
        review.leave_undecided("host constructs that call XOMP, and not __kmpc", function.place)
        return
    _check_forks(review, original, leaves, calls, function)
    _check_tasks(review, original, leaves, calls)
    paired = all(finding.code != "lowering.call-unpaired" for finding in review.findings)
    if _check_calls(review, leaves, calls, function) and paired:
        _check_barriers(review, original, leaves, function)


def _check_forks(
    review: Review, original: Original, leaves: list[Leaf], calls: list[Call], function: Function
) -> None:
    regions = [leaf for leaf in leaves if leaf.name == "parallel"]
    forks = [call for call in calls if name_call(call) == FORK]
    names = [find_outlined(fork) for fork in forks]
    if len(set(names)) < len(regions):
        message = f"'{function.name}' forks fewer outlined functions than it has parallel regions"
        place = forks[-1].place if len(forks) >= len(regions) else regions[len(forks)].place
        review.report("outlined-missing", message, place, len(regions), len(set(names)))
    elif len(forks) == len(regions):
        for region, name, fork in zip(regions, names, forks, strict=True):
            if fork.dead and not (region.has("if") or _is_dead(original, region)):
                review.report("outlined-missing", f"the fork for {region} never runs", fork.place)
            elif not region.depth and (problem := explain_reach(original, region.construct, fork)):
                review.report("outlined-missing", f"the fork for {region} {problem}", fork.place)
            _check_num_threads(review, region, fork, calls)
            if outlined := review.model.functions.get(name or ""):
                _check_frame(review, original, region.list_inner(), outlined)
    elif _may_add_calls(leaves):
        review.leave_undecided("parallel regions beside a region's host copy", function.place)
    else:
        message = f"'{function.name}' forks more often than it has parallel regions"
        review.report("fork-unexpected", message, forks[-1].place, len(regions), len(forks))


def _check_num_threads(review: Review, region: Leaf, fork: Call, calls: list[Call]) -> None:
    """A request holds for the next fork only, so it must come after the one before."""
    clauses = region.construct.directive.clauses
    written = next((clause.argument for clause in clauses if clause.name == "num_threads"), None)
    if not written or fork.dead:
        return
    earlier = reversed(calls[: find_index(calls, fork)])
    own = takewhile(lambda call: name_call(call) != FORK, earlier)
    request = next((c for c in own if (name_call(c) or "").startswith("push_num_threads")), None)
    message = f"the num_threads of {region} doesn't reach the runtime unchanged"
    if not request:
        review.report("num-threads-changed", message, fork.place, written, "no request")
    elif _DECIMAL.fullmatch(written) and len(request.arguments) == 3:
        given = request.arguments[2].constant
        if given not in (None, int(written)):
            review.report("num-threads-changed", message, request.place, written, given)


def _check_tasks(review: Review, original: Original, leaves: list[Leaf], calls: list[Call]) -> None:
    tasks = [leaf for leaf in leaves if leaf.name in _OTHER_FRAMES and leaf.list_inner()]
    starts = [c for c in calls if name_call(c) in ("omp_task_alloc", "fork_teams")]
    started = [leaf for leaf in leaves if leaf.name in _OTHER_FRAMES]
    for task in tasks:
        name = find_outlined(starts[started.index(task)]) if len(starts) == len(started) else None
        if outlined := review.model.functions.get(name or ""):
            _check_frame(review, original, task.list_inner(), outlined)
        else:
            review.leave_undecided(f"the constructs inside a '{task.name}'", task.place)


def _may_add_calls(leaves: list[Leaf]) -> bool:
    """Whether the frame may hold runtime calls that its own leaves don't account for."""
    return any(
        leaf.name in _OPEN_ENDED
        or (leaf.name == "target" and (leaf.list_inner() or leaf.has("reduction")))
        for leaf in leaves
    )


def _check_calls(review: Review, leaves: list[Leaf], calls: list[Call], function: Function) -> bool:
    made = Counter(map(name_call, calls))
    complete = True
    for names in dict.fromkeys(_CALLS.values()):
        own = [leaf for leaf in leaves if _CALLS.get(leaf.name) == names]
        count = sum(made[name] for name in names)
        if count < len(own):
            message = f"'{function.name}' lacks a __kmpc_{names[0]} call for a '{own[0].name}'"
            review.report("call-missing", message, own[count].place, len(own), count)
            complete = False
    return complete


def _check_barriers(
    review: Review, original: Original, leaves: list[Leaf], function: Function
) -> None:
    """Cut the frame at each worksharing construct, and count the barriers between the cuts."""
    leaves = [leaf for leaf in leaves if not _is_dead(original, leaf)]
    shared = [leaf for leaf in leaves if leaf.name in _OPENERS]
    events = [event for event in function.events if not event.dead]
    openers = [i for i, event in enumerate(events) if _is_call(event, *_LOOP_OPENERS, "single")]
    if len(openers) != len(shared):
        needed = sum(leaf.name == "barrier" or _ends_with_barrier(leaf) for leaf in leaves)
        found = sum(_is_call(event, *_BARRIERS) for event in events)
        if found < needed:
            message = f"'{function.name}' has fewer barriers than its constructs need"
            review.report("barrier-missing", message, function.place, needed, found)
        elif needed:
            review.leave_undecided("where the barriers stand; they were counted", function.place)
        return
    cuts = [0, *(leaves.index(leaf) for leaf in shared), len(leaves)]
    bounds = [0, *openers, len(events)]
    for index, leaf in enumerate([None, *shared]):
        written = [own for own in leaves[cuts[index] : cuts[index + 1]] if own.name == "barrier"]
        stretch = events[bounds[index] : bounds[index + 1]]
        barriers = [event for event in stretch if _is_call(event, *_BARRIERS)]
        if leaf and _ends_with_barrier(leaf):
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
            if not explained and not _may_add_calls(leaves):
                message = f"{leaf} has nowait, but a barrier follows it"
                review.report("barrier-unexpected", message, barriers[0].place)


def _check_implied_barrier(review: Review, leaf: Leaf, stretch: Sequence[Event]) -> bool:
    """`stretch` starts at the construct's opening call. Every thread must reach the barrier."""
    opener = stretch[0]
    closed = max((i for i, event in enumerate(stretch) if _is_call(event, *_CLOSERS)), default=0)
    late = False
    for event in stretch[closed + 1 :]:
        outside = event.guards == opener.guards[: len(event.guards)]
        if _is_call(event, *_BARRIERS) and outside and not late:
            return True
        # After a plain construct nothing but the user's next statement can come between.
        is_code = isinstance(event, Statement) or (
            isinstance(event, Call) and not event.name.startswith(("__kmpc_", "rex_"))
        )
        in_dispatch = len(event.guards) > len(opener.guards) or _is_call(
            stretch[closed], "dispatch_next"
        )
        late |= is_code and not in_dispatch and not leaf.has(*_SYNCHRONISING)
    message = f"no barrier that every thread reaches ends {leaf}, which lacks nowait"
    review.report("barrier-missing", message, stretch[closed].place)
    return False


def _is_dead(original: Original, leaf: Leaf) -> bool:
    start = original.starts.get(leaf.construct)
    return start is not None and start.dead


def _ends_with_barrier(leaf: Leaf) -> bool:
    """In a compound directive the end of the parallel region is the barrier."""
    return leaf.name in _OPENERS and leaf.depth == 0 and not leaf.has("nowait")


def _is_call(event: Event, *names: str) -> bool:
    return isinstance(event, Call) and name_call(event) in names
