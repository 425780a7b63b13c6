"""Run layers in order, each one's cases in parallel, and stop above the first that fails.

When a layer's last cases leave workers idle, they begin on the next layer. What they find there is
held back until the gate opens, and is dropped if it doesn't.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from layers.compilers import Compiler, open_compiler
from layers.config import Config, load_config
from layers.errors import Unavailable, UsageError
from layers.layer import Context, load_layer
from layers.process import count_cores
from layers.reports.progress import Observer
from layers.results import CaseResult, FailureGroup, LayerResult, Outcome, RunResult, Status
from layers.run.cache import Cache
from layers.run.known_failures import KnownFailures
from layers.run.known_passes import KnownPasses
from layers.run.layer_run import LayerRun
from layers.run.outcomes import Resolver
from layers.run.plan import Plan, Request, describe_shard, plan_cases, take_shard
from layers.workspace import open_workspace

if TYPE_CHECKING:
    from layers.run.dispatch import Batch, Dispatcher

_TICK_SECONDS = 1.0


@contextmanager
def open_run(request: Request) -> Iterator[tuple[Config, Compiler]]:
    config = load_config(request.config, request.paths)
    with open_workspace(request.timeout or config.timeout) as workspace:
        yield config, open_compiler(request.compiler, config, workspace)


def run_stack(
    request: Request, observer: Observer | None = None, step: str | None = None
) -> RunResult:
    with open_run(request) as (config, compiler):
        return Scheduler(request, config, compiler, observer).run(step=step)


class Scheduler:
    """One run of one compiler."""

    def __init__(
        self, request: Request, config: Config, compiler: Compiler, observer: Observer | None = None
    ):
        self._request = request
        self._config = config
        self._compiler = compiler
        self._observer = observer or Observer()
        self._context = Context(compiler, bless=request.bless, options=request.options)
        self._jobs = request.jobs or count_cores()
        self._changed: set[str] = set()  # The cases whose output has changed in this run.
        self._groups: list[FailureGroup] = []
        self._cleanup = ExitStack()

    def run(self, plan: Plan | None = None, *, step: str | None = None) -> RunResult:
        """Run the request's cases, or those of a plan that was made already.

        With `step`, run only that layer of it. Like a shard, it may then have no case.
        """
        request = self._request
        plan = plan or plan_cases(request, self._config)
        applicable = [name for name in plan if name in self._compiler.layers]
        if not any(plan[name] for name in applicable or plan):
            raise UsageError("this run selects no case")
        shard = describe_shard(plan, *request.shard) if request.shard else None
        part = {step: plan[step]} if step else plan
        try:
            self._compiler.require()
            for name in filter(part.__contains__, applicable):
                self._compiler.require_for(name, plan[name])
        except Unavailable as error:
            return replace(self._refuse(list(part), error), shard=shard)
        results = self.run_layers(part)
        is_empty = applicable and all(result.status is Status.NOT_APPLICABLE for result in results)
        if is_empty and not ((shard or step) and self._find_elsewhere(plan, set(Outcome))):
            raise UsageError("this run selects no case: the files hold nothing for these layers")
        top = load_layer(results[-1].name)
        known = [g for r in results if request.group_known for g in _group(r, plan, known=True)]
        return RunResult(
            compiler=self._compiler.name,
            layers=results,
            benchmarks=top.report_benchmarks(self._context) if results[-1].cases else None,
            groups=sorted(self._groups, key=lambda group: -len(group.cases)),
            known_groups=sorted(known, key=lambda group: -len(group.cases)),
            shard=shard,
        )

    def run_layers(self, plan: Plan) -> list[LayerResult]:
        results: list[LayerResult] = []
        with self._cleanup:
            runs = {
                name: LayerRun(load_layer(name), cases, self._cache, self._resolver)
                for name, cases in self._narrow(plan).items()
                if cases and name in self._compiler.layers
            }
            for name in plan:
                run = runs.pop(name, None)
                result = self._run_layer(name, run, next(iter(runs.values()), None), results)
                if self._request.shard:
                    self._excuse_untried_shard(result, plan)
                groups = _group(result, plan) if run and run.has_failed else []
                self._groups += groups
                results.append(result)
                self._observer.finish_layer(result, groups)
        return results

    @cached_property
    def _cache(self) -> Cache:
        keep_verdicts = self._request.use_cache and not self._request.bless
        cache = Cache(self._compiler, self._config.root, keep_verdicts=keep_verdicts)
        self._finish_with(cache.close)
        return cache

    @cached_property
    def _resolver(self) -> Resolver:
        known = KnownFailures(self._config.root, self._compiler.name, self._compiler.release)
        passes = KnownPasses(self._config.root, self._compiler.name)
        self._finish_with(known.save)
        self._finish_with(passes.save)
        return Resolver(self._request, known, passes, self._context)

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from layers.run.dispatch import Dispatcher

        paths = self._cache.compiler_paths if self._request.use_cache else ()
        return self._cleanup.enter_context(closing(Dispatcher(self._context, paths)))

    def _finish_with(self, finish: Callable[[], list[str]]) -> None:
        """Call it however the run ends, and pass on what it has to tell the user."""

        @self._cleanup.callback
        def inform() -> None:
            for message in finish():
                self._observer.inform(message)

    def _narrow(self, plan: Plan) -> Plan:
        if self._request.only_failed:
            failed: set[str] = set()
            for name, cases in plan.items():
                history = self._cache.open_history(name)
                failed.update(case.id for case in cases if history.has_failed(case))
            plan = {name: [c for c in cases if c.id in failed] for name, cases in plan.items()}
            if not any(plan.values()):
                raise UsageError("--failed selects no case: none of these failed when last run")
        if shard := self._request.shard:
            plan = {name: take_shard(cases, *shard) for name, cases in plan.items()}
        return plan

    def _excuse_untried_shard(self, result: LayerResult, plan: Plan) -> None:
        """Excuse a shard whose cases are all unsupported, if another has one that isn't."""
        if result.count_outcomes().keys() == {Outcome.UNSUPPORTED}:
            tried = set(Outcome) - {Outcome.UNSUPPORTED}
            if self._find_elsewhere({result.name: plan[result.name]}, tried):
                result.status, result.reason = Status.NOT_APPLICABLE, None

    def _find_elsewhere(self, plan: Plan, outcomes: Collection[Outcome]) -> bool:
        """Whether the whole run has such an outcome. Without one, no part of it may pass."""
        request = replace(
            self._request, shard=None, accept_failures=False, bless=False, strict=False
        )
        scheduler = Scheduler(request, self._config, self._compiler, _Lookout(outcomes))
        try:
            scheduler.run_layers(plan)
        except _Sighted:
            return True
        return False

    def _refuse(self, names: list[str], error: Unavailable) -> RunResult:
        results = [LayerResult(names[0], Status.UNAVAILABLE, reason=str(error))]
        results += (LayerResult(name, Status.BLOCKED, blocked_by=names[0]) for name in names[1:])
        for result in results:
            self._observer.finish_layer(result, [])
        return RunResult(compiler=self._request.compiler or self._config.compiler, layers=results)

    def _run_layer(
        self, name: str, run: LayerRun | None, following: LayerRun | None, below: list[LayerResult]
    ) -> LayerResult:
        if name not in self._compiler.layers:
            absent = f"{self._compiler.name} has no such stage"
            return LayerResult(name, Status.NOT_APPLICABLE, reason=absent)
        broken = [r.name for r in below if r.status in (Status.FAILED, Status.UNAVAILABLE)]
        if broken and not self._request.keep_going:
            return LayerResult(name, Status.BLOCKED, blocked_by=broken[0])
        if not run:
            return LayerResult(name, Status.NOT_APPLICABLE, reason="no case")
        start = time.perf_counter()
        run.open(self._context, self._jobs, self._changed)
        try:
            self._observer.start_layer(name, len(run.cases))
            self._work_through(run, following)
        finally:
            run.save()  # An interruption keeps what was finished.
        return run.sum_up(time.perf_counter() - start)

    def _work_through(self, run: LayerRun, following: LayerRun | None) -> None:
        runs = {one.layer.name: one for one in (run, following) if one}
        while True:
            if not run.error:
                self._hand_out(run)
            for result in run.drain():
                if result and result.output_changed:
                    self._changed.add(result.id)
                self._observer.finish_case(result)
            if run.error:
                run.queue.clear()
            if not (self._list_running(run) or run.queue):
                return
            if following and not (run.queue or run.error):
                self._look_ahead(run, following)
            for batch, answer in self._dispatcher.collect(_TICK_SECONDS):
                runs[batch.layer].receive(batch.cases, answer)
            if running := self._list_running(run):
                slowest = min(running, key=lambda batch: batch.started)
                self._observer.wait_for(slowest.describe(), time.monotonic() - slowest.started)

    def _list_running(self, run: LayerRun) -> list[Batch]:
        running = self._dispatcher.running if run.is_dispatched else []  # A cached run has none.
        return [batch for batch in running if batch.layer == run.layer.name]

    def _hand_out(self, run: LayerRun, busy: Collection[str] = ()) -> None:
        """Fill the idle workers, with any but the `busy` cases."""
        jobs = 1 if run.layer.measures_time else self._jobs
        while run.queue and len(self._dispatcher.running) < jobs:
            cases = next((cases for cases in run.queue if cases[0].id not in busy), None)
            if not cases:
                return
            run.queue.remove(cases)
            run.is_dispatched = True
            self._dispatcher.submit(run.layer.name, cases, run.list_earlier(cases))

    def _look_ahead(self, run: LayerRun, following: LayerRun) -> None:
        """Begin the next layer, unless it would write files or time programs, or is blocked."""
        is_blocked = run.has_failed and not self._request.keep_going
        if is_blocked or self._request.bless or following.layer.measures_time:
            return
        if len(self._dispatcher.running) < self._jobs:
            following.open(self._context, self._jobs, self._changed)
            if not following.error:
                self._hand_out(following, {batch.cases[0].id for batch in self._list_running(run)})


class _Sighted(Exception):
    """Ends a run at the first result that is looked for."""


class _Lookout(Observer):
    def __init__(self, outcomes: Collection[Outcome]):
        self._outcomes = outcomes

    def finish_case(self, result: CaseResult | None) -> None:
        if result and result.outcome in self._outcomes:
            raise _Sighted


def _group(result: LayerResult, plan: Plan, *, known: bool = False) -> list[FailureGroup]:
    from layers.causes import group_failures

    return group_failures(result.name, result.cases, plan[result.name], known=known)
