"""Try edits until none is left that keeps the fault.

Most edits are judged only by a quick look. The costlier checks follow after a pass and after a
round. If one of them objects, the search goes back to the last draft that it accepts, and applies
that check to every edit from then on.
"""

from __future__ import annotations

import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from enum import IntEnum
from itertools import islice

from layers.run.workers import Workers
from layers.triage.drafts import Draft
from layers.triage.reduction.edits import Edit, Span
from layers.triage.reduction.outline import Kind
from layers.triage.reduction.passes import focus_on, list_edits
from layers.triage.reduction.sheets import Sheet


class Rigour(IntEnum):
    QUICK = 1  # The fault shows, and the program is well formed.
    SAFE = 2  # Sanitizers find nothing in its runs.
    FULL = 3  # The layer and other compilers agree.


Check = Callable[[Draft, Sequence[Rigour]], bool]

# Cutting a clause or an operand often makes a race or an overflow, so those are checked at once.
ALL_PASSES: dict[Kind, Rigour] = {
    "statements": Rigour.QUICK,
    "blocks": Rigour.QUICK,
    "names": Rigour.QUICK,
    "lists": Rigour.QUICK,
    "directives": Rigour.SAFE,
    "clauses": Rigour.SAFE,
    "expressions": Rigour.SAFE,
    "numbers": Rigour.SAFE,
}
_STRUCTURAL: tuple[Kind, ...] = ("statements", "blocks", "names", "lists")
_TIDY_TRIES = 3
_EDITS_AHEAD = 4  # For each worker.


class OutOfTime(Exception):
    """The search has reached its deadline."""


