"""Hand a layer's cases to worker processes: programs one by one, directives in batches."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing

from layers.cases import Case, DirectiveCase
from layers.errors import Unavailable
from layers.layer import Context, Layer, load_layer
from layers.results import Finding, Outcome, Verdict
from layers.run.judging import Judged, judge
from layers.run.workers import Workers

MAX_BATCH = 600

Batch = tuple[str, list[Case]]


class Dispatcher:
    """Its workers last for the whole run, so what they load for one layer serves the next."""

    def __init__(self, context: Context, jobs: int):
        self._jobs = jobs
        self._workers: Workers[Batch, list[Judged]] = Workers(
            lambda batch: judge(load_layer(batch[0]), batch[1], context)
        )

    def judge(self, layer: Layer, cases: list[Case]) -> Generator[tuple[Case, Judged], None, None]:
        jobs = 1 if layer.measures_time else self._jobs
        batches = [(layer.name, batch) for batch in _split_into_batches(cases, jobs)]
        while batches:
            retries: list[Batch] = []
            with closing(self._workers.map(batches, jobs)) as answers:
                for (_, batch), answer in answers:
                    if isinstance(answer, Unavailable):
                        raise answer
                    if not isinstance(answer, Exception):
                        yield from zip(batch, answer, strict=True)
                    elif half := len(batch) // 2:  # Find the case that kills its worker.
                        retries += [(layer.name, batch[:half]), (layer.name, batch[half:])]
                    else:
                        message = f"the process that ran the compiler {answer}"
                        finding = Finding("compiler.crashed", message, str(batch[0].path))
                        yield batch[0], Judged(Verdict((finding,), failure=Outcome.CRASHED))
            batches = retries

    def close(self) -> None:
        self._workers.close()


def _split_into_batches(cases: list[Case], jobs: int) -> list[list[Case]]:
    """Make equal batches of directives, as few as will keep every worker busy."""
    directives: list[Case] = [case for case in cases if isinstance(case, DirectiveCase)]
    count = min(len(directives), jobs * -(-len(directives) // (jobs * MAX_BATCH)))
    batches = [directives[start::count] for start in range(count)]
    return batches + [[case] for case in cases if not isinstance(case, DirectiveCase)]
