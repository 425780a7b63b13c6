"""Pair the host constructs of the source with the runtime calls in generated text, by their order.

A frame is the code of one generated function: a function of the source, or the body of a parallel
region or a task. Its constructs are compared with that function's runtime calls.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import zip_longest

from layers.evidence.offload import Call, Function, OffloadModel, Place, Store
from layers.openmp.constructs import Construct
from layers.openmp.directives import read_directive
from lowering_tests import host_clauses
from lowering_tests.atomics import check_atomics
from lowering_tests.barriers import check_barriers
from lowering_tests.dependences import check_dependences
from lowering_tests.exclusion import check_exclusion, check_lock_names
from lowering_tests.leaves import (
    NEEDED_CALLS,
    OPENERS,
    OUTLINING,
    WAIT_FOR_SOME,
    Leaf,
    flatten_frame,
    list_leaves,
    may_add_calls,
)
from lowering_tests.private_copies import check_private_copies, check_task_reductions
from lowering_tests.reach import explain_place, explain_reach
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import (
    FORK,
    LOOP_OPENERS,
    TASK,
    distributes,
    find_outlined,
    is_call,
    is_foreign,
    locks_reduction,
    name_call,
)
from lowering_tests.source_file import SourceFile
from lowering_tests.tasks import check_task
from lowering_tests.timelines import find_index

_TASKS_AND_TEAMS = OUTLINING - {"parallel", "target"}
_STANDALONE = {"flush": "flush", "taskwait": "omp_taskwait", "barrier": "barrier"}
_NEED_LOWERING = {*NEEDED_CALLS, *OPENERS, *OUTLINING, "do", "atomic", "barrier"}


def check_host_constructs(review: Review, original: SourceFile) -> None:
    reported = len(review.findings)
    roots: dict[str | None, list[Construct]] = defaultdict(list)
    for construct in original.model.roots:
        roots[original.name_function(construct)].append(construct)
    for name, constructs in roots.items():
        leaves = list_leaves(constructs)
        if function := review.model.functions.get(name or ""):
            _Frame(review, original, leaves, function, original.list_stores(name)).check()
        elif any(leaf.name in _NEED_LOWERING - {"target"} for leaf in flatten_frame(leaves)):
            review.leave_undecided("a function that the host file doesn't define", leaves[0].place)
    if len(review.findings) == reported:
        check_lock_names(review, original)
        _check_copied_pragmas(review)


def _check_copied_pragmas(review: Review) -> None:
    for file in review.model.files or ():
        for pragma in file.pragmas:
            directive = read_directive(pragma.text)
            if not _NEED_LOWERING.isdisjoint(directive.leaves) and directive.leaves[0] != "target":
                message = f"this '{directive.name}' was copied, and not lowered"
                review.report("call-missing", message, Place(file.name, pragma.line))


def _find_body(model: OffloadModel, start: Call) -> Function | None:
    """Return the function that a fork or a task runs, looking through one that only forwards."""
    function = model.functions.get(find_outlined(start) or "")
    calls = [event for event in function.events if isinstance(event, Call)] if function else []
    if len(calls) == 1 and calls[0].name in model.origins:
        return model.functions.get(calls[0].name)
    return function


class _Frame:
    def __init__(
        self,
        review: Review,
        original: SourceFile,
        outermost: list[Leaf],
        function: Function,
        stores: list[Store],
    ):
        """Pair a function with its constructs. `stores` are the source's, in the same code."""
        self._review, self._original = review, original
        self._function, self._stores = function, stores
        self._leaves = list(flatten_frame(outermost))
        self._calls = [event for event in function.events if isinstance(event, Call)]

    def check(self) -> None:
        review = self._review
        if any(map(is_foreign, self._calls)):
            review.leave_undecided("host constructs that call XOMP", self._function.place)
            return
        self._check_forks()
        self._check_tasks()
        if self._check_calls() and not review.has_reported("call-unpaired"):
            check_barriers(review, self._original, self._leaves, self._function)
            self._check_worksharing()
            self._check_taskwaits()
            self._check_filters()
            if not review.has_reported("barrier-"):
                self._check_places()
            regions = [self._original.regions[leaf.construct] for leaf in self._leaves]
            check_exclusion(review, regions, self._function.events, self._stores)
        self._check_distribution()
        self._check_cancellations()
        self._check_atomics()

    def _list_starts(self, *names: str) -> list[Call]:
        """Return the forks or tasks, without those of a target region's copy for the host."""
        targets = self._list_regions("target")
        own = {leaf.construct.line for leaf in self._leaves if leaf.name != "target"}
        starts = []
        for call in self._calls:
            if is_call(call, *names):
                origin = self._review.model.origins.get(find_outlined(call) or "")
                line = origin.line if origin and origin.line not in own else None
                if not any(line in target.lines for target in targets):
                    starts.append(call)
        return starts

    def _find(self, *names: str) -> list[Leaf]:
        return [leaf for leaf in self._leaves if leaf.name in names]

    def _list_regions(self, *names: str) -> list[Region]:
        return [self._original.regions[leaf.construct] for leaf in self._find(*names)]

    def _check_forks(self) -> None:
        review, name = self._review, self._function.name
        leaves, forks = self._find("parallel"), self._list_starts(FORK)
        outlined = set(map(find_outlined, forks))
        if len(outlined) < len(leaves):
            review.count()
            message = f"'{name}' forks fewer outlined functions than it has parallel regions"
            place = forks[-1].place if len(forks) >= len(leaves) else leaves[len(forks)].place
            review.report("outlined-missing", message, place, len(leaves), len(outlined))
        elif len(forks) == len(leaves):
            for leaf, fork in zip(leaves, forks, strict=True):
                with review.about(leaf.construct):
                    self._check_fork(leaf, fork)
        elif may_add_calls(self._leaves):
            what = "parallel regions beside a region's host copy"
            review.leave_undecided(what, self._function.place)
        else:
            review.count()
            message = f"'{name}' forks more often than it has parallel regions"
            review.report("fork-unexpected", message, forks[-1].place, len(leaves), len(forks))

    def _check_fork(self, leaf: Leaf, fork: Call) -> None:
        review, region = self._review, self._original.regions[leaf.construct]
        review.count()
        if fork.dead and not (leaf.has("if") or region.dead):
            review.report("outlined-missing", f"the fork for {leaf} never runs", fork.place)
        elif not leaf.depth and (problem := explain_reach(self._original, leaf.construct, fork)):
            review.report("outlined-missing", f"the fork for {leaf} {problem}", fork.place)
        if not region.dead:
            host_clauses.check_parallel(review, region, fork, self._function)
        self._enter(leaf, fork)

    def _enter(self, leaf: Leaf, start: Call) -> None:
        """Check the frame that a fork or a task runs."""
        review, region = self._review, self._original.regions[leaf.construct]
        if not (outlined := _find_body(review.model, start)):
            return
        others = OUTLINING.intersection(leaf.construct.directive.leaves) - {leaf.name}
        if leaf.name in ("parallel", "teams") and not others:
            check_private_copies(review, region, start, outlined.events, ())
        elif leaf.name in ("task", "taskloop"):
            check_task_reductions(review, region, outlined.events)
        elif not leaf.depth and region.reductions:
            review.leave_undecided("a reduction across tasks or nested teams", region.place)
        _Frame(review, self._original, leaf.list_inner(), outlined, region.stores or []).check()

    def _check_tasks(self) -> None:
        leaves, starts = self._find(*_TASKS_AND_TEAMS), self._list_starts(TASK, "fork_teams")
        if len(starts) != len(leaves):
            for leaf in leaves:
                what = f"a '{leaf.name}' that can't be paired with its call"
                self._review.leave_undecided(what, leaf.place)
            return
        for leaf, start in zip(leaves, starts, strict=True):
            region = self._original.regions[leaf.construct]
            with self._review.about(leaf.construct):
                if leaf.name in ("task", "taskloop") and not region.dead:
                    check_task(self._review, region, start, self._function)
                elif leaf.name == "teams":
                    host_clauses.check_teams(self._review, region, start, self._function)
                self._enter(leaf, start)

    def _check_calls(self) -> bool:
        """Check that each construct has its call, and say whether all do."""
        # A loop without iterations may keep its calls in a branch that never runs.
        live = [call for call in self._calls if not call.dead or is_call(call, *LOOP_OPENERS)]
        live = [call for call in live if not locks_reduction(call)]
        made = Counter(map(name_call, live))
        leaves = [leaf for leaf in self._leaves if not self._original.regions[leaf.construct].dead]
        complete = True
        for names in dict.fromkeys(NEEDED_CALLS.values()):
            own = [leaf for leaf in leaves if NEEDED_CALLS.get(leaf.name) == names]
            count = sum(made[name] for name in names)
            self._review.count(len(own))
            if count < len(own):
                leaf, function = own[count], self._function.name
                message = f"'{function}' lacks a __kmpc_{names[0]} call for {leaf}"
                with self._review.about(leaf.construct):
                    self._review.report("call-missing", message, leaf.place, len(own), count)
                complete = False
        if complete:
            self._check_order(leaves, live)
        return complete

    def _check_order(self, leaves: list[Leaf], calls: list[Call]) -> None:
        needed = dict(NEEDED_CALLS)
        openers = sum(is_call(call, *LOOP_OPENERS) for call in calls)
        if openers == len(self._find("for", "sections")):
            needed["sections"] = LOOP_OPENERS  # A compiler may also run them without such a call.
        remaining = iter(calls)
        for leaf in leaves:
            names = needed.get(leaf.name)
            if names and not any(is_call(call, *names) for call in remaining):
                message = f"the __kmpc_{names[0]} call of {leaf} is out of order"
                with self._review.about(leaf.construct):
                    self._review.report("call-order", message, leaf.place)
                return

    def _check_worksharing(self) -> None:
        """Judge each construct's schedule, and its copies up to where the next one starts."""
        review, events = self._review, self._function.events
        leaves = self._find(*OPENERS)
        openers = [call for call in self._calls if is_call(call, *LOOP_OPENERS, "single")]
        openers = [call for call in openers if not distributes(call)]
        if len(openers) != len(leaves):
            for leaf in leaves:
                if leaf.has("schedule", "reduction", "private", "firstprivate", "lastprivate"):
                    review.leave_undecided("the clauses of a loop among other calls", leaf.place)
            return
        bounds = [*(find_index(events, opener) for opener in openers), len(events)]
        for leaf, opener, first, last in zip(leaves, openers, bounds, bounds[1:], strict=False):
            region = self._original.regions[leaf.construct]
            with review.about(leaf.construct):
                if leaf.name == "for":
                    host_clauses.check_schedule(review, region, opener)
                if not leaf.depth:
                    own = set(map(id, region.stores or ()))
                    later = (s for s in self._stores if (s.place.line or 0) >= leaf.construct.line)
                    others = [store for store in later if id(store) not in own]
                    check_private_copies(review, region, opener, events[first:last], others)

    def _check_distribution(self) -> None:
        regions = self._list_regions("distribute")
        openers = [call for call in self._calls if distributes(call)]
        for index, region in enumerate(regions):
            with self._review.about(region.construct):
                opener = openers[index] if len(openers) == len(regions) else None
                host_clauses.check_distribution(self._review, region, opener)

    def _check_filters(self) -> None:
        leaves = self._find("master", "masked")
        calls = [call for call in self._calls if is_call(call, *NEEDED_CALLS["masked"])]
        for index, leaf in enumerate(leaves):
            region = self._original.regions[leaf.construct]
            if len(calls) == len(leaves):
                with self._review.about(leaf.construct):
                    host_clauses.check_filter(self._review, region, calls[index])
            elif "filter" in region.operands:
                self._review.leave_undecided("a filter among other calls", leaf.place)

    def _check_places(self) -> None:
        """Check where the calls of standalone directives stand, if they pair off in order."""
        review, events = self._review, self._function.events
        for name, runtime_name in _STANDALONE.items():
            regions = self._list_regions(name)
            calls = [call for call in self._calls if is_call(call, runtime_name)]
            if len(calls) != len(regions):
                continue
            for region, call in zip(regions, calls, strict=True):
                review.count()
                moved = explain_place(region, call, events, self._stores)
                if problem := moved or explain_reach(self._original, region.construct, call):
                    with review.about(region.construct):
                        review.report("call-order", f"the call of {region} {problem}", call.place)

    def _check_taskwaits(self) -> None:
        """Judge the dependences of each `taskwait`, which may also wait for all tasks."""
        leaves = self._find("taskwait", WAIT_FOR_SOME)
        runtime = [call for call in self._calls if name_call(call)]
        waits = [
            call
            for call, following in zip_longest(runtime, runtime[1:])
            if is_call(call, *NEEDED_CALLS[WAIT_FOR_SOME])
            and not (following and is_call(following, "omp_task_begin_if0"))
        ]
        if len(waits) > len(leaves):  # A device construct waits for its own dependences.
            leaves = [
                leaf
                for leaf in self._leaves
                if leaf in leaves or (leaf.name.startswith("target") and leaf.has("depend"))
            ]
        for index, leaf in enumerate(leaves):
            region = self._original.regions[leaf.construct]
            if leaf.name != WAIT_FOR_SOME:
                continue
            if len(waits) == len(leaves):
                with self._review.about(leaf.construct):
                    check_dependences(self._review, region, waits[index], [waits[index]])
            else:
                self._review.leave_undecided("a taskwait among other waits", leaf.place)

    def _check_atomics(self) -> None:
        regions = [region for region in self._list_regions("atomic") if not region.dead]
        check_atomics(self._review, regions, self._function.events, self._stores)

    def _check_cancellations(self) -> None:
        regions = self._list_regions("cancel")
        calls = [call for call in self._calls if is_call(call, "cancel")]
        for index, region in enumerate(regions):
            with self._review.about(region.construct):
                if len(calls) in (0, len(regions)):
                    host_clauses.check_cancel(self._review, region, calls[index : index + 1])
                else:
                    self._review.leave_undecided("a cancel among other calls", region.place)