class Search:
    def __init__(
        self,
        start: Sheet,
        check: Check,
        *,
        jobs: int = 1,
        deadline: float | None = None,
        announce: Callable[[Draft], None] = lambda _draft: None,
    ):
        self.trials = 0
        self._check, self._jobs, self._deadline, self._announce = check, jobs, deadline, announce
        self._history = [start]
        self._settled = dict.fromkeys(Rigour, 0)  # The last draft that has passed each check.
        self._floor = Rigour.QUICK
        self._tried = {start.text}
        self._refused: dict[Kind, list[tuple[Span, Edit]]] = {}
        self._workers: Workers[tuple[int, Draft, list[Rigour]], bool] = Workers(
            lambda task: check(task[1], task[2])
        )

    @property
    def best(self) -> Draft:
        """The smallest draft that has passed every check."""
        return self._history[self._settled[Rigour.FULL]].prune()

    @property
    def _sheet(self) -> Sheet:
        return self._history[-1]

    def run(self, passes: dict[Kind, Rigour], focus: Span | None = None) -> None:
        """Search to the end. After `OutOfTime` or an interruption, `settle` saves what it can."""
        with closing(self._workers):
            if focus and (edit := focus_on(self._sheet.outline, focus)):
                self._try_edits("statements", [edit], Rigour.QUICK)
            self._tidy()
            while True:
                self._shrink(passes)
                self._tidy()
                if self.settle():
                    return

    def settle(self, rigour: Rigour = Rigour.FULL) -> bool:
        """Check the drafts that had only cheaper checks. Say whether the latest one stands."""
        stands = True
        for level in (Rigour.SAFE, Rigour.FULL)[: rigour - 1]:
            first, last = self._settled[level] + 1, len(self._history) - 1

            def fails(index: int, level: Rigour = level) -> bool:
                return not self._check(self._history[index].prune(), [level])

            if first <= last and fails(last):
                culprit = bisect_left(range(last), True, first, key=fails)
                self._tried -= {sheet.text for sheet in self._history[culprit + 1 :]}
                del self._history[culprit:]
                self._floor, self._refused, stands = max(self._floor, level), {}, False
            for lower in list(Rigour)[:level]:
                self._settled[lower] = len(self._history) - 1
        return stands

    def _shrink(self, passes: dict[Kind, Rigour]) -> None:
        """Repeat the passes while they gain. The cheap ones come to rest before the others run."""
        structural = {kind: rigour for kind, rigour in passes.items() if kind in _STRUCTURAL}
        while True:
            before = self._sheet
            while self._run_passes(structural) or not self.settle(Rigour.SAFE):
                pass
            self._run_passes({k: rigour for k, rigour in passes.items() if k not in structural})
            if self._sheet is before:
                return
            # A statement that was needed may not be needed any more.
            for kind in ("statements", "lists"):
                self._refused.pop(kind, None)

    def _run_passes(self, passes: dict[Kind, Rigour]) -> bool:
        before = self._sheet
        for kind, rigour in passes.items():
            while self._try_edits(kind, list_edits(self._sheet.outline, kind), rigour):
                pass
        return self._sheet is not before

    def _tidy(self) -> None:
        tidied = self._sheet.tidy()
        # Layout hardly ever matters, so a refusal is more likely a sanitizer's chance alarm.
        tries = (self._find_first([tidied], Rigour.QUICK) == 0 for _ in range(_TIDY_TRIES))
        if tidied.text != self._sheet.text and any(tries):
            self._refused = {}
            self._accept(tidied, Rigour.QUICK)

    def _try_edits(self, kind: Kind, edits: Iterable[Edit], rigour: Rigour) -> bool:
        """Make the first edit that keeps the fault, if there is one."""
        sheet, refused = self._sheet, self._refused.setdefault(kind, [])
        candidates = self._list_candidates(edits, refused)
        while batch := list(islice(candidates, _EDITS_AHEAD * self._jobs if self._jobs > 1 else 1)):
            first = self._find_first([candidate for _, candidate in batch], rigour)
            refused += ((_locate(edit, sheet.text), edit) for edit, _ in batch[:first])
            if first < len(batch):
                edit, candidate = batch[first]
                self._move_refusals(edit, candidate.text)
                self._accept(candidate, rigour)
                return True
        return False

    def _list_candidates(
        self, edits: Iterable[Edit], refused: list[tuple[Span, Edit]]
    ) -> Iterator[tuple[Edit, Sheet]]:
        """Leave out an edit that was refused, and a cut that holds one that was.

        The last directive stays too: without it, the case would be no test of OpenMP.
        """
        sheet, offered = self._sheet, set()
        has_directives = sheet.has_directives
        for edit in edits:
            place = _locate(edit, sheet.text)
            if not any(_repeats(edit, place, *earlier) for earlier in refused):
                whole = sheet.outline.add_orphans(edit)
                candidate = sheet.apply(whole)
                is_new = candidate.text not in self._tried and candidate.text not in offered
                if is_new and candidate.has_directives == has_directives:
                    offered.add(candidate.text)
                    yield whole, candidate

    def _move_refusals(self, edit: Edit, text: str) -> None:
        for refused in self._refused.values():
            moved = (span.trim(text) for span in edit.move(span for span, _ in refused))
            pairs = zip(moved, (earlier for _, earlier in refused), strict=True)
            refused[:] = [(span, earlier) for span, earlier in pairs if span.end > span.start]

    def _accept(self, sheet: Sheet, rigour: Rigour) -> None:
        self._history.append(sheet)
        for level in list(Rigour)[: max(rigour, self._floor)]:
            self._settled[level] = len(self._history) - 1
        self._announce(sheet.prune())

    def _find_first(self, sheets: Sequence[Sheet], rigour: Rigour) -> int:
        """The index of the first that passes, or their number. It doesn't depend on `jobs`."""
        levels = list(Rigour)[: max(rigour, self._floor)]
        tasks = [(index, sheet.prune(), levels) for index, sheet in enumerate(sheets)]
        answers: dict[int, bool] = {}
        first = 0
        self._watch_clock()
        if self._jobs > 1:
            results = self._workers.map(tasks, self._jobs)
        else:
            results = ((task, self._check(task[1], levels)) for task in tasks)
        with closing(results):
            for (index, _, _), answer in results:
                self.trials += 1
                answers[index] = answer is True
                while first in answers:
                    self._tried.add(sheets[first].text)
                    if answers[first]:
                        return first
                    first += 1
                self._watch_clock()
        return first

    def _watch_clock(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise OutOfTime


def _locate(edit: Edit, text: str) -> Span:
    return (edit.cut or edit.changes[0].span).trim(text)


def _repeats(edit: Edit, place: Span, earlier_place: Span, earlier: Edit) -> bool:
    if edit.cut and earlier.cut:
        return place.holds(earlier_place)
    return place == earlier_place and edit.changes[0].text == earlier.changes[0].text
