"""Run layers in order, each one's cases in parallel, and stop above the first that fails."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from layers.cases import Case
from layers.compilers import Compiler, open_compiler
from layers.config import Config, load_config
from layers.errors import Unavailable, UsageError
from layers.layer import Context, Layer, load_layer
from layers.reports.progress import Observer as Observer
from layers.results import CaseResult, LayerResult, Outcome, RunResult, Status, Verdict
from layers.run.cache import Cache
from layers.run.known_failures import KnownFailures
from layers.run.plan import Plan, Request, plan_cases, take_shard
from layers.workspace import open_workspace

if TYPE_CHECKING:
    from layers.run.dispatch import Dispatcher

_FLUSH_SECONDS = 2.0  # The most work that `kill -9` makes the next run repeat.


@contextmanager
def open_run(request: Request) -> Iterator[tuple[Config, Compiler]]:
    config = load_config(request.config, request.paths)
    with open_workspace(request.timeout or config.timeout) as workspace:
        yield config, open_compiler(request.compiler, config, workspace)


def run_stack(request: Request, observer: Observer | None = None) -> RunResult:
    with open_run(request) as (config, compiler):
        return Scheduler(request, config, compiler, observer).run()


class Scheduler:
    def __init__(
        self, request: Request, config: Config, compiler: Compiler, observer: Observer | None = None
    ):
        self._request = request
        self._config = config
        self._compiler = compiler
        self._observer = observer or Observer()
        self._context = Context(compiler, request.bless, request.options)
        self._cleanup = ExitStack()

    def run(self, plan: Plan | None = None) -> RunResult:
        """Run the request's cases, or those of a plan that was made already."""
        plan = plan or plan_cases(self._request, self._config)
        applicable = [name for name in plan if name in self._compiler.layers]
        if not any(plan[name] for name in applicable or plan):
            raise UsageError("this run selects no case")
        try:
            self._compiler.require()
            for name in applicable:
                self._compiler.require_for(name, plan[name])
        except Unavailable as error:
            return self._refuse(list(plan), error)
        results = self.run_layers(plan)
        nothing_judged = all(result.status is Status.NOT_APPLICABLE for result in results)
        if applicable and nothing_judged and not self._request.shard:
            raise UsageError("this run selects no case: the files hold nothing for these layers")
        top = load_layer(results[-1].name)
        benchmarks = top.report_benchmarks(self._context) if results[-1].cases else None
        return RunResult(compiler=self._compiler.name, layers=results, benchmarks=benchmarks)

    def run_layers(self, plan: Plan) -> list[LayerResult]:
        results: list[LayerResult] = []
        with self._cleanup:
            for name, cases in self._narrow(plan).items():
                results.append(self._run_layer(load_layer(name), cases, results))
                self._observer.finish_layer(results[-1])
        return results

    @cached_property
    def _cache(self) -> Cache:
        keep_verdicts = self._request.use_cache and not self._request.bless
        cache = Cache(self._compiler, self._config.root, keep_verdicts)
        self._finish_with(cache.close)
        return cache

    @cached_property
    def _known(self) -> KnownFailures:
        compiler, request = self._compiler, self._request
        known = KnownFailures(
            self._config.root, compiler.name, compiler.release, request.accept_failures
        )
        self._finish_with(known.save)
        return known

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from layers.run.dispatch import Dispatcher

        jobs = self._request.jobs or len(os.sched_getaffinity(0))
        return self._cleanup.enter_context(closing(Dispatcher(self._context, jobs)))

    def _finish_with(self, finish: Callable[[], list[str]]) -> None:
        """Call it however the run ends, and pass on what it has to tell the user."""

        @self._cleanup.callback
        def inform() -> None:
            for message in finish():
                self._observer.inform(message)

    def _narrow(self, plan: Plan) -> Plan:
        if self._request.only_failed:
            failed = set().union(*map(self._cache.load_failures, plan))
            plan = {name: [c for c in cases if c.id in failed] for name, cases in plan.items()}
            if not any(plan.values()):
                raise UsageError("--failed selects no case: none of these failed when last run")
        if shard := self._request.shard:
            plan = {name: take_shard(cases, *shard) for name, cases in plan.items()}
        return plan

    def _refuse(self, names: list[str], error: Unavailable) -> RunResult:
        results = [LayerResult(names[0], Status.UNAVAILABLE, reason=str(error))]
        results += (LayerResult(name, Status.BLOCKED, blocked_by=names[0]) for name in names[1:])
        for result in results:
            self._observer.finish_layer(result)
        return RunResult(compiler=self._request.compiler or self._config.compiler, layers=results)

    def _run_layer(self, layer: Layer, cases: list[Case], below: list[LayerResult]) -> LayerResult:
        name = layer.name
        if name not in self._compiler.layers:
            absent = f"{self._compiler.name} has no such stage"
            return LayerResult(name, Status.NOT_APPLICABLE, reason=absent)
        broken = [r.name for r in below if r.status in (Status.FAILED, Status.UNAVAILABLE)]
        if broken and not self._request.keep_going:
            return LayerResult(name, Status.BLOCKED, blocked_by=broken[0])
        start = time.perf_counter()
        results: dict[str, CaseResult] = {}
        try:
            if cases:
                self._run_cases(layer, cases, results)
            status, reason = _sum_up(list(results.values()))
        except Unavailable as error:
            failed = any(result.outcome.gates for result in results.values())
            status, reason = Status.FAILED if failed else Status.UNAVAILABLE, str(error)
        ordered = [results[case.id] for case in cases if case.id in results]
        return LayerResult(name, status, ordered, reason, None, time.perf_counter() - start)

    def _run_cases(self, layer: Layer, cases: list[Case], results: dict[str, CaseResult]) -> None:
        """Fill `results` as verdicts come, so that an interruption keeps what was finished."""

        def record(case: Case, verdict: Verdict | None, cached: bool) -> None:
            if verdict:
                results[case.id] = self._resolve(layer, case, verdict, cached)
            self._observer.finish_case(results.get(case.id))

        saved = self._cache.open_layer(layer, layer.prepare(self._context))
        self._observer.start_layer(layer.name, len(cases))
        waiting = []
        for case in cases:
            found, verdict = saved.load(case) if saved else (False, None)
            if found:
                record(case, verdict, cached=True)
            else:
                waiting.append(case)
        failed_last = self._cache.load_failures(layer.name)
        waiting.sort(key=lambda case: case.id not in failed_last)
        flushed_at = time.monotonic()
        try:
            for case, judged in self._dispatcher.judge(layer, waiting) if waiting else ():
                record(case, judged.verdict, cached=False)
                if saved and _is_lasting(results.get(case.id), judged.verdict):
                    saved.save(case, judged.verdict, judged.headers)
                    if time.monotonic() - flushed_at > _FLUSH_SECONDS:
                        saved.flush()
                        flushed_at = time.monotonic()
        finally:
            if saved:
                saved.flush()
            failed = (result.id for result in results.values() if result.outcome.gates)
            self._cache.save_failures(layer.name, results, failed)

    def _resolve(self, layer: Layer, case: Case, verdict: Verdict, cached: bool) -> CaseResult:
        result = self._known.resolve(layer.name, case.id, case.path, verdict)
        result.cached = cached
        result.checked, result.unchecked = verdict.checked, verdict.unchecked
        if result.findings:
            shipped = case.id.startswith(f"{layer.name}:")
            result.replay = self._request.replay_command(layer.name, case, shipped)
        return result


def _is_lasting(result: CaseResult | None, verdict: Verdict | None) -> bool:
    """A new failure or a timeout may be the machine's fault, so it is always run again."""
    if not result or not verdict:
        return True
    return not result.outcome.gates and verdict.outcome is not Outcome.TIMEOUT


def _sum_up(results: list[CaseResult]) -> tuple[Status, str | None]:
    if not results:
        return Status.NOT_APPLICABLE, "no case"
    if all(result.outcome is Outcome.UNSUPPORTED for result in results):
        return Status.FAILED, "every case is unsupported, so nothing was checked"
    return Status.FAILED if any(r.outcome.gates for r in results) else Status.PASSED, None
