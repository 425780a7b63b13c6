"""One layer in one run: which of its cases are still to be judged, and the results so far."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress

from layers.cases import Case, DirectiveCase
from layers.errors import Unavailable
from layers.layer import Context, Layer
from layers.results import CaseResult, LayerResult, Outcome, Status, Verdict, sum_up_layer
from layers.run.cache import Cache, Earlier, Fresh, LayerCache
from layers.run.outcomes import Resolver

MAX_BATCH = 600

_FLUSH_SECONDS = 2.0  # The most work that `kill -9` makes the next run repeat.


class LayerRun:
    """One layer's work. It may begin early, but nothing counts or is kept until it is drained."""

    def __init__(self, layer: Layer, cases: list[Case], cache: Cache, resolver: Resolver):
        self.layer, self.cases = layer, cases
        self.queue: deque[list[Case]] = deque()
        self.error: Unavailable | None = None
        self.results: dict[str, CaseResult] = {}
        self.has_failed = False
        self.is_dispatched = False
        self._cache, self._resolver = cache, resolver
        self._history = cache.open_history(layer.name)
        self._saved: LayerCache | None = None
        self._is_open = False
        self._arrived: deque[tuple[Case, Fresh]] = deque()
        self._cached: set[str] = set()
        self._flushed_at = time.monotonic()

    def open(self, context: Context, jobs: int, changed: Collection[str]) -> None:
        """Take what the cache has, and queue the rest. `changed` are ids from the layers below."""
        if self._is_open:
            return
        self._is_open = True
        try:
            tools = self.layer.prepare(context)
            # What a GPU and its driver do is nothing that the cache can watch.
            if not (self.layer.name == "cpu" and context.options.get("device") == "cuda"):
                self._saved = self._cache.open_layer(self.layer, tools)
        except Unavailable as error:
            self.error = error
            return
        waiting = []
        for case in self.cases:
            found, verdict = self._saved.load(case) if self._saved else (False, None)
            if found:
                self._cached.add(case.id)
                self._arrived.append((case, Fresh(verdict)))
            else:
                waiting.append(case)
        if not self.layer.measures_time:
            waiting.sort(key=lambda case: self._rank(case, changed))
        self.queue.extend(_split_into_batches(waiting, jobs))

    def list_earlier(self, cases: list[Case]) -> list[Earlier | None] | None:
        return list(map(self._saved.load_earlier, cases)) if self._saved else None

    def receive(self, cases: list[Case], answer: list[Fresh] | Exception) -> None:
        if isinstance(answer, Unavailable):
            self.error = answer
        elif not isinstance(answer, Exception):
            self._arrived.extend(zip(cases, answer, strict=True))
        elif half := len(cases) // 2:  # Find the case that kills its worker.
            self.queue.extendleft([cases[half:], cases[:half]])
        else:
            self._arrived.append((cases[0], Fresh(self._resolver.explain_death(cases[0], answer))))

    def drain(self) -> Iterator[CaseResult | None]:
        """Turn the verdicts that have arrived into results, and keep those that last."""
        while self._arrived:
            case, fresh = self._arrived.popleft()
            result = None
            if verdict := fresh.verdict:
                try:
                    result = self._resolver.resolve(self.layer.name, case, verdict, self._history)
                except Unavailable as error:
                    self.error = error
                    continue
            is_cached = case.id in self._cached
            if self._saved and not is_cached and _is_lasting(result, verdict):
                self._saved.save(case, fresh)
            if result:
                result = self._resolver.finish(self.layer.name, case, result)
                result.cached, result.reused = is_cached, fresh.reused
                result.seconds, result.output_changed = round(fresh.seconds, 6), bool(fresh.change)
                self.results[case.id] = result
                self.has_failed |= result.outcome.gates
                self._history.add(case, result, fresh.change)
            yield result
        if self._saved and time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._saved.flush()
            self._flushed_at = time.monotonic()

    def save(self) -> None:
        if self._saved:
            self._saved.flush()
        self._history.save()

    def sum_up(self, seconds: float) -> LayerResult:
        ordered = [self.results[case.id] for case in self.cases if case.id in self.results]
        result = sum_up_layer(self.layer.name, ordered, seconds)
        if self.error:
            result.status = Status.FAILED if self.has_failed else Status.UNAVAILABLE
            result.reason = str(self.error)
        return result

    def _rank(self, case: Case, changed: Collection[str]) -> tuple[bool, bool, float]:
        """Rank likely failures first, and then the slowest, so that none runs alone at the end."""
        history = self._history
        seconds = history.estimate_seconds(case)
        if seconds is None and not isinstance(case, DirectiveCase):
            with suppress(OSError):  # Until it has been timed, a longer source counts as slower.
                seconds = case.path.stat().st_size / 1e4
        is_changed = case.id in changed or history.has_changed(case)
        return not history.has_failed(case), not is_changed, -(seconds or 0.0)


def _is_lasting(result: CaseResult | None, verdict: Verdict | None) -> bool:
    """Whether to cache a verdict. A new failure or a timeout may be the machine's fault."""
    if not result or not verdict:
        return True
    return verdict.lasting and not result.outcome.gates and verdict.outcome is not Outcome.TIMEOUT


def _split_into_batches(cases: list[Case], jobs: int) -> list[list[Case]]:
    """Make equal batches of directives, as few as will keep every worker busy."""
    directives: list[Case] = [case for case in cases if isinstance(case, DirectiveCase)]
    count = min(len(directives), jobs * -(-len(directives) // (jobs * MAX_BATCH)))
    batches = [directives[start::count] for start in range(count)]
    return batches + [[case] for case in cases if not isinstance(case, DirectiveCase)]
