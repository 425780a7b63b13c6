"""Ask a compiler about many items in few processes, and find the ones that break a batch."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from layers.errors import CompilerFailure, NoEvidence, Rejected, TimedOut

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Runs one process within a time limit. It returns the answers that it is sure of, by position,
# or raises the failure of the whole process. It must accept an empty batch.
Attempt = Callable[[Sequence[Item], float], Mapping[int, Answer | CompilerFailure]]

_FIRST_LIMIT = 10.0  # A batch that outlasts its limit is only split.
_SHORTEST_LIMIT = 0.5
_FRUITLESS_TIMEOUTS = 40


def answer_in_batches(
    items: Sequence[Item], attempt: Attempt[Item, Answer], timeout: float
) -> list[Answer | CompilerFailure]:
    """Answer for each item, in order.

    Items left unanswered are tried again without the others, which serves a compiler that stops at
    its first error. A batch with no answer at all is halved, until the failure has one owner.
    """
    return _Search(items, attempt, timeout).run()


class _Search(Generic[Item, Answer]):
    def __init__(self, items: Sequence[Item], attempt: Attempt[Item, Answer], timeout: float):
        self._items = items
        self._attempt = attempt
        self._timeout = timeout
        self._answers: dict[int, Answer | CompilerFailure] = {}
        self._startup: float | None = None  # The seconds that an empty batch takes.
        self._hang_confirmed = False
        self._fruitless_timeouts = 0

    def run(self) -> list[Answer | CompilerFailure]:
        everything = list(range(len(self._items)))
        waiting = deque([everything] if everything else [])
        while waiting:
            batch = waiting.popleft()
            try:
                self._ask(batch)
            except CompilerFailure as failure:
                if hopeless := self._check_for_hope(failure):
                    return [self._answers.get(index, hopeless) for index in everything]
                if len(batch) == 1:
                    self._answers[batch[0]] = failure
                    self._hang_confirmed |= isinstance(failure, TimedOut)
                else:
                    waiting += _split(batch, dense=self._is_dense(failure, len(waiting)))
            else:
                if rest := [index for index in batch if index not in self._answers]:
                    waiting.append(rest)
        return [self._answers[index] for index in everything]

    def _ask(self, batch: list[int]) -> None:
        found = self._attempt([self._items[index] for index in batch], self._limit(len(batch)))
        if not found:
            raise NoEvidence("the compiler gave no answer for this directive")
        self._answers.update((batch[position], answer) for position, answer in found.items())
        self._fruitless_timeouts = 0

    def _is_dense(self, failure: CompilerFailure, waiting: int) -> bool:
        return waiting >= 15 and not self._answers and not isinstance(failure, TimedOut)

    def _limit(self, size: int) -> float:
        """Return the seconds that a batch may take.

        Only the first item that hangs alone is waited for at length.
        """
        if self._startup is None:
            return self._timeout if size == 1 else min(self._timeout, _FIRST_LIMIT)
        if size == 1 and not self._hang_confirmed:
            return min(self._timeout, max(_FIRST_LIMIT, 200 * self._startup))
        probe = max(_SHORTEST_LIMIT, self._startup * (10 + size / 10))
        return min(self._timeout, probe * 4 if size == 1 else probe)

    def _check_for_hope(self, failure: CompilerFailure) -> CompilerFailure | None:
        """Return what to answer for all that is left, if searching on can tell nothing."""
        self._fruitless_timeouts += isinstance(failure, TimedOut)
        if self._fruitless_timeouts >= _FRUITLESS_TIMEOUTS and not self._answers:
            return TimedOut("the compiler hangs on every batch of directives", (), failure.output)
        if self._startup is None:
            start = time.perf_counter()
            try:
                self._attempt((), self._timeout)
            except Rejected as refusal:  # No directive is to blame, so none is rightly rejected.
                message = f"the compiler rejects even a file with no directive: {refusal.message}"
                return NoEvidence(message, (), refusal.output)
            except CompilerFailure as other:
                return other
            self._startup = time.perf_counter() - start
        return None


def _split(batch: list[int], *, dense: bool) -> list[list[int]]:
    """Where nearly every batch fails, halving would double the number of processes."""
    if dense and len(batch) <= 32:
        return [[index] for index in batch]
    return [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
