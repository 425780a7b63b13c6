"""Hand batches of cases to worker processes, and bring back what they found."""

from __future__ import annotations

import time
from collections.abc import Collection

from msgspec import Struct

from layers.cases import Case
from layers.layer import Context, load_layer
from layers.run.cache import Earlier, Fresh
from layers.run.reuse.worker import judge_or_reuse, judge_plainly
from layers.run.workers import Workers


class Batch(Struct, frozen=True):
    layer: str
    cases: list[Case]
    earlier: list[Earlier | None] | None  # None where no verdict is kept.
    started: float

    def describe(self) -> str:
        return (
            self.cases[0].id if len(self.cases) == 1 else f"a batch of {len(self.cases)} directives"
        )


class Dispatcher:
    """Holds the workers for a whole run, so that what they load for one layer serves the next."""

    def __init__(self, context: Context, compiler_paths: Collection[str]):
        self._context, self._compiler_paths = context, compiler_paths
        self._workers = Workers(self._judge)

    @property
    def running(self) -> list[Batch]:
        return self._workers.running

    def submit(self, layer: str, cases: list[Case], earlier: list[Earlier | None] | None) -> None:
        self._workers.submit(Batch(layer, cases, earlier, time.monotonic()))

    def collect(self, timeout: float) -> list[tuple[Batch, list[Fresh] | Exception]]:
        return self._workers.collect(timeout)

    def close(self) -> None:
        self._workers.close()

    def _judge(self, batch: Batch) -> list[Fresh]:
        layer = load_layer(batch.layer)
        if batch.earlier is None:
            return judge_plainly(layer, batch.cases, self._context)
        return judge_or_reuse(
            layer, batch.cases, batch.earlier, self._context, self._compiler_paths
        )
