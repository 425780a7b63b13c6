"""Run layers in order, each one's cases in parallel, and stop above the first that fails."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from layers import registry
from layers.cases import Case, DirectiveCase
from layers.compilers import Compiler, open_compiler
from layers.config import Config, load_config
from layers.errors import Unavailable, UsageError
from layers.known_failures import KnownFailures
from layers.layer import Context, Layer
from layers.results import CaseResult, Finding, LayerResult, Outcome, RunResult, Status, Verdict
from layers.running.plan import Request, plan_cases, take_shard
from layers.workspace import open_workspace

if TYPE_CHECKING:
    from layers.running.judging import Judged
    from layers.running.workers import Workers

MAX_BATCH = 500

Batch = tuple[str, list[Case]]


class Observer:
    """Hears of a run as it goes."""

    def start_layer(self, name: str, total: int) -> None: ...

    def finish_case(self, result: CaseResult | None) -> None: ...

    def finish_layer(self, result: LayerResult) -> None: ...

    def inform(self, message: str) -> None: ...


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
        self._workers: Workers[Batch, list[Judged]] | None = None

    def run(self) -> RunResult:
        request, compiler = self._request, self._compiler
        plan = plan_cases(request, self._config)
        applicable = [name for name in plan if name in compiler.layers]
        if not any(plan[name] for name in applicable or plan):
            raise UsageError("this run selects no case")
        if request.shard:
            plan = {name: take_shard(cases, *request.shard) for name, cases in plan.items()}
        try:
            compiler.require()
        except Unavailable as error:
            return self._refuse(error)
        known = KnownFailures(
            self._config.root, compiler.name, compiler.release, applicable, request.accept_failures
        )
        results: list[LayerResult] = []
        try:
            for name, cases in plan.items():
                results.append(self._run_layer(registry.load_layer(name), cases, results, known))
                self._observer.finish_layer(results[-1])
        finally:
            if self._workers:
                self._workers.close()
            if changed := known.save():
                self._observer.inform(f"{known.path}: {changed} entries changed")
        nothing_judged = all(result.status is Status.NOT_APPLICABLE for result in results)
        if applicable and nothing_judged and not request.shard:
            raise UsageError("this run selects no case: the files hold nothing for these layers")
        return RunResult(compiler=compiler.name, layers=results)

    def _refuse(self, error: Unavailable) -> RunResult:
        first, *rest = self._request.layers
        results = [LayerResult(first, Status.UNAVAILABLE, reason=str(error))]
        results += (LayerResult(name, Status.BLOCKED, blocked_by=first) for name in rest)
        for result in results:
            self._observer.finish_layer(result)
        return RunResult(compiler=self._request.compiler or self._config.compiler, layers=results)

    def _run_layer(
        self, layer: Layer, cases: list[Case], below: list[LayerResult], known: KnownFailures
    ) -> LayerResult:
        name = layer.name
        if name not in self._compiler.layers:
            reason = f"{self._compiler.name} has no such stage"
            return LayerResult(name, Status.NOT_APPLICABLE, reason=reason)
        broken = [r.name for r in below if r.status in (Status.FAILED, Status.UNAVAILABLE)]
        if broken and not self._request.keep_going:
            return LayerResult(name, Status.BLOCKED, blocked_by=broken[0])
        start = time.perf_counter()
        results: dict[str, CaseResult] = {}
        try:
            if cases:
                self._observer.start_layer(name, len(cases))
                for case, verdict in self._judge(layer, cases):
                    if verdict:
                        results[case.id] = self._resolve(layer, case, verdict, known)
                    self._observer.finish_case(results.get(case.id))
        except Unavailable as error:
            status, reason = Status.UNAVAILABLE, str(error)
        else:
            status, reason = _sum_up(list(results.values()))
        ordered = [results[case.id] for case in cases if case.id in results]
        return LayerResult(name, status, ordered, reason or None, None, time.perf_counter() - start)

    def _resolve(
        self, layer: Layer, case: Case, verdict: Verdict, known: KnownFailures
    ) -> CaseResult:
        result = known.resolve(layer.name, case.id, case.path, verdict)
        if result.findings:
            shipped = case.path.is_relative_to(layer.shipped_cases) and not self._request.paths
            result.replay = self._request.replay_command(layer.name, case, shipped)
        return result

    def _judge(self, layer: Layer, cases: list[Case]) -> Iterator[tuple[Case, Verdict | None]]:
        layer.prepare(self._context)
        for case, judged in self._judge_in_workers(layer, cases):
            yield case, judged.verdict

    def _judge_in_workers(self, layer: Layer, cases: list[Case]) -> Iterator[tuple[Case, Judged]]:
        from layers.running.judging import Judged, judge
        from layers.running.workers import Workers

        self._workers = self._workers or Workers(
            lambda batch: judge(registry.load_layer(batch[0]), batch[1], self._context)
        )
        jobs = 1 if layer.measures_time else self._request.jobs or len(os.sched_getaffinity(0))
        batches = [(layer.name, batch) for batch in _split_into_batches(cases, jobs)]
        while batches:
            retries: list[Batch] = []
            with closing(self._workers.map(batches, jobs)) as answers:
                for (_, batch), answer in answers:
                    if isinstance(answer, Unavailable):
                        raise answer
                    if not isinstance(answer, Exception):
                        yield from zip(batch, answer, strict=True)
                    elif half := len(batch) // 2:
                        retries += [(layer.name, batch[:half]), (layer.name, batch[half:])]
                    else:
                        message = f"the process that ran the compiler failed: {answer}"
                        finding = Finding("compiler.crashed", message, str(batch[0].path))
                        yield batch[0], Judged(Verdict((finding,), failure=Outcome.CRASHED))
            batches = retries


def _split_into_batches(cases: list[Case], jobs: int) -> list[list[Case]]:
    directives: list[Case] = [case for case in cases if isinstance(case, DirectiveCase)]
    size = max(1, min(MAX_BATCH, -(-len(directives) // jobs)))
    batches = [directives[start : start + size] for start in range(0, len(directives), size)]
    return batches + [[case] for case in cases if not isinstance(case, DirectiveCase)]


def _sum_up(results: list[CaseResult]) -> tuple[Status, str]:
    if not results:
        return Status.NOT_APPLICABLE, "no case"
    if all(result.outcome is Outcome.UNSUPPORTED for result in results):
        return Status.FAILED, "every case is unsupported, so nothing was checked"
    return Status.FAILED if any(r.outcome.gates for r in results) else Status.PASSED, ""
